//! Finds what is notable about a test's set-up: its data objects, its stubs and the message that
//! they lead to.

use super::Condition;
use super::conditions::{Ranked, of_value};
use crate::catalog::{Catalog, InputPurpose, Role, ScriptedMethod};
use crate::java::types::Primitive;
use crate::render::usage::is_composite;
use crate::render::words::{camel_case, capitalised, words};
use crate::runner::Value;
use crate::search::Problem;
use crate::suite::Scenario;
use crate::testcase::{Input, Literal, Statement, units};

const MAX_WORDS: usize = 6;
/// A shorter text may be part of a message by chance.
const MIN_MESSAGE_TEXT: usize = 5;

pub(super) fn conditions(scenario: &Scenario, problem: &Problem) -> Vec<Ranked> {
    let (catalog, statements) = (&*problem.catalog, &scenario.test.statements);
    let mut found = Vec::from_iter(of_message(scenario, problem));
    for (position, statement) in statements.iter().enumerate().take(scenario.focus + 1) {
        let Some((id, operation)) = statement.operation().map(|id| (id, &catalog[id])) else {
            continue;
        };
        if operation.role == Role::Target && !is_composite(operation) {
            continue;
        }
        for (slot, input) in statement.inputs().iter().enumerate() {
            let Some(name) = catalog.name_of_input(id, slot) else {
                continue;
            };
            let value = input.position().map(|at| &statements[at]);
            let with = |name: &str| Condition::Words(format!("with{}", capitalised(name)));
            match (
                operation
                    .optional_input(slot)
                    .filter(|_| !operation.is_stub())
                    .map(|it| it.purpose),
                value,
            ) {
                (Some(InputPurpose::Failure(_)), Some(_)) => {
                    found.push((0, Condition::Words(format!("{name}Fails"))))
                }
                (Some(InputPurpose::Later(_)), Some(_)) => {
                    found.push((2, Condition::Words(format!("{}Changes", property(name)))));
                }
                (Some(InputPurpose::Callback(_)), _) if *input != Input::Default => {
                    found.push((4, Condition::Words(format!("{name}CallsBack"))));
                }
                (Some(InputPurpose::Answer(number)), None)
                    if *input == Input::Default
                        && scenario.details.received(position, number).is_some() =>
                {
                    let is_stubbed = statement
                        .filled(catalog)
                        .any(|it| it.1.method() == Some(number));
                    let method = operation.scripted_methods.get(number);
                    let query = method.filter(|it| !it.is_command && !is_stubbed);
                    found.extend(query.map(|it| of_unstubbed(it, catalog)));
                }
                (Some(InputPurpose::Answer(_)), Some(value)) => {
                    let condition = of_property(value, &property(name), problem);
                    found.push(condition.unwrap_or_else(|| (4, with(&property(name)))));
                }
                (purpose, Some(value)) => {
                    let condition = of_property(value, name, problem);
                    let is_notable = condition.as_ref().is_some_and(|it| it.0 <= 1);
                    found.extend(condition);
                    found.extend(
                        (purpose == Some(InputPurpose::Property) && !is_notable)
                            .then(|| (2, with(name))),
                    );
                }
                _ => {}
            }
        }
    }
    found
}

/// A short message says best why the subject threw.
fn of_message(scenario: &Scenario, problem: &Problem) -> Option<Ranked> {
    let mut words = words(&own_message_text(scenario, problem)?);
    words.retain(|it| it.is_ascii() && !["a", "an", "the", "this"].contains(&it.as_str()));
    (2..=MAX_WORDS)
        .contains(&words.len())
        .then(|| (0, Condition::Words(camel_case(&words))))
}

/// What a method gives, going by its name: `balance` for `getBalance`.
fn property(method: &str) -> String {
    let mut words = words(method);
    if words.len() > 1 && ["get", "is"].contains(&words[0].as_str()) {
        words.remove(0);
    }
    // `findOwnerById` gives an owner.
    if let [verb, rest @ ..] = &words[..]
        && ["find", "load"].contains(&verb.as_str())
    {
        let found = rest
            .iter()
            .take_while(|it| *it != "by")
            .filter(|it| *it != "all");
        words = Some(Vec::from_iter(found.cloned()))
            .filter(|it| !it.is_empty())
            .unwrap_or_else(|| vec!["results".into()]);
    }
    camel_case(&words[..words.len().min(3)])
}

fn of_property(value: &Statement, name: &str, problem: &Problem) -> Option<Ranked> {
    match (
        value.literal(),
        problem.catalog[value.ty(&problem.catalog)].java.unboxed(),
    ) {
        (Some(Literal::Text(text)), _) if **text == *units(name) => None,
        (Some(Literal::Integer(1)), Some(Primitive::Boolean)) => {
            Some((1, Condition::Words(name.into())))
        }
        // Any other identifier would have served as well.
        _ if words(name).last().is_some_and(|it| it == "id") => None,
        (Some(Literal::Integer(_) | Literal::Text(_)), _) => {
            of_value(value, name, problem).map(|(rank, condition)| (rank + 2, condition))
        }
        _ => of_value(value, name, problem),
    }
}

/// A query with no stub gives a mock's default: null, zero, false or an empty container.
fn of_unstubbed(method: &ScriptedMethod, catalog: &Catalog) -> Ranked {
    let result = &catalog[method.result].java;
    let element = result.arguments().first().and_then(|it| it.class_name());
    let element = element.filter(|it| !it.starts_with("java."));
    let property = property(&method.name);
    match element.and_then(|it| it.rsplit(['.', '$']).next()) {
        Some(class) => (2, Condition::Missing(class.into())),
        None if !result.is_reference() => (
            4,
            Condition::Words(format!("not{}", capitalised(&property))),
        ),
        None => (5, Condition::Missing(property)),
    }
}

/// The longest text in the subject's code that is part of the exception's message. A message with no
/// such part is a library's or the JDK's, and may change with its version.
pub(in crate::render) fn own_message_text(
    scenario: &Scenario,
    problem: &Problem,
) -> Option<String> {
    let message = scenario.details.message.as_ref();
    let message = message.filter(|it| it.len() <= Value::MAX_LITERAL_TEXT)?;
    let message = String::from_utf16_lossy(message);
    let own = problem.code.methods.iter().filter(|it| it.in_subject);
    let texts = own
        .flat_map(|it| &it.texts)
        .map(|it| String::from_utf16_lossy(it));
    texts
        .flat_map(|text| between_specifiers(&text))
        .filter(|it| it.trim().len() >= MIN_MESSAGE_TEXT && message.contains(it))
        .max_by_key(String::len)
        .filter(|_| !message.contains("java."))
}

/// The parts of a text that `String.format` would leave as they are.
fn between_specifiers(text: &str) -> Vec<String> {
    let mut parts = text.split('%');
    let first = parts.next().unwrap_or_default();
    let rest = parts.filter_map(|part| part.split_once(|it: char| it.is_ascii_alphabetic()));
    [text, first]
        .into_iter()
        .chain(rest.map(|it| it.1))
        .map(String::from)
        .collect()
}
