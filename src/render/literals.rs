//! Spells literals so that they mean the same in any source encoding.

use crate::catalog::LiteralKind;
use crate::catalog::spelling::mark;
use crate::java::types::Primitive;
use crate::testcase::Literal;

/// A run of one character this long is written as a call of the suite's `repeat`.
const MIN_RUN: usize = 16;

/// Stands for the name of that helper, so that a file can tell whether it needs it.
pub(crate) const REPEAT: &str = "\u{3}";

/// An expression of exactly the literal's type.
pub(crate) fn literal(kind: Option<LiteralKind>, literal: &Literal) -> String {
    match (kind, literal) {
        (Some(LiteralKind::Primitive(primitive)), _) => primitive_value(primitive, literal),
        (Some(LiteralKind::Bytes), Literal::Text(text)) => bytes(text),
        (Some(LiteralKind::Chars), Literal::Text(text)) => {
            format!("{}.toCharArray()", operand(text))
        }
        (_, Literal::Text(text)) => string(text),
        _ => "null".into(),
    }
}

pub(crate) fn primitive_value(primitive: Primitive, literal: &Literal) -> String {
    let constant = |name: &str| format!("{}.{name}", mark(primitive.box_name()));
    match (primitive, literal) {
        (Primitive::Boolean, Literal::Integer(value)) => (*value != 0).to_string(),
        (Primitive::Char, Literal::Integer(value)) => {
            format!("'{}'", escape(&[*value as u16], '\''))
        }
        (Primitive::Int, Literal::Integer(0x7fff_ffff))
        | (Primitive::Long, Literal::Integer(i64::MAX)) => constant("MAX_VALUE"),
        (Primitive::Int, Literal::Integer(-0x8000_0000))
        | (Primitive::Long, Literal::Integer(i64::MIN)) => constant("MIN_VALUE"),
        (Primitive::Int, Literal::Integer(value)) => value.to_string(),
        (Primitive::Long, Literal::Integer(value)) => format!("{value}L"),
        (_, Literal::Integer(value)) => format!("({}) {value}", primitive.keyword()),
        (_, Literal::Float(value)) if value.is_nan() => constant("NaN"),
        (_, Literal::Float(f64::INFINITY)) => constant("POSITIVE_INFINITY"),
        (_, Literal::Float(f64::NEG_INFINITY)) => constant("NEGATIVE_INFINITY"),
        (Primitive::Float, Literal::Float(value)) => format!("{:?}f", *value as f32),
        (_, Literal::Float(f64::MAX)) => constant("MAX_VALUE"),
        (_, Literal::Float(value)) => format!("{value:?}"),
        _ => "null".into(),
    }
}

pub(crate) fn string(text: &[u16]) -> String {
    pieces(text).join(" + ")
}

fn operand(text: &[u16]) -> String {
    match &pieces(text)[..] {
        [only] => only.clone(),
        several => format!("({})", several.join(" + ")),
    }
}

fn pieces(text: &[u16]) -> Vec<String> {
    let quoted = |units: &[u16]| format!("\"{}\"", escape(units, '"'));
    split_runs(text, quoted, |unit, times| {
        format!("{REPEAT}({unit}, {times})")
    })
}

/// The strings that add up to a text, where each long run of one character is `repeated`.
pub(crate) fn split_runs(
    text: &[u16],
    quoted: impl Fn(&[u16]) -> String,
    repeated: impl Fn(String, usize) -> String,
) -> Vec<String> {
    let mut pieces = Vec::new();
    let mut plain: Vec<u16> = Vec::new();
    for run in text.chunk_by(|left, right| left == right) {
        if run.len() < MIN_RUN {
            plain.extend(run);
            continue;
        }
        pieces.extend((!plain.is_empty()).then(|| quoted(&std::mem::take(&mut plain))));
        pieces.push(repeated(quoted(&run[..1]), run.len()));
    }
    pieces.extend((!plain.is_empty() || pieces.is_empty()).then(|| quoted(&plain)));
    pieces
}

pub(crate) fn is_readable(bytes: &[u16]) -> bool {
    bytes.len() > 2
        && bytes
            .iter()
            .all(|byte| matches!(byte, 9 | 10 | 13 | 0x20..0x7f))
}

pub(crate) fn bytes(bytes: &[u16]) -> String {
    let is_readable = is_readable(bytes);
    if bytes.iter().all(|&byte| byte == 0) {
        format!("new byte[{}]", bytes.len())
    } else if is_readable || bytes.len() > 32 {
        let charset = if is_readable { "UTF_8" } else { "ISO_8859_1" };
        format!(
            "{}.getBytes({}.{charset})",
            operand(bytes),
            mark("java.nio.charset.StandardCharsets")
        )
    } else {
        let values: Vec<_> = bytes.iter().map(|&byte| (byte as i8).to_string()).collect();
        format!("new byte[] {{{}}}", values.join(", "))
    }
}

fn escape(units: &[u16], quote: char) -> String {
    let spelled = |(at, &unit): (usize, &u16)| {
        let precedes_digit = units
            .get(at + 1)
            .is_some_and(|next| (0x30..=0x39).contains(next));
        match unit {
            0 if !precedes_digit => "\\0".into(),
            _ => escaped(unit, quote),
        }
    };
    units.iter().enumerate().map(spelled).collect()
}

/// A Unicode escape of a quote, a backslash or a line end would act before the literal is read.
pub(crate) fn escaped(unit: u16, quote: char) -> String {
    match u8::try_from(unit).map(char::from) {
        Ok('\n') => "\\n".into(),
        Ok('\r') => "\\r".into(),
        Ok('\t') => "\\t".into(),
        Ok(special) if special == quote || special == '\\' => format!("\\{special}"),
        Ok(plain @ ' '..='~') => plain.into(),
        _ => format!("\\u{unit:04x}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testcase::units;

    #[test]
    fn line_ends_quotes_and_backslashes_never_become_unicode_escapes() {
        assert_eq!(
            string(&units("\"\\u000a\r\n\u{0}7\u{0}é\u{1}")),
            r#""\"\\u000a\r\n\u00007\0\u00e9\u0001""#
        );
        assert_eq!(
            primitive_value(Primitive::Char, &Literal::Integer(0x27)),
            r"'\''"
        );
        assert_eq!(string(&[0xd83d]), r#""\ud83d""#);
    }

    #[test]
    fn numbers_carry_their_exact_type() {
        assert_eq!(
            primitive_value(Primitive::Byte, &Literal::Integer(-3)),
            "(byte) -3"
        );
        assert_eq!(primitive_value(Primitive::Long, &Literal::Integer(1)), "1L");
        assert_eq!(
            primitive_value(Primitive::Float, &Literal::Float(0.1_f32.into())),
            "0.1f"
        );
        assert_eq!(
            primitive_value(Primitive::Double, &Literal::Float(-0.0)),
            "-0.0"
        );
        assert_eq!(
            primitive_value(Primitive::Double, &Literal::Float(5e-324)),
            "5e-324"
        );
    }

    #[test]
    fn padding_is_written_as_a_repeat() {
        let text = [units("id"), vec![0; 98], units("x")].concat();

        assert_eq!(string(&text), format!(r#""id" + {REPEAT}("\0", 98) + "x""#));
        assert_eq!(bytes(&[0; 512]), "new byte[512]");
    }
}
