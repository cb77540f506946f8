//! Cross-references a finished catalog: what is assignable to what, and what makes each type.

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use super::program::takes_literal;
use crate::catalog::{Catalog, LiteralKind, Operation, OperationId, OperationKind, Role, TypeId};
use crate::java::types::{Name, Primitive, Type};
use crate::subject::classes::Classes;

/// Groups of makers. Each group has a share of the choices, however many members it has.
#[derive(Clone, Copy, PartialEq)]
enum MakerGroup {
    Recipe,
    Constructor,
    Factory,
    Constant,
    Method,
    Lambda,
    Stub,
}

/// In the order of `MakerGroup`.
const SHARES: [f32; 7] = [6.0, 4.0, 3.0, 2.0, 1.5, 4.0, 1.0];

pub(super) fn link(catalog: &mut Catalog, classes: &Classes) {
    link_assignability(catalog, classes);
    cross_reference(catalog, is_maker_of, substitutes);
}

/// Finds the makers and the methods of each type, once it is known what each accepts.
pub(in crate::catalog) fn cross_reference(
    catalog: &mut Catalog,
    is_maker_of: fn(&Catalog, OperationId, TypeId) -> bool,
    substitutes: fn(&Catalog, TypeId) -> Vec<TypeId>,
) {
    let mut giving: Vec<Vec<OperationId>> = vec![Vec::new(); catalog.types.len()];
    let mut called_on = giving.clone();
    for id in catalog
        .operation_ids()
        .filter(|&id| catalog[id].role > Role::Inspector)
    {
        giving[catalog[id].result.index()].push(id);
        if catalog[id].has_receiver {
            called_on[catalog[id].inputs[0].index()].push(id);
        }
    }
    for id in catalog.type_ids().skip(1) {
        let accepted: Vec<usize> = catalog[id].accepts.ones().collect();
        let makers = accepted.iter().flat_map(|&given| &giving[given]).copied();
        let makers = makers
            .filter(|&maker| is_maker_of(catalog, maker, id))
            .map(|maker| (maker, 0.0))
            .collect();
        let substitutes = substitutes(catalog, id);
        let ty = &mut catalog.types[id.index()];
        (ty.makers, ty.substitutes) = (makers, substitutes);
        for given in accepted {
            // A literal is written where it is used, and `1.foo()` is not Java.
            if catalog.types[given].literal.is_none() {
                catalog.types[given].methods.extend(&called_on[id.index()]);
            }
        }
    }
    measure_heights(catalog);
    find_special_answers(catalog);
    for id in catalog.type_ids() {
        weigh_makers(catalog, id);
    }
    let is_target =
        |&id: &OperationId| catalog[id].role == Role::Target && catalog[id].height.is_some();
    catalog.targets = catalog.operation_ids().filter(is_target).collect();
}

fn link_assignability(catalog: &mut Catalog, classes: &Classes) {
    let mut by_class: FxHashMap<Name, Vec<usize>> = FxHashMap::default();
    let mut arrays = Vec::new();
    let count = catalog.types.len();
    for (index, ty) in catalog.types.iter_mut().enumerate() {
        ty.accepts = FixedBitSet::with_capacity(count);
        ty.methods.clear();
        ty.accepts.set(index, ty.java != Type::Void);
        match ty.java.class_name() {
            Some(name) => by_class.entry(name.clone()).or_default().push(index),
            None if ty.is_sequence => {}
            None => arrays.push(index),
        }
    }
    for given in 1..count {
        if catalog.types[given].is_sequence {
            continue;
        }
        let from = catalog.types[given].java.clone();
        let ancestry = match from {
            Type::Array(_) => [
                "java.lang.Object",
                "java.lang.Cloneable",
                "java.io.Serializable",
            ]
            .map(Type::named)
            .into(),
            _ => classes.ancestry(&from.boxed()),
        };
        let candidates = ancestry
            .iter()
            .filter_map(|it| by_class.get(it.class_name()?))
            .flatten();
        for &wanted in candidates.chain(arrays.iter().filter(|_| matches!(from, Type::Array(_)))) {
            let to = &catalog.types[wanted].java;
            // The elements of a path are the folders above the test's own, which differ by machine.
            let is_listed = from.is("java.nio.file.Path") && to.is("java.lang.Iterable");
            // Arrays are invariant in Kotlin.
            let is_other_array =
                catalog.types[wanted].kotlin.is_some() && to.is_array() && *to != from;
            let fits = !is_listed && !is_other_array && classes.is_assignable(&from, to);
            catalog.types[wanted].accepts.set(given, fits);
        }
    }
}

/// Notes which methods of lambdas and subclasses may return their first argument, or `this`.
fn find_special_answers(catalog: &mut Catalog) {
    for id in catalog.operation_ids() {
        if !catalog[id].is_stub() {
            continue;
        }
        let mut methods = std::mem::take(&mut catalog.operations[id.index()].scripted_methods);
        for method in &mut methods {
            let first = method.parameters.first().copied().flatten();
            method.may_echo = first.is_some_and(|ty| catalog.accepts(method.result, ty));
            method.is_fluent = !catalog[id].is_lambda()
                && catalog[method.result].height != Some(0)
                && catalog.accepts(method.result, catalog[id].result);
        }
        catalog.operations[id.index()].scripted_methods = methods;
    }
}

fn is_maker_of(catalog: &Catalog, maker: OperationId, wanted: TypeId) -> bool {
    let (operation, ty) = (&catalog[maker], &catalog[wanted]);
    let is_recipe = matches!(operation.kind, OperationKind::Recipe(_));
    if let Some(injection) = catalog.injection() {
        // The subject comes from injection alone, and is never passed as a type that it implements.
        let is_subject = wanted == catalog[injection].result
            || ty
                .java
                .class_name()
                .is_some_and(|it| Some(it) == catalog.application.as_ref().map(|it| &it.subject));
        if is_subject || maker == injection {
            return is_subject && maker == injection;
        }
        // Nor is a test's data what the subject gave it.
        if operation.role == Role::Target
            && operation.inputs.first() == Some(&catalog[injection].result)
            && !catalog
                .build_state
                .explored_classes
                .iter()
                .any(|it| ty.java.is(it))
        {
            return false;
        }
    }
    // A mock of a narrower type is of use only where the subject asks for that type.
    if operation.is_mock() && catalog[operation.result].java.class_name() != ty.java.class_name() {
        let is_asked_for = |tested: &TypeId| {
            catalog[*tested].java.class_name() == catalog[operation.result].java.class_name()
        };

        return !takes_literal(&ty.java) && catalog.build_state.tested.iter().any(is_asked_for);
    }
    if takes_literal(&ty.java) {
        return is_recipe && (operation.result == wanted || ty.java.is("java.lang.CharSequence"));
    }
    ty.literal.is_none() && ty.java.unboxed().is_none() && operation.role >= Role::Maker
}

fn substitutes(catalog: &Catalog, wanted: TypeId) -> Vec<TypeId> {
    let tested = &catalog.build_state.tested;
    let frequency = |id: TypeId| match catalog[id].literal {
        Some(LiteralKind::Text | LiteralKind::Primitive(Primitive::Int)) => 4 + tested.len() / 6,
        Some(LiteralKind::Primitive(Primitive::Byte | Primitive::Short | Primitive::Float)) => {
            usize::from(catalog[wanted].java.unboxed().is_some())
        }
        Some(LiteralKind::Primitive(_)) => 1,
        _ => 0,
    };
    let literals = catalog
        .type_ids()
        .take(Primitive::ALL.len() + 2)
        .flat_map(|id| vec![id; frequency(id)]);
    literals
        .chain(tested.iter().copied())
        .filter(|&id| id != wanted && catalog.accepts(wanted, id))
        .collect()
}

fn measure_heights(catalog: &mut Catalog) {
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for id in catalog.type_ids() {
            let ty = &catalog[id];
            let made = ty
                .makers
                .iter()
                .filter_map(|&(maker, _)| catalog[maker].height);
            let substituted = ty
                .substitutes
                .iter()
                .filter_map(|&other| catalog[other].height);
            let height = made.chain(substituted).chain(ty.literal.map(|_| 0)).min();
            changed |= std::mem::replace(&mut catalog.types[id.index()].height, height) != height;
        }
        for id in catalog.operation_ids() {
            let height = height_of(catalog, &catalog[id]);
            changed |=
                std::mem::replace(&mut catalog.operations[id.index()].height, height) != height;
        }
    }
}

/// An argument that cannot be made is null. It counts as deeply nested, so that others are preferred.
fn height_of(catalog: &Catalog, operation: &Operation) -> Option<u8> {
    const NULL_HEIGHT: u8 = 6;
    let mut height = 0;
    let required = match operation.kind {
        OperationKind::Array => 0,
        _ => operation.required(),
    };
    for (position, &input) in operation.inputs[..required].iter().enumerate() {
        let own = catalog[input].height;
        height = height.max(if operation.is_receiver(position) {
            own?
        } else if operation.kotlin.is_some() && !operation.accepts_null(position) {
            own?.min(NULL_HEIGHT)
        } else {
            own.unwrap_or(NULL_HEIGHT).min(NULL_HEIGHT)
        });
    }
    Some(height.saturating_add(1))
}

fn weigh_makers(catalog: &mut Catalog, id: TypeId) {
    let makers: Vec<OperationId> = catalog[id]
        .makers
        .iter()
        .map(|it| it.0)
        .filter(|&it| catalog[it].height.is_some())
        .collect();
    let ease = |maker: OperationId| {
        let steps = f32::from(catalog[maker].height.unwrap_or(1).max(2) - 1);
        if catalog[maker].is_internal {
            0.3 / steps
        } else {
            1.0 / steps
        }
    };
    let mut totals = [0.0; SHARES.len()];
    let mut easiest = [0.0_f32; SHARES.len()];
    for &maker in &makers {
        let group = group_of(&catalog[maker]) as usize;
        totals[group] += ease(maker);
        easiest[group] = easiest[group].max(ease(maker));
    }
    let has_recipes = totals[MakerGroup::Recipe as usize] > 0.0;
    let mut sum = 0.0;
    let weighed = makers.iter().map(|&maker| {
        let group = group_of(&catalog[maker]);
        let share = SHARES[group as usize] * easiest[group as usize];
        let is_unusual = has_recipes && group != MakerGroup::Recipe && group != MakerGroup::Lambda;
        sum += share * ease(maker) / totals[group as usize] * if is_unusual { 0.25 } else { 1.0 };
        (maker, sum)
    });
    let weighed = weighed.collect();
    let is_foreign = catalog[id]
        .java
        .class_name()
        .is_some_and(|name| name.starts_with("java."));
    let subject_makers = makers
        .into_iter()
        .filter(|&maker| is_foreign && catalog[maker].role == Role::Target)
        .collect();
    let ty = &mut catalog.types[id.index()];
    (ty.makers, ty.subject_makers) = (weighed, subject_makers);
}

fn group_of(operation: &Operation) -> MakerGroup {
    match &operation.kind {
        OperationKind::Recipe(_) | OperationKind::Array | OperationKind::ClassLiteral => {
            MakerGroup::Recipe
        }
        OperationKind::Constructor => MakerGroup::Constructor,
        OperationKind::StandIn if operation.is_lambda() || operation.is_mock() => {
            MakerGroup::Lambda
        }
        OperationKind::StandIn => MakerGroup::Stub,
        OperationKind::DataObject(data) if data.is_favoured => MakerGroup::Recipe,
        OperationKind::DataObject(_) | OperationKind::Injection(_) | OperationKind::Getters(_) => {
            MakerGroup::Constructor
        }
        _ if operation.is_block() => MakerGroup::Constructor,
        _ if operation.has_receiver => MakerGroup::Method,
        OperationKind::Read { .. } => MakerGroup::Constant,
        _ => MakerGroup::Factory,
    }
}
