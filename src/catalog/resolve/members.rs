//! Turns one declared member into an operation, by binding its type variables.

use super::builder::Builder;
use super::program::Program;
use crate::catalog::{
    LinkedMember, Operation, OperationId, OperationKind, Role, TypeId, application, kotlin, web,
};
use crate::java::signature::Signature;
use crate::java::types;
use crate::java::types::{Bindings, Type};
use crate::subject::class::{Class, Member};
use crate::subject::classes::{Inherited, is_identifier};

/// Inputs are counted in one byte, and a test has room for few calls this wide.
const MAX_PARAMETERS: usize = 40;

/// A member whose variables are all bound.
pub(in crate::catalog) struct BoundMember<'a> {
    /// The class that the call names, which may have inherited the member.
    pub owner: &'a Class,
    pub declaring: &'a Class,
    pub member: &'a Member,
    pub signature: &'a Signature,
    pub bindings: Bindings,
    pub receiver: Option<Type>,
    pub result: Type,
}

/// Adds a member of a class whose own variables are still open. If a result is `wanted`, they
/// are bound to fit it, and the member is left out if they cannot be.
pub(in crate::catalog) fn add_declared(
    builder: &mut Builder,
    class: &Class,
    member: &Member,
    wanted: Option<&Type>,
    default_type: &str,
    role: Role,
    depth: usize,
) -> Option<OperationId> {
    add_declared_with(
        builder,
        class,
        member,
        Bindings::new(),
        wanted,
        default_type,
        (role, depth),
    )
}

/// The same, with some variables already bound.
pub(in crate::catalog) fn add_declared_with(
    builder: &mut Builder,
    class: &Class,
    member: &Member,
    mut bindings: Bindings,
    wanted: Option<&Type>,
    default_type: &str,
    (role, depth): (Role, usize),
) -> Option<OperationId> {
    let classes = builder.program.classes;
    if member.is_constructor() && (class.access.is_abstract() || class.access.is_enum()) {
        return None;
    }
    if role != Role::Auxiliary && class.is_data && class.is_only_for_frameworks(member) {
        return None;
    }
    let signature = &member.generic;
    let result = if member.is_constructor() {
        class.own_type()
    } else {
        signature.result.clone()
    };
    let class_variables = if member.access.is_static() {
        &[][..]
    } else {
        &class.variables
    };
    if let Some(wanted) = wanted {
        classes.unify(&result, wanted, &mut bindings);
    }
    if !builder.program.bind_rest(
        &[class_variables, &signature.variables].concat(),
        &mut bindings,
        default_type,
    ) {
        return None;
    }
    let result = result.substitute(&bindings);
    if wanted.is_some_and(|wanted| !classes.is_assignable(&result, wanted)) {
        return None;
    }
    let receiver = match class.enclosing() {
        Some(outer) if member.is_constructor() => Some(classes.get(outer)?.own_type()),
        _ => member.needs_receiver().then(|| class.own_type()),
    };
    let receiver = receiver.map(|ty| ty.substitute(&bindings));
    add_bound(
        builder,
        BoundMember {
            owner: class,
            declaring: class,
            member,
            signature,
            bindings,
            receiver,
            result,
        },
        role,
        depth,
    )
}

/// Adds an instance member of a known type.
pub(in crate::catalog) fn add_inherited(
    builder: &mut Builder,
    receiver: &Type,
    inherited: &Inherited,
    default_type: &str,
    role: Role,
    depth: usize,
) -> Option<OperationId> {
    add_inherited_with(
        builder,
        receiver,
        inherited,
        Bindings::new(),
        default_type,
        (role, depth),
    )
}

/// The same, with some of the member's own variables already bound.
pub(in crate::catalog) fn add_inherited_with(
    builder: &mut Builder,
    receiver: &Type,
    inherited: &Inherited,
    given: Bindings,
    default_type: &str,
    (role, depth): (Role, usize),
) -> Option<OperationId> {
    let classes = builder.program.classes;
    let member = inherited.member();
    let (signature, mut bindings) = inherited.signature();
    bindings.extend(given);
    if !builder
        .program
        .bind_rest(&signature.variables, &mut bindings, default_type)
    {
        return None;
    }
    let mut result = signature.result.substitute(&bindings);
    if !classes.is_assignable(&result, &member.erased.result) {
        // A wildcard is still within the bound that its variable was declared with.
        result = member.erased.result.clone();
    }
    let owner = classes.of(receiver)?;
    let receiver = Some(receiver.clone());
    let bound = BoundMember {
        owner: &owner,
        declaring: &inherited.class,
        member,
        signature,
        bindings,
        receiver,
        result,
    };
    add_bound(builder, bound, role, depth)
}

fn add_bound(
    builder: &mut Builder,
    bound: BoundMember,
    role: Role,
    depth: usize,
) -> Option<OperationId> {
    let Program {
        subject, classes, ..
    } = builder.program;
    let member = bound.member;
    if !classes.may_access(bound.declaring, member.access)
        || !(member.is_constructor() || member.kotlin.is_some() || is_identifier(&member.name))
        || bound.signature.parameters.len() > MAX_PARAMETERS
        || subject.rules.forbids(&bound.declaring.name, &member.name)
        || (role == Role::Target && web::is_reached_by_request(builder, member, &bound.owner.name))
        || (role != Role::Auxiliary
            && application::is_reserved_for_injection(builder, member, &bound.owner.name))
    {
        return None;
    }
    let owner = match member.recipe {
        Some(_) => None,
        None => Some(classes.source_name(&bound.owner.name)?.into()),
    };
    let mut inputs: Vec<Type> = bound.receiver.iter().cloned().collect();
    for parameter in &bound.signature.parameters {
        inputs.push(parameter_type(parameter, &bound.bindings)?);
    }
    let needed = inputs
        .iter()
        .chain([&bound.result])
        .chain(&member.erased.throws);
    if !needed.into_iter().all(|ty| builder.is_usable(ty))
        || !member
            .erased
            .parameters
            .iter()
            .all(|ty| builder.program.can_cast_to(ty))
    {
        return None;
    }
    let (kind, link) = match &member.recipe {
        Some(recipe) => (OperationKind::Recipe(recipe.clone()), "method"),
        None if member.is_constructor() => (OperationKind::Constructor, "constructor"),
        None if member.is_field() => (
            OperationKind::Read {
                is_constant: member.access.is_static() && member.access.is_final(),
            },
            "read",
        ),
        None => (OperationKind::Method, "method"),
    };
    let variables = bound.signature.variables.iter();
    let arguments: Vec<_> = variables
        .filter_map(|variable| types::bound(&bound.bindings, &variable.name).cloned())
        .collect();
    let inputs = inputs.iter().map(|ty| builder.intern(ty)).collect();
    let is_public = member.access.is_public() && bound.owner.access.is_public();
    let operation = Operation {
        name: member.name.clone(),
        has_receiver: bound.receiver.is_some(),
        type_arguments: arguments.iter().map(|ty| builder.intern(ty)).collect(),
        is_varargs: !member.is_field() && member.access.is_varargs(),
        overloads: if role == Role::Inspector || builder.program.is_kotlin() {
            Vec::new()
        } else {
            overloads(builder, bound.owner, member)
        },
        throws: builder.program.throws_of(member),
        role,
        is_declared_in_subject: subject.contains(&bound.declaring.name),
        is_internal: !(subject.contains(&bound.owner.name) || is_public),
        is_public,
        has_better_route: bound.declaring.is_only_for_frameworks(member),
        ..Operation::plain(kind, owner, inputs, builder.intern(&bound.result))
    };
    let linked = LinkedMember {
        has_receiver: operation.has_receiver,
        on_interface: bound.owner.access.is_interface(),
        is_guarded: role == Role::Auxiliary && bound.declaring.platform,
        ..LinkedMember::plain(
            link,
            &bound.owner.name,
            member.linked_name(),
            &member.descriptor,
        )
    };
    if builder.program.is_kotlin() {
        return kotlin::add_calls(builder, operation, linked, &bound, depth);
    }
    if is_assignable_field(builder.program, &bound, role) {
        builder.add(
            operation.assignment(),
            LinkedMember {
                kind: "write",
                ..linked.clone()
            },
            depth,
        );
    }
    builder.add(operation, linked, depth)
}

pub(in crate::catalog) fn is_assignable_field(
    program: Program,
    bound: &BoundMember,
    role: Role,
) -> bool {
    let member = bound.member;
    member.is_field()
        && member.needs_receiver()
        && !member.access.is_final()
        && role != Role::Inspector
        && !bound.signature.result.captures(&bound.bindings)
        && program.can_cast_to(&member.erased.result)
}

pub(super) fn overloads(
    builder: &mut Builder,
    owner: &Class,
    member: &Member,
) -> Vec<(Vec<TypeId>, bool)> {
    let classes = builder.program.classes;
    let ancestry = classes.ancestry(&Type::named(&owner.name));
    let searched = if member.is_constructor() {
        &ancestry[..1]
    } else {
        &ancestry
    };
    let mut overloads = Vec::new();
    for class in searched.iter().filter_map(|ancestor| classes.of(ancestor)) {
        for other in &class.members {
            if other.name == member.name
                && !other.is_field()
                && other.erased.parameters != member.erased.parameters
                && (class.name == owner.name || !is_generic_form(other, member))
            {
                let parameters = other.erased.parameters.iter().map(|ty| builder.intern(ty));
                overloads.push((parameters.collect(), other.access.is_varargs()));
            }
        }
    }
    overloads
}

/// Whether an inherited method differs only in type variables, as one that `member` overrides does.
fn is_generic_form(inherited: &Member, member: &Member) -> bool {
    let (general, own) = (&inherited.generic.parameters, &member.erased.parameters);
    let fits = |(general, own): (&Type, &Type)| {
        general.erased() == *own || (matches!(general, Type::Variable(_)) && own.is_reference())
    };
    general.len() == own.len() && general.iter().zip(own).all(fits)
}

/// What may be passed for a parameter. Through a wildcard, only its lower bound is sure to fit.
fn parameter_type(parameter: &Type, bindings: &Bindings) -> Option<Type> {
    if !parameter.captures(bindings) {
        return Some(parameter.substitute(bindings));
    }
    match parameter {
        Type::Variable(name) => match types::bound(bindings, name)? {
            Type::Super(limit) => Some((**limit).clone()),
            _ => None,
        },
        _ => None,
    }
}
