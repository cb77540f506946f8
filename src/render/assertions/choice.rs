//! Chooses the claim that a person would make about an observed value or an exception.

use super::tolerance::tolerance;
use super::{Check, Claim, Thrown};
use crate::catalog::ValueType;
use crate::java::types::{Primitive, Type as JavaType};
use crate::render::dialect::{Container, Literals};
use crate::render::scope::Scope;
use crate::render::tree::{Expr, Type};
use crate::runner::Value;
use crate::suite::{Assertion, TextPattern};
use crate::testcase::Literal;

/// A longer text is written as a sum of pieces, which the printer can wrap.
const MAX_ON_ONE_LINE: usize = 90;
const MAX_PIECE: usize = 70;

/// None if the value is one that no assertion can state.
pub(in crate::render) fn of_value(
    scope: &Scope,
    assertion: &Assertion,
    actual: Expr,
) -> Option<Check> {
    let (literals, value) = (scope.dialect, &assertion.value);
    let ty = scope.usage.type_of(assertion.statement);
    let is_nullable = scope.dialect.is_nullable(scope.usage, assertion.statement);
    let size = |expected: usize, of| Claim::Size {
        expected,
        read: literals.size(actual.clone(), of, is_nullable),
    };
    if let Some(check) = of_size(scope, assertion, &actual) {
        return Some(check);
    }
    let own_object = |element: &Value| match *element {
        Value::Same(earlier) if scope.has_variable(earlier) => Some(scope.value(earlier)),
        _ => None,
    };
    let claim = match (&assertion.variation.pattern, value) {
        (Some(TextPattern::Whole(pieces)), _) => Claim::Equal(literals.portable_string(pieces)),
        (Some(TextPattern::Ends { start, end }), _) => {
            let [start, end] = [start, end].map(|it| (!it.is_empty()).then(|| literals.string(it)));
            Claim::Ends { start, end }
        }
        // It is part of the check that the call throws.
        (_, Value::Message) => return None,
        (_, Value::Null) => Claim::Null,
        (_, Value::Object(_)) => Claim::NotNull,
        (_, Value::Same(earlier)) if ty.java.is_reference() => Claim::Same(scope.value(*earlier)),
        (_, Value::Same(earlier)) => Claim::Equal(scope.value(*earlier)),
        (_, Value::Map(elements) | Value::Set(elements))
            if elements.is_empty() && ty.java.is_container() =>
        {
            size(0, Container::List)
        }
        (_, Value::LongText(length)) => size(*length as usize, Container::Text),
        (_, Value::Text(text)) if !value.is_literal() => size(text.len(), Container::Text),
        (_, Value::Text(text)) if text.len() > MAX_ON_ONE_LINE => {
            let pieces = pieces(text).into_iter().map(|it| literals.string(it));
            Claim::Equal(Expr::concatenation(pieces))
        }
        (_, Value::List(_, elements))
            if value.holds_own_objects() && elements.iter().all(|it| own_object(it).is_some()) =>
        {
            Claim::Equal(literals.list(elements.iter().filter_map(own_object).collect()))
        }
        (_, Value::List(count, _)) if !value.is_literal() => size(*count as usize, Container::List),
        (_, Value::List(_, elements))
            if has_plain_elements(&ty.java) && !elements.contains(&Value::Null) =>
        {
            Claim::Elements {
                list: literals.value(value)?,
                elements: literals.values(elements)?,
            }
        }
        (_, Value::Primitive(primitive, literal)) => {
            of_primitive(literals, *primitive, literal, ty, is_nullable)
        }
        (_, Value::Array(count, elements)) => {
            match literals.array(value, ty).filter(|_| *count > 0) {
                Some(expected) => of_array(expected, elements, &ty.java),
                None => size(*count as usize, Container::Array),
            }
        }
        (_, Value::Bytes(bytes)) if bytes.is_empty() || !value.is_literal() => {
            size(bytes.len(), Container::Array)
        }
        (_, Value::Bytes(bytes)) => Claim::EqualArray(literals.bytes(bytes)),
        _ => Claim::Equal(literals.value(value)?),
    };
    Some(Check {
        actual,
        is_nullable,
        claim,
    })
}

/// Divides a text after spaces, commas and line ends, into pieces of about one length.
fn pieces(mut text: &[u16]) -> Vec<&[u16]> {
    let is_break = |unit: &u16| b" ,\n".map(u16::from).contains(unit);
    let mut pieces = Vec::new();
    for left in (2..=text.len().div_ceil(MAX_PIECE)).rev() {
        let ends = (1..text.len()).filter(|&end| is_break(&text[end - 1]));
        if let Some(end) = ends.min_by_key(|end| end.abs_diff(text.len() / left)) {
            pieces.push(&text[..end]);
            text = &text[end..];
        }
    }
    pieces.push(text);
    pieces
}

/// A check of a container's size is about the container, so that a failure can show what it holds.
fn of_size(scope: &Scope, assertion: &Assertion, actual: &Expr) -> Option<Check> {
    let (usage, at) = (scope.usage, assertion.statement);
    let (Expr::Call(call), Value::Primitive(_, Literal::Integer(size))) =
        (actual, &assertion.value)
    else {
        return None;
    };
    let is_size = at > usage.scenario.focus && usage.operation(at)?.reads_size(usage.catalog);
    Some(Check {
        actual: call.target.clone().filter(|_| is_size)?,
        is_nullable: false,
        claim: Claim::Size {
            expected: usize::try_from(*size).ok()?,
            read: actual.clone(),
        },
    })
}

/// That the call under test throws, returns an object, or else does not throw.
pub(in crate::render) fn of_outcome(scope: &Scope, call: Expr) -> Check {
    let scenario = scope.usage.scenario;
    let focus = scope.usage.operation(scenario.focus);
    let claim = match scenario.thrown.as_ref().filter(|_| !scenario.is_disabled()) {
        Some(class) => Claim::Throws(Thrown {
            class: class.into(),
            is_exact: scenario.expects_exact_class,
            message: message(scope),
            is_cause: focus.is_some_and(|it| it.request.is_some()),
        }),
        None if scenario.returns_object => Claim::NotNull,
        None => Claim::DoesNotThrow,
    };
    let actual = match claim {
        Claim::NotNull => call,
        _ => scope.dialect.action(scope.usage, call),
    };
    Check {
        actual,
        is_nullable: false,
        claim,
    }
}

/// The exception's message, if the test asserts it.
fn message(scope: &Scope) -> Option<Expr> {
    let details = &scope.usage.scenario.details;
    if !scope.usage.scenario.asserts_message() {
        return None;
    }
    Some(match &details.message_variation.pattern {
        Some(TextPattern::Whole(pieces)) => scope.dialect.portable_string(pieces),
        _ => scope.dialect.string(details.message.as_ref()?),
    })
}

fn of_primitive(
    literals: &dyn Literals,
    primitive: Primitive,
    literal: &Literal,
    ty: &ValueType,
    is_nullable: bool,
) -> Claim {
    let expected = literals.primitive(primitive, literal);
    if ty.java.unboxed().is_none() {
        return Claim::Equal(expected);
    }
    match tolerance(&[Value::Primitive(primitive, literal.clone())]) {
        Some(tolerance) => Claim::EqualFloat(expected, tolerance),
        None if primitive == Primitive::Boolean && !is_nullable => match literal {
            Literal::Integer(0) => Claim::False,
            _ => Claim::True,
        },
        None if ty.java.is_reference() && literals.has_boxes() => {
            Claim::EqualBoxed(expected, Type::named(primitive.box_name()))
        }
        None => Claim::Equal(expected),
    }
}

fn of_array(expected: Expr, elements: &[Value], ty: &JavaType) -> Claim {
    let is_primitive = matches!(ty, JavaType::Array(element) if !element.is_reference());
    match tolerance(elements).filter(|_| is_primitive) {
        Some(tolerance) => Claim::EqualFloatArray(expected, tolerance),
        None => Claim::EqualArray(expected),
    }
}

/// Whether the type is a list of a class without type arguments, so that its elements can be varargs.
fn has_plain_elements(ty: &JavaType) -> bool {
    let is_plain =
        |element: &JavaType| element.class_name().is_some() && element.arguments().is_empty();
    ty.is("java.util.List") && ty.arguments().first().is_some_and(is_plain)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testcase::units;

    #[test]
    fn a_long_text_is_divided_between_its_words() {
        let half = units(&"word ".repeat(10));

        assert_eq!(pieces(&half.repeat(2)), [&half, &half]);
        assert_eq!(pieces(&units(&"x".repeat(200))).len(), 1);
    }
}
