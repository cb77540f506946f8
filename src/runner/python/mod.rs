//! The runner for Python: workers in which the user's interpreter runs our agent. A worker imports
//! one subject and ends with it, since a module cannot be unloaded.

mod launch;
mod pool;
mod processes;

pub(crate) use launch::{Launch, Surroundings};
#[cfg(target_os = "linux")]
pub(crate) use launch::{WORKER_COMMAND, serve};
pub(crate) use pool::{Command, Pool, Suite};
pub(crate) use processes::Processes;
