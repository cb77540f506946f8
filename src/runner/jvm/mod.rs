//! The runner for Java and Kotlin: workers that each have one JVM and our agent. A worker's process
//! runs `process` and `vm`, and `command` has what it can be asked besides running tests.

mod command;
mod embedded;
mod launch;
mod options;
mod pool;
mod process;
mod situation;
mod vm;

pub(crate) use command::{Build, Command, Hooks, Round, Source};
pub(crate) use embedded::{build_jars, junit_jar};
pub(crate) use launch::{Launch, WORKER_COMMAND};
pub(crate) use pool::Pool;
pub(crate) use process::serve;
pub(crate) use situation::Situation;
