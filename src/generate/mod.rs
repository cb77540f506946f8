//! Carries out the jobs of a plan: runs the stages for each class, in order, and writes its suite.
//!
//! - `run` shares the classes among threads, `schedule` shares the time, and `store` saves results.
//! - `class` takes one class through the stages, from seeding to a draft of its suite.
//! - `earlier` reruns the suites of earlier runs, and decides what is left to do.
//! - `model` holds the stages that ask a language model.
//! - `compare` replaces `class` when tests are to tell two builds apart.
//! - `output` checks a draft, writes it, and describes it in the report.
//! - `backend` hands the stages a catalog, runners, a renderer and a checker for the subject's
//!   language, and `jvm` and `python` are the two that there are.

mod backend;
mod class;
mod compare;
mod differences;
mod earlier;
pub(crate) mod jvm;
mod model;
mod output;
mod progress;
pub(crate) mod proposal;
pub(crate) mod python;
mod run;
mod schedule;

mod stabiliser;
mod state;
mod store;

pub(crate) use output::Items;
pub(crate) use progress::{Progress, SearchProgress};
pub(crate) use run::Run;
pub(crate) use schedule::expected_time;
