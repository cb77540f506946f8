//! The statements, methods and files of tests in Java.

use std::collections::BTreeSet;

use super::application::{self, STATIC, declared_by_mocks, owner_of, phrase};
use super::assertions::{ASSERTION, assertion_name};
use super::body::{Body, is_wrapped};
use super::calls::TEMP_DIR;
use super::imports::marked;
use super::literals::{REPEAT, literal, string};
use super::syntax::{Outline, Syntax};
use super::{Junit, Style, assertj};
use crate::catalog::spelling::mark;
use crate::catalog::{Catalog, Kind, Operation, OperationId, Throws, TypeId};
use crate::suite::{Assertion, Restorer, Scenario, TextPattern};
use crate::testcase::{Literal, Statement, units};

pub(super) struct Java;

impl Syntax for Java {
    fn string(&self, text: &str) -> String {
        string(&units(text))
    }

    fn expression(&self, body: &Body, position: usize) -> String {
        match &body.statements[position] {
            Statement::Literal(ty, value) => literal(body.catalog[*ty].literal, value),
            Statement::Call(id, inputs) => body.call(&body.catalog[*id], inputs),
        }
    }

    fn can_inline(&self, body: &Body, position: usize, expression: &str) -> bool {
        let ty = body.type_of(position);
        body.operation(position).is_some_and(|it| match it.kind {
            Kind::Recipe(_) => it.type_arguments.is_empty() && expression.starts_with("new "),
            Kind::Array => ty.source == ty.erased_source,
            _ => false,
        })
    }

    fn needs_declaration(&self, body: &Body, position: usize) -> bool {
        body.statements[position]
            .operation()
            .map(|id| &body.catalog[id])
            .is_some_and(|operation| {
                let result = &body.catalog[operation.result];
                let mentions = |argument: &TypeId| {
                    result
                        .java
                        .any(&|part| *part == body.catalog[*argument].java)
                };
                result.source.is_some() && operation.type_arguments.iter().any(mentions)
            })
    }

    fn declaration(&self, body: &Body, position: usize, name: &str, expression: &str) -> String {
        let source = body.type_of(position).source.as_deref().unwrap_or_default();
        // An array's type need not be said twice.
        let value = expression
            .strip_prefix(&format!("new {source} "))
            .filter(|it| it.starts_with('{'))
            .unwrap_or(expression);
        format!("{source} {name} = {value};")
    }

    fn statement(&self, expression: &str) -> String {
        format!("{expression};")
    }

    fn recorder(&self, name: &str) -> String {
        let [list, text, array] =
            ["java.util.List", "java.lang.String", "java.util.ArrayList"].map(mark);
        format!("{list}<{text}> {name} = new {array}<>();")
    }

    fn assertion(&self, body: &Body, check: &Assertion, actual: &str) -> String {
        body.assertion(check, actual)
    }

    fn outcome(&self, body: &Body, expression: &str, thrown: Option<&str>) -> String {
        let focus = body.scenario.focus;
        let kind = body.operation(focus).map(|it| &it.kind);
        let is_statement = matches!(
            kind,
            Some(
                Kind::Method
                    | Kind::Constructor
                    | Kind::Write
                    | Kind::StandIn
                    | Kind::Injection(_)
                    | Kind::DataObject(_)
                    | Kind::Getters(_)
            )
        ) && !body.operation(focus).is_some_and(|it| it.is_lambda());
        let action = match is_statement {
            true => format!("() -> {expression}"),
            false => format!(
                "() -> {{\n    {} unused = {expression};\n}}",
                body.type_of(focus).source.as_deref().unwrap_or("Object")
            ),
        };
        let message = phrase(body.scenario, body.problem)
            .and(body.scenario.details.message.as_deref())
            .map(
                |text| match &body.scenario.details.message_variation.pattern {
                    Some(TextPattern::Whole(pieces)) => super::assertions::java_text(pieces),
                    _ => string(text),
                },
            );
        let is_exact = body.scenario.expects_exact_class;
        match thrown {
            _ if body.is_fluent => assertj::outcome(&action, thrown, is_exact, message.as_deref()),
            Some(thrown) if is_exact => format!(
                "{} thrown = {}({thrown}.class, {action});\n\n{}",
                mark("java.lang.Throwable"),
                assertion_name("assertThrows"),
                body.asserting(
                    "assertEquals",
                    &[&format!("{thrown}.class"), "thrown.getClass()"]
                )
            ),
            Some(thrown) if body.gives_thrown && message.is_some() => format!(
                "{thrown} thrown = {}({thrown}.class, {action});\n\n{}",
                assertion_name("assertThrows"),
                body.asserting(
                    "assertEquals",
                    &[&message.unwrap_or_default(), "thrown.getMessage()"]
                )
            ),
            Some(thrown) => format!(
                "{}({thrown}.class, {action});",
                assertion_name("assertThrows")
            ),
            None => format!("{}({action});", assertion_name("assertDoesNotThrow")),
        }
    }

    fn saving(&self, body: &Body, restorer: &Restorer, getter: OperationId, name: &str) -> String {
        let getter = &body.catalog[getter];
        let source = body.catalog[getter.result]
            .source
            .as_deref()
            .unwrap_or_default();
        format!(
            "{source} {name} = {}.{}();",
            holder(body, restorer, getter),
            getter.name
        )
    }

    fn restoring(&self, body: &Body, restorer: &Restorer, saved: Option<String>) -> String {
        let setter = &body.catalog[restorer.setter];
        let value = match &restorer.value {
            Some(Statement::Literal(ty, Literal::Null)) if !setter.rivals.is_empty() => {
                format!(
                    "({}) null",
                    body.catalog[*ty].source.as_deref().unwrap_or_default()
                )
            }
            Some(Statement::Literal(ty, value)) => literal(body.catalog[*ty].literal, value),
            _ => saved.unwrap_or_default(),
        };
        format!(
            "{}.{}({value});",
            holder(body, restorer, setter),
            setter.name
        )
    }

    fn test_head(
        &self,
        scenario: &Scenario,
        catalog: &Catalog,
        style: &Style,
        name: &str,
        _: bool,
    ) -> String {
        let throws = match declared(scenario, catalog) {
            Throws::Nothing => String::new(),
            Throws::Exception => format!(" throws {}", mark("java.lang.Exception")),
            Throws::Throwable => format!(" throws {}", mark("java.lang.Throwable")),
        };
        format!("{}void {name}(){throws} {{", visibility(style))
    }

    fn file_head(&self, file: &Outline, style: &Style) -> Vec<Vec<String>> {
        let owner = match style.junit {
            Junit::Five => "org.junit.jupiter.api.Assertions",
            Junit::Four => "org.junit.Assert",
        };
        let assertions: BTreeSet<_> = marked(file.tests, ASSERTION)
            .filter(|it| !style.lacks(it))
            .map(|it| (owner, it))
            .chain(marked(file.tests, STATIC).map(|it| (owner_of(it), it)))
            .collect();
        vec![
            Vec::from_iter(
                (!file.package.is_empty()).then(|| format!("package {};", file.package)),
            ),
            assertions
                .iter()
                .map(|(owner, name)| format!("import static {owner}.{name};"))
                .collect(),
            file.imports
                .iter()
                .map(|class| format!("import {class};"))
                .collect(),
            vec![format!(
                "{}{}class {} {{",
                file.annotations,
                visibility(style),
                file.name
            )],
        ]
    }

    fn support(&self, tests: &str, style: &Style) -> (String, String) {
        let fields = match style.junit {
            _ if !tests.contains(TEMP_DIR) => String::new(),
            Junit::Five => format!(
                "\n\n    @{}\n    {} tempDir;",
                mark("org.junit.jupiter.api.io.TempDir"),
                mark("java.nio.file.Path")
            ),
            Junit::Four => {
                let folder = mark("org.junit.rules.TemporaryFolder");
                format!(
                    "\n\n    @{}\n    public final {folder} tempDir = new {folder}();",
                    mark("org.junit.Rule")
                )
            }
        };
        let mut helpers = application::helpers(tests);
        if tests.contains(REPEAT) {
            let (string, collections) = (mark("java.lang.String"), mark("java.util.Collections"));
            helpers += &format!(
                "\n    private static {string} repeat({string} text, int times) {{\n        \
                 return {string}.join(\"\", {collections}.nCopies(times, text));\n    }}\n"
            );
        }
        let needs = |name: &str| style.lacks(name) && marked(tests, ASSERTION).any(|it| it == name);
        let [mut action, throwable, error, class] = [
            "org.junit.function.ThrowingRunnable",
            "java.lang.Throwable",
            "java.lang.AssertionError",
            "java.lang.Class",
        ]
        .map(mark);
        if style.is_before_4_13 && (needs("assertThrows") || needs("assertDoesNotThrow")) {
            action = "ThrowingAction".into();
            helpers += &format!(
                "\n    private interface {action} {{\n        void run() throws {throwable};\n    }}\n"
            );
        }
        if needs("assertThrows") {
            helpers += &format!(
                "\n    private static {throwable} assertThrows({class}<?> expected, {action} action) {{\n        try {{\n            action.run();\n        \
                 }} catch ({throwable} thrown) {{\n            if (expected.isInstance(thrown)) {{\n                return thrown;\n            }}\n            \
                 throw new {error}(\"unexpected exception\", thrown);\n        }}\n        \
                 throw new {error}(\"expected \" + expected.getName());\n    }}\n"
            );
        }
        if needs("assertDoesNotThrow") {
            helpers += &format!(
                "\n    private static void assertDoesNotThrow({action} action) {{\n        try {{\n            action.run();\n        \
                 }} catch ({throwable} thrown) {{\n            throw new {error}(\"unexpected exception\", thrown);\n        }}\n    }}\n"
            );
        }
        (fields, helpers)
    }
}

fn visibility(style: &Style) -> &'static str {
    if style.junit == Junit::Four {
        "public "
    } else {
        ""
    }
}

/// The class or the constant on which a setting is read or put back.
fn holder(body: &Body, restorer: &Restorer, member: &Operation) -> String {
    restorer.constant.map_or_else(
        || member.owner.clone(),
        |it| body.call(&body.catalog[it], &[]),
    )
}

/// A call inside `assertThrows` needs no declaration.
fn declared(scenario: &Scenario, catalog: &Catalog) -> Throws {
    let calls = scenario
        .test
        .statements
        .iter()
        .enumerate()
        .filter(|(at, _)| *at != scenario.focus || !is_wrapped(scenario));
    let restoring = scenario
        .restorers
        .iter()
        .flat_map(|it| [Some(it.setter), it.getter()]);
    let operations = calls
        .map(|(_, statement)| statement.operation())
        .chain(restoring)
        .flatten();
    operations
        .map(|id| catalog[id].throws)
        .fold(declared_by_mocks(scenario, catalog), Ord::max)
}
