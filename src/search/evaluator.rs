//! Runs candidate tests, merges what they did into the archive in order, and counts them.

use std::cell::Cell;
use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use super::budget::POLISH;
use super::differential::Comparison;
use super::local::Climb;
use super::{Algorithm, Budget, MutantSearch, Settings, Stop};
use crate::Result;
use crate::catalog::{Catalog, Hints};
use crate::goals::{Archive, Individual};
use crate::runner::{BuildId, Execution, Marks, Mode, Outcome, Pending, Pool, Purpose, Trace};
use crate::subject::code::{Code, EdgeId, Goal, GoalKind, MethodId};
use crate::testcase::{Guide, Random, Statement, Test, Verdict};

/// The most often that the targets are reweighed, in evaluations.
const DEMAND_INTERVAL: u64 = 1000;
/// A changed method is as much in demand as one with this many uncovered goals.
const FOCUS_DEMAND: u32 = 200;

/// Everything that is known of a subject before the search, and stays as it is during one.
pub(crate) struct Problem {
    pub catalog: Arc<Catalog>,
    pub code: Arc<Code>,
    pub hints: Hints,
}

pub(crate) struct Search<'a> {
    pub problem: &'a Problem,
    pub settings: &'a Settings,
    pub archive: Archive,
    pub guide: Guide,
    pub evaluations: u64,
    pub statements: u64,
    /// Tests that hung or killed a worker. Only a run with none is sure to replay.
    pub losses: u64,
    pub stop: Option<Stop>,
    pub mutant_search: Option<MutantSearch>,
    /// Tests to run before any other.
    pub seeds: Vec<Arc<Test>>,
    /// After this many evaluations without a new goal, the search pauses for help.
    pub patience: Option<u64>,
    pub(super) is_paused: bool,
    pub(super) resumed_at: u64,
    pub(super) rival: Option<Comparison>,
    pub(super) build: BuildId,
    /// The methods that changed, when builds are compared.
    pub(super) focus: Vec<MethodId>,
    /// By method: its edges and its goals.
    pub(super) contents: Vec<(Vec<EdgeId>, Vec<usize>)>,
    /// The count of evaluations at which the search pauses, for another to take its turn.
    pub(super) turn_ends: u64,

    pub(super) pool: &'a Pool,
    pub(super) seed: u64,
    /// For the choices that an algorithm makes itself. Each individual has a stream of its own.
    pub(super) random: Random,
    pub(super) streams: u64,
    pub(super) wanted: Vec<EdgeId>,
    pub(super) climbs: Vec<Climb>,
    /// Tests of application code that a stub or a property would take further.
    pub(super) unfinished: Vec<Individual>,
    pub(super) budget: Budget,
    pub(super) started: Instant,
    has_submitted: Cell<bool>,
    pub(super) last_gain: u64,
    pub(super) last_covered: u64,
    next_demand: u64,
    pub(super) in_flight: VecDeque<(Vec<Execution>, Pending)>,
    interrupted: &'a AtomicBool,
    on_batch: &'a dyn Fn(&Search),
}

impl<'a> Search<'a> {
    pub fn new(
        problem: &'a Problem,
        pool: &'a Pool,
        settings: &'a Settings,
        seed: u64,
        budget: Budget,
        interrupted: &'a AtomicBool,
        on_batch: &'a dyn Fn(&Search),
    ) -> Self {
        let mut contents = vec![(Vec::new(), Vec::new()); problem.code.methods.len()];
        for (id, edge) in problem.code.edges.iter().enumerate() {
            edge.method
                .into_iter()
                .for_each(|it| contents[it].0.push(id));
        }
        for (id, goal) in problem.code.goals.iter().enumerate() {
            contents[goal.method].1.push(id);
        }
        let mut search = Self {
            mutant_search: None,
            seeds: Vec::new(),
            patience: None,
            is_paused: false,
            resumed_at: 0,
            rival: None,
            build: BuildId::Current,
            focus: Vec::new(),
            contents,
            turn_ends: u64::MAX,
            last_covered: 0,
            archive: Archive::new(problem.code.clone(), problem.catalog.clone()),
            guide: Guide::new(&problem.catalog, settings.techniques),
            evaluations: 0,
            statements: 0,
            losses: 0,
            stop: None,
            random: Random::new(seed, 0),
            streams: 0,
            wanted: Vec::new(),
            unfinished: Vec::new(),
            climbs: vec![Climb::default(); problem.code.edges.len()],
            started: Instant::now(),
            has_submitted: Cell::new(false),
            last_gain: 0,
            next_demand: 0,
            in_flight: VecDeque::new(),
            problem,
            settings,
            pool,
            seed,
            budget,
            interrupted,
            on_batch,
        };
        search.refresh();
        search
    }

    pub fn evaluations(&self) -> u64 {
        self.evaluations
    }

    pub fn statements(&self) -> u64 {
        self.statements
    }

    pub fn losses(&self) -> u64 {
        self.losses
    }

    pub fn stop(&self) -> Option<Stop> {
        self.stop
    }

    pub fn pause_when_stalled(&mut self, patience: Option<u64>) {
        self.patience = patience;
    }

    pub fn seconds(&self) -> f64 {
        self.started.elapsed().as_secs_f64()
    }

    pub(super) fn has_budget(&mut self) -> bool {
        // However soon the search is stopped, it has the first few tests to show.
        let is_starting = self.evaluations == self.resumed_at && self.evaluations_left() > 0;
        if self.stop.is_none() && !self.is_paused && !is_starting {
            let is_complete = match &self.rival {
                Some(rival) => rival.is_settled(),
                None => {
                    self.mutant_search
                        .as_ref()
                        .is_none_or(MutantSearch::is_over)
                        && self.is_polished()
                }
            };
            let interrupted = self
                .interrupted
                .load(Ordering::Relaxed)
                .then_some(Stop::Interrupted);
            self.stop = interrupted.or(self.budget.stop(
                self.started.elapsed(),
                self.evaluations,
                (self.last_gain, self.last_covered),
                is_complete,
            ));
            self.is_paused = self.stop.is_none() && self.is_stalled();
        }
        self.stop.is_none() && !self.is_paused && self.evaluations < self.turn_ends
    }

    fn is_stalled(&self) -> bool {
        let is_branch = |goal: usize| self.problem.code.goals[goal].kind == GoalKind::Branch;
        self.patience
            .is_some_and(|it| self.evaluations - self.last_covered >= it)
            && self.archive.open_goals().any(is_branch)
    }

    /// Whether everything is covered, and has been for long enough to find simple tests.
    pub(super) fn is_polished(&self) -> bool {
        // A line that no call leads to, as in an enum's constructor, is not worth waiting for.
        let Problem { code, hints, .. } = self.problem;
        let is_idle =
            |goal: &Goal| goal.kind == GoalKind::Line && hints.entrances[goal.method].is_empty();
        self.evaluations - self.last_covered >= POLISH
            && self
                .archive
                .open_goals()
                .all(|goal| is_idle(&code.goals[goal]))
    }

    pub(super) fn evaluations_left(&self) -> usize {
        usize::try_from(self.budget.evaluations_left(self.evaluations)).unwrap_or(usize::MAX)
    }

    /// Runs tests now. Gives one individual for each, or fewer once the budget has ended.
    pub(super) fn evaluate(&mut self, tests: Vec<Execution>) -> Result<Vec<Individual>> {
        if !self.has_budget() {
            return Ok(Vec::new());
        }
        let (executions, pending) = self.submit(tests);
        self.collect(executions, pending)
    }

    /// Hands in a batch, and takes back an earlier one, so that breeding overlaps with running.
    pub(super) fn exchange(&mut self, tests: Vec<Execution>) -> Result<Vec<Individual>> {
        let submitted = self.submit(tests);
        self.in_flight.push_back(submitted);
        let is_full = self.in_flight.len() > self.settings.lag;
        match is_full.then(|| self.in_flight.pop_front()).flatten() {
            Some((executions, pending)) => self.collect(executions, pending),
            None => Ok(Vec::new()),
        }
    }

    pub(super) fn cut_at_banned(&self, executions: &mut [Execution]) {
        for Execution { test, .. } in executions {
            let is_banned =
                |it: &Statement| it.operation().is_some_and(|id| self.guide.is_banned(id));
            if let Some(banned) = test.statements.iter().position(is_banned) {
                *test = Arc::new(test.prefix(banned));
            }
        }
    }

    pub(super) fn purpose(&self) -> Purpose {
        let deadline = self
            .budget
            .time()
            .and_then(|time| self.started.checked_add(time));
        Purpose::Search {
            deadline: deadline.filter(|_| self.has_submitted.replace(true)),
        }
    }

    fn mode(&self) -> Mode {
        Mode {
            build: self.build,
            ..Mode::plain(self.settings.max_steps)
        }
    }

    fn submit(&self, mut executions: Vec<Execution>) -> (Vec<Execution>, Pending) {
        self.cut_at_banned(&mut executions);
        let mode = Mode {
            watched: self.wanted.clone(),
            ..self.mode()
        };
        let pending = self
            .pool
            .submit(mode, &executions, self.purpose(), self.in_flight.len());
        (executions, pending)
    }

    fn collect(&mut self, executions: Vec<Execution>, pending: Pending) -> Result<Vec<Individual>> {
        let Some(traces) = pending.wait()? else {
            self.stop = Some(Stop::Budget);
            return Ok(Vec::new());
        };
        let left = self.evaluations_left();
        let covered = self.archive.covered_count();
        let mut individuals = Vec::with_capacity(traces.len());
        let (mut unconfirmed, mut effort) = (Vec::new(), 0);
        for (execution, trace) in executions.into_iter().zip(traces).take(left) {
            self.learn(&execution.test, &trace);
            effort += trace.whole_effort();
            let individual = Individual::new(execution.test, trace, &self.problem.catalog);
            if !individual.trace.is_usable() {
                self.archive.add_unusable(&individual);
            } else if !individual.trace.marks.has_any(Marks::WORLDLY) {
                self.archive.add(&individual);
            } else if self.archive.would_improve(&individual) {
                unconfirmed.push(individual.clone());
            }
            self.advance_frontier(&individual);
            self.note_unfinished(&individual);
            self.archive
                .suspects
                .add(&individual, &self.problem.catalog);
            individuals.push(individual);
        }
        self.confirm(&unconfirmed)?;
        if self.archive.covered_count() > covered {
            (self.last_gain, self.last_covered) = (self.evaluations, self.evaluations);
        }
        self.refresh();
        self.compare(&individuals)?;
        if self.mutant_search.is_some() {
            self.hunt_while_due(effort)?;
        }
        (self.on_batch)(self);
        Ok(individuals)
    }

    pub(super) fn learn(&mut self, test: &Test, trace: &Trace) {
        self.evaluations += u64::from(trace.outcome != Outcome::Skipped);
        self.statements += trace.length() as u64;
        self.losses += u64::from(trace.outcome == Outcome::Lost);
        for operation in test
            .statements
            .iter()
            .take(trace.completed)
            .filter_map(|it| it.operation())
        {
            self.guide.record(operation, Verdict::Worked);
        }
        let uses_files = trace.marks.has_any(Marks::FILES);
        let catalog = &self.problem.catalog;
        for (at, operation) in test
            .statements
            .iter()
            .enumerate()
            .filter_map(|(at, it)| Some((at, it.operation()?)))
        {
            if at == trace.slowest
                || (uses_files && at < trace.length() && catalog[operation].makes_file())
            {
                self.guide.record_effort(operation, trace.effort());
            }
        }
        let Some(stopped) = test.statements.get(trace.completed) else {
            return;
        };
        let (culprit, verdict) = match trace.outcome {
            Outcome::Passed | Outcome::Skipped => return,
            Outcome::Threw { .. } => (stopped, Verdict::Failed),
            Outcome::Invalid => (
                stopped
                    .uses()
                    .next()
                    .map_or(stopped, |null| &test.statements[null]),
                Verdict::Failed,
            ),
            Outcome::Lost => (stopped, Verdict::Lost),
            Outcome::Refused(_) | Outcome::Exhausted | Outcome::Unlinked(_) => {
                (stopped, Verdict::Wasted)
            }
        };
        culprit
            .operation()
            .into_iter()
            .for_each(|operation| self.guide.record(operation, verdict));
    }

    fn advance_frontier(&mut self, individual: &Individual) {
        let is_misleading = individual.trace.marks.has_any(Marks::IDENTITY)
            && !self.problem.catalog.policy.trusts_distances_with_identity;
        if individual.trace.is_usable() && !is_misleading {
            for miss in self.archive.frontier.add(individual) {
                if self.settings.algorithm != Algorithm::Random {
                    self.guide.observe(&individual.trace.operands(&miss));
                }
            }
        }
    }

    /// Credits tests that looked at the clock or the like only with what they cover in any world.
    fn confirm(&mut self, candidates: &[Individual]) -> Result<()> {
        let executions: Vec<_> = candidates
            .iter()
            .flat_map(|it| Execution::elsewhere(&it.test, it.trace.marks))
            .collect();
        let traces = self.pool.run(self.mode(), &executions)?;
        for (candidate, others) in candidates
            .iter()
            .zip(traces.chunks(Execution::OTHER_WORLDS))
        {
            let mut trace = Trace::clone(&candidate.trace);
            if others.iter().all(|other| trace.ended_as(other)) {
                others
                    .iter()
                    .for_each(|other| trace.keep_common_probes(other));
                self.archive.add(&Individual {
                    trace: Arc::new(trace),
                    ..candidate.clone()
                });
            }
            self.archive.count_flukes(candidate);
        }
        Ok(())
    }

    pub(super) fn refresh(&mut self) {
        if self.settings.algorithm == Algorithm::Random {
            return;
        }
        self.wanted = self
            .archive
            .wanted_edges(self.settings.techniques.stepping_stones);
        if self.evaluations >= self.next_demand {
            self.next_demand = self.evaluations + DEMAND_INTERVAL;
            let Problem {
                catalog,
                code,
                hints,
            } = self.problem;
            let mut uncovered = vec![0; code.methods.len()];
            self.archive
                .open_goals()
                .for_each(|goal| uncovered[code.goals[goal].method] += 1);
            self.focus
                .iter()
                .for_each(|&method| uncovered[method] += FOCUS_DEMAND);
            self.guide.set_demand(catalog, hints, &uncovered);
        }
    }
}
