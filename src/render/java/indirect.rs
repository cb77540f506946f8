//! Builds the operations that involve the JDK as well as the subject.

use crate::catalog::{IndirectForm, Locator, OperationId};
use crate::render::scope::Scope;
use crate::render::tree::{Body, Expr, Helper, Type};

pub(super) fn call(scope: &Scope, form: &IndirectForm, inputs: &[usize]) -> Expr {
    let plain = |id: OperationId| super::call(scope, &scope.usage.catalog[id], inputs);
    match form {
        IndirectForm::Joined { call, waits } => waits
            .iter()
            .fold(plain(*call), |future, name| future.call(name, [])),
        IndirectForm::Closed { call, .. } => plain(*call),
        IndirectForm::OnEventThread { call } => invoke_and_wait(plain(*call).deferred()),
        IndirectForm::RoundTrip => Expr::function(Helper::RoundTrip, [scope.value(inputs[0])]),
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
