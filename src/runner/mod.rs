//! Runs tests in worker processes, each a sandbox around one JVM.

mod channel;
mod command;
mod diagnosis;
mod embedded;
mod jvm;
#[cfg(target_os = "linux")]
pub(crate) mod kernel;
mod log;
mod marker;
mod observation;
mod options;
mod pool;
mod process;
mod scratch;
mod seat;
mod situation;
mod trace;
mod watchdog;
pub(crate) mod wire;
mod worker;

pub(crate) use channel::WORKER_COMMAND;
pub(crate) use command::{Build, BuildId, Command, Hooks, Round, Source};
pub(crate) use diagnosis::{Diagnosis, Frame};
pub(crate) use embedded::{build_jars, create_own_folder, junit_jar, user};
pub(crate) use observation::{Ending, Observation, Received, Value};
pub(crate) use pool::{Pending, Pool};
pub(crate) use process::serve;
pub(crate) use scratch::Scratch;
pub(crate) use seat::Purpose;
pub(crate) use situation::Situation;
pub(crate) use trace::{Distance, Marks, Miss, Outcome, Trace};
pub(crate) use wire::{Execution, Mode};
pub(crate) use worker::Launch;
