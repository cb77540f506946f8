//! Builds the catalog, breadth first from the subject: what it takes, and what it gives back.
//!
//! `Program` answers questions about classes, and `Builder` holds the growing catalog and its queue
//! of tasks. Each other file adds one sort of operation to a builder, and `link` cross-references
//! the result.

pub(super) mod builder;
mod compiler;
mod folder;
pub(super) mod inspectors;
pub(super) mod link;
pub(super) mod makers;
pub(super) mod members;
pub(super) mod methods;
pub(super) mod program;
mod serialisation;
pub(super) mod stubs;
mod swing;
mod threads;
mod trees;

use self::builder::{Builder, Task};
use self::program::{DEFAULT_TYPES, Program, takes_literal};
use super::{Catalog, LinkedMember, Role, application, kotlin, web};
use crate::java::signature;
use crate::java::types::{OBJECT, Primitive, STRING, Type};
use crate::project::Index;
use crate::subject::Subject;
use crate::subject::classes::Classes;
use crate::subject::code::Code;

const MAX_SUPERTYPES: usize = 2;
const MAX_TESTED_TYPES: usize = 48;

pub(crate) fn resolve(subject: &Subject, code: &Code, classes: &Classes, index: &Index) -> Catalog {
    let program = Program {
        subject,
        code,
        classes,
        index,
    };
    let mut builder = Builder::new(Catalog::default(), program);
    let shapes = code.methods.iter().flat_map(|method| &method.shapes);
    for shape in shapes {
        builder.catalog.formats.extend(shape.format);
        builder.catalog.shapes.push(shape.clone());
    }
    builder.intern(&Type::Void);
    for primitive in Primitive::ALL {
        builder.intern(&Type::Primitive(primitive));
    }
    builder.intern(&Type::named(STRING));
    // An interface in Kotlin may have methods of the compiler's alone, which leave nothing to cover.
    if !(program.is_kotlin() && code.goals.is_empty() && code.spared.is_empty()) {
        application::add_injected_subject(&mut builder);
        web::add_requests(&mut builder);
        add_subject(&mut builder);
        add_subject_supertypes(&mut builder);
    }
    add_tested_types(&mut builder);
    run_tasks(&mut builder);
    makers::add_writers(&mut builder);
    folder::add_folder(&mut builder);
    serialisation::add_round_trips(&mut builder);
    swing::add_actions(&mut builder);
    threads::add_waiting_calls(&mut builder);
    finish(builder)
}

/// Runs the tasks that are left, adds inspectors and links the catalog.
pub(super) fn finish(mut builder: Builder) -> Catalog {
    run_tasks(&mut builder);
    inspectors::add_inspectors(&mut builder);
    let names =
        |it: &LinkedMember| (builder.program).parameter_names(&it.owner, &it.name, &it.descriptor);
    builder.catalog.parameters = builder.catalog.members.iter().map(names).collect();
    link::link(&mut builder.catalog, builder.program.classes);
    if application::withdraw_uninjected(&mut builder) {
        link::link(&mut builder.catalog, builder.program.classes);
    }
    builder.catalog
}

fn run_tasks(builder: &mut Builder) {
    while let Some((task, depth)) = builder.next_task() {
        match task {
            Task::AddMakers(ty) => makers::add_makers(builder, ty, depth),
            Task::AddMethods(ty, role) => methods::add_methods(builder, ty, role, depth),
        }
    }
}

fn add_subject(builder: &mut Builder) {
    let Program {
        subject, classes, ..
    } = builder.program;
    let own = subject.classes.iter().filter_map(|name| classes.get(name));
    for class in own
        .chain(kotlin::classes_in_file(builder.program))
        .filter(|class| classes.can_name_class(class))
    {
        for default_type in DEFAULT_TYPES {
            for member in class
                .members
                .iter()
                .filter(|member| !member.needs_receiver() && !class.is_enum_lookup(member))
            {
                let role = if member.is_field() {
                    Role::Maker
                } else {
                    Role::Target
                };
                members::add_declared(builder, &class, member, None, default_type, role, 0);
            }
            if let Some(ty) = builder.program.instantiate(&class.name, default_type) {
                let ty = builder.intern(&ty);
                builder.queue(Task::AddMethods(ty, Role::Target), 0);
            }
        }
    }
}

/// A subject that a test can neither name nor construct is reached as its supertypes, which
/// other classes make.
fn add_subject_supertypes(builder: &mut Builder) {
    let Program {
        subject,
        classes,
        index,
        ..
    } = builder.program;
    let Some(class) = classes.get(&subject.name) else {
        return;
    };
    let is_made = class
        .members
        .iter()
        .any(|it| it.is_constructor() && classes.may_access(&class, it.access))
        || !index.returning(&class.name).is_empty();
    if classes.can_name_class(&class) && (is_made || class.access.is_abstract()) {
        return;
    }
    let Some(own) = builder.program.instantiate(&class.name, DEFAULT_TYPES[0]) else {
        return;
    };
    let ancestry = classes.ancestry(&own);
    let is_returned = |ty: &&Type| {
        ty.class_name()
            .is_some_and(|name| !index.returning(name).is_empty())
    };
    let named = ancestry
        .iter()
        .filter(|ty| !takes_literal(ty) && classes.can_name(ty));
    for supertype in named
        .filter(is_returned)
        .take(MAX_SUPERTYPES)
        .collect::<Vec<_>>()
    {
        let id = builder.intern(supertype);
        builder.queue(Task::AddMethods(id, Role::Target), 0);
    }
}

/// A cast that javac adds after a generic call says little, so `instanceof` comes first.
fn add_tested_types(builder: &mut Builder) {
    let Program {
        subject,
        code,
        classes,
        ..
    } = builder.program;
    let own = || code.methods.iter().filter(|method| method.in_subject);
    let callees = code.methods.iter().filter(|method| !method.in_subject);
    let follows_callees = !builder.catalog.policy.makes_data_objects;
    let descriptors = (own().flat_map(|method| &method.tested_types))
        .chain(own().flat_map(|method| &method.cast_types))
        .chain(
            callees
                .filter(|_| follows_callees)
                .flat_map(|method| &method.tested_types)
                .take(MAX_TESTED_TYPES / 4),
        );
    let own_types = subject.classes.iter().take(1).map(|name| Type::named(name));
    for erased in own_types.chain(descriptors.filter_map(|descriptor| signature::field(descriptor)))
    {
        if builder.catalog.build_state.tested.len() >= MAX_TESTED_TYPES
            || erased.is(OBJECT)
            || !classes.can_name(&erased)
        {
            continue;
        }
        for default_type in &DEFAULT_TYPES[..2] {
            let ty = erased.class_name().map_or(Some(erased.clone()), |name| {
                builder.program.instantiate(name, default_type)
            });
            let Some(id) = ty.map(|ty| builder.intern(&ty)) else {
                continue;
            };
            if !builder.catalog.build_state.tested.contains(&id) {
                builder.catalog.build_state.tested.push(id);
                builder.queue(Task::AddMakers(id), 2);
            }
        }
    }
}
