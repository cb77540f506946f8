//! The runs that the page asks for, one at a time.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::thread::JoinHandle;
use std::time::SystemTime;

use parking_lot::Mutex;
use serde::Serialize;

use super::request::{Request, Understood, understand};
use crate::generate::proposal::{Proposal, Standing, Watch};
use crate::plan::{Inventory, Planner};
use crate::project::text::files_in;
use crate::source::STACK_BYTES;
use crate::{Error, Result};

pub(super) struct Runs {
    planner: Arc<Planner>,
    has_model: bool,
    /// The project's classes, and the times of its files when they were listed.
    inventory: Mutex<Option<(Inventory, FileTimes)>>,
    latest: Mutex<Latest>,
}

type FileTimes = Vec<(PathBuf, Option<SystemTime>)>;

#[derive(Default)]
struct Latest {
    running: Option<(Arc<Watch>, JoinHandle<Result<()>>)>,
    error: Option<String>,
}

#[derive(Serialize)]
pub(super) struct Progress {
    /// None unless a run is going on.
    standing: Option<Standing>,
    error: Option<String>,
}

fn file_times(inventory: &Inventory) -> FileTimes {
    let files = inventory
        .folders
        .iter()
        .flat_map(|it| files_in(it).unwrap_or_default());
    let dated = |path: PathBuf| {
        let modified = path.metadata().and_then(|it| it.modified()).ok();
        (path, modified)
    };
    files.map(dated).collect()
}

fn busy() -> Error {
    Error::Usage("a run is going on\n  stop it, or wait for its end".into())
}

impl Runs {
    pub fn new(planner: Arc<Planner>, has_model: bool) -> Self {
        Self {
            planner,
            has_model,
            inventory: Mutex::default(),
            latest: Mutex::default(),
        }
    }

    /// Builds the project, if its sources have changed since the last time.
    pub fn understand(&self, request: &Request) -> Result<Understood> {
        let mut known = self.inventory.lock();
        if self.progress().standing.is_some() {
            return Err(busy());
        }
        let current = match known.take().filter(|it| file_times(&it.0) == it.1) {
            Some(current) => current,
            None => {
                let inventory = self.planner.inventory()?;
                let files = file_times(&inventory);
                (inventory, files)
            }
        };
        Ok(understand(
            request,
            &known.insert(current).0,
            self.has_model,
        ))
    }

    pub fn start(
        &self,
        request: &Request,
        take: impl FnOnce(Proposal) + Send + 'static,
    ) -> Result<()> {
        let overrides = self
            .understand(request)?
            .into_overrides()
            .map_err(Error::Usage)?;
        let mut latest = self.latest.lock();
        if latest.running.is_some() {
            return Err(busy());
        }
        let watch = Arc::<Watch>::default();
        let (planner, own) = (self.planner.clone(), watch.clone());
        let thread = std::thread::Builder::new()
            .stack_size(STACK_BYTES)
            .spawn(move || Proposal::make(&planner, &overrides, &own).map(take))
            .map_err(|it| Error::Failed(format!("cannot start threads: {it}")))?;
        *latest = Latest {
            running: Some((watch, thread)),
            error: None,
        };
        Ok(())
    }

    pub fn stop(&self) -> Progress {
        if let Some((watch, _)) = &self.latest.lock().running {
            watch.is_stopped.store(true, Ordering::Relaxed);
        }
        self.progress()
    }

    pub fn progress(&self) -> Progress {
        let mut latest = self.latest.lock();
        if let Some((_, thread)) = latest.running.take_if(|it| it.1.is_finished()) {
            latest.error = match thread.join() {
                Ok(outcome) => outcome.err().map(|it| it.to_string()),
                Err(_) => Some("testsmith has a bug that this run brings out".into()),
            };
        }
        Progress {
            standing: latest.running.as_ref().map(|it| it.0.standing()),
            error: latest.error.clone(),
        }
    }
}
