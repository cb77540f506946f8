//! The test frameworks that a suite can be written for.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The command line and stored files give JUnit by its major version.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(try_from = "Stored", into = "Stored")]
pub(crate) enum Framework {
    #[default]
    #[value(name = "5")]
    Junit5,
    #[value(name = "4")]
    Junit4,
    #[value(skip)]
    TestNg,
}

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "junit must be 5 or 4")]
enum Stored {
    Version(u8),
    Name(String),
}

impl Framework {
    /// The class that has its assertions.
    pub fn assertions(self) -> &'static str {
        match self {
            Self::Junit5 => "org.junit.jupiter.api.Assertions",
            Self::Junit4 => "org.junit.Assert",
            Self::TestNg => "org.testng.Assert",
        }
    }

    /// The package that has its annotations.
    pub fn annotations(self) -> &'static str {
        match self {
            Self::Junit5 => "org.junit.jupiter.api",
            Self::Junit4 => "org.junit",
            Self::TestNg => "org.testng.annotations",
        }
    }

    /// The qualified name of one of its annotations.
    pub fn annotation(self, name: &str) -> String {
        format!("{}.{name}", self.annotations())
    }

    /// Whether test classes and their methods are public.
    pub fn needs_public(self) -> bool {
        self != Self::Junit5
    }

    /// JUnit 4 has categories instead, and they would need a class of the project's.
    pub fn has_tags(self) -> bool {
        self != Self::Junit4
    }
}

impl fmt::Display for Framework {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::Junit5 => "JUnit 5",
            Self::Junit4 => "JUnit 4",
            Self::TestNg => "TestNG",
        })
    }
}

impl From<Framework> for Stored {
    fn from(framework: Framework) -> Self {
        match framework {
            Framework::Junit5 => Self::Version(5),
            Framework::Junit4 => Self::Version(4),
            Framework::TestNg => Self::Name("testng".into()),
        }
    }
}

impl TryFrom<Stored> for Framework {
    type Error = &'static str;

    fn try_from(stored: Stored) -> Result<Self, Self::Error> {
        [Self::Junit5, Self::Junit4, Self::TestNg]
            .into_iter()
            .find(|&it| Stored::from(it) == stored)
            .ok_or("junit must be 5 or 4")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn junit_is_stored_as_a_number_and_testng_by_its_name() {
        let all = [Framework::Junit5, Framework::Junit4, Framework::TestNg];

        let stored = serde_json::to_string(&all).unwrap();

        assert_eq!(stored, r#"[5,4,"testng"]"#);
        assert_eq!(
            serde_json::from_str::<[Framework; 3]>(&stored).unwrap(),
            all
        );
    }
}
