//! The lines of one test: its isolation, its statements and its assertions.

use super::expressions::{Cell, Expressions};
use super::literals::{self, class, name, string};
use super::wrap::has_operator;
use crate::catalog::python::{Form, Passing, Plan};
use crate::catalog::{OperationKind, TypeId};
use crate::runner::{Isolation, Value};
use crate::search::Problem;
use crate::suite::{Assertion, Scenario, TextPattern};
use crate::testcase::{Input, Literal};

#[derive(Clone, PartialEq)]
pub(super) enum Code {
    Blank,
    /// A statement, indented so many levels within the test.
    Plain(usize, String),
    /// `assert`, then the value between two texts. Either side gets a variable if the line is long.
    Assert {
        before: String,
        value: String,
        relation: String,
        expected: String,
    },
    /// The start of a `with` statement: the exception, its message, and what follows on the line.
    Raises {
        exception: String,
        pattern: Option<String>,
        rest: String,
    },
}

/// A line, with the number of the check that it stands for.
pub(super) type Line = (Code, Option<usize>);

#[derive(Clone)]
pub(super) struct Body {
    pub decorators: Vec<String>,
    pub lines: Vec<Line>,
    pub cells: Vec<Cell>,
}

struct Writer<'a> {
    scenario: &'a Scenario,
    expressions: Expressions<'a>,
    lines: Vec<Line>,
}

/// `isolation` may be more than the scenario's own. `taken` are the names that the file may import.
pub(super) fn body(
    scenario: &Scenario,
    problem: &Problem,
    isolation: &[Isolation],
    taken: &[String],
) -> Body {
    let owners = isolation.iter().filter_map(|it| match it {
        Isolation::Attribute(owner, ..) => owner.package().rsplit('.').next().map(String::from),
        _ => None,
    });
    let taken: Vec<_> = taken.iter().cloned().chain(owners).collect();
    let expressions = Expressions::new(scenario, &problem.catalog, &taken);
    let mut writer = Writer {
        scenario,
        expressions,
        lines: Vec::new(),
    };
    let mut decorators = Vec::from_iter(isolation.iter().filter_map(|it| writer.isolate(it)));
    if let Some(bug) = &scenario.bug {
        match bug.is_disabled {
            true => decorators.push(format!(
                "@{}(reason={})",
                name("pytest", "mark.skip"),
                literals::text(&bug.label)
            )),
            false => writer.plain(format!("# {}, line {}.", bug.label, bug.line)),
        }
    }
    for at in 0..scenario.test.len() {
        if at == scenario.focus && writer.lines.len() > 1 {
            writer.lines.push((Code::Blank, None));
        }
        if !writer.expressions.is_inlined(at) {
            writer.statement(at);
        }
    }
    for (number, check) in scenario
        .checks
        .iter()
        .enumerate()
        .filter(|it| it.1.at_end && it.1.value != Value::Message)
    {
        let value = writer.expressions.mention(check.statement);
        writer.check(number, check, &value);
    }
    let mut lines = writer.lines;
    let is_check = |line: &Line| line.1.is_some() || matches!(line.0, Code::Assert { .. });
    let start = lines
        .iter()
        .rposition(|it| !is_check(it))
        .map_or(0, |it| it + 1);
    if (1..lines.len()).contains(&start) && lines[start - 1].0 != Code::Blank && lines.len() > 2 {
        lines.insert(start, (Code::Blank, None));
    }
    Body {
        decorators,
        lines,
        cells: writer.expressions.cells,
    }
}

impl Writer<'_> {
    fn plain(&mut self, code: String) {
        self.lines.push((Code::Plain(0, code), None));
    }

    /// Adds a line, or gives a decorator.
    fn isolate(&mut self, isolation: &Isolation) -> Option<String> {
        let call = match isolation {
            Isolation::Warning(category) => {
                return Some(format!(
                    "@{}(\"ignore::{}\")",
                    name("pytest", "mark.filterwarnings"),
                    category.path()
                ));
            }
            Isolation::Variable(variable) => {
                format!("delenv({}, raising=False)", literals::text(variable))
            }
            Isolation::WorkingFolder => "chdir(«:tmp_path»)".into(),
            Isolation::Attribute(owner, attribute, value) => {
                let copied = |how| format!("{}({}.{attribute})", name("copy", how), class(owner));
                let first = match value {
                    _ if value.is_literal() => literals::exact(value, &|_| String::new()),
                    Value::Object(_) => copied("copy"),
                    _ => copied("deepcopy"),
                };
                format!(
                    "setattr({}, {}, {first})",
                    class(owner),
                    literals::text(attribute)
                )
            }
        };
        self.plain(format!("«:monkeypatch».{call}"));
        None
    }

    fn statement(&mut self, at: usize) {
        let Some((operation, plan)) = self.expressions.operation(at) else {
            return;
        };
        let (scenario, is_focus) = (self.scenario, at == self.scenario.focus);
        if plan.form == Form::Mock {
            return self.mock(at, plan);
        }
        let mut source = self.expressions.statement(at);
        if let [first, second] = scenario.test.statements[at].inputs()
            && first == second
            && plan.callee.is_empty()
            && has_operator(&source)
        {
            // Linters take an operator with the same variable on both sides for a slip.
            let (own, alias) = (
                self.expressions
                    .mention(first.position().unwrap_or_default()),
                self.expressions.claim(&["same".into()]),
            );
            if let Some(start) = source.strip_suffix(&own) {
                source = format!("{start}{alias}");
                self.plain(format!("{alias} = {own}"));
            }
        }
        if is_focus && scenario.thrown.is_some() {
            return self.raising(source, plan);
        }
        let checks: Vec<_> = scenario
            .checks
            .iter()
            .enumerate()
            .filter(|it| it.1.statement == at && !it.1.at_end)
            .collect();
        let is_unchecked =
            is_focus && scenario.bug.is_none() && !scenario.checks.iter().any(|it| it.is_about(at));
        let is_made = matches!(operation.kind, OperationKind::Constructor);
        let is_needed = self.expressions.uses[at] > 0 || checks.len() > 1;
        if plan.form == Form::Statement {
            let is_named = is_needed
                || !checks.is_empty()
                || source.starts_with('‹')
                || (is_unchecked && scenario.returns_object);
            let variable = if is_named {
                self.expressions.name(at, is_focus)
            } else {
                String::new()
            };
            let code = source.replace(
                if is_named {
                    "‹result›"
                } else {
                    " as ‹result›"
                },
                &variable,
            );
            self.block(0, &code);
            source = variable;
        } else if is_needed {
            let variable = self.expressions.name(at, is_focus);
            self.plain(format!("{variable} = {source}"));
            source = variable;
        }
        for &(number, check) in &checks {
            self.check(number, check, &source);
        }
        let last_resort = match operation.result {
            _ if !is_unchecked || source.is_empty() => None,
            _ if is_made => Some(("isinstance(", ", ", plan.callee.clone() + ")")),
            TypeId::VOID => Some(("", " is ", "None".into())),
            _ => scenario
                .returns_object
                .then(|| ("", " is not ", "None".into())),
        };
        match last_resort {
            Some((before, relation, expected)) => {
                self.assert(None, before, &source, relation, expected)
            }
            None if checks.is_empty() && !is_needed && plan.form != Form::Statement => {
                self.plain(unused(source))
            }
            None => {}
        }
    }

    fn block(&mut self, level: usize, code: &str) {
        for line in code.lines() {
            let own = line.trim_start();
            self.lines.push((
                Code::Plain(level + (line.len() - own.len()) / 4, own.into()),
                None,
            ));
        }
    }

    fn raising(&mut self, source: String, plan: &Plan) {
        let Scenario {
            thrown: Some(thrown),
            details,
            checks,
            expects_exact_class,
            ..
        } = self.scenario
        else {
            return;
        };
        let check = checks.iter().position(|it| it.value == Value::Message);
        // Linters refuse a test that would pass on any exception.
        let is_broad = thrown.package() == "builtins" && thrown.path().ends_with("Exception");
        let message = details
            .message
            .as_ref()
            .filter(|it| (check.is_some() || is_broad) && !it.is_empty());
        let pattern = message
            .filter(|_| details.message_variation.pattern.is_none())
            .map(|message| {
                let is_plain = !String::from_utf16_lossy(message)
                    .contains(|it| r"\.^$*+?{}[]|()".contains(it));
                let text = self.expressions.cell("message", &string(message));
                if is_plain {
                    text
                } else {
                    format!("{}({text})", name("re", "escape"))
                }
            });
        let source = source
            .replace(" as ‹result›", "")
            .replace("‹result›", "path");
        let mut rest = if *expects_exact_class || (is_broad && pattern.is_none()) {
            " as raised"
        } else {
            ""
        }
        .to_owned();
        let is_named = !rest.is_empty();
        let inner = match source
            .strip_prefix("with ")
            .and_then(|it| it.split_once(":\n    "))
        {
            Some((manager, inner)) => {
                rest += &format!(", {manager}");
                inner.to_owned()
            }
            None if plan.form == Form::Statement => source,
            None => unused(source),
        };
        self.lines.push((
            Code::Raises {
                exception: class(thrown),
                pattern,
                rest,
            },
            check,
        ));
        self.block(1, &inner);
        if is_named {
            self.assert(None, "", "raised.type", " is ", class(thrown));
        }
    }

    fn mock(&mut self, at: usize, plan: &Plan) {
        let variable = self.expressions.name(at, false);
        let is_awaited = |method: &str| plan.awaited.iter().any(|it| it == method);
        let [mock, awaited] = ["Mock", "AsyncMock"].map(|it| name("unittest.mock", it));
        let spec = if plan.callee.is_empty() {
            String::new()
        } else {
            format!("spec={}", plan.callee)
        };
        self.plain(format!(
            "{variable} = {}({spec})",
            if is_awaited("") { &awaited } else { &mock }
        ));
        for method in plan
            .awaited
            .iter()
            .filter(|it| spec.is_empty() && !it.is_empty())
        {
            self.plain(format!("{variable}.{method} = {awaited}()"));
        }
        for (parameter, input) in plan
            .parameters
            .iter()
            .zip(self.scenario.test.statements[at].inputs())
        {
            let member = member(&variable, &parameter.name);
            let code = match (parameter.passing, input) {
                (_, Input::Throw) => format!("{member}.side_effect = {}", plan.template),
                (Passing::Answer, Input::Value(value)) => format!(
                    "{member}.return_value = {}",
                    self.expressions.mention((*value).into())
                ),
                (_, Input::Value(value)) => {
                    format!("{member} = {}", self.expressions.mention((*value).into()))
                }
                _ => continue,
            };
            self.plain(code);
        }
    }

    fn assert(
        &mut self,
        check: Option<usize>,
        before: &str,
        value: &str,
        relation: &str,
        expected: String,
    ) {
        let (before, value, relation) = (before.into(), value.into(), relation.into());
        self.lines.push((
            Code::Assert {
                before,
                value,
                relation,
                expected,
            },
            check,
        ));
    }

    fn check(&mut self, number: usize, check: &Assertion, value: &str) {
        let (own, number) = (|at| self.expressions.mention(at), Some(number));
        let operation = self.expressions.operation(check.statement).map(|it| it.0);
        let sign = operation
            .filter(|_| has_operator(value))
            .map_or("", |it| &it.name);
        let is_comparison = ["eq", "ne", "lt", "le", "gt", "ge", "contains"].contains(&sign);
        let (before, relation, expected) = match &check.value {
            Value::Calls(_, calls) => return self.verify(number, check.statement, calls),
            Value::Text(_) if check.variation.pattern.is_some() => {
                let Some(TextPattern::Ends { start, end }) = &check.variation.pattern else {
                    return self.assert(number, "isinstance(", value, ", ", "str)".into());
                };
                for (method, part) in [(".startswith(", start), (".endswith(", end)]
                    .into_iter()
                    .filter(|it| !it.1.is_empty())
                {
                    self.assert(number, "", value, method, string(part) + ")");
                }
                return;
            }
            Value::Primitive(_, Literal::Integer(holds)) if is_comparison => {
                return match (holds, sign) {
                    (1.., _) => self.assert(number, "", value, "", String::new()),
                    (_, "contains") => {
                        let (element, container) = value.rsplit_once(" in ").unwrap_or_default();
                        self.assert(
                            number,
                            "",
                            &format!("{element} not in {container}"),
                            "",
                            String::new(),
                        )
                    }
                    (_, "eq" | "ne") => self.assert(number, "(", value, ") is ", "False".into()),
                    _ => self.assert(number, "not ", value, "", String::new()),
                };
            }
            Value::Primitive(_, Literal::Float(number)) if number.is_nan() => {
                ("«math:isnan»(", ")", String::new())
            }
            Value::Text(text) if check.value.is_long_text() => (
                "len(",
                ") == ",
                String::from_utf16_lossy(text).chars().count().to_string(),
            ),
            Value::LongText(length) | Value::List(length, _) if !check.value.is_literal() => {
                ("len(", ") == ", length.to_string())
            }
            Value::Object(kind) if kind.path() == "Callable" => ("callable(", ")", String::new()),
            Value::Object(kind) if kind.path() == "object" => ("", " is not ", "None".into()),
            Value::Object(kind) => ("isinstance(", ", ", class(kind) + ")"),
            Value::Same(earlier) if operation.is_some_and(|it| it.is_hash_code()) => {
                ("", " == ", own(*earlier))
            }
            Value::Same(earlier) => ("", " is ", own(*earlier)),
            other => {
                let expected = literals::expected(other, &own);
                let is_unique = matches!(other, Value::Class(_) | Value::Enum(..))
                    || ["None", "True", "False"].contains(&&*expected);
                let expected = if other.has_own_object() {
                    expected
                } else {
                    self.expressions.cell("expected", &expected)
                };
                ("", if is_unique { " is " } else { " == " }, expected)
            }
        };
        match is_comparison && before.is_empty() {
            true => self.assert(number, "(", value, &format!("){relation}"), expected),
            false => self.assert(number, before, value, relation, expected),
        }
    }

    /// States the calls of a mock's commands.
    fn verify(&mut self, number: Option<usize>, at: usize, calls: &[Value]) {
        let Some((_, plan)) = self.expressions.operation(at) else {
            return;
        };
        for command in &plan.commands {
            let arguments = |call: &Value| match call {
                Value::Composite(head, parts) if head.0.path() == command => {
                    Some(literals::arguments(&head.1, parts, &|it| {
                        self.expressions.mention(it)
                    }))
                }
                _ => None,
            };
            let method = member(&self.expressions.mention(at), command);
            let code = match &Vec::from_iter(calls.iter().filter_map(arguments))[..] {
                [] if !calls.is_empty() => continue,
                [] => format!("{method}.assert_not_called()"),
                [only] => format!("{method}.assert_called_once_with({only})"),
                several => {
                    let each = several
                        .iter()
                        .map(|it| format!("{}({it})", name("unittest.mock", "call")));
                    format!(
                        "assert {method}.call_args_list == {}",
                        literals::display("list", &Vec::from_iter(each))
                    )
                }
            };
            self.lines.push((Code::Plain(0, code), number));
        }
    }
}

fn member(owner: &str, name: &str) -> String {
    if name.is_empty() {
        owner.into()
    } else {
        format!("{owner}.{name}")
    }
}

/// Linters take any expression but a call for a slip, unless it is assigned.
fn unused(expression: String) -> String {
    match expression.ends_with(')')
        && !has_operator(&expression)
        && !expression.starts_with(['(', '-', '+', '~'])
    {
        true => expression,
        false => format!("_ = {expression}"),
    }
}
