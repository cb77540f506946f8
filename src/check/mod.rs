//! Compiles written tests with the real compiler and runs them under the real test framework.
//!
//! The stages see a [`Checker`], the classes that it takes, and its results. `jvm` implements it
//! with javac, kotlinc and JUnit, and `python` with pytest.

mod fault;
pub(crate) mod jvm;
pub(crate) mod python;
mod repair;
mod rounds;
mod trial;

use std::collections::BTreeSet;
use std::path::PathBuf;

pub(crate) use trial::{TestFailure, try_tests};

use self::fault::Fault;
use crate::Result;
use crate::render::file::{path_of, qualified};
use crate::render::{Draft, Rendered};
use crate::runner::Marks;
use crate::subject::Subject;
use crate::subject::code::MutantId;

/// Compiles and runs test classes. Whatever fails is repaired or removed, until nothing does.
pub(crate) trait Checker {
    /// Checks new suites of one subject: in the framework's order for their coverage, then as other
    /// machines would run them, and then each test alone on the original code.
    fn verify(&self, suites: &mut [&mut dyn TestClass]) -> Result<Vec<VerifiedSuite>>;

    /// Runs a subject's suites that were checked when they were written. The code, or our rules, may
    /// have changed since.
    fn rerun(&self, suites: &mut [&mut dyn TestClass]) -> Result<Vec<VerifiedSuite>>;

    /// Runs a module's suites together, as its build will, in three orders. Gives the probes that
    /// they hit in `measured`.
    fn run_together(
        &self,
        suites: &mut [&mut dyn TestClass],
        measured: &Subject,
    ) -> Result<BTreeSet<usize>>;

    /// Those of some mutants that a passing suite kills. None if one of them took the worker down.
    fn killed_by(
        &self,
        suite: &dyn TestClass,
        mutants: &[MutantId],
    ) -> Result<Option<BTreeSet<MutantId>>>;

    /// Removes the tests that pass on this checker's build, or do not compile there. Gives the name
    /// of each that is left, and how it fails.
    fn keep_failing(&self, draft: &mut Draft) -> Result<Vec<(String, String)>>;

    /// Runs a draft's only test on the original classes, and for no more than a few seconds.
    fn attempt(&self, draft: &mut Draft) -> Result<Attempt>;
}

/// How a test that is meant to fail ended.
pub(crate) enum Attempt {
    Passed,
    Failed(String),
    Hung,
    /// It does not compile, or the sandbox stopped it.
    NotRun,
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

    /// Takes the tests that end with a file open, and gives whether that changes the source.
    fn note_open_files(&mut self, _: &[usize]) -> bool {
        false
    }

    /// False only where the search has seen that no test has any of these marks.
    fn may_mark(&self, _: Marks) -> bool {
        true
    }

    /// False for a person's tests, which need only pass as they are run on the build's machine.
    fn must_be_portable(&self) -> bool {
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
