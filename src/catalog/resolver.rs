//! Builds the catalog, breadth first from the subject: what it takes, and what it gives back.

use std::collections::VecDeque;
use std::rc::Rc;

use fixedbitset::FixedBitSet;
use rustc_hash::{FxHashMap, FxHashSet};

use super::application::Usage;
use super::kotlin::kotlin_type;
use super::spelling::spell;
use super::{
    Catalog, Contract, LiteralKind, Member, Operation, OperationId, Role, TypeId, ValueType, link,
    producers,
};
use crate::java::signature;
use crate::java::types::{Bindings, Name, OBJECT, Primitive, STRING, Type};
use crate::project::Index;
use crate::subject::Subject;
use crate::subject::class::Class;
use crate::subject::classes::Classes;
use crate::subject::code::Code;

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
    /// The most operations that the catalog may have, besides inspectors.
    pub room: usize,
    tasks: VecDeque<(Task, usize)>,
}

/// What has been entered and done, kept so that a catalog can be extended.
#[derive(Clone, Default)]
pub(super) struct Ledger {
    /// Types that the subject tests for or casts to.
    pub tested: Vec<TypeId>,
    pub explored_views: Vec<Name>,
    pub inspected: FxHashSet<TypeId>,
    pub usage: Usage,
    types: FxHashMap<Type, TypeId>,
    members: FxHashMap<Member, usize>,
    operations: FxHashMap<(usize, Vec<TypeId>, TypeId), OperationId>,
    queued: FxHashSet<(TypeId, Option<Role>)>,
}

pub(crate) fn resolve(subject: &Subject, code: &Code, classes: &Classes, index: &Index) -> Catalog {
    let mut resolver = Resolver::new(Catalog::default(), subject, code, classes, index);
    resolver.intern(&Type::Void);
    for literal in Primitive::ALL
        .map(Type::Primitive)
        .iter()
        .chain([&Type::named(STRING)])
    {
        resolver.intern(literal);
    }
    // An interface in Kotlin may have methods of the compiler's alone, which leave nothing to cover.
    if !(resolver.is_kotlin() && code.goals.is_empty() && code.spared.is_empty()) {
        resolver.start_application();
        resolver.add_subject();
        resolver.add_disguises();
    }
    resolver.add_tested_types();
    resolver.drain();
    resolver.add_writers();
    resolver.finish()
}

impl<'a> Resolver<'a> {
    pub fn new(
        catalog: Catalog,
        subject: &'a Subject,
        code: &'a Code,
        classes: &'a Classes<'a>,
        index: &'a Index,
    ) -> Self {
        let ancestors = subject
            .classes
            .iter()
            .flat_map(|name| classes.ancestry(&Type::named(name)).to_vec());
        Self {
            classes,
            index,
            subject,
            code,
            catalog,
            views: ancestors
                .filter_map(|ty| ty.class_name().cloned())
                .collect(),
            room: MAX_OPERATIONS,
            tasks: VecDeque::new(),
        }
    }

    pub fn finish(mut self) -> Catalog {
        self.drain();
        self.add_inspectors();
        self.note_parameters();
        let tested = self.catalog.ledger.tested.clone();
        link::link(&mut self.catalog, self.classes, &tested);
        if self.withdraw_uninjected() {
            link::link(&mut self.catalog, self.classes, &tested);
        }
        self.catalog
    }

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
        for class in classes
            .chain(self.hosts())
            .filter(|class| self.classes.can_name_class(class))
        {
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

    /// A Kotlin class that is private to its file is tested through the file's other declarations.
    fn hosts(&self) -> Vec<Rc<Class>> {
        let file = |class: &Class| class.kotlin.as_ref()?.source_file.clone();
        let Some(own) = self
            .classes
            .get(&self.subject.name)
            .filter(|it| it.is_hidden && file(it).is_some())
        else {
            return Vec::new();
        };
        let neighbours = self
            .index
            .in_package(own.package())
            .into_iter()
            .filter(|it| !it.contains('$'));
        // An interface would only bring stubs, which run none of the subject.
        neighbours
            .filter_map(|name| self.classes.get(name))
            .filter(|it| file(it) == file(&own) && !it.access.is_interface())
            .collect()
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
                    .filter(|_| self.code.toolkit.is_none())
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
            if self.catalog.ledger.tested.len() >= MAX_TESTED_TYPES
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
                if !self.catalog.ledger.tested.contains(&id) {
                    self.catalog.ledger.tested.push(id);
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
        if self.catalog.ledger.queued.insert(key) {
            self.tasks.push_back((task, depth));
        }
    }

    pub fn is_usable(&self, ty: &Type) -> bool {
        self.catalog.ledger.types.contains_key(ty)
            || (!ty.has_variables()
                && ty.nesting() <= MAX_TYPE_NESTING
                && self.classes.is_complete(ty))
    }

    pub fn intern(&mut self, ty: &Type) -> TypeId {
        if let Some(&id) = self.catalog.ledger.types.get(ty) {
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
        let kotlin = self
            .is_kotlin()
            .then(|| kotlin_type(self.classes, ty, None));
        self.catalog.types.push(ValueType {
            java: ty.clone(),
            source_type: self
                .classes
                .source_type(ty)
                .filter(|_| kotlin != Some(None)),
            erased_type: self.classes.source_type(&ty.erased()),
            source: spell(self.classes, ty).filter(|_| kotlin != Some(None)),
            kotlin: kotlin.flatten(),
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
        self.catalog.ledger.types.insert(ty.clone(), id);
        id
    }

    /// Enters an operation, and queues the making of its inputs and the use of its result.
    pub fn add(
        &mut self,
        mut operation: Operation,
        mut member: Member,
        depth: usize,
    ) -> Option<OperationId> {
        if self.is_kotlin() {
            self.complete_for_kotlin(&mut operation, &mut member)?;
        }

        if self.catalog.operations.len() >= self.room && operation.role != Role::Inspector {
            return None;
        }
        operation.member = self.number_of(member);
        operation.derive_legacy();
        let Catalog {
            operations, ledger, ..
        } = &mut self.catalog;
        let role = operation.role;
        let key = (operation.member, operation.inputs.clone(), operation.result);
        let id = *ledger.operations.entry(key).or_insert_with(|| {
            operations.push(operation);
            OperationId(operations.len() as u32 - 1)
        });
        if role != Role::Quoted {
            self.enlist(id, role, depth);
        }
        Some(id)
    }

    pub fn number_of(&mut self, member: Member) -> usize {
        let Catalog {
            members, ledger, ..
        } = &mut self.catalog;
        *ledger.members.entry(member).or_insert_with_key(|member| {
            members.push(member.clone());
            members.len() - 1
        })
    }

    /// Gives an operation a role, and queues what that takes.
    pub fn enlist(&mut self, id: OperationId, role: Role, depth: usize) {
        let operation = &mut self.catalog.operations[id.index()];
        operation.role = role.max(operation.role);
        let (result, inputs) = (operation.result, operation.inputs.clone());
        let skipped = usize::from(operation.has_receiver && role < Role::Maker);
        for &input in &inputs[skipped..] {
            self.queue(Task::Produce(input), depth + 1);
        }
        self.follow_result(result, role, depth);
    }
}
