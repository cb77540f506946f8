//! First individuals and first values, before evolution starts.

mod files;
pub(crate) mod java;
mod pairwise;
mod writer;

pub(crate) use files::{Relevance as Bearing, TestFiles, sample_values};
pub(crate) use pairwise::pairwise;
pub(crate) use writer::sample_writers;
