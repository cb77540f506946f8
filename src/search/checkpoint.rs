//! Lets a search pause, and go on with new seeds and a catalog that has grown for them.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::local::Climb;
use super::{FIRST_BATCH, MutantSearch, Problem, Search, Stop};
use crate::Result;
use crate::goals::{Archive, Individual};
use crate::runner::{Execution, Marks, Mode, Pool};
use crate::testcase::{Guide, Random, Test};

/// All that a search has achieved and learnt. Its population is not kept.
pub(crate) struct Checkpoint {
    pub archive: Archive,
    pub guide: Guide,
    pub mutant_search: Option<MutantSearch>,
    pub evaluations: u64,
    pub statements: u64,
    pub losses: u64,

    pub stop: Option<Stop>,
    pub spent: Duration,
    pub is_paused: bool,
    random: Random,
    streams: u64,
    climbs: Vec<Climb>,
}

impl Checkpoint {
    /// Archives tests that come after the search. A timed search has bred more than it counted, so
    /// nothing that it has learnt may be used or changed here, or the run would not replay.
    pub fn absorb(
        &mut self,
        tests: Vec<Arc<Test>>,
        problem: &Problem,
        pool: &Pool,
        steps: u32,
    ) -> Result<()> {
        self.archive.catalog = problem.catalog.clone();
        self.guide.grow(&problem.catalog);
        let executions: Vec<Execution> = tests.into_iter().map(Execution::from).collect();
        let traces = pool.run(Mode::plain(steps), &executions)?;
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
    /// Batches that are still running are waited for, and count for nothing.
    pub fn suspend(mut self) -> Result<Checkpoint> {
        let spent = self.started.elapsed();
        let own = self.in_flight.drain(..).map(|it| it.1);
        own.chain(self.mutant_search.iter_mut().flat_map(MutantSearch::recall))
            .try_for_each(|it| it.wait().map(drop))?;
        Ok(Checkpoint {
            archive: self.archive,
            guide: self.guide,
            mutant_search: self.mutant_search,
            evaluations: self.evaluations,
            statements: self.statements,
            losses: self.losses,
            stop: self.stop,
            is_paused: self.is_paused,
            random: self.random,
            streams: self.streams,
            climbs: self.climbs,
            spent,
        })
    }

    /// The clock stood still meanwhile.
    pub fn resume(&mut self, checkpoint: Checkpoint) {
        (self.archive, self.guide, self.mutant_search) = (
            checkpoint.archive,
            checkpoint.guide,
            checkpoint.mutant_search,
        );
        (self.evaluations, self.statements, self.losses) = (
            checkpoint.evaluations,
            checkpoint.statements,
            checkpoint.losses,
        );
        (self.random, self.streams, self.climbs) =
            (checkpoint.random, checkpoint.streams, checkpoint.climbs);
        (self.resumed_at, self.last_gain, self.last_covered) =
            (self.evaluations, self.evaluations, self.evaluations);
        self.started = Instant::now()
            .checked_sub(checkpoint.spent)
            .unwrap_or(self.started);
        self.archive.catalog = self.problem.catalog.clone();
        self.guide.grow(&self.problem.catalog);
        self.refresh();
    }

    /// Runs seeds, with all the steps that a test may have.
    pub(super) fn admit(&mut self, seeds: Vec<Arc<Test>>) -> Result<Vec<Individual>> {
        let mut admitted = Vec::new();
        for batch in seeds.chunks(FIRST_BATCH) {
            admitted.extend(self.evaluate(batch.iter().map(|it| it.clone().into()).collect())?);
        }
        if let Some(hunt) = &mut self.mutant_search {
            hunt.seeds
                .extend(admitted.iter().filter(|it| it.trace.is_usable()).cloned());
        }
        Ok(admitted)
    }
}
