//! Adds to a finished catalog what a seed's source calls. Nothing in it changes its number.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::resolve::builder::Builder;
use super::resolve::program::Program;
use super::resolve::{makers, members, stubs};
use super::{Catalog, LinkedMember, Operation, OperationId, OperationKind, Role, TypeId};
use crate::java::types::{Bindings, OBJECT, Primitive, Type};
use crate::project::Index;
use crate::subject::class::{Class, Member};
use crate::subject::classes::{Classes, Inherited};
use crate::subject::code::Code;
use crate::subject::{Subject, classes};

/// Statements name a member in two bytes.
const MAX_OPERATIONS: usize = 40_000;
/// How many operations may be added to make the inputs of the new ones.
const MAX_SUPPORT: usize = 1500;
/// Far enough from the subject that a new operation's inputs get only a few makers.
const DEPTH: usize = 3;

pub(crate) struct Extension<'a> {
    builder: Builder<'a>,
    members: RefCell<FxHashMap<Type, Rc<[Inherited]>>>,
}

/// A member whose own type variables are still open.
#[derive(Clone)]
pub(crate) enum Callee {
    /// A constructor or a static member, by its position in its class.
    Declared(Rc<Class>, usize),
    Inherited(Type, Inherited),
}

impl Callee {
    pub fn member(&self) -> &Member {
        match self {
            Self::Declared(class, index) => &class.members[*index],
            Self::Inherited(_, inherited) => inherited.member(),
        }
    }

    fn declaring(&self) -> &Class {
        match self {
            Self::Declared(class, _) => class,
            Self::Inherited(_, inherited) => &inherited.class,
        }
    }

    pub fn has_receiver(&self) -> bool {
        match self {
            Self::Declared(class, _) => {
                self.member().is_constructor() && class.enclosing().is_some()
            }
            Self::Inherited(..) => true,
        }
    }

    pub fn overrides(&self, other: &Self) -> bool {
        matches!(self, Self::Inherited(_, it) if it.descriptors.contains(&other.member().descriptor))
    }

    pub fn erased_parameters(&self) -> Vec<Type> {
        match self {
            Self::Declared(..) => self.member().erased.parameters.clone(),
            Self::Inherited(_, it) => classes::erased_parameters(it.member(), it.bindings.as_ref()),
        }
    }

    pub fn erased_result(&self) -> Type {
        match self.member().is_constructor() {
            true => Type::named(&self.declaring().name),
            false => self.member().erased.result.clone(),
        }
    }

    /// The types of its receiver and parameters, and of its result, with the variables that are open.
    pub fn patterns(&self) -> (Vec<Type>, Type) {
        let member = self.member();
        match self {
            Self::Declared(class, _) => {
                let inherited = class.own_type().arguments()[..class.inherited_variables].to_vec();
                let outer = class
                    .enclosing()
                    .filter(|_| self.has_receiver())
                    .map(|it| Type::Class(it.clone(), inherited));
                let result = if member.is_constructor() {
                    class.own_type()
                } else {
                    member.generic.result.clone()
                };
                (
                    outer
                        .into_iter()
                        .chain(member.generic.parameters.iter().cloned())
                        .collect(),
                    result,
                )
            }
            Self::Inherited(receiver, inherited) => {
                let (signature, bindings) = inherited.signature();
                let parameters = signature
                    .parameters
                    .iter()
                    .map(|it| it.substitute(&bindings));
                (
                    [receiver.clone()].into_iter().chain(parameters).collect(),
                    signature.result.substitute(&bindings),
                )
            }
        }
    }

    /// A written test reaches no private member, and leaves the standard streams alone.
    fn is_forbidden(&self) -> bool {
        let (class, member) = (self.declaring(), self.member());
        class.name.starts_with("java.lang.invoke.")
            || (class.platform && member.name.ends_with("etAccessible"))
            || (&*class.name == "java.lang.System" && member.is_field())
    }
}

impl<'a> Extension<'a> {
    pub fn new(
        catalog: Catalog,
        subject: &'a Subject,
        code: &'a Code,
        classes: &'a Classes<'a>,
        index: &'a Index,
    ) -> Self {
        let mut builder = Builder::new(
            catalog,
            Program {
                subject,
                code,
                classes,
                index,
            },
        );
        builder.capacity = MAX_OPERATIONS;
        Self {
            builder,
            members: RefCell::default(),
        }
    }

    pub fn catalog(&self) -> &Catalog {
        &self.builder.catalog
    }

    pub fn classes(&self) -> &'a Classes<'a> {
        self.builder.program.classes
    }

    pub fn subject(&self) -> &'a Subject {
        self.builder.program.subject
    }

    /// Most guesses at a name are wrong, and the index refutes them without asking a worker.
    pub fn has_class(&self, name: &str) -> bool {
        let may_exist = self.builder.program.index.get(name).is_some()
            || name.starts_with("java")
            || name.starts_with("org.w3c.")
            || name.starts_with("org.xml.")
            || self.subject().name == name;
        may_exist && self.classes().get(name).is_some()
    }

    /// The class with a simple name, if the subject deals with just one.
    pub fn only_class_called(&self, simple_name: &str) -> Option<String> {
        let types = self
            .catalog()
            .types
            .iter()
            .filter(|it| it.simple_name == simple_name);
        let mut names = types.filter_map(|it| it.java.class_name());
        let first = names.next()?;
        names.all(|it| it == first).then(|| first.to_string())
    }

    /// Whether a value of this type may be one of the subject's.
    pub fn is_view(&self, ty: &Type) -> bool {
        self.builder.may_be_subject(ty)
    }

    pub fn is_target(&self, id: OperationId) -> bool {
        let operation = &self.catalog()[id];
        let member = &self.catalog().members[operation.member];
        let is_ours = self.subject().contains(&member.owner) || operation.is_declared_in_subject;
        operation.role == Role::Target
            || (matches!(
                operation.kind,
                OperationKind::Method | OperationKind::Constructor
            ) && is_ours)
    }

    /// The constructors, or the static members of one name.
    pub fn statics(&self, owner: &Type, name: &str) -> Vec<Callee> {
        let ancestry = self.classes().ancestry(&owner.erased());
        let searched = ancestry
            .iter()
            .take(if name == "<init>" { 1 } else { usize::MAX });
        let of_class = |class: Rc<Class>| {
            let named = (0..class.members.len()).filter(|&index| {
                class.members[index].name == name && !class.members[index].needs_receiver()
            });
            named
                .map(|it| Callee::Declared(class.clone(), it))
                .collect::<Vec<_>>()
        };
        searched
            .filter_map(|it| self.classes().of(it))
            .flat_map(of_class)
            .filter(|it| self.is_callable(it))
            .collect()
    }

    /// The instance members of one name.
    pub fn members(&self, receiver: &Type, name: &str) -> Vec<Callee> {
        self.members_where(receiver, |it| it.name == name)
    }

    /// The method that a lambda of this type implements.
    pub fn function_of(&self, ty: &Type) -> Option<Callee> {
        let is_interface = self.classes().of(ty)?.access.is_interface();
        let mut required = self.members_where(ty, |it| it.access.is_abstract());
        required
            .pop()
            .filter(|_| is_interface && required.is_empty())
    }

    fn members_where(&self, receiver: &Type, is_wanted: impl Fn(&Member) -> bool) -> Vec<Callee> {
        if !self.classes().can_name(receiver) {
            return Vec::new();
        }
        let mut known = self.members.borrow_mut();
        let all = known
            .entry(receiver.clone())
            .or_insert_with(|| self.classes().instance_members(receiver).into());
        let wanted = all.iter().filter(|it| is_wanted(it.member()));
        wanted
            .map(|it| Callee::Inherited(receiver.clone(), it.clone()))
            .filter(|it| self.is_callable(it))
            .collect()
    }

    fn is_callable(&self, callee: &Callee) -> bool {
        self.classes()
            .may_access(callee.declaring(), callee.member().access)
            && !callee.is_forbidden()
    }

    pub fn type_id(&mut self, ty: &Type) -> Option<TypeId> {
        (*ty != Type::Void && !ty.is_wildcard() && self.builder.is_usable(ty))
            .then(|| self.builder.intern(ty))
    }

    /// A member with some of its variables given. The others are `Object` where that is within bounds.
    pub fn operation(&mut self, callee: &Callee, given: Bindings) -> Option<OperationId> {
        match callee {
            Callee::Declared(class, _) => members::add_declared_with(
                &mut self.builder,
                class,
                callee.member(),
                given,
                None,
                OBJECT,
                (Role::Auxiliary, DEPTH),
            ),
            Callee::Inherited(receiver, inherited) => members::add_inherited_with(
                &mut self.builder,
                receiver,
                inherited,
                given,
                OBJECT,
                (Role::Auxiliary, DEPTH),
            ),
        }
    }

    /// The assignment of the field that an operation reads, if a test may assign it.
    pub fn write(&self, read: OperationId) -> Option<OperationId> {
        let (catalog, read) = (self.catalog(), &self.catalog()[read]);
        catalog.operation_ids().find(|&id| {
            let it = &catalog[id];
            matches!(it.kind, OperationKind::Write)
                && it.name == read.name
                && it.inputs[..1] == read.inputs[..]
        })
    }

    pub fn array(&mut self, ty: &Type) -> Option<OperationId> {
        let (id, Type::Array(element)) = (self.type_id(ty)?, ty) else {
            return None;
        };
        makers::add_array(&mut self.builder, id, element, DEPTH)
    }

    pub fn class_literal(&mut self, ty: &Type) -> Option<OperationId> {
        makers::add_class_literal(&mut self.builder, &ty.erased())
    }

    pub fn recipe(&mut self, name: &str) -> Option<OperationId> {
        let mut classes = makers::RECIPES
            .iter()
            .filter_map(|it| self.classes().get(it));
        let callee = classes.find_map(|class| {
            Some(Callee::Declared(
                class.clone(),
                class.members.iter().position(|it| it.name == name)?,
            ))
        })?;
        self.operation(&callee, Bindings::new())
    }

    pub fn stub(&mut self, ty: &Type) -> Option<OperationId> {
        let class = self.classes().of(ty)?;
        stubs::add_stubs(&mut self.builder, &class, ty, false, DEPTH)
    }

    pub fn cast(&mut self, from: &Type, to: &Type) -> Option<OperationId> {
        let source = self
            .classes()
            .source_type(to)
            .filter(|_| from.is_reference() && to.is_reference())?;
        let operation = Operation::plain(
            OperationKind::Cast,
            Some(source),
            vec![self.type_id(from)?],
            self.type_id(to)?,
        );
        self.add_syntax(operation, "cast", to)
    }

    pub fn element(&mut self, array: &Type) -> Option<OperationId> {
        let Type::Array(element) = array else {
            return None;
        };
        let inputs = vec![
            self.type_id(array)?,
            self.type_id(&Type::Primitive(Primitive::Int))?,
        ];
        let operation =
            Operation::plain(OperationKind::Element, None, inputs, self.type_id(element)?);
        self.add_syntax(operation, "element", array)
    }

    fn add_syntax(
        &mut self,
        operation: Operation,
        kind: &'static str,
        ty: &Type,
    ) -> Option<OperationId> {
        let operation = Operation {
            role: Role::Auxiliary,
            ..operation
        };
        self.builder.add(
            operation,
            LinkedMember::plain(kind, OBJECT, "", &ty.descriptor()),
            DEPTH,
        )
    }

    /// Links the catalog anew, so that the search can vary the operations that seeds use.
    pub fn finish(mut self, used: impl Iterator<Item = OperationId>) -> Catalog {
        self.builder.capacity = self.catalog().operations.len() + MAX_SUPPORT;
        for id in used {
            let operation = &self.catalog()[id];
            let is_library = matches!(
                operation.kind,
                OperationKind::Method | OperationKind::Constructor | OperationKind::Read { .. }
            ) && !self.catalog().members[operation.member].is_guarded;
            let (role, depth) = match self.is_target(id) {
                true => (Role::Target, 1),
                false if is_library => (Role::Maker, DEPTH),
                false => (Role::Auxiliary, DEPTH),
            };
            self.builder.assign_role(id, role, depth);
        }
        super::resolve::finish(self.builder)
    }
}
