//! The scratch folder, cores, memory and platform that a trial's programs run with, and the file
//! operations that prepare the folder.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::platform::Platform;
use super::supervise::Task;
use crate::paths::{joined, text};

use crate::{Error, Result};

/// These JVMs live for seconds, too short for the optimising compiler to pay.
const QUICK_START: &str = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC";

pub(super) struct Workspace {
    pub folder: PathBuf,
    pub cores: Vec<usize>,
    pub memory_mb: u64,
    pub timeout: Duration,
    pub platform: Platform,
}

pub(super) fn words<const N: usize>(words: [&str; N]) -> Vec<String> {
    words.map(String::from).into()
}

pub(super) fn remove(folder: &Path) -> Result<()> {
    match std::fs::remove_dir_all(folder) {
        Err(error) if folder.exists() => Err(Error::Failed(format!(
            "cannot remove {}: {error}",
            folder.display()
        ))),
        _ => Ok(()),
    }
}

pub(super) fn make(folder: &Path) -> Result<()> {
    std::fs::create_dir_all(folder).map_err(Error::cannot("make", folder))
}

/// Copies a file, or the wanted files below a folder.
pub(super) fn copy(from: &Path, to: &Path, is_wanted: impl Fn(&Path) -> bool) -> Result<()> {
    for file in crate::project::text::files_in(from)?
        .iter()
        .filter(|it| is_wanted(it))
    {
        let target: PathBuf = to
            .components()
            .chain(file.components().skip(from.components().count()))
            .collect();
        make(target.parent().unwrap_or(to))?;
        std::fs::copy(file, &target).map_err(Error::cannot("write", &target))?;
    }
    Ok(())
}

impl Workspace {
    pub fn clear(&self) -> Result<()> {
        remove(&self.folder)?;
        make(&self.folder.join("tmp"))
    }

    pub fn program(&self, name: &str) -> String {
        text(&self.platform.program(name))
    }

    /// A tool runs up to two JVMs at once, so each gets half of the memory.
    pub fn heap_mb(&self) -> u64 {
        self.memory_mb / 2
    }

    /// A task that runs a generator. `_JAVA_OPTIONS` reaches every JVM that it starts, and
    /// overrides their flags.
    pub fn task(&self, words: Vec<String>) -> Task {
        Task {
            may_attach: true,
            ..self.task_with(words, "")
        }
    }

    /// A task for a short step of measuring.
    pub fn quick_task(&self, words: Vec<String>) -> Task {
        self.task_with(words, QUICK_START)
    }

    fn task_with(&self, words: Vec<String>, more: &str) -> Task {
        let scratch = text(&self.folder.join("tmp"));
        let quotable = if scratch.contains('\'') {
            "tmp"
        } else {
            &scratch
        };
        let options = format!(
            "-Xmx{}m -XX:-UsePerfData -Djava.awt.headless=true '-Djava.io.tmpdir={quotable}' {more}",
            self.heap_mb()
        );
        let search = std::env::var_os("PATH").unwrap_or_default();
        let search: Vec<_> = [self.platform.program("any").with_file_name("")]
            .into_iter()
            .chain(std::env::split_paths(&search))
            .collect();
        let [first, second] = match &self.platform {
            Platform::Jvm(jdk) => [("_JAVA_OPTIONS", options), ("JAVA_HOME", text(&jdk.home))],
            Platform::Python(_) => ["PYTHONDONTWRITEBYTECODE", "PYTEST_DISABLE_PLUGIN_AUTOLOAD"]
                .map(|it| (it, "1".into())),
        };
        let environment = [
            first,
            second,
            ("PATH", joined(&search)),
            ("TMPDIR", scratch),
            ("LC_ALL", "C.UTF-8".into()),
        ];
        Task {
            environment: environment.map(|(name, value)| (name.into(), value)).into(),
            folder: self.folder.clone(),
            cores: self.cores.clone(),
            memory_mb: self.memory_mb,
            timeout: self.timeout,
            is_confined: true,
            has_network: false,
            may_attach: false,
            words,
        }
    }
}
