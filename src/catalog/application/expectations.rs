//! What the subject's code expects of a mocked method: which types, exceptions, repeated answers
//! and calls back.

use serde_json::{Value as Json, json};

use crate::catalog::resolve::builder::Builder;
use crate::catalog::resolve::program::Program;
use crate::catalog::{Callback, Throws, TypeId};
use crate::java::signature::Signature;
use crate::java::types::{Bindings, OBJECT, Primitive, STRING, Type};
use crate::java::{signature, types};
use crate::subject::class::{Member, is_local};
use crate::subject::classes::Inherited;
use crate::subject::code::MethodId;
use crate::subject::wiring::{Expectation, ExpectationKind, Key};

const MAX_FAILURES: usize = 3;
const MAX_TOKENS: usize = 6;
const MAX_KEYS: usize = 40;
const MAX_LISTENER_METHODS: usize = 6;
const MAX_CALLBACK_PARAMETERS: usize = 3;

/// A method of a mocked class, as one or more calls in the subject use it.
#[derive(Clone)]
pub(super) struct CalledMethod<'a> {
    pub member: &'a Member,
    pub signature: &'a Signature,
    pub bindings: Bindings,
    pub descriptors: &'a [String],
    /// The other methods of its name that a call with as many arguments could mean.
    pub overloads: Vec<&'a Member>,
    pub callers: Vec<MethodId>,
    /// Only the calls that pass this class literal at this position are meant.
    pub token: Option<(usize, Type)>,
    /// Only the calls with this key are meant or, if there is none, those with no key.
    pub is_split_by_key: bool,
    pub key: Option<Key>,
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
    let is_meant = |it: &&Expectation| {
        it.callee == called.member.name && (!called.is_split_by_key || it.key == called.key)
    };
    for expectation in expectations.filter(|it| it.kind == kind).filter(is_meant) {
        found.extend(signature::field(&expectation.descriptor).filter(|it| !found.contains(it)));
    }
    found
}

/// The type to which the readers of a key cast what they get, or else the declared one.
pub(super) fn type_under_key(
    program: Program,
    readers: &[MethodId],
    key: &str,
    declared: Type,
) -> Type {
    let key = Some(Key::Text(key.into()));
    let expectations = readers
        .iter()
        .flat_map(|&it| &program.code.methods[it].expectations);
    let casts = expectations.filter(|it| it.kind == ExpectationKind::Cast && it.key == key);
    let mut types = casts.filter_map(|it| signature::field(&it.descriptor));
    types
        .find(|it| program.classes.is_assignable(it, &declared))
        .unwrap_or(declared)
}

/// Tells a method's calls apart by their constant arguments, so that each kind has its own answers.
pub(super) fn split<'a>(
    builder: &Builder,
    mocked: &Type,
    called: CalledMethod<'a>,
) -> Vec<CalledMethod<'a>> {
    let by_token = split_by_token(builder.program, &called);
    if !by_token.is_empty() {
        return by_token;
    }
    let Program { code, classes, .. } = builder.program;
    let erased = &called.member.erased;
    if erased.result == Type::Void
        || (!erased.result.is(OBJECT) && classes.is_assignable(mocked, &erased.result))
    {
        return vec![called];
    }
    let fits = |key: &Key| match (key, erased.parameters.first()) {
        (Key::Text(_), Some(first)) => first.is(STRING) || first.is(OBJECT),
        (Key::Number(_), first) => first == Some(&Type::Primitive(Primitive::Int)),
        (_, None) => false,
    };
    let keys = builder.catalog.build_state.usage.keys(
        code,
        &classes.ancestry(mocked),
        &called.member.name,
    );
    // The calls with no key sort first, and must be tried last.
    let parts = keys
        .into_iter()
        .take(MAX_KEYS)
        .rev()
        .filter_map(|(key, mut callers)| {
            callers.retain(|it| called.callers.contains(it));
            (key.as_ref().is_none_or(fits) && !callers.is_empty()).then(|| CalledMethod {
                is_split_by_key: true,
                key,
                callers,
                ..called.clone()
            })
        });
    let parts: Vec<_> = parts.collect();
    if parts.is_empty() {
        vec![called]
    } else {
        parts
    }
}

/// For a method such as `<T> T find(Class<T>, Object)`, gives one for each literal that is passed.
fn split_by_token<'a>(program: Program, called: &CalledMethod<'a>) -> Vec<CalledMethod<'a>> {
    let is_token =
        |ty: &Type| ty.is("java.lang.Class") && ty.substitute(&called.bindings).has_variables();
    let Some(position) = called.signature.parameters.iter().position(is_token) else {
        return Vec::new();
    };
    let literals = expected_types(program, called, ExpectationKind::Literal).into_iter();
    let named = literals.filter(|it| it.class_name().is_some() && program.classes.can_name(it));
    named
        .take(MAX_TOKENS)
        .map(|it| CalledMethod {
            token: Some((position, it)),
            ..called.clone()
        })
        .collect()
}

/// Binds a generic method's variables as its callers seem to.
pub(super) fn bind_as_called(program: Program, called: &CalledMethod) -> Bindings {
    let classes = program.classes;
    let (signature, mut bindings) = (called.signature, called.bindings.clone());
    if let Some((position, literal)) = &called.token {
        let class = Type::Class("java.lang.Class".into(), vec![literal.clone()]);
        classes.unify(&signature.parameters[*position], &class, &mut bindings);
    }
    let mut guessed = bindings.clone();
    for cast in expected_types(program, called, ExpectationKind::Cast)
        .iter()
        .filter(|it| !it.has_variables())
    {
        classes.unify(&signature.result, cast, &mut guessed);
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
        let is_in_result = signature
            .result
            .any(&|it| *it == Type::Variable(variable.name.clone()));
        let produced = expected_types(program, called, ExpectationKind::Produced).into_iter();
        let guess = (types::bound(&guessed, &variable.name).cloned().into_iter())
            .chain(produced.filter(|_| is_in_result))
            .find(|it| !it.is(OBJECT) && classes.is_assignable(it, &limit) && classes.can_name(it));
        bindings.push((variable.name.clone(), guess.unwrap_or(limit)));
    }
    bindings
}

/// The narrower types that callers take a result to be, as when they cast it or it is a raw list.
/// Each comes with those callers.
pub(super) fn narrower_results(
    program: Program,
    called: &CalledMethod,
    result: &Type,
) -> Vec<(Type, Vec<MethodId>)> {
    let classes = program.classes;
    let is_raw = classes.of(result).is_some_and(|it| it.variables.len() == 1)
        && result.arguments().is_empty();
    let narrowed = |cast: Type| match (result, cast.arguments()) {
        (Type::Class(name, _), [element]) if is_raw => Some(Type::Class(
            name.clone(),
            vec![element.without_wildcard().clone()],
        )),
        _ => (cast.class_name() != result.class_name() && classes.is_assignable(&cast, result))
            .then_some(cast),
    };
    let mut found: Vec<(Type, Vec<MethodId>)> = Vec::new();
    for &caller in &called.callers {
        let own = CalledMethod {
            callers: vec![caller],
            ..called.clone()
        };
        let mut types: Vec<_> = expected_types(program, &own, ExpectationKind::Cast)
            .into_iter()
            .filter_map(narrowed)
            .collect();
        // A generic type is followed by the cast to its erasure.
        types.dedup_by(|erased, generic| *erased == generic.erased());
        for ty in types
            .into_iter()
            .filter(|it| !it.has_variables() && classes.can_name(it))
        {
            match found.iter_mut().find(|it| it.0 == ty) {
                Some((_, callers)) => callers.push(caller),
                None => found.push((ty, vec![caller])),
            }
        }
    }
    found.truncate(MAX_TOKENS);
    found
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
            && called.key.is_none()
            && (usage.live.iter().any(has_two_ways)
                || !expected_by_outer_callers(builder, called, ExpectationKind::Repeated)
                    .is_empty()))
}

/// The function that the subject passes, or each method of its listener, and how the agent calls it.
pub(super) fn find_callbacks(
    builder: &mut Builder,
    called: &CalledMethod,
    parameters: &[Type],
) -> Vec<(Callback, Json)> {
    let classes = builder.program.classes;
    let passed = expected_types(builder.program, called, ExpectationKind::Function);
    let mut found = Vec::new();
    for (position, parameter) in parameters.iter().enumerate() {
        let is_passed = passed
            .iter()
            .any(|it| it.class_name() == parameter.class_name());
        let Some(ty) = classes.without_wildcards(parameter).filter(|_| is_passed) else {
            continue;
        };
        let mut functions = classes.instance_members(&ty);
        let is_functional = builder.program.is_functional(&ty);
        functions.retain(|function| {
            let member = function.member();
            member.access.is_public()
                && ((is_functional && member.access.is_abstract())
                    || is_in_anonymous_class(builder.program, member, &ty))
        });
        for function in functions.iter().take(MAX_LISTENER_METHODS) {
            found.extend(describe_callback(builder, called, position, &ty, function));
        }
    }
    found
}

/// Whether an anonymous class of the subject's implements a method of the type.
fn is_in_anonymous_class(program: Program, member: &Member, ty: &Type) -> bool {
    program.code.methods.iter().any(|method| {
        method.in_subject
            && method.name == member.name
            && is_local(&method.class)
            && ty
                .class_name()
                .is_some_and(|it| program.classes.is_subclass(&method.class, it))
    })
}

fn describe_callback(
    builder: &mut Builder,
    called: &CalledMethod,
    position: usize,
    ty: &Type,
    function: &Inherited,
) -> Option<(Callback, Json)> {
    let (member, (signature, bindings)) = (function.member(), function.signature());
    if !signature.variables.is_empty()
        || signature.parameters.len() > MAX_CALLBACK_PARAMETERS
        || member.is_field()
    {
        return None;
    }
    let given = called.signature.parameters[position]
        .arguments()
        .last()
        .map(Type::without_wildcard);
    let given = given.filter(|it| {
        matches!(
            (it, &signature.result),
            (Type::Variable(_), Type::Variable(_))
        )
    });
    let result = &called.signature.result;
    let gives_list =
        result.is("java.util.List") && given.is_some() && result.arguments().first() == given;
    let taken = signature.parameters.iter();
    let callback = Callback {
        position,
        ty: builder.nameable(ty)?,
        name: member.name.clone(),
        parameters: taken
            .map(|it| builder.nameable(&it.substitute(&bindings)))
            .collect::<Option<_>>()?,
        gives_result: gives_list || given == Some(result),
        gives_list,
    };
    let plan = json!({
        "at": position,
        "owner": &*function.class.name,
        "name": member.name,
        "descriptor": member.descriptor,
        "gives_result": callback.gives_result,
        "gives_list": gives_list,
    });
    Some((callback, plan))
}
