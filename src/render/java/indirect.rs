//! Builds the operations that involve the JDK as well as the subject.

use super::Java;
use crate::catalog::{CompilerStep, IndirectForm, Locator, Operation, OperationId};
use crate::render::dialect::Literals;
use crate::render::scope::Scope;
use crate::render::tree::{Body, Expr, Helper, Type};
use crate::testcase::units;

pub(super) fn call(
    scope: &Scope,
    operation: &Operation,
    form: &IndirectForm,
    inputs: &[usize],
) -> Expr {
    let plain = |id: OperationId| super::call(scope, &scope.usage.catalog[id], inputs);
    match form {
        IndirectForm::Joined { call, waits } => waits
            .iter()
            .fold(plain(*call), |future, name| future.call(name, [])),
        IndirectForm::Closed { call, .. } => plain(*call),
        IndirectForm::OnEventThread { call } => invoke_and_wait(plain(*call).deferred()),
        IndirectForm::RoundTrip => Expr::function(Helper::RoundTrip, [scope.value(inputs[0])]),
        IndirectForm::Compiler(step) => compiler_step(scope, operation, *step, inputs),
        IndirectForm::Control {
            locator,
            calls,
            arguments,
            takes_value,
        } => {
            let argument = match takes_value {
                true => scope.value(inputs[inputs.len() - 1]),
                false => Expr::literal(0),
            };
            calls
                .iter()
                .fold(control(scope, locator, inputs), |target, name| {
                    target.call(name, vec![argument.clone(); *arguments])
                })
        }
    }
}

fn compiler_step(
    scope: &Scope,
    operation: &Operation,
    step: CompilerStep,
    inputs: &[usize],
) -> Expr {
    let input = |slot: usize| scope.value(inputs[slot]);
    match step {
        CompilerStep::Compile(source) => {
            Expr::function(Helper::Compile, [Java.string(&units(source))])
        }
        CompilerStep::Find => {
            let class = Type::or_object(&scope.usage.catalog[operation.result].erased_type);
            Expr::function(
                Helper::Find,
                [input(0), Expr::ClassLiteral(class), input(1)],
            )
        }
        CompilerStep::PathTo => Expr::function(Helper::PathTo, [input(0), input(1)]),
        CompilerStep::Context => input(0)
            .cast(Type::named("com.sun.tools.javac.api.BasicJavacTask"))
            .call("getContext", []),
    }
}

fn control(scope: &Scope, locator: &Locator, inputs: &[usize]) -> Expr {
    let object = scope.value(inputs[0]);
    match locator {
        Locator::Itself => object,
        Locator::Field(name) => object.field(name),
        Locator::Getter(name) => object.call(name, []),
        Locator::Child(ty, index) => {
            let class = Type::or_object(&scope.usage.catalog[*ty].erased_type);
            let index = index.map_or_else(|| scope.value(inputs[1]), Expr::literal);
            Expr::function(Helper::Children, [object, Expr::ClassLiteral(class)])
                .call("get", [index])
        }
    }
}

/// Returns once Swing has run the events that were posted before it.
pub(in crate::render) fn await_events() -> Expr {
    invoke_and_wait(Expr::Lambda(Vec::new(), Body::OneLine(Vec::new())))
}

fn invoke_and_wait(event: Expr) -> Expr {
    Expr::class("javax.swing.SwingUtilities").call("invokeAndWait", [event])
}
