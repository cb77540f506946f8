//! Finds what each test can assert: its results, the state that it left, or its exception.

use std::sync::Arc;

use smallvec::smallvec;

use super::state::{MAX_STATE_CHECKS, add_state_assertions, prefer_varying};
use super::{Assertion, Details, Need, Scenario, fields, files, message, verifications};
use crate::Result;
use crate::catalog::{Catalog, LiteralKind, OperationKind, Role, TypeId};
use crate::goals::{can_assert_final, can_assert_result, is_artefact, is_statable, tainted};
use crate::runner::{Execution, Marks, Mode, Observation, Outcome, Runner, Trace, Value};
use crate::search::Problem;
use crate::testcase::{Input, Literal, Statement, Test};

const MAX_INSPECTED_OBJECTS: usize = 4;
/// Only a result is worth stating at greater length.
const MAX_INSPECTED_TEXT: usize = 160;
const FILLERS: [&str; 5] = ["add", "put", "offer", "set", "push"];

/// A test that has no assertions yet.
pub(crate) struct TestPrefix {
    pub body: Arc<Test>,
    /// An inspecting call that is known to be of use after it.
    pub inspecting_call: Option<Statement>,
}

impl TestPrefix {
    pub fn of(test: &Arc<Test>) -> Self {
        Self {
            body: test.clone(),
            inspecting_call: None,
        }
    }

    /// Takes a last call that only inspects an object as showing what the call before it did.
    pub fn ending_in_inspection(test: &Arc<Test>, catalog: &Catalog) -> Self {
        let [.., before, last] = &test.statements[..] else {
            return Self::of(test);
        };
        let inspects = last
            .operation()
            .zip(last.uses().next())
            .is_some_and(|(id, object)| {
                let inspectors = &catalog[test.statements[object].ty(catalog)].inspectors;
                catalog[id].name == "getClass"
                    || inspectors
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
                inspecting_call: Some(last.clone()),
            },
            false => Self::of(test),
        }
    }
}

/// An inspecting call with what it gave after the focus and, if it could be made then, before.
pub(super) struct Inspection {
    pub call: Statement,
    pub object: usize,
    pub after: Value,
    pub before: Option<Value>,
}

impl Inspection {
    pub fn is_wordy(&self) -> bool {
        match &self.after {
            Value::Text(text) => text.len() > MAX_INSPECTED_TEXT,
            other => other.is_long_text(),
        }
    }
}

/// Gives each test every assertion that it could make, each marked with how much it is needed.
pub(crate) fn add_assertions(
    prefixes: &[TestPrefix],
    problem: &Problem,
    runner: &dyn Runner,
    steps: u32,
) -> Result<Vec<Scenario>> {
    let run = |executions: &[Execution]| runner.run(Mode::observing(steps), executions);
    let catalog = &*problem.catalog;
    let policy = catalog.policy;
    let stripped = policy
        .fills_optional_inputs
        .then(|| verifications::without_unused_stubs(prefixes, catalog, run))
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
            checks: result_assertions(&body, seen, catalog),
            posting_events: (0..seen.results.len())
                .filter(|&at| seen.results[at].0.has_any(Marks::POSTS_EVENTS))
                .collect(),
            marks: trace.marks,
            details: Details::of(&body, seen, catalog),
            resources: files::resources(&body, seen, catalog),
            ..Scenario::new(body.clone())
        };
        if !trace.threw() {
            add_final_assertions(&mut scenario, seen, catalog);
            if policy.inspects_result_fields {
                fields::add_identity_assertion(&mut scenario, seen, catalog);
                let inspections = inspections(
                    &body,
                    fields::inspecting_calls(&body, seen, catalog),
                    catalog,
                    run,
                )?;
                fields::add_field_assertions(&mut scenario, inspections, catalog);
            } else {
                let known = prefix
                    .inspecting_call
                    .clone()
                    .filter(|_| body.len() == prefix.body.len());
                let inspections = inspections(
                    &body,
                    inspecting_calls(&scenario, seen, known.clone(), catalog),
                    catalog,
                    run,
                )?;
                add_state_assertions(&mut scenario, inspections, known.as_ref(), seen, problem);
            }
        }
        if policy.verifies_calls {
            verifications::add_verifications(&mut scenario, catalog);
        }
        if !trace.threw() {
            files::add_file_assertions(&mut scenario, &trace, catalog, run)?;
            add_last_resort(&mut scenario, &body, seen, catalog);
        }
        message::add_message_assertion(&mut scenario, problem);
        // A call whose result a test drops looks like a step that does not matter.
        let earlier = scenario
            .checks
            .iter_mut()
            .filter(|it| !it.is_about(body.len() - 1));
        earlier.for_each(|it| it.need = Need::Always);
        add_spare_assertions(&mut scenario, &body, seen, catalog);
        scenarios.push(scenario);
    }
    if !policy.inspects_result_fields {
        prefer_varying(&mut scenarios);
    }
    Ok(scenarios)
}

fn result_assertions(test: &Test, seen: &Observation, catalog: &Catalog) -> Vec<Assertion> {
    let (tainted, uses) = (tainted(test, seen), test.use_counts());
    let mut checks = Vec::new();
    for (at, statement) in test.statements.iter().enumerate().take(seen.completed()) {
        let Some(operation) = statement.operation().map(|id| &catalog[id]) else {
            continue;
        };
        let value = &seen.results[at].1;
        let is_focus = at + 1 == test.len();
        // A hash code may change with any refactoring, but an equal object's changes with it.
        if operation.is_hash_code() && !is_focus {
            continue;
        } else if operation.is_hash_code()
            && test.operation_at(at - 1) == statement.operation()
            && seen.results[at - 1].1 == *value
        {
            checks.push(Assertion::result(at, Value::Same(at - 1), Need::Always));
            continue;
        }
        // What `add` and `put` return while a test is set up is noise.
        let is_routine = matches!(
            value,
            Value::Null | Value::Primitive(_, Literal::Integer(1))
        ) && operation.inputs.len() > 1
            && FILLERS.iter().any(|it| operation.name.starts_with(it));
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
            checks.push(Assertion::result(at, without_missing_id(value), need));
        }
    }
    checks
}

/// A mock gives no identifier to what it saves, and a redirect to `/orders/null` shows only that.
fn without_missing_id(value: &Value) -> Value {
    let mut value = value.clone();
    if let Value::Response(facts) = &mut value {
        facts.retain(|it| !it.value.mentions("/null"));
    }
    value
}

/// The arrays and lists that the last call was given, and changed.
fn add_final_assertions(scenario: &mut Scenario, seen: &Observation, catalog: &Catalog) {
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
                .all(|assertion| assertion.statement != object)
        {
            scenario.checks.push(Assertion {
                at_end: true,
                ..Assertion::result(object, after.clone(), Need::Always)
            });
        }
    }
}

/// The calls that show the objects which the last call gave or was given, the likeliest first.
fn inspecting_calls(
    scenario: &Scenario,
    seen: &Observation,
    known: Option<Statement>,
    catalog: &Catalog,
) -> Vec<Statement> {
    let (body, focus) = (&scenario.test, scenario.focus);
    let ty = |at: usize| &catalog[body.statements[at].ty(catalog)];
    let mut objects: Vec<usize> = Vec::new();
    // The call may have changed an object that it was given by way of another.
    let is_own = |&at: &usize| !ty(at).java.is_standard();
    let is_void = body.statements[focus].ty(catalog) == TypeId::VOID;
    let held = body
        .slice(focus)
        .into_iter()
        .filter(|at| (is_void && is_own(at)) || ty(*at).is_sink());
    for object in [focus].into_iter().chain(body.related()).chain(held) {
        // Of a list of new objects, the check of the result states only the length.
        let is_whole = |value: &Value| {
            !matches!(value, Value::List(..)) || value.is_literal() || value.holds_own_objects()
        };
        let mut checks = scenario.checks.iter();
        let is_stated = checks
            .any(|it| it.statement == object && it.need == Need::Always && is_whole(&it.value));
        let is_known = object == focus && matches!(seen.results[object].1, Value::Same(_));
        let has_state = match &seen.finals[object] {
            list @ Value::List(..) => !list.is_literal(),
            other => matches!(other, Value::Object(_) | Value::Calls(..)),
        };
        if has_state
            && !is_stated
            && !is_known
            && ty(object).source_type.is_some()
            && !objects.contains(&object)
        {
            objects.push(object);
        }
    }
    objects.truncate(MAX_INSPECTED_OBJECTS);
    let own = body.statements[focus]
        .operation()
        .map(|id| catalog[id].member);
    let mut inspecting_calls: Vec<_> = known.into_iter().collect();
    for &object in &objects {
        let inspectors = ty(object)
            .inspectors
            .iter()
            .filter(|&&it| Some(catalog[it].member) != own);
        inspecting_calls
            .extend(inspectors.map(|&it| Statement::Call(it, smallvec![Input::of(object)])));
    }
    if let Value::Object(class) = &seen.results[focus].1
        && class.simple_name() != ty(focus).simple_name
        && objects.contains(&focus)
    {
        // Which subclass a method chose says more than any one getter, but less than its text.
        let shows_text = inspecting_calls.iter().position(|call| {
            call.uses().next() == Some(focus) && call.operation() == ty(focus).contract.to_string
        });
        let at = shows_text.map_or(0, |it| it + 1);
        inspecting_calls.splice(at..at, body.class_of_result(catalog));
    }
    if let Some(equals) = ty(focus)
        .contract
        .equals
        .filter(|_| objects.contains(&focus))
    {
        let alike = objects
            .iter()
            .filter(|&&it| it != focus && ty(it).java == ty(focus).java);
        inspecting_calls.extend(
            alike.map(|&it| Statement::Call(equals, smallvec![Input::of(focus), Input::of(it)])),
        );
    }
    inspecting_calls
}

fn inspections(
    body: &Test,
    inspecting_calls: Vec<Statement>,
    catalog: &Catalog,
    run: impl Fn(&[Execution]) -> Result<Vec<Trace>>,
) -> Result<Vec<Inspection>> {
    let focus = body.len() - 1;
    let mut executions = Vec::new();
    for call in &inspecting_calls {
        let mut after = body.clone();
        after.statements.push(call.clone());
        let mut before = after.clone();
        before.remove(|at| at == focus || call.uses().any(|used| used == focus));
        executions.extend([after, before].map(Execution::from));
    }
    let traces = run(&executions)?;
    let shown = |run: usize| shown(&executions[run].test, &traces[run], catalog);
    let inspection = |(at, call): (usize, Statement)| {
        let object = call.uses().next()?;
        Some(Inspection {
            object,
            call,
            after: shown(2 * at)?,
            before: shown(2 * at + 1),
        })
    };
    Ok(inspecting_calls
        .into_iter()
        .enumerate()
        .filter_map(inspection)
        .collect())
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
    let is_sound = !*tainted(test, seen).last()?
        && !marks.has_any(Marks::WROTE_STATIC | Marks::POSTS_EVENTS)
        && !shows_identity;
    (is_sound && can_assert_result(test, test.len() - 1, value, catalog)).then(|| value.clone())
}

/// A test asserts which of its own objects it got and, if no change shows, which stub was called.
fn add_last_resort(scenario: &mut Scenario, body: &Test, seen: &Observation, catalog: &Catalog) {
    let focus = scenario.focus;
    let is_call = body.statements[focus].operation().is_some_and(|id| {
        matches!(catalog[id].kind, OperationKind::Method) && catalog[id].result != TypeId::VOID
    });
    let (marks, result) = &seen.results[focus];
    // Another machine may lack the property or the thread that was asked for.
    scenario.returns_object = (is_call || scenario.resources.contains(&focus))
        && !marks.has_any(Marks::ENVIRONMENT | Marks::INHERITED_ENVIRONMENT)
        && !matches!(result, Value::Null | Value::Primitive(..));
    if tainted(body, seen).contains(&true) {
        return;
    }
    let was_called = |&at: &usize| {
        matches!(seen.finals[at], Value::Calls(1.., _))
            && can_assert_final(body, at, &seen.finals[at], catalog)
    };
    if let Some(stub) = (0..focus).rfind(was_called)
        && scenario.checks.iter().all(|it| it.need != Need::Always)
    {
        scenario.checks.push(Assertion {
            at_end: true,
            ..Assertion::result(stub, seen.finals[stub].clone(), Need::Always)
        });
    }
    if scenario.checks.iter().all(|it| it.statement != focus) {
        fields::add_identity_assertion(scenario, seen, catalog);
    }
}

fn add_spare_assertions(
    scenario: &mut Scenario,
    body: &Test,
    seen: &Observation,
    catalog: &Catalog,
) {
    let tainted = tainted(body, seen);
    // How often a comparator or another query was asked changes with any refactoring.
    let is_output = |at: usize, value: &Value| {
        let maker = body.operation_at(at).map(|id| &catalog[id]);
        // Where calls are described as composites, only those of commands are recorded.
        let is_command = |call: &Value| {
            matches!(call, Value::Composite(..)) || {
                let mut methods = maker.iter().flat_map(|it| &it.scripted_methods);
                methods
                    .any(|it| it.result == TypeId::VOID && call.mentions(&format!("{}(", it.name)))
            }
        };
        !matches!(value, Value::Calls(..)) || value.elements().iter().all(is_command)
    };
    let has_finals = scenario.thrown.is_none() && !tainted.contains(&true);
    for at in (0..seen.completed()).rev() {
        let has = |at_end: bool| {
            scenario
                .checks
                .iter()
                .any(|it| it.statement == at && it.at_end == at_end)
        };
        if body
            .operation_at(at)
            .is_some_and(|id| catalog[id].is_hash_code())
        {
            continue;
        }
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
                has_finals && is_output(at, last) && can_assert_final(body, at, last, catalog),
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
        Value::Map(elements) | Value::Set(elements) | Value::Composite(_, elements) => {
            elements.is_empty()
        }
        _ => false,
    }
}
