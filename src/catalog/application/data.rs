//! Entities and DTOs, made through their builders and setters, with an optional input for each
//! property that the subject reads.

use std::rc::Rc;

use serde_json::json;

use super::properties::{self, Properties, Property};
use super::{mocks, property_of, values};
use crate::catalog::resolve::builder::Builder;
use crate::catalog::resolve::members;
use crate::catalog::resolve::program::{DEFAULT_TYPES, Program};
use crate::catalog::{DataObject, Operation, OperationId, OperationKind, Role, TypeId};
use crate::java::types::Type;
use crate::subject::class::{Class, Member};
use crate::subject::classes::Inherited;

/// Returns false if the class cannot be made as a data object.
pub(super) fn add_data(builder: &mut Builder, class: &Rc<Class>, ty: &Type, depth: usize) -> bool {
    if add_built(builder, class, ty, depth).is_some() {
        return true;
    }
    let mut is_made = false;
    for start in starts(builder.program, class) {
        is_made |= add_started_by(builder, class, start, ty, depth).is_some();
    }
    is_made
}

/// The constructors, factories and constants that a test may begin an object with.
pub(super) fn starts<'a>(program: Program, class: &'a Class) -> Vec<&'a Member> {
    let members = class.members.iter().filter(|member| {
        program.classes.may_access(class, member.access)
            && (member.is_constructor()
                || (member.access.is_static() && member.erased.result.is(&class.name)))
    });
    let (constants, mut starts): (Vec<_>, Vec<_>) = members.partition(|it| it.is_field());
    starts.retain(|it| !class.is_only_for_frameworks(it));
    starts.sort_by_key(|it| (it.access.is_deprecated(), it.erased.parameters.len()));
    let is_bean = starts
        .first()
        .is_some_and(|it| it.is_constructor() && it.erased.parameters.is_empty())
        && class.members.iter().any(|it| it.name.starts_with("set"));
    starts.truncate(if is_bean { 1 } else { values::BREADTH });
    starts.extend(constants);
    starts
}

/// Adds a constructor or a factory, as a data object if the class has properties or constraints.
pub(super) fn add_started_by(
    builder: &mut Builder,
    class: &Class,
    start: &Member,
    ty: &Type,
    depth: usize,
) -> Option<OperationId> {
    let add = |builder: &mut Builder, role| {
        members::add_declared(
            builder,
            class,
            start,
            Some(ty),
            DEFAULT_TYPES[0],
            role,
            depth,
        )
    };
    // A constant is shared with other tests, so nothing may be set on it.
    if start.is_field() || class.enclosing().is_some() {
        return add(builder, Role::Maker);
    }
    let id = add(builder, Role::Auxiliary)?;
    let result = builder.catalog[id].result;
    let made = builder.catalog[result].java.clone();
    let mut properties = Properties::new(
        &made,
        start.is_constructor() && start.erased.parameters.is_empty(),
    );
    properties.add_settable(builder);
    match properties.found.is_empty()
        && !properties::fields_of(builder.program, &made).any(|it| it.is_constrained)
    {
        true => add(builder, Role::Maker),
        false => add_data_object(builder, id, None, properties.found, result, depth),
    }
}

/// Lets a test change what one of the team's factories gives.
pub(super) fn add_customised(builder: &mut Builder, factory: OperationId) {
    let result = builder.catalog[factory].result;
    let ty = builder.catalog[result].java.clone();
    let mut properties = Properties::new(&ty, false);
    properties.add_settable(builder);
    if builder.catalog[result].literal.is_none() && !properties.found.is_empty() {
        add_data_object(builder, factory, None, properties.found, result, 1);
    }
}

/// What gives a class's builder: a static method, there or in the builder, or its constructor.
fn builder_factory(program: Program, class: &Rc<Class>) -> Option<(Rc<Class>, usize)> {
    let is_factory = |member: &Member| {
        member.access.is_static()
            && member.descriptor.starts_with("()")
            && matches!(&*member.name, "builder" | "newBuilder")
    };
    let factory =
        |owner: &Rc<Class>| Some((owner.clone(), owner.members.iter().position(is_factory)?));
    factory(class).or_else(|| {
        let nested = program
            .classes
            .get(&format!("{}$Builder", class.name))
            .filter(|it| it.enclosing().is_none())?;
        let is_fresh = |member: &Member| {
            member.is_constructor()
                && member.access.is_public()
                && !member.erased.parameters.iter().any(|it| it.is(&class.name))
        };
        let constructors = nested
            .members
            .iter()
            .enumerate()
            .filter(|it| is_fresh(it.1));
        let plainest = constructors.min_by_key(|it| it.1.erased.parameters.len());
        factory(&nested).or(plainest.map(|it| (nested.clone(), it.0)))
    })
}

fn add_built(
    builder: &mut Builder,
    class: &Rc<Class>,
    ty: &Type,
    depth: usize,
) -> Option<OperationId> {
    let classes = builder.program.classes;
    let (owner, factory_member) =
        builder_factory(builder.program, class).filter(|_| class.variables.is_empty())?;
    let factory_member = &owner.members[factory_member];
    let builder_class = match factory_member.is_constructor() {
        true => owner.clone(),
        false => classes.of(&factory_member.erased.result)?,
    };
    let members = classes.instance_members(&builder_class.own_type());
    let build = members
        .iter()
        .find(|it| it.member().name == "build" && it.member().erased.parameters.is_empty())?;
    if !classes.is_assignable(&build.member().erased.result, ty) {
        return None;
    }
    let mut properties = Properties::new(ty, true);
    properties.add_built(builder, &builder_class);
    let built = (
        properties.found.len(),
        values::link_method(builder, &builder_class, build.member(), "method"),
    );
    properties.add_settable(builder);
    let start = members::add_declared(
        builder,
        &owner,
        factory_member,
        None,
        DEFAULT_TYPES[0],
        Role::Auxiliary,
        depth,
    )?;
    let result = builder.nameable(ty)?;
    add_data_object(builder, start, Some(built), properties.found, result, depth)
}

/// Whether the subject asks a class for something that neither a setter nor a builder gives it.
pub(super) fn has_hidden_state(builder: &Builder, ty: &Type) -> bool {
    let classes = builder.program.classes;
    let members = classes.instance_members(ty);
    let has_builder = classes
        .of(ty)
        .is_some_and(|it| it.members.iter().any(|it| it.name == "builder"));
    let is_hidden = |inherited: &Inherited| {
        let member = inherited.member();
        let property = ["get", "is"]
            .iter()
            .find_map(|it| property_of(&member.name, it));
        let is_settable = property.is_some_and(|name| {
            has_builder
                || members
                    .iter()
                    .any(|it| property_of(&it.member().name, "set").as_ref() == Some(&name))
        });
        !inherited.class.platform
            && member.erased.result != Type::Void
            && !is_settable
            && !mocks::callers_of(builder, ty, inherited).is_empty()
    };
    // An object that the subject fills in is data, whatever else it is asked.
    let is_called_setter = |inherited: &Inherited| {
        property_of(&inherited.member().name, "set").is_some()
            && !mocks::callers_of(builder, ty, inherited).is_empty()
    };
    members.iter().any(is_hidden) && !members.iter().any(is_called_setter)
}

/// `built` is how many properties the builder takes, and the member that ends it.
fn add_data_object(
    builder: &mut Builder,
    start: OperationId,
    built: Option<(usize, usize)>,
    properties: Vec<Property>,
    result: TypeId,
    depth: usize,
) -> Option<OperationId> {
    let first = &builder.catalog[start];
    let plan = json!({
        "start": first.member,
        "arity": first.inputs.len(),
        "class": builder.catalog[result].java.class_name().map(|it| &**it),
        "properties": Vec::from_iter(properties.iter().map(|it| &it.plan)),
        "built": built.map_or(0, |it| it.0),
        "build": built.map(|it| it.1),
    });
    let inputs = first
        .inputs
        .iter()
        .copied()
        .chain(properties.iter().map(|it| it.ty))
        .collect();
    let throws = first.throws;
    let (properties, optional_inputs) = properties
        .into_iter()
        .map(|it| (it.written, it.optional))
        .unzip();
    let data = DataObject {
        built: built.map(|it| it.0),
        is_favoured: first.role == Role::Maker && first.name != "<init>" && built.is_none(),
        start,
        properties,
    };
    let operation = Operation {
        optional_inputs,
        ..Operation::plain(OperationKind::DataObject(data), None, inputs, result)
    };
    let id = values::add_composite(builder, operation, result, plan, (Role::Maker, depth))?;
    builder.catalog.operations[id.index()].throws = throws;
    Some(id)
}
