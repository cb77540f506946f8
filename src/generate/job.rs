//! What there is to do for one module, or for one class path.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Serialize;

use crate::catalog::Constants;
use crate::findings::BugTests;
use crate::llm;
use crate::project::build::SuiteName;
use crate::project::select::matches as glob_matches;
use crate::project::text::Encoding;
use crate::project::{ClassPath, Index, Jdk};
use crate::report::journal::Journal;
use crate::report::{Inputs, Site};
use crate::runner::{Launch, Situation};
use crate::search::{Budget, Settings};
use crate::seeding::TestFiles;
use crate::selection::Choice;
use crate::source::Language;
use crate::subject::Subject;
use crate::{Error, Result};

/// On Linux, a process's name for its working folder, which for a worker is scratch space.
const OWN_FOLDER: &str = "/proc/self/cwd";

pub(crate) struct Job {
    pub site: Site,
    pub jdk: Jdk,
    /// May be empty until the job's turn, as a build may have hundreds of modules.
    pub index: Index,
    pub orders: Vec<Order>,
    /// Classes that get no tests, but count toward coverage.
    pub bystanders: Vec<Choice>,
    /// Whether suites whose subject no longer exists are this run's business.
    pub seeks_orphans: bool,
    pub seed: u64,
    pub jobs: usize,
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

/// One subject of a job.
pub(crate) struct Order {
    pub choice: Choice,
    pub budget: Budget,
    /// In a replay, what the class started from.
    pub replayed: Option<Inputs>,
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
    pub switches_junit: bool,
    /// Search even where nothing has changed.
    #[serde(skip)]
    pub redo: bool,
    /// Add to a suite that has become a person's, as they will be asked first.
    #[serde(skip)]
    pub joins_edited: bool,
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
    /// Where a model's context comes from: the subjects' sources, and tests that are no seeds.
    pub source_path: Vec<PathBuf>,
    pub examples: TestFiles,
}

pub(crate) struct NewBuild {
    pub class_path: ClassPath,
    pub index: Index,
    /// The entries that hold the subjects.
    pub friends: Vec<PathBuf>,
}

pub(crate) enum Role {
    Search,
    Check,
}

impl Job {
    /// Tests may not be built from test libraries or other tests, so the index leaves those out.
    pub(super) fn build_index(&mut self) -> Result<()> {
        if !self.index.is_empty() && self.site.test_only.is_empty() {
            return Ok(());
        }
        let own = self
            .site
            .class_path
            .iter()
            .filter(|it| !self.site.test_only.contains(it));
        self.index = Index::build(&ClassPath::from_entries(own.cloned().collect()), &self.jdk)?;
        Ok(())
    }

    /// The classes whose coverage is measured.
    pub(super) fn choices(&self) -> impl Iterator<Item = &Choice> {
        self.orders
            .iter()
            .map(|it| &it.choice)
            .chain(&self.bystanders)
            .filter(|choice| self.index.damage(&choice.class).is_none())
    }

    pub(super) fn subject(&self, class: &str) -> Subject {
        let is_kotlin =
            self.site.kotlin.is_some() && self.index.get(class).is_some_and(|it| it.is_kotlin);
        let mut rules = self.site.application.clone();
        rules
            .classes
            .retain(|it| glob_matches(it.as_bytes(), class.as_bytes()));
        // Injection and mocks are written in Java alone.
        rules.enabled &= !is_kotlin;
        Subject {
            rules: Arc::new(rules),
            suite_name: match self.new_build {
                Some(_) => SuiteName::ending_in("DifferenceTest"),
                None => self.site.suite_name.clone(),
            },
            encoding: self.site.java.encoding,
            language: if is_kotlin {
                Language::Kotlin
            } else {
                Language::Java
            },
            ..Subject::new(class, &self.index)
        }
    }

    pub(super) fn launch(&self, role: Role) -> Result<Launch> {
        role.launch(&self.site, &self.jdk, self.kernel_sandbox)
    }
}

impl Role {
    pub fn launch(self, site: &Site, jdk: &Jdk, kernel_sandbox: bool) -> Result<Launch> {
        let program = std::env::current_exe().map_err(|it| {
            Error::Failed(format!("cannot find this program to start workers: {it}"))
        })?;
        let mut own = Vec::new();
        if matches!(self, Self::Search) {
            // Every identity hash is 1, so that none depends on what the worker did before.
            own.extend(["-XX:+UnlockExperimentalVMOptions", "-XX:hashCode=2"].map(String::from));
            // The subject sees the names of its files, so every worker's folder must have the same.
            if Path::new(OWN_FOLDER).is_dir() {
                own.push(format!("-Djava.io.tmpdir={OWN_FOLDER}"));
            }
        } else {
            // The check loads the same classes once for each test, and the search has verified them.
            own.extend(
                [
                    "-XX:+UnlockDiagnosticVMOptions",
                    "-XX:-BytecodeVerificationRemote",
                ]
                .map(String::from),
            );
        }
        Ok(Launch {
            program,
            environment: site.environment.clone(),
            situation: Arc::new(situation(site)),
            jdk: jdk.clone(),
            class_path: site.class_path.clone(),
            jvm_args: [own, site.worker_jvm_args()].concat(),
            kernel_sandbox,
            java: site.java.clone(),
            kotlin: site.kotlin.clone(),
        })
    }
}

/// Without a build, tests are taken to run in the current folder.
fn situation(site: &Site) -> Situation {
    let Some(build) = &site.build else {
        let folder = std::env::current_dir().unwrap_or_default();
        return Situation::new(&folder, site.environment.iter(), &[]);
    };
    let variables = site.environment.iter().chain(&build.private_environment);
    Situation::new(&build.working_folder, variables, &build.private_jvm_args)
}
