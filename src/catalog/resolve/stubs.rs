//! Stand-ins that a test implements itself: lambdas and anonymous subclasses.

use std::sync::Arc;

use super::builder::Builder;
use super::members;
use super::program::{DEFAULT_TYPES, Program};
use crate::catalog::linked::LinkedMethod;
use crate::catalog::{
    DefaultException, InputPurpose, LinkedMember, Operation, OperationId, OperationKind,
    OptionalInput, ScriptedMethod, StandIn, StandInForm, Throws, TypeId, kotlin,
};
use crate::java::types::{Bindings, OBJECT, STRING, Type};
use crate::subject::class::{Class, Member};
use crate::subject::classes;
use crate::subject::classes::{Inherited, erasure_as_member, is_identifier};

/// A stub with more methods is longer than anybody would read.
pub(in crate::catalog) const MAX_ABSTRACT: usize = 40;
/// Where a recipe gives a real object, only a stub this small is worth having as well.
const MAX_ABSTRACT_BESIDE_RECIPES: usize = 3;
const MAX_OVERRIDDEN: usize = 24;
pub(in crate::catalog) const MAX_DEPTH: usize = 3;
const UNCHECKED_FAILURE: &str = "java.lang.IllegalStateException";

/// JDK types with a contract that scripted answers would break, or that only the JDK may implement.
const UNSTUBBED: [&str; 6] = [
    "java.lang.Enum",
    "java.lang.Record",
    "java.util.Map",
    "java.lang.Iterable",
    "java.util.Iterator",
    "java.util.Enumeration",
];

pub(in crate::catalog) fn add_stubs(
    builder: &mut Builder,
    class: &Class,
    wanted: &Type,
    has_recipes: bool,
    depth: usize,
) -> Option<OperationId> {
    let classes = builder.program.classes;
    let access = class.access;
    if access.is_final()
        || access.is_enum()
        || class.sealed
        || class.enclosing().is_some()
        || depth > MAX_DEPTH
        || UNSTUBBED.contains(&class.name.as_ref())
    {
        return None;
    }
    let mut bindings = Bindings::new();
    classes.unify(&class.own_type(), wanted, &mut bindings);
    if !builder
        .program
        .bind_rest(&class.variables, &mut bindings, DEFAULT_TYPES[0])
    {
        return None;
    }
    let ty = class.own_type().substitute(&bindings);
    let members = classes.instance_members(&ty);
    let (required, optional): (Vec<_>, Vec<_>) = members
        .iter()
        .partition(|it| it.member().access.is_abstract());
    let limit = if has_recipes {
        MAX_ABSTRACT_BESIDE_RECIPES
    } else {
        MAX_ABSTRACT
    };
    if required.len() > limit || !classes.can_name(&ty) || !classes.is_assignable(&ty, wanted) {
        return None;
    }
    let is_lambda = access.is_interface()
        && kotlin::takes_lambda(class)
        && required.len() == 1
        && required[0].member().generic.variables.is_empty();
    let mut methods = required
        .iter()
        .map(|it| script_method(builder, it))
        .collect::<Option<Vec<_>>>()?;
    if !is_lambda && is_meant_for_overriding(class) {
        let overridable: Vec<_> = optional
            .into_iter()
            .filter(|it| is_worth_overriding(builder.program, it))
            .collect();
        methods.extend(
            overridable
                .into_iter()
                .filter_map(|it| script_method(builder, it))
                .take(MAX_OVERRIDDEN),
        );
    }
    if methods.is_empty() && !access.is_abstract() && !is_meant_for_overriding(class) {
        return None;
    }
    let mut constructors: Vec<_> = match class.access.is_interface() {
        true => vec![None],
        false => constructors(builder.program, class, &bindings)
            .map(Some)
            .collect(),
    };
    constructors.sort_by_key(|it| it.map(|it| it.erased.parameters.len()));
    // Nothing else may run the constructors of an abstract subject.
    if !builder.program.subject.contains(&class.name) {
        constructors.truncate(1);
    }
    let added = constructors.into_iter().filter_map(|constructor| {
        let made = (class, constructor);
        add_stub(
            builder,
            made,
            &ty,
            &bindings,
            is_lambda,
            methods.clone(),
            depth,
        )
    });
    added.min()
}

/// Those that a subclass in a test can call.
fn constructors<'a>(
    program: Program<'a>,
    class: &'a Class,
    bindings: &'a Bindings,
) -> impl Iterator<Item = &'a Member> {
    let classes = program.classes;
    class.members.iter().filter(move |member| {
        member.is_constructor()
            && member.generic.variables.is_empty()
            && (member.access.is_protected() || classes.may_access(class, member.access))
            && member
                .generic
                .parameters
                .iter()
                .all(|ty| classes.can_name(&ty.substitute(bindings)))
    })
}

fn add_stub(
    builder: &mut Builder,
    (class, constructor): (&Class, Option<&Member>),
    ty: &Type,
    bindings: &Bindings,
    is_lambda: bool,
    methods: Vec<(ScriptedMethod, LinkedMethod)>,
    depth: usize,
) -> Option<OperationId> {
    let classes = builder.program.classes;
    let parameters = constructor.iter().flat_map(|it| &it.generic.parameters);
    let mut inputs: Vec<TypeId> = parameters
        .map(|it| builder.intern(&it.substitute(bindings)))
        .collect();
    let (methods, linked): (Vec<_>, Vec<_>) = methods.into_iter().unzip();
    inputs.extend(methods.iter().map(|method| method.result));
    let owner = classes.source_type(ty)?;
    let result = builder.intern(ty);
    let kotlin = match builder.program.is_kotlin() {
        true => Some(Arc::new(kotlin::stub_call(
            builder,
            class,
            constructor,
            (&inputs[..inputs.len() - methods.len()], result),
            &methods,
        )?)),
        false => None,
    };
    let operation = Operation {
        kotlin,
        overloads: constructor
            .map(|it| members::overloads(builder, class, it))
            .unwrap_or_default(),
        throws: constructor.map_or(Throws::Nothing, |it| builder.program.throws_of(it)),
        optional_inputs: methods
            .iter()
            .enumerate()
            .map(|(number, method)| OptionalInput {
                name: method.name.clone(),
                purpose: InputPurpose::Answer(number),
                readers: Vec::new(),
            })
            .collect(),
        stand_ins: vec![StandIn {
            name: String::new(),
            ty: result,
            form: if is_lambda {
                StandInForm::Lambda
            } else {
                StandInForm::Subclass
            },
        }],
        scripted_methods: methods,
        ..Operation::plain(OperationKind::StandIn, Some(owner), inputs, result)
    };
    let descriptor = constructor.map_or("()V", |it| &it.descriptor);
    let mut member = LinkedMember {
        on_interface: class.access.is_interface(),
        scripted_methods: linked,
        ..LinkedMember::plain("stub", &class.name, "<init>", descriptor)
    };
    if builder.program.is_kotlin() {
        member.kotlin.bodies = kotlin::inherited_bodies(builder.program, ty);
    }
    builder.add(operation, member, depth)
}

/// An abstract type, or a class that only subclasses can construct.
fn is_meant_for_overriding(class: &Class) -> bool {
    let mut constructors = class
        .members
        .iter()
        .filter(|member| member.is_constructor());
    !class.platform
        && (class.access.is_abstract()
            || (constructors.clone().all(|it| !it.access.is_public())
                && constructors.any(|it| it.access.is_protected())))
}

fn is_worth_overriding(program: Program, inherited: &Inherited) -> bool {
    let member = inherited.member();
    !member.is_field()
        && !member.access.is_final()
        && member.erased.result != Type::Void
        && member.kotlin.as_ref().is_none_or(|it| it.body.is_none())
        && &*inherited.class.name != OBJECT
        && !program.subject.contains(&inherited.class.name)
        && program.is_called(member)
}

/// None if a test cannot write the method down.
fn script_method(
    builder: &mut Builder,
    inherited: &Inherited,
) -> Option<(ScriptedMethod, LinkedMethod)> {
    let classes = builder.program.classes;
    let member = inherited.member();
    let (parameters, result) = match &inherited.bindings {
        // A generic method is overridden by its erasure, which needs no type variables.
        Some(bindings) if member.generic.variables.is_empty() => {
            let parameters = member
                .generic
                .parameters
                .iter()
                .map(|ty| ty.substitute(bindings));
            (
                parameters.collect(),
                member.generic.result.substitute(bindings),
            )
        }
        bindings => (
            classes::erased_parameters(member, bindings.as_ref()),
            erasure_as_member(
                member,
                &member.generic.result,
                &member.erased.result,
                bindings.as_ref(),
            ),
        ),
    };
    let is_visible =
        member.access.is_protected() || classes.may_access(&inherited.class, member.access);
    let is_named = |ty: &Type| classes.can_name(ty) && builder.is_usable(ty);
    if !is_visible
        || !(member.kotlin.is_some() || is_identifier(&member.name))
        || !parameters.iter().chain([&result]).all(is_named)
    {
        return None;
    }
    let is_plain = |thrown: &&Type| {
        classes.of(thrown).is_some_and(|class| {
            let has_constructor = class
                .members
                .iter()
                .any(|it| it.is_constructor() && it.descriptor == "()V" && it.access.is_public());
            has_constructor && !class.access.is_abstract() && classes.can_name_class(&class)
        })
    };
    let declared = member
        .erased
        .throws
        .iter()
        .filter(|_| member.generic.throws.is_empty())
        .find(is_plain);
    let failure = declared
        .cloned()
        .unwrap_or_else(|| Type::named(UNCHECKED_FAILURE));
    let is_shown = |&at: &usize| {
        let ty: &Type = &parameters[at];
        ty.is(STRING) || ty.unboxed().is_some_and(|it| !it.is_float())
    };
    let gives_unit = builder.program.is_kotlin() && result.is("kotlin.Unit");
    let parameter_types: Vec<_> = parameters.iter().map(|ty| builder.intern(ty)).collect();
    let mut method = ScriptedMethod {
        recorded_parameters: (0..parameters.len()).filter(is_shown).collect(),
        name: member.name.clone(),
        is_abstract: member.access.is_abstract(),
        parameters: parameter_types.iter().copied().map(Some).collect(),
        is_varargs: member.access.is_varargs(),
        result: if gives_unit {
            TypeId::VOID
        } else {
            builder.intern(&result)
        },
        exception: Some(DefaultException {
            class: classes.source_name(failure.class_name()?)?,
            is_checked: builder.program.throws_for(&failure) != Throws::Nothing,
        }),
        ..ScriptedMethod::default()
    };
    if builder.program.is_kotlin() {
        method.kotlin = Some(kotlin::inherited_call(
            builder,
            &inherited.class,
            member,
            &parameter_types,
            method.result,
        )?);
    }
    let linked = LinkedMethod {
        gives_unit,
        is_non_null: result.is_reference()
            && method
                .kotlin
                .as_ref()
                .is_some_and(|it| !it.result.is_nullable),
        shown: method.recorded_parameters.clone(),
        name: method.name.clone(),
        descriptors: inherited.descriptors.clone(),
        is_abstract: method.is_abstract,
        failure: failure.to_string(),
    };
    Some((method, linked))
}
