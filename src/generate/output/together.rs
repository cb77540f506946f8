//! Runs a module's suites in one process, as its build will, and measures what they cover together.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{Changes, coverage};
use crate::Result;
use crate::check::TestClass;
use crate::generate::Progress;
use crate::generate::backend::Backend;
use crate::generate::earlier::{EarlierTests, TestFile};
use crate::generate::store::{Store, checksum_of, digest, digest_of_files};
use crate::plan::Job;
use crate::report::summary::counted;
use crate::report::{ClassReport, Measured, Note, Totals};
use crate::subject::Subject;

/// The name of the store's entry for the module as a whole. No class can have it.
const ENTRY: &str = "all suites";

#[derive(Serialize, Deserialize)]
struct SavedCoverage {
    key: u64,
    measured: Measured,
}

/// Each suite has passed alone, so a test that fails here is disturbed by another. A new one is
/// dropped, and an earlier one is reported.
pub(in crate::generate) fn check(
    job: &Job,
    store: &Store,
    backend: &mut dyn Backend,
    reports: &mut [ClassReport],
    progress: &dyn Progress,
) -> Result<Measured> {
    let subjects: Vec<_> = job.choices().map(|it| job.subject(&it.class)).collect();
    let Some(first) = subjects.first() else {
        return Ok(Measured::default());
    };
    let all = as_one_subject(first, &subjects);
    let mut files: Vec<(usize, TestFile)> = Vec::new();
    for at in
        (0..reports.len()).filter(|&at| reports[at].error.is_none() && reports[at].file.is_some())
    {
        let EarlierTests { host, others, .. } =
            EarlierTests::find(job, &job.subject(&reports[at].class))?;
        files.extend(host.into_iter().chain(others).map(|it| (at, it)));
    }
    let key = |files: &[(usize, TestFile)]| {
        let checksums: Vec<_> = files.iter().map(|it| checksum_of(&it.1.path)).collect();
        digest(&(
            store.world,
            &all.classes,
            checksums,
            job.recorded.as_deref().map(digest_of_files),
        ))
    };
    if let Some(saved) = store
        .read::<SavedCoverage>(ENTRY)
        .filter(|it| it.key == key(&files))
    {
        return Ok(saved.measured);
    }

    let mut probes = match &*reports {
        // The final check has done all this for a suite that is alone and new.
        [
            ClassReport {
                probes: Some(probes),
                kept_tests: 0,
                error: None,
                ..
            },
        ] if subjects.len() == 1 => probes.clone(),
        _ if files.is_empty() => BTreeSet::new(),
        _ => {
            progress.phase(&counted(files.len(), "suite"), "running together");
            let mut suites: Vec<_> = files
                .iter_mut()
                .map(|it| &mut it.1.class as &mut dyn TestClass)
                .collect();
            backend.checker()?.run_together(&mut suites, &all)?
        }
    };
    let mut is_settled = true;
    for (at, file) in files
        .iter_mut()
        .filter(|it| it.1.header.is_some() && !it.1.class.failures.is_empty())
    {
        let report = &mut reports[*at];
        if job.output.accept || !is_any_earlier(file, report) {
            drop_disturbed(job, store, backend, file, report)?;
        } else {
            is_settled = false;
            report.regressions.extend(file.regressions());
            report.error = Some("earlier tests fail when they run after other suites\n  to remove them, run again with --accept".into());
        }
    }
    let mut measured = Measured::default();
    if let Some(records) = &job.recorded {
        let before = backend.recorded_probes(&all, records)?;
        measured.before = Some(Totals::of(&backend.coverage(&all, &before)?));
        probes.extend(before);
    }
    measured.classes = backend.coverage(&all, &probes)?;
    let saved = SavedCoverage {
        key: key(&files),
        measured,
    };
    if is_settled {
        store.write(ENTRY, &saved)?;
    }
    Ok(saved.measured)
}

/// A subject that has the classes of all, so that one run measures them.
fn as_one_subject(first: &Subject, all: &[Subject]) -> Subject {
    let mut subject = first.clone();
    for other in &all[1..] {
        subject.classes.extend_from_slice(&other.classes);
        subject.release = subject.release.max(other.release);
    }
    if all.len() > 1 {
        subject.classes.sort();
        subject.classes.dedup();
    }
    subject
}

/// Whether one of a file's failing tests was there before this run.
fn is_any_earlier(file: &TestFile, report: &ClassReport) -> bool {
    let is_failing = |name: &str| file.class.failures.iter().any(|failed| failed.test == name);
    let mut tests = report.suite.tests.iter();
    tests.any(|test| {
        let is_earlier = test.is_kept || report.note == Some(Note::Unchanged);
        is_earlier && test.file == file.path && is_failing(&test.name)
    })
}

fn drop_disturbed(
    job: &Job,
    store: &Store,
    backend: &mut dyn Backend,
    file: &mut TestFile,
    report: &mut ClassReport,
) -> Result<()> {
    let subject = job.subject(&report.class);
    let code = backend.load_for_check(&subject)?;
    let left = backend.checker()?.rerun(&mut [&mut file.class])?.remove(0);
    let gone = &file.class.failures;
    report.tests -= gone.len().min(report.tests);
    report.dropped_tests += gone.len();
    report
        .suite
        .tests
        .retain(|test| test.file != file.path || gone.iter().all(|it| it.test != test.name));
    report.drop_reasons.extend(
        gone.iter()
            .map(|it| format!("{}: after other suites: {}", it.test, it.failure.why)),
    );
    if report.file.as_ref() == Some(&file.path) {
        coverage::count(&code, &left.probes, report);
        report.file.take_if(|_| left.tests == 0);
    }
    let mut changes = Changes::new(&job.output);
    changes.keep_passing(file)?;
    if let Some(mut saved) = store.saved(&report.class) {
        saved.files = changes.checksums(saved.files.iter().map(|(path, _)| path));
        // The entry borrows the report for as long as it is written.
        std::mem::swap(&mut saved.report, report);
        let written = store.write(&saved.report.class, &saved);
        *report = saved.report;
        written?;
    }
    changes.apply()
}
