//! What merging needs to know about a language.

use super::layout::Layout;
use super::{java, kotlin, python};
use crate::source::Language;

pub(super) struct LanguageRules {
    /// Finds the top-level class of a name in a source.
    pub layout: fn(source: &str, class: &str) -> Option<Layout>,
    /// The names in some code that an import could supply.
    pub importable_names: fn(code: &str) -> Vec<&str>,
    /// The name that a person's test class is based on, given the name of the compiled class.
    pub tested_name: fn(class: &str) -> &str,
    /// The keywords that import a static member.
    pub static_import: &'static str,
    /// What ends an import.
    pub terminator: &'static str,
}

impl LanguageRules {
    pub fn of(language: Language) -> &'static Self {
        match language {
            Language::Java => &java::RULES,
            Language::Kotlin => &kotlin::RULES,
            Language::Python => &python::RULES,
        }
    }
}
