//! A runner for unit tests, which asks a function for each trace.

use super::trace::Trial;
use super::{
    Distance, Execution, Marks, Miss, Mode, Observation, Outcome, Pending, Purpose, Runner, Trace,
};
use crate::subject::code::{EdgeId, MutantId};

pub(crate) struct FakeRunner<F>(pub F);

impl<F: Fn(&Mode, &Execution) -> Trace> Runner for FakeRunner<F> {
    fn submit(&self, mode: Mode, executions: &[Execution], _: Purpose, _: usize) -> Pending {
        let traces = executions.iter().map(|it| self.0(&mode, it)).collect();
        Pending::new(move || Ok(traces))
    }
}

/// An edge that a statement did not take, because two integers differed.
pub(crate) struct IntegerMiss {
    pub edge: EdgeId,
    pub statement: usize,
    pub operands: [i64; 2],
}

impl Trace {
    /// The trace of a test that passed, and hit some of the first eight probes.
    pub fn passed(probes: u8, completed: usize, marks: Marks) -> Self {
        Self {
            marks,
            ..Self::with_edges(probes, completed, &[], &[])
        }
    }

    /// The same, for one that took some edges once and missed others.
    pub fn with_edges(
        probes: u8,
        completed: usize,
        taken: &[EdgeId],
        misses: &[IntegerMiss],
    ) -> Self {
        let mut raw = vec![probes];
        raw.extend((taken.len() as u16).to_le_bytes());
        raw.extend(taken.iter().flat_map(|&edge| [edge as u8, 0, 1]));
        let record = |miss: &IntegerMiss| {
            let [left, right] = miss.operands;
            let operands_at = raw.len() as u32;
            raw.push(1);
            raw.extend(left.to_le_bytes().into_iter().chain(right.to_le_bytes()));
            Miss {
                edge: miss.edge,
                distance: Distance(left.abs_diff(right) as f64),
                statement: miss.statement,
                operands_at,
            }
        };
        let misses = misses.iter().map(record).collect();
        Self {
            outcome: Outcome::Passed,
            completed,
            misses,
            raw,
            probe_bytes: 1,
            taken_count: taken.len(),
            ..Self::default()
        }
    }

    pub fn add_trial(&mut self, mutant: MutantId, observation: Option<Box<Observation>>) {
        self.trials.push(Trial {
            mutant,
            observation,
        });
    }
}
