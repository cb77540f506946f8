//! Reads source code.

pub(crate) mod syntax;
pub(crate) mod tokens;

/// A language that subjects and their tests are written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Language {
    Java,
    Kotlin,
}

impl Language {
    pub fn extension(self) -> &'static str {
        match self {
            Self::Java => "java",
            Self::Kotlin => "kt",
        }
    }
}

/// How deep expressions, blocks and calls of helpers may nest, all together.
pub(crate) const MAX_NESTING: usize = 150;
