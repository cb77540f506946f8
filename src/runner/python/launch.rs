//! How the user's interpreter is started as a worker.

use std::path::PathBuf;
use std::process::Command;

use crate::Result;
use crate::project::python::{Interpreter, agent};
use crate::runner::Cutoff;
use crate::runner::sandbox::scratch::WorkerFolder;
use crate::runner::workers::{Program, bare_command};

/// The first argument that makes the binary confine itself and become an interpreter. Then come
/// the worker's folder and the interpreter's command line.
#[cfg(target_os = "linux")]
pub(crate) const WORKER_COMMAND: &str = "__python";

#[derive(Clone)]
pub(crate) struct Launch {
    pub interpreter: Interpreter,
    /// The folders that the project's own packages are imported from.
    pub roots: Vec<PathBuf>,
    pub packages: Vec<String>,
    #[cfg_attr(not(target_os = "linux"), allow(dead_code))]
    pub kernel_sandbox: bool,
    pub cutoff: Cutoff,
    /// The hash seed, and the world in which the subject is imported. The search has 0.
    pub number: u16,
    pub surroundings: Surroundings,
    pub runs_pytest: bool,
}

/// The variables and the files that importing finds.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Surroundings {
    Empty,
    /// Every variable has a made-up value.
    MadeUp,
    /// The user's own. Nothing but pass or fail comes back from such a worker.
    Real,
}

impl Launch {
    /// The same, for a process that differs in all that a process keeps for its life.
    pub fn numbered(&self, number: u16, surroundings: Surroundings) -> Self {
        Self {
            number,
            surroundings,
            ..self.clone()
        }
    }

    #[cfg(target_os = "linux")]
    fn interpreter(&self, layout: &WorkerFolder) -> Result<Command> {
        if !self.kernel_sandbox {
            return Ok(bare_command(&self.interpreter.executable));
        }
        let mut command = bare_command(&crate::paths::this_program()?);
        command
            .arg(WORKER_COMMAND)
            .arg(&layout.0)
            .arg(&self.interpreter.executable);
        Ok(command)
    }

    #[cfg(not(target_os = "linux"))]
    fn interpreter(&self, _: &WorkerFolder) -> Result<Command> {
        Ok(bare_command(&self.interpreter.executable))
    }
}

impl Program for Launch {
    fn command(&self, layout: &WorkerFolder) -> Result<Command> {
        let mut command = self.interpreter(layout)?;
        command
            .arg("-B")
            .arg(agent::main()?)
            .arg("serve")
            .arg(&layout.0);
        // Every third process has ASCII as its default encoding.
        let (locale, uses_utf8) = match self.number % 3 {
            2 => ("C", "0"),
            _ => ("C.UTF-8", "1"),
        };
        command
            .current_dir(layout.cwd())
            .env("PYTHONHASHSEED", self.number.to_string())
            .envs([("LC_ALL", locale), ("PYTHONUTF8", uses_utf8)]);
        Ok(command)
    }

    fn cutoff(&self) -> &Cutoff {
        &self.cutoff
    }

    fn names(&self) -> (&'static str, &'static str) {
        ("Python", "--python")
    }
}

/// Puts this process into the kernel's sandbox, and replaces it by the interpreter.
#[cfg(target_os = "linux")]
pub(crate) fn serve() -> std::process::ExitCode {
    use std::ffi::CString;
    use std::os::unix::ffi::OsStringExt;

    use crate::runner::sandbox::{forbid_core_dumps, kernel};

    let mut words = std::env::args_os().skip(2);
    let layout = WorkerFolder(words.next().unwrap_or_default().into());
    let words: Vec<_> = words.flat_map(|it| CString::new(it.into_vec())).collect();
    let Some(program) = words.first() else {
        eprintln!("error: testsmith starts its workers itself\n  see testsmith --help");
        return 2.into();
    };
    let pointers: Vec<_> = words
        .iter()
        .map(|it| it.as_ptr())
        .chain([std::ptr::null()])
        .collect();
    forbid_core_dumps();
    kernel::confine(&[&layout.scratch(), &layout.marker()], Some(program));
    // SAFETY: the strings and the list, which ends in null, outlive the calls.
    unsafe {
        // A worker that hangs in C would not notice that the controller has died.
        libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
        libc::execv(program.as_ptr(), pointers.as_ptr());
    }
    eprintln!("{}", std::io::Error::last_os_error());
    1.into()
}
