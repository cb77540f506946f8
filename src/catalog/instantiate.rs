//! Turns one declared member into an operation, by binding its type variables.

use super::resolver::Resolver;
use super::{Kind, Member, Operation, OperationId, Role, Throws, TypeId};
use crate::java::signature::Signature;
use crate::java::source::SourceType;
use crate::java::types::{Bindings, Type, bound};
use crate::subject::class::{self, Class};
use crate::subject::classes::{Inherited, is_identifier};

/// Inputs are counted in one byte, and a test has room for few calls this wide.
const MAX_PARAMETERS: usize = 40;

impl Operation {
    /// An operation with no receiver, generics, overloads or exceptions.
    pub(super) fn plain(
        kind: Kind,
        owner_type: Option<SourceType>,
        inputs: Vec<TypeId>,
        result: TypeId,
    ) -> Self {
        Self {
            kind,
            member: 0,
            name: String::new(),
            owner: String::new(),
            owner_type,
            has_receiver: false,
            inputs,
            optional_inputs: Vec::new(),
            stand_ins: Vec::new(),
            scripted_methods: Vec::new(),
            legacy: Default::default(),
            result,
            type_arguments: Vec::new(),
            is_varargs: false,
            rivals: Vec::new(),
            throws: Throws::Nothing,
            role: Role::Maker,
            is_declared_in_subject: false,
            is_internal: false,
            is_public: true,
            height: None,
            kotlin: None,
        }
    }

    /// The assignment of the field that this operation reads.
    pub(super) fn assignment(&self) -> Self {
        Self {
            name: self.name.clone(),
            has_receiver: true,
            role: self.role.min(Role::Modifier),
            is_public: self.is_public,
            ..Self::plain(
                Kind::Write,
                None,
                vec![self.inputs[0], self.result],
                TypeId::VOID,
            )
        }
    }
}

impl Member {
    pub(super) fn plain(kind: &'static str, owner: &str, name: &str, descriptor: &str) -> Self {
        Self {
            kind,
            owner: owner.into(),
            name: name.into(),
            descriptor: descriptor.into(),
            has_receiver: false,
            on_interface: false,
            is_guarded: false,
            slots: Vec::new(),
            plan: serde_json::Value::Null,
            kotlin: Default::default(),
        }
    }
}

/// A member whose variables are all bound.
pub(super) struct Bound<'a> {
    /// The class that the call names, which may have inherited the member.
    pub owner: &'a Class,
    pub declaring: &'a Class,
    pub member: &'a class::Member,
    pub signature: &'a Signature,
    pub bindings: Bindings,
    pub receiver: Option<Type>,
    pub result: Type,
}

impl Resolver<'_> {
    /// Adds a member of a class whose own variables are still open. If a result is `wanted`, they
    /// are bound to fit it, and the member is left out if they cannot be.
    pub(super) fn add_unbound(
        &mut self,
        class: &Class,
        member: &class::Member,
        wanted: Option<&Type>,
        flavour: &str,
        role: Role,
        depth: usize,
    ) -> Option<OperationId> {
        self.add_declared(
            class,
            member,
            Bindings::new(),
            wanted,
            flavour,
            (role, depth),
        )
    }

    /// The same, with some variables already bound.
    pub(super) fn add_declared(
        &mut self,
        class: &Class,
        member: &class::Member,
        mut bindings: Bindings,
        wanted: Option<&Type>,
        flavour: &str,
        (role, depth): (Role, usize),
    ) -> Option<OperationId> {
        if member.is_constructor() && (class.access.is_abstract() || class.access.is_enum()) {
            return None;
        }
        let signature = &member.generic;
        let result = if member.is_constructor() {
            class.own_type()
        } else {
            signature.result.clone()
        };
        let class_variables = if member.access.is_static() {
            &[][..]
        } else {
            &class.variables
        };
        if let Some(wanted) = wanted {
            self.classes.unify(&result, wanted, &mut bindings);
        }
        if !self.bind_rest(
            &[class_variables, &signature.variables].concat(),
            &mut bindings,
            flavour,
        ) {
            return None;
        }
        let result = result.substitute(&bindings);
        if wanted.is_some_and(|wanted| !self.classes.is_assignable(&result, wanted)) {
            return None;
        }
        let receiver = match class.enclosing() {
            Some(outer) if member.is_constructor() => Some(self.classes.get(outer)?.own_type()),
            _ => member.needs_receiver().then(|| class.own_type()),
        };
        let receiver = receiver.map(|ty| ty.substitute(&bindings));
        self.add_bound(
            Bound {
                owner: class,
                declaring: class,
                member,
                signature,
                bindings,
                receiver,
                result,
            },
            role,
            depth,
        )
    }

    /// Adds an instance member of a known type.
    pub(super) fn add_inherited(
        &mut self,
        receiver: &Type,
        inherited: &Inherited,
        flavour: &str,
        role: Role,
        depth: usize,
    ) -> Option<OperationId> {
        self.add_inherited_with(receiver, inherited, Bindings::new(), flavour, (role, depth))
    }

    /// The same, with some of the member's own variables already bound.
    pub(super) fn add_inherited_with(
        &mut self,
        receiver: &Type,
        inherited: &Inherited,
        given: Bindings,
        flavour: &str,
        (role, depth): (Role, usize),
    ) -> Option<OperationId> {
        let member = inherited.member();
        let (signature, mut bindings) = inherited.signature();
        bindings.extend(given);
        if !self.bind_rest(&signature.variables, &mut bindings, flavour) {
            return None;
        }
        let mut result = signature.result.substitute(&bindings);
        if !self.classes.is_assignable(&result, &member.erased.result) {
            // A wildcard is still within the bound that its variable was declared with.
            result = member.erased.result.clone();
        }
        let owner = self.classes.of(receiver)?;
        let receiver = Some(receiver.clone());
        let bound = Bound {
            owner: &owner,
            declaring: &inherited.class,
            member,
            signature,
            bindings,
            receiver,
            result,
        };
        self.add_bound(bound, role, depth)
    }

    fn add_bound(&mut self, it: Bound, role: Role, depth: usize) -> Option<OperationId> {
        let member = it.member;
        if !self.classes.may_access(it.declaring, member.access)
            || !(member.is_constructor() || member.kotlin.is_some() || is_identifier(&member.name))
            || it.signature.parameters.len() > MAX_PARAMETERS
            || self.subject.rules.forbids(&it.declaring.name, &member.name)
            || (role != Role::Quoted && self.is_wired(member, &it.owner.name))
        {
            return None;
        }
        let owner = match member.recipe {
            Some(_) => None,
            None => Some(self.classes.source_name(&it.owner.name)?.into()),
        };
        let mut inputs: Vec<Type> = it.receiver.iter().cloned().collect();
        for parameter in &it.signature.parameters {
            inputs.push(parameter_type(parameter, &it.bindings)?);
        }
        let needed = inputs
            .iter()
            .chain([&it.result])
            .chain(&member.erased.throws);
        if !needed.into_iter().all(|ty| self.is_usable(ty))
            || !member
                .erased
                .parameters
                .iter()
                .all(|ty| self.can_cast_to(ty))
        {
            return None;
        }
        let (kind, link) = match &member.recipe {
            Some(recipe) => (Kind::Recipe(recipe.clone()), "method"),
            None if member.is_constructor() => (Kind::Constructor, "constructor"),
            None if member.is_field() => (
                Kind::Read {
                    is_constant: member.access.is_static() && member.access.is_final(),
                },
                "read",
            ),
            None => (Kind::Method, "method"),
        };
        let variables = it.signature.variables.iter();
        let arguments: Vec<_> = variables
            .filter_map(|variable| bound(&it.bindings, &variable.name).cloned())
            .collect();
        let inputs = inputs.iter().map(|ty| self.intern(ty)).collect();
        let is_public = member.access.is_public() && it.owner.access.is_public();
        let operation = Operation {
            name: member.name.clone(),
            has_receiver: it.receiver.is_some(),
            type_arguments: arguments.iter().map(|ty| self.intern(ty)).collect(),
            is_varargs: !member.is_field() && member.access.is_varargs(),
            rivals: if role == Role::Inspector || self.is_kotlin() {
                Vec::new()
            } else {
                self.rivals(it.owner, member)
            },
            throws: self.throws(member),
            role,
            is_declared_in_subject: self.subject.contains(&it.declaring.name),
            is_internal: !(self.subject.contains(&it.owner.name) || is_public),
            is_public,
            ..Operation::plain(kind, owner, inputs, self.intern(&it.result))
        };
        let linked = Member {
            has_receiver: operation.has_receiver,
            on_interface: it.owner.access.is_interface(),
            is_guarded: role == Role::Quoted && it.declaring.platform,
            ..Member::plain(
                link,
                &it.owner.name,
                member.linked_name(),
                &member.descriptor,
            )
        };
        if self.is_kotlin() {
            return self.add_kotlin(operation, linked, &it, depth);
        }
        if self.is_assignable_field(&it, role) {
            self.add(
                operation.assignment(),
                Member {
                    kind: "write",
                    ..linked.clone()
                },
                depth,
            );
        }
        self.add(operation, linked, depth)
    }

    pub(super) fn is_assignable_field(&self, it: &Bound, role: Role) -> bool {
        let member = it.member;
        member.is_field()
            && member.needs_receiver()
            && !member.access.is_final()
            && role != Role::Inspector
            && !it.signature.result.captures(&it.bindings)
            && self.can_cast_to(&member.erased.result)
    }

    /// Whether bytecode in the test's package may name the class. The JVM sees a private nested
    /// class as package-private.
    fn can_cast_to(&self, ty: &Type) -> bool {
        !ty.any(&|part| {
            self.classes.of(part).is_some_and(|class| {
                !class.access.is_public()
                    && !class.access.is_protected()
                    && class.package() != self.classes.test_package
            })
        })
    }

    pub(super) fn rivals(
        &mut self,
        owner: &Class,
        member: &class::Member,
    ) -> Vec<(Vec<TypeId>, bool)> {
        let ancestry = self.classes.ancestry(&Type::named(&owner.name));
        let searched = if member.is_constructor() {
            &ancestry[..1]
        } else {
            &ancestry
        };
        let mut rivals = Vec::new();
        for class in searched
            .iter()
            .filter_map(|ancestor| self.classes.of(ancestor))
        {
            for other in &class.members {
                if other.name == member.name
                    && !other.is_field()
                    && other.erased.parameters != member.erased.parameters
                {
                    let parameters = other.erased.parameters.iter().map(|ty| self.intern(ty));
                    rivals.push((parameters.collect(), other.access.is_varargs()));
                }
            }
        }
        rivals
    }

    pub(super) fn throws(&self, member: &class::Member) -> Throws {
        member
            .erased
            .throws
            .iter()
            .map(|thrown| self.declaration_for(thrown))
            .max()
            .unwrap_or(Throws::Nothing)
    }

    pub(super) fn declaration_for(&self, thrown: &Type) -> Throws {
        let is = |class| self.classes.as_supertype(thrown, class).is_some();
        if is("java.lang.RuntimeException") || is("java.lang.Error") {
            Throws::Nothing
        } else if is("java.lang.Exception") {
            Throws::Exception
        } else {
            Throws::Throwable
        }
    }
}

/// What may be passed for a parameter. Through a wildcard, only its lower bound is sure to fit.
fn parameter_type(parameter: &Type, bindings: &Bindings) -> Option<Type> {
    if !parameter.captures(bindings) {
        return Some(parameter.substitute(bindings));
    }
    match parameter {
        Type::Variable(name) => match bound(bindings, name)? {
            Type::Super(limit) => Some((**limit).clone()),
            _ => None,
        },
        _ => None,
    }
}
