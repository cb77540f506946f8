//! The errors that end a command, which are our faults and the user's. What the subject does wrong,
//! such as hanging, is an outcome of a test and no error.

/// Why a command could not do its job. The message names the cause and, on an indented second
/// line, the next step.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// A wrong call or unusable input: exit status 2.
    #[error("{0}")]
    Usage(String),
    /// The work was attempted and went wrong: exit status 1.
    #[error("{0}")]
    Failed(String),
}

/// The result of anything that can end a command.
pub type Result<T> = std::result::Result<T, Error>;

/// Names the first setting of a table that is out of range. Each is a key, a value and its limits.
pub(crate) fn check_ranges(
    table: &str,
    ranges: &[(&str, f64, f64, f64)],
) -> std::result::Result<(), String> {
    match ranges
        .iter()
        .find(|(_, value, low, high)| !(low..=high).contains(&value))
    {
        Some((key, _, low, high)) => Err(format!("{table}.{key} must be between {low} and {high}")),
        None => Ok(()),
    }
}
