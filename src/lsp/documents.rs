//! The files that the editor has open.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::insight::{Insight, Reports};
use super::uri;
use crate::plan::Planner;
use crate::project::text::{Encoding, read_source};

#[derive(Default)]
pub(super) struct Documents {
    /// By URI.
    open: BTreeMap<String, Document>,
    reports: Reports,
}

pub(super) struct Document {
    pub uri: String,
    /// With links followed, as a build gives it.
    pub path: PathBuf,
    pub text: String,
    pub version: Option<i64>,
    /// None for a file that cannot be a subject's.
    pub insight: Option<Insight>,
    published: Vec<Value>,
}

fn real(path: &Path) -> PathBuf {
    dunce::canonicalize(path).unwrap_or_else(|_| path.into())
}

/// Editors differ in the line ends and the mark that they send of the same file.
pub(super) fn is_same_text(left: &str, right: &str) -> bool {
    let lines = |text| str::lines(str::trim_start_matches(text, '\u{feff}').trim_end());
    lines(left).eq(lines(right))
}

impl Documents {
    pub fn open(&mut self, item: &Value, planner: &Planner) {
        let uri = item["uri"].as_str().unwrap_or_default();
        let (Some(path), Some(text)) = (uri::to_path(uri), item["text"].as_str()) else {
            return;
        };
        let path = real(&path);
        let is_source = path
            .extension()
            .is_some_and(|it| it == "java" || it == "kt");
        let report = is_source.then(|| planner.report_for(&path)).flatten();
        let document = Document {
            uri: uri.into(),
            text: text.into(),
            version: item["version"].as_i64(),
            insight: report.map(|it| Insight::new(it, &path)),
            published: Vec::new(),
            path,
        };
        self.open.insert(uri.into(), document);
    }

    pub fn change(&mut self, item: &Value, changes: &Value) {
        let document = item["uri"].as_str().and_then(|it| self.open.get_mut(it));
        let text = changes
            .as_array()
            .and_then(|it| it.last()?["text"].as_str());
        if let Some((document, text)) = document.zip(text) {
            (document.text, document.version) = (text.into(), item["version"].as_i64());
            document.insight.iter_mut().for_each(Insight::outdate);
        }
    }

    pub fn close(&mut self, item: &Value) {
        self.open.remove(item["uri"].as_str().unwrap_or_default());
    }

    pub fn by_uri(&self, uri: &str) -> Option<&Document> {
        self.open.get(uri)
    }

    pub fn at(&self, path: &Path) -> Option<&Document> {
        let path = real(path);
        self.open.values().find(|it| it.path == path)
    }

    /// As the editor has it, or else the disk. None if there is no such file.
    pub fn text_of(&self, path: &Path, encoding: Encoding) -> Option<String> {
        let own = self.at(path).map(|it| it.text.clone());
        own.or_else(|| read_source(path, encoding).ok())
    }

    /// The diagnostics of each document where they have changed since the last call.
    pub fn news(&mut self) -> Vec<(String, Vec<Value>)> {
        let mut news = Vec::new();
        for document in self.open.values_mut() {
            let Some(insight) = &mut document.insight else {
                continue;
            };
            if insight.refresh(&document.text, &mut self.reports) {
                let diagnostics = insight.diagnostics(&document.text);
                if diagnostics != document.published {
                    document.published = diagnostics.clone();
                    news.push((document.uri.clone(), diagnostics));
                }
            }
        }
        news
    }
}
