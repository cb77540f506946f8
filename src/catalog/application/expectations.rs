//! What the subject's code expects of a mocked method: which types, exceptions, repeated answers
//! and calls back.

use serde_json::{Value as Json, json};

use super::Callback;
use crate::catalog::resolver::Resolver;
use crate::catalog::{Throws, TypeId};
use crate::java::signature::{self, Signature};
use crate::java::types::{Bindings, OBJECT, Type, bound};
use crate::subject::class::Member;
use crate::subject::code::MethodId;
use crate::subject::wiring::Way;

const MAX_FAILURES: usize = 3;
const MAX_SELECTORS: usize = 6;
const MAX_CALLBACK_PARAMETERS: usize = 3;

/// A method of a mocked class, as one or more calls in the subject use it.
pub(super) struct Called<'a> {
    pub member: &'a Member,
    pub signature: &'a Signature,
    pub bindings: Bindings,
    pub descriptors: &'a [String],
    pub is_overloaded: bool,
    pub callers: Vec<MethodId>,
}

impl Resolver<'_> {
    /// The types that the callers expect of a call in some way.
    pub(super) fn expected(&self, called: &Called, way: Way) -> Vec<Type> {
        let expectations = called
            .callers
            .iter()
            .flat_map(|&it| &self.code.methods[it].expectations);
        let mut found = Vec::new();
        for expectation in
            expectations.filter(|it| it.way == way && it.callee == called.member.name)
        {
            found
                .extend(signature::field(&expectation.descriptor).filter(|it| !found.contains(it)));
        }
        found
    }

    /// For a method such as `<T> T find(Class<T>, Object)`: the position of the class, and each
    /// literal that is passed there.
    pub(super) fn selectors(&self, called: &Called) -> Vec<(usize, Type)> {
        let is_token =
            |ty: &Type| ty.is("java.lang.Class") && ty.substitute(&called.bindings).has_variables();
        let Some(position) = called.signature.parameters.iter().position(is_token) else {
            return Vec::new();
        };
        let literals = self.expected(called, Way::Literal).into_iter();
        let named = literals.filter(|it| it.class_name().is_some() && self.classes.can_name(it));
        named.take(MAX_SELECTORS).map(|it| (position, it)).collect()
    }

    /// Binds a generic method's variables as its callers seem to.
    pub(super) fn bind_as_called(
        &self,
        called: &Called,
        selector: Option<&(usize, Type)>,
    ) -> Bindings {
        let (signature, mut bindings) = (called.signature, called.bindings.clone());
        if let Some((position, literal)) = selector {
            let class = Type::Class("java.lang.Class".into(), vec![literal.clone()]);
            self.classes
                .unify(&signature.parameters[*position], &class, &mut bindings);
        }
        for variable in &signature.variables {
            if bound(&bindings, &variable.name).is_some() {
                continue;
            }
            let limit = variable.bounds[0].substitute(&bindings);
            let limit = if limit.has_variables() {
                limit.erased()
            } else {
                limit
            };
            let is_result = signature.result == Type::Variable(variable.name.clone());
            let cast = self
                .expected(called, Way::Cast)
                .into_iter()
                .find(|it| is_result && limit.is(OBJECT) && self.classes.can_name(it));
            bindings.push((variable.name.clone(), cast.unwrap_or(limit)));
        }
        bindings
    }

    /// The exceptions that the subject catches around a call, of those that it may throw.
    pub(super) fn failures(&mut self, called: &Called) -> Vec<TypeId> {
        let mut caught = self.expected(called, Way::Caught);
        caught.extend(self.expected_on_the_way(called, Way::Caught));
        let mut found = Vec::new();
        for ty in caught {
            let is_general = ["Throwable", "Exception"]
                .iter()
                .any(|it| ty.is(&format!("java.lang.{it}")));
            let ty = if is_general {
                Type::named("java.lang.RuntimeException")
            } else {
                ty
            };
            let is_allowed = self.declaration_for(&ty) == Throws::Nothing
                || called
                    .member
                    .erased
                    .throws
                    .iter()
                    .any(|it| self.classes.is_assignable(&ty, it));
            if let Some(id) = self
                .concrete(&ty)
                .filter(|_| is_allowed)
                .and_then(|it| self.nameable(&it))
                && !found.contains(&id)
            {
                found.push(id);
            }
        }
        found.truncate(MAX_FAILURES);
        found
    }

    /// The types of what any method expects, in some way, of a call that leads to this one.
    fn expected_on_the_way(&self, called: &Called, way: Way) -> Vec<Type> {
        let (methods, usage) = (&self.code.methods, &self.catalog.ledger.usage);
        let leading = usage.leading_to(&called.callers);
        let expectations = leading.iter().flat_map(|&it| &methods[it].expectations);
        expectations
            .filter(|it| it.way == way && leading.iter().any(|&id| methods[id].name == it.callee))
            .filter_map(|it| signature::field(&it.descriptor))
            .collect()
    }

    /// Whether one call of the subject may ask several times, and rightly get another answer.
    pub(super) fn is_repeated(&self, called: &Called) -> bool {
        let usage = &self.catalog.ledger.usage;
        let has_two_ways = |&outer: &MethodId| {
            let reached = called
                .callers
                .iter()
                .filter(|&&it| usage.leads_to(outer, &[it]));
            reached.count() > 1
        };
        !self.expected(called, Way::Repeated).is_empty()
            || (!called.signature.parameters.is_empty()
                && (usage.live.iter().any(has_two_ways)
                    || !self.expected_on_the_way(called, Way::Repeated).is_empty()))
    }

    /// The first parameter that takes a function of the caller's, and how the agent calls that.
    pub(super) fn callback(
        &mut self,
        called: &Called,
        parameters: &[Type],
    ) -> Option<(Callback, Json)> {
        let passed = self.expected(called, Way::Function);
        let is_passed = |ty: &Type| passed.iter().any(|it| it.class_name() == ty.class_name());
        let position = parameters
            .iter()
            .position(|it| is_passed(it) && self.is_functional(it))?;
        let declared = &called.signature.parameters[position];
        let ty = self.classes.without_wildcards(&parameters[position])?;
        let members = self.classes.instance_members(&ty);
        let function = members.iter().find(|it| it.member().access.is_abstract())?;
        let (member, (signature, bindings)) = (function.member(), function.signature());
        if !signature.variables.is_empty() || signature.parameters.len() > MAX_CALLBACK_PARAMETERS {
            return None;
        }
        let taken = signature.parameters.iter();
        let is_handed_on = |it: &Type| *it.without_wildcard() == called.signature.result;
        let callback = Callback {
            position,
            ty: self.nameable(&ty)?,
            name: member.name.clone(),
            parameters: taken
                .map(|it| self.nameable(&it.substitute(&bindings)))
                .collect::<Option<_>>()?,
            gives_result: matches!(called.signature.result, Type::Variable(_))
                && matches!(signature.result, Type::Variable(_))
                && declared.arguments().last().is_some_and(is_handed_on),
        };
        let plan = json!({
            "at": position,
            "owner": &*function.class.name,
            "name": member.name,
            "descriptor": member.descriptor,
            "gives_result": callback.gives_result,
        });
        Some((callback, plan))
    }
}
