//! The backend for Java and Kotlin.

mod blockers;
mod builds;
mod calls;
mod handlers;
mod launch;
mod missing;
mod portability;
mod problem;
mod replies;
mod seeds;
mod source_tests;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Instant;

use serde::Deserialize;

use self::launch::LazyPool;
pub(crate) use self::launch::Role;
pub(crate) use self::problem::prepare;
use self::source_tests::SourceTests;
use super::backend::{Backend, CompiledSubject};
use super::earlier::EarlierTests;
use super::model::CompiledMutant;
use super::state::{ClassState, RunContext};
use crate::check::Checker;
use crate::java::names::simple_name;
use crate::merge::ModelSuite;
use crate::plan::{Job, NewBuild};
use crate::project::text::usual_sources;
use crate::project::{Javadoc, Jdk};
use crate::render::{Draft, Style};
use crate::report::{Blocker, Calls, ClassCoverage, Regression, SeedOrigin};
use crate::runner::jvm::{Build, Command, Pool};
use crate::runner::{Cutoff, Runner};
use crate::search::{Algorithm, Checkpoint, Problem};
use crate::source::Language;
use crate::subject::Subject;
use crate::subject::code::Code;
use crate::suite::Scenario;
use crate::{Error, Result, llm};

pub(super) struct Jvm<'a> {
    job: &'a Job,
    jdk: &'a Jdk,
    search: LazyPool,
    /// Its identity hashes and its defaults differ from those of the search's workers.
    check: LazyPool,
    source_tests: SourceTests,
    cutoff: Cutoff,
}

/// The agent's reading of `jacoco.exec` files.
#[derive(Deserialize)]
struct Recorded {
    probes: BTreeSet<usize>,
    /// Classes that were recorded in another version.
    stale: Vec<String>,
}

impl<'a> Jvm<'a> {
    pub fn new(job: &'a Job, jdk: &'a Jdk, workers: usize) -> Result<Self> {
        let cutoff = Cutoff::default();
        let is_model_alone = job.search.algorithm == Algorithm::Llm;
        Ok(Self {
            search: LazyPool::new(Role::Search.launch_for(job, &cutoff)?, workers),
            check: LazyPool::new(Role::Check.launch_for(job, &cutoff)?, 1),
            source_tests: SourceTests::new(job.module.style.framework, is_model_alone),
            cutoff,
            job,
            jdk,
        })
    }
}

impl Backend for Jvm<'_> {
    fn load(&mut self, subject: &Subject) -> Result<Problem> {
        prepare(subject, &self.job.index, self.search.get_mut()?)
    }

    fn load_mutants(&mut self, subject: &Subject) -> Result<Code> {
        self.search.get_mut()?.load_beside(Build::mutants(subject))
    }

    fn runner(&self) -> Result<&dyn Runner> {
        Ok(&**self.search.get()?)
    }

    fn load_for_check(&mut self, subject: &Subject) -> Result<Code> {
        self.check.get_mut()?.load(subject, false)
    }

    fn load_second_runner(&mut self, subject: &Subject, problem: &Problem) -> Result<()> {
        self.load_for_check(subject)?;
        self.check.get_mut()?.define(&problem.catalog)
    }

    fn second_runner(&self) -> Result<&dyn Runner> {
        Ok(&**self.check.get()?)
    }

    fn draft(
        &self,
        subject: Subject,
        problem: Problem,
        mut scenarios: Vec<Scenario>,
        style: &Style,
    ) -> Result<Draft> {
        let pool = self.search.get()?;
        portability::expect_known_exceptions(&subject, &mut scenarios, self.jdk.version, pool)?;
        let neighbours = self.job.index.in_package(&subject.test_package).into_iter();
        let neighbours = neighbours.map(|it| simple_name(it).into()).collect();
        Ok(Draft::new(
            subject,
            problem,
            scenarios,
            style.clone(),
            neighbours,
        ))
    }

    fn checker(&self) -> Result<&dyn Checker> {
        Ok(self.check.get()?)
    }

    fn coverage(&self, subject: &Subject, probes: &BTreeSet<usize>) -> Result<Vec<ClassCoverage>> {
        let classes = &subject.classes;
        self.check.get()?.ask(&Command::Analyse { classes, probes })
    }

    fn recorded_probes(&self, subject: &Subject, files: &[PathBuf]) -> Result<BTreeSet<usize>> {
        let (classes, pool) = (&subject.classes, self.check.get()?);
        let Recorded { probes, stale } = pool.ask(&Command::Recorded { classes, files })?;
        match stale.first() {
            Some(class) => Err(Error::Failed(format!(
                "the recorded coverage is of another version of {class}\n  run the tests again, or leave out --jacoco-exec"
            ))),
            None => Ok(probes),
        }
    }

    fn world_digest(&self) -> u64 {
        builds::digest(self.job, self.jdk)
    }

    fn load_other_build(&mut self, subject: &Subject, paths: &[PathBuf]) -> Result<Code> {
        let pool = self.search.get_mut()?;
        pool.load_beside(Build::other(subject, paths))
    }

    fn load_new_build(&mut self, subject: &Subject, new: &NewBuild) -> Result<Code> {
        let new_subject = Subject {
            test_package: subject.test_package.clone(),
            language: subject.language,
            ..Subject::new(&subject.name, &new.index)
        };
        self.load_other_build(&new_subject, new.class_path.entries())
    }

    fn rebase(&self, problem: &Problem, code: Code, subject: &Subject) -> Result<Problem> {
        problem::rebased(problem, code, subject, self.search.get()?)
    }

    fn new_build_checker(&self, new: &NewBuild) -> Result<Box<dyn Checker>> {
        let mut launch = Role::Check.launch_for(self.job, &self.cutoff)?;
        launch.class_path = new.class_path.entries().to_vec();
        if let Some(kotlin) = &mut launch.kotlin {
            kotlin.friends.clone_from(&new.friends);
        }
        Ok(Box::new(Pool::start(&launch, 1)?))
    }

    fn introduce_to_model(&mut self, class: &ClassState, style: &Style) -> llm::Context {
        self.source_tests.begin(style.framework);
        replies::context(self.job, class)
    }

    fn read_reply(
        &mut self,
        context: RunContext,
        class: &mut ClassState,
        origin: SeedOrigin,
        text: &str,
        code: &str,
    ) -> Result<Vec<String>> {
        replies::read(self, context, class, origin, text, code)
    }

    fn model_suites(
        &mut self,
        class: &mut ClassState,
        mutants: &[CompiledMutant],
        covered: BTreeSet<usize>,
    ) -> Result<Vec<ModelSuite>> {
        let pool = self.check.get()?;
        self.source_tests.choose(pool, class, mutants, covered)
    }

    fn compile_subject(
        &self,
        subject: &Subject,
        source: &str,
    ) -> Result<std::result::Result<CompiledSubject, String>> {
        builds::compile(self.job, self.check.get()?, subject, source)
    }

    fn records_paths(&self) -> bool {
        true
    }

    fn set_cutoff(&self, moment: Option<Instant>) {
        self.cutoff.set(moment);
    }

    fn warm_up(&self, has_idle_core: bool) -> Result<()> {
        self.search.get()?;
        if has_idle_core {
            self.check.get()?.tell(&Command::WarmUp)?;
        }
        Ok(())
    }

    fn end_search(&mut self) {
        self.search.stop();
    }

    fn read_seed_tests(&mut self, context: RunContext, class: &mut ClassState) -> Result<()> {
        seeds::read_given(self.job, context, self.search.get_mut()?, class)
    }

    fn javadoc(&self, class: &str) -> Javadoc {
        let Job { seeds, module, .. } = self.job;
        let beside = usual_sources(&module.class_path, "main");
        let roots = [&seeds.source_path[..], &beside].concat();
        Javadoc::read(&roots, class, module.java.encoding)
    }

    fn local_paths(&self) -> BTreeSet<String> {
        let class_path = self.job.module.class_path.iter();
        portability::path_prefixes(class_path.chain([&self.jdk.home]))
    }

    fn calls(&self, subject: &Subject, code: &Code) -> Result<Calls> {
        calls::of(subject, code, self.search.get()?)
    }

    fn blockers(&self, class: &ClassState, end: &Checkpoint) -> Result<Vec<Blocker>> {
        blockers::find(class, end, self.search.get()?, self.job.search.max_steps)
    }

    fn missing_dependency(
        &self,
        subject: &Subject,
        code: &Code,
        earlier: &EarlierTests,
        regressions: &[Regression],
    ) -> Result<Option<String>> {
        missing::dependency(self, subject, code, earlier, regressions)
    }

    fn missing_subject(&self, relative: &Path) -> Option<String> {
        missing::subject(self.job, relative)
    }
}

/// Starts a worker as a job would, to see whether the JDK, its options and the sandbox work.
pub(crate) fn check_environment(job: &Job) -> Result<()> {
    let describe = Command::Describe {
        language: Language::Java,
        class: "java.lang.Object",
        release: 8,
    };
    let pool = Pool::start(&Role::Search.launch_for(job, &Cutoff::default())?, 1)?;
    pool.ask::<serde_json::Value>(&describe).map(drop)
}
