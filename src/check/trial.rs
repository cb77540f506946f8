//! Puts some tests of a class through the final check, and reports failures instead of repairing them.

use super::{Checker, Fault, TestClass, TestRun};
use crate::Result;
use crate::merge::ExistingClass;
use crate::render::Rendered;
use crate::subject::Subject;

const MAX_FAILURES: usize = 10;

/// Why a test did not pass.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct TestFailure {
    /// None for the compiler's errors.
    pub test: Option<String>,
    /// The line at fault. Empty if that is not known.
    pub code: String,
    pub message: String,
    /// That line is in one of the tests that were tried.
    pub is_in_tried: bool,
}

/// A class whose repair only notes the failures and gives up.
struct Trial<'a> {
    class: &'a ExistingClass,
    tests: Vec<String>,
    failures: Vec<TestFailure>,
}

/// Gives each test's run if they all pass, or else the failures. The class's other tests are only compiled.
pub(crate) fn try_tests(
    checker: &dyn Checker,
    class: &ExistingClass,
    tests: Vec<String>,
) -> Result<std::result::Result<Vec<TestRun>, Vec<TestFailure>>> {
    let mut trial = Trial {
        class,
        tests,
        failures: Vec::new(),
    };
    let verified = checker.verify(&mut [&mut trial])?;
    Ok(match trial.failures.is_empty() {
        true => Ok(verified.into_iter().flat_map(|it| it.runs).collect()),
        false => Err(trial.failures),
    })
}

impl std::fmt::Display for TestFailure {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match &self.test {
            Some(test) => write!(out, "{test} fails: {}", self.message)?,
            None => write!(out, "it does not compile: {}", self.message)?,
        }
        match self.code.as_str() {
            "" => Ok(()),
            code => write!(out, "\n    {code}"),
        }
    }
}

impl TestClass for Trial<'_> {
    fn subject(&self) -> &Subject {
        self.class.subject()
    }

    fn simple_name(&self) -> String {
        self.class.simple_name()
    }

    fn render(&self) -> Rendered {
        let mut file = self.class.render();
        let all = std::mem::take(&mut file.names).into_iter();
        (file.names, file.others) = all.partition(|it| self.tests.contains(it));
        file
    }

    fn repair(&mut self, file: &Rendered, faults: &[&Fault], _: bool) -> Vec<String> {
        let all = self.class.tests();
        for fault in faults {
            let around = file.origin(fault.line).and_then(|it| all.get(it.0));
            let failure = TestFailure {
                test: fault.method.clone(),
                is_in_tried: around.is_some_and(|it| self.tests.contains(it)),
                code: file.line(fault.line).trim().into(),
                message: match &fault.refused {
                    Some(action) => format!("the sandbox stopped it: {action}"),
                    None => fault.message.clone().unwrap_or_else(|| fault.describe()),
                },
            };
            if !self.failures.contains(&failure) && self.failures.len() < MAX_FAILURES {
                self.failures.push(failure);
            }
        }
        self.tests.clear();
        Vec::new()
    }
}
