//! Carries out the command: a run with progress that can be cancelled, and then the edit.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use lsp_server::{ErrorCode, Request, RequestId, Response};
use parking_lot::Mutex;
use serde_json::{Value, json};

use super::actions::{COMMAND, Target};
use super::client::{Client, Tone};
use super::documents::is_same_text;
use super::{Refusal, Server, edit, uri};
use crate::generate::proposal::{Proposal, Watch};
use crate::plan::Overrides;
use crate::project::lock::{Locks, WhenBusy};
use crate::project::text::{Encoding, read_source, read_source_strictly};
use crate::report::summary;
use crate::seeding::java::STACK_BYTES;
use crate::selection::Place;
use crate::{Error, Result};

const REDRAW: Duration = Duration::from_millis(250);
const REPLACE: &str = "Replace them";

#[derive(Default)]
pub(super) struct Generations {
    /// Those that have not been answered.
    open: Mutex<Vec<Arc<Generation>>>,
    /// Two builds of one project would disturb each other.
    turn: Mutex<()>,
}

pub(super) struct Generation {
    pub id: RequestId,
    /// Of its progress.
    pub token: Value,
    /// The editor has given the token, and need not be asked to take it.
    is_token_known: bool,
    target: Target,
    file: PathBuf,
    watch: Arc<Watch>,
}

impl Generations {
    /// Answers at once. The run winds down by itself, and its tests are dropped.
    pub fn cancel(&self, client: &Client, is_meant: impl Fn(&Generation) -> bool) {
        for it in self.open.lock().extract_if(.., |it| is_meant(it)) {
            it.watch.is_stopped.store(true, Ordering::Relaxed);
            let code = ErrorCode::RequestCanceled as i32;
            client.send(Response::new_err(it.id.clone(), code, "cancelled".into()));
        }
    }
}

pub(super) fn start(server: &Arc<Server>, request: &Request) -> std::result::Result<(), Refusal> {
    let params = &request.params;
    let target = serde_json::from_value::<Target>(params["arguments"][0].clone()).ok();
    let target = target.filter(|_| params["command"] == COMMAND);
    let Some((file, target)) = target.and_then(|it| Some((uri::to_path(&it.uri)?, it))) else {
        let why = format!(
            "the command is {COMMAND}, and takes a file's uri with an optional method or line"
        );
        return Err(Refusal(ErrorCode::InvalidParams, why));
    };
    let given = params.get("workDoneToken").filter(|it| !it.is_null());
    let generation = Arc::new(Generation {
        id: request.id.clone(),
        token: given
            .cloned()
            .unwrap_or_else(|| format!("testsmith-{}", request.id).into()),
        is_token_known: given.is_some(),
        file: dunce::canonicalize(&file).unwrap_or(file),
        watch: Arc::default(),
        target,
    });
    server.generations.open.lock().push(generation.clone());
    let server = server.clone();
    std::thread::spawn(move || {
        let outcome = generation.carry_out(&server);
        let mut open = server.generations.open.lock();
        if open
            .extract_if(.., |it| Arc::ptr_eq(it, &generation))
            .count()
            > 0
        {
            // Editors show a message, while many only log a command that failed.
            match outcome {
                Ok((tone, text)) => server.client.show(tone, &text),
                Err(error) => server.client.show(Tone::Error, &error.to_string()),
            }
            server
                .client
                .send(Response::new_ok(generation.id.clone(), ()));
        }
    });
    Ok(())
}

impl Generation {
    fn is_cancelled(&self) -> bool {
        self.watch.is_stopped.load(Ordering::Relaxed)
    }

    /// Gives what to tell the person.
    fn carry_out(&self, server: &Server) -> Result<(Tone, String)> {
        let client = &server.client;
        // Only the build knows the encoding, but most sources can be checked before it has run.
        if let Ok(on_disk) = read_source_strictly(&self.file, Encoding::default()) {
            self.check_saved(server, &on_disk)?;
        }
        let mut wish = Overrides {
            place: Some(Place {
                file: self.file.clone(),
                line: self.target.line,
            }),
            methods: Vec::from_iter(self.target.method.clone()),
            llm: server.llm,
            ..Overrides::default()
        };
        let mut proposal = self.propose(server, &wish, self.is_token_known)?;
        if let Some(class) = proposal
            .report
            .classes
            .first()
            .filter(|class| !class.encoding.is_default())
        {
            self.check_saved(server, &read_source(&self.file, class.encoding)?)?;
        }
        if let Some(question) = about_failing(&proposal).filter(|_| !self.is_cancelled()) {
            let actions = [REPLACE, "Keep them"].map(|it| json!({ "title": it }));
            let params =
                json!({ "type": Tone::Warning as u8, "message": question, "actions": actions });
            wish.accept = client
                .ask("window/showMessageRequest", params)
                .is_some_and(|it| it["title"] == REPLACE);
            if !wish.accept {
                return Ok((
                    Tone::Info,
                    "The earlier tests were kept, and none was added.".into(),
                ));
            }
            proposal = self.propose(server, &wish, false)?;
        }
        if !self.is_cancelled() {
            self.hand_over(server, &proposal)?;
        }
        let classes = &proposal.report.classes;
        let lines: Vec<_> = classes
            .iter()
            .map(summary::headline)
            .chain(proposal.report.errors.clone())
            .chain(proposal.report.warnings.clone())
            .collect();
        Ok(match classes.iter().any(|it| it.error.is_some()) {
            true => (Tone::Error, lines.join("\n")),
            false if classes.is_empty() => (
                Tone::Warning,
                "The configuration excludes this file's classes.".into(),
            ),
            false => (Tone::Info, lines.join("\n")),
        })
    }

    fn check_saved(&self, server: &Server, on_disk: &str) -> Result<()> {
        match server.documents.lock().at(&self.file) {
            Some(open) if !is_same_text(&open.text, on_disk) => Err(Error::Usage(format!(
                "save {} first, as the build reads it from the disk",
                self.file.file_name().unwrap_or_default().display()
            ))),
            _ => Ok(()),
        }
    }

    fn propose(&self, server: &Server, wish: &Overrides, is_token_known: bool) -> Result<Proposal> {
        let client = &server.client;
        let is_shown = is_token_known
            || (client.can("/window/workDoneProgress", "")
                && client
                    .ask(
                        "window/workDoneProgress/create",
                        json!({ "token": self.token }),
                    )
                    .is_some());
        let tell = |value: Value| {
            if is_shown {
                client.notify("$/progress", json!({ "token": self.token, "value": value }));
            }
        };
        tell(
            json!({ "kind": "begin", "title": "Generating tests", "cancellable": true, "percentage": 0 }),
        );
        let (sender, outcome) = crossbeam_channel::bounded(1);
        std::thread::scope(|scope| {
            let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
            let thread = thread.spawn_scoped(scope, move || {
                let _turn = server.generations.turn.lock();
                if !self.is_cancelled() {
                    drop(sender.send(Proposal::make(&server.planner, wish, &self.watch)));
                }
            });
            let (mut shown, mut result) = (None, outcome.recv_timeout(Duration::ZERO));
            while result.as_ref().is_err_and(|it| it.is_timeout()) && !self.is_cancelled() {
                let now = self.watch.standing();
                if shown.replace(now.clone()).as_ref() != Some(&now) {
                    tell(
                        json!({ "kind": "report", "message": now.text, "percentage": now.percent, "cancellable": true }),
                    );
                }
                result = outcome.recv_timeout(REDRAW);
            }
            tell(json!({ "kind": "end" }));
            drop(thread.map(|it| it.join()));
            result.unwrap_or_else(|_| Err(Error::Failed("the run ended unexpectedly".into())))
        })
    }

    /// Gives the editor the findings and the tests, and has it show those.
    fn hand_over(&self, server: &Server, proposal: &Proposal) -> Result<()> {
        let client = &server.client;
        if let Some(report) = server.planner.report_for(&self.file) {
            let aim = format!("{:?}", (&self.target.method, self.target.line));
            super::insight::Insight::new(report, &self.file).save(&proposal.report, &aim)?;
            server.publish();
        }
        if proposal.files.is_empty() {
            return Ok(());
        }
        let sites = proposal.report.sites();
        let roots = sites
            .iter()
            .flat_map(|site| [&*site.out, &*site.kotlin_out]);
        let _turn = Locks::on(roots, WhenBusy::Wait(&self.watch.is_stopped))?;
        let edit = edit::workspace_edit(&proposal.files, &server.documents.lock(), client)?;
        let answer = client.ask(
            "workspace/applyEdit",
            json!({ "label": "Generate tests", "edit": edit }),
        );
        let answer = answer.unwrap_or_default();
        if answer["applied"] != true {
            let why = answer["failureReason"]
                .as_str()
                .unwrap_or("it gave no reason");
            return Err(Error::Failed(format!(
                "the editor did not take the tests: {why}"
            )));
        }
        let written = proposal.files.iter().find(|it| it.1.after.is_some());
        if let Some((path, _)) = written.filter(|_| client.can("/window/showDocument/support", ""))
        {
            let uri = server
                .documents
                .lock()
                .at(path)
                .map_or_else(|| uri::from_path(path), |it| it.uri.clone());
            client.ask(
                "window/showDocument",
                json!({ "uri": uri, "takeFocus": true }),
            );
        }
        Ok(())
    }
}

/// The question to ask if earlier tests fail that a run may replace.
fn about_failing(proposal: &Proposal) -> Option<String> {
    let classes = proposal.report.classes.iter();
    let stuck = classes.filter(|it| it.error.as_ref().is_some_and(|it| it.contains("--accept")));
    let failing: Vec<_> = stuck.flat_map(|it| &it.regressions).collect();
    let first = failing.first()?;
    Some(format!(
        "Earlier tests no longer pass: {}. {} {}: {}",
        failing.len(),
        first.test,
        first.verb(),
        first.failure
    ))
}
