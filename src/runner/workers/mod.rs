//! Worker processes of any language. A `Pool` has one `Supervisor` for each `Worker`. The two sides
//! exchange frames (`channel`) that hold batches of tests or commands in JSON.

pub(super) mod channel;
mod pool;
mod supervisor;
mod worker;

pub(crate) use pool::Pool;
pub(crate) use worker::Loss;
#[cfg(test)]
pub(super) use worker::Worker;
pub(super) use worker::{Program, bare_command, users_variables};
