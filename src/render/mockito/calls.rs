//! Groups the calls that a mocked method received by their arguments, as far as a test can state them.

use super::MockedMethod;
use crate::java::types::{OBJECT, STRING, Type as JavaType};
use crate::render::scope::Scope;
use crate::render::tree::Expr;
use crate::runner::Value;
use crate::subject::wiring::Key;
use crate::suite::TextPattern;
use crate::testcase::units;

/// A longer text, such as a query, is written in pieces of about this length.
const PIECE: usize = 70;

#[derive(Clone, PartialEq)]
pub(super) enum Argument {
    Exact(Expr),
    /// One of Mockito's matchers.
    Matcher(Expr),
    /// A text that starts or ends with this. The name is that of Mockito's matcher.
    Part(&'static str, Expr),
    /// The elements of an array.
    Elements(Vec<Argument>),
    /// It tells whether the argument is sure not to be null.
    Any(bool),
}

/// The arguments of a stub or a verification.
pub(super) struct CallPattern {
    pub arguments: Vec<Argument>,
    /// The numbers of the calls that it matches. Empty if it stands for all the method's calls.
    pub calls: Vec<usize>,
    /// How many calls it matches.
    pub count: u32,
}

impl Argument {
    /// `by_identity` says that the test's different objects may be taken to be unequal.
    fn excludes(&self, other: &Self, by_identity: bool) -> bool {
        let is_object = |value: &Expr| matches!(value, Expr::Variable(_));
        match (self, other) {
            (Self::Exact(own), Self::Exact(other)) => {
                own != other && (by_identity || !(is_object(own) || is_object(other)))
            }
            (Self::Elements(own), Self::Elements(others)) => {
                own.len() != others.len()
                    || own
                        .iter()
                        .zip(others)
                        .any(|(own, other)| own.excludes(other, by_identity))
            }
            _ => false,
        }
    }

    fn is_not_null(&self) -> bool {
        !matches!(self, Self::Any(false)) && *self != Self::Exact(Expr::null())
    }
}

/// One pattern for each set of arguments, or a single one if some call would match two of them.
pub(super) fn patterns(scope: &Scope, mocked: MockedMethod, by_identity: bool) -> Vec<CallPattern> {
    let mut patterns: Vec<CallPattern> = Vec::new();
    for (call, arguments) in rows(scope, mocked).into_iter().enumerate() {
        let at = patterns
            .iter()
            .position(|it| it.arguments == arguments)
            .unwrap_or_else(|| {
                patterns.push(CallPattern {
                    arguments,
                    calls: Vec::new(),
                    count: 0,
                });
                patterns.len() - 1
            });
        patterns[at].calls.push(call);
        patterns[at].count += 1;
    }
    let are_apart = patterns.iter().enumerate().all(|(at, own)| {
        patterns[..at].iter().all(|earlier| {
            own.arguments
                .iter()
                .zip(&earlier.arguments)
                .any(|(own, other)| own.excludes(other, by_identity))
        })
    });
    let received = scope
        .usage
        .scenario
        .details
        .received(mocked.position, mocked.number);
    match patterns.len() > 1 && are_apart && received.is_some_and(|it| it.is_complete()) {
        true => patterns,
        false => vec![common_pattern(scope, mocked)],
    }
}

/// The pattern that matches all of a method's calls.
pub(super) fn common_pattern(scope: &Scope, mocked: MockedMethod) -> CallPattern {
    let (method, rows) = (mocked.method(), rows(scope, mocked));
    let common = |at: usize| match (&method.selector, &method.key, rows.first()) {
        (Some((position, class)), ..) if *position == at => {
            Argument::Exact(Expr::ClassLiteral(class.into()))
        }
        (_, Some(Key::Text(key)), _) if at == 0 => Argument::Exact(text(scope, &units(key))),
        (_, Some(Key::Number(key)), _) if at == 0 => Argument::Exact(Expr::literal(key)),
        (.., Some(first)) if rows.iter().all(|row| row[at] == first[at]) => first[at].clone(),
        _ => Argument::Any(!rows.is_empty() && rows.iter().all(|row| row[at].is_not_null())),
    };
    CallPattern {
        arguments: (0..method.parameters.len()).map(common).collect(),
        calls: Vec::new(),
        count: mocked.count(scope.usage).unwrap_or(0),
    }
}

fn rows(scope: &Scope, mocked: MockedMethod) -> Vec<Vec<Argument>> {
    let (usage, method) = (scope.usage, mocked.method());
    let details = &usage.scenario.details;
    let row = |(call, values): (usize, &Vec<Value>)| {
        let stated = |(at, value): (usize, &Value)| {
            let variation = details
                .variations
                .get(&[mocked.position, mocked.number, call, at]);
            let stated = method.parameters[at].and_then(|id| {
                let ty = &usage.catalog[id].java;
                match (value, variation.and_then(|it| it.pattern.as_ref())) {
                    (Value::Text(_), Some(pattern)) => varying_text(scope, pattern, ty),
                    (&Value::Same(earlier), _)
                        if !usage.catalog.accepts(id, usage.type_id(earlier)) =>
                    {
                        None
                    }
                    _ => argument(scope, value, ty),
                }
            });
            stated.unwrap_or(Argument::Any(!matches!(
                value,
                Value::Unknown | Value::Null
            )))
        };
        values.iter().enumerate().map(stated).collect()
    };
    let received = details.received(mocked.position, mocked.number);
    received
        .iter()
        .flat_map(|it| &it.calls)
        .enumerate()
        .map(row)
        .collect()
}

fn varying_text(scope: &Scope, pattern: &TextPattern, ty: &JavaType) -> Option<Argument> {
    match pattern {
        TextPattern::Whole(pieces) => Some(Argument::Exact(scope.dialect.portable_string(pieces))),
        TextPattern::Ends { start, end } => ty.is(STRING).then(|| match start.len() >= end.len() {
            true => Argument::Part("startsWith", scope.dialect.string(start)),
            false => Argument::Part("endsWith", scope.dialect.string(end)),
        }),
    }
}

fn argument(scope: &Scope, value: &Value, ty: &JavaType) -> Option<Argument> {
    let is_plain = !scope.usage.options.explicit;
    match (value, ty) {
        (Value::Array(length, elements), JavaType::Array(element))
            if is_plain && *length as usize == elements.len() =>
        {
            let stated =
                |it: &Value| exact(scope, it).map_or(Argument::Any(false), Argument::Exact);
            element
                .is_reference()
                .then(|| Argument::Elements(elements.iter().map(stated).collect()))
        }
        (Value::List(_, elements) | Value::Map(elements) | Value::Set(elements), _) => {
            let interface = match value {
                Value::Map(_) => "java.util.Map",
                Value::Set(_) => "java.util.Set",
                _ => "java.util.List",
            };
            let fits = [
                interface,
                "java.util.Collection",
                "java.lang.Iterable",
                OBJECT,
            ]
            .iter()
            .any(|it| ty.is(it));
            let elements: Option<Vec<_>> = elements.iter().map(|it| exact(scope, it)).collect();
            let elements = elements.filter(|_| fits && is_plain && value.is_argument())?;
            Some(Argument::Exact(scope.dialect.container(value, elements)))
        }
        _ => exact(scope, value).map(Argument::Exact),
    }
}

fn exact(scope: &Scope, value: &Value) -> Option<Expr> {
    match value {
        _ if !value.is_argument() => None,
        &Value::Same(earlier) => scope.has_variable(earlier).then(|| scope.value(earlier)),
        Value::Text(units) => Some(text(scope, units)),
        Value::Bytes(bytes) => Some(scope.dialect.bytes(bytes)),
        _ => scope.dialect.value(value),
    }
}

/// A long text is split after a space or a line, so that the printer can wrap it.
fn text(scope: &Scope, text: &[u16]) -> Expr {
    let mut pieces = vec![Vec::new()];
    for word in text.split_inclusive(|&unit| matches!(unit, 0x20 | 0x0a)) {
        match pieces.last_mut() {
            Some(last) if last.is_empty() || last.len() + word.len() <= PIECE => last.extend(word),
            _ => pieces.push(word.to_vec()),
        }
    }
    Expr::concatenation(pieces.iter().map(|it| scope.dialect.string(it)))
}
