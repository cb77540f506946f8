//! The records that an experiment stores for each run.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::definition::{Measure, Tool};
use super::supervise::Usage;
use crate::Result;
use crate::report::{Count, files};

/// The version of the format of all files in an experiment's folder. Raise it when a field is
/// removed or changes its meaning, and convert older files in `read`.
pub(super) const FORMAT: u32 = 1;

#[derive(Serialize)]
struct Stored<T> {
    format: u32,
    #[serde(flatten)]
    content: T,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Generation {
    /// A hash of the tool's settings, the subject's jars, the cores and the memory.
    pub fingerprint: String,
    pub tool: Tool,
    pub version: String,
    /// The checksum of the tool's program or jar.
    pub checksum: String,
    pub subject_checksums: Vec<(String, String)>,
    pub command: Vec<String>,
    /// For Python subjects, these two describe the interpreter.
    pub java_home: PathBuf,
    pub java_version: String,
    pub machine: String,
    pub cores: usize,
    pub memory_mb: u64,
    pub started: String,
    pub usage: Usage,
    #[serde(flatten)]
    pub claims: Claims,
}

/// What a tool says of its own run.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Claims {
    /// The class path entries that the suite needs, relative to the experiment's folder.
    pub runtime: Vec<PathBuf>,
    pub branch_coverage: Option<f64>,
    pub evaluations: Option<u64>,
    /// Seconds of search, and the branch coverage by then.
    pub timeline: Vec<(f64, f64)>,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Measurement {
    pub settings: Option<Measure>,
    pub java_version: String,
    pub sandbox: Vec<String>,
    /// How many of the suite's files compile.
    pub files: Count,
    pub suite_lines: usize,
    pub tests: usize,
    pub failing: BTreeSet<String>,
    pub flaky: BTreeSet<String>,
    /// The tests that failed because the sandbox refused something.
    pub refused: BTreeSet<String>,
    pub lines: Option<Count>,
    pub branches: Option<Count>,
    pub mutants: Option<Mutants>,
    pub detects_fault: Option<bool>,
    /// Why a figure is missing.
    pub problems: Vec<String>,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Mutants {
    pub killed: usize,
    pub covered: usize,
    pub total: usize,
}

/// None if there is no such file.
pub(super) fn read<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    let read = || files::read_json(path, "record", FORMAT);
    path.exists().then(read).transpose()
}

pub(super) fn write(path: &Path, content: &impl Serialize) -> Result<()> {
    files::write_json(
        path,
        &Stored {
            format: FORMAT,
            content,
        },
        true,
    )
}

/// Describes the processor and the system. It leaves out the host's name, because results are
/// published.
pub(super) fn machine() -> String {
    let read = |path: &str| std::fs::read_to_string(path).unwrap_or_default();
    let cpus = read("/proc/cpuinfo");
    let model = cpus
        .lines()
        .find_map(|it| it.strip_prefix("model name")?.split_once(':'))
        .map_or(std::env::consts::ARCH, |it| it.1.trim());
    let kernel = read("/proc/sys/kernel/osrelease");
    format!(
        "{model}, {} {}",
        std::env::consts::OS,
        kernel.split('-').next().unwrap_or_default()
    )
    .trim()
    .into()
}
