//! Lambdas and object expressions in Kotlin.

use std::borrow::Cow;

use super::types::is_function;
use super::{calls, java};
use crate::catalog::resolve::builder::Builder;
use crate::catalog::resolve::program::Program;
use crate::catalog::{KotlinCall, KotlinInput, ScriptedMethod, TypeId};
use crate::java::types::Type;
use crate::subject::class::{Class, Member};
use crate::subject::kotlin::{Form, Target};

/// A stub's method or its superclass's constructor. None unless it is as plain as one of Java's.
pub(in crate::catalog) fn inherited_call(
    builder: &Builder,
    class: &Class,
    member: &Member,
    parameters: &[TypeId],
    result: TypeId,
) -> Option<KotlinCall> {
    let declaration = match class.kotlin {
        Some(_) => calls::declaration_of(builder.program, class, member)?,
        None => Cow::Owned(java::overridden(builder.program.classes, class, member)?),
    };
    let is_plain = declaration.is_direct()
        && !declaration.is_extension
        && member.generic.variables.is_empty()
        && (member.access.is_abstract()
            || matches!(declaration.form, Form::Function | Form::Constructor));
    calls::describe_signature(builder, &declaration, parameters, result).filter(|_| is_plain)
}

/// Kotlin converts a lambda only to a function type, a `fun interface` or an interface of Java's.
pub(in crate::catalog) fn takes_lambda(class: &Class) -> bool {
    class
        .kotlin
        .as_ref()
        .is_none_or(|it| it.is_fun_interface || is_function(&class.name))
}

/// The call of a stub's superclass constructor, with one more input for each scripted method.
pub(in crate::catalog) fn stub_call(
    builder: &Builder,
    class: &Class,
    constructor: Option<&Member>,
    (parameters, result): (&[TypeId], TypeId),
    methods: &[ScriptedMethod],
) -> Option<KotlinCall> {
    let mut call = match constructor {
        Some(constructor) => inherited_call(builder, class, constructor, parameters, result)?,
        None => KotlinCall::default(),
    };
    call.result = builder.catalog[result].kotlin.clone()?;
    for method in methods.iter().filter_map(|it| it.kotlin.as_ref()) {
        call.inputs.push(KotlinInput::of(method.result.clone()));
        call.opt_ins.extend(method.opt_ins.iter().cloned());
    }
    Some(call)
}

/// The code that a stub inherits from interfaces, where the JVM has the method as abstract.
pub(in crate::catalog) fn inherited_bodies(program: Program, ty: &Type) -> Vec<Target> {
    let members = program.classes.instance_members(ty).into_iter();
    members
        .filter_map(|it| it.member().kotlin.as_ref()?.body.clone())
        .collect()
}
