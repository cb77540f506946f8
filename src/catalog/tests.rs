//! The catalog and its stages, on described classes that need no JVM.

use super::resolve::builder::{Builder, Task};
use super::resolve::program::Program;
use super::resolve::{makers, stubs};
use super::*;
use crate::java::types::{OBJECT, STRING, Type};
use crate::project::Index;
use crate::subject::classes::Classes;
use crate::subject::code::{Code, Method};
use crate::subject::wiring::Toolkit;
use crate::subject::{Subject, sample};

fn with_program<T>(subject: &str, code: &Code, run: impl FnOnce(Program) -> T) -> T {
    let index = Index::default();
    run(Program {
        subject: &Subject::new(subject, &index),
        code,
        classes: &Classes::new(&sample::describe, "shop"),
        index: &index,
    })
}

fn with_builder(run: impl FnOnce(&mut Builder)) {
    with_program("shop.Crate", &Code::default(), |program| {
        let mut builder = Builder::new(Catalog::default(), program);
        builder.intern(&Type::Void);
        run(&mut builder);
    });
}

fn catalog_of(subject: &str, code: &Code) -> (Catalog, Hints) {
    with_program(subject, code, |program| {
        let catalog = resolve(program.subject, code, program.classes, program.index);
        let hints = Hints::new(&catalog, code, program.classes);
        (catalog, hints)
    })
}

pub(crate) fn crate_catalog() -> (Catalog, Hints) {
    let code = Code {
        methods: vec![Method::default()],
        ..Code::default()
    };
    catalog_of("shop.Crate", &code)
}

/// `Till.pay` asks its bank for a balance. With Mockito, the till is injected.
pub(crate) fn till_catalog(has_mockito: bool) -> (Catalog, Hints) {
    let pay = Method {
        class: "shop.Till".into(),
        name: "pay".into(),
        descriptor: "(I)Z".into(),
        in_subject: true,
        calls: vec![(
            "shop.Bank".into(),
            "balance".into(),
            "(Ljava/lang/String;)I".into(),
        )],
        ..Method::default()
    };
    let code = Code {
        methods: vec![pay],
        toolkit: has_mockito.then(|| Toolkit {
            has_mockito,
            is_application: true,
            is_injected: true,
            ..Toolkit::default()
        }),
        ..Code::default()
    };
    catalog_of("shop.Till", &code)
}

fn scripted_names(operation: &Operation) -> Vec<&str> {
    operation
        .scripted_methods
        .iter()
        .map(|it| &*it.name)
        .collect()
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
fn a_variable_gets_the_default_type_only_within_its_bounds() {
    with_program("shop.Crate", &Code::default(), |program| {
        let argument = |default| {
            program
                .instantiate("shop.Crate", default)
                .unwrap()
                .arguments()[0]
                .clone()
        };

        assert!(argument(STRING).is(STRING));
        assert!(!argument(OBJECT).is(OBJECT));
    });
}

#[test]
fn a_type_keeps_its_number_and_its_makers_are_sought_once() {
    with_builder(|builder| {
        let leaf = builder.intern(&Type::named("shop.Leaf"));
        builder.queue(Task::AddMakers(leaf), 1);
        builder.queue(Task::AddMakers(leaf), 2);

        assert_eq!(builder.intern(&Type::named("shop.Leaf")), leaf);
        assert!(matches!(builder.next_task(), Some((Task::AddMakers(_), 1))));
        assert!(builder.next_task().is_none());
    });
}

#[test]
fn a_full_catalog_takes_no_more_makers() {
    with_builder(|builder| {
        let element = Type::named(STRING);
        let array = builder.intern(&element.clone().array());

        builder.capacity = 0;
        assert_eq!(makers::add_array(builder, array, &element, 1), None);
        builder.capacity = 1;
        assert!(makers::add_array(builder, array, &element, 1).is_some());
    });
}

#[test]
fn an_interface_of_several_methods_gets_a_subclass_that_scripts_them_all() {
    with_builder(|builder| {
        let bank = builder.program.classes.get("shop.Bank").unwrap();

        let id = stubs::add_stubs(builder, &bank, &bank.own_type(), false, 1).unwrap();

        let operation = &builder.catalog[id];
        assert_eq!(operation.stand_in_form(), Some(StandInForm::Subclass));
        assert_eq!(scripted_names(operation), ["balance", "branch", "close"]);
        assert_eq!((operation.required(), operation.inputs.len()), (0, 3));
    });
}

#[test]
fn an_injected_mock_scripts_only_what_the_subject_calls() {
    let (catalog, _) = till_catalog(true);

    let injection = &catalog[catalog.injection().unwrap()];

    let purposes = injection.optional_inputs.iter().map(|it| it.purpose);
    assert_eq!(injection.stand_ins[0].form, StandInForm::Mock);
    assert_eq!(scripted_names(injection), ["balance"]);
    assert_eq!(
        Vec::from_iter(purposes),
        [InputPurpose::Answer(0), InputPurpose::Setting]
    );
}

#[test]
fn an_injected_subject_has_no_other_maker() {
    let (catalog, _) = till_catalog(true);
    let injection = catalog.injection().unwrap();

    let makers = catalog[catalog[injection].result].makers.iter();

    assert_eq!(Vec::from_iter(makers.map(|it| it.0)), [injection]);
    assert_eq!(till_catalog(false).0.injection(), None);
}

#[test]
fn a_source_type_keeps_its_arguments_and_a_missing_class_has_none() {
    let classes = Classes::new(&sample::describe, "shop");
    let rule = Type::Class("shop.Rule".into(), vec![Type::wildcard()]);

    assert_eq!(
        classes.source_type(&rule.array()).unwrap().to_string(),
        "shop.Rule<?>[]"
    );
    assert_eq!(classes.source_name("shop.Missing"), None);
}
