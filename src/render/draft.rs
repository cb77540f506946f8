//! A suite that has yet to pass the final check, which changes it and has it written again.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::dialect::Dialect;
use super::fixture::Fixture;
use super::java::Java;
use super::kotlin::Kotlin;
use super::print::{Document, INDENT, Namespace};
use super::purpose::{self, CONSTRUCTOR, Purpose, Rationale};
use super::rendered::Rendered;
use super::tree::Member;
use super::usage::{Options, Usage};
use super::{Junit, Style, body, class, file};
use crate::search::Problem;
use crate::source::Language;
use crate::subject::Subject;
use crate::subject::code::MutantId;
use crate::suite::Scenario;

pub(crate) struct Draft {
    pub subject: Subject,
    pub problem: Problem,
    pub tests: Vec<Entry>,
    /// Each test makes its own mocks and subject, because the class that it joins has another set-up.
    pub is_standalone: bool,
    /// The mutants that the tests of that class are known to kill.
    pub killed_by_host: BTreeSet<MutantId>,
    style: Style,
    neighbours: Vec<String>,
    /// The compiler's warnings about the fields and the set-up that the tests share.
    suppressed: BTreeSet<String>,
}

pub(crate) struct Entry {
    pub scenario: Scenario,
    /// Write out type arguments and casts, because the compiler could not infer them.
    pub explicit: bool,
    /// The compiler's warnings that this test cannot avoid.
    suppressed: BTreeSet<String>,
}

impl Draft {
    /// `neighbours` are the simple names of the classes in the test's package.
    pub fn new(
        subject: Subject,
        problem: Problem,
        mut scenarios: Vec<Scenario>,
        style: Style,
        neighbours: Vec<String>,
    ) -> Self {
        // Tests are grouped by method, in the subject's own order, with the ordinary cases first.
        scenarios.sort_by_cached_key(|scenario| {
            let method = purpose::method(scenario, &problem);
            let position = problem.code.methods.iter().position(|it| it.name == method);
            (
                method != CONSTRUCTOR,
                position.unwrap_or(usize::MAX),
                method,
                scenario.thrown.is_some(),
                scenario.focus,
            )
        });
        let entry = |scenario| Entry {
            scenario,
            explicit: false,
            suppressed: BTreeSet::new(),
        };
        Self {
            subject,
            problem,
            tests: scenarios.into_iter().map(entry).collect(),
            is_standalone: false,
            killed_by_host: BTreeSet::new(),
            style,
            neighbours,
            suppressed: BTreeSet::new(),
        }
    }

    /// Where a subject's suite goes, below the root of the test sources.
    pub fn path(subject: &Subject) -> PathBuf {
        file::path_of(
            &file::qualified(subject, &file::simple_name(subject)),
            subject.language,
        )
    }

    pub fn scenarios(&self) -> impl Iterator<Item = &Scenario> {
        self.tests.iter().map(|it| &it.scenario)
    }

    /// The mutants that some test kills.
    pub fn killed(&self) -> BTreeSet<MutantId> {
        let kills = self.scenarios().flat_map(|it| &it.kills);
        &kills.map(|it| it.0).collect() | &self.killed_by_host
    }

    /// One for each test.
    pub fn rationales(&self) -> Vec<Rationale> {
        self.purposes().iter().map(Purpose::rationale).collect()
    }

    fn purposes(&self) -> Vec<Purpose> {
        purpose::purposes(&Vec::from_iter(self.scenarios()), &self.problem)
    }

    /// Silences one of the compiler's warnings on a test or, without one, on the class. Tells whether
    /// that is new, in which case the draft is worth compiling again.
    pub fn suppress_warning(&mut self, test: Option<usize>, lint: &str) -> bool {
        match test.and_then(|it| self.tests.get_mut(it)) {
            Some(entry) => entry.suppressed.insert(lint.into()),
            None => self.suppressed.insert(lint.into()),
        }
    }

    pub fn source(&self) -> Rendered {
        let dialect = dialect(self.subject.language);
        let has_fixture = !self.is_standalone;
        let names: Vec<_> = self.purposes().iter().map(Purpose::name).collect();
        let tests = self.tests.iter().enumerate().map(|(number, entry)| {
            let options = Options {
                style: &self.style,
                explicit: entry.explicit,
                has_fixture,
            };
            let usage = Usage::new(&entry.scenario, &self.problem, options);
            Member::Test(
                number,
                class::test(&names[number], &usage, &entry.suppressed, dialect),
            )
        });
        let fixture = Fixture::new(
            &self.subject,
            has_fixture.then_some(&self.problem),
            self.style.junit,
        );
        let name = file::simple_name(&self.subject);
        let class = class::class(
            name,
            fixture,
            tests.collect(),
            &self.suppressed,
            &self.style,
            dialect,
        );
        let lines = dialect.printer().file(&class, &self.namespace(&class.name));
        Rendered::new(lines, names)
    }

    /// The source of one test method that is no part of the suite.
    pub fn snippet(&self, scenario: &Scenario, name: &str) -> String {
        let dialect = dialect(self.subject.language);
        let usage = Usage::new(scenario, &self.problem, Options::alone(&self.style));
        let test = Member::Method(class::test(name, &usage, &BTreeSet::new(), dialect));
        // Its lines are wrapped so that they will fit when it is pasted into a class.
        let mut document = Document::default();
        document.indented(INDENT, |out| dialect.printer().member(out, &test));
        let lines = dialect.printer().excerpt(&document, &self.namespace(""));
        lines
            .iter()
            .map(|it| format!("{}\n", it.get(INDENT..).unwrap_or_default()))
            .collect()
    }

    fn namespace<'a>(&'a self, own_name: &'a str) -> Namespace<'a> {
        Namespace {
            package: &self.subject.test_package,
            own_name,
            neighbours: &self.neighbours,
        }
    }
}

/// The statements of a test, for a model to read.
pub(crate) fn statements(
    scenario: &Scenario,
    subject: &Subject,
    problem: &Problem,
    junit: Junit,
) -> String {
    let style = Style {
        junit,
        ..Style::default()
    };
    let dialect = dialect(subject.language);
    let usage = Usage::new(scenario, problem, Options::alone(&style));
    let mut document = Document::default();
    dialect
        .printer()
        .statements(&mut document, &body::body(&usage, dialect));
    let namespace = Namespace {
        package: &subject.test_package,
        own_name: "",
        neighbours: &[],
    };
    dialect.printer().excerpt(&document, &namespace).join("\n") + "\n"
}

fn dialect(language: Language) -> &'static dyn Dialect {
    match language {
        Language::Java => &Java,
        Language::Kotlin => &Kotlin,
    }
}
