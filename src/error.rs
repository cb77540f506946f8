//! The errors that end a command, which are our faults and the user's. What the subject does wrong,
//! such as hanging, is an outcome of a test and no error.

use std::fmt::Display;
use std::path::Path;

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

impl Error {
    /// For `map_err`. `verb` is what could not be done to a file of ours, such as "write".
    pub(crate) fn cannot<E: Display>(verb: &str, path: &Path) -> impl Fn(E) -> Self + Copy {
        move |why| Self::Failed(format!("cannot {verb} {}: {why}", path.display()))
    }

    /// The same, for a file that the user has named.
    pub(crate) fn cannot_use<E: Display>(verb: &str, path: &Path) -> impl Fn(E) -> Self + Copy {
        move |why| Self::Usage(format!("cannot {verb} {}: {why}", path.display()))
    }
}

/// The result of anything that can end a command.
pub type Result<T> = std::result::Result<T, Error>;

/// Names the first setting that is out of range, by its key. `table` is what the keys start with.
macro_rules! check_ranges {
    ($table:literal, $settings:expr, { $($($key:ident).+: $range:expr,)* }) => {
        $(
            let range = $range;
            if !range.contains(&$settings.$($key).+) {
                let (key, low, high) = (stringify!($($key).+), range.start(), range.end());
                return Err(format!("{}{key} must be between {low} and {high}", $table));
            }
        )*
    };
}
pub(crate) use check_ranges;
