//! Decides which call a test is about. The search ends a test wherever its goal is met, and that may
//! be in a call that a person would only use to check another.

use std::sync::Arc;

use super::TestPrefix;
use crate::catalog::{Operation, OperationKind, TypeId};
use crate::search::Problem;
use crate::testcase::{MAX_LENGTH, Statement, Test};

/// A test that ends in a plain getter is about the call before it, and one that ends in `hashCode`
/// is about an equal object's having the same.
pub(crate) fn refocused(prefix: TestPrefix, problem: &Problem) -> TestPrefix {
    let (test, catalog) = (&prefix.body, &*problem.catalog);
    let Some(last) = test.operation_at(test.len().saturating_sub(1)) else {
        return prefix;
    };
    let last = &catalog[last];
    if last.is_hash_code() {
        return with_twin(test, problem).map_or(prefix, |it| TestPrefix::of(&Arc::new(it)));
    }
    let body = test.prefix(test.len() - 1);
    let before = body.statements.last().and_then(Statement::operation);
    let is_getter = last.has_receiver
        && last.inputs.len() == 1
        && last.result != TypeId::VOID
        && is_accessor(last, problem);
    match before.map(|id| &catalog[id]) {
        Some(before) if is_getter && (before.has_effect() || before.data_object().is_some()) => {
            let inspecting_call = test.statements.last().cloned();
            let earlier = refocused(TestPrefix::of(&Arc::new(body)), problem);
            let uses_earlier = |call: &Statement| call.uses().all(|at| at < earlier.body.len());
            match inspecting_call.as_ref().is_some_and(uses_earlier) {
                true => TestPrefix {
                    inspecting_call,
                    ..earlier
                },
                false => prefix,
            }
        }
        _ => prefix,
    }
}

/// Whether it only reads a field, or only assigns fields.
pub(super) fn is_accessor(operation: &Operation, problem: &Problem) -> bool {
    let callee = problem.hints.callee(operation, &problem.code);
    matches!(
        operation.kind,
        OperationKind::Read { .. } | OperationKind::Write
    ) || (operation.request.is_none() && callee.is_some_and(|it| it.1.is_accessor))
}

/// The test with a second receiver, made as the first was, whose hash code it asks for too. None if
/// that would not be another object.
fn with_twin(test: &Test, problem: &Problem) -> Option<Test> {
    let (call, set_up) = test.statements.split_last()?;
    let receiver = call.uses().next()?;
    let maker = &problem.catalog[test.operation_at(receiver)?];
    let is_fresh = matches!(
        maker.kind,
        OperationKind::Constructor | OperationKind::Method | OperationKind::DataObject(_)
    );
    if !is_fresh || 2 * test.len() > MAX_LENGTH {
        return None;
    }
    let is_called_on = |it: &Statement| {
        let has_receiver = it
            .operation()
            .is_some_and(|id| problem.catalog[id].has_receiver);
        has_receiver && it.uses().next() == Some(receiver)
    };
    let mut calls = Vec::from_iter(
        test.statements
            .iter()
            .filter(|it| is_called_on(it))
            .cloned(),
    );
    for statement in &mut calls {
        statement.renumber(|used| if used == receiver { set_up.len() } else { used });
    }
    let statements = [
        set_up,
        &set_up[receiver..=receiver],
        &calls,
        std::slice::from_ref(call),
    ]
    .concat();
    Some(Test { statements })
}
