//! The seam for languages. The stages get a subject's catalog, its runners, its renderer and its
//! checker from a [`Backend`], and do not know which language is behind it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Instant;

use super::earlier::EarlierTests;
use super::jvm::Jvm;
use super::model::CompiledMutant;
use super::python::Python;
use super::state::{ClassState, RunContext};
use crate::check::Checker;
use crate::merge::ModelSuite;
use crate::plan::{Job, NewBuild, Runtime};
use crate::project::Javadoc;
use crate::render::{Draft, Style};
use crate::report::{Blocker, Calls, ClassCoverage, Regression, SeedOrigin};
use crate::runner::{Runner, Scratch};
use crate::search::{Checkpoint, Problem};
use crate::subject::Subject;
use crate::subject::code::Code;
use crate::suite::Scenario;
use crate::{Result, llm};

/// Chooses the backend for a job's language. It starts no worker until one is needed.
pub(super) fn for_job(job: &Job, workers: usize) -> Result<Box<dyn Backend + '_>> {
    Ok(match &job.runtime {
        Runtime::Jvm(jdk) => Box::new(Jvm::new(job, jdk, workers)?),
        Runtime::Python(interpreter) => Box::new(Python::new(job, interpreter, workers)),
    })
}

/// A version of the subject that was compiled into a temporary folder.
pub(super) struct CompiledSubject {
    /// That folder, then the places where the subject's dependencies are.
    pub paths: Vec<PathBuf>,
    pub folder: Scratch,
}

/// The workers of one thread, which take one subject after another. Some serve the search. One more
/// checks written tests, in an environment that differs from theirs.
///
/// A method with a body is for something that a language may do without.
pub(super) trait Backend: Send {
    /// Instruments a subject, and gives its goals and its catalog.
    fn load(&mut self, subject: &Subject) -> Result<Problem>;

    /// Loads the subject's mutants, in place of any other build.
    fn load_mutants(&mut self, subject: &Subject) -> Result<Code>;

    /// Runs tests on the subject that was loaded last.
    fn runner(&self) -> Result<&dyn Runner>;

    /// Instruments a subject in the checking worker, and gives its goals.
    fn load_for_check(&mut self, subject: &Subject) -> Result<Code>;

    /// Makes the checking worker ready to run the tests of a problem.
    fn load_second_runner(&mut self, subject: &Subject, problem: &Problem) -> Result<()>;

    /// The checking worker. What differs between its results and those of `runner` is unstable.
    fn second_runner(&self) -> Result<&dyn Runner>;

    /// Hands scenarios to the renderer of the subject's language.
    fn draft(
        &self,
        subject: Subject,
        problem: Problem,
        scenarios: Vec<Scenario>,
        style: &Style,
    ) -> Result<Draft>;

    fn checker(&self) -> Result<&dyn Checker>;

    /// The coverage that the language's own tool would report for these probes.
    fn coverage(&self, subject: &Subject, probes: &BTreeSet<usize>) -> Result<Vec<ClassCoverage>>;

    /// The probes that the project's own tests hit, according to that tool's files.
    fn recorded_probes(&self, _: &Subject, _files: &[PathBuf]) -> Result<BTreeSet<usize>> {
        Ok(BTreeSet::new())
    }

    /// A digest of all the code and the settings that may change what a subject does.
    fn world_digest(&self) -> u64;

    /// Loads another build of the subject, in place of its mutants.
    fn load_other_build(&mut self, subject: &Subject, paths: &[PathBuf]) -> Result<Code>;

    /// The same, for the new build of a comparison.
    fn load_new_build(&mut self, subject: &Subject, new: &NewBuild) -> Result<Code>;

    /// The problem with the same catalog, and the goals of another build's code.
    fn rebase(&self, problem: &Problem, code: Code, subject: &Subject) -> Result<Problem>;

    /// Checks written tests on the new build of a comparison.
    fn new_build_checker(&self, new: &NewBuild) -> Result<Box<dyn Checker>>;

    /// Starts a conversation about a class, and gives what a model can be told about it.
    fn introduce_to_model(&mut self, class: &ClassState, style: &Style) -> llm::Context;

    /// Reads a model's `code` as seeds or, if there is none, the values in its `text`. Gives the
    /// compiler's errors in the tests that can only be kept as source.
    fn read_reply(
        &mut self,
        context: RunContext,
        class: &mut ClassState,
        origin: SeedOrigin,
        text: &str,
        code: &str,
    ) -> Result<Vec<String>>;

    /// Those of these tests that add to the goals that are `covered`, or kill one of `mutants`.
    fn model_suites(
        &mut self,
        _: &mut ClassState,
        _mutants: &[CompiledMutant],
        _covered: BTreeSet<usize>,
    ) -> Result<Vec<ModelSuite>> {
        Ok(Vec::new())
    }

    /// Compiles another version of the subject's source. The inner error is the compiler's.
    fn compile_subject(
        &self,
        subject: &Subject,
        source: &str,
    ) -> Result<std::result::Result<CompiledSubject, String>>;

    /// Whether its runner can record the path conditions that the solver works from.
    fn records_paths(&self) -> bool {
        false
    }

    /// Makes all its workers stop at a moment, whatever they are doing.
    fn set_cutoff(&self, _: Option<Instant>) {}

    /// Starts the search's workers in the background, and the compiler too if a core is idle.
    fn warm_up(&self, _has_idle_core: bool) -> Result<()> {
        Ok(())
    }

    /// Frees what only the search needs.
    fn end_search(&mut self) {}

    /// Reads the tests that the user has given as seeds.
    fn read_seed_tests(&mut self, _: RunContext, _: &mut ClassState) -> Result<()> {
        Ok(())
    }

    /// What the documentation of a class tells its callers.
    fn javadoc(&self, _class: &str) -> Javadoc {
        Javadoc::default()
    }

    /// Paths of this machine that no assertion may contain.
    fn local_paths(&self) -> BTreeSet<String> {
        BTreeSet::new()
    }

    /// The subject's part of the call graph.
    fn calls(&self, _: &Subject, _: &Code) -> Result<Calls> {
        Ok(Calls::default())
    }

    /// What kept a search from many branches, and could be helped in `testsmith.toml`.
    fn blockers(&self, _: &ClassState, _: &Checkpoint) -> Result<Vec<Blocker>> {
        Ok(Vec::new())
    }

    /// What to tell the user if earlier tests fail only because a dependency is missing.
    fn missing_dependency(
        &self,
        _: &Subject,
        _: &Code,
        _: &EarlierTests,
        _: &[Regression],
    ) -> Result<Option<String>> {
        Ok(None)
    }

    /// The subject that a file below a root of tests is named after, if it no longer exists.
    fn missing_subject(&self, _: &Path) -> Option<String> {
        None
    }
}
