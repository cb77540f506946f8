//! What the page can ask for. Each call is a POST of JSON, and is answered with a `result` or an `error`.

use std::collections::BTreeMap;
use std::sync::Arc;

use hyper::StatusCode;
use parking_lot::Mutex;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::http::Reply;
use super::runs::Runs;
use super::sandbox::Sandbox;
use super::session::Session;
use super::{Settings, apply, ask, view};
use crate::llm::{Setup, Usage};
use crate::report::Report;
use crate::{Error, Result};

pub(super) struct Api {
    state: Mutex<State>,
    runs: Runs,
    model: Option<Setup>,
    /// What the model has cost so far.
    usage: Mutex<Usage>,
}

struct State {
    /// The number of the current run. Calls from a page that still shows an earlier run are
    /// refused.
    serial: u64,
    session: Session,
    sandbox: Sandbox,
}

/// A call about one suite. Each route reads the fields that it needs.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Call {
    serial: u64,
    suite: usize,
    test: usize,
    tests: Vec<usize>,
    is_chosen: bool,
    /// None to go back to the generated test.
    code: Option<String>,
    instruction: String,
    file: Option<String>,
}

fn parse<T: DeserializeOwned>(body: &[u8]) -> Result<T> {
    serde_json::from_slice(body).map_err(|it| Error::Usage(format!("the call is malformed: {it}")))
}

impl Api {
    pub fn new(settings: Settings, report: Option<Report>) -> Self {
        Self {
            state: Mutex::new(State {
                serial: 1,
                session: report
                    .map(|it| Session::open(it, &BTreeMap::new()))
                    .unwrap_or_default(),
                sandbox: Sandbox::new(settings.planner.clone(), settings.kernel_sandbox),
            }),
            runs: Runs::new(settings.planner, settings.model.is_some()),
            model: settings.model,
            usage: Mutex::default(),
        }
    }

    pub fn answer(self: &Arc<Self>, route: &str, body: &[u8]) -> Reply {
        let outcome = match route.strip_prefix("api/") {
            Some("overview") => Ok(self.overview(&self.state.lock())),
            Some("progress") => Ok(json!(self.runs.progress())),
            Some("understand") => parse(body).and_then(|it| Ok(json!(self.runs.understand(&it)?))),
            Some("run") => self.run(body),
            Some("stop") => Ok(json!(self.runs.stop())),
            Some("suite") => self.on_suite(body, |call, state| {
                state.sandbox.measure(&mut state.session, call.suite)
            }),
            Some("choose") => self.on_suite(body, |call, state| {
                state
                    .session
                    .choose(call.suite, &call.tests, call.is_chosen)
            }),
            Some("edit") => self.on_suite(body, |call, state| {
                state
                    .session
                    .edit(call.suite, call.test, call.code.as_deref())?;
                state.sandbox.measure(&mut state.session, call.suite)
            }),
            Some("ask") => self.ask(body),
            Some("apply") => self.on_suite(body, |call, state| {
                apply::apply(
                    &mut state.session,
                    call.suite,
                    call.file.as_deref(),
                    &mut state.sandbox,
                )
            }),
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

    fn overview(&self, state: &State) -> Value {
        json!(view::overview(
            &state.session,
            state.serial,
            self.model.is_some()
        ))
    }

    fn run(self: &Arc<Self>, body: &[u8]) -> Result<Value> {
        let api = self.clone();
        self.runs.start(&parse(body)?, move |proposal| {
            let session = Session::open(proposal.report, &proposal.files);
            let mut state = api.state.lock();
            (state.serial, state.session) = (state.serial + 1, session);
            state.sandbox.close();
        })?;
        Ok(json!(self.runs.progress()))
    }

    /// Answers with the suite and the overview as they then stand.
    fn on_suite(
        &self,
        body: &[u8],
        act: impl FnOnce(&Call, &mut State) -> Result<()>,
    ) -> Result<Value> {
        let (call, mut state): (Call, _) = (parse(body)?, self.state.lock());
        state.check(&call)?;
        act(&call, &mut state)?;
        Ok(json!({
            "overview": self.overview(&state),
            "suite": view::suite(&state.session, call.suite),
        }))
    }

    /// A model may take minutes, so the rest of the page stays usable meanwhile.
    fn ask(&self, body: &[u8]) -> Result<Value> {
        let call: Call = parse(body)?;
        let model = self.model.as_ref().ok_or_else(|| {
            Error::Usage("to use a model, start testsmith review with --llm".into())
        })?;
        let question = {
            let state = self.state.lock();
            state.check(&call)?;
            ask::Question::new(
                &state.session,
                call.suite,
                call.test,
                call.code.as_deref(),
                &call.instruction,
            )?
        };
        Ok(json!(question.ask(model, &mut self.usage.lock())?))
    }
}

impl State {
    fn check(&self, call: &Call) -> Result<()> {
        match call.serial == self.serial && call.suite < self.session.suites.len() {
            true => Ok(()),
            false => Err(Error::Usage(
                "this page shows an earlier run\n  reload it".into(),
            )),
        }
    }
}
