//! What the catalog adds for tests in Kotlin: how each operation is written, and where null may go.

mod blocks;
mod calls;
mod java;
mod library;
mod route;
mod stubs;
pub(super) mod types;

pub(super) use calls::{add_calls, complete};
pub(super) use library::{add_makers, classes_in_file};
pub(super) use stubs::{inherited_bodies, inherited_call, stub_call, takes_lambda};
pub(crate) use types::{KotlinType, Projection};

use serde::Serialize;

use self::route::Route;
use super::{Catalog, Operation, OperationId, OperationKind};
use crate::java::source::ClassName;
use crate::subject::kotlin::{Form, Target};

/// An operation, or a stub's method, as Kotlin source has it.
#[derive(Clone, Default)]
pub(crate) struct KotlinCall {
    pub name: String,
    pub form: Form,
    /// The package of a top-level declaration.
    pub package: Option<String>,
    /// Its first parameter is written as a receiver.
    pub is_extension: bool,
    pub is_operator: bool,
    pub is_suspend: bool,
    pub is_deprecated: bool,
    /// The operation does not make the call. It gives a lambda that does what its first input does,
    /// and then makes the call on its own argument.
    pub is_block: bool,
    /// The annotations that a test must opt in to.
    pub opt_ins: Vec<ClassName>,

    /// One for each of the operation's inputs.
    pub inputs: Vec<KotlinInput>,
    pub result: KotlinType,
    /// The result is declared as a type variable, which an input may have made nullable.
    pub gives_variable: bool,
}

#[derive(Clone, Default)]
pub(crate) struct KotlinInput {
    pub ty: KotlinType,
    /// Empty for a receiver, and for a parameter of Java's.
    pub name: String,
    /// Its position does not tell which parameter it is for, so it must be named.
    pub is_named: bool,
    pub is_vararg: bool,
    /// It is for the last parameter, where a lambda goes after the brackets.
    pub is_last: bool,
    /// The call's type arguments that its declared type mentions, by position.
    pub variables: Vec<usize>,
    /// Its declared type is just a type variable.
    pub is_variable: bool,
}

/// What the agent must know of a member besides its descriptor.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize)]
pub(crate) struct Linkage {
    /// The inputs that may not be null. A statement that is given one there is not run.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub non_null: Vec<usize>,
    /// The same for the elements of arrays and lists, which the subject may have filled.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub non_null_elements: Vec<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub route: Option<Route>,
    /// The code that a stub inherits from interfaces without the JVM's help.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub bodies: Vec<Target>,
    pub is_block: bool,
}

impl KotlinInput {
    pub(super) fn of(ty: KotlinType) -> Self {
        Self {
            ty,
            ..Self::default()
        }
    }
}

impl Linkage {
    /// The method that the compiler calls on the way to a member, such as the one for its defaults.
    pub(super) fn detour(&self, descriptor: &str) -> Option<&Target> {
        let target = &self.route.as_ref()?.target;
        (target.descriptor != descriptor).then_some(target)
    }
}

impl Operation {
    pub fn kotlin_input(&self, position: usize) -> Option<&KotlinInput> {
        self.kotlin
            .as_ref()?
            .inputs
            .get(if matches!(self.kind, OperationKind::Array) {
                0
            } else {
                position
            })
    }

    /// It gives a lambda that makes a call, and makes none itself.
    pub fn is_block(&self) -> bool {
        self.kotlin.as_ref().is_some_and(|it| it.is_block)
    }

    /// It gives one of Kotlin's objects or companions.
    pub fn is_singleton(&self) -> bool {
        self.kotlin
            .as_ref()
            .is_some_and(|it| it.form == Form::Instance)
    }
}

impl Catalog {
    /// What gives the receiver of a member of one of Kotlin's objects or companions.
    pub fn singleton_of(&self, id: OperationId) -> Option<OperationId> {
        let ty = *self[id].inputs.first().filter(|_| self[id].has_receiver)?;
        let mut makers = self[ty].makers.iter().map(|it| it.0);
        makers.find(|&it| self[it].is_singleton() && self[it].result == ty)
    }
}
