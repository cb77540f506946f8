//! Test classes that are already in a file: their headers and checksums, and adding tests to them.

mod existing;
mod insert;
mod layout;
mod quotation;
mod revise;
mod snippet;
pub(crate) mod stamp;

pub(crate) use existing::Existing;
pub(crate) use insert::{MARK, Merged, usual_names};
pub(crate) use quotation::Quotation;
pub(crate) use revise::Revision;
pub(crate) use snippet::Snippet;
