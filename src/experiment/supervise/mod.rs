//! Runs a program with limited cores, memory and time, and measures what it used.
//!
//! A copy of this binary supervises the program, so that the limits apply to every process that the
//! program starts, and none of them outlives the experiment.

mod cores;
#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "linux")]
mod namespaces;
#[cfg(not(target_os = "linux"))]
mod portable;

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitCode, Stdio};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

pub(super) use self::cores::{CoreClaim, available_cores};
#[cfg(target_os = "linux")]
use self::linux as system;
#[cfg(not(target_os = "linux"))]
use self::portable as system;
use crate::{Error, Result};

pub(crate) const SUPERVISOR_COMMAND: &str = "__supervise";
const POLL: Duration = Duration::from_millis(20);
const POLLS_PER_WEIGHING: u32 = 12;

/// What programs need in order to start, beyond the variables that a task sets itself.
const HARMLESS_VARIABLES: [&str; 8] = [
    "HOME",
    "LD_LIBRARY_PATH",
    "PYTHONPATH",
    "SYSTEMROOT",
    "COMSPEC",
    "PATHEXT",
    "TEMP",
    "TMP",
];

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Task {
    /// The program, then its arguments.
    pub words: Vec<String>,
    pub folder: PathBuf,
    pub environment: Vec<(String, String)>,
    pub cores: Vec<usize>,
    pub memory_mb: u64,
    pub timeout: Duration,
    /// It may write only in its folder.
    pub is_confined: bool,
    pub has_network: bool,
    /// Its JVMs may attach agents to each other.
    pub may_attach: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Usage {
    pub ending: Ending,
    pub wall_seconds: f64,
    pub cpu_seconds: f64,
    pub peak_mb: u64,
    /// The layers of the sandbox that were in force.
    pub sandbox: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Ending {
    #[default]
    Finished,
    Failed(String),
    TimedOut,
    OutOfMemory,
}

/// A task under way.
pub(super) struct Running {
    pub child: Child,
    files: Files,
}

/// The files through which a supervisor is controlled. They are outside the task's folder, so the
/// task cannot write to them.
struct Files(PathBuf);

impl Files {
    fn task(&self) -> PathBuf {
        self.0.with_extension("task")
    }

    fn usage(&self) -> PathBuf {
        self.0.with_extension("usage")
    }
}

impl std::fmt::Display for Ending {
    fn fmt(&self, to: &mut std::fmt::Formatter) -> std::fmt::Result {
        to.write_str(match self {
            Self::Finished => "finished",
            Self::Failed(why) => why,
            Self::TimedOut => "timed out",
            Self::OutOfMemory => "ran out of memory",
        })
    }
}

impl Task {
    /// Runs the task to its end, and appends its output to a log.
    pub fn run(&self, log: &Path) -> Result<Usage> {
        self.start(log, false)?.wait()
    }

    /// With `uses_pipes`, its standard input and output are pipes.
    pub fn start(&self, log: &Path, uses_pipes: bool) -> Result<Running> {
        let files = Files(self.folder.clone());
        let start = || {
            let log = File::options().create(true).append(true).open(log)?;
            std::fs::write(
                files.task(),
                serde_json::to_vec(&(std::process::id(), self))?,
            )?;
            let mut command = Command::new(std::env::current_exe()?);
            command
                .arg(SUPERVISOR_COMMAND)
                .arg(&self.folder)
                .stderr(log.try_clone()?);
            match uses_pipes {
                true => command.stdin(Stdio::piped()).stdout(Stdio::piped()),
                false => command.stdin(Stdio::null()).stdout(log),
            };
            // Ctrl-C must not end the supervisor before it has cleaned up.
            #[cfg(unix)]
            std::os::unix::process::CommandExt::process_group(&mut command, 0);
            crate::spawn::start(&mut command)
        };
        let child = start().map_err(Error::cannot("start a run in", &self.folder))?;
        Ok(Running { child, files })
    }
}

impl Running {
    /// Ends the task as one that has finished.
    pub fn finish_early(&self) {
        drop(File::create(self.files.task()));
    }

    pub fn wait(mut self) -> Result<Usage> {
        let status = self
            .child
            .wait()
            .map_err(|it| Error::Failed(format!("cannot wait for a run: {it}")))?;
        let usage = std::fs::read(self.files.usage())
            .ok()
            .and_then(|it| serde_json::from_slice(&it).ok());
        [self.files.task(), self.files.usage()]
            .iter()
            .for_each(|it| drop(std::fs::remove_file(it)));
        // A supervisor's failure is an error of ours, and must not be recorded as the tool's
        // result.
        usage.ok_or_else(|| {
            Error::Failed(format!(
                "a run was ended from outside ({status})\n  run the experiment again to resume"
            ))
        })
    }
}

/// The supervisor's `main`.
pub(crate) fn serve() -> ExitCode {
    let files = Files(std::env::args_os().nth(2).unwrap_or_default().into());
    let work = || -> std::io::Result<()> {
        let (parent, task): (u32, Task) = serde_json::from_slice(&std::fs::read(files.task())?)?;
        // Both are opened now, since the sandbox may hide later changes to their folder.
        let (order, answer) = (File::open(files.task())?, File::create(files.usage())?);
        let sandbox = system::enter(&task);
        let usage = watch(&task, &|| {
            !system::is_child_of(parent) || order.metadata().is_ok_and(|it| it.len() == 0)
        });
        Ok(serde_json::to_writer(answer, &Usage { sandbox, ..usage })?)
    };
    work().map_or_else(
        |error| {
            eprintln!("error: cannot supervise: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn watch(task: &Task, is_dismissed: &dyn Fn() -> bool) -> Usage {
    let (started, mut usage) = (Instant::now(), Usage::default());
    let mut command = Command::new(task.words.first().map_or("", String::as_str));
    // A tool may copy what its subject reads into a suite, and an experiment's folder gets published.
    // Only one that was given the network keeps the user's variables, for its keys and proxies.
    if task.is_confined && !task.has_network {
        let harmless = HARMLESS_VARIABLES
            .iter()
            .filter_map(|name| Some((name, std::env::var_os(name)?)));
        command.env_clear().envs(harmless);
    }
    command
        .args(task.words.iter().skip(1))
        .current_dir(&task.folder)
        .envs(task.environment.clone());
    for name in ["JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS"]
        .iter()
        .chain(["LLM_API_KEY"].iter().filter(|_| task.is_confined))
    {
        command.env_remove(name);
    }
    let mut child = match command.spawn() {
        Ok(child) => child,
        Err(error) => {
            return Usage {
                ending: Ending::Failed(format!("could not start: {error}")),
                ..usage
            };
        }
    };
    system::close_pipes();
    for poll in 0.. {
        if poll % POLLS_PER_WEIGHING == 0 {
            usage.peak_mb = usage.peak_mb.max(system::memory_mb());
        }
        usage.ending = match child.try_wait() {
            Ok(Some(status)) if status.success() => Ending::Finished,
            Ok(Some(status)) => Ending::Failed(status.to_string()),
            Err(error) => Ending::Failed(error.to_string()),
            _ if is_dismissed() => Ending::Finished,
            _ if started.elapsed() > task.timeout => Ending::TimedOut,
            _ if usage.peak_mb > task.memory_mb => Ending::OutOfMemory,
            _ => {
                std::thread::sleep(POLL);
                continue;
            }
        };
        break;
    }
    usage.wall_seconds = started.elapsed().as_secs_f64();
    drop(child.kill().and_then(|()| child.wait()));
    Usage {
        cpu_seconds: system::end_all(),
        ..usage
    }
}
