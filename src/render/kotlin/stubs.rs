//! Writes a stand-in as one of Kotlin's lambdas or object expressions.

use super::literals::escape;
use super::names::identifier;
use super::{Kotlin, calls, types, typing};
use crate::catalog::{KotlinCall, KotlinInput, Operation, ScriptedMethod, TypeId};
use crate::java::source::ClassName;
use crate::render::dialect::Literals;
use crate::render::scope::Scope;
use crate::render::stubs::{constructor_arguments, new_exception, overridden};
use crate::render::tree::{Body, Call, Expr, Member, Method, Name, Parameter, Stmt, Type};
use crate::render::variables::parameter;
use crate::subject::kotlin::Form;
use crate::testcase::{Answer, units};

/// One method of the stub at `position`, with its answer if it is scripted.
struct Script<'a> {
    scope: &'a Scope<'a>,
    position: usize,
    method: &'a ScriptedMethod,
    answer: Option<Answer>,
}

pub(super) fn stub(scope: &Scope, position: usize, operation: &Operation) -> Expr {
    let usage = scope.usage;
    let scripts = overridden(usage, position).into_iter();
    let scripts: Vec<_> = scripts
        .map(|(method, answer)| Script {
            scope,
            position,
            method,
            answer,
        })
        .collect();
    if let [script] = &scripts[..]
        && operation.is_lambda()
    {
        return script.lambda();
    }
    let ty = types::of(&typing::own_type(usage, position));
    let supertype = match usage.catalog.members[operation.member].on_interface {
        true => Expr::Type(ty),
        false => {
            let call = Call::new(None, Name::Constructor(ty), []);
            calls::with_arguments(
                scope,
                call,
                operation,
                &constructor_arguments(usage, position),
                0,
            )
            .into()
        }
    };
    Expr::Object(supertype.into(), members(&scripts))
}

/// A getter and its setter are one property.
fn members(scripts: &[Script]) -> Vec<Member> {
    let declared = || {
        scripts
            .iter()
            .filter_map(|it| Some((it, it.method.kotlin.as_ref()?)))
    };
    let member = |(script, call): (&Script, &KotlinCall)| match call.form {
        Form::Setter => None,
        Form::Getter => {
            let setter = declared().find(|(_, it)| it.form == Form::Setter && it.name == call.name);
            let setter = setter.map(|(script, call)| script.body(call));
            Some(Member::Property(
                call.name.clone(),
                types::of(&call.result),
                script.body(call),
                setter,
            ))
        }
        _ => Some(Member::Method(Method {
            is_override: true,
            parameters: call
                .inputs
                .iter()
                .enumerate()
                .map(declared_parameter)
                .collect(),
            result: (script.method.result != TypeId::VOID).then(|| types::of(&call.result)),
            ..Method::new(&call.name, script.body(call))
        })),
    };
    declared().filter_map(member).collect()
}

/// It keeps its name, since the compiler warns of an override that renames a parameter.
fn declared_parameter((position, input): (usize, &KotlinInput)) -> Parameter {
    let ty = match (input.ty.arguments.first(), &input.ty.class) {
        _ if !input.is_vararg => types::of(&input.ty),
        (Some(element), _) => types::of(element),
        (None, Some(array)) => Type::from(&ClassName::new(
            array.package(),
            array.path().trim_end_matches("Array"),
        )),
        (None, None) => types::of(&input.ty),
    };
    let name = if input.name.is_empty() {
        parameter(position)
    } else {
        input.name.clone()
    };
    Parameter {
        name,
        ty,
        is_varargs: input.is_vararg,
    }
}

impl Script<'_> {
    /// A method's or an accessor's body, on one line.
    fn body(&self, call: &KotlinCall) -> Body {
        let names = call
            .inputs
            .iter()
            .enumerate()
            .map(|it| declared_parameter(it).name);
        let parameters: Vec<_> = names.map(Expr::Variable).collect();
        let narrows =
            call.inputs.first().is_some_and(|it| it.ty.is_nullable) && !call.result.is_nullable;
        match (self.record(&parameters), self.result(&parameters, narrows)) {
            (None, Some(value)) if self.method.result != TypeId::VOID => Body::Value(value.into()),
            (record, result) => {
                let result = result.map(|value| match value {
                    Expr::Throw(_) => Stmt::Expr(value),
                    _ => Stmt::Return(value),
                });
                Body::OneLine(record.map(Stmt::Expr).into_iter().chain(result).collect())
            }
        }
    }

    fn lambda(&self) -> Expr {
        let usage = self.scope.usage;
        let own = typing::own_type(usage, self.position);
        let wanted = typing::lambda_parameter(usage, self.position).map(|it| &it.ty);
        let receivers = usize::from(wanted.is_some_and(|it| it.has_receiver));
        let count = self.method.parameters.len().saturating_sub(receivers);
        let names: Vec<_> = if count == 1 {
            vec!["it".to_owned()]
        } else {
            (0..count).map(parameter).collect()
        };
        let this = (0..receivers).map(|_| Expr::literal("this"));
        let parameters: Vec<_> = this
            .chain(names.iter().map(|it| Expr::variable(it)))
            .collect();

        let ty = wanted.filter(|it| it.is_function).unwrap_or(&own);
        let declared = self
            .method
            .kotlin
            .iter()
            .filter_map(|it| it.inputs.first())
            .map(|it| &it.ty);
        let narrows = declared
            .chain(ty.arguments.first())
            .any(|it| it.is_nullable)
            && !(ty.is_function && ty.arguments.last().is_some_and(|it| it.is_nullable));
        let record = self.record(&parameters);
        let is_used = |at: usize| {
            matches!(self.answer, Some(Answer::Argument(own)) if own == at)
                || (record.is_some() && self.method.recorded_parameters.contains(&at))
        };
        let listed = names.into_iter().enumerate().filter(|_| count > 1);
        let listed = listed
            .map(|(at, name)| {
                if is_used(at + receivers) {
                    name
                } else {
                    "_".into()
                }
            })
            .collect();
        let statements = record
            .into_iter()
            .chain(self.result(&parameters, narrows))
            .map(Stmt::Expr);
        let lambda = Expr::Lambda(listed, Body::OneLine(statements.collect()));
        if own.is_function {
            return lambda;
        }
        let interface = Call::new(None, Name::Constructor(types::class_of(&own)), []);
        interface
            .with_types(types::arguments(&own.arguments))
            .with_lambda(lambda)
            .into()
    }

    /// Records the call, in the same words as the agent's `Answers`.
    fn record(&self, parameters: &[Expr]) -> Option<Expr> {
        let throws = matches!(self.answer, Some(Answer::ThrowNew | Answer::Throw(_)));
        let recorder = self.scope.recorders[self.position]
            .clone()
            .filter(|_| !throws)?;
        let interpolated = |parameter: &Expr| match parameter {
            Expr::Variable(name) if !name.is_ascii() || identifier(name) != *name => {
                format!("${{{}}}", identifier(name))
            }
            Expr::Variable(name) => format!("${name}"),
            _ => "$this".into(),
        };
        let recorded = self
            .method
            .recorded_parameters
            .iter()
            .filter_map(|&at| parameters.get(at));
        let recorded: Vec<_> = recorded.map(interpolated).collect();
        let text = format!(
            "\"{}({})\"",
            escape(&units(&self.method.name)),
            recorded.join(", ")
        );
        Some(recorder.call("add", [Expr::Literal(text)]))
    }

    /// None if the method returns nothing. `narrows` says that its parameter is nullable and its result is not.
    fn result(&self, parameters: &[Expr], narrows: bool) -> Option<Expr> {
        let ty = &self.scope.usage.catalog[self.method.result].java;
        let may_be_null = self
            .method
            .kotlin
            .as_ref()
            .is_some_and(|it| it.result.is_nullable);
        Some(match &self.answer {
            Some(Answer::ThrowNew) => Expr::Throw(new_exception(self.method).into()),
            Some(Answer::Throw(exception)) => Expr::Throw(self.scope.value(*exception).into()),
            _ if self.method.result == TypeId::VOID => return None,
            Some(Answer::Value(value)) => self.scope.value(*value),
            Some(Answer::Argument(at)) => parameters.get(*at)?.clone().non_null_if(narrows),
            Some(Answer::This) => Expr::literal("this"),
            _ if may_be_null || !ty.is_reference() => Kotlin.default_value(ty),
            // No test that the search kept has called this method.
            _ => Expr::Throw(
                Expr::function("AssertionError", [Expr::literal("\"unexpected call\"")]).into(),
            ),
        })
    }
}
