//! Finds our suites whose subject is gone, since they would break the build.

use std::collections::BTreeSet;
use std::path::Path;

use super::Job;
use super::earlier::{Found, stem};
use super::writing::Changes;
use crate::Result;
use crate::project::build::SuiteName;
use crate::project::text::files_in;
use crate::report::{ClassReport, Regression};
use crate::source::Language;
use crate::subject::Subject;

pub(super) fn find(job: &Job) -> Result<Vec<ClassReport>> {
    let mut reports = Vec::new();
    let roots = BTreeSet::from([&job.site.out, &job.site.kotlin_out]);
    for root in roots
        .into_iter()
        .filter(|it| job.seeks_orphans && it.is_dir())
    {
        for path in files_in(root)? {
            let Some(class) = missing_subject(job, path.strip_prefix(root).unwrap_or(&path)) else {
                continue;
            };
            let language = if path.extension().is_some_and(|it| it == "kt") {
                Language::Kotlin
            } else {
                Language::Java
            };
            let Some(found) = Found::ours(
                &path,
                &Subject {
                    language,
                    ..job.subject(&class)
                },
            ) else {
                continue;
            };
            // Only a person's comment is left of it, which breaks no build.
            if found.class.tests().is_empty() {
                continue;
            }
            let regression = |test| Regression {
                file: path.clone(),
                test,
                compiles: false,
                failure: "its class no longer exists".into(),
            };
            let mut report = ClassReport {
                class,
                regressions: found.class.tests().into_iter().map(regression).collect(),
                ..ClassReport::default()
            };
            let mut changes = Changes::new(&job.output);
            report.error = match job.output.accept {
                true => changes.remove(&found).and_then(|()| changes.apply()).err().map(|error| error.to_string()),
                false => Some("it no longer exists, but its tests do\n  run again with --accept to remove them".into()),
            };
            reports.push(report);
        }
    }
    Ok(reports)
}

/// The subject that a file is named after, if there is no such class.
fn missing_subject(job: &Job, relative: &Path) -> Option<String> {
    let name = stem(relative);
    let suite_name = &job.site.suite_name;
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
        class.rsplit('.').next().is_some_and(|it| {
            it.trim_start_matches('-').replace('$', "_") == simple
                || name == SuiteName::default().around(it)
                || name == format!("{it}DifferenceTest")
                || name.starts_with(&format!("{it}GeneratedModel"))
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
