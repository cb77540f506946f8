//! A run that writes nothing to the project. The servers offer its files to a person or an agent.

mod mirror;
mod watch;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Instant;

pub(crate) use watch::{Standing, Watch};

use self::mirror::Mirror;
use super::Run;
use crate::plan::{Overrides, Plan, Planner};
use crate::project::lock::{Locks, WhenBusy};
use crate::project::text::Encoding;
use crate::report::Report;
use crate::report::files::{check_unchanged, write_or_remove};
use crate::{Error, Result};

/// A report as if its files had been written, and those files.
pub(crate) struct Proposal {
    pub report: Report,
    pub files: BTreeMap<PathBuf, Change>,
}

/// A file's text, or None where there is no file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Change {
    pub before: Option<String>,
    pub after: Option<String>,
    pub encoding: Encoding,
}

impl Proposal {
    /// Plans a run, and carries it out on copies of the project's tests.
    pub fn make(planner: &Planner, overrides: &Overrides, watch: &Arc<Watch>) -> Result<Self> {
        let Plan {
            mut jobs,
            mut report,
            total_budget,
            locks: _locks,
            ..
        } = planner.plan(overrides, &watch.is_stopped)?;
        if watch.is_stopped.load(Ordering::Relaxed) {
            return Err(Error::Failed("stopped before the search began".into()));
        }
        let mut mirror = Mirror::new()?;
        jobs.retain(|it| !it.tasks.is_empty());
        for job in &mut jobs {
            let classes = || job.tasks.iter().map(|it| it.choice.class.as_str());
            let encoding = job.module.java.encoding;
            for root in job.module.roots_mut() {
                *root = mirror.copy(root, encoding, classes())?;
            }
            (
                job.seeks_orphans,
                job.output.redo,
                job.output.joins_handwritten,
            ) = (false, true, true);
        }
        watch.begin(jobs.iter().map(|it| it.tasks.len()).sum());
        let run = Run {
            store: mirror.store(),
            deadline: total_budget.and_then(|it| Instant::now().checked_add(it)),
            interrupted: &watch.is_stopped,
            progress: &|| Box::new(watch.for_thread()),
        };
        run.carry_out(jobs, &mut report)?;
        report.classes.iter_mut().for_each(|it| mirror.restore(it));
        Ok(Self {
            files: mirror.changes()?,
            report,
        })
    }

    /// Writes the files, unless one has changed since the run or the build rejects them. Gives any
    /// warnings.
    pub fn write(&self, planner: &Planner) -> Result<Vec<String>> {
        if self.files.is_empty() {
            return Ok(Vec::new());
        }
        let roots = self.report.modules.iter().flat_map(|it| it.roots());
        let _lock = Locks::on(roots, WhenBusy::Refuse)?;
        let write = || {
            let files = || self.files.iter();
            files().try_for_each(|(path, it)| check_unchanged(path, &it.before, it.encoding))?;
            files()
                .try_for_each(|(path, it)| write_or_remove(path, it.after.as_deref(), it.encoding))
        };
        planner.write_accepted(&Vec::from_iter(self.files.keys().cloned()), &write)
    }
}
