//! Test classes that exist as source: their headers and checksums, and adding, dropping or replacing
//! their tests. What differs between languages is in `java`, `kotlin` and `python`.

mod checksum;
mod existing;
pub(crate) mod header;
mod insert;
mod java;
mod kotlin;
mod language;
mod layout;
mod model_suite;
mod python;
mod rationale;
mod revise;
mod snippet;

pub(crate) use existing::{ExistingClass, Failure};
pub(crate) use insert::{MERGED_COMMENT, Merged, only_inserts, usual_names};
pub(crate) use model_suite::ModelSuite;
pub(crate) use rationale::rationale_of;
pub(crate) use revise::Revision;
pub(crate) use snippet::Snippet;
