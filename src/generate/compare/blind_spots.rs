//! Says which code a comparison could not run, since finding no difference says nothing of that.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::Result;
use crate::catalog::{Catalog, Operation};
use crate::generate::differences::BuildPair;
use crate::goals::{Individual, explain};
use crate::project::missing_class;
use crate::runner::{Execution, Outcome, Trace};
use crate::search::{self, Search};
use crate::selection::Scope;
use crate::subject::code::Goal;
use crate::testcase::Test;

/// The new build counts as endless only if it runs out of this many times the old build's steps.
const ENDLESS_FACTOR: u32 = 20;

/// The calls that cannot be linked on the old build, and those that only the new build stops.
/// `stopped` are tests that ran on the old build and did not on the new, during the search.
pub(super) fn stopped_calls(
    builds: &BuildPair,
    old: &Search,
    stopped: &[Arc<Test>],
    max_steps: u32,
) -> Result<Vec<String>> {
    let catalog = &old.problem.catalog;
    let mut reasons = BTreeSet::new();
    for failure in old.archive.failures() {
        if let Outcome::Unlinked(error) = &failure.trace.outcome
            && culprit(&failure.test, &failure.trace, catalog)
                .is_some_and(|call| call.is_declared_in_subject)
        {
            reasons.insert(unlinked(error, "old"));
        }
    }
    // The search grants few steps, so these run again with all that a test may have.
    let executions: Vec<_> = stopped.iter().cloned().map(Execution::from).collect();
    let [before, after] = builds.run(&executions)?;
    for (test, (before, after)) in stopped.iter().zip(before.iter().zip(&after)) {
        let Some(call) = culprit(test, after, catalog).filter(|_| before.is_usable()) else {
            continue;
        };
        let name = &call.name;
        reasons.extend(match &after.outcome {
            // The report lists the members that the new build lacks by themselves.
            Outcome::Unlinked(error) if error.contains("NoSuch") && error.contains(&**name) => None,
            Outcome::Unlinked(error) => Some(unlinked(error, "new")),
            Outcome::Refused(action) => Some(format!("{name}, where only the new build {action}")),
            Outcome::Exhausted if before.steps < max_steps / ENDLESS_FACTOR => Some(format!(
                "{name}, where only the new build runs out of steps or memory"
            )),
            Outcome::Lost => Some(format!(
                "{name}, where only the new build hangs or ends its process"
            )),
            _ => None,
        });
    }
    Ok(reasons.into_iter().collect())
}

/// What to say of calls that the search saw differ, if none of them yields a test that can be written.
pub(super) fn unproven(witnesses: &[Individual], catalog: &Catalog) -> BTreeSet<String> {
    let calls = witnesses
        .iter()
        .filter_map(|witness| witness.test.operations().last());
    calls
        .map(|call| {
            format!(
                "{}, which seems to differ, but only in ways that no safe and steady test shows",
                catalog[call].name
            )
        })
        .collect()
}

/// The call at which a test stopped.
fn culprit<'a>(test: &Test, trace: &Trace, catalog: &'a Catalog) -> Option<&'a Operation> {
    Some(&catalog[test.operation_at(trace.completed)?])
}

fn unlinked(error: &str, build: &str) -> String {
    match missing_class(error) {
        Some(class) => format!("code that needs {class}, which the {build} class path lacks"),
        None => format!("code that cannot be loaded in the {build} build: {error}"),
    }
}

/// The changed methods that no test ran. `scope` is what changed, where the run has worked that out.
pub(super) fn never_run(searches: &[Search; 2], scope: Option<&Scope>) -> Vec<String> {
    // A mere caller is looked at in addition to the changed code, which is compared by itself.
    if scope.is_some_and(|scope| !scope.is_change) {
        return Vec::new();
    }
    let mut ran = BTreeSet::new();
    for search in searches {
        let code = &search.problem.code;
        let covered = (0..code.goals.len()).filter(|&goal| search.archive.test_for(goal).is_some());
        ran.extend(covered.map(|goal| code.methods[code.goals[goal].method].key()));
    }
    let [old, new] = searches;
    let (problem, renewed) = (old.problem, &new.problem.code);
    let changed = search::changed_methods(renewed, &problem.code);
    let matters = |goal: &&Goal| {
        let method = &renewed.methods[goal.method];
        let is_affected =
            changed[goal.method] || scope.is_some_and(|scope| scope.has(method, goal.line));
        !method.is_initialiser() && (is_affected || ran.is_empty())
    };
    let wanted = renewed.goals.iter().filter(matters);
    let mut missed = &wanted
        .map(|goal| renewed.methods[goal.method].key())
        .collect::<BTreeSet<_>>()
        - &ran;
    let mut reasons = Vec::new();
    for (id, goal) in problem.code.goals.iter().enumerate() {
        let method = &problem.code.methods[goal.method];
        if missed.remove(&method.key()) {
            let (_, why) = explain(id, &old.archive, &problem.hints, &old.guide);
            reasons.push(format!("{}, which no test ran: {why}", method.name));
        }
    }
    reasons
}
