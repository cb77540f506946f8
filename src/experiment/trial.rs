//! One cell of an experiment: a tool on a subject, with a budget and a seed.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::Experiment;
use super::definition::{Budget, Tool};
use super::library::{checksum, sha256};
use super::measure::{Installed, Measurer, Target};
use super::platform::Platform;
use super::record::{self, Generation, Measurement};
use super::subjects::Subject;
use super::supervise::CoreClaim;
use super::tools::Invocation;
use super::workspace::{self, Workspace};
use crate::project::Jdk;
use crate::{Error, Result, paths};

#[derive(Clone, Copy)]
pub(super) struct Trial<'a> {
    pub experiment: &'a Experiment,
    pub tool: &'a Tool,
    pub subject: &'a Subject,
    pub target: &'a Target,
    pub budget: Budget,
    pub seed: u64,
}

impl Trial<'_> {
    /// The path of the trial's folder within the experiment.
    pub fn id(&self) -> String {
        format!(
            "runs/{}/{}/{}-seed-{}",
            self.tool.name,
            self.subject.slug(),
            self.budget,
            self.seed
        )
    }

    fn folder(&self) -> PathBuf {
        self.experiment.folder.join(self.id())
    }

    /// The stored record of the generation. Fails if that was run under other conditions.
    pub fn generation(&self) -> Result<Option<Generation>> {
        match record::read::<Generation>(&self.folder().join("generation.json"))? {
            Some(it) if it.fingerprint != self.fingerprint() => Err(Error::Usage(format!(
                "{} was run with other settings or other jars\n  give the changed tool or subject a new name, or choose another --out",
                self.folder().display()
            ))),
            stored => Ok(stored),
        }
    }

    /// The stored measurement, or None unless it was made as the definition now asks.
    pub fn measurement(&self) -> Result<Option<Measurement>> {
        let stored = record::read::<Measurement>(&self.folder().join("measurement.json"))?;
        Ok(stored.filter(|it| it.settings == Some(self.experiment.definition.measure)))
    }

    pub fn is_done(&self) -> Result<bool> {
        Ok(self.generation()?.is_some() && self.measurement()?.is_some())
    }

    pub fn forget_measurement(&self) {
        drop(std::fs::remove_file(self.folder().join("measurement.json")));
    }

    /// A hash of the trial's conditions. It leaves out paths, which differ between machines.
    fn fingerprint(&self) -> String {
        let (tool, definition) = (self.tool, &self.experiment.definition);
        let conditions = serde_json::json!([
            tool.kind,
            tool.version,
            tool.args,
            tool.files,
            self.subject.class,
            self.subject.checksums,
            definition.cores,
            definition.memory_mb
        ]);
        sha256(conditions.to_string())
    }

    /// Generates and measures the suite, skipping each step whose result is already stored.
    pub fn complete(&self) -> Result<()> {
        let (folder, definition) = (self.folder(), &self.experiment.definition);
        let _claim = claim(&folder)?;
        if self.is_done()? {
            return Ok(());
        }
        let claimed = CoreClaim::take(definition.cores)?;
        let workspace = |platform, timeout| Workspace {
            folder: claimed.scratch.clone(),
            cores: claimed.cores.clone(),
            memory_mb: definition.memory_mb,
            timeout,
            platform,
        };
        let generation = match self.generation()? {
            Some(generation) => generation,
            None => self.generate(&workspace(
                self.experiment.platform_of(self.tool)?,
                definition.timeout(self.budget),
            ))?,
        };
        // A suite is measured on the JDK that it was written on, if this machine has it.
        let platform = self.experiment.platform_of(self.tool).or_else(|error| {
            Jdk::locate(Some(&generation.java_home))
                .map(Platform::Jvm)
                .or(Err(error))
        })?;
        let workspace = workspace(
            platform,
            Duration::from_secs(definition.measure.timeout_seconds),
        );
        let measurement = match &self.experiment.measuring_tools {
            Some(jars) => self.measurer(jars, &workspace, &generation).measure()?,
            None => self
                .measurer(&Installed, &workspace, &generation)
                .measure()?,
        };
        record::write(&folder.join("measurement.json"), &measurement)
    }

    fn measurer<'a, T>(
        &'a self,
        measuring_tools: &'a T,
        workspace: &'a Workspace,
        generation: &Generation,
    ) -> Measurer<'a, T> {
        let runtime = generation.claims.runtime.iter();
        Measurer {
            measuring_tools,
            workspace,
            settings: self.experiment.definition.measure,
            subject: self.subject,
            target: self.target,
            runtime: runtime.map(|it| self.experiment.folder.join(it)).collect(),
            folder: self.folder(),
        }
    }

    fn generate(&self, workspace: &Workspace) -> Result<Generation> {
        let (experiment, tool, subject) = (self.experiment, self.tool, self.subject);
        let folder = self.folder();
        workspace::remove(&folder)?;
        workspace::make(&folder)?;
        workspace.clear()?;
        for file in &tool.files {
            let path = experiment.definition.existing(file)?;
            workspace::copy(
                &path,
                &workspace.folder.join(path.file_name().unwrap_or_default()),
                |_| true,
            )?;
        }
        let (path, started) = (experiment.path_of(tool)?, SystemTime::now());
        let mut outcome = Invocation {
            path: &path,
            budget: self.budget,
            seed: self.seed,
            folder: &folder,
            tool,
            subject,
            workspace,
        }
        .generate()?;
        let configured = tool
            .runtime
            .iter()
            .map(|it| experiment.definition.existing(it))
            .collect::<Result<Vec<_>>>()?;
        let kept = outcome
            .claims
            .runtime
            .iter()
            .filter(|it| it.exists())
            .chain(&configured)
            .map(|it| self.keep(it, workspace));
        outcome.claims.runtime = kept.collect::<Result<_>>()?;
        let generation = Generation {
            fingerprint: self.fingerprint(),
            tool: tool.clone(),
            version: tool.version.clone().or(outcome.version).unwrap_or_default(),
            checksum: if path.is_file() {
                checksum(&path)?
            } else {
                String::new()
            },
            subject_checksums: subject.checksums.clone(),
            command: outcome.command,
            java_home: workspace.platform.home(),
            java_version: workspace.platform.version(),
            machine: record::machine(),
            cores: workspace.cores.len(),
            memory_mb: workspace.memory_mb,
            started: humantime::format_rfc3339_seconds(started).to_string(),
            usage: outcome.usage,
            claims: outcome.claims,
        };
        record::write(&folder.join("generation.json"), &generation).map(|()| generation)
    }

    /// Saves a class path entry that a suite needs, and returns its path within the experiment.
    fn keep(&self, entry: &Path, workspace: &Workspace) -> Result<PathBuf> {
        let kept = match entry.strip_prefix(&workspace.folder) {
            Ok(inner) if entry.is_dir() => {
                let copy = self.folder().join("runtime").join(inner);
                workspace::copy(entry, &copy, |_| true).map(|()| copy)?
            }
            _ => self.experiment.library.keep(entry)?,
        };
        Ok(kept
            .strip_prefix(&self.experiment.folder)
            .unwrap_or(&kept)
            .into())
    }
}

/// Waits until no other process works in a folder. Some shared file systems have no locks.
pub(super) fn claim(folder: &Path) -> Result<File> {
    workspace::make(folder.parent().unwrap_or(folder))?;
    let path = folder.with_file_name(format!(".{}.lock", paths::file_name(folder)));
    let file = File::options()
        .create(true)
        .append(true)
        .open(&path)
        .map_err(Error::cannot("write", &path))?;
    drop(file.lock());
    Ok(file)
}
