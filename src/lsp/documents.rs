//! The files that the editor has open.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use gen_lsp_types::{self as lsp, Diagnostic, Uri};

use super::results::{ReportCache, SourceResults};
use super::uri;
use crate::paths::canonical;
use crate::plan::Planner;
use crate::project::text::{Encoding, read_source};
use crate::source::Language;

#[derive(Default)]
pub(super) struct Documents {
    open: HashMap<Uri, Document>,
    reports: ReportCache,
}

pub(super) struct Document {
    pub uri: Uri,
    /// The path with links resolved, which is how builds report it.
    pub path: PathBuf,
    pub text: String,
    pub version: i32,
    /// What runs found in this file, or None if it cannot be a subject's source.
    pub results: Option<SourceResults>,
    published: Vec<Diagnostic>,
}

/// Ignores line endings and the byte order mark, which editors send differently.
pub(super) fn is_same_text(left: &str, right: &str) -> bool {
    let lines = |text| str::lines(str::trim_start_matches(text, '\u{feff}').trim_end());
    lines(left).eq(lines(right))
}

impl Documents {
    pub fn open(&mut self, params: lsp::DidOpenTextDocumentParams, planner: &Planner) {
        let lsp::TextDocumentItem {
            uri, text, version, ..
        } = params.text_document;
        let Some(path) = uri::to_path(&uri) else {
            return;
        };
        let path = canonical(&path);
        let report = Language::of(&path).and_then(|_| planner.report_for(&path));
        let document = Document {
            uri: uri.clone(),
            text,
            version,
            results: report.map(|it| SourceResults::new(it, &path)),
            published: Vec::new(),
            path,
        };
        self.open.insert(uri, document);
    }

    pub fn change(&mut self, mut params: lsp::DidChangeTextDocumentParams) {
        use lsp::TextDocumentContentChangeEvent::TextDocumentContentChangeWholeDocument as Whole;
        let uri = &params.text_document.text_document_identifier.uri;
        if let Some(document) = self.open.get_mut(uri)
            && let Some(Whole(change)) = params.content_changes.pop()
        {
            document.text = change.text;
            document.version = params.text_document.version;
            document.results.iter_mut().for_each(SourceResults::outdate);
        }
    }

    pub fn close(&mut self, uri: &Uri) {
        self.open.remove(uri);
    }

    pub fn by_uri(&self, uri: &Uri) -> Option<&Document> {
        self.open.get(uri)
    }

    pub fn at(&self, path: &Path) -> Option<&Document> {
        let path = canonical(path);
        self.open.values().find(|it| it.path == path)
    }

    /// The editor's text of a file if it is open, and otherwise the text on disk.
    pub fn text_of(&self, path: &Path, encoding: Encoding) -> Option<String> {
        let own = self.at(path).map(|it| it.text.clone());
        own.or_else(|| read_source(path, encoding).ok())
    }

    /// The editor's own URI for a file if it is open, since editors compare URIs as text.
    pub fn uri_of(&self, path: &Path) -> Uri {
        self.at(path)
            .map_or_else(|| uri::from_path(path), |it| it.uri.clone())
    }

    /// The diagnostics of each document where they have changed since the last call.
    pub fn changed_diagnostics(&mut self) -> Vec<(Uri, Vec<Diagnostic>)> {
        let mut changed = Vec::new();
        for document in self.open.values_mut() {
            let Some(results) = &mut document.results else {
                continue;
            };
            if results.refresh(&document.text, &mut self.reports) {
                let diagnostics = results.diagnostics(&document.text);
                if diagnostics != document.published {
                    document.published = diagnostics.clone();
                    changed.push((document.uri.clone(), diagnostics));
                }
            }
        }
        changed
    }
}
