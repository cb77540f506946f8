//! Spells a check as the assertion that a person would choose.

use super::body::Body;
use super::literals::{bytes, primitive_value, string};
use super::{Junit, application, assertj};
use crate::catalog::spelling::{CLOSE, mark};
use crate::java::types::{Primitive, Type};
use crate::runner::Value;
use crate::suite::{Assertion, Piece, TextPattern, format_of};
use crate::testcase::Literal;

/// Opens the name of an assertion, so that a file can import it.
pub(super) const ASSERTION: char = '\u{5}';

pub(super) fn assertion_name(name: &str) -> String {
    format!("{ASSERTION}{name}{CLOSE}")
}

impl Body<'_> {
    /// One of JUnit's assertions, or its counterpart.
    pub(super) fn asserting(&self, name: &str, arguments: &[&str]) -> String {
        match self.is_fluent {
            true => assertj::assertion(name, arguments),
            false => format!("{}({});", assertion_name(name), arguments.join(", ")),
        }
    }

    pub(super) fn assertion(&self, check: &Assertion, actual: &str) -> String {
        let ty = &self.catalog[self.statements[check.statement].ty(self.catalog)];
        let call = |name: &str, arguments: &[&str]| self.asserting(name, arguments);
        match &check.variation.pattern {
            Some(TextPattern::Whole(pieces)) => {
                return call("assertEquals", &[&java_text(pieces), actual]);
            }
            Some(TextPattern::Ends { start, end }) => {
                let claims = ends(start, end, string);
                return match self.is_fluent {
                    true => assertj::that(actual, &claims.join(".")),
                    false => {
                        let holds = |claim| call("assertTrue", &[&format!("{actual}.{claim}")]);
                        claims.iter().map(holds).collect::<Vec<_>>().join("\n")
                    }
                };
            }
            None => {}
        }
        if let Some(text) =
            assertj::elements(&check.value, &ty.java, actual).filter(|_| self.is_fluent)
        {
            return text;
        }
        let length = |length: usize, of: &str| {
            if self.is_fluent {
                return assertj::length(length, actual);
            }
            call(
                "assertEquals",
                &[&length.to_string(), &format!("{actual}.{of}")],
            )
        };
        match &check.value {
            Value::Verified(method) => self.verification(check.statement, *method),
            Value::Null => call("assertNull", &[actual]),
            Value::Object(_) => call("assertNotNull", &[actual]),
            Value::Same(earlier) if !ty.java.is_reference() => {
                call("assertEquals", &[&self.expressions[*earlier], actual])
            }
            Value::Same(earlier) => call("assertSame", &[&self.expressions[*earlier], actual]),
            Value::LongText(count) => length(*count as usize, "length()"),
            Value::Text(text) if !check.value.is_literal() => length(text.len(), "length()"),
            Value::List(count, _) if !check.value.is_literal() => length(*count as usize, "size()"),
            Value::Primitive(Primitive::Boolean, value) if ty.java.unboxed().is_some() => call(
                if *value == Literal::Integer(0) {
                    "assertFalse"
                } else {
                    "assertTrue"
                },
                &[actual],
            ),
            Value::Primitive(primitive, value) => {
                let expected = primitive_value(*primitive, value);
                let is_boxed = ty.java.is_reference() && ty.java.unboxed().is_some();
                match self
                    .tolerance(std::slice::from_ref(&check.value))
                    .filter(|_| ty.java.unboxed().is_some())
                {
                    Some(tolerance) => call("assertEquals", &[&expected, actual, &tolerance]),
                    // JUnit 4 has no overload for a primitive and its box.
                    None if is_boxed && self.junit == Junit::Four && !self.is_fluent => call(
                        "assertEquals",
                        &[
                            &format!("{}.valueOf({expected})", mark(primitive.box_name())),
                            actual,
                        ],
                    ),
                    None => call("assertEquals", &[&expected, actual]),
                }
            }
            Value::Array(count, elements) => {
                match (array(&check.value, &ty.java), &ty.erased_source) {
                    (Some(initialiser), Some(source)) if *count > 0 => {
                        let expected = format!("new {source} {initialiser}");
                        let is_primitive =
                            matches!(&ty.java, Type::Array(element) if !element.is_reference());
                        match self.tolerance(elements).filter(|_| is_primitive) {
                            Some(tolerance) => {
                                call("assertArrayEquals", &[&expected, actual, &tolerance])
                            }
                            None => call("assertArrayEquals", &[&expected, actual]),
                        }
                    }
                    _ => length(*count as usize, "length"),
                }
            }
            Value::Bytes(values) if values.is_empty() || !check.value.is_literal() => {
                length(values.len(), "length")
            }
            Value::Bytes(values) => call("assertArrayEquals", &[&bytes(values), actual]),
            other => call(
                "assertEquals",
                &[&expression(other).unwrap_or_default(), actual],
            ),
        }
    }

    /// Platforms may round `Math`'s functions differently, so a long fraction is compared to a
    /// precision that follows its size. A short one is exact.
    pub(super) fn tolerance(&self, values: &[Value]) -> Option<String> {
        let floats = values.iter().filter_map(|value| match value {
            Value::Primitive(primitive, Literal::Float(value)) => Some((*primitive, *value)),
            _ => None,
        });
        let is_float = floats.clone().next()?.0 == Primitive::Float;
        let spelled = |value: f64| {
            if is_float {
                format!("{:e}", value as f32)
            } else {
                format!("{value:e}")
            }
        };
        let exponents = floats.filter_map(|(_, value)| {
            let spelled = spelled(value.abs());
            let (digits, exponent) = spelled.split_once('e')?;
            exponent
                .parse::<i32>()
                .ok()
                .filter(|_| digits.len() > if is_float { 6 } else { 12 })
        });
        let suffix = if is_float { "f" } else { "" };
        match exponents.max() {
            Some(exponent) if is_float => Some(format!("1e{}f", (exponent - 5).max(-44))),
            Some(exponent) => Some(format!("1e{}", (exponent - 10).max(-320))),
            None => (self.junit == Junit::Four).then(|| format!("0.0{suffix}")),
        }
    }
}

/// An expression for a text that follows the machine's line separator or its locale.
pub(super) fn whole_text(
    pieces: &[Piece],
    string: fn(&[u16]) -> String,
    formatted: impl Fn(String, String) -> String,
) -> String {
    if let Some((format, numbers)) = format_of(pieces) {
        return formatted(string(&format), numbers.join(", "));
    }
    let spell = |piece: &Piece| match piece {
        Piece::Text(text) => string(text),
        _ => mark("java.lang.System") + ".lineSeparator()",
    };
    pieces.iter().map(spell).collect::<Vec<_>>().join(" + ")
}

pub(super) fn java_text(pieces: &[Piece]) -> String {
    whole_text(pieces, string, |format, numbers| {
        format!("{}.format({format}, {numbers})", mark("java.lang.String"))
    })
}

/// The calls that test a text's ends, which have the same names in every library.
pub(super) fn ends(start: &[u16], end: &[u16], string: fn(&[u16]) -> String) -> Vec<String> {
    [("startsWith", start), ("endsWith", end)]
        .into_iter()
        .filter(|(_, part)| !part.is_empty())
        .map(|(method, part)| format!("{method}({})", string(part)))
        .collect()
}

/// An expression that equals a value. None for an array, which needs its type.
pub(super) fn expression(value: &Value) -> Option<String> {
    Some(match value {
        Value::Null => "null".into(),
        Value::Primitive(primitive, value) => primitive_value(*primitive, value),
        Value::Text(text) => string(text),
        Value::Enum(class, name) => format!("{}.{name}", class.marked()),
        Value::Parsed(class, text) => application::parsed(class, text),
        Value::List(_, elements) | Value::Calls(_, elements) => {
            let spelled = elements
                .iter()
                .map(expression)
                .collect::<Option<Vec<_>>>()?
                .join(", ");
            match elements.len() {
                0 => format!("{}.emptyList()", mark("java.util.Collections")),
                1 => format!("{}.singletonList({spelled})", mark("java.util.Collections")),
                _ => format!("{}.asList({spelled})", mark("java.util.Arrays")),
            }
        }
        _ => return None,
    })
}

fn array(value: &Value, ty: &Type) -> Option<String> {
    match (value, ty) {
        _ if !value.is_literal() => None,
        (Value::Array(_, elements), Type::Array(element)) => {
            let spelled: Option<Vec<_>> = elements.iter().map(|it| array(it, element)).collect();
            Some(format!("{{{}}}", spelled?.join(", ")))
        }
        (Value::Bytes(values), _) => Some(bytes(values)),
        _ => expression(value),
    }
}
