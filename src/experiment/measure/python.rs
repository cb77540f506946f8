//! Measures a suite of a Python module, with the agent's steps around pytest, coverage.py and
//! cosmic-ray.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use super::{Attempt, Measurer, Run, Steps, Suite, Target, failure};
use crate::experiment::record::Mutants;
use crate::experiment::subjects::Subject;
use crate::experiment::workspace::{self, Workspace, words};
use crate::paths::text;
use crate::project::python::agent;
use crate::report::Count;
use crate::report::files::write_atomically;
use crate::{Error, Result};

/// cosmic-ray makes thousands for a large module, and each costs a run of pytest.
const MAX_MUTANTS: usize = 100;

/// The measuring tools are those that the experiment's interpreter has.
pub(in crate::experiment) struct Installed;

/// The result of one of the agent's steps, with the layers of the sandbox that it ran in.
fn step<T: DeserializeOwned>(
    workspace: &Workspace,
    request: &serde_json::Value,
    (tool, log): (&str, &Path),
) -> Attempt<(T, Vec<String>)> {
    let result = workspace.folder.join("result.json");
    drop(std::fs::remove_file(&result));
    write_atomically(&workspace.folder.join("request.json"), request.to_string())?;
    let (python, main) = (workspace.program("python"), text(&agent::main()?));
    let command = words([&python, "-B", &main, "measure", "request.json"]);
    let usage = workspace.quick_task(command).run(log)?;
    match read(&result) {
        Some(found) => Ok(Ok((found, usage.sandbox))),
        None => failure(tool, &usage.ending),
    }
}

fn read<T: DeserializeOwned>(path: &Path) -> Option<T> {
    serde_json::from_slice(&std::fs::read(path).ok()?).ok()
}

impl Target {
    pub fn of_module(subject: &Subject, root: &Path, workspace: &Workspace) -> Result<Self> {
        workspace.clear()?;
        let log = root.join("coverage.log");
        let request = json!({"do": "features", "roots": [], "source": subject.home.0});
        let (features, _) = step(workspace, &request, ("coverage.py", &log))?.map_err(|_| {
            Error::Usage(format!(
                "coverage.py cannot read {}\n  see {}",
                subject.class,
                log.display()
            ))
        })?;
        workspace::remove(&workspace.folder)?;
        Ok(Self {
            folder: root.into(),
            class_path: subject.class_path.clone(),
            features,
        })
    }
}

impl Steps for Measurer<'_, Installed> {
    /// A file that pytest cannot import counts as one failing test.
    fn prepare(&self, suite: Suite) -> Attempt<Suite> {
        for (path, source) in &suite.sources {
            write_atomically(&self.scratch("tests").join(path), source)?;
        }
        Ok(Ok(suite))
    }

    fn run_tests(
        &self,
        is_recorded: bool,
        build: &[PathBuf],
        excluded: &BTreeSet<String>,
    ) -> Attempt<Run> {
        let request = json!({
            "do": "run", "roots": build, "source": self.subject.home.0,
            "module": self.subject.class, "excluded": excluded, "is_recorded": is_recorded,
        });
        let result = step(self.workspace, &request, ("pytest", &self.log()))?;
        Ok(result.map(|(verdicts, sandbox)| Run { verdicts, sandbox }))
    }

    fn coverage(&self) -> Attempt<(Count, Count)> {
        #[derive(Deserialize)]
        struct Report {
            totals: Totals,
        }
        #[derive(Deserialize)]
        struct Totals {
            covered_lines: usize,
            num_statements: usize,
            covered_branches: usize,
            num_branches: usize,
        }
        let path = self.scratch("coverage.json");
        let Some(Report { totals }) = read(&path) else {
            return Ok(Err("coverage.py gave no result".into()));
        };
        workspace::copy(&path, &self.folder.join("coverage.json"), |_| true)?;
        let count = |covered, total| Count { covered, total };
        Ok(Ok((
            count(totals.covered_lines, totals.num_statements),
            count(totals.covered_branches, totals.num_branches),
        )))
    }

    fn mutants(
        &self,
        _: &Suite,
        _: &BTreeSet<String>,
        unsound: &BTreeSet<String>,
    ) -> Attempt<Mutants> {
        let request = json!({
            "do": "mutate", "roots": self.target.class_path, "source": self.subject.home.0,
            "module": self.subject.class, "excluded": unsound, "most": MAX_MUTANTS,
        });
        Ok(step(self.workspace, &request, ("cosmic-ray", &self.log()))?.map(|it| it.0))
    }
}
