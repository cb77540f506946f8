//! A run that writes nothing to the project. The review page and the editor offer its files to a person.

mod mirror;
mod watch;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

pub(crate) use watch::{Standing, Watch};

use self::mirror::Mirror;
use super::{Job, Run};
use crate::project::text::Encoding;
use crate::render::Junit;
use crate::report::Report;
use crate::search::Algorithm;
use crate::selection::Place;
use crate::{Error, Result};

/// What a person asks for, on top of the flags and the configuration.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Wish {
    /// A source file or one of its lines, in place of classes.
    pub place: Option<Place>,
    pub classes: Vec<String>,
    pub methods: Vec<String>,
    pub budget: Option<Duration>,
    pub total_budget: Option<Duration>,
    pub evaluations: Option<u64>,
    pub seed: Option<u64>,
    pub algorithm: Option<Algorithm>,
    pub junit: Option<Junit>,
    pub changed_since: Option<String>,
    pub only_missing: bool,
    pub no_mutants: bool,
    pub llm: bool,
    pub accept: bool,
}

/// The classes that can be asked for.
#[derive(Default)]
pub(crate) struct Inventory {
    pub classes: Vec<Listed>,
    /// It holds for as long as nothing in these changes.
    pub folders: Vec<PathBuf>,
}

#[derive(Default)]
pub(crate) struct Listed {
    pub class: String,
    pub module: String,
    pub methods: Vec<String>,
    /// It gets tests only if it is named.
    pub is_skipped: bool,
}

/// Turns wishes into runs. The command line does that, as it knows the flags and the configuration.
pub(crate) trait Planner: Send + Sync {
    fn inventory(&self) -> Result<Inventory>;
    fn propose(&self, wish: &Wish, watch: &Arc<Watch>) -> Result<Proposal>;
    /// Compiles a module's own tests, and gives the folders of their classes.
    fn test_classes(&self, module: &str) -> Result<Vec<PathBuf>>;
    /// Has `write` change these test sources, then formats them and asks the build to accept them.
    /// If it does not, they are put back and the error says why. Gives any warnings.
    fn write_accepted(
        &self,
        files: &[PathBuf],
        write: &dyn Fn() -> Result<()>,
    ) -> Result<Vec<String>>;
    /// Where `generate` leaves its report for a source. None if it could not test that.
    fn report_for(&self, source: &Path) -> Option<PathBuf>;
}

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
    /// Carries out jobs on copies of their tests.
    pub fn make(
        mut jobs: Vec<Job>,
        mut report: Report,
        total_budget: Option<Duration>,
        watch: &Arc<Watch>,
    ) -> Result<Self> {
        if watch.is_stopped.load(Ordering::Relaxed) {
            return Err(Error::Failed("stopped before the search began".into()));
        }
        let mut mirror = Mirror::new()?;
        jobs.retain(|it| !it.orders.is_empty());
        for job in &mut jobs {
            let classes = || job.orders.iter().map(|it| it.choice.class.as_str());
            job.site.out = mirror.reflect(&job.site.out, job.site.java.encoding, classes())?;
            job.site.kotlin_out =
                mirror.reflect(&job.site.kotlin_out, job.site.java.encoding, classes())?;
            (job.seeks_orphans, job.output.redo, job.output.joins_edited) = (false, true, true);
        }
        watch.begin(jobs.iter().map(|it| it.orders.len()).sum());
        let run = Run {
            store: mirror.store(),
            deadline: total_budget.and_then(|it| Instant::now().checked_add(it)),
            interrupted: &watch.is_stopped,
            progress: &|| Box::new(watch.lane()),
        };
        run.carry_out(jobs, &mut report)?;
        report.classes.iter_mut().for_each(|it| mirror.restore(it));
        Ok(Self {
            files: mirror.changes()?,
            report,
        })
    }
}
