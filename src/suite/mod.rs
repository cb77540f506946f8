//! Turns the archive into scenarios that are ready to be written. The stages are, in order:
//!
//! 1. `minimise` and `killers` choose few tests and `shrink` them, and `combination` joins alike ones.
//! 2. `focus` decides which call a test is about, `assertions` finds everything that it could assert,
//!    and `restore` undoes its changes to static settings.
//! 3. `stability` drops the assertions that vary.
//! 4. `strength` keeps those that kill mutants, `twins` joins tests that do the same, and `pointless` and `redundancy` drop the tests that
//!    add nothing.
//! 5. `path` records the decisions that a test is named by.

mod assertions;
mod combination;
mod completion;
mod cover;
mod details;
mod documents;
mod edits;
mod fields;
mod files;
mod filling;
mod focus;
mod killers;
mod literals;
mod message;
mod minimise;
mod naming;
mod order;
mod path;
mod pointless;
mod redundancy;
mod restore;
mod scenario;
mod shrink;
mod stability;
mod state;
mod strength;
#[cfg(test)]
mod tests;
mod text;
mod twins;
mod verifications;

pub(crate) use assertions::{TestPrefix, add_assertions};
pub(crate) use combination::{combined, is_setter};
pub(crate) use focus::refocused;
pub(crate) use killers::minimise_killers;
pub(crate) use message::has_own_message;
pub(crate) use minimise::minimise;
pub(crate) use naming::name_of_plain_text;
pub(crate) use path::{Path, Step, add_paths};
pub(crate) use pointless::{drop_pointless, is_pointless};
pub(crate) use redundancy::drop_redundant;
pub(crate) use restore::{add_restorers, mark_passing_changes};
pub(crate) use scenario::{Assertion, Bug, Details, Need, Restorer, Scenario};
pub(crate) use shrink::{Candidate, Limits, effort_of, shrink};
pub(crate) use stability::{Rerun, drop_unstable};
pub(crate) use strength::{MutationAnalysis, Survival};
pub(crate) use text::{Piece, TextPattern, Variation, format_of};
pub(crate) use twins::join_twins;
