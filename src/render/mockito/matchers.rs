//! Writes the arguments of a stubbed or verified call, as exactly as the test can state them.

use super::{MockedMethod, class_literal, toolkit};
use crate::catalog::{TypeId, ValueType};
use crate::java::types::{OBJECT, STRING, Type as JavaType};
use crate::render::scope::Scope;
use crate::render::tree::{Expr, Name, Type};
use crate::render::words::capitalised;
use crate::runner::Value;
use crate::suite::TextPattern;

/// The types of the parameters that a list's literal can be compared with.
const LIST_TYPES: [&str; 3] = [
    "java.util.List",
    "java.util.Collection",
    "java.lang.Iterable",
];

enum Argument {
    Exact(Expr),
    Matcher(Expr),
}

/// The call on `target`. `captors` are the positions of the captured arguments, with their captors.
pub(super) fn call(
    scope: &Scope,
    mocked: MockedMethod,
    target: Expr,
    captors: &[(usize, String)],
) -> Expr {
    let method = mocked.method();
    let argument = |at: usize| match (captors.iter().find(|it| it.0 == at), &method.selector) {
        (Some((_, captor)), _) => Argument::Matcher(Expr::variable(captor).call("capture", [])),
        (_, Some((position, class))) if *position == at => {
            Argument::Exact(Expr::ClassLiteral(class.into()))
        }
        _ => argument(scope, mocked, at),
    };
    let arguments: Vec<_> = (0..method.parameters.len()).map(argument).collect();
    // If one argument is a matcher, Mockito wants all to be.
    let are_exact = arguments.iter().all(|it| matches!(it, Argument::Exact(_)));
    let written = |(argument, ty): (Argument, &Option<TypeId>)| {
        let value = match argument {
            Argument::Matcher(matcher) => return matcher,
            Argument::Exact(value) => value,
        };
        let ty = ty.map(|it| &scope.usage.catalog[it]);
        let is_null = value == Expr::null();
        // Another overload may suit the argument better than one that takes anything.
        let is_ambiguous =
            method.is_overloaded && (is_null || ty.is_some_and(|it| it.java.is(OBJECT)));
        let value = match (are_exact, is_null) {
            (true, _) => value,
            (false, true) => matcher("isNull", []),
            (false, false) => matcher("eq", [value]),
        };
        match ty.and_then(|it| it.source_type.as_ref()) {
            Some(ty) if is_ambiguous => value.cast(ty.into()),
            _ => value,
        }
    };
    let arguments: Vec<_> = arguments
        .into_iter()
        .zip(&method.parameters)
        .map(written)
        .collect();
    target.call(&method.name, arguments)
}

fn argument(scope: &Scope, mocked: MockedMethod, at: usize) -> Argument {
    let (usage, method) = (scope.usage, mocked.method());
    let Some(id) = method.parameters[at] else {
        return Argument::Matcher(matcher("any", []));
    };
    let ty = &usage.catalog[id];
    if method.is_varargs && at + 1 == method.parameters.len() {
        return any_of_type(ty, toolkit(usage.catalog).is_some_and(|it| it.is_five));
    }
    let details = &usage.scenario.details;
    let seen = details
        .received(mocked.position, mocked.number)
        .and_then(|it| it.arguments.get(at));
    let variation = details
        .variations
        .get(&(mocked.position, mocked.number, at));
    let exact = match (seen, variation.and_then(|it| it.pattern.as_ref())) {
        (Some(Value::Text(_)), Some(TextPattern::Whole(pieces))) => {
            Some(scope.dialect.portable_string(pieces))
        }
        (Some(Value::Text(_)), Some(TextPattern::Ends { start, end })) if ty.java.is(STRING) => {
            let (name, part) = if start.len() >= end.len() {
                ("startsWith", start)
            } else {
                ("endsWith", end)
            };
            return Argument::Matcher(matcher(name, [scope.dialect.string(part)]));
        }
        (Some(Value::Text(_)), Some(_)) => None,
        (Some(&Value::Same(earlier)), _) => {
            let fits =
                scope.has_variable(earlier) && usage.catalog.accepts(id, usage.type_id(earlier));
            fits.then(|| scope.value(earlier))
        }
        (Some(Value::List(..)), _)
            if usage.options.explicit || !LIST_TYPES.iter().any(|it| ty.java.is(it)) =>
        {
            None
        }
        (Some(value), _) if value.is_literal() => scope.dialect.value(value),
        _ => None,
    };
    match (exact, &ty.java) {
        (Some(exact), _) => Argument::Exact(exact),
        (_, JavaType::Primitive(primitive)) => Argument::Matcher(matcher(
            &format!("any{}", capitalised(primitive.keyword())),
            [],
        )),
        _ if !method.is_overloaded && !usage.options.explicit => {
            Argument::Matcher(matcher("any", []))
        }
        _ => any_of_type(
            ty,
            seen.is_some_and(|it| *it != Value::Unknown) && ty.source_type == ty.erased_type,
        ),
    }
}

/// `any(Class)` does not match null, so a cast states the type where the argument might be null.
fn any_of_type(ty: &ValueType, by_class: bool) -> Argument {
    Argument::Matcher(match by_class {
        true => matcher("any", [class_literal(ty)]),
        false => matcher("any", []).cast(Type::or_object(&ty.source_type)),
    })
}

fn matcher(name: &str, arguments: impl Into<Vec<Expr>>) -> Expr {
    Expr::function(
        Name::of_static("org.mockito.ArgumentMatchers", name),
        arguments,
    )
}
