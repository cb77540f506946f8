//! The statement that makes a class as its container would, with mocks for its dependencies.

use std::rc::Rc;

use serde_json::{Value as Json, json};

use super::mocks::MockScripts;
use super::plan::{Dependency, InjectionPlan};
use super::usage::Usage;
use super::{Application, Mapper, decapitalised, mocks, plan, property_of, values};
use crate::catalog::resolve::builder::Builder;
use crate::catalog::resolve::members;
use crate::catalog::resolve::program::{DEFAULT_TYPES, Program};
use crate::catalog::{
    Injection, InjectionStep, InputPurpose, OperationId, OptionalInput, Policy, Role, Supply,
    Throws, TypeId,
};
use crate::java::types::Type;
use crate::subject::class::{Class, Member};
use crate::subject::classes::is_identifier;
use crate::subject::code::MethodId;
use crate::subject::rules;
use crate::subject::wiring::{InjectionPoint, InjectionPointKind};

/// Adds the injection of the subject, if a container manages it. This must run first, since the
/// subject's use of other classes decides what their mocks and data objects need.
pub(in crate::catalog) fn add_injected_subject(builder: &mut Builder) {
    let Program {
        subject,
        code,
        classes,
        ..
    } = builder.program;
    let Some(toolkit) = code.toolkit.as_ref().filter(|it| it.is_application) else {
        return;
    };
    builder.catalog.policy = Policy::APPLICATION;
    builder.catalog.application = Some(Application::new(toolkit, &subject.name));
    let own = builder
        .program
        .instantiate(&subject.name, DEFAULT_TYPES[0])
        .and_then(|it| builder.program.concrete(&it));
    let made = own
        .filter(|_| toolkit.is_injected)
        .and_then(|ty| Some((classes.of(&ty)?, ty)));
    let injection_plan = made
        .as_ref()
        .and_then(|(class, ty)| plan::plan_injection(builder, class, ty, Role::Target));
    let dependencies = injection_plan.iter().flat_map(|it| &it.dependencies);
    let mocked = dependencies
        .filter(|it| it.is_mocked)
        .filter_map(|it| it.ty.class_name());
    let mocked: Vec<_> = mocked
        .map(|it| it.to_string())
        .chain(mocked_statics(builder.program))
        .collect();
    let mut dependencies = injection_plan.iter().flat_map(|it| &it.dependencies);
    builder.catalog.policy.has_strict_stubs =
        toolkit.has_mockito && toolkit.has_extension && dependencies.any(|it| it.is_mocked);
    builder.catalog.build_state.usage = Usage::new(subject, code, classes, &mocked);
    let injection = made
        .as_ref()
        .and_then(|(class, ty)| add_injection(builder, class, ty, Role::Target, 0));
    builder
        .catalog
        .application
        .iter_mut()
        .for_each(|it| it.injection = injection);
}

fn mocked_statics(program: Program) -> Vec<String> {
    let entries = program.subject.rules.mock_static.iter();
    let mut classes: Vec<_> = entries.map(|it| rules::split(it).0.to_owned()).collect();
    classes.retain(|class| {
        *class != program.subject.name
            && program
                .code
                .toolkit
                .as_ref()
                .is_some_and(|it| it.mocks_statics)
    });
    classes.sort();
    classes.dedup();
    classes
}

/// Whether only the container may use a member, since a test could undo the injection by it.
pub(in crate::catalog) fn is_reserved_for_injection(
    builder: &Builder,
    member: &Member,
    owner: &str,
) -> bool {
    let subject = builder.program.subject;
    let Some(injection) = builder
        .catalog
        .injection()
        .and_then(|id| builder.catalog[id].injection())
    else {
        return false;
    };
    let is_step = |step: &InjectionStep| {
        let is_setter =
            step.is_field && property_of(&member.name, "set").is_some_and(|it| it == step.name);
        is_setter || (step.name == member.name && step.is_field == member.is_field())
    };
    owner == subject.name && (member.is_constructor() || injection.steps.iter().any(is_step))
}

pub(super) fn add_injection(
    builder: &mut Builder,
    class: &Rc<Class>,
    ty: &Type,
    role: Role,
    depth: usize,
) -> Option<OperationId> {
    let injection_plan = plan::plan_injection(builder, class, ty, role)?;
    let constructor = members::add_declared(
        builder,
        class,
        injection_plan.constructor,
        Some(ty),
        DEFAULT_TYPES[0],
        Role::Auxiliary,
        depth,
    )?;
    let mut mappers = Vec::new();
    let (mut scripts, supplies, planned) =
        supply_dependencies(builder, &injection_plan, &mut mappers)?;
    for class in mocked_statics(builder.program)
        .into_iter()
        .filter(|_| role == Role::Target)
    {
        let name = decapitalised(class.rsplit(['.', '$']).next().unwrap_or_default());
        mocks::script_statics(builder, &mut scripts, name, &class);
    }
    let injection = Injection {
        mappers,
        ..describe_injection(builder, &injection_plan, constructor, supplies, &scripts)
    };
    let mut plan = scripts.plan(builder);
    plan["constructor"] = builder.catalog[constructor].member.into();
    plan["arity"] = injection.arguments.len().into();
    plan["mappers"] = json!(injection.mappers);
    plan["supplies"] = planned.into();
    let step = |(it, _): &(InjectionPoint, usize)| json!({ "owner": it.owner, "name": it.name, "descriptor": it.descriptor });
    plan["steps"] = injection_plan.steps.iter().map(step).collect();
    let initialiser = injection
        .steps
        .iter()
        .rfind(|it| it.supplies.is_empty())
        .map(|it| it.name.clone());
    scripts.operation.kind = crate::catalog::OperationKind::Injection(injection);
    let result = builder.catalog[constructor].result;
    let id = values::add_composite(builder, scripts.operation, result, plan, (role, depth))?;
    let members = builder.program.classes.instance_members(ty);
    let called = members.iter().filter(|inherited| {
        injection_plan
            .steps
            .iter()
            .any(|(step, _)| step.name == inherited.member().name)
    });
    let throws = called
        .map(|it| builder.program.throws_of(it.member()))
        .max()
        .unwrap_or(Throws::Nothing)
        .max(builder.catalog[constructor].throws);
    let operation = &mut builder.catalog.operations[id.index()];
    (operation.name, operation.throws) = (initialiser.unwrap_or_default(), throws);
    Some(id)
}

/// Where each dependency comes from, for the renderer and for the agent.
fn supply_dependencies(
    builder: &mut Builder,
    injection_plan: &InjectionPlan,
    mappers: &mut Vec<Mapper>,
) -> Option<(MockScripts, Vec<Supply>, Vec<Json>)> {
    let made = injection_plan
        .dependencies
        .iter()
        .filter(|it| !it.is_mocked && !it.is_mapper && it.preset.is_none());
    let required: Vec<TypeId> = made.map(|it| builder.intern(&it.ty)).collect();
    let mut scripts = MockScripts::new(required);
    let mut next_input = 0..;
    let mut supplies = Vec::new();
    for Dependency {
        name,
        ty,
        preset,
        is_mocked,
        is_mapper,
    } in &injection_plan.dependencies
    {
        supplies.push(match preset {
            Some(preset) => {
                let mut plan = json!({ "type": preset.descriptor, "text": preset.text });
                let optional = OptionalInput {
                    name: name.clone(),
                    purpose: InputPurpose::Setting,
                    readers: readers_of_setting(builder, name),
                };
                let ty = builder.nameable(ty).filter(|_| !preset.is_fixed);
                match ty.and_then(|ty| scripts.add_input(ty, optional)) {
                    Some(input) => {
                        plan["input"] = input.into();
                        (Supply::Setting(input, preset.source.clone()), plan)
                    }
                    None => (Supply::Fixed(preset.source.clone()), plan),
                }
            }
            None if *is_mapper => {
                let mapper = super::mappers::add(builder.program, ty, mappers)?;
                (Supply::Mapper(mapper), json!({ "mapper": mapper }))
            }
            None if *is_mocked => {
                let mock = mocks::script_instance(builder, &mut scripts, name.clone(), ty);
                (Supply::Mock(mock), json!({ "mock": mock }))
            }
            None => {
                let input = next_input.next()?;
                (Supply::Input(input), json!({ "input": input }))
            }
        });
    }
    let (supplies, planned) = supplies.into_iter().unzip();
    Some((scripts, supplies, planned))
}

/// A constructor's parameter need not have its field's name, and then any method may read it.
fn readers_of_setting(builder: &Builder, name: &str) -> Vec<MethodId> {
    let code = builder.program.code;
    let live = &builder.catalog.build_state.usage.live;
    let reads = |it: &&MethodId| code.methods[**it].fields_read.iter().any(|it| it == name);
    let readers: Vec<_> = live.iter().filter(reads).copied().collect();
    if readers.is_empty() {
        live.clone()
    } else {
        readers
    }
}

fn describe_injection(
    builder: &Builder,
    injection_plan: &InjectionPlan,
    constructor: OperationId,
    supplies: Vec<Supply>,
    scripts: &MockScripts,
) -> Injection {
    let classes = builder.program.classes;
    let mut supplies = supplies.into_iter();
    let arguments: Vec<_> = supplies
        .by_ref()
        .take(injection_plan.constructor.generic.parameters.len())
        .collect();
    let is_hidden = |point: &InjectionPoint| {
        let mut fields = injection_plan
            .steps
            .iter()
            .filter(|it| it.0.kind == InjectionPointKind::Field);
        let last = fields.rfind(|it| it.0.name == point.name);
        point.kind == InjectionPointKind::Field && last.is_some_and(|it| it.0.owner != point.owner)
    };
    let step = |(point, count): &(InjectionPoint, usize)| InjectionStep {
        name: point.name.clone(),
        is_field: point.kind == InjectionPointKind::Field,
        hidden_in: classes
            .source_name(&point.owner)
            .filter(|_| is_hidden(point)),
        is_open: !point.access.is_final()
            && is_identifier(&point.name)
            && classes
                .get(&point.owner)
                .is_some_and(|it| classes.may_access(&it, point.access)),
        supplies: supplies.by_ref().take(*count).collect(),
    };
    let steps: Vec<_> = injection_plan.steps.iter().map(step).collect();
    let own = (
        injection_plan.class.name.to_string(),
        "<init>".to_owned(),
        injection_plan.constructor.descriptor.clone(),
    );
    let methods = |kind| {
        let points = injection_plan
            .steps
            .iter()
            .filter(move |it| it.0.kind == kind);
        points.map(|(it, _)| (it.owner.clone(), it.name.clone(), it.descriptor.clone()))
    };
    let early: Vec<_> = [own]
        .into_iter()
        .chain(methods(InjectionPointKind::Setter))
        .collect();
    // A mock that is assigned to a field arrives after the constructor has run.
    let fields = steps
        .iter()
        .filter(|it| it.is_field)
        .flat_map(|it| &it.supplies);
    let is_late = |mock: usize| {
        fields
            .clone()
            .any(|it| matches!(it, Supply::Mock(own) if *own == mock))
    };
    let usage = &builder.catalog.build_state.usage;
    let calls_mock = early.iter().any(|(owner, name, descriptor)| {
        let mut called = scripts
            .operation
            .scripted_methods
            .iter()
            .filter(|it| name != "<init>" || !is_late(it.stand_in));
        builder
            .program
            .method_id(owner, name, descriptor)
            .is_some_and(|method| called.any(|it| usage.leads_to(method, &it.callers)))
    });
    let is_shared = !calls_mock
        && arguments
            .iter()
            .all(|it| matches!(it, Supply::Mock(_) | Supply::Mapper(_) | Supply::Fixed(_)));
    Injection {
        is_injectable: is_shared
            && plan::is_injectable(builder.program, injection_plan, &arguments),
        runs: early
            .into_iter()
            .chain(methods(InjectionPointKind::Initialiser))
            .collect(),
        constructor,
        arguments,
        steps,
        mappers: Vec::new(),
        is_shared,
    }
}
