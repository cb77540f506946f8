//! Names a test for its behaviour: `method_condition_outcome`.

use super::application;
use super::details::details;
use super::variables::{camel_case, capitalised, noun, words};
use crate::catalog::{Kind, Operation, Role};
use crate::java::types::Primitive;
use crate::runner::Value;
use crate::search::Problem;
use crate::subject::kotlin::Form;
use crate::suite::Scenario;
use crate::testcase::{Literal, Statement};

/// A factory whose name starts so says nothing about the object that it makes.
const FACTORY_VERBS: [&str; 7] = ["get", "create", "new", "of", "value", "from", "parse"];

/// The method that a scenario is about.
pub(super) fn method(scenario: &Scenario, problem: &Problem) -> String {
    let focus = scenario.test.statements[scenario.focus].operation();
    focus.map_or_else(|| "value".into(), |id| verb(&problem.catalog[id]))
}

fn verb(operation: &Operation) -> String {
    match operation.kind {
        // Kotlin's factory functions are named as classes are.
        Kind::Method
            if operation.kotlin.is_some() && operation.name.starts_with(char::is_uppercase) =>
        {
            camel_case(&words(&operation.name))
        }
        Kind::Method | Kind::Read { .. } | Kind::Write => operation
            .name
            .replace(|it: char| !it.is_alphanumeric(), "_"),
        _ if operation.part().is_some() && !operation.name.is_empty() => {
            camel_case(&words(&operation.name))
        }
        _ => "constructor".into(),
    }
}

/// Names for all the scenarios of a suite, no two alike.
pub(super) fn names(scenarios: &[&Scenario], problem: &Problem) -> Vec<String> {
    let mut names: Vec<String> = Vec::new();
    let notable: Vec<_> = scenarios
        .iter()
        .map(|it| (method(it, problem), conditions(it, problem)))
        .collect();
    for (scenario, (method, conditions)) in scenarios.iter().zip(&notable) {
        let outcome = outcome(scenario, problem);
        let mut conditions = conditions.clone();
        if problem.catalog.application.is_some() {
            // Of much set-up, the most telling is what the method's other tests do without.
            let siblings = || notable.iter().filter(|it| it.0 == *method);
            let sharers = |own: &(u8, String)| siblings().filter(|it| it.1.contains(own)).count();
            conditions.retain(|it| {
                it.0 == 0
                    || sharers(it) < siblings().count()
                    || (scenario.thrown.is_some() && it.0 <= 2)
            });
            conditions.sort_by_cached_key(|it| {
                usize::from(it.0) + if it.0 == 0 { 0 } else { 2 * sharers(it) }
            });
        }
        let conditions: Vec<_> = conditions.into_iter().map(|it| it.1).collect();
        // There, most literals are only set-up.
        let details = if problem.catalog.application.is_some() {
            Vec::new()
        } else {
            details(scenario, problem)
        };
        let pairs = conditions.iter().enumerate().flat_map(|(at, first)| {
            conditions[at + 1..]
                .iter()
                .map(move |second| format!("{first}And{}", capitalised(second)))
        });
        let led = conditions.iter().take(1).flat_map(|first| {
            details
                .iter()
                .map(move |it| format!("{first}{}", capitalised(it)))
        });
        let all = conditions
            .iter()
            .chain(&details)
            .cloned()
            .chain(pairs.take(4))
            .chain(led);
        let described = all.map(|it| format!("{method}_{it}_{outcome}"));
        let plain = format!("{method}_{outcome}");
        let first = described.clone().next().unwrap_or_else(|| plain.clone());
        let numbered = (2..).map(|number| format!("{first}_{number}"));
        let mut candidates = described.chain([plain]).chain(numbered);
        names.extend(candidates.find(|name| !names.contains(name)));
    }
    names
}

/// What is notable about the last call's arguments and history, the most notable first.
fn conditions(scenario: &Scenario, problem: &Problem) -> Vec<(u8, String)> {
    let (catalog, statements) = (&problem.catalog, &scenario.test.statements);
    let focus = &statements[scenario.focus];
    let Some(operation) = focus.operation().map(|id| &catalog[id]) else {
        return Vec::new();
    };
    let mut found: Vec<(u8, String)> = Vec::new();
    for (slot, input) in focus
        .inputs()
        .iter()
        .enumerate()
        .filter(|(slot, _)| !operation.is_receiver(*slot))
    {
        let Some(argument) = input.position().map(|at| &statements[at]) else {
            continue;
        };
        let declared = problem.hints.parameter_name(operation, slot, &problem.code);
        let name = declared
            .map(|it| camel_case(&words(&it)))
            .filter(|it| it.len() > 1)
            .unwrap_or_else(|| noun(&catalog[operation.input_type(slot)]));
        let is_same = operation.has_receiver && *input == focus.inputs()[0];
        let quality = if is_same {
            Some((0, format!("same{}", capitalised(&name))))
        } else {
            quality(argument, &name, problem)
        };
        found.extend(quality);
    }
    let earlier = statements[..scenario.focus]
        .iter()
        .rev()
        .filter_map(|it| Some(&catalog[it.operation()?]));
    let changes = earlier.filter(|it| {
        matches!(it.kind, Kind::Method)
            && it.has_receiver
            && it.role != Role::Inspector
            && (catalog.application.is_none() || it.role == Role::Target)
            && it.kotlin.as_ref().is_none_or(|it| it.form != Form::Getter)
    });
    found.extend(
        changes
            .take(2)
            .map(|it| (2, format!("after{}", capitalised(&verb(it))))),
    );
    let receiver = focus
        .uses()
        .next()
        .filter(|_| operation.has_receiver)
        .map(|at| &statements[at]);
    if let Some(maker) = receiver
        .and_then(Statement::operation)
        .map(|id| &catalog[id])
        .filter(|it| !it.has_receiver)
    {
        let is_generic = words(&maker.name)
            .first()
            .is_some_and(|it| FACTORY_VERBS.contains(&it.as_str()));
        let is_named = matches!(maker.kind, Kind::Method | Kind::Read { .. })
            && !is_generic
            && !maker.is_singleton();
        found.extend(is_named.then(|| {
            (
                3,
                format!("on{}", capitalised(&camel_case(&words(&maker.name)))),
            )
        }));
    }
    if catalog.application.is_some() {
        // A text that is its parameter's name says nothing.
        found.retain(|it| {
            let words = words(&it.1);
            let (first, second) = words.split_at(words.len() / 2);
            first != second
        });
        found.extend(application::conditions(scenario, problem));
        found
            .iter_mut()
            .for_each(|it| it.1.retain(char::is_alphanumeric));
    }
    found.sort_by_key(|(rank, _)| *rank);
    found.dedup();
    found
}

pub(super) fn quality(argument: &Statement, name: &str, problem: &Problem) -> Option<(u8, String)> {
    let catalog = &problem.catalog;
    let ty = &catalog[argument.ty(catalog)];
    let (rank, word) = match argument {
        Statement::Literal(_, literal) => match (ty.java.unboxed(), literal) {
            (_, Literal::Null) => (0, "null"),
            (Some(Primitive::Boolean), Literal::Integer(value)) => {
                return Some((
                    3,
                    format!("{name}{}", if *value == 0 { "False" } else { "True" }),
                ));
            }
            (Some(Primitive::Char), _) => return None,
            (_, Literal::Integer(0) | Literal::Float(0.0)) => (1, "zero"),
            (_, Literal::Integer(..0)) => (1, "negative"),
            (_, Literal::Integer(1000..)) => (1, "large"),
            (_, Literal::Float(value)) if value.is_nan() => (1, "nan"),
            (_, Literal::Float(value)) if value.is_infinite() => (1, "infinite"),
            (_, Literal::Float(..0.0)) => (1, "negative"),
            (_, Literal::Integer(value)) => return Some((4, format!("{name}{value}"))),
            (_, Literal::Float(_)) => (4, "positive"),
            (_, Literal::Text(text)) if text.is_empty() => (1, "empty"),
            (_, Literal::Text(text)) if text.iter().all(|&unit| unit <= 0x20) => (1, "blank"),
            (_, Literal::Text(text)) => {
                let mut words = words(&String::from_utf16_lossy(text));
                words.retain(|word| {
                    word.is_ascii() && word.starts_with(char::is_alphabetic) && word.len() <= 12
                });
                return (words.concat().len() > 1).then(|| {
                    (
                        4,
                        format!(
                            "{name}{}",
                            capitalised(&camel_case(&words[..words.len().min(2)]))
                        ),
                    )
                });
            }
        },
        Statement::Call(id, inputs) => match catalog[*id].kind {
            Kind::Array if inputs.is_empty() => (1, "no"),
            Kind::Array if inputs.len() > 1 => (4, "several"),
            Kind::Read { .. } if catalog[*id].is_singleton() => return Some((1, noun(ty))),
            Kind::Read { is_constant: true } => {
                return Some((1, camel_case(&words(&catalog[*id].name))));
            }
            _ => return None,
        },
    };
    Some((rank, format!("{word}{}", capitalised(name))))
}

fn outcome(scenario: &Scenario, problem: &Problem) -> String {
    let last_words = |spelling: &str| words(spelling.rsplit('.').next().unwrap_or_default());
    if scenario.is_disabled() {
        return "doesNotCrash".into();
    }
    if let Some(thrown) = &scenario.thrown {
        let mut words = last_words(&thrown.marked());
        words.pop_if(|word| word == "exception");
        return format!(
            "{}{}",
            if scenario.bug.is_some() {
                "crashesWith"
            } else {
                "throws"
            },
            if words.is_empty() {
                "Exception".into()
            } else {
                capitalised(&camel_case(&words))
            }
        );
    }
    let (catalog, statements) = (&problem.catalog, &scenario.test.statements);
    if let Some(verified) = application::outcome(scenario, catalog) {
        return verified;
    }
    let result = &catalog[statements[scenario.focus].ty(catalog)];
    if let Some(check) = scenario
        .checks
        .iter()
        .find(|check| check.statement == scenario.focus)
    {
        let described = match &check.value {
            _ if check.variation.pattern.is_some() => noun(result),
            Value::Null => "null".into(),
            Value::Primitive(Primitive::Boolean, Literal::Integer(value)) => {
                (*value != 0).to_string()
            }
            Value::Primitive(Primitive::Char, _) => "char".into(),
            Value::Primitive(_, Literal::Integer(0) | Literal::Float(0.0)) => "zero".into(),
            Value::Primitive(_, Literal::Integer(value @ 1..1000)) => value.to_string(),
            Value::Primitive(_, Literal::Integer(..0) | Literal::Float(..0.0)) => "negative".into(),
            Value::Primitive(_, Literal::Float(value)) if value.is_nan() => "NaN".into(),
            Value::Primitive(..) => "positive".into(),
            Value::Text(text) | Value::Bytes(text) if text.is_empty() => "empty".into(),
            Value::Array(0, _) | Value::List(0, _) => "empty".into(),
            Value::Text(text)
                if text.len() <= 20
                    && text.iter().all(|unit| matches!(unit, 0x20 | 0x61..=0x7a))
                    && text.iter().any(|it| *it != 0x20) =>
            {
                camel_case(&words(&String::from_utf16_lossy(text)))
            }
            Value::Enum(_, constant) => camel_case(&last_words(constant)),
            Value::Same(_) if catalog.application.is_none() => "same".into(),
            Value::Parsed(_, text)
                if text.len() <= 4 && text.bytes().all(|it| it.is_ascii_digit()) =>
            {
                text.clone()
            }
            _ => noun(result),
        };
        return format!("returns{}", capitalised(&described));
    }
    let called = scenario
        .checks
        .iter()
        .find(|it| matches!(it.value, Value::Calls(..)));
    let called = called.map(|stub| noun(&catalog[statements[stub.statement].ty(catalog)]));
    let inspection = statements.get(scenario.focus + 1);
    let is_constructor = method(scenario, problem) == "constructor";
    match inspection.and_then(|it| Some((&catalog[it.operation()?], it.uses().next()?))) {
        Some((_, object)) if object == scenario.focus && !is_constructor => {
            format!("returns{}", capitalised(&noun(result)))
        }
        Some((inspector, _)) => {
            let mut words = words(&inspector.name);
            words.retain(|word| !["get", "is", "has", "to"].contains(&word.as_str()));
            let property = if inspector.name == "toString" {
                "state".into()
            } else {
                camel_case(&words)
            };
            format!(
                "{}{}",
                if scenario.changes_state && inspector.name == "toString" {
                    "changes"
                } else if scenario.changes_state {
                    "sets"
                } else {
                    "keeps"
                },
                capitalised(&property)
            )
        }
        None if called.is_some() => format!("calls{}", capitalised(&called.unwrap_or_default())),
        None if scenario.checks.iter().any(|check| check.at_end) => "changesArgument".into(),
        None if scenario.returns_object => format!("returns{}", capitalised(&noun(result))),
        None => "succeeds".into(),
    }
}
