//! Runs a module's suites in one JVM, as its build will, and measures what they cover together.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::Role;
use super::earlier::{Earlier, Found};
use super::order::recorded;
use super::store::{Saved, Store, checksum_of, digest, digest_of_files};
use super::writing::Changes;
use super::{Job, Progress, coverage};
use crate::Result;
use crate::check::Checked;
use crate::report::summary::counted;
use crate::report::{ClassCoverage, ClassReport, Measured, Note, Totals};
use crate::runner::{Command, Pool};
use crate::subject::Subject;

/// No class has this name.
const ENTRY: &str = "all suites";

#[derive(Serialize, Deserialize)]
struct Known {
    key: u64,
    measured: Measured,
}

/// Each suite has passed alone, so a test that fails here is disturbed by another. A new one is
/// dropped, and an earlier one is reported.
pub(super) fn check(
    job: &Job,
    store: &Store,
    checker: Option<Pool>,
    reports: &mut [ClassReport],
    progress: &dyn Progress,
) -> Result<Measured> {
    let subjects: Vec<_> = job.choices().map(|it| job.subject(&it.class)).collect();
    let Some(first) = subjects.first() else {
        return Ok(Measured::default());
    };
    let classes = match &subjects[..] {
        [only] => only.classes.clone(),
        _ => subjects
            .iter()
            .flat_map(|it| it.classes.clone())
            .collect::<BTreeSet<_>>()
            .into_iter()
            .collect(),
    };
    let all = Subject {
        release: subjects
            .iter()
            .map(|it| it.release)
            .max()
            .unwrap_or(first.release),
        classes,
        ..first.clone()
    };
    let mut files: Vec<(usize, Found)> = Vec::new();
    for at in
        (0..reports.len()).filter(|&at| reports[at].error.is_none() && reports[at].file.is_some())
    {
        let Earlier { host, others, .. } = Earlier::find(job, &job.subject(&reports[at].class))?;
        files.extend(host.into_iter().chain(others).map(|it| (at, it)));
    }
    let key = |files: &[(usize, Found)]| {
        let checksums: Vec<_> = files.iter().map(|it| checksum_of(&it.1.path)).collect();
        digest(&(
            store.world,
            &all.classes,
            checksums,
            job.recorded.as_deref().map(digest_of_files),
        ))
    };
    if let Some(known) = store
        .read::<Known>(ENTRY)
        .filter(|it| it.key == key(&files))
    {
        return Ok(known.measured);
    }
    let mut checker = checker.map_or_else(|| Pool::start(&Role::Check.launch_for(job)?, 1), Ok)?;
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
                .map(|it| &mut it.1.class as &mut dyn Checked)
                .collect();
            crate::check::run_together(&mut suites, &all, &checker)?.1
        }
    };
    let mut is_settled = true;
    for (at, found) in files
        .iter_mut()
        .filter(|it| it.1.stamp.is_some() && !it.1.class.failures.is_empty())
    {
        let report = &mut reports[*at];
        if job.output.accept || !is_any_earlier(found, report) {
            drop_disturbed(job, store, &mut checker, found, report)?;
        } else {
            is_settled = false;
            report.regressions.extend(found.regressions());
            report.error = Some("earlier tests fail when they run after other suites\n  to remove them, run again with --accept".into());
        }
    }
    let analyse = |probes: &BTreeSet<usize>| {
        checker.ask::<Vec<ClassCoverage>>(&Command::Analyse {
            classes: &all.classes,
            probes,
        })
    };
    let mut measured = Measured::default();
    if let Some(records) = &job.recorded {
        let before = recorded(&checker, &all.classes, records)?;
        measured.before = Some(Totals::of(&analyse(&before)?));
        probes.extend(before);
    }
    measured.classes = analyse(&probes)?;
    let known = Known {
        key: key(&files),
        measured,
    };
    if is_settled {
        store.write(ENTRY, &known)?;
    }
    Ok(known.measured)
}

/// Whether one of a file's failing tests was there before this run.
fn is_any_earlier(found: &Found, report: &ClassReport) -> bool {
    let is_failing = |name: &str| {
        found
            .class
            .failures
            .iter()
            .any(|failed| failed.test == name)
    };
    let mut tests = report.suite.tests.iter();
    tests.any(|test| {
        let is_earlier = test.is_kept || report.note == Some(Note::Unchanged);
        is_earlier && test.file == found.path && is_failing(&test.name)
    })
}

fn drop_disturbed(
    job: &Job,
    store: &Store,
    checker: &mut Pool,
    found: &mut Found,
    report: &mut ClassReport,
) -> Result<()> {
    let subject = job.subject(&report.class);
    let code = checker.load(&subject, false)?;
    let left = crate::check::rerun(&mut [&mut found.class], checker, subject.release)?.remove(0);
    let gone = &found.class.failures;
    report.tests -= gone.len().min(report.tests);
    report.dropped_tests += gone.len();
    report
        .suite
        .tests
        .retain(|test| test.file != found.path || gone.iter().all(|it| it.test != test.name));
    report.drop_reasons.extend(
        gone.iter()
            .map(|it| format!("{}: after other suites: {}", it.test, it.why)),
    );
    if report.file.as_ref() == Some(&found.path) {
        coverage::count(&code, &left.probes, report);
        report.file.take_if(|_| left.tests == 0);
    }
    let mut changes = Changes::new(&job.output);
    changes.keep_passing(found)?;
    if let Some(saved) = store.saved(&report.class) {
        let Saved {
            request,
            world,
            digest,
            fingerprint,
            is_aimed,
            files,
            ..
        } = saved;
        let files = changes.checksums(files.iter().map(|it| &it.0));
        store.write(
            &report.class,
            &Saved {
                request,
                world,
                digest,
                fingerprint,
                is_aimed,
                files,
                report: &*report,
            },
        )?;
    }
    changes.apply()
}
