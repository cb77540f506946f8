//! Everything that a statement can do, with generics resolved before the search.
//!
//! During a search, the catalog is a closed, immutable table. Breeding only looks things up in it, so a test
//! compiles by construction, and threads share it freely.

pub(crate) mod application;
mod constants;
mod examples;
mod extension;
mod folder;
mod hints;
mod indirect;
mod kotlin;

mod linked;
mod operation;
mod policy;
pub(crate) mod python;
mod resolve;

mod stand_in;
#[cfg(test)]
pub(crate) mod tests;
mod value_type;
mod web;

pub(crate) use application::{
    Accessor, Assignment, DataObject, Getters, Injection, InjectionStep, Supply,
};
pub(crate) use constants::{Constants, MAX_TEXT};
pub(crate) use examples::examples;
pub(crate) use extension::{Callee, Extension};
pub(crate) use folder::{Folder, FolderSetter};
pub(crate) use hints::Hints;
pub(crate) use indirect::{CompilerStep, Indirect, IndirectForm, Locator};
pub(crate) use kotlin::{KotlinCall, KotlinInput, KotlinType, Projection};

pub(crate) use linked::LinkedMember;
pub(crate) use operation::{Operation, OperationKind, Role, Throws};
pub(crate) use policy::Policy;
pub(crate) use resolve::resolve;
pub(crate) use stand_in::{
    Callback, DefaultException, InputPurpose, OptionalInput, ScriptedMethod, StandIn, StandInForm,
};
pub(crate) use value_type::{Contract, LiteralKind, ValueType};
pub(crate) use web::{Choice, Request, RequestField};

use std::collections::BTreeSet;
use std::sync::Arc;

use self::resolve::builder::BuildState;
use crate::subject::shape::{Format, Shape};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct TypeId(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct OperationId(u32);

impl TypeId {
    pub const VOID: Self = Self(0);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl OperationId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// The types and operations of one subject's tests.
#[derive(Clone, Default)]
pub(crate) struct Catalog {
    types: Vec<ValueType>,
    operations: Vec<Operation>,
    /// What the agent must link, in the order of the numbers that statements use.
    pub members: Vec<LinkedMember>,
    /// The operations that may run the subject's code.
    pub targets: Vec<OperationId>,
    /// Constructors of the library's writers, whose output may suit the subject as input.
    pub writers: Vec<OperationId>,
    pub enums: Vec<TypeId>,
    /// The formats of the documents that the subject reads.
    pub formats: BTreeSet<Format>,
    pub shapes: Vec<Arc<Shape>>,
    /// The recipes that make a tree from the text of a document.
    pub parsers: Vec<OperationId>,
    pub folder: Option<Folder>,
    pub application: Option<application::Application>,
    pub policy: Policy,
    /// By member: the names of its parameters, where they are known.
    parameters: Vec<Vec<Option<String>>>,
    /// Targets that no test may call, since they would use a dependency that nothing can make.
    pub withdrawn: Vec<OperationId>,
    build_state: BuildState,
}

impl Catalog {
    pub fn accepts(&self, wanted: TypeId, given: TypeId) -> bool {
        self[wanted].accepts.contains(given.index())
    }

    /// How many statements a reader would accept in order to be spared this operation. A real
    /// object is preferred to a stub, a public member to an internal one, a class's own constructor to another
    /// class's method, and a flat type to a nested.
    pub fn awkwardness(&self, id: OperationId) -> usize {
        let operation = &self[id];
        let stub = match &operation.kind {
            OperationKind::StandIn if operation.is_mock() => {
                4 * usize::from(self[operation.result].makers.len() > 1)
            }
            OperationKind::StandIn => {
                let methods = &operation.scripted_methods;
                let size =
                    methods.iter().filter(|it| it.is_abstract).count() + methods.len().min(1);
                // A stub with many methods gives null from most, so even a large real object is better.
                size * if size > 3 { 3 } else { 1 }
            }
            OperationKind::DataObject(data) => usize::from(!data.is_favoured),
            _ => 0,
        };
        let is_method = matches!(operation.kind, OperationKind::Method);
        let is_detour = match operation.role {
            Role::Maker => operation.owner_type != self[operation.result].erased_type,
            Role::Target => !operation.is_public || !operation.is_declared_in_subject,
            _ => false,
        };
        2 * stub
            + 3 * usize::from(is_method && is_detour)
            + 2 * usize::from(operation.is_internal)
            + 16 * usize::from(operation.is_tampering() || operation.has_better_route)
            + self[operation.result].nesting.saturating_sub(2)
    }

    /// Whether it belongs in a test where nothing takes its value. An object that is only constructed
    /// may be left over from an answer that was removed, and the policy says whether it stays.
    pub fn is_worth_running(&self, id: OperationId) -> bool {
        let operation = &self[id];
        operation.has_effect()
            && (self.policy.keeps_unused_objects
                || operation.role != Role::Maker
                || operation.has_receiver)
    }

    /// What an input is called where it arrives.
    pub fn name_of_input(&self, id: OperationId, slot: usize) -> Option<&str> {
        let operation = &self[id];
        if let Some(plan) = &operation.python {
            return Some(&*plan.parameters.get(slot)?.name).filter(|it| !it.is_empty());
        }
        if let Some(optional) = operation
            .optional_input(slot)
            .filter(|_| !operation.is_stub())
        {
            return Some(&optional.name);
        }
        // In Kotlin, the JVM's parameters are not the source's.
        if let Some(input) = operation.kotlin_input(slot) {
            return Some(&*input.name).filter(|it| !it.is_empty());
        }
        let operation = operation
            .data_object()
            .map_or(operation, |data| &self[data.start]);
        let names = self.parameters.get(operation.member)?;
        names
            .get(slot.checked_sub(operation.has_receiver.into())?)?
            .as_deref()
    }

    pub fn operation_ids(&self) -> impl Iterator<Item = OperationId> + use<> {
        (0..self.operations.len() as u32).map(OperationId)
    }

    pub fn type_ids(&self) -> impl Iterator<Item = TypeId> + use<> {
        (0..self.types.len() as u32).map(TypeId)
    }
}

impl std::ops::Index<TypeId> for Catalog {
    type Output = ValueType;

    fn index(&self, id: TypeId) -> &ValueType {
        &self.types[id.index()]
    }
}

impl std::ops::Index<OperationId> for Catalog {
    type Output = Operation;

    fn index(&self, id: OperationId) -> &Operation {
        &self.operations[id.index()]
    }
}
