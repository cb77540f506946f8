//! The earlier view of stand-ins and of names, for the code that has not moved to the new one.

use std::sync::Arc;

use super::spelling::marked;
use super::{
    Callback, Catalog, Getters, KotlinCall, Operation, OperationId, StandInForm, Throws, TypeId,
};
use crate::subject::code::MethodId;

pub(crate) type Member = super::LinkedMember;
pub(crate) type Kind = super::OperationKind;
pub(crate) type Opening = super::OptionalInput;
pub(crate) type Purpose = super::InputPurpose;
pub(crate) type Bean = super::Injection;
pub(crate) type Data = super::DataObject;
pub(crate) type Step = super::InjectionStep;

#[derive(Default)]
pub(super) struct Legacy {
    stub: Stub,
    part: Option<Part>,
}

#[derive(Default)]
pub(crate) struct Stub {
    pub is_lambda: bool,
    pub slots: Vec<Slot>,
}

#[derive(Clone)]
pub(crate) struct Slot {
    pub name: String,
    pub is_abstract: bool,
    pub parameters: Vec<TypeId>,
    pub shown: Vec<usize>,
    pub is_varargs: bool,
    pub result: TypeId,
    pub failure: String,
    pub failure_is_checked: bool,
    pub kotlin: Option<KotlinCall>,
}

pub(crate) struct Part {
    pub shape: Shape,
    pub openings: Vec<Opening>,
    pub mocks: Vec<Mock>,
    pub methods: Vec<MockedMethod>,
}

pub(crate) enum Shape {
    Bean(Bean),
    Mock,
    Data(Data),
    Getters(Getters),
}

pub(crate) struct Mock {
    pub name: String,
    pub ty: TypeId,
    pub is_static: bool,
}

pub(crate) struct MockedMethod {
    pub mock: usize,
    pub name: String,
    pub parameters: Vec<Option<TypeId>>,
    pub result: TypeId,
    pub is_varargs: bool,
    pub is_overloaded: bool,
    pub is_loosely_typed: bool,
    pub selector: Option<(usize, String)>,
    pub throws: Throws,
    pub is_command: bool,
    pub may_echo: bool,
    pub is_fluent: bool,
    pub callers: Vec<MethodId>,
    pub entrances: Vec<String>,
    pub callback: Option<Callback>,
}

impl Catalog {
    pub fn bean(&self) -> Option<OperationId> {
        self.injection()
    }
}

impl Operation {
    pub(super) fn derive_legacy(&mut self) {
        self.owner = self.owner_type.as_ref().map(marked).unwrap_or_default();
        let mut legacy = Legacy::default();
        let methods = self.scripted_methods.iter().cloned();
        let shape = match &self.kind {
            Kind::StandIn if self.is_stub() => {
                let slots = methods.clone().map(|it| Slot {
                    name: it.name,
                    is_abstract: it.is_abstract,
                    parameters: it.parameters.into_iter().flatten().collect(),
                    shown: it.recorded_parameters,
                    is_varargs: it.is_varargs,
                    result: it.result,
                    failure: it
                        .exception
                        .as_ref()
                        .map(|it| it.class.marked())
                        .unwrap_or_default(),
                    failure_is_checked: it.exception.is_some_and(|it| it.is_checked),
                    kotlin: it.kotlin,
                });
                legacy.stub = Stub {
                    is_lambda: self.is_lambda(),
                    slots: slots.collect(),
                };
                None
            }
            Kind::StandIn => Some(Shape::Mock),
            Kind::Injection(it) => Some(Shape::Bean(it.clone())),
            Kind::DataObject(it) => Some(Shape::Data(it.clone())),
            Kind::Getters(it) => Some(Shape::Getters(it.clone())),
            _ => None,
        };
        legacy.part = shape.map(|shape| Part {
            shape,
            openings: self.optional_inputs.clone(),
            mocks: self
                .stand_ins
                .iter()
                .map(|it| Mock {
                    name: it.name.clone(),
                    ty: it.ty,
                    is_static: it.form == StandInForm::StaticMock,
                })
                .collect(),
            methods: methods
                .map(|it| MockedMethod {
                    mock: it.stand_in,
                    name: it.name,
                    parameters: it.parameters,
                    result: it.result,
                    is_varargs: it.is_varargs,
                    is_overloaded: it.is_overloaded,
                    is_loosely_typed: it.is_loosely_typed,
                    selector: it.selector.map(|it| (it.0, marked(&it.1))),
                    throws: it.throws,
                    is_command: it.is_command,
                    may_echo: it.may_echo,
                    is_fluent: it.is_fluent,
                    callers: it.callers,
                    entrances: it.entry_points,
                    callback: it.callback,
                })
                .collect(),
        });
        self.legacy = Arc::new(legacy);
    }

    pub fn stub(&self) -> &Stub {
        &self.legacy.stub
    }

    pub fn slots(&self) -> &[Slot] {
        &self.legacy.stub.slots
    }

    pub fn slot(&self, position: usize) -> Option<&Slot> {
        self.slots().get(position.checked_sub(self.required())?)
    }

    pub fn part(&self) -> Option<&Part> {
        self.legacy.part.as_ref()
    }

    pub fn shape(&self) -> Option<&Shape> {
        self.part().map(|it| &it.shape)
    }

    pub fn openings(&self) -> impl Iterator<Item = (usize, &Opening)> {
        self.optional_positions().filter(|_| !self.is_stub())
    }

    pub fn opening(&self, position: usize) -> Option<&Opening> {
        self.optional_input(position).filter(|_| !self.is_stub())
    }
}
