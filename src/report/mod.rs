//! The types of `report.json`, which says what a run did. The submodules summarise and export it.

mod blockers;
mod coverage;
pub(crate) mod export;
pub(crate) mod files;
pub(crate) mod journal;
mod merge;
mod project;
mod seeds;
mod solver;
mod strength;
mod suite;
pub(crate) mod summary;
mod view;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

pub(crate) use blockers::{Blocker, Remedy};
pub(crate) use coverage::{ClassCoverage, Line, Measured, MethodCoverage, Totals};
pub(crate) use merge::merge;
pub(crate) use project::{
    ModuleSettings, Note, PythonSettings, Regression, SearchInputs, Skipped, Withheld,
};
pub(crate) use seeds::{ModelMutant, ModelReport, MutantStatus, Seed, SeedOrigin};
pub(crate) use solver::SolverReport;
pub(crate) use strength::{FindingReport, Mutation};
pub(crate) use suite::{
    Author, Killed, MissedLines, SuiteReport, TestKind, TestReport, TestResult,
};

use crate::findings::BugTests;
use crate::project::build::Project;
use crate::project::missing_class;
use crate::project::text::{Encoding, read_source};
use crate::render::Framework;
use crate::search::{Settings, Stop};
use crate::selection::{ChosenClass, Shard};
use crate::{Error, Result};

/// The version of the format. Raise it when a field is removed or changes its meaning, and convert
/// older reports in `read`. A new field needs only `#[serde(default)]`.
pub(crate) const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
pub(crate) struct Report {
    pub format: u32,
    pub version: String,
    pub seed: u64,
    #[serde(rename = "junit")]
    pub framework: Framework,
    pub java_home: PathBuf,
    pub java_version: u32,
    pub jvm_args: Vec<String>,
    pub class_path: Vec<PathBuf>,
    /// When two builds are compared, the class path of the new one. `class_path` is then the old
    /// one.
    pub compared_with: Option<Vec<PathBuf>>,
    pub bug_tests: BugTests,
    pub out: PathBuf,
    pub search: Settings,
    pub seed_tests: Vec<PathBuf>,
    pub seed_values: Vec<PathBuf>,
    pub source_path: Vec<PathBuf>,
    /// None unless a model was used. It has neither the endpoint nor the key.
    pub llm: Option<crate::llm::Settings>,
    pub project: Option<Project>,
    /// The folder that the paths of sources are relative to.
    pub source_root: PathBuf,
    /// The settings of each module. The fields above repeat those of the first module.
    pub modules: Vec<ModuleSettings>,
    pub suffix: Option<String>,
    pub header: Option<String>,
    pub shard: Option<Shard>,
    pub warnings: Vec<String>,
    /// What went wrong with the run as a whole. Any of these makes it a failure.
    #[serde(default)]
    pub errors: Vec<String>,
    pub classes: Vec<ClassReport>,
    pub skipped: Vec<Skipped>,
    /// Files whose change was only to comments or layout.
    pub harmless_changes: Vec<PathBuf>,
    /// In a comparison, what the new build no longer has.
    pub not_compared: Vec<String>,
    /// Changed resources that no class is known to read, so that no search was aimed at them.
    #[serde(default)]
    pub unread_resources: Vec<String>,
    /// What the project's own tests covered, if the run was asked to fill only their gaps.
    pub coverage_before: Option<Totals>,
    /// What all suites cover together. It includes the project's own tests if `coverage_before` is
    /// set.
    pub coverage: Vec<ClassCoverage>,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct ClassReport {
    pub class: String,
    pub module: String,
    pub source: Option<PathBuf>,
    /// A checksum of the source, which shows when the report's line numbers are out of date.
    pub source_checksum: Option<u32>,
    /// The encoding of the class's source and of its tests.
    #[serde(default, skip_serializing_if = "Encoding::is_default")]
    pub encoding: Encoding,
    pub note: Option<Note>,
    /// The suite's file. None if nothing was written.
    pub file: Option<PathBuf>,
    pub error: Option<String>,
    pub evaluations: u64,
    pub statements: u64,
    pub search_seconds: f64,
    pub phase_seconds: Phases,
    pub stopped_by: Option<Stop>,
    /// Each moment at which the search covered more branches.
    pub timeline: Vec<TimelinePoint>,
    /// Tests that hung, killed a worker or were slow by the clock.
    pub backstop_kills: u64,
    pub tests: usize,
    /// How many of the tests an earlier run wrote.
    pub kept_tests: usize,
    /// The framework that its suite stays in, if that is not the run's.
    #[serde(
        rename = "kept_junit",
        default,
        skip_serializing_if = "Option::is_none"
    )]
    pub kept_framework: Option<Framework>,
    /// Earlier tests that failed. Without an `error`, they were replaced.
    pub regressions: Vec<Regression>,
    pub dropped_tests: usize,
    pub drop_reasons: Vec<String>,
    /// Why a controller's tests call its handlers, though the project has MockMvc.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mock_mvc_failure: Option<String>,
    pub branches: Count,
    pub lines: Count,
    pub uncovered: Vec<Uncovered>,
    /// How many of those only tests that crash have reached.
    #[serde(default)]
    pub crash_only_branches: usize,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub blockers: Vec<Blocker>,
    pub missed_lines: Vec<MissedLines>,
    /// None unless the search stalled and turned to the solver.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub solver: Option<SolverReport>,
    pub suite: SuiteReport,
    pub calls: Calls,
    pub mutation: Option<Mutation>,
    pub findings: Vec<FindingReport>,
    /// In how many methods passing null led to a crash. Those are not among the findings.
    #[serde(default)]
    pub null_argument_crashes: usize,
    pub comparison: Option<Comparison>,
    pub seeds: Vec<Seed>,
    /// How many branches the tests that were made from seeds cover together.
    pub seeded_branches: usize,
    pub llm: Option<ModelReport>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub inputs: Option<SearchInputs>,
    /// The coverage probes that the suite hits, if this run has checked it.
    #[serde(skip)]
    pub probes: Option<BTreeSet<usize>>,
}

/// For each of a class's methods, those that it may call outside the JDK. Each is written as
/// `com.acme.Ledger.post(J)V`.
pub(crate) type Calls = BTreeMap<String, BTreeSet<String>>;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Comparison {
    pub changed_methods: Vec<String>,
    pub differences: Vec<Failure>,
    /// The code that could not be run on both builds, each with the cause.
    #[serde(default)]
    pub not_compared: Vec<String>,
}

/// A written test, and how it fails on the new build.
#[derive(Serialize, Deserialize)]
pub(crate) struct Failure {
    pub test: String,
    pub failure: String,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Phases {
    pub start: f64,
    /// Running the earlier tests.
    pub rerun: f64,
    /// Reading seeds, and everything to do with a model.
    pub seed: f64,
    pub minimise: f64,
    pub findings: f64,
    pub assert: f64,
    pub verify: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Count {
    pub covered: usize,
    pub total: usize,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct TimelinePoint {
    pub seconds: f64,
    pub evaluations: u64,
    pub branches: usize,
}

/// A branch that the written suite does not cover.
#[derive(Serialize, Deserialize)]
pub(crate) struct Uncovered {
    pub class: String,
    pub method: String,
    pub line: u32,
    pub kind: String,
    pub reason: String,
}

impl Count {
    pub fn of(items: impl Iterator<Item = bool>) -> Self {
        items
            .map(|is_covered| Self {
                covered: is_covered.into(),
                total: 1,
            })
            .sum()
    }
}

impl std::iter::Sum for Count {
    fn sum<I: Iterator<Item = Self>>(counts: I) -> Self {
        counts.fold(Self::default(), |sum, count| Self {
            covered: sum.covered.saturating_add(count.covered),
            total: sum.total.saturating_add(count.total),
        })
    }
}

impl ClassReport {
    pub fn of(choice: &ChosenClass) -> Self {
        Self {
            class: choice.class.clone(),
            source: choice.source.clone(),
            ..Self::default()
        }
    }

    /// The classes whose absence from the class path stopped the search.
    pub fn missing_classes(&self) -> BTreeSet<String> {
        let branches = self.uncovered.iter().map(|branch| &branch.reason);
        let reasons = branches.chain(self.missed_lines.iter().map(|lines| &lines.reason));
        reasons.filter_map(|reason| missing_class(reason)).collect()
    }

    /// Removes the new tests from the report of a class that failed before they were written.
    pub fn forget_unwritten(&mut self) {
        if self.file.take().is_some() {
            self.tests = self.kept_tests;
            self.suite.tests.retain(|test| test.is_kept);
            self.llm.iter_mut().for_each(|model| model.files.clear());
        }
    }
}

impl Report {
    /// What a subject of this run is called.
    pub fn unit(&self) -> &'static str {
        match self.modules.iter().any(|it| it.python.is_some()) {
            true => "module",
            false => "class",
        }
    }

    /// Whether the run had classes, and no test could reach any of them.
    pub fn reached_no_class(&self) -> bool {
        let is_unreachable = |class: &ClassReport| class.note == Some(Note::Unreachable);
        !self.classes.is_empty() && self.classes.iter().all(is_unreachable)
    }

    pub fn add_classes(&mut self, mut classes: Vec<ClassReport>, module: &str) {
        strength::list_findings_once(&mut classes);
        let settings = self.modules.iter().find(|it| it.name == module);
        let encoding = settings.map(|it| it.java.encoding).unwrap_or_default();
        for class in classes {
            let text = class
                .source
                .as_deref()
                .and_then(|path| read_source(path, encoding).ok());
            let source = class.source.as_deref().map(|it| self.relative(it));
            self.classes.push(ClassReport {
                module: module.into(),
                source_checksum: text.as_deref().map(source_checksum),
                encoding,
                source,
                ..class
            });
        }
    }

    /// Adds a module's coverage. The path of each class's source is taken from `choices`.
    pub fn add_coverage<'a>(
        &mut self,
        mut measured: Measured,
        module: &str,
        choices: impl Iterator<Item = &'a ChosenClass>,
    ) {
        let sources: BTreeMap<_, _> = choices
            .filter_map(|it| Some((it.class.as_str(), it.source.as_deref()?)))
            .collect();
        for it in &mut measured.classes {
            let mut outers = it
                .class
                .match_indices('$')
                .map(|(at, _)| &it.class[..at])
                .chain([it.class.as_str()]);
            it.source = outers
                .find_map(|it| sources.get(it))
                .map(|it| self.relative(it));
            it.module = module.into();
        }
        measured
            .classes
            .sort_by(|left, right| left.class.cmp(&right.class));
        self.coverage.extend(measured.classes);
        self.coverage_before = Totals::sum([self.coverage_before, measured.before]);
    }

    pub fn relative(&self, path: &Path) -> PathBuf {
        path.strip_prefix(&self.source_root).unwrap_or(path).into()
    }

    pub fn read(path: &Path) -> Result<Self> {
        let unusable =
            |why: String| Error::Usage(format!("{} is not a usable report: {why}", path.display()));
        let report: Self = files::read_json(path, "report", FORMAT)?;
        let rules = report.modules.iter().map(|it| it.application.validate());
        let model = report.llm.iter().map(|it| it.validate());
        let mut checks = [report.search.validate()]
            .into_iter()
            .chain(rules)
            .chain(model);
        checks.try_for_each(|check| check.map_err(unusable))?;
        Ok(report)
    }

    /// Refuses a path that holds something other than an earlier report.
    pub fn check_destination(path: &Path) -> Result<()> {
        let is_free = std::fs::metadata(path).map_or(true, |it| it.is_file() && it.len() == 0);
        if is_free || Self::read(path).is_ok() {
            return Ok(());
        }
        Err(Error::Usage(format!(
            "{} exists and is not a report that this version wrote\n  choose another path for the report",
            path.display()
        )))
    }

    pub fn write(&self, path: &Path) -> Result<()> {
        files::write_json(path, self, true)
    }
}

/// Ignores line endings, since a report may be opened in another checkout.
pub(crate) fn source_checksum(text: &str) -> u32 {
    xxhash_rust::xxh3::xxh3_64(text.replace('\r', "").as_bytes()) as u32
}
