//! Joins the scenarios that do the same and only check different things.

use super::order::Order;
use super::{Assertion, Scenario};
use crate::runner::Value;
use crate::testcase::{MAX_LENGTH, Test};

/// Statements in one order, and the position that each has in its scenario.
type Body = (Test, Vec<usize>);

/// The first of such scenarios gets the assertions and the kills of the others.
pub(crate) fn join_twins(scenarios: &mut Vec<Scenario>) {
    let mut joined: Vec<(Scenario, Option<Body>)> = Vec::new();
    for scenario in scenarios.drain(..) {
        let body = ordered_body(&scenario);
        let mut twins = joined.iter_mut().filter_map(|(twin, own)| {
            let (own, other) = (own.as_ref()?, body.as_ref()?);
            let pairs = other.1.iter().copied().zip(own.1.iter().copied());
            (own.0 == other.0).then(|| (twin, Vec::from_iter(pairs)))
        });
        match twins.find_map(|(twin, places)| Some((with_checks(twin, &scenario, &places)?, twin)))
        {
            Some((whole, twin)) => *twin = whole,
            None => joined.push((scenario, body)),
        }
    }
    scenarios.extend(joined.into_iter().map(|it| it.0));
}

/// The statements up to the call under test. None if it throws.
fn ordered_body(scenario: &Scenario) -> Option<Body> {
    let body = scenario.test.prefix(scenario.focus + 1);
    let calls = Vec::from_iter((0..body.len()).filter(|&at| body.operation_at(at).is_some()));
    let order = Order::of(&body.statements, &calls, &[]).filter(|_| scenario.thrown.is_none())?;
    Some((order.test(), order.positions))
}

/// `places` pairs each position in the other's body with that in the twin's. None if the other checks
/// something that is more than one call on that body.
fn with_checks(twin: &Scenario, other: &Scenario, places: &[(usize, usize)]) -> Option<Scenario> {
    let place = |at: usize| places.iter().find(|it| it.0 == at).map(|it| it.1);
    let mut whole = twin.clone();
    let mut numbers = Vec::new();
    for check in &other.checks {
        let mut call = other.test.statements[check.statement].clone();
        let statement = match place(check.statement) {
            Some(at) => at,
            None if call.uses().all(|it| place(it).is_some()) => {
                call.renumber(|it| place(it).unwrap_or_default());
                let inspections = &mut whole.test.statements;
                let known = (twin.focus + 1..inspections.len()).find(|&at| inspections[at] == call);
                inspections.extend(known.is_none().then_some(call));
                known.unwrap_or(inspections.len() - 1)
            }
            None => return None,
        };
        let value = match &check.value {
            Value::Same(earlier) => Value::Same(place(*earlier)?),
            Value::Response(_) => return None,
            value if value.has_own_object() => {
                return None;
            }
            value => value.clone(),
        };
        let is_known = |it: &Assertion| {
            (it.statement, it.at_end, &it.value) == (statement, check.at_end, &value)
        };
        let known = whole.checks.iter().position(is_known);
        numbers.push(known.unwrap_or(whole.checks.len()));
        whole.checks.extend(known.is_none().then(|| Assertion {
            statement,
            value,
            ..check.clone()
        }));
    }
    for (mutant, checks) in &other.kills {
        whole
            .kills
            .push((*mutant, checks.iter().map(|&it| numbers[it]).collect()));
    }
    whole.is_for_coverage |= other.is_for_coverage;
    (whole.test.len() <= MAX_LENGTH).then_some(whole)
}
