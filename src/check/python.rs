//! The final check for Python: runs suites under the project's pytest, in several processes.

use std::cell::RefCell;
use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use serde::Deserialize;

use super::fault::LOST;
use super::rounds::{self, Results, test_id};
use super::{Attempt, Checker, Fault, TestClass, VerifiedSuite};
use crate::render::{Draft, Rendered};
use crate::runner::python::{Command, Launch, Pool, Suite, Surroundings};
use crate::subject::Subject;
use crate::subject::code::{Code, MutantId};
use crate::{Error, Result};

const PATIENCE: Duration = Duration::from_secs(15);

/// A worker that suites are run in. Each has a hash seed and a clock of its own.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Process {
    Measuring = 1,
    /// It has the code as it is, with no hook.
    Original,
    /// Every variable has a value.
    MadeUp,
    /// It has the user's variables, and importing may read the user's files.
    Real,
}

#[derive(Default, Deserialize)]
struct Answer {
    failures: Vec<Fault>,
    probes: BTreeSet<usize>,
    tests: BTreeMap<String, BTreeSet<usize>>,
    was_asked: bool,
    killed: BTreeSet<MutantId>,
}

/// How suites are run: in which process, order and world, and on which mutants afterwards.
#[derive(Clone, Copy)]
struct Round<'a>(Process, u32, u16, &'a [MutantId]);

pub(crate) struct Pytest {
    launch: Launch,
    workers: RefCell<Workers>,
}

/// They have imported the same modules.
#[derive(Default)]
struct Workers {
    imported: Vec<String>,
    measured: Vec<String>,
    /// None for a process in which made-up variables keep a module from being imported.
    started: BTreeMap<Process, Option<Pool>>,
    /// The `Code` of the one measured module.
    code: serde_json::Value,
}

impl Pytest {
    pub fn new(launch: &Launch) -> Self {
        Self {
            launch: Launch {
                runs_pytest: true,
                ..launch.clone()
            },
            workers: RefCell::default(),
        }
    }

    /// Imports a subject, and gives its goals.
    pub fn load(&self, subject: &Subject) -> Result<Code> {
        self.turn_to(&subject.classes, &subject.classes);
        self.with(Process::Measuring, |_| Ok(()))?;
        Code::deserialize(&self.workers.borrow().code)
            .map_err(|it| Error::Failed(format!("a worker's answer is unreadable: {it}")))
    }

    /// Ends the workers, unless they are for these modules.
    fn turn_to(&self, imported: &[String], measured: &[String]) {
        let mut workers = self.workers.borrow_mut();
        if workers.imported != imported || workers.measured != measured {
            *workers = Workers {
                imported: imported.into(),
                measured: measured.into(),
                ..Workers::default()
            };
        }
    }

    fn with<T>(
        &self,
        process: Process,
        work: impl FnOnce(&mut Pool) -> Result<T>,
    ) -> Result<Option<T>> {
        let Workers {
            imported,
            measured,
            started,
            code,
        } = &mut *self.workers.borrow_mut();
        let pool = match started.entry(process) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => {
                let surroundings = match process {
                    Process::MadeUp => Surroundings::MadeUp,
                    Process::Real => Surroundings::Real,
                    _ => Surroundings::Empty,
                };
                let mut pool = Pool::start(&self.launch.numbered(process as u16, surroundings), 1)?;
                let measured = if process == Process::Original {
                    &[]
                } else {
                    &measured[..]
                };
                place.insert(match (pool.load_all(imported, measured)?, process) {
                    (Ok(loaded), _) => {
                        if process == Process::Measuring { *code = loaded; }
                        Some(pool)
                    }
                    (Err(why), Process::MadeUp) if why.starts_with("importing it fails") => None,
                    (Err(why), Process::MadeUp) => return Err(Error::Failed(format!("where its variables are set, {why}"))),
                    // The cause could quote a secret.
                    (Err(_), Process::Real) => {
                        return Err(Error::Failed("with this machine's variables and files, importing it fails or does what the sandbox forbids".into()));
                    }
                    (Err(why), _) => return Err(Error::Failed(why)),
                })
            }
        };
        pool.as_mut().map(work).transpose()
    }

    fn run(
        &self,
        suites: &[(&dyn TestClass, &Rendered)],
        Round(process, order, world, mutants): Round,
    ) -> Result<Answer> {
        let suites: Vec<_> = suites
            .iter()
            .filter(|it| {
                !it.1.names.is_empty()
                    && (it.0.must_be_portable() || (process, world) == (Process::Measuring, 0))
            })
            .collect();
        if suites.is_empty() {
            return Ok(Answer::default());
        }
        let classes: Vec<_> = suites.iter().map(|it| it.0.class_name()).collect();
        let sources = suites
            .iter()
            .zip(&classes)
            .map(|((suite, file), class)| Suite {
                class,
                text: file.text.trim_start_matches('\u{feff}'),
                tests: &file.names,
                must_be_portable: suite.must_be_portable(),
            });
        let command = Command::Check {
            suites: sources.collect(),
            is_strict: order == 0,
            order,
            world,
            mutants,
        };
        let reply = self.with(process, |pool| {
            if !mutants.is_empty() {
                pool.load_mutants()?;
            }
            pool.ask_within::<std::result::Result<Answer, String>>(&command, PATIENCE)
        })?;
        let loss = match reply {
            None => return Ok(Answer::default()),
            Some(Ok(answer)) => return answer.map_err(Error::Failed),
            Some(Err(loss)) => loss,
        };
        // The worker numbers the tests in the order of their ids, and marks the one that it runs.
        let mut tests: Vec<_> = suites
            .iter()
            .zip(&classes)
            .flat_map(|(it, class)| it.1.names.iter().map(move |name| (class, name)))
            .collect();
        tests.sort_by_cached_key(|(class, name)| test_id(class, name));
        let Some(&(class, name)) = usize::try_from(loss.test).ok().and_then(|at| tests.get(at))
        else {
            return Err(loss.into());
        };
        let fault = Fault {
            class: class.clone(),
            method: Some(name.clone()),
            refused: Some(LOST.into()),
            ..Fault::default()
        };
        Ok(Answer {
            failures: vec![fault],
            ..Answer::default()
        })
    }

    fn run_alone(&self, suite: &dyn TestClass, mutants: &[MutantId]) -> Result<Answer> {
        self.turn_to(&suite.subject().classes, &suite.subject().classes);
        self.run(
            &[(suite, &suite.render())],
            Round(Process::Measuring, 0, 0, mutants),
        )
    }

    /// Measures each suite, and then runs them as other machines would.
    fn check(
        &self,
        suites: &mut [&mut dyn TestClass],
        others: &[Round],
    ) -> Result<Vec<VerifiedSuite>> {
        rounds::until_passing(suites, |suites| {
            let files: Vec<_> = suites.iter().map(|it| it.render()).collect();
            let all: Vec<(&dyn TestClass, _)> = suites.iter().map(|it| &**it).zip(&files).collect();
            let (mut results, mut was_asked) = (Results::default(), false);
            for &(suite, _) in &all {
                let answer = self.run_alone(suite, &[])?;
                was_asked |= answer.was_asked;
                results.faults.extend(answer.failures);
                results.probes.push(answer.probes);
                results.hits.extend(answer.tests);
            }
            let asking = [
                Round(Process::MadeUp, 0, 2, &[]),
                Round(Process::Real, 0, 0, &[]),
            ];
            for &round in others.iter().chain(asking.iter().filter(|_| was_asked)) {
                if results.faults.is_empty() {
                    results.faults = self.run(&all, round)?.failures;
                }
            }
            Ok(Results { files, ..results })
        })
    }
}

impl Checker for Pytest {
    fn verify(&self, suites: &mut [&mut dyn TestClass]) -> Result<Vec<VerifiedSuite>> {
        self.check(suites, &[Round(Process::Original, 1, 1, &[])])
    }

    fn rerun(&self, suites: &mut [&mut dyn TestClass]) -> Result<Vec<VerifiedSuite>> {
        self.check(suites, &[Round(Process::Measuring, 1, 1, &[])])
    }

    fn run_together(
        &self,
        suites: &mut [&mut dyn TestClass],
        measured: &Subject,
    ) -> Result<BTreeSet<usize>> {
        self.turn_to(
            &Vec::from_iter(suites.iter().map(|it| it.subject().name.clone())),
            &measured.classes,
        );
        let mut probes = BTreeSet::new();
        rounds::until_passing(suites, |suites| {
            let files: Vec<_> = suites.iter().map(|it| it.render()).collect();
            let all: Vec<(&dyn TestClass, _)> = suites.iter().map(|it| &**it).zip(&files).collect();
            let mut faults = Vec::new();
            for order in [2, 1, 0] {
                let answer = self.run(&all, Round(Process::Measuring, order, 0, &[]))?;
                faults.extend(answer.failures);
                probes = answer.probes;
            }
            Ok(Results {
                files,
                faults,
                ..Results::default()
            })
        })?;
        Ok(probes)
    }

    fn killed_by(
        &self,
        suite: &dyn TestClass,
        mutants: &[MutantId],
    ) -> Result<Option<BTreeSet<MutantId>>> {
        let answer = self.run_alone(suite, mutants)?;
        Ok(answer.failures.is_empty().then_some(answer.killed))
    }

    fn keep_failing(&self, draft: &mut Draft) -> Result<Vec<(String, String)>> {
        rounds::keep_failing(draft, |draft| {
            let answer = self.run_alone(draft, &[])?;
            let has_finished =
                !answer.tests.is_empty() || answer.failures.iter().all(|it| it.refused.is_none());
            Ok((answer.failures, has_finished))
        })
    }

    fn attempt(&self, draft: &mut Draft) -> Result<Attempt> {
        Ok(match self.run_alone(draft, &[])?.failures.pop() {
            None => Attempt::Passed,
            Some(fault) if fault.refused.as_deref() == Some(LOST) => Attempt::Hung,
            Some(fault) if fault.refused.is_some() || fault.is_compile_error() => Attempt::NotRun,
            Some(fault) => Attempt::Failed(fault.describe()),
        })
    }
}
