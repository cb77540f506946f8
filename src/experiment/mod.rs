//! Runs tools on subjects with seeds and budgets, measures their suites alike, and analyses the results.

mod analysis;
mod definition;
mod library;
mod measure;
mod platform;
mod record;
mod results;
mod sheet;
pub(crate) mod slurm;
mod subjects;
mod supervise;
mod tools;
mod trial;
mod workspace;

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
pub(crate) use supervise::{SUPERVISOR_COMMAND, serve};

use self::definition::{Definition, Tool};
use self::library::Library;
use self::measure::{MeasuringTools, Target};
use self::platform::Platform;
use self::results::Row;
use self::subjects::Subject;
use self::trial::Trial;
use self::workspace::Workspace;
use crate::paths::{text, this_program};
use crate::project::Jdk;
use crate::project::text::files_in;
use crate::report::files::write_atomically;
use crate::report::summary::{counted, printable};
use crate::{Error, Result, paths};

const MAX_RUNS: usize = 1_000_000;

#[derive(clap::Args)]
pub(crate) struct Options {
    #[arg(value_name = "FILE.toml")]
    pub file: PathBuf,
    /// Where the runs, tables and plots go. An experiment that is there is resumed
    #[arg(long, value_name = "DIR")]
    pub out: PathBuf,
    /// How many runs at a time, each on cores of its own [default: as many as fit]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    pub jobs: Option<u16>,
    /// Measure the stored suites again, without generating them
    #[arg(long)]
    pub remeasure: bool,
    /// Send the runs to Slurm. DIR must be shared with its nodes
    #[arg(long, conflicts_with = "jobs")]
    pub slurm: bool,
    /// An option for sbatch, such as --partition=short (repeatable)
    #[arg(
        long = "sbatch-arg",
        value_name = "ARG",
        allow_hyphen_values = true,
        requires = "slurm"
    )]
    pub sbatch_args: Vec<String>,
    /// Do one run, as a task of a job array does
    #[arg(long, hide = true)]
    pub task: Option<String>,
}

struct Experiment {
    definition: Definition,
    folder: PathBuf,
    library: Library,
    /// None for Python subjects.
    measuring_tools: Option<MeasuringTools>,
    platform: Platform,
    subjects: Vec<(Subject, Target)>,
}

/// Marks a folder as an experiment's.
#[derive(Serialize, Deserialize)]
struct Marker {
    version: String,
}

/// Runs the experiment. Returns a summary, and whether every run has a result.
pub(crate) fn run(options: &Options) -> Result<(String, bool)> {
    let experiment = Experiment::open(&options.file, &options.out)?;
    let trials = experiment.trials()?;
    if let Some(id) = &options.task {
        let trial = trials
            .iter()
            .find(|it| it.id() == *id)
            .ok_or_else(|| Error::Usage(format!("the experiment has no run {id}")))?;
        return trial.complete().map(|()| (String::new(), true));
    }
    let imported = experiment
        .definition
        .tools
        .iter()
        .filter(|it| it.kind.is_imported());
    let imported = imported
        .map(|it| results::imported(&experiment, it))
        .collect::<Result<Vec<_>>>()?;
    experiment.check(&trials)?;
    experiment.describe()?;
    trials
        .iter()
        .filter(|_| options.remeasure)
        .for_each(Trial::forget_measurement);
    match options.slurm {
        true => experiment.run_on_slurm(&trials, options)?,
        false => run_here(
            &pending(&trials)?,
            options.jobs.map_or(
                supervise::available_cores() / experiment.definition.cores,
                usize::from,
            ),
        )?,
    }

    let mut rows = [
        trials.iter().map(Row::of).collect::<Result<_>>()?,
        imported.concat(),
    ]
    .concat();
    let (tools, subjects) = (&experiment.definition.tools, &experiment.subjects);
    rows.sort_by_cached_key(|row| {
        (
            tools.iter().position(|it| it.name == row.tool),
            subjects.iter().position(|it| it.0.name == row.subject),
        )
    });
    write_atomically(
        &experiment.folder.join("results.csv"),
        results::to_csv(&rows)?,
    )?;
    experiment.list_checksums()?;
    let features: Vec<_> = subjects
        .iter()
        .map(|it| (it.0.name.as_str(), it.1.features))
        .collect();
    let mut summary = analysis::write(&rows, &features, &experiment.folder)?;
    let count = |test: fn(&Row) -> bool| rows.iter().filter(|it| test(it)).count();
    let (lost, flagged) = (
        count(|it| it.status == "lost"),
        count(|it| !it.flags.is_empty()),
    );
    summary.extend((flagged > 0).then(|| {
        format!(
            "{} may be under-measured: see tables/doubts.md",
            counted(flagged, "run")
        )
    }));
    summary.extend((lost > 0).then(|| {
        format!(
            "{} never came back: run the command again to retry",
            counted(lost, "run")
        )
    }));
    summary.push(format!(
        "Results: {}\nAnalysis: {}",
        options.out.join("results.csv").display(),
        options.out.join("analysis.md").display()
    ));
    Ok((printable(summary), lost == 0))
}

fn pending<'a>(trials: &[Trial<'a>]) -> Result<Vec<Trial<'a>>> {
    trials
        .iter()
        .filter_map(|trial| {
            trial
                .is_done()
                .map(|is_done| (!is_done).then_some(*trial))
                .transpose()
        })
        .collect()
}

fn run_here(trials: &[Trial], lanes: usize) -> Result<()> {
    let (next, done, failure) = (AtomicUsize::new(0), AtomicUsize::new(0), Mutex::new(Ok(())));
    let lane = || {
        while let Some(trial) = trials.get(next.fetch_add(1, Ordering::Relaxed)) {
            let row = trial
                .complete()
                .and_then(|()| Row::of(trial))
                .inspect_err(|_| next.store(trials.len(), Ordering::Relaxed))?;
            let coverage = row
                .branch_coverage
                .map(|it| format!(", {it:.1}% of branches"))
                .unwrap_or_default();
            eprintln!(
                "[{}/{}] {}: {}{coverage}",
                done.fetch_add(1, Ordering::Relaxed) + 1,
                trials.len(),
                row.folder,
                row.status
            );
        }
        Ok(())
    };
    std::thread::scope(|scope| {
        for _ in 0..lanes.max(1) {
            scope.spawn(|| lane().map_err(|error| *failure.lock() = Err(error)));
        }
    });
    failure.into_inner()
}

impl Experiment {
    fn open(file: &Path, out: &Path) -> Result<Self> {
        let definition = Definition::load(file)?;
        let platform = Platform::of(&definition)?;
        let marker = out.join("experiment.json");
        if record::read::<Marker>(&marker)?.is_none() {
            let is_ours =
                |it: std::fs::DirEntry| it.file_name().to_string_lossy().starts_with(".testsmith-");
            if out.exists() && !out.read_dir().is_ok_and(|it| it.flatten().all(is_ours)) {
                return Err(Error::Usage(format!(
                    "{} holds something other than an experiment\n  give --out a new or empty folder",
                    out.display()
                )));
            }
            record::write(
                &marker,
                &Marker {
                    version: env!("CARGO_PKG_VERSION").into(),
                },
            )?;
        }
        let folder = paths::canonical(out);
        let library = Library::new(folder.join("lib"));
        let _claim = trial::claim(&library.folder)?;
        workspace::make(&library.folder)?;
        let subjects = subjects::resolve(&definition, &library, &platform)?;
        let measuring_tools = match &platform {
            Platform::Jvm(jdk) => Some(MeasuringTools::gather(
                &library,
                definition.measure,
                &jdk.home,
            )?),
            Platform::Python(_) => None,
        };
        let timeout = Duration::from_secs(definition.measure.timeout_seconds);
        let workspace = Workspace {
            folder: folder.join("subjects/work"),
            cores: Vec::new(),
            memory_mb: definition.memory_mb,
            timeout,
            platform: platform.clone(),
        };
        let prepared = |subject| {
            let root = folder.join("subjects");
            match &measuring_tools {
                Some(jars) => Target::prepare(&subject, &root, jars, &workspace),
                None => Target::of_module(&subject, &root, &workspace),
            }
            .map(|it| (subject, it))
        };
        let subjects = subjects.into_iter().map(prepared).collect::<Result<_>>()?;
        Ok(Self {
            definition,
            folder,
            library,
            measuring_tools,
            platform,
            subjects,
        })
    }

    /// All trials. The tools take turns, so that a change in the machine's load affects them
    /// equally.
    fn trials(&self) -> Result<Vec<Trial<'_>>> {
        let (seeds, budgets) = (self.definition.seeds(), self.definition.budgets());
        let tools: Vec<_> = self
            .definition
            .tools
            .iter()
            .filter(|it| !it.kind.is_imported())
            .collect();
        if [seeds.len(), budgets.len(), tools.len()]
            .iter()
            .fold(self.subjects.len(), |all, it| all.saturating_mul(*it))
            > MAX_RUNS
        {
            return Err(Error::Usage(format!(
                "the experiment has over {MAX_RUNS} runs\n  split it"
            )));
        }
        let mut trials = Vec::new();
        for &seed in &seeds {
            for (subject, target) in &self.subjects {
                for &budget in &budgets {
                    let has_budget =
                        |tool: &&&Tool| self.definition.budgets_of(tool).contains(&budget);
                    trials.extend(tools.iter().filter(has_budget).map(|tool| Trial {
                        experiment: self,
                        tool,
                        subject,
                        target,
                        budget,
                        seed,
                    }));
                }
            }
        }
        Ok(trials)
    }

    /// Checks that each tool with trials left is installed. Otherwise all its runs would be
    /// recorded as crashes.
    fn check(&self, trials: &[Trial]) -> Result<()> {
        let mut checked = Vec::new();
        for trial in trials {
            if trial.generation()?.is_none() && !checked.contains(&&trial.tool.name) {
                checked.push(&trial.tool.name);
                self.path_of(trial.tool)?;
                self.platform_of(trial.tool)?;
                trial
                    .tool
                    .files
                    .iter()
                    .chain(&trial.tool.runtime)
                    .try_for_each(|it| self.definition.existing(it).map(drop))?;
            }
        }
        Ok(())
    }

    fn path_of(&self, tool: &Tool) -> Result<PathBuf> {
        match &tool.path {
            Some(path) => self.definition.existing(path),
            None => this_program(),
        }
    }

    fn platform_of(&self, tool: &Tool) -> Result<Platform> {
        tool.java_home
            .as_deref()
            .map_or(Ok(self.platform.clone()), |home| {
                Jdk::locate(Some(&self.definition.path(home)?)).map(Platform::Jvm)
            })
    }

    /// Saves a copy of the definition, named by its checksum, so that every version of it is kept.
    fn describe(&self) -> Result<()> {
        let text = &self.definition.text;
        write_atomically(
            &self
                .folder
                .join(format!("definitions/{}.toml", &library::sha256(text)[..12])),
            text,
        )
    }

    fn list_checksums(&self) -> Result<()> {
        let jars = files_in(&self.library.folder)?
            .into_iter()
            .filter(|it| it.parent() != Some(&self.library.folder));
        let line = |jar: PathBuf| {
            Ok(format!(
                "{}  {}\n",
                library::checksum(&jar)?,
                jar.strip_prefix(&self.folder).unwrap_or(&jar).display()
            ))
        };
        write_atomically(
            &self.folder.join("SHA256SUMS"),
            jars.map(line).collect::<Result<String>>()?,
        )
    }

    fn run_on_slurm(&self, trials: &[Trial], options: &Options) -> Result<()> {
        let definition = &self.definition;
        // javac, each run of the suite, two more for coverage and for a fault, and PIT with its own javac.
        let steps = definition.measure.runs as u64 + 5;
        let longest = definition
            .budgets()
            .into_iter()
            .map(|it| definition.timeout(it))
            .max();
        let array = slurm::Array {
            environment: Vec::new(),
            folder: self.folder.join("slurm"),
            cores: definition.cores,
            memory_mb: Some(definition.memory_mb),
            time: longest.map(|longest| {
                longest.saturating_add(Duration::from_secs(
                    steps * definition.measure.timeout_seconds,
                ))
            }),
            extra: &options.sbatch_args,
        };
        let file = paths::absolute(&options.file);
        let (program, file, out) = (text(&this_program()?), text(&file), text(&self.folder));
        let command = |trial: &Trial| {
            workspace::words([
                &program,
                "experiment",
                &file,
                "--out",
                &out,
                "--task",
                &trial.id(),
            ])
        };
        array
            .run(&|| Ok(pending(trials)?.iter().map(command).collect()))
            .map(drop)
    }
}
