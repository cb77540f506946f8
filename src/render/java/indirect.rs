//! Builds the calls that reach the subject by way of the JDK.

use crate::catalog::{IndirectForm, Locator};
use crate::render::scope::Scope;
use crate::render::tree::{Body, Expr, Helper, Type};

pub(super) fn call(scope: &Scope, form: &IndirectForm, inputs: &[usize]) -> Expr {
    let object = scope.value(inputs[0]);
    let IndirectForm::Control {
        locator,
        calls,
        arguments,
        takes_value,
    } = form
    else {
        return Expr::function(Helper::RoundTrip, [object]);
    };
    let control = match locator {
        Locator::Itself => object,
        Locator::Field(name) => object.field(name),
        Locator::Getter(name) => object.call(name, []),
        Locator::Child(ty, index) => {
            let class = Type::or_object(&scope.usage.catalog[*ty].erased_type);
            let index = index.map_or_else(|| scope.value(inputs[1]), Expr::literal);
            Expr::function(Helper::Children, [object, Expr::ClassLiteral(class)])
                .call("get", [index])
        }
    };
    let argument = match takes_value {
        true => scope.value(inputs[inputs.len() - 1]),
        false => Expr::literal(0),
    };
    calls.iter().fold(control, |target, name| {
        target.call(name, vec![argument.clone(); *arguments])
    })
}

/// Returns once Swing has run the events that were posted before it.
pub(in crate::render) fn await_events() -> Expr {
    let nothing = Expr::Lambda(Vec::new(), Body::OneLine(Vec::new()));
    Expr::class("javax.swing.SwingUtilities").call("invokeAndWait", [nothing])
}
