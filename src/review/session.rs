//! The suites under review, and all that a person has decided about them. The page keeps none of it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::suite::Suite;
use crate::generate::proposal::Change;
use crate::report::{ClassReport, ModuleSettings, Report, summary};
use crate::{Error, Result};

#[derive(Default)]
pub(super) struct Session {
    /// What the paths that the page shows start from.
    pub root: PathBuf,
    /// The comment that the run opens its suites with, if that is not the usual one.
    header: Option<String>,
    pub classes: Vec<Class>,
    /// What the latest run says of classes without new tests, and its warnings.
    pub notes: Vec<String>,
    next_id: u64,
}

pub(super) struct Class {
    pub report: ClassReport,
    pub module: ModuleSettings,
    pub source: Option<PathBuf>,
    pub suites: Vec<Suite>,
}

/// A copy of one suite, with all that it takes to check and write it. That takes seconds, in which
/// the session stays free.
pub(super) struct Snapshot {
    pub suite: Suite,
    pub class: String,
    pub module: ModuleSettings,
    pub branch_lines: Vec<u32>,
    pub root: PathBuf,
    pub header: Option<String>,
}

impl Session {
    /// Adds the suites of a run, each in place of any earlier ones for its class. `proposed` are the
    /// files that the run has not written.
    pub fn add_run(&mut self, report: Report, proposed: &BTreeMap<PathBuf, Change>) {
        self.header = report.header;
        self.root = report
            .project
            .map_or(report.source_root.clone(), |it| it.root);
        self.notes = [report.errors, report.warnings].concat();
        let mut added = Vec::new();
        for class in report.classes {
            self.notes.extend(note(&class));
            let module = report.modules.iter().find(|it| it.name == class.module);
            let Some(module) = module.filter(|_| class.error.is_none()) else {
                continue;
            };
            let suites = self.open_suites(&class, proposed);
            if !suites.is_empty() {
                added.push(Class {
                    source: class.source.as_ref().map(|it| report.source_root.join(it)),
                    module: module.clone(),
                    report: class,
                    suites,
                });
            }
        }
        let key = |it: &Class| (it.report.module.clone(), it.report.class.clone());
        let replaced: BTreeSet<_> = added.iter().map(key).collect();
        self.classes.retain(|it| !replaced.contains(&key(it)));
        self.classes.splice(..0, added);
    }

    fn open_suites(
        &mut self,
        class: &ClassReport,
        proposed: &BTreeMap<PathBuf, Change>,
    ) -> Vec<Suite> {
        let models = class.llm.iter().flat_map(|it| &it.files);
        let listed = class.suite.tests.iter().map(|it| &it.file);
        let files: BTreeSet<_> = class.file.iter().chain(models).chain(listed).collect();
        let mut suites = Vec::new();
        for file in files {
            // Applying a suite to another file removes its own.
            if !proposed.contains_key(file) && !file.exists() {
                continue;
            }
            match Suite::open(self.next_id, class, file, proposed.get(file)) {
                Ok(suite) if suite.tests.is_empty() => {}
                Ok(suite) => suites.push(suite),
                Err(error) => self.notes.push(format!("{}: {error}", class.class)),
            }
            self.next_id += 1;
        }
        suites
    }

    pub fn suites(&self) -> impl Iterator<Item = (&Class, &Suite)> {
        let classes = self.classes.iter();
        classes.flat_map(|class| class.suites.iter().map(move |suite| (class, suite)))
    }

    pub fn find(&self, id: u64) -> Result<(&Class, &Suite)> {
        self.suites().find(|it| it.1.id == id).ok_or_else(replaced)
    }

    pub fn suite_mut(&mut self, id: u64) -> Result<&mut Suite> {
        let mut suites = self.classes.iter_mut().flat_map(|it| &mut it.suites);
        suites.find(|it| it.id == id).ok_or_else(replaced)
    }

    pub fn snapshot(&self, id: u64) -> Result<Snapshot> {
        let (class, suite) = self.find(id)?;
        Ok(Snapshot {
            suite: suite.clone(),
            class: class.report.class.clone(),
            module: class.module.clone(),
            branch_lines: class.report.suite.branch_lines.clone(),
            root: self.root.clone(),
            header: self.header.clone(),
        })
    }

    /// Takes what has been learnt about a snapshot, and what has been written of it.
    pub fn update(&mut self, snapshot: Snapshot) -> Result<()> {
        let id = snapshot.suite.id;
        let has_it = |class: &&mut Class| class.suites.iter().any(|it| it.id == id);
        let Class { report, suites, .. } =
            self.classes.iter_mut().find(has_it).ok_or_else(replaced)?;
        // The class has changed since the run, so what the run measured no longer holds.
        if snapshot.branch_lines != report.suite.branch_lines {
            report.suite = Default::default();
            report.branches.total = snapshot.branch_lines.len();
            report.suite.branch_lines = snapshot.branch_lines;
            suites.iter_mut().for_each(Suite::forget_outcomes);
        }
        self.suite_mut(id)?.update(snapshot.suite);
        Ok(())
    }
}

pub(super) fn shown(path: &Path, root: &Path) -> String {
    path.strip_prefix(root)
        .unwrap_or(path)
        .display()
        .to_string()
}

fn replaced() -> Error {
    Error::Usage("a later run has replaced this suite".into())
}

/// Why a class has no new test, with any earlier tests that fail.
fn note(class: &ClassReport) -> Option<String> {
    let failing = class
        .regressions
        .iter()
        .map(|it| format!("\n  {} {}: {}", it.test, it.verb(), it.failure));
    let headline = summary::headline(class).replace(
        "run again with --accept",
        "add “replacing failing tests” to the request",
    );
    let is_notable = class.error.is_some() || class.file.is_none() || !class.regressions.is_empty();
    is_notable.then(|| headline + &failing.collect::<String>())
}
