//! Finds out what has gone from the class path: a jar that earlier tests need, or their subject.

use std::path::Path;

use super::Jvm;
use super::problem::with_classes;
use crate::Result;
use crate::generate::earlier::EarlierTests;
use crate::paths::stem;
use crate::plan::Job;
use crate::project::build::SuiteName;
use crate::project::missing_class;
use crate::report::Regression;
use crate::source::tokens::words;
use crate::subject::Subject;
use crate::subject::class::package_of;
use crate::subject::code::Code;

const TEST_LIBRARIES: [&str; 4] = ["org.junit.", "org.testng.", "org.mockito.", "org.assertj."];

/// What to tell the user, if the tests fail because the class path lacks a jar.
pub(super) fn dependency(
    jvm: &Jvm,
    subject: &Subject,
    code: &Code,
    earlier: &EarlierTests,
    regressions: &[Regression],
) -> Result<Option<String>> {
    let mut missing = named_in(regressions).or_else(|| lost_import(jvm.job, subject, earlier));
    if missing.is_none() && regressions.iter().any(|failed| !failed.compiles) {
        missing = needed_by_subject(jvm, subject, code, earlier)?;
    }
    Ok(missing.map(|class| {
        format!(
            "the class path lacks {class}; add its jar or, if it is gone for good, delete the suite"
        )
    }))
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
    jvm: &Jvm,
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
        jvm.job.index.get(class).is_none() && earlier.files().any(|file| mentions(&file.original))
    });
    with_classes(subject, jvm.check.get()?, |known| {
        classes.into_iter().find(|class| known.get(class).is_none())
    })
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

/// The subject that a file is named after, if there is no such class.
pub(super) fn subject(job: &Job, relative: &Path) -> Option<String> {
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
