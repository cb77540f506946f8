//! The tests and values that a search starts from. Each file here is one source of them: the user's
//! files, JUnit source, boundary values, a controller's requests, and the output of a library's own
//! writer.

mod files;
pub(crate) mod java;
mod pairwise;
mod requests;
mod writer;

pub(crate) use files::{Relevance, TestFiles, sample_values};
pub(crate) use pairwise::pairwise;
pub(crate) use requests::requests;
pub(crate) use writer::sample_writers;

/// A test expected one thing, and the code did another.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Disagreement {
    pub expected: String,
    pub actual: String,
}
