//! Compiles written tests with the real compiler and runs them under the real test framework.
//!
//! Later stages use only what this file exports: a [`Checker`], the classes that it takes, and its
//! results. The other files are how that is done with javac, kotlinc and JUnit.

mod batch;
mod fault;
mod final_check;
mod machines;
mod model;
mod repair;
mod trial;

use std::collections::BTreeSet;
use std::path::PathBuf;

pub(crate) use trial::TestFailure;

use self::fault::Fault;
use crate::render::file::{Rendered, path_of, qualified};
use crate::runner::Pool;
use crate::subject::Subject;

/// Checks test classes on a pool's workers.
///
/// | To check | Use |
/// |---|---|
/// | New suites | [`verify`](Self::verify) |
/// | Suites of an earlier run | [`rerun`](Self::rerun) |
/// | All suites of a module at once | [`run_together`](Self::run_together) |
/// | That tests fail on another build | [`keep_failing`](Self::keep_failing) |
/// | A person's edits | [`try_tests`](Self::try_tests) |
/// | What a model wrote | The methods in `model.rs` |
#[derive(Clone, Copy)]
pub(crate) struct Checker<'a> {
    pool: &'a Pool,
}

impl<'a> Checker<'a> {
    pub fn new(pool: &'a Pool) -> Self {
        Self { pool }
    }
}

/// A test class that can be checked: a draft, a class in a file, or a model's. `repair.rs` has the
/// implementations.
pub(crate) trait TestClass {
    fn subject(&self) -> &Subject;
    fn simple_name(&self) -> String;
    fn render(&self) -> Rendered;

    /// Removes the cause of some faults, and gives the reason for each test that it dropped. Unless
    /// `may_edit` is set, a test that is at fault is dropped whole.
    fn repair(&mut self, file: &Rendered, faults: &[&Fault], may_edit: bool) -> Vec<String>;

    /// False only where the search has seen that no test leaves static state changed in any way.
    fn may_change_static_state(&self) -> bool {
        true
    }

    fn class_name(&self) -> String {
        qualified(self.subject(), &self.simple_name())
    }

    /// Where the class goes, below the root of the test sources.
    fn file(&self) -> PathBuf {
        path_of(&self.class_name(), self.subject().language)
    }
}

/// A suite whose remaining tests all pass.
pub(crate) struct VerifiedSuite {
    pub source: String,
    pub tests: usize,
    /// Why each dropped test had to go.
    pub dropped: Vec<String>,
    /// The probes that the suite hits as written.
    pub probes: BTreeSet<usize>,
    pub runs: Vec<TestRun>,
}

/// One test of a suite that has passed.
pub(crate) struct TestRun {
    pub name: String,
    pub source: String,
    /// The probes that the test hits. None if it is disabled, or ran together with other suites.
    pub probes: Option<BTreeSet<usize>>,
}
