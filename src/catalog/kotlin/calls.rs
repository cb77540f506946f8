//! Enters members as a test in Kotlin calls them, with and without their default arguments.

use std::borrow::Cow;
use std::sync::Arc;

use super::java;
use super::route::Route;
use super::types::kotlin_type;
use crate::catalog::resolve::builder::Builder;
use crate::catalog::resolve::members;
use crate::catalog::resolve::members::BoundMember;
use crate::catalog::resolve::program::Program;
use crate::catalog::{
    KotlinCall, KotlinInput, KotlinType, LinkedMember, Operation, OperationId, OperationKind, Role,
    TypeId,
};
use crate::java::types::{OBJECT, Type};
use crate::subject::class::{Class, Member};
use crate::subject::kotlin::{Declaration, Form};

/// One mask has room for this many parameters.
const MAX_MASKED: usize = 32;
/// So many default arguments of a call are also tried one at a time.
const MAX_SINGLED_OUT: usize = 12;

/// None if a test cannot refer to the member.
pub(super) fn declaration_of<'m>(
    program: Program,
    class: &Class,
    member: &'m Member,
) -> Option<Cow<'m, Declaration>> {
    let declaration = match class.kotlin {
        Some(_) => Cow::Borrowed(member.kotlin.as_ref()?),
        None => Cow::Owned(java::declaration(program.classes, class, member)?),
    };
    // Not even backticks can hold these.
    let is_unwritable = |it: char| it.is_control() || it == '`';
    let names = declaration
        .parameters
        .iter()
        .map(|it| &it.name)
        .chain([&declaration.name]);
    let is_writable = !names.into_iter().any(|it| it.contains(is_unwritable));
    is_writable.then_some(declaration)
}

/// Adds the call with all its arguments, and those that leave default arguments out.
pub(in crate::catalog) fn add_calls(
    builder: &mut Builder,
    mut operation: Operation,
    linked: LinkedMember,
    bound: &BoundMember,
    depth: usize,
) -> Option<OperationId> {
    let declaration = declaration_of(builder.program, bound.declaring, bound.member)
        .filter(|it| !it.is_protected)?;
    if bound.declaring.kotlin.is_none()
        && let Some(element) = bound
            .receiver
            .as_ref()
            .and_then(|ty| java::looked_up(builder.program.classes, ty, bound.member))
    {
        operation.inputs[1] = builder.intern(&element);
    }
    if matches!(operation.kind, OperationKind::Method)
        && (bound.result.is("kotlin.Unit") || bound.result.is("java.lang.Void"))
    {
        operation.result = TypeId::VOID;
    }
    let call = describe_call(builder, &operation, bound, &declaration)?;
    operation.name = match declaration.form {
        Form::Constructor | Form::Instance => operation.name,
        Form::Setter => {
            let mut letters = declaration.name.chars();
            format!("set{}{}", letters.next()?.to_uppercase(), letters.as_str())
        }
        _ => declaration.name.clone(),
    };
    operation.is_public &= !declaration.is_internal;
    operation.is_internal |= declaration.is_internal && !operation.is_declared_in_subject;
    if operation.role != Role::Inspector {
        operation.overloads = overloads(builder, bound.owner, bound.member);
    }
    if members::is_assignable_field(builder.program, bound, operation.role) {
        add_assignment(builder, &operation, &call, &linked, depth);
    }
    let mut full = None;
    for omitted in omissions(&declaration) {
        let (mut operation, mut call, mut linked) =
            (operation.clone(), call.clone(), linked.clone());
        let first = usize::from(operation.has_receiver);
        for &at in omitted.iter().rev() {
            call.inputs[first + at..]
                .iter_mut()
                .for_each(|it| it.is_named = true);
            call.inputs.remove(first + at);
            operation.inputs.remove(first + at);
        }
        let is_positional = call.inputs.iter().all(|it| !it.is_named);
        if !omitted.is_empty() && is_positional && is_taken(builder, &operation) {
            continue;
        }
        operation.is_varargs = call
            .inputs
            .last()
            .is_some_and(|it| it.is_vararg && !it.is_named);
        operation.kotlin = Some(Arc::new(call));
        linked.kotlin.route = Route::of(
            bound.owner,
            bound.member,
            &declaration,
            operation.has_receiver,
            &omitted,
        );
        full = full.or(builder.add(operation, linked, depth));
    }
    full
}

fn add_assignment(
    builder: &mut Builder,
    read: &Operation,
    call: &KotlinCall,
    linked: &LinkedMember,
    depth: usize,
) {
    let call = KotlinCall {
        form: Form::Setter,
        inputs: vec![call.inputs[0].clone(), KotlinInput::of(call.result.clone())],
        result: KotlinType::default(),
        ..call.clone()
    };
    let write = Operation {
        kotlin: Some(Arc::new(call)),
        ..read.assignment()
    };
    builder.add(
        write,
        LinkedMember {
            kind: "write",
            ..linked.clone()
        },
        depth,
    );
}

/// Whether another overload takes just these arguments, and so would be the one called.
fn is_taken(builder: &Builder, operation: &Operation) -> bool {
    let erased = |ty: &TypeId| builder.catalog[*ty].java.erased();
    let own = &operation.inputs[usize::from(operation.has_receiver)..];
    operation
        .overloads
        .iter()
        .any(|(overload, _)| overload.iter().map(erased).eq(own.iter().map(erased)))
}

/// Overloads go by the source's name, and one with default arguments also competes without them.
fn overloads(builder: &mut Builder, owner: &Class, member: &Member) -> Vec<(Vec<TypeId>, bool)> {
    let classes = builder.program.classes;
    fn name(member: &Member) -> &str {
        member
            .kotlin
            .as_ref()
            .filter(|_| !member.is_constructor())
            .map_or(&member.name, |it| &it.name)
    }
    let ancestry = classes.ancestry(&Type::named(&owner.name));
    let searched = if member.is_constructor() {
        &ancestry[..1]
    } else {
        &ancestry
    };
    let form = |member: &Member| {
        member
            .kotlin
            .as_ref()
            .map(|it| it.form)
            .filter(|it| matches!(it, Form::Getter | Form::Setter))
    };
    let mut overloads = Vec::new();
    for class in searched.iter().filter_map(|it| classes.of(it)) {
        for other in class.members.iter().filter(|other| {
            name(other) == name(member)
                && form(other) == form(member)
                && !other.is_field()
                && other.erased.parameters != member.erased.parameters
        }) {
            let all: Vec<_> = other
                .erased
                .parameters
                .iter()
                .map(|ty| builder.intern(ty))
                .collect();
            if let Some(declared) = other.kotlin.as_ref().filter(|it| it.defaults.is_some()) {
                let required = all
                    .iter()
                    .zip(&declared.parameters)
                    .filter(|it| !it.1.has_default);
                overloads.push((required.map(|it| *it.0).collect(), false));
            }
            overloads.push((all, other.access.is_varargs()));
        }
    }
    overloads
}

fn describe_call(
    builder: &Builder,
    operation: &Operation,
    bound: &BoundMember,
    declaration: &Declaration,
) -> Option<KotlinCall> {
    let (receiver, parameters) = operation
        .inputs
        .split_at(usize::from(operation.has_receiver));
    let mut call = describe_signature(builder, declaration, parameters, operation.result)?;
    let variables = match bound.member.is_constructor() {
        true => &bound.owner.variables[bound.owner.inherited_variables..],
        false => &bound.signature.variables,
    };
    for (input, declared) in call.inputs.iter_mut().zip(&bound.signature.parameters) {
        let is_mentioned =
            |&at: &usize| declared.any(&|part| *part == Type::Variable(variables[at].name.clone()));
        input.variables = (0..variables.len()).filter(is_mentioned).collect();
        input.is_variable = matches!(declared, Type::Variable(_));
    }
    for &ty in receiver {
        call.inputs
            .insert(0, KotlinInput::of(builder.catalog[ty].kotlin.clone()?));
    }
    call.gives_variable = matches!(bound.signature.result, Type::Variable(_));
    // Nothing is known of what a star stands for.
    call.result.is_nullable |= call.gives_variable
        && bound.result.is(OBJECT)
        && bound.signature.result.captures(&bound.bindings);
    if declaration.form == Form::Conversion {
        (call.package, call.is_extension) = (Some("kotlin".into()), true);
    } else if bound.owner.is_kotlin_file() {
        call.package = Some(bound.owner.package().to_owned());
    }
    Some(call)
}

/// None if a test cannot name a parameter's type, or an annotation that it must opt in to.
pub(super) fn describe_signature(
    builder: &Builder,
    declaration: &Declaration,
    parameters: &[TypeId],
    result: TypeId,
) -> Option<KotlinCall> {
    let classes = builder.program.classes;
    let converted =
        |ty: TypeId, qualifiers| kotlin_type(classes, &builder.catalog[ty].java, qualifiers);
    let mut inputs: Vec<KotlinInput> = Vec::new();
    for (at, &ty) in parameters.iter().enumerate() {
        let declared = declaration.parameters.get(at);
        inputs.push(KotlinInput {
            name: declared.map(|it| it.name.clone()).unwrap_or_default(),
            is_named: inputs.iter().any(|it| it.is_vararg),
            is_vararg: declared.is_some_and(|it| it.is_vararg),
            is_last: at + 1 == parameters.len(),
            ..KotlinInput::of(converted(ty, declared.map(|it| &it.qualifiers))?)
        });
    }
    Some(KotlinCall {
        name: declaration.name.clone(),
        form: declaration.form,
        is_extension: declaration.is_extension,
        is_operator: declaration.is_operator,
        is_suspend: declaration.is_suspend,
        is_deprecated: declaration.is_deprecated,
        opt_ins: declaration
            .markers
            .iter()
            .map(|it| classes.source_name(it))
            .collect::<Option<_>>()?,

        inputs,
        result: converted(result, Some(&declaration.result)).unwrap_or_default(),
        ..KotlinCall::default()
    })
}

/// Gives an operation its call if it has none, and tells the agent where null may not go.
pub(in crate::catalog) fn complete(
    builder: &Builder,
    operation: &mut Operation,
    member: &mut LinkedMember,
) -> Option<()> {
    if operation.kotlin.is_none() {
        operation.kotlin = Some(Arc::new(undeclared_call(builder, operation)?));
    }
    (member.kotlin.non_null, member.kotlin.non_null_elements) = Default::default();
    let inputs = operation
        .kotlin
        .as_ref()?
        .inputs
        .iter()
        .zip(&operation.inputs);
    for (at, (input, &id)) in inputs.enumerate() {
        let (java, ty) = (&builder.catalog[id].java, &input.ty);
        let has_elements =
            (java.is_array() || ty.is_mutable.is_some()) && !operation.is_receiver(at);
        let forbids_null =
            matches!(&ty.arguments[..], [only] if !only.is_nullable && only.class.is_some());
        member
            .kotlin
            .non_null
            .extend((java.is_reference() && !ty.is_nullable).then_some(at));
        member
            .kotlin
            .non_null_elements
            .extend((has_elements && forbids_null).then_some(at));
    }
    Some(())
}

/// For an operation that no source declares, such as making an array. Nothing in it is nullable.
pub(super) fn undeclared_call(builder: &Builder, operation: &Operation) -> Option<KotlinCall> {
    let inputs = operation
        .inputs
        .iter()
        .map(|&ty| builder.catalog[ty].kotlin.clone().map(KotlinInput::of));
    Some(KotlinCall {
        inputs: inputs.collect::<Option<_>>()?,
        result: builder.catalog[operation.result].kotlin.clone()?,
        ..KotlinCall::default()
    })
}

/// The sets of arguments to leave out: none, all that have defaults, and all of those but one.
fn omissions(declaration: &Declaration) -> Vec<Vec<usize>> {
    let parameters = &declaration.parameters;
    let optional: Vec<_> = (0..parameters.len())
        .filter(|&at| parameters[at].has_default)
        .collect();
    let mut omissions = vec![Vec::new()];
    if declaration.defaults.is_some() && !optional.is_empty() && parameters.len() <= MAX_MASKED {
        let all_but = |kept: &usize| {
            optional
                .iter()
                .copied()
                .filter(|it| it != kept)
                .collect::<Vec<_>>()
        };
        omissions.push(optional.clone());
        omissions.extend(
            optional
                .iter()
                .take(MAX_SINGLED_OUT)
                .map(all_but)
                .filter(|it| !it.is_empty()),
        );
    }
    omissions
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn default_arguments_are_all_given_all_left_out_and_given_one_at_a_time() {
        let optional = json!({"has_default": true});
        let defaults =
            json!({"owner": "A", "name": "f$default", "descriptor": "()V", "on_interface": false});
        let declaration = json!({"parameters": [{}, optional, optional], "defaults": defaults});

        assert_eq!(
            omissions(&serde_json::from_value(declaration).unwrap()),
            [vec![], vec![1, 2], vec![2], vec![1]]
        );
    }
}
