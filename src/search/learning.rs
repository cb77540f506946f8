//! Teaches the guide which operations work, fail or waste time, and keeps tests away from those
//! that it has banned.

use std::sync::Arc;

use crate::catalog::{Catalog, Role};
use crate::goals::is_modest;
use crate::runner::{Execution, Marks, Outcome, Trace};
use crate::testcase::{FileWay, Guide, Statement, Test, Verdict};

pub(super) fn learn(guide: &mut Guide, catalog: &Catalog, test: &Test, trace: &Trace) {
    let uses_files = trace.marks.has_any(Marks::FILES);
    for used in trace.files.iter().filter(|it| it.way == FileWay::Changed) {
        let call = test
            .statements
            .get(used.statement)
            .and_then(Statement::operation);
        if trace.outcome == Outcome::Passed
            && call.is_some_and(|id| catalog[id].role == Role::Target)
        {
            guide.add_changed_file(&used.name);
        }
    }
    let completed = test.statements.iter().take(trace.completed);
    for operation in completed.filter_map(Statement::operation) {
        guide.record(operation, Verdict::Worked);
    }
    for (at, statement) in test.statements.iter().enumerate() {
        if let Some(operation) = statement.operation()
            && (at == trace.slowest
                || (uses_files && at < trace.length() && catalog[operation].makes_file()))
        {
            guide.record_effort(operation, trace.effort());
        }
    }
    if let Some((culprit, verdict)) = culprit(test, trace)
        && let Some(operation) = culprit.operation()
    {
        let is_excused = catalog.policy.blames_large_numbers
            && trace.outcome == Outcome::Lost
            && !is_modest(test, catalog);
        guide.record(
            operation,
            if is_excused { Verdict::Wasted } else { verdict },
        );
        if trace.outcome == Outcome::Exhausted {
            guide.record_exhaustion(operation, trace.steps);
        }
    }
}

/// The statement that is to blame for a test that did not pass.
fn culprit<'a>(test: &'a Test, trace: &Trace) -> Option<(&'a Statement, Verdict)> {
    let stopped = test.statements.get(trace.completed)?;
    Some(match trace.outcome {
        Outcome::Passed | Outcome::Skipped => return None,
        Outcome::Threw { .. } => (stopped, Verdict::Failed),
        Outcome::Invalid => {
            let null_receiver = stopped.uses().next().map(|at| &test.statements[at]);
            (null_receiver.unwrap_or(stopped), Verdict::Failed)
        }
        Outcome::Lost => (stopped, Verdict::Lost),
        Outcome::Refused(_) | Outcome::Exhausted | Outcome::Unlinked(_) => {
            (stopped, Verdict::Wasted)
        }
    })
}

/// Gives all the steps to one test for each operation that may only have had too few so far.
pub(super) fn grant_steps(guide: &Guide, executions: &mut [Execution], max_steps: u32) {
    let mut granted = Vec::new();
    for Execution { test, steps, .. } in executions {
        let is_due = |id: &_| guide.may_need(*id, max_steps) && !granted.contains(id);
        if let Some(operation) = test.operations().find(is_due) {
            granted.push(operation);
            *steps = max_steps;
        }
    }
}

/// Ends each test before its first call of a banned operation.
pub(super) fn cut_at_banned(guide: &Guide, executions: &mut [Execution]) {
    let is_banned = |it: &Statement| it.operation().is_some_and(|id| guide.is_banned(id));
    for Execution { test, .. } in executions {
        if let Some(banned) = test.statements.iter().position(is_banned) {
            *test = Arc::new(test.prefix(banned));
        }
    }
}
