//! Records the tests that a search gave up by the clock, so that a replay gives up the same ones
//! without running them.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::{Execution, Mode, Outcome, Pending, Purpose, Runner, Trace};
use crate::subject::code::MutantId;

/// By the number of the batch.
pub(crate) type LostTests = BTreeMap<u64, Losses>;

/// The tests of one batch that gave no result, by their places in it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Losses {
    /// Each has the statement, and perhaps the mutant, that was running.
    culprits: Vec<(usize, usize, Option<MutantId>)>,
    skipped: Vec<usize>,
}

impl Losses {
    fn of(traces: &[Trace]) -> Self {
        let mut losses = Self::default();
        for (at, trace) in traces.iter().enumerate() {
            match trace.outcome {
                Outcome::Lost => losses
                    .culprits
                    .push((at, trace.completed, trace.fatal_mutant)),
                Outcome::Skipped => losses.skipped.push(at),
                _ => {}
            }
        }
        losses
    }

    fn trace(&self, at: usize) -> Option<Trace> {
        match self.culprits.iter().find(|culprit| culprit.0 == at) {
            Some(&(_, statement, mutant)) => Some(Trace::lost(statement, mutant)),
            None => self.skipped.contains(&at).then(Trace::default),
        }
    }
}

pub(crate) struct Recorder {
    batches: Cell<u64>,
    lost: Arc<Mutex<LostTests>>,
}

impl Recorder {
    /// `earlier` is empty unless this is a replay.
    pub fn new(earlier: &LostTests) -> Self {
        Self {
            batches: Cell::new(0),
            lost: Arc::new(Mutex::new(earlier.clone())),
        }
    }

    pub fn around<'a>(&'a self, runner: &'a dyn Runner) -> Recording<'a> {
        Recording {
            recorder: self,
            runner,
        }
    }

    pub fn lost(&self) -> LostTests {
        self.lost.lock().clone()
    }
}

pub(crate) struct Recording<'a> {
    recorder: &'a Recorder,
    runner: &'a dyn Runner,
}

impl Runner for Recording<'_> {
    fn submit(
        &self,
        mode: Mode,
        executions: &[Execution],
        purpose: Purpose,
        beside: usize,
    ) -> Pending {
        let Recorder { batches, lost } = self.recorder;
        let batch = batches.replace(batches.get() + 1);
        let Some(earlier) = lost.lock().get(&batch).cloned() else {
            let (pending, lost) = (
                self.runner.submit(mode, executions, purpose, beside),
                lost.clone(),
            );
            return Pending::new(move || {
                let traces = pending.wait()?;
                let losses = Losses::of(&traces);
                if !losses.culprits.is_empty() {
                    lost.lock().insert(batch, losses);
                }
                Ok(traces)
            });
        };
        let all = 0..executions.len();
        let others = all.clone().filter(|&at| earlier.trace(at).is_none());
        let others: Vec<_> = others.map(|at| executions[at].clone()).collect();
        let pending = self.runner.submit(mode, &others, purpose, beside);
        Pending::new(move || {
            let mut others = pending.wait()?.into_iter();
            Ok(all
                .map_while(|at| earlier.trace(at).or_else(|| others.next()))
                .collect())
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::runner::Marks;
    use crate::runner::fake::FakeRunner;
    use crate::testcase::Test;

    #[test]
    fn a_replay_gives_up_the_same_tests_without_running_them() {
        let batch = [1, 2, 3, 4].map(|steps| Execution::limited(Test::default(), steps));
        let passed = |it: &Execution| Trace::passed(0, it.steps as usize, Marks::default());
        let slow = FakeRunner(|_: &Mode, execution: &Execution| match execution.steps {
            2 => Trace::lost(7, None),
            3 => Trace::default(),
            _ => passed(execution),
        });
        let runs = Cell::new(0);
        let quick = FakeRunner(|_: &Mode, execution: &Execution| {
            runs.set(runs.get() + 1);
            passed(execution)
        });
        let second_batch = |recorder: &Recorder, runner: &dyn Runner| {
            let runner = recorder.around(runner);
            runner.run(Mode::plain(9), &batch[..1]).unwrap();
            let traces = runner.run(Mode::plain(9), &batch).unwrap();
            Vec::from_iter(traces.into_iter().map(|it| (it.outcome, it.completed)))
        };

        let recorder = Recorder::new(&LostTests::new());
        let first = second_batch(&recorder, &slow);
        let saved = serde_json::to_string(&recorder.lost()).unwrap();
        let replayed = second_batch(
            &Recorder::new(&serde_json::from_str(&saved).unwrap()),
            &quick,
        );

        assert_eq!(first[1], (Outcome::Lost, 7));
        assert_eq!(replayed, first);
        assert_eq!(runs.get(), 3);
    }
}
