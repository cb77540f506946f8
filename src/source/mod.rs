//! Reads source code.
//!
//! Use [`syntax`], which parses Java with tree-sitter, wherever structure matters. [`tokens`] is
//! for text that tree-sitter's Java grammar misreads: Kotlin, and fragments of a file.

pub(crate) mod kotlin;
mod preprocess;
pub(crate) mod python;
pub(crate) mod syntax;
pub(crate) mod testng;
pub(crate) mod tokens;

use std::path::Path;

pub(crate) use preprocess::unescaped;

/// A language that subjects and their tests are written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Language {
    Java,
    Kotlin,
    Python,
}

impl Language {
    pub const ALL: [Self; 3] = [Self::Java, Self::Kotlin, Self::Python];

    /// The language that a file's extension stands for.
    pub fn of(path: &Path) -> Option<Self> {
        let extension = path.extension()?;
        let mut all = Self::ALL.into_iter();
        all.find(|it| extension.eq_ignore_ascii_case(it.extension()))
    }

    pub fn extension(self) -> &'static str {
        match self {
            Self::Java => "java",
            Self::Kotlin => "kt",
            Self::Python => "py",
        }
    }

    /// What starts a comment that ends with its line.
    pub fn line_comment(self) -> &'static str {
        match self {
            Self::Java | Self::Kotlin => "//",
            Self::Python => "#",
        }
    }
}

/// How deep a walk over source may recurse. Deeper code is not read, so that the stack cannot overflow.
pub(crate) const MAX_NESTING: usize = 150;

/// The stack that a thread needs to read the most deeply nested source, with room to spare.
pub(crate) const STACK_BYTES: usize = 32 << 20;
