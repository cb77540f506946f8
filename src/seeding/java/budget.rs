//! The limits on reading one test method, whose loops and recursion may never end.

use crate::source::MAX_NESTING;

/// The most nodes that one test method may evaluate.
const MAX_NODES: usize = 400_000;
const MAX_LOG_ENTRIES: usize = 4000;
/// The most steps that its runs may take together.
const MAX_EFFORT: u64 = 20_000_000;

/// What reading one test method has used so far.
#[derive(Default)]
pub(super) struct Budget {
    pub nodes: usize,
    pub depth: usize,
    pub effort: u64,
}

impl Budget {
    pub fn is_spent(&self, log_entries: usize) -> bool {
        self.nodes >= MAX_NODES
            || self.depth >= MAX_NESTING
            || log_entries >= MAX_LOG_ENTRIES
            || self.effort >= MAX_EFFORT
    }
}
