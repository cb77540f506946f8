//! Spells a check as the assertion that a person would choose.

use super::Writer;
use super::calls::operand;
use super::literals::{bytes, primitive_value, string};
use super::names::identifier;
use crate::catalog::KotlinType;
use crate::catalog::spelling::mark;
use crate::java::types::{Primitive, Type};
use crate::render::assertions::{assertion_name, ends, whole_text};
use crate::runner::Value;
use crate::suite::{Assertion, TextPattern};
use crate::testcase::Literal;

impl Writer<'_> {
    pub fn assertion(self, check: &Assertion, actual: &str) -> String {
        let ty = self.type_of(check.statement);
        let call = |name: &str, arguments: &[&str]| {
            format!("{}({})", assertion_name(name), arguments.join(", "))
        };
        let is_nullable = self.is_nullable(check.statement);
        let present = if is_nullable {
            operand(actual) + "!!"
        } else {
            actual.to_owned()
        };
        let length = |length: usize, of: &str| {
            let access = if is_nullable { "?." } else { "." };
            call(
                "assertEquals",
                &[
                    &length.to_string(),
                    &format!("{}{access}{of}", operand(actual)),
                ],
            )
        };
        match &check.variation.pattern {
            Some(TextPattern::Whole(pieces)) => {
                let formatted = |format: String, numbers: String| {
                    format!("{}.format({numbers})", operand(&format))
                };
                return call(
                    "assertEquals",
                    &[&whole_text(pieces, string, formatted), actual],
                );
            }
            Some(TextPattern::Ends { start, end }) => {
                let holds =
                    |claim| call("assertTrue", &[&format!("{}.{claim}", operand(&present))]);
                return ends(start, end, string)
                    .iter()
                    .map(holds)
                    .collect::<Vec<_>>()
                    .join("\n");
            }
            None => {}
        }
        match &check.value {
            Value::Null => call("assertNull", &[actual]),
            Value::Object(_) => call("assertNotNull", &[actual]),
            Value::Same(earlier) if !ty.java.is_reference() => {
                call("assertEquals", &[&self.expressions[*earlier], actual])
            }
            Value::Same(earlier) => call("assertSame", &[&self.expressions[*earlier], actual]),
            Value::LongText(count) => length(*count as usize, "length"),
            Value::Text(text) if !check.value.is_literal() => length(text.len(), "length"),
            Value::List(count, _) if !check.value.is_literal() => length(*count as usize, "size"),
            Value::Primitive(Primitive::Boolean, value)
                if ty.java.unboxed().is_some() && !is_nullable =>
            {
                call(
                    if *value == Literal::Integer(0) {
                        "assertFalse"
                    } else {
                        "assertTrue"
                    },
                    &[actual],
                )
            }
            Value::Primitive(primitive, value) => {
                let expected = primitive_value(*primitive, value);
                match self
                    .tolerance(std::slice::from_ref(&check.value))
                    .filter(|_| ty.java.unboxed().is_some())
                {
                    Some(tolerance) => call("assertEquals", &[&expected, &present, &tolerance]),
                    None => call("assertEquals", &[&expected, actual]),
                }
            }
            Value::Array(count, elements) => {
                let expected = ty
                    .kotlin
                    .as_ref()
                    .and_then(|it| array(&check.value, &ty.java, it))
                    .filter(|_| *count > 0);
                let is_primitive =
                    matches!(&ty.java, Type::Array(element) if !element.is_reference());
                match (expected, self.tolerance(elements).filter(|_| is_primitive)) {
                    (Some(expected), Some(tolerance)) => {
                        call("assertArrayEquals", &[&expected, actual, &tolerance])
                    }
                    (Some(expected), None) => call("assertArrayEquals", &[&expected, actual]),
                    (None, _) => length(*count as usize, "size"),
                }
            }
            Value::Bytes(values) if values.is_empty() || !check.value.is_literal() => {
                length(values.len(), "size")
            }
            Value::Bytes(values) => call("assertArrayEquals", &[&bytes(values), actual]),
            other => call(
                "assertEquals",
                &[&expression(other).unwrap_or_default(), actual],
            ),
        }
    }
}

/// An expression that equals a value. None for an array, which needs its type.
fn expression(value: &Value) -> Option<String> {
    Some(match value {
        Value::Null => "null".into(),
        Value::Primitive(primitive, value) => primitive_value(*primitive, value),
        Value::Text(text) => string(text),
        Value::Enum(class, name) => {
            let class = class.marked();
            format!("{class}.{}", identifier(name))
        }
        Value::List(0, _) | Value::Calls(0, _) => format!("emptyList<{}>()", mark("kotlin.Any")),
        Value::List(_, elements) | Value::Calls(_, elements) => {
            let spelled: Option<Vec<_>> = elements.iter().map(expression).collect();
            format!("listOf({})", spelled?.join(", "))
        }
        _ => return None,
    })
}

fn array(value: &Value, java: &Type, ty: &KotlinType) -> Option<String> {
    match (value, java) {
        _ if !value.is_literal() => None,
        (Value::Array(_, elements), Type::Array(element)) => {
            let inner = ty.arguments.first().unwrap_or(ty);
            let spell = |it: &Value| match it {
                Value::Primitive(Primitive::Short, Literal::Integer(value))
                    if !element.is_reference() =>
                {
                    Some(value.to_string())
                }
                _ => array(it, element, inner),
            };
            let spelled = elements
                .iter()
                .map(spell)
                .collect::<Option<Vec<_>>>()?
                .join(", ");
            // With a null or no element, or with several kinds of them, nothing fit can be inferred.
            let is_uniform = !elements.is_empty()
                && !elements.contains(&Value::Null)
                && inner.arguments.is_empty()
                && !element.is("java.lang.Object");
            Some(match element.is_reference() {
                true if is_uniform => format!("arrayOf({spelled})"),
                true => format!("arrayOf<{}?>({spelled})", mark("kotlin.Any")),
                false => format!("{element}ArrayOf({spelled})"),
            })
        }
        (Value::Bytes(values), _) => Some(bytes(values)),
        _ => expression(value),
    }
}
