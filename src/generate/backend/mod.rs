//! The seam for languages. The stages get a subject's catalog, its runners, its renderer and its
//! checker from a [`Backend`], and never start or command a worker themselves.
//!
//! This one is for the JVM, and serves Java and Kotlin. The other files of this folder hold what
//! only the JVM needs.

mod blockers;
mod calls;
mod check_worker;
mod launch;
mod portability;
mod problem;

use std::collections::BTreeSet;
use std::path::PathBuf;

pub(super) use self::check_worker::CheckWorker;
pub(crate) use self::launch::Role;
pub(crate) use self::problem::prepare;
use crate::Result;
use crate::goals::Archive;
use crate::plan::Job;
use crate::render::{Draft, Style};
use crate::report::{Blocker, Calls};
use crate::runner::{Build, Command, Pool};
use crate::search::Problem;
use crate::source::Language;
use crate::subject::Subject;
use crate::subject::classes::Classes;
use crate::subject::code::Code;
use crate::suite::Scenario;
use crate::testcase::Guide;

/// The workers of one thread, which take one subject after another.
pub(super) struct Backend<'a> {
    job: &'a Job,
    pool: Pool,
    /// Gives the checker, and a second runner whose environment differs from that of the first.
    pub check_worker: CheckWorker<'a>,
}

impl<'a> Backend<'a> {
    pub fn start(job: &'a Job, workers: usize) -> Result<Self> {
        Ok(Self {
            pool: Pool::start(&Role::Search.launch_for(job)?, workers)?,
            check_worker: CheckWorker::new(job),
            job,
        })
    }

    /// Runs tests on the subject that was loaded last.
    pub fn runner(&self) -> &Pool {
        &self.pool
    }

    /// Instruments a subject, and gives its goals and its catalog.
    pub fn load(&mut self, subject: &Subject) -> Result<Problem> {
        prepare(subject, &self.job.index, &mut self.pool)
    }

    /// Tells the workers of a catalog that has grown. Mutants must be loaded again afterwards.
    pub fn update_catalog(&mut self, problem: &Problem) -> Result<()> {
        self.pool.define(&problem.catalog)
    }

    /// Loads the subject's mutants, if the job uses them, in place of any other build.
    pub fn load_mutants(&mut self, subject: &Subject) -> Result<Option<Code>> {
        let load = || self.pool.load_beside(Build::mutants(subject));
        self.job.search.mutants.then(load).transpose()
    }

    /// Loads another build of the subject, in place of its mutants.
    pub fn load_other_build(&mut self, subject: &Subject, class_path: &[PathBuf]) -> Result<Code> {
        self.pool.load_beside(Build::other(subject, class_path))
    }

    /// The problem with the same catalog, and the goals of another build's code.
    pub fn rebase(&self, problem: &Problem, code: Code, subject: &Subject) -> Result<Problem> {
        problem::rebased(problem, code, subject, &self.pool)
    }

    /// Lets `work` look up the types that the subject's tests can use.
    pub fn with_classes<T>(
        &self,
        subject: &Subject,
        work: impl FnOnce(&Classes) -> T,
    ) -> Result<T> {
        problem::with_classes(subject, &self.pool, work)
    }

    /// Hands scenarios to the renderer of the subject's language.
    pub fn draft(
        &self,
        subject: Subject,
        problem: Problem,
        scenarios: Vec<Scenario>,
        style: &Style,
    ) -> Draft {
        let neighbours = self.job.index.in_package(&subject.test_package).into_iter();
        let neighbours = neighbours
            .filter_map(|name| name.rsplit('.').next().map(String::from))
            .collect();
        Draft::new(subject, problem, scenarios, style.clone(), neighbours)
    }

    /// Paths of this machine that no assertion may contain.
    pub fn local_paths(&self) -> BTreeSet<String> {
        portability::path_prefixes(
            self.job
                .module
                .class_path
                .iter()
                .chain([&self.job.jdk.home]),
        )
    }

    /// Makes scenarios expect only exceptions that the tests' language level has.
    pub fn expect_known_exceptions(
        &self,
        subject: &Subject,
        scenarios: &mut [Scenario],
    ) -> Result<()> {
        portability::expect_known_exceptions(subject, scenarios, self.job.jdk.version, &self.pool)
    }

    /// The subject's part of the call graph.
    pub fn calls(&self, subject: &Subject, code: &Code) -> Result<Calls> {
        calls::of(subject, code, &self.pool)
    }

    /// What kept the search from many branches, and could be helped in `testsmith.toml`.
    pub fn blockers(
        &self,
        subject: &Subject,
        problem: &Problem,
        archive: &Archive,
        guide: &Guide,
    ) -> Result<Vec<Blocker>> {
        let finder = blockers::BlockerFinder {
            pool: &self.pool,
            max_steps: self.job.search.max_steps,
        };
        finder.blockers(subject, problem, archive, guide)
    }
}

/// Starts a worker as a job would, to see whether the JDK, its options and the sandbox work.
pub(crate) fn check_environment(job: &Job) -> Result<()> {
    let describe = Command::Describe {
        language: Language::Java,
        class: "java.lang.Object",
        release: 8,
    };
    Backend::start(job, 1)?
        .pool
        .ask::<serde_json::Value>(&describe)
        .map(drop)
}
