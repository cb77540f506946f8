//! A compiler's error or a test's failure, as a worker reports it.

use serde::Deserialize;

use crate::render::Rendered;

const MAX_DESCRIPTION: usize = 300;

/// Why a test is at fault if its worker did not survive it.
pub(super) const LOST: &str = "hangs or ends its process";

/// Parts of the messages for a test that was skipped, or that asked the made-up machine.
const INCONCLUSIVE: [&str; 6] = [
    "FixtureLookupError",
    "the check cannot run this kind of test",
    "JUnit skipped this test",
    "TestAbortedException",
    "AssumptionViolatedException",
    "in code that reads a variable, a property or a file of the machine",
];

#[derive(Default, Deserialize)]
pub(crate) struct Fault {
    pub class: String,
    /// The test that failed. None for a compiler's error.
    pub method: Option<String>,
    /// Counted from 1. Zero if it is not known.
    pub line: usize,
    pub message: Option<String>,
    /// What the test tried to do that the sandbox forbids.
    pub refused: Option<String>,
    /// For a warning that the build makes an error, its name in `@SuppressWarnings`.
    pub lint: Option<String>,
    /// In Python, the module or the member that could not be imported.
    pub missing_name: Option<String>,
}

impl Fault {
    /// What went wrong, on one short line.
    pub fn describe(&self) -> String {
        let text = self.refused.as_deref().or(self.message.as_deref());
        let words: Vec<_> = text.unwrap_or("failed").split_whitespace().collect();
        words.join(" ").chars().take(MAX_DESCRIPTION).collect()
    }

    pub fn is_compile_error(&self) -> bool {
        self.method.is_none()
    }

    /// Whether the build would see this fault too. Otherwise the sandbox may be its only cause.
    pub fn is_conclusive(&self) -> bool {
        let message = self.message.as_deref().unwrap_or_default();
        self.refused.as_deref().is_none_or(|it| it == LOST)
            && !INCONCLUSIVE.iter().any(|it| message.contains(it))
    }

    /// The position of the test that is at fault. None for a fault outside any test.
    pub fn test_in(&self, file: &Rendered) -> Option<usize> {
        match &self.method {
            Some(method) => file.names.iter().position(|name| name == method),
            None => file.origin(self.line).map(|(test, _)| test),
        }
    }

    /// Whether a test must go because of this fault. A fault outside any test is every test's.
    pub fn affects(&self, file: &Rendered, test: usize) -> bool {
        self.test_in(file).is_none_or(|own| own == test)
    }
}
