//! Compiles written tests with the real compiler, and runs them under real JUnit.

mod audition;
mod checker;
pub(crate) mod final_check;
mod machines;
mod tryout;

pub(crate) use audition::compile_subject;
pub(crate) use final_check::{Checked, Ran, Verified, keep_failing, rerun, run_together, verify};
pub(crate) use tryout::{Mishap, try_out};
