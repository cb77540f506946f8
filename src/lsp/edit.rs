//! Turns a proposal's files into a workspace edit, which the editor can undo.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde_json::{Value, json};
use similar::{Algorithm, DiffTag};

use super::client::Client;
use super::documents::{Documents, is_same_text};
use super::uri;
use crate::generate::proposal::Change;
use crate::report::files;
use crate::{Error, Result};

pub(super) fn workspace_edit(
    changes: &BTreeMap<PathBuf, Change>,
    documents: &Documents,
    client: &Client,
) -> Result<Value> {
    let is_modern = client.can("/workspace/workspaceEdit/documentChanges", "");
    let can = |deed| is_modern && client.can("/workspace/workspaceEdit/resourceOperations", deed);
    let (mut steps, mut by_uri) = (Vec::new(), serde_json::Map::new());
    for (
        path,
        Change {
            before,
            after,
            encoding,
        },
    ) in changes
    {
        let (open, now) = (
            documents.at(path),
            documents.text_of(path, *encoding).unwrap_or_default(),
        );
        if !is_same_text(&now, before.as_deref().unwrap_or_default()) {
            return Err(Error::Usage(format!(
                "{} has changed, so it is left alone\n  save it, and generate again",
                path.display()
            )));
        }
        let uri = open.map_or_else(|| uri::from_path(path), |it| it.uri.clone());
        if after.is_none() && can("delete") {
            steps.push(json!({ "kind": "delete", "uri": uri }));
            continue;
        }
        match path.exists() {
            true => {}
            false if can("create") => {
                steps.push(
                    json!({ "kind": "create", "uri": uri, "options": { "ignoreIfExists": true } }),
                );
            }
            false => files::write_atomically(path, "")?,
        }
        let edits = text_edits(&now, after.as_deref().unwrap_or_default());
        let version = open.and_then(|it| it.version);
        steps.push(json!({ "textDocument": { "uri": uri, "version": version }, "edits": edits }));
        by_uri.insert(uri, edits.into());
    }
    Ok(match is_modern {
        true => json!({ "documentChanges": steps }),
        false => json!({ "changes": by_uri }),
    })
}

/// Replaces whole lines, and only those that differ, so that the cursor and the marks stay.
fn text_edits(before: &str, after: &str) -> Vec<Value> {
    let [old, new] = [before, after].map(|it| it.lines().collect::<Vec<_>>());
    let ending = if before.contains("\r\n") {
        "\r\n"
    } else {
        "\n"
    };
    let open_end = old.last().filter(|_| !before.ends_with('\n'));
    let position = |row: usize| match open_end.filter(|_| row == old.len()) {
        Some(last) => json!({ "line": row - 1, "character": last.encode_utf16().count() }),
        None => json!({ "line": row, "character": 0 }),
    };
    let ops = similar::capture_diff_slices(Algorithm::Patience, &old, &new);
    let ops = ops
        .iter()
        .map(|it| it.as_tag_tuple())
        .filter(|it| it.0 != DiffTag::Equal);
    let edit = |(_, gone, added): (_, std::ops::Range<usize>, std::ops::Range<usize>)| {
        let lead = open_end.filter(|_| gone.start == old.len()).map(|_| "");
        let text: String = lead
            .iter()
            .chain(&new[added])
            .map(|it| format!("{it}{ending}"))
            .collect();
        json!({ "range": { "start": position(gone.start), "end": position(gone.end) }, "newText": text })
    };
    ops.map(edit).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn applied(text: &str, edits: &[Value]) -> String {
        let offset = |position: &Value| {
            let [row, column] =
                ["line", "character"].map(|it| position[it].as_u64().unwrap() as usize);
            let start: usize = text.split_inclusive('\n').take(row).map(str::len).sum();
            let units: Vec<_> = text[start..].encode_utf16().take(column).collect();
            start + String::from_utf16(&units).unwrap().len()
        };
        let mut result = text.to_owned();
        for edit in edits.iter().rev() {
            let range = offset(&edit["range"]["start"])..offset(&edit["range"]["end"]);
            result.replace_range(range, edit["newText"].as_str().unwrap());
        }
        result
    }

    #[test]
    fn added_tests_are_insertions_with_the_files_line_ends() {
        let edits = text_edits("a\r\nc\r\n", "a\nb\nc\n");

        let at = json!({ "line": 1, "character": 0 });
        assert_eq!(
            edits,
            [json!({ "range": { "start": at, "end": at }, "newText": "b\r\n" })]
        );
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
