//! Lambdas that configure their argument, as in `table { row("a"); border = true }`.

use std::sync::Arc;

use crate::catalog::resolve::builder::Builder;
use crate::catalog::resolve::methods;
use crate::catalog::{KotlinCall, KotlinInput, Operation, OperationKind, Role, TypeId};
use crate::java::types::Type;
use crate::subject::kotlin::Form;

const MAX_ACTIONS: usize = 64;

/// If `wanted` takes an object of the class path's and gives nothing, adds a way to extend such a
/// lambda by each call that may change the object.
pub(super) fn add_blocks(builder: &mut Builder, wanted: &Type, depth: usize) -> Option<()> {
    let [receiver, result] = wanted.arguments() else {
        return None;
    };
    let (receiver, result) = (receiver.without_wildcard(), result.without_wildcard());
    if !result.is("kotlin.Unit")
        || builder.program.classes.of(receiver)?.platform
        || builder.is_crowded()
    {
        return None;
    }
    // Blocks nest deeply, and an inner one is as near to the subject as the outer.
    let depth = depth.saturating_sub(1);
    let block = builder.intern(&Type::Class(
        wanted.class_name()?.clone(),
        vec![receiver.clone(), result.clone()],
    ));
    let receiver = builder.intern(receiver);
    methods::add_modifiers(builder, receiver, depth);
    let actions = builder
        .catalog
        .operations
        .iter()
        .filter(|it| is_action(it, receiver));
    for action in actions.take(MAX_ACTIONS).cloned().collect::<Vec<_>>() {
        let ty = builder.catalog[block].kotlin.clone()?;
        let mut call = KotlinCall {
            is_block: true,
            gives_variable: false,
            result: ty.clone(),
            ..action.kotlin.as_deref()?.clone()
        };
        call.inputs[0] = KotlinInput::of(ty);
        let mut member = builder.catalog.members[action.member].clone();
        member.kotlin.is_block = true;
        let mut operation = Operation {
            kind: OperationKind::Method,
            role: Role::Maker,
            result: block,
            kotlin: Some(Arc::new(call)),
            ..action
        };
        operation.inputs[0] = block;
        builder.add(operation, member, depth);
    }
    Some(())
}

fn is_action(operation: &Operation, receiver: TypeId) -> bool {
    let is_plain = |call: &KotlinCall| {
        matches!(call.form, Form::Function | Form::Setter)
            && !call.is_extension
            && !call.is_suspend
            && !call.is_block
    };
    operation.has_receiver
        && operation.inputs[0] == receiver
        && operation.role > Role::Inspector
        && !["equals", "hashCode", "toString"].contains(&operation.name.as_str())
        && operation.kotlin.as_deref().is_some_and(is_plain)
}
