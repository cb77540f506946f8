//! What the page can ask for. Each call is a POST of JSON, and is answered with a `result` or an `error`.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use hyper::StatusCode;
use parking_lot::Mutex;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::http::Reply;
use super::runs::Runs;
use super::sandbox::Sandbox;
use super::session::{Session, Snapshot};
use super::suite::{Suite, Typed};
use super::{Settings, apply, ask, view};
use crate::llm::{Setup, Usage};
use crate::report::Report;
use crate::runner::Cutoff;
use crate::{Error, Result};

pub(super) struct Api {
    /// Whoever needs both locks takes the sandbox's first.
    sandbox: Mutex<Sandbox>,
    session: Mutex<Session>,
    /// Counts the changes to the session, so that each tab can tell when to ask for it again.
    revision: AtomicU64,
    /// Stops the sandbox's worker.
    cutoff: Cutoff,
    runs: Runs,
    model: Option<Setup>,
    /// What the model has cost so far.
    usage: Mutex<Usage>,
}

/// A call about one suite. Each route reads the fields that it needs.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Call {
    suite: u64,
    test: usize,
    tests: Vec<usize>,
    is_chosen: bool,
    typed: Typed,
    instruction: String,
}

fn parse<T: DeserializeOwned>(body: &[u8]) -> Result<T> {
    serde_json::from_slice(body).map_err(|it| Error::Usage(format!("the call is malformed: {it}")))
}

impl Api {
    pub fn new(settings: Settings, report: Option<Report>) -> Self {
        let (mut session, cutoff) = (Session::default(), Cutoff::default());
        if let Some(report) = report {
            session.add_run(report, &BTreeMap::new());
        }
        let sandbox = Sandbox::new(
            settings.planner.clone(),
            settings.kernel_sandbox,
            cutoff.clone(),
        );
        Self {
            sandbox: Mutex::new(sandbox),
            session: Mutex::new(session),
            revision: AtomicU64::default(),
            runs: Runs::new(settings.planner, settings.model.is_some()),
            model: settings.model,
            usage: Mutex::default(),
            cutoff,
        }
    }

    pub fn answer(self: &Arc<Self>, route: &str, body: &[u8]) -> Reply {
        let outcome = match route.strip_prefix("api/") {
            Some("revision") => Ok(self.revision.load(Ordering::SeqCst).into()),
            Some("state") => parse(body).map(|call: Call| self.state(call.suite)),
            Some("progress") => Ok(json!(self.runs.progress())),
            Some("understand") => self.understand(body),
            Some("run") => self.run(body),
            Some("stop") => Ok(json!(self.runs.stop())),
            Some("choose") => self.decide(body, |call, suite| {
                suite.choose(&call.tests, call.is_chosen)
            }),
            Some("type-code") => {
                self.decide(body, |call, suite| suite.type_code(call.test, call.typed))
            }
            Some("type-file") => self.decide(body, |call, suite| {
                suite.type_target(call.typed);
                Ok(())
            }),
            Some("measure") => {
                self.in_sandbox(body, |_, snapshot, sandbox| sandbox.measure(snapshot))
            }
            Some("rerun") => self.in_sandbox(body, |call, snapshot, sandbox| {
                snapshot.suite.take_draft(call.test)?;
                sandbox.measure(snapshot)
            }),
            Some("apply") => self.apply(body),
            Some("cancel") => {
                self.cutoff.set(Some(Instant::now()));
                Ok(Value::Null)
            }
            Some("ask") => self.ask(body),
            _ => return Reply::error(StatusCode::NOT_FOUND, "there is no such call"),
        };
        Reply {
            status: StatusCode::OK,
            media_type: "application/json",
            body: match outcome {
                Ok(result) => json!({ "result": result }).to_string(),
                Err(error) => json!({ "error": error.to_string() }).to_string(),
            },
        }
    }

    /// All that the page shows. If the wanted suite is gone, it gets the first.
    fn state(&self, wanted: u64) -> Value {
        let session = self.session.lock();
        let suite = session
            .find(wanted)
            .ok()
            .or_else(|| session.suites().next());
        json!({
            "revision": self.revision.load(Ordering::SeqCst),
            "overview": view::overview(&session, self.model.is_some()),
            "suite": suite.map(|(class, suite)| view::suite(class, suite, &session.root)),
        })
    }

    fn change<T>(&self, change: impl FnOnce(&mut Session) -> T) -> T {
        let mut session = self.session.lock();
        self.revision.fetch_add(1, Ordering::SeqCst);
        change(&mut session)
    }

    fn understand(&self, body: &[u8]) -> Result<Value> {
        let mut understood = self.runs.understand(&parse(body)?)?;
        let session = self.session.lock();
        let worked_on = session.suites().filter(|it| it.1.has_unapplied_work());
        understood.note_work_on(worked_on.map(|it| &it.0.report.class));
        Ok(json!(understood))
    }

    fn run(self: &Arc<Self>, body: &[u8]) -> Result<Value> {
        let api = self.clone();
        self.runs.start(&parse(body)?, move |proposal| {
            let mut sandbox = api.sandbox.lock();
            sandbox.close();
            api.change(|session| session.add_run(proposal.report, &proposal.files));
        })?;
        Ok(json!(self.runs.progress()))
    }

    fn decide(
        &self,
        body: &[u8],
        decide: impl FnOnce(Call, &mut Suite) -> Result<()>,
    ) -> Result<Value> {
        let call: Call = parse(body)?;
        let id = call.suite;
        self.change(|session| decide(call, session.suite_mut(id)?))?;
        Ok(Value::Null)
    }

    /// Work that fails or is cancelled leaves the session as it was.
    fn in_sandbox(
        &self,
        body: &[u8],
        work: impl FnOnce(&Call, &mut Snapshot, &mut Sandbox) -> Result<()>,
    ) -> Result<Value> {
        let (call, mut sandbox): (Call, _) = (parse(body)?, self.sandbox.lock());
        let mut snapshot = self.session.lock().snapshot(call.suite)?;
        self.cutoff.set(None);
        work(&call, &mut snapshot, &mut sandbox).map_err(|error| match error {
            Error::Failed(why) if why == Cutoff::PASSED => Error::Usage("it was cancelled".into()),
            other => other,
        })?;
        let applied = snapshot.suite.applied.clone();
        self.change(|session| session.update(snapshot))?;
        Ok(applied.into())
    }

    /// Runs the chosen tests that have drafts first, so that each shows its outcome in any case.
    fn apply(&self, body: &[u8]) -> Result<Value> {
        self.in_sandbox(body, |_, snapshot, sandbox| {
            for number in 0..snapshot.suite.tests.len() {
                if snapshot.suite.tests[number].is_chosen {
                    snapshot.suite.take_draft(number)?;
                }
            }
            sandbox.measure(snapshot)
        })?;
        self.in_sandbox(body, |_, snapshot, sandbox| apply::apply(snapshot, sandbox))
    }

    /// A model may take minutes, so the rest of the page stays usable meanwhile.
    fn ask(&self, body: &[u8]) -> Result<Value> {
        let call: Call = parse(body)?;
        let model = self.model.as_ref().ok_or_else(|| {
            Error::Usage("to use a model, start testsmith review with --llm".into())
        })?;
        let question = {
            let session = self.session.lock();
            let (class, suite) = session.find(call.suite)?;
            ask::Question::new(class, suite, call.test, &call.instruction)?
        };
        Ok(json!(question.ask(model, &mut self.usage.lock())?))
    }
}
