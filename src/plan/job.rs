//! A job is what there is to do for one module, or for one class path. It has a task for each class.

use std::path::PathBuf;
use std::sync::Arc;

use serde::Serialize;

use crate::catalog::Constants;
use crate::findings::BugTests;
use crate::project::build::SuiteName;
use crate::project::python::Interpreter;
use crate::project::select::matches as glob_matches;
use crate::project::text::Encoding;
use crate::project::{ClassPath, Index, Jdk};
use crate::report::journal::Journal;
use crate::report::{ModuleSettings, SearchInputs};
use crate::search::{Budget, Settings};
use crate::seeding::TestFiles;
use crate::selection::ChosenClass;
use crate::source::Language;
use crate::subject::Subject;
use crate::{Error, Result, llm};

pub(crate) struct Job {
    pub module: ModuleSettings,
    pub runtime: Runtime,
    /// May be empty until the job's turn, as a build may have hundreds of modules.
    pub index: Index,
    pub tasks: Vec<Task>,
    /// Classes that get no tests, but count toward coverage.
    pub bystanders: Vec<ChosenClass>,
    /// Whether suites whose subject no longer exists are to be reported by this run.
    pub seeks_orphans: bool,
    pub seed: u64,
    /// The number of worker processes.
    pub workers: usize,
    pub search: Settings,
    pub kernel_sandbox: bool,
    pub bug_tests: BugTests,
    pub output: Output,
    /// `jacoco.exec` files with the coverage of the existing tests, if only the gaps are wanted.
    pub recorded: Option<Vec<PathBuf>>,
    /// The build to compare with, if that is the job.
    pub new_build: Option<NewBuild>,
    pub seeds: Seeds,
    pub llm: Option<Arc<llm::Setup>>,
    /// Give the lines that each seed reaches.
    pub explain: bool,
}

/// What runs a module's code.
#[derive(Clone)]
pub(crate) enum Runtime {
    Jvm(Jdk),
    Python(Interpreter),
}

impl Runtime {
    pub fn jdk(&self) -> Result<&Jdk> {
        match self {
            Self::Jvm(jdk) => Ok(jdk),
            Self::Python(_) => Err(Error::Failed("a Python project has no JDK".into())),
        }
    }
}

/// One subject of a job.
pub(crate) struct Task {
    pub choice: ChosenClass,
    pub budget: Budget,
    /// In a replay, what the class started from.
    pub replayed: Option<SearchInputs>,
}

/// How suites are written, and what becomes of those that are there.
#[derive(Clone, Serialize)]
pub(crate) struct Output {
    pub header: String,
    /// A program and its arguments. Empty for none.
    pub formatter: Vec<String>,
    pub merge: Merge,
    #[serde(skip)]
    pub encoding: Encoding,
    /// Where changes are noted, if the build may yet reject them.
    #[serde(skip)]
    pub journal: Option<Journal>,
    /// Replace earlier tests that fail.
    #[serde(skip)]
    pub accept: bool,
    /// Replace a suite that is written for another version of JUnit than the one asked for.
    #[serde(skip)]
    pub switches_framework: bool,
    /// Search even where nothing has changed.
    #[serde(skip)]
    pub redo: bool,
    /// Add to a class that a person wrote under the suite's name. Proposals do, as the person sees the
    /// change first.
    #[serde(skip)]
    pub joins_handwritten: bool,
}

#[derive(Clone, PartialEq, Eq, Serialize)]
pub(crate) enum Merge {
    Never,
    /// Into the subject's own test class, where it has one.
    Usual,
    Into(PathBuf),
}

/// What the user has given to start from.
#[derive(Default)]
pub(crate) struct Seeds {
    pub test_paths: Vec<PathBuf>,
    pub tests: TestFiles,
    pub value_paths: Vec<PathBuf>,
    pub values: Constants,
    /// Where the subjects' sources are, for their Javadoc and for a model.
    pub source_path: Vec<PathBuf>,
    /// Tests that a model is shown, and that are no seeds.
    pub examples: TestFiles,
}

pub(crate) struct NewBuild {
    pub class_path: ClassPath,
    pub index: Index,
    /// The entries that hold the subjects, whose internal members a test in Kotlin may use.
    pub friends: Vec<PathBuf>,
}

impl Job {
    /// Tests may not be built from test libraries or other tests, so the index leaves those out.
    pub fn build_index(&mut self) -> Result<()> {
        let Runtime::Jvm(jdk) = &self.runtime else {
            return Ok(());
        };
        if !self.index.is_empty() && self.module.test_only.is_empty() {
            return Ok(());
        }
        let own = ClassPath::from_entries(self.module.main_class_path());
        self.index = Index::build(&own, jdk)?;
        Ok(())
    }

    /// The classes whose coverage is measured.
    pub fn choices(&self) -> impl Iterator<Item = &ChosenClass> {
        self.tasks
            .iter()
            .map(|it| &it.choice)
            .chain(&self.bystanders)
            .filter(|choice| self.index.damage(&choice.class).is_none())
    }

    /// Fails if a class is damaged, or if the new build of a comparison lacks it.
    pub fn check_readable(&self, class: &str) -> Result<()> {
        let new_index = self
            .new_build
            .as_ref()
            .filter(|_| self.module.python.is_none())
            .map(|new| &new.index);
        let mut indexes = [&self.index].into_iter().chain(new_index);
        match indexes.find_map(|index| index.damage(class)) {
            Some(damage) => Err(Error::Failed(damage)),
            None if new_index.is_some_and(|index| index.get(class).is_none()) => {
                Err(Error::Failed("it is not on the new class path".into()))
            }
            None => Ok(()),
        }
    }

    /// The class with its language, and the settings of this job that apply to it.
    pub fn subject(&self, class: &str) -> Subject {
        if self.module.python.is_some() {
            return super::suite_files::python_subject(class, &self.module);
        }
        let language = match self.index.get(class) {
            Some(entry) if entry.is_kotlin && self.module.kotlin.is_some() => Language::Kotlin,
            _ => Language::Java,
        };
        let mut rules = self.module.application.clone();
        rules
            .classes
            .retain(|it| glob_matches(it.as_bytes(), class.as_bytes()));
        // Injection and mocks are written in Java alone.
        rules.enabled &= language == Language::Java;
        rules.is_produced = self.index.is_produced(class);
        Subject {
            rules: Arc::new(rules),
            suite_name: match self.new_build {
                Some(_) => SuiteName::ending_in("DifferenceTest"),
                None => self.module.suite_name.clone(),
            },
            encoding: self.module.java.encoding,
            language,
            ..Subject::new(class, &self.index)
        }
    }
}
