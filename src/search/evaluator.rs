//! Sends a search's batches to the runner, and keeps those that are still running in order.

use std::collections::VecDeque;
use std::sync::Arc;

use super::allowance;
use crate::Result;
use crate::catalog::{OperationId, Role};
use crate::goals::{Archive, Individual, is_artefact};
use crate::runner::{BuildId, Execution, Mode, Pending, Purpose, Runner, Trace};
use crate::subject::code::EdgeId;

/// Tests that have been submitted.
pub(super) struct Batch {
    pub executions: Vec<Execution>,
    pub pending: Pending,
}

pub(super) struct Evaluator<'a> {
    pub runner: &'a dyn Runner,
    pub build: BuildId,
    max_steps: u32,
    running: VecDeque<Batch>,
}

impl<'a> Evaluator<'a> {
    pub fn new(runner: &'a dyn Runner, max_steps: u32) -> Self {
        Self {
            runner,
            build: BuildId::Current,
            max_steps,
            running: VecDeque::new(),
        }
    }

    fn mode(&self) -> Mode {
        Mode {
            build: self.build,
            ..Mode::plain(self.max_steps)
        }
    }

    pub fn submit(
        &self,
        executions: Vec<Execution>,
        watched: &[EdgeId],
        purpose: Purpose,
        beside: usize,
    ) -> Batch {
        let mode = Mode {
            watched: watched.to_vec(),
            ..self.mode()
        };
        Batch {
            pending: self.runner.submit(mode, &executions, purpose, beside),
            executions,
        }
    }

    pub fn running(&self) -> usize {
        self.running.len()
    }

    /// Lets a batch run in the background. Gives the oldest back once more than `lag` are running.
    pub fn enqueue(&mut self, batch: Batch, lag: usize) -> Option<Batch> {
        self.running.push_back(batch);
        let is_full = self.running.len() > lag;
        is_full.then(|| self.running.pop_front()).flatten()
    }

    /// Waits for the batches that are still running, and discards their results.
    pub fn drain(&mut self) -> Result<()> {
        let mut batches = self.running.drain(..);
        batches.try_for_each(|batch| batch.pending.wait().map(drop))
    }

    /// Reruns some of the tests that crashed without their last call, since a trace does not say
    /// what was covered before it.
    pub fn without_crashes(
        &self,
        individuals: &[Individual],
        archive: &mut Archive,
    ) -> Result<Vec<Individual>> {
        let catalog = archive.catalog.clone();
        let is_target = |id: OperationId| catalog[id].role == Role::Target;
        let mut executions = Vec::new();
        for crashed in individuals.iter().filter(|it| it.trace.crashed()) {
            if !is_artefact(&crashed.trace, &catalog) && archive.count_crashes(&crashed.trace) {
                let mut test = crashed.prefix();
                test.prune(&catalog);
                if test.operations().any(is_target) {
                    executions.push(Execution::limited(test, allowance(crashed.trace.steps)));
                }
            }
        }
        let traces = self.runner.run(self.mode(), &executions)?;
        let runs = executions.into_iter().zip(traces);
        Ok(runs
            .map(|(execution, trace)| Individual::new(execution.test, trace, &catalog))
            .collect())
    }

    /// Reruns tests that read the clock, the locale or the like in other worlds, and archives each
    /// for only what it covers in all of them.
    pub fn confirm(&self, candidates: &[Individual], archive: &mut Archive) -> Result<()> {
        let executions: Vec<_> = candidates
            .iter()
            .flat_map(|it| Execution::elsewhere(&it.test, it.trace.marks))
            .collect();
        let traces = self.runner.run(self.mode(), &executions)?;
        for (candidate, others) in candidates
            .iter()
            .zip(traces.chunks(Execution::OTHER_WORLDS))
        {
            let mut trace = Trace::clone(&candidate.trace);
            if others.iter().all(|other| trace.ended_as(other)) {
                for other in others {
                    trace.keep_common_probes(other);
                }
                archive.add(&Individual {
                    trace: Arc::new(trace),
                    ..candidate.clone()
                });
            }
            archive.count_flukes(candidate);
        }
        Ok(())
    }
}
