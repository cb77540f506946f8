//! testsmith evolves small, plain JUnit regression suites for Java classes.
//!
//! The interface is the command line, which [`run`] starts. `docs/design.md` describes the stages.

#[cfg(feature = "bench")]
#[doc(hidden)]
pub mod bench;
mod catalog;
mod check;
mod cli;
mod error;
mod experiment;
mod findings;
mod generate;
mod goals;
mod java;
mod llm;
mod lsp;
mod mcp;
mod merge;
mod paths;
mod plan;
mod project;
mod render;
mod report;
mod review;
mod runner;
mod search;
mod seeding;
mod selection;
mod settings;
mod solver;
mod source;
mod spawn;
mod subject;
mod suite;
mod testcase;
mod unpack;

pub use cli::run;
use error::{Error, Result};
