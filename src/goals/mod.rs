//! What the search is after, and the archive of the simplest test for each goal.

mod archive;
mod frontier;
mod individual;
mod kills;
mod oracle;
mod reasons;
mod suspects;

pub(crate) use archive::{Archive, Target};
pub(crate) use frontier::NearMiss;
pub(crate) use individual::{Individual, is_artefact, penalty};
pub(crate) use kills::{Killer, Kills, killed_by};
pub(crate) use oracle::{
    Difference, can_assert_final, can_assert_result, differences, is_statable, is_verifiable,
    sound_difference, tainted,
};
pub(crate) use reasons::{CRASH, POINTLESS, explain, pointless};
pub(crate) use suspects::{Suspects, is_modest};
