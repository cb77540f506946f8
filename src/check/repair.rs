//! How each kind of test class removes the cause of a fault.

use std::mem::replace;

use super::{Fault, TestClass};
use crate::merge::{ExistingClass, Failure, Merged, ModelSuite};
use crate::render::file::{self};
use crate::render::{Draft, Rendered, TestMethod};
use crate::runner::Marks;
use crate::subject::Subject;

impl TestClass for Draft {
    fn subject(&self) -> &Subject {
        &self.subject
    }

    fn simple_name(&self) -> String {
        file::simple_name(&self.subject)
    }

    fn render(&self) -> Rendered {
        self.source()
    }

    /// Tries the mildest change first: suppressing a warning, giving up what the tests share,
    /// writing a test verbatim, writing out types, removing an assertion, and at last dropping the test.
    fn repair(&mut self, file: &Rendered, faults: &[&Fault], may_edit: bool) -> Vec<String> {
        if faults.is_empty() {
            return Vec::new();
        }
        let methods = self.methods();
        if suppress_warnings(self, &methods, file, faults) {
            return Vec::new();
        }
        let mut errors = faults.iter().filter(|fault| fault.is_compile_error());
        // An import that fails is reported again wherever it is used, and only those tests are at fault.
        let is_error_in_test = errors.clone().any(|error| error.test_in(file).is_some());
        let is_error_outside = errors.any(|error| error.test_in(file).is_none());
        if is_error_outside && replace(&mut self.shares_objects, false) {
            return Vec::new();
        }
        if is_error_outside
            && !is_error_in_test
            && self.problem.catalog.policy.shares_set_up
            && !replace(&mut self.is_standalone, true)
        {
            return Vec::new();
        }
        let (mut reasons, mut dropped) = (Vec::new(), Vec::new());
        for (number, method) in methods.iter().enumerate() {
            let is_own = |fault: &&Fault| {
                fault
                    .test_in(file)
                    .map_or(!is_error_in_test, |test| test == number)
            };
            let own: Vec<_> = faults.iter().copied().filter(is_own).collect();
            let Some(first) = own.first() else { continue };
            // The next round tells whether the rewriting is at fault, or else which row is.
            if method.is_rewritten {
                method
                    .entries
                    .iter()
                    .for_each(|&it| self.tests[it].is_verbatim = true);
                continue;
            }
            let entry = &mut self.tests[method.entries[0]];
            if may_edit && first.is_compile_error() && !replace(&mut entry.explicit, true) {
                continue;
            }
            let checks: Option<Vec<_>> =
                own.iter().map(|fault| failed_check(file, fault)).collect();
            if may_edit && let Some(checks) = checks {
                entry
                    .scenario
                    .retain_assertions(|check, _| !checks.contains(&check));
                continue;
            }
            reasons.push(format!("{}: {}", file.names[number], first.describe()));
            dropped.push(method.entries[0]);
        }
        let mut numbers = 0..;
        self.tests
            .retain(|_| numbers.next().is_some_and(|it| !dropped.contains(&it)));
        reasons
    }

    fn note_open_files(&mut self, tests: &[usize]) -> bool {
        self.keep_off_windows(tests)
    }

    fn may_mark(&self, marks: Marks) -> bool {
        self.scenarios().any(|it| it.marks.has_any(marks))
    }
}

/// Gives whether any warning was new, in which case the draft is worth compiling again.
fn suppress_warnings(
    draft: &mut Draft,
    methods: &[TestMethod],
    file: &Rendered,
    faults: &[&Fault],
) -> bool {
    let mut is_new = false;
    for fault in faults {
        if let Some(lint) = &fault.lint {
            is_new |= draft.suppress_warning(fault.test_in(file).map(|it| &methods[it]), lint);
        }
    }
    is_new
}

/// The check on the line at fault. None if removing a check would not help.
fn failed_check(file: &Rendered, fault: &Fault) -> Option<usize> {
    let (_, check) = file.origin(fault.line)?;
    check.filter(|_| fault.refused.is_none())
}

impl TestClass for Merged<'_> {
    fn subject(&self) -> &Subject {
        &self.draft.subject
    }

    fn simple_name(&self) -> String {
        self.host.simple_name()
    }

    fn render(&self) -> Rendered {
        Merged::render(self)
    }

    fn repair(&mut self, file: &Rendered, faults: &[&Fault], may_edit: bool) -> Vec<String> {
        self.draft.repair(file, faults, may_edit)
    }

    fn note_open_files(&mut self, tests: &[usize]) -> bool {
        self.draft.note_open_files(tests)
    }
}

impl TestClass for ExistingClass {
    fn subject(&self) -> &Subject {
        ExistingClass::subject(self)
    }

    fn simple_name(&self) -> String {
        ExistingClass::simple_name(self)
    }

    fn render(&self) -> Rendered {
        ExistingClass::render(self)
    }

    /// An import or a factory that fails goes first, which leaves the errors in the tests that needed it.
    fn repair(&mut self, file: &Rendered, faults: &[&Fault], _: bool) -> Vec<String> {
        let errors = faults.iter().filter(|fault| fault.is_compile_error());
        let lines: Vec<_> = errors.map(|error| error.line).collect();
        let missing: Vec<_> = faults
            .iter()
            .filter_map(|it| it.missing_name.as_deref())
            .collect();
        if faults.is_empty()
            || (!missing.is_empty() && self.remove_imports_of(&missing))
            || self.remove_imports_on(&lines)
            || self.remove_helpers_on(&lines)
        {
            return Vec::new();
        }
        // The check puts a runner of its own in place of the class's.
        let has_runner = file.text.contains("@RunWith");
        let removed = self.remove_tests(|test| {
            let fault = faults.iter().find(|fault| fault.affects(file, test))?;
            Some(Failure {
                why: fault.describe(),
                compiles: !fault.is_compile_error(),
                is_conclusive: fault.is_compile_error() || (fault.is_conclusive() && !has_runner),
            })
        });
        removed
            .iter()
            .map(|it| format!("{}: {}", it.test, it.failure.why))
            .collect()
    }

    fn must_be_portable(&self) -> bool {
        !self.is_persons
    }
}

impl TestClass for ModelSuite {
    fn subject(&self) -> &Subject {
        ModelSuite::subject(self)
    }

    fn simple_name(&self) -> String {
        ModelSuite::simple_name(self)
    }

    fn render(&self) -> Rendered {
        ModelSuite::render(self)
    }

    /// An import that fails is left out, since the tests that are kept may not need it.
    fn repair(&mut self, file: &Rendered, faults: &[&Fault], _: bool) -> Vec<String> {
        let errors = faults.iter().filter(|fault| fault.is_compile_error());
        let lines: Vec<_> = errors.map(|error| file.line(error.line)).collect();
        if self.remove_imports(&lines) {
            return Vec::new();
        }
        let (mut reasons, mut numbers) = (Vec::new(), 0..);
        self.tests.retain(|(name, _)| {
            let number = numbers.next().unwrap_or_default();
            let fault = faults.iter().find(|fault| fault.affects(file, number));
            reasons.extend(fault.map(|it| format!("{name}: {}", it.describe())));
            fault.is_none()
        });
        reasons
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SUITE: &str = "import a.Gone;\nimport a.Used;\nclass T {\n  @Test void one() { Used.f(); }\n  @Test void two() { Gone.f(); }\n}\n";

    fn repaired(fault: Fault) -> (ExistingClass, Vec<String>) {
        let subject = Subject::new("a.A", &Default::default());
        let mut class = ExistingClass::new(&subject, "T", SUITE).unwrap();
        let reasons = class.repair(&class.render(), &[&fault], true);
        (class, reasons)
    }

    fn error_on(line: usize) -> Fault {
        Fault {
            line,
            ..Fault::default()
        }
    }

    #[test]
    fn a_broken_import_is_removed_before_any_test() {
        let (class, reasons) = repaired(error_on(1));

        assert_eq!(class.broken_imports, ["a.Gone"]);
        assert_eq!((class.tests().len(), reasons.len()), (2, 0));
    }

    #[test]
    fn a_failing_test_is_removed_with_the_imports_that_it_alone_used() {
        let (class, reasons) = repaired(Fault {
            method: Some("one".into()),
            message: Some("expected\n  1".into()),
            ..Fault::default()
        });

        assert_eq!(reasons, ["one: expected 1"]);
        assert!(class.failures[0].failure.compiles && !class.text.contains("Used"));
    }

    #[test]
    fn a_compile_error_costs_the_test_around_it_or_else_every_test() {
        assert_eq!(repaired(error_on(5)).0.tests(), ["one"]);
        assert!(repaired(error_on(3)).0.tests().is_empty());
    }
}
