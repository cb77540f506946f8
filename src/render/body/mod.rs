//! Lays out one test method: its statements, and where the assertions go.

mod inlining;
mod naming;

use super::application::{self, STATIC, Staging};
use super::assertions::{ASSERTION, assertion_name};
use super::syntax::{self, Syntax};
use super::variables::Variables;
use super::{Assertions, Junit, Style};
use crate::catalog::{Catalog, Operation, ValueType};
use crate::runner::Value;
use crate::search::Problem;
use crate::source::Language;
use crate::suite::{Assertion, Scenario, TextPattern};
use crate::testcase::{Input, Statement};

/// A statement of source. It may span lines, and holds marks that the file resolves.
pub(super) struct Line {
    pub text: String,
    /// The number of the check that it makes, if it makes one.
    pub check: Option<usize>,
}

pub(super) struct Body<'a> {
    pub catalog: &'a Catalog,
    pub statements: &'a [Statement],
    pub junit: Junit,
    /// Spell out type arguments and casts, because the compiler could not infer them.
    pub explicit: bool,
    /// How to refer to each statement so far.
    pub expressions: Vec<String>,
    /// The arrays that are written as the separate arguments of a varargs call.
    pub spread: Vec<bool>,
    /// By statement: the list in which a stub notes the calls that it receives, if a check wants them.
    pub recorders: Vec<Option<String>>,
    pub scenario: &'a Scenario,
    pub problem: &'a Problem,
    /// The assertions are AssertJ's.
    pub is_fluent: bool,
    /// `assertThrows` gives the exception.
    pub gives_thrown: bool,
    /// The suite has the subject's mocks as fields.
    pub has_fixture: bool,
    pub staging: Staging,
    pub is_named: Vec<bool>,
    pub variables: Variables,
    pub lines: Vec<Line>,
    syntax: &'static dyn Syntax,
    uses: Vec<usize>,
}

pub(super) fn write(
    scenario: &Scenario,
    problem: &Problem,
    language: Language,
    style: &Style,
    explicit: bool,
    has_fixture: bool,
) -> Vec<Line> {
    let statements = &scenario.test.statements;
    let mut uses = scenario.test.use_counts();
    for check in &scenario.checks {
        // A value that an assertion mentions later needs a name.
        uses[check.statement] += 2 * usize::from(check.at_end);
        if let Some(TextPattern::Ends { start, end }) = &check.variation.pattern {
            uses[check.statement] += 2 * usize::from(!start.is_empty() && !end.is_empty());
        }
        if let Value::Same(earlier) = check.value {
            uses[earlier] += 2;
        }
    }
    for received in scenario.details.journals.values().flatten() {
        for argument in &received.arguments {
            // A result is named only for the sake of a check.
            if let &Value::Same(earlier) = argument
                && earlier < statements.len()
                && (earlier < scenario.focus
                    || scenario
                        .checks
                        .iter()
                        .any(|it| it.value == Value::Verified(received.method)))
            {
                uses[earlier] += 2;
            }
        }
    }
    let mut variables = Variables::reserving(language, scenario, &problem.catalog);
    let mut body = Body {
        catalog: &problem.catalog,
        statements,
        junit: style.junit,
        // Where the compiler cannot choose among AssertJ's overloads, JUnit's will do.
        is_fluent: style.assertions == Assertions::Assertj
            && language == Language::Java
            && !explicit,
        gives_thrown: !style.is_before_4_13,
        has_fixture,
        staging: Staging::new(&problem.catalog, &mut variables),
        explicit,
        expressions: Vec::new(),
        spread: vec![false; statements.len()],
        recorders: Vec::new(),
        problem,
        scenario,
        uses,
        is_named: vec![false; statements.len()],
        variables,
        syntax: syntax::of(language),
        lines: Vec::new(),
    };
    let restoring = body.save_settings();
    let saved = body.lines.len();
    (0..statements.len()).for_each(|position| body.add(position));
    for (number, check) in scenario
        .checks
        .iter()
        .enumerate()
        .filter(|(_, check)| check.at_end)
    {
        let recorder = body.recorders[check.statement].clone();
        body.add_check(
            number,
            check,
            &recorder.unwrap_or_else(|| body.expressions[check.statement].clone()),
        );
    }
    if !problem.catalog.policy.separates_act {
        body.separate_assertions(saved);
    }
    body.lines.pop_if(|it| it.text.is_empty());
    body.end_static_block();
    body.protect(saved, restoring);
    body.lines
}

pub(super) fn is_wrapped(scenario: &Scenario) -> bool {
    scenario.thrown.is_some() || (is_unchecked(scenario) && !scenario.returns_object)
}

pub(super) fn is_unchecked(scenario: &Scenario) -> bool {
    scenario
        .checks
        .iter()
        .all(|check| check.statement < scenario.focus && !check.at_end)
}

impl<'a> Body<'a> {
    pub fn operation(&self, position: usize) -> Option<&'a Operation> {
        self.statements[position]
            .operation()
            .map(|id| &self.catalog[id])
    }

    pub fn type_of(&self, position: usize) -> &'a ValueType {
        &self.catalog[self.statements[position].ty(self.catalog)]
    }

    fn add(&mut self, position: usize) {
        let statement = &self.statements[position];
        self.spread[position] = self.can_spread(position);
        self.add_recorder(position);
        if let Some(name) = self.add_lines(position) {
            self.is_named[position] = true;
            return self.expressions.push(name);
        }
        let is_act = position == self.scenario.focus && self.catalog.policy.separates_act;
        if is_act && self.lines.last().is_some_and(|it| !it.text.ends_with('{')) {
            self.push(String::new());
        }
        let expression = match self.scenario.details.values.get(&position) {
            Some(Value::Parsed(class, text)) => application::parsed(class, text),
            _ => self.syntax.expression(self, position),
        };
        let checks = self.scenario.checks.iter().enumerate();
        let check = checks
            .into_iter()
            .find(|(_, check)| check.statement == position && !check.at_end);
        let reference = if position == self.scenario.focus
            && (self.scenario.thrown.is_some() || is_unchecked(self.scenario))
        {
            self.add_outcome(&expression);
            String::new()
        } else if check.is_none() && self.is_inline(position, &expression) {
            expression
        } else if self.uses[position] > 0
            || (check.is_some() && self.syntax.needs_declaration(self, position))
        {
            self.declare(position, expression)
        } else {
            // Reading a field is not a statement in Java, and has no effect in a test.
            if check.is_none()
                && statement
                    .operation()
                    .is_some_and(|id| self.catalog[id].has_effect())
            {
                self.push(self.syntax.statement(&expression));
            }
            expression
        };
        if is_act
            && self
                .lines
                .last()
                .is_some_and(|it| !it.text.is_empty() && !is_assertion(it))
        {
            self.push(String::new());
        }
        if let Some((number, check)) = check {
            self.add_check(number, check, &reference);
        }
        self.expressions.push(reference);
    }

    fn add_recorder(&mut self, position: usize) {
        let is_wanted = self
            .scenario
            .checks
            .iter()
            .any(|it| it.statement == position && matches!(it.value, Value::Calls(..)));
        let name = is_wanted.then(|| self.variables.claim(&["calls".into()]));
        if let Some(name) = &name {
            self.push(self.syntax.recorder(name));
        }
        self.recorders.push(name);
    }

    pub fn add_outcome(&mut self, expression: &str) {
        let thrown = self.scenario.thrown.as_ref().map(|it| it.marked());
        let thrown = thrown.as_deref().filter(|_| !self.scenario.is_disabled());
        self.push(match thrown {
            None if self.scenario.returns_object && self.is_fluent => {
                self.asserting("assertNotNull", &[expression])
            }
            None if self.scenario.returns_object => self.syntax.statement(&format!(
                "{}({expression})",
                assertion_name("assertNotNull")
            )),
            _ => self.syntax.outcome(self, expression, thrown),
        });
    }

    fn add_check(&mut self, number: usize, check: &Assertion, actual: &str) {
        let text = self.syntax.assertion(self, check, actual);
        if !text.is_empty() {
            self.lines.push(Line {
                text,
                check: Some(number),
            });
        }
    }

    pub fn push(&mut self, text: String) {
        self.lines.push(Line { text, check: None });
    }

    /// The only statement that takes a value, and in which slot.
    pub fn sole_user(&self, position: usize) -> Option<(usize, usize)> {
        let slot_in = |user: usize| {
            self.statements[user]
                .inputs()
                .iter()
                .position(|it| *it == Input::of(position))
        };
        (position..self.statements.len())
            .find_map(|user| Some((user, slot_in(user)?)))
            .filter(|_| self.uses[position] == 1)
    }

    /// Puts a blank line between the set-up and the assertions that end the test.
    fn separate_assertions(&mut self, start: usize) {
        let first = self
            .lines
            .iter()
            .rposition(|line| !is_assertion(line))
            .map_or(0, |last| last + 1);
        if first > start && first < self.lines.len() {
            self.lines.insert(
                first,
                Line {
                    text: String::new(),
                    check: None,
                },
            );
        }
    }

    /// Reads the settings that the test will change, and returns the calls that put them back.
    fn save_settings(&mut self) -> Vec<String> {
        let mut restoring = Vec::new();
        for restorer in &self.scenario.restorers {
            let saved = restorer.getter().map(|getter| {
                let name = self.variables.claim(&["original".into()]);
                self.push(self.syntax.saving(self, restorer, getter, &name));
                name
            });
            restoring.push(format!(
                "    {}",
                self.syntax.restoring(self, restorer, saved)
            ));
        }
        restoring
    }

    pub fn indent_from(&mut self, start: usize) {
        for line in self.lines[start..]
            .iter_mut()
            .filter(|line| !line.text.is_empty())
        {
            line.text = format!("    {}", line.text.replace('\n', "\n    "));
        }
    }

    fn protect(&mut self, start: usize, restoring: Vec<String>) {
        if restoring.is_empty() {
            return;
        }
        self.indent_from(start);
        self.lines.insert(
            start,
            Line {
                text: "try {".into(),
                check: None,
            },
        );
        ["} finally {".into()]
            .into_iter()
            .chain(restoring)
            .chain(["}".into()])
            .for_each(|text| self.push(text));
    }
}

fn is_assertion(line: &Line) -> bool {
    line.text.starts_with(ASSERTION)
        || line
            .text
            .strip_prefix(STATIC)
            .is_some_and(|it| it.starts_with("assert"))
}
