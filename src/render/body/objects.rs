//! Writes data objects through their builders and setters, and reads values back through getters.

use super::Block;
use crate::catalog::{Accessor, Assignment, DataObject, Getters};
use crate::render::injection::reflective;
use crate::render::literals::string;
use crate::render::scope::Scope;
use crate::render::templates;
use crate::render::tree::{Expr, Helper, Stmt};
use crate::testcase::units;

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
    let mut statements = vec![declaration];
    for (number, value) in properties {
        let (target, name) = (variable.clone(), &operation.optional_inputs[number].name);
        let text = |text: &str| scope.dialect.string(&units(text));
        statements.push(Stmt::Expr(match &object.properties[number].assignment {
            Assignment::Setter(setter) => target.call(setter, [value]),
            Assignment::Keyed(setter, key) => target.call(setter, [text(key), value]),
            Assignment::Element(getter) => target.call(getter, []).call("add", [value]),
            Assignment::Field => target.field(name).assign(value),
            Assignment::PrivateField => reflective(
                scope.usage.catalog,
                Helper::SetField,
                vec![target, text(name), value],
            ),
        }));
    }
    block.push(Stmt::Building(statements));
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
        if let Assignment::Setter(setter) = &object.properties[number].assignment {
            creation = link(creation, setter, vec![value]);
        }
    }
    link(creation, "build", Vec::new())
}

pub(super) fn read(object: Expr, getters: &Getters) -> Expr {
    getters.steps.iter().fold(object, |value, step| match step {
        Accessor::Method(name) => value.call(name, []),
        Accessor::Keyed(name, key) => value.call(name, [Expr::Literal(string(&units(key)))]),
        Accessor::Field(name) => value.field(name),
        Accessor::Size => value.call("size", []),
        Accessor::FirstElement => value.call("iterator", []).call("next", []),
        Accessor::Element(index) => value.call("get", [Expr::literal(index)]),
    })
}

/// The number and the value of each property that is given one, or has a preset.
fn properties(scope: &Scope, position: usize, object: &DataObject) -> Vec<(usize, Expr)> {
    let required = scope.usage.catalog[object.start].inputs.len();
    let inputs = scope.usage.statements[position].inputs()[required..]
        .iter()
        .enumerate();
    inputs
        .filter_map(|(number, input)| {
            let preset = || {
                object.properties[number]
                    .preset
                    .as_ref()
                    .map(templates::constant)
            };
            Some((
                number,
                input.position().map(|at| scope.value(at)).or_else(preset)?,
            ))
        })
        .collect()
}
