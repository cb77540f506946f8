//! Lets a search pause, and go on with new seeds and a catalog that has grown for them.

use std::sync::Arc;
use std::time::Duration;

use super::local::LocalSearch;
use super::offspring::Streams;
use super::tracker::Counts;
use super::{MutantSearch, Problem, Search, Solving, Stop};
use crate::Result;
use crate::goals::{Archive, Individual};
use crate::runner::{Execution, Marks, Mode, Runner};
use crate::testcase::{Guide, Random, Test};

/// All that a search has achieved and learnt. Its population is not kept.
pub(crate) struct Checkpoint {
    pub archive: Archive,
    pub guide: Guide,
    pub mutant_search: Option<MutantSearch>,
    pub solving: Option<Solving>,
    pub counts: Counts,

    pub stop: Option<Stop>,
    pub spent: Duration,
    pub is_paused: bool,
    random: Random,
    streams: Streams,
    local_search: LocalSearch,
}

impl Checkpoint {
    /// Archives tests that come after the search. A timed search has bred more tests than it
    /// counted, so using or changing what the guide has learnt would keep the run from replaying.
    pub fn absorb(
        &mut self,
        tests: Vec<Arc<Test>>,
        problem: &Problem,
        runner: &dyn Runner,
        steps: u32,
    ) -> Result<()> {
        self.archive.catalog = problem.catalog.clone();
        self.guide.grow(&problem.catalog);
        let executions: Vec<Execution> = tests.into_iter().map(Execution::from).collect();
        let traces = runner.run(Mode::plain(steps), &executions)?;
        for (execution, trace) in executions.into_iter().zip(traces) {
            if trace.is_usable() && !trace.marks.has_any(Marks::WORLDLY) {
                self.archive
                    .add(&Individual::new(execution.test, trace, &problem.catalog));
            }
        }
        Ok(())
    }
}

impl Search<'_> {
    /// Ends the search. Batches that are still running are waited for, and count for nothing.
    pub fn suspend(mut self) -> Result<Checkpoint> {
        let spent = self.tracker.elapsed();
        self.evaluator.drain()?;
        if let Some(mutant_search) = &mut self.mutant_search {
            mutant_search.drain()?;
        }

        self.solving.iter_mut().for_each(Solving::suspend);
        Ok(Checkpoint {
            archive: self.archive,
            guide: self.guide,
            mutant_search: self.mutant_search,
            solving: self.solving,
            counts: self.tracker.counts,
            stop: self.tracker.stop,
            spent,
            is_paused: self.tracker.is_paused,
            random: self.random,
            streams: self.streams,
            local_search: self.local_search,
        })
    }

    /// Goes on from a checkpoint. This search's catalog may have grown since.
    pub fn resume(&mut self, checkpoint: Checkpoint) {
        self.tracker.resume(checkpoint.counts, checkpoint.spent);
        self.archive = checkpoint.archive;
        self.guide = checkpoint.guide;
        self.mutant_search = checkpoint.mutant_search;
        self.solving = checkpoint.solving;
        self.random = checkpoint.random;
        self.streams = checkpoint.streams;
        self.local_search = checkpoint.local_search;
        self.archive.catalog = self.problem.catalog.clone();
        self.guide.grow(&self.problem.catalog);
        self.update_objectives();
    }
}
