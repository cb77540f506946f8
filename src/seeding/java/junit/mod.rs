//! Drives the interpreter as JUnit or TestNG would drive a test class.

mod lifecycle;
mod parameters;

pub(super) use lifecycle::{statements_past_throws, test};
