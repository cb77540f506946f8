//! First individuals and first values, before evolution starts.

mod pairwise;
mod writer;

pub(crate) use pairwise::pairwise;
pub(crate) use writer::sample_writers;
