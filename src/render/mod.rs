//! Turns scenarios into the source of a suite, by way of a syntax tree.
//!
//! 1. `draft` holds a suite's scenarios, and `purpose` names them.
//! 2. `class` and `body` build the tree of `tree`. They ask a `dialect`, which is `java` or `kotlin`,
//!    for each expression, a table in `assertions` for each assertion, and `mockito` for each mock.
//! 3. In Java, `folding` makes parameterised tests, and `sharing` writes common set-up once.
//! 4. `print` turns the tree into text. It chooses the imports and wraps long lines.
//!
//! `python` takes the place of the last three for pytest, whose tests need no types and no class.

mod assertions;
mod body;
mod class;
mod dialect;
mod draft;
pub(crate) mod file;
mod fixture;
mod folding;
mod framework;
mod holes;
mod injection;
mod java;
mod kotlin;
pub(crate) mod literals;
mod mockito;
mod print;
mod proxy;
mod purpose;
mod python;
mod rendered;
mod rows;
mod scope;
mod sharing;
mod stubs;
mod templates;
mod tree;
mod usage;
mod variables;
mod walk;
mod web;
mod words;
mod written;

use serde::{Deserialize, Serialize};

pub(crate) use draft::{Draft, TestMethod, statements};
pub(crate) use framework::Framework;
pub(crate) use print::Origin;
pub(crate) use purpose::Rationale;
pub(crate) use rendered::Rendered;

/// The library whose assertions tests in Java use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Assertions {
    /// Those of the test framework.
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
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Style {
    #[serde(rename = "junit")]
    pub framework: Framework,
    /// The project's JUnit has no `assertThrows`.
    pub is_before_4_13: bool,
    /// The framework has parameterised tests, for which JUnit 5 needs a library.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_params: bool,
    /// The tag or the TestNG group of each suite.
    pub tag: Option<String>,
    #[serde(default, skip_serializing_if = "Assertions::is_junit")]
    pub assertions: Assertions,
    /// Present for Python, where `framework` means nothing.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pytest: Option<PytestStyle>,
}

impl Style {
    pub fn framework_name(&self) -> String {
        self.pytest
            .as_ref()
            .map_or(self.framework.to_string(), |_| "pytest".into())
    }
}

/// What ruff asks of a project's files.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct PytestStyle {
    pub line_length: usize,
    /// The packages whose imports come last.
    pub first_party: Vec<String>,
    /// Its rules forbid a test to use a private member.
    pub avoids_private: bool,
}
