//! Chooses the methods that show a value's state, for assertions to call.

use super::builder::Builder;
use super::program::{DEFAULT_TYPES, Program};
use super::{members, swing};
use crate::catalog::{Contract, Role, TypeId, application};
use crate::java::types::{STRING, Type};
use crate::subject::class::Member;
use crate::subject::classes::Inherited;

const MAX_INSPECTORS: usize = 24;

/// JDK methods that show state, and are the same in every release.
const JDK_INSPECTORS: [&str; 19] = [
    "size",
    "toString",
    "isPresent",
    "hasNext",
    "getKey",
    "getValue",
    "getMessage",
    "toByteArray",
    "position",
    "available",
    "getTime",
    "getTimeInMillis",
    "exists",
    "isDone",
    "get",
    "orElseThrow",
    "getTypeName",
    "getID",
    "count",
];

/// Gives inspectors to every type that a target takes or gives, and to a writer's sink.
pub(super) fn add_inspectors(builder: &mut Builder) {
    let classes = builder.program.classes;
    let shown = builder
        .catalog
        .operations
        .iter()
        .filter(|operation| operation.role >= Role::Maker);
    let mut types: Vec<TypeId> = shown.map(|operation| operation.result).collect();
    let receivers = builder
        .catalog
        .operations
        .iter()
        .filter(|it| it.role == Role::Target && it.has_receiver);
    types.extend(receivers.map(|operation| operation.inputs[0]));
    types.sort();
    types.dedup();
    types.retain(|&id| builder.catalog.build_state.inspected.insert(id));
    for id in types {
        let ty = builder.catalog[id].java.clone();
        if builder.catalog[id].literal.is_some()
            || ty.unboxed().is_some()
            || classes.of(&ty).is_none_or(|it| it.access.is_enum())
            || application::add_getters(builder, id)
        {
            continue;
        }
        let mut members = classes.instance_members(&ty);
        builder.catalog.types[id.index()].contract = add_contract(builder, &ty, &members);
        members.retain(|member| is_inspector(member, &ty));
        members.sort_by_key(|it| {
            let member = it.member();
            (
                !JDK_INSPECTORS[..2].contains(&&*member.name),
                !is_conversion(member),
            )
        });
        let added = members.iter().filter_map(|inherited| {
            members::add_inherited(
                builder,
                &ty,
                inherited,
                DEFAULT_TYPES[0],
                Role::Inspector,
                usize::MAX / 2,
            )
        });
        let mut added: Vec<_> = added.take(MAX_INSPECTORS).collect();
        added.extend(swing::add_inspectors(builder, id));
        added.extend(application::add_looks_inside(builder, id));
        builder.catalog.types[id.index()].inspectors = added;
    }
}

fn add_contract(builder: &mut Builder, ty: &Type, members: &[Inherited]) -> Contract {
    let is_comparable = ty.class_name().is_some_and(|class| {
        builder
            .program
            .classes
            .is_subclass(class, "java.lang.Comparable")
    });
    let Program { classes, index, .. } = builder.program;
    let has_subclasses = !builder.program.is_kotlin()
        && classes
            .of(ty)
            .is_some_and(|it| !it.platform && !index.subtypes(&it.name).is_empty());
    let mut find = |name: &str, descriptor: &str, may_inherit: bool| {
        let found = members.iter().find(|inherited| {
            inherited.member().name == name
                && inherited.descriptors.iter().any(|it| it == descriptor)
                && (may_inherit || !inherited.class.platform)
        })?;
        members::add_inherited(
            builder,
            ty,
            found,
            DEFAULT_TYPES[0],
            Role::Inspector,
            usize::MAX / 2,
        )
    };
    let equals = find("equals", "(Ljava/lang/Object;)Z", false);
    Contract {
        equals,
        hash_code: equals.and_then(|_| find("hashCode", "()I", true)),
        compare_to: is_comparable
            .then(|| find("compareTo", "(Ljava/lang/Object;)I", false))
            .flatten(),
        to_string: find("toString", "()Ljava/lang/String;", false),
        get_class: has_subclasses
            .then(|| find("getClass", "()Ljava/lang/Class;", true))
            .flatten(),
    }
}

pub(in crate::catalog) fn is_inspector(inherited: &Inherited, receiver: &Type) -> bool {
    let member = inherited.member();
    let name = member.name.as_str();
    // A test of a public class should not depend on its internals where it has a choice.
    let is_internal = (!member.access.is_public()
        || member.kotlin.as_ref().is_some_and(|it| it.is_internal))
        && inherited.class.access.is_public();
    if !member.erased.parameters.is_empty() || member.erased.result == Type::Void || is_internal {
        return false;
    }
    if inherited.class.platform {
        let is_holder = receiver
            .class_name()
            .is_some_and(|it| it.starts_with("java.util.Optional") || it.contains(".Atomic"));
        // The text of a date or a reflective object differs between releases and zones.
        let varies = name == "toString"
            && [
                "java.util.Date",
                "java.util.Calendar",
                "java.lang.reflect.",
                "java.lang.Thread",
                "java.nio.",
            ]
            .iter()
            .any(|it| inherited.class.name.starts_with(it));
        // An `Optional` is asked what it holds, by the newest method that its release has.
        let is_newer = |it: &Member| it.name == "orElseThrow" && it.erased.parameters.is_empty();
        let has_better_way = inherited.class.name.starts_with("java.util.Optional")
            && (name == "toString"
                || (name == "get" && inherited.class.members.iter().any(is_newer)));
        return JDK_INSPECTORS.contains(&name)
            && !has_better_way
            && (name != "get" || is_holder)
            && !varies
            && !swing::is_component(&inherited.class.name);
    }
    let is_component = inherited
        .class
        .supertypes
        .iter()
        .any(|parent| parent.is("java.lang.Record"));
    let name = member.kotlin.as_ref().map_or(name, |it| &it.name);
    let is_named_as_field = inherited.class.fields.iter().any(|it| it.name == name);
    let is_component = is_component || (is_named_as_field && !["next", "previous"].contains(&name));
    let is_view = ["List", "Set", "Collection"]
        .iter()
        .any(|it| member.erased.result.is(&format!("java.util.{it}")));
    member.is_field()
        || member.is_getter()
        || (is_view
            && member.erased.throws.is_empty()
            && (name.contains("View") || name.starts_with("as") || name.starts_with("to")))
        || is_getter_name(name)
        || is_conversion(member)
        || (is_component && name != "hashCode")
}

/// Whether a method gives its whole object as a text or a number, as `toJson` and `asLong` do.
fn is_conversion(member: &Member) -> bool {
    let rest = ["to", "as"]
        .iter()
        .find_map(|it| member.name.strip_prefix(it));
    (member.erased.result.is(STRING) || matches!(member.erased.result, Type::Primitive(_)))
        && rest.is_some_and(|it| it.starts_with(char::is_uppercase) && !it.ends_with("Case"))
}

pub(super) fn is_getter_name(name: &str) -> bool {
    let has_prefix = |prefix| {
        name.strip_prefix(prefix)
            .is_some_and(|rest| rest.starts_with(char::is_uppercase))
    };
    (["get", "is", "has", "can", "current"]
        .into_iter()
        .any(has_prefix)
        && !name.starts_with("getAnd")
        && !name.starts_with("getNext"))
        || [
            "size", "length", "count", "toString", "name", "value", "text", "toArray", "peek",
        ]
        .contains(&name)
        || name.ends_with("Value") && !name.starts_with("next") && !name.starts_with("read")
}
