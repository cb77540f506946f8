//! What a container would pass, assign and call to make a class.

use super::presets::{Preset, preset};
use super::{Supply, decapitalised, property_of};
use crate::catalog::resolver::Resolver;
use crate::java::signature;
use crate::java::types::{Bindings, Type};
use crate::subject::class::{Class, Member};
use crate::subject::code::MethodId;
use crate::subject::wiring::{Point, PointKind};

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
}

/// How a class is made. Each step has the number of its dependencies, which follow the constructor's.
pub(super) struct Blueprint<'a> {
    pub class: &'a Class,
    pub constructor: &'a Member,
    pub steps: Vec<(Point, usize)>,
    pub dependencies: Vec<Dependency>,
}

impl Resolver<'_> {
    pub(super) fn blueprint<'a>(&self, class: &'a Class, ty: &Type) -> Option<Blueprint<'a>> {
        if class.access.is_abstract() || class.enclosing().is_some() || !self.classes.can_name(ty) {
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
            .filter(|it| it.is_constructor() && self.classes.may_access(class, it.access));
        // Without annotations, the widest constructor is the one that takes the dependencies.
        let constructor = constructors.max_by_key(|it| {
            let is_marked = point_of(it).is_some_and(|it| it.kind == PointKind::MarkedConstructor);
            let count = it.erased.parameters.len();
            (is_marked, count == 0 && class.wiring.is_some(), count)
        })?;
        let bindings = class.bindings(ty).unwrap_or_default();
        let names = self.parameter_names(&class.name, "<init>", &constructor.descriptor);
        let defaults = point_of(constructor)
            .map(|it| it.defaults.clone())
            .unwrap_or_default();
        let mut blueprint = Blueprint {
            dependencies: self.dependencies(
                &constructor.generic.parameters,
                &bindings,
                &names,
                &defaults,
            ),
            steps: Vec::new(),
            class,
            constructor,
        };
        points.extend(self.initialisers_by_interface(ty));
        points.retain(|it| it.kind >= PointKind::Field);
        points.sort_by_key(|it| it.kind);
        for point in points {
            // A method that is annotated again where it is overridden still runs once.
            let is_known = |(known, _): &(Point, usize)| {
                known.name == point.name && known.descriptor == point.descriptor
            };
            if point.kind != PointKind::Field && blueprint.steps.iter().any(is_known) {
                continue;
            }
            let signature = point.signature()?;
            let owner = self
                .classes
                .get(&point.owner)
                .zip(self.classes.as_supertype(ty, &point.owner));
            let bindings = owner
                .and_then(|(class, ty)| class.bindings(&ty))
                .unwrap_or_default();
            let (types, names) = match (point.kind, property_of(&point.name, "set")) {
                (PointKind::Field, _) => (vec![signature.result], vec![Some(point.name.clone())]),
                (_, Some(name)) if signature.parameters.len() == 1 => {
                    (signature.parameters, vec![Some(name)])
                }
                _ => (
                    signature.parameters,
                    self.parameter_names(&point.owner, &point.name, &point.descriptor),
                ),
            };
            blueprint.dependencies.extend(self.dependencies(
                &types,
                &bindings,
                &names,
                &point.defaults,
            ));
            blueprint.steps.push((point, types.len()));
        }
        Some(blueprint)
    }

    fn initialisers_by_interface(&self, ty: &Type) -> Vec<Point> {
        let is_initialiser = |member: &Member| {
            let is_named = |(interface, name): &(&str, &str)| {
                member.name == *name && self.classes.as_supertype(ty, interface).is_some()
            };
            member.descriptor == "()V" && INITIALISING.iter().any(is_named)
        };
        let members = self.classes.instance_members(ty).into_iter();
        members
            .filter(|it| is_initialiser(it.member()))
            .map(|it| Point {
                kind: PointKind::Initialiser,
                owner: it.class.name.to_string(),
                name: it.member().name.clone(),
                access: it.member().access,
                descriptor: "()V".into(),
                signature: None,
                defaults: Vec::new(),
            })
            .collect()
    }

    pub(super) fn method_id(&self, class: &str, name: &str, descriptor: &str) -> Option<MethodId> {
        let mut methods = self.code.methods.iter();
        methods.position(|it| it.class == class && it.name == name && it.descriptor == descriptor)
    }

    pub(super) fn parameter_names(
        &self,
        class: &str,
        name: &str,
        descriptor: &str,
    ) -> Vec<Option<String>> {
        let method = self
            .method_id(class, name, descriptor)
            .map(|it| &self.code.methods[it]);
        method
            .iter()
            .flat_map(|it| &it.parameters)
            .map(|it| it.name.clone())
            .collect()
    }

    fn dependencies(
        &self,
        types: &[Type],
        bindings: &Bindings,
        names: &[Option<String>],
        defaults: &[Option<String>],
    ) -> Vec<Dependency> {
        let dependency = |(at, ty): (usize, &Type)| {
            let ty = ty.substitute(bindings);
            let ty = if ty.has_variables() { ty.erased() } else { ty };
            let name = names.get(at).cloned().flatten().unwrap_or_else(|| {
                let class = self.classes.of(&ty).and_then(|it| it.simple_name.clone());
                decapitalised(class.as_deref().unwrap_or("setting"))
            });
            let ty = self.as_constructor_casts(ty);
            let preset = preset(&ty, &name, defaults.get(at).and_then(Option::as_deref));
            // A real executor runs the subject's tasks, which a mock would drop.
            let is_mocked = preset.is_none()
                && self.is_mockable(&ty)
                && !ty.is("java.util.concurrent.Executor");
            Dependency {
                name,
                ty,
                preset,
                is_mocked,
            }
        };
        types.iter().enumerate().map(dependency).collect()
    }

    /// A dependency that the subject's constructor casts to a narrower type has to be of that type.
    fn as_constructor_casts(&self, ty: Type) -> Type {
        let constructors = self
            .code
            .methods
            .iter()
            .filter(|it| it.class == self.subject.name && it.name == "<init>");
        let mut casts = constructors
            .flat_map(|it| &it.cast_types)
            .filter_map(|it| signature::field(it));
        let is_narrower = |it: &Type| {
            it.class_name() != ty.class_name()
                && self.classes.is_assignable(it, &ty)
                && self.is_mockable(it)
        };
        casts
            .find(is_narrower)
            .filter(|_| self.is_mockable(&ty))
            .unwrap_or(ty)
    }

    /// Mockito takes the widest constructor, and matches mocks by type alone. It assigns any field
    /// that one fits, annotated or not.
    pub(super) fn is_injectable(&self, blueprint: &Blueprint, arguments: &[Supply]) -> bool {
        let mocks: Vec<_> = blueprint
            .dependencies
            .iter()
            .filter(|it| it.is_mocked)
            .map(|it| it.ty.erased())
            .collect();
        let takers = |mock: &Type| {
            let others = blueprint
                .class
                .wiring
                .iter()
                .flat_map(|it| &it.other_fields);
            let others = others
                .filter(|_| arguments.is_empty())
                .filter_map(|it| signature::field(it));
            let injected = blueprint.dependencies.iter().map(|it| it.ty.erased());
            injected
                .chain(others)
                .filter(|it| self.classes.is_assignable(mock, it))
                .count()
        };
        let points = blueprint.class.wiring.iter().flat_map(|it| &it.points);
        points.filter(|it| it.name == "<init>").count() == 1
            && !mocks.is_empty()
            && mocks.iter().all(|it| takers(it) == 1)
            && blueprint
                .dependencies
                .iter()
                .all(|it| !it.is_mocked || it.ty.arguments().is_empty())
            && arguments.iter().all(|it| matches!(it, Supply::Mock(_)))
    }
}
