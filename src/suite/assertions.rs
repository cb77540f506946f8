//! Decides what each test asserts: its results, the state that its last call changed, or its exception.

use smallvec::smallvec;

use super::{Check, Scenario};
use crate::Result;
use crate::catalog::{Catalog, Kind, LiteralKind, OperationId, Role, TypeId};
use crate::goals::Individual;
use crate::runner::{Execution, Marks, Mode, Observation, Outcome, Pool, Trace, Value};
use crate::subject::types::Type;
use crate::testcase::{Input, Literal, Statement, Test};

const MAX_STATE_CHECKS: usize = 3;
const MAX_INSPECTED_OBJECTS: usize = 4;

/// A call that shows one object's state.
#[derive(Clone, Copy)]
struct Look {
    object: usize,
    inspector: OperationId,
}

pub(crate) fn add_checks(
    tests: &[Individual],
    catalog: &Catalog,
    pool: &Pool,
    steps: u32,
) -> Result<Vec<Scenario>> {
    let mode = Mode {
        steps,
        observe: true,
        ..Mode::default()
    };
    let executions: Vec<_> = tests
        .iter()
        .map(|it| Execution::from(Test::clone(&it.test)))
        .collect();
    let mut scenarios = Vec::new();
    for (individual, trace) in tests.iter().zip(pool.run(mode.clone(), &executions)?) {
        let Some(seen) = trace
            .observation
            .as_deref()
            .filter(|_| trace.is_usable() && trace.length() > 0)
        else {
            continue;
        };
        let test = individual.test.prefix(trace.length());
        let mut scenario = Scenario {
            focus: test.len() - 1,
            thrown: trace.threw().then(|| seen.thrown.clone()),
            checks: result_checks(&test, seen, trace.completed, catalog),
            returns_object: false,
            changes_state: false,
            restorers: Vec::new(),
            marks: trace.marks,
            test,
        };
        if !trace.threw() {
            add_state_checks(&mut scenario, seen, catalog, |tests| {
                pool.run(mode.clone(), tests)
            })?;
        }
        scenarios.push(scenario);
    }
    Ok(scenarios)
}

/// Which statements' values may depend on something that running in other worlds does not reveal.
fn tainted(test: &Test, seen: &Observation) -> Vec<bool> {
    let spreads = Marks::SHAKY | Marks::READ_SETTING | Marks::RANDOM;
    let mut objects = vec![false; test.len()];
    let mut results = vec![false; test.len()];
    let original = |at: usize| match seen.results.get(at) {
        Some((_, Value::Same(earlier))) => *earlier,
        _ => at,
    };
    for (at, (statement, (marks, _))) in test.statements.iter().zip(&seen.results).enumerate() {
        let spreading =
            marks.has_any(spreads) || statement.uses().any(|used| objects[original(used)]);
        results[at] = spreading || marks.has_any(Marks::CLOCK);
        let mutable = statement
            .uses()
            .filter(|&used| test.statements[used].literal().is_none());
        mutable
            .chain([at])
            .for_each(|object| objects[original(object)] |= spreading);
    }
    results
}

fn result_checks(
    test: &Test,
    seen: &Observation,
    completed: usize,
    catalog: &Catalog,
) -> Vec<Check> {
    let (tainted, uses) = (tainted(test, seen), test.use_counts());
    let mut checks = Vec::new();
    for (at, statement) in test.statements.iter().enumerate().take(completed) {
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
        let is_telling = is_focus
            || (operation.role == Role::Target
                && uses[at] == 0
                && !is_routine
                && checks.len() < MAX_STATE_CHECKS);
        if is_telling
            && !tainted[at]
            && operation.result != TypeId::VOID
            && matches!(operation.kind, Kind::Method | Kind::Read { .. })
            && is_statable(value, &catalog[operation.result].java)
        {
            checks.push(Check {
                statement: at,
                value: value.clone(),
                at_end: false,
            });
        }
    }
    checks
}

/// Whether an assertion can say what a value is, or at least how long.
fn is_statable(value: &Value, ty: &Type) -> bool {
    match value {
        Value::Object(_) | Value::Same(_) => false,
        Value::List(..) => value.is_literal(),
        Value::Array(..) | Value::Bytes(_) => matches!(ty, Type::Array(_)),
        Value::LongText(_) | Value::Text(_) => value.is_literal() || ty.is("java.lang.String"),
        _ => true,
    }
}

fn add_state_checks(
    scenario: &mut Scenario,
    seen: &Observation,
    catalog: &Catalog,
    run: impl Fn(&[Execution]) -> Result<Vec<Trace>>,
) -> Result<()> {
    let (body, focus) = (scenario.test.clone(), scenario.focus);
    let states_result = scenario.checks.iter().any(|check| check.statement == focus);
    let tainted = tainted(&body, seen);
    let mut objects: Vec<usize> = Vec::new();
    for object in [focus]
        .into_iter()
        .filter(|_| !states_result)
        .chain(related(&body))
    {
        let ty = &catalog[body.statements[object].ty(catalog)];
        match (&seen.results[object].1, &seen.finals[object]) {
            (Value::Same(_), _) if object == focus => {}
            (before, after @ (Value::Array(..) | Value::Bytes(_) | Value::List(..)))
                if object != focus && after.is_literal() =>
            {
                let is_new = scenario
                    .checks
                    .iter()
                    .all(|check| check.statement != object);
                let is_taken_only_here =
                    body.use_counts()[object] == 1 || ty.literal == Some(LiteralKind::Bytes);
                if before != after
                    && is_new
                    && is_taken_only_here
                    && !tainted[focus]
                    && is_statable(after, &ty.java)
                    && ty.source.is_some()
                {
                    scenario.checks.push(Check {
                        statement: object,
                        value: after.clone(),
                        at_end: true,
                    });
                }
            }
            (_, Value::Object(_) | Value::List(..))
                if !objects.contains(&object) && ty.source.is_some() =>
            {
                objects.push(object)
            }
            _ => {}
        }
    }
    objects.truncate(MAX_INSPECTED_OBJECTS);
    let looks = objects.iter().flat_map(|&object| {
        catalog[body.statements[object].ty(catalog)]
            .inspectors
            .iter()
            .map(move |&inspector| Look { object, inspector })
    });
    let repeats_focus = |look: &Look| {
        body.statements[focus]
            .operation()
            .is_some_and(|id| catalog[id].member == catalog[look.inspector].member)
    };
    let looks: Vec<_> = looks.filter(|look| !repeats_focus(look)).collect();
    let before = body.prefix(focus);
    let runs = looks.iter().flat_map(|look| {
        [
            look.after(&body),
            if look.object == focus {
                Test::default()
            } else {
                look.after(&before)
            },
        ]
    });
    let executions: Vec<_> = runs.map(Execution::from).collect();
    let traces = run(&executions)?;
    let shown = |run: usize| shown(&executions[run].test, &traces[run], catalog);
    let mut found: Vec<_> = looks
        .iter()
        .enumerate()
        .filter_map(|(at, look)| Some((*look, shown(2 * at)?, shown(2 * at + 1))))
        .collect();

    let is_changed = |after: &Value, before: &Option<Value>| before.as_ref() != Some(after);
    scenario.changes_state = found
        .iter()
        .any(|(_, after, before)| is_changed(after, before));
    if !scenario.changes_state
        && !scenario
            .checks
            .iter()
            .any(|it| it.statement == focus || it.at_end)
    {
        // Nothing that can be seen changed, and that too is behaviour.
        found.truncate(1);
    } else {
        found.retain(|(_, after, before)| is_changed(after, before));
    }
    found.sort_by_key(|(look, after, _)| {
        (
            look.object != focus,
            is_blank(after),
            objects.iter().position(|it| *it == look.object),
        )
    });
    let mut values: Vec<Value> = Vec::new();
    for (look, value, _) in found {
        let room = if is_blank(&value) || states_result {
            MAX_STATE_CHECKS - 1
        } else {
            MAX_STATE_CHECKS
        };
        if values.len() < room && !values.contains(&value) {
            values.push(value.clone());
            scenario.test = look.after(&scenario.test);
            scenario.checks.push(Check {
                statement: scenario.test.len() - 1,
                value,
                at_end: false,
            });
        }
    }
    let is_call = body.statements[focus].operation().is_some_and(|id| {
        matches!(catalog[id].kind, Kind::Method) && catalog[id].result != TypeId::VOID
    });
    let result = &seen.results[focus].1;
    if is_call && values.is_empty() && !tainted[focus] && matches!(result, Value::Same(_)) {
        scenario.checks.push(Check {
            statement: focus,
            value: result.clone(),
            at_end: false,
        });
    }
    scenario.returns_object = is_call && !matches!(result, Value::Null | Value::Primitive(..));
    Ok(())
}

/// The objects that the last call was given, and those that its receiver was made from.
fn related(test: &Test) -> Vec<usize> {
    let direct: Vec<usize> = test
        .statements
        .last()
        .into_iter()
        .flat_map(Statement::uses)
        .collect();
    let sources = direct
        .first()
        .into_iter()
        .flat_map(|&receiver| test.statements[receiver].uses());
    direct.iter().copied().chain(sources).collect()
}

impl Look {
    fn after(self, test: &Test) -> Test {
        let mut longer = test.clone();
        longer.statements.push(Statement::Call(
            self.inspector,
            smallvec![Input::of(self.object)],
        ));
        longer
    }
}

/// What a test's last statement gave, if an assertion may state it in full.
fn shown(test: &Test, trace: &Trace, catalog: &Catalog) -> Option<Value> {
    let seen = trace
        .observation
        .as_deref()
        .filter(|_| trace.outcome == Outcome::Passed)?;
    let (marks, value) = seen.results.last()?;
    let is_sound =
        !*tainted(test, seen).last()? && !marks.has_any(Marks::WROTE_STATIC | Marks::ZONE);
    let ty = &catalog[test.statements.last()?.ty(catalog)].java;
    (is_sound && value.is_literal() && is_statable(value, ty)).then(|| value.clone())
}

/// A value that a field has when nobody set it.
fn is_blank(value: &Value) -> bool {
    match value {
        Value::Null
        | Value::Array(0, _)
        | Value::List(0, _)
        | Value::Primitive(_, Literal::Integer(0)) => true,
        Value::Text(text) | Value::Bytes(text) => text.is_empty(),
        _ => false,
    }
}
