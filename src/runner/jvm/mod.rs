//! The runner for Java and Kotlin: a pool of worker processes, each with one JVM and our agent.
//!
//! In the controller, a `Pool` has one `Supervisor` for each `Worker`. A worker's process runs
//! `process` and `vm`. The two sides exchange frames (`channel`) that hold batches of tests (`wire`)
//! or other requests (`command`).

mod channel;
mod command;
mod embedded;
mod options;
mod pool;
mod process;
mod situation;
mod supervisor;
mod vm;
pub(crate) mod wire;
mod worker;

pub(crate) use channel::WORKER_COMMAND;
pub(crate) use command::{Build, Command, Hooks, Round, Source};
pub(crate) use embedded::{build_jars, junit_jar};
pub(crate) use pool::Pool;
pub(crate) use process::serve;
pub(crate) use situation::Situation;
pub(crate) use worker::Launch;
