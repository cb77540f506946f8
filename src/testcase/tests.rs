//! The operators, on a catalog that needs no JVM.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use super::*;
use crate::catalog::tests::{crate_catalog, till_catalog};
use crate::catalog::{Catalog, Hints, InputPurpose, OperationKind};

pub(crate) fn assert_well_typed(test: &Test, catalog: &Catalog) {
    assert!((1..=MAX_LENGTH).contains(&test.len()));
    for (position, statement) in test.statements.iter().enumerate() {
        let Statement::Call(id, inputs) = statement else {
            continue;
        };
        let operation = &catalog[*id];
        assert!(
            matches!(operation.kind, OperationKind::Array)
                || inputs.len() == operation.inputs.len()
        );
        for (slot, input) in inputs.iter().enumerate() {
            let Some(used) = input.position() else {
                assert!(operation.optional_input(slot).is_some(), "{test:?}");
                continue;
            };
            let value = &test.statements[used];
            assert!(
                used < position && catalog.accepts(operation.input_type(slot), value.ty(catalog)),
                "{test:?}"
            );
            assert!(
                !operation.is_receiver(slot) || value.literal().is_none(),
                "{test:?}"
            );
        }
    }
}

#[test]
fn any_chain_of_operators_keeps_a_test_well_typed() {
    breed_at_random(crate_catalog());
}

#[test]
fn scripts_of_subclasses_and_mocks_stay_well_typed() {
    breed_at_random(till_catalog(false));
    breed_at_random(till_catalog(true));
}

#[test]
fn a_subclass_and_a_mock_give_their_answers_in_the_same_form() {
    for has_mockito in [false, true] {
        let (catalog, _) = till_catalog(has_mockito);
        let id = catalog
            .operation_ids()
            .find(|&id| !catalog[id].stand_ins.is_empty())
            .unwrap();
        let (slot, _) = catalog[id]
            .optional_positions()
            .find(|(_, input)| input.purpose == InputPurpose::Answer(0))
            .unwrap();
        let inputs = smallvec::smallvec![Input::Default; catalog[id].inputs.len()];
        let mut test = Test {
            statements: vec![Statement::Call(id, inputs)],
        };
        assert_eq!(test.answers(0, 0, &catalog), []);

        test.statements[0].set_input(slot, Input::of(3));

        assert_eq!(test.answers(0, 0, &catalog), [Answer::Value(3)]);
    }
}

fn breed_at_random((catalog, hints): (Catalog, Hints)) {
    let guide = Guide::new(&catalog, Techniques::default());
    let operands = prop_oneof![
        Just(Operands::None),
        (-2..9_i64, any::<i64>()).prop_map(|(left, right)| Operands::Integers(left, right)),
        (any::<f64>(), any::<f64>()).prop_map(|(left, right)| Operands::Floats(left, right)),
        ("a?b?", ".{0,4}").prop_map(|(left, right)| Operands::Texts(units(&left), units(&right))),
        ".{0,8}".prop_map(|pattern| Operands::Pattern(Vec::new(), units(&pattern))),
    ];
    let config = Config {
        cases: 100,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    };

    let outcome = TestRunner::new(config).run(&(any::<u64>(), operands), |(seed, operands)| {
        let breeder = |stream| Breeder::new(&catalog, &hints, &guide, Random::new(seed, stream));
        let (mut test, mut other) = (breeder(0).fresh(), breeder(1).fresh());
        for stream in 2..80 {
            let aim = Aim {
                method: 0,
                statement: test.len() - 1,
                operands: operands.clone(),
            };
            let child = match stream % 4 {
                0 => breeder(stream).mutating(&test),
                1 => breeder(stream).crossing(&test, &other),
                2 => breeder(stream).extending(&test, &catalog.targets),
                _ => breeder(stream).aiming(&test, &aim),
            };
            assert_well_typed(&child, &catalog);
            other = std::mem::replace(&mut test, child);
        }
        Ok(())
    });

    outcome.unwrap();
}

#[test]
fn one_stream_breeds_one_test_and_another_stream_another() {
    let (catalog, hints) = crate_catalog();
    let guide = Guide::new(&catalog, Techniques::default());
    let fresh = |stream| Breeder::new(&catalog, &hints, &guide, Random::new(5, stream)).fresh();

    assert_eq!(fresh(1), fresh(1));
    assert_ne!(fresh(1), fresh(2));
}
