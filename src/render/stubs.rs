//! What both languages need in order to write a stand-in as a lambda or an anonymous class.

use super::tree::{Expr, Type};
use super::usage::Usage;
use crate::catalog::ScriptedMethod;
use crate::testcase::Answer;

/// The methods that a stub must have, each with its answer if it is scripted.
pub(super) fn overridden<'a>(
    usage: &Usage<'a>,
    position: usize,
) -> Vec<(&'a ScriptedMethod, Option<Answer>)> {
    let methods = usage
        .operation(position)
        .into_iter()
        .flat_map(|it| &it.scripted_methods);
    let answered = methods.enumerate().map(|(number, method)| {
        (
            method,
            usage
                .scenario
                .test
                .answers(position, number, usage.catalog)
                .into_iter()
                .next(),
        )
    });
    answered
        .filter(|(method, answer)| method.is_abstract || answer.is_some())
        .collect()
}

/// The statements whose values are passed to the constructor of a stub's superclass.
pub(super) fn constructor_arguments(usage: &Usage, position: usize) -> Vec<usize> {
    let count = usage.operation(position).map_or(0, |it| it.required());
    usage.statements[position].inputs()[..count]
        .iter()
        .filter_map(|it| it.position())
        .collect()
}

/// The exception that a method throws when it is scripted to and is given none.
pub(super) fn new_exception(method: &ScriptedMethod) -> Expr {
    let class = method.exception.as_ref().map(|it| Type::from(&it.class));
    Expr::construct(
        class.unwrap_or_else(|| Type::named("java.lang.RuntimeException")),
        [],
    )
}
