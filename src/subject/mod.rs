//! The subject as we know it: its classes, generic types, code and calls.

pub(crate) mod calls;
pub(crate) mod class;
pub(crate) mod classes;
pub(crate) mod code;
pub(crate) mod decision;
mod generics;
pub(crate) mod kotlin;
pub(crate) mod lombok;
pub(crate) mod recipe;
pub(crate) mod rules;
#[cfg(test)]
pub(crate) mod sample;
pub(crate) mod shape;
pub(crate) mod web;
pub(crate) mod wiring;

use std::sync::Arc;

use crate::project::Index;
use crate::project::build::SuiteName;
use crate::project::text::Encoding;
use crate::source::Language;

/// A class under test, with the classes nested in it.
#[derive(Clone, Debug)]
pub(crate) struct Subject {
    pub name: String,
    pub classes: Vec<String>,
    pub test_package: String,
    pub suite_name: SuiteName,
    /// Of the files that hold its tests.
    pub encoding: Encoding,
    /// What its tests are written in.
    pub language: Language,
    /// The Java release that its tests must compile at.
    pub release: u32,
    /// The team's, with only those of its globs that match this class.
    pub rules: Arc<rules::Rules>,
}

/// The oldest release that tests are written for, as they use lambdas.
pub(crate) const OLDEST_RELEASE: u32 = 8;

impl Subject {
    pub fn new(name: &str, index: &Index) -> Self {
        let entry = index.get(name);
        let package = class::package_of(name);
        // The JVM refuses a class from elsewhere in a package that is signed or sealed.
        let is_closed = entry.is_some_and(|entry| entry.closed_package) && !package.is_empty();
        Self {
            name: name.to_owned(),
            rules: Arc::default(),
            suite_name: SuiteName::default(),
            encoding: Encoding::default(),
            language: Language::Java,
            classes: [name]
                .into_iter()
                .chain(index.nested(name))
                .map(String::from)
                .collect(),
            test_package: if is_closed {
                format!("{package}.generated")
            } else {
                package.to_owned()
            },
            release: entry.map_or(0, |entry| entry.release).max(OLDEST_RELEASE),
        }
    }

    pub fn contains(&self, class: &str) -> bool {
        class
            .strip_prefix(&self.name)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with('$'))
    }
}
