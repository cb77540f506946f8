//! Finds what is notable about a test's set-up: its data objects, its stubs and the message that
//! they lead to.

use super::Condition;
use super::conditions::{DECISIVE, MANY_PROPERTIES, NOTABLE, ORDINARY, Ranked, SLIGHT, of_value};
use super::results::{element_of, type_noun};
use super::terms;
use crate::catalog::{Catalog, InputPurpose, ScriptedMethod};
use crate::java::types::Primitive;
use crate::render::usage::is_composite;
use crate::render::words::{camel_case, capitalised, lower_camel, noun, words};
use crate::search::Problem;
use crate::suite::{Scenario, has_own_message, is_setter, name_of_plain_text};
use crate::testcase::{Input, Literal, Statement, Test};

const MAX_WORDS: usize = 6;
/// A name does not end in one of these.
const LINKS: [&str; 11] = [
    "with", "for", "of", "in", "to", "id", "but", "and", "is", "by", "not",
];

pub(super) fn conditions(scenario: &Scenario, problem: &Problem) -> Vec<Ranked> {
    let (catalog, statements) = (&*problem.catalog, &scenario.test.statements);
    let mut found = Vec::from_iter(of_message(scenario, problem));
    found.extend(of_populated_object(scenario, catalog));
    for (position, statement) in statements.iter().enumerate().take(scenario.focus + 1) {
        let Some((id, operation)) = statement.operation().map(|id| (id, &catalog[id])) else {
            continue;
        };
        if position == scenario.focus && !is_composite(operation) {
            continue;
        }
        for (slot, input) in statement.inputs().iter().enumerate() {
            let Some(name) = catalog.name_of_input(id, slot) else {
                continue;
            };
            let value = input.position();
            let with = |name: &str| Condition::Words(format!("with{}", capitalised(name)));
            match (
                operation
                    .optional_input(slot)
                    .filter(|_| !operation.is_stub())
                    .map(|it| it.purpose),
                value,
            ) {
                (Some(InputPurpose::Failure(_)), Some(_)) => {
                    found.push((DECISIVE, Condition::Words(format!("{name}Fails"))))
                }
                (Some(InputPurpose::Later(_)), Some(_)) => {
                    found.push((
                        ORDINARY,
                        Condition::Words(format!("{}Changes", property(name))),
                    ));
                }
                (Some(InputPurpose::Callback(_)), _) if *input != Input::Default => {
                    found.push((SLIGHT - 1, Condition::Words(format!("{name}CallsBack"))));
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
                    found.extend(
                        query.map(|it| of_unstubbed(it, scenario.thrown.is_some(), catalog)),
                    );
                }
                (Some(InputPurpose::Answer(_)), Some(value))
                    if is_empty_container(&statements[value], catalog) =>
                {
                    let results = type_noun(&catalog[statements[value].ty(catalog)]);
                    let text = format!("no {results}");
                    found.push((
                        ORDINARY,
                        Condition::Decided {
                            text,
                            is_edge_case: true,
                        },
                    ));
                }
                (Some(InputPurpose::Answer(_)), Some(value)) => {
                    let condition = of_property(&scenario.test, value, &property(name), problem);
                    found.push(condition.unwrap_or_else(|| (SLIGHT - 1, with(&property(name)))));
                }
                (purpose, Some(value)) => {
                    let condition = of_property(&scenario.test, value, name, problem);
                    let is_notable = condition.as_ref().is_some_and(|it| it.0 <= ORDINARY);
                    found.extend(condition);
                    found.extend(
                        (purpose == Some(InputPurpose::Property) && !is_notable)
                            .then(|| (SLIGHT - 1, with(name))),
                    );
                }
                _ => {}
            }
        }
    }
    found
}

/// The object that the test gives the most properties, if those are too many to name.
fn of_populated_object(scenario: &Scenario, catalog: &Catalog) -> Option<Ranked> {
    let set_up = &scenario.test.statements[..scenario.focus];
    let count = |at: usize| {
        let setters = set_up.iter().filter(|it| is_setter(it, catalog));
        let filled = set_up[at].filled(catalog);
        setters.filter(|it| it.inputs()[0] == Input::of(at)).count()
            + filled.filter(|it| it.1 == InputPurpose::Property).count()
    };
    let fullest = (0..set_up.len()).max_by_key(|&at| count(at))?;
    let object = capitalised(&noun(&catalog[set_up[fullest].ty(catalog)]));
    (count(fullest) >= MANY_PROPERTIES && scenario.thrown.is_none())
        .then(|| (ORDINARY, Condition::Words(format!("populated{object}"))))
}

/// The start of the message says why the subject threw, where no short condition does.
fn of_message(scenario: &Scenario, problem: &Problem) -> Option<Ranked> {
    let message = String::from_utf16_lossy(scenario.details.message.as_ref()?);
    let ends_words = |it: char| !it.is_ascii_alphabetic() && !" -".contains(it);
    let message = message.replace("n't", "nt");
    let start = message.split(ends_words).next()?;
    let mut words = words(start);
    // A word that runs on into other signs is the start of a name or a value.
    let rest = message[start.len()..].split(' ').next().unwrap_or_default();
    words.pop_if(|_| rest.len() > 1 && !start.ends_with(' '));
    // A message often quotes the input, which the test shows already.
    let literals = scenario.test.statements.iter().enumerate();
    for (at, literal) in literals.filter_map(|(at, it)| Some((at, it.literal()?))) {
        let is_plain = name_of_plain_text(&scenario.test, &problem.catalog, at).is_some();
        let is_quoted = |word: &String| matches!(literal, Literal::Text(text) if String::from_utf16_lossy(text).eq_ignore_ascii_case(word));
        // A plain text is the name of its parameter, which the message is likely to have too.
        let count = words.iter().filter(|it| is_quoted(it)).count();
        if let Some(last) = words
            .iter()
            .rposition(is_quoted)
            .filter(|_| !is_plain || count > 1)
        {
            words.remove(last);
        }
    }
    words.retain(|it| !["a", "an", "the", "this"].contains(&it.as_str()));
    let is_whole = words.len() <= MAX_WORDS;
    words.truncate(MAX_WORDS);
    while words.pop_if(|it| LINKS.contains(&it.as_str())).is_some() {}
    let rank = match (has_own_message(scenario, problem), is_whole) {
        (true, true) => DECISIVE,
        (true, false) | (false, true) => NOTABLE + 1,
        (false, false) => ORDINARY,
    };
    (words.len() > 1).then(|| (rank, Condition::Words(camel_case(&words))))
}

/// Whether it makes a container of the project's objects, with none in it.
fn is_empty_container(statement: &Statement, catalog: &Catalog) -> bool {
    let ty = &catalog[statement.ty(catalog)];
    ty.java.is_container() && element_of(ty).is_some() && statement.inputs().is_empty()
}

fn property(method: &str) -> String {
    Some(lower_camel(&terms::property(method)))
        .filter(|it| !it.is_empty())
        .unwrap_or_else(|| "results".into())
}

fn of_property(test: &Test, at: usize, name: &str, problem: &Problem) -> Option<Ranked> {
    let value = &test.statements[at];
    let primitive = problem.catalog[value.ty(&problem.catalog)].java.unboxed();
    match (value.literal(), primitive) {
        (Some(Literal::Integer(1)), Some(Primitive::Boolean)) => {
            Some((ORDINARY, Condition::Words(name.into())))
        }
        // Any other identifier would have served as well.
        _ if words(name).last().is_some_and(|it| it == "id") && !value.is_null() => None,
        _ => of_value(test, at, name, problem).map(|(rank, condition)| (rank + 2, condition)),
    }
}

/// A query with no stub gives a mock's default: null, zero, false or an empty container.
fn of_unstubbed(method: &ScriptedMethod, has_thrown: bool, catalog: &Catalog) -> Ranked {
    let result = &catalog[method.result].java;
    let element = result.arguments().first().and_then(|it| it.class_name());
    let element = element.filter(|it| !it.starts_with("java."));
    let property = property(&method.name);
    match element.and_then(|it| it.rsplit(['.', '$']).next()) {
        Some(class) => {
            let rank = match (result.is("java.util.Optional"), has_thrown) {
                (true, true) => DECISIVE,
                (true, false) => NOTABLE + 1,
                (false, _) => SLIGHT - 1,
            };
            (rank, Condition::Missing(class.into()))
        }
        None if !result.is_reference() => (
            SLIGHT,
            Condition::Words(format!("not{}", capitalised(&property))),
        ),
        None => (SLIGHT, Condition::Missing(property)),
    }
}
