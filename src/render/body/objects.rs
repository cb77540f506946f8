//! Writes data objects through their builders and setters, and reads values back through getters.

use super::Block;
use crate::catalog::{Accessor, DataObject, Getters};
use crate::render::scope::Scope;
use crate::render::tree::Expr;

/// A builder with more properties than this gets a line for each.
const MAX_ON_ONE_LINE: usize = 1;

/// Declares an object and calls its setters. None if it has none to call, and so is one expression.
pub(super) fn add_with_setters(
    scope: &mut Scope,
    block: &mut Block,
    position: usize,
    object: &DataObject,
) -> Option<Expr> {
    let operation = scope.usage.operation(position)?;
    let mut properties = properties(scope, position, object);
    properties.retain(|(number, _)| *number >= object.built.unwrap_or(0));
    if properties.is_empty() || position == scope.usage.scenario.focus {
        return None;
    }
    let (variable, declaration) = scope.declare(position, creation(scope, position, object));
    block.push(declaration);
    for (number, value) in properties {
        block.run(match &object.setters[number] {
            Some(setter) => variable.clone().call(setter, [value]),
            None => variable
                .clone()
                .field(&operation.optional_inputs[number].name)
                .assign(value),
        });
    }
    Some(variable)
}

/// The object before its setters are called.
pub(super) fn creation(scope: &Scope, position: usize, object: &DataObject) -> Expr {
    let start = &scope.usage.catalog[object.start];
    let inputs = &scope.usage.statements[position].inputs()[..start.inputs.len()];
    let arguments: Vec<_> = inputs.iter().filter_map(|it| it.position()).collect();
    let mut creation = crate::render::java::call(scope, start, &arguments);
    let Some(built) = object.built else {
        return creation;
    };
    let mut properties = properties(scope, position, object);
    properties.retain(|(number, _)| *number < built);
    let link: fn(Expr, &str, Vec<Expr>) -> Expr = match properties.len() > MAX_ON_ONE_LINE {
        true => Expr::call_below,
        false => Expr::call,
    };
    for (number, value) in properties {
        creation = link(
            creation,
            object.setters[number].as_deref().unwrap_or_default(),
            vec![value],
        );
    }
    link(creation, "build", Vec::new())
}

pub(super) fn read(object: Expr, getters: &Getters) -> Expr {
    getters.steps.iter().fold(object, |value, step| match step {
        Accessor::Method(name) => value.call(name, []),
        Accessor::Field(name) => value.field(name),
        Accessor::Element(index) => value.call("get", [Expr::literal(index)]),
    })
}

/// The number and the value of each property that is given one.
fn properties(scope: &Scope, position: usize, object: &DataObject) -> Vec<(usize, Expr)> {
    let required = scope.usage.catalog[object.start].inputs.len();
    let inputs = scope.usage.statements[position].inputs()[required..]
        .iter()
        .enumerate();
    inputs
        .filter_map(|(number, input)| Some((number, scope.value(input.position()?))))
        .collect()
}
