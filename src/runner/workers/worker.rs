//! The controller's handle on one worker process.

use std::collections::BTreeMap;
use std::env;
use std::io::{self, BufReader};
use std::path::Path;
use std::process::{ChildStdin, ChildStdout, Command, Stdio};
use std::sync::Arc;
use std::time::Duration;

use super::channel::{self, FrameKind};
use crate::error::{Error, Result};
use crate::runner::Cutoff;
use crate::runner::sandbox::log::Log;
use crate::runner::sandbox::marker::{Marker, Slot};
use crate::runner::sandbox::scratch::{Scratch, WorkerFolder};
use crate::runner::sandbox::watchdog::Watchdog;

const START_PATIENCE: Duration = Duration::from_secs(60);

/// All that a worker gets of the user's environment: what the system needs to start it and to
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

/// Ours alone, so no build would have them.
const OWN_VARIABLES: [&str; 2] = ["LLM_API_KEY", "LLM_BASE_URL"];

/// How to start the workers of one language.
pub(in crate::runner) trait Program: Send + Sync {
    /// Prepares a worker's folder, and gives the command that starts the worker there.
    fn command(&self, layout: &WorkerFolder) -> Result<Command>;

    fn cutoff(&self) -> &Cutoff;

    /// What a message calls the runtime, and the flags that choose it.
    fn names(&self) -> (&'static str, &'static str);
}

pub(crate) type Reply = std::result::Result<Vec<u8>, Loss>;

/// The worker died, or hung and was killed. It must be replaced.
#[derive(Debug)]
pub(crate) struct Loss {
    /// What the agent last marked during this call, or -1.
    pub test: i32,
    pub statement: i32,
    pub(in crate::runner) log: String,
}

impl From<Loss> for Error {
    fn from(loss: Loss) -> Self {
        let message = format!("a worker ended or hung outside any test\n{}", loss.log);
        Self::Failed(message.trim_end().into())
    }
}

/// A process with an agent in it. Dropping it kills the process and removes its folder.
pub(crate) struct Worker {
    // Dropped in this order: the process must end before its folder goes.
    pub(in crate::runner) watchdog: Watchdog,
    pub(in crate::runner) requests: ChildStdin,
    pub(in crate::runner) answers: BufReader<ChildStdout>,
    log: Log,
    pub(in crate::runner) marker: Arc<Marker>,
    pub(in crate::runner) _scratch: Scratch,
    is_ready: bool,
    names: (&'static str, &'static str),
}

impl Worker {
    /// Starts the process. The first call waits for its agent.
    pub(in crate::runner) fn start(program: &dyn Program) -> Result<Self> {
        let scratch = Scratch::create().map_err(|error| {
            Error::Usage(format!(
                "cannot make a scratch folder in {}: {error}\n  \
                 set TMPDIR to a local folder that you can write to",
                env::temp_dir().display()
            ))
        })?;
        let mut command = program.command(scratch.layout())?;
        Self::spawn(program, &mut command, scratch).map_err(|error| {
            Error::Failed(format!(
                "cannot start {} as a worker: {error}\n  \
                 check that it is still there, or try fewer --jobs",
                command.get_program().display()
            ))
        })
    }

    /// Has the agent serve `request`. The worker is killed if its heartbeat stops for `patience`.
    pub(crate) fn call(&mut self, request: &[u8], patience: Duration) -> Result<Reply> {
        if !self.is_ready {
            self.await_agent()?;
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

    fn spawn(program: &dyn Program, command: &mut Command, scratch: Scratch) -> io::Result<Self> {
        let marker = Arc::new(Marker::map(&scratch.layout().open_marker()?)?);

        let mut child = crate::spawn::start(command)?;
        let pipes = (child.stdin.take(), child.stdout.take(), child.stderr.take());
        let watchdog = Watchdog::start(child, Arc::clone(&marker), program.cutoff().clone())?;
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
            names: program.names(),
        })
    }

    fn await_agent(&mut self) -> Result<()> {
        let (mut message, (runtime, flags)) = (Vec::new(), self.names);
        self.watchdog.arm(START_PATIENCE);
        let kind = channel::receive(&mut self.answers, &mut message);
        match (kind, self.watchdog.disarm()) {
            (Ok(FrameKind::Ready), false) => {
                self.is_ready = true;
                Ok(())
            }
            (Ok(FrameKind::Fault), false) => Err(agent_fault(&message)),
            (_, true) => Err(Error::Failed(format!(
                "{runtime} did not start within {} s\n  check {flags}, or try fewer --jobs",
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
                    "{runtime} could not start: {cause}\n  check {flags}"
                )))
            }
        }
    }
}

/// A command with pipes, and with next to nothing of the user's environment.
pub(in crate::runner) fn bare_command(program: &Path) -> Command {
    let mut command = Command::new(program);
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
    }
    command
}

/// The variables that a written test will run with. They may hold secrets.
pub(in crate::runner) fn users_variables() -> BTreeMap<String, String> {
    env::vars_os()
        .filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()))
        .filter(|(name, _)| !OWN_VARIABLES.contains(&name.as_str()))
        .collect()
}

fn agent_fault(trace: &[u8]) -> Error {
    Error::Failed(format!(
        "the agent failed: {}\n  this is a fault in testsmith; please report it",
        String::from_utf8_lossy(trace).trim_end()
    ))
}
