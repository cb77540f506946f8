//! Builds one of Java's calls, with only the casts that choosing among overloads needs.

use crate::catalog::{Operation, OperationKind, TypeId};
use crate::java::template::{Piece, Template};
use crate::java::types::OBJECT;
use crate::render::scope::Scope;
use crate::render::tree::{Call, Expr, Fragment, Helper, Name, Type};
use crate::render::usage::Usage;
use crate::render::{Framework, templates};
use crate::subject::class::package_of;

/// `inputs` are the positions of the receiver and the arguments.
pub(in crate::render) fn call(scope: &Scope, operation: &Operation, inputs: &[usize]) -> Expr {
    if let Some(indirect) = &operation.indirect {
        return super::indirect::call(scope, operation, &indirect.form, inputs);
    }
    let (usage, catalog) = (scope.usage, scope.usage.catalog);
    let (receiver, given) = inputs.split_at(usize::from(operation.has_receiver));
    let receiver = receiver
        .first()
        .map(|&at| self::receiver(scope, at, operation));
    let owner = Type::or_object(&operation.owner_type);
    let target = || {
        receiver
            .clone()
            .unwrap_or_else(|| Expr::Type(owner.clone()))
    };
    match &operation.kind {
        OperationKind::Read { .. } => target().field(&operation.name),
        OperationKind::Write => target()
            .field(&operation.name)
            .assign(scope.value(given[0])),
        OperationKind::ClassLiteral => Expr::ClassLiteral(owner),
        OperationKind::Array => array(scope, operation, given),
        OperationKind::Cast if catalog.accepts(usage.type_id(given[0]), operation.result) => {
            scope.value(given[0]).cast(owner)
        }
        // Java refuses a cast between types that it can tell are unrelated.
        OperationKind::Cast => scope.value(given[0]).cast(Type::named(OBJECT)).cast(owner),
        OperationKind::Element => {
            Expr::Index(scope.value(given[0]).into(), vec![scope.value(given[1])])
        }
        OperationKind::Recipe(recipe) => fill(scope, &recipe.in_java, operation, given),
        OperationKind::Constructor => construction(scope, operation, receiver, given),
        _ => {
            let types = operation
                .type_arguments
                .iter()
                .map(|&ty| catalog[ty].source_type.as_ref().map(Type::from));
            let types = types
                .collect::<Option<Vec<_>>>()
                .filter(|_| usage.options.explicit);
            let call = Call::new(
                Some(target()),
                operation.name.as_str(),
                arguments(scope, operation, given),
            );
            call.with_types(types.unwrap_or_default()).into()
        }
    }
}

fn array(scope: &Scope, operation: &Operation, given: &[usize]) -> Expr {
    let catalog = scope.usage.catalog;
    let ty = Type::or_object(&catalog[operation.result].erased_type);
    let element_type = Type::or_object(&catalog[operation.inputs[0]].erased_type);
    // Inside an initializer of its own type, an array needs no `new`.
    let element = |&at: &usize| match scope.value(at) {
        Expr::Array(ty, elements) if ty == element_type => Expr::Initializer(elements),
        other => other,
    };
    match given {
        [] => Expr::SizedArray(ty, 0),
        _ => Expr::Array(ty, given.iter().map(element).collect()),
    }
}

/// `outer` is the enclosing instance of an inner class.
fn construction(
    scope: &Scope,
    operation: &Operation,
    outer: Option<Expr>,
    given: &[usize],
) -> Expr {
    let result = &scope.usage.catalog[operation.result];
    let class = match outer {
        Some(_) => Type::Plain(result.simple_name.clone()),
        None => Type::or_object(&operation.owner_type),
    };
    let call = Call::new(
        outer,
        Name::Constructor(class),
        arguments(scope, operation, given),
    );
    let types: Vec<_> = result
        .source_type
        .iter()
        .flat_map(|it| it.arguments())
        .map(Type::from)
        .collect();
    match types.is_empty() || scope.usage.options.explicit {
        true => call.with_types(types).into(),
        false => call.with_diamond().into(),
    }
}

/// Through a subclass in another package, a member that is not public cannot be reached.
fn receiver(scope: &Scope, position: usize, operation: &Operation) -> Expr {
    let usage = scope.usage;
    let package = |ty: TypeId| {
        usage.catalog[ty]
            .java
            .class_name()
            .map(|name| package_of(name))
    };
    let is_foreign = package(usage.type_id(position)) != package(operation.inputs[0]);
    match usage.options.explicit || (is_foreign && !operation.is_public) {
        true => with_exact_type(scope, position, operation.inputs[0]),
        false => scope.value(position),
    }
}

pub(super) fn arguments(scope: &Scope, operation: &Operation, given: &[usize]) -> Vec<Expr> {
    let usage = scope.usage;
    let types = &operation.inputs[usize::from(operation.has_receiver)..];
    let is_ambiguous = usage.options.explicit
        || operation
            .overloads
            .iter()
            .any(|(overload, _)| usage.could_take(overload, given));
    let argument = |(slot, (&at, &ty)): (usize, (&usize, &TypeId))| {
        let is_varargs = operation.is_varargs && slot + 1 == given.len();
        values(
            scope,
            at,
            ty,
            is_ambiguous || (is_varargs && is_inexact_array(usage, at, ty)),
        )
    };
    given
        .iter()
        .zip(types)
        .enumerate()
        .flat_map(argument)
        .collect()
}

/// What is written for one input: its value, or the elements of an array that is spread.
fn values(scope: &Scope, position: usize, wanted: TypeId, needs_exact_type: bool) -> Vec<Expr> {
    let usage = scope.usage;
    let Some(array) = usage
        .operation(position)
        .filter(|_| usage.is_spread(position))
    else {
        return vec![if needs_exact_type {
            with_exact_type(scope, position, wanted)
        } else {
            scope.value(position)
        }];
    };
    match Vec::from_iter(usage.statements[position].uses()).as_slice() {
        // A lone null would be taken for the array.
        &[only] if usage.statements[only].is_null() => {
            vec![with_exact_type(scope, only, array.inputs[0])]
        }
        elements => elements.iter().map(|&at| scope.value(at)).collect(),
    }
}

/// javac warns of such a varargs argument, since it might be the array or its only element.
fn is_inexact_array(usage: &Usage, position: usize, array: TypeId) -> bool {
    usage.statements[position].is_null()
        || usage.type_of(position).java.erased() != usage.catalog[array].java.erased()
}

/// A value, with a cast unless it has the wanted type already.
fn with_exact_type(scope: &Scope, position: usize, wanted: TypeId) -> Expr {
    let usage = scope.usage;
    let (actual, wanted) = (&usage.type_of(position).java, &usage.catalog[wanted]);
    let is_exact = match usage.options.explicit {
        _ if usage.statements[position].is_null() => false,
        true => *actual == wanted.java,
        false => actual.erased() == wanted.java.erased(),
    };
    match &wanted.source_type {
        Some(ty) if !is_exact => scope.value(position).cast(ty.into()),
        _ => scope.value(position),
    }
}

fn fill(scope: &Scope, template: &Template, recipe: &Operation, given: &[usize]) -> Expr {
    let usage = scope.usage;
    let argument = |slot: usize| {
        let needs_exact_type = match recipe.is_varargs && slot + 1 == recipe.inputs.len() {
            true => is_inexact_array(usage, given[slot], recipe.inputs[slot]),
            false => usage.statements[given[slot]].is_null() && recipe.type_arguments.is_empty(),
        };
        values(scope, given[slot], recipe.inputs[slot], needs_exact_type)
    };
    // `new ArrayList<>()` reads better than a copy of `Arrays.asList()`.
    if let [
        new,
        class,
        Piece::Text(open),
        _,
        Piece::Text(as_list),
        Piece::Spread,
        _,
    ] = &template.pieces[..]
        && (open.as_str(), as_list.as_str()) == ("<>(", ".asList(")
        && argument(given.len() - 1).is_empty()
    {
        return templates::constant(&Template {
            pieces: vec![new.clone(), class.clone(), Piece::Text("<>()".into())],
        });
    }
    templates::expression(&template.pieces, |piece, _| {
        Fragment::Values(match piece {
            Piece::Argument(slot) => argument(*slot),
            Piece::TempDir => vec![temp_dir(usage.options.style.framework)],
            Piece::TypeArguments => {
                vec![Expr::Type(Type::or_object(
                    &usage.catalog[recipe.type_arguments[0]].source_type,
                ))]
            }
            _ => argument(given.len() - 1),
        })
    })
}

/// The test's temporary folder, as a `Path`.
fn temp_dir(framework: Framework) -> Expr {
    let field = Expr::Field(None, Helper::TempDir.into());
    match framework {
        Framework::Junit5 | Framework::TestNg => field,
        Framework::Junit4 => field.call("getRoot", []).call("toPath", []),
    }
}
