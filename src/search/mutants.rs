//! Goes after surviving mutants, in batches between those of the coverage search: reach a mutant,
//! infect it, then make the difference show (Fraser and Zeller, 2012).

use std::collections::VecDeque;
use std::sync::Arc;

use super::offspring::{Plan, allowance};
use super::{Search, Stop};
use crate::Result;
use crate::goals::{Individual, Kills};
use crate::runner::{Execution, Mode, Outcome, Pending};
use crate::subject::code::{Code, MutantId};

/// What the hunt owes at first, so that coverage has the start to itself.
const HEAD_START: f64 = 3e6;
/// For this many evaluations after a new goal, mutants get only a fifth of their share.
const GAINING: u64 = 2500;
/// With everything covered, the hunt ends after this many runs without a kill.
const PATIENCE: u64 = 25_000;
const BATCH: usize = 96;
/// An archived test meets all its mutants for the first time, so it makes many runs.
const ARCHIVED_PER_BATCH: usize = 12;
const LOOKS: usize = 3;
const LOOKS_FOR_ARCHIVED: usize = 10;
/// A mutant that this many tests infected in vain is tried on half of the others' tests.
const HALF_LIFE: f32 = 30.0;

pub(crate) struct MutantSearch {
    pub kills: Kills,
    /// Runs of tests on mutants.
    pub runs: u64,
    /// Seeds that have yet to be tried on the mutants. A person's edge case may add no coverage.
    pub(super) seeds: VecDeque<Individual>,
    /// The effort that it may still spend.
    credit: f64,
    idle: u64,
    /// By goal: whether its test has been tried on the mutants.
    offered: Vec<bool>,
    in_flight: VecDeque<Flight>,
}

struct Flight {
    executions: Vec<Execution>,
    /// The length of each test without its inspecting calls.
    bodies: Vec<usize>,
    pending: Pending,
}

impl MutantSearch {
    pub fn new(mutants: Arc<Code>, subject: &Code) -> Self {
        Self {
            kills: Kills::new(mutants),
            runs: 0,
            seeds: VecDeque::new(),
            credit: -HEAD_START,
            idle: 0,
            offered: vec![false; subject.goals.len()],
            in_flight: VecDeque::new(),
        }
    }

    pub(super) fn recall(&mut self) -> impl Iterator<Item = Pending> {
        self.in_flight.drain(..).map(|it| it.pending)
    }

    pub(super) fn is_over(&self) -> bool {
        self.kills.alive.is_empty() || self.idle >= PATIENCE
    }
}

impl Search<'_> {
    /// Hunts until mutants have had their share of the effort or, if nothing is left to cover, for
    /// as long as that pays. `effort` is what coverage has had since the last call.
    pub(super) fn hunt_while_due(&mut self, effort: u64) -> Result<()> {
        let share = f64::from(self.settings.mutant_share);
        let is_gaining = self.evaluations - self.last_covered < GAINING;
        if let Some(hunt) = &mut self.mutant_search {
            hunt.credit +=
                effort as f64 * share / (1.0 - share) * if is_gaining { 0.2 } else { 1.0 };
        }
        while self.has_budget() {
            let is_polished = self.is_polished();
            let Some(mut hunt) = self.mutant_search.take_if(|hunt| {
                let is_due = hunt.credit > 0.0;
                !hunt.kills.alive.is_empty() && if is_polished { !hunt.is_over() } else { is_due }
            }) else {
                break;
            };
            let flight = self.launch(&mut hunt);
            hunt.in_flight.push_back(flight);
            let is_full = hunt.in_flight.len() > self.settings.lag.min(2);
            let landed = is_full.then(|| hunt.in_flight.pop_front()).flatten();
            let result = landed.map_or(Ok(()), |flight| self.land(&mut hunt, flight));
            self.mutant_search = Some(hunt);
            result?;
        }
        Ok(())
    }

    fn launch(&mut self, hunt: &mut MutantSearch) -> Flight {
        let archived = self.unoffered(hunt);
        let (mut executions, looks) = if archived.is_empty() {
            (self.breed_killers(hunt), LOOKS)
        } else {
            let mutants: Arc<[_]> = self.eligible(hunt, 8.0 * HALF_LIFE).into();
            let run = |it: &Individual| Execution {
                steps: allowance(it.trace.steps),
                mutants: Some(mutants.clone()),
                ..it.test.clone().into()
            };
            (archived.iter().map(run).collect(), LOOKS_FOR_ARCHIVED)
        };
        self.cut_at_banned(&mut executions);
        let bodies = executions.iter().map(|it| it.test.len()).collect();
        for Execution { test, .. } in &mut executions {
            *test = Arc::new(test.inspected(
                &self.problem.catalog,
                &self.problem.hints,
                &mut self.random,
                looks,
            ));
        }
        let mode = Mode::trial(self.settings.max_steps, hunt.kills.alive.clone());
        let pending = self.pool.submit(mode, &executions, self.purpose(), 2);
        Flight {
            executions,
            bodies,
            pending,
        }
    }

    fn unoffered(&self, hunt: &mut MutantSearch) -> Vec<Individual> {
        let mut found: Vec<Individual> = Vec::new();
        for goal in 0..hunt.offered.len() {
            let best = self.archive.test_for(goal);
            if let Some(best) =
                best.filter(|_| !hunt.offered[goal] && found.len() < ARCHIVED_PER_BATCH)
            {
                self.archive
                    .goals_of(&best.trace)
                    .for_each(|covered| hunt.offered[covered] = true);
                hunt.offered[goal] = true;
                found.push(best.clone());
            }
        }
        let room = ARCHIVED_PER_BATCH - found.len();
        found.extend(hunt.seeds.drain(..room.min(hunt.seeds.len())));
        found
    }

    /// Many survivors cannot be killed at all, and would otherwise take most of the runs.
    fn eligible(&mut self, hunt: &MutantSearch, half_life: f32) -> Vec<MutantId> {
        let Kills {
            alive, fruitless, ..
        } = &hunt.kills;
        let is_drawn = |&it: &MutantId| {
            self.random
                .chance(1.0 / (1.0 + fruitless[it] as f32 / half_life))
        };
        alive.iter().copied().filter(is_drawn).collect()
    }

    fn breed_killers(&mut self, hunt: &mut MutantSearch) -> Vec<Execution> {
        let mut sum = 0.0;
        let weigh = |&mutant: &MutantId| {
            let approach = &hunt.kills.frontier.approaches[mutant];
            let effort = approach.best.as_ref()?.individual.trace.effort() as f32;
            sum += 1.0 / (1.0 + approach.attempts as f32 / 30.0) / (1.0 + effort / 1000.0);
            Some((mutant, sum))
        };
        let weights: Vec<_> = hunt.kills.alive.iter().filter_map(weigh).collect();
        let targets: Vec<_> = (0..BATCH).map(|_| self.random.weighted(&weights)).collect();
        let plan = |target: &Option<MutantId>| {
            target
                .and_then(|it| self.plan_kill(hunt, it))
                .unwrap_or(Plan::Fresh)
        };
        let plans = targets.iter().map(plan).collect();
        let mut executions = self.breed(plans);
        let others = self.eligible(hunt, HALF_LIFE);
        for (execution, target) in executions.iter_mut().zip(targets) {
            let own = target.filter(|it| others.binary_search(it).is_err());
            execution.mutants = Some(others.iter().copied().chain(own).collect());
        }
        executions
    }

    fn plan_kill(&mut self, hunt: &mut MutantSearch, mutant: MutantId) -> Option<Plan> {
        let approach = &mut hunt.kills.frontier.approaches[mutant];
        approach.attempts += 1;
        let latest = approach.latest.as_ref().filter(|_| self.random.chance(0.7));
        let lead = latest.or(approach.best.as_ref())?.clone();
        let aim = lead.aim(&hunt.kills.code);
        let method = aim.method;
        let is_infected = lead.miss.distance.is_taken();
        Some(match self.random.below(20) {
            // The state that it takes to show a difference may be richer than any lead has.
            0..=2 => Plan::Mutate(self.stone_in(method)?),
            3 | 4 => Plan::Extend(self.stone_in(method)?, None),
            5 => Plan::Extend(self.stone()?, Some(method)),
            6 => Plan::Cross(self.stone()?, lead.individual),
            7..=11 if is_infected => Plan::Extend(lead.individual, None),
            12 if is_infected => Plan::Cross(lead.individual, self.stone()?),
            13..=15 if is_infected => Plan::Mutate(lead.individual),
            _ => Plan::Aim(lead.individual, aim),
        })
    }

    fn land(&mut self, hunt: &mut MutantSearch, flight: Flight) -> Result<()> {
        let Some(traces) = flight.pending.wait()? else {
            self.stop = Some(Stop::Budget);
            return Ok(());
        };
        let tests = flight.executions.iter().zip(flight.bodies);
        for ((execution, body), mut trace) in tests.zip(traces) {
            let Some(left) = self.evaluations_left().checked_sub(1) else {
                break;
            };
            trace.trials.truncate(left);
            let (before, alive) = (self.evaluations, hunt.kills.alive.len());
            if trace.fatal_mutant.is_none() {
                self.learn(&execution.test, &trace);
            } else {
                self.evaluations += 1;
                self.losses += u64::from(trace.outcome == Outcome::Lost);
            }
            for trial in &trace.trials {
                let other = trial.observation.as_ref();
                self.statements += other.map_or(trace.length(), |it| it.results.len()) as u64;
            }
            self.evaluations += trace.trials.len() as u64;
            hunt.runs += trace.trials.len() as u64;
            hunt.credit -= trace.whole_effort() as f64;
            hunt.idle += self.evaluations - before;
            hunt.kills
                .add(&execution.test, body, trace, &self.problem.catalog);
            if hunt.kills.alive.len() < alive {
                (hunt.idle, self.last_gain) = (0, self.evaluations);
            }
        }
        Ok(())
    }
}
