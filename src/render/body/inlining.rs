//! Decides which values are written where they are used, and so get no variable.

use crate::catalog::application::is_real_object;
use crate::catalog::{LiteralKind, Operation, OperationKind, Throws};
use crate::render::scope::Scope;
use crate::render::tree::Expr;
use crate::render::usage::{Usage, is_composite};
use crate::testcase::Literal;

/// The widest expression that is written inside another.
const MAX_WIDTH: usize = 70;
/// The longest string that may come between two links of a chain of calls.
const MAX_TEXT_IN_CHAIN: usize = 16;

pub(super) fn is_inline(scope: &Scope, position: usize, expression: &Expr) -> bool {
    let usage = scope.usage;
    let (statement, ty) = (&usage.statements[position], usage.type_of(position));
    let extent = scope.dialect.printer().extent(expression);
    let is_short = extent.width <= MAX_WIDTH && !extent.is_multiline;
    // A stub's answer is not an argument: it is evaluated at each call, and must be the same object.
    let is_argument = usage.sole_user(position).is_some_and(|(_, user, slot)| {
        !(user.is_receiver(slot) || (user.is_stub() && user.optional_input(slot).is_some()))
    });
    let is_short_argument = is_argument && is_short;
    let Some(operation) = usage.operation(position) else {
        return match statement.literal() {
            Some(Literal::Text(_)) if ty.literal == Some(LiteralKind::Text) => {
                is_short || usage.counts[position] == 0
            }
            Some(Literal::Text(_)) => is_short_argument,
            _ => true,
        };
    };
    let takes_no_variable = statement.uses().all(|used| !scope.has_variable(used));
    let is_harmless = takes_no_variable && operation.throws == Throws::Nothing;
    let compiles_inline = || scope.dialect.can_inline(usage, position);
    match &operation.kind {
        _ if usage.counts[position] == 0 => false,
        _ if ty.source_type.is_none() || usage.is_spread(position) => true,
        OperationKind::Read { is_constant: true } | OperationKind::ClassLiteral => true,
        _ if usage.scenario.details.values.contains_key(&position)
            && usage.counts[position] == 1 =>
        {
            true
        }
        OperationKind::Recipe(recipe) if recipe.inline => {
            is_harmless || operation.inputs.is_empty()
        }
        // A value that is only handed on needs no name, unless it would hide a mock inside a stubbing.
        OperationKind::Recipe(_)
        | OperationKind::Constructor
        | OperationKind::DataObject(_)
        | OperationKind::Getters(_)
            if is_handed_on(usage, position) =>
        {
            is_short_argument
                && (takes_no_variable || matches!(operation.kind, OperationKind::Recipe(_)))
                && !operation.makes_file()
                && (!usage.options.explicit || ty.java.arguments().is_empty())
        }
        OperationKind::Recipe(_) => {
            is_short_argument && is_harmless && !operation.has_effect() && compiles_inline()
        }
        OperationKind::Array => is_short_argument && compiles_inline(),
        _ if operation.is_stub() || operation.is_block() => compiles_inline(),
        OperationKind::Method | OperationKind::Constructor => {
            is_link_of_chain(usage, position, operation)
        }
        _ => false,
    }
}

/// Whether the value only becomes a property, an answer or an element.
fn is_handed_on(usage: &Usage, position: usize) -> bool {
    usage.sole_user(position).is_some_and(|(_, user, _)| {
        let is_container = matches!(user.kind, OperationKind::Array | OperationKind::Recipe(_))
            || (!user.has_receiver && is_real_object(&usage.catalog[user.result].java));
        is_composite(user) || (is_container && usage.catalog.policy.inlines_elements)
    })
}

/// Whether the value is a builder whose next call follows with nothing in between.
fn is_link_of_chain(usage: &Usage, position: usize, operation: &Operation) -> bool {
    let Some((user, next, slot)) = usage.sole_user(position) else {
        return false;
    };
    let (ty, focus) = (usage.type_of(position), usage.scenario.focus);
    let is_adjacent =
        usage.statements[position + 1..user]
            .iter()
            .all(|between| match between.literal() {
                Some(Literal::Text(text)) => text.len() <= MAX_TEXT_IN_CHAIN,
                literal => literal.is_some(),
            });
    next.is_receiver(slot)
        && matches!(next.kind, OperationKind::Method)
        && is_adjacent
        && (user < focus || (user == focus && !usage.defers_focus()))
        && ty.java.arguments().is_empty()
        && (ty.simple_name.ends_with("Builder")
            || (operation.has_receiver && next.result == operation.result))
}
