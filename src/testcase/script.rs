//! Reads the script of a stand-in back from its statement's inputs.

use super::{Input, Statement};
use crate::catalog::{Catalog, InputPurpose};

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
