//! Names a test of application code for its data, its stubs and the calls that it verifies.

use super::phrase;
use crate::catalog::application::{MockedMethod, Purpose};
use crate::catalog::{Catalog, Role};
use crate::render::names::quality;
use crate::render::variables::{camel_case, capitalised, words};
use crate::runner::Value;
use crate::search::Problem;
use crate::suite::{Need, Scenario};
use crate::testcase::{Input, Literal, Statement, units};

const MAX_WORDS: usize = 6;

/// What is notable about a test's set-up, each with a rank that is lower for the more notable.
pub(in crate::render) fn conditions(scenario: &Scenario, problem: &Problem) -> Vec<(u8, String)> {
    let (catalog, statements) = (&*problem.catalog, &scenario.test.statements);
    let mut found = Vec::from_iter(phrase(scenario, problem).and_then(|it| {
        let mut words = words(&it);
        words.retain(|it| it.is_ascii() && !["a", "an", "the", "this"].contains(&it.as_str()));
        (2..=MAX_WORDS)
            .contains(&words.len())
            .then(|| (0, camel_case(&words)))
    }));
    for (position, statement) in statements.iter().enumerate().take(scenario.focus + 1) {
        let Some((id, operation)) = statement.operation().map(|id| (id, &catalog[id])) else {
            continue;
        };
        if operation.role == Role::Target && operation.part().is_none() {
            continue;
        }
        for (slot, input) in statement.inputs().iter().enumerate() {
            let Some(name) = catalog.name_of_input(id, slot) else {
                continue;
            };
            let method = |number: usize| operation.part().map(|it| &it.methods[number]);
            let value = input.position().map(|at| &statements[at]);
            match (operation.opening(slot).map(|it| it.purpose), value) {
                (Some(Purpose::Failure(_)), Some(_)) => found.push((0, format!("{name}Fails"))),
                (Some(Purpose::Later(_)), Some(_)) => {
                    found.push((2, format!("{}Changes", property(name))))
                }
                (Some(Purpose::Callback(_)), _) if *input != Input::Default => {
                    found.push((4, format!("{name}CallsBack")));
                }
                (Some(Purpose::Answer(number)), None)
                    if *input == Input::Default
                        && scenario.details.received(position, number).is_some() =>
                {
                    let query = method(number).filter(|it| {
                        !it.is_command
                            && statement
                                .filled(catalog)
                                .all(|it| it.1.method() != Some(number))
                    });
                    found.extend(query.map(|it| unanswered(it, catalog)));
                }
                (Some(Purpose::Answer(_)), Some(value)) => {
                    let condition = valued(value, property(name), problem);
                    found.push(
                        condition.unwrap_or_else(|| {
                            (4, format!("with{}", capitalised(&property(name))))
                        }),
                    );
                }
                (purpose, Some(value)) => {
                    let condition = valued(value, name.into(), problem);
                    let is_said = condition.as_ref().is_some_and(|it| it.0 <= 1);
                    found.extend(condition);
                    found.extend(
                        (purpose == Some(Purpose::Property) && !is_said)
                            .then(|| (2, format!("with{}", capitalised(name)))),
                    );
                }
                _ => {}
            }
        }
    }
    found
}

fn property(method: &str) -> String {
    let mut words = words(method);
    if words.len() > 1 && ["get", "is"].contains(&words[0].as_str()) {
        words.remove(0);
    }
    camel_case(&words[..words.len().min(3)])
}

fn valued(value: &Statement, name: String, problem: &Problem) -> Option<(u8, String)> {
    match (
        value.literal(),
        problem.catalog[value.ty(&problem.catalog)].java.unboxed(),
    ) {
        (Some(Literal::Text(text)), _) if **text == *units(&name) => None,
        (Some(Literal::Integer(1)), Some(crate::java::types::Primitive::Boolean)) => {
            Some((1, name))
        }
        // Any identifier would have done.
        _ if words(&name).last().is_some_and(|it| it == "id") => None,
        (Some(Literal::Integer(_) | Literal::Text(_)), _) => {
            quality(value, &name, problem).map(|it| (it.0 + 2, it.1))
        }
        _ => quality(value, &name, problem),
    }
}

/// A query that gives what a mock does when it is left alone.
fn unanswered(method: &MockedMethod, catalog: &Catalog) -> (u8, String) {
    let result = &catalog[method.result].java;
    let held = result
        .arguments()
        .first()
        .and_then(|it| it.class_name())
        .filter(|it| !it.starts_with("java."));
    match held.and_then(|it| it.rsplit(['.', '$']).next()) {
        Some(class) => (2, format!("no{class}")),
        None if !result.is_reference() => {
            (4, format!("not{}", capitalised(&property(&method.name))))
        }
        None => (5, format!("no{}", capitalised(&property(&method.name)))),
    }
}

/// What a test shows, if that is no exception and no value that the call gave.
pub(in crate::render) fn outcome(scenario: &Scenario, catalog: &Catalog) -> Option<String> {
    let statements = &scenario.test.statements;
    let shows_result = |at: usize| {
        at == scenario.focus
            || (at > scenario.focus && statements[at].uses().next() == Some(scenario.focus))
    };
    let is_subject = statements[scenario.focus].operation() == catalog.bean();
    let mut of_result = scenario
        .checks
        .iter()
        .filter(|it| shows_result(it.statement))
        .peekable();
    if !is_subject && of_result.peek().is_some() {
        // The status of a response or an entity says more than its class.
        return of_result.find_map(|check| {
            match (&check.value, statements[check.statement].operation()) {
                (Value::Enum(_, constant), Some(id))
                    if catalog[id].getters().is_some() && catalog[id].name.contains("Status") =>
                {
                    Some(format!(
                        "returns{}",
                        capitalised(&camel_case(&words(constant.rsplit('.').next()?)))
                    ))
                }
                _ => None,
            }
        });
    }
    let verified = scenario.checks.iter().filter_map(|check| {
        let Value::Verified(number) = check.value else {
            return None;
        };
        let name = capitalised(
            &catalog[statements[check.statement].operation()?]
                .part()?
                .methods[number]
                .name,
        );
        Some(match scenario.details.received(check.statement, number) {
            Some(_) => (check.need != Need::Always, format!("calls{name}")),
            None => (true, format!("skips{name}")),
        })
    });
    let (is_minor, name) = verified.min_by_key(|it| it.0)?;
    (!is_minor || statements.len() == scenario.focus + 1).then_some(name)
}
