//! Chains of getters, by which a result or an argument of a mock is checked field by field.

use rustc_hash::FxHashSet;
use serde_json::json;

use super::{real, values};
use crate::catalog::resolve::builder::Builder;
use crate::catalog::resolve::inspectors;
use crate::catalog::resolve::program::Program;
use crate::catalog::{
    Accessor, Getters, Operation, OperationId, OperationKind, Role, Throws, TypeId,
};
use crate::java::signature;
use crate::java::types::Type;
use crate::java::types::{OBJECT, STRING};
use crate::subject::class::package_of;
use crate::subject::classes::{Inherited, is_identifier};
use crate::subject::wiring::{ExpectationKind, Key};

const MAX_LENGTH: usize = 3;
const MAX_CHAINS: usize = 48;
const MAX_CAPTURED: usize = 400;
const MAX_LOOKS_INSIDE: usize = 16;
/// How many classes are tried for an argument that may be of any class, as an event may.
const MAX_KINDS: usize = 4;
/// How many of a list's elements are looked at.
const ELEMENTS: i64 = 2;
/// How many calls of a method have their arguments looked into.
const CAPTURED_CALLS: usize = 2;
/// Getters that take a key, each with the methods that put something under one. Besides these,
/// `getX` reads what `setX` or `addX` wrote.
const KEYED_GETTERS: [(&str, &[&str]); 3] = [
    (
        "get",
        &[
            "put",
            "putIfAbsent",
            "addAttribute",
            "addFlashAttribute",
            "addObject",
        ],
    ),
    ("getFirst", &["add", "set"]),
    ("hasFieldErrors", &["rejectValue"]),
];

#[derive(Clone)]
struct Chain {
    accessors: Vec<Accessor>,
    /// As the agent's `Getters` takes them.
    steps: Vec<i64>,
    throws: Throws,
    result: Type,
    /// How many of the accessors lead to the first container that it looks into.
    container: Option<usize>,
}

/// Adds chains of getters as the inspectors of a type. Returns true if it needs no others.
pub(in crate::catalog) fn add_getters(builder: &mut Builder, id: TypeId) -> bool {
    let Program { code, classes, .. } = builder.program;
    let ty = builder.catalog[id].java.clone();
    let is_platform = classes.of(&ty).is_none_or(|it| it.platform);
    if !builder.catalog.policy.inspects_result_fields {
        return false;
    }
    let catalog = &builder.catalog;
    let has_mocks = |it: &OperationId| {
        catalog[*it].result == id && (catalog[*it].is_mock() || Some(*it) == catalog.injection())
    };
    let captures = catalog
        .operation_ids()
        .find(has_mocks)
        .map(|it| add_captures(builder, it));
    let is_result = |it: &Operation| it.role == Role::Target && it.result == id;
    let is_result = builder.catalog.operations.iter().any(is_result);
    if is_platform && !is_holder(builder.program, &ty) && (is_result || captures.is_none()) {
        return false;
    }
    // Nothing looks at a mock, nor at a framework's object that a test only hands over.
    if !is_result && !is_inspected(builder.program, &ty) {
        builder.catalog.types[id.index()].inspectors = captures.unwrap_or_default();
        return true;
    }
    let is_subject = ty.is(&builder.program.subject.name);
    let mut chains = find_chains(builder, &ty);
    // Anything more than a plain getter of the subject might call a mock.
    chains.retain(|chain| {
        let getter = chain.accessors[0].name();
        !is_subject
            || code.methods.iter().any(|method| {
                method.in_subject
                    && method.name == getter
                    && method.calls.is_empty()
                    && method.fields_written.is_empty()
            })
    });
    let mut inspectors: Vec<_> = chains
        .into_iter()
        .filter_map(|it| add_chain(builder, id, it, None, 0))
        .collect();
    inspectors.extend(captures.into_iter().flatten());
    let is_enough = is_subject || !inspectors.is_empty();
    builder.catalog.types[id.index()].inspectors = inspectors;
    is_enough
}

/// Chains that look into the containers which the subject gives or holds. A single getter shows
/// nothing of their elements.
pub(in crate::catalog) fn add_looks_inside(builder: &mut Builder, id: TypeId) -> Vec<OperationId> {
    let (program, ty) = (builder.program, builder.catalog[id].java.clone());
    let is_result = |it: &Operation| it.role == Role::Target && it.result == id;
    let is_shown = ty.is(&program.subject.name) || builder.catalog.operations.iter().any(is_result);
    if program.is_kotlin() || !is_shown || !is_inspected(program, &ty) {
        return Vec::new();
    }
    let looks_inside = |chain: &Chain| match chain.container {
        Some(0) => chain.steps.len() == 2,
        container => container == Some(1),
    };
    let chains = find_chains(builder, &ty).into_iter().filter(looks_inside);
    let added = chains.filter_map(|it| add_chain(builder, id, it, None, 0));
    added.take(MAX_LOOKS_INSIDE).collect()
}

/// Adds chains of getters for each object that the subject hands to a mock.
fn add_captures(builder: &mut Builder, maker: OperationId) -> Vec<OperationId> {
    let Program { code, classes, .. } = builder.program;
    let mut handed = Vec::new();
    let methods = &builder.catalog[maker].scripted_methods;
    for (number, method) in methods.iter().enumerate() {
        let calls = method
            .callers
            .iter()
            .flat_map(|&it| &code.methods[it].calls);
        let made = calls.filter_map(|(owner, name, descriptor)| match name.as_str() {
            "<init>" => Some(Type::named(owner)),
            _ => Some(signature::member(descriptor)?.result)
                .filter(|it| name == "build" || is_project_data(builder.program, it)),
        });
        let is_failure = |ty: &Type| classes.as_supertype(ty, "java.lang.Throwable").is_some();
        let mut seen = FxHashSet::default();
        let made: Vec<_> = made
            .filter(|it| !is_failure(it) && seen.insert(it.clone()))
            .collect();
        for (position, parameter) in method.parameters
            [..method.parameters.len() - usize::from(method.is_varargs)]
            .iter()
            .enumerate()
        {
            let Some(declared) = parameter.map(|it| &builder.catalog[it].java) else {
                continue;
            };
            // A message or a set of parameters that the subject built is checked even if it is a framework's.
            let is_built =
                |ty: &Type| made.contains(ty) && classes.of(ty).is_some_and(|it| it.is_data);
            let is_concrete = |ty: &&Type| is_inspected(builder.program, ty) || is_built(ty);
            let fitting = made
                .iter()
                .filter(|it| *it != declared && classes.is_assignable(it, declared));
            let types = [declared].into_iter().chain(fitting).filter(is_concrete);
            let types = types.take(if is_concrete(&declared) { 1 } else { MAX_KINDS });
            let calls = if method.is_command { CAPTURED_CALLS } else { 1 };
            handed.extend(
                types.flat_map(|ty| {
                    (0..calls).map(move |call| (call, number, position, ty.clone()))
                }),
            );
        }
    }
    let (receiver, mut added) = (builder.catalog[maker].result, Vec::new());
    handed.sort_by_key(|it| it.0);
    for (call, method, position, ty) in handed {
        let Some(captured) = builder.nameable(&ty).filter(|_| added.len() < MAX_CAPTURED) else {
            continue;
        };
        for chain in find_chains(builder, &ty) {
            added.extend(add_chain(
                builder,
                receiver,
                chain,
                Some((method, position, captured)),
                call,
            ));
        }
    }
    added
}

fn add_chain(
    builder: &mut Builder,
    receiver: TypeId,
    chain: Chain,
    captured: Option<(usize, usize, TypeId)>,
    call: usize,
) -> Option<OperationId> {
    let keys = chain.accessors.iter().map(|accessor| match accessor {
        Accessor::Keyed(_, key) => Some(key),
        _ => None,
    });
    let mut plan = json!({ "steps": chain.steps, "keys": Vec::from_iter(keys), "call": call });
    if let Some((method, argument, ty)) = captured {
        plan["method"] = method.into();
        plan["argument"] = argument.into();
        plan["captured"] = builder.catalog[ty].java.erased().to_string().into();
    }
    let name = chain.accessors.last()?.name().to_owned();
    let operation = Operation::plain(
        OperationKind::Getters(Getters {
            steps: chain.accessors,

            captured,
            call,
        }),
        None,
        vec![receiver],
        TypeId::VOID,
    );
    let result = builder.nameable(&chain.result)?;
    let id = values::add_composite(
        builder,
        operation,
        result,
        plan,
        (Role::Inspector, usize::MAX / 2),
    )?;
    let operation = &mut builder.catalog.operations[id.index()];
    (operation.name, operation.throws) = (name, chain.throws);
    Some(id)
}

/// The chains of getters that start from a type, the shortest first.
fn find_chains(builder: &mut Builder, ty: &Type) -> Vec<Chain> {
    let root = Chain {
        accessors: Vec::new(),
        steps: Vec::new(),
        throws: Throws::Nothing,
        result: ty.clone(),
        container: None,
    };
    let mut chains = extend_chain(builder, &root);
    let mut next = 0;
    while let Some(chain) = chains
        .get(next)
        .filter(|_| chains.len() < MAX_CHAINS)
        .cloned()
    {
        next += 1;
        if chain.steps.len() < MAX_LENGTH && is_inspected(builder.program, &chain.result) {
            chains.extend(extend_chain(builder, &chain));
        }
    }
    chains.truncate(MAX_CHAINS);
    chains
}

fn extend_chain(builder: &mut Builder, chain: &Chain) -> Vec<Chain> {
    let program @ Program {
        subject, classes, ..
    } = builder.program;
    let extended = |accessor: Accessor, step: i64, result: Type| Chain {
        accessors: [&chain.accessors[..], &[accessor]].concat(),

        steps: chain.steps.iter().copied().chain([step]).collect(),
        throws: chain.throws,
        container: chain
            .container
            .or(is_holder(program, &chain.result).then_some(chain.steps.len())),
        result,
    };
    let ty = &chain.result;
    let Some(class) = classes.of(ty) else {
        return Vec::new();
    };
    let element = ty.arguments().first().map(Type::without_wildcard);
    let element = element.filter(|it| is_project_data(builder.program, it));
    if ty.is("java.util.List") {
        let at = |index: i64| {
            element.map(|ty| extended(Accessor::Element(index as usize), -1 - index, ty.clone()))
        };
        return (0..ELEMENTS).filter_map(at).collect();
    }
    let listed = real::getters_of(ty);
    let only = element
        .filter(|_| is_unordered(ty))
        .map(|it| extended(Accessor::FirstElement, -1, it.clone()));
    let mut chains = Vec::from_iter(only);
    for inherited in classes.instance_members(ty) {
        let (member, (signature, bindings)) = (inherited.member(), inherited.signature());
        let name = member.name.clone();
        if !is_identifier(&name)
            || member.access.is_deprecated()
            || !classes.may_access(&inherited.class, member.access)
            || subject.rules.forbids(&inherited.class.name, &name)
        {
            continue;
        }
        let is_shown = match listed {
            Some(listed) => listed.contains(&&*name) && member.erased.parameters.is_empty(),
            None => {
                inspectors::is_inspector(&inherited, ty)
                    && name != "toString"
                    && member.erased.throws.is_empty()
            }
        };
        let accessors = match (is_shown, member.is_field()) {
            (true, true) => vec![Accessor::Field(name)],
            (true, false) if name == "size" && ty.is_container() => vec![Accessor::Size],
            (true, false) => vec![Accessor::Method(name)],
            (false, _) => Vec::from_iter(
                keys_for(builder, &inherited)
                    .into_iter()
                    .map(|key| Accessor::Keyed(name.clone(), key)),
            ),
        };
        for accessor in accessors {
            let number = values::link_method(
                builder,
                &class,
                member,
                if member.is_field() { "read" } else { "method" },
            );
            chains.push(Chain {
                throws: chain.throws.max(builder.program.throws_of(member)),
                ..extended(
                    accessor,
                    number as i64,
                    signature
                        .result
                        .substitute(&bindings)
                        .without_wildcard()
                        .clone(),
                )
            });
        }
    }
    chains
}

/// The keys under which the subject may put what a getter such as `getHeader(name)` gives.
fn keys_for(builder: &Builder, getter: &Inherited) -> Vec<String> {
    let member = getter.member();
    if !matches!(&member.erased.parameters[..], [key] if key.is(STRING) || key.is(OBJECT))
        || !member.erased.throws.is_empty()
    {
        return Vec::new();
    }
    let listed = KEYED_GETTERS.iter().find(|it| it.0 == member.name);
    // A model's attributes are read from it as a map.
    let noun = member
        .name
        .strip_prefix("get")
        .filter(|_| !getter.class.name.ends_with("ModelMap"));
    let is_writer = |name: &str| match listed {
        Some((_, writers)) => writers.contains(&name),
        None => {
            noun.is_some()
                && ["set", "add"]
                    .iter()
                    .any(|it| name.strip_prefix(it) == noun)
        }
    };
    let own = builder
        .program
        .code
        .methods
        .iter()
        .filter(|it| it.in_subject);
    let calls = own
        .flat_map(|it| &it.expectations)
        .filter(|it| it.kind == ExpectationKind::Called && is_writer(&it.callee));
    let mut keys = Vec::new();
    for call in calls {
        if let Some(Key::Text(key)) = &call.key
            && !keys.contains(key)
        {
            keys.push(key.clone());
        }
    }
    keys
}

/// Whether a test looks into an object of the type, wherever it came from.
fn is_inspected(program: Program, ty: &Type) -> bool {
    is_project_data(program, ty) || is_holder(program, ty) || real::getters_of(ty).is_some()
}

/// A class of the project's that holds data. A framework's are not looked into.
pub(super) fn is_project_data(program: Program, ty: &Type) -> bool {
    let Some(class) = program.classes.of(ty) else {
        return false;
    };
    let entry = |name: &str| program.index.get(name).map(|it| it.entry);
    let segments = class
        .package()
        .split('.')
        .zip(package_of(&program.subject.name).split('.'));
    let is_near = entry(&class.name) == entry(&program.subject.name)
        || segments.take_while(|it| it.0 == it.1).count() > 2;
    is_near
        && !class.platform
        && !class.access.is_abstract()
        && !class.access.is_enum()
        && !class.is_collaborator()
}

fn is_unordered(ty: &Type) -> bool {
    ty.is("java.util.Collection") || ty.is("java.util.Set")
}

fn is_holder(program: Program, ty: &Type) -> bool {
    ty.is("java.util.List")
        || is_unordered(ty)
        || ty.is("java.util.Optional")
        || program.classes.as_supertype(ty, "java.util.Map").is_some()
}
