//! Finds what is notable about a request, and the outcome that its response shows.

use super::conditions::{DECISIVE, NOTABLE, ORDINARY, Ranked, SLIGHT, of_value};
use super::results::reports_failure;
use super::{Condition, Outcome};
use crate::catalog::{Choice, Request, RequestField};
use crate::render::web::{Change, changes, status_name, status_of};
use crate::render::words::{camel_case, capitalised, lower_camel, words};
use crate::runner::{Aspect, Fact};
use crate::search::Problem;
use crate::suite::Scenario;
use crate::testcase::{Literal, Statement};

/// The fields in which the request differs from the usual one.
pub(super) fn conditions(scenario: &Scenario, request: &Request, problem: &Problem) -> Vec<Ranked> {
    let test = &scenario.test;
    let position = |value: &Statement| {
        test.statements
            .iter()
            .position(|it| std::ptr::eq(it, value))
    };
    let condition = |(field, change): (&RequestField, Option<Change>)| {
        let name = lower_camel(&field.name);
        let described = |word: &str| {
            let words = lower_camel(word) + &capitalised(&name);
            Condition::Words(words)
        };
        Some(match change? {
            Change::Choice(Choice { text: None, .. }) => (DECISIVE, Condition::Missing(name)),
            Change::Choice(choice) => (DECISIVE, described(&choice.label)),
            Change::Literal(value) => match (
                of_value(test, position(value)?, &name, problem),
                value.literal(),
            ) {
                (Some((..=NOTABLE, boundary)), _) => (NOTABLE, boundary),
                (Some(flag @ (_, Condition::Flag(..))), _) => flag,
                (_, Some(Literal::Text(_))) if field.usual.is_some() => {
                    (SLIGHT, described("other"))
                }
                (Some(number), _) if field.usual.is_some() => number,
                _ => (ORDINARY + 1, described("with")),
            },
        })
    };
    let changes = changes(&scenario.test.statements, scenario.focus, request);
    let fields = request.fields.iter().zip(changes);
    fields.filter_map(condition).collect()
}

pub(super) fn outcome(facts: &[Fact]) -> Outcome {
    let first = |aspect: Aspect| facts.iter().find(|it| it.aspect == aspect);
    let last_part = |text: &str| {
        let words = words(text.rsplit(['/', ' ']).next().unwrap_or_default());
        camel_case(&words[..words.len().min(5)])
    };
    if first(Aspect::Redirect).is_some() {
        Outcome::Redirects
    } else if let Some(error) = first(Aspect::FieldError).or(first(Aspect::ObjectError)) {
        Outcome::Effect("rejects", last_part(&error.name))
    } else if let Some(view) = first(Aspect::View).and_then(Fact::text) {
        Outcome::Effect("shows", last_part(&view))
    } else if facts.iter().find_map(status_of) == Some(200)
        && facts
            .iter()
            .any(|it| it.aspect == Aspect::Json && reports_failure(&it.name, &it.value))
    {
        Outcome::Returns("error".into())
    } else {
        let code = facts.iter().find_map(status_of).unwrap_or_default();
        Outcome::ReturnsValue(status_name(code).map_or_else(|| code.to_string(), String::from))
    }
}
