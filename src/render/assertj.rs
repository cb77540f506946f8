//! Spells assertions in AssertJ's manner.

use super::application::static_name;
use super::assertions::expression;
use crate::java::types::Type;
use crate::runner::Value;

pub(super) fn that(actual: &str, claim: &str) -> String {
    format!("{}({actual}).{claim};", static_name("assertThat"))
}

/// The counterpart of one of JUnit's assertions, whose arguments come in JUnit's order.
pub(super) fn assertion(name: &str, arguments: &[&str]) -> String {
    let within = |tolerance: &str| format!("{}({tolerance})", static_name("within"));
    match (name, arguments) {
        ("assertSame", [expected, actual]) => that(actual, &format!("isSameAs({expected})")),
        (_, [actual]) => that(
            actual,
            &format!("is{}()", name.trim_start_matches("assert")),
        ),
        (_, [expected, actual, ..]) if expected.ends_with(".NaN") => that(actual, "isNaN()"),
        ("assertEquals", [expected, actual, tolerance]) if !tolerance.starts_with("0.0") => that(
            actual,
            &format!("isCloseTo({expected}, {})", within(tolerance)),
        ),
        (_, [expected, actual, tolerance]) if !tolerance.starts_with("0.0") => that(
            actual,
            &format!("containsExactly({expected}, {})", within(tolerance)),
        ),
        (_, [expected, actual, ..]) => that(actual, &format!("isEqualTo({expected})")),
        _ => String::new(),
    }
}

pub(super) fn length(length: usize, actual: &str) -> String {
    that(
        actual,
        &if length == 0 {
            "isEmpty()".into()
        } else {
            format!("hasSize({length})")
        },
    )
}

/// None unless the value is a list whose elements AssertJ can be given one by one.
pub(super) fn elements(value: &Value, ty: &Type, actual: &str) -> Option<String> {
    let is_typed = ty.is("java.util.List")
        && ty
            .arguments()
            .first()
            .is_some_and(|it| it.class_name().is_some() && it.arguments().is_empty());
    match value {
        Value::List(0, _) if is_typed => Some(length(0, actual)),
        Value::List(_, elements)
            if is_typed && value.is_literal() && !elements.contains(&Value::Null) =>
        {
            let spelled = elements
                .iter()
                .map(expression)
                .collect::<Option<Vec<_>>>()?;
            Some(that(
                actual,
                &format!("containsExactly({})", spelled.join(", ")),
            ))
        }
        _ => None,
    }
}

/// That an action throws an exception with a message or, without one, that it does not.
pub(super) fn outcome(
    action: &str,
    thrown: Option<&str>,
    is_exact: bool,
    message: Option<&str>,
) -> String {
    let Some(thrown) = thrown else {
        return format!(
            "{}({action}).doesNotThrowAnyException();",
            static_name("assertThatCode")
        );
    };
    let message = message.map(|it| format!("\n        .hasMessage({it})"));
    let check = if is_exact {
        "isExactlyInstanceOf"
    } else {
        "isInstanceOf"
    };
    format!(
        "{}({action})\n        .{check}({thrown}.class){};",
        static_name("assertThatThrownBy"),
        message.unwrap_or_default()
    )
}
