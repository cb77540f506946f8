//! Chooses the methods worth calling on a value: to test it, to change it or to look at it.

use super::producers::is_open;
use super::resolver::{CROWDED, FLAVOURS, Resolver, Task};
use super::{Contract, Role, TypeId};
use crate::java::types::{OBJECT, Type};
use crate::subject::class::Member;
use crate::subject::classes::Inherited;

const MAX_VIEWS: usize = 90;
const MAX_INSTANTIATIONS: usize = 9;
const MAX_VIEW_DEPTH: usize = 4;
const MAX_MODIFIER_DEPTH: usize = 2;
const MAX_MODIFIERS: usize = 48;
const MAX_FILLERS: usize = 6;
const MAX_INSPECTORS: usize = 24;

/// JDK methods that lead into a container or a lazy result, where the subject's objects may be.
const ENTRANCES: [&str; 9] = [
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

/// JDK methods that show state, and are the same in every release.
const JDK_INSPECTORS: [&str; 18] = [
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
    "getTypeName",
    "getID",
    "count",
];

impl Resolver<'_> {
    /// Decides whether to call methods on what an operation gives.
    pub(super) fn follow_result(&mut self, result: TypeId, role: Role, depth: usize) {
        let ty = &self.catalog[result].java;
        let Some(class) = self
            .classes
            .of(ty)
            .filter(|_| self.catalog[result].literal.is_none())
        else {
            return;
        };
        if role == Role::Target && !is_open(ty) && ty.unboxed().is_none() && depth < MAX_VIEW_DEPTH
        {
            let is_container = class.platform
                && CONTAINERS
                    .iter()
                    .any(|it| self.classes.is_subclass(&class.name, it));
            let holds_objects = ty
                .arguments()
                .iter()
                .any(|it| it.any(&|part| self.is_view(part)));
            let is_lazy = ty.is("java.util.stream.Stream") || ty.is("java.util.Iterator");
            let is_function = class.access.is_interface() && self.is_functional(ty);
            if self.is_view(ty) || is_function || (is_container && (holds_objects || is_lazy)) {
                return self.queue(Task::Explore(result, Role::Target), depth + 1);
            }
        }
        let is = |ancestor: &str| self.classes.is_subclass(&class.name, ancestor);
        let is_filled = match self.toolkit() {
            Some(_) => {
                let is_whole =
                    is("java.lang.Throwable") || (class.platform && is("java.util.Collection"));
                role == Role::Maker && !class.access.is_abstract() && !is_whole
            }
            None => !class.platform || !class.access.is_interface(),
        };
        if role >= Role::Maker
            && depth <= MAX_MODIFIER_DEPTH
            && is_filled
            && !class.access.is_enum()
        {
            let depth = if role == Role::Target {
                MAX_MODIFIER_DEPTH
            } else {
                depth
            };
            self.queue(Task::Explore(result, Role::Modifier), depth);
        }
    }

    pub(super) fn is_view(&self, ty: &Type) -> bool {
        !is_open(ty)
            && ty
                .class_name()
                .is_some_and(|name| self.views.contains(name))
    }

    pub(super) fn explore(&mut self, id: TypeId, role: Role, depth: usize) {
        let ty = self.catalog[id].java.clone();
        let Some(class) = self.classes.of(&ty) else {
            return;
        };
        if role == Role::Target {
            let instantiations = self
                .catalog
                .ledger
                .explored_views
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
                && (self.catalog.ledger.explored_views.len() > MAX_VIEWS || instantiations >= limit)
            {
                return;
            }
            self.catalog.ledger.explored_views.push(class.name.clone());
        } else if self.subject.contains(&class.name) || self.catalog.operations.len() > CROWDED {
            return;
        }
        let mut members = self.classes.instance_members(&ty);
        if role == Role::Target {
            members.retain(|member| self.is_worth_testing(member, &ty));
        } else {
            members.retain(|member| is_modifier(member, class.platform));
            if self.toolkit().is_some() {
                // A data object's setters are part of its making.
                members.retain(|it| {
                    ["add", "put"]
                        .iter()
                        .any(|verb| it.member().name.starts_with(verb))
                });
                members.truncate(MAX_FILLERS);
            }
            members.sort_by_key(|it| {
                !self.is_called(it.member()) && !it.member().name.starts_with("set")
            });
            members.truncate(MAX_MODIFIERS >> depth.saturating_sub(1));
        }
        let own_flavour = ty
            .arguments()
            .first()
            .and_then(Type::class_name)
            .filter(|it| FLAVOURS.contains(&it.as_ref()));
        let flavours = match own_flavour {
            Some(flavour) => vec![flavour.as_ref()],
            None if role == Role::Target && depth == 0 => FLAVOURS.to_vec(),
            None => vec![FLAVOURS[0]],
        };
        for member in &members {
            let role = if member.member().is_field() {
                role.min(Role::Maker)
            } else {
                role
            };
            for flavour in &flavours {
                self.add_inherited(&ty, member, flavour, role, depth);
            }
        }
    }

    /// Adds the methods that may change a value, whichever class declares them.
    pub(super) fn add_modifiers(&mut self, id: TypeId, depth: usize) {
        let ty = self.catalog[id].java.clone();
        let members = self.classes.instance_members(&ty).into_iter();
        for member in members
            .filter(|it| is_modifier(it, false))
            .take(MAX_MODIFIERS)
        {
            self.add_inherited(&ty, &member, FLAVOURS[0], Role::Modifier, depth);
        }
    }

    fn is_worth_testing(&self, inherited: &Inherited, receiver: &Type) -> bool {
        let member = inherited.member();
        let name = member.name.as_str();
        let is_declared = || {
            self.code
                .methods
                .iter()
                .any(|it| it.in_subject && it.name == name)
        };
        if name == "finalize" || (&*inherited.class.name == OBJECT && !member.access.is_public()) {
            return false;
        }
        if !inherited.class.platform {
            // An injected class is tested by its own methods, and not by those of its framework.
            return self.toolkit().is_none()
                || self.subject.contains(&inherited.class.name)
                || is_declared()
                || !self.is_bean_type(receiver)
                || self.leads_into_subject(member);
        }
        is_declared()
            || ENTRANCES.contains(&name)
            || (self.is_view(receiver) && JDK_MODIFIERS.contains(&name))
            || (member.access.is_abstract() && self.is_functional(receiver))
    }

    fn is_bean_type(&self, ty: &Type) -> bool {
        ty.class_name().is_some_and(|it| self.is_bean(it))
    }

    /// Whether an inherited method may call one that the subject overrides, or is a setter.
    fn leads_into_subject(&self, member: &Member) -> bool {
        let methods = || self.code.methods.iter().enumerate();
        let own: Vec<_> = methods()
            .filter(|it| it.1.in_subject)
            .map(|it| it.0)
            .collect();
        member.name.starts_with("set")
            || methods().any(|(id, it)| {
                it.name == member.name && self.catalog.ledger.usage.leads_to(id, &own)
            })
    }

    /// Whether the subject's code calls a method of this name and descriptor.
    pub(super) fn is_called(&self, member: &Member) -> bool {
        let own = self.code.methods.iter().filter(|method| method.in_subject);
        own.flat_map(|method| &method.calls)
            .any(|(_, name, descriptor)| *name == member.name && *descriptor == member.descriptor)
    }

    /// Gives inspectors to every type that a target takes or gives, and to a writer's sink.
    pub(super) fn add_inspectors(&mut self) {
        let shown = self
            .catalog
            .operations
            .iter()
            .filter(|operation| operation.role >= Role::Maker);
        let mut types: Vec<TypeId> = shown.map(|operation| operation.result).collect();
        let receivers = self
            .catalog
            .operations
            .iter()
            .filter(|it| it.role == Role::Target && it.has_receiver);
        types.extend(receivers.map(|operation| operation.inputs[0]));
        types.sort();
        types.dedup();
        types.retain(|&id| self.catalog.ledger.inspected.insert(id));
        for id in types {
            let ty = self.catalog[id].java.clone();
            if self.catalog[id].literal.is_some()
                || ty.unboxed().is_some()
                || self.classes.of(&ty).is_none_or(|it| it.access.is_enum())
                || self.add_getters(id)
            {
                continue;
            }
            let mut members = self.classes.instance_members(&ty);
            self.catalog.types[id.index()].contract = self.contract(&ty, &members);
            members.retain(|member| is_inspector(member, &ty));
            members.sort_by_key(|it| !JDK_INSPECTORS[..2].contains(&it.member().name.as_str()));
            let added = members.iter().filter_map(|it| {
                self.add_inherited(&ty, it, FLAVOURS[0], Role::Inspector, usize::MAX / 2)
            });
            self.catalog.types[id.index()].inspectors = added.take(MAX_INSPECTORS).collect();
        }
    }

    fn contract(&mut self, ty: &Type, members: &[Inherited]) -> Contract {
        let is_comparable = ty
            .class_name()
            .is_some_and(|it| self.classes.is_subclass(it, "java.lang.Comparable"));
        let mut find = |name: &str, descriptor: &str, may_inherit: bool| {
            let found = members.iter().find(|it| {
                it.member().name == name
                    && it.descriptors.iter().any(|it| it == descriptor)
                    && (may_inherit || !it.class.platform)
            })?;
            self.add_inherited(ty, found, FLAVOURS[0], Role::Inspector, usize::MAX / 2)
        };
        let equals = find("equals", "(Ljava/lang/Object;)Z", false);
        Contract {
            equals,
            hash_code: equals.and_then(|_| find("hashCode", "()I", true)),
            compare_to: is_comparable
                .then(|| find("compareTo", "(Ljava/lang/Object;)I", false))
                .flatten(),
            to_string: find("toString", "()Ljava/lang/String;", false),
        }
    }
}

fn is_getter_name(name: &str) -> bool {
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
        || !(is_getter_name(name)
            || member.is_getter()
            || ["equals", "hashCode", "compareTo", "clone", "contains"].contains(&name))
}

pub(super) fn is_inspector(inherited: &Inherited, receiver: &Type) -> bool {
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
        return JDK_INSPECTORS.contains(&name) && (name != "get" || is_holder) && !varies;
    }
    let is_component = inherited
        .class
        .supertypes
        .iter()
        .any(|parent| parent.is("java.lang.Record"));
    let name = member.kotlin.as_ref().map_or(name, |it| &it.name);
    member.is_field()
        || member.is_getter()
        || is_getter_name(name)
        || (is_component && name != "hashCode")
}
