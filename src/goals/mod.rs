//! What the search is after, and the archive of the simplest test for each goal.

mod archive;
mod frontier;
mod individual;
mod reasons;

pub(crate) use archive::{Archive, Target};
pub(crate) use frontier::Lead;
pub(crate) use individual::{Individual, penalty};
pub(crate) use reasons::explain;
