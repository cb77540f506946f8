//! Writes an injected object in a test: whatever the suite's fixture has not done for it.

use super::Block;
use crate::catalog::{Injection, Operation};
use crate::render::assertions::of_outcome;
use crate::render::injection::{Injector, mappers};
use crate::render::mockito::{self, Mocks};
use crate::render::scope::Scope;
use crate::render::tree::{Expr, Stmt, Type, Variable};
use crate::render::usage::Usage;

/// Gives the object's variable.
pub(super) fn add(
    scope: &mut Scope,
    block: &mut Block,
    mocks: &Mocks,
    position: usize,
    injection: &Injection,
) -> Option<Expr> {
    let usage = scope.usage;
    let operation = usage.operation(position)?;
    add_mocks(scope, block, &mocks.names, position, operation);

    if !usage.options.has_fixture {
        let (variables, linking) = mappers(usage.catalog, injection);
        variables
            .into_iter()
            .for_each(|it| block.push(Stmt::Declare(it)));
        linking.into_iter().for_each(|it| block.run(it));
    }
    let inputs = usage.statements[position].inputs().iter();
    let injector = Injector {
        catalog: usage.catalog,
        operation,
        injection,
        mocks: &mocks.names,
        given: inputs
            .map(|input| input.position().map(|at| scope.value(at)))
            .collect(),
    };
    let is_focus = position == usage.scenario.focus;
    let is_outcome = is_focus && usage.asserts_outcome();
    let has_initialiser = injection
        .steps
        .last()
        .is_some_and(|it| it.supplies.is_empty());
    let is_in_fixture = usage.is_subject(position)
        && usage.options.has_fixture
        && injection.is_shared
        && (!is_focus || has_initialiser);

    let mut object = Expr::variable(&mocks.subject);
    if is_outcome
        && !has_initialiser
        && (usage.scenario.thrown.is_some() || injection.steps.is_empty())
    {
        block.assert(of_outcome(scope, injector.construction()), None);
        return Some(object);
    }
    if !usage.is_subject(position) {
        let declaration;
        (object, declaration) = scope.declare(position, injector.construction());
        block.push(declaration);
    } else if !is_in_fixture {
        let ty = Type::or_object(&usage.type_of(position).source_type);
        block.push(Stmt::Declare(Variable::new(
            ty,
            &mocks.subject,
            injector.construction(),
        )));
    }
    for (number, step) in injection.steps.iter().enumerate() {
        let action = injector.step(step, object.clone());
        if is_outcome && number + 1 == injection.steps.len() {
            block.assert(of_outcome(scope, action), None);
        } else if !is_in_fixture || step.supplies.is_empty() || injector.takes_given_value(step) {
            block.run(action);
        }
    }
    Some(object)
}

/// Declares the object's mocks unless they are fields, and stubs them.
fn add_mocks(
    scope: &Scope,
    block: &mut Block,
    names: &[String],
    position: usize,
    operation: &Operation,
) {
    let (usage, catalog) = (scope.usage, scope.usage.catalog);
    let mut resources = Vec::new();
    for (number, (mock, name)) in operation.stand_ins.iter().zip(names).enumerate() {
        if mockito::is_static(mock) {
            let is_needed = may_call(usage, position, operation, number);
            resources
                .extend(is_needed.then(|| mockito::static_declaration(&catalog[mock.ty], name)));
        } else if !usage.options.has_fixture {
            block.push(Stmt::Declare(mockito::declaration(
                catalog,
                &catalog[mock.ty],
                name,
            )));
        }
    }
    if !usage.options.has_fixture && usage.is_subject(position) {
        resources.extend(mockito::construction_declarations(catalog));
    }
    block.enclose_rest(resources, Vec::new());
    mockito::stubs(scope, position, names)
        .into_iter()
        .for_each(|it| block.run(it));
}

/// Whether the test called a method of this mock, or reaches code that might.
fn may_call(usage: &Usage, position: usize, operation: &Operation, mock: usize) -> bool {
    let reached = usage
        .problem
        .hints
        .scope_of(usage.scenario.test.operations(), usage.catalog);
    let methods = operation.scripted_methods.iter().enumerate();
    methods
        .filter(|(_, it)| it.stand_in == mock)
        .any(|(number, method)| {
            usage.scenario.details.received(position, number).is_some()
                || method.callers.iter().any(|&it| reached.contains(it))
        })
}
