//! The catalog while it grows: it numbers types and operations, and queues the work that they bring.

use std::collections::VecDeque;

use fixedbitset::FixedBitSet;
use rustc_hash::{FxHashMap, FxHashSet};

use super::methods;
use super::program::{Program, takes_literal};
use crate::catalog::application::usage::Usage;
use crate::catalog::kotlin::types::kotlin_type;
use crate::catalog::{
    Catalog, Contract, LinkedMember, LiteralKind, Operation, OperationId, OperationKind, Role,
    TypeId, ValueType, kotlin,
};
use crate::java::types::{Name, OBJECT, Type};

/// Past this many operations, helper types get only their plainest makers.
const MANY_OPERATIONS: usize = 5000;
const MAX_OPERATIONS: usize = 12_000;
const MAX_TYPE_NESTING: usize = 5;

pub(in crate::catalog) enum Task {
    /// Find the ways to make a value of the type.
    AddMakers(TypeId),
    /// Find the methods to call on a value of the type, for this role.
    AddMethods(TypeId, Role),
}

pub(in crate::catalog) struct Builder<'a> {
    pub program: Program<'a>,
    pub catalog: Catalog,
    /// The most operations that the catalog may have, besides inspectors.
    pub capacity: usize,
    subject_supertypes: FxHashSet<Name>,
    /// Each with its distance from the subject.
    tasks: VecDeque<(Task, usize)>,
}

/// What has been entered and done, kept so that a catalog can be extended.
#[derive(Clone, Default)]
pub(in crate::catalog) struct BuildState {
    /// Types that the subject tests for or casts to.
    pub tested: Vec<TypeId>,
    pub explored_classes: Vec<Name>,
    pub inspected: FxHashSet<TypeId>,
    pub usage: Usage,
    types: FxHashMap<Type, TypeId>,
    /// By the type of their elements.
    sequences: FxHashMap<TypeId, TypeId>,
    members: FxHashMap<LinkedMember, usize>,
    operations: FxHashMap<(usize, Vec<TypeId>, TypeId), OperationId>,
    queued: FxHashSet<(TypeId, Option<Role>)>,
}

impl<'a> Builder<'a> {
    pub fn new(catalog: Catalog, program: Program<'a>) -> Self {
        let classes = program.subject.classes.iter();
        let ancestors =
            classes.flat_map(|name| program.classes.ancestry(&Type::named(name)).to_vec());
        Self {
            program,
            catalog,
            capacity: MAX_OPERATIONS,
            subject_supertypes: ancestors
                .filter_map(|ty| ty.class_name().cloned())
                .collect(),
            tasks: VecDeque::new(),
        }
    }

    pub fn next_task(&mut self) -> Option<(Task, usize)> {
        self.tasks.pop_front()
    }

    pub fn is_crowded(&self) -> bool {
        self.catalog.operations.len() > MANY_OPERATIONS
    }

    /// Whether a value of this type may be one of the subject's objects.
    pub fn may_be_subject(&self, ty: &Type) -> bool {
        !takes_literal(ty)
            && ty
                .class_name()
                .is_some_and(|name| self.subject_supertypes.contains(name))
    }

    /// Queues a task, unless it has been queued before.
    pub fn queue(&mut self, task: Task, depth: usize) {
        let key = match task {
            Task::AddMakers(ty) => (ty, None),
            Task::AddMethods(ty, role) => (ty, Some(role)),
        };
        if self.catalog.build_state.queued.insert(key) {
            self.tasks.push_back((task, depth));
        }
    }

    /// Whether a test that uses the type would compile, and stay readable.
    pub fn is_usable(&self, ty: &Type) -> bool {
        self.catalog.build_state.types.contains_key(ty)
            || (!ty.has_variables()
                && ty.nesting() <= MAX_TYPE_NESTING
                && self.program.classes.is_complete(ty))
    }

    /// The type's number, which is new if the catalog did not have it.
    pub fn intern(&mut self, ty: &Type) -> TypeId {
        if let Some(&id) = self.catalog.build_state.types.get(ty) {
            return id;
        }
        let id = self.push_type(ty);
        self.catalog.build_state.types.insert(ty.clone(), id);
        id
    }

    /// The type of a mock's successive answers, with the operation that makes its values.
    pub fn sequence_of(&mut self, element: TypeId) -> TypeId {
        if let Some(&id) = self.catalog.build_state.sequences.get(&element) {
            return id;
        }
        let array = Type::named(OBJECT).array();
        let id = self.push_type(&array);
        let ty = &mut self.catalog.types[id.index()];
        (ty.is_sequence, ty.source_type) = (true, None);
        self.catalog.build_state.sequences.insert(element, id);
        self.catalog.build_state.queued.insert((id, None));
        let member = LinkedMember::plain("array", OBJECT, "", &array.descriptor());
        self.add(
            Operation::plain(OperationKind::Array, None, vec![element], id),
            member,
            1,
        );
        id
    }

    fn push_type(&mut self, ty: &Type) -> TypeId {
        let id = TypeId(self.catalog.types.len() as u32);
        let mut element = ty;
        while let Type::Array(inner) = element {
            element = inner;
        }
        let simple_name = self
            .program
            .classes
            .of(element)
            .and_then(|class| class.simple_name.clone());
        let kotlin = self
            .program
            .is_kotlin()
            .then(|| kotlin_type(self.program.classes, ty, None));
        if self
            .program
            .classes
            .of(ty)
            .is_some_and(|it| it.access.is_enum())
        {
            self.catalog.enums.push(id);
        }
        self.catalog.types.push(ValueType {
            java: ty.clone(),
            source_type: self
                .program
                .classes
                .source_type(ty)
                .filter(|_| kotlin != Some(None)),
            erased_type: self.program.classes.source_type(&ty.erased()),
            kotlin: kotlin.flatten(),
            simple_name: simple_name.unwrap_or_else(|| element.to_string()),
            nesting: ty.nesting(),
            literal: LiteralKind::of(ty),
            is_closeable: ty.class_name().is_some_and(|name| {
                self.program
                    .classes
                    .is_subclass(name, "java.lang.AutoCloseable")
            }),
            is_sequence: false,
            is_union: false,
            makers: Vec::new(),
            subject_makers: Vec::new(),
            substitutes: Vec::new(),
            methods: Vec::new(),
            inspectors: Vec::new(),
            contract: Contract::default(),
            height: None,
            accepts: FixedBitSet::new(),
        });
        id
    }

    /// Enters an operation, and queues the making of its inputs and the use of its result.
    pub fn add(
        &mut self,
        mut operation: Operation,
        mut member: LinkedMember,
        depth: usize,
    ) -> Option<OperationId> {
        if self.program.is_kotlin() {
            kotlin::complete(self, &mut operation, &mut member)?;
        }

        if self.catalog.operations.len() >= self.capacity && operation.role != Role::Inspector {
            return None;
        }
        operation.member = self.number_of(member);

        let Catalog {
            operations,
            build_state,
            ..
        } = &mut self.catalog;
        let role = operation.role;
        let key = (operation.member, operation.inputs.clone(), operation.result);
        let id = *build_state.operations.entry(key).or_insert_with(|| {
            operations.push(operation);
            OperationId(operations.len() as u32 - 1)
        });
        if role != Role::Auxiliary {
            self.assign_role(id, role, depth);
        }
        Some(id)
    }

    /// The member's position among those that the agent links.
    pub fn number_of(&mut self, member: LinkedMember) -> usize {
        let Catalog {
            members,
            build_state,
            ..
        } = &mut self.catalog;
        *build_state
            .members
            .entry(member)
            .or_insert_with_key(|member| {
                members.push(member.clone());
                members.len() - 1
            })
    }

    /// Gives an operation a role, and queues what that takes.
    pub fn assign_role(&mut self, id: OperationId, role: Role, depth: usize) {
        let operation = &mut self.catalog.operations[id.index()];
        operation.role = role.max(operation.role);
        let (result, inputs) = (operation.result, operation.inputs.clone());
        let skipped = usize::from(operation.has_receiver && role < Role::Maker);
        for &input in &inputs[skipped..] {
            self.queue(Task::AddMakers(input), depth + 1);
        }
        methods::follow_result(self, result, role, depth);
    }

    /// None unless a test can name the type, and the compiler can use it.
    pub fn nameable(&mut self, ty: &Type) -> Option<TypeId> {
        (self.is_usable(ty) && self.program.classes.can_name(ty)).then(|| self.intern(ty))
    }
}
