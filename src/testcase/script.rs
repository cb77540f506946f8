//! The scripts of stand-ins: drawing answers for their methods, and reading the answers back.

use super::build::PLAIN_DEPTH;
use super::{Breeder, Input, Statement};
use crate::catalog::{Catalog, InputPurpose, Operation, ScriptedMethod, StandInForm, TypeId};

/// What a scripted method does in one call. Values are the positions of their statements.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Answer {
    Value(usize),
    /// It returns its argument at this position.
    Argument(usize),
    /// It returns the stand-in itself.
    This,
    Throw(usize),
    /// It throws a new instance of the method's default exception.
    ThrowNew,
    /// It calls the function that it was given.
    Callback {
        /// One for each of the function's parameters. None stands for zero or null.
        arguments: Vec<Option<usize>>,
        /// What it then returns, unless it hands on the function's result.
        result: Option<Box<Answer>>,
    },
}

impl Answer {
    fn of(input: Input) -> Option<Self> {
        match input {
            Input::Value(position) => Some(Self::Value(position.into())),
            Input::Echo => Some(Self::Argument(0)),
            Input::This => Some(Self::This),
            Input::Throw => Some(Self::ThrowNew),
            Input::Default => None,
        }
    }
}

impl Statement {
    /// The answers to successive calls of a scripted method, of which the last repeats. Empty if
    /// the test leaves the method alone.
    pub fn answers(&self, method: usize, catalog: &Catalog) -> Vec<Answer> {
        let Some(operation) = self.operation().map(|id| &catalog[id]) else {
            return Vec::new();
        };
        let inputs = |purpose: InputPurpose| {
            let own = operation
                .optional_positions()
                .filter(move |(_, input)| input.purpose == purpose);
            own.map(|(position, _)| self.inputs()[position])
        };
        if let Some(exception) = inputs(InputPurpose::Failure(method)).find_map(Input::position) {
            return vec![Answer::Throw(exception)];
        }
        let first = inputs(InputPurpose::Answer(method)).find_map(Answer::of);
        if let Some(callback) = &operation.scripted_methods[method].callback
            && inputs(InputPurpose::Callback(method)).any(|input| input != Input::Default)
        {
            let mut arguments: Vec<_> = inputs(InputPurpose::Callback(method))
                .map(Input::position)
                .collect();
            arguments.resize(callback.parameters.len(), None);
            return vec![Answer::Callback {
                arguments,
                result: first.map(Box::new),
            }];
        }
        let later = inputs(InputPurpose::Later(method))
            .find_map(Answer::of)
            .filter(|_| first.is_some());
        first.into_iter().chain(later).collect()
    }
}

/// The chance of scripting a method when nothing tells whether the subject calls it. A wide
/// stand-in gets only a few answers, so that it stays readable.
pub(super) fn blind_chance(operation: &Operation, method: usize, depth: usize) -> f32 {
    let method = &operation.scripted_methods[method];
    let expected_answers = match method.result {
        TypeId::VOID => throw_chance(method),
        _ if depth > PLAIN_DEPTH && !method.may_echo => 0.0,
        _ if method.is_abstract => 4.0,
        _ => 2.0,
    };
    expected_answers / operation.scripted_methods.len() as f32
}

fn throw_chance(method: &ScriptedMethod) -> f32 {
    match &method.exception {
        Some(exception) if exception.is_checked => 0.12,
        Some(_) => 0.04,
        None => 0.0,
    }
}

impl Breeder<'_> {
    /// An answer for an optional input that is not a new value, or None to have a value made.
    pub(super) fn draw_special_answer(
        &mut self,
        operation: &Operation,
        slot: usize,
    ) -> Option<Input> {
        let purpose = operation.optional_input(slot)?.purpose;
        let method = &operation.scripted_methods[purpose.method()?];
        let (id, ty) = (
            operation.inputs[slot],
            &self.catalog[operation.inputs[slot]],
        );
        let (echo_chance, this_chance) = match operation.stand_ins[method.stand_in].form {
            StandInForm::Lambda => (0.5, 0.0),
            StandInForm::Subclass => (0.1, 0.3),
            StandInForm::Mock | StandInForm::StaticMock => (0.8, 0.7),
        };
        let throw_chance = match id {
            TypeId::VOID => 1.0,
            _ => throw_chance(method) / operation.scripted_methods.len() as f32,
        };
        match purpose {
            InputPurpose::Answer(_)
                if method.exception.is_some() && self.random.chance(throw_chance) =>
            {
                Some(Input::Throw)
            }
            InputPurpose::Answer(_) if method.may_echo && self.random.chance(echo_chance) => {
                Some(Input::Echo)
            }
            InputPurpose::Answer(_) if method.is_fluent && self.random.chance(this_chance) => {
                Some(Input::This)
            }
            // Without an answer, a method that has code of its own would never give null.
            InputPurpose::Answer(_)
                if operation.is_stub()
                    && !method.is_abstract
                    && ty.java.is_reference()
                    && operation.accepts_null(slot)
                    && self.random.chance(0.05) =>
            {
                Some(self.null(id))
            }
            // A null is what ends a loop over a queue or a reader.
            InputPurpose::Later(_) if ty.java.is_reference() && self.random.chance(0.2) => {
                Some(self.null(id))
            }
            InputPurpose::Callback(_) if ty.height.is_none() || id == TypeId::VOID => {
                Some(Input::Echo)
            }
            _ => None,
        }
    }
}
