//! The tools that an agent can call. The comments on their arguments are what the agent reads.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use parking_lot::Mutex;
use rmcp::model::{JsonObject, Tool, ToolAnnotations};
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::results::{Compared, Explained, Generated};
use crate::generate::proposal::{Proposal, Watch};
use crate::plan::{Overrides, Planner, Request};
use crate::report::Report;
use crate::{Error, Result};

const MAX_SECONDS: f64 = 3600.0;

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Generate {
    /// Qualified names of classes or Python modules, globs such as `com.acme.**`, or `path/File.java:LINE`.
    classes: Vec<String>,
    /// A git reference such as `HEAD`. Tests are aimed at the code that changed since then.
    changed_since: Option<String>,
    /// The search time for each class. By default a search ends once it stops gaining.
    seconds: Option<f64>,
    /// Write the tests into the project. Otherwise no source file changes.
    write: bool,
    /// Replace earlier generated tests that now fail, because the new behaviour is intended.
    replace_failing: bool,
    /// Give the source of the test files too.
    include_source: bool,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Compare {
    /// The git reference to compare the working tree with. The default is `HEAD`.
    since: Option<String>,
    /// Compare only these classes or globs. By default, all that the change can affect.
    classes: Vec<String>,
    /// The search time for each class.
    seconds: Option<f64>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Explain {
    /// The qualified name of a class that tests were generated for.
    class: String,
}

pub(super) struct Tools {
    planner: Planner,
    /// The reports of this server's `generate` calls, the latest first. A run holds the lock, since
    /// two builds of one project would disturb each other.
    reports: Mutex<Vec<Report>>,
}

pub(super) fn list() -> Vec<Tool> {
    fn tool<Input: JsonSchema + 'static, Output: JsonSchema + 'static>(
        name: &'static str,
        description: &'static str,
        is_read_only: bool,
    ) -> Tool {
        Tool::new(name, description, JsonObject::new())
            .with_input_schema::<Input>()
            .with_output_schema::<Output>()
            .with_annotations(
                ToolAnnotations::new()
                    .read_only(is_read_only)
                    .open_world(false),
            )
    }
    vec![
        tool::<Generate, Generated>(
            "generate",
            "Builds the project, and generates passing unit tests for some classes or for what changed. \
             Gives their coverage, likely bugs, and earlier generated tests that now fail.",
            false,
        ),
        tool::<Compare, Compared>(
            "compare",
            "Builds the project as it is and as it was at a git reference, and searches for inputs on \
             which the two behave differently. Gives a short test for each difference.",
            true,
        ),
        tool::<Explain, Explained>(
            "explain",
            "Says what a class's generated tests leave uncovered and why, which mutants survive them, \
             and how to reproduce each likely bug. It runs nothing, so call generate first.",
            true,
        ),
    ]
}

fn parse<T: DeserializeOwned>(arguments: Value) -> Result<T> {
    serde_json::from_value(arguments).map_err(|it| Error::Usage(format!("wrong arguments: {it}")))
}

fn budget(seconds: Option<f64>) -> Result<Option<Duration>> {
    match seconds {
        Some(seconds) if !(0.1..=MAX_SECONDS).contains(&seconds) => Err(Error::Usage(format!(
            "seconds must be between 0.1 and {MAX_SECONDS}"
        ))),
        _ => Ok(seconds.map(Duration::from_secs_f64)),
    }
}

impl Tools {
    pub fn new(planner: Planner) -> Self {
        Self {
            planner,
            reports: Mutex::default(),
        }
    }

    /// None if there is no such tool.
    pub fn call(&self, name: &str, arguments: Value, watch: &Arc<Watch>) -> Option<Result<Value>> {
        Some(match name {
            "generate" => parse(arguments).and_then(|it| self.generate(it, watch)),
            "compare" => parse(arguments).and_then(|it| self.compare(it, watch)),
            "explain" => parse(arguments).and_then(|it| self.explain(it)),
            _ => return None,
        })
    }

    /// Lets a run that has been stopped end its workers and remove its temporary files.
    pub fn wait_until_idle(&self) {
        drop(self.reports.lock());
    }

    fn generate(&self, call: Generate, watch: &Arc<Watch>) -> Result<Value> {
        if call.classes.is_empty() && call.changed_since.is_none() {
            return Err(Error::Usage(
                r#"give classes or changed_since; ["**"] is every class"#.into(),
            ));
        }
        let overrides = Overrides {
            classes: call.classes,
            changed_since: call.changed_since,
            budget: budget(call.seconds)?,
            accept: call.replace_failing,
            llm: self.planner.0.llm,
            ..Overrides::default()
        };
        let mut reports = self.reports.lock();
        let mut proposal = self.propose(&overrides, watch)?;
        if call.write {
            let warnings = proposal.write(&self.planner)?;
            proposal.report.warnings.extend(warnings);
        }
        let result = json!(Generated::new(&proposal, call.write, call.include_source));
        let is_renewed =
            |class: &String| proposal.report.classes.iter().any(|it| it.class == *class);
        reports.retain(|earlier| !earlier.classes.iter().all(|it| is_renewed(&it.class)));
        reports.insert(0, proposal.report);
        Ok(result)
    }

    fn compare(&self, call: Compare, watch: &Arc<Watch>) -> Result<Value> {
        if self.planner.0.classpath.is_some() {
            return Err(Error::Usage(
                "compare needs a Maven or Gradle project, and this server was started with --classpath".into(),
            ));
        }
        let overrides = Overrides {
            classes: call.classes,
            compare_since: Some(call.since.unwrap_or_else(|| "HEAD".into())),
            budget: budget(call.seconds)?,
            llm: self.planner.0.llm,
            ..Overrides::default()
        };
        let _turn = self.reports.lock();
        Ok(json!(Compared::new(
            &self.propose(&overrides, watch)?.report
        )))
    }

    /// A run that was stopped has the best tests so far, which nobody is waiting for any more.
    fn propose(&self, overrides: &Overrides, watch: &Arc<Watch>) -> Result<Proposal> {
        let go_on = || match watch.is_stopped.load(Ordering::Relaxed) {
            true => Err(Error::Failed("cancelled".into())),
            false => Ok(()),
        };
        go_on()?;
        let proposal = Proposal::make(&self.planner, overrides, watch)?;
        go_on().map(|()| proposal)
    }

    /// Looks in this server's runs, and then in the latest of the command line.
    fn explain(&self, call: Explain) -> Result<Value> {
        let explained = |report: &Report| {
            let class = report.classes.iter().find(|it| it.class == call.class)?;
            Some(json!(Explained::new(class)))
        };
        if let Some(result) = self.reports.lock().iter().find_map(explained) {
            return Ok(result);
        }
        let path = Request::read(&self.planner.0, None)?.report_path();
        let stored = path.exists().then(|| Report::read(&path)).transpose()?;
        let stored = stored.filter(|it| it.compared_with.is_none());
        stored.as_ref().and_then(explained).ok_or_else(|| {
            Error::Usage(format!(
                "no run has covered {}\n  give its qualified name, and call generate for it first",
                call.class
            ))
        })
    }
}
