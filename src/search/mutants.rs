//! Searches for tests that kill the surviving mutants, in batches between those of the coverage
//! search: reach a mutant, infect it, then make the difference show (Fraser and Zeller, 2012).

use std::collections::VecDeque;
use std::sync::Arc;

use super::engine::is_coverage_done;
use super::evaluator::Batch;
use super::offspring::{Plan, allowance};
use super::parents::Parents;
use super::{Problem, Search, learning};
use crate::Result;
use crate::goals::{Archive, Individual, Kills};
use crate::runner::{Execution, Mode, Outcome};
use crate::subject::code::{Code, MutantId};
use crate::testcase::{Random, Test};

/// The credit starts this far below zero, so that coverage has the start of the search to itself.
const HEAD_START: f64 = 3e6;
/// For this many evaluations after a new goal, mutants get only a fifth of their share.
const GAINING: u64 = 2500;
/// Coverage has stalled once it has gained nothing for so long, and for as long as it took to get
/// there. Mutants then get this many times their share.
const STALL: u64 = 20_000;
const STALLED_FACTOR: f64 = 5.0;
/// With everything covered, the search ends after this many runs without a kill.
const PATIENCE: u64 = 25_000;
/// A run that sends a request is slower, and counts as this many toward that patience.
const REQUEST_WEIGHT: u64 = 4;
const BATCH: usize = 96;
/// An archived test meets all its mutants for the first time, so it makes many runs.
const ARCHIVED_PER_BATCH: usize = 12;
/// How many inspecting calls are appended to a test, so that a changed state can show.
const INSPECTIONS: usize = 3;
const INSPECTIONS_FOR_ARCHIVED: usize = 10;
/// A mutant that this many tests infected in vain is tried on only half of the later tests.
const HALF_LIFE: f32 = 30.0;
/// Mutants that undo a fix outnumber the basic ones, and a test that kills a basic one often kills
/// those around it too.
const LOW_PRIORITY: f32 = 0.3;

pub(crate) struct MutantSearch {
    pub kills: Kills,
    /// Runs of tests on mutants.
    pub runs: u64,
    /// Seeds that have yet to be tried on the mutants. A person's edge case may add no coverage.
    seeds: VecDeque<Individual>,
    /// The effort that it may still spend.
    credit: f64,
    /// Evaluations since the last kill.
    idle: u64,
    /// By mutant: its chance of being drawn, beside that of others.
    priorities: Vec<f32>,
    /// By goal: whether its test has been tried on the mutants.
    is_tried: Vec<bool>,
    /// Each batch comes with the length of its tests without their inspecting calls.
    running: VecDeque<(Batch, Vec<usize>)>,
}

/// Runs batches until mutants have had their share of the effort or, if nothing is left to cover,
/// for as long as that pays. `effort` is what coverage has had since the last call.
pub(super) fn run_while_due(search: &mut Search, effort: u64) -> Result<()> {
    let Some(mutants) = &mut search.mutant_search else {
        return Ok(());
    };
    let share = f64::from(search.settings.mutant_share);
    let idle = search.tracker.evaluations_since_new_goal();
    let factor = match idle {
        ..GAINING => 0.2,
        STALL.. if 2 * idle >= search.tracker.counts.evaluations => STALLED_FACTOR,
        _ => 1.0,
    };
    mutants.credit += effort as f64 * share / (1.0 - share) * factor;
    while search.has_budget() {
        let is_alone = is_coverage_done(&search.tracker, &search.archive, search.problem);
        let Some(mut mutants) = search.mutant_search.take_if(|it| it.is_due(is_alone)) else {
            break;
        };
        let result = mutants.exchange(search);
        search.mutant_search = Some(mutants);
        result?;
    }
    Ok(())
}

impl MutantSearch {
    pub fn new(mutants: Arc<Code>, subject: &Code) -> Self {
        let mut priorities = vec![1.0; mutants.edges.len()];
        for mutant in mutants.mutants.iter().filter(|it| it.undoes_a_fix()) {
            priorities[mutant.id] = LOW_PRIORITY;
        }
        Self {
            priorities,
            kills: Kills::new(mutants),
            runs: 0,
            seeds: VecDeque::new(),
            credit: -HEAD_START,
            idle: 0,
            is_tried: vec![false; subject.goals.len()],
            running: VecDeque::new(),
        }
    }

    pub(super) fn add_seeds(&mut self, seeds: &[Individual]) {
        let usable = seeds.iter().filter(|seed| seed.trace.is_usable());
        self.seeds.extend(usable.cloned());
    }

    /// Waits for the batches that are still running, and discards their results.
    pub(super) fn drain(&mut self) -> Result<()> {
        let mut batches = self.running.drain(..);
        batches.try_for_each(|(batch, _)| batch.pending.wait().map(drop))
    }

    pub(super) fn is_over(&self) -> bool {
        self.kills.alive.is_empty() || self.idle >= PATIENCE
    }

    fn is_due(&self, is_coverage_done: bool) -> bool {
        if is_coverage_done {
            !self.is_over()
        } else {
            !self.kills.alive.is_empty() && self.credit > 0.0
        }
    }

    /// Submits a batch, and takes in the results of an earlier one.
    fn exchange(&mut self, search: &mut Search) -> Result<()> {
        self.submit(search);
        if self.running.len() > search.settings.lag.min(2)
            && let Some((batch, bodies)) = self.running.pop_front()
        {
            self.collect(batch, bodies, search)?;
        }
        Ok(())
    }

    fn submit(&mut self, search: &mut Search) {
        let untried = self.untried_tests(&search.archive);
        let (mut executions, inspections) = if untried.is_empty() {
            (self.breed(search), INSPECTIONS)
        } else {
            let mutants: Arc<[_]> = self.sample(8.0 * HALF_LIFE, &mut search.random).into();
            let on_mutants = |individual: Individual| Execution {
                mutants: Some(mutants.clone()),
                ..Execution::limited(individual.test, allowance(individual.trace.steps))
            };
            let executions = untried.into_iter().map(on_mutants);
            (executions.collect(), INSPECTIONS_FOR_ARCHIVED)
        };
        learning::cut_at_banned(&search.guide, &mut executions);
        let bodies = executions.iter().map(|it| it.test.len()).collect();
        let Problem { catalog, hints, .. } = search.problem;
        for Execution { test, .. } in &mut executions {
            let (random, files) = (&mut search.random, &search.guide.changed_files);
            *test = Arc::new(match &catalog.folder {
                Some(folder) if !files.is_empty() && random.chance(0.5) => {
                    let look = random.one_of([folder.lines, folder.lines, folder.exists]);
                    Test::clone(test).looking_at(&files[random.below(files.len())], look, catalog)
                }
                _ => test.inspected(catalog, hints, random, inspections),
            });
        }
        let mode = Mode::trial(search.settings.max_steps, self.kills.alive.clone());
        let purpose = search.tracker.next_purpose();
        let pending = search
            .evaluator
            .runner
            .submit(mode, &executions, purpose, 2);
        self.running.push_back((
            Batch {
                executions,
                pending,
            },
            bodies,
        ));
    }

    /// The next of the archive's tests and the seeds that have not met the mutants yet.
    fn untried_tests(&mut self, archive: &Archive) -> Vec<Individual> {
        let mut found = Vec::new();
        for goal in 0..self.is_tried.len() {
            if !self.is_tried[goal]
                && found.len() < ARCHIVED_PER_BATCH
                && let Some(best) = archive.test_for(goal)
            {
                for covered in archive.goals_of(&best.trace).chain([goal]) {
                    self.is_tried[covered] = true;
                }
                found.push(best.clone());
            }
        }
        let room = ARCHIVED_PER_BATCH - found.len();
        found.extend(self.seeds.drain(..room.min(self.seeds.len())));
        found
    }

    /// Some of the surviving mutants. Many are equivalent, and would take most of the runs if each
    /// were always tried.
    fn sample(&self, half_life: f32, random: &mut Random) -> Vec<MutantId> {
        let is_drawn = |&mutant: &MutantId| {
            random.chance(
                self.priorities[mutant] / (1.0 + self.kills.fruitless[mutant] as f32 / half_life),
            )
        };
        self.kills.alive.iter().copied().filter(is_drawn).collect()
    }

    /// Breeds tests that are each aimed at one mutant, and are run on a sample of the others too.
    fn breed(&mut self, search: &mut Search) -> Vec<Execution> {
        let mut sum = 0.0;
        let weigh = |&mutant: &MutantId| {
            let approach = &self.kills.frontier.approaches[mutant];
            let effort = approach.best.as_ref()?.individual.trace.effort() as f32;
            sum += self.priorities[mutant]
                / (1.0 + approach.attempts as f32 / 30.0)
                / (1.0 + effort / 1000.0);
            Some((mutant, sum))
        };
        let weights: Vec<_> = self.kills.alive.iter().filter_map(weigh).collect();
        let targets: Vec<_> = (0..BATCH)
            .map(|_| search.random.weighted(&weights))
            .collect();
        let plans = targets
            .iter()
            .map(|&target| self.plan(target?, &mut search.parents()))
            .map(|plan| plan.unwrap_or(Plan::Fresh))
            .collect();
        let mut executions = search.breed(plans);
        let others = self.sample(HALF_LIFE, &mut search.random);
        for (execution, target) in executions.iter_mut().zip(targets) {
            let own = target.filter(|it| others.binary_search(it).is_err());
            execution.mutants = Some(others.iter().copied().chain(own).collect());
        }
        executions
    }

    fn plan(&mut self, mutant: MutantId, parents: &mut Parents) -> Option<Plan> {
        let near = self.kills.frontier.approaches[mutant].attempt(0.7, parents.random)?;
        let aim = near.aim(&self.kills.code);
        let method = aim.method;
        let is_infected = near.miss.distance.is_taken();
        Some(match parents.random.below(20) {
            // Showing the difference may take a richer state than the nearest test builds.
            0..=2 => Plan::Mutate(parents.running(method)?),
            3 | 4 => Plan::Extend(parents.running(method)?, None),
            5 => Plan::Extend(parents.any()?, Some(method)),
            6 => Plan::Cross(parents.any()?, near.individual),
            7..=11 if is_infected => Plan::Extend(near.individual, None),
            12 if is_infected => Plan::Cross(near.individual, parents.any()?),
            13..=15 if is_infected => Plan::Mutate(near.individual),
            _ => Plan::Aim(near.individual, aim),
        })
    }

    fn collect(&mut self, batch: Batch, bodies: Vec<usize>, search: &mut Search) -> Result<()> {
        let (catalog, tracker) = (&search.problem.catalog, &mut search.tracker);
        let weight = if catalog.has_requests() {
            REQUEST_WEIGHT
        } else {
            1
        };
        let traces = tracker.wait_for(batch.pending, &batch.executions)?;
        for ((execution, body), mut trace) in batch.executions.iter().zip(bodies).zip(traces) {
            let Some(left) = tracker.evaluations_left().checked_sub(1) else {
                break;
            };
            trace.trials.truncate(left);
            let counts = &mut tracker.counts;
            let (before, alive) = (counts.evaluations, self.kills.alive.len());
            if trace.fatal_mutant.is_none() {
                counts.add(&trace);
                learning::learn(&mut search.guide, catalog, &execution.test, &trace);
            } else {
                counts.evaluations += 1;
                counts.losses += u64::from(trace.outcome == Outcome::Lost);
            }
            for trial in &trace.trials {
                let other = trial.observation.as_ref();
                counts.statements += other.map_or(trace.length(), |it| it.results.len()) as u64;
            }
            counts.evaluations += trace.trials.len() as u64;
            self.runs += trace.trials.len() as u64;
            self.credit -= trace.whole_effort() as f64;
            self.idle += weight * (counts.evaluations - before);
            self.kills.add(&execution.test, body, trace, catalog);
            if self.kills.alive.len() < alive {
                self.idle = 0;
                tracker.note_kill();
            }
        }
        Ok(())
    }
}
