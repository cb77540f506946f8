//! Writes the call in a stub or a verification, with values or with matchers for its arguments.

use super::calls::{Argument, CallPattern};
use super::{MockedMethod, class_literal, has_mockito, toolkit};
use crate::catalog::ValueType;
use crate::java::types::{OBJECT, Type as JavaType};
use crate::render::proxy;
use crate::render::scope::Scope;
use crate::render::tree::{Call, Expr, Name, Type};
use crate::render::words::capitalised;

const MATCHERS: &str = "org.mockito.ArgumentMatchers";

/// The call on `target`.
pub(super) fn call(
    scope: &Scope,
    mocked: MockedMethod,
    target: Expr,
    pattern: &CallPattern,
) -> Expr {
    let (catalog, method) = (scope.usage.catalog, mocked.method());
    if !has_mockito(catalog) {
        return proxy::call(target, &method.name, pattern.arguments.iter().map(exactly));
    }
    let types = method.parameters.iter().map(|it| it.map(|id| &catalog[id]));
    let mut parameters: Vec<_> = pattern.arguments.iter().cloned().zip(types).collect();
    let mut rest = Vec::new();
    for (at, (argument, ty)) in parameters.iter_mut().enumerate() {
        let (Argument::Elements(elements), Some(ty)) = (&*argument, *ty) else {
            continue;
        };
        // With no elements, the compiler might choose the overload that takes none.
        if method.is_varargs
            && at + 1 == method.parameters.len()
            && !(elements.is_empty() && method.is_overloaded)
        {
            rest = vec![(elements.clone(), ty)];
        } else {
            *argument = array(elements, Type::or_object(&ty.erased_type))
                .map_or(Argument::Any(true), Argument::Exact);
        }
    }
    parameters.truncate(parameters.len() - rest.len());
    // If one argument is a matcher, Mockito wants all to be.
    let mut all = parameters
        .iter()
        .map(|it| &it.0)
        .chain(rest.iter().flat_map(|it| &it.0));
    let are_exact = all.all(|it| matches!(it, Argument::Exact(_)));
    let mut written = Vec::new();
    for (at, (argument, ty)) in parameters.iter().enumerate() {
        let is_rest = method.is_varargs && at + 1 == method.parameters.len();
        written.push(match (argument, ty) {
            (Argument::Exact(value), _) => {
                let stated = value_or_matcher(value, are_exact);
                // Another overload may suit the argument better than one that takes anything.
                let is_ambiguous = (method.contested_parameters.contains(&at) || is_rest)
                    && (*value == Expr::null() || ty.is_some_and(|it| it.java.is(OBJECT)));
                match ty.and_then(|it| it.source_type.as_ref()) {
                    Some(ty) if is_ambiguous => stated.cast(ty.into()),
                    _ => stated,
                }
            }
            (Argument::Matcher(matcher), _) => matcher.clone(),
            (Argument::Part(name, part), _) => matcher(name, [part.clone()]),
            (_, Some(ty)) if is_rest => {
                any_of_type(ty, toolkit(catalog).is_some_and(|it| it.is_five))
            }
            (
                _,
                Some(ValueType {
                    java: JavaType::Primitive(primitive),
                    ..
                }),
            ) => matcher(&format!("any{}", capitalised(primitive.keyword())), []),
            (_, Some(ty)) if method.is_overloaded || scope.usage.options.explicit => any_of_type(
                ty,
                *argument == Argument::Any(true) && ty.source_type == ty.erased_type,
            ),
            _ => matcher("any", []),
        });
    }
    for (elements, ty) in rest {
        let element_type = match Type::or_object(&ty.source_type) {
            Type::Array(element) => *element,
            other => other,
        };
        // Without a cast, a lone null or matcher would be taken for the array.
        written.extend(elements.iter().map(|element| match element {
            Argument::Exact(value) if *value != Expr::null() => value_or_matcher(value, are_exact),
            Argument::Exact(null) => value_or_matcher(null, are_exact).cast(element_type.clone()),
            _ => matcher("any", []).cast(element_type.clone()),
        }));
    }
    target.call(&method.name, written)
}

fn value_or_matcher(value: &Expr, are_exact: bool) -> Expr {
    match (are_exact, *value == Expr::null()) {
        (true, _) => value.clone(),
        (false, true) => matcher("isNull", []),
        (false, false) => matcher("eq", [value.clone()]),
    }
}

/// None unless the test can state the whole argument.
fn exactly(argument: &Argument) -> Option<Expr> {
    match argument {
        Argument::Exact(value) => Some(value.clone()),
        Argument::Elements(elements) => array(elements, Type::Array(Type::named(OBJECT).into())),
        _ => None,
    }
}

fn array(elements: &[Argument], ty: Type) -> Option<Expr> {
    Some(Expr::Array(
        ty,
        elements.iter().map(exactly).collect::<Option<_>>()?,
    ))
}

/// `any(Class)` does not match null, so a type argument states the type where the argument might be null.
fn any_of_type(ty: &ValueType, by_class: bool) -> Expr {
    match by_class {
        true => matcher("any", [class_literal(ty)]),
        false => Call::new(Some(Expr::class(MATCHERS)), "any", [])
            .with_types(vec![Type::or_object(&ty.source_type)])
            .into(),
    }
}

fn matcher(name: &str, arguments: impl Into<Vec<Expr>>) -> Expr {
    Expr::function(Name::of_static(MATCHERS, name), arguments)
}
