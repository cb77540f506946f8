//! The workers for the JVM, and the commands that set them up for a subject.

use std::ops::Deref;
use std::sync::Arc;

use super::{Build, Command, Launch, Situation, embedded};
use crate::Result;
use crate::catalog::Catalog;
use crate::runner::{BuildId, Trace, workers};
use crate::subject::Subject;
use crate::subject::code::Code;
use crate::testcase::Test;

pub(crate) struct Pool {
    pub situation: Arc<Situation>,
    /// The JDK's internal packages that tests are compiled against.
    pub exports: Vec<String>,
    workers: workers::Pool,
}

impl Deref for Pool {
    type Target = workers::Pool;

    fn deref(&self) -> &workers::Pool {
        &self.workers
    }
}

impl Pool {
    /// Starts the workers, without waiting for them.
    pub fn start(launch: &Launch, count: usize) -> Result<Self> {
        let open = Command::Open {
            class_path: &launch.class_path,
            junit: embedded::junit_jar()?,
            environment: &launch.environment,
            java: &launch.java,
            kotlin: launch.kotlin.as_ref(),
        };
        Ok(Self {
            situation: launch.situation.clone(),
            exports: launch.java.exported_packages(),
            workers: workers::Pool::start(Arc::new(launch.clone()), count, &open)?,
        })
    }

    /// Has every worker instrument a subject, in place of the one before.
    pub fn load(&mut self, subject: &Subject, distances: bool) -> Result<Code> {
        self.load_after(1, Build::new(subject, distances))
    }

    /// Tells every worker what the statements of the tests to come refer to.
    pub fn define(&mut self, catalog: &Arc<Catalog>) -> Result<()> {
        self.workers.catalog = catalog.clone();
        self.define_after(2, BuildId::Current)
    }

    /// Has every worker hold a second build beside the current one, for the same tests.
    pub fn load_beside(&mut self, build: Build) -> Result<Code> {
        let id = build.build;
        let code = self.load_after(3, build)?;
        self.define_after(4, id).map(|()| code)
    }

    fn load_after(&mut self, kept: usize, build: Build) -> Result<Code> {
        let id = build.build;
        let code: Code = self.workers.set_up(kept, &Command::Load(build))?;
        self.workers.probes[id as usize] = code.probes;
        Ok(code)
    }

    fn define_after(&mut self, kept: usize, build: BuildId) -> Result<()> {
        let catalog = self.catalog.clone();
        let (first, members) = (0, &catalog.members);
        self.workers.set_up(
            kept,
            &Command::Define {
                build,
                first,
                members,
            },
        )
    }

    /// Runs a test of a catalog that is still growing. `defined` counts the members that the first
    /// worker knows. The grown catalog must be defined before any other batch uses it.
    pub fn observe(
        &self,
        catalog: &Catalog,
        defined: &mut usize,
        test: &Test,
        steps: u32,
    ) -> Result<Trace> {
        let first = std::mem::replace(defined, catalog.members.len());
        if first < *defined {
            self.ask::<()>(&Command::Define {
                build: BuildId::Current,
                first,
                members: &catalog.members[first..],
            })?;
        }
        Ok(self
            .workers
            .observe(catalog, test, steps)?
            .unwrap_or_else(|| {
                *defined = self.catalog.members.len();
                Trace::lost(0, None)
            }))
    }
}
