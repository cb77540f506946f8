//! Our faults and the user's. The subject's misbehaviour is data, and is not here.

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
