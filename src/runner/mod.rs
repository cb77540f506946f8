//! Runs tests, and says what each did.
//!
//! The stages that run tests see only the [`Runner`] trait and the types in this folder's own files.
//! `workers` implements it with processes, which `sandbox` confines and watches, and to which tests
//! go in the form of `wire`. `jvm` and `python` start those processes and set them up.

mod bytes;
mod cutoff;
mod diagnosis;
mod execution;
#[cfg(test)]
pub(crate) mod fake;
pub(crate) mod jvm;
mod losses;
mod marks;
mod observation;
mod path;
pub(crate) mod python;
mod response;
mod sandbox;
mod trace;
pub(crate) mod wire;
pub(crate) mod workers;

pub(crate) use cutoff::Cutoff;
pub(crate) use diagnosis::{Diagnosis, Frame, NullSource};
pub(crate) use execution::{BuildId, Execution, Mode, Purpose};
pub(crate) use losses::{LostTests, Recorder};

pub(crate) use marks::Marks;
pub(crate) use observation::{Ending, Isolation, Observation, Received, Value};
pub(crate) use path::{ConditionKind, Operator, Part, PathCondition, Sort, Term, TermId, Variable};
pub(crate) use response::{Aspect, Fact};
#[cfg(target_os = "linux")]
pub(crate) use sandbox::kernel;
pub(crate) use sandbox::scratch::Scratch;
pub(crate) use trace::{Distance, Miss, Outcome, Trace};

use crate::Result;

/// Runs tests on a subject that it has loaded. A trace must depend only on its test and the mode.
pub(crate) trait Runner {
    /// Starts a batch. `beside` is the number of other batches that are running, which tells a
    /// runner with several workers how widely to share this one. With none, the caller is waiting
    /// for it, so it goes first.
    fn submit(
        &self,
        mode: Mode,
        executions: &[Execution],
        purpose: Purpose,
        beside: usize,
    ) -> Pending;

    /// Runs a batch now, and gives one trace for each execution.
    fn run(&self, mode: Mode, executions: &[Execution]) -> Result<Vec<Trace>> {
        self.submit(mode, executions, Purpose::Exact, 0).wait()
    }
}

/// A batch that is being run.
pub(crate) struct Pending(Box<dyn FnOnce() -> Result<Vec<Trace>> + Send>);

impl Pending {
    fn new(wait: impl FnOnce() -> Result<Vec<Trace>> + Send + 'static) -> Self {
        Self(Box::new(wait))
    }

    /// One trace for each execution, in their order. If the deadline cut the batch short, only the
    /// first ones have one.
    pub fn wait(self) -> Result<Vec<Trace>> {
        self.0()
    }
}
