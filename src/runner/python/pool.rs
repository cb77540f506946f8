//! The workers of one Python subject, and what their agent can be asked besides running tests.

use std::collections::BTreeMap;
use std::ops::Deref;
use std::path::PathBuf;
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Launch, Surroundings};
use crate::catalog::Catalog;
use crate::catalog::python::{Plan, SeenResult};
use crate::runner::BuildId;
use crate::runner::workers::{self, users_variables};
use crate::subject::code::{Code, MutantId};
use crate::{Error, Result};

/// An agent's answer. Its error says why a module cannot be tested.
type Answer<T> = std::result::Result<T, String>;

#[derive(Serialize)]
#[serde(tag = "do", rename_all = "snake_case")]
pub(crate) enum Command<'a> {
    Open {
        path: &'a [PathBuf],
        roots: &'a [PathBuf],
        packages: &'a [String],
        world: u16,
        makes_up_variables: bool,
        variables: Option<BTreeMap<String, String>>,
        runs_pytest: bool,
    },
    /// Imports some modules. If one module is measured, it answers with that one's `Code`.
    Load {
        build: BuildId,
        roots: &'a [PathBuf],
        imported: &'a [String],
        measured: &'a [String],
    },
    /// Answers with the catalog, given what some operations were seen to return.
    Describe {
        results: &'a BTreeMap<String, SeenResult>,
        avoids_private: bool,
    },
    /// Answers with the tests in a source or, without one, with the examples in docstrings.
    Read { source: Option<&'a str> },
    Define {
        build: BuildId,
        plans: Vec<&'a Plan>,
    },
    /// Answers with the `Code` that has the subject's mutants.
    Mutate,
    /// Runs suites under pytest, and then again on each of some mutants.
    Check {
        suites: Vec<Suite<'a>>,
        /// 0 is as written, 1 is reversed, and any other number seeds a shuffle.
        order: u32,
        world: u16,
        /// Even caches are emptied between tests.
        is_strict: bool,
        mutants: &'a [MutantId],
    },
    /// Answers with the goals of each measured module.
    LayOut,
}

#[derive(Serialize)]
pub(crate) struct Suite<'a> {
    pub class: &'a str,
    pub text: &'a str,
    /// The tests to run.
    pub tests: &'a [String],
    pub must_be_portable: bool,
}

pub(crate) struct Pool {
    workers: workers::Pool,
    roots: Vec<PathBuf>,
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
            path: &launch.interpreter.path,
            roots: &launch.roots,
            packages: &launch.packages,
            world: launch.number,
            makes_up_variables: launch.surroundings == Surroundings::MadeUp,
            variables: (launch.surroundings == Surroundings::Real).then(users_variables),
            runs_pytest: launch.runs_pytest,
        };
        Ok(Self {
            workers: workers::Pool::start(Arc::new(launch.clone()), count, &open)?,
            roots: launch.roots.clone(),
        })
    }

    /// Imports one module with its probes.
    pub fn load(&mut self, module: &str) -> Result<Code> {
        self.load_after(1, BuildId::Current, &self.roots.clone(), module)
    }

    /// Imports some modules for written tests to run on. The inner error says why that failed.
    pub fn load_all(
        &mut self,
        imported: &[String],
        measured: &[String],
    ) -> Result<Answer<serde_json::Value>> {
        let (build, roots) = (BuildId::Current, &self.roots);
        self.workers.set_up(
            1,
            &Command::Load {
                build,
                roots,
                imported,
                measured,
            },
        )
    }

    /// Tells every worker what the statements of the tests to come refer to.
    pub fn define(&mut self, catalog: &Arc<Catalog>) -> Result<()> {
        self.workers.catalog = catalog.clone();
        self.define_after(2, BuildId::Current)
    }

    pub fn load_mutants(&mut self) -> Result<Code> {
        self.set_up(
            if self.catalog.targets.is_empty() {
                2
            } else {
                3
            },
            &Command::Mutate,
        )
    }

    /// Has every worker hold another version of the module beside the first, for the same tests.
    pub fn load_beside(&mut self, module: &str, roots: &[PathBuf]) -> Result<Code> {
        let code = self.load_after(3, BuildId::Other, roots, module)?;
        self.define_after(4, BuildId::Other).map(|()| code)
    }

    /// Asks the first worker.
    pub fn query<T: DeserializeOwned>(&self, command: &Command) -> Result<T> {
        self.ask::<Answer<T>>(command)?.map_err(Error::Failed)
    }

    fn load_after(
        &mut self,
        kept: usize,
        build: BuildId,
        roots: &[PathBuf],
        module: &str,
    ) -> Result<Code> {
        let modules = &[module.to_owned()];
        let (imported, measured) = (modules, modules);
        let code: Code = self.set_up(
            kept,
            &Command::Load {
                build,
                roots,
                imported,
                measured,
            },
        )?;
        self.workers.probes[build as usize] = code.probes;
        Ok(code)
    }

    fn define_after(&mut self, kept: usize, build: BuildId) -> Result<()> {
        let catalog = self.catalog.clone();
        let plans = catalog
            .operation_ids()
            .filter_map(|id| catalog[id].python.as_deref());
        self.set_up(
            kept,
            &Command::Define {
                build,
                plans: plans.collect(),
            },
        )
    }

    fn set_up<T: DeserializeOwned>(&mut self, kept: usize, command: &Command) -> Result<T> {
        self.workers
            .set_up::<Answer<T>>(kept, command)?
            .map_err(Error::Failed)
    }
}
