//! Lambdas that configure their argument, as in `table { row("a"); border = true }`.

use std::sync::Arc;

use super::{KotlinCall, KotlinInput};
use crate::catalog::resolver::{CROWDED, Resolver};
use crate::catalog::{Kind, Operation, Role, TypeId};
use crate::java::types::Type;
use crate::subject::kotlin::Form;

const MAX_ACTIONS: usize = 64;

impl Resolver<'_> {
    /// If `wanted` takes an object of the class path's and gives nothing, adds a way to extend such a
    /// lambda by each call that may change the object.
    pub(super) fn add_blocks(&mut self, wanted: &Type, depth: usize) -> Option<()> {
        let [receiver, result] = wanted.arguments() else {
            return None;
        };
        let (receiver, result) = (receiver.without_wildcard(), result.without_wildcard());
        if !result.is("kotlin.Unit")
            || self.classes.of(receiver)?.platform
            || self.catalog.operations.len() > CROWDED
        {
            return None;
        }
        // Blocks nest deeply, and an inner one is as near to the subject as the outer.
        let depth = depth.saturating_sub(1);
        let block = self.intern(&Type::Class(
            wanted.class_name()?.clone(),
            vec![receiver.clone(), result.clone()],
        ));
        let receiver = self.intern(receiver);
        self.add_modifiers(receiver, depth);
        let actions = self
            .catalog
            .operations
            .iter()
            .filter(|it| is_action(it, receiver));
        for action in actions.take(MAX_ACTIONS).cloned().collect::<Vec<_>>() {
            let ty = self.catalog[block].kotlin.clone()?;
            let mut call = KotlinCall {
                is_block: true,
                gives_variable: false,
                result: ty.clone(),
                ..action.kotlin.as_deref()?.clone()
            };
            call.inputs[0] = KotlinInput::of(ty);
            let mut member = self.catalog.members[action.member].clone();
            member.kotlin.is_block = true;
            let mut operation = Operation {
                kind: Kind::Method,
                role: Role::Maker,
                result: block,
                kotlin: Some(Arc::new(call)),
                ..action
            };
            operation.inputs[0] = block;
            self.add(operation, member, depth);
        }
        Some(())
    }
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
