//! Decides what happens when earlier tests fail. `--accept` removes them, unless they only fail
//! because the class path lacks a jar.

use super::EarlierTests;
use crate::generate::backend::CheckWorker;
use crate::plan::Job;
use crate::project::missing_class;
use crate::report::Regression;
use crate::source::tokens::words;
use crate::subject::Subject;
use crate::subject::class::package_of;
use crate::subject::code::Code;
use crate::{Error, Result};

const TEST_LIBRARIES: [&str; 3] = ["org.junit.", "org.mockito.", "org.assertj."];

/// Fails unless there are no regressions, or the user has accepted them.
pub(in crate::generate) fn check_regressions(
    job: &Job,
    worker: &CheckWorker,
    regressions: &[Regression],
    subject: &Subject,
    code: &Code,
    earlier: &EarlierTests,
) -> Result<()> {
    if regressions.is_empty() {
        return Ok(());
    }
    let mut missing = named_in(regressions).or_else(|| lost_import(job, subject, earlier));
    if missing.is_none() && regressions.iter().any(|failed| !failed.compiles) {
        missing = needed_by_subject(job, worker, subject, code, earlier)?;
    }
    let handwritten = earlier
        .files()
        .find(|file| file.header.is_none() && file.regressions().next().is_some());
    let next_step = match (missing, handwritten) {
        (Some(class), _) => format!(
            "the class path lacks {class}; add its jar or, if it is gone for good, delete the suite"
        ),
        (None, Some(file)) => format!(
            "if the change is intended, correct or remove them in {}",
            file.path.display()
        ),
        (None, None) if job.output.accept => return Ok(()),
        (None, None) => "if the change is intended, run again with --accept".into(),
    };
    Err(Error::Failed(format!(
        "earlier tests no longer pass, so nothing was written\n  {next_step}"
    )))
}

/// An import of a library that no longer compiles.
fn lost_import(job: &Job, subject: &Subject, earlier: &EarlierTests) -> Option<String> {
    // A build resolves its own class path, so a library that it no longer has was dropped on purpose.
    let is_from_build = !job.module.name.is_empty();
    let organisation: Vec<_> = package_of(&subject.name).split('.').take(2).collect();
    let is_lost = |import: &&String| {
        let package: Vec<_> = import
            .split('.')
            .take_while(|part| !part.starts_with(char::is_uppercase))
            .collect();
        TEST_LIBRARIES
            .iter()
            .any(|library| import.starts_with(library))
            || !(is_from_build
                || package.starts_with(&organisation)
                || !job.index.in_package(&package.join(".")).is_empty())
    };
    let mut imports = earlier.files().flat_map(|file| &file.class.broken_imports);
    imports.find(is_lost).cloned()
}

/// A class that the tests mention and the subject still refers to, but that is nowhere.
fn needed_by_subject(
    job: &Job,
    worker: &CheckWorker,
    subject: &Subject,
    code: &Code,
    earlier: &EarlierTests,
) -> Result<Option<String>> {
    let mut classes = Vec::new();
    for method in code.methods.iter().filter(|method| method.in_subject) {
        classes.extend(
            method
                .calls
                .iter()
                .map(|(owner, ..)| owner.replace('/', ".")),
        );
        let types = method.descriptor.split_terminator(';');
        classes.extend(types.filter_map(|ty| Some(ty.split_once('L')?.1.replace('/', "."))));
    }
    classes.sort();
    classes.dedup();
    classes.retain(|class| {
        let simple = class.rsplit(['.', '$']).next();
        let mentions = |text: &str| words(text).any(|word| Some(word) == simple);
        job.index.get(class).is_none() && earlier.files().any(|file| mentions(&file.original))
    });
    worker.first_missing(subject, classes)
}

/// A missing class that the failures name, or at least show the signs of.
fn named_in(regressions: &[Regression]) -> Option<String> {
    let failures = || regressions.iter().map(|failed| failed.failure.as_str());
    failures().find_map(missing_class).or_else(|| {
        // A test that expects another exception gives only the class of this one.
        let is_masked = failures().any(|text| text.contains("NoClassDefFoundError"))
            && !failures().any(|text| {
                text.contains("ExceptionInInitializerError")
                    || text.contains("Could not initialize")
            });
        is_masked.then(|| "a class that they need".into())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn missing(failure: &str) -> Option<String> {
        named_in(&[Regression {
            file: "ATest.java".into(),
            test: "a".into(),
            compiles: true,
            failure: failure.into(),
        }])
    }

    #[test]
    fn a_missing_class_is_told_from_a_change_in_behaviour() {
        assert_eq!(
            missing("java.lang.NoClassDefFoundError: org/acme/Rate").as_deref(),
            Some("org.acme.Rate")
        );
        assert_eq!(missing("expected: <1> but was: <2>"), None);
    }

    #[test]
    fn a_failed_class_initialiser_is_no_missing_class() {
        assert_eq!(
            missing("java.lang.NoClassDefFoundError: Could not initialize class a.B"),
            None
        );
    }
}
