//! How a person would make the standard library's types, where a search of it finds odd ways.

use std::rc::Rc;
use std::sync::Arc;

use super::types::is_function;
use super::{blocks, calls};
use crate::catalog::resolve::builder::Builder;
use crate::catalog::resolve::program::{DEFAULT_TYPES, Program};
use crate::catalog::resolve::stubs;
use crate::catalog::{LinkedMember, Operation, OperationId, OperationKind};
use crate::java::types::Type;
use crate::subject::class::Class;
use crate::subject::recipe::Recipe;

const SEQUENCE: &str = "kotlin.sequences.Sequence";

/// Adds the makers of a function type or a sequence. Returns true if the type is one of those.
pub(in crate::catalog) fn add_makers(
    builder: &mut Builder,
    class: &Class,
    wanted: &Type,
    depth: usize,
) -> bool {
    if builder.program.is_kotlin() && is_function(&class.name) {
        // Nothing else can stand in for a lambda, however far it is from the subject.
        stubs::add_stubs(builder, class, wanted, false, depth.min(stubs::MAX_DEPTH));
        blocks::add_blocks(builder, wanted, depth);
        return true;
    }
    builder.program.is_kotlin()
        && wanted.is(SEQUENCE)
        && add_sequence(builder, wanted, depth).is_some()
}

/// The agent's recipes cannot make one, since they see only the JDK.
fn add_sequence(builder: &mut Builder, wanted: &Type, depth: usize) -> Option<OperationId> {
    let element = wanted
        .arguments()
        .first()
        .filter(|it| **it != Type::wildcard());
    let element = element.map_or(Type::named(DEFAULT_TYPES[0]), |argument| {
        argument.without_wildcard().clone()
    });
    let recipe = Recipe::new("sequenceOf$T($*)");
    let inputs = vec![builder.intern(&element.clone().array())];
    let result = builder.intern(&Type::Class(SEQUENCE.into(), vec![element]));
    let mut operation = Operation {
        is_varargs: true,
        ..Operation::plain(OperationKind::Recipe(recipe), None, inputs, result)
    };
    let mut call = calls::undeclared_call(builder, &operation)?;
    call.inputs[0].variables.push(0);
    operation.kotlin = Some(Arc::new(call));
    let descriptor = "([Ljava/lang/Object;)Lkotlin/sequences/Sequence;";
    builder.add(
        operation,
        LinkedMember::plain(
            "method",
            "kotlin.sequences.SequencesKt",
            "sequenceOf",
            descriptor,
        ),
        depth,
    )
}

/// A Kotlin class that is private to its file is tested through the file's other declarations.
pub(in crate::catalog) fn classes_in_file(program: Program) -> Vec<Rc<Class>> {
    let classes = program.classes;
    let file = |class: &Class| class.kotlin.as_ref()?.source_file.clone();
    let Some(own) = classes
        .get(&program.subject.name)
        .filter(|it| it.is_hidden && file(it).is_some())
    else {
        return Vec::new();
    };
    let neighbours = program
        .index
        .in_package(own.package())
        .into_iter()
        .filter(|it| !it.contains('$'));
    // An interface would only bring stubs, which run none of the subject.
    neighbours
        .filter_map(|name| classes.get(name))
        .filter(|it| file(it) == file(&own) && !it.access.is_interface())
        .collect()
}
