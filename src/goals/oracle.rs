//! What an assertion can state, and so where it could tell two runs of one test apart.

use crate::catalog::{Catalog, OperationKind, Role, TypeId};
use crate::java::types::{Primitive, STRING, Type};
use crate::runner::{Ending, Marks, Observation, Value};
use crate::testcase::{Literal, Statement, Test};

/// Marks for what no world varies, so that reruns cannot show whether a value depends on it. They
/// spread to every object that the statement touched. Other marks only say which worlds to try.
const UNTRIABLE: Marks = Marks(Marks::ENVIRONMENT.0 | Marks::INHERITED_ENVIRONMENT.0);
/// A stub that notes the calls to more methods than this is too much to read.
const MAX_RECORDED_METHODS: usize = 5;

/// Where a test that records one run would fail on another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Difference {
    /// In what a statement gave.
    Result(usize),
    /// In whether a statement completed, or in what it threw.
    Outcome(usize),
    /// In a statement's value at the end: an array, a list, or the calls that a stub received.
    Final(usize),
    /// In the calls to one method of a statement's mocks, within the first `length` statements.
    Received {
        statement: usize,
        method: usize,
        length: usize,
    },
}

impl Difference {
    /// How many of a test's statements it takes to show it.
    pub fn length(self, test: &Test) -> usize {
        match self {
            Self::Result(at) | Self::Outcome(at) => at + 1,
            Self::Final(_) => test.len(),
            Self::Received { length, .. } => length,
        }
    }
}

/// Every difference, the earliest first.
pub(crate) fn differences(
    test: &Test,
    catalog: &Catalog,
    seen: &Observation,
    other: &Observation,
) -> Vec<Difference> {
    let common = seen.completed().min(other.completed());
    let tainted = tainted(test, seen);
    let ty = |at: usize| &catalog[test.statements[at].ty(catalog)].java;
    let differs = |&at: &usize| {
        let (expected, actual) = (&seen.results[at].1, &other.results[at].1);
        expected != actual
            && !tainted[at]
            && can_assert_result(test, at, expected, catalog)
            && would_fail(expected, actual, ty(at))
    };
    let mut found: Vec<_> = (0..common)
        .filter(differs)
        .map(Difference::Result)
        .collect();
    let fails = matches!(
        other.ending,
        Ending::Threw | Ending::NullReceiver | Ending::RanAway
    );
    let ends_otherwise = match seen.ending {
        _ if other.completed() < seen.completed() => fails,
        Ending::Threw if other.completed() > common => true,
        Ending::Threw if other.ending == Ending::Threw => seen
            .thrown
            .first()
            .is_some_and(|it| !other.thrown.contains(it)),
        Ending::Threw => other.ending == Ending::RanAway,
        _ => false,
    };
    found.extend(ends_otherwise.then_some(Difference::Outcome(common)));
    if seen.ending == Ending::Returned
        && other.ending == Ending::Returned
        && !tainted.contains(&true)
    {
        let differs = |&at: &usize| {
            let (expected, actual) = (&seen.finals[at], &other.finals[at]);
            expected != actual
                && can_assert_final(test, at, expected, catalog)
                && would_fail(expected, actual, ty(at))
        };
        found.extend((0..common).filter(differs).map(Difference::Final));
    }
    if catalog.policy.verifies_calls
        && seen.ending == other.ending
        && seen.completed() == other.completed()
    {
        found.extend(received_otherwise(test, catalog, seen, other));
    }
    found
}

fn received_otherwise(
    test: &Test,
    catalog: &Catalog,
    seen: &Observation,
    other: &Observation,
) -> Vec<Difference> {
    let ran = &test.statements
        [..(seen.completed() + usize::from(seen.ending == Ending::Threw)).min(test.len())];
    let is_call = |statement: &Statement| {
        statement
            .operation()
            .is_some_and(|id| catalog[id].role > Role::Inspector)
    };
    let length = ran.iter().rposition(is_call).map_or(0, |last| last + 1);
    let mut found = Vec::new();
    for statement in (0..seen.completed()).filter(|&at| seen.journal(at) != other.journal(at)) {
        let maker = test.statements[statement]
            .operation()
            .map(|id| &catalog[id])
            .filter(|it| !it.is_stub());
        for (method, mocked) in maker.iter().flat_map(|it| &it.scripted_methods).enumerate() {
            let [expected, actual] =
                [seen, other].map(|it| it.journal(statement).iter().find(|it| it.method == method));
            let differs = match expected.zip(actual) {
                Some((expected, actual)) => {
                    expected.calls.iter().any(|call| match mocked.is_command {
                        true if !expected.is_complete() => expected.count != actual.count,
                        true => expected.matches_of(call) != actual.matches_of(call),
                        false => actual.matches_of(call) == 0,
                    })
                }
                None => expected != actual,
            };
            if differs
                && is_verifiable(
                    &test.statements[statement],
                    method,
                    expected.is_some(),
                    catalog,
                )
            {
                found.push(Difference::Received {
                    statement,
                    method,
                    length,
                });
            }
        }
    }
    found
}

/// A test verifies commands, and no query. But a strict stub fails a test that does not make its query.
pub(crate) fn is_verifiable(
    maker: &Statement,
    number: usize,
    was_called: bool,
    catalog: &Catalog,
) -> bool {
    maker.operation().is_some_and(|id| {
        let method = &catalog[id].scripted_methods[number];
        let is_stubbed = method.is_always_stubbed
            || maker
                .filled(catalog)
                .any(|it| it.1.method() == Some(number));
        method.is_command || (was_called && is_stubbed && catalog.policy.has_strict_stubs)
    })
}

/// The first difference that a test worth writing would show. Up to there, nothing may depend on
/// what reruns cannot show, and the difference may not lie in an identity hash.
pub(crate) fn sound_difference(
    test: &Test,
    catalog: &Catalog,
    seen: &Observation,
    other: &Observation,
) -> Option<Difference> {
    let first = *differences(test, catalog, seen, other).first()?;
    let mut results = seen.results.iter().take(first.length(test));
    let is_identity_shown = seen
        .results
        .get(first.length(test).saturating_sub(1))
        .is_some_and(|(marks, value)| {
            marks.has_any(Marks::IDENTITY) && matches!(value, Value::Primitive(Primitive::Int, _))
        });
    (!is_identity_shown && results.all(|(marks, _)| !marks.has_any(UNTRIABLE))).then_some(first)
}

/// Which statements' values may depend on something that running in other worlds does not reveal.
pub(crate) fn tainted(test: &Test, seen: &Observation) -> Vec<bool> {
    let mut objects = vec![false; test.len()];
    let mut results = vec![false; test.len()];
    let original = |at: usize| match seen.results.get(at) {
        Some((_, Value::Same(earlier))) => *earlier,
        _ => at,
    };
    for (at, (statement, (marks, _))) in test.statements.iter().zip(&seen.results).enumerate() {
        let spreading =
            marks.has_any(UNTRIABLE) || statement.uses().any(|used| objects[original(used)]);
        results[at] = spreading;
        let mutable = statement
            .uses()
            .filter(|&used| test.statements[used].literal().is_none());
        mutable
            .chain([at])
            .for_each(|object| objects[original(object)] |= spreading);
    }
    results
}

/// Whether an assertion can say what a value is, or at least how long.
pub(crate) fn is_statable(value: &Value, ty: &Type) -> bool {
    match value {
        Value::Object(_) | Value::Same(_) | Value::Unknown | Value::Journal(_) => false,
        Value::List(..) => {
            value.is_literal() || ty.is("java.util.List") || ty.is("java.util.Collection")
        }
        Value::Calls(..) | Value::Map(_) | Value::Set(_) => value.is_literal(),
        Value::Array(..) | Value::Bytes(_) => matches!(ty, Type::Array(_)),
        Value::LongText(_) | Value::Text(_) => value.is_literal() || ty.is(STRING),
        _ => true,
    }
}

/// Of an object, an assertion can say that there is one, or that it is an earlier one.
pub(crate) fn can_assert_result(test: &Test, at: usize, value: &Value, catalog: &Catalog) -> bool {
    let Some(operation) = test.statements[at].operation().map(|id| &catalog[id]) else {
        return false;
    };
    let is_nameable = |at: usize| {
        catalog[test.statements[at].ty(catalog)]
            .source_type
            .is_some()
    };
    let is_unused = || {
        test.statements[at..]
            .iter()
            .all(|it| it.uses().all(|used| used != at))
    };
    (matches!(
        operation.kind,
        OperationKind::Method | OperationKind::Read { .. }
    ) || operation.getters().is_some())
        && operation.result != TypeId::VOID
        && (is_nameable(at) || is_unused())
        && match value {
            Value::Object(_) => true,
            Value::Same(earlier) => is_nameable(*earlier),
            _ => is_statable(value, &catalog[operation.result].java),
        }
}

pub(crate) fn can_assert_final(test: &Test, at: usize, value: &Value, catalog: &Catalog) -> bool {
    let ty = &catalog[test.statements[at].ty(catalog)];
    let slots = test.statements[at]
        .operation()
        .map_or(&[][..], |id| &catalog[id].scripted_methods);
    matches!(
        value,
        Value::Array(..)
            | Value::Bytes(_)
            | Value::List(..)
            | Value::Calls(..)
            | Value::Composite(..)
    ) && at + 1 < test.len()
        && slots.iter().filter(|it| it.is_abstract).count() <= MAX_RECORDED_METHODS
        && value.is_literal()
        && is_statable(value, &ty.java)
        && ty.source_type.is_some()
}

/// Whether the assertion that states `expected` is sure to fail on `actual`.
fn would_fail(expected: &Value, actual: &Value, ty: &Type) -> bool {
    match (expected, actual) {
        (Value::Object(_), _) => *actual == Value::Null,
        (Value::Response(own), Value::Response(others)) => {
            own.iter().any(|it| !it.holds_among(others))
        }
        (Value::Same(_), _) | (Value::Null, _) | (_, Value::Null) => expected != actual,
        // Either may be equal, for all that is known of it.
        (Value::List(..) | Value::Map(_) | Value::Set(_), Value::Object(_))
        | (_, Value::Same(_)) => false,
        _ if expected.holds_own_objects() => {
            actual.holds_own_objects() || length(expected) != length(actual)
        }
        _ if !expected.is_literal() => length(expected) != length(actual),
        (Value::Array(_, own), Value::Array(_, others))
            if own.len() == others.len() && !own.is_empty() =>
        {
            let scale = own.iter().map(magnitude).fold(0.0, f64::max);
            let mut pairs = own.iter().zip(others);
            pairs.any(|(own, other)| is_beyond_rounding(own, other, scale))
        }
        _ if ty.unboxed().is_some() => is_beyond_rounding(expected, actual, magnitude(expected)),
        _ => expected != actual,
    }
}

/// Fractions are compared within a tolerance that follows their size.
fn is_beyond_rounding(expected: &Value, actual: &Value, scale: f64) -> bool {
    match (expected, actual) {
        (
            Value::Primitive(primitive, Literal::Float(left)),
            Value::Primitive(_, Literal::Float(right)),
        ) if left.is_finite() && right.is_finite() => {
            (left - right).abs()
                > scale
                    * if *primitive == Primitive::Float {
                        1e-4
                    } else {
                        1e-9
                    }
        }
        _ => expected != actual,
    }
}

fn magnitude(value: &Value) -> f64 {
    match value {
        Value::Primitive(_, Literal::Float(value)) if value.is_finite() => value.abs(),
        _ => 0.0,
    }
}

fn length(value: &Value) -> Option<usize> {
    match value {
        Value::Text(units) | Value::Bytes(units) => Some(units.len()),
        Value::LongText(length) | Value::Array(length, _) | Value::List(length, _) => {
            Some(*length as usize)
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn double(value: f64) -> Value {
        Value::Primitive(Primitive::Double, Literal::Float(value))
    }

    #[test]
    fn a_difference_within_the_tolerance_fails_no_assertion() {
        let ty = Type::Primitive(Primitive::Double);
        assert!(!would_fail(
            &double(1.0 / 3.0),
            &double(1.0 / 3.0 + 1e-14),
            &ty
        ));
        assert!(would_fail(&double(1.0 / 3.0), &double(0.334), &ty));
        assert!(would_fail(&double(0.0), &double(f64::NAN), &ty));
    }

    #[test]
    fn a_long_text_is_told_apart_only_by_its_length() {
        let (ty, text) = (Type::named(STRING), |unit, count| {
            Value::Text(vec![unit; count])
        });
        assert!(would_fail(&text(1, 5), &text(2, 5), &ty));
        assert!(!would_fail(&text(1, 500), &text(2, 500), &ty));
        assert!(would_fail(&text(1, 500), &text(1, 501), &ty));
    }

    #[test]
    fn an_object_is_told_apart_only_from_null() {
        let (ty, object) = (Type::named("a.A"), |class: &str| {
            Value::Object(crate::java::source::ClassName::top_level(class))
        });
        assert!(!would_fail(&object("a.A"), &object("a.B"), &ty));
        assert!(would_fail(&object("a.A"), &Value::Null, &ty));
    }
}
