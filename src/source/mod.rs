//! Reads source code.
//!
//! Use [`syntax`], which parses Java with tree-sitter, wherever structure matters. [`tokens`] is
//! for text that tree-sitter's Java grammar misreads: Kotlin, and fragments of a file.

mod preprocess;
pub(crate) mod syntax;
pub(crate) mod tokens;

pub(crate) use preprocess::unescaped;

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

/// How deep a walk over source may recurse. Deeper code is not read, so that the stack cannot overflow.
pub(crate) const MAX_NESTING: usize = 150;

/// The stack that a thread needs to read the most deeply nested source, with room to spare.
pub(crate) const STACK_BYTES: usize = 32 << 20;
