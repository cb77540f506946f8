//! Executes the "generate" command: runs the generator with progress that can be cancelled, and
//! sends the tests as an edit.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use gen_lsp_types::{self as lsp, MessageType, ProgressToken};
use lsp_server::{ErrorCode, RequestId, Response};
use parking_lot::Mutex;
use serde_json::{Value, json};

use super::actions::{COMMAND, Target};
use super::client::Client;
use super::documents::is_same_text;
use super::{RequestError, Server, edit, uri};
use crate::generate::proposal::{Proposal, Watch};
use crate::plan::Overrides;
use crate::project::lock::{Locks, WhenBusy};
use crate::project::text::{Encoding, read_source, read_source_strictly};
use crate::report::summary;
use crate::selection::SourceLocation;
use crate::source::STACK_BYTES;
use crate::{Error, Result, paths};

const PROGRESS_INTERVAL: Duration = Duration::from_millis(250);
const REPLACE: &str = "Replace them";

#[derive(Default)]
pub(super) struct Generations {
    /// The commands that have not been answered yet.
    open: Mutex<Vec<Arc<Generation>>>,
    /// Two builds of one project would disturb each other.
    build_lock: Mutex<()>,
}

pub(super) struct Generation {
    pub id: RequestId,
    /// The token that identifies its progress to the editor.
    pub token: ProgressToken,
    /// The editor has given the token, and need not be asked to take it.
    is_token_known: bool,
    target: Target,
    file: PathBuf,
    watch: Arc<Watch>,
}

impl Generations {
    /// Answers the matching commands at once. Their runs stop in the background, and their tests
    /// are discarded.
    pub fn cancel(&self, client: &Client, is_meant: impl Fn(&Generation) -> bool) {
        for generation in self
            .open
            .lock()
            .extract_if(.., |generation| is_meant(generation))
        {
            generation.watch.is_stopped.store(true, Ordering::Relaxed);
            let code = ErrorCode::RequestCanceled as i32;
            client.send(Response::new_err(
                generation.id.clone(),
                code,
                "cancelled".into(),
            ));
        }
    }
}

pub(super) fn start(
    server: &Arc<Server>,
    id: RequestId,
    params: lsp::ExecuteCommandParams,
) -> std::result::Result<(), RequestError> {
    let argument = params.arguments.into_iter().flatten().next();
    let target = argument
        .and_then(|argument| serde_json::from_value::<Target>(argument).ok())
        .filter(|_| params.command == COMMAND);
    let Some((file, target)) = target.and_then(|it| Some((uri::to_path(&it.uri)?, it))) else {
        let why = format!(
            "the command is {COMMAND}, and takes a file's uri with an optional method or line"
        );
        return Err(RequestError(ErrorCode::InvalidParams, why));
    };
    let token = params.work_done_progress_params.work_done_token;
    let generation = Arc::new(Generation {
        is_token_known: token.is_some(),
        token: token.unwrap_or_else(|| format!("testsmith-{id}").into()),
        id,
        file: paths::canonical(&file),
        watch: Arc::default(),
        target,
    });
    server.generations.open.lock().push(generation.clone());
    let server = server.clone();
    std::thread::spawn(move || {
        let outcome = generation.run(&server);
        let mut open = server.generations.open.lock();
        if open
            .extract_if(.., |it| Arc::ptr_eq(it, &generation))
            .count()
            > 0
        {
            // Editors show a message, while many only log a command that failed.
            let (kind, message) =
                outcome.unwrap_or_else(|error| (MessageType::Error, error.to_string()));
            server
                .client
                .notify::<lsp::ShowMessageNotification>(lsp::ShowMessageParams { kind, message });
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

    /// Returns the message to show to the user.
    fn run(&self, server: &Server) -> Result<(MessageType, String)> {
        let client = &server.client;
        // Only the build knows the encoding, but most sources can be checked before it has run.
        if let Ok(on_disk) = read_source_strictly(&self.file, Encoding::default()) {
            self.check_saved(server, &on_disk)?;
        }
        let mut overrides = Overrides {
            place: Some(SourceLocation {
                file: self.file.clone(),
                line: self.target.line,
            }),
            methods: Vec::from_iter(self.target.method.clone()),
            llm: server.llm,
            ..Overrides::default()
        };
        let mut proposal = self.propose(server, &overrides, self.is_token_known)?;
        if let Some(class) = proposal
            .report
            .classes
            .first()
            .filter(|class| !class.encoding.is_default())
        {
            self.check_saved(server, &read_source(&self.file, class.encoding)?)?;
        }
        if let Some(question) =
            question_about_regressions(&proposal).filter(|_| !self.is_cancelled())
        {
            let button = |title: &str| lsp::MessageActionItem {
                title: title.into(),
                ..Default::default()
            };
            let answer = client.request::<lsp::ShowMessageRequest>(lsp::ShowMessageRequestParams {
                kind: MessageType::Warning,
                message: question,
                actions: Some(vec![button(REPLACE), button("Keep them")]),
            });
            overrides.accept = answer.flatten().is_some_and(|it| it.title == REPLACE);
            if !overrides.accept {
                return Ok((
                    MessageType::Info,
                    "The earlier tests were kept, and none was added.".into(),
                ));
            }
            proposal = self.propose(server, &overrides, false)?;
        }
        if !self.is_cancelled() {
            self.send_to_editor(server, &proposal)?;
        }
        let classes = &proposal.report.classes;
        let lines: Vec<_> = classes
            .iter()
            .map(summary::headline)
            .chain(proposal.report.errors.clone())
            .chain(proposal.report.warnings.clone())
            .collect();
        Ok(match classes.iter().any(|it| it.error.is_some()) {
            true => (MessageType::Error, lines.join("\n")),
            false if classes.is_empty() => (
                MessageType::Warning,
                "The configuration excludes this file's classes.".into(),
            ),
            false => (MessageType::Info, lines.join("\n")),
        })
    }

    fn check_saved(&self, server: &Server, on_disk: &str) -> Result<()> {
        match server.documents.lock().at(&self.file) {
            Some(open) if !is_same_text(&open.text, on_disk) => Err(Error::Usage(format!(
                "save {} first, as the build reads it from the disk",
                paths::file_name(&self.file)
            ))),
            _ => Ok(()),
        }
    }

    fn propose(
        &self,
        server: &Server,
        overrides: &Overrides,
        is_token_known: bool,
    ) -> Result<Proposal> {
        let client = &server.client;
        let create = lsp::WorkDoneProgressCreateParams::new(self.token.clone());
        let is_shown = is_token_known
            || (client.capabilities().progress
                && client
                    .request::<lsp::WorkDoneProgressCreateRequest>(create)
                    .is_some());
        let send_progress = |value: Value| {
            if is_shown {
                client.notify::<lsp::ProgressNotification>(lsp::ProgressParams::new(
                    self.token.clone(),
                    value,
                ));
            }
        };
        send_progress(json!(lsp::WorkDoneProgressBegin {
            title: "Generating tests".into(),
            cancellable: Some(true),
            message: None,
            percentage: Some(0),
        }));
        let (sender, outcome) = crossbeam_channel::bounded(1);
        std::thread::scope(|scope| {
            let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
            let thread = thread.spawn_scoped(scope, move || {
                let _lock = server.generations.build_lock.lock();
                if !self.is_cancelled() {
                    drop(sender.send(Proposal::make(&server.planner, overrides, &self.watch)));
                }
            });
            let (mut shown, mut result) = (None, outcome.recv_timeout(Duration::ZERO));
            while result.as_ref().is_err_and(|it| it.is_timeout()) && !self.is_cancelled() {
                let now = self.watch.standing();
                if shown.replace(now.clone()).as_ref() != Some(&now) {
                    send_progress(json!(lsp::WorkDoneProgressReport {
                        cancellable: Some(true),
                        message: Some(now.text),
                        percentage: Some(now.percent.into()),
                    }));
                }
                result = outcome.recv_timeout(PROGRESS_INTERVAL);
            }
            send_progress(json!(lsp::WorkDoneProgressEnd::default()));
            drop(thread.map(|it| it.join()));
            result.unwrap_or_else(|_| Err(Error::Failed("the run ended unexpectedly".into())))
        })
    }

    /// Sends the findings and the tests to the editor, and asks it to show the tests.
    fn send_to_editor(&self, server: &Server, proposal: &Proposal) -> Result<()> {
        let client = &server.client;
        if let Some(report) = server.planner.report_for(&self.file) {
            let scope = format!("{:?}", (&self.target.method, self.target.line));
            super::results::SourceResults::new(report, &self.file)
                .save(&proposal.report, &scope)?;
            server.publish();
        }
        if proposal.files.is_empty() {
            return Ok(());
        }
        let modules = proposal.report.modules.iter();
        let roots = modules.flat_map(|module| module.roots());
        let _lock = Locks::on(roots, WhenBusy::Wait(&self.watch.is_stopped))?;
        let edit = edit::workspace_edit(
            &proposal.files,
            &server.documents.lock(),
            client.capabilities(),
        )?;
        let params = lsp::ApplyWorkspaceEditParams {
            label: Some("Generate tests".into()),
            edit,
            metadata: None,
        };
        let answer = client
            .request::<lsp::ApplyWorkspaceEditRequest>(params)
            .unwrap_or_default();
        if !answer.applied {
            let why = answer
                .failure_reason
                .as_deref()
                .unwrap_or("it gave no reason");
            return Err(Error::Failed(format!(
                "the editor did not take the tests: {why}"
            )));
        }
        let written = proposal.files.iter().find(|it| it.1.after.is_some());
        if let Some((path, _)) = written.filter(|_| client.capabilities().show_document) {
            let uri = server.documents.lock().uri_of(path);
            client.request::<lsp::ShowDocumentRequest>(lsp::ShowDocumentParams {
                uri,
                external: None,
                take_focus: Some(true),
                selection: None,
            });
        }
        Ok(())
    }
}

/// The question to ask if earlier tests fail that a run may replace.
fn question_about_regressions(proposal: &Proposal) -> Option<String> {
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
