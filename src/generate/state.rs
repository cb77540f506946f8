//! What the stages pass to each other while they work on one class.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use super::Progress;
use crate::catalog::Constants;
use crate::findings::BugTests;
use crate::report::ClassReport;
use crate::runner::Runner;
use crate::search::{Budget, Problem, Search, Settings};
use crate::subject::Subject;
use crate::testcase::Test;

/// The parts of a run that stay the same from class to class.
#[derive(Clone, Copy)]
pub(super) struct RunContext<'a> {
    pub settings: &'a Settings,
    pub seed: u64,
    pub bug_tests: BugTests,
    pub interrupted: &'a AtomicBool,
    pub progress: &'a dyn Progress,
    /// The sample values that the user has given.
    pub seed_values: &'a Constants,
}

impl<'a> RunContext<'a> {
    /// A search with the run's settings and seed, which stops if the run is interrupted.
    pub fn search(
        self,
        problem: &'a Problem,
        runner: &'a dyn Runner,
        budget: Budget,
        on_batch: &'a dyn Fn(&Search),
    ) -> Search<'a> {
        Search::new(
            problem,
            runner,
            self.settings,
            self.seed,
            budget,
            self.interrupted,
            on_batch,
        )
    }
}

/// A class on its way through the stages. Seeds add to it, and so does a model during the search.
pub(super) struct ClassState<'r> {
    pub subject: Subject,
    pub problem: Problem,
    pub report: &'r mut ClassReport,
    /// Seeds that the search has yet to run.
    pub seed_tests: Vec<Arc<Test>>,
    pub seed_values: Constants,
    /// The branches that seeds have reached.
    pub seeded_branches: BTreeSet<usize>,
}

impl<'r> ClassState<'r> {
    pub fn new(subject: Subject, problem: Problem, report: &'r mut ClassReport) -> Self {
        report
            .mock_mvc_failure
            .clone_from(&problem.code.mock_mvc_failure);
        Self {
            subject,
            problem,
            report,
            seed_tests: Vec::new(),
            seed_values: Constants::default(),
            seeded_branches: BTreeSet::new(),
        }
    }
}
