//! A test: a list of statements, each over the values of earlier ones.

use std::sync::Arc;

use smallvec::SmallVec;

use crate::catalog::{Catalog, OperationId, TypeId};

/// The wire names an input in one byte, and assertions add a few statements to a test.
pub(crate) const MAX_LENGTH: usize = 160;

/// UTF-16 units, as Java has them. In a byte array, each unit holds one byte.
pub(crate) type Text = Arc<[u16]>;

pub(crate) fn units(text: &str) -> Vec<u16> {
    text.encode_utf16().collect()
}

#[derive(Clone, Debug)]
pub(crate) enum Literal {
    Null,
    /// Any primitive but a floating-point one.
    Integer(i64),
    Float(f64),
    Text(Text),
}

impl PartialEq for Literal {
    /// As assertions compare: NaN equals itself, and the two zeros differ.
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Null, Self::Null) => true,
            (Self::Integer(left), Self::Integer(right)) => left == right,
            (Self::Float(left), Self::Float(right)) => {
                left.to_bits() == right.to_bits() || left.is_nan() && right.is_nan()
            }
            (Self::Text(left), Self::Text(right)) => left == right,
            _ => false,
        }
    }
}

/// An argument, or a stub's answer. Only an answer can be other than a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Input {
    /// The value of the statement at this position.
    Value(u16),
    /// Leave the method as it is or, if it is abstract, return zero or null.
    Default,
    /// Return the first argument.
    Echo,
    Throw,
    This,
}

impl Input {
    pub fn of(position: usize) -> Self {
        Self::Value(position as u16)
    }

    pub fn position(self) -> Option<usize> {
        match self {
            Self::Value(position) => Some(position.into()),
            _ => None,
        }
    }
}

pub(crate) type Inputs = SmallVec<[Input; 6]>;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Statement {
    Literal(TypeId, Literal),
    Call(OperationId, Inputs),
}

impl Statement {
    pub fn ty(&self, catalog: &Catalog) -> TypeId {
        match self {
            Self::Literal(ty, _) => *ty,
            Self::Call(operation, _) => catalog[*operation].result,
        }
    }

    pub fn operation(&self) -> Option<OperationId> {
        match self {
            Self::Call(operation, _) => Some(*operation),
            Self::Literal(..) => None,
        }
    }

    pub fn literal(&self) -> Option<&Literal> {
        match self {
            Self::Literal(_, literal) => Some(literal),
            Self::Call(..) => None,
        }
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Self::Literal(_, Literal::Null))
    }

    pub fn inputs(&self) -> &[Input] {
        match self {
            Self::Call(_, inputs) => inputs,
            Self::Literal(..) => &[],
        }
    }

    /// The positions of the statements whose values this one takes.
    pub fn uses(&self) -> impl Iterator<Item = usize> + Clone {
        self.inputs().iter().filter_map(|input| input.position())
    }

    pub fn set_input(&mut self, slot: usize, input: Input) {
        if let Self::Call(_, inputs) = self {
            inputs[slot] = input;
        }
    }

    pub fn renumber(&mut self, mut new_position: impl FnMut(usize) -> usize) {
        if let Self::Call(_, inputs) = self {
            for input in inputs {
                *input = input
                    .position()
                    .map_or(*input, |old| Input::of(new_position(old)));
            }
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Test {
    pub statements: Vec<Statement>,
}

impl Test {
    pub fn len(&self) -> usize {
        self.statements.len()
    }

    pub fn prefix(&self, length: usize) -> Self {
        Self {
            statements: self.statements[..length.min(self.len())].to_vec(),
        }
    }

    pub fn with_literal(&self, position: usize, literal: Literal) -> Self {
        let mut changed = self.clone();
        if let Statement::Literal(_, old) = &mut changed.statements[position] {
            *old = literal;
        }
        changed
    }

    /// None for a literal, and past the end.
    pub fn operation_at(&self, position: usize) -> Option<OperationId> {
        self.statements.get(position)?.operation()
    }

    pub fn operations(&self) -> impl Iterator<Item = OperationId> {
        self.statements.iter().filter_map(Statement::operation)
    }

    /// How often each statement's value is taken.
    pub fn use_counts(&self) -> Vec<usize> {
        let mut counts = vec![0; self.len()];
        self.statements
            .iter()
            .flat_map(Statement::uses)
            .for_each(|used| counts[used] += 1);
        counts
    }

    /// Removes the statements that `is_unwanted` marks, and all that depend on them.
    pub fn remove(&mut self, is_unwanted: impl Fn(usize) -> bool) {
        let mut new_positions: SmallVec<[Option<u16>; 64]> = SmallVec::new();
        let mut kept = 0;
        self.statements.retain_mut(|statement| {
            let stays = !is_unwanted(new_positions.len())
                && statement.uses().all(|used| new_positions[used].is_some());
            if stays {
                statement.renumber(|old| new_positions[old].unwrap_or_default().into());
            }
            new_positions.push(stays.then_some(kept));
            kept += u16::from(stays);
            stays
        });
    }

    /// Removes what has no effect: literals, constants, arrays and lambdas that nothing takes.
    pub fn prune(&mut self, catalog: &Catalog) {
        let mut live: SmallVec<[bool; 64]> = smallvec::smallvec![false; self.len()];
        for (position, statement) in self.statements.iter().enumerate().rev() {
            live[position] |= statement
                .operation()
                .is_some_and(|id| catalog.is_worth_running(id));
            if live[position] {
                statement.uses().for_each(|used| live[used] = true);
            }
        }
        if live.contains(&false) {
            self.remove(|position| !live[position]);
        }
    }

    /// The statements that may affect the one at `position`: those that make its inputs, and
    /// earlier calls that were given any of those objects. The latest comes first.
    pub fn slice(&self, position: usize) -> Vec<usize> {
        let mut needed: SmallVec<[bool; 64]> = smallvec::smallvec![false; position + 1];
        needed[position] = true;
        // Twice, since a later call can affect an object that only an earlier one makes relevant.
        for _ in 0..2 {
            for (at, statement) in self.statements[..=position].iter().enumerate().rev() {
                let is_shared =
                    |used: usize| needed[used] && self.statements[used].literal().is_none();
                if needed[at] || statement.uses().any(is_shared) {
                    needed[at] = true;
                    statement.uses().for_each(|used| needed[used] = true);
                }
            }
        }
        (0..=position).rev().filter(|&at| needed[at]).collect()
    }
}
