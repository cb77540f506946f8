//! Finds our suites whose subject is gone, since they would break the build.

use std::path::Path;

use super::TestFile;
use crate::Result;
use crate::generate::backend::Backend;
use crate::generate::output::Changes;
use crate::plan::Job;
use crate::project::text::files_in;
use crate::report::{ClassReport, Regression};
use crate::source::Language;
use crate::subject::Subject;

pub(in crate::generate) fn find(job: &Job, backend: &dyn Backend) -> Result<Vec<ClassReport>> {
    let mut reports = Vec::new();
    let roots = job.module.roots().into_iter();
    for root in roots.filter(|it| job.seeks_orphans && it.is_dir()) {
        for path in files_in(root)? {
            let class = backend.missing_subject(path.strip_prefix(root).unwrap_or(&path));
            reports.extend(class.and_then(|class| orphan(job, &path, class)));
        }
    }
    Ok(reports)
}

/// Reports a suite of ours, and removes it if the user has agreed to that.
fn orphan(job: &Job, path: &Path, class: String) -> Option<ClassReport> {
    let subject = Subject {
        language: Language::of(path)?,
        ..job.subject(&class)
    };
    // A file without tests holds only a person's comment, which breaks no build.
    let file = TestFile::generated(path, &subject).filter(|it| !it.class.tests().is_empty())?;
    let regression = |test| Regression {
        file: path.into(),
        test,
        compiles: false,
        failure: "its class no longer exists".into(),
    };
    let error = if job.output.accept {
        let mut changes = Changes::new(&job.output);
        let removed = changes.remove(&file).and_then(|()| changes.apply());
        removed.err().map(|error| error.to_string())
    } else {
        Some(
            "it no longer exists, but its tests do\n  run again with --accept to remove them"
                .into(),
        )
    };
    Some(ClassReport {
        class,
        regressions: file.class.tests().into_iter().map(regression).collect(),
        error,
        ..ClassReport::default()
    })
}
