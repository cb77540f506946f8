//! Chooses among the getters of what a call gave or was given those that show what it did.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use super::assertions::{Inspection, is_blank};
use super::{Assertion, Need, Scenario};
use crate::catalog::{Operation, OperationKind, TypeId};
use crate::goals::is_statable;
use crate::java::types::Primitive;
use crate::runner::{Observation, Value};
use crate::search::Problem;
use crate::testcase::{Literal, Statement, units};

pub(super) const MAX_STATE_CHECKS: usize = 3;
const MAX_COPIED_FIELDS: usize = 6;
const MAX_SPARE_INSPECTIONS: usize = 32;
/// A longer `toString` lists every field, and changes whenever one is added.
const MAX_SUMMARY: usize = 40;
const POSITIONS: [&str; 2] = ["available", "position"];
/// A field that code further from the call than this uses is not what the call is about.
const NEAR: u8 = 2;

/// What an inspection shows of the call under test, the most telling first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Shows {
    /// A value that the call was given has arrived.
    Argument,
    Change,
    /// A change that says little, such as how far a stream was read.
    SideEffect,
    /// A new object lacks something.
    Blank,
    /// A field that the call might have assigned is as it was.
    NotAssigned,
    /// What the call might have changed in other ways is as it was.
    NotChanged,
    Nothing,
}

/// `known` is an inspecting call that the search found to be of use.
pub(super) fn add_state_assertions(
    scenario: &mut Scenario,
    inspections: Vec<Inspection>,
    known: Option<&Statement>,
    seen: &Observation,
    problem: &Problem,
) {
    let focus = scenario.focus;
    let Some(call) = scenario.test.operation_at(focus) else {
        return;
    };
    let call = &problem.catalog[call];
    let judged = inspections
        .into_iter()
        .map(|it| (shows(&it, scenario, call, seen, problem), it));
    let mut judged: Vec<_> = judged.collect();
    let is_summary = |it: &Inspection| {
        it.call
            .operation()
            .is_some_and(|id| problem.catalog[id].is_to_string())
    };
    let is_of_whole = |it: &Inspection| {
        let getter = it.call.operation().map(|id| &problem.catalog[id]);
        is_summary(it)
            || getter
                .is_some_and(|it| ["size", "len"].contains(&&*it.name) && it.getters().is_none())
    };
    judged.sort_by_key(|(shows, it)| {
        (
            *shows,
            *shows >= Shows::NotAssigned && is_summary(it),
            it.object != focus,
        )
    });
    scenario.changes_state = judged.first().is_some_and(|it| it.0 <= Shows::Blank);
    scenario.shows_addition = judged
        .first()
        .is_some_and(|it| it.1.before.is_none() && it.1.object != focus);
    scenario.trend = judged.first().and_then(|it| trend(&it.1));

    let is_checked = scenario.checks.iter().any(|it| it.need == Need::Always);
    let changes_object =
        |it: &(Shows, Inspection)| it.0 <= Shows::SideEffect && it.1.object != focus;
    let is_command = call.result == TypeId::VOID || judged.iter().any(changes_object);
    let mut values: Vec<Value> = Vec::new();
    for (shows, inspection) in judged.into_iter().take(MAX_SPARE_INSPECTIONS) {
        // Beside a result, what the call left alone is another subject, and so is the result's text.
        let is_unchanged = inspection.before.as_ref() == Some(&inspection.after);
        // A size says that a container is empty more plainly than its text does.
        let is_wordy = inspection.is_wordy()
            || (is_summary(&inspection) && is_empty_container(&inspection, problem));
        let is_stated = |it: &Assertion| it.statement == focus && inspection.object == focus;
        if is_wordy
            || (is_unchanged && (is_checked || shows == Shows::Nothing) && !is_command)
            || (is_of_whole(&inspection) && scenario.checks.iter().any(is_stated))
        {
            continue;
        }
        let room = MAX_STATE_CHECKS - usize::from(is_checked || is_blank(&inspection.after));
        let need = match (shows, values.len()) {
            // No mutant stands for a field that a copy loses.
            (Shows::Argument | Shows::Change, ..MAX_COPIED_FIELDS) if call.is_round_trip() => {
                Need::Always
            }
            _ if values.contains(&inspection.after) => Need::Spare,
            (Shows::Argument, ..MAX_COPIED_FIELDS) => Need::Always,
            (Shows::Change | Shows::Blank, 0) => Need::Always,
            (Shows::SideEffect, 0) if !is_checked => Need::Always,
            (Shows::Change | Shows::Blank, count) if count < room => Need::Usual,
            // That nothing changed is behaviour too, where the call could have changed it.
            (Shows::NotAssigned | Shows::NotChanged, 0) if !is_checked => Need::Always,
            _ if known == Some(&inspection.call) => Need::Usual,
            _ => Need::Spare,
        };
        values.extend((need != Need::Spare).then(|| inspection.after.clone()));
        if !scenario.test.statements[focus + 1..].contains(&inspection.call) {
            let position = scenario.test.len();
            let assertion = Assertion::result(position, inspection.after, need);
            scenario.checks.push(assertion);
            scenario.test.statements.push(inspection.call);
        }
    }
}

fn is_empty_container(inspection: &Inspection, problem: &Problem) -> bool {
    let getter = inspection.call.operation().map(|id| &problem.catalog[id]);
    let is_empty = ["[]", "{}"]
        .map(|it| Value::Text(units(it)))
        .contains(&inspection.after);
    is_empty && getter.is_some_and(|it| problem.catalog[it.inputs[0]].java.is_container())
}

fn shows(
    inspection: &Inspection,
    scenario: &Scenario,
    call: &Operation,
    seen: &Observation,
    problem: &Problem,
) -> Shows {
    let Inspection { after, before, .. } = inspection;
    let catalog = &problem.catalog;
    let Some(getter) = inspection.call.operation().map(|id| &catalog[id]) else {
        return Shows::Nothing;
    };
    let can_state = matches!(after, Value::Same(_))
        || (is_statable(after, &catalog[getter.result].java)
            && (after.is_literal() || matches!(after, Value::List(..))));
    let is_argument = is_argument(after, &scenario.test.statements[scenario.focus], call, seen);
    // That a control holds what was put into it says nothing about the subject.
    let is_entered = is_argument && call.called_back().is_some();
    match after {
        _ if !can_state || is_entered || inspection.call.inputs().len() > 1 => Shows::Nothing,
        _ if before.as_ref() == Some(after) => without_change(getter, call, problem),
        _ if is_argument => Shows::Argument,
        _ if catalog[getter.inputs[0]].is_sink() && getter.is_to_string() => Shows::Change,
        _ if catalog[getter.inputs[0]].is_sink() || POSITIONS.contains(&&*getter.name) => {
            Shows::SideEffect
        }
        Value::Text(text) if getter.is_to_string() && text.len() > MAX_SUMMARY => Shows::SideEffect,
        _ if before.is_none() && is_blank(after) => Shows::Blank,
        _ => Shows::Change,
    }
}

/// A flag or a blank value would be alike with an argument by chance.
fn is_argument(value: &Value, statement: &Statement, call: &Operation, seen: &Observation) -> bool {
    let mut arguments = statement.uses().skip(call.has_receiver.into());
    !is_blank(value)
        && !matches!(value, Value::Primitive(Primitive::Boolean, _))
        && arguments.any(|at| *value == Value::Same(at) || *value == seen.results[at].1)
}

fn without_change(getter: &Operation, call: &Operation, problem: &Problem) -> Shows {
    let Problem {
        catalog,
        code,
        hints,
    } = problem;
    let near = |operation: &Operation| {
        let reach = hints.reach[operation.member].iter();
        reach
            .take_while(|it| it.1 <= NEAR)
            .map(|it| &code.methods[it.0])
    };
    let mut read: Vec<_> = near(getter).flat_map(|it| &it.fields_read).collect();
    read.extend(matches!(getter.kind, OperationKind::Read { .. }).then_some(&getter.name));
    let is_read = |field: &String| read.contains(&field);
    let receiver = &catalog[getter.inputs[0]];

    if near(call).flat_map(|it| &it.fields_written).any(is_read) {
        Shows::NotAssigned
    } else if catalog[call.result].java.is_reference() {
        Shows::Nothing
    } else if receiver.is_sink()
        || (receiver.java.is_container() && getter.name == "size")
        || (["size", "isEmpty"].contains(&&*getter.name) || getter.name.ends_with('s'))
            && near(call).flat_map(|it| &it.fields_read).any(is_read)
    {
        Shows::NotChanged
    } else {
        Shows::Nothing
    }
}

/// A getter that gives the same in every test of a method says nothing about any of them. Where a
/// test's one assertion is on such a getter, it gives way to one that varies.
pub(super) fn prefer_varying(scenarios: &mut [Scenario]) {
    let mut values: BTreeMap<_, Vec<&Value>> = BTreeMap::new();
    let key = |scenario: &Scenario, check: &Assertion| {
        let (test, getter) = (&scenario.test, &scenario.test.statements[check.statement]);
        let shows_result = getter.uses().eq([scenario.focus]) && check.value.is_literal();
        (test.operation_at(scenario.focus).zip(getter.operation())).filter(|_| shows_result)
    };
    for scenario in scenarios.iter() {
        for check in &scenario.checks {
            values
                .entry(key(scenario, check))
                .or_default()
                .push(&check.value);
        }
    }
    let varies =
        |(key, values): (_, Vec<&Value>)| Some((key?, values.iter().any(|it| *it != values[0])));
    let varies: BTreeMap<_, _> = values.into_iter().filter_map(varies).collect();
    for scenario in scenarios {
        let checks = || scenario.checks.iter().enumerate();
        let is_varying = |check| key(scenario, check).map(|it| varies[&it]);
        let mut main =
            checks().filter(|it| it.1.need == Need::Always && it.1.is_about(scenario.focus));
        let better = checks()
            .filter(|it| is_varying(it.1) == Some(true))
            .min_by_key(|it| is_blank(&it.1.value));
        if let (Some((old, check)), None, Some((new, _))) = (main.next(), main.next(), better)
            && is_varying(check) == Some(false)
        {
            scenario.checks[old].need = Need::Usual;
            scenario.checks[new].need = Need::Always;
        }
    }
}

/// How a number or the size of a list compares with what it was before the call.
pub(super) fn trend(inspection: &Inspection) -> Option<Ordering> {
    let amount = |value: &Value| match value {
        Value::Primitive(Primitive::Boolean | Primitive::Char, _) => None,
        Value::Primitive(_, Literal::Integer(number)) => Some(*number as f64),
        Value::Primitive(_, Literal::Float(number)) => Some(*number),
        Value::Parsed(_, text) => text.parse().ok(),
        Value::List(length, _) => Some((*length).into()),
        _ => None,
    };
    amount(&inspection.after)?.partial_cmp(&amount(inspection.before.as_ref()?)?)
}
