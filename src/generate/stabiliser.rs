//! Gives bare tests their assertions, and keeps only those that hold on any machine.

use std::collections::BTreeSet;

use super::backend::Backend;
use crate::Result;
use crate::runner::{Marks, Runner};
use crate::search::{Problem, Settings};
use crate::suite::{self, Rerun, Scenario, TestPrefix};

pub(super) struct Stabiliser<'a> {
    problem: &'a Problem,
    runner: &'a dyn Runner,
    /// Runs in an environment that differs from the search's.
    second_runner: &'a dyn Runner,
    local_paths: BTreeSet<String>,
    max_steps: u32,
}

/// The step limit for a test with assertions. Their calls need room beyond what the search allowed.
pub(super) fn steps_with_assertions(settings: &Settings) -> u32 {
    2 * settings.max_steps
}

impl<'a> Stabiliser<'a> {
    /// The backend's second runner must have loaded the subject with this problem's catalog.
    pub fn new(
        backend: &'a dyn Backend,
        problem: &'a Problem,
        settings: &Settings,
    ) -> Result<Self> {
        Ok(Self {
            problem,
            runner: backend.runner()?,
            second_runner: backend.second_runner()?,
            local_paths: backend.local_paths(),
            max_steps: steps_with_assertions(settings),
        })
    }

    /// Scenarios with every assertion that they could make. Most unstable ones are removed now, so
    /// that few are lost after the choice among them.
    pub fn candidates(&self, prefixes: &[TestPrefix]) -> Result<Vec<Scenario>> {
        let mut scenarios =
            suite::add_assertions(prefixes, self.problem, self.runner, self.max_steps)?;
        for path in &self.local_paths {
            scenarios.iter_mut().for_each(|it| it.forget(path));
        }
        self.rerun_in_search_workers(&mut scenarios)?;
        let needs_second_runner = |scenario: &Scenario| {
            Rerun::InFreshWorker.worlds_for(scenario.marks).0 > 0
                || scenario.marks.has_any(Marks::READ_SETTING)
        };
        if scenarios.iter().any(needs_second_runner) {
            self.rerun_in_second_runner(&mut scenarios)?;
        }
        Ok(scenarios)
    }

    /// Weakens or removes the assertions that vary, and drops the scenarios that cannot be saved.
    pub fn stabilise(&self, scenarios: &mut Vec<Scenario>) -> Result<()> {
        self.rerun_in_search_workers(scenarios)?;
        self.rerun_in_second_runner(scenarios)?;
        suite::mark_passing_changes(scenarios, self.runner, self.max_steps)?;
        suite::add_paths(scenarios, self.problem, self.runner, self.max_steps)
    }

    fn rerun_in_search_workers(&self, scenarios: &mut Vec<Scenario>) -> Result<()> {
        let Problem { catalog, hints, .. } = self.problem;
        suite::add_restorers(scenarios, catalog, hints, self.runner, self.max_steps)?;
        suite::drop_unstable(
            scenarios,
            catalog,
            self.runner,
            Rerun::InSearchWorker,
            self.max_steps,
        )
    }

    fn rerun_in_second_runner(&self, scenarios: &mut Vec<Scenario>) -> Result<()> {
        suite::drop_unstable(
            scenarios,
            &self.problem.catalog,
            self.second_runner,
            Rerun::InFreshWorker,
            self.max_steps,
        )
    }
}
