//! What the agent can be asked besides running tests. These are rare, and travel as JSON.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use serde::Serialize;

use super::Situation;
use crate::catalog::LinkedMember;
use crate::project::Kotlin;
use crate::project::build::JavaOptions;
use crate::runner::BuildId;
use crate::source::Language;
use crate::subject::Subject;
use crate::subject::code::MutantId;
use crate::subject::rules::Rules;

#[derive(Serialize)]
#[serde(tag = "do", rename_all = "snake_case")]
pub(crate) enum Command<'a> {
    Open {
        class_path: &'a [PathBuf],
        junit: PathBuf,
        /// The variables that the subject sees as the build's own files set them.
        environment: &'a BTreeMap<String, String>,
        java: &'a JavaOptions,
        kotlin: Option<&'a Kotlin>,
    },
    Describe {
        class: &'a str,
        release: u32,
        language: Language,
    },
    /// Answers with the JDK's packages that hold any of these classes and are not exported.
    ClosedPackages {
        classes: &'a [&'a str],
    },
    /// Instruments a subject in a new class loader, and answers with its `Code`.
    Load(Build<'a>),
    /// Gives the members from number `first` on.
    Define {
        build: BuildId,
        first: usize,
        members: &'a [LinkedMember],
    },
    WarmUp,
    Compile {
        release: u32,
        sources: Vec<Source<'a>>,
    },
    /// Compiles a source that is no suite, and answers with its classes.
    Build {
        release: u32,
        sources: [Source<'a>; 1],
    },
    /// Runs compiled suites under JUnit, on the original classes.
    Check(Round<'a>),
    /// Runs one under JaCoCo's probes.
    Cover {
        subject: Build<'a>,
        #[serde(flatten)]
        round: Round<'a>,
    },
    /// Runs one on each of some mutants, and answers with those that it kills.
    Kill {
        subject: Build<'a>,
        mutants: &'a [MutantId],
        /// How many steps a test may take before its mutant is taken to loop.
        steps: u32,
        #[serde(flatten)]
        round: Round<'a>,
    },
    /// The probes of some classes that `jacoco.exec` files hold.
    Recorded {
        classes: &'a [String],
        files: &'a [PathBuf],
    },
    /// JaCoCo's counters for some classes, had these probes been hit.
    Analyse {
        classes: &'a [String],
        probes: &'a BTreeSet<usize>,
    },
}

#[derive(Serialize)]
pub(crate) struct Build<'a> {
    pub(super) build: BuildId,
    classes: &'a [String],
    test_package: &'a str,
    release: u32,
    language: Language,
    measure: &'static str,
    application: &'a Rules,
    #[serde(skip_serializing_if = "Option::is_none")]
    class_path: Option<&'a [PathBuf]>,
}

impl<'a> Build<'a> {
    pub fn new(subject: &'a Subject, distances: bool) -> Self {
        Self {
            build: BuildId::Current,
            classes: &subject.classes,
            test_package: &subject.test_package,
            release: subject.release,
            language: subject.language,
            application: &subject.rules,
            measure: if distances { "DISTANCES" } else { "COVERAGE" },
            class_path: None,
        }
    }

    pub fn mutants(subject: &'a Subject) -> Self {
        Self {
            build: BuildId::Mutants,
            measure: "MUTANTS",
            ..Self::new(subject, false)
        }
    }

    pub fn other(subject: &'a Subject, class_path: &'a [PathBuf]) -> Self {
        Self {
            build: BuildId::Other,
            class_path: Some(class_path),
            ..Self::new(subject, true)
        }
    }
}

#[derive(Serialize)]
pub(crate) struct Source<'a> {
    pub class: &'a str,
    pub text: &'a str,
    pub language: Language,
}

#[derive(Serialize)]
pub(crate) struct Round<'a> {
    pub classes: Vec<&'a str>,
    /// `together` in one class loader, or each test `alone` in its own.
    pub mode: &'static str,
    /// 0 is as declared, 1 is reversed, and any other number seeds a shuffle. None is the
    /// order that JUnit chooses by itself.
    pub order: Option<u32>,
    pub world: u16,
    pub hooks: Hooks,
    /// No test writes static state, so they need not each wait for a slow initialiser.
    pub reads_only: bool,
    /// The value of every variable and property that the build does not set.
    pub answer: Option<&'a str>,
    /// The real variables and properties, in place of the world's.
    pub situation: Option<&'a Situation>,
    /// The tests to run, each as `a.FooTest#name`.
    pub only: Vec<String>,
    /// Other classes to run on than the worker's own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub class_path: Option<&'a [PathBuf]>,
}

/// What a run of written tests adds to the classes.
#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Hooks {
    /// They stay as they are, and see only as much of the world as the JDK shows them.
    None,
    World,
    /// As for the world, and a test that leaves shared state changed fails.
    StaticState,
}
