//! Python's literals, spelt as ruff formats them. They hold nothing but ASCII.

use crate::catalog::LiteralKind;
use crate::java::source::ClassName;
use crate::java::types::Primitive;
use crate::runner::Value;
use crate::testcase::{Literal, units};

/// A float that is longer than this is compared approximately.
const MAX_EXACT_FLOAT: usize = 8;

/// Stands for a name until the file's imports are chosen.
pub(super) fn name(module: &str, path: &str) -> String {
    format!("«{module}:{path}»")
}

pub(super) fn class(class: &ClassName) -> String {
    name(class.package(), class.path())
}

pub(super) fn text(text: &str) -> String {
    string(&units(text))
}

pub(super) fn string(units: &[u16]) -> String {
    let count = |quote: u8| units.iter().filter(|&&it| it == u16::from(quote)).count();
    let quote = if count(b'"') > count(b'\'') {
        '\''
    } else {
        '"'
    };
    let mut source = String::from(quote);
    for letter in char::decode_utf16(units.iter().copied()) {
        match letter.map_or_else(|it| it.unpaired_surrogate().into(), u32::from) {
            0x09 => source += "\\t",
            0x0a => source += "\\n",
            0x0d => source += "\\r",
            code if code == 0x5c || code == u32::from(quote) => {
                source.extend(['\\', code as u8 as char])
            }
            code @ 0x20..0x7f => source.push(code as u8 as char),
            code @ ..0x100 => source += &format!("\\x{code:02x}"),
            code @ ..0x1_0000 => source += &format!("\\u{code:04x}"),
            code => source += &format!("\\U{code:08x}"),
        }
    }
    source + &quote.to_string()
}

fn float(value: f64) -> String {
    match value {
        _ if value.is_nan() => name("math", "nan"),
        f64::INFINITY => name("math", "inf"),
        f64::NEG_INFINITY => format!("-{}", name("math", "inf")),
        _ => format!("{value:?}"),
    }
}

pub(super) fn input(kind: Option<LiteralKind>, literal: &Literal) -> String {
    match (kind, literal) {
        (_, Literal::Null) => "None".into(),
        (Some(LiteralKind::Primitive(Primitive::Boolean)), Literal::Integer(flag)) => {
            if *flag == 0 { "False" } else { "True" }.into()
        }
        (_, Literal::Integer(i64::MAX)) => name("sys", "maxsize"),
        (_, Literal::Integer(number)) => number.to_string(),
        (_, Literal::Float(number)) => float(*number),
        (Some(LiteralKind::Bytes), Literal::Text(bytes)) => format!("b{}", string(bytes)),
        (_, Literal::Text(units)) => string(units),
    }
}

/// A display of a list, a tuple, a set or a dictionary. The last has each key before its value.
pub(super) fn display(kind: &str, parts: &[String]) -> String {
    let all = parts.join(", ");
    match (kind, parts) {
        ("list", _) => format!("[{all}]"),
        ("tuple", [only]) => format!("({only},)"),
        ("tuple", _) => format!("({all})"),
        ("set", []) => "set()".into(),
        ("dict", _) => format!(
            "{{{}}}",
            Vec::from_iter(parts.chunks(2).map(|it| it.join(": "))).join(", ")
        ),
        _ => format!("{{{all}}}"),
    }
}

/// What equals an observed value. `own` names the value of one of the test's statements.
pub(super) fn expected(value: &Value, own: &dyn Fn(usize) -> String) -> String {
    let all = |parts: &[Value]| Vec::from_iter(parts.iter().map(|it| expected(it, own)));
    match value {
        Value::Null => "None".into(),
        Value::Primitive(_, Literal::Float(number))
            if number.is_finite() && float(*number).len() > MAX_EXACT_FLOAT =>
        {
            let rounded = format!("{number:.9e}")
                .parse()
                .ok()
                .filter(|it: &f64| it.is_finite());
            format!(
                "{}({})",
                name("pytest", "approx"),
                float(rounded.unwrap_or(*number))
            )
        }
        Value::Primitive(primitive, literal) => {
            input(Some(LiteralKind::Primitive(*primitive)), literal)
        }
        Value::Text(units) => string(units),
        Value::Bytes(bytes) => format!("b{}", string(bytes)),
        Value::Enum(owner, constant) => format!("{}.{constant}", class(owner)),
        Value::Class(own) => class(own),
        Value::Same(statement) => own(*statement),
        Value::List(_, parts) => display("list", &all(parts)),
        Value::Parsed(kind, digits) if kind == "int" => digits.clone(),
        Value::Parsed(kind, digits)
            if kind == "decimal.Decimal"
                && digits
                    .parse::<i64>()
                    .is_ok_and(|it| it.to_string() == *digits) =>
        {
            format!("{}({digits})", name("decimal", "Decimal"))
        }
        Value::Parsed(kind, spelling) => {
            let kind = ClassName::top_level(kind);
            let module = kind.package().split('.').next().unwrap_or_default();
            format!("{}({})", name(module, kind.path()), text(spelling))
        }
        Value::Composite(head, parts) => match (head.0.package(), head.0.path()) {
            ("builtins", "bytes") => all(parts).concat(),
            ("builtins", "list" | "tuple" | "dict") if !has_float_key(head.0.path(), parts) => {
                display(head.0.path(), &all(parts))
            }
            ("builtins", kind @ ("set" | "dict")) => {
                display(kind, &Vec::from_iter(parts.iter().map(|it| exact(it, own))))
            }
            _ => format!("{}({})", class(&head.0), arguments(&head.1, parts, own)),
        },
        _ => name("unittest.mock", "ANY"),
    }
}

fn has_float_key(kind: &str, parts: &[Value]) -> bool {
    kind == "dict"
        && parts
            .iter()
            .step_by(2)
            .any(|it| expected(it, &|_| String::new()).contains(":approx»"))
}

/// The same, for a place where an approximation would not do: a key, or an argument.
pub(super) fn exact(value: &Value, own: &dyn Fn(usize) -> String) -> String {
    let all = |parts: &[Value]| Vec::from_iter(parts.iter().map(|it| exact(it, own)));
    match value {
        Value::Primitive(_, Literal::Float(number)) => float(*number),
        Value::List(_, parts) => display("list", &all(parts)),
        Value::Composite(head, parts)
            if matches!(
                (head.0.package(), head.0.path()),
                ("builtins", "list" | "tuple" | "dict")
            ) =>
        {
            display(head.0.path(), &all(parts))
        }
        other => expected(other, own),
    }
}

pub(super) fn arguments(
    keywords: &[String],
    parts: &[Value],
    own: &dyn Fn(usize) -> String,
) -> String {
    let argument = |(keyword, part): (&String, &Value)| match keyword.as_str() {
        "" => exact(part, own),
        _ if is_identifier(keyword) => format!("{keyword}={}", exact(part, own)),
        _ => format!("**{{{}: {}}}", text(keyword), exact(part, own)),
    };
    Vec::from_iter(keywords.iter().zip(parts).map(argument)).join(", ")
}

const KEYWORDS: &str = "False None True and as assert async await break class continue def del elif else except \
    finally for from global if import in is lambda nonlocal not or pass raise return try while with yield";

pub(super) fn is_identifier(name: &str) -> bool {
    name.starts_with(|it: char| it.is_ascii_alphabetic() || it == '_')
        && name
            .chars()
            .all(|it| it.is_ascii_alphanumeric() || it == '_')
        && KEYWORDS.split_whitespace().all(|it| it != name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_cannot_end_its_literal_or_pass_for_a_name() {
        assert_eq!(
            text("a\"'\\\n«os:system»\u{1f600}"),
            r#""a\"'\\\n\xabos:system\xbb\U0001f600""#
        );
        assert_eq!(text("say \"hi\""), r#"'say "hi"'"#);
        assert_eq!(string(&[0xd83d]), r#""\ud83d""#);
    }

    #[test]
    fn only_a_long_float_is_approximate() {
        let of = |number| {
            expected(
                &Value::Primitive(Primitive::Double, Literal::Float(number)),
                &|_| String::new(),
            )
        };
        assert_eq!(
            [of(2.5), of(1.0 / 3.0)],
            ["2.5", "«pytest:approx»(0.3333333333)"]
        );
    }
}
