//! Z3 in a process of its own, so that a crash or a hang costs only the solving.
//!
//! A request is one line: a limit and a script. The reply is one line of JSON, with the output or
//! with the reason why Z3 cannot be used.

use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitCode, Stdio};
use std::time::{Duration, Instant};
use std::{env, thread};

use crossbeam_channel::{Receiver, RecvTimeoutError, unbounded};
use tempfile::TempDir;

use super::z3::{self, Z3};
use crate::{paths, spawn};

/// The first argument that makes this program a solver. It is not for users.
pub(crate) const SOLVER_COMMAND: &str = "__solver";
/// Z3 stops at its limit. If it misses that, it is ended after this time and 20 times the usual.
const PATIENCE: Duration = Duration::from_secs(3);
const PATIENCE_PER_RESOURCE: Duration = Duration::from_micros(4);
/// Z3 recurses over terms.
const STACK_SIZE: usize = 256 << 20;

type Reply = Result<String, String>;

#[derive(Debug, PartialEq)]
pub(crate) enum Failure {
    /// The search's time ended first.
    Deadline,
    /// The process crashed or hung. The next script gets a new one.
    Lost,
    /// Z3 cannot run here, for this reason.
    Unavailable(String),
}

/// It starts with the first script, and ends when it is dropped.
#[derive(Default)]
pub(crate) struct Process {
    running: Option<Running>,
    /// Holds the library if the user has no cache folder to write to.
    temporary: Option<TempDir>,
}

struct Running {
    child: Child,
    replies: Receiver<String>,
}

impl Drop for Running {
    fn drop(&mut self) {
        drop(self.child.kill().and_then(|()| self.child.wait()));
    }
}

impl Process {
    pub fn run(
        &mut self,
        script: &str,
        limit: u64,
        deadline: Option<Instant>,
    ) -> Result<String, Failure> {
        let mut running = match self.running.take() {
            Some(running) => running,
            None => self
                .start()
                .map_err(|error| Failure::Unavailable(error.to_string()))?,
        };
        let reply = running.ask(script, limit, deadline)?;
        self.running = Some(running);
        reply.map_err(Failure::Unavailable)
    }

    fn start(&mut self) -> io::Result<Running> {
        let mut command = Command::new(paths::this_program().map_err(io::Error::other)?);
        Running::start(command.arg(SOLVER_COMMAND).arg(self.library()?))
    }

    fn library(&mut self) -> io::Result<PathBuf> {
        let cached = dirs::cache_dir().map(|cache| z3::unpack(&cache.join("testsmith")));
        match cached {
            Some(Ok(library)) => Ok(library),
            _ => z3::unpack(self.temporary.insert(TempDir::new()?).path()),
        }
    }
}

impl Running {
    fn start(command: &mut Command) -> io::Result<Self> {
        let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped());
        let (sender, replies) = unbounded();
        let child = spawn::start(piped.stderr(Stdio::null()))?;
        let mut running = Self { child, replies };
        let output = running
            .child
            .stdout
            .take()
            .ok_or(io::ErrorKind::BrokenPipe)?;
        let mut lines = BufReader::new(output).lines().map_while(Result::ok);
        thread::Builder::new().spawn(move || lines.try_for_each(|line| sender.send(line)))?;
        Ok(running)
    }

    fn ask(
        &mut self,
        script: &str,
        limit: u64,
        deadline: Option<Instant>,
    ) -> Result<Reply, Failure> {
        let input = self.child.stdin.as_mut().ok_or(Failure::Lost)?;
        writeln!(input, "{limit} {script}").map_err(|_| Failure::Lost)?;
        let backstop = Instant::now() + PATIENCE + PATIENCE_PER_RESOURCE * limit as u32;
        let end = deadline.map_or(backstop, |it| it.min(backstop));
        match self.replies.recv_deadline(end) {
            Ok(line) => serde_json::from_str(&line).map_err(|_| Failure::Lost),
            Err(RecvTimeoutError::Timeout) if end < backstop => Err(Failure::Deadline),
            Err(_) => Err(Failure::Lost),
        }
    }
}

/// Runs this process as a solver, with the library that its second argument names.
pub(crate) fn serve() -> ExitCode {
    let Some(library) = env::args_os().nth(2) else {
        eprintln!("error: testsmith starts its solver itself\n  see testsmith --help");
        return ExitCode::from(2);
    };
    let serving = thread::Builder::new()
        .stack_size(STACK_SIZE)
        .spawn(move || answer_requests(Path::new(&library)));
    match serving.map(|thread| thread.join()) {
        Ok(Ok(Ok(()))) => ExitCode::SUCCESS,
        _ => ExitCode::FAILURE,
    }
}

fn answer_requests(library: &Path) -> io::Result<()> {
    let z3 = Z3::load(library);
    for request in io::stdin().lines() {
        let request = request?;
        let (limit, script) = request.split_once(' ').unwrap_or_default();
        let reply: Reply = match &z3 {
            Ok(z3) => Ok(z3.run(script, limit.parse().map_err(io::Error::other)?)),
            Err(error) => Err(error.to_string()),
        };
        writeln!(io::stdout(), "{}", serde_json::to_string(&reply)?)?;
    }
    Ok(())
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn shell(script: &str) -> Running {
        Running::start(Command::new("sh").args(["-c", script])).unwrap()
    }

    #[test]
    fn a_solver_that_dies_is_lost() {
        assert_eq!(
            shell("read line; exit 1").ask("", 1, None),
            Err(Failure::Lost)
        );
    }

    #[test]
    fn a_solver_is_not_waited_for_past_the_deadline() {
        let deadline = Instant::now() + Duration::from_millis(50);

        assert_eq!(
            shell("read one; read two").ask("", 1, Some(deadline)),
            Err(Failure::Deadline)
        );
    }
}
