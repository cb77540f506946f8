//! Leaves a draft only the tests that add something to those of the class that it joins.

use std::collections::BTreeSet;

use crate::Result;
use crate::check::TestClass;
use crate::generate::backend::Backend;
use crate::generate::earlier::EarlierTests;
use crate::generate::output::Drafted;
use crate::merge::ExistingClass;
use crate::report::SearchInputs;
use crate::runner::{Execution, Mode, Trace};
use crate::subject::code::{Goal, MutantId};

/// Each mutant costs a run of the whole class under JUnit.
const MAX_MUTANTS: usize = 60;

/// A test stays if it covers a goal that no other test does, or kills a mutant that the passing
/// tests of that class were run on and let live.
pub(super) fn keep_missing(
    backend: &dyn Backend,
    drafted: &mut Drafted,
    earlier: &EarlierTests,
    inputs: &SearchInputs,
    max_steps: u32,
) -> Result<()> {
    let (draft, covered) = (&mut drafted.draft, &inputs.covered);
    // Beside our own tests, only changed code gets tests that add no coverage.
    let kept = inputs.kept.as_ref().filter(|_| inputs.renewed.is_change);
    let own = kept.and_then(|it| ExistingClass::new(&draft.subject, &draft.simple_name(), it));
    let host = earlier
        .handwritten_host()
        .map(|it| &it.class)
        .or(own.as_ref());
    let Some(host) = host.filter(|_| !draft.tests.is_empty() && !covered.is_empty()) else {
        return Ok(());
    };
    let executions = Vec::from_iter(draft.scenarios().map(|it| Execution::from(it.test.clone())));
    let traces = backend.runner()?.run(Mode::plain(max_steps), &executions)?;
    let adds_goal = |trace: &Trace| {
        draft.problem.code.goals.iter().any(|goal: &Goal| {
            goal.is_covered(|it| trace.has_probe(it))
                && !goal.is_covered(|it| covered.contains(&it))
        })
    };
    let adds_coverage: Vec<_> = traces.iter().map(adds_goal).collect();

    let covering = draft.scenarios().zip(&adds_coverage).filter(|it| *it.1);
    let settled: BTreeSet<_> = covering.flat_map(|it| &it.0.kills).map(|it| it.0).collect();
    let mutants = drafted.mutants.iter().flat_map(|it| &it.code.mutants);
    let mut open: Vec<MutantId> = mutants
        .map(|it| it.id)
        .filter(|it| !settled.contains(it))
        .collect();
    // Those that decide whether a test is written come before those that only count in the report.
    let killed = draft.killed();
    open.sort_by_key(|it| !killed.contains(it));
    open.truncate(MAX_MUTANTS);
    let mut alive = BTreeSet::new();
    if !open.is_empty()
        && let Some(killed) = backend.checker()?.killed_by(host, &open)?
    {
        alive.extend(open.into_iter().filter(|it| !killed.contains(it)));
        draft.killed_by_host = killed;
    }

    let mut adds_coverage = adds_coverage.into_iter();
    draft.tests.retain(|test| {
        let before = alive.len();
        alive.retain(|mutant| test.scenario.kills.iter().all(|it| it.0 != *mutant));
        adds_coverage.next().unwrap_or(true) || alive.len() < before
    });
    Ok(())
}
