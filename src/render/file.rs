//! The names and the paths of the files that suites are written to.

use std::path::PathBuf;

use crate::source::Language;
use crate::subject::Subject;

pub(crate) fn qualified(subject: &Subject, simple_name: &str) -> String {
    let dot = if subject.test_package.is_empty() {
        ""
    } else {
        "."
    };
    format!("{}{dot}{simple_name}", subject.test_package)
}

pub(crate) fn path_of(class: &str, language: Language) -> PathBuf {
    class
        .split('.')
        .collect::<PathBuf>()
        .with_extension(language.extension())
}

/// How the names of a subject's test classes start.
pub(crate) fn stem(subject: &Subject) -> String {
    subject
        .name
        .rsplit('.')
        .next()
        .unwrap_or_default()
        .trim_start_matches(if subject.language == Language::Python {
            '_'
        } else {
            '-'
        })
        .trim_end_matches(|it| subject.language == Language::Python && it == '_')
        .replace('$', "_")
}

pub(crate) fn simple_name(subject: &Subject) -> String {
    subject.suite_name.around(&stem(subject))
}
