//! Kotlin's literals, and its expressions for the values that assertions expect.

use super::Kotlin;
use crate::catalog::{KotlinType, ValueType};
use crate::java::types::{OBJECT, Primitive, Type as JavaType};
use crate::render::dialect::{Container, Literals};
use crate::render::literals::{self, Bytes, number, with_runs};
use crate::render::tree::{Call, Expr, Type};
use crate::runner::Value;
use crate::testcase::Literal;

impl Literals for Kotlin {
    fn string(&self, text: &[u16]) -> Expr {
        let quoted = |units: &[u16]| format!("\"{}\"", escape(units));
        with_runs(text, quoted, |unit, times| unit.call("repeat", [times]))
    }

    fn primitive(&self, primitive: Primitive, value: &Literal) -> Expr {
        match (primitive, value) {
            (Primitive::Char, Literal::Integer(unit)) => {
                Expr::Literal(format!("'{}'", literals::escape(*unit as u16, '\'')))
            }
            (Primitive::Byte, Literal::Integer(value)) => Expr::literal(value).call("toByte", []),
            (Primitive::Short, Literal::Integer(value)) => Expr::literal(value).call("toShort", []),
            _ => number(primitive, value, &KotlinType::primitive_class(primitive)),
        }
    }

    fn bytes(&self, bytes: &[u16]) -> Expr {
        match Bytes::of(bytes) {
            Bytes::Zeros => Expr::construct(
                Type::named("kotlin.ByteArray"),
                [Expr::literal(bytes.len())],
            ),
            Bytes::Ascii => self.string(bytes).call("toByteArray", []),
            Bytes::Latin1 => self.string(bytes).call(
                "toByteArray",
                [Expr::class("kotlin.text.Charsets").field("ISO_8859_1")],
            ),
            Bytes::Listed(values) => Expr::function("byteArrayOf", values),
        }
    }

    fn list(&self, elements: Vec<Expr>) -> Expr {
        match elements.is_empty() {
            true => Call::new(None, "emptyList", [])
                .with_types(vec![Type::named("kotlin.Any")])
                .into(),
            false => Expr::function("listOf", elements),
        }
    }

    fn array(&self, value: &Value, ty: &ValueType) -> Option<Expr> {
        element(value, &ty.java, ty.kotlin.as_ref()?)
    }

    fn formatted(&self, format: Expr, numbers: Vec<Expr>) -> Expr {
        format.call("format", numbers)
    }

    fn size(&self, value: Expr, of: Container, is_nullable: bool) -> Expr {
        let property = if matches!(of, Container::Text) {
            "length"
        } else {
            "size"
        };
        match is_nullable {
            true => Expr::SafeField(value.into(), property),
            false => value.field(property),
        }
    }

    fn has_boxes(&self) -> bool {
        false
    }
}

/// The inside of a string literal, in which no `$` starts a template.
pub(super) fn escape(units: &[u16]) -> String {
    let escaped = |&unit: &u16| match u8::try_from(unit) {
        Ok(b'$') => "\\$".into(),
        _ => literals::escape(unit, '"'),
    };
    units.iter().map(escaped).collect()
}

/// An array, or a value inside one.
fn element(value: &Value, java: &JavaType, ty: &KotlinType) -> Option<Expr> {
    let (elements, java) = match (value, java) {
        _ if !value.is_literal() => return None,
        (Value::Array(_, elements), JavaType::Array(inner)) => (elements, inner),
        (Value::Bytes(bytes), _) => return Some(Kotlin.bytes(bytes)),
        _ => return Kotlin.value(value),
    };
    let ty = ty.arguments.first().unwrap_or(ty);
    let written = |value: &Value| match value {
        Value::Primitive(Primitive::Short, Literal::Integer(short)) if !java.is_reference() => {
            Some(Expr::literal(short))
        }
        _ => element(value, java, ty),
    };
    let written: Vec<_> = elements.iter().map(written).collect::<Option<_>>()?;
    if !java.is_reference() {
        return Some(Expr::function(format!("{java}ArrayOf").as_str(), written));
    }
    // With no element, a null, or elements of several types, the compiler infers no fitting type.
    let is_uniform = !elements.is_empty()
        && !elements.contains(&Value::Null)
        && ty.arguments.is_empty()
        && !java.is(OBJECT);
    let any = (!is_uniform).then(|| Type::Nullable(Type::named("kotlin.Any").into()));
    Some(
        Call::new(None, "arrayOf", written)
            .with_types(Vec::from_iter(any))
            .into(),
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::render::kotlin::PRINTER;
    use crate::testcase::units;

    #[test]
    fn text_never_becomes_a_template_or_ends_its_string() {
        let text = Kotlin.string(&units("${exit()} $a \"\\\0é\n"));

        assert_eq!(
            PRINTER.text_of_value(text),
            r#""\${exit()} \$a \"\\\u0000\u00e9\n""#
        );
    }

    #[test]
    fn a_conversion_applies_to_the_whole_of_its_operand() {
        let byte = Kotlin.primitive(Primitive::Byte, &Literal::Integer(-128));
        let bytes = Kotlin.bytes(&units(&("a".repeat(20) + "b")));

        assert_eq!(PRINTER.text_of_value(byte), "(-128).toByte()");
        assert_eq!(
            PRINTER.text_of_value(bytes),
            r#"("a".repeat(20) + "b").toByteArray()"#
        );
    }
}
