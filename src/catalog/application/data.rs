//! Entities and DTOs, made through their builders and setters, with an optional input for each
//! property that the subject reads.

use std::rc::Rc;

use serde_json::json;

use super::{mocks, property_of, values};
use crate::catalog::resolve::builder::Builder;
use crate::catalog::resolve::members;
use crate::catalog::resolve::program::{DEFAULT_TYPES, Program};
use crate::catalog::{
    DataObject, InputPurpose, Operation, OperationId, OperationKind, OptionalInput, Role, TypeId,
};
use crate::java::types::Type;
use crate::subject::class::{Class, Member};
use crate::subject::classes::{Inherited, is_identifier};
use crate::subject::code::MethodId;

const MAX_PROPERTIES: usize = 60;
/// A builder may insist on a property that the subject never reads.
const MAX_UNREAD: usize = 10;

struct Property {
    optional: OptionalInput,
    ty: TypeId,
    /// None for a field.
    setter: Option<String>,
    member: usize,
}

/// Returns false if the class cannot be made as a data object.
pub(super) fn add_data(builder: &mut Builder, class: &Rc<Class>, ty: &Type, depth: usize) -> bool {
    if add_built(builder, class, ty, depth).is_some() {
        return true;
    }
    let constructors = class
        .members
        .iter()
        .filter(|it| it.is_constructor() && builder.program.classes.may_access(class, it.access));
    let Some(constructor) = constructors.min_by_key(|it| it.erased.parameters.len()) else {
        return false;
    };
    let properties = settable(builder, ty, &[]);
    if class.enclosing().is_some()
        || (properties.is_empty()
            && class
                .members
                .iter()
                .filter(|it| it.is_constructor())
                .count()
                > 1)
    {
        return false;
    }
    let role = if properties.is_empty() {
        Role::Maker
    } else {
        Role::Auxiliary
    };
    let start = members::add_declared(
        builder,
        class,
        constructor,
        Some(ty),
        DEFAULT_TYPES[0],
        role,
        depth,
    );
    start.is_some_and(|start| {
        properties.is_empty()
            || add_data_object(
                builder,
                start,
                None,
                properties,
                builder.catalog[start].result,
                depth,
            )
            .is_some()
    })
}

/// Lets a test change what one of the team's factories gives.
pub(super) fn add_customised(builder: &mut Builder, factory: OperationId) {
    let result = builder.catalog[factory].result;
    let properties = settable(builder, &builder.catalog[result].java.clone(), &[]);
    if builder.catalog[result].literal.is_none() && !properties.is_empty() {
        add_data_object(builder, factory, None, properties, result, 1);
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
    let (mut properties, mut unread) = (Vec::new(), 0);
    for inherited in &members {
        let member = inherited.member();
        let is_fluent = member
            .erased
            .result
            .class_name()
            .is_some_and(|it| classes.is_subclass(&builder_class.name, it));
        if member.erased.parameters.len() != 1 || !is_fluent || inherited.class.platform {
            continue;
        }
        let name = ["set", "with"]
            .iter()
            .find_map(|it| property_of(&member.name, it))
            .unwrap_or_else(|| member.name.clone());
        let readers = readers_of(builder, ty, &name);
        let is_plain = member.erased.parameters[0].is("java.lang.String")
            || member.erased.parameters[0].unboxed().is_some();
        unread += usize::from(readers.is_empty() && is_plain);
        if !readers.is_empty() || (is_plain && unread <= MAX_UNREAD) {
            properties.extend(describe_property(
                builder,
                &builder_class,
                inherited,
                name,
                readers,
            ));
        }
    }
    properties.truncate(MAX_PROPERTIES);
    let built = (
        properties.len(),
        values::link_method(builder, &builder_class, build.member(), "method"),
    );
    let setters = settable(builder, ty, &properties);
    properties.extend(setters);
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
    add_data_object(builder, start, Some(built), properties, result, depth)
}

/// The properties that the subject reads and a test can assign, besides those that are `known`.
fn settable(builder: &mut Builder, ty: &Type, known: &[Property]) -> Vec<Property> {
    let classes = builder.program.classes;
    let Some(class) = classes.of(ty) else {
        return Vec::new();
    };
    let mut members = classes.instance_members(ty);
    members.sort_by_key(|it| it.member().is_field());
    let mut found: Vec<Property> = Vec::new();
    for inherited in members.iter().filter(|it| !it.class.platform) {
        let member = inherited.member();
        let name = match member.is_field() {
            true => (member.access.is_public() && !member.access.is_final())
                .then(|| member.name.clone()),
            false => {
                property_of(&member.name, "set").filter(|_| member.erased.parameters.len() == 1)
            }
        };
        let is_new = |name: &String| {
            known
                .iter()
                .chain(&found)
                .all(|it| it.optional.name != *name)
        };
        if let Some(name) = name.filter(is_new) {
            let readers = readers_of(builder, ty, &name);
            if !readers.is_empty() && found.len() < MAX_PROPERTIES {
                found.extend(describe_property(builder, &class, inherited, name, readers));
            }
        }
    }
    found
}

fn describe_property(
    builder: &mut Builder,
    owner: &Class,
    inherited: &Inherited,
    name: String,
    readers: Vec<MethodId>,
) -> Option<Property> {
    let Program {
        subject, classes, ..
    } = builder.program;
    let (member, (signature, bindings)) = (inherited.member(), inherited.signature());
    let is_allowed = classes.may_access(&inherited.class, member.access)
        && is_identifier(&member.name)
        && member.erased.throws.is_empty()
        && !subject.rules.forbids(&inherited.class.name, &member.name);
    let ty = signature
        .parameters
        .first()
        .unwrap_or(&signature.result)
        .substitute(&bindings);
    Some(Property {
        ty: builder.nameable(&ty).filter(|_| is_allowed)?,
        setter: (!member.is_field()).then(|| member.name.clone()),
        member: values::link_method(
            builder,
            owner,
            member,
            if member.is_field() { "write" } else { "method" },
        ),
        optional: OptionalInput {
            name,
            purpose: InputPurpose::Property,
            readers,
        },
    })
}

/// The methods that call a property's getter, or read its field.
fn readers_of(builder: &Builder, ty: &Type, property: &str) -> Vec<MethodId> {
    let Program { code, classes, .. } = builder.program;
    let (usage, ancestry) = (&builder.catalog.build_state.usage, classes.ancestry(ty));
    let is_it = |name: &str| name.eq_ignore_ascii_case(property);
    let members = classes.instance_members(ty).into_iter();
    let getters = members.filter(|getter| {
        let name = &getter.member().name;
        getter.member().descriptor.starts_with("()")
            && ["get", "is", ""]
                .iter()
                .any(|it| name.strip_prefix(it).is_some_and(is_it))
    });
    let mut readers: Vec<_> = getters
        .flat_map(|it| mocks::callers_of(builder, ty, &it))
        .collect();
    let is_field = ancestry
        .iter()
        .filter_map(|it| classes.of(it))
        .any(|it| it.members.iter().any(|it| it.is_field() && is_it(&it.name)));
    readers.extend(usage.live.iter().filter(|&&id| {
        let method = &code.methods[id];
        (is_field || ancestry.iter().any(|it| it.is(&method.class)))
            && method.fields_read.iter().any(|it| is_it(it))
    }));
    readers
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
    members.iter().any(is_hidden)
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
        "properties": properties.iter().map(|it| it.member).collect::<Vec<_>>(),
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
    let (setters, optional_inputs) = properties
        .into_iter()
        .map(|it| (it.setter, it.optional))
        .unzip();
    let data = DataObject {
        built: built.map(|it| it.0),
        is_favoured: first.role == Role::Maker && first.name != "<init>" && built.is_none(),
        start,
        setters,
    };
    let operation = Operation {
        optional_inputs,
        ..Operation::plain(OperationKind::DataObject(data), None, inputs, result)
    };
    let id = values::add_composite(builder, operation, result, plan, (Role::Maker, depth))?;
    builder.catalog.operations[id.index()].throws = throws;
    Some(id)
}
