//! Mocks, with an optional input for each thing that the subject could ask of them.

use serde_json::{Value as Json, json};

use super::expectations::CalledMethod;
use super::usage::Usage;
use super::{Application, data, expectations, real, values};
use crate::catalog::resolve::builder::Builder;
use crate::catalog::resolve::program::{Program, takes_literal};
use crate::catalog::resolve::stubs;
use crate::catalog::{
    InputPurpose, Operation, OperationId, OperationKind, OptionalInput, Role, ScriptedMethod,
    StandIn, StandInForm, TypeId,
};
use crate::java::types::{Bindings, Name, OBJECT, Primitive, Type};
use crate::subject::class::{Class, Member};
use crate::subject::classes::{Inherited, is_identifier};
use crate::subject::code::MethodId;
use crate::subject::wiring::{ExpectationKind, Key};

/// The wire counts inputs in one byte.
const MAX_INPUTS: usize = 250;
/// Without Mockito, an interface of more methods gets a proxy and not an anonymous class.
const MAX_IMPLEMENTED: usize = 3;
/// The same for the tests of a library, if the class path has Mockito or no implementation.
const MAX_IMPLEMENTED_IN_LIBRARY: usize = 12;

/// A method whose name starts so is called for its effect, whatever it returns.
const COMMANDS: [&str; 22] = [
    "save", "send", "delete", "remove", "publish", "persist", "merge", "update", "insert",
    "create", "add", "put", "post", "store", "write", "notify", "submit", "register", "execute",
    "charge", "issue", "cancel",
];

/// An operation that makes mocks, while its scripted methods are collected, and the same for the agent.
pub(super) struct MockScripts {
    pub operation: Operation,
    mocks: Vec<Json>,
    methods: Vec<Json>,
}

impl MockScripts {
    pub fn new(inputs: Vec<TypeId>) -> Self {
        Self {
            operation: Operation::plain(OperationKind::StandIn, None, inputs, TypeId::VOID),
            mocks: Vec::new(),
            methods: Vec::new(),
        }
    }

    /// Adds an optional input and returns its position, unless the operation has too many inputs.
    pub fn add_input(&mut self, ty: TypeId, optional: OptionalInput) -> Option<usize> {
        (self.operation.inputs.len() < MAX_INPUTS).then(|| {
            self.operation.inputs.push(ty);
            self.operation.optional_inputs.push(optional);
            self.operation.inputs.len() - 1
        })
    }

    /// Adds the optional inputs of the next mocked method, and tells the agent where they are.
    fn add_inputs_of(
        &mut self,
        called: &CalledMethod,
        method: &ScriptedMethod,
        results: Vec<(TypeId, Vec<MethodId>)>,
        failures: &[TypeId],
        later: Option<TypeId>,
        mut callbacks: Vec<Json>,
    ) -> Json {
        let number = self.operation.scripted_methods.len();
        let optional = |purpose, readers| OptionalInput {
            name: match &method.key {
                Some(Key::Text(key)) if is_identifier(key) => key.clone(),
                _ => method.name.clone(),
            },
            readers,
            purpose,
        };
        let results = results.into_iter().filter(|it| it.0 != TypeId::VOID);
        let answers: Vec<_> = results
            .filter_map(|(ty, readers)| {
                self.add_input(ty, optional(InputPurpose::Answer(number), readers))
            })
            .collect();
        let mut add_input = |types: &[TypeId], purpose: InputPurpose| -> Vec<usize> {
            types
                .iter()
                .filter_map(|&ty| self.add_input(ty, optional(purpose, called.callers.clone())))
                .collect()
        };
        let failures = add_input(failures, InputPurpose::Failure(number));
        let later = later.and_then(|ty| add_input(&[ty], InputPurpose::Later(number)).pop());
        for (callback, plan) in method.callbacks.iter().zip(&mut callbacks) {
            let parameters = match &callback.parameters[..] {
                [] => &[TypeId::VOID],
                parameters => parameters,
            };
            plan["passed"] = add_input(parameters, InputPurpose::Callback(number)).into();
        }
        let descriptors = called.descriptors.iter();
        json!({
            "mock": method.stand_in,
            "signatures": Vec::from_iter(descriptors.map(|it| format!("{}{it}", method.name))),
            "key": method.key,
            "selector": called.token.as_ref().map(|it| it.1.to_string()),
            "selector_at": called.token.as_ref().map(|it| it.0),
            "answers": answers,
            "later": later,
            "failures": failures,
            "callbacks": callbacks,
        })
    }

    pub fn plan(&self, builder: &Builder) -> Json {
        let has_mockito = builder
            .program
            .code
            .toolkit
            .as_ref()
            .is_some_and(|it| it.has_mockito);
        json!({ "mocks": self.mocks, "methods": self.methods, "has_mockito": has_mockito })
    }
}

/// Whether a test can mock the type, and has no real object that would serve better.
pub(super) fn is_mockable(builder: &Builder, ty: &Type) -> bool {
    let Program {
        subject,
        code,
        classes,
        ..
    } = builder.program;
    let Some((toolkit, class)) = code.toolkit.as_ref().zip(classes.of(ty)) else {
        return false;
    };
    let is = |ancestor: &str| classes.is_subclass(&class.name, ancestor);
    let is_container = is("java.lang.Iterable") || is("java.util.Map");
    let is_value = match class.platform {
        true => !class.access.is_abstract() || takes_literal(ty) || is_container,
        false => {
            let can_be_made =
                !class.access.is_abstract() && !data::starts(builder.program, &class).is_empty();
            (can_be_made && !class.is_collaborator() && (class.is_data || is_container))
                || real::has_real_object(builder.program, ty)
                || builder.program.is_library_container(&class)
        }
    };
    let is_possible = match toolkit.has_mockito {
        true => toolkit.mocks_finals || !class.access.is_final(),
        false => {
            class.access.is_interface() && abstract_methods(builder, ty).len() > MAX_IMPLEMENTED
                || class.package().ends_with(".sql") && class.access.is_interface()
        }
    };
    let is_subject = *class.name == subject.name && !toolkit.is_injected;
    is_possible
        && !(is_value
            || is_subject
            || class.sealed
            || class.access.is_enum()
            || is("java.lang.Record"))
        && classes.can_name(ty)
        && builder.is_usable(ty)
}

fn abstract_methods(builder: &Builder, ty: &Type) -> Vec<Inherited> {
    let mut members = builder.program.classes.instance_members(ty);
    members.retain(|it| it.member().access.is_abstract());
    members
}

pub(in crate::catalog) fn add_mock(builder: &mut Builder, wanted: &Type) -> Option<OperationId> {
    let classes = builder.program.classes;
    let plain = classes.without_wildcards(wanted);
    let ty = plain
        .filter(|it| classes.is_assignable(it, wanted))
        .unwrap_or_else(|| wanted.clone());
    if !is_mockable(builder, &ty) {
        return None;
    }
    let mut scripts = MockScripts::new(Vec::new());
    script_instance(builder, &mut scripts, String::new(), &ty);
    let (plan, result) = (scripts.plan(builder), builder.intern(&ty));
    values::add_composite(builder, scripts.operation, result, plan, (Role::Maker, 0))
}

/// Gives the tests of a library a mock of an interface that the subject calls, and that is too wide
/// for a test to implement. Returns false for any other type.
pub(in crate::catalog) fn add_mock_if_wide(
    builder: &mut Builder,
    class: &Class,
    ty: &Type,
) -> bool {
    let Program {
        subject,
        code,
        classes,
        index,
    } = builder.program;
    let Some(toolkit) = code
        .toolkit
        .as_ref()
        .filter(|_| class.access.is_interface())
    else {
        return false;
    };
    let methods = abstract_methods(builder, ty);
    let limit = match toolkit.has_mockito || index.subtypes(&class.name).is_empty() {
        true => MAX_IMPLEMENTED_IN_LIBRARY,
        false => stubs::MAX_ABSTRACT,
    };
    if methods.len() <= limit
        || !methods
            .iter()
            .any(|it| builder.program.is_called(it.member()))
        || !is_mockable(builder, ty)
    {
        return false;
    }
    let catalog = &mut builder.catalog;
    if catalog.application.is_none() {
        catalog.application = Some(Application::new(toolkit, &subject.name));
        catalog.build_state.usage = Usage::new(subject, code, classes, &[]);
        (
            catalog.policy.fills_optional_inputs,
            catalog.policy.verifies_calls,
        ) = (true, true);
    }
    add_mock(builder, ty).is_some()
}

/// Adds a mock of a type, and returns its position among the operation's stand-ins.
pub(super) fn script_instance(
    builder: &mut Builder,
    scripts: &mut MockScripts,
    name: String,
    ty: &Type,
) -> usize {
    let Program { code, classes, .. } = builder.program;
    let mocks_finals = code.toolkit.as_ref().is_some_and(|it| it.mocks_finals);
    let mut members = classes.instance_members(ty);
    members.retain(|inherited| {
        let is_identity = matches!(
            &*inherited.member().name,
            "equals" | "hashCode" | "toString"
        );
        let is_final =
            inherited.member().access.is_final() && (inherited.class.platform || !mocks_finals);
        &*inherited.class.name != OBJECT && !is_identity && !is_final
    });
    script_methods(
        builder,
        scripts,
        StandIn {
            name,
            ty: TypeId::VOID,
            form: StandInForm::Mock,
        },
        ty,
        &members,
    )
}

/// Adds a mock of a class's static methods, if the subject calls any of them.
pub(super) fn script_statics(
    builder: &mut Builder,
    scripts: &mut MockScripts,
    name: String,
    class: &str,
) {
    let classes = builder.program.classes;
    let Some(class) = classes.get(class).filter(|it| classes.can_name_class(it)) else {
        return;
    };
    let ty = Type::named(&class.name);
    let statics = class
        .members
        .iter()
        .enumerate()
        .filter(|it| it.1.access.is_static());
    let members: Vec<_> = statics
        .map(|(index, member)| Inherited {
            class: class.clone(),
            index,
            bindings: Some(Bindings::new()),
            descriptors: vec![member.descriptor.clone()],
        })
        .collect();
    if members
        .iter()
        .any(|it| !callers_of(builder, &ty, it).is_empty())
    {
        script_methods(
            builder,
            scripts,
            StandIn {
                name,
                ty: TypeId::VOID,
                form: StandInForm::StaticMock,
            },
            &ty,
            &members,
        );
    }
}

pub(super) fn callers_of(builder: &Builder, ty: &Type, inherited: &Inherited) -> Vec<MethodId> {
    let fits = |descriptor: &str| inherited.descriptors.iter().any(|it| it == descriptor);
    builder.catalog.build_state.usage.callers(
        &builder.program.classes.ancestry(ty),
        &inherited.member().name,
        fits,
    )
}

fn script_methods(
    builder: &mut Builder,
    scripts: &mut MockScripts,
    mock: StandIn,
    ty: &Type,
    members: &[Inherited],
) -> usize {
    scripts
            .mocks
            .push(json!({ "class": ty.class_name().map(|it| &**it), "is_static": mock.form == StandInForm::StaticMock }));
    scripts.operation.stand_ins.push(StandIn {
        ty: builder.intern(ty),
        ..mock
    });
    for inherited in members {
        let (member, callers) = (inherited.member(), callers_of(builder, ty, inherited));
        if callers.is_empty()
            || !is_identifier(&member.name)
            || !builder
                .program
                .classes
                .may_access(&inherited.class, member.access)
        {
            continue;
        }
        let is_overload = |other: &&Member| {
            other.name == member.name
                && other.descriptor != member.descriptor
                && !other.is_field()
                && (other.erased.parameters.len() == member.erased.parameters.len()
                    || other.access.is_varargs())
        };
        let (signature, bindings) = inherited.signature();
        let called = CalledMethod {
            overloads: members
                .iter()
                .map(Inherited::member)
                .filter(is_overload)
                .collect(),
            descriptors: &inherited.descriptors,
            member,
            signature,
            bindings,
            callers,
            token: None,
            key: None,
            is_split_by_key: false,
        };
        for called in expectations::split(builder, ty, called) {
            script_method(builder, scripts, ty, &called);
        }
    }
    scripts.operation.stand_ins.len() - 1
}

fn script_method(
    builder: &mut Builder,
    scripts: &mut MockScripts,
    mocked: &Type,
    called: &CalledMethod,
) {
    let Program { code, classes, .. } = builder.program;
    let (member, signature, selector) = (called.member, called.signature, called.token.as_ref());
    let bindings = expectations::bind_as_called(builder.program, called);
    let parameters: Vec<_> = signature
        .parameters
        .iter()
        .map(|it| it.substitute(&bindings))
        .collect();
    let declared = signature.result.substitute(&bindings);
    let mut results = expectations::narrower_results(builder.program, called, &declared);
    if results.len() < 2 {
        results = vec![(
            results.pop().map_or(declared, |it| it.0),
            called.callers.clone(),
        )];
    }
    let result = results[0].0.clone();
    let fits = |ty: &Type| !takes_literal(&result) && classes.is_assignable(ty, &result);
    let may_echo = parameters.first().is_some_and(|first| {
        fits(first) && classes.of(first).is_some_and(|it| !it.platform)
            || signature.parameters[0] == signature.result && first.is(OBJECT)
    });
    let is_static = member.access.is_static();
    let is_fluent = !is_static && fits(mocked);
    let is_logger = mocked
        .class_name()
        .is_some_and(|it| it.ends_with("Logger") || it.ends_with(".Log"));
    let starts_with = |verb: &&str| {
        member
            .name
            .strip_prefix(verb)
            .is_some_and(|rest| !rest.starts_with(char::is_lowercase))
    };
    let is_query = ["Query", "Builder", "Statement"]
        .iter()
        .any(|it| member.name.ends_with(it))
        || is_fluent;
    let is_command = !is_logger
        && (result == Type::Void
            || (COMMANDS.iter().any(starts_with) && !is_query)
            || !expectations::expected_types(builder.program, called, ExpectationKind::Dropped)
                .is_empty());
    let has_plain_default = result.unboxed().is_some()
        || ["Optional", "List", "Collection"]
            .iter()
            .any(|it| result.is(&format!("java.util.{it}")));
    let has_variables = !signature.variables.is_empty();
    // The matchers of an overloaded method state their types.
    let is_in_parameter = |name: &Name| {
        signature
            .parameters
            .iter()
            .any(|it| it.any(&|part| *part == Type::Variable(name.clone())))
    };
    let is_inferred = selector.is_some()
        || matches!(signature.result, Type::Variable(_))
        || (!called.overloads.is_empty()
            && signature
                .variables
                .iter()
                .all(|it| is_in_parameter(&it.name)));
    let entry_points = builder
        .catalog
        .build_state
        .usage
        .leading_to(&called.callers)
        .into_iter();
    let (callbacks, callback_plans) = match is_logger {
        true => Default::default(),
        false => expectations::find_callbacks(builder, called, &parameters)
            .into_iter()
            .unzip(),
    };
    let is_contested = |&at: &usize| {
        let mut others = called
            .overloads
            .iter()
            .filter(|it| it.erased.parameters.len() == parameters.len());
        others.any(|it| it.erased.parameters[at] != member.erased.parameters[at])
    };
    let method = ScriptedMethod {
        stand_in: scripts.operation.stand_ins.len() - 1,
        name: member.name.clone(),
        parameters: parameters.iter().map(|it| builder.nameable(it)).collect(),
        result: builder.nameable(&result).unwrap_or(TypeId::VOID),
        is_varargs: member.access.is_varargs(),
        is_overloaded: !called.overloads.is_empty(),
        contested_parameters: (0..parameters.len()).filter(is_contested).collect(),
        is_loosely_typed: result.any(&Type::is_wildcard)
            || signature.result.captures(&bindings)
            || (has_variables && !is_inferred)
            || classes
                .of(mocked)
                .is_some_and(|it| it.bindings(mocked).is_none() && !is_static),
        selector: selector.and_then(|(at, ty)| Some((*at, classes.source_type(ty)?))),
        throws: builder.program.throws_of(member),
        key: called.key.clone(),
        is_always_stubbed: builder.catalog.policy.has_strict_stubs
            && has_plain_default
            && !(is_command || is_static || is_logger || parameters.is_empty()),
        is_command,
        is_flag: result == Type::Primitive(Primitive::Boolean),
        callers: called.callers.clone(),
        entry_points: entry_points
            .map(|it| code.methods[it].name.clone())
            .collect(),
        callbacks,
        may_echo,
        is_fluent,
        ..ScriptedMethod::default()
    };
    let failures = if is_logger {
        Vec::new()
    } else {
        expectations::caught_exceptions(builder, called)
    };
    let has_sequence = method.result != TypeId::VOID
        && method.callbacks.is_empty()
        && !is_fluent
        && expectations::is_repeated(builder, called);
    let later = has_sequence.then(|| builder.sequence_of(method.result));
    let results = results
        .into_iter()
        .filter_map(|(ty, readers)| Some((builder.nameable(&ty)?, readers)))
        .collect();
    let plan = scripts.add_inputs_of(called, &method, results, &failures, later, callback_plans);
    scripts.methods.push(plan);
    scripts.operation.scripted_methods.push(method);
}
