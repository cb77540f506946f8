//! Finds inputs under which a condition of a recorded path holds.
//!
//! A `query` is the part of a path that bears on one condition. A `script` states it in SMT-LIB,
//! with the terms of `arithmetic` or of `bits`, and `z3` answers in a `process` of its own.
//! `strategy` chooses which scripts to try, and `inputs` puts a solution into the test.

mod arithmetic;
mod bits;
mod bounds;
mod inputs;
mod process;
mod query;
mod script;
mod strategy;
#[cfg(test)]
mod tests;
mod z3;

pub(crate) use inputs::{with_own_values, with_solution};
pub(crate) use process::{Failure, Process, SOLVER_COMMAND, serve};
pub(crate) use query::Query;
pub(crate) use strategy::{Answer, Solver};

use crate::runner::Variable;

/// A value for each variable of a query.
pub(crate) type Solution = Vec<(Variable, Number)>;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Number {
    Integer(i64),
    Float(f64),
    /// A number of any size, in plain decimal digits.
    Digits(String),
}
