//! What the subject's code expects of a mocked method: which types, exceptions, repeated answers
//! and calls back.

use serde_json::{Value as Json, json};

use crate::catalog::resolve::builder::Builder;
use crate::catalog::resolve::program::Program;
use crate::catalog::{Callback, Throws, TypeId};
use crate::java::signature::Signature;
use crate::java::types::{Bindings, OBJECT, Type};
use crate::java::{signature, types};
use crate::subject::class::Member;
use crate::subject::code::MethodId;
use crate::subject::wiring::ExpectationKind;

const MAX_FAILURES: usize = 3;
const MAX_SELECTORS: usize = 6;
const MAX_CALLBACK_PARAMETERS: usize = 3;

/// A method of a mocked class, as one or more calls in the subject use it.
pub(super) struct CalledMethod<'a> {
    pub member: &'a Member,
    pub signature: &'a Signature,
    pub bindings: Bindings,
    pub descriptors: &'a [String],
    pub is_overloaded: bool,
    pub callers: Vec<MethodId>,
}

/// The types in the callers' expectations of one kind, such as the exceptions that they catch.
pub(super) fn expected_types(
    program: Program,
    called: &CalledMethod,
    kind: ExpectationKind,
) -> Vec<Type> {
    let expectations = called
        .callers
        .iter()
        .flat_map(|&it| &program.code.methods[it].expectations);
    let mut found = Vec::new();
    for expectation in expectations.filter(|it| it.kind == kind && it.callee == called.member.name)
    {
        found.extend(signature::field(&expectation.descriptor).filter(|it| !found.contains(it)));
    }
    found
}

/// For a method such as `<T> T find(Class<T>, Object)`: the position of the class, and each
/// literal that is passed there.
pub(super) fn find_selectors(program: Program, called: &CalledMethod) -> Vec<(usize, Type)> {
    let is_token =
        |ty: &Type| ty.is("java.lang.Class") && ty.substitute(&called.bindings).has_variables();
    let Some(position) = called.signature.parameters.iter().position(is_token) else {
        return Vec::new();
    };
    let literals = expected_types(program, called, ExpectationKind::Literal).into_iter();
    let named = literals.filter(|it| it.class_name().is_some() && program.classes.can_name(it));
    named.take(MAX_SELECTORS).map(|it| (position, it)).collect()
}

/// Binds a generic method's variables as its callers seem to.
pub(super) fn bind_as_called(
    program: Program,
    called: &CalledMethod,
    selector: Option<&(usize, Type)>,
) -> Bindings {
    let classes = program.classes;
    let (signature, mut bindings) = (called.signature, called.bindings.clone());
    if let Some((position, literal)) = selector {
        let class = Type::Class("java.lang.Class".into(), vec![literal.clone()]);
        classes.unify(&signature.parameters[*position], &class, &mut bindings);
    }
    for variable in &signature.variables {
        if types::bound(&bindings, &variable.name).is_some() {
            continue;
        }
        let limit = variable.bounds[0].substitute(&bindings);
        let limit = if limit.has_variables() {
            limit.erased()
        } else {
            limit
        };
        let is_result = signature.result == Type::Variable(variable.name.clone());
        let cast = expected_types(program, called, ExpectationKind::Cast)
            .into_iter()
            .find(|it| is_result && limit.is(OBJECT) && classes.can_name(it));
        bindings.push((variable.name.clone(), cast.unwrap_or(limit)));
    }
    bindings
}

/// The exceptions that the subject catches around a call, of those that it may throw.
pub(super) fn caught_exceptions(builder: &mut Builder, called: &CalledMethod) -> Vec<TypeId> {
    let mut caught = expected_types(builder.program, called, ExpectationKind::Caught);
    caught.extend(expected_by_outer_callers(
        builder,
        called,
        ExpectationKind::Caught,
    ));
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
        let is_allowed = builder.program.throws_for(&ty) == Throws::Nothing
            || called
                .member
                .erased
                .throws
                .iter()
                .any(|it| builder.program.classes.is_assignable(&ty, it));
        if let Some(id) = builder
            .program
            .concrete(&ty)
            .filter(|_| is_allowed)
            .and_then(|it| builder.nameable(&it))
            && !found.contains(&id)
        {
            found.push(id);
        }
    }
    found.truncate(MAX_FAILURES);
    found
}

/// The same for the calls that lead to this one through other methods of the subject.
fn expected_by_outer_callers(
    builder: &Builder,
    called: &CalledMethod,
    kind: ExpectationKind,
) -> Vec<Type> {
    let code = builder.program.code;
    let (methods, usage) = (&code.methods, &builder.catalog.build_state.usage);
    let leading = usage.leading_to(&called.callers);
    let expectations = leading.iter().flat_map(|&it| &methods[it].expectations);
    expectations
        .filter(|it| it.kind == kind && leading.iter().any(|&id| methods[id].name == it.callee))
        .filter_map(|it| signature::field(&it.descriptor))
        .collect()
}

/// Whether one call of the subject may ask several times, and rightly get another answer.
pub(super) fn is_repeated(builder: &Builder, called: &CalledMethod) -> bool {
    let usage = &builder.catalog.build_state.usage;
    let has_two_ways = |&outer: &MethodId| {
        let reached = called
            .callers
            .iter()
            .filter(|&&it| usage.leads_to(outer, &[it]));
        reached.count() > 1
    };
    !expected_types(builder.program, called, ExpectationKind::Repeated).is_empty()
        || (!called.signature.parameters.is_empty()
            && (usage.live.iter().any(has_two_ways)
                || !expected_by_outer_callers(builder, called, ExpectationKind::Repeated)
                    .is_empty()))
}

/// The first parameter that takes a function of the caller's, and how the agent calls that.
pub(super) fn find_callback(
    builder: &mut Builder,
    called: &CalledMethod,
    parameters: &[Type],
) -> Option<(Callback, Json)> {
    let classes = builder.program.classes;
    let passed = expected_types(builder.program, called, ExpectationKind::Function);
    let is_passed = |ty: &Type| passed.iter().any(|it| it.class_name() == ty.class_name());
    let position = parameters
        .iter()
        .position(|it| is_passed(it) && builder.program.is_functional(it))?;
    let declared = &called.signature.parameters[position];
    let ty = classes.without_wildcards(&parameters[position])?;
    let members = classes.instance_members(&ty);
    let function = members.iter().find(|it| it.member().access.is_abstract())?;
    let (member, (signature, bindings)) = (function.member(), function.signature());
    if !signature.variables.is_empty() || signature.parameters.len() > MAX_CALLBACK_PARAMETERS {
        return None;
    }
    let taken = signature.parameters.iter();
    let is_handed_on = |it: &Type| *it.without_wildcard() == called.signature.result;
    let callback = Callback {
        position,
        ty: builder.nameable(&ty)?,
        name: member.name.clone(),
        parameters: taken
            .map(|it| builder.nameable(&it.substitute(&bindings)))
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
