//! `Search` joins the parts of a search, and offers an algorithm its steps: plan, breed, evaluate.
//!
//! Results are merged in the order of the tests, so a run does not depend on how many workers it has.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use super::budget::POLISH;
use super::concolic::{self, Solving};
use super::differential::Comparison;
use super::evaluator::{Batch, Evaluator};
use super::files::FileRequests;
use super::local::LocalSearch;
use super::objectives::{self, Objectives};
use super::offspring::{Plan, Streams};
use super::parents::{Parents, Repairs};
use super::tracker::{Counts, Tracker};
use super::{Algorithm, Budget, MutantSearch, Problem, Settings, Stop, learning, mutants};
use crate::Result;
use crate::goals::{Archive, Individual};
use crate::runner::{Execution, Marks, Runner};
use crate::testcase::{Guide, Random, Test};

pub(crate) struct Search<'a> {
    pub problem: &'a Problem,
    pub settings: &'a Settings,
    pub archive: Archive,
    pub guide: Guide,
    /// Tests to run before any other.
    pub seeds: Vec<Arc<Test>>,
    pub mutant_search: Option<MutantSearch>,
    pub solving: Option<Solving>,
    pub(super) comparison: Option<Comparison>,
    pub(super) tracker: Tracker<'a>,
    pub(super) evaluator: Evaluator<'a>,
    pub(super) objectives: Objectives,
    pub(super) local_search: LocalSearch,
    /// For the choices that an algorithm makes itself.
    pub(super) random: Random,
    /// For breeding.
    pub(super) streams: Streams,
    repairs: Repairs,
    file_requests: FileRequests,
    on_batch: &'a dyn Fn(&Search),
}

impl<'a> Search<'a> {
    pub fn new(
        problem: &'a Problem,
        runner: &'a dyn Runner,
        settings: &'a Settings,
        seed: u64,
        budget: Budget,
        interrupted: &'a AtomicBool,
        on_batch: &'a dyn Fn(&Search),
    ) -> Self {
        let mut search = Self {
            problem,
            settings,
            archive: Archive::new(problem.code.clone(), problem.catalog.clone()),
            guide: Guide::new(&problem.catalog, settings.techniques),
            seeds: Vec::new(),
            mutant_search: None,
            solving: None,
            comparison: None,
            tracker: Tracker::new(budget, interrupted),
            evaluator: Evaluator::new(runner, settings.max_steps),
            objectives: Objectives::new(&problem.code),
            local_search: LocalSearch::new(problem.code.edges.len()),
            random: Random::new(seed, 0),
            streams: Streams::new(seed),
            repairs: Repairs::default(),
            file_requests: FileRequests::default(),
            on_batch,
        };
        search.update_objectives();
        search
    }

    pub fn evaluations(&self) -> u64 {
        self.tracker.counts.evaluations
    }

    pub fn counts(&self) -> Counts {
        self.tracker.counts
    }

    pub fn stop(&self) -> Option<Stop> {
        self.tracker.stop
    }

    pub fn seconds(&self) -> f64 {
        self.tracker.elapsed().as_secs_f64()
    }

    /// Makes the search pause for help after this many evaluations without a new goal.
    pub fn pause_when_stalled(&mut self, patience: Option<u64>) {
        self.tracker.patience = patience;
    }

    pub(super) fn has_budget(&mut self) -> bool {
        let is_complete = |tracker: &Tracker| match &self.comparison {
            Some(comparison) => comparison.is_over(),
            None => {
                self.mutant_search
                    .as_ref()
                    .is_none_or(MutantSearch::is_over)
                    && is_coverage_done(tracker, &self.archive, self.problem)
            }
        };
        let could_use_help = || objectives::has_open_branch(&self.archive);
        self.tracker.has_budget(is_complete, could_use_help)
    }

    /// Chooses parents from the archive.
    pub(super) fn parents(&mut self) -> Parents<'_> {
        Parents {
            archive: &mut self.archive,
            objectives: &self.objectives,
            repairs: &mut self.repairs,
            file_requests: &mut self.file_requests,
            random: &mut self.random,
            uses_stepping_stones: self.settings.techniques.stepping_stones,
        }
    }

    pub(super) fn plan_mutation(&mut self, parent: &Individual) -> Plan {
        self.parents().plan_mutation(parent)
    }

    pub(super) fn breed(&mut self, plans: Vec<Plan>) -> Vec<Execution> {
        self.streams.breed(&plans, self.problem, &self.guide)
    }

    /// The next moves of the local search, about `room` tests in all.
    pub(super) fn local_moves(&mut self, room: usize) -> Vec<Execution> {
        if !self.settings.techniques.local_search {
            return Vec::new();
        }
        let now = self.evaluations();
        let delay = (self.settings.lag + 1) * self.settings.batch;
        let wanted = &self.objectives.wanted;
        self.local_search
            .next_moves(&self.archive, wanted, room, now..now + delay as u64)
    }

    /// Runs tests now. Gives one individual for each, or fewer once the budget has ended.
    pub(super) fn evaluate(&mut self, tests: Vec<Execution>) -> Result<Vec<Individual>> {
        if !self.has_budget() {
            return Ok(Vec::new());
        }
        let batch = self.submit(tests, 0);
        self.collect(batch)
    }

    /// Submits a batch, and gives the results of an earlier one, so that breeding overlaps with
    /// running.
    pub(super) fn exchange(&mut self, tests: Vec<Execution>) -> Result<Vec<Individual>> {
        let batch = self.submit(tests, self.evaluator.running());
        match self.evaluator.enqueue(batch, self.settings.lag) {
            Some(earlier) => self.collect(earlier),
            None => Ok(Vec::new()),
        }
    }

    fn submit(&mut self, mut executions: Vec<Execution>, beside: usize) -> Batch {
        learning::cut_at_banned(&self.guide, &mut executions);
        learning::grant_steps(&self.guide, &mut executions, self.settings.max_steps);
        let purpose = self.tracker.next_purpose();
        self.evaluator
            .submit(executions, &self.objectives.wanted, purpose, beside)
    }

    fn collect(&mut self, batch: Batch) -> Result<Vec<Individual>> {
        let traces = self.tracker.wait_for(batch.pending, &batch.executions)?;
        if traces.is_empty() && self.tracker.stop.is_some() {
            return Ok(Vec::new());
        }
        let catalog = &self.problem.catalog;
        let covered = self.archive.covered_count();
        let mut individuals = Vec::with_capacity(traces.len());
        let (mut unconfirmed, mut effort) = (Vec::new(), 0);
        let results = batch.executions.into_iter().zip(traces);
        for (execution, trace) in results {
            if self.tracker.evaluations_left() == 0 {
                break;
            }
            self.tracker.counts.add(&trace);
            learning::learn(&mut self.guide, catalog, &execution.test, &trace);
            effort += trace.whole_effort();
            let individual = Individual::new(execution.test, trace, catalog);
            self.record(&individual, &mut unconfirmed);
            individuals.push(individual);
        }
        for shortened in self
            .evaluator
            .without_crashes(&individuals, &mut self.archive)?
        {
            self.record(&shortened, &mut unconfirmed);
        }
        self.evaluator.confirm(&unconfirmed, &mut self.archive)?;
        let has_gained = self.archive.covered_count() > covered;
        if has_gained {
            self.tracker.note_new_goal();
        }
        self.update_objectives();
        if let Some(mut comparison) = self.comparison.take() {
            comparison.compare(&individuals, self)?;
            self.comparison = Some(comparison);
        }
        concolic::run_while_due(self, individuals.len(), has_gained)?;
        mutants::run_while_due(self, effort)?;
        (self.on_batch)(self);
        Ok(individuals)
    }

    /// Keeps what is new about an individual. If its coverage may be the luck of the search's
    /// world, it goes to `unconfirmed` and not to the archive.
    fn record(&mut self, individual: &Individual, unconfirmed: &mut Vec<Individual>) {
        let (catalog, trace) = (&self.problem.catalog, &individual.trace);
        if !trace.is_usable() {
            self.archive.add_unusable(individual);
        } else if !trace.marks.has_any(Marks::WORLDLY) {
            self.archive.add(individual);
        } else if self.archive.would_improve(individual) {
            unconfirmed.push(individual.clone());
        }
        let has_false_distances =
            trace.marks.has_any(Marks::IDENTITY) && !catalog.policy.trusts_distances_with_identity;
        if trace.is_usable() && !has_false_distances {
            for miss in self.archive.frontier.add(individual) {
                if self.settings.algorithm != Algorithm::Random {
                    self.guide.observe(&trace.operands(&miss));
                }
            }
        }
        if Repairs::is_worthwhile(individual, self.problem, &self.objectives, &self.archive) {
            self.repairs.add(individual, &mut self.random);
        }
        self.file_requests
            .add(individual, catalog, &mut self.random);
        self.archive.suspects.add(individual, catalog);
    }

    pub(super) fn update_objectives(&mut self) {
        if self.settings.algorithm != Algorithm::Random {
            let evaluations = self.evaluations();
            self.objectives.update(&self.archive, self.settings);
            self.objectives.weigh_targets(
                &mut self.guide,
                &self.archive,
                self.problem,
                evaluations,
            );
        }
    }
}

/// Whether everything is covered, and has been for long enough to find simple tests.
pub(super) fn is_coverage_done(tracker: &Tracker, archive: &Archive, problem: &Problem) -> bool {
    tracker.evaluations_since_new_goal() >= POLISH && objectives::is_all_covered(archive, problem)
}
