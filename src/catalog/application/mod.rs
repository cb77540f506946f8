//! The statements that tests of application code are made of: an injected subject, mocks, data
//! objects, and chains of getters.
//!
//! Each is one statement however much source it takes, and its optional inputs are *openings*.
//! So a search only fills or empties an opening, and can never stub a mock after its use.

mod bean;
mod blueprint;
mod data;
mod expectations;
mod getters;
mod makers;
mod missing;
mod mocks;
mod presets;
mod usage;

pub(super) use usage::Usage;

use super::{Catalog, Kind, Operation, OperationId, Throws, TypeId};
use crate::java::types::Name;
use crate::subject::code::MethodId;
use crate::subject::wiring::Toolkit;

/// The wire counts inputs in one byte.
const MAX_INPUTS: usize = 250;

/// Present in the catalog of a subject that a container manages.
#[derive(Clone)]
pub(crate) struct Application {
    pub toolkit: Toolkit,
    pub subject: Name,
    /// What makes the subject, once in a test. None if nothing can.
    pub bean: Option<OperationId>,
    /// By member: the names of its parameters, where they are known.
    parameters: Vec<Vec<Option<String>>>,
}

pub(crate) struct Part {
    pub shape: Shape,
    /// The last inputs of the operation.
    pub openings: Vec<Opening>,
    pub mocks: Vec<Mock>,
    /// The methods of those mocks that the subject calls.
    pub methods: Vec<MockedMethod>,
}

pub(crate) enum Shape {
    Bean(Bean),
    Mock,
    Data(Data),
    Getters(Getters),
}

/// An input that may be left as `Input::Default`.
pub(crate) struct Opening {
    pub name: String,
    pub purpose: Purpose,
    /// The methods that would notice it.
    pub readers: Vec<MethodId>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// What the mocked method of this number returns, or throws.
    Answer(usize),
    Failure(usize),
    /// What it returns from its second call on, if it has an answer for the first.
    Later(usize),
    /// An argument for the function that it is given, which it runs if any of these is filled.
    /// `Input::Echo` stands for null or zero, and for the lack of parameters.
    Callback(usize),
    Property,
    /// A configured value, in place of its preset.
    Setting,
}

impl Purpose {
    /// The number of the mocked method that it stubs.
    pub fn method(self) -> Option<usize> {
        match self {
            Self::Answer(it) | Self::Failure(it) | Self::Later(it) | Self::Callback(it) => Some(it),
            Self::Property | Self::Setting => None,
        }
    }
}

pub(crate) struct Mock {
    pub name: String,
    pub ty: TypeId,
    /// It is the class's static methods that are mocked.
    pub is_static: bool,
}

pub(crate) struct MockedMethod {
    pub mock: usize,
    pub name: String,
    /// None for a type that a test cannot name.
    pub parameters: Vec<Option<TypeId>>,
    pub result: TypeId,
    pub is_varargs: bool,
    pub is_overloaded: bool,
    /// The compiler would not infer the type that `thenReturn` takes.
    pub is_loosely_typed: bool,
    /// It stands for the calls that pass a class literal, at this position and of this spelling.
    pub selector: Option<(usize, String)>,
    pub throws: Throws,
    /// It is called for its effect, as a save or a send is.
    pub is_command: bool,
    /// It may return its first argument, or the mock itself.
    pub may_echo: bool,
    pub is_fluent: bool,
    pub callers: Vec<MethodId>,
    /// The names of the subject's methods that may lead to it.
    pub entrances: Vec<String>,
    pub callback: Option<Callback>,
}

/// A function that the subject gives to a mocked method, as it does to a transaction or an executor.
pub(crate) struct Callback {
    /// Among the mocked method's parameters.
    pub position: usize,
    pub ty: TypeId,
    pub name: String,
    pub parameters: Vec<TypeId>,
    /// The mocked method returns what the function does.
    pub gives_result: bool,
}

pub(crate) struct Bean {
    pub constructor: OperationId,
    /// The constructor's arguments.
    pub arguments: Vec<Supply>,
    pub steps: Vec<Step>,
    /// Constructing and injecting it needs nothing from a test, so a suite does that for all.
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
    Input(usize),
    /// An opening's position among the inputs, and the source for when it is left alone.
    Setting(usize, String),
    Fixed(String),
}

pub(crate) struct Step {
    pub name: String,
    pub is_field: bool,
    /// A test needs no reflection for it.
    pub is_open: bool,
    /// For a field that a subclass hides with one of the same name: the class that declares it.
    pub hidden_in: Option<String>,
    /// None for an initialiser.
    pub supplies: Vec<Supply>,
}

pub(crate) struct Data {
    /// A constructor, a factory, or what gives a builder. It takes the first inputs.
    pub start: OperationId,
    /// How many of the properties go through the builder, if there is one.
    pub built: Option<usize>,
    /// By property: its method, or None for a field.
    pub setters: Vec<Option<String>>,
    /// A team's own factory, which is preferred.
    pub is_favoured: bool,
}

pub(crate) struct Getters {
    /// As in source, from the first dot on.
    pub chain: String,
    /// The mocked method and the argument that the chain starts from, and that argument's type.
    pub captured: Option<(usize, usize, TypeId)>,
}

impl Operation {
    pub fn part(&self) -> Option<&Part> {
        match &self.kind {
            Kind::Part(part) => Some(part),
            _ => None,
        }
    }

    pub fn shape(&self) -> Option<&Shape> {
        self.part().map(|it| &it.shape)
    }

    pub fn getters(&self) -> Option<&Getters> {
        match self.shape()? {
            Shape::Getters(getters) => Some(getters),
            _ => None,
        }
    }

    /// How many inputs come before a stub's answers or the openings.
    pub fn required(&self) -> usize {
        self.inputs.len() - self.slots().len() - self.part().map_or(0, |it| it.openings.len())
    }

    /// Each with its position among the inputs.
    pub fn openings(&self) -> impl Iterator<Item = (usize, &Opening)> {
        (self.required()..).zip(self.part().into_iter().flat_map(|it| &it.openings))
    }

    pub fn opening(&self, position: usize) -> Option<&Opening> {
        self.part()?
            .openings
            .get(position.checked_sub(self.required())?)
    }
}

impl Part {
    fn of(shape: Shape) -> Self {
        Self {
            shape,
            openings: Vec::new(),
            mocks: Vec::new(),
            methods: Vec::new(),
        }
    }
}

impl Catalog {
    pub fn bean(&self) -> Option<OperationId> {
        self.application.as_ref()?.bean
    }

    /// In application code, what an input is called where it arrives.
    pub fn name_of_input(&self, id: OperationId, slot: usize) -> Option<&str> {
        let operation = &self[id];
        if let Some(opening) = operation.opening(slot) {
            return Some(&opening.name);
        }
        let operation = match operation.shape() {
            Some(Shape::Data(data)) => &self[data.start],
            _ => operation,
        };
        let names = self
            .application
            .as_ref()?
            .parameters
            .get(operation.member)?;
        names
            .get(slot.checked_sub(operation.has_receiver.into())?)?
            .as_deref()
    }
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
