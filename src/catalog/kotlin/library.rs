//! How a person would make the standard library's types, where a search of it finds odd ways.

use std::sync::Arc;

use super::types::is_function;
use crate::catalog::resolver::{FLAVOURS, Resolver};
use crate::catalog::{Kind, Member, Operation, OperationId, stubs};
use crate::java::types::Type;
use crate::subject::class::{Class, Recipe};

const SEQUENCE: &str = "kotlin.sequences.Sequence";

impl Resolver<'_> {
    /// Whether the type needs no other makers than these and stubs. A function type has its lambdas.
    pub(in crate::catalog) fn add_kotlin_makers(
        &mut self,
        class: &Class,
        wanted: &Type,
        depth: usize,
    ) -> bool {
        if self.is_kotlin() && is_function(&class.name) {
            // Nothing else can stand in for a lambda, however far it is from the subject.
            self.add_stubs(class, wanted, false, depth.min(stubs::MAX_DEPTH));
            self.add_blocks(wanted, depth);
            return true;
        }
        self.is_kotlin() && wanted.is(SEQUENCE) && self.add_sequence(wanted, depth).is_some()
    }

    /// The agent's recipes cannot make one, since they see only the JDK.
    fn add_sequence(&mut self, wanted: &Type, depth: usize) -> Option<OperationId> {
        let element = wanted
            .arguments()
            .first()
            .filter(|it| **it != Type::wildcard());
        let element = element.map_or(Type::named(FLAVOURS[0]), |it| it.without_wildcard().clone());
        let recipe = Recipe::new("sequenceOf$T($*)");
        let inputs = vec![self.intern(&element.clone().array())];
        let result = self.intern(&Type::Class(SEQUENCE.into(), vec![element]));
        let mut operation = Operation {
            is_varargs: true,
            ..Operation::plain(Kind::Recipe(recipe), None, inputs, result)
        };
        let mut call = self.undeclared_call(&operation)?;
        call.inputs[0].variables.push(0);
        operation.kotlin = Some(Arc::new(call));
        let descriptor = "([Ljava/lang/Object;)Lkotlin/sequences/Sequence;";
        self.add(
            operation,
            Member::plain(
                "method",
                "kotlin.sequences.SequencesKt",
                "sequenceOf",
                descriptor,
            ),
            depth,
        )
    }
}
