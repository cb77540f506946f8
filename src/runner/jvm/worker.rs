//! The controller's handle on one worker process.

use std::collections::BTreeMap;
use std::io::{self, BufReader};
use std::path::{Path, PathBuf};
use std::process::{ChildStdin, ChildStdout, Command, Stdio};
use std::sync::Arc;
use std::time::Duration;
use std::{env, fs};

use super::channel::{self, FrameKind, Setup};
use super::{Situation, embedded, options};
use crate::error::{Error, Result};
use crate::project::build::JavaOptions;
use crate::project::{Jdk, Kotlin};
use crate::runner::Cutoff;
use crate::runner::sandbox::log::Log;
use crate::runner::sandbox::marker::{Marker, Slot};
use crate::runner::sandbox::scratch::{Scratch, WorkerFolder};
use crate::runner::sandbox::watchdog::Watchdog;

const START_PATIENCE: Duration = Duration::from_secs(60);

/// All that a worker gets of the user's environment: what the system needs to start a JVM and to
/// name files. The subject does not see even these.
const PASSED_VARIABLES: [&str; 7] = [
    "LANG",
    "LC_ALL",
    "LC_CTYPE",
    "LD_LIBRARY_PATH",
    "DYLD_LIBRARY_PATH",
    "SystemRoot",
    "windir",
];

/// How to start a worker.
#[derive(Clone, Debug)]
pub(crate) struct Launch {
    /// The testsmith binary.
    pub program: PathBuf,
    pub jdk: Jdk,
    pub class_path: Vec<PathBuf>,
    /// The user's options, which come last and so win.
    pub jvm_args: Vec<String>,
    /// The variables that the build's own files set for tests.
    pub environment: BTreeMap<String, String>,
    pub situation: Arc<Situation>,
    pub kernel_sandbox: bool,
    pub java: JavaOptions,
    pub kotlin: Option<Kotlin>,
    pub cutoff: Cutoff,
}

pub(crate) type Reply = std::result::Result<Vec<u8>, Loss>;

/// The worker died, or hung and was killed. It must be replaced.
#[derive(Debug)]
pub(crate) struct Loss {
    /// What the agent last marked during this call, or -1.
    pub test: i32,
    pub statement: i32,
    log: String,
}

impl From<Loss> for Error {
    fn from(loss: Loss) -> Self {
        let message = format!("a worker ended or hung outside any test\n{}", loss.log);
        Self::Failed(message.trim_end().into())
    }
}

/// A process with a JVM in it. Dropping it kills the process and removes its folder.
pub(crate) struct Worker {
    // Dropped in this order: the process must end before its folder goes.
    watchdog: Watchdog,
    requests: ChildStdin,
    answers: BufReader<ChildStdout>,
    log: Log,
    marker: Arc<Marker>,
    _scratch: Scratch,
    is_ready: bool,
}

impl Worker {
    /// Starts the process. The first call waits for its JVM.
    pub(crate) fn start(launch: &Launch) -> Result<Self> {
        let jars = embedded::folder()?;
        let scratch = Scratch::create().map_err(|error| {
            Error::Usage(format!(
                "cannot make a scratch folder in {}: {error}\n  \
                 set TMPDIR to a local folder that you can write to",
                env::temp_dir().display()
            ))
        })?;
        Self::spawn(launch, &jars, scratch).map_err(|error| {
            Error::Failed(format!(
                "cannot start {} as a worker: {error}\n  \
                 check that it is still there, or try fewer --jobs",
                launch.program.display()
            ))
        })
    }

    /// Has the agent serve `request`. The worker is killed if its heartbeat stops for `patience`.
    pub(crate) fn call(&mut self, request: &[u8], patience: Duration) -> Result<Reply> {
        if !self.is_ready {
            self.await_jvm()?;
        }
        self.marker.set(Slot::Test, -1);
        self.marker.set(Slot::Statement, -1);
        let mut answer = Vec::new();
        self.watchdog.arm(patience);
        let kind = channel::send(&mut self.requests, FrameKind::Data, request)
            .and_then(|()| channel::receive(&mut self.answers, &mut answer));
        match (kind, self.watchdog.disarm()) {
            (Ok(FrameKind::Data), false) => Ok(Ok(answer)),
            (Ok(FrameKind::Fault), false) => Err(agent_fault(&answer)),
            _ => {
                let status = self.watchdog.kill();
                Ok(Err(Loss {
                    test: self.marker.get(Slot::Test),
                    statement: self.marker.get(Slot::Statement),
                    log: format!("{}\n({status})", self.log.text())
                        .trim_start()
                        .to_owned(),
                }))
            }
        }
    }

    pub(super) fn time_starved(&self) -> Duration {
        self.watchdog.time_starved(&self.marker)
    }

    fn spawn(launch: &Launch, jars: &Path, scratch: Scratch) -> io::Result<Self> {
        let setup = Setup {
            libjvm: launch.jdk.libjvm.clone(),
            options: options::for_worker(launch, jars, scratch.layout()),
            kernel_sandbox: launch.kernel_sandbox,
        };
        fs::write(scratch.layout().setup(), serde_json::to_vec(&setup)?)?;
        let marker = Arc::new(Marker::map(&scratch.layout().open_marker()?)?);

        let mut child = crate::spawn::start(&mut command(launch, scratch.layout()))?;
        let pipes = (child.stdin.take(), child.stdout.take(), child.stderr.take());
        let watchdog = Watchdog::start(child, Arc::clone(&marker), launch.cutoff.clone())?;
        let (Some(requests), Some(answers), Some(log)) = pipes else {
            return Err(io::ErrorKind::BrokenPipe.into());
        };
        Ok(Self {
            watchdog,
            requests,
            answers: BufReader::with_capacity(1 << 16, answers),
            log: Log::follow(log)?,
            marker,
            _scratch: scratch,
            is_ready: false,
        })
    }

    fn await_jvm(&mut self) -> Result<()> {
        let mut message = Vec::new();
        self.watchdog.arm(START_PATIENCE);
        let kind = channel::receive(&mut self.answers, &mut message);
        match (kind, self.watchdog.disarm()) {
            (Ok(FrameKind::Ready), false) => {
                self.is_ready = true;
                Ok(())
            }
            (Ok(FrameKind::Fault), false) => Err(agent_fault(&message)),
            (_, true) => Err(Error::Failed(format!(
                "the JVM did not start within {} s\n  check --jvm-arg, or try fewer --jobs",
                START_PATIENCE.as_secs()
            ))),
            (_, false) => {
                let status = self.watchdog.kill();
                let log = self.log.text();
                let cause = if log.is_empty() {
                    status.to_string()
                } else {
                    log.replace('\n', "\n  ")
                };
                Err(Error::Usage(format!(
                    "the JVM could not start: {cause}\n  check --jvm-arg and --java-home"
                )))
            }
        }
    }
}

fn command(launch: &Launch, layout: &WorkerFolder) -> Command {
    let mut command = Command::new(&launch.program);
    command.arg(channel::WORKER_COMMAND).arg(&layout.0);
    command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let passed = PASSED_VARIABLES.map(|name| Some((name, env::var_os(name)?)));
    command.env_clear().envs(passed.into_iter().flatten());
    // In a group of its own, a worker survives Ctrl-C and can finish the suite.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    #[cfg(windows)]
    {
        const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
        std::os::windows::process::CommandExt::creation_flags(
            &mut command,
            CREATE_NEW_PROCESS_GROUP,
        );
        // jvm.dll needs the libraries in the folder above its own.
        let libraries = launch.jdk.libjvm.ancestors().nth(2).map(Path::to_path_buf);
        let path = env::var_os("PATH").unwrap_or_default();
        if let Ok(path) = env::join_paths(libraries.into_iter().chain(env::split_paths(&path))) {
            command.env("PATH", path);
        }
    }
    command
}

fn agent_fault(trace: &[u8]) -> Error {
    Error::Failed(format!(
        "the Java agent failed: {}\n  this is a fault in testsmith; please report it",
        String::from_utf8_lossy(trace).trim_end()
    ))
}

#[cfg(test)]
mod tests;
