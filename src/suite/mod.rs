//! From the archive to tests worth committing: minimise them, then decide what each asserts.

mod assertions;
mod cover;
mod edits;
mod minimise;
mod restore;
mod stability;

pub(crate) use assertions::add_checks;
pub(crate) use minimise::minimise;
pub(crate) use restore::add_restorers;
pub(crate) use stability::drop_unstable;

use crate::catalog::OperationId;
use crate::runner::{Marks, Value};
use crate::testcase::{Statement, Test};

/// A test as it will be written.
#[derive(Clone, Debug)]
pub(crate) struct Scenario {
    /// The body, then the calls that only look at the state that it left.
    pub test: Test,
    /// The position of the body's last statement, which is what the test is about.
    pub focus: usize,
    /// The spelling of the exception that the focus throws.
    pub thrown: Option<String>,
    pub checks: Vec<Check>,
    /// The focus gives something other than null, which is asserted if nothing else can be.
    pub returns_object: bool,
    /// The inspecting calls show something that the focus changed, not something that it kept.
    pub changes_state: bool,
    pub restorers: Vec<Restorer>,
    /// Everything that it depended on when it was observed.
    pub marks: Marks,
}

/// One assertion.
#[derive(Clone, Debug)]
pub(crate) struct Check {
    pub statement: usize,
    pub value: Value,
    /// It is about the statement's value at the end, such as an array that a call filled.
    pub at_end: bool,
}

/// A call that puts a static setting back.
#[derive(Clone, Debug)]
pub(crate) struct Restorer {
    pub setter: OperationId,
    /// A literal, or a getter's call that is made before the test.
    pub value: Statement,
}

impl Scenario {
    /// Keeps some checks, and the inspecting calls that those need.
    pub fn retain_checks(&mut self, mut keep: impl FnMut(usize, &Check) -> bool) {
        let mut number = 0;
        self.checks
            .retain(|check| (keep(number, check), number += 1).0);
        for position in (self.focus + 1..self.test.len()).rev() {
            if self.checks.iter().all(|check| check.statement != position) {
                self.test.remove(|at| at == position);
                self.checks
                    .iter_mut()
                    .for_each(|check| check.statement -= usize::from(check.statement > position));
            }
        }
    }
}
