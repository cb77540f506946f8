//! The backend for Python.

mod coverage;
mod problem;
mod seeds;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Instant;

use super::backend::{Backend, CompiledSubject};
use super::state::{ClassState, RunContext};
use super::store::{digest, digest_of_files};
use crate::catalog::python::hints;
use crate::check::Checker;
use crate::check::python::Pytest;
use crate::plan::{Job, NewBuild};
use crate::project::python::{Interpreter, path_of};
use crate::project::text::{files_in, read_lenient};
use crate::render::{Draft, Style};
use crate::report::{Calls, ClassCoverage, ModuleSettings, SeedOrigin};
use crate::runner::python::{Launch, Pool, Processes, Surroundings};
use crate::runner::{Cutoff, Runner, Scratch};
use crate::search::Problem;
use crate::subject::Subject;
use crate::subject::code::Code;
use crate::suite::Scenario;
use crate::{Error, Result, llm, paths};

pub(super) struct Python<'a> {
    job: &'a Job,
    launch: Launch,
    workers: usize,
    search: Option<Pool>,
    second_runner: Option<Processes>,
    pytest: Pytest,
}

/// How the workers of a module are started, before any is given a number of its own.
pub(crate) fn launch(
    module: &ModuleSettings,
    interpreter: &Interpreter,
    kernel_sandbox: bool,
) -> Launch {
    Launch {
        interpreter: interpreter.clone(),
        roots: module.class_path.clone(),
        packages: module
            .python
            .iter()
            .flat_map(|it| it.packages.clone())
            .collect(),
        kernel_sandbox,
        cutoff: Cutoff::default(),
        number: 0,
        surroundings: Surroundings::Empty,
        runs_pytest: false,
    }
}

impl<'a> Python<'a> {
    pub fn new(job: &'a Job, interpreter: &Interpreter, workers: usize) -> Self {
        let launch = launch(&job.module, interpreter, job.kernel_sandbox);
        Self {
            pytest: Pytest::new(&launch),
            search: None,
            second_runner: None,
            job,
            launch,
            workers,
        }
    }

    fn search(&self) -> Result<&Pool> {
        self.search.as_ref().ok_or_else(not_loaded)
    }

    fn search_mut(&mut self) -> Result<&mut Pool> {
        self.search.as_mut().ok_or_else(not_loaded)
    }
}

fn not_loaded() -> Error {
    Error::Failed("no module has been imported".into())
}

impl Backend for Python<'_> {
    fn load(&mut self, subject: &Subject) -> Result<Problem> {
        self.end_search();
        let pool = self.search.insert(Pool::start(&self.launch, self.workers)?);
        problem::prepare(subject, pool, self.job)
    }

    fn load_mutants(&mut self, _: &Subject) -> Result<Code> {
        self.search_mut()?.load_mutants()
    }

    fn runner(&self) -> Result<&dyn Runner> {
        Ok(&**self.search()?)
    }

    fn load_for_check(&mut self, subject: &Subject) -> Result<Code> {
        self.pytest.load(subject)
    }

    fn load_second_runner(&mut self, subject: &Subject, problem: &Problem) -> Result<()> {
        self.second_runner = Some(Processes::new(
            &self.launch,
            &subject.name,
            &problem.catalog,
        ));
        Ok(())
    }

    fn second_runner(&self) -> Result<&dyn Runner> {
        Ok(self.second_runner.as_ref().ok_or_else(not_loaded)?)
    }

    fn draft(
        &self,
        subject: Subject,
        problem: Problem,
        scenarios: Vec<Scenario>,
        style: &Style,
    ) -> Result<Draft> {
        Ok(Draft::new(
            subject,
            problem,
            scenarios,
            style.clone(),
            Vec::new(),
        ))
    }

    fn checker(&self) -> Result<&dyn Checker> {
        Ok(&self.pytest)
    }

    fn coverage(&self, subject: &Subject, probes: &BTreeSet<usize>) -> Result<Vec<ClassCoverage>> {
        coverage::of(&self.launch, &subject.classes, probes)
    }

    fn world_digest(&self) -> u64 {
        let Launch {
            interpreter,
            roots,
            packages,
            ..
        } = &self.launch;
        let places = roots.iter().flat_map(|root| {
            packages
                .iter()
                .flat_map(|it| [root.join(it), root.join(it).with_extension("py")])
        });
        let mut files: Vec<_> = places
            .flat_map(|it| files_in(&it).unwrap_or_default())
            .collect();
        files.retain(|it| {
            it.extension() != Some("pyc".as_ref()) && !it.starts_with(&self.job.module.out)
        });
        // The name of a distribution's folder has its version.
        let installed = interpreter
            .path
            .iter()
            .flat_map(|it| paths::entries(it))
            .filter(|it| it.extension() == Some("dist-info".as_ref()));
        digest(&(
            digest_of_files(&files),
            BTreeSet::from_iter(installed),
            interpreter.version,
        ))
    }

    fn load_other_build(&mut self, subject: &Subject, paths: &[PathBuf]) -> Result<Code> {
        self.search_mut()?.load_beside(&subject.name, paths)
    }

    fn load_new_build(&mut self, subject: &Subject, new: &NewBuild) -> Result<Code> {
        self.load_other_build(subject, new.class_path.entries())
            .map_err(|error| match error {
                Error::Failed(why) => Error::Failed(format!("in the new version, {why}")),
                usage => usage,
            })
    }

    fn rebase(&self, problem: &Problem, code: Code, _: &Subject) -> Result<Problem> {
        Ok(Problem {
            hints: hints(&problem.catalog, &code),
            catalog: problem.catalog.clone(),
            code: code.into(),
        })
    }

    fn new_build_checker(&self, new: &NewBuild) -> Result<Box<dyn Checker>> {
        Ok(Box::new(Pytest::new(&Launch {
            roots: new.class_path.entries().to_vec(),
            ..self.launch.clone()
        })))
    }

    fn introduce_to_model(&mut self, class: &ClassState, _: &Style) -> llm::Context {
        let source =
            path_of(&class.subject.name, &self.launch.roots).and_then(|it| read_lenient(&it).ok());
        llm::Context::of_python(
            &class.subject,
            &class.problem,
            &self.launch.interpreter.release(),
            source.as_deref(),
        )
    }

    fn read_reply(
        &mut self,
        context: RunContext,
        class: &mut ClassState,
        origin: SeedOrigin,
        text: &str,
        code: &str,
    ) -> Result<Vec<String>> {
        let source = if code.is_empty() { text } else { code };
        seeds::read(self.search()?, context, class, Some(source), origin)?;
        Ok(Vec::new())
    }

    fn compile_subject(
        &self,
        subject: &Subject,
        source: &str,
    ) -> Result<std::result::Result<CompiledSubject, String>> {
        let folder = Scratch::create()
            .map_err(|it| Error::Failed(format!("cannot store a mutant: {it}")))?;
        let roots = &self.launch.roots;
        let own = path_of(&subject.name, roots).unwrap_or_default();
        let relative = roots
            .iter()
            .find_map(|root| own.strip_prefix(root).ok())
            .unwrap_or(&own);
        paths::write(&folder.path().join(relative), source.as_bytes())?;
        let paths = [&[folder.path()], &roots[..]].concat();
        // Only importing it shows whether it can be used.
        let mut pool = Pool::start(
            &Launch {
                roots: paths.clone(),
                ..self.launch.clone()
            },
            1,
        )?;
        Ok(pool
            .load_all(&subject.classes, &subject.classes)?
            .map(|_| CompiledSubject { paths, folder }))
    }

    fn set_cutoff(&self, moment: Option<Instant>) {
        self.launch.cutoff.set(moment);
    }

    fn end_search(&mut self) {
        (self.search, self.second_runner) = (None, None);
    }

    fn read_seed_tests(&mut self, context: RunContext, class: &mut ClassState) -> Result<()> {
        seeds::read_given(&self.job.seeds.test_paths, self.search()?, context, class)
    }

    fn local_paths(&self) -> BTreeSet<String> {
        let Launch {
            roots, interpreter, ..
        } = &self.launch;
        let all = roots
            .iter()
            .chain(&interpreter.path)
            .filter(|it| it.components().count() > 2);
        all.map(|it| paths::text(it)).collect()
    }

    fn calls(&self, _: &Subject, code: &Code) -> Result<Calls> {
        let callers = code
            .methods
            .iter()
            .filter(|it| !it.calls.is_empty() && !it.is_initialiser());
        Ok(callers
            .map(|it| {
                (
                    it.key(),
                    it.calls
                        .iter()
                        .map(|(owner, name, rest)| format!("{owner}.{name}{rest}"))
                        .collect(),
                )
            })
            .collect())
    }

    fn missing_subject(&self, relative: &Path) -> Option<String> {
        let text = read_lenient(&self.job.module.out.join(relative)).ok()?;
        let module = text
            .split_once("\"\"\"Regression tests of ")?
            .1
            .split_once(".\"\"\"")?
            .0;
        let Launch {
            roots, packages, ..
        } = &self.launch;
        let is_own = packages
            .iter()
            .any(|it| module.split('.').next() == Some(it));
        (is_own && path_of(module, roots).is_none()).then(|| module.into())
    }
}

/// Starts a worker as a job would, to see whether the interpreter and the sandbox work.
pub(crate) fn check_environment(job: &Job, interpreter: &Interpreter) -> Result<()> {
    let mut pool = Pool::start(&launch(&job.module, interpreter, job.kernel_sandbox), 1)?;
    pool.load_all(&[], &[])?.map(drop).map_err(Error::Failed)
}
