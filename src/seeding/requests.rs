//! First requests for a controller: each handler's usual one, and that with each single change.

use crate::catalog::{Catalog, Hints, LiteralKind, OperationId, RequestField};
use crate::testcase::{Breeder, Guide, Input, Literal, Random, Statement, Test, units};

pub(crate) fn requests(catalog: &Catalog, hints: &Hints, guide: &Guide, seed: u64) -> Vec<Test> {
    let mut tests = Vec::new();
    for &id in &catalog.targets {
        let Some(request) = &catalog[id].request else {
            continue;
        };
        let changes = request
            .fields
            .iter()
            .flat_map(|it| changes(catalog, id, it));
        for change in [None].into_iter().chain(changes.map(Some)) {
            // The breeder supplies the subject, with answers for its mocks.
            let random = Random::new(seed, tests.len() as u64);
            let test = Breeder::new(catalog, hints, guide, random).calling(&[], id);
            tests.extend(with_only(test, catalog, id, change));
        }
    }
    tests
}

/// Each fault and each choice, or else a value if the field is usually left out.
fn changes(catalog: &Catalog, id: OperationId, field: &RequestField) -> Vec<(usize, Literal)> {
    let each = |slot: Option<usize>, count: usize| {
        (1..=count as i64).filter_map(move |number| Some((slot?, Literal::Integer(number))))
    };
    let value = |slot: usize| match catalog[catalog[id].inputs[slot]].literal {
        Some(LiteralKind::Text) => (slot, Literal::Text(units(&field.name).into())),
        _ => (slot, Literal::Integer(1)),
    };
    let absent = field.input.filter(|_| field.usual.is_none());
    each(field.fault, field.faults.len())
        .chain(each(field.input, field.choices.len()))
        .chain(absent.map(value))
        .collect()
}

/// The test, with no change to its last request but this one.
fn with_only(
    mut test: Test,
    catalog: &Catalog,
    id: OperationId,
    change: Option<(usize, Literal)>,
) -> Option<Test> {
    let mut request = test.statements.pop_if(|it| it.operation() == Some(id))?;
    for (slot, _) in catalog[id].optional_positions() {
        request.set_input(slot, Input::Default);
    }
    if let Some((slot, literal)) = change {
        request.set_input(slot, Input::of(test.len()));
        let ty = catalog[id].inputs[slot];
        test.statements.push(Statement::Literal(ty, literal));
    }
    test.statements.push(request);
    test.prune(catalog);
    Some(test)
}
