//! A suite that has yet to pass the final check, which changes it and has it written again.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::dialect::Dialect;
use super::fixture::Fixture;
use super::java::{Java, modernise};
use super::kotlin::Kotlin;
use super::print::{Document, INDENT, Namespace};
use super::purpose::{self, CONSTRUCTOR, Purpose, Rationale};
use super::rendered::Rendered;
use super::tree::Member;
use super::usage::{Options, Usage};
use super::written::Written;
use super::{Framework, Style, body, class, file, folding, python, sharing};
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
    /// Objects that several tests build alike are built in one place.
    pub shares_objects: bool,
    /// The source of the class that the tests join, if they join one.
    pub host: Option<String>,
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
    /// Write it just as the search ran it: as a test of its own, and with the same collections.
    pub is_verbatim: bool,
    /// The compiler's warnings that this test cannot avoid.
    suppressed: BTreeSet<String>,
}

impl Entry {
    fn may_fold(&self) -> bool {
        !self.is_verbatim && self.scenario.bug.is_none() && !self.scenario.leaves_file_open
    }
}

/// One test method of a draft's source.
pub(crate) struct TestMethod {
    /// The numbers of the draft's tests that it stands for. A parameterised test has several.
    pub entries: Vec<usize>,
    /// It would be written otherwise if those were verbatim.
    pub is_rewritten: bool,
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
            let (method, statements) = (
                purpose::method(scenario, &problem),
                &scenario.test.statements,
            );
            let call = scenario
                .test
                .operation_at(scenario.focus)
                .map(|id| &problem.catalog[id]);
            // A module has many classes, each with its own constructor and its own methods of one name.
            let callee = call
                .filter(|it| it.python.is_some())
                .map(|it| problem.hints.callee(it, &problem.code).map(|it| it.0));
            let position = callee
                .unwrap_or_else(|| problem.code.methods.iter().position(|it| it.name == method));
            (
                method != CONSTRUCTOR && callee.is_none(),
                position.unwrap_or(usize::MAX),
                method,
                scenario.thrown.is_some(),
                statements[scenario.focus]
                    .uses()
                    .any(|at| statements[at].is_null()),
                scenario.focus,
            )
        });
        let entry = |scenario| Entry {
            scenario,
            explicit: false,
            is_verbatim: false,
            suppressed: BTreeSet::new(),
        };
        Self {
            subject,
            problem,
            tests: scenarios.into_iter().map(entry).collect(),
            is_standalone: false,
            shares_objects: true,
            host: None,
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

    /// In the order of the source.
    pub fn methods(&self) -> Vec<TestMethod> {
        if let Some(writer) = self.python() {
            let method = |it: python::Function| TestMethod {
                is_rewritten: it.entries.len() > 1,
                entries: it.entries,
            };
            return self.functions(&writer).into_iter().map(method).collect();
        }
        let method = |Written {
                          entries,
                          is_rewritten,
                          ..
                      }| TestMethod {
            entries,
            is_rewritten,
        };
        self.written().into_iter().map(method).collect()
    }

    fn python(&self) -> Option<python::Writer<'_>> {
        (self.subject.language == Language::Python)
            .then(|| python::Writer::new(&self.problem, self.style.pytest.as_ref()))
    }

    fn functions(&self, writer: &python::Writer) -> Vec<python::Function> {
        let may_fold = |entry: usize| self.style.has_params && self.tests[entry].may_fold();
        writer.functions(
            &Vec::from_iter(self.scenarios()),
            &self.purposes(),
            may_fold,
        )
    }

    /// One for each test method.
    pub fn rationales(&self) -> Vec<Rationale> {
        let purposes = self.purposes();
        let rationale = |test: TestMethod| match test.entries[..] {
            [only] => purposes[only].rationale(),
            _ => Rationale {
                sentence: format!(
                    "Calls {} with {} rows of values, and checks the outcome of each.",
                    purpose::method(&self.tests[test.entries[0]].scenario, &self.problem),
                    test.entries.len()
                ),
                is_edge_case: test
                    .entries
                    .iter()
                    .all(|&it| purposes[it].rationale().is_edge_case),
                shows_bug: false,
            },
        };
        self.methods().into_iter().map(rationale).collect()
    }

    /// Leaves out the test methods that `is_unwanted` picks by their position in the source.
    pub fn remove_methods(&mut self, is_unwanted: impl Fn(usize) -> bool) {
        let methods = self.methods().into_iter().enumerate();
        let unwanted: Vec<_> = methods
            .filter(|it| is_unwanted(it.0))
            .flat_map(|it| it.1.entries)
            .collect();
        let mut numbers = 0..;
        self.tests
            .retain(|_| numbers.next().is_some_and(|it| !unwanted.contains(&it)));
    }

    /// Whether cases are folded into parameterised tests.
    pub fn folds(&mut self) -> &mut bool {
        &mut self.style.has_params
    }

    fn purposes(&self) -> Vec<Purpose> {
        purpose::purposes(&Vec::from_iter(self.scenarios()), &self.problem)
    }

    /// Silences one of the compiler's warnings on a test method or, without one, on the class. Tells whether
    /// that is new, in which case the draft is worth compiling again.
    pub fn suppress_warning(&mut self, test: Option<&TestMethod>, lint: &str) -> bool {
        let Some(test) = test else {
            return self.suppressed.insert(lint.into());
        };
        let mut is_new = false;
        for &entry in &test.entries {
            is_new |= self.tests[entry].suppressed.insert(lint.into());
        }
        is_new
    }

    /// Takes the test methods that leave a file open, and tells whether that is new. Only JUnit 5
    /// fails a test whose folder cannot be deleted.
    pub fn keep_off_windows(&mut self, tests: &[usize]) -> bool {
        if tests.is_empty() || self.style.framework != Framework::Junit5 {
            return false;
        }
        let (methods, mut is_new) = (self.methods(), false);
        for &entry in tests.iter().flat_map(|&test| &methods[test].entries) {
            is_new |= !std::mem::replace(&mut self.tests[entry].scenario.leaves_file_open, true);
        }
        is_new
    }

    pub fn source(&self) -> Rendered {
        if let Some(writer) = self.python() {
            return writer.file(
                &self.subject.name,
                &self.functions(&writer),
                self.host.as_deref(),
            );
        }
        let dialect = dialect(self.subject.language);
        let problem = (!self.is_standalone).then_some(&self.problem);
        let mut fixture = Fixture::new(&self.subject, problem, self.style.framework);
        let (mut tests, mut factories) = (self.written(), Vec::new());
        let is_testng = self.style.framework == Framework::TestNg;
        if self.shares_objects && self.subject.language == Language::Java {
            // A field would be initialised before any other set-up has run, and a host's field
            // only once for all of TestNG's tests.
            if fixture.members.is_empty() && !(is_testng && self.host.is_some()) {
                fixture
                    .members
                    .extend(sharing::field(&mut tests, self.host.as_deref()));
            }
            // A host may have a factory of the same name that makes something else.
            if self.host.is_none() {
                factories = sharing::factories(&mut tests);
            }
        }
        if is_testng {
            fixture.initialise_before_each_test();
        }
        let names = tests.iter().map(|it| it.method.name.clone()).collect();
        let tests = tests.into_iter().enumerate();
        let tests = tests.flat_map(|(number, mut test)| {
            let provider = test.provider.take().map(Member::Method);
            provider
                .into_iter()
                .chain([Member::Test(number, test.into_method())])
        });
        let name = file::simple_name(&self.subject);
        let members = tests.chain(factories).collect();
        let class = class::class(
            name,
            fixture,
            members,
            &self.suppressed,
            &self.style,
            dialect,
        );
        let lines = dialect.printer().file(&class, &self.namespace(&class.name));
        Rendered::new(lines, names)
    }

    fn written(&self) -> Vec<Written> {
        let (dialect, purposes) = (dialect(self.subject.language), self.purposes());
        let is_java = self.subject.language == Language::Java;
        let write = |(number, entry): (usize, &Entry)| {
            let options = Options {
                style: &self.style,
                explicit: entry.explicit,
                has_fixture: !self.is_standalone,
            };
            let usage = Usage::new(&entry.scenario, &self.problem, options);
            let method = class::test(&purposes[number].name(), &usage, &entry.suppressed, dialect);
            let mut test = Written::new(number, method, &usage, dialect);
            if is_java && !entry.explicit {
                // The new collections throw these themselves, so the test could pass for that reason.
                let may_mislead = entry.scenario.thrown.as_ref().is_some_and(|it| {
                    ["NullPointerException", "UnsupportedOperationException"]
                        .contains(&it.simple_name())
                });
                let includes_inputs = !entry.is_verbatim && !may_mislead;
                test.is_rewritten =
                    modernise(&mut test.statements, self.subject.release, includes_inputs);
            }
            test
        };
        let tests = self.tests.iter().enumerate().map(write).collect();
        if !(is_java && self.style.has_params && self.style.framework != Framework::Junit4) {
            return tests;
        }
        let host = self.host.as_deref().unwrap_or_default();
        folding::fold(tests, self.style.framework, host, |test| {
            self.tests[test.entries[0]].may_fold()
        })
    }

    /// The source of one test method that is no part of the suite.
    pub fn snippet(&self, scenario: &Scenario, name: &str) -> String {
        if let Some(writer) = self.python() {
            return writer.snippet(scenario, name);
        }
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
    framework: Framework,
) -> String {
    if subject.language == Language::Python {
        return python::Writer::new(problem, None).statements(scenario);
    }
    let style = Style {
        framework,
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

/// For a language whose tests are made from the syntax tree of `tree`.
fn dialect(language: Language) -> &'static dyn Dialect {
    match language {
        Language::Kotlin => &Kotlin,
        _ => &Java,
    }
}
