//! Chooses how to make a value of the project's own types: from a team's factory, by injection, as a
//! data object or as a mock.

use std::rc::Rc;

use serde_json::Value as Json;

use super::{data, injector, mocks, real};
use crate::catalog::resolve::builder::{Builder, Task};
use crate::catalog::resolve::members;
use crate::catalog::resolve::program::{DEFAULT_TYPES, Program, takes_literal};
use crate::catalog::{LinkedMember, Operation, OperationId, OperationKind, Role, TypeId};
use crate::java::types::Type;
use crate::subject::class::{Class, Member};
use crate::subject::rules;

/// The depth given to the types of optional inputs. It is small, since the subject's code uses them.
const OPTIONAL_INPUT_DEPTH: usize = 2;
const MAX_DATA_DEPTH: usize = 4;
/// How many constructors and factories a class gets, unless it is a plain bean.
pub(super) const BREADTH: usize = 3;
const CALENDAR_RECIPES: &str = "testsmith.runtime.CalendarRecipes";

/// Adds the team's factories and, where the policy says so, an injection, a data object or a mock.
/// Returns true if the type needs no other makers.
pub(in crate::catalog) fn add_makers(
    builder: &mut Builder,
    class: &Rc<Class>,
    ty: &Type,
    depth: usize,
) -> bool {
    if !builder.catalog.policy.makes_data_objects {
        add_factories(builder, ty, depth);
        return false;
    }
    if class.platform {
        return add_calendar_recipes(builder, ty);
    }
    if *class.name == builder.program.subject.name {
        return is_injected_subject(builder, &class.name);
    }
    let factories = add_factories(builder, ty, depth);
    if real::add_real_object(builder, ty, depth) {
        return true;
    }
    let is_throwable = builder
        .program
        .classes
        .is_subclass(&class.name, "java.lang.Throwable");
    if class.access.is_enum() || is_throwable {
        add_own_makers(builder, class, ty, depth);
        return true;
    }
    if class.is_data && class.access.is_abstract() && add_subclasses(builder, class, depth) {
        return true;
    }
    if class.is_collaborator() || class.access.is_abstract() {
        let is_made = mocks::add_mock(builder, ty).is_some()
            || (class.is_collaborator()
                && injector::add_injection(builder, class, ty, Role::Maker, depth).is_some());
        return is_made || !factories.is_empty() || class.is_collaborator();
    }
    let is_made = depth <= MAX_DATA_DEPTH && data::add_data(builder, class, ty, depth);
    if !is_made || (!class.is_data && data::has_hidden_state(builder, ty)) {
        mocks::add_mock(builder, ty);
    }
    true
}

/// An abstract entity is made as one of its concrete subclasses. Returns false if it has none.
fn add_subclasses(builder: &mut Builder, class: &Class, depth: usize) -> bool {
    let subclasses = builder.program.subclasses(&class.name).into_iter();
    let concrete = subclasses.filter(|it| !it.access.is_abstract() && it.variables.is_empty());
    let types: Vec<_> = concrete
        .filter_map(|it| builder.nameable(&it.own_type()))
        .take(BREADTH)
        .collect();
    types
        .iter()
        .for_each(|&it| builder.queue(Task::AddMakers(it), depth));
    !types.is_empty()
}

/// The subject is only ever made by injection.
pub(in crate::catalog) fn is_injected_subject(builder: &Builder, class: &str) -> bool {
    let subject = builder.program.subject;
    builder.catalog.injection().is_some() && class == subject.name
}

/// A class's constants, and its plainest constructors and factories.
fn add_own_makers(builder: &mut Builder, class: &Class, ty: &Type, depth: usize) {
    let mut makers: Vec<_> = class
        .members
        .iter()
        .filter(|member| {
            member.is_constructor()
                || (member.access.is_static() && member.erased.result.is(&class.name))
        })
        .filter(|it| !class.access.is_enum() || it.is_field())
        .collect();
    makers.sort_by_key(|it| it.erased.parameters.len());
    let mut remaining = BREADTH;
    for maker in makers {
        if maker.is_field() || remaining > 0 {
            let added = members::add_declared(
                builder,
                class,
                maker,
                Some(ty),
                DEFAULT_TYPES[0],
                Role::Maker,
                depth,
            );
            remaining -= usize::from(added.is_some() && !maker.is_field());
        }
    }
}

fn add_calendar_recipes(builder: &mut Builder, ty: &Type) -> bool {
    let Some(recipes) = builder.program.classes.get(CALENDAR_RECIPES) else {
        return false;
    };
    let fitting = recipes
        .members
        .iter()
        .filter(|it| it.recipe.is_some() && it.erased.result == *ty);
    let added = fitting.filter_map(|recipe| {
        members::add_declared(
            builder,
            &recipes,
            recipe,
            Some(ty),
            DEFAULT_TYPES[0],
            Role::Maker,
            OPTIONAL_INPUT_DEPTH,
        )
    });
    added.count() > 0
}

/// The static methods that the team has named, of those that give a type.
fn add_factories(builder: &mut Builder, ty: &Type, depth: usize) -> Vec<OperationId> {
    let Program {
        subject, classes, ..
    } = builder.program;
    let mut added = Vec::new();
    for entry in &subject.rules.factories {
        let (owner, name) = rules::split(entry);
        let Some(owner) = classes.get(owner).filter(|_| !takes_literal(ty)) else {
            continue;
        };
        let fitting = owner.members.iter().filter(|member| {
            member.access.is_static()
                && member.erased.result.is_reference()
                && name.is_none_or(|name| name == member.name)
        });
        for member in fitting {
            let depth = depth.min(OPTIONAL_INPUT_DEPTH);
            added.extend(members::add_declared(
                builder,
                &owner,
                member,
                Some(ty),
                DEFAULT_TYPES[0],
                Role::Maker,
                depth,
            ));
        }
    }
    if builder.catalog.policy.makes_data_objects {
        for &factory in &added {
            data::add_customised(builder, factory);
        }
    }
    added
}

/// Adds a mock, an injection, a data object or a chain of getters. `plan` tells the agent how to run it.
pub(super) fn add_composite(
    builder: &mut Builder,
    operation: Operation,
    result: TypeId,
    plan: Json,
    (role, depth): (Role, usize),
) -> Option<OperationId> {
    let ty = &builder.catalog[result];
    let kind = match operation.kind {
        OperationKind::Injection(_) => "bean",
        OperationKind::DataObject(_) => "data",
        OperationKind::Getters(_) => "getters",
        _ => "mock",
    };
    let member = LinkedMember {
        plan,
        ..LinkedMember::plain(kind, "", "", "")
    };
    let owner = ty.erased_type.clone();
    for &input in &operation.inputs[operation.required()..] {
        if input != TypeId::VOID {
            builder.queue(Task::AddMakers(input), OPTIONAL_INPUT_DEPTH);
        }
    }
    let operation = Operation {
        has_receiver: operation.getters().is_some(),
        role,
        owner_type: owner,
        result,
        ..operation
    };
    builder.add(operation, member, depth)
}

/// The number of a member that only a composite operation calls.
pub(super) fn link_method(
    builder: &mut Builder,
    owner: &Class,
    member: &Member,
    kind: &'static str,
) -> usize {
    builder.number_of(LinkedMember {
        has_receiver: true,
        on_interface: owner.access.is_interface(),
        ..LinkedMember::plain(kind, &owner.name, &member.name, &member.descriptor)
    })
}
