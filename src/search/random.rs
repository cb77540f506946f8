//! The baseline: new tests from the same operators, with no use of coverage or distances.

use super::Search;
use super::offspring::Plan;
use crate::Result;

pub(super) fn run(search: &mut Search) -> Result<()> {
    while search.has_budget() {
        let tests = search.breed((0..search.settings.batch).map(|_| Plan::Fresh).collect());
        search.exchange(tests)?;
    }
    Ok(())
}
