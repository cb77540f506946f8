//! Compares what a test expects with what happened. An expectation never becomes an assertion.

use super::Disagreement;
use super::constants::Number;
use super::reader::Reader;
use super::value::{Exit, Flow, Form, Value};
use crate::java::source::ClassName;
use crate::java::types::{Primitive, STRING, Type};
use crate::runner;
use crate::source::syntax::{Node, last_part};
use crate::testcase::Literal;

const MAX_DISAGREEMENTS: usize = 3;

impl<'s> Reader<'s, '_> {
    /// A call of something that is neither declared nor on the class path, as JUnit's methods are.
    pub fn foreign_call(&mut self, name: &str, given: Vec<Value<'s>>) -> Flow<'s> {
        let is_assertion = ["assert", "fail", "verify", "assume", "catchThrowable"]
            .iter()
            .any(|it| name.starts_with(it));
        let mut arguments = Vec::new();
        for argument in given {
            arguments.push(self.settle(argument, None)?);
        }
        let functions = arguments.iter().filter_map(|it| self.action(it));
        let functions: Vec<_> = functions.collect();
        if name.contains("Throw") || name.starts_with("isThrownBy") {
            return functions.first().map_or(Ok(Value::UNKNOWN), |it| {
                self.expect_throw(name, it, &arguments)
            });
        }
        if name == "assertAll" || name.starts_with("assertTimeout") {
            return functions
                .iter()
                .try_fold(Value::UNKNOWN, |_, it| self.act(it));
        }
        if !is_assertion {
            let is_harmless = arguments
                .iter()
                .all(|it| it.is_constant() || it.is_unknown())
                || name.starts_with("print")
                || name.starts_with("is");
            return Ok(if is_harmless {
                Value::UNKNOWN
            } else {
                self.unread(None)
            });
        }
        let arity = if name.ends_with("Equals") || name.ends_with("Same") {
            2
        } else {
            1
        };
        let has_message = arguments.len() > arity && self.starts_with_message(&arguments);
        match (name, &arguments[usize::from(has_message)..]) {
            ("fail", _) => self.disagree("this line was reached".into()),
            ("assertTrue" | "assertFalse", [actual, ..])
                if actual.truth() == Some(name == "assertFalse") =>
            {
                self.gave(actual)
            }
            ("assertNull", [actual, ..])
                if !actual.is_unknown() && !matches!(actual.form, Form::Null) =>
            {
                self.gave(actual)
            }
            (
                "assertNotNull",
                [
                    actual @ Value {
                        form: Form::Null, ..
                    },
                    ..,
                ],
            ) => self.gave(actual),
            (
                "assertEquals" | "assertArrayEquals" | "assertNotEquals",
                [expected, actual, rest @ ..],
            ) => {
                let tolerance = rest.first().and_then(Value::number);
                if self.are_equal(expected, actual, tolerance)? == Some(name == "assertNotEquals") {
                    self.gave(actual);
                }
            }
            _ => {}
        }
        Ok(Value::UNKNOWN)
    }

    /// JUnit 5 takes a message last, and its predecessors first.
    fn starts_with_message(&self, arguments: &[Value<'s>]) -> bool {
        let is_text = |it: &Value| it.ty.as_ref().is_some_and(|it| it.is(STRING));
        let class = self.class();
        let imports = &self.outline.files[self.outline.classes[class].file].imports;
        let imports = |prefix: &str| imports.iter().any(|it| it.path.starts_with(prefix));
        let is_older = imports("org.junit.Assert")
            || (!imports("org.junit.jupiter")
                && (imports("junit.") || !self.outline.classes[class].parents.is_empty()));
        let could_end_with_one = arguments.last().is_some_and(|it| {
            is_text(it) || it.is_unknown() || matches!(it.form, Form::Function(..))
        });
        arguments.first().is_some_and(is_text) && (is_older || !could_end_with_one)
    }

    fn action(&self, value: &Value<'s>) -> Option<Value<'s>> {
        matches!(value.form, Form::Function(..) | Form::Object(_)).then(|| value.clone())
    }

    fn act(&mut self, action: &Value<'s>) -> Flow<'s> {
        match action.form {
            Form::Function(node, frame) => self.call_function(node, frame, Vec::new()),
            _ => {
                for name in ["execute", "run"] {
                    if let Some(result) = self.call_own(action, name, &[])? {
                        return Ok(result);
                    }
                }
                Ok(Value::UNKNOWN)
            }
        }
    }

    fn expect_throw(
        &mut self,
        name: &str,
        action: &Value<'s>,
        arguments: &[Value<'s>],
    ) -> Flow<'s> {
        if name.contains("Not") {
            return self.act(action);
        }
        let class = arguments
            .iter()
            .filter_map(|it| it.ty.as_ref())
            .find(|it| it.is("java.lang.Class"));
        let expected = class
            .and_then(|it| it.arguments().first())
            .and_then(Type::class_name);
        let expected = expected.map(|it| last_part(it).to_owned());
        match self.act(action) {
            Err(Exit::Threw(lineage))
                if lineage.is_empty() || expected.is_none_or(|it| lineage.contains(&it)) => {}
            Err(Exit::Threw(lineage)) => self.threw(&lineage),
            Err(Exit::Stop) => return Err(Exit::Stop),
            _ => self.disagree("nothing was thrown".into()),
        }
        Ok(Value::UNKNOWN)
    }

    /// Objects are compared by their own `equals`, as JUnit would, since that may be the subject's code.
    fn are_equal(
        &mut self,
        expected: &Value<'s>,
        actual: &Value<'s>,
        tolerance: Option<&Number>,
    ) -> Flow<'s, Option<bool>> {
        Ok(match (&expected.form, &actual.form) {
            (Form::Unknown, _) | (_, Form::Unknown) => None,
            (Form::Number(left), Form::Number(right))
                if left.0.is_float() || right.0.is_float() =>
            {
                let wide = |it: &Number| match it.to(Primitive::Double).1 {
                    Literal::Float(value) => value,
                    _ => f64::NAN,
                };
                let (left, right) = (wide(left), wide(right));
                Some(
                    left.total_cmp(&right).is_eq()
                        || (left.is_nan() && right.is_nan())
                        || (left - right).abs() <= tolerance.map_or(0.0, wide),
                )
            }
            (Form::Array(left), Form::Array(right)) => {
                match self.contents(*left).zip(self.contents(*right)) {
                    Some((left, right)) if left.len() == right.len() => {
                        let mut verdict = Some(true);
                        for (left, right) in left.iter().zip(&right) {
                            verdict = verdict
                                .zip(self.nested(|this| this.are_equal(left, right, tolerance))?)
                                .map(|it| it.0 && it.1);
                        }
                        verdict
                    }
                    both => both.map(|_| false),
                }
            }
            (Form::Made(_), _) if self.constant_name(expected).is_none() => self
                .call_method(expected.clone(), "equals", vec![actual.clone()])?
                .truth(),
            _ => self.same_constant(expected, actual),
        })
    }

    fn enum_constant(&self, value: &Value<'s>) -> Option<(&ClassName, &str)> {
        match &value.form {
            Form::Made(entry) => match &self.log.entries[*entry].state {
                Some(runner::Value::Enum(class, name)) => Some((class, name)),
                _ => None,
            },
            _ => None,
        }
    }

    /// The name of an enum's constant.
    pub fn constant_name(&self, value: &Value<'s>) -> Option<&str> {
        self.enum_constant(value).map(|(_, name)| name)
    }

    pub fn same_constant(&self, left: &Value<'s>, right: &Value<'s>) -> Option<bool> {
        match (&left.form, &right.form) {
            (Form::Number(left), Form::Number(right)) => {
                Some(left.binary("==", right)? == Number::boolean(true))
            }
            (Form::Text(left), Form::Text(right)) => Some(left == right),
            (Form::Null, Form::Null) => Some(true),
            _ if left.is_constant() && right.is_constant() => Some(false),
            _ => Some(self.enum_constant(left)? == self.enum_constant(right)?),
        }
    }

    fn gave(&mut self, actual: &Value<'s>) {
        let shown = match &actual.form {
            Form::Null => "null".into(),
            Form::Text(_) => format!("{:.200?}", actual.string().unwrap_or_default()),
            Form::Number(Number(Primitive::Boolean, _)) => {
                actual.truth().unwrap_or_default().to_string()
            }
            Form::Number(Number(_, Literal::Float(value))) => value.to_string(),
            Form::Number(number) => number.integer().unwrap_or_default().to_string(),
            _ => self
                .constant_name(actual)
                .unwrap_or("something else")
                .to_owned(),
        };
        self.disagree(format!("the value was {shown}"));
    }

    pub fn threw(&mut self, lineage: &[String]) {
        self.disagree(format!(
            "{} was thrown",
            lineage.first().map_or("an exception", String::as_str)
        ));
    }

    /// Only a test that was read exactly, and ran alike everywhere, can be said to disagree.
    pub fn disagree(&mut self, actual: String) {
        if self.flaw.is_none() && self.lab.is_steady && self.disagreements.len() < MAX_DISAGREEMENTS
        {
            let expected = self.current.map(Node::excerpt).unwrap_or_default();
            self.disagreements.push(Disagreement {
                expected,
                actual: actual.chars().take(240).collect(),
            });
        }
    }
}
