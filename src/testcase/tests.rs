//! The operators, on a catalog that needs no JVM.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use super::*;
use crate::catalog::{self, Catalog, Extension, Hints, Kind};
use crate::java::types::{OBJECT, Type};
use crate::project::Index;
use crate::subject::classes::Classes;
use crate::subject::code::{Code, Method};
use crate::subject::{Subject, sample};

fn crate_catalog() -> (Catalog, Hints) {
    let (index, classes) = (Index::default(), Classes::new(&sample::describe, "shop"));
    let code = Code {
        methods: vec![Method::default()],
        ..Code::default()
    };
    let catalog = catalog::resolve(&Subject::new("shop.Crate", &index), &code, &classes, &index);
    let hints = Hints::new(&catalog, &code, &classes);
    (catalog, hints)
}

pub(crate) fn assert_well_typed(test: &Test, catalog: &Catalog) {
    assert!((1..=MAX_LENGTH).contains(&test.len()));
    for (position, statement) in test.statements.iter().enumerate() {
        let Statement::Call(id, inputs) = statement else {
            continue;
        };
        let operation = &catalog[*id];
        assert!(matches!(operation.kind, Kind::Array) || inputs.len() == operation.inputs.len());
        for (slot, input) in inputs.iter().enumerate() {
            let Some(used) = input.position() else {
                assert!(operation.slot(slot).is_some(), "{test:?}");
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
fn the_catalog_binds_variables_within_bounds_and_skips_members_with_missing_types() {
    let (catalog, _) = crate_catalog();

    let named = |name: &str| {
        catalog
            .targets
            .iter()
            .filter(|&&id| catalog[id].name == name)
            .collect::<Vec<_>>()
    };
    let items: Vec<_> = named("put")
        .iter()
        .map(|&&id| catalog[catalog[id].inputs[1]].java.to_string())
        .collect();
    assert_eq!(items, ["java.lang.Integer", "java.lang.String"]);
    assert!(named("ship").is_empty());
    let rule = catalog[*named("map")[0]].inputs[1];
    assert!(catalog[catalog[rule].makers[0].0].is_lambda());
}

#[test]
fn a_path_is_never_passed_as_a_list_of_this_machines_folders() {
    let (index, classes, code) = (
        Index::default(),
        Classes::new(&sample::describe, "shop"),
        Code::default(),
    );
    let subject = Subject::new("shop.Crate", &index);
    let mut extension = Extension::new(crate_catalog().0, &subject, &code, &classes, &index);
    let [path, iterable, object] = ["java.nio.file.Path", "java.lang.Iterable", OBJECT]
        .map(|it| extension.type_id(&Type::named(it)).unwrap());

    let catalog = extension.finish(std::iter::empty());

    assert!(catalog.accepts(object, path) && !catalog.accepts(iterable, path));
}

#[test]
fn any_chain_of_operators_keeps_a_test_well_typed() {
    let (catalog, hints) = crate_catalog();
    let guide = Guide::new(&catalog, Techniques::default());
    let operands = prop_oneof![
        Just(Operands::None),
        (-2..9_i64, any::<i64>()).prop_map(|(left, right)| Operands::Integers(left, right)),
        (any::<f64>(), any::<f64>()).prop_map(|(left, right)| Operands::Floats(left, right)),
        ("a?b?", ".{0,4}").prop_map(|(left, right)| Operands::Texts(units(&left), units(&right))),
        ".{0,8}".prop_map(|pattern| Operands::Pattern(Vec::new(), units(&pattern))),
    ];
    let config = Config {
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
