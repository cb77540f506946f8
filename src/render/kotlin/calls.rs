//! Builds one of Kotlin's calls, with only the casts that choosing among overloads needs.

use super::{blocks, class_reference, stubs, types, typing};
use crate::catalog::{KotlinCall, Operation, OperationKind};
use crate::java::source::{ClassName, SourceType};
use crate::java::template::Piece;
use crate::java::types::{Primitive, Type as JavaType};
use crate::render::scope::Scope;
use crate::render::tree::{Call, Expr, Fragment, Helper, Name, Symbol, Type};
use crate::render::{Framework, templates};
use crate::subject::kotlin::Form;
use crate::subject::recipe::Recipe;
use crate::testcase::Literal;

const OPERATORS: [(&str, char); 5] = [
    ("plus", '+'),
    ("minus", '-'),
    ("times", '*'),
    ("div", '/'),
    ("rem", '%'),
];

/// None if the catalog does not say how Kotlin writes the operation.
pub(super) fn call(scope: &Scope, position: usize, operation: &Operation) -> Option<Expr> {
    let call = operation.kotlin.as_deref()?;
    let given: Vec<usize> = scope.usage.statements[position].uses().collect();
    Some(match &operation.kind {
        OperationKind::ClassLiteral => class_literal(scope, operation, call)?,
        OperationKind::Array => match &scope.usage.type_of(position).java {
            JavaType::Array(element) if !element.is_reference() => Expr::function(
                format!("{element}ArrayOf").as_str(),
                elements(scope, position),
            ),
            _ => {
                let types = typing::type_arguments(scope.usage, position, operation);
                Call::new(None, "arrayOf", elements(scope, position))
                    .with_types(types)
                    .into()
            }
        },
        OperationKind::Cast => scope.value(given[0]).cast(types::of(&call.result)),
        OperationKind::Element => {
            Expr::Index(scope.value(given[0]).into(), vec![scope.value(given[1])])
        }
        OperationKind::Recipe(recipe) => fill(scope, position, recipe, operation),
        _ if operation.is_stub() => stubs::stub(scope, position, operation),
        _ if call.is_block => blocks::block(scope, position),
        _ if call.form == Form::Instance => owner(operation),
        _ => {
            let object = match call.package {
                _ if operation.has_receiver => Some(argument(scope, operation, &given, 0)),
                None if call.form != Form::Constructor => Some(owner(operation)),
                _ => None,
            };
            let member = member_of(scope, object, position, operation)?;
            match call.is_suspend {
                true => Call::new(None, Helper::RunSuspending, [])
                    .with_lambda(member.deferred())
                    .into(),
                false => member,
            }
        }
    })
}

/// `object` is what the member belongs to, unless that goes without saying.
pub(super) fn member_of(
    scope: &Scope,
    object: Option<Expr>,
    position: usize,
    operation: &Operation,
) -> Option<Expr> {
    let call = operation.kotlin.as_deref()?;
    let given: Vec<usize> = scope.usage.statements[position].uses().collect();
    let value = |slot: usize| argument(scope, operation, &given, slot);
    let receivers = usize::from(operation.has_receiver);
    let (in_scope, target) = match call.is_extension {
        true => (object, Some(value(receivers))),
        false => (None, object),
    };
    let first = receivers + usize::from(call.is_extension);
    let name = match call.form {
        Form::Constructor if operation.has_receiver => {
            Name::Plain(scope.usage.type_of(position).simple_name.clone())
        }
        Form::Constructor => Name::Constructor(Type::or_object(&operation.owner_type)),
        _ => name_of(call),
    };
    let member = match call.form {
        Form::Getter => Expr::Field(target.map(Box::new), name),
        Form::Setter => Expr::Field(target.map(Box::new), name).assign(value(first)),
        _ => {
            let plain =
                with_arguments(scope, Call::new(target, name, []), operation, &given, first)
                    .with_types(typing::type_arguments(scope.usage, position, operation));
            as_operator(&plain, operation, call).unwrap_or_else(|| plain.into())
        }
    };
    // An extension that is a member of another class needs an instance of that class in scope.
    Some(match in_scope {
        Some(object) => Call::new(None, "with", [object])
            .with_lambda(member.deferred())
            .into(),
        None => member,
    })
}

/// The call as an operator, if it is declared as one and its arguments allow it.
fn as_operator(plain: &Call, operation: &Operation, call: &KotlinCall) -> Option<Expr> {
    let is_operator =
        call.is_operator && !call.is_extension && !call.is_block && operation.has_receiver;
    let is_allowed = is_operator && plain.type_arguments.is_none() && plain.lambda.is_none();
    let (target, arguments) = (
        plain.target.clone().filter(|_| is_allowed)?,
        plain.arguments.clone(),
    );
    let is_positional = call.inputs.iter().all(|it| !it.is_named && !it.is_vararg)
        && arguments
            .first()
            .is_some_and(|it| !matches!(it, Expr::Lambda(..)));
    match (call.name.as_str(), &target, &arguments[..]) {
        // Anything but a variable might be taken for the name of a function.
        ("invoke", Expr::Variable(name), _) if call.inputs[0].ty.is_function => {
            Some(Expr::function(name.as_str(), arguments))
        }
        ("get", ..) if is_positional => Some(Expr::Index(target.into(), arguments)),
        (name, _, [operand]) if is_positional => {
            let (_, sign) = OPERATORS.iter().find(|it| it.0 == name)?;
            Some(Expr::Operation(*sign, vec![target, operand.clone()]))
        }
        _ => None,
    }
}

/// Adds the inputs from the slot `first` on to a call.
pub(super) fn with_arguments(
    scope: &Scope,
    mut call: Call,
    operation: &Operation,
    given: &[usize],
    first: usize,
) -> Call {
    for (slot, &at) in given.iter().enumerate().skip(first) {
        let Some(input) = operation.kotlin_input(slot) else {
            continue;
        };
        let value = argument(scope, operation, given, slot);
        if input.is_last && matches!(value, Expr::Lambda(..)) {
            call.lambda = Some(value);
        } else if input.is_named {
            call.arguments
                .push(Expr::Named(input.name.clone(), value.into()));
        } else if input.is_vararg {
            call.arguments.extend(varargs(scope, at, value));
        } else {
            call.arguments.push(value);
        }
    }
    call
}

fn varargs(scope: &Scope, array: usize, value: Expr) -> Vec<Expr> {
    match scope.usage.is_spread(array) {
        true => elements(scope, array),
        false => vec![Expr::Spread(value.into())],
    }
}

fn elements(scope: &Scope, array: usize) -> Vec<Expr> {
    let given: Vec<usize> = scope.usage.statements[array].uses().collect();
    (0..given.len())
        .filter_map(|slot| Some(argument(scope, scope.usage.operation(array)?, &given, slot)))
        .collect()
}

/// A value as one input takes it.
fn argument(scope: &Scope, operation: &Operation, given: &[usize], slot: usize) -> Expr {
    let (usage, at) = (scope.usage, given[slot]);
    let Some(input) = operation.kotlin_input(slot) else {
        return scope.value(at);
    };
    let (actual, wanted) = (
        &usage.type_of(at).java,
        &usage.catalog[operation.input_type(slot)].java,
    );
    let first = usize::from(operation.has_receiver);
    let is_ambiguous = slot >= first
        && operation
            .overloads
            .iter()
            .any(|(overload, _)| usage.could_take(overload, &given[first..]));
    let is_extended = slot == first && operation.kotlin.as_ref().is_some_and(|it| it.is_extension);
    let is_read_only = usage.operation(at).is_some_and(|maker| {
        !matches!(maker.kind, OperationKind::Recipe(_))
            && maker
                .kotlin
                .as_ref()
                .is_some_and(|it| it.result.is_mutable == Some(false))
    });
    // Only type arguments and the results of calls can differ from what the catalog has.
    let is_result = |maker: &Operation| {
        matches!(
            maker.kind,
            OperationKind::Method | OperationKind::Read { is_constant: false }
        )
    };
    let is_doubtful = (!input.ty.arguments.is_empty() && slot >= first)
        || usage.operation(at).is_some_and(is_result);
    let needs_cast = match usage.statements[at].literal() {
        Some(Literal::Null) => is_ambiguous || is_extended || usage.options.explicit,
        // Where nothing else could be meant, a small number takes the type that is wanted.
        Some(Literal::Integer(value))
            if matches!(
                wanted,
                JavaType::Primitive(Primitive::Byte | Primitive::Short)
            ) && operation.overloads.is_empty()
                && !is_extended =>
        {
            return Expr::literal(value);
        }
        Some(_) => is_ambiguous && actual != wanted,
        None if typing::is_lambda_argument(usage, at) => false,
        None => {
            (usage.options.explicit && is_doubtful)
                || (is_ambiguous && actual.erased() != wanted.erased())
                || (is_read_only && input.ty.is_mutable == Some(true))
        }
    };
    match needs_cast {
        true => scope.value(at).cast(types::of(&input.ty)),
        false => scope.value(at),
    }
}

fn class_literal(scope: &Scope, operation: &Operation, call: &KotlinCall) -> Option<Expr> {
    let ty = call.result.arguments.first()?;
    let java = scope.usage.catalog[operation.result]
        .java
        .arguments()
        .first()?;
    let is_box =
        java.unboxed().is_some() && !matches!(operation.owner_type, Some(SourceType::Primitive(_)));
    Some(match is_box {
        true => class_reference(types::of(ty), "::class.javaObjectType"),
        false if java.is_array() => Expr::ClassLiteral(types::of(ty)),
        false => Expr::ClassLiteral(types::class_of(ty)),
    })
}

fn fill(scope: &Scope, position: usize, recipe: &Recipe, operation: &Operation) -> Expr {
    let usage = scope.usage;
    let is_only_read = typing::is_only_read(usage, position) && !usage.options.explicit;
    let template = recipe
        .read_only_in_kotlin
        .as_ref()
        .filter(|_| is_only_read)
        .unwrap_or(&recipe.in_kotlin);
    let given: Vec<usize> = usage.statements[position].uses().collect();
    let value = |slot: usize| argument(scope, operation, &given, slot);
    let temp_dir = || Expr::Field(None, Helper::TempDir.into());
    templates::expression(&template.pieces, |piece, rest| match (piece, rest) {
        (Piece::TempDir, _) if usage.options.style.framework != Framework::Junit4 => {
            Fragment::Operand(temp_dir())
        }
        (Piece::TempDir, _) => Fragment::Operand(temp_dir().field("root").call("toPath", [])),
        (Piece::TypeArguments, _) => {
            Fragment::TypeArguments(typing::type_arguments(usage, position, operation))
        }
        (Piece::Argument(slot), [Piece::Text(next), ..]) if next.starts_with('.') => {
            Fragment::Operand(value(*slot))
        }
        (Piece::Argument(slot), _) => Fragment::Values(vec![value(*slot)]),
        _ => Fragment::Values(varargs(
            scope,
            given[given.len() - 1],
            value(given.len() - 1),
        )),
    })
}

/// A call that reads a static setting or, given a value, writes it.
pub(super) fn of_setting(operation: &Operation, value: Option<Expr>) -> Option<Expr> {
    let call = operation.kotlin.as_deref()?;
    let target = call.package.is_none().then(|| {
        let class = operation
            .owner_type
            .as_ref()
            .and_then(SourceType::class_name);
        let companion_of = class.and_then(|name| {
            Some(ClassName::new(
                name.package(),
                name.path().strip_suffix(".Companion")?,
            ))
        });
        companion_of.map_or_else(|| owner(operation), |class| Expr::Type(Type::from(&class)))
    });
    let name = name_of(call);
    Some(match (call.form, call.inputs.last()) {
        (Form::Getter, _) => Expr::Field(target.map(Box::new), name),
        (Form::Setter, _) => Expr::Field(target.map(Box::new), name).assign(value?),
        (_, Some(last)) if last.is_named => Call::new(
            target,
            name,
            [Expr::Named(last.name.clone(), value?.into())],
        )
        .into(),
        _ => Call::new(target, name, Vec::from_iter(value)).into(),
    })
}

fn owner(operation: &Operation) -> Expr {
    Expr::Type(Type::or_object(&operation.owner_type))
}

fn name_of(call: &KotlinCall) -> Name {
    match &call.package {
        Some(package) => Name::Symbol(Symbol::TopLevel(package.clone(), call.name.clone())),
        None => Name::Plain(call.name.clone()),
    }
}
