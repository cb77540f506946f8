//! Finds the one outcome that a test's name states: an exception, a result or an effect.

use super::conditions::method;
use super::{CONSTRUCTOR, Outcome};
use crate::catalog::{Catalog, ValueType};
use crate::java::types::Primitive;
use crate::render::words::{camel_case, lower_camel, noun, words};
use crate::runner::Value;
use crate::search::Problem;
use crate::suite::{Assertion, Need, Scenario};
use crate::testcase::Literal;

pub(super) fn outcome(scenario: &Scenario, problem: &Problem) -> Outcome {
    if scenario.is_disabled() {
        return Outcome::DoesNotCrash;
    }
    match (&scenario.thrown, &scenario.bug) {
        (Some(thrown), Some(_)) => return Outcome::Crashes(thrown.simple_name().into()),
        (Some(thrown), None) => return Outcome::Throws(thrown.simple_name().into()),
        (None, _) => {}
    }
    let (catalog, statements) = (&problem.catalog, &scenario.test.statements);
    if let Some(outcome) = of_status_or_verification(scenario, catalog) {
        return outcome;
    }
    let result = &catalog[statements[scenario.focus].ty(catalog)];
    match scenario
        .checks
        .iter()
        .find(|it| it.statement == scenario.focus)
    {
        Some(check) => of_result(check, result, problem),
        None => of_effect(scenario, result, problem),
    }
}

fn of_result(check: &Assertion, result: &ValueType, problem: &Problem) -> Outcome {
    let value = |word: &str| Outcome::ReturnsValue(word.into());
    let hint = |words: &str| Outcome::Returns(words.into());
    let is_phrase = |text: &[u16]| {
        text.len() <= 20
            && text.iter().all(|unit| matches!(unit, 0x20 | 0x61..=0x7a))
            && text.iter().any(|unit| *unit != 0x20)
    };
    match &check.value {
        Value::Response(facts) => super::web::outcome(facts),
        _ if check.variation.pattern.is_some() => hint(&noun(result)),
        Value::Null => value("null"),
        Value::Primitive(Primitive::Boolean, Literal::Integer(flag)) => {
            value(&(*flag != 0).to_string())
        }
        Value::Primitive(Primitive::Char, _) => hint("char"),
        Value::Primitive(_, Literal::Integer(0) | Literal::Float(0.0)) => value("zero"),
        Value::Primitive(_, Literal::Integer(number @ 1..1000)) => value(&number.to_string()),
        Value::Primitive(_, Literal::Integer(..0) | Literal::Float(..0.0)) => hint("negative"),
        Value::Primitive(_, Literal::Float(number)) if number.is_nan() => value("NaN"),
        Value::Primitive(..) => hint("positive"),
        Value::Text(text) | Value::Bytes(text) if text.is_empty() => Outcome::ReturnsEmpty,
        Value::Array(0, _) | Value::List(0, _) => Outcome::ReturnsEmpty,
        Value::Text(text) if is_phrase(text) => hint(&lower_camel(&String::from_utf16_lossy(text))),
        Value::Enum(_, constant) => hint(&lower_camel(constant)),
        Value::Same(_) if !problem.catalog.policy.names_by_set_up => hint("same"),
        Value::Parsed(_, text) if text.len() <= 4 && text.bytes().all(|it| it.is_ascii_digit()) => {
            value(text)
        }
        _ => hint(&noun(result)),
    }
}

/// For a test that does not check the result itself.
fn of_effect(scenario: &Scenario, result: &ValueType, problem: &Problem) -> Outcome {
    let (catalog, statements) = (&problem.catalog, &scenario.test.statements);
    if let Some(effect) = of_files(scenario, catalog) {
        return effect;
    }
    let next = statements.get(scenario.focus + 1);
    if let Some((inspector, object)) = next.and_then(|it| it.operation().zip(it.uses().next())) {
        let name = catalog[inspector].name.as_str();
        let mut property = words(name);
        property.retain(|word| !["get", "is", "has", "to"].contains(&word.as_str()));
        return match (name, scenario.changes_state) {
            _ if object == scenario.focus && method(scenario, problem) != CONSTRUCTOR => {
                Outcome::Returns(noun(result))
            }
            ("toString", true) => Outcome::Effect("changes", "state".into()),
            ("toString", false) => Outcome::Effect("keeps", "state".into()),
            (_, true) => Outcome::Effect("sets", camel_case(&property)),
            (_, false) => Outcome::Effect("keeps", camel_case(&property)),
        };
    }
    match scenario
        .checks
        .iter()
        .find(|it| matches!(it.value, Value::Calls(..)))
    {
        Some(stub) => Outcome::Effect(
            "calls",
            noun(&catalog[statements[stub.statement].ty(catalog)]),
        ),
        None if scenario.checks.iter().any(|it| it.at_end) => {
            Outcome::Effect("changes", "argument".into())
        }
        None if scenario.returns_object => Outcome::Returns(noun(result)),
        None => Outcome::Succeeds,
    }
}

fn of_files(scenario: &Scenario, catalog: &Catalog) -> Option<Outcome> {
    let (folder, statements) = (catalog.folder.as_ref()?, &scenario.test.statements);
    scenario.checks.iter().find_map(|check| {
        let look = statements[check.statement].operation();
        let verb = match check.value {
            _ if look == Some(folder.lines) => "writes",
            _ if look != Some(folder.exists) => return None,
            Value::Primitive(_, Literal::Integer(0)) => "deletes",
            _ => "creates",
        };
        Some(Outcome::Effect(verb, "file".into()))
    })
}

/// The status of the result if the test checks the result, or else a call that it verifies.
fn of_status_or_verification(scenario: &Scenario, catalog: &Catalog) -> Option<Outcome> {
    let (statements, focus) = (&scenario.test.statements, scenario.focus);
    let shows_result =
        |at: usize| at == focus || (at > focus && statements[at].uses().next() == Some(focus));
    let is_subject = statements[focus].operation() == catalog.injection();
    let mut of_result = scenario
        .checks
        .iter()
        .filter(|it| shows_result(it.statement))
        .peekable();
    if !is_subject && of_result.peek().is_some() {
        // The status of a response or an entity says more than its class.
        return of_result.find_map(|check| {
            let getter = &catalog[statements[check.statement].operation()?];
            match &check.value {
                Value::Enum(_, constant)
                    if getter.getters().is_some() && getter.name.contains("Status") =>
                {
                    Some(Outcome::Returns(lower_camel(constant)))
                }
                _ => None,
            }
        });
    }
    let verified = scenario.checks.iter().filter_map(|check| {
        let Value::Verified(number) = check.value else {
            return None;
        };
        let operation = &catalog[statements[check.statement].operation()?];
        let name = operation.scripted_methods[number].name.clone();
        Some(match scenario.details.received(check.statement, number) {
            Some(_) => (check.need != Need::Always, Outcome::Effect("calls", name)),
            None => (true, Outcome::Skips(name)),
        })
    });
    let (is_minor, outcome) = verified.min_by_key(|it| it.0)?;
    (!is_minor || statements.len() == focus + 1).then_some(outcome)
}
