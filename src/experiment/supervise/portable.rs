//! Outside Linux, a task has a time limit and no other.

use super::Task;

pub(super) fn allowed_cores() -> Vec<usize> {
    (0..std::thread::available_parallelism().map_or(1, usize::from)).collect()
}

pub(super) fn enter(_: &Task) -> Vec<String> {
    Vec::new()
}

pub(super) fn is_child_of(_: u32) -> bool {
    true
}

pub(super) fn close_pipes() {}

pub(super) fn memory_mb() -> u64 {
    0
}

pub(super) fn end_all() -> f64 {
    0.0
}
