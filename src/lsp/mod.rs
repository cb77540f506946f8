//! `testsmith lsp`: generates tests in any editor that speaks the Language Server Protocol.

mod actions;
mod client;
mod documents;
mod edit;
mod generation;
mod hover;
mod results;
mod scope;
mod uri;

use std::sync::Arc;
use std::time::Duration;

use gen_lsp_types as lsp;
use lsp::{LspNotificationMethod, LspRequestMethod};
use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use self::client::Client;
use self::documents::Documents;
use self::generation::Generations;
use crate::plan::Planner;

/// How often to look for a new report, such as one from the command line.
const POLL_INTERVAL: Duration = Duration::from_secs(2);

struct Server {
    client: Client,
    planner: Arc<Planner>,
    /// Whether runs ask the model.
    llm: bool,
    documents: Mutex<Documents>,
    generations: Generations,
}

struct RequestError(ErrorCode, String);

/// Serves until the editor says `exit` or goes away, and returns the exit status.
pub(crate) fn serve(planner: Arc<Planner>, llm: bool) -> crate::Result<u8> {
    let server = Arc::new(Server {
        client: Client::default(),
        documents: Mutex::default(),
        generations: Generations::default(),
        planner,
        llm,
    });
    let (messages, mut is_shut_down) = (client::listen(), false);
    loop {
        let message = match messages.recv_timeout(POLL_INTERVAL) {
            Ok(message) => message?,
            Err(error) if error.is_timeout() => {
                server.publish();
                continue;
            }
            Err(_) => break,
        };
        match message {
            Message::Notification(notification) if notification.method == "exit" => break,
            Message::Notification(notification) => {
                if let Err(RequestError(_, message)) = server.handle_notification(notification) {
                    eprintln!("warning: {message}");
                }
            }
            Message::Response(response) => server.client.deliver(response),
            Message::Request(request) => {
                let outcome = match is_shut_down {
                    true => Err(RequestError(
                        ErrorCode::InvalidRequest,
                        "the server has shut down".into(),
                    )),
                    false => server.handle_request(&request),
                };
                is_shut_down |= request.method == "shutdown";
                match outcome {
                    Ok(Some(result)) => server.client.send(Response::new_ok(request.id, result)),
                    Ok(None) => {}
                    Err(RequestError(code, why)) => {
                        server
                            .client
                            .send(Response::new_err(request.id, code as i32, why))
                    }
                }
            }
        }
    }
    Ok((!is_shut_down).into())
}

fn initialize_result() -> lsp::InitializeResult {
    let sync = lsp::TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(lsp::TextDocumentSyncKind::Full),
        save: Some(true.into()),
        ..Default::default()
    };
    let actions = lsp::CodeActionOptions {
        code_action_kinds: Some(vec![actions::KIND]),
        ..Default::default()
    };
    let commands = lsp::ExecuteCommandOptions {
        commands: vec![actions::COMMAND.into()],
        work_done_progress_options: lsp::WorkDoneProgressOptions::new(Some(true)),
    };
    lsp::InitializeResult {
        server_info: Some(lsp::ServerInfo {
            name: "testsmith".into(),
            version: Some(env!("CARGO_PKG_VERSION").into()),
        }),
        capabilities: lsp::ServerCapabilities {
            text_document_sync: Some(sync.into()),
            hover_provider: Some(true.into()),
            code_action_provider: Some(actions.into()),
            execute_command_provider: Some(commands),
            ..Default::default()
        },
    }
}

fn parse<T: DeserializeOwned>(params: &Value) -> Result<T, RequestError> {
    T::deserialize(params).map_err(|error| {
        RequestError(
            ErrorCode::InvalidParams,
            format!("the parameters are malformed: {error}"),
        )
    })
}

impl Server {
    /// Returns None if the response will be sent later.
    fn handle_request(self: &Arc<Self>, request: &Request) -> Result<Option<Value>, RequestError> {
        let result = match request.method.as_str().into() {
            LspRequestMethod::Initialize => {
                self.client.initialize(&request.params["capabilities"]);
                json!(initialize_result())
            }
            _ if !self.client.is_initialized() => {
                return Err(RequestError(
                    ErrorCode::ServerNotInitialized,
                    "send initialize first".into(),
                ));
            }
            LspRequestMethod::Shutdown => {
                self.generations.cancel(&self.client, |_| true);
                Value::Null
            }
            LspRequestMethod::TextDocumentCodeAction => {
                json!(self.code_actions(&parse(&request.params)?))
            }
            LspRequestMethod::TextDocumentHover => json!(self.hover(&parse(&request.params)?)),
            LspRequestMethod::WorkspaceExecuteCommand => {
                generation::start(self, request.id.clone(), parse(&request.params)?)?;
                return Ok(None);
            }
            other => {
                return Err(RequestError(
                    ErrorCode::MethodNotFound,
                    format!("{other} is not supported"),
                ));
            }
        };
        Ok(Some(result))
    }

    fn code_actions(&self, params: &lsp::CodeActionParams) -> Vec<lsp::CodeAction> {
        match self.documents.lock().by_uri(&params.text_document.uri) {
            Some(document) => actions::at(
                document,
                params.range.start.line,
                params.context.only.as_deref(),
            ),
            None => Vec::new(),
        }
    }

    fn hover(&self, params: &lsp::TextDocumentPositionParams) -> Option<lsp::Hover> {
        self.publish();
        let documents = self.documents.lock();
        let document = documents.by_uri(&params.text_document.uri)?;
        hover::at(
            document,
            params.position.line,
            &documents,
            self.client.capabilities().markdown,
        )
    }

    fn handle_notification(
        &self,
        Notification { method, params }: Notification,
    ) -> Result<(), RequestError> {
        match method.as_str().into() {
            _ if !self.client.is_initialized() => return Ok(()),
            LspNotificationMethod::TextDocumentDidOpen => {
                self.documents.lock().open(parse(&params)?, &self.planner)
            }
            LspNotificationMethod::TextDocumentDidChange => {
                self.documents.lock().change(parse(&params)?)
            }
            LspNotificationMethod::TextDocumentDidClose => {
                let lsp::DidCloseTextDocumentParams { text_document } = parse(&params)?;
                self.documents.lock().close(&text_document.uri);
                self.send_diagnostics(text_document.uri, Vec::new());
            }
            LspNotificationMethod::CancelRequest => {
                let id: lsp_server::RequestId = parse(&params["id"])?;
                self.generations.cancel(&self.client, |it| it.id == id);
            }
            LspNotificationMethod::WindowWorkDoneProgressCancel => {
                let lsp::WorkDoneProgressCancelParams { token } = parse(&params)?;
                self.generations
                    .cancel(&self.client, |it| it.token == token);
            }
            _ => {}
        }
        self.publish();
        Ok(())
    }

    /// Sends the diagnostics that have changed.
    fn publish(&self) {
        let mut documents = self.documents.lock();
        for (uri, diagnostics) in documents.changed_diagnostics() {
            self.send_diagnostics(uri, diagnostics);
        }
    }

    fn send_diagnostics(&self, uri: lsp::Uri, diagnostics: Vec<lsp::Diagnostic>) {
        let params = lsp::PublishDiagnosticsParams {
            uri,
            version: None,
            diagnostics,
        };
        self.client
            .notify::<lsp::PublishDiagnosticsNotification>(params);
    }
}
