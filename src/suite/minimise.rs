//! Chooses few tests from the archive, and shrinks each while it still meets its targets.

use super::completion::complete;
use super::cover::cover;
use super::shrink::{Candidate, Limits, Verdicts, effort_of, shrink};
use crate::Result;
use crate::goals::{Archive, Individual, Target, penalty};
use crate::runner::{Execution, Marks, Mode, Runner, Trace};
use crate::search::Problem;
use crate::testcase::Test;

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
    let mut shrunk = Vec::new();
    for (individual, targets) in shrink(chosen, &problem.catalog, LIMITS, judge)? {
        shrunk.extend(split(individual, &targets, problem, runner, steps)?);
    }
    choose(&shrunk, archive, problem)
        .into_iter()
        .map(|(individual, _)| complete(individual, problem, runner, steps))
        .collect()
}

/// Makes separate tests of calls that have nothing to do with one another, if no target is lost.
fn split(
    individual: Individual,
    targets: &[Target],
    problem: &Problem,
    runner: &dyn Runner,
    steps: u32,
) -> Result<Vec<Individual>> {
    let test = &individual.test;
    let mut slices: Vec<Vec<usize>> = Vec::new();
    for last in (0..test.len()).rev() {
        if !slices.iter().flatten().any(|&at| at == last) {
            slices.push(test.slice(last));
        }
    }
    // Static state and files connect calls in ways that a slice does not show.
    if slices.len() < 2 || is_marked(&individual.trace) {
        return Ok(vec![individual]);
    }
    let part = |slice: &Vec<usize>| {
        let mut part = Test::clone(test);
        part.remove(|at| !slice.contains(&at));
        Execution::from(part)
    };
    let parts: Vec<_> = slices.iter().map(part).collect();
    let traces = runner.run(Mode::plain(steps), &parts)?;
    let parts: Vec<_> = parts
        .into_iter()
        .zip(traces)
        .map(|(part, trace)| Individual::new(part.test, trace, &problem.catalog))
        .collect();
    let is_met = |target: &Target| {
        parts
            .iter()
            .any(|it| target.is_met(&problem.code, &problem.catalog, &it.test, &it.trace))
    };
    let is_sound = parts.iter().all(|part| {
        part.trace.is_usable()
            && !is_marked(&part.trace)
            && penalty(&part.trace) <= penalty(&individual.trace)
    });
    Ok(if is_sound && targets.iter().all(is_met) {
        parts
    } else {
        vec![individual]
    })
}

fn is_marked(trace: &Trace) -> bool {
    trace.marks.without(Marks::FROM_INITIALISERS) != Marks::default()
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
