//! Compiles written tests with the real compiler, and runs them under real JUnit.

mod batch;
pub(crate) mod final_check;
mod machines;
mod model;
mod old_names;
mod repair;
mod trial;

pub(crate) use final_check::{TestClass, TestRun, VerifiedSuite};
pub(crate) use old_names::*;
pub(crate) use trial::TestFailure;

use crate::runner::Pool;

/// Checks test classes on a pool's workers.
#[derive(Clone, Copy)]
pub(crate) struct Checker<'a> {
    pool: &'a Pool,
}

impl<'a> Checker<'a> {
    pub fn new(pool: &'a Pool) -> Self {
        Self { pool }
    }
}
