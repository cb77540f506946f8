//! Simplifies the files that a test makes, asserts those that the call under test wrote, and finds
//! what a test must close.

use super::edits::Edit;
use super::{Assertion, Need, Scenario};
use crate::Result;
use crate::catalog::{Catalog, OperationId};
use crate::runner::{Execution, Marks, Observation, Outcome, Trace, Value};
use crate::testcase::{FileWay, Literal, Statement, Test, units};

const MAX_CHECKED_FILES: usize = 4;

/// Adds the edits for a statement that concerns the folder. Tells whether it needs no others.
pub(super) fn add_file_edits(
    test: &Test,
    catalog: &Catalog,
    position: usize,
    edits: &mut Vec<Edit>,
) -> bool {
    let Some(folder) = &catalog.folder else {
        return false;
    };
    let plain = |text: &str| Literal::Text(units(text).into());
    let (statement, slot) = (
        &test.statements[position],
        test.slot_in_file(position, catalog),
    );
    // An argument that is a path or a file's name only by chance becomes a plain text.
    let is_path = statement
        .operation()
        .is_some_and(|id| [folder.folder_text, folder.path_text].contains(&id));
    for (user, call) in test
        .statements
        .iter()
        .enumerate()
        .filter(|_| is_path || slot == Some(0))
    {
        let is_other = call
            .operation()
            .is_some_and(|id| !folder.is_filled_by(id) && !folder.is_inspected_by(id));
        let slots = call
            .inputs()
            .iter()
            .enumerate()
            .filter(|it| is_other && it.1.position() == Some(position));
        edits.extend(slots.map(|(slot, _)| Edit::Unshare {
            position: user,
            slot,
            literal: plain("a"),
        }));
    }
    match (slot, statement.literal()) {
        (Some(0), Some(Literal::Text(name))) => {
            let name = String::from_utf16_lossy(name);
            let start = name.rfind('/').map_or(0, |slash| slash + 1);
            let end = name
                .rfind('.')
                .filter(|&dot| dot >= start)
                .unwrap_or(name.len());
            let stems = ["a", "b", "1", "2"];
            let renamed = stems.map(|stem| [&name[..start], stem, &name[end..]].concat());
            let outer = start.checked_sub(1).map(|slash| name[..slash].to_owned());
            let names = outer.into_iter().chain(
                renamed
                    .into_iter()
                    .filter(|_| !stems.contains(&&name[start..end])),
            );
            edits.extend(names.map(|name| Edit::SetLiteral(position, plain(&name))));
            true
        }
        (Some(_), Some(content)) if *content != plain("") => {
            edits.push(Edit::SetLiteral(position, plain("")));
            false
        }
        _ => false,
    }
}

/// Checks the lines of each file that the focus changed or, failing that, whether it exists.
pub(super) fn add_file_assertions(
    scenario: &mut Scenario,
    trace: &Trace,
    catalog: &Catalog,
    run: impl Fn(&[Execution]) -> Result<Vec<Trace>>,
) -> Result<()> {
    let (Some(folder), focus) = (&catalog.folder, scenario.focus) else {
        return Ok(());
    };
    let changed = trace
        .files
        .iter()
        .filter(|it| it.way == FileWay::Changed && it.statement == focus);
    let names: Vec<_> = changed.map(|it| it.name.as_str()).collect();
    // A file shows that the folders around it were made.
    let is_outer = |name: &str| {
        names
            .iter()
            .any(|other| other.starts_with(&format!("{name}/")))
    };
    let mut room = MAX_CHECKED_FILES;
    for name in names.iter().filter(|name| !is_outer(name)) {
        let looks = [folder.lines, folder.exists].into_iter().flat_map(|look| {
            [focus + 1, focus]
                .map(|length| scenario.test.prefix(length).looking_at(name, look, catalog))
        });
        let traces = run(&Vec::from_iter(looks.map(Execution::from)))?;
        let change = |(look, traces): (OperationId, &[Trace])| {
            let (after, before) = (last_value(&traces[0])?, last_value(&traces[1]));
            (Some(after) != before).then(|| (look, after.clone()))
        };
        let changes = [folder.lines, folder.exists]
            .into_iter()
            .zip(traces.chunks(2));
        let Some((look, value)) = changes.into_iter().find_map(change).filter(|_| room > 0) else {
            continue;
        };
        room -= 1;
        scenario.test = std::mem::take(&mut scenario.test).looking_at(name, look, catalog);
        scenario.checks.push(Assertion::result(
            scenario.test.len() - 1,
            value,
            Need::Always,
        ));
    }
    Ok(())
}

fn last_value(trace: &Trace) -> Option<&Value> {
    let seen = trace
        .observation
        .as_ref()
        .filter(|_| trace.outcome == Outcome::Passed)?;
    seen.results.last().map(|(_, value)| value)
}

/// The statements that give something which may hold a file open. Windows cannot delete such a file.
pub(super) fn resources(body: &Test, seen: &Observation, catalog: &Catalog) -> Vec<usize> {
    let is_closed = |at: usize| {
        let closes = |call: &Statement| {
            call.operation()
                .is_some_and(|id| catalog[id].name == "close")
        };
        body.statements
            .iter()
            .any(|it| closes(it) && it.uses().next() == Some(at))
    };
    let is_open = |&at: &usize| {
        let ty = &catalog[body.statements[at].ty(catalog)];
        let is_new = matches!(seen.results[at].1, Value::Object(_));
        // It may open its file only in a later call.
        let mut results = body.statements.iter().zip(&seen.results).enumerate();
        results.any(|(position, (statement, (marks, _)))| {
            marks.has_any(Marks::FILES) && (position == at || statement.uses().next() == Some(at))
        }) && is_new
            && ty.is_closeable
            && ty.source_type.is_some()
            && !is_closed(at)
    };
    (0..seen.completed().min(body.len()))
        .filter(is_open)
        .collect()
}
