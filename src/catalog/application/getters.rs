//! Chains of getters, by which a result or an argument of a mock is checked field by field.

use serde_json::json;

use super::values;
use crate::catalog::resolve::builder::Builder;
use crate::catalog::resolve::inspectors;
use crate::catalog::resolve::program::Program;
use crate::catalog::{Accessor, Getters, Operation, OperationId, OperationKind, Role, TypeId};
use crate::java::signature;
use crate::java::types::Type;
use crate::subject::class::package_of;
use crate::subject::classes::{Inherited, is_identifier};

const MAX_LENGTH: usize = 3;
const MAX_CHAINS: usize = 48;
const MAX_CAPTURED: usize = 400;
/// How many classes are tried for an argument that may be of any class, as an event may.
const MAX_KINDS: usize = 4;
/// How many of a list's elements are looked at.
const ELEMENTS: i64 = 2;

#[derive(Clone)]
struct Chain {
    accessors: Vec<Accessor>,
    /// As the agent's `Getters` takes them.
    steps: Vec<i64>,
    result: Type,
}

/// Adds chains of getters as the inspectors of a type. Returns true if it needs no others.
pub(in crate::catalog) fn add_getters(builder: &mut Builder, id: TypeId) -> bool {
    let Program { code, classes, .. } = builder.program;
    let ty = builder.catalog[id].java.clone();
    let is_platform = classes.of(&ty).is_none_or(|it| it.platform);
    if !builder.catalog.policy.inspects_result_fields || (is_platform && !is_holder(&ty)) {
        return false;
    }
    // Nothing looks at a mock, nor at a framework's object that a test only hands over.
    let is_result = |it: &Operation| it.role == Role::Target && it.result == id;
    if !is_project_data(builder.program, &ty) && !builder.catalog.operations.iter().any(is_result) {
        return true;
    }
    let is_subject = builder
        .catalog
        .injection()
        .is_some_and(|it| builder.catalog[it].result == id);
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
        .filter_map(|it| add_chain(builder, id, it, None))
        .collect();
    if let Some(injection) = builder.catalog.injection().filter(|_| is_subject) {
        inspectors.extend(add_captures(builder, injection));
    }
    let is_enough = is_subject || !inspectors.is_empty();
    builder.catalog.types[id.index()].inspectors = inspectors;
    is_enough
}

/// Adds chains of getters for each object that the subject hands to a mock.
fn add_captures(builder: &mut Builder, injection: OperationId) -> Vec<OperationId> {
    let Program { code, classes, .. } = builder.program;
    let mut handed = Vec::new();
    let methods = &builder.catalog[injection].scripted_methods;
    for (number, method) in methods.iter().enumerate().filter(|it| !it.1.is_varargs) {
        let calls = method
            .callers
            .iter()
            .flat_map(|&it| &code.methods[it].calls);
        let made = calls.filter_map(|(owner, name, descriptor)| match name.as_str() {
            "<init>" => Some(Type::named(owner)),
            "build" => Some(signature::member(descriptor)?.result),
            _ => None,
        });
        let is_failure = |ty: &Type| classes.as_supertype(ty, "java.lang.Throwable").is_some();
        let made: Vec<_> = made.filter(|it| !is_failure(it)).collect();
        for (position, parameter) in method.parameters.iter().enumerate() {
            let Some(declared) = parameter.map(|it| &builder.catalog[it].java) else {
                continue;
            };
            let is_concrete = |ty: &&Type| is_project_data(builder.program, ty) || is_holder(ty);
            let fitting = made.iter().filter(|it| classes.is_assignable(it, declared));
            let types = [declared].into_iter().chain(fitting).filter(is_concrete);
            let types = types.take(if is_concrete(&declared) { 1 } else { MAX_KINDS });
            handed.extend(types.map(|it| (number, position, it.clone())));
        }
    }
    let (receiver, mut added) = (builder.catalog[injection].result, Vec::new());
    for (method, position, ty) in handed {
        let Some(captured) = builder.nameable(&ty).filter(|_| added.len() < MAX_CAPTURED) else {
            continue;
        };
        for chain in find_chains(builder, &ty) {
            added.extend(add_chain(
                builder,
                receiver,
                chain,
                Some((method, position, captured)),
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
) -> Option<OperationId> {
    let mut plan = json!({ "steps": chain.steps });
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
    builder.catalog.operations[id.index()].name = name;
    Some(id)
}

/// The chains of getters that start from a type, the shortest first.
fn find_chains(builder: &mut Builder, ty: &Type) -> Vec<Chain> {
    let root = Chain {
        accessors: Vec::new(),
        steps: Vec::new(),
        result: ty.clone(),
    };
    let mut chains = extend_chain(builder, &root);
    let mut next = 0;
    while let Some(chain) = chains
        .get(next)
        .filter(|_| chains.len() < MAX_CHAINS)
        .cloned()
    {
        next += 1;
        if chain.steps.len() < MAX_LENGTH
            && (is_project_data(builder.program, &chain.result) || is_holder(&chain.result))
        {
            chains.extend(extend_chain(builder, &chain));
        }
    }
    chains.truncate(MAX_CHAINS);
    chains
}

fn extend_chain(builder: &mut Builder, chain: &Chain) -> Vec<Chain> {
    let Program {
        subject, classes, ..
    } = builder.program;
    let extended = |accessor: Accessor, step: i64, result: Type| Chain {
        accessors: [&chain.accessors[..], &[accessor]].concat(),

        steps: chain.steps.iter().copied().chain([step]).collect(),
        result,
    };
    let ty = &chain.result;
    let Some(class) = classes.of(ty) else {
        return Vec::new();
    };
    if ty.is("java.util.List") {
        let element = ty
            .arguments()
            .first()
            .map(Type::without_wildcard)
            .filter(|it| is_project_data(builder.program, it));
        let at = |index: i64| {
            element.map(|ty| extended(Accessor::Element(index as usize), -1 - index, ty.clone()))
        };
        return (0..ELEMENTS).filter_map(at).collect();
    }
    let is_wanted = |inherited: &&Inherited| {
        let member = inherited.member();
        inspectors::is_inspector(inherited, ty)
            && member.name != "toString"
            && is_identifier(&member.name)
            && member.erased.throws.is_empty()
            && !member.access.is_deprecated()
            && classes.may_access(&inherited.class, member.access)
            && !subject.rules.forbids(&inherited.class.name, &member.name)
    };
    let members = classes.instance_members(ty);
    let wanted: Vec<_> = members.iter().filter(is_wanted).collect();
    let step = |inherited: &Inherited| {
        let (member, (signature, bindings)) = (inherited.member(), inherited.signature());
        let (kind, accessor) = match member.is_field() {
            true => ("read", Accessor::Field(member.name.clone())),
            false => ("method", Accessor::Method(member.name.clone())),
        };
        let number = values::link_method(builder, &class, member, kind);
        extended(
            accessor,
            number as i64,
            signature.result.substitute(&bindings),
        )
    };
    wanted.into_iter().map(step).collect()
}

/// A class of the project's that holds data. A framework's are not looked into.
fn is_project_data(program: Program, ty: &Type) -> bool {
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
        && class.wiring.is_none()
}

fn is_holder(ty: &Type) -> bool {
    ty.is("java.util.List") || ty.is("java.util.Optional")
}
