//! Spells literals, in ASCII and with no string templates.

use super::calls::operand;
use crate::catalog::spelling::mark;
use crate::catalog::{KotlinType, LiteralKind};
use crate::java::types::Primitive;
use crate::render::literals::{escaped, is_readable, split_runs};
use crate::testcase::Literal;

/// An expression of exactly the literal's type.
pub(super) fn literal(kind: Option<LiteralKind>, literal: &Literal) -> String {
    match (kind, literal) {
        (Some(LiteralKind::Primitive(primitive)), _) => primitive_value(primitive, literal),
        (Some(LiteralKind::Bytes), Literal::Text(text)) => bytes(text),
        (Some(LiteralKind::Chars), Literal::Text(text)) => {
            operand(&string(text)) + ".toCharArray()"
        }
        (_, Literal::Text(text)) => string(text),
        _ => "null".into(),
    }
}

pub(super) fn primitive_value(primitive: Primitive, literal: &Literal) -> String {
    let constant = |name: &str| format!("{}.{name}", KotlinType::primitive(primitive));
    match (primitive, literal) {
        (Primitive::Boolean, Literal::Integer(value)) => (*value != 0).to_string(),
        (Primitive::Char, Literal::Integer(value)) => {
            format!("'{}'", escape(&[*value as u16], '\''))
        }
        (Primitive::Int, Literal::Integer(0x7fff_ffff))
        | (Primitive::Long, Literal::Integer(i64::MAX)) => constant("MAX_VALUE"),
        (Primitive::Int, Literal::Integer(-0x8000_0000))
        | (Primitive::Long, Literal::Integer(i64::MIN)) => constant("MIN_VALUE"),
        (Primitive::Long, Literal::Integer(value)) => format!("{value}L"),
        (Primitive::Byte, Literal::Integer(value)) => operand(&value.to_string()) + ".toByte()",
        (Primitive::Short, Literal::Integer(value)) => operand(&value.to_string()) + ".toShort()",
        (_, Literal::Integer(value)) => value.to_string(),
        (_, Literal::Float(value)) if value.is_nan() => constant("NaN"),
        (_, Literal::Float(f64::INFINITY)) => constant("POSITIVE_INFINITY"),
        (_, Literal::Float(f64::NEG_INFINITY)) => constant("NEGATIVE_INFINITY"),
        (Primitive::Float, Literal::Float(value)) => format!("{:?}f", *value as f32),
        (_, Literal::Float(f64::MAX)) => constant("MAX_VALUE"),
        (_, Literal::Float(value)) => format!("{value:?}"),
        _ => "null".into(),
    }
}

pub(super) fn string(text: &[u16]) -> String {
    let quoted = |units: &[u16]| format!("\"{}\"", escape(units, '"'));
    split_runs(text, quoted, |unit, times| {
        format!("{unit}.repeat({times})")
    })
    .join(" + ")
}

pub(super) fn bytes(bytes: &[u16]) -> String {
    if bytes.iter().all(|&byte| byte == 0) {
        format!("{}({})", mark("kotlin.ByteArray"), bytes.len())
    } else if is_readable(bytes) {
        operand(&string(bytes)) + ".toByteArray()"
    } else if bytes.len() > 32 {
        format!(
            "{}.toByteArray({}.ISO_8859_1)",
            operand(&string(bytes)),
            mark("kotlin.text.Charsets")
        )
    } else {
        let values: Vec<_> = bytes.iter().map(|&byte| (byte as i8).to_string()).collect();
        format!("byteArrayOf({})", values.join(", "))
    }
}

pub(super) fn escape(units: &[u16], quote: char) -> String {
    let spelled = |&unit: &u16| match u8::try_from(unit) {
        Ok(b'$') if quote == '"' => "\\$".into(),
        _ => escaped(unit, quote),
    };
    units.iter().map(spelled).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testcase::units;

    #[test]
    fn text_never_becomes_a_template_or_ends_its_string() {
        assert_eq!(
            string(&units("${exit()} $a \"\\\0é\n")),
            r#""\${exit()} \$a \"\\\u0000\u00e9\n""#
        );
    }

    #[test]
    fn a_conversion_applies_to_the_whole_of_its_operand() {
        let text = Literal::Text(units(&("a".repeat(20) + "b")).into());

        assert_eq!(
            primitive_value(Primitive::Byte, &Literal::Integer(-128)),
            "(-128).toByte()"
        );
        assert_eq!(
            literal(Some(LiteralKind::Chars), &text),
            r#"("a".repeat(20) + "b").toCharArray()"#
        );
    }
}
