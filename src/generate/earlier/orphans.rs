//! Finds our suites whose subject is gone, since they would break the build.

use std::path::Path;

use super::{TestFile, stem};
use crate::Result;
use crate::generate::output::Changes;
use crate::plan::Job;
use crate::plan::suite_files::{language_of, test_roots};
use crate::project::build::SuiteName;
use crate::project::text::files_in;
use crate::report::{ClassReport, Regression};
use crate::subject::Subject;

pub(in crate::generate) fn find(job: &Job) -> Result<Vec<ClassReport>> {
    let mut reports = Vec::new();
    let roots = test_roots(&job.module).into_iter();
    for root in roots.filter(|it| job.seeks_orphans && it.is_dir()) {
        for path in files_in(root)? {
            let class = missing_subject(job, path.strip_prefix(root).unwrap_or(&path));
            reports.extend(class.and_then(|class| orphan(job, &path, class)));
        }
    }
    Ok(reports)
}

/// Reports a suite of ours, and removes it if the user has agreed to that.
fn orphan(job: &Job, path: &Path, class: String) -> Option<ClassReport> {
    let subject = Subject {
        language: language_of(path)?,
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

/// The subject that a file is named after, if there is no such class.
fn missing_subject(job: &Job, relative: &Path) -> Option<String> {
    let name = stem(relative);
    let suite_name = &job.module.suite_name;
    let simple = suite_name.stem_of(&name).or_else(|| {
        Some(
            name.strip_prefix(&suite_name.prefix)?
                .split_once("GeneratedModel")?
                .0,
        )
    })?;
    let package: Vec<_> = relative
        .parent()?
        .iter()
        .map(|it| it.to_string_lossy())
        .collect();
    let package = package.join(".");
    // A file with another suffix starts with its subject's name too.
    let is_its_subject = |class: &&str| {
        class.rsplit('.').next().is_some_and(|simple_name| {
            simple_name.trim_start_matches('-').replace('$', "_") == simple
                || name == SuiteName::default().around(simple_name)
                || name == format!("{simple_name}DifferenceTest")
                || name.starts_with(&format!("{simple_name}GeneratedModel"))
        })
    };
    // The suite of a class in a signed jar lies in a package of its own.
    let mut homes = [package.as_str()]
        .into_iter()
        .chain(package.strip_suffix(".generated"));
    let exists = homes.any(|home| job.index.in_package(home).iter().any(is_its_subject));
    let class = match package.is_empty() {
        true => simple.to_owned(),
        false => format!("{package}.{simple}"),
    };
    (!exists && job.index.damage(&class).is_none()).then_some(class)
}
