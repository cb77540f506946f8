//! The scripts of stand-ins: drawing answers for their methods, and reading the answers back.

use super::build::PLAIN_DEPTH;
use super::statement::Inputs;
use super::{Breeder, Input, Literal, Statement, Test};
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
    /// It calls a function that it was given, or methods of a listener.
    Callback {
        /// Each callback's number, with its arguments. None stands for zero or null.
        calls: Vec<(usize, Vec<Option<usize>>)>,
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

impl Test {
    /// The answers to successive calls of a statement's scripted method, of which the last repeats.
    /// Empty if the test leaves the method alone.
    pub fn answers(&self, position: usize, method: usize, catalog: &Catalog) -> Vec<Answer> {
        let statement = &self.statements[position];
        let Some(operation) = statement.operation().map(|id| &catalog[id]) else {
            return Vec::new();
        };
        let inputs = |purpose: InputPurpose| {
            let own = operation
                .optional_positions()
                .filter(move |(_, input)| input.purpose == purpose);
            own.map(|(position, _)| statement.inputs()[position])
        };
        if let Some(exception) = inputs(InputPurpose::Failure(method)).find_map(Input::position) {
            return vec![Answer::Throw(exception)];
        }
        let first = inputs(InputPurpose::Answer(method)).find_map(Answer::of);
        let mut passed = inputs(InputPurpose::Callback(method));
        let mut calls = Vec::new();
        for (number, callback) in operation.scripted_methods[method]
            .callbacks
            .iter()
            .enumerate()
        {
            let own: Vec<_> = passed.by_ref().take(callback.inputs()).collect();
            if own.iter().any(|it| *it != Input::Default) {
                let argument = |at: usize| own.get(at).and_then(|it| it.position());
                calls.push((
                    number,
                    (0..callback.parameters.len()).map(argument).collect(),
                ));
            }
        }
        if !calls.is_empty() {
            return vec![Answer::Callback {
                calls,
                result: first.map(Box::new),
            }];
        }
        let sequence = inputs(InputPurpose::Later(method))
            .find_map(Input::position)
            .filter(|_| first.is_some());
        let later = sequence
            .into_iter()
            .flat_map(|at| self.statements[at].uses());
        first.into_iter().chain(later.map(Answer::Value)).collect()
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
            InputPurpose::Answer(_) if is_cursor(operation, purpose) && self.random.chance(0.8) => {
                Some(self.flag(id, true))
            }
            InputPurpose::Later(_) => self.draw_sequence(id, is_cursor(operation, purpose)),
            InputPurpose::Callback(_) if ty.height.is_none() || id == TypeId::VOID => {
                Some(Input::Echo)
            }
            _ => None,
        }
    }

    /// The later answers of a method. They often end with the null or the false that ends a loop.
    fn draw_sequence(&mut self, ty: TypeId, is_cursor: bool) -> Option<Input> {
        let maker = self.catalog[ty].makers.first()?.0;
        let element = self.catalog[maker].inputs[0];
        let ends_loop =
            is_cursor || (self.catalog[element].java.is_reference() && self.random.chance(0.25));
        let mut inputs = Inputs::new();
        for _ in usize::from(ends_loop)..=self.random.streak(0.35, 6) {
            inputs.push(match is_cursor {
                true => self.flag(element, true),
                false => Input::of(self.make(element, 2)),
            });
        }
        inputs.extend(ends_loop.then(|| {
            if is_cursor {
                self.flag(element, false)
            } else {
                self.null(element)
            }
        }));
        Some(Input::of(self.push(Statement::Call(maker, inputs))))
    }

    fn flag(&mut self, ty: TypeId, value: bool) -> Input {
        Input::of(self.push(Statement::Literal(ty, Literal::Integer(value.into()))))
    }
}

/// Whether an input scripts a method such as `next()`, which says if a loop goes on.
pub(super) fn is_cursor(operation: &Operation, purpose: InputPurpose) -> bool {
    purpose.method().is_some_and(|number| {
        let method = &operation.scripted_methods[number];
        method.is_flag
            && method.parameters.is_empty()
            && operation
                .optional_inputs
                .iter()
                .any(|it| it.purpose == InputPurpose::Later(number))
    })
}
