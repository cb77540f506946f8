//! Asserts what the call under test wrote in the temporary folder, and finds what a test must close.

use smallvec::smallvec;

use super::{Assertion, Need, Scenario};
use crate::Result;
use crate::catalog::{Catalog, OperationId};
use crate::runner::{Execution, Marks, Observation, Outcome, Trace, Value};
use crate::testcase::{FileWay, Input, Literal, Statement, Test, units};

const MAX_CHECKED_FILES: usize = 4;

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
                .map(|length| looking(scenario.test.prefix(length), look, name, catalog))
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
        scenario.test = looking(std::mem::take(&mut scenario.test), look, name, catalog);
        scenario.checks.push(Assertion::result(
            scenario.test.len() - 1,
            value,
            Need::Always,
        ));
    }
    Ok(())
}

fn looking(mut test: Test, look: OperationId, name: &str, catalog: &Catalog) -> Test {
    let call = Statement::Call(look, smallvec![Input::of(test.len())]);
    let name = Statement::Literal(catalog[look].inputs[0], Literal::Text(units(name).into()));
    test.statements.extend([name, call]);
    test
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
        let ((marks, value), ty) = (&seen.results[at], &catalog[body.statements[at].ty(catalog)]);
        let is_new = matches!(value, Value::Object(_));
        marks.has_any(Marks::FILES)
            && is_new
            && ty.is_closeable
            && ty.source_type.is_some()
            && !is_closed(at)
    };
    (0..seen.completed().min(body.len()))
        .filter(is_open)
        .collect()
}
