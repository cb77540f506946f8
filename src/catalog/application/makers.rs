//! Chooses how application code gets a value: from a team's factory, as data, or as a mock.

use std::rc::Rc;

use serde_json::Value as Json;

use crate::catalog::producers::is_open;
use crate::catalog::resolver::{FLAVOURS, Resolver, Task};
use crate::catalog::{Kind, Member, Operation, OperationId, Role, TypeId};
use crate::java::types::Type;
use crate::subject::class::{self, Class};
use crate::subject::rules::split;
use crate::subject::wiring::Toolkit;

/// Whatever an opening takes is this near to the subject, as the subject's code uses it.
const OPENING_DEPTH: usize = 2;
const MAX_DATA_DEPTH: usize = 4;
/// How many ordinary makers a class gets, where it is no plain data object.
const BREADTH: usize = 3;
const CALENDAR_RECIPES: &str = "testsmith.runtime.CalendarRecipes";

impl Resolver<'_> {
    pub(in crate::catalog) fn toolkit(&self) -> Option<&Toolkit> {
        self.catalog.application.as_ref().map(|it| &it.toolkit)
    }

    /// Tells whether the type needs no other makers.
    pub(in crate::catalog) fn add_application_makers(
        &mut self,
        class: &Rc<Class>,
        ty: &Type,
        depth: usize,
    ) -> bool {
        if self.toolkit().is_none() {
            self.add_factories(ty, depth);
            return false;
        }
        if class.platform {
            return self.add_calendar_recipes(ty);
        }
        if self.is_bean(&class.name) {
            return true;
        }
        let factories = self.add_factories(ty, depth);
        let is_throwable = self.classes.is_subclass(&class.name, "java.lang.Throwable");
        if class.access.is_enum() || is_throwable {
            self.add_own_makers(class, ty, depth);
            return true;
        }
        if class.wiring.is_some() || class.access.is_abstract() {
            let is_made = self.add_mock(ty).is_some()
                || (class.wiring.is_some()
                    && self.add_bean(class, ty, Role::Maker, depth).is_some());
            return is_made || !factories.is_empty() || class.wiring.is_some();
        }
        let is_data = depth <= MAX_DATA_DEPTH && self.add_data(class, ty, depth);
        if depth <= MAX_DATA_DEPTH && !is_data && factories.is_empty() {
            self.add_own_makers(class, ty, depth);
        }
        let is_record = class.supertypes.iter().any(|it| it.is("java.lang.Record"));
        if !is_record && (!is_data || self.has_hidden_state(ty)) {
            self.add_mock(ty);
        }
        true
    }

    pub(in crate::catalog) fn note_parameters(&mut self) {
        if self.toolkit().is_some() {
            let members = self.catalog.members.iter();
            let names = members
                .map(|it| self.parameter_names(&it.owner, &it.name, &it.descriptor))
                .collect();
            if let Some(application) = &mut self.catalog.application {
                application.parameters = names;
            }
        }
    }

    /// The subject is only ever made by injection.
    pub(in crate::catalog) fn is_bean(&self, class: &str) -> bool {
        self.catalog.bean().is_some() && class == self.subject.name
    }

    /// A class's constants, and its plainest constructors and factories.
    fn add_own_makers(&mut self, class: &Class, ty: &Type, depth: usize) {
        let mut makers: Vec<_> = class
            .members
            .iter()
            .filter(|it| {
                it.is_constructor() || (it.access.is_static() && it.erased.result.is(&class.name))
            })
            .filter(|it| !class.access.is_enum() || it.is_field())
            .collect();
        makers.sort_by_key(|it| it.erased.parameters.len());
        let mut room = BREADTH;
        for maker in makers {
            if maker.is_field() || room > 0 {
                let added =
                    self.add_unbound(class, maker, Some(ty), FLAVOURS[0], Role::Maker, depth);
                room -= usize::from(added.is_some() && !maker.is_field());
            }
        }
    }

    fn add_calendar_recipes(&mut self, ty: &Type) -> bool {
        let Some(recipes) = self.classes.get(CALENDAR_RECIPES) else {
            return false;
        };
        let fitting = recipes
            .members
            .iter()
            .filter(|it| it.recipe.is_some() && it.erased.result == *ty);
        let added = fitting.filter_map(|it| {
            self.add_unbound(
                &recipes,
                it,
                Some(ty),
                FLAVOURS[0],
                Role::Maker,
                OPENING_DEPTH,
            )
        });
        added.count() > 0
    }

    /// The static methods that the team has named, of those that give a type.
    fn add_factories(&mut self, ty: &Type, depth: usize) -> Vec<OperationId> {
        let mut added = Vec::new();
        for entry in &self.subject.rules.factories {
            let (owner, name) = split(entry);
            let Some(owner) = self.classes.get(owner).filter(|_| !is_open(ty)) else {
                continue;
            };
            let fitting = owner.members.iter().filter(|it| {
                it.access.is_static()
                    && it.erased.result.is_reference()
                    && name.is_none_or(|name| name == it.name)
            });
            for member in fitting {
                let depth = depth.min(OPENING_DEPTH);
                added.extend(self.add_unbound(
                    &owner,
                    member,
                    Some(ty),
                    FLAVOURS[0],
                    Role::Maker,
                    depth,
                ));
            }
        }
        if self.toolkit().is_some() {
            added.iter().for_each(|&it| self.add_customised(it));
        }
        added
    }

    /// `inputs` has those of the openings too.
    pub(super) fn add_part(
        &mut self,
        part: Operation,
        result: TypeId,
        plan: Json,
        (role, depth): (Role, usize),
    ) -> Option<OperationId> {
        let ty = &self.catalog[result];
        let kind = match part.kind {
            Kind::Injection(_) => "bean",
            Kind::DataObject(_) => "data",
            Kind::Getters(_) => "getters",
            _ => "mock",
        };
        let member = Member {
            plan,
            ..Member::plain(kind, "", "", "")
        };
        let owner = ty.erased_type.clone();
        for &input in &part.inputs[part.required()..] {
            if input != TypeId::VOID {
                self.queue(Task::Produce(input), OPENING_DEPTH);
            }
        }
        let operation = Operation {
            has_receiver: part.getters().is_some(),
            role,
            owner_type: owner,
            result,
            ..part
        };
        self.add(operation, member, depth)
    }

    /// The number of a member that only a part calls.
    pub(super) fn link_method(
        &mut self,
        owner: &Class,
        member: &class::Member,
        kind: &'static str,
    ) -> usize {
        self.number_of(Member {
            has_receiver: true,
            on_interface: owner.access.is_interface(),
            ..Member::plain(kind, &owner.name, &member.name, &member.descriptor)
        })
    }

    /// None unless a test can name the type, and the compiler can use it.
    pub(super) fn nameable(&mut self, ty: &Type) -> Option<TypeId> {
        (self.is_usable(ty) && self.classes.can_name(ty)).then(|| self.intern(ty))
    }
}
