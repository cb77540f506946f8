//! Chooses few tests from the archive, and shrinks each while it still meets its targets.
//!
//! All tests shrink in step, so that their candidates fill batches. Work is bounded by counts, and
//! every accepted edit is kept, so stopping early loses nothing.

use std::sync::Arc;

use super::cover::cover;
use super::edits::{Edit, edits};
use crate::Result;
use crate::goals::{Archive, Individual, Target, penalty};
use crate::runner::{Execution, Marks, Mode, Outcome, Pool, Trace};
use crate::search::{Problem, allowance};
use crate::testcase::Test;

const MAX_RUNS_PER_TEST: usize = 2500;
const MAX_RUNS: usize = 80_000;
/// In steps: a few seconds.
const MAX_EFFORT: u64 = 120_000_000;

/// What a test costs merely by being there: its name, its annotation and its assertion.
const OVERHEAD: u32 = 40;

struct Shrinker {
    individual: Individual,
    targets: Vec<Target>,
    edits: Vec<Edit>,
    cursor: usize,
    /// Edits that have failed since one last succeeded. When all have, the test is minimal.
    failures: usize,
    runs: usize,
}

pub(crate) fn minimise(
    archive: &Archive,
    problem: &Problem,
    pool: &Pool,
    steps: u32,
) -> Result<Vec<Individual>> {
    let mut candidates: Vec<Individual> = Vec::new();
    for (_, individual) in archive.entries() {
        if !candidates
            .iter()
            .any(|known| Arc::ptr_eq(&known.test, &individual.test))
        {
            candidates.push(individual.clone());
        }
    }
    let start = |(individual, targets): (Individual, Vec<Target>)| Shrinker {
        edits: edits(&individual.test, &problem.catalog),
        individual,
        targets,
        cursor: 0,
        failures: 0,
        runs: 0,
    };
    let mut shrinkers: Vec<_> = choose(&candidates, archive, problem)
        .into_iter()
        .map(start)
        .collect();
    let mut effort = 0;

    while shrinkers.iter().any(Shrinker::is_active)
        && shrinkers.iter().map(|it| it.runs).sum::<usize>() < MAX_RUNS
        && effort < MAX_EFFORT
    {
        effort += shrink_once(&mut shrinkers, problem, pool, steps)?;
    }
    let mut shrunk = Vec::new();
    for shrinker in shrinkers {
        shrunk.extend(split(shrinker, problem, pool, steps)?);
    }
    Ok(choose(&shrunk, archive, problem)
        .into_iter()
        .map(|(individual, _)| individual)
        .collect())
}

/// Makes separate tests of calls that have nothing to do with one another, if no target is lost.
fn split(
    Shrinker {
        individual,
        targets,
        ..
    }: Shrinker,
    problem: &Problem,
    pool: &Pool,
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
    if slices.len() < 2 || individual.trace.marks != Marks::default() {
        return Ok(vec![individual]);
    }
    let part = |slice: &Vec<usize>| {
        let mut part = Test::clone(test);
        part.remove(|at| !slice.contains(&at));
        Execution::from(part)
    };
    let parts: Vec<_> = slices.iter().map(part).collect();
    let traces = pool.run(
        Mode {
            steps,
            ..Mode::default()
        },
        &parts,
    )?;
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
    let is_sound = parts.iter().all(|it| {
        it.trace.is_usable()
            && it.trace.marks == Marks::default()
            && penalty(&it.trace) <= penalty(&individual.trace)
    });
    Ok(if is_sound && targets.iter().all(is_met) {
        parts
    } else {
        vec![individual]
    })
}

/// A test may stand for a target only if it is as sound as the best that was found for it.
fn choose(
    candidates: &[Individual],
    archive: &Archive,
    problem: &Problem,
) -> Vec<(Individual, Vec<Target>)> {
    let entries: Vec<_> = archive.entries().collect();
    let flaws = |trace: &Trace| {
        let is_crash = matches!(trace.outcome, Outcome::Threw { is_crash: true, .. });
        (
            trace.marks.has_any(Marks::SHAKY),
            is_crash,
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

/// Tries a few edits of each test, and returns the effort that this took.
fn shrink_once(
    shrinkers: &mut [Shrinker],
    problem: &Problem,
    pool: &Pool,
    steps: u32,
) -> Result<u64> {
    let mut executions = Vec::new();
    let mut rounds = Vec::new();
    for shrinker in shrinkers.iter_mut().filter(|it| it.is_active()) {
        // After a success another is likely, and would waste the edits tried beside it.
        let count = (2 + shrinker.failures / 2)
            .min(32)
            .min(shrinker.edits.len() - shrinker.failures);
        let marks = shrinker.individual.trace.marks;
        let worlds = if marks.has_any(Marks::WORLDLY) {
            Execution::OTHER_WORLDS
        } else {
            0
        };
        for offset in 0..count {
            let edit = &shrinker.edits[(shrinker.cursor + offset) % shrinker.edits.len()];
            let here = Execution::from(edit.apply(&shrinker.individual.test, &problem.catalog));
            let test = here.test.clone();
            let runs = [here]
                .into_iter()
                .chain(Execution::everywhere(&test, marks).take(worlds));
            executions.extend(runs.map(|run| Execution {
                steps: allowance(shrinker.individual.trace.steps),
                ..run
            }));
        }
        rounds.push((shrinker, count, 1 + worlds));
    }
    let traces = pool.run(
        Mode {
            steps,
            ..Mode::default()
        },
        &executions,
    )?;
    let mut start = 0;
    for (shrinker, count, runs_per_edit) in rounds {
        let end = start + count * runs_per_edit;
        let tests = executions[start..end]
            .iter()
            .step_by(runs_per_edit)
            .map(|it| &it.test);
        let accepted = tests
            .zip(traces[start..end].chunks(runs_per_edit))
            .enumerate()
            .find_map(|(offset, (test, traces))| {
                Some((offset, shrinker.judge(test, traces, problem)?))
            });
        shrinker.advance(count, accepted, problem);
        start = end;
    }
    // An edit that hangs costs seconds, and its neighbours are likely to hang too.
    let effort = |trace: &Trace| {
        if trace.outcome == Outcome::Lost {
            MAX_EFFORT / 3
        } else {
            trace.effort().into()
        }
    };
    Ok(traces.iter().map(effort).sum())
}

impl Shrinker {
    fn is_active(&self) -> bool {
        self.failures < self.edits.len() && self.runs < MAX_RUNS_PER_TEST
    }

    /// The candidate as an individual, if it does all that the test must, in every world tried.
    fn judge(&self, test: &Arc<Test>, traces: &[Trace], problem: &Problem) -> Option<Individual> {
        let (here, elsewhere) = traces.split_first()?;
        let old = &self.individual.trace;
        let meets_all = |trace: &Trace| {
            self.targets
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

    fn advance(&mut self, tried: usize, accepted: Option<(usize, Individual)>, problem: &Problem) {
        self.runs += tried;
        self.cursor = (self.cursor + accepted.as_ref().map_or(tried, |(offset, _)| *offset))
            % self.edits.len();
        self.failures += tried;
        if let Some((_, individual)) = accepted {
            self.edits = edits(&individual.test, &problem.catalog);
            self.individual = individual;
            self.failures = 0;
        }
    }
}
