//! Stand-ins: lambdas, subclasses and mocks, whose methods answer as a test scripts them.
//!
//! A stand-in is one statement however much source it takes. Its script is in the statement's
//! optional inputs, so the search only fills or empties those, and can never script a method after
//! its use. `Test::answers` reads a script back.

use super::{KotlinCall, Operation, OperationKind, Throws, TypeId};
use crate::java::source::{ClassName, SourceType};
use crate::subject::code::MethodId;
use crate::subject::wiring::Key;

#[derive(Clone)]
pub(crate) struct StandIn {
    /// The name of the dependency that it is injected as. Empty for any other.
    pub name: String,
    pub ty: TypeId,
    pub form: StandInForm,
}

/// What a stand-in does in a method that has no script, which limits how it can be written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum StandInForm {
    /// Its only method gives zero or null.
    Lambda,
    /// It runs the inherited code, and gives zero or null where there is none.
    Subclass,
    /// It runs no code of its class, and gives an empty value as Mockito does.
    Mock,
    /// The same, for the static methods of a class.
    StaticMock,
}

/// A method of a stand-in that a test can script.
#[derive(Clone, Default)]
pub(crate) struct ScriptedMethod {
    /// The position of its stand-in among the operation's.
    pub stand_in: usize,
    pub name: String,
    /// None for a type that a test cannot name, which only a mock's method may have.
    pub parameters: Vec<Option<TypeId>>,
    pub result: TypeId,
    pub is_varargs: bool,
    /// It gives a `boolean`. Known only for a mock.
    pub is_flag: bool,
    /// It may answer with its first argument.
    pub may_echo: bool,
    /// It may answer with the stand-in itself.
    pub is_fluent: bool,

    /// A lambda or a subclass must implement it, with or without a script.
    pub is_abstract: bool,
    /// The parameters that a record of its calls shows: those whose text is the same everywhere.
    pub recorded_parameters: Vec<usize>,
    /// What `Input::Throw` throws. A mock's method takes its exceptions as inputs instead.
    pub exception: Option<DefaultException>,
    pub kotlin: Option<KotlinCall>,

    pub is_overloaded: bool,
    /// The parameters at which an overload takes another type, and so might be chosen instead.
    pub contested_parameters: Vec<usize>,
    /// The compiler would not infer the type that Mockito's `thenReturn` takes.
    pub is_loosely_typed: bool,
    /// The script is only for the calls that pass this class literal at this position.
    pub selector: Option<(usize, SourceType)>,
    /// The script is only for the calls that pass this as their first argument.
    pub key: Option<Key>,
    /// It is a query whose empty answer a test stubs all the same, so that its arguments are checked.
    pub is_always_stubbed: bool,
    /// What a test must declare in order to name the method.
    pub throws: Throws,
    /// It is called for its effect, as a save or a send is.
    pub is_command: bool,
    /// The measured methods that call it. Known only for a mock.
    pub callers: Vec<MethodId>,
    /// The names of the subject's methods that may lead to those.
    pub entry_points: Vec<String>,
    /// The function that it is given, or each method of a listener.
    pub callbacks: Vec<Callback>,
}

/// An exception that is made without arguments.
#[derive(Clone)]
pub(crate) struct DefaultException {
    pub class: ClassName,
    pub is_checked: bool,
}

/// A function that the subject gives to a scripted method, as it does to a transaction or an executor.
#[derive(Clone)]
pub(crate) struct Callback {
    /// Among the scripted method's parameters.
    pub position: usize,
    pub ty: TypeId,
    pub name: String,
    pub parameters: Vec<TypeId>,
    /// The scripted method returns what the function does.
    pub gives_result: bool,
    /// It returns that in a list, as a query does with the row that a mapper made.
    pub gives_list: bool,
}

impl Callback {
    /// How many optional inputs it has. One without parameters has an input that turns it on.
    pub fn inputs(&self) -> usize {
        self.parameters.len().max(1)
    }
}

/// An input that may be left as `Input::Default`.
#[derive(Clone)]
pub(crate) struct OptionalInput {
    pub name: String,
    pub purpose: InputPurpose,
    /// The measured methods that would notice it. Empty if none is known.
    pub readers: Vec<MethodId>,
}

/// What an optional input is for. The numbers are positions among the scripted methods.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum InputPurpose {
    /// What the method returns.
    Answer(usize),
    /// An exception that it throws instead.
    Failure(usize),
    /// A sequence of what it returns from its second call on, if it has an answer for the first.
    Later(usize),
    /// An argument for a function that it is given, which it runs if any of that one's is filled.
    /// `Input::Echo` stands for null or zero, and for the lack of parameters.
    Callback(usize),
    /// A property of a data object.
    Property,
    /// A configured value, in place of its preset.
    Setting,
    /// An argument that has a default.
    Argument,
}

impl InputPurpose {
    /// The number of the method that it scripts.
    pub fn method(self) -> Option<usize> {
        match self {
            Self::Answer(it) | Self::Failure(it) | Self::Later(it) | Self::Callback(it) => Some(it),
            Self::Property | Self::Setting | Self::Argument => None,
        }
    }
}

impl Operation {
    /// The stand-in that is its result.
    pub fn stand_in(&self) -> Option<&StandIn> {
        let is_result = matches!(self.kind, OperationKind::StandIn);
        self.stand_ins.first().filter(|_| is_result)
    }

    pub fn stand_in_form(&self) -> Option<StandInForm> {
        self.stand_in().map(|it| it.form)
    }

    pub fn is_lambda(&self) -> bool {
        self.stand_in_form() == Some(StandInForm::Lambda)
    }

    /// It gives a stand-in whose code the test spells out: a lambda or a subclass.
    pub fn is_stub(&self) -> bool {
        self.is_lambda() || self.stand_in_form() == Some(StandInForm::Subclass)
    }

    pub fn is_mock(&self) -> bool {
        self.stand_in_form() == Some(StandInForm::Mock)
    }

    /// How many inputs come before the optional ones.
    pub fn required(&self) -> usize {
        self.inputs.len() - self.optional_inputs.len()
    }

    /// Each optional input, with its position among all the inputs.
    pub fn optional_positions(&self) -> impl Iterator<Item = (usize, &OptionalInput)> {
        (self.required()..).zip(&self.optional_inputs)
    }

    /// The method that an input scripts.
    pub fn scripted_method_at(&self, position: usize) -> Option<&ScriptedMethod> {
        self.scripted_methods
            .get(self.optional_input(position)?.purpose.method()?)
    }

    pub fn optional_input(&self, position: usize) -> Option<&OptionalInput> {
        self.optional_inputs
            .get(position.checked_sub(self.required())?)
    }
}
