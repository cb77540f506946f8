//! The parts of literals that Java and Kotlin write alike. Strings are escaped to ASCII, so that
//! they mean the same in any source encoding.

use super::tree::{Expr, Type};
use crate::java::source::ClassName;
use crate::java::types::Primitive;
use crate::testcase::{Literal, units};

/// A run of one character of this length is written as a repetition.
const MIN_RUN: usize = 16;
/// More bytes than this are written as a string.
const MAX_LISTED_BYTES: usize = 32;

const SORT: &str = "org.springframework.data.domain.Sort";

/// The plainest way to write some bytes.
pub(super) enum Bytes {
    Zeros,
    Ascii,
    Latin1,
    Listed(Vec<Expr>),
}

impl Bytes {
    pub fn of(bytes: &[u16]) -> Self {
        if bytes.iter().all(|&byte| byte == 0) {
            Self::Zeros
        } else if (bytes.len() > 2 || matches!(bytes, [0x5b, 0x5d] | [0x7b, 0x7d]))
            && bytes
                .iter()
                .all(|byte| matches!(byte, 9 | 10 | 13 | 0x20..0x7f))
        {
            Self::Ascii
        } else if bytes.len() > MAX_LISTED_BYTES {
            Self::Latin1
        } else {
            Self::Listed(
                bytes
                    .iter()
                    .map(|&byte| Expr::literal(byte as i8))
                    .collect(),
            )
        }
    }
}

/// A boolean or a number, but no `char`, `byte` or `short`. `class` has constants such as `MAX_VALUE`.
pub(super) fn number(primitive: Primitive, literal: &Literal, class: &ClassName) -> Expr {
    let constant = |name: &str| Expr::Type(class.into()).field(name);
    match (primitive, literal) {
        (Primitive::Boolean, Literal::Integer(value)) => Expr::literal(*value != 0),
        (Primitive::Int, Literal::Integer(0x7fff_ffff))
        | (Primitive::Long, Literal::Integer(i64::MAX)) => constant("MAX_VALUE"),
        (Primitive::Int, Literal::Integer(-0x8000_0000))
        | (Primitive::Long, Literal::Integer(i64::MIN)) => constant("MIN_VALUE"),
        (Primitive::Long, Literal::Integer(value)) => Expr::Literal(format!("{value}L")),
        (_, Literal::Integer(value)) => Expr::literal(value),
        (_, Literal::Float(value)) if value.is_nan() => constant("NaN"),
        (_, Literal::Float(f64::INFINITY)) => constant("POSITIVE_INFINITY"),
        (_, Literal::Float(f64::NEG_INFINITY)) => constant("NEGATIVE_INFINITY"),
        (Primitive::Float, Literal::Float(value)) => Expr::Literal(format!("{:?}f", *value as f32)),
        (_, Literal::Float(f64::MAX)) => constant("MAX_VALUE"),
        (_, Literal::Float(value)) => Expr::Literal(format!("{value:?}")),
        _ => Expr::null(),
    }
}

/// A sum of strings, in which each long run of one character is `repeated`.
pub(super) fn with_runs(
    text: &[u16],
    quoted: impl Fn(&[u16]) -> String,
    repeated: impl Fn(Expr, Expr) -> Expr,
) -> Expr {
    let literal = |text: &[u16]| Expr::Literal(quoted(text));
    let mut parts = Vec::new();
    let mut plain: Vec<u16> = Vec::new();
    for run in text.chunk_by(|left, right| left == right) {
        if run.len() < MIN_RUN {
            plain.extend(run);
            continue;
        }
        parts.extend((!plain.is_empty()).then(|| literal(&std::mem::take(&mut plain))));
        parts.push(repeated(literal(&run[..1]), Expr::literal(run.len())));
    }
    parts.extend((!plain.is_empty() || parts.is_empty()).then(|| literal(&plain)));
    Expr::concatenation(parts)
}

/// One of Java's string literals, with its quotes.
pub(crate) fn string(text: &[u16]) -> String {
    format!("\"{}\"", escape_for_java(text, '"'))
}

/// As [`escape`], but with Java's short form of the zero character where no digit follows it.
pub(super) fn escape_for_java(units: &[u16], quote: char) -> String {
    let escaped = |(at, &unit): (usize, &u16)| {
        let precedes_digit = units
            .get(at + 1)
            .is_some_and(|next| (0x30..=0x39).contains(next));
        match unit {
            0 if !precedes_digit => "\\0".into(),
            _ => escape(unit, quote),
        }
    };
    units.iter().enumerate().map(escaped).collect()
}

/// Quotes, backslashes and line ends get short escapes, since javac expands a Unicode escape
/// before it reads the literal.
pub(super) fn escape(unit: u16, quote: char) -> String {
    match u8::try_from(unit).map(char::from) {
        Ok('\n') => "\\n".into(),
        Ok('\r') => "\\r".into(),
        Ok('\t') => "\\t".into(),
        Ok(special) if special == quote || special == '\\' => format!("\\{special}"),
        Ok(plain @ ' '..='~') => plain.into(),
        _ => format!("\\u{unit:04x}"),
    }
}

/// Names outside ASCII become Unicode escapes, so that a Java file reads alike in any encoding.
pub(crate) fn ascii(text: &str) -> String {
    let escaped = |unit: u16| match u8::try_from(unit) {
        Ok(byte) if byte.is_ascii() => char::from(byte).to_string(),
        _ => format!("\\u{unit:04x}"),
    };
    match text.is_ascii() {
        true => text.to_owned(),
        false => text.encode_utf16().map(escaped).collect(),
    }
}

/// The date, the amount or the like that has this text. `class` is its qualified name.
pub(super) fn parsed(class: &str, text: &str) -> Expr {
    let (owner, quoted) = (Expr::class(class), Expr::Literal(string(&units(text))));
    let fields = text
        .split(['-', 'T', ':'])
        .map(|it| it.parse::<u32>().ok().map(Expr::literal));
    match (class, fields.collect::<Option<Vec<_>>>()) {
        (
            "java.time.LocalDate" | "java.time.LocalDateTime" | "java.time.LocalTime",
            Some(fields),
        ) => owner.call("of", fields),
        ("java.math.BigDecimal" | "java.math.BigInteger", _) => match text {
            "0" => owner.field("ZERO"),
            "1" => owner.field("ONE"),
            "10" => owner.field("TEN"),
            _ => Expr::construct(Type::named(class), [quoted]),
        },
        ("java.sql.Date" | "java.sql.Timestamp", _) => owner.call("valueOf", [quoted]),
        (SORT, _) => sort(text),
        ("org.springframework.data.domain.PageRequest", _) => {
            let mut parts = text.splitn(3, ' ');
            let mut arguments: Vec<_> = parts.by_ref().take(2).map(Expr::literal).collect();
            arguments.extend(parts.next().filter(|it| *it != "UNSORTED").map(sort));
            owner.call("of", arguments)
        }
        ("java.util.UUID", _) => owner.call("fromString", [quoted]),
        ("java.net.URI", _) => owner.call("create", [quoted]),
        _ => owner.call("parse", [quoted]),
    }
}

/// One of Spring Data's orders, from a text such as `name: DESC`.
fn sort(text: &str) -> Expr {
    let Some((property, direction)) = text.split_once(": ") else {
        return Expr::class(SORT).call("unsorted", []);
    };
    let ascending = Expr::class(SORT).call("by", [Expr::Literal(string(&units(property)))]);
    match direction {
        "DESC" => ascending.call("descending", []),
        _ => ascending,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::render::java::PRINTER;

    #[test]
    fn line_ends_quotes_and_backslashes_never_become_unicode_escapes() {
        assert_eq!(
            string(&units("\"\\u000a\r\n\u{0}7\u{0}é\u{1}")),
            r#""\"\\u000a\r\n\u00007\0\u00e9\u0001""#
        );
        assert_eq!(string(&[0xd83d]), r#""\ud83d""#);
    }

    #[test]
    fn names_outside_ascii_are_escaped() {
        assert_eq!(ascii("größe(𝒳)"), r"gr\u00f6\u00dfe(\ud835\udcb3)");
    }

    #[test]
    fn a_date_is_written_by_its_fields_where_it_has_only_plain_ones() {
        for (class, text, source) in [
            (
                "java.time.LocalDate",
                "2024-06-09",
                "LocalDate.of(2024, 6, 9)",
            ),
            (
                "java.time.LocalDate",
                "-0001-06-09",
                "LocalDate.parse(\"-0001-06-09\")",
            ),
            (
                "java.time.LocalDateTime",
                "2024-06-09T08:00",
                "LocalDateTime.of(2024, 6, 9, 8, 0)",
            ),
            (
                "java.time.LocalTime",
                "08:00:01.500",
                "LocalTime.parse(\"08:00:01.500\")",
            ),
            ("java.math.BigDecimal", "1.50", "new BigDecimal(\"1.50\")"),
        ] {
            assert_eq!(PRINTER.text_of_value(parsed(class, text)), source);
        }
    }
}
