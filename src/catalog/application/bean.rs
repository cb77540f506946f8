//! The statement that makes a class as its container would, with mocks for its dependencies.

use std::rc::Rc;

use serde_json::{Value as Json, json};

use super::blueprint::{Blueprint, Dependency};
use super::mocks::Assembly;
use super::{
    Application, Bean, Opening, Purpose, Shape, Step, Supply, Usage, decapitalised, property_of,
};
use crate::catalog::Policy;
use crate::catalog::resolver::{FLAVOURS, Resolver};
use crate::catalog::{OperationId, Role, Throws, TypeId};
use crate::java::types::Type;
use crate::subject::class::{Class, Member};
use crate::subject::classes::is_identifier;
use crate::subject::code::MethodId;
use crate::subject::rules::split;
use crate::subject::wiring::{Point, PointKind};

impl Resolver<'_> {
    /// Comes before all else, since it decides what a mock or a data object needs.
    pub(in crate::catalog) fn start_application(&mut self) {
        let Some(toolkit) = self.code.toolkit.clone() else {
            return;
        };
        self.catalog.policy = Policy::APPLICATION;
        self.catalog.application = Some(Application {
            toolkit,
            subject: self.subject.name.as_str().into(),
            bean: None,
            parameters: Vec::new(),
        });
        let own = self
            .ground(&self.subject.name, FLAVOURS[0])
            .and_then(|it| self.concrete(&it));
        let made = own.and_then(|ty| Some((self.classes.of(&ty)?, ty)));
        let blueprint = made
            .as_ref()
            .and_then(|(class, ty)| self.blueprint(class, ty));
        let dependencies = blueprint.iter().flat_map(|it| &it.dependencies);
        let mocked = dependencies
            .filter(|it| it.is_mocked)
            .filter_map(|it| it.ty.class_name());
        let mocked: Vec<_> = mocked
            .map(|it| it.to_string())
            .chain(self.mocked_statics())
            .collect();
        self.catalog.ledger.usage = Usage::new(self.subject, self.code, self.classes, &mocked);
        let bean = made
            .as_ref()
            .and_then(|(class, ty)| self.add_bean(class, ty, Role::Target, 0));
        self.catalog
            .application
            .iter_mut()
            .for_each(|it| it.bean = bean);
    }

    fn mocked_statics(&self) -> Vec<String> {
        let entries = self.subject.rules.mock_static.iter();
        let mut classes: Vec<_> = entries.map(|it| split(it).0.to_owned()).collect();
        classes.retain(|it| {
            *it != self.subject.name && self.toolkit().is_some_and(|it| it.mocks_statics)
        });
        classes.sort();
        classes.dedup();
        classes
    }

    /// Whether only the container may use a member, since a test could undo the injection by it.
    pub(in crate::catalog) fn is_wired(&self, member: &Member, owner: &str) -> bool {
        let Some(Shape::Bean(bean)) = self.catalog.bean().and_then(|it| self.catalog[it].shape())
        else {
            return false;
        };
        let is_step = |step: &Step| {
            let is_setter =
                step.is_field && property_of(&member.name, "set").is_some_and(|it| it == step.name);
            is_setter || (step.name == member.name && step.is_field == member.is_field())
        };
        owner == self.subject.name && (member.is_constructor() || bean.steps.iter().any(is_step))
    }

    pub(super) fn add_bean(
        &mut self,
        class: &Rc<Class>,
        ty: &Type,
        role: Role,
        depth: usize,
    ) -> Option<OperationId> {
        let blueprint = self.blueprint(class, ty)?;
        let constructor = self.add_unbound(
            class,
            blueprint.constructor,
            Some(ty),
            FLAVOURS[0],
            Role::Quoted,
            depth,
        )?;
        let (mut assembly, supplies, planned) = self.supply(&blueprint)?;
        for class in self
            .mocked_statics()
            .into_iter()
            .filter(|_| role == Role::Target)
        {
            let name = decapitalised(class.rsplit(['.', '$']).next().unwrap_or_default());
            self.assemble_statics(&mut assembly, name, &class);
        }
        let bean = self.bean(&blueprint, constructor, supplies, &assembly);
        let mut plan = assembly.plan();
        plan["constructor"] = self.catalog[constructor].member.into();
        plan["arity"] = bean.arguments.len().into();
        plan["supplies"] = planned.into();
        let step = |(it, _): &(Point, usize)| json!({ "owner": it.owner, "name": it.name, "descriptor": it.descriptor });
        plan["steps"] = blueprint.steps.iter().map(step).collect();
        let initialiser = bean
            .steps
            .iter()
            .rfind(|it| it.supplies.is_empty())
            .map(|it| it.name.clone());
        assembly.part.kind = crate::catalog::Kind::Injection(bean);
        let result = self.catalog[constructor].result;
        let id = self.add_part(assembly.part, result, plan, (role, depth))?;
        let members = self.classes.instance_members(ty);
        let called = members.iter().filter(|it| {
            blueprint
                .steps
                .iter()
                .any(|(step, _)| step.name == it.member().name)
        });
        let throws = called
            .map(|it| self.throws(it.member()))
            .max()
            .unwrap_or(Throws::Nothing)
            .max(self.catalog[constructor].throws);
        let operation = &mut self.catalog.operations[id.index()];
        (operation.name, operation.throws) = (initialiser.unwrap_or_default(), throws);
        Some(id)
    }

    /// Where each dependency comes from, for the writer and for the agent.
    fn supply(&mut self, blueprint: &Blueprint) -> Option<(Assembly, Vec<Supply>, Vec<Json>)> {
        let made = blueprint
            .dependencies
            .iter()
            .filter(|it| !it.is_mocked && it.preset.is_none());
        let required: Vec<TypeId> = made.map(|it| self.intern(&it.ty)).collect();
        let mut assembly = Assembly::new(required);
        let mut next_input = 0..;
        let mut supplies = Vec::new();
        for Dependency {
            name,
            ty,
            preset,
            is_mocked,
        } in &blueprint.dependencies
        {
            supplies.push(match preset {
                Some(preset) => {
                    let mut plan = json!({ "type": preset.descriptor, "text": preset.text });
                    let opening = Opening {
                        name: name.clone(),
                        purpose: Purpose::Setting,
                        readers: self.readers_of_setting(name),
                    };
                    let ty = self.nameable(ty).filter(|_| !preset.is_fixed);
                    match ty.and_then(|ty| assembly.open(ty, opening)) {
                        Some(input) => {
                            plan["input"] = input.into();
                            (Supply::Setting(input, preset.source.clone()), plan)
                        }
                        None => (Supply::Fixed(preset.source.clone()), plan),
                    }
                }
                None if *is_mocked => {
                    let mock = self.assemble_mock(&mut assembly, name.clone(), ty);
                    (Supply::Mock(mock), json!({ "mock": mock }))
                }
                None => {
                    let input = next_input.next()?;
                    (Supply::Input(input), json!({ "input": input }))
                }
            });
        }
        let (supplies, planned) = supplies.into_iter().unzip();
        Some((assembly, supplies, planned))
    }

    /// A constructor's parameter need not have its field's name, and then any method may read it.
    fn readers_of_setting(&self, name: &str) -> Vec<MethodId> {
        let live = &self.catalog.ledger.usage.live;
        let reads = |it: &&MethodId| {
            self.code.methods[**it]
                .fields_read
                .iter()
                .any(|it| it == name)
        };
        let readers: Vec<_> = live.iter().filter(reads).copied().collect();
        if readers.is_empty() {
            live.clone()
        } else {
            readers
        }
    }

    fn bean(
        &self,
        blueprint: &Blueprint,
        constructor: OperationId,
        supplies: Vec<Supply>,
        assembly: &Assembly,
    ) -> Bean {
        let mut supplies = supplies.into_iter();
        let arguments: Vec<_> = supplies
            .by_ref()
            .take(blueprint.constructor.generic.parameters.len())
            .collect();
        let is_hidden = |point: &Point| {
            let mut fields = blueprint
                .steps
                .iter()
                .filter(|it| it.0.kind == PointKind::Field);
            let last = fields.rfind(|it| it.0.name == point.name);
            point.kind == PointKind::Field && last.is_some_and(|it| it.0.owner != point.owner)
        };
        let step = |(point, count): &(Point, usize)| Step {
            name: point.name.clone(),
            is_field: point.kind == PointKind::Field,
            hidden_in: self
                .classes
                .source_name(&point.owner)
                .filter(|_| is_hidden(point)),
            is_open: !point.access.is_final()
                && is_identifier(&point.name)
                && self
                    .classes
                    .get(&point.owner)
                    .is_some_and(|it| self.classes.may_access(&it, point.access)),
            supplies: supplies.by_ref().take(*count).collect(),
        };
        let steps: Vec<_> = blueprint.steps.iter().map(step).collect();
        let own = (
            blueprint.class.name.to_string(),
            "<init>".to_owned(),
            blueprint.constructor.descriptor.clone(),
        );
        let methods = |kind| {
            let points = blueprint.steps.iter().filter(move |it| it.0.kind == kind);
            points.map(|(it, _)| (it.owner.clone(), it.name.clone(), it.descriptor.clone()))
        };
        let early: Vec<_> = [own]
            .into_iter()
            .chain(methods(PointKind::Setter))
            .collect();
        let calls_mock = early
            .iter()
            .filter_map(|it| self.method_id(&it.0, &it.1, &it.2))
            .any(|method| {
                assembly
                    .part
                    .scripted_methods
                    .iter()
                    .any(|it| self.catalog.ledger.usage.leads_to(method, &it.callers))
            });
        let is_shared = !calls_mock
            && arguments
                .iter()
                .all(|it| matches!(it, Supply::Mock(_) | Supply::Fixed(_)));
        Bean {
            is_injectable: is_shared && self.is_injectable(blueprint, &arguments),
            runs: early
                .into_iter()
                .chain(methods(PointKind::Initialiser))
                .collect(),
            constructor,
            arguments,
            steps,
            is_shared,
        }
    }
}
