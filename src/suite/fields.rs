//! Asserts the fields of what a call returned, of the data that it changed, and of what it handed
//! to its mocks. `Policy::inspects_result_fields` chooses this over inspecting the receiver.

use super::assertions::{Inspection, is_blank};
use super::state::trend;
use super::{Assertion, Need, Scenario};
use crate::catalog::{Accessor, Catalog};
use crate::goals::{can_assert_result, is_statable};
use crate::runner::{Observation, Received, Value};
use crate::testcase::{Statement, Test};

/// This many fields of an object are asserted even if they kill no mutant.
const MAX_FIELDS: usize = 12;
const MAX_INSPECTIONS: usize = 80;

/// The chains of getters that are worth calling after a test. An object that the test already
/// holds is inspected only through its own variable.
pub(super) fn inspecting_calls(
    body: &Test,
    seen: &Observation,
    catalog: &Catalog,
) -> Vec<Statement> {
    let received = |at: usize, method: usize| {
        seen.journal(at)
            .iter()
            .find(|it| it.method == method && it.is_complete())
    };
    let is_hidden = |value: &Value| {
        matches!(value, Value::Object(_) | Value::List(..) | Value::Map(_)) && !value.is_argument()
    };
    let mut inspecting_calls = body.fields(catalog, |at, method| received(at, method).is_some());
    inspecting_calls.retain(|call| {
        let getters = call.operation().and_then(|id| catalog[id].getters());
        call.uses().all(
            |object| match getters.and_then(|it| Some((it.captured?, it.call))) {
                Some(((method, argument, _), call)) => received(object, method)
                    .and_then(|it| it.calls.get(call)?.get(argument))
                    .is_some_and(is_hidden),
                // The length of a list is asserted as the result itself.
                None => {
                    is_hidden(&seen.results[object].1)
                        && (getters.is_some_and(|it| it.steps[0].name() != "size")
                            || !matches!(seen.results[object].1, Value::List(..)))
                }
            },
        )
    });
    inspecting_calls
}

/// Asserts that the result is one of the test's own objects, as when a service returns the entity
/// that it was given.
pub(super) fn add_identity_assertion(
    scenario: &mut Scenario,
    seen: &Observation,
    catalog: &Catalog,
) {
    let (focus, result) = (scenario.focus, &seen.results[scenario.focus].1);
    if matches!(result, Value::Same(_)) && can_assert_result(&scenario.test, focus, result, catalog)
    {
        scenario
            .checks
            .push(Assertion::result(focus, result.clone(), Need::Always));
    }
}

pub(super) fn add_field_assertions(
    scenario: &mut Scenario,
    mut inspections: Vec<Inspection>,
    catalog: &Catalog,
) {
    let focus = scenario.focus;
    let getters = |it: &Inspection| it.call.operation().and_then(|id| catalog[id].getters());
    let root = |inspection: &Inspection| {
        (
            getters(inspection).and_then(|it| Some((it.captured?, it.call))),
            inspection.object != focus,
            inspection.object,
        )
    };
    let chain = |it: &Inspection| getters(it).map_or(&[][..], |it| &it.steps);
    // Where a field holds one of the test's own objects or is stated whole, its parts are not repeated.
    let known: Vec<_> = inspections
        .iter()
        .filter(|it| {
            matches!(it.after, Value::Same(_))
                || (matches!(it.after, Value::Map(_) | Value::Set(_)) && it.after.is_literal())
        })
        .map(|it| (root(it), chain(it)))
        .collect();
    inspections.retain(|inspection| {
        !known.iter().any(|(own, start)| {
            let steps = chain(inspection);
            *own == root(inspection) && steps.len() > start.len() && steps.starts_with(start)
        })
    });
    inspections.retain(|it| !it.is_wordy());
    // That a field is not null is asserted only if nothing about its content kills the same mutants.
    inspections.sort_by_key(|it| (root(it), matches!(it.after, Value::Object(_))));

    // What Spring binds to a form is Spring's doing, and matters only where the form is handed on.
    let operation = |at: usize| scenario.test.operation_at(at).map(|id| &catalog[id]);
    let is_command = |at: usize, received: &Received| {
        let method = operation(at).and_then(|it| it.scripted_methods.get(received.method));
        method.is_some_and(|it| it.is_command)
    };
    let mut journals = scenario.details.journals.iter();
    let is_only_bound = operation(focus).is_some_and(|it| it.request.is_some())
        && !journals.any(|(&at, journal)| journal.iter().any(|it| is_command(at, it)));
    let is_worth_asserting = |inspection: &Inspection| {
        let is_new_object = inspection.object == focus || root(inspection).0.is_some();
        // Once a value is asserted, there is no need to assert that it is present.
        let is_implied = matches!(chain(inspection).last(), Some(Accessor::Method(name)) if name == "isPresent" || name == "hasBody")
            && !is_blank(&inspection.after);
        // Of an object under a key, a test can at least say that it is there.
        let is_entry = matches!(
            (chain(inspection).last(), &inspection.after),
            (Some(Accessor::Keyed(..)), Value::Object(_))
        );
        (is_entry
            || matches!(inspection.after, Value::Same(_))
            || is_statable(
                &inspection.after,
                &catalog[inspection.call.ty(catalog)].java,
            ))
            && match is_new_object {
                true => !is_blank(&inspection.after) && !is_implied,
                false => {
                    !is_only_bound
                        && inspection
                            .before
                            .as_ref()
                            .is_some_and(|before| *before != inspection.after)
                }
            }
    };
    let mut needs: Vec<_> = Vec::new();
    for object in inspections.chunk_by(|left, right| root(left) == root(right)) {
        let mut room = MAX_FIELDS;
        for inspection in object {
            let is_stated = room > 0 && is_worth_asserting(inspection);
            room -= usize::from(is_stated);
            needs.push(if is_stated { Need::Always } else { Need::Spare });
        }
    }
    scenario.changes_state = needs.contains(&Need::Always);
    let first = needs.iter().position(|it| *it == Need::Always);
    scenario.trend = first.and_then(|at| trend(&inspections[at]));
    let is_result =
        |at: &usize| inspections[*at].object == focus && root(&inspections[*at]).0.is_none();
    if (0..inspections.len())
        .filter(is_result)
        .all(|at| needs[at] == Need::Spare)
        && let Some(blank) = (0..inspections.len())
            .filter(is_result)
            .filter(|&at| inspections[at].after.is_literal())
            .min_by_key(|&at| !matches!(inspections[at].after, Value::List(..)))
    {
        needs[blank] = Need::Always;
    }
    let mut spare_room =
        MAX_INSPECTIONS.saturating_sub(needs.iter().filter(|it| **it == Need::Always).count());
    for (inspection, need) in inspections.into_iter().zip(needs) {
        if (need == Need::Always || spare_room > 0)
            && scenario.test.len() - focus <= MAX_INSPECTIONS
        {
            spare_room = spare_room.saturating_sub(usize::from(need == Need::Spare));
            scenario.checks.push(Assertion::result(
                scenario.test.len(),
                inspection.after,
                need,
            ));
            scenario.test.statements.push(inspection.call);
        }
    }
}
