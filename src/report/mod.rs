//! What a run did: `report.json`, and the summary for the terminal.

mod blockers;
mod coverage;
pub(crate) mod export;
pub(crate) mod files;
pub(crate) mod journal;
mod merge;
mod project;
mod seeds;
mod strength;
mod suite;
pub(crate) mod summary;
mod view;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

pub(crate) use blockers::{Blocker, Remedy};
pub(crate) use coverage::{ClassCoverage, Measured, Totals};
pub(crate) use merge::merge;
pub(crate) use project::{ModuleSettings, Note, Regression, SearchInputs, Skipped, Withheld};
pub(crate) use seeds::{ModelMutant, ModelReport, MutantStatus, Seed, SeedOrigin};
pub(crate) use strength::{FindingReport, Mutation};
pub(crate) use suite::{
    Author, Killed, MissedLines, SuiteReport, TestKind, TestReport, TestResult,
};
pub(crate) use {ModuleSettings as Site, SearchInputs as Inputs, TimelinePoint as Moment};

use crate::findings::BugTests;
use crate::project::build::Project;
use crate::project::missing_class;
use crate::project::text::{Encoding, read_source, read_text};
use crate::render::{Junit, Style};
use crate::search::{Settings, Stop};
use crate::selection::{ChosenClass, Shard};
use crate::{Error, Result};

/// Raise this, and migrate the older ones in `read`, when a field changes its meaning or goes.
pub(crate) const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
pub(crate) struct Report {
    pub format: u32,
    pub version: String,
    pub seed: u64,
    pub junit: Junit,
    pub java_home: PathBuf,
    pub java_version: u32,
    pub jvm_args: Vec<String>,
    pub class_path: Vec<PathBuf>,
    /// In a comparison, the new class path. The other is the old.
    pub compared_with: Option<Vec<PathBuf>>,
    pub bug_tests: BugTests,
    pub out: PathBuf,
    pub search: Settings,
    #[serde(default)]
    pub seed_tests: Vec<PathBuf>,
    #[serde(default)]
    pub seed_values: Vec<PathBuf>,
    #[serde(default)]
    pub source_path: Vec<PathBuf>,
    /// None unless a model was used. It has neither the endpoint nor the key.
    pub llm: Option<crate::llm::Settings>,
    #[serde(default)]
    pub project: Option<Project>,
    /// What the paths of sources start from.
    #[serde(default)]
    pub source_root: PathBuf,
    /// The settings that differ by module. The fields above are those of the first.
    #[serde(default)]
    pub modules: Vec<ModuleSettings>,
    #[serde(default)]
    pub suffix: Option<String>,
    #[serde(default)]
    pub header: Option<String>,
    #[serde(default)]
    pub shard: Option<Shard>,
    #[serde(default)]
    pub warnings: Vec<String>,
    /// What went wrong with the run as a whole. Any of these makes it a failure.
    #[serde(default)]
    pub errors: Vec<String>,
    pub classes: Vec<ClassReport>,
    #[serde(default)]
    pub skipped: Vec<Skipped>,
    /// Files whose change was only to comments or layout.
    #[serde(default)]
    pub harmless_changes: Vec<PathBuf>,
    /// In a comparison, what the new build no longer has.
    #[serde(default)]
    pub not_compared: Vec<String>,
    /// Changed resources that no class is known to read, so that no search was aimed at them.
    #[serde(default)]
    pub unread_resources: Vec<String>,
    /// What the project's own tests covered, if only the gaps were wanted.
    #[serde(default)]
    pub coverage_before: Option<Totals>,
    /// What all the suites cover together, with the project's own tests in that case.
    #[serde(default)]
    pub coverage: Vec<ClassCoverage>,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct ClassReport {
    pub class: String,
    #[serde(default)]
    pub module: String,
    #[serde(default)]
    pub source: Option<PathBuf>,
    /// Of that file's text, to tell when its lines are no longer those of this report.
    #[serde(default)]
    pub source_checksum: Option<u32>,
    /// Of its source and its tests.
    #[serde(default, skip_serializing_if = "Encoding::is_default")]
    pub encoding: Encoding,
    #[serde(default)]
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
    #[serde(default)]
    pub timeline: Vec<TimelinePoint>,
    /// Tests that hung or killed a worker. A run that had any may not replay exactly.
    pub backstop_kills: u64,
    pub tests: usize,
    /// How many of them an earlier run wrote.
    #[serde(default)]
    pub kept_tests: usize,
    /// The version of JUnit that its suite stays in, if that is not the run's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub kept_junit: Option<Junit>,
    /// Earlier tests that failed. Without an `error`, they were replaced.
    #[serde(default)]
    pub regressions: Vec<Regression>,
    pub dropped_tests: usize,
    pub drop_reasons: Vec<String>,
    pub branches: Count,
    pub lines: Count,
    pub uncovered: Vec<Uncovered>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub blockers: Vec<Blocker>,
    #[serde(default)]
    pub missed_lines: Vec<MissedLines>,
    #[serde(default)]
    pub suite: SuiteReport,
    #[serde(default)]
    pub calls: Calls,
    pub mutation: Option<Mutation>,
    pub findings: Vec<FindingReport>,
    pub comparison: Option<Comparison>,
    #[serde(default)]
    pub seeds: Vec<Seed>,
    /// What the individuals of all its seeds reach together.
    #[serde(default)]
    pub seeded_branches: usize,
    pub llm: Option<ModelReport>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub inputs: Option<SearchInputs>,
    /// What the suite hits, if this run has checked it.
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
    #[serde(default)]
    pub rerun: f64,
    /// Reading seeds, and everything to do with a model.
    #[serde(default)]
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
            .map(|it| Self {
                covered: it.into(),
                total: 1,
            })
            .sum()
    }
}

impl std::iter::Sum for Count {
    fn sum<I: Iterator<Item = Self>>(counts: I) -> Self {
        counts.fold(Self::default(), |sum, it| Self {
            covered: sum.covered.saturating_add(it.covered),
            total: sum.total.saturating_add(it.total),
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

    /// Takes back the claims about new tests, for a class that failed before they were written.
    pub fn forget_unwritten(&mut self) {
        if self.file.take().is_some() {
            self.tests = self.kept_tests;
            self.suite.tests.retain(|test| test.is_kept);
            self.llm.iter_mut().for_each(|model| model.files.clear());
        }
    }
}

impl Report {
    /// Whether classes were searched in vain, and no other has any test.
    pub fn reached_no_class(&self) -> bool {
        let is_unreachable = |class: &ClassReport| class.note == Some(Note::Unreachable);
        !self.classes.is_empty() && self.classes.iter().all(is_unreachable)
    }

    pub fn add_classes(&mut self, classes: Vec<ClassReport>, module: &str) {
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

    /// `choices` give the classes their sources.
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

    /// A report without modules has its one module in the fields at the top.
    pub fn sites(&self) -> Vec<ModuleSettings> {
        if !self.modules.is_empty() {
            return self.modules.clone();
        }
        vec![ModuleSettings {
            name: String::new(),
            class_path: self.class_path.clone(),
            test_only: Vec::new(),
            out: self.out.clone(),
            kotlin_out: self.out.clone(),
            style: Style {
                junit: self.junit,
                is_before_4_13: false,
                tag: None,
                assertions: Default::default(),
            },
            application: Default::default(),
            java_home: self.java_home.clone(),
            jvm_args: self.jvm_args.clone(),
            environment: Default::default(),
            build: None,
            unrecorded_jvm_args: Vec::new(),
            withheld: Withheld::default(),
            java: Default::default(),
            suite_name: Default::default(),
            kotlin: None,
            compared_with: self.compared_with.clone(),
        }]
    }

    pub fn relative(&self, path: &Path) -> PathBuf {
        path.strip_prefix(&self.source_root).unwrap_or(path).into()
    }

    pub fn read(path: &Path) -> Result<Self> {
        let unusable =
            |why: String| Error::Usage(format!("{} is not a usable report: {why}", path.display()));
        let json: serde_json::Value =
            serde_json::from_str(&read_text(path)?).map_err(|it| unusable(it.to_string()))?;
        if let Some(format) = json["format"]
            .as_u64()
            .filter(|&format| format > FORMAT.into())
        {
            return Err(unusable(format!(
                "its format is {format}, and this version reads up to {FORMAT}\n  upgrade testsmith"
            )));
        }
        let report: Self = serde_json::from_value(json).map_err(|it| unusable(it.to_string()))?;
        report.search.validate().map_err(unusable)?;
        report
            .modules
            .iter()
            .try_for_each(|it| it.application.validate())
            .map_err(unusable)?;
        report
            .llm
            .iter()
            .try_for_each(|it| it.validate())
            .map_err(unusable)?;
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

/// The same for any line ending, since a report may be opened in another checkout.
pub(crate) fn source_checksum(text: &str) -> u32 {
    xxhash_rust::xxh3::xxh3_64(text.replace('\r', "").as_bytes()) as u32
}
