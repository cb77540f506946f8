//! Chooses the methods worth calling on a value, to test it or to change it.

use super::builder::{Builder, Task};
use super::program::{DEFAULT_TYPES, Program, takes_literal};
use super::{compiler, inspectors, members, swing, trees};
use crate::catalog::{Role, TypeId, application};
use crate::java::types::{OBJECT, Type};
use crate::subject::class::Member;
use crate::subject::classes::Inherited;

const MAX_EXPLORED: usize = 90;
const MAX_INSTANTIATIONS: usize = 9;
const MAX_EXPLORED_DEPTH: usize = 4;
const MAX_MODIFIER_DEPTH: usize = 2;
const MAX_MODIFIERS: usize = 48;
const MAX_FILLERS: usize = 10;

const OBJECT_METHODS: [&str; 4] = ["equals", "canEqual", "hashCode", "toString"];

/// JDK methods that lead into a container or a lazy result, where the subject's objects may be.
const CONTAINER_ACCESSORS: [&str; 9] = [
    "iterator", "hasNext", "next", "get", "entrySet", "keySet", "values", "getValue", "toArray",
];
const CONTAINERS: [&str; 5] = [
    "java.lang.Iterable",
    "java.util.Iterator",
    "java.util.Map",
    "java.util.Optional",
    "java.util.stream.BaseStream",
];

/// JDK methods that a person would use to fill or advance an object.
const JDK_MODIFIERS: [&str; 19] = [
    "add",
    "put",
    "setProperty",
    "complete",
    "completeExceptionally",
    "cancel",
    "flip",
    "read",
    "readLine",
    "write",
    "flush",
    "close",
    "set",
    "remove",
    "addSuppressed",
    "setValue",
    "addAll",
    "putAll",
    "contains",
];

/// Decides whether to call methods on what an operation gives.
pub(super) fn follow_result(builder: &mut Builder, result: TypeId, role: Role, depth: usize) {
    let classes = builder.program.classes;
    let ty = &builder.catalog[result].java;
    let Some(class) = classes
        .of(ty)
        .filter(|_| builder.catalog[result].literal.is_none())
    else {
        return;
    };
    if role == Role::Target
        && !takes_literal(ty)
        && ty.unboxed().is_none()
        && depth < MAX_EXPLORED_DEPTH
    {
        let is_container = class.platform
            && CONTAINERS
                .iter()
                .any(|it| classes.is_subclass(&class.name, it));
        let holds_objects = ty
            .arguments()
            .iter()
            .any(|it| it.any(&|part| builder.may_be_subject(part)));
        let is_lazy = ty.is("java.util.stream.Stream") || ty.is("java.util.Iterator");
        let is_function = class.access.is_interface() && builder.program.is_functional(ty);
        if builder.may_be_subject(ty) || is_function || (is_container && (holds_objects || is_lazy))
        {
            return builder.queue(Task::AddMethods(result, Role::Target), depth + 1);
        }
    }
    let is = |ancestor: &str| classes.is_subclass(&class.name, ancestor);
    let is_filled = match builder.catalog.policy.makes_data_objects {
        true => {
            let is_whole = is("java.lang.Throwable")
                || (class.platform && is("java.util.Collection"))
                || application::is_real_object(ty);
            role == Role::Maker && !class.access.is_abstract() && !is_whole
        }
        false => !class.platform || !class.access.is_interface(),
    };
    let is_fixed = class.access.is_enum()
        || trees::is_tree(builder, ty)
        || compiler::is_compilers(builder.program, ty);
    if role >= Role::Maker && depth <= MAX_MODIFIER_DEPTH && is_filled && !is_fixed {
        let depth = if role == Role::Target {
            MAX_MODIFIER_DEPTH
        } else {
            depth
        };
        builder.queue(Task::AddMethods(result, Role::Modifier), depth);
    }
}

pub(super) fn add_methods(builder: &mut Builder, id: TypeId, role: Role, depth: usize) {
    let Program {
        subject, classes, ..
    } = builder.program;
    let ty = builder.catalog[id].java.clone();
    let Some(class) = classes.of(&ty) else {
        return;
    };
    if role == Role::Target {
        let instantiations = builder
            .catalog
            .build_state
            .explored_classes
            .iter()
            .filter(|it| **it == class.name)
            .count();
        // Methods that wrap their own type would otherwise nest it without end.
        let limit = if ty.nesting() > 3 {
            1
        } else {
            MAX_INSTANTIATIONS
        };
        if depth > 0
            && (builder.catalog.build_state.explored_classes.len() > MAX_EXPLORED
                || instantiations >= limit)
        {
            return;
        }
        builder
            .catalog
            .build_state
            .explored_classes
            .push(class.name.clone());
    } else if subject.contains(&class.name) || builder.is_crowded() {
        return;
    }
    let mut members = classes.instance_members(&ty);
    members.retain(|inherited| !swing::is_component(&inherited.class.name));
    if role == Role::Target {
        members.retain(|member| is_worth_testing(builder, member, &ty));
    } else {
        members.retain(|member| is_modifier(member, class.platform));
        if builder.catalog.policy.makes_data_objects {
            // A data object's setters are part of its making. Its other commands change its state.
            members.retain(|inherited| {
                let member = inherited.member();
                let is_command = class.is_data
                    && member.access.is_public()
                    && member.erased.result == Type::Void
                    && !member.name.starts_with("set");
                is_command
                    || ["add", "put"]
                        .iter()
                        .any(|verb| member.name.starts_with(verb))
            });
            members.truncate(MAX_FILLERS);
        }
        members.sort_by_key(|inherited| {
            !builder.program.is_called(inherited.member())
                && !inherited.member().name.starts_with("set")
        });
        members.truncate(MAX_MODIFIERS >> depth.saturating_sub(1));
    }
    let own_default = ty
        .arguments()
        .first()
        .and_then(Type::class_name)
        .filter(|it| DEFAULT_TYPES.contains(&it.as_ref()));
    let default_types = match own_default {
        Some(default_type) => vec![default_type.as_ref()],
        None if role == Role::Target && depth == 0 => DEFAULT_TYPES.to_vec(),
        None => vec![DEFAULT_TYPES[0]],
    };
    for member in &members {
        let role = if member.member().is_field() {
            role.min(Role::Maker)
        } else {
            role
        };
        for default_type in &default_types {
            members::add_inherited(builder, &ty, member, default_type, role, depth);
        }
    }
}

/// Adds the methods that may change a value, whichever class declares them.
pub(in crate::catalog) fn add_modifiers(builder: &mut Builder, id: TypeId, depth: usize) {
    let ty = builder.catalog[id].java.clone();
    let members = builder.program.classes.instance_members(&ty).into_iter();
    for member in members
        .filter(|it| is_modifier(it, false))
        .take(MAX_MODIFIERS)
    {
        members::add_inherited(
            builder,
            &ty,
            &member,
            DEFAULT_TYPES[0],
            Role::Modifier,
            depth,
        );
    }
}

fn is_worth_testing(builder: &Builder, inherited: &Inherited, receiver: &Type) -> bool {
    let Program { subject, code, .. } = builder.program;
    let member = inherited.member();
    let name = member.name.as_str();
    let is_declared = || {
        code.methods
            .iter()
            .any(|it| it.in_subject && it.name == name)
    };
    if name == "finalize" || (&*inherited.class.name == OBJECT && !member.access.is_public()) {
        return false;
    }
    // A record, Kotlin or Lombok made it, and a test of it would only be a detour to some getter.
    let has_goals = || {
        let mut goals = code.goals.iter().map(|it| &code.methods[it.method]);
        goals.any(|it| it.name == name && it.class == *inherited.class.name)
    };
    if OBJECT_METHODS.contains(&name)
        && subject.contains(&inherited.class.name)
        && !member.access.is_abstract()
        && !has_goals()
    {
        return false;
    }
    if !inherited.class.platform {
        // An injected class is tested by its own methods, and not by those of its framework.
        return subject.contains(&inherited.class.name)
            || is_declared()
            || !is_injected_type(builder, receiver)
            || leads_into_subject(builder, member);
    }
    is_declared()
        || CONTAINER_ACCESSORS.contains(&name)
        || (builder.may_be_subject(receiver) && JDK_MODIFIERS.contains(&name))
        || (member.access.is_abstract() && builder.program.is_functional(receiver))
}

fn is_injected_type(builder: &Builder, ty: &Type) -> bool {
    ty.class_name()
        .is_some_and(|it| application::is_injected_subject(builder, it))
}

/// Whether an inherited method may call one that the subject overrides, or is a setter.
fn leads_into_subject(builder: &Builder, member: &Member) -> bool {
    let code = builder.program.code;
    let methods = || code.methods.iter().enumerate();
    let own: Vec<_> = methods()
        .filter(|it| it.1.in_subject)
        .map(|it| it.0)
        .collect();
    member.name.starts_with("set")
        || methods().any(|(id, method)| {
            method.name == member.name && builder.catalog.build_state.usage.leads_to(id, &own)
        })
}

fn is_modifier(inherited: &Inherited, on_platform_type: bool) -> bool {
    let member = inherited.member();
    let name = member.name.as_str();
    if inherited.class.platform {
        let is_draining = on_platform_type
            && !["add", "put", "setProperty", "flip"].contains(&name)
            && !name.starts_with("complete")
            && name != "cancel";
        return JDK_MODIFIERS.contains(&name)
            && !is_draining
            && (name != "add" || member.erased.parameters.len() == 1);
    }
    if member.is_field() {
        return !member.access.is_final();
    }
    member.erased.result == Type::Void
        || !(inspectors::is_getter_name(name)
            || member.is_getter()
            || ["equals", "hashCode", "compareTo", "clone", "contains"].contains(&name))
}
