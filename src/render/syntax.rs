//! What the writers of Java and of Kotlin must each spell. They share the layout of a test and a file.

use super::Style;
use super::body::Body;
use super::java::Java;
use super::kotlin::Kotlin;
use crate::catalog::{Catalog, OperationId};
use crate::source::Language;
use crate::suite::{Assertion, Restorer, Scenario};

/// All the text may hold marks, which the file resolves.
pub(super) trait Syntax {
    fn string(&self, text: &str) -> String;

    /// What a statement does, in terms of the expressions of those before it.
    fn expression(&self, body: &Body, position: usize) -> String;
    /// Whether a recipe or an array, as a short argument, or a stub or a block can do without a variable.
    fn can_inline(&self, body: &Body, position: usize, expression: &str) -> bool;
    /// Whether a result needs a variable, even if it is only asserted on.
    fn needs_declaration(&self, body: &Body, position: usize) -> bool;
    fn declaration(&self, body: &Body, position: usize, name: &str, expression: &str) -> String;
    fn statement(&self, expression: &str) -> String;
    /// Declares the list in which a stub notes its calls.
    fn recorder(&self, name: &str) -> String;
    fn assertion(&self, body: &Body, check: &Assertion, actual: &str) -> String;
    /// Asserts that the focus throws an exception or, without one, that it does not.
    fn outcome(&self, body: &Body, expression: &str, thrown: Option<&str>) -> String;
    /// Reads a static setting into a variable.
    fn saving(&self, body: &Body, restorer: &Restorer, getter: OperationId, name: &str) -> String;
    /// Puts a setting back, from the variable that saved it if there is one.
    fn restoring(&self, body: &Body, restorer: &Restorer, saved: Option<String>) -> String;

    /// From the annotations that follow `@Test` to the method's opening brace.
    fn test_head(
        &self,
        scenario: &Scenario,
        catalog: &Catalog,
        style: &Style,
        name: &str,
        explicit: bool,
    ) -> String;
    /// The package's declaration, the imports and the class's head, to be set apart by blank lines.
    fn file_head(&self, file: &Outline, style: &Style) -> Vec<Vec<String>>;
    /// The fields and the helper methods that the tests use.
    fn support(&self, tests: &str, style: &Style) -> (String, String);
}

/// What the head of a file depends on.
pub(super) struct Outline<'a> {
    pub package: &'a str,
    pub imports: Vec<&'a str>,
    pub annotations: &'a str,
    pub name: &'a str,
    pub tests: &'a str,
}

pub(super) fn of(language: Language) -> &'static dyn Syntax {
    match language {
        Language::Java => &Java,
        Language::Kotlin => &Kotlin,
    }
}
