//! Writes a chain of blocks as one lambda, with a line for each call.
//!
//! A block is a statement that extends a lambda by one call on the lambda's receiver or argument.

use super::{PRINTER, calls, typing};
use crate::render::scope::Scope;
use crate::render::tree::{Body, Expr, Stmt};
use crate::render::usage::Usage;

pub(super) fn is_block(usage: &Usage, position: usize) -> bool {
    usage.operation(position).is_some_and(|it| it.is_block())
}

/// Whether a lambda is only there for a block to extend, and so is written as part of that.
pub(super) fn is_absorbed(usage: &Usage, position: usize) -> bool {
    let is_empty = usage.operation(position).is_some_and(|it| it.is_lambda())
        && usage
            .scenario
            .test
            .answers(position, 0, usage.catalog)
            .is_empty();
    (is_empty || is_block(usage, position))
        && usage
            .sole_user(position)
            .is_some_and(|(_, user, slot)| slot == 0 && user.is_block())
}

pub(super) fn block(scope: &Scope, position: usize) -> Expr {
    let usage = scope.usage;
    let has_receiver =
        typing::lambda_parameter(usage, position).is_none_or(|it| it.ty.has_receiver);
    let (mut lines, mut at) = (Vec::new(), position);
    while let Some(operation) = usage.operation(at).filter(|it| it.is_block())
        && let Some(before) = usage.statements[at].uses().next()
    {
        lines.extend(calls::member_of(
            scope,
            (!has_receiver).then(|| Expr::variable("it")),
            at,
            operation,
        ));
        if !is_absorbed(usage, before) {
            let argument = [Expr::literal(if has_receiver { "this" } else { "it" })];
            lines.push(match scope.value(before) {
                // Anything but a variable might be taken for the name of a function.
                Expr::Variable(name) => Expr::function(name.as_str(), argument),
                function => function.call("invoke", argument),
            });
            break;
        }
        at = before;
    }
    let is_short = matches!(&lines[..], [only] if !PRINTER.extent(only).has_braces);
    let statements = lines.into_iter().rev().map(Stmt::Expr).collect();
    Expr::Lambda(
        Vec::new(),
        if is_short {
            Body::OneLine(statements)
        } else {
            Body::Lines(statements)
        },
    )
}
