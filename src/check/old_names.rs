//! The earlier interface, until its callers have moved to [`Checker`].
#![allow(dead_code)]

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::result::Result as Either;

use super::Checker;
pub(crate) use super::{
    TestClass as Checked, TestFailure as Mishap, TestRun as Ran, VerifiedSuite as Verified,
};
use crate::Result;
use crate::merge::{ExistingClass, ModelSuite};
use crate::render::Draft;
use crate::runner::Pool;
use crate::subject::Subject;

pub(crate) fn verify(
    suites: &mut [&mut dyn Checked],
    pool: &Pool,
    _: u32,
) -> Result<Vec<Verified>> {
    Checker::new(pool).verify(suites)
}

pub(crate) fn rerun(suites: &mut [&mut dyn Checked], pool: &Pool, _: u32) -> Result<Vec<Verified>> {
    Checker::new(pool).rerun(suites)
}

pub(crate) fn run_together(
    suites: &mut [&mut dyn Checked],
    measured: &Subject,
    pool: &Pool,
) -> Result<(Vec<Verified>, BTreeSet<usize>)> {
    Checker::new(pool).run_together(suites, measured)
}

pub(crate) fn keep_failing(draft: &mut Draft, pool: &Pool) -> Result<Vec<(String, String)>> {
    Checker::new(pool).keep_failing(draft)
}

pub(crate) fn try_out(
    class: &ExistingClass,
    tests: Vec<String>,
    pool: &Pool,
) -> Result<Either<Vec<Ran>, Vec<Mishap>>> {
    Checker::new(pool).try_tests(class, tests)
}

pub(crate) fn compile_subject(
    subject: &Subject,
    text: &str,
    pool: &Pool,
) -> Result<Either<BTreeMap<String, Vec<u8>>, String>> {
    Checker::new(pool).compile_subject(subject, text)
}

impl ModelSuite {
    pub fn compile(&mut self, pool: &Pool) -> Result<Vec<String>> {
        Checker::new(pool).compile_model_suite(self)
    }

    pub fn audition(&self, pool: &Pool) -> Result<Vec<Either<BTreeSet<usize>, String>>> {
        Checker::new(pool).run_each_alone(self)
    }

    pub fn first_failing(&self, pool: &Pool, class_path: &[PathBuf]) -> Result<Option<usize>> {
        Checker::new(pool).first_failing(self, class_path)
    }
}
