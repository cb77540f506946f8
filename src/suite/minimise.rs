//! Chooses few tests from the archive, and shrinks each while it still meets its targets.

use super::combination;
use super::completion::complete;
use super::cover::cover;
use super::shrink::{Candidate, Limits, Verdicts, effort_of, shrink};
use crate::Result;
use crate::catalog::{Catalog, Operation, OperationKind, Role};
use crate::goals::{Archive, Individual, Target, penalty};
use crate::runner::{Execution, Marks, Mode, Runner, Trace};
use crate::search::Problem;

const LIMITS: Limits = Limits {
    edits_per_test: 2500,
    effort: 100_000_000,
};
/// What a test costs merely by being there: its name, its annotation and its assertion.
pub(super) const OVERHEAD: u32 = 40;

pub(crate) fn minimise(
    archive: &Archive,
    problem: &Problem,
    runner: &dyn Runner,
    steps: u32,
) -> Result<Vec<Individual>> {
    let chosen = choose(&archive.tests(), archive, problem);
    let judge = |it: &[Candidate<_>]| judge(it, problem, runner, steps);
    let (mut shrunk, mut parts) = (Vec::new(), Vec::new());
    for (individual, targets) in shrink(chosen, &problem.catalog, LIMITS, judge)? {
        match split(&individual, targets, problem, judge)? {
            own if matches!(&own[..], [(only, _)] if only.test == individual.test) => {
                shrunk.extend(own)
            }
            own => parts.extend(own),
        }
    }
    shrunk.extend(shrink(parts, &problem.catalog, LIMITS, judge)?);
    let combined = combination::for_targets(&shrunk, problem, |test, (parent, purpose)| {
        let test = test.into();
        let (mut verdicts, _) = judge(&[Candidate {
            test,
            parent,
            purpose,
        }])?;
        Ok(verdicts.pop().flatten())
    })?;
    // These cost nothing, so that they are chosen before their parts.
    let combined = shrink(combined, &problem.catalog, LIMITS, judge)?.into_iter();
    shrunk.extend(combined.map(|(it, targets)| (Individual { cost: 0, ..it }, targets)));
    let shrunk = Vec::from_iter(shrunk.into_iter().map(|it| it.0));
    let mut chosen = Vec::from_iter(choose(&shrunk, archive, problem).into_iter().map(|it| it.0));
    add_plain_calls(&mut chosen, shrunk, &problem.catalog);
    let completed = |individual| complete(individual, problem, runner, steps);
    chosen.into_iter().map(completed).collect()
}

/// A reader looks for a public method's test under its name, even if others call it on their way.
fn add_plain_calls(chosen: &mut Vec<Individual>, mut others: Vec<Individual>, catalog: &Catalog) {
    let method = |individual: &Individual| {
        let call = &catalog[individual.test.operations().last()?];
        (call.is_declared_in_subject && call.is_public && !individual.trace.threw())
            .then_some(&call.name)
    };
    others.sort_by_key(|it| it.cost);
    for other in others {
        if method(&other).is_some() && chosen.iter().all(|it| method(it) != method(&other)) {
            chosen.push(other);
        }
    }
}

/// Gives each target to the shortest start of the test that meets it. Once those are shrunk, every
/// statement of a test is there for the sake of its last call.
fn split(
    individual: &Individual,
    mut targets: Vec<Target>,
    problem: &Problem,
    judge: impl Fn(&[Candidate<Vec<Target>>]) -> Result<Verdicts>,
) -> Result<Vec<(Individual, Vec<Target>)>> {
    let Problem { catalog, code, .. } = problem;
    let (test, uses) = (&individual.test, individual.test.use_counts());
    let is_step = |&at: &usize| {
        let call = test.operation_at(at).map(|id| &catalog[id]);
        let is_method = |it: &Operation| matches!(it.kind, OperationKind::Method);
        call.is_some_and(|it| it.role == Role::Target && (is_method(it) || uses[at] == 0))
    };
    let purpose = Vec::new();
    let start = |last: usize| {
        let mut start = test.prefix(last + 1);
        start.prune(catalog);
        Candidate {
            test: start.into(),
            parent: individual,
            purpose: &purpose,
        }
    };
    let ends = (0..test.len().saturating_sub(1)).filter(is_step);
    let (starts, _) = judge(&Vec::from_iter(ends.map(start)))?;
    let mut parts = Vec::new();
    for start in starts.into_iter().flatten() {
        let is_met = |it: &mut Target| it.is_met(code, catalog, &start.test, &start.trace);
        let met = Vec::from_iter(targets.extract_if(.., is_met));
        parts.push((start, met));
    }
    parts.push((individual.clone(), targets));
    parts.retain(|it| !it.1.is_empty());
    Ok(parts)
}

/// A test may stand for a target only if it is as sound as the best that was found for it.
fn choose(
    candidates: &[Individual],
    archive: &Archive,
    problem: &Problem,
) -> Vec<(Individual, Vec<Target>)> {
    let entries: Vec<_> = archive.entries().collect();
    let flaws = |trace: &Trace| {
        (
            trace.crashed(),
            trace.marks.has_any(Marks::LEAKS),
            trace.marks.has_any(Marks::SHAKY),
            trace.marks.has_any(Marks::MACHINE),
            trace.marks.has_any(Marks::READ_SETTING),
            trace.marks.has_any(Marks::LEFT_CHANGED),
        )
    };
    let set_of = |candidate: &Individual| {
        let meets = |&entry: &usize| {
            let (target, best) = entries[entry];
            flaws(&candidate.trace) <= flaws(&best.trace)
                && target.is_met(
                    &problem.code,
                    &problem.catalog,
                    &candidate.test,
                    &candidate.trace,
                )
        };
        (
            (0..entries.len()).filter(meets).collect(),
            candidate.cost + OVERHEAD,
        )
    };
    let sets: Vec<_> = candidates.iter().map(set_of).collect();
    let chosen = cover(&sets, entries.len()).into_iter();
    chosen
        .map(|(set, items)| {
            (
                candidates[set].clone(),
                items.into_iter().map(|item| entries[item].0).collect(),
            )
        })
        .collect()
}

/// A candidate serves if it meets its parent's targets, in other worlds too if the parent depends on
/// its world.
fn judge(
    candidates: &[Candidate<Vec<Target>>],
    problem: &Problem,
    runner: &dyn Runner,
    steps: u32,
) -> Result<Verdicts> {
    let worlds = |candidate: &Candidate<_>| {
        usize::from(candidate.parent.trace.marks.has_any(Marks::WORLDLY)) * Execution::OTHER_WORLDS
    };
    let mut executions = Vec::new();
    for candidate in candidates {
        let here = candidate.execution();
        let steps = here.steps;
        let elsewhere = Execution::elsewhere(&candidate.test, candidate.parent.trace.marks);
        executions.push(here);
        executions.extend(
            elsewhere
                .take(worlds(candidate))
                .map(|run| Execution { steps, ..run }),
        );
    }
    let traces = runner.run(Mode::plain(steps), &executions)?;
    let mut rest = &traces[..];
    let verdict = |it: &Candidate<_>| serves(it, rest.split_off(..1 + worlds(it))?, problem);
    Ok((candidates.iter().map(verdict).collect(), effort_of(&traces)))
}

fn serves(
    candidate: &Candidate<Vec<Target>>,
    traces: &[Trace],
    problem: &Problem,
) -> Option<Individual> {
    let (here, elsewhere) = traces.split_first()?;
    let (test, old) = (&candidate.test, &candidate.parent.trace);
    let meets_all = |trace: &Trace| {
        candidate
            .purpose
            .iter()
            .all(|it| it.is_met(&problem.code, &problem.catalog, test, trace))
    };
    let is_good = traces
        .iter()
        .all(|trace| trace.ended_as(here) && meets_all(trace))
        && penalty(here) <= penalty(old)
        && (here.marks & Marks::WORLDLY | old.marks) == old.marks;
    is_good.then(|| {
        let mut trace = here.clone();
        elsewhere
            .iter()
            .for_each(|other| trace.keep_common_probes(other));
        Individual::new(test.clone(), trace, &problem.catalog)
    })
}
