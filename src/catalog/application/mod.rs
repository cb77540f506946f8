//! The operations that tests of application code are made of: injecting a class, and making mocks,
//! data objects and chains of getters. This file has their types, and the others find them.

mod data;
mod expectations;
mod getters;
mod injector;
mod mappers;
mod missing;
mod mocks;
mod plan;
mod presets;
mod properties;
mod real;
pub(super) mod usage;
mod values;

pub(super) use getters::{add_getters, add_looks_inside};
pub(super) use injector::{add_injected_subject, is_reserved_for_injection};
pub(crate) use mappers::Mapper;
pub(super) use missing::withdraw_uninjected;
pub(super) use mocks::{add_mock, add_mock_if_wide};
pub(super) use real::has_real_object;
pub(super) use values::{add_makers, is_injected_subject};

use super::{Catalog, Operation, OperationId, OperationKind, TypeId};
use crate::java::source::ClassName;
use crate::java::template::Template;
use crate::java::types::{Name, Type};
use crate::subject::wiring::Toolkit;

/// Present in the catalog of application code, and of any other subject whose tests have mocks.
#[derive(Clone)]
pub(crate) struct Application {
    pub toolkit: Toolkit,
    pub subject: Name,
    /// What makes the subject, once in a test. None if nothing can.
    pub injection: Option<OperationId>,
}

impl Application {
    fn new(toolkit: &Toolkit, subject: &str) -> Self {
        Self {
            toolkit: toolkit.clone(),
            subject: subject.into(),
            injection: None,
        }
    }
}

/// Makes a class as its container would, with mocks for its dependencies.
#[derive(Clone)]
pub(crate) struct Injection {
    pub constructor: OperationId,
    /// The constructor's arguments.
    pub arguments: Vec<Supply>,
    pub steps: Vec<InjectionStep>,
    pub mappers: Vec<Mapper>,
    /// Constructing and injecting it needs nothing from a test, so the suite's set-up can do it.
    pub is_shared: bool,
    /// `@InjectMocks` would construct it as a container does and, if it takes no arguments, would
    /// assign each mock to its field.
    pub is_injectable: bool,
    /// The methods that it runs: owner, name and descriptor.
    pub runs: Vec<(String, String, String)>,
}

/// Where a dependency comes from.
#[derive(Clone)]
pub(crate) enum Supply {
    Mock(usize),
    Mapper(usize),
    Input(usize),
    /// The position of an optional input, and the source for when a test leaves it empty.
    Setting(usize, Template),
    Fixed(Template),
}

/// A field that a container assigns, or a method that it calls.
#[derive(Clone)]
pub(crate) struct InjectionStep {
    pub name: String,
    pub is_field: bool,
    /// A test needs no reflection for it.
    pub is_open: bool,
    /// For a field that a subclass hides with one of the same name: the class that declares it.
    pub hidden_in: Option<ClassName>,
    /// None for an initialiser.
    pub supplies: Vec<Supply>,
}

/// Makes an entity or a DTO through its builder and setters. Each property is an optional input.
#[derive(Clone)]
pub(crate) struct DataObject {
    /// A constructor, a factory, or what gives a builder. It takes the first inputs.
    pub start: OperationId,
    /// How many of the properties go through the builder, if there is one.
    pub built: Option<usize>,
    pub properties: Vec<DataProperty>,
    /// A team's own factory, which is preferred.
    pub is_favoured: bool,
}

#[derive(Clone)]
pub(crate) struct DataProperty {
    pub assignment: Assignment,
    /// The source of a valid value, for when a test gives none.
    pub preset: Option<Template>,
    /// The object is invalid without it, and it has no preset.
    pub is_required: bool,
}

/// How a property is given its value.
#[derive(Clone, PartialEq)]
pub(crate) enum Assignment {
    Setter(String),
    /// A setter, and the key that it takes before the value.
    Keyed(String, String),
    Field,
    PrivateField,
    /// It is added to the collection that this getter gives.
    Element(String),
}

/// One link in a chain of getters.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Accessor {
    Method(String),
    /// A getter, and the key that it takes.
    Keyed(String, String),
    Field(String),
    /// The element of a list at this index.
    Element(usize),
    /// The first element of any other collection. Unless that is a list, it must be the only one.
    FirstElement,
    /// The size of one of the JDK's collections or maps.
    Size,
}

impl Accessor {
    pub fn name(&self) -> &str {
        match self {
            Self::Method(name) | Self::Keyed(name, _) | Self::Field(name) => name,
            Self::Element(_) | Self::FirstElement => "get",
            Self::Size => "size",
        }
    }
}

/// A chain of getters, which reads a value out of an object.
#[derive(Clone)]
pub(crate) struct Getters {
    pub steps: Vec<Accessor>,

    /// The mocked method and the argument that the chain starts from, and that argument's type.
    pub captured: Option<(usize, usize, TypeId)>,
    /// The call of that method whose argument it is, counted from zero.
    pub call: usize,
}

impl Operation {
    /// Whether it gives the size of one of the JDK's collections or maps.
    pub fn reads_size(&self, catalog: &Catalog) -> bool {
        match self.getters() {
            Some(getters) => getters.steps.last() == Some(&Accessor::Size),
            None => {
                self.name == "size"
                    && matches!(self.inputs[..], [only] if self.has_receiver && catalog[only].java.is_container())
            }
        }
    }

    pub fn injection(&self) -> Option<&Injection> {
        match &self.kind {
            OperationKind::Injection(injection) => Some(injection),
            _ => None,
        }
    }

    pub fn data_object(&self) -> Option<&DataObject> {
        match &self.kind {
            OperationKind::DataObject(data) => Some(data),
            _ => None,
        }
    }

    pub fn getters(&self) -> Option<&Getters> {
        match &self.kind {
            OperationKind::Getters(getters) => Some(getters),
            _ => None,
        }
    }
}

impl Catalog {
    /// The operation that makes the subject by injection.
    pub fn injection(&self) -> Option<OperationId> {
        self.application.as_ref()?.injection
    }
}

/// Whether the type is one of a framework's containers or fakes.
pub(crate) fn is_real_object(ty: &Type) -> bool {
    real::getters_of(ty).is_some()
}

pub(crate) fn decapitalised(name: &str) -> String {
    let capitals = name.chars().take_while(|it| it.is_uppercase()).count();
    // In `URLFinder`, the last capital starts the next word.
    let lowered = if capitals > 1 && capitals < name.chars().count() {
        capitals - 1
    } else {
        capitals
    };
    let head = name.chars().take(lowered).flat_map(char::to_lowercase);
    head.chain(name.chars().skip(lowered)).collect()
}

/// The property that an accessor with this prefix is about.
fn property_of(accessor: &str, prefix: &str) -> Option<String> {
    accessor
        .strip_prefix(prefix)
        .filter(|it| it.starts_with(char::is_uppercase))
        .map(decapitalised)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_accessor_names_its_property() {
        assert_eq!(property_of("setURLFinder", "set").unwrap(), "urlFinder");
        assert_eq!(property_of("getID", "get").unwrap(), "id");
        assert_eq!(property_of("settle", "set"), None);
    }
}
