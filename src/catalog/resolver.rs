//! Builds the catalog, breadth first from the subject: what it takes, and what it gives back.

use std::collections::VecDeque;

use fixedbitset::FixedBitSet;
use rustc_hash::{FxHashMap, FxHashSet};

use super::spelling::spell;
use super::{
    Catalog, Contract, LiteralKind, Member, Operation, OperationId, Role, TypeId, ValueType, link,
    producers,
};
use crate::project::Index;
use crate::subject::Subject;
use crate::subject::classes::Classes;
use crate::subject::code::Code;
use crate::subject::signature;
use crate::subject::types::{Bindings, Name, OBJECT, Primitive, STRING, Type};

/// The classes that type variables are bound to. Binding early keeps breeding a table look-up.
pub(super) const FLAVOURS: [&str; 3] = ["java.lang.Integer", STRING, OBJECT];

/// Past this many operations, helper types get only their plainest makers.
pub(super) const CROWDED: usize = 5000;
const MAX_OPERATIONS: usize = 12_000;
const MAX_TYPE_NESTING: usize = 5;
const MAX_DISGUISES: usize = 2;
const MAX_TESTED_TYPES: usize = 48;

pub(super) enum Task {
    Produce(TypeId),
    Explore(TypeId, Role),
}

pub(super) struct Resolver<'a> {
    pub classes: &'a Classes<'a>,
    pub index: &'a Index,
    pub subject: &'a Subject,
    pub code: &'a Code,
    pub catalog: Catalog,
    /// Supertypes of the subject's classes: a value of one may be the subject's own.
    pub views: FxHashSet<Name>,
    /// Types that the subject tests for or casts to.
    pub tested: Vec<TypeId>,
    pub explored_views: Vec<Name>,
    types: FxHashMap<Type, TypeId>,
    members: FxHashMap<Member, usize>,
    operations: FxHashMap<(usize, Vec<TypeId>, TypeId), OperationId>,
    tasks: VecDeque<(Task, usize)>,
    queued: FxHashSet<(TypeId, Option<Role>)>,
}

pub(crate) fn resolve(subject: &Subject, code: &Code, classes: &Classes, index: &Index) -> Catalog {
    let ancestors = subject
        .classes
        .iter()
        .flat_map(|name| classes.ancestry(&Type::named(name)).to_vec());
    let mut resolver = Resolver {
        classes,
        index,
        subject,
        code,
        catalog: Catalog::default(),
        views: ancestors
            .filter_map(|ty| ty.class_name().cloned())
            .collect(),
        tested: Vec::new(),
        explored_views: Vec::new(),
        types: FxHashMap::default(),
        members: FxHashMap::default(),
        operations: FxHashMap::default(),
        tasks: VecDeque::new(),
        queued: FxHashSet::default(),
    };
    resolver.intern(&Type::Void);
    for literal in Primitive::ALL
        .map(Type::Primitive)
        .iter()
        .chain([&Type::named(STRING)])
    {
        resolver.intern(literal);
    }
    resolver.add_subject();
    resolver.add_disguises();
    resolver.add_tested_types();
    resolver.drain();
    resolver.add_writers();
    resolver.drain();
    resolver.add_inspectors();
    link::link(&mut resolver.catalog, classes, &resolver.tested);
    resolver.catalog
}

impl Resolver<'_> {
    fn drain(&mut self) {
        while let Some((task, depth)) = self.tasks.pop_front() {
            match task {
                Task::Produce(ty) => self.produce(ty, depth),
                Task::Explore(ty, role) => self.explore(ty, role, depth),
            }
        }
    }

    fn add_subject(&mut self) {
        let classes = self
            .subject
            .classes
            .iter()
            .filter_map(|name| self.classes.get(name));
        for class in classes.filter(|class| self.classes.can_name_class(class)) {
            for flavour in FLAVOURS {
                for member in class
                    .members
                    .iter()
                    .filter(|member| !member.needs_receiver())
                {
                    let role = if member.is_field() {
                        Role::Maker
                    } else {
                        Role::Target
                    };
                    self.add_unbound(&class, member, None, flavour, role, 0);
                }
                if let Some(ty) = self.ground(&class.name, flavour) {
                    let ty = self.intern(&ty);
                    self.queue(Task::Explore(ty, Role::Target), 0);
                }
            }
        }
    }

    /// A subject that a test can neither name nor construct is reached as its supertypes, which
    /// other classes make.
    fn add_disguises(&mut self) {
        let Some(class) = self.classes.get(&self.subject.name) else {
            return;
        };
        let is_made = class
            .members
            .iter()
            .any(|it| it.is_constructor() && self.classes.may_access(&class, it.access))
            || !self.index.returning(&class.name).is_empty();
        if self.classes.can_name_class(&class) && (is_made || class.access.is_abstract()) {
            return;
        }
        let Some(own) = self.ground(&class.name, FLAVOURS[0]) else {
            return;
        };
        let ancestry = self.classes.ancestry(&own);
        let is_returned = |ty: &&Type| {
            ty.class_name()
                .is_some_and(|name| !self.index.returning(name).is_empty())
        };
        let named = ancestry
            .iter()
            .filter(|ty| !producers::is_open(ty) && self.classes.can_name(ty));
        for disguise in named
            .filter(is_returned)
            .take(MAX_DISGUISES)
            .collect::<Vec<_>>()
        {
            let id = self.intern(disguise);
            self.queue(Task::Explore(id, Role::Target), 0);
        }
    }

    /// A cast that javac adds after a generic call says little, so `instanceof` comes first.
    fn add_tested_types(&mut self) {
        let own = || self.code.methods.iter().filter(|method| method.in_subject);
        let callees = self.code.methods.iter().filter(|method| !method.in_subject);
        let descriptors = (own().flat_map(|method| &method.tested_types))
            .chain(own().flat_map(|method| &method.cast_types))
            .chain(
                callees
                    .flat_map(|method| &method.tested_types)
                    .take(MAX_TESTED_TYPES / 4),
            );
        let own_types = self
            .subject
            .classes
            .iter()
            .take(1)
            .map(|name| Type::named(name));
        for erased in
            own_types.chain(descriptors.filter_map(|descriptor| signature::field(descriptor)))
        {
            if self.tested.len() >= MAX_TESTED_TYPES
                || erased.is(OBJECT)
                || !self.classes.can_name(&erased)
            {
                continue;
            }
            for flavour in &FLAVOURS[..2] {
                let ty = erased
                    .class_name()
                    .map_or(Some(erased.clone()), |name| self.ground(name, flavour));
                let Some(id) = ty.map(|ty| self.intern(&ty)) else {
                    continue;
                };
                if !self.tested.contains(&id) {
                    self.tested.push(id);
                    self.queue(Task::Produce(id), 2);
                }
            }
        }
    }

    /// A class with a choice made for each of its variables.
    pub fn ground(&self, name: &str, flavour: &str) -> Option<Type> {
        let class = self.classes.get(name)?;
        let mut bindings = Bindings::new();
        if self.bind_rest(&class.variables, &mut bindings, flavour) {
            Some(class.own_type().substitute(&bindings))
        } else {
            Some(Type::Class(
                class.name.clone(),
                vec![Type::wildcard(); class.variables.len()],
            ))
        }
    }

    pub fn bind_rest(
        &self,
        variables: &[signature::Parameter],
        bindings: &mut Bindings,
        flavour: &str,
    ) -> bool {
        let subtypes = |bound: &str| {
            let classes = self.subclasses(bound).into_iter();
            let named = classes
                .filter(|class| class.variables.is_empty() && self.classes.can_name_class(class));
            named.map(|class| class.own_type()).collect()
        };
        self.classes
            .bind_rest(variables, bindings, flavour, &subtypes)
    }

    pub fn queue(&mut self, task: Task, depth: usize) {
        let key = match task {
            Task::Produce(ty) => (ty, None),
            Task::Explore(ty, role) => (ty, Some(role)),
        };
        if self.queued.insert(key) {
            self.tasks.push_back((task, depth));
        }
    }

    pub fn is_usable(&self, ty: &Type) -> bool {
        self.types.contains_key(ty)
            || (!ty.has_variables()
                && ty.nesting() <= MAX_TYPE_NESTING
                && self.classes.is_complete(ty))
    }

    pub fn intern(&mut self, ty: &Type) -> TypeId {
        if let Some(&id) = self.types.get(ty) {
            return id;
        }
        let id = TypeId(self.catalog.types.len() as u32);
        let mut element = ty;
        while let Type::Array(inner) = element {
            element = inner;
        }
        let simple_name = self
            .classes
            .of(element)
            .and_then(|class| class.simple_name.clone());
        self.catalog.types.push(ValueType {
            java: ty.clone(),
            source: spell(self.classes, ty),
            erased_source: spell(self.classes, &ty.erased()),
            simple_name: simple_name.unwrap_or_else(|| element.to_string()),
            nesting: ty.nesting(),
            literal: LiteralKind::of(ty),
            makers: Vec::new(),
            origins: Vec::new(),
            stand_ins: Vec::new(),
            methods: Vec::new(),
            inspectors: Vec::new(),
            contract: Contract::default(),
            height: None,
            accepts: FixedBitSet::new(),
        });
        self.types.insert(ty.clone(), id);
        id
    }

    /// Enters an operation, and queues the making of its inputs and the use of its result.
    pub fn add(
        &mut self,
        mut operation: Operation,
        member: Member,
        depth: usize,
    ) -> Option<OperationId> {
        if self.catalog.operations.len() >= MAX_OPERATIONS && operation.role != Role::Inspector {
            return None;
        }
        operation.member = *self.members.entry(member).or_insert_with_key(|member| {
            self.catalog.members.push(member.clone());
            self.catalog.members.len() - 1
        });
        let (role, result, inputs) = (operation.role, operation.result, operation.inputs.clone());
        let needs_receiver = role >= Role::Maker;
        let skipped = usize::from(operation.has_receiver && !needs_receiver);
        let id = *self
            .operations
            .entry((operation.member, inputs.clone(), result))
            .or_insert_with(|| {
                self.catalog.operations.push(operation);
                OperationId(self.catalog.operations.len() as u32 - 1)
            });
        let known = &mut self.catalog.operations[id.index()].role;
        *known = role.max(*known);
        for &input in &inputs[skipped..] {
            self.queue(Task::Produce(input), depth + 1);
        }
        self.follow_result(result, role, depth);
        Some(id)
    }
}
