//! The commands that have a worker compile some suites and run them.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use serde::Deserialize;

use crate::check::fault::LOST;
use crate::check::rounds::{Results, test_id};
use crate::check::{Attempt, Fault, TestClass};
use crate::render::Rendered;
use crate::runner::Marks;
use crate::runner::jvm::{Command, Hooks, Pool, Round, Situation, Source};
use crate::source::Language;
use crate::{Error, Result};

pub(super) const TIMEOUT: Duration = Duration::from_secs(15);
/// Without instrumentation, a loop makes billions of rounds in this time.
const ENDLESS: Duration = Duration::from_secs(4);
/// Before the first test, the worker analyses the classes that these suites measure.
const TIMEOUT_PER_SUITE: Duration = Duration::from_millis(100);

/// The compiler holds all that it is given in memory, so it gets about this many bytes at a time.
const MAX_SOURCE_BYTES: usize = 1 << 20;
/// The most constants to try as an answer of the machine. Each costs a run of the suites.
const MAX_CONSTANTS: usize = 48;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Answer {
    #[serde(alias = "errors")]
    failures: Vec<Fault>,
    probes: BTreeSet<usize>,
    tests: BTreeMap<String, BTreeSet<usize>>,
    has_threads: bool,
    was_asked: bool,
    constants: BTreeSet<String>,
    left_file_open: BTreeSet<String>,
}

/// Some suites as they were rendered at one moment, and what their runs have shown so far.
pub(super) struct Batch<'a> {
    pool: &'a Pool,
    pub classes: Vec<String>,
    pub files: Vec<Rendered>,
    languages: Vec<Language>,
    /// By suite: none of its tests writes static state.
    reads_only: Vec<bool>,
    /// The Java release to compile for.
    pub release: u32,
    /// A test took the worker down, and the compiled classes with it.
    is_lost: Cell<bool>,
    /// The probes of each test that was measured, by its id.
    hits: RefCell<BTreeMap<String, BTreeSet<usize>>>,
    has_threads: Cell<bool>,
    was_asked: Cell<bool>,
    constants: RefCell<BTreeSet<String>>,
    left_file_open: RefCell<BTreeSet<String>>,
}

impl<'a> Batch<'a> {
    pub fn new(pool: &'a Pool, suites: &[&dyn TestClass]) -> Self {
        Self {
            classes: suites.iter().map(|it| it.class_name()).collect(),
            files: suites.iter().map(|it| it.render()).collect(),
            languages: suites.iter().map(|it| it.subject().language).collect(),
            reads_only: Vec::from_iter(
                suites
                    .iter()
                    .map(|it| !it.may_mark(Marks::WROTE_STATIC | Marks::LEFT_CHANGED)),
            ),
            release: suites.first().map_or(0, |it| it.subject().release),
            is_lost: Cell::new(false),
            hits: RefCell::default(),
            has_threads: Cell::new(false),
            was_asked: Cell::new(false),
            constants: RefCell::default(),
            left_file_open: RefCell::default(),
            pool,
        }
    }

    /// The suites that have a test to check.
    pub fn all(&self) -> Vec<usize> {
        (0..self.files.len())
            .filter(|&at| !self.files[at].names.is_empty())
            .collect()
    }

    /// What the agent calls a test.
    pub fn id(&self, suite: usize, test: &str) -> String {
        test_id(&self.classes[suite], test)
    }

    /// What its runs have shown, besides their faults.
    pub fn results(&self) -> Results {
        Results {
            files: self.files.clone(),
            hits: self.hits.take(),
            left_file_open: self.left_file_open.take(),
            ..Results::default()
        }
    }

    pub fn is_lost(&self) -> bool {
        self.is_lost.get()
    }

    /// Whether a test has given work to another thread.
    pub fn has_threads(&self) -> bool {
        self.has_threads.get()
    }

    /// Whether a test has asked for a variable, a property or a file of the machine.
    pub fn was_asked(&self) -> bool {
        self.was_asked.get()
    }

    /// The constants that the code has compared a made-up variable or property with.
    pub fn constants(&self) -> Vec<String> {
        self.constants
            .borrow()
            .iter()
            .take(MAX_CONSTANTS)
            .cloned()
            .collect()
    }

    pub fn situation(&self) -> &'a Situation {
        &self.pool.situation
    }

    /// A run of some suites, `"together"` in one class loader or each test `"alone"`. `order` seeds
    /// the order of the tests, which is otherwise JUnit's. `world` numbers the made-up machine.
    pub fn round(
        &self,
        suites: &[usize],
        mode: &'static str,
        order: Option<u32>,
        world: u16,
    ) -> Round<'_> {
        Round {
            classes: suites.iter().map(|&at| self.classes[at].as_str()).collect(),
            only: suites
                .iter()
                .flat_map(|&at| self.files[at].names.iter().map(move |it| self.id(at, it)))
                .collect(),
            class_path: None,
            hooks: if mode == "alone" {
                Hooks::None
            } else {
                Hooks::World
            },
            reads_only: suites.iter().all(|&at| self.reads_only[at]),
            answer: None,
            situation: None,
            mode,
            order,
            world,
        }
    }

    pub fn compile(&self) -> Result<Vec<Fault>> {
        self.compile_changes(None)
    }

    /// Compiles the suites that differ from what an earlier batch compiled.
    pub fn compile_changes(&self, earlier: Option<&Self>) -> Result<Vec<Fault>> {
        let is_new = |&at: &usize| {
            earlier.is_none_or(|it| it.is_lost() || it.files[at].text != self.files[at].text)
        };
        let mut left = self.all().into_iter().filter(is_new).peekable();
        let mut faults = Vec::new();
        while left.peek().is_some() {
            let (mut sources, mut size) = (Vec::new(), 0);
            while let Some(at) = left.next_if(|_| size < MAX_SOURCE_BYTES) {
                let text = self.files[at].text.trim_start_matches('\u{feff}');
                size += text.len();
                sources.push(Source {
                    class: &self.classes[at],
                    text,
                    language: self.languages[at],
                });
            }
            faults.extend(
                self.pool
                    .ask::<Answer>(&Command::Compile {
                        release: self.release,
                        sources,
                    })?
                    .failures,
            );
        }
        match faults
            .iter()
            .find(|fault| !self.classes.contains(&fault.class))
        {
            Some(foreign) => Err(Error::Failed(format!(
                "the compiler failed: {}",
                foreign.describe()
            ))),
            None => Ok(faults),
        }
    }

    /// Runs the only test of the only suite, with no hooks.
    pub fn attempt(&self, situation: Option<&Situation>) -> Result<Attempt> {
        let command = Command::Check(Round {
            situation,
            ..self.round(&[0], "alone", Some(0), 0)
        });
        Ok(match self.pool.ask_within::<Answer>(&command, ENDLESS)? {
            Ok(mut answer) => match answer.failures.pop() {
                None => Attempt::Passed,
                Some(fault) if fault.refused.is_some() => Attempt::NotRun,
                Some(fault) => Attempt::Failed(fault.describe()),
            },
            Err(loss) if loss.test < 0 => Attempt::NotRun,
            Err(_) => Attempt::Hung,
        })
    }

    /// Adds a run's failures to `faults` and gives its probes. None if it took the worker down.
    pub fn run(
        &self,
        command: &Command,
        suites: &[usize],
        faults: &mut Vec<Fault>,
    ) -> Result<Option<BTreeSet<usize>>> {
        let timeout = TIMEOUT + TIMEOUT_PER_SUITE * suites.len() as u32;
        let loss = match self.pool.ask_within::<Answer>(command, timeout)? {
            Ok(answer) => {
                faults.extend(answer.failures);
                self.hits.borrow_mut().extend(answer.tests);
                self.has_threads
                    .set(self.has_threads() || answer.has_threads);
                self.was_asked.set(self.was_asked() || answer.was_asked);
                self.constants.borrow_mut().extend(answer.constants);
                self.left_file_open
                    .borrow_mut()
                    .extend(answer.left_file_open);
                return Ok(Some(answer.probes));
            }
            Err(loss) => loss,
        };
        self.is_lost.set(true);
        // The worker numbers the tests in the order of their ids, and marks the one that it runs.
        let tests = suites.iter().flat_map(|&at| {
            self.files[at]
                .names
                .iter()
                .chain(&self.files[at].others)
                .map(move |name| (at, name))
        });
        let mut tests: Vec<_> = tests.collect();
        tests.sort_by_cached_key(|(at, name)| self.id(*at, name));
        let Some(&(at, name)) = usize::try_from(loss.test).ok().and_then(|at| tests.get(at)) else {
            return Err(loss.into());
        };
        faults.push(Fault {
            class: self.classes[at].clone(),
            method: Some(name.clone()),
            refused: Some(LOST.into()),
            ..Fault::default()
        });
        Ok(None)
    }
}
