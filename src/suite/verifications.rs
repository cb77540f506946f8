//! Decides what a test says of its mocks: which stubbings it keeps, and which calls it verifies.

use std::sync::Arc;

use super::{Assertion, Need, Scenario, TestPrefix};
use crate::Result;
use crate::catalog::{Catalog, InputPurpose};
use crate::goals::is_verifiable;
use crate::runner::{Execution, Trace, Value};
use crate::testcase::{Input, Statement, Test};

/// This many calls are verified even if they kill no mutant.
const MAX_VERIFIED: usize = 12;
const MAX_OMISSIONS: usize = 2;

/// The same tests without their inspecting calls, and without the stubs that they never use.
pub(super) fn without_unused_stubs(
    prefixes: &[TestPrefix],
    catalog: &Catalog,
    run: impl Fn(&[Execution]) -> Result<Vec<Trace>>,
) -> Result<Vec<TestPrefix>> {
    let bare = |TestPrefix { body, .. }: &TestPrefix| {
        let mut test = Test::clone(body);
        test.remove(|at| {
            body.statements[at]
                .operation()
                .is_some_and(|id| catalog[id].getters().is_some())
        });
        Execution::from(test)
    };
    let executions: Vec<_> = prefixes.iter().map(bare).collect();
    let strict = |(execution, trace): (&Execution, Trace)| {
        let mut test = Test::clone(&execution.test);
        if let Some(seen) = trace.observation.as_deref() {
            for (at, statement) in test
                .statements
                .iter_mut()
                .enumerate()
                .take(seen.completed())
            {
                drop_unused_stubs(
                    statement,
                    |method| {
                        let mut journal = seen.journal(at).iter();
                        journal
                            .find(|it| it.method == method)
                            .map_or(0, |it| it.count)
                    },
                    catalog,
                );
            }
            test.prune(catalog);
        }
        TestPrefix::of(&Arc::new(test))
    };
    Ok(executions
        .iter()
        .zip(run(&executions)?)
        .map(strict)
        .collect())
}

/// `calls` says how often each mocked method was called. If a method is scripted to throw, its
/// other answers are never used.
fn drop_unused_stubs(statement: &mut Statement, calls: impl Fn(usize) -> u32, catalog: &Catalog) {
    let filled: Vec<_> = statement.filled(catalog).collect();
    let first = |purpose: InputPurpose| filled.iter().find(|it| it.1 == purpose).map(|it| it.0);
    let maker = statement
        .operation()
        .map(|id| &catalog[id])
        .filter(|it| !it.is_stub());
    for &(slot, purpose, _) in &filled {
        let Some((maker, method)) = maker.zip(purpose.method()) else {
            continue;
        };
        let is_used = match (first(InputPurpose::Failure(method)), purpose) {
            (Some(failure), _) => slot == failure,
            (_, InputPurpose::Later(_)) => {
                calls(method) > 1 && first(InputPurpose::Answer(method)).is_some()
            }
            (_, InputPurpose::Answer(_)) => {
                let callbacks = &maker.scripted_methods[method].callbacks;
                first(InputPurpose::Callback(method)).is_none()
                    || callbacks.iter().all(|it| !it.gives_result)
            }
            _ => true,
        };
        if !is_used || calls(method) == 0 {
            statement.set_input(slot, Input::Default);
        }
    }
}

/// A call that is made for its effect is always verified, and its absence where a mutant asks for that.
pub(super) fn add_verifications(scenario: &mut Scenario, catalog: &Catalog) {
    let mut room = MAX_VERIFIED;
    for &statement in scenario.details.journals.keys() {
        let maker = scenario.test.statements[statement]
            .operation()
            .map(|id| &catalog[id])
            .filter(|it| !it.is_stub());
        for (number, method) in maker.iter().flat_map(|it| &it.scripted_methods).enumerate() {
            let was_called = scenario.details.received(statement, number).is_some();
            if is_verifiable(
                &scenario.test.statements[statement],
                number,
                was_called,
                catalog,
            ) {
                // One test that a resource is closed is enough, and a mutant asks for that.
                let is_stated =
                    method.is_command && method.name != "close" && was_called && room > 0;
                room -= usize::from(is_stated);
                let need = if is_stated { Need::Always } else { Need::Spare };
                scenario.checks.push(Assertion {
                    at_end: true,
                    ..Assertion::result(statement, Value::Verified(number), need)
                });
            }
        }
    }
    if scenario.thrown.is_none() && scenario.checks.iter().all(|it| it.need != Need::Always) {
        add_omissions(scenario, catalog);
    }
}

/// If a test can assert nothing else, it verifies that some commands were never called.
fn add_omissions(scenario: &mut Scenario, catalog: &Catalog) {
    let operation = |at: usize| {
        scenario.test.statements[at]
            .operation()
            .map(|id| &catalog[id])
    };
    let Some(focus) = operation(scenario.focus) else {
        return;
    };
    let is_omitted =
        |assertion: &&mut Assertion| match (&assertion.value, operation(assertion.statement)) {
            (&Value::Verified(number), Some(maker)) => {
                maker.scripted_methods[number].is_command
                    && maker.scripted_methods[number]
                        .entry_points
                        .contains(&focus.name)
            }
            _ => false,
        };
    for assertion in scenario
        .checks
        .iter_mut()
        .filter(is_omitted)
        .take(MAX_OMISSIONS)
    {
        assertion.need = Need::Always;
    }
}
