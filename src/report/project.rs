//! What a report says of modules, of classes that were left out, and of earlier tests.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::project::Kotlin;
use crate::project::build::{BuildSituation, JavaOptions, SuiteName};
use crate::render::Style;
use crate::runner::LostTests;
use crate::selection::{Scope, Skip};
use crate::source::Language;
use crate::subject::rules::Rules;

/// Where one module's tests run, and where they go. A plain class path is a module without a name.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct ModuleSettings {
    pub name: String,
    pub class_path: Vec<PathBuf>,
    /// The entries of the class path that the module's own code cannot see.
    pub test_only: Vec<PathBuf>,
    pub out: PathBuf,
    pub kotlin_out: PathBuf,
    #[serde(flatten)]
    pub style: Style,
    pub java_home: PathBuf,
    /// Only public options. Those that may hold a secret are in `build`.
    pub jvm_args: Vec<String>,
    /// The variables that the build sets for tests, with values that its own files spell out.
    #[serde(default)]
    pub environment: BTreeMap<String, String>,
    /// None for a plain class path, and in a module that was read from a report.
    #[serde(skip)]
    pub build: Option<BuildSituation>,
    /// The user's options whose values may be secret. The workers get them, and no file does.
    #[serde(skip)]
    pub unrecorded_jvm_args: Vec<String>,
    #[serde(default)]
    pub withheld: Withheld,
    #[serde(default)]
    pub java: JavaOptions,
    #[serde(default)]
    pub suite_name: SuiteName,
    pub kotlin: Option<Kotlin>,
    /// Present for Python, whose `class_path` has the folders that its packages are imported from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub python: Option<PythonSettings>,
    /// In a comparison, the new class path.
    pub compared_with: Option<Vec<PathBuf>>,
    #[serde(default, skip_serializing_if = "Rules::is_default")]
    pub application: Rules,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct PythonSettings {
    pub interpreter: PathBuf,
    /// Such as `3.12`.
    pub version: String,
    /// The top-level packages and modules whose code is the project's own.
    pub packages: Vec<String>,
    /// The modules whose suites are named in full, since two would otherwise have one name.
    pub named_in_full: Vec<String>,
}

/// The names of the arguments that a replay must be given again.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Withheld {
    pub jvm_args: Vec<String>,
    pub build_args: Vec<String>,
}

impl ModuleSettings {
    pub fn worker_jvm_args(&self) -> Vec<String> {
        [&self.jvm_args[..], &self.unrecorded_jvm_args].concat()
    }

    /// The entries of the class path that the module's own code can see.
    pub fn main_class_path(&self) -> Vec<PathBuf> {
        let entries = self.class_path.iter().cloned();
        entries.filter(|it| !self.test_only.contains(it)).collect()
    }

    /// The roots of its test sources, in all languages.
    pub fn roots(&self) -> BTreeSet<&Path> {
        Language::ALL.map(|it| self.root(it)).into()
    }

    pub fn roots_mut(&mut self) -> [&mut PathBuf; 2] {
        [&mut self.out, &mut self.kotlin_out]
    }

    /// Sends the tests of every language to one folder.
    pub fn write_to(&mut self, folder: &Path) {
        for root in self.roots_mut() {
            *root = folder.into();
        }
    }

    pub fn root(&self, language: Language) -> &Path {
        match language {
            Language::Java | Language::Python => &self.out,
            Language::Kotlin => &self.kotlin_out,
        }
    }
}

/// Why a class that did not fail got no new test.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Note {
    /// An earlier run did this same work.
    Unchanged,
    NothingToAdd,
    Unreachable,
    /// Its tests would only exercise accessors, or have nothing to assert.
    Pointless,
    /// A test class that a person wrote has its suite's name.
    Edited,
    /// The run ended before its turn.
    Postponed,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Skipped {
    pub class: String,
    pub reason: Skip,
}

/// A test that we wrote earlier, and that no longer passes.
#[derive(Serialize, Deserialize)]
pub(crate) struct Regression {
    pub file: PathBuf,
    pub test: String,
    pub compiles: bool,
    pub failure: String,
}

impl Regression {
    pub fn verb(&self) -> &'static str {
        if self.compiles {
            "fails"
        } else {
            "no longer compiles"
        }
    }
}

/// What a class's search started from, which a replay needs too.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct SearchInputs {
    #[serde(rename = "aim")]
    pub scope: Option<Scope>,
    /// The probes that other tests hit.
    pub covered: BTreeSet<usize>,
    /// Code that needs new tests even where others cover it.
    pub renewed: Scope,
    /// The source of the earlier suite, without the tests that failed.
    pub kept: Option<String>,
    pub model_files: usize,
    /// The tests that the search gave up by the clock.
    #[serde(skip_serializing_if = "LostTests::is_empty")]
    pub lost: LostTests,
}
