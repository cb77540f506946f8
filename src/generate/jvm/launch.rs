//! How the JVMs of a module's workers are started.

use std::cell::OnceCell;
use std::path::Path;
use std::sync::Arc;

use crate::Result;
use crate::plan::Job;
use crate::project::Jdk;
use crate::report::ModuleSettings;
use crate::runner::Cutoff;
use crate::runner::jvm::{Launch, Pool, Situation};

/// On Linux, a process's name for its working folder, which for a worker is scratch space.
const WORKING_FOLDER: &str = "/proc/self/cwd";

/// What a worker is for.
pub(crate) enum Role {
    Search,
    Check,
}

impl Role {
    pub(super) fn launch_for(self, job: &Job, cutoff: &Cutoff) -> Result<Launch> {
        Ok(Launch {
            cutoff: cutoff.clone(),
            ..self.launch(&job.module, job.runtime.jdk()?, job.kernel_sandbox)?
        })
    }

    pub fn launch(
        self,
        module: &ModuleSettings,
        jdk: &Jdk,
        kernel_sandbox: bool,
    ) -> Result<Launch> {
        let mut own = Vec::new();
        if matches!(self, Self::Search) {
            // Every identity hash is 1, so that none depends on what the worker did before.
            own.extend(["-XX:+UnlockExperimentalVMOptions", "-XX:hashCode=2"].map(String::from));
            // The subject sees the names of its files, so every worker's folder must have the same.
            if cfg!(target_os = "linux") && Path::new(WORKING_FOLDER).is_dir() {
                own.push(format!("-Djava.io.tmpdir={WORKING_FOLDER}"));
            }
        } else {
            // The check loads the same classes once for each test, and the search has verified them.
            own.extend(
                [
                    "-XX:+UnlockDiagnosticVMOptions",
                    "-XX:-BytecodeVerificationRemote",
                ]
                .map(String::from),
            );
        }
        if matches!(self, Self::Check) && jdk.version >= 17 {
            // Most of javac and JUnit runs only briefly, so inlining it costs more than it gains.
            own.extend(["-XX:C1MaxInlineSize=12", "-XX:C1MaxInlineLevel=3"].map(String::from));
        }
        Ok(Launch {
            program: crate::paths::this_program()?,
            environment: module.environment.clone(),
            situation: Arc::new(situation(module)),
            jdk: jdk.clone(),
            class_path: module.class_path.clone(),
            jvm_args: [own, module.worker_jvm_args()].concat(),
            kernel_sandbox,
            java: module.java.clone(),
            kotlin: module.kotlin.clone(),
            cutoff: Cutoff::default(),
        })
    }
}

/// Without a build, tests are taken to run in the current folder.
fn situation(module: &ModuleSettings) -> Situation {
    let Some(build) = &module.build else {
        let folder = std::env::current_dir().unwrap_or_default();
        return Situation::new(&folder, module.environment.iter(), &[]);
    };
    let variables = module.environment.iter().chain(&build.private_environment);
    Situation::new(&build.working_folder, variables, &build.private_jvm_args)
}

/// A pool that starts when it is first needed.
pub(super) struct LazyPool {
    launch: Launch,
    workers: usize,
    pool: OnceCell<Pool>,
}

impl LazyPool {
    pub fn new(launch: Launch, workers: usize) -> Self {
        Self {
            launch,
            workers,
            pool: OnceCell::new(),
        }
    }

    pub fn get(&self) -> Result<&Pool> {
        if let Some(pool) = self.pool.get() {
            return Ok(pool);
        }
        let pool = Pool::start(&self.launch, self.workers)?;
        Ok(self.pool.get_or_init(|| pool))
    }

    pub fn get_mut(&mut self) -> Result<&mut Pool> {
        self.get()?;
        Ok(self.pool.get_mut().expect("the pool has just been started"))
    }

    pub fn stop(&mut self) {
        self.pool.take();
    }
}
