//! What a run did: `report.json`, and the summary for the terminal.

pub(crate) mod files;
mod seeds;
mod strength;
pub(crate) mod summary;

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

pub(crate) use seeds::{ModelMutant, ModelReport, MutantStatus, Seed, SeedOrigin};
pub(crate) use strength::{FindingReport, Mutation};

use crate::findings::BugTests;
use crate::junit::Junit;
use crate::project::text::read_text;
use crate::search::{Settings, Stop};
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
    pub classes: Vec<ClassReport>,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct ClassReport {
    pub class: String,
    /// The suite's file. None if nothing was written.
    pub file: Option<PathBuf>,
    pub error: Option<String>,
    pub evaluations: u64,
    pub statements: u64,
    pub search_seconds: f64,
    pub phase_seconds: Phases,
    pub stopped_by: Option<Stop>,
    /// Tests that hung or killed a worker. A run that had any may not replay exactly.
    pub backstop_kills: u64,
    pub tests: usize,
    pub dropped_tests: usize,
    pub drop_reasons: Vec<String>,
    pub branches: Count,
    pub lines: Count,
    pub uncovered: Vec<Uncovered>,
    pub mutation: Option<Mutation>,
    pub findings: Vec<FindingReport>,
    pub comparison: Option<Comparison>,
    #[serde(default)]
    pub seeds: Vec<Seed>,
    /// What the individuals of all its seeds reach together.
    #[serde(default)]
    pub seeded_branches: usize,
    pub llm: Option<ModelReport>,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Comparison {
    pub changed_methods: Vec<String>,
    pub differences: Vec<Failure>,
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
    /// Reading seeds, and everything to do with a model.
    #[serde(default)]
    pub seed: f64,
    pub minimise: f64,
    pub findings: f64,
    pub assert: f64,
    pub verify: f64,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Count {
    pub covered: usize,
    pub total: usize,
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

impl Report {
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
            "{} exists and is not a report that this version wrote\n  choose another path with --report",
            path.display()
        )))
    }

    pub fn write(&self, path: &Path) -> Result<()> {
        let json = serde_json::to_string_pretty(self)
            .map_err(|it| Error::Failed(format!("cannot write the report: {it}")))?;
        files::write_atomically(path, &(json + "\n"))
    }
}
