//! Exchanges messages with the editor over standard input and output, and knows what it supports.

use std::collections::BTreeMap;
use std::io::{BufRead, Read};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicI32, Ordering};

use crossbeam_channel::{Receiver, Sender};
use gen_lsp_types as lsp;
use lsp_server::{Message, Notification, Request, RequestId, Response};
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::{Error, Result};

const MAX_HEADER_LINE: u64 = 1 << 10;
const MAX_MESSAGE: u64 = 64 << 20;

#[derive(Default)]
pub(super) struct Client {
    capabilities: OnceLock<Capabilities>,
    next_request_id: AtomicI32,
    waiting: Mutex<BTreeMap<RequestId, Sender<Option<Value>>>>,
}

/// The optional parts of the protocol that the editor supports.
#[derive(Clone, Copy, Default)]
pub(super) struct Capabilities {
    pub markdown: bool,
    pub progress: bool,
    pub show_document: bool,
    pub document_changes: bool,
    pub create_file: bool,
    pub delete_file: bool,
}

impl Capabilities {
    fn read(all: &Value) -> Self {
        /// Each section is read alone, so that an editor's mistake in another does no harm.
        fn section<T: DeserializeOwned + Default>(value: &Value) -> T {
            T::deserialize(value).unwrap_or_default()
        }
        let hover: lsp::HoverClientCapabilities = section(&all["textDocument"]["hover"]);
        let window: lsp::WindowClientCapabilities = section(&all["window"]);
        let edit: lsp::WorkspaceEditClientCapabilities =
            section(&all["workspace"]["workspaceEdit"]);
        let document_changes = edit.document_changes == Some(true);
        let operations = edit.resource_operations.unwrap_or_default();
        Self {
            markdown: hover
                .content_format
                .unwrap_or_default()
                .contains(&lsp::MarkupKind::Markdown),
            progress: window.work_done_progress == Some(true),
            show_document: window.show_document.is_some_and(|it| it.support),
            document_changes,
            create_file: document_changes
                && operations.contains(&lsp::ResourceOperationKind::Create),
            delete_file: document_changes
                && operations.contains(&lsp::ResourceOperationKind::Delete),
        }
    }
}

/// Reads the editor's messages on a thread, until the input ends or cannot be split into messages.
pub(super) fn listen() -> Receiver<Result<Message>> {
    let (sender, receiver) = crossbeam_channel::unbounded();
    std::thread::spawn(move || {
        let mut input = std::io::stdin().lock();
        while let Some(body) = read_message(&mut input).transpose() {
            match body.map(|it| serde_json::from_slice(&it)) {
                Ok(Ok(message)) => drop(sender.send(Ok(message))),
                Ok(Err(error)) => eprintln!("warning: passing over a malformed message: {error}"),
                Err(error) => return drop(sender.send(Err(error))),
            }
        }
    });
    receiver
}

/// This replaces `lsp_server`'s reader, which allocates whatever length a header claims.
fn read_message(input: &mut impl BufRead) -> Result<Option<Vec<u8>>> {
    let not_lsp = |why: &str| {
        Error::Usage(format!(
            "the input is not the Language Server Protocol: {why}\n  an editor starts this command; see docs/editors.md"
        ))
    };
    let mut length = None;
    loop {
        let mut line = String::new();
        let read = input.take(MAX_HEADER_LINE).read_line(&mut line);
        if read.map_err(|it| not_lsp(&it.to_string()))? == 0 {
            return Ok(None);
        }
        match line.split_once(':') {
            Some((name, value)) if name.eq_ignore_ascii_case("content-length") => {
                length = value.trim().parse::<u64>().ok();
            }
            Some(_) => {}
            None if line.trim().is_empty() => break,
            None => return Err(not_lsp("a header has no colon")),
        }
    }
    let length = length.filter(|&it| it <= MAX_MESSAGE);
    let length = length.ok_or_else(|| not_lsp("a message must state its length, up to 64 MB"))?;
    let mut body = vec![0; length as usize];
    input
        .read_exact(&mut body)
        .map_err(|_| not_lsp("a message is cut short"))?;
    Ok(Some(body))
}

impl Client {
    pub fn initialize(&self, capabilities: &Value) {
        self.capabilities
            .get_or_init(|| Capabilities::read(capabilities));
    }

    pub fn is_initialized(&self) -> bool {
        self.capabilities.get().is_some()
    }

    pub fn capabilities(&self) -> Capabilities {
        self.capabilities.get().copied().unwrap_or_default()
    }

    /// Errors are ignored here, because the reading thread notices when the editor has gone.
    pub fn send(&self, message: impl Into<Message>) {
        drop(message.into().write(&mut std::io::stdout().lock()));
    }

    pub fn notify<N: lsp::Notification>(&self, params: N::Params) {
        self.send(Notification::new(N::METHOD.into(), params));
    }

    /// Returns None if the editor responds with an error. It blocks until then, so the thread that
    /// handles incoming messages must not call it.
    pub fn request<R: lsp::Request>(&self, params: R::Params) -> Option<R::Result> {
        let id = RequestId::from(self.next_request_id.fetch_add(1, Ordering::Relaxed));
        let (sender, receiver) = crossbeam_channel::bounded(1);
        self.waiting.lock().insert(id.clone(), sender);
        self.send(Request::new(id, R::METHOD.into(), params));
        serde_json::from_value(receiver.recv().ok()??).ok()
    }

    pub fn deliver(&self, response: Response) {
        if let Some(sender) = self.waiting.lock().remove(&response.id) {
            drop(sender.send(response.response_result.ok()));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_is_as_long_as_it_says_up_to_a_limit() {
        let read = |text: &str| read_message(&mut text.as_bytes()).map_err(|it| it.to_string());

        assert_eq!(
            read("content-length:2\r\nA: b\r\n\r\n{}rest"),
            Ok(Some(b"{}".into()))
        );
        assert_eq!(read(""), Ok(None));
        for (text, why) in [
            ("Content-Length: 99999999999999\r\n\r\n", "64 MB"),
            ("Content-Length: 9\r\n\r\n{}", "cut short"),
            ("hello\n", "no colon"),
        ] {
            assert!(read(text).unwrap_err().contains(why), "{text}");
        }
    }
}
