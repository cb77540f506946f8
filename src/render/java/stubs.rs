//! Writes a stand-in as one of Java's lambdas or anonymous classes.

use super::{Java, calls};
use crate::catalog::{Operation, ScriptedMethod, TypeId};
use crate::render::dialect::Literals;
use crate::render::scope::Scope;
use crate::render::stubs::{constructor_arguments, new_exception, overridden};
use crate::render::tree::{Body, Expr, Member, Method, Parameter, Stmt, Type};
use crate::render::variables::parameter;
use crate::testcase::{Answer, units};

pub(super) fn stub(scope: &Scope, position: usize, operation: &Operation) -> Expr {
    let methods = overridden(scope.usage, position);
    if let [(method, answer)] = &methods[..]
        && operation.is_lambda()
    {
        let statements = statements(scope, position, method, answer);
        let body = match &statements[..] {
            [Stmt::Expr(Expr::Throw(_))] => Body::Lines(statements),
            [Stmt::Return(value)] => Body::Value(value.clone().into()),
            _ => Body::OneLine(statements),
        };
        return Expr::Lambda((0..method.parameters.len()).map(parameter).collect(), body);
    }
    let arguments = calls::arguments(
        scope,
        operation,
        &constructor_arguments(scope.usage, position),
    );
    let members = methods
        .iter()
        .map(|(method, answer)| overriding(scope, position, method, answer));
    Expr::Object(
        Expr::construct(Type::or_object(&operation.owner_type), arguments).into(),
        members.collect(),
    )
}

/// It takes one line, so that a stub of many methods can still be read at a glance.
fn overriding(
    scope: &Scope,
    position: usize,
    method: &ScriptedMethod,
    answer: &Option<Answer>,
) -> Member {
    let type_of = |ty: TypeId| Type::or_object(&scope.usage.catalog[ty].source_type);
    let parameters = method
        .parameters
        .iter()
        .flatten()
        .enumerate()
        .map(|(at, &ty)| {
            let (ty, is_varargs) = match type_of(ty) {
                Type::Array(element) if method.is_varargs && at + 1 == method.parameters.len() => {
                    (*element, true)
                }
                ty => (ty, false),
            };
            Parameter {
                name: parameter(at),
                ty,
                is_varargs,
            }
        });
    let exception = method
        .exception
        .as_ref()
        .filter(|it| it.is_checked && matches!(answer, Some(Answer::ThrowNew)));
    Member::Method(Method {
        is_public: true,
        is_override: true,
        parameters: parameters.collect(),
        result: (method.result != TypeId::VOID).then(|| type_of(method.result)),
        throws: exception.map(|it| Type::from(&it.class)),
        ..Method::new(
            &method.name,
            Body::OneLine(statements(scope, position, method, answer)),
        )
    })
}

fn statements(
    scope: &Scope,
    position: usize,
    method: &ScriptedMethod,
    answer: &Option<Answer>,
) -> Vec<Stmt> {
    let result = match answer {
        Some(Answer::ThrowNew) => {
            return vec![Stmt::Expr(Expr::Throw(new_exception(method).into()))];
        }
        Some(Answer::Throw(exception)) => {
            return vec![Stmt::Expr(Expr::Throw(scope.value(*exception).into()))];
        }
        _ if method.result == TypeId::VOID => None,
        Some(Answer::Value(value)) => Some(scope.value(*value)),
        Some(Answer::Argument(at)) => Some(Expr::Variable(parameter(*at))),
        Some(Answer::This) => Some(Expr::literal("this")),
        Some(Answer::Callback { .. }) | None => {
            Some(Java.default_value(&scope.usage.catalog[method.result].java))
        }
    };
    let record = scope.recorders[position]
        .clone()
        .map(|it| it.call("add", [description(method)]));
    record
        .map(Stmt::Expr)
        .into_iter()
        .chain(result.map(Stmt::Return))
        .collect()
}

/// The text by which a stub records a call. It is the same as that of the agent's `Answers`.
fn description(method: &ScriptedMethod) -> Expr {
    let string = |text: &str| Java.string(&units(text));
    let mut parts = Vec::new();
    let mut before = format!("{}(", method.name);
    for &at in &method.recorded_parameters {
        parts.extend([string(&before), Expr::Variable(parameter(at))]);
        before = ", ".into();
    }
    parts.push(if parts.is_empty() {
        string(&(before + ")"))
    } else {
        string(")")
    });
    Expr::concatenation(parts)
}
