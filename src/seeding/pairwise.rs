//! Calls each method with every pair of boundary values, over the inputs that it reads.

use crate::catalog::{Catalog, Hints, OperationId};
use crate::subject::code::Code;
use crate::testcase::{Breeder, Guide, Literal, Random, Statement, Test, boundaries};

/// A prime, and the number of boundary values of a type. Row (a, b) gives factor k the value
/// a + k * b, so any two of the first `LEVELS` factors meet in every combination.
const LEVELS: usize = 5;
const MAX_TESTS: usize = 1500;
const MAX_SETTERS: usize = 2;

/// Tests for all targets, each with its literals set from an orthogonal array.
pub(crate) fn pairwise(
    catalog: &Catalog,
    hints: &Hints,
    guide: &Guide,
    code: &Code,
    seed: u64,
) -> Vec<Test> {
    let mut designs = Vec::new();
    for &target in &catalog.targets {
        let mut random = Random::new(!seed, target.index() as u64);
        let setters = setters(catalog, hints, code, target, &mut random);
        let test = Breeder::new(catalog, hints, guide, random).calling(&setters, target);
        let factors = factors(catalog, hints, code, &test);
        designs.push((test, factors));
    }
    // Row by row, so that the limit costs every method its last rows and none its first.
    let rows = (0..LEVELS * LEVELS).flat_map(|row| designs.iter().map(move |design| (row, design)));
    let needed = rows.filter(|(row, (_, factors))| *row < LEVELS.pow(factors.len().min(2) as u32));
    needed
        .take(MAX_TESTS.max(designs.len()))
        .map(|(row, (test, factors))| fill(test, factors, row))
        .collect()
}

/// A few calls that assign fields which the target reads.
fn setters(
    catalog: &Catalog,
    hints: &Hints,
    code: &Code,
    target: OperationId,
    random: &mut Random,
) -> Vec<OperationId> {
    let operation = &catalog[target];
    let Some((method, _)) = hints
        .callee(operation, code)
        .filter(|_| operation.has_receiver)
    else {
        return Vec::new();
    };
    let is_setter = |id: &OperationId| {
        catalog[*id].name.starts_with("set")
            && catalog.accepts(catalog[*id].inputs[0], operation.inputs[0])
    };
    (0..MAX_SETTERS)
        .filter_map(|_| random.choose(hints.setters[method].iter().copied().filter(is_setter)))
        .collect()
}

/// The literals that matter to the last call: its own, unless unread, then those of its objects.
fn factors(
    catalog: &Catalog,
    hints: &Hints,
    code: &Code,
    test: &Test,
) -> Vec<(usize, Vec<Literal>)> {
    let Some(last @ Statement::Call(id, inputs)) = test.statements.last() else {
        return Vec::new();
    };
    let operation = &catalog[*id];
    let is_unread = |slot: &usize| {
        hints
            .parameter(operation, *slot, code)
            .is_some_and(|it| !it.is_read)
    };
    let unread: Vec<_> = (0..inputs.len())
        .filter(is_unread)
        .filter_map(|slot| inputs[slot].position())
        .collect();
    let reads_state = hints
        .callee(operation, code)
        .is_none_or(|(_, it)| !it.fields_read.is_empty() || !it.calls.is_empty());
    let matters =
        |at: &usize| !unread.contains(at) && (reads_state || last.uses().any(|used| used == *at));
    let values = |at: usize| match &test.statements[at] {
        Statement::Literal(ty, literal) if *literal != Literal::Null => {
            Some((at, boundaries(catalog[*ty].literal?)))
        }
        _ => None,
    };
    test.slice(test.len() - 1)
        .into_iter()
        .filter(matters)
        .filter_map(values)
        .take(LEVELS)
        .collect()
}

fn fill(test: &Test, factors: &[(usize, Vec<Literal>)], row: usize) -> Test {
    let level = |factor: usize| (row % LEVELS + factor * (row / LEVELS)) % LEVELS;
    let numbered = factors.iter().enumerate();
    numbered.fold(test.clone(), |test, (factor, (at, values))| {
        test.with_literal(*at, values[level(factor) % values.len()].clone())
    })
}
