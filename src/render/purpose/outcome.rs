//! Finds the one outcome that a test's name states: an exception, a result or an effect.

use std::cmp::Ordering;

use super::conditions::{MANY_PROPERTIES, method};
use super::literals::number;
use super::results::{ending, of_result, reports_failure, returned_noun, summed_up};
use super::terms::{property, spaced};
use super::{CONSTRUCTOR, Outcome};
use crate::catalog::{Accessor, Catalog};
use crate::java::types::Primitive;
use crate::render::words::{lower_camel, noun, words};
use crate::runner::Value;
use crate::search::Problem;
use crate::suite::{Assertion, Need, Scenario};
use crate::testcase::{Literal, units};

/// A name tells of so many of the properties that a test checks.
const MAX_PROPERTIES: usize = 2;
const MAX_MESSAGE_WORDS: usize = 5;

pub(super) fn outcome(scenario: &Scenario, problem: &Problem) -> Outcome {
    if scenario.is_disabled() {
        return Outcome::DoesNotCrash;
    }
    match (&scenario.thrown, &scenario.bug) {
        (Some(thrown), Some(_)) => return Outcome::Crashes(thrown.simple_name().into()),
        (Some(thrown), None) => return Outcome::Throws(thrown.simple_name().into()),
        (None, _) => {}
    }
    if let Some(outcome) = of_status_or_verification(scenario, &problem.catalog) {
        return outcome;
    }
    let mut checks = scenario.checks.iter();
    match checks.find(|it| it.statement == scenario.focus) {
        // That a builder gives itself back, or a command `true`, matters less than what it changes.
        Some(check)
            if matches!(
                check.value,
                Value::Same(_) | Value::Primitive(Primitive::Boolean, Literal::Integer(1))
            ) && scenario.changes_state =>
        {
            of_inspections(scenario, problem).unwrap_or_else(|| of_result(check, scenario, problem))
        }
        Some(check) => of_result(check, scenario, problem),
        None => of_effect(scenario, problem),
    }
}

/// For a test that does not check the result itself.
fn of_effect(scenario: &Scenario, problem: &Problem) -> Outcome {
    let (catalog, statements) = (&problem.catalog, &scenario.test.statements);
    if let Some(effect) = of_files(scenario, catalog).or_else(|| of_inspections(scenario, problem))
    {
        return effect;
    }
    let name = |it: &Assertion| noun(&catalog[statements[it.statement].ty(catalog)]);
    match scenario.checks.iter().find(|it| it.at_end) {
        Some(stub) if matches!(stub.value, Value::Calls(..)) => {
            Outcome::Effect("calls", name(stub))
        }
        Some(argument) => Outcome::Effect("changes", name(argument)),
        None if scenario.returns_object => Outcome::Returns(returned_noun(scenario, problem)),
        None => Outcome::DoesNotThrow,
    }
}

/// What the getters show that the test calls after the call under test.
fn of_inspections(scenario: &Scenario, problem: &Problem) -> Option<Outcome> {
    let (catalog, statements, focus) =
        (&problem.catalog, &scenario.test.statements, scenario.focus);
    let object = |check: &Assertion| statements[check.statement].uses().next();
    let mut checks: Vec<_> = scenario
        .checks
        .iter()
        .filter(|it| it.statement > focus)
        .collect();
    checks.sort_by_key(|it| it.need);
    let first = *checks.first()?;
    checks.retain(|it| object(it) == object(first));
    let is_new = object(first) == Some(focus);
    let getters = scenario
        .test
        .operation_at(first.statement)
        .and_then(|id| catalog[id].getters());
    if let Some(
        [
            Accessor::Method(container),
            Accessor::Element(_) | Accessor::FirstElement,
            ..,
        ],
    ) = getters.map(|it| &it.steps[..])
        && scenario.shows_addition
    {
        return Some(Outcome::Effect("adds to", property(container)));
    }
    let is_failure = |it: &&Assertion| {
        shown(it, scenario, catalog).is_some_and(|name| reports_failure(&name, &it.value))
    };
    if is_new && method(scenario, problem) != CONSTRUCTOR && checks.iter().any(is_failure) {
        return Some(Outcome::Returns("error".into()));
    }
    let filled = checks.iter().filter(|it| it.value != Value::Null);
    if filled.count() >= MANY_PROPERTIES && (is_new || scenario.changes_state) {
        return Some(match is_new {
            true if method(scenario, problem) == CONSTRUCTOR => {
                Outcome::Effect("sets", "properties".into())
            }
            true => Outcome::Returns(format!("populated {}", returned_noun(scenario, problem))),
            false if !shows_own_state(first, scenario, catalog) => {
                Outcome::State("passes on", "properties".into())
            }
            false => Outcome::Effect(
                "populates",
                noun(&catalog[statements[object(first)?].ty(catalog)]),
            ),
        });
    }
    checks.retain(|it| it.need == first.need);
    let mut names: Vec<_> = checks
        .iter()
        .filter_map(|it| shown(it, scenario, catalog))
        .collect();
    names.dedup();
    if is_new && first.value == Value::Text(units("[]")) {
        return Some(Outcome::ReturnsEmpty);
    }
    if let (Value::Class(class), true) = (&first.value, is_new && names == ["class"]) {
        return Some(Outcome::Returns(spaced(class.simple_name())));
    }
    let Some(name) = names.first().cloned() else {
        if let Some(ending) = ending(first) {
            return Some(ending);
        }
        let ty = &catalog[statements[object(first)?].ty(catalog)];
        let owner = noun(ty);
        return Some(match (is_new, scenario.changes_state) {
            (true, _) if method(scenario, problem) == CONSTRUCTOR => {
                Outcome::Effect("creates", owner)
            }
            (true, _) => Outcome::Returns(
                summed_up(&first.value, scenario, problem)
                    .unwrap_or_else(|| returned_noun(scenario, problem)),
            ),
            (_, true) if ty.is_sink() => Outcome::State("writes", first_words(&first.value)),
            (_, false) if ty.is_sink() => Outcome::State("writes", "nothing".into()),
            (_, true) => Outcome::Effect("updates", owner),
            (_, false) => Outcome::Effect("keeps", owner),
        });
    };
    if let (Value::Primitive(_, Literal::Integer(count)), true) =
        (&first.value, is_new && names == ["size"])
        && method(scenario, problem) != CONSTRUCTOR
    {
        return Some(match count {
            0 => Outcome::ReturnsEmpty,
            1 => Outcome::Returns("one element".into()),
            _ => Outcome::Returns(format!("{count} elements")),
        });
    }
    let flag = match first.value {
        Value::Primitive(Primitive::Boolean, Literal::Integer(0)) => {
            Some(match name.strip_prefix("with ") {
                Some(lacking) => format!("without {lacking}"),
                None => format!("not {name}"),
            })
        }
        Value::Primitive(Primitive::Boolean, _) => Some(name.clone()),
        _ => None,
    };
    let all = match (&first.value, names.len()) {
        (Value::Primitive(_, Literal::Integer(count)), 1) if name == "size" && is_new => {
            format!("size {count}")
        }
        (Value::Parsed(_, digits), 1) if digits.parse::<i16>().is_ok() => {
            format!("{name} {}", number(digits))
        }
        (Value::Enum(_, constant), 1) => format!("{name} {}", spaced(constant)),
        (value, 1) if *value == Value::Null || matches!(value, Value::List(0, _)) => {
            format!("no {name}")
        }
        _ => Vec::from_iter(
            names
                .iter()
                .take(MAX_PROPERTIES)
                .map(|it| it.trim_start_matches("with ")),
        )
        .join(" and "),
    };
    let is_made = method(scenario, problem) == CONSTRUCTOR;
    if let Some(message) = message(&first.value).filter(|_| is_new && !is_made && checks.len() == 1)
    {
        return Some(Outcome::Returns(message));
    }
    let getter = scenario.test.operation_at(first.statement);
    let is_iterator = catalog[statements[focus].ty(catalog)]
        .java
        .is("java.util.Iterator");
    let is_list = matches!(first.value, Value::List(..))
        || (name != "size" && getter.is_some_and(|id| catalog[id].reads_size(catalog)));
    Some(match (flag.filter(|_| names.len() == 1), scenario.trend) {
        (Some(flag), _)
            if is_new && (flag == "not present" || (flag == "without next" && is_iterator)) =>
        {
            Outcome::ReturnsEmpty
        }
        (Some(flag), _) if is_new && !is_made && flag.starts_with("with") => {
            Outcome::Returns(format!("{} {flag}", returned_noun(scenario, problem)))
        }
        (Some(flag), _) if is_new && flag == "present" => {
            Outcome::Returns(returned_noun(scenario, problem).replace("optional", "value"))
        }
        (Some(flag), _) if is_new && is_made => Outcome::State("is", flag),
        (Some(flag), _) if is_new => {
            Outcome::Returns(format!("{flag} {}", returned_noun(scenario, problem)))
        }
        _ if is_new && is_made && all.starts_with("no ") => Outcome::State("has", all),
        _ if is_new && is_made => Outcome::Effect("sets", all),
        _ if is_new => Outcome::Returns(format!("{} with {all}", returned_noun(scenario, problem))),
        (Some(flag), _) if scenario.changes_state => Outcome::State("becomes", flag),
        (Some(flag), _) => Outcome::State("stays", flag),
        _ if !scenario.changes_state => Outcome::Effect("keeps", name),
        _ if first.value == Value::Null => Outcome::Effect("clears", name),
        _ if method(scenario, problem).starts_with("set") => Outcome::Effect("sets", all),
        (_, Some(Ordering::Greater)) if is_list => Outcome::Effect("adds to", name),
        (_, Some(Ordering::Less)) if is_list => Outcome::Effect("removes from", name),
        (_, Some(Ordering::Greater)) => Outcome::Effect("increases", name),
        (_, Some(Ordering::Less)) => Outcome::Effect("decreases", name),
        _ => Outcome::Effect("sets", all),
    })
}

/// The start of a text that is a sentence for a person, which says more than its getter's name.
fn message(value: &Value) -> Option<String> {
    let Value::Text(text) = value else {
        return None;
    };
    let text = String::from_utf16_lossy(text);
    let mut words = words(text.split(['.', ':', '\n']).next()?);
    words.retain(|it| it.is_ascii() && !["a", "an", "the"].contains(&&**it));
    words.truncate(MAX_MESSAGE_WORDS);
    (text.matches(' ').count() > 1 && words.len() > 2).then(|| words.join(" "))
}

fn first_words(output: &Value) -> String {
    let mut words = match output {
        Value::Text(text) => words(&String::from_utf16_lossy(text)),
        _ => Vec::new(),
    };
    words.retain(|it| it.is_ascii() && it.len() <= 12);
    words.truncate(3);
    Some(words.join(" "))
        .filter(|it| !it.is_empty())
        .unwrap_or_else(|| "output".into())
}

/// Whether an assertion is about one of the test's objects, and not an argument that a mock received.
fn shows_own_state(check: &Assertion, scenario: &Scenario, catalog: &Catalog) -> bool {
    let getter = scenario.test.operation_at(check.statement);
    let getters = getter.and_then(|id| catalog[id].getters());
    getters.is_none_or(|it| it.captured.is_none())
}

/// The property that an assertion is about. None if it is about the whole object.
fn shown(check: &Assertion, scenario: &Scenario, catalog: &Catalog) -> Option<String> {
    let getter = &catalog[scenario.test.operation_at(check.statement)?];
    let steps = getter.getters().map_or(&[][..], |it| &it.steps);
    let name = match steps {
        [.., Accessor::Keyed(_, key)] => key,
        [
            ..,
            Accessor::Method(container),
            Accessor::Size | Accessor::Element(_) | Accessor::FirstElement,
        ] => container,
        _ => &getter.name,
    };
    let is_whole = [
        "toString",
        "equals",
        "get",
        "orElseThrow",
        "value",
        "toArray",
        "toByteArray",
        "str",
        "repr",
        "eq",
        "iter",
        "contents",
    ]
    .contains(&&**name);
    let name = property(name);
    let name = name
        .strip_prefix("has ")
        .map_or(name.clone(), |it| format!("with {it}"));
    Some(name).filter(|it| !is_whole && !it.is_empty())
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
        let method = operation
            .scripted_methods
            .get(number)
            .filter(|it| it.is_command)?;
        let name = method.name.clone();
        Some(match scenario.details.received(check.statement, number) {
            Some(_) => (check.need != Need::Always, Outcome::Effect("calls", name)),
            None => (true, Outcome::Skips(name)),
        })
    });
    let (is_minor, outcome) = verified.min_by_key(|it| it.0)?;
    (!is_minor || statements.len() == focus + 1).then_some(outcome)
}
