//! Finds calls that put back the static settings that a test changed, as a written suite has no reset.

use smallvec::smallvec;

use super::{Restorer, Scenario};
use crate::Result;
use crate::catalog::{Catalog, Hints, LiteralKind, Operation, OperationId, OperationKind, Role};
use crate::runner::{Execution, Marks, Mode, Outcome, Runner};
use crate::testcase::{Input, Literal, Statement, Test, boundaries, narrow};

const MAX_COMBINATIONS: usize = 400;
const MAX_CONSTANTS: usize = 8;
/// How the names of methods that undo a change start.
const RESETS: [&str; 6] = ["clear", "reset", "remove", "unset", "unregister", "restore"];

pub(crate) fn add_restorers(
    scenarios: &mut [Scenario],
    catalog: &Catalog,
    hints: &Hints,
    runner: &dyn Runner,
    steps: u32,
) -> Result<()> {
    for scenario in scenarios
        .iter_mut()
        .filter(|it| it.marks.has_any(Marks::LEAKS))
    {
        let body = scenario
            .test
            .prefix(scenario.focus + usize::from(scenario.thrown.is_none()));
        let traces = runner.run(Mode::observing(steps), &[body.clone().into()])?;
        let marks = traces
            .iter()
            .flat_map(|it| &it.observation)
            .flat_map(|it| &it.results)
            .map(|it| it.0);
        let writers = body
            .statements
            .iter()
            .zip(marks)
            .filter(|(statement, marks)| {
                // A setting may be kept in a holder, such as an `AtomicReference`, and then no field is assigned.
                marks.has_any(Marks::WROTE_STATIC)
                    || statement
                        .operation()
                        .is_some_and(|id| catalog[id].name.starts_with("set"))
            });
        let mut setters: Vec<_> = writers
            .filter_map(|(it, _)| setting(&body, it, catalog))
            .collect();
        setters.sort();
        setters.dedup();
        let mut combinations: Vec<Vec<Restorer>> = vec![Vec::new()];
        for &(setter, constant) in &setters {
            let values = old_values(catalog, hints, setter, constant);
            let longer = combinations.iter().flat_map(|combination| {
                values.iter().map(|value| {
                    [
                        &combination[..],
                        &[Restorer {
                            setter,
                            constant,
                            value: Some(value.clone()),
                        }],
                    ]
                    .concat()
                })
            });
            combinations = longer.take(MAX_COMBINATIONS).collect();
        }
        combinations.extend(resets(&body, catalog).map(|reset| vec![reset]));
        let executions: Vec<_> = combinations
            .iter()
            .map(|it| Execution::from(restored(&body, it, catalog)))
            .collect();
        let traces = runner.run(Mode::plain(steps), &executions)?;
        let works = traces
            .iter()
            .position(|it| it.outcome == Outcome::Passed && !it.marks.has_any(Marks::LEAKS));
        scenario.restorers = works
            .map(|at| combinations.swap_remove(at))
            .unwrap_or_default();
    }
    Ok(())
}

/// The setter of a static setting that a statement calls, with the constant that it is called on.
fn setting(
    body: &Test,
    statement: &Statement,
    catalog: &Catalog,
) -> Option<(OperationId, Option<OperationId>)> {
    let id = statement.operation()?;
    if is_static(catalog, id, 1) {
        return Some((id, None));
    }
    let setter = &catalog[id];
    let read = body.statements[statement.uses().next()?].operation()?;
    (matches!(setter.kind, OperationKind::Method)
        && setter.kotlin.is_none()
        && setter.has_receiver
        && setter.inputs.len() == 2
        && gives_singleton(&catalog[read]))
    .then_some((id, Some(read)))
}

/// A static field, or a static method such as `getInstance`.
fn gives_singleton(operation: &Operation) -> bool {
    matches!(
        operation.kind,
        OperationKind::Read { .. } | OperationKind::Method
    ) && operation.inputs.is_empty()
}

/// The calls such as `clear()` that may undo a test: static ones, and those on a singleton it used.
fn resets(body: &Test, catalog: &Catalog) -> impl Iterator<Item = Restorer> {
    catalog.operation_ids().filter_map(move |id| {
        let reset = &catalog[id];
        let is_reset = matches!(reset.kind, OperationKind::Method)
            && reset.inputs.len() == usize::from(reset.has_receiver)
            && RESETS.iter().any(|verb| reset.name.starts_with(verb));
        let holds_it = |&source: &OperationId| {
            reset.kotlin.is_none()
                && reset.has_receiver
                && gives_singleton(&catalog[source])
                && catalog.accepts(reset.inputs[0], catalog[source].result)
        };
        let constant = match is_reset.then(|| is_static(catalog, id, 0))? {
            true => None,
            false => Some(body.operations().find(holds_it)?),
        };
        Some(Restorer {
            setter: id,
            constant,
            value: None,
        })
    })
}

/// Marks the scenarios that change shared state for a while, though they undo that before they end.
/// Those may not run beside other tests either.
pub(crate) fn mark_passing_changes(
    scenarios: &mut [Scenario],
    runner: &dyn Runner,
    steps: u32,
) -> Result<()> {
    let (mut owners, mut starts) = (Vec::new(), Vec::new());
    for (at, scenario) in scenarios.iter().enumerate() {
        for last in
            (0..scenario.focus).filter(|&it| scenario.test.statements[it].literal().is_none())
        {
            owners.push(at);
            starts.push(Execution::from(scenario.test.prefix(last + 1)));
        }
    }
    for (at, trace) in owners
        .into_iter()
        .zip(runner.run(Mode::plain(steps), &starts)?)
    {
        if trace.marks.has_any(Marks::LEAKS) {
            scenarios[at].marks |= Marks::WROTE_STATIC;
        }
    }
    Ok(())
}

fn is_getter_of(getter: &Operation, setter: &Operation) -> bool {
    let property = getter
        .name
        .strip_prefix("get")
        .or(getter.name.strip_prefix("is"));
    let is_same_property = getter
        .kotlin
        .iter()
        .zip(&setter.kotlin)
        .any(|(one, other)| one.name == other.name);
    is_same_property || (property.is_some() && property == setter.name.strip_prefix("set"))
}

/// The state of one of Kotlin's objects is static too.
fn is_static(catalog: &Catalog, id: OperationId, parameters: usize) -> bool {
    let operation = &catalog[id];
    matches!(operation.kind, OperationKind::Method)
        && (!operation.has_receiver || catalog.singleton_of(id).is_some())
        && operation.inputs.len() == parameters + usize::from(operation.has_receiver)
        && operation
            .kotlin
            .as_ref()
            .is_none_or(|it| !it.is_extension && !it.is_suspend)
}

/// Where the setting's old value may come from: a getter if there is one, or else a guess.
fn old_values(
    catalog: &Catalog,
    hints: &Hints,
    setter: OperationId,
    constant: Option<OperationId>,
) -> Vec<Statement> {
    let ty = catalog[setter].inputs[usize::from(catalog[setter].has_receiver)];
    let is_getter = |&id: &OperationId| {
        let it = &catalog[id];
        let is_beside = match constant {
            Some(read) => {
                matches!(it.kind, OperationKind::Method)
                    && it.has_receiver
                    && it.inputs.len() == 1
                    && catalog.accepts(it.inputs[0], catalog[read].result)
                    && is_getter_of(it, &catalog[setter])
            }
            None => {
                is_static(catalog, id, 0)
                    && it.role > Role::Inspector
                    && it.owner_type == catalog[setter].owner_type
            }
        };
        is_beside && catalog.accepts(ty, it.result) && catalog[it.result].source_type.is_some()
    };
    let mut guesses = catalog[ty].literal.map(boundaries).unwrap_or_default();
    match catalog[ty].literal {
        Some(LiteralKind::Primitive(it)) => guesses.extend(
            hints
                .own
                .integers
                .iter()
                .take(MAX_CONSTANTS)
                .map(|&value| narrow(it, Literal::Integer(value))),
        ),
        Some(LiteralKind::Text) => guesses.extend(
            hints
                .own
                .texts
                .iter()
                .take(MAX_CONSTANTS)
                .cloned()
                .map(Literal::Text)
                .chain([Literal::Null]),
        ),
        _ => guesses = vec![Literal::Null],
    }
    let getters = catalog
        .operation_ids()
        .filter(is_getter)
        .map(|getter| Statement::Call(getter, smallvec![]));
    getters
        .chain(
            guesses
                .into_iter()
                .map(|guess| Statement::Literal(ty, guess)),
        )
        .collect()
}

fn restored(body: &Test, restorers: &[Restorer], catalog: &Catalog) -> Test {
    let mut test = Test::default();
    let push = |test: &mut Test, restorer: &Restorer, mut statement: Statement| {
        if let Statement::Call(id, inputs) = &mut statement
            && let Some(object) = restorer.constant.or(catalog.singleton_of(*id))
        {
            inputs.insert(0, Input::of(test.len()));
            test.statements.push(Statement::Call(object, smallvec![]));
        }
        test.statements.push(statement);
        Input::of(test.len() - 1)
    };
    let values: Vec<_> = restorers
        .iter()
        .map(|it| Some(push(&mut test, it, it.value.clone()?)))
        .collect();
    let start = test.len();
    test.statements.extend_from_slice(&body.statements);
    test.statements[start..]
        .iter_mut()
        .for_each(|it| it.renumber(|used| used + start));
    for (restorer, value) in restorers.iter().zip(values) {
        push(
            &mut test,
            restorer,
            Statement::Call(restorer.setter, value.into_iter().collect()),
        );
    }
    test
}
