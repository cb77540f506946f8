//! Turns tests and their checks into the source of a suite.

mod application;
mod assertions;
mod assertj;
mod body;
mod calls;
mod details;
pub(crate) mod file;
pub(crate) mod imports;
mod java;
mod kotlin;
pub(crate) mod literals;
mod names;
mod purpose;
mod stubs;
mod syntax;
pub(crate) mod variables;
mod wrap;

use serde::{Deserialize, Serialize};

pub(crate) use file::{Draft, statements};
pub(crate) use purpose::Purpose;

/// The major version of JUnit to write for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(try_from = "u8", into = "u8")]
pub(crate) enum Junit {
    #[value(name = "5")]
    Five = 5,
    #[value(name = "4")]
    Four = 4,
}

/// The library whose assertions tests in Java use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Assertions {
    #[default]
    Junit,
    Assertj,
}

impl Assertions {
    fn is_junit(&self) -> bool {
        *self == Self::Junit
    }
}

/// How a module's suites are written.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Style {
    pub junit: Junit,
    /// The project's JUnit has no `assertThrows`.
    pub is_before_4_13: bool,
    /// For `@Tag` on each suite.
    pub tag: Option<String>,
    #[serde(default, skip_serializing_if = "Assertions::is_junit")]
    pub assertions: Assertions,
}

impl Style {
    /// The assertions that this version of JUnit lacks, and that a suite defines for itself.
    fn lacks(&self, assertion: &str) -> bool {
        match assertion {
            "assertDoesNotThrow" => self.junit == Junit::Four,
            "assertThrows" => self.is_before_4_13,
            _ => false,
        }
    }
}

impl From<Junit> for u8 {
    fn from(junit: Junit) -> Self {
        junit as Self
    }
}

impl TryFrom<u8> for Junit {
    type Error = &'static str;

    fn try_from(version: u8) -> Result<Self, Self::Error> {
        [Self::Five, Self::Four]
            .into_iter()
            .find(|it| *it as u8 == version)
            .ok_or("junit must be 5 or 4")
    }
}
