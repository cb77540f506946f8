//! Finds what is notable about a test's last call: its decisions, its arguments, its receiver and
//! earlier calls. Shrinking has made every value plain that could be, so one that is odd matters.

use std::collections::HashSet;

use serde_json::Value;

use super::literals::tokens;
use super::{Boundary, CONSTRUCTOR, Condition, decisions, set_up, web};
use crate::catalog::{Operation, OperationKind, Role, TypeId};
use crate::java::types::Primitive;
use crate::render::usage::is_composite;
use crate::render::words::{camel_case, capitalised, lower_camel, noun, words};
use crate::runner::Value as Observed;
use crate::search::Problem;
use crate::subject::kotlin::Form;
use crate::suite::{Scenario, name_of_plain_text};
use crate::testcase::{Literal, Place, Statement, Test, number_in, units};

/// A factory whose name starts with one of these says nothing about the object that it makes.
const FACTORY_VERBS: [&str; 7] = ["get", "create", "new", "of", "value", "from", "parse"];

/// A condition with its rank, which is lower for the more notable.
pub(super) type Ranked = (u8, Condition);

/// It is the reason for the outcome.
pub(super) const DECISIVE: u8 = 0;
pub(super) const NOTABLE: u8 = 1;
/// It is worth stating where another test of the method differs in it.
pub(super) const ORDINARY: u8 = 3;
/// It is stated only to tell two names apart.
pub(super) const SLIGHT: u8 = 5;

/// A name does not list so many properties of one object.
pub(super) const MANY_PROPERTIES: usize = 4;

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
    let mut found = decisions::conditions(scenario, problem);
    found.extend(match &operation.request {
        Some(request) => web::conditions(scenario, request, problem),
        None => of_arguments(scenario, operation, problem),
    });
    found.extend(of_equality(scenario, problem));
    found.extend(of_documents(scenario, problem));
    found.extend(of_files(scenario, problem));
    found.extend(of_earlier_calls(scenario, problem));
    if operation.has_receiver {
        found.extend(of_receiver(scenario, problem));
    }
    if operation.name != "hashCode" {
        found.extend(set_up::conditions(scenario, problem));
    }
    found.sort_by_key(|(rank, _)| *rank);
    let mut told = HashSet::new();
    found.retain(|(_, condition)| told.insert(condition.words().to_lowercase()));
    found
}

fn of_arguments(scenario: &Scenario, operation: &Operation, problem: &Problem) -> Vec<Ranked> {
    let inputs = scenario.test.statements[scenario.focus].inputs();
    let condition = |slot: usize| {
        let argument = inputs[slot].position()?;
        let parameter = problem.hints.parameter(operation, slot, &problem.code);
        if parameter.is_some_and(|it| !it.is_read) {
            return None;
        }
        let name = parameter_name(operation, slot, problem);
        match operation.has_receiver && inputs[slot] == inputs[0] {
            true => Some((NOTABLE, Condition::Boundary(Boundary::Receiver, name))),
            // A null that the code tests for is among its decisions. Any other is only passed on.
            false
                if scenario.test.statements[argument].is_null() && !rejects_argument(scenario) =>
            {
                Some((SLIGHT - 1, Condition::Boundary(Boundary::Null, name)))
            }
            false => of_value(&scenario.test, argument, &name, problem).or_else(|| {
                let with = Condition::Words(format!("with{}", capitalised(&name)));
                // What tells two overloads apart is what only one of them takes.
                let count = |types: &[TypeId]| {
                    types
                        .iter()
                        .filter(|&&it| it == operation.inputs[slot])
                        .count()
                };
                let own = count(&operation.inputs[usize::from(operation.has_receiver)..]);
                let is_own = operation.overloads.iter().any(|it| count(&it.0) < own);
                is_own.then_some((SLIGHT, with))
            }),
        }
    };
    (usize::from(operation.has_receiver)..inputs.len())
        .filter_map(condition)
        .collect()
}

/// For a call that is notable for nothing else: it gets past the subject's checks, or it is the
/// first on a new object.
pub(super) fn ordinary_case(scenario: &Scenario, problem: &Problem) -> Option<Condition> {
    let (catalog, test) = (&problem.catalog, &scenario.test);
    let call = &catalog[test.operation_at(scenario.focus)?];
    let first = usize::from(call.has_receiver);
    let passes = scenario.thrown.is_none() && scenario.path.steps.iter().any(|it| it.passes_check);
    let words = |start: &str, name: &str| Condition::Words(format!("{start}{}", capitalised(name)));
    match call.inputs.len() - first {
        _ if passes && call.request.is_some() => return Some(words("valid", "request")),
        1 if passes => return Some(words("valid", &parameter_name(call, first, problem))),
        2.. if passes => return Some(words("valid", "input")),
        _ => {}
    }
    if let Some(only) = sole_input(scenario, problem) {
        return Some(only);
    }
    let receiver = test.statements[scenario.focus]
        .uses()
        .next()
        .filter(|_| call.has_receiver)?;
    let maker = &catalog[test.operation_at(receiver)?];
    let mut earlier = test.statements[..scenario.focus]
        .iter()
        .flat_map(Statement::uses);
    let (_, callee) = problem.hints.callee(call, &problem.code)?;
    let is_new = matches!(maker.kind, OperationKind::Constructor)
        && maker.inputs.is_empty()
        && earlier.all(|used| used != receiver);
    (is_new && !callee.fields_read.is_empty()).then(|| words("new", &noun(&catalog[maker.result])))
}

/// A call with one input has no other situation: a small number, or a receiver with a telling name.
fn sole_input(scenario: &Scenario, problem: &Problem) -> Option<Condition> {
    let (catalog, test) = (&problem.catalog, &scenario.test);
    let call = &catalog[test.operation_at(scenario.focus)?];
    let condition = match (call.inputs.len(), call.has_receiver) {
        (1, true) => of_receiver(scenario, problem)?.1,
        (1, false) | (2, true)
            if call.request.is_none() && matches!(call.kind, OperationKind::Method) =>
        {
            let argument = test.statements[scenario.focus].uses().last()?;
            let name = parameter_name(call, call.inputs.len() - 1, problem);
            let is_id = words(&name).last().is_some_and(|it| it == "id");
            of_value(test, argument, &name, problem)
                .filter(|_| !is_id)?
                .1
        }
        _ => return None,
    };
    Some(condition)
}

fn parameter_name(operation: &Operation, slot: usize, problem: &Problem) -> String {
    let declared = problem.hints.parameter_name(operation, slot, &problem.code);
    declared
        .map(|it| lower_camel(&it))
        .filter(|it| it.len() > 2 || it == "id")
        .unwrap_or_else(|| noun(&problem.catalog[operation.input_type(slot)]))
}

fn rejects_argument(scenario: &Scenario) -> bool {
    let rejections = ["IllegalArgumentException", "NullPointerException"];
    (scenario.thrown.as_ref()).is_some_and(|it| rejections.contains(&it.simple_name()))
}

/// Whether `equals` was given another object of its own class, and found it equal.
fn of_equality(scenario: &Scenario, problem: &Problem) -> Option<Ranked> {
    let (catalog, statements) = (&problem.catalog, &scenario.test.statements);
    let [own, other] = Vec::from_iter(statements[scenario.focus].uses())[..] else {
        return None;
    };
    let check = scenario
        .checks
        .iter()
        .find(|it| it.statement == scenario.focus)?;
    let words = match check.value {
        Observed::Primitive(_, Literal::Integer(0)) => "differentState",
        _ => "sameState",
    };
    let is_alike = statements[own].ty(catalog) == statements[other].ty(catalog);
    (method(scenario, problem) == "equals"
        && is_alike
        && own != other
        && !statements[other].is_null())
    .then(|| (NOTABLE + 1, Condition::Words(words.into())))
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
                    if word == "several" { ORDINARY } else { SLIGHT },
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
                Value::Bool(flag) => Some((ORDINARY, Condition::Flag(name, *flag))),
                Value::String(text) if text == place.plain_text() => with("with"),
                _ => {
                    let text = || Some(Literal::Text(units(value.as_str()?).into()));
                    // A date has no words, but its year may tell it from another.
                    let year = || {
                        Some((
                            SLIGHT,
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
        Some((
            ORDINARY,
            Condition::Words(format!("with{}", first_words(last)?)),
        ))
    };
    statements[..scenario.focus]
        .iter()
        .rev()
        .filter_map(condition)
        .collect()
}

/// The calls that changed an object which the last call is given.
fn of_earlier_calls(scenario: &Scenario, problem: &Problem) -> Vec<Ranked> {
    let (catalog, statements) = (&problem.catalog, &scenario.test.statements);
    let uses = scenario.test.use_counts();
    let change = |at: usize| {
        let id = statements[at].operation()?;
        let call = &catalog[id];
        let is_change = matches!(call.kind, OperationKind::Method)
            && call.has_receiver
            && call.role > Role::Inspector
            && call.name != "hashCode"
            && (uses[at] == 0 || call.inputs[0] == call.result)
            && !catalog
                .folder
                .as_ref()
                .is_some_and(|it| it.is_handed_over_by(id))
            && (call.kotlin.as_ref()).is_none_or(|it| it.form != Form::Getter);
        is_change.then_some(call)
    };
    let changes: Vec<_> = (0..scenario.focus).rev().filter_map(change).collect();
    let own = method(scenario, problem);
    let condition = |call: &&Operation| match name_of(call) {
        name if name == own => {
            let count = changes.iter().filter(|it| it.name == call.name).count();
            (ORDINARY - 1, Condition::Repeated(count))
        }
        name if name.starts_with("set") && call.inputs.len() == 2 => (
            SLIGHT - 1,
            Condition::Words(name.replacen("set", "with", 1)),
        ),
        name if catalog[call.inputs[0]].java.is_container() && ["add", "put"].contains(&&*name) => {
            (SLIGHT - 1, Condition::Words("withElements".into()))
        }
        name if call.role == Role::Target => (ORDINARY, Condition::After(name)),
        name => (SLIGHT - 1, Condition::After(name)),
    };
    changes.iter().take(2).map(condition).collect()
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
    if is_named && maker.name.starts_with("with") {
        return Some((SLIGHT - 1, Condition::Words(maker.name.clone())));
    }
    let rank = if maker.inputs.is_empty() {
        ORDINARY
    } else {
        SLIGHT
    };
    is_named.then(|| (rank, Condition::On(maker.name.clone())))
}

/// What is notable about the value that a parameter or a property of this name is given.
pub(super) fn of_value(test: &Test, at: usize, name: &str, problem: &Problem) -> Option<Ranked> {
    let (catalog, value) = (&problem.catalog, &test.statements[at]);
    if name_of_plain_text(test, catalog, at).is_some() {
        return None;
    }
    let ty = &catalog[value.ty(catalog)];
    if let Some(document) = value.document(catalog) {
        let is_empty = document.values().len() == 1;
        return is_empty.then(|| (NOTABLE, Condition::Boundary(Boundary::Empty, name.into())));
    }
    let (id, inputs) = match value {
        Statement::Literal(_, literal) => return of_literal(literal, ty.java.unboxed(), name),
        Statement::Call(id, inputs) => (*id, inputs),
    };
    Some(match catalog[id].kind {
        OperationKind::Array if inputs.is_empty() => (
            NOTABLE + 1,
            Condition::Boundary(Boundary::EmptyArray, name.into()),
        ),
        OperationKind::Array if inputs.len() > 1 => (
            ORDINARY,
            Condition::Words(format!("several{}", capitalised(name))),
        ),
        OperationKind::Read { .. } if catalog[id].is_singleton() => {
            (ORDINARY, Condition::Words(noun(ty)))
        }
        OperationKind::Read { .. } if catalog[id].name == "ZERO" => {
            (NOTABLE, Condition::Boundary(Boundary::Zero, name.into()))
        }
        OperationKind::Read { is_constant: true } => {
            (SLIGHT - 1, Condition::Constant(catalog[id].name.clone()))
        }
        _ => return None,
    })
}

fn of_literal(literal: &Literal, primitive: Option<Primitive>, name: &str) -> Option<Ranked> {
    let boundary = |boundary| (NOTABLE, Condition::Boundary(boundary, name.into()));
    Some(match (primitive, literal) {
        (_, Literal::Null) => boundary(Boundary::Null),
        (Some(Primitive::Boolean), Literal::Integer(value)) => {
            (SLIGHT - 1, Condition::Flag(name.into(), *value != 0))
        }
        (Some(Primitive::Char), _) => return None,
        (_, Literal::Integer(0) | Literal::Float(0.0)) => boundary(Boundary::Zero),
        (_, Literal::Integer(1000..)) => boundary(Boundary::Large),
        (_, Literal::Float(value)) if value.is_nan() => boundary(Boundary::Nan),
        (_, Literal::Float(value)) if value.is_infinite() => boundary(Boundary::Infinite),
        (_, Literal::Integer(..0) | Literal::Float(..0.0)) => boundary(Boundary::Negative),
        (_, Literal::Integer(value)) => (SLIGHT, Condition::Number(name.into(), *value)),
        (_, Literal::Float(_)) => (
            SLIGHT,
            Condition::Words(format!("positive{}", capitalised(name))),
        ),
        (_, Literal::Text(text)) if text.is_empty() => boundary(Boundary::Empty),
        (_, Literal::Text(text)) if text.iter().all(|&unit| unit <= 0x20) => {
            boundary(Boundary::Blank)
        }
        (_, Literal::Text(text)) if text.starts_with(&[0x20]) && text.ends_with(&[0x20]) => (
            NOTABLE,
            Condition::Words(format!("padded{}", capitalised(name))),
        ),
        (_, Literal::Text(text)) => (
            ORDINARY,
            Condition::Words(format!(
                "{name}{}",
                first_words(text).or_else(|| only_sign(text))?
            )),
        ),
    })
}

/// Such as `WithSlash`, for a text whose only sign that is.
fn only_sign(text: &[u16]) -> Option<String> {
    let is_sign = |unit: &u16| !u8::try_from(*unit).is_ok_and(|it| it.is_ascii_alphanumeric());
    let mut signs = Vec::from_iter(text.iter().copied().filter(is_sign));
    signs.dedup();
    (signs.len() == 1).then(|| format!("With{}", capitalised(&tokens(&signs).concat())))
}

/// The first two words of a text that an identifier can hold.
fn first_words(text: &[u16]) -> Option<String> {
    let mut words = words(&String::from_utf16_lossy(text));
    words.retain(|word| word.bytes().all(|it| it.is_ascii_alphabetic()) && word.len() <= 12);
    (words.concat().len() > 3).then(|| capitalised(&camel_case(&words[..words.len().min(2)])))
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

        assert_eq!(condition(Literal::Null), (NOTABLE, "nullSize".into()));
        assert_eq!(
            condition(Literal::Integer(-3)),
            (NOTABLE, "negativeSize".into())
        );
        assert_eq!(condition(Literal::Integer(7)), (SLIGHT, "size7".into()));
        assert_eq!(
            condition(Literal::Text(units("very big one").into())),
            (ORDINARY, "sizeVeryBig".into())
        );
    }
}
