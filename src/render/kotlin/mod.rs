//! Writes scenarios as Kotlin source.

mod assertions;
mod blocks;
mod calls;
mod frame;
mod literals;
mod names;
mod stubs;
mod typing;

pub(super) use frame::SUSPENDING;
pub(super) use names::{KEYWORDS, is_imported_by_default, path};

use super::assertions::assertion_name;
use super::body::Body;
use super::syntax::{Outline, Syntax};
use super::{Junit, Style};
use crate::catalog::spelling::mark;
use crate::catalog::{Catalog, OperationId};
use crate::suite::{Assertion, Restorer, Scenario};
use crate::testcase::{Statement, units};

pub(super) struct Kotlin;

/// A test that is being written in Kotlin.
#[derive(Clone, Copy)]
struct Writer<'a>(&'a Body<'a>);

impl<'a> std::ops::Deref for Writer<'a> {
    type Target = Body<'a>;

    fn deref(&self) -> &Body<'a> {
        self.0
    }
}

impl Syntax for Kotlin {
    fn string(&self, text: &str) -> String {
        literals::string(&units(text))
    }

    fn expression(&self, body: &Body, position: usize) -> String {
        let writer = Writer(body);
        let expression = match &body.statements[position] {
            Statement::Literal(ty, value) => literals::literal(body.catalog[*ty].literal, value),
            Statement::Call(id, _) => writer.call(position, &body.catalog[*id]),
        };
        match writer.is_declared_nullable(position) && writer.must_be_present(position) {
            true => calls::operand(&expression) + "!!",
            false => expression,
        }
    }

    fn can_inline(&self, body: &Body, position: usize, _: &str) -> bool {
        let writer = Writer(body);
        let is_stub = body
            .operation(position)
            .is_some_and(|it| it.is_stub() || it.is_block());
        !is_stub || writer.is_lambda_argument(position) || writer.is_absorbed(position)
    }

    /// A block is easier to read outside the brackets of an assertion.
    fn needs_declaration(&self, body: &Body, position: usize) -> bool {
        body.statements[position]
            .uses()
            .any(|at| body.expressions[at].contains('\n'))
    }

    fn declaration(&self, body: &Body, position: usize, name: &str, expression: &str) -> String {
        let (writer, ty) = (Writer(body), Writer(body).own_type(position));
        match &ty.arguments[..] {
            [receiver, result] if writer.is_block(position) => {
                format!("val {name}: {receiver}.() -> {result} = {expression}")
            }
            // Only a lambda has no type of its own.
            _ if expression.starts_with('{') => format!("val {name}: {ty} = {expression}"),
            _ => format!("val {name} = {expression}"),
        }
    }

    fn statement(&self, expression: &str) -> String {
        expression.to_owned()
    }

    fn recorder(&self, name: &str) -> String {
        format!("val {name} = mutableListOf<{}>()", mark("kotlin.String"))
    }

    fn assertion(&self, body: &Body, check: &Assertion, actual: &str) -> String {
        Writer(body).assertion(check, actual)
    }

    fn outcome(&self, body: &Body, expression: &str, thrown: Option<&str>) -> String {
        let action = match expression.contains('\n') {
            true => format!("{{\n    {}\n}}", expression.replace('\n', "\n    ")),
            false => format!("{{ {expression} }}"),
        };
        let throws = assertion_name("assertThrows");
        let call = match (thrown, body.junit) {
            (Some(thrown), Junit::Five) => format!("{throws}<{thrown}> {action}"),
            (Some(thrown), Junit::Four) => format!("{throws}({thrown}::class.java) {action}"),
            (None, _) => format!("{} {action}", assertion_name("assertDoesNotThrow")),
        };
        match thrown.filter(|_| body.scenario.expects_exact_class) {
            Some(thrown) => format!(
                "val thrown = {call}\n\n{}({thrown}::class.java, thrown.javaClass)",
                assertion_name("assertEquals")
            ),
            None => call,
        }
    }

    fn saving(&self, body: &Body, _: &Restorer, getter: OperationId, name: &str) -> String {
        format!(
            "val {name} = {}",
            calls::of_setting(&body.catalog[getter], "")
        )
    }

    fn restoring(&self, body: &Body, restorer: &Restorer, saved: Option<String>) -> String {
        let setter = &body.catalog[restorer.setter];
        let is_nullable = |getter: OperationId| {
            body.catalog[getter]
                .kotlin
                .iter()
                .any(|it| it.result.is_nullable)
        };
        let value = match &restorer.value {
            Some(Statement::Literal(ty, value)) => {
                literals::literal(body.catalog[*ty].literal, value)
            }
            Some(Statement::Call(getter, _))
                if is_nullable(*getter) && !setter.accepts_null(setter.inputs.len() - 1) =>
            {
                saved.unwrap_or_default() + "!!"
            }
            _ => saved.unwrap_or_default(),
        };
        calls::of_setting(setter, &value)
    }

    fn test_head(
        &self,
        scenario: &Scenario,
        catalog: &Catalog,
        _: &Style,
        name: &str,
        explicit: bool,
    ) -> String {
        format!(
            "{}fun {}() {{",
            frame::permissions(scenario, catalog, explicit),
            names::identifier(name)
        )
    }

    fn file_head(&self, file: &Outline, style: &Style) -> Vec<Vec<String>> {
        frame::head(file, style)
    }

    fn support(&self, tests: &str, style: &Style) -> (String, String) {
        (frame::fields(tests, style), frame::helpers(tests, style))
    }
}
