//! A scenario: a test with its assertions, and all else that writing it depends on.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use super::{Path, Variation};
use crate::catalog::{Catalog, OperationId};
use crate::goals::{Difference, differences};
use crate::java::source::ClassName;
use crate::runner::{Aspect, Ending, Isolation, Marks, Observation, Received, Value};
use crate::subject::code::MutantId;
use crate::testcase::{Statement, Test};

/// A test as it will be written.
#[derive(Clone, Debug)]
pub(crate) struct Scenario {
    /// The body, then the calls that only inspect the state that it left.
    pub test: Test,
    /// The position of the body's last statement, which is what the test is about.
    pub focus: usize,
    /// The spelling of the exception that the focus throws.
    pub thrown: Option<ClassName>,
    /// A subclass of that exception is to fail the test too.
    pub expects_exact_class: bool,
    pub checks: Vec<Assertion>,
    /// The focus gives something other than null, which is asserted if nothing else can be.
    pub returns_object: bool,
    /// The inspecting calls show something that the focus changed, not something that it kept.
    pub changes_state: bool,
    /// Whether the first of them shows more or less than before the focus.
    pub trend: Option<Ordering>,
    /// What the first of them shows was not there before the focus.
    pub shows_addition: bool,
    pub path: Path,
    pub restorers: Vec<Restorer>,
    /// The statements whose values the test closes at its end.
    pub resources: Vec<usize>,
    /// A file in its folder is open at its end even so, since the subject does not close it.
    pub leaves_file_open: bool,
    /// The statements after which the test waits for Swing's events.
    pub posting_events: Vec<usize>,
    /// Everything that it depended on when it was observed.
    pub marks: Marks,
    /// The suite would cover less without it.
    pub is_for_coverage: bool,
    /// The mutants that it is relied on to kill, each with the assertions that do. No assertion is needed
    /// where the mutant throws or loops.
    pub kills: Vec<(MutantId, Vec<usize>)>,
    pub bug: Option<Bug>,
    pub details: Details,
}

/// What was seen of a test, which its source depends on.
#[derive(Clone, Debug, Default)]
pub(crate) struct Details {
    /// By statement: what its mocks received. A count of zero stands for one that varies.
    pub journals: BTreeMap<usize, Vec<Received>>,
    /// By statement: the date or the amount that it makes.
    pub values: BTreeMap<usize, Value>,
    /// The message of the exception.
    pub message: Option<Vec<u16>>,
    pub message_variation: Variation,
    pub isolation: Vec<Isolation>,
    /// By statement, method, call and position: the texts among the arguments that have varied.
    pub variations: BTreeMap<[usize; 4], Variation>,
}

impl Details {
    pub fn received(&self, statement: usize, method: usize) -> Option<&Received> {
        self.journals
            .get(&statement)?
            .iter()
            .find(|it| it.method == method)
    }
}

/// Says that a test shows a likely bug.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Bug {
    /// Plain words, safe in a comment and in a string.
    pub label: String,
    pub line: u32,
    /// The test expects no crash, and so cannot pass until the bug is fixed.
    pub is_disabled: bool,
}

/// How much a test needs an assertion.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Need {
    /// It states what the test is about.
    Always,
    /// It is kept if the run has no mutants to choose assertions by.
    Usual,
    /// It is worth having only if it kills a mutant.
    Spare,
}

/// One assertion.
#[derive(Clone, Debug)]
pub(crate) struct Assertion {
    pub statement: usize,
    pub value: Value,
    /// It is about the statement's value at the end, such as an array that a call filled.
    pub at_end: bool,
    pub need: Need,
    pub variation: Variation,
}

impl Assertion {
    pub fn result(statement: usize, value: Value, need: Need) -> Self {
        Self {
            statement,
            value,
            at_end: false,
            need,
            variation: Variation::default(),
        }
    }

    /// Whether it checks what the call at `focus` did, and not a step of the set-up.
    pub fn is_about(&self, focus: usize) -> bool {
        self.statement >= focus || self.at_end
    }

    /// Whether it compares two numbers of the test's, and they are equal in a run.
    pub(super) fn finds_equal_numbers(&self, run: &Observation) -> bool {
        let result = |at: usize| run.results.get(at).map(|it| &it.1);
        let own = result(self.statement).filter(|it| matches!(it, Value::Primitive(..)));
        matches!(self.value, Value::Same(earlier) if own.is_some() && own == result(earlier))
    }

    /// Takes in what the statement gave in another world. Tells whether the assertion can be kept.
    pub(super) fn admit(&mut self, value: &Value, may_use_ends: bool) -> bool {
        match (&mut self.value, value) {
            (Value::Response(facts), Value::Response(others)) => {
                facts.retain(|it| it.holds_among(others));
                facts.iter().any(|it| it.aspect == Aspect::Status)
            }
            (Value::Text(text), Value::Text(variant)) => {
                self.variation.admit(text, variant, may_use_ends)
            }
            _ => *value == self.value,
        }
    }

    /// Whether the assertion fails on a result that differs from the one it was made for.
    fn rejects(&self, run: &Observation) -> bool {
        match (&self.variation.pattern, run.results.get(self.statement)) {
            (Some(pattern), Some((_, Value::Text(text)))) => pattern.rejects(text),
            _ => !self.finds_equal_numbers(run),
        }
    }
}

/// A call that puts a static setting back.
#[derive(Clone, Debug)]
pub(crate) struct Restorer {
    pub setter: OperationId,
    /// Reads the static field whose object the setter and the getter are called on.
    pub constant: Option<OperationId>,
    /// A literal, or a getter's call that is made before the test. None for a call such as `clear()`.
    pub value: Option<Statement>,
}

impl Restorer {
    pub fn getter(&self) -> Option<OperationId> {
        self.value.as_ref()?.operation()
    }
}

impl Scenario {
    /// A test that is about its last statement, and checks nothing yet.
    pub fn new(test: Test) -> Self {
        Self {
            focus: test.len() - 1,
            thrown: None,
            expects_exact_class: false,
            checks: Vec::new(),
            returns_object: false,
            changes_state: false,
            trend: None,
            shows_addition: false,
            path: Path::default(),
            restorers: Vec::new(),
            resources: Vec::new(),
            leaves_file_open: false,
            posting_events: Vec::new(),
            marks: Marks::default(),
            is_for_coverage: false,
            kills: Vec::new(),
            bug: None,
            details: Details::default(),
            test,
        }
    }

    /// Whether it changes, if only for a while, what a test on another thread could see.
    pub fn changes_shared_state(&self) -> bool {
        self.marks.has_any(Marks::WROTE_STATIC | Marks::LEAKS)
    }

    pub(super) fn has_main_assertion(&self) -> bool {
        self.checks
            .iter()
            .any(|it| it.need == Need::Always && it.is_about(self.focus))
    }

    pub fn asserts_message(&self) -> bool {
        self.checks.iter().any(|it| it.value == Value::Message)
    }

    pub fn is_disabled(&self) -> bool {
        self.bug.as_ref().is_some_and(|it| it.is_disabled)
    }

    /// The assertions of which any one fails, in a run on other code. Empty if the test fails whatever it
    /// checks, and None if it passes.
    pub fn failing_assertions(
        &self,
        catalog: &Catalog,
        seen: &Observation,
        other: &Observation,
    ) -> Option<Vec<usize>> {
        let differences = differences(&self.test, catalog, seen, other);
        if differences
            .iter()
            .any(|it| matches!(*it, Difference::Outcome(at) if at <= self.focus))
        {
            return Some(Vec::new());
        }
        let fails = |&number: &usize| {
            let Assertion {
                statement,
                at_end,
                ref value,
                ..
            } = self.checks[number];
            if *value == Value::Message {
                return other.ending == Ending::Threw && other.message != seen.message;
            }
            differences.iter().any(|difference| match *difference {
                Difference::Result(at) => {
                    at == statement && !at_end && self.checks[number].rejects(other)
                }
                Difference::Outcome(at) => at == statement && !at_end,
                Difference::Final(at) => at == statement && at_end,
                Difference::Received {
                    statement: at,
                    method,
                    ..
                } => at == statement && *value == Value::Verified(method),
            })
        };
        Some((0..self.checks.len()).filter(fails).collect::<Vec<_>>()).filter(|it| !it.is_empty())
    }

    /// Removes every assertion of a text that contains this one.
    pub fn forget(&mut self, text: &str) {
        self.retain_assertions(|_, assertion| !assertion.value.mentions(text));
        let Details {
            journals, message, ..
        } = &mut self.details;
        message.take_if(|message| String::from_utf16_lossy(message).contains(text));
        let arguments = journals
            .values_mut()
            .flatten()
            .flat_map(|it| it.calls.iter_mut().flatten());
        for argument in arguments.filter(|argument| argument.mentions(text)) {
            *argument = Value::Unknown;
        }
    }

    /// Keeps some assertions, and the inspecting calls that those need.
    pub fn retain_assertions(&mut self, mut keep: impl FnMut(usize, &Assertion) -> bool) {
        let kept: Vec<_> = (0..self.checks.len())
            .filter(|&it| keep(it, &self.checks[it]))
            .collect();
        self.checks = kept.iter().map(|&it| self.checks[it].clone()).collect();
        self.kills.retain_mut(|(_, checks)| {
            let needs_none = checks.is_empty();
            *checks = checks
                .iter()
                .filter_map(|it| kept.binary_search(it).ok())
                .collect();
            needs_none || !checks.is_empty()
        });
        for position in (self.focus + 1..self.test.len()).rev() {
            if self
                .checks
                .iter()
                .all(|assertion| assertion.statement != position)
                && self.test.use_counts()[position] == 0
            {
                self.test.remove(|at| at == position);
                self.checks.iter_mut().for_each(|assertion| {
                    assertion.statement -= usize::from(assertion.statement > position)
                });
            }
        }
    }
}
