//! Foresees the types that the compiler will infer, so that a test says only what it must.

use super::{blocks, types};
use crate::catalog::{KotlinCall, KotlinInput, KotlinType, Operation, OperationKind, TypeId};
use crate::java::types::Type as JavaType;
use crate::render::tree::Type;
use crate::render::usage::Usage;

fn declared<'a>(usage: &Usage<'a>, position: usize) -> Option<&'a KotlinCall> {
    usage.operation(position)?.kotlin.as_deref()
}

/// The parameter that a lambda or a block is written in, and takes its type from.
pub(super) fn lambda_parameter<'a>(usage: &Usage<'a>, position: usize) -> Option<&'a KotlinInput> {
    let is_lambda = usage.operation(position)?.is_lambda() || blocks::is_block(usage, position);
    let (_, user, slot) = usage
        .sole_user(position)
        .filter(|_| is_lambda && !usage.options.explicit)?;
    let is_extension = user.kotlin.as_ref().is_some_and(|it| it.is_extension);
    let first = usize::from(user.has_receiver);
    // Another overload might take the lambda, and give it another type.
    let might_take_lambda =
        |ty: TypeId| usage.catalog[ty].literal.is_none() && !usage.catalog[ty].java.is_array();
    let is_ambiguous = |(overload, _): &(Vec<TypeId>, bool)| {
        overload.len() == user.inputs.len() - first && might_take_lambda(overload[slot - first])
    };
    let is_plain_argument = matches!(
        user.kind,
        OperationKind::Method | OperationKind::Constructor | OperationKind::Write
    ) && slot >= first + usize::from(is_extension)
        && !user.overloads.iter().any(is_ambiguous);
    let is_function = own_type(usage, position).is_function;
    user.kotlin_input(slot)
        .filter(|it| is_plain_argument && it.ty.is_function == is_function)
}

pub(super) fn is_lambda_argument(usage: &Usage, position: usize) -> bool {
    lambda_parameter(usage, position).is_some()
}

/// Whether the value goes where null may not. The search has seen that it was not null.
pub(super) fn must_be_present(usage: &Usage, position: usize) -> bool {
    usage
        .users(position)
        .any(|(_, user, slot)| !user.accepts_null(slot))
}

pub(super) fn is_only_read(usage: &Usage, position: usize) -> bool {
    usage.users(position).all(|(_, user, slot)| {
        user.kotlin_input(slot)
            .is_some_and(|it| it.ty.is_mutable == Some(false))
    })
}

pub(super) fn is_declared_nullable(usage: &Usage, position: usize) -> bool {
    declared(usage, position).is_some_and(|call| {
        let mut inputs = usage.statements[position].uses();
        call.result.is_nullable || (call.gives_variable && inputs.any(|it| holds_nulls(usage, it)))
    })
}

/// Whether a type argument may be nullable, as declared or as taken from another value's.
fn holds_nulls(usage: &Usage, position: usize) -> bool {
    let mut holds = vec![false; position + 1];
    for at in 0..=position {
        holds[at] = declared(usage, at).is_some_and(|call| {
            own_type(usage, at).has_nullable_argument()
                || (!call.result.arguments.is_empty()
                    && usage.statements[at].uses().any(|it| holds[it]))
        });
    }
    holds[position]
}

/// A new value gets the very type arguments that a parameter has, if it is passed to one.
pub(super) fn own_type(usage: &Usage, position: usize) -> KotlinType {
    let own = declared(usage, position)
        .map(|it| it.result.clone())
        .unwrap_or_default();
    let is_new = usage.operation(position).is_some_and(|operation| {
        operation.is_lambda()
            || matches!(
                operation.kind,
                OperationKind::Constructor | OperationKind::Array | OperationKind::Recipe(_)
            )
    });
    if !is_new || usage.options.explicit {
        return own;
    }
    // A read-only collection of strings is a collection of nullable strings as it stands.
    let parameters = usage
        .users(position)
        .filter_map(|(_, user, slot)| user.kotlin_input(slot));
    let invariant = parameters.filter(|it| it.ty.is_mutable != Some(false));
    let fitted = invariant
        .map(|it| own.fitted_to(&it.ty))
        .find(|it| *it != own);
    fitted.unwrap_or(own)
}

/// Those that the call must state. It is empty if the arguments settle them.
pub(super) fn type_arguments(usage: &Usage, position: usize, operation: &Operation) -> Vec<Type> {
    let own = own_type(usage, position);
    let is_fitted = declared(usage, position).is_some_and(|it| it.result != own);
    let arguments = match operation.kind {
        OperationKind::Method => operation
            .type_arguments
            .iter()
            .filter_map(|&ty| usage.catalog[ty].kotlin.clone())
            .collect(),
        _ => own.arguments,
    };
    match usage.options.explicit
        || is_fitted
        || !is_inferable(usage, position, operation, arguments.len())
    {
        true => types::arguments(&arguments),
        false => Vec::new(),
    }
}

fn is_inferable(usage: &Usage, position: usize, operation: &Operation, count: usize) -> bool {
    if matches!(operation.kind, OperationKind::Array) {
        return has_exact_elements(usage, position);
    }
    let mut settled = vec![false; count];
    for (slot, at) in usage.statements[position].uses().enumerate() {
        let input = operation.kotlin_input(slot);
        let Some(input) =
            input.filter(|it| !it.variables.is_empty() && !is_lambda_argument(usage, at))
        else {
            continue;
        };
        let (given, wanted) = (
            usage.type_of(at).java.boxed(),
            &usage.catalog[operation.inputs[slot]].java,
        );
        let has_same_arguments = !input.is_variable
            && !wanted.arguments().is_empty()
            && given
                .arguments()
                .iter()
                .eq(wanted.arguments().iter().map(JavaType::without_wildcard));
        let is_exact = (given == *wanted || has_same_arguments)
            && (!usage.is_spread(at) || has_exact_elements(usage, at));
        if !is_exact || usage.statements[at].is_null() {
            return false;
        }
        for (variable, is_settled) in settled.iter_mut().enumerate() {
            *is_settled |= input.variables.contains(&variable);
        }
    }
    !settled.contains(&false)
}

fn has_exact_elements(usage: &Usage, array: usize) -> bool {
    let mut elements = usage.statements[array].uses().peekable();
    let ty = &usage.type_of(array).java;
    elements.peek().is_some() && elements.all(|at| usage.type_of(at).java.boxed().array() == *ty)
}
