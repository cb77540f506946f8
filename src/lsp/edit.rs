//! Turns a proposal's files into a workspace edit, which the editor can undo.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;

use gen_lsp_types::{self as lsp, Position, Range, TextEdit, WorkspaceEdit};
use similar::{Algorithm, DiffTag};

use super::client::Capabilities;
use super::documents::{Documents, is_same_text};
use crate::generate::proposal::Change;
use crate::report::files;
use crate::{Error, Result};

pub(super) fn workspace_edit(
    changes: &BTreeMap<PathBuf, Change>,
    documents: &Documents,
    capabilities: Capabilities,
) -> Result<WorkspaceEdit> {
    let mut steps: Vec<lsp::DocumentChange> = Vec::new();
    let mut by_uri = HashMap::new();
    for (path, change) in changes {
        let Change {
            before,
            after,
            encoding,
        } = change;
        let now = documents.text_of(path, *encoding).unwrap_or_default();
        if !is_same_text(&now, before.as_deref().unwrap_or_default()) {
            return Err(Error::Usage(format!(
                "{} has changed, so it is left alone\n  save it, and generate again",
                path.display()
            )));
        }
        let uri = documents.uri_of(path);
        if after.is_none() && capabilities.delete_file {
            steps.push(lsp::DeleteFile::new(uri, None, None).into());
            continue;
        }
        if !path.exists() && capabilities.create_file {
            let options = lsp::CreateFileOptions {
                overwrite: None,
                ignore_if_exists: Some(true),
            };
            steps.push(lsp::CreateFile::new(uri.clone(), Some(options), None).into());
        } else if !path.exists() {
            files::write_atomically(path, "")?;
        }
        let edits = text_edits(&now, after.as_deref().unwrap_or_default());
        let edit = lsp::TextDocumentEdit {
            text_document: lsp::OptionalVersionedTextDocumentIdentifier {
                version: documents.at(path).map(|it| it.version),
                text_document_identifier: lsp::TextDocumentIdentifier { uri: uri.clone() },
            },
            edits: edits.iter().cloned().map(Into::into).collect(),
        };
        steps.push(edit.into());
        by_uri.insert(uri, edits);
    }
    Ok(WorkspaceEdit {
        document_changes: capabilities.document_changes.then_some(steps),
        changes: (!capabilities.document_changes).then_some(by_uri),
        change_annotations: None,
    })
}

/// Replaces whole lines, and only those that differ, so that the cursor and the marks stay.
fn text_edits(before: &str, after: &str) -> Vec<TextEdit> {
    let [old, new] = [before, after].map(|it| it.lines().collect::<Vec<_>>());
    let ending = if before.contains("\r\n") {
        "\r\n"
    } else {
        "\n"
    };
    let unterminated_line = old.last().filter(|_| !before.ends_with('\n'));
    let position = |row: usize| match unterminated_line.filter(|_| row == old.len()) {
        Some(last) => Position::new(row as u32 - 1, last.encode_utf16().count() as u32),
        None => Position::new(row as u32, 0),
    };
    let ops = similar::capture_diff_slices(Algorithm::Patience, &old, &new);
    let ops = ops
        .iter()
        .map(|it| it.as_tag_tuple())
        .filter(|it| it.0 != DiffTag::Equal);
    let edit = |(_, gone, added): (_, std::ops::Range<usize>, std::ops::Range<usize>)| {
        let lead = unterminated_line
            .filter(|_| gone.start == old.len())
            .map(|_| "");
        let text: String = lead
            .iter()
            .chain(&new[added])
            .map(|it| format!("{it}{ending}"))
            .collect();
        TextEdit::new(Range::new(position(gone.start), position(gone.end)), text)
    };
    ops.map(edit).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn applied(text: &str, edits: &[TextEdit]) -> String {
        let offset = |position: Position| {
            let (row, column) = (position.line as usize, position.character as usize);
            let start: usize = text.split_inclusive('\n').take(row).map(str::len).sum();
            let units: Vec<_> = text[start..].encode_utf16().take(column).collect();
            start + String::from_utf16(&units).unwrap().len()
        };
        let mut result = text.to_owned();
        for edit in edits.iter().rev() {
            let range = offset(edit.range.start)..offset(edit.range.end);
            result.replace_range(range, &edit.new_text);
        }
        result
    }

    #[test]
    fn added_tests_are_insertions_with_the_files_line_ends() {
        let edits = text_edits("a\r\nc\r\n", "a\nb\nc\n");

        let at = Position::new(1, 0);
        assert_eq!(edits, [TextEdit::new(Range::new(at, at), "b\r\n".into())]);
    }

    proptest::proptest! {
        #![proptest_config(proptest::test_runner::Config { rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn the_edits_give_the_new_lines(before in "[a😀\n]{0,10}", after in "([a😀]{0,2}\n){0,5}") {
            let result = applied(&before, &text_edits(&before, &after));

            proptest::prop_assert_eq!(result.lines().collect::<Vec<_>>(), after.lines().collect::<Vec<_>>());
        }
    }
}
