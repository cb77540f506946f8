//! Finds what each test can assert: its results, the state that it left, or its exception.

use std::sync::Arc;

use smallvec::smallvec;

use super::{Assertion, Details, Need, Scenario, application};
use crate::Result;
use crate::catalog::{Catalog, Kind, LiteralKind, Role, TypeId};
use crate::goals::{can_assert_final, can_assert_result, is_artefact, is_statable, tainted};
use crate::runner::{Execution, Marks, Mode, Observation, Outcome, Runner, Trace, Value};
use crate::testcase::{Input, Literal, Statement, Test};

const MAX_STATE_CHECKS: usize = 3;
const MAX_INSPECTED_OBJECTS: usize = 4;
const MAX_SPARE_LOOKS: usize = 32;

/// A test that has no checks yet.
pub(crate) struct TestPrefix {
    pub body: Arc<Test>,
    /// An inspecting call that is known to be of use after it.
    pub look: Option<Statement>,
}

impl TestPrefix {
    pub fn of(test: &Arc<Test>) -> Self {
        Self {
            body: test.clone(),
            look: None,
        }
    }

    /// Takes a last call that only inspects an object as a look at what the call before it did.
    pub fn ending_in_inspection(test: &Arc<Test>, catalog: &Catalog) -> Self {
        let [.., before, last] = &test.statements[..] else {
            return Self::of(test);
        };
        let inspects = last
            .operation()
            .zip(last.uses().next())
            .is_some_and(|(id, object)| {
                let inspectors = &catalog[test.statements[object].ty(catalog)].inspectors;
                inspectors
                    .iter()
                    .any(|&it| catalog[it].member == catalog[id].member)
            });
        match inspects
            && before
                .operation()
                .is_some_and(|id| catalog[id].has_effect())
        {
            true => Self {
                body: Arc::new(test.prefix(test.len() - 1)),
                look: Some(last.clone()),
            },
            false => Self::of(test),
        }
    }
}

/// An inspecting call with what it gave after the focus and, if it could be made then, before.
pub(super) struct Sight {
    pub look: Statement,
    pub object: usize,
    pub after: Value,
    pub before: Option<Value>,
}

/// Gives each test every check that it could make, each marked with how much it is needed.
pub(crate) fn add_assertions(
    prefixes: &[TestPrefix],
    catalog: &Catalog,
    runner: &dyn Runner,
    steps: u32,
) -> Result<Vec<Scenario>> {
    let run = |executions: &[Execution]| runner.run(Mode::observing(steps), executions);
    let policy = catalog.policy;
    let stripped = policy
        .fills_optional_inputs
        .then(|| application::stripped(prefixes, catalog, run))
        .transpose()?;
    let prefixes = stripped.as_deref().unwrap_or(prefixes);
    let executions: Vec<_> = prefixes.iter().map(|it| it.body.clone().into()).collect();
    let mut scenarios = Vec::new();
    for (prefix, trace) in prefixes.iter().zip(run(&executions)?) {
        let seen = trace.observation.as_deref();
        let Some(seen) = seen
            .filter(|_| trace.is_usable() && trace.length() > 0 && !is_artefact(&trace, catalog))
        else {
            continue;
        };
        let body = prefix.body.prefix(trace.length());
        let mut scenario = Scenario {
            thrown: seen.thrown.first().cloned(),
            checks: result_checks(&body, seen, catalog),
            marks: trace.marks,
            ..Scenario::new(body.clone())
        };
        if policy.verifies_calls {
            scenario.details = Details::of(&body, seen, catalog);
        }
        if !trace.threw() {
            add_final_checks(&mut scenario, seen, catalog);
            if policy.inspects_result_fields {
                application::add_identity_check(&mut scenario, seen, catalog);
                let sights = sights(
                    &body,
                    application::looks(&body, seen, catalog),
                    catalog,
                    run,
                )?;
                application::add_field_checks(&mut scenario, sights, catalog);
            } else {
                let known = prefix
                    .look
                    .clone()
                    .filter(|_| body.len() == prefix.body.len());
                let sights = sights(&body, looks(&scenario, seen, known, catalog), catalog, run)?;
                add_state_checks(&mut scenario, sights, catalog);
            }
        }
        if policy.verifies_calls {
            application::add_verifications(&mut scenario, catalog);
        }
        if !trace.threw() {
            add_last_resort(&mut scenario, &body, seen, catalog);
        }
        add_spare_checks(&mut scenario, &body, seen, catalog);
        scenarios.push(scenario);
    }
    Ok(scenarios)
}

fn result_checks(test: &Test, seen: &Observation, catalog: &Catalog) -> Vec<Assertion> {
    let (tainted, uses) = (tainted(test, seen), test.use_counts());
    let mut checks = Vec::new();
    for (at, statement) in test.statements.iter().enumerate().take(seen.completed()) {
        let Some(operation) = statement.operation().map(|id| &catalog[id]) else {
            continue;
        };
        let value = &seen.results[at].1;
        let is_focus = at + 1 == test.len();
        // What `add` and `put` return while a test is set up is noise.
        let is_routine = matches!(
            value,
            Value::Null | Value::Primitive(_, Literal::Integer(1))
        ) && operation.inputs.len() > 1;
        let is_telling = operation.role == Role::Target
            && uses[at] == 0
            && !is_routine
            && checks.len() < MAX_STATE_CHECKS;
        if (is_focus || is_telling)
            && !tainted[at]
            && can_assert_result(test, at, value, catalog)
            && is_statable(value, &catalog[operation.result].java)
        {
            let need = if is_focus { Need::Always } else { Need::Usual };
            checks.push(Assertion::result(at, value.clone(), need));
        }
    }
    checks
}

/// The arrays and lists that the last call was given, and changed.
fn add_final_checks(scenario: &mut Scenario, seen: &Observation, catalog: &Catalog) {
    let body = &scenario.test;
    if tainted(body, seen)[scenario.focus] {
        return;
    }
    for object in body.related() {
        let after = &seen.finals[object];
        let is_taken_only_here = body.use_counts()[object] == 1
            || catalog[body.statements[object].ty(catalog)].literal == Some(LiteralKind::Bytes);
        if seen.results[object].1 != *after
            && !matches!(after, Value::Calls(..))
            && is_taken_only_here
            && can_assert_final(body, object, after, catalog)
            && scenario
                .checks
                .iter()
                .all(|check| check.statement != object)
        {
            scenario.checks.push(Assertion {
                at_end: true,
                ..Assertion::result(object, after.clone(), Need::Always)
            });
        }
    }
}

/// The calls that show the objects which the last call gave or was given, the likeliest first.
fn looks(
    scenario: &Scenario,
    seen: &Observation,
    known: Option<Statement>,
    catalog: &Catalog,
) -> Vec<Statement> {
    let (body, focus) = (&scenario.test, scenario.focus);
    let ty = |at: usize| &catalog[body.statements[at].ty(catalog)];
    let mut objects: Vec<usize> = Vec::new();
    for object in [focus].into_iter().chain(body.related()) {
        let is_stated = scenario
            .checks
            .iter()
            .any(|it| it.statement == object && it.need == Need::Always);
        let is_known = object == focus && matches!(seen.results[object].1, Value::Same(_));
        let has_state = match &seen.finals[object] {
            list @ Value::List(..) => !list.is_literal(),
            other => matches!(other, Value::Object(_) | Value::Calls(..)),
        };
        if has_state
            && !is_stated
            && !is_known
            && ty(object).source.is_some()
            && !objects.contains(&object)
        {
            objects.push(object);
        }
    }
    objects.truncate(MAX_INSPECTED_OBJECTS);
    let own = body.statements[focus]
        .operation()
        .map(|id| catalog[id].member);
    let mut looks: Vec<_> = known.into_iter().collect();
    for &object in &objects {
        let inspectors = ty(object)
            .inspectors
            .iter()
            .filter(|&&it| Some(catalog[it].member) != own);
        looks.extend(inspectors.map(|&it| Statement::Call(it, smallvec![Input::of(object)])));
    }
    if let Some(equals) = ty(focus)
        .contract
        .equals
        .filter(|_| objects.contains(&focus))
    {
        let alike = objects
            .iter()
            .filter(|&&it| it != focus && ty(it).java == ty(focus).java);
        looks.extend(
            alike.map(|&it| Statement::Call(equals, smallvec![Input::of(focus), Input::of(it)])),
        );
    }
    looks
}

fn sights(
    body: &Test,
    looks: Vec<Statement>,
    catalog: &Catalog,
    run: impl Fn(&[Execution]) -> Result<Vec<Trace>>,
) -> Result<Vec<Sight>> {
    let focus = body.len() - 1;
    let mut executions = Vec::new();
    for look in &looks {
        let mut after = body.clone();
        after.statements.push(look.clone());
        let mut before = after.clone();
        before.remove(|at| at == focus || look.uses().any(|used| used == focus));
        executions.extend([after, before].map(Execution::from));
    }
    let traces = run(&executions)?;
    let shown = |run: usize| shown(&executions[run].test, &traces[run], catalog);
    let sight = |(at, look): (usize, Statement)| {
        let object = look.uses().next()?;
        Some(Sight {
            object,
            look,
            after: shown(2 * at)?,
            before: shown(2 * at + 1),
        })
    };
    Ok(looks.into_iter().enumerate().filter_map(sight).collect())
}

/// What a test's last statement gave, if an assertion may rely on it.
fn shown(test: &Test, trace: &Trace, catalog: &Catalog) -> Option<Value> {
    let seen = trace
        .observation
        .as_deref()
        .filter(|_| trace.outcome == Outcome::Passed)?;
    let (marks, value) = seen.results.last()?;
    // Such a text is nearly always `Object.toString`, and trying it in other worlds is slow.
    let shows_identity = marks.has_any(Marks::IDENTITY) && matches!(value, Value::Text(_));
    let is_sound =
        !*tainted(test, seen).last()? && !marks.has_any(Marks::WROTE_STATIC) && !shows_identity;
    (is_sound && can_assert_result(test, test.len() - 1, value, catalog)).then(|| value.clone())
}

fn add_state_checks(scenario: &mut Scenario, mut sights: Vec<Sight>, catalog: &Catalog) {
    let focus = scenario.focus;
    let is_plain = |it: &Sight| {
        it.after.is_literal()
            && it.look.inputs().len() == 1
            && is_statable(&it.after, &catalog[it.look.ty(catalog)].java)
    };
    let is_change = |it: &Sight| is_plain(it) && it.before.as_ref() != Some(&it.after);
    scenario.changes_state = sights.iter().any(is_change);
    sights.sort_by_key(|it| match scenario.changes_state {
        true => (!is_change(it), it.object != focus, is_blank(&it.after)),
        false => (!is_plain(it), false, false),
    });
    let is_checked = scenario.checks.iter().any(|it| it.need == Need::Always);
    let mut values: Vec<Value> = Vec::new();
    for sight in sights.into_iter().take(MAX_SPARE_LOOKS) {
        let room = MAX_STATE_CHECKS - usize::from(is_checked || is_blank(&sight.after));
        // If nothing that can be seen changed, that too is behaviour.
        let is_telling = is_change(&sight)
            || (!scenario.changes_state && !is_checked && is_plain(&sight) && values.is_empty());
        let need = match values.len() {
            count if !is_telling || count >= room || values.contains(&sight.after) => Need::Spare,
            0 => Need::Always,
            _ => Need::Usual,
        };
        values.extend((need != Need::Spare).then(|| sight.after.clone()));
        if !scenario.test.statements[focus + 1..].contains(&sight.look) {
            scenario
                .checks
                .push(Assertion::result(scenario.test.len(), sight.after, need));
            scenario.test.statements.push(sight.look);
        }
    }
}

/// Where no change shows, a test may still say whom the call called, or what object it gave.
fn add_last_resort(scenario: &mut Scenario, body: &Test, seen: &Observation, catalog: &Catalog) {
    let focus = scenario.focus;
    let is_call = body.statements[focus].operation().is_some_and(|id| {
        matches!(catalog[id].kind, Kind::Method) && catalog[id].result != TypeId::VOID
    });
    let (marks, result) = &seen.results[focus];
    // Another machine may lack the property or the thread that was asked for.
    scenario.returns_object = is_call
        && !marks.has_any(Marks::ENVIRONMENT | Marks::INHERITED_ENVIRONMENT)
        && !matches!(result, Value::Null | Value::Primitive(..));
    if scenario.checks.iter().any(|it| it.need == Need::Always)
        || tainted(body, seen).contains(&true)
    {
        return;
    }
    let was_called = |&at: &usize| {
        matches!(seen.finals[at], Value::Calls(1.., _))
            && can_assert_final(body, at, &seen.finals[at], catalog)
    };
    if let Some(stub) = (0..focus).rfind(was_called) {
        scenario.checks.push(Assertion {
            at_end: true,
            ..Assertion::result(stub, seen.finals[stub].clone(), Need::Always)
        });
    } else if matches!(result, Value::Same(_)) && can_assert_result(body, focus, result, catalog) {
        scenario
            .checks
            .push(Assertion::result(focus, result.clone(), Need::Always));
    }
}

fn add_spare_checks(scenario: &mut Scenario, body: &Test, seen: &Observation, catalog: &Catalog) {
    let tainted = tainted(body, seen);
    let has_finals = scenario.thrown.is_none() && !tainted.contains(&true);
    for at in (0..seen.completed()).rev() {
        let has = |at_end: bool| {
            scenario
                .checks
                .iter()
                .any(|it| it.statement == at && it.at_end == at_end)
        };
        let (result, last) = (&seen.results[at].1, &seen.finals[at]);
        let spares = [
            (
                false,
                result,
                !tainted[at] && can_assert_result(body, at, result, catalog),
            ),
            (
                true,
                last,
                has_finals && can_assert_final(body, at, last, catalog),
            ),
        ];
        let spares = spares.map(|(at_end, value, is_sound)| {
            (is_sound && !has(at_end)).then(|| Assertion {
                at_end,
                ..Assertion::result(at, value.clone(), Need::Spare)
            })
        });
        scenario.checks.extend(spares.into_iter().flatten());
    }
}

/// A value that a field has when nobody set it.
pub(super) fn is_blank(value: &Value) -> bool {
    match value {
        Value::Null
        | Value::Array(0, _)
        | Value::List(0, _)
        | Value::Primitive(_, Literal::Integer(0)) => true,
        Value::Text(text) | Value::Bytes(text) => text.is_empty(),
        _ => false,
    }
}
