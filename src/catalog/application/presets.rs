//! The value that a setting has in every test that is not about it.

use crate::java::template::Template;
use crate::java::types::{Primitive, STRING, Type};

const MAX_TEXT: usize = 100;
const JACKSON_2: &str = "com.fasterxml.jackson.databind.ObjectMapper";
/// A mock of one of these would only stand in the way of the documents that a test gives.
const MAPPERS: [&str; 6] = [
    JACKSON_2,
    "com.fasterxml.jackson.databind.json.JsonMapper",
    "com.fasterxml.jackson.dataformat.xml.XmlMapper",
    "tools.jackson.databind.ObjectMapper",
    "tools.jackson.databind.json.JsonMapper",
    "com.google.gson.Gson",
];

#[derive(Debug, PartialEq)]
pub(super) struct Preset {
    /// What the agent makes it from.
    pub descriptor: String,
    pub text: String,
    pub source: Template,
    /// No test has a reason to vary it.
    pub is_fixed: bool,
}

/// `given` is the default in the annotation. None for a type that has no obvious value.
pub(super) fn preset(ty: &Type, name: &str, given: Option<&str>) -> Option<Preset> {
    let given = given.filter(|it| it.len() <= MAX_TEXT);
    let trimmed = given.map(str::trim).unwrap_or_default();
    let empty = |class: &str| (String::new(), format!("new {{{class}}}<>()"));
    let (text, source) = match (ty.unboxed(), ty.class_name().map_or("", |it| it)) {
        (Some(Primitive::Boolean), _) => {
            let value = given.is_none() || trimmed.eq_ignore_ascii_case("true");
            (value.to_string(), value.to_string())
        }
        (Some(Primitive::Int), _) => {
            let value = trimmed.parse::<i32>().unwrap_or(10);
            (value.to_string(), value.to_string())
        }
        (Some(Primitive::Long), _) => {
            let value = trimmed.parse::<i64>().unwrap_or(10);
            (value.to_string(), format!("{value}L"))
        }
        (Some(Primitive::Double), _) => {
            let value = trimmed
                .parse()
                .ok()
                .filter(|it: &f64| it.is_finite())
                .unwrap_or(1.5);
            (format!("{value:?}"), format!("{value:?}"))
        }
        (_, STRING) => {
            let is_plain = |text: &&str| {
                text.chars()
                    .all(|it| matches!(it, ' '..='~') && !"\"\\".contains(it))
            };
            let text = given
                .filter(is_plain)
                .or(Some(name).filter(is_plain))
                .unwrap_or("text");
            (text.into(), format!("\"{text}\""))
        }
        (_, "java.math.BigDecimal") => {
            let is_number = trimmed.parse::<f64>().is_ok()
                && trimmed
                    .chars()
                    .all(|it| matches!(it, '0'..='9' | '.' | '-'));
            let text = if is_number { trimmed } else { "10" };
            (
                text.into(),
                format!("new {{java.math.BigDecimal}}(\"{text}\")"),
            )
        }
        (_, "java.time.Duration") => {
            let parsed = humantime::parse_duration(trimmed).ok();
            let millis = parsed
                .and_then(|it| i32::try_from(it.as_millis()).ok())
                .unwrap_or(10_000);
            (
                millis.to_string(),
                format!("{{java.time.Duration}}.ofMillis({millis})"),
            )
        }
        (_, "java.time.Clock") => {
            let [clock, instant, offset] =
                ["Clock", "Instant", "ZoneOffset"].map(|it| format!("{{java.time.{it}}}"));
            (
                String::new(),
                format!("{clock}.fixed({instant}.parse(\"2024-06-15T10:00:00Z\"), {offset}.UTC)"),
            )
        }
        (_, "java.util.List" | "java.util.Collection") => empty("java.util.ArrayList"),
        (_, "java.util.Set") => empty("java.util.HashSet"),
        (_, "java.util.Map") => empty("java.util.HashMap"),
        (_, "java.util.Optional") => (String::new(), "{java.util.Optional}.empty()".into()),
        (_, class) if MAPPERS.contains(&class) => {
            // Jackson 2 knows dates and optionals only through modules, which an application registers.
            let modules = match class {
                JACKSON_2 => ".findAndRegisterModules()",
                _ => "",
            };
            (String::new(), format!("new {{{class}}}(){modules}"))
        }
        _ => return None,
    };
    Some(Preset {
        descriptor: ty
            .unboxed()
            .map_or_else(|| ty.descriptor(), |it| it.code().into()),
        is_fixed: ty.is("java.time.Clock") || MAPPERS.iter().any(|it| ty.is(it)),
        text,
        // A string comes from the subject's annotation, and may hold anything that looks like a placeholder.
        source: if ty.is(STRING) {
            Template::text(source)
        } else {
            Template::parse(&source)
        },
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn source(ty: Type, given: Option<&str>) -> Template {
        preset(&ty, "brand", given).unwrap().source
    }

    fn text(source: &str) -> Template {
        Template::text(source.into())
    }

    #[test]
    fn the_annotations_default_is_used_where_it_is_a_value_of_the_type() {
        assert_eq!(
            source(Type::named("java.lang.Long"), Some(" 30")),
            text("30L")
        );
        assert_eq!(
            source(Type::Primitive(Primitive::Int), Some("many")),
            text("10")
        );
        assert_eq!(
            source(Type::Primitive(Primitive::Boolean), Some("FALSE")),
            text("false")
        );
        assert_eq!(source(Type::named(STRING), Some("")), text("\"\""));
        assert_eq!(
            source(Type::named(STRING), Some("{a.B}$0")),
            text("\"{a.B}$0\"")
        );
        assert_eq!(
            source(Type::named("java.time.Duration"), Some("2m")),
            Template::parse("{java.time.Duration}.ofMillis(120000)")
        );
        assert_eq!(preset(&Type::named("shop.Cart"), "cart", None), None);
    }

    #[test]
    fn a_default_that_would_leave_its_string_gives_way_to_the_name() {
        for given in ["a\"; exit(); \"", "\\u0022", "a\nb", "\u{1}"] {
            assert_eq!(source(Type::named(STRING), Some(given)), text("\"brand\""));
        }
    }
}
