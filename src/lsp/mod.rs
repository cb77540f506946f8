//! `testsmith lsp`: generates tests in any editor that speaks the Language Server Protocol.

mod actions;
mod client;
mod documents;
mod edit;
mod generation;
mod hover;
mod insight;
mod scope;
mod uri;

use std::sync::Arc;
use std::time::Duration;

use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use parking_lot::Mutex;
use serde_json::{Value, json};

use self::client::Client;
use self::documents::Documents;
use self::generation::Generations;
use crate::Result;
use crate::plan::Planner;

/// How often to look for a new report, such as one from the command line.
const POLL: Duration = Duration::from_secs(2);

struct Server {
    client: Client,
    planner: Arc<Planner>,
    /// Whether runs ask the model.
    llm: bool,
    documents: Mutex<Documents>,
    generations: Generations,
}

/// Why a request failed.
struct Refusal(ErrorCode, String);

/// Serves until the editor says `exit` or goes away, and gives the exit status.
pub(crate) fn serve(planner: Arc<Planner>, llm: bool) -> Result<u8> {
    let server = Arc::new(Server {
        client: Client::default(),
        documents: Mutex::default(),
        generations: Generations::default(),
        planner,
        llm,
    });
    let (messages, mut is_shut_down) = (client::listen(), false);
    loop {
        let message = match messages.recv_timeout(POLL) {
            Ok(message) => message?,
            Err(error) if error.is_timeout() => {
                server.publish();
                continue;
            }
            Err(_) => break,
        };
        match message {
            Message::Notification(it) if it.method == "exit" => break,
            Message::Notification(it) => server.hear(&it),
            Message::Response(it) => server.client.deliver(it),
            Message::Request(request) => {
                let outcome = match is_shut_down {
                    true => Err(Refusal(
                        ErrorCode::InvalidRequest,
                        "the server has shut down".into(),
                    )),
                    false => server.answer(&request),
                };
                is_shut_down |= request.method == "shutdown";
                match outcome {
                    Ok(Some(result)) => server.client.send(Response::new_ok(request.id, result)),
                    Ok(None) => {}
                    Err(Refusal(code, why)) => {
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

fn capabilities() -> Value {
    json!({
        "serverInfo": { "name": "testsmith", "version": env!("CARGO_PKG_VERSION") },
        "capabilities": {
            "textDocumentSync": { "openClose": true, "change": 1, "save": true },
            "hoverProvider": true,
            "codeActionProvider": { "codeActionKinds": [actions::KIND] },
            "executeCommandProvider": { "commands": [actions::COMMAND], "workDoneProgress": true },
        },
    })
}

impl Server {
    /// None if the answer will come later.
    fn answer(self: &Arc<Self>, request: &Request) -> std::result::Result<Option<Value>, Refusal> {
        let params = &request.params;
        let line = |position: &Value| {
            position["line"]
                .as_u64()
                .and_then(|it| u32::try_from(it).ok())
        };
        let uri = params["textDocument"]["uri"].as_str().unwrap_or_default();
        Ok(Some(match request.method.as_str() {
            "initialize" => {
                self.client.meet(params["capabilities"].clone());
                capabilities()
            }
            _ if !self.client.is_met() => {
                return Err(Refusal(
                    ErrorCode::ServerNotInitialized,
                    "send initialize first".into(),
                ));
            }
            "shutdown" => {
                self.generations.cancel(&self.client, |_| true);
                Value::Null
            }
            "textDocument/codeAction" => {
                let documents = self.documents.lock();
                let found = documents.by_uri(uri).zip(line(&params["range"]["start"]));
                json!(
                    found
                        .map(|(it, line)| actions::at(it, line, &params["context"]["only"]))
                        .unwrap_or_default()
                )
            }
            "textDocument/hover" => {
                self.publish();
                let documents = self.documents.lock();
                let found = documents.by_uri(uri).zip(line(&params["position"]));
                json!(found.and_then(|(it, line)| hover::at(
                    it,
                    line,
                    &documents,
                    self.client.reads_markdown()
                )))
            }
            "workspace/executeCommand" => return generation::start(self, request).map(|()| None),
            other => {
                return Err(Refusal(
                    ErrorCode::MethodNotFound,
                    format!("{other} is not supported"),
                ));
            }
        }))
    }

    fn hear(&self, Notification { method, params }: &Notification) {
        let document = &params["textDocument"];
        match method.as_str() {
            _ if !self.client.is_met() => return,
            "textDocument/didOpen" => self.documents.lock().open(document, &self.planner),
            "textDocument/didChange" => self
                .documents
                .lock()
                .change(document, &params["contentChanges"]),
            "textDocument/didClose" => {
                self.documents.lock().close(document);
                self.tell_of(&document["uri"], &[]);
            }
            "$/cancelRequest" => self
                .generations
                .cancel(&self.client, |it| json!(it.id) == params["id"]),
            "window/workDoneProgress/cancel" => self
                .generations
                .cancel(&self.client, |it| it.token == params["token"]),
            _ => {}
        }
        self.publish();
    }

    /// Sends the diagnostics that have changed.
    fn publish(&self) {
        let mut documents = self.documents.lock();
        for (uri, diagnostics) in documents.news() {
            self.tell_of(&uri.into(), &diagnostics);
        }
    }

    fn tell_of(&self, uri: &Value, diagnostics: &[Value]) {
        let params = json!({ "uri": uri, "diagnostics": diagnostics });
        self.client
            .notify("textDocument/publishDiagnostics", params);
    }
}
