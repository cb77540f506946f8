//! How a worker with a JVM in it is started.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;
use std::{fs, io};

use serde::{Deserialize, Serialize};

use super::{Situation, embedded, options};
use crate::project::build::JavaOptions;
use crate::project::{Jdk, Kotlin};
use crate::runner::Cutoff;
use crate::runner::sandbox::scratch::WorkerFolder;
use crate::runner::workers::{Program, bare_command};
use crate::{Error, Result};

/// The first argument that makes the binary a worker. The second is its folder.
pub(crate) const WORKER_COMMAND: &str = "__worker";

/// All that a worker needs in order to start its JVM.
#[derive(Serialize, Deserialize)]
pub(super) struct Setup {
    pub libjvm: PathBuf,
    pub options: Vec<String>,
    pub kernel_sandbox: bool,
}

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

impl Program for Launch {
    fn command(&self, layout: &WorkerFolder) -> Result<Command> {
        let setup = Setup {
            libjvm: self.jdk.libjvm.clone(),
            options: options::for_worker(self, &embedded::folder()?, layout),
            kernel_sandbox: self.kernel_sandbox,
        };
        let json = serde_json::to_vec(&setup).map_err(io::Error::from);
        json.and_then(|json| fs::write(layout.setup(), json))
            .map_err(Error::cannot("write", &layout.setup()))?;
        let mut command = bare_command(&self.program);
        command.arg(WORKER_COMMAND).arg(&layout.0);
        #[cfg(windows)]
        {
            use std::env;
            // jvm.dll needs the libraries in the folder above its own.
            let libraries = self.jdk.libjvm.ancestors().nth(2).map(PathBuf::from);
            let path = env::var_os("PATH").unwrap_or_default();
            if let Ok(path) = env::join_paths(libraries.into_iter().chain(env::split_paths(&path)))
            {
                command.env("PATH", path);
            }
        }
        Ok(command)
    }

    fn cutoff(&self) -> &Cutoff {
        &self.cutoff
    }

    fn names(&self) -> (&'static str, &'static str) {
        ("the JVM", "--jvm-arg and --java-home")
    }
}

#[cfg(test)]
mod tests;
