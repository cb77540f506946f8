//! The second JVM of a thread. It compiles and runs written suites. Its identity hashes and defaults
//! differ from those of the search's workers, so it also shows which assertions are unstable.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::path::PathBuf;

use serde::Deserialize;

use super::Role;
use super::problem::with_classes;
use crate::check::Checker;
use crate::plan::{Job, NewBuild};
use crate::report::ClassCoverage;
use crate::runner::{Command, Pool, Scratch};
use crate::search::Problem;
use crate::subject::Subject;
use crate::subject::code::Code;
use crate::{Error, Result};

/// It starts when it is first needed.
pub(in crate::generate) struct CheckWorker<'a> {
    job: &'a Job,
    pool: OnceCell<Pool>,
}

/// A version of the subject that was compiled into a temporary folder.
pub(in crate::generate) struct CompiledSubject {
    /// That folder, then the subject's class path.
    pub class_path: Vec<PathBuf>,
    pub folder: Scratch,
}

/// The agent's reading of `jacoco.exec` files.
#[derive(Deserialize)]
struct Recorded {
    probes: BTreeSet<usize>,
    /// Classes that were recorded in another version.
    stale: Vec<String>,
}

impl<'a> CheckWorker<'a> {
    pub fn new(job: &'a Job) -> Self {
        Self {
            job,
            pool: OnceCell::new(),
        }
    }

    /// A worker that has the classes of a comparison's new build in place of the job's.
    pub fn on_new_build(job: &'a Job, new: &NewBuild) -> Result<Self> {
        let mut launch = Role::Check.launch_for(job)?;
        launch.class_path = new.class_path.entries().to_vec();
        if let Some(kotlin) = &mut launch.kotlin {
            kotlin.friends.clone_from(&new.friends);
        }
        Ok(Self {
            job,
            pool: Pool::start(&launch, 1)?.into(),
        })
    }

    pub fn is_started(&self) -> bool {
        self.pool.get().is_some()
    }

    fn pool(&self) -> Result<&Pool> {
        if let Some(pool) = self.pool.get() {
            return Ok(pool);
        }
        let pool = Pool::start(&Role::Check.launch_for(self.job)?, 1)?;
        Ok(self.pool.get_or_init(|| pool))
    }

    fn pool_mut(&mut self) -> Result<&mut Pool> {
        self.pool()?;
        Ok(self.pool.get_mut().expect("the pool has just been started"))
    }

    pub fn checker(&self) -> Result<Checker<'_>> {
        self.pool().map(Checker::new)
    }

    /// Runs tests on the subject that `load_with_catalog` was last given.
    pub fn runner(&self) -> Result<&Pool> {
        self.pool()
    }

    /// Has the compiler warm up in the background.
    pub fn warm_up(&self) -> Result<()> {
        self.pool()?.tell(&Command::WarmUp)
    }

    pub fn load(&mut self, subject: &Subject) -> Result<Code> {
        self.pool_mut()?.load(subject, false)
    }

    pub fn load_with_catalog(&mut self, subject: &Subject, problem: &Problem) -> Result<()> {
        self.load(subject)?;
        self.pool_mut()?.define(&problem.catalog)
    }

    /// Compiles another version of the subject's source. The inner error is the compiler's.
    pub fn compile_subject(
        &self,
        subject: &Subject,
        source: &str,
    ) -> Result<std::result::Result<CompiledSubject, String>> {
        let classes = match self.checker()?.compile_subject(subject, source)? {
            Ok(classes) => classes,
            Err(error) => return Ok(Err(error)),
        };
        let write = || -> std::io::Result<Scratch> {
            let folder = Scratch::create()?;
            for (name, bytes) in &classes {
                let path = folder.path().join(name.replace('.', "/") + ".class");
                std::fs::create_dir_all(path.parent().unwrap_or(&path))?;
                std::fs::write(path, bytes)?;
            }
            Ok(folder)
        };
        let folder = write()
            .map_err(|it| Error::Failed(format!("cannot store a mutant's classes: {it}")))?;
        let class_path = [&[folder.path()], &self.job.module.class_path[..]].concat();
        Ok(Ok(CompiledSubject { class_path, folder }))
    }

    /// The first of some classes that is neither on the class path nor in the JDK.
    pub fn first_missing(&self, subject: &Subject, classes: Vec<String>) -> Result<Option<String>> {
        with_classes(subject, self.pool()?, |known| {
            classes.into_iter().find(|class| known.get(class).is_none())
        })
    }

    /// The probes of some classes that the project's own tests hit, according to JaCoCo's files.
    pub fn recorded_probes(
        &self,
        classes: &[String],
        files: &[PathBuf],
    ) -> Result<BTreeSet<usize>> {
        let Recorded { probes, stale } = self.pool()?.ask(&Command::Recorded { classes, files })?;
        match stale.first() {
            Some(class) => Err(Error::Failed(format!(
                "the recorded coverage is of another version of {class}\n  run the tests again, or leave out --jacoco-exec"
            ))),
            None => Ok(probes),
        }
    }

    /// The coverage that JaCoCo would report for these probes.
    pub fn coverage(
        &self,
        classes: &[String],
        probes: &BTreeSet<usize>,
    ) -> Result<Vec<ClassCoverage>> {
        self.pool()?.ask(&Command::Analyse { classes, probes })
    }
}
