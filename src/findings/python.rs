//! What Python's exceptions say about a failure.

use super::Category;
use crate::runner::Diagnosis;

/// The kind of bug that an exception shows. `is_crash` says that the code did not choose it.
pub(super) fn accident(diagnosis: &Diagnosis, is_crash: bool) -> Option<Category> {
    Some(match diagnosis.exception.as_str() {
        _ if !is_crash => return None,
        // The agent counts these as crashes only if they are about a None that the test did not pass.
        "AttributeError" | "TypeError" => Category::NullDereference,
        "IndexError" => Category::Bounds,
        "ZeroDivisionError" => Category::Arithmetic,
        "StopIteration" => Category::Iteration,
        "NameError" | "UnboundLocalError" => Category::Name,
        // An `assert` is the usual way to state a precondition, and an overflow takes a huge number.
        _ => return None,
    })
}
