//! Finds what is notable about a test's last call: its arguments, its receiver and earlier calls.

use serde_json::Value;

use super::{Boundary, CONSTRUCTOR, Condition, set_up, web};
use crate::catalog::{Operation, OperationKind, Role};
use crate::java::types::Primitive;
use crate::render::usage::is_composite;
use crate::render::words::{camel_case, capitalised, lower_camel, noun, words};
use crate::search::Problem;
use crate::subject::kotlin::Form;
use crate::suite::Scenario;
use crate::testcase::{Literal, Place, Statement, number_in, units};

/// A factory whose name starts with one of these says nothing about the object that it makes.
const FACTORY_VERBS: [&str; 7] = ["get", "create", "new", "of", "value", "from", "parse"];

/// A condition with its rank, which is lower for the more notable.
pub(super) type Ranked = (u8, Condition);

/// The name of the method that a scenario is about.
pub(in crate::render) fn method(scenario: &Scenario, problem: &Problem) -> String {
    let focus = scenario.test.statements[scenario.focus].operation();
    focus.map_or_else(|| "value".into(), |id| name_of(&problem.catalog[id]))
}

fn name_of(operation: &Operation) -> String {
    match operation.kind {
        // Kotlin's factory functions are named as classes are.
        OperationKind::Method
            if operation.kotlin.is_some() && operation.name.starts_with(char::is_uppercase) =>
        {
            lower_camel(&operation.name)
        }
        OperationKind::Method | OperationKind::Read { .. } | OperationKind::Write => operation
            .name
            .replace(|it: char| !it.is_alphanumeric(), "_"),
        _ if is_composite(operation) && !operation.name.is_empty() => lower_camel(&operation.name),
        _ => CONSTRUCTOR.into(),
    }
}

/// The most notable come first.
pub(super) fn conditions(scenario: &Scenario, problem: &Problem) -> Vec<Ranked> {
    let focus = &scenario.test.statements[scenario.focus];
    let Some(operation) = focus.operation().map(|id| &problem.catalog[id]) else {
        return Vec::new();
    };
    let mut found = match &operation.request {
        Some(request) => web::conditions(scenario, request, problem),
        None => of_arguments(scenario, operation, problem),
    };
    found.extend(of_documents(scenario, problem));
    found.extend(of_files(scenario, problem));
    found.extend(of_earlier_calls(scenario, problem));
    if operation.has_receiver {
        found.extend(of_receiver(scenario, problem));
    }
    if problem.catalog.policy.names_by_set_up {
        // A text that repeats its parameter's name, as in `nameName`, says nothing.
        found.retain(|(_, condition)| {
            let words = words(&condition.words());
            let (first, second) = words.split_at(words.len() / 2);
            first != second
        });
        found.extend(set_up::conditions(scenario, problem));
    }
    found.sort_by_key(|(rank, _)| *rank);
    found.dedup();
    found
}

fn of_arguments(scenario: &Scenario, operation: &Operation, problem: &Problem) -> Vec<Ranked> {
    let statements = &scenario.test.statements;
    let inputs = statements[scenario.focus].inputs();
    let condition = |slot: usize| {
        let argument = &statements[inputs[slot].position()?];
        let declared = problem.hints.parameter_name(operation, slot, &problem.code);
        let name = declared
            .map(|it| lower_camel(&it))
            .filter(|it| it.len() > 1)
            .unwrap_or_else(|| noun(&problem.catalog[operation.input_type(slot)]));
        match operation.has_receiver && inputs[slot] == inputs[0] {
            true => Some((0, Condition::Boundary(Boundary::Receiver, name))),
            false => of_value(argument, &name, problem),
        }
    };
    (usize::from(operation.has_receiver)..inputs.len())
        .filter_map(condition)
        .collect()
}

/// The values in a document are told as arguments are, by their keys.
fn of_documents(scenario: &Scenario, problem: &Problem) -> Vec<Ranked> {
    let mut found = Vec::new();
    for statement in scenario.test.statements[..scenario.focus].iter().rev() {
        let Some(document) = statement.document(&problem.catalog) else {
            continue;
        };
        let condition = |(place, value): &(Place, &Value)| {
            let name = lower_camel(place.name());
            let with = |word: &str| {
                Some((
                    if word == "several" { 3 } else { 5 },
                    Condition::Words(format!("{word}{}", capitalised(&name))),
                ))
            };
            match value {
                _ if name.is_empty() || !name.starts_with(char::is_alphabetic) => None,
                Value::Array(elements) if elements.len() > 1 => with("several"),
                Value::Array(elements) if elements.is_empty() => with("no"),
                Value::Object(members) if members.is_empty() => with("empty"),
                Value::Array(_) | Value::Object(_) => None,
                Value::Null => of_literal(&Literal::Null, None, &name),
                Value::Bool(flag) => Some((3, Condition::Flag(name, *flag))),
                Value::String(text) if text == place.plain_text() => with("with"),
                _ => {
                    let text = || Some(Literal::Text(units(value.as_str()?).into()));
                    // A date has no words, but its year may tell it from another.
                    let year = || {
                        Some((
                            5,
                            Condition::Number(
                                name.clone(),
                                value.as_str()?.split('-').next()?.parse().ok()?,
                            ),
                        ))
                    };
                    of_literal(&number_in(value).or_else(text)?, None, &name).or_else(year)
                }
            }
        };
        found.extend(document.values()[1..].iter().filter_map(condition));
    }
    found
}

/// The files and folders that the test makes, the last first.
fn of_files(scenario: &Scenario, problem: &Problem) -> Vec<Ranked> {
    let (statements, folder) = (&scenario.test.statements, problem.catalog.folder.as_ref());
    let condition = |call: &Statement| {
        call.operation()
            .filter(|&id| folder.is_some_and(|it| it.is_filled_by(id)))?;
        let Literal::Text(name) = statements[call.uses().next()?].literal()? else {
            return None;
        };
        let last = name.rsplit(|&unit| unit == u16::from(b'/')).next()?;
        Some((4, Condition::Words(format!("with{}", first_words(last)?))))
    };
    statements[..scenario.focus]
        .iter()
        .rev()
        .filter_map(condition)
        .collect()
}

fn of_earlier_calls(scenario: &Scenario, problem: &Problem) -> Vec<Ranked> {
    let earlier = scenario.test.statements[..scenario.focus].iter().rev();
    let folder = problem.catalog.folder.as_ref();
    let ids = earlier
        .filter_map(Statement::operation)
        .filter(|&id| !folder.is_some_and(|it| it.is_handed_over_by(id)));
    let calls = ids.map(|id| &problem.catalog[id]);
    let changes = calls.filter(|call| {
        matches!(call.kind, OperationKind::Method)
            && call.has_receiver
            && call.role != Role::Inspector
            && (!problem.catalog.policy.names_by_set_up || call.role == Role::Target)
            && call
                .kotlin
                .as_ref()
                .is_none_or(|it| it.form != Form::Getter)
    });
    changes
        .take(2)
        .map(|it| (2, Condition::After(name_of(it))))
        .collect()
}

fn of_receiver(scenario: &Scenario, problem: &Problem) -> Option<Ranked> {
    let statements = &scenario.test.statements;
    let receiver = statements[scenario.focus].uses().next()?;
    let maker = &problem.catalog[statements[receiver].operation()?];
    let is_generic = words(&maker.name)
        .first()
        .is_some_and(|it| FACTORY_VERBS.contains(&it.as_str()));
    let is_named = matches!(
        maker.kind,
        OperationKind::Method | OperationKind::Read { .. }
    ) && !maker.has_receiver
        && !is_generic
        && !maker.is_singleton();
    is_named.then(|| (3, Condition::On(maker.name.clone())))
}

/// What is notable about the value that a parameter or a property of this name is given.
pub(super) fn of_value(value: &Statement, name: &str, problem: &Problem) -> Option<Ranked> {
    let catalog = &problem.catalog;
    let ty = &catalog[value.ty(catalog)];
    if let Some(document) = value.document(catalog) {
        let is_empty = document.values().len() == 1;
        return is_empty.then(|| (1, Condition::Boundary(Boundary::Empty, name.into())));
    }
    let (id, inputs) = match value {
        Statement::Literal(_, literal) => return of_literal(literal, ty.java.unboxed(), name),
        Statement::Call(id, inputs) => (*id, inputs),
    };
    Some(match catalog[id].kind {
        OperationKind::Array if inputs.is_empty() => {
            (1, Condition::Boundary(Boundary::EmptyArray, name.into()))
        }
        OperationKind::Array if inputs.len() > 1 => {
            (4, Condition::Words(format!("several{}", capitalised(name))))
        }
        OperationKind::Read { .. } if catalog[id].is_singleton() => (1, Condition::Words(noun(ty))),
        OperationKind::Read { is_constant: true } => {
            (1, Condition::Constant(catalog[id].name.clone()))
        }
        _ => return None,
    })
}

fn of_literal(literal: &Literal, primitive: Option<Primitive>, name: &str) -> Option<Ranked> {
    let boundary = |boundary| (1, Condition::Boundary(boundary, name.into()));
    Some(match (primitive, literal) {
        (_, Literal::Null) => (0, Condition::Boundary(Boundary::Null, name.into())),
        (Some(Primitive::Boolean), Literal::Integer(value)) => {
            (3, Condition::Flag(name.into(), *value != 0))
        }
        (Some(Primitive::Char), _) => return None,
        (_, Literal::Integer(0) | Literal::Float(0.0)) => boundary(Boundary::Zero),
        (_, Literal::Integer(1000..)) => boundary(Boundary::Large),
        (_, Literal::Float(value)) if value.is_nan() => boundary(Boundary::Nan),
        (_, Literal::Float(value)) if value.is_infinite() => boundary(Boundary::Infinite),
        (_, Literal::Integer(..0) | Literal::Float(..0.0)) => boundary(Boundary::Negative),
        (_, Literal::Integer(value)) => (4, Condition::Number(name.into(), *value)),
        (_, Literal::Float(_)) => (
            4,
            Condition::Words(format!("positive{}", capitalised(name))),
        ),
        (_, Literal::Text(text)) if text.is_empty() => boundary(Boundary::Empty),
        (_, Literal::Text(text)) if text.iter().all(|&unit| unit <= 0x20) => {
            boundary(Boundary::Blank)
        }
        (_, Literal::Text(text)) => (4, Condition::Words(format!("{name}{}", first_words(text)?))),
    })
}

/// The first two words of a text that an identifier can hold.
fn first_words(text: &[u16]) -> Option<String> {
    let mut words = words(&String::from_utf16_lossy(text));
    words.retain(|word| {
        word.is_ascii() && word.starts_with(char::is_alphabetic) && word.len() <= 12
    });
    (words.concat().len() > 1).then(|| capitalised(&camel_case(&words[..words.len().min(2)])))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testcase::units;

    #[test]
    fn a_boundary_ranks_before_an_ordinary_value() {
        let condition = |literal| {
            let (rank, condition) = of_literal(&literal, None, "size").unwrap();
            (rank, condition.words())
        };

        assert_eq!(condition(Literal::Null), (0, "nullSize".into()));
        assert_eq!(condition(Literal::Integer(-3)), (1, "negativeSize".into()));
        assert_eq!(condition(Literal::Integer(7)), (4, "size7".into()));
        assert_eq!(
            condition(Literal::Text(units("very big one").into())),
            (4, "sizeVeryBig".into())
        );
    }
}
