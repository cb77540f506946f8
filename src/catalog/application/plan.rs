//! What a container would pass, assign and call to make a class.

use super::presets::Preset;
use super::{decapitalised, mappers, mocks, presets, property_of};
use crate::catalog::resolve::builder::Builder;
use crate::catalog::resolve::program::Program;
use crate::catalog::{Role, Supply};
use crate::java::signature;
use crate::java::types::{Bindings, Type};
use crate::subject::class::{Class, Member};
use crate::subject::wiring::{InjectionPoint, InjectionPointKind};

/// Interfaces by which a container initialises an object, each with its method.
const INITIALISING: [(&str, &str); 1] = [(
    "org.springframework.beans.factory.InitializingBean",
    "afterPropertiesSet",
)];

/// Something that a container passes or assigns.
pub(super) struct Dependency {
    pub name: String,
    pub ty: Type,
    pub preset: Option<Preset>,
    pub is_mocked: bool,
    pub is_mapper: bool,
}

/// How a class is made. Each step has the number of its dependencies, which follow the constructor's.
pub(super) struct InjectionPlan<'a> {
    pub class: &'a Class,
    pub constructor: &'a Member,
    pub steps: Vec<(InjectionPoint, usize)>,
    pub dependencies: Vec<Dependency>,
}

pub(super) fn plan_injection<'a>(
    builder: &Builder,
    class: &'a Class,
    ty: &Type,
    role: Role,
) -> Option<InjectionPlan<'a>> {
    let classes = builder.program.classes;
    if class.access.is_abstract() || class.enclosing().is_some() || !classes.can_name(ty) {
        return None;
    }
    let mut points = class.wiring.clone().unwrap_or_default().points;
    let point_of = |member: &Member| {
        points
            .iter()
            .find(|it| it.name == "<init>" && it.descriptor == member.descriptor)
    };
    let constructors = class
        .members
        .iter()
        .filter(|it| it.is_constructor() && classes.may_access(class, it.access));
    // Without annotations, the widest constructor is the one that takes the dependencies.
    let constructor = constructors.max_by_key(|constructor| {
        let is_marked = point_of(constructor)
            .is_some_and(|it| it.kind == InjectionPointKind::MarkedConstructor);
        let count = constructor.erased.parameters.len();
        (
            is_marked,
            count == 0 && class.wiring.as_ref().is_some_and(|it| it.is_annotated),
            count,
        )
    })?;
    let bindings = class.bindings(ty).unwrap_or_default();
    let names = builder
        .program
        .parameter_names(&class.name, "<init>", &constructor.descriptor);
    let defaults = point_of(constructor)
        .map(|it| it.defaults.clone())
        .unwrap_or_default();
    let mut injection_plan = InjectionPlan {
        dependencies: describe_dependencies(
            builder,
            &constructor.generic.parameters,
            &bindings,
            &names,
            &defaults,
        ),
        steps: Vec::new(),
        class,
        constructor,
    };
    points.extend(initialisers_by_interface(builder.program, ty));
    points.retain(|it| it.kind >= InjectionPointKind::Field);
    points.sort_by_key(|it| it.kind);
    for point in points {
        // A method that is annotated again where it is overridden still runs once.
        let is_known = |(known, _): &(InjectionPoint, usize)| {
            known.name == point.name && known.descriptor == point.descriptor
        };
        if point.kind != InjectionPointKind::Field && injection_plan.steps.iter().any(is_known) {
            continue;
        }
        let signature = point.signature()?;
        let owner = classes
            .get(&point.owner)
            .zip(classes.as_supertype(ty, &point.owner));
        let bindings = owner
            .and_then(|(class, ty)| class.bindings(&ty))
            .unwrap_or_default();
        let (types, names) = match (point.kind, property_of(&point.name, "set")) {
            (InjectionPointKind::Field, _) => {
                (vec![signature.result], vec![Some(point.name.clone())])
            }
            (_, Some(name)) if signature.parameters.len() == 1 => {
                (signature.parameters, vec![Some(name)])
            }
            _ => (
                signature.parameters,
                builder
                    .program
                    .parameter_names(&point.owner, &point.name, &point.descriptor),
            ),
        };
        injection_plan.dependencies.extend(describe_dependencies(
            builder,
            &types,
            &bindings,
            &names,
            &point.defaults,
        ));
        injection_plan.steps.push((point, types.len()));
    }
    // Only the subject's mocks have names. Any other class takes its own as values.
    for dependency in &mut injection_plan.dependencies {
        dependency.is_mapper &= role == Role::Target;
        dependency.is_mocked &= role == Role::Target && !dependency.is_mapper;
    }
    Some(injection_plan)
}

fn initialisers_by_interface(program: Program, ty: &Type) -> Vec<InjectionPoint> {
    let classes = program.classes;
    let is_initialiser = |member: &Member| {
        let is_named = |(interface, name): &(&str, &str)| {
            member.name == *name && classes.as_supertype(ty, interface).is_some()
        };
        member.descriptor == "()V" && INITIALISING.iter().any(is_named)
    };
    let members = classes.instance_members(ty).into_iter();
    members
        .filter(|it| is_initialiser(it.member()))
        .map(|inherited| InjectionPoint {
            kind: InjectionPointKind::Initialiser,
            owner: inherited.class.name.to_string(),
            name: inherited.member().name.clone(),
            access: inherited.member().access,
            descriptor: "()V".into(),
            signature: None,
            defaults: Vec::new(),
        })
        .collect()
}

fn describe_dependencies(
    builder: &Builder,
    types: &[Type],
    bindings: &Bindings,
    names: &[Option<String>],
    defaults: &[Option<String>],
) -> Vec<Dependency> {
    let dependency = |(at, ty): (usize, &Type)| {
        let ty = ty.substitute(bindings);
        let ty = if ty.has_variables() { ty.erased() } else { ty };
        let name = names.get(at).cloned().flatten().unwrap_or_else(|| {
            let class = builder
                .program
                .classes
                .of(&ty)
                .and_then(|it| it.simple_name.clone());
            decapitalised(class.as_deref().unwrap_or("setting"))
        });
        let ty = as_constructor_casts(builder, ty);
        let preset = presets::preset(&ty, &name, defaults.get(at).and_then(Option::as_deref));
        let is_mocked = preset.is_none()
            && mocks::is_mockable(builder, &ty)
            && !needs_real_executor(builder, &ty);
        Dependency {
            is_mapper: mappers::is_real(builder.program, &ty),
            name,
            ty,
            preset,
            is_mocked,
        }
    };
    types.iter().enumerate().map(dependency).collect()
}

/// A real executor runs the subject's tasks, which a mock would drop. An `ExecutorService` has other
/// threads, so it is real only for a subject that waits for its tasks.
fn needs_real_executor(builder: &Builder, ty: &Type) -> bool {
    const WAITS: [&str; 6] = ["get", "join", "await", "invoke", "invokeAll", "invokeAny"];
    let own = builder
        .program
        .code
        .methods
        .iter()
        .filter(|it| it.in_subject);
    let waits = own.flat_map(|it| &it.calls).any(|(owner, name, _)| {
        let class = owner.strip_prefix("java.util.concurrent.");
        class.is_some_and(|it| !it.contains('.') && !it.contains("Map") && !it.contains("List"))
            && WAITS.contains(&name.as_str())
    });
    let is_pool =
        ty.is("java.util.concurrent.ExecutorService") || ty.is("java.util.concurrent.ForkJoinPool");
    ty.is("java.util.concurrent.Executor") || (is_pool && waits)
}

/// A dependency that the subject's constructor casts to a narrower type has to be of that type.
fn as_constructor_casts(builder: &Builder, ty: Type) -> Type {
    let Program {
        subject,
        code,
        classes,
        ..
    } = builder.program;
    let constructors = code
        .methods
        .iter()
        .filter(|it| it.class == subject.name && it.name == "<init>");
    let mut casts = constructors
        .flat_map(|it| &it.cast_types)
        .filter_map(|it| signature::field(it));
    let is_narrower = |cast: &Type| {
        cast.class_name() != ty.class_name()
            && classes.is_assignable(cast, &ty)
            && mocks::is_mockable(builder, cast)
    };
    casts
        .find(is_narrower)
        .filter(|_| mocks::is_mockable(builder, &ty))
        .unwrap_or(ty)
}

/// Mockito takes the widest constructor, and matches mocks by type alone. It assigns any field
/// that one fits, annotated or not.
pub(super) fn is_injectable(
    program: Program,
    injection_plan: &InjectionPlan,
    arguments: &[Supply],
) -> bool {
    let mocks: Vec<_> = injection_plan
        .dependencies
        .iter()
        .filter(|it| it.is_mocked)
        .map(|it| it.ty.erased())
        .collect();
    let takers = |mock: &Type| {
        let others = injection_plan
            .class
            .wiring
            .iter()
            .flat_map(|it| &it.other_fields);
        let others = others
            .filter(|_| arguments.is_empty())
            .filter_map(|it| signature::field(it));
        let injected = injection_plan.dependencies.iter().map(|it| it.ty.erased());
        injected
            .chain(others)
            .filter(|it| program.classes.is_assignable(mock, it))
            .count()
    };
    let points = injection_plan.class.wiring.iter().flat_map(|it| &it.points);
    points.filter(|it| it.name == "<init>").count() == 1
        && !mocks.is_empty()
        && injection_plan
            .steps
            .iter()
            .all(|it| !it.0.access.is_final() || !arguments.is_empty())
        && mocks.iter().all(|it| takers(it) == 1)
        && injection_plan
            .dependencies
            .iter()
            .all(|it| !it.is_mocked || it.ty.arguments().is_empty())
        && arguments.iter().all(|it| matches!(it, Supply::Mock(_)))
}
