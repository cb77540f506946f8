//! A test together with what it did.

use std::sync::Arc;

use crate::catalog::{Catalog, OperationId, OperationKind, Role};
use crate::runner::{Marks, Outcome, Trace};
use crate::testcase::{Literal, Statement, Test};

/// What one statement adds to a test's cost.
const STATEMENT: u32 = 8;
const STEPS_PER_COST: u32 = 64;
/// In statements: the cost of ending in a call of another class, and not of the subject.
const DETOUR: u32 = 12;
/// In statements: the cost of passing an object its own property, which shows no effect.
const READ_BACK: u32 = 8;
/// In statements: the cost of each call but the first of application code, whose tests make one.
const FURTHER_CALL: u32 = 30;
/// In statements: the cost of a property or an answer that the subject used, and that was null.
const NULL: u32 = 4;
/// In statements: the cost of ending in a crash, to which any other test is preferred.
const CRASH: u32 = 10_000;
const MAX_NULLS: u8 = 12;

#[derive(Clone)]
pub(crate) struct Individual {
    /// Without the statements that never ran.
    pub test: Arc<Test>,
    pub trace: Arc<Trace>,
    /// The order of simplicity: of two tests that do the same, the cheaper is kept.
    pub cost: u32,
}

impl Individual {
    pub fn new(mut test: Arc<Test>, trace: Trace, catalog: &Catalog) -> Self {
        if trace.is_usable() && trace.length() < test.len() {
            Arc::make_mut(&mut test).statements.truncate(trace.length());
        }
        let size = |literal: &Literal| match literal {
            Literal::Null if catalog.policy.penalises_nulls => NULL * STATEMENT,
            Literal::Text(text) => text.len().min(64) as u32 / 4 + text.len() as u32 / 128,
            _ => 0,
        };
        let literals: u32 = test
            .statements
            .iter()
            .filter_map(|it| it.literal())
            .map(size)
            .sum();
        let awkwardness: usize = test
            .statements
            .iter()
            .filter_map(|it| it.operation())
            .map(|id| catalog.awkwardness(id))
            .sum();
        let last = test.statements.last().and_then(|it| it.operation());
        let detour = DETOUR * u32::from(last.is_some_and(|id| catalog[id].role != Role::Target));
        let detour = detour + READ_BACK * u32::from(passes_own_property(&test, catalog));
        let cost = STATEMENT
            * (test.len() as u32
                + awkwardness as u32
                + detour
                + further_calls(&test, catalog)
                + penalty(&trace))
            + literals
            + trace.effort() / STEPS_PER_COST;
        Self {
            test,
            trace: Arc::new(trace),
            cost,
        }
    }

    /// The test without a statement that threw, for others to go on from.
    pub fn prefix(&self) -> Test {
        self.test.prefix(self.trace.completed)
    }
}

/// Whether the last call gives its receiver what that has just given out, as in `setX(getX())`.
fn passes_own_property(test: &Test, catalog: &Catalog) -> bool {
    let Some([receiver, arguments @ ..]) = test.statements.last().map(Statement::inputs) else {
        return false;
    };
    let mut makers = arguments
        .iter()
        .filter_map(|it| test.statements.get(it.position()?));
    makers.any(|it| {
        it.inputs() == [*receiver] && it.operation().is_some_and(|id| catalog[id].has_receiver)
    })
}

fn further_calls(test: &Test, catalog: &Catalog) -> u32 {
    let is_call = |id: &OperationId| {
        catalog[*id].role == Role::Target && matches!(catalog[*id].kind, OperationKind::Method)
    };
    let calls = test
        .operations()
        .filter(|_| catalog.policy.prefers_one_call)
        .filter(is_call)
        .count();
    FURTHER_CALL * calls.saturating_sub(1) as u32
}

/// Whether a test of application code failed on a null or on a cast. That cannot be told from a
/// field, a stub or a property that the test left out, so it says nothing of the subject.
pub(crate) fn is_artefact(trace: &Trace, catalog: &Catalog) -> bool {
    catalog.policy.blames_set_up_for_nulls && trace.failed_on_null_or_cast
}

/// How many statements it is worth adding to a test to avoid a crash, a null or a
/// dependence on its surroundings.
pub(crate) fn penalty(trace: &Trace) -> u32 {
    let costs = [
        (Marks::SHAKY, 60),
        (Marks::READ_SETTING, 12),
        (Marks::LEFT_CHANGED, 12),
        (Marks::LEAKS, 30),
        (Marks::MACHINE, 12),
        (Marks::WORLDLY, 4),
        (Marks::FILES, 2),
    ];
    let marked: u32 = costs
        .iter()
        .filter(|(marks, _)| trace.marks.has_any(*marks))
        .map(|(_, cost)| cost)
        .sum();
    marked
        + NULL * u32::from(trace.nulls.min(MAX_NULLS))
        + match trace.outcome {
            Outcome::Threw { is_crash: true, .. } => CRASH,
            Outcome::Threw { .. } => 8,
            _ => 0,
        }
}
