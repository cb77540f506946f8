//! The "Generate tests" actions that a line offers.

use gen_lsp_types::{CodeAction, CodeActionKind, Command, Uri};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::documents::Document;
use super::scope;
use crate::paths;
use crate::source::Language;

pub(super) const COMMAND: &str = "testsmith.generate";
/// Not a `source` action, as editors may run those whenever a file is saved.
pub(super) const KIND: CodeActionKind = CodeActionKind::new("refactor.testsmith");

/// The command's argument. With neither a method nor a line, it is about the whole file.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Target {
    pub uri: Uri,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub method: Option<String>,
    /// Counted from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
}

/// If the editor gives `only`, it wants no other kinds of action.
pub(super) fn at(
    document: &Document,
    row: u32,
    only: Option<&[CodeActionKind]>,
) -> Vec<CodeAction> {
    let own_kinds = [CodeActionKind::Empty, CodeActionKind::Refactor, KIND];
    let is_wanted = only.is_none_or(|kinds| kinds.iter().any(|it| own_kinds.contains(it)));
    let mut imports = document.text.lines().filter(|it| it.starts_with("import "));
    let is_test = imports.any(|it| {
        [" org.junit.", " org.testng.", " kotlin.test."]
            .iter()
            .any(|package| it.contains(package))
    });
    let name = paths::stem(&document.path);
    let is_test =
        is_test || name.starts_with("test_") || name.ends_with("_test") || name == "conftest";
    if !is_wanted || is_test || document.results.is_none() || name.ends_with("-info") {
        return Vec::new();
    }
    let language = Language::of(&document.path).unwrap_or(Language::Java);
    let action = |what: &str, method: Option<&str>, line: Option<u32>| {
        let (title, method) = (
            format!("Generate tests for {what}"),
            method.map(String::from),
        );
        let target = Target {
            uri: document.uri.clone(),
            method,
            line,
        };
        CodeAction {
            title: title.clone(),
            kind: Some(KIND),
            command: Some(Command {
                title,
                tooltip: None,
                command: COMMAND.into(),
                arguments: Some(vec![json!(target)]),
            }),
            ..CodeAction::default()
        }
    };
    let mut actions = vec![action(&name, None, None)];
    if let Some(scope) = scope::at(&document.text, row as usize, language) {
        actions.push(action(
            &format!("{}()", scope.method),
            Some(&scope.method),
            None,
        ));
        if scope.is_statement {
            actions.push(action(&format!("line {}", row + 1), None, Some(row + 1)));
        }
    }
    actions
}
