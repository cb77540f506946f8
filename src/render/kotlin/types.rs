//! Turns the catalog's Kotlin types into those of the syntax tree.

use crate::catalog::{KotlinType, Projection};
use crate::render::tree::Type;

pub(super) fn of(ty: &KotlinType) -> Type {
    // A function type cannot hold a star, so the widest type that it could stand for is written.
    let or = |ty: &KotlinType, star: &str| match ty.class {
        Some(_) => of(ty),
        None => Type::Plain(star.into()),
    };
    let plain = match ty.arguments.split_last().filter(|_| ty.is_function) {
        _ if ty.class.is_none() => return class_of(ty),
        Some((result, parameters)) => Type::Function {
            receiver: None,
            parameters: parameters.iter().map(|it| or(it, "Nothing")).collect(),
            result: or(result, "Any?").into(),
        },
        None => class_of(ty).with_arguments(arguments(&ty.arguments)),
    };
    if ty.is_nullable {
        Type::Nullable(plain.into())
    } else {
        plain
    }
}

/// The type's class alone, without its own type arguments.
pub(super) fn class_of(ty: &KotlinType) -> Type {
    match &ty.class {
        Some(name) => Type::Class {
            name: name.clone(),
            outer: ty.outer.as_deref().map(|it| of(it).into()),
            arguments: Vec::new(),
        },
        None => Type::Plain("*".into()),
    }
}

pub(super) fn arguments(types: &[KotlinType]) -> Vec<Type> {
    let argument = |ty: &KotlinType| match ty.projection {
        Projection::None => of(ty),
        Projection::In => Type::Bounded("in", of(ty).into()),
        Projection::Out => Type::Bounded("out", of(ty).into()),
    };
    types.iter().map(argument).collect()
}
