//! Where the generated tests of a subject are, if it has any.

use std::path::PathBuf;

use super::{Merge, Output};
use crate::merge::{MERGED_COMMENT, ModelSuite, header, usual_names};
use crate::paths;
use crate::project::Index;
use crate::project::build::SuiteName;
use crate::project::text::read_source;
use crate::render::{Draft, file};
use crate::report::ModuleSettings;
use crate::source::Language;
use crate::subject::Subject;
use crate::subject::class::package_of;

/// A model's files are numbered, with gaps where some were removed. A gap this long ends the list.
const MAX_GAP: usize = 8;

/// Kotlin if a module has a compiler for it, though its Java classes still get tests in Java.
pub(crate) fn main_language(module: &ModuleSettings) -> Language {
    match module.kotlin {
        Some(_) => Language::Kotlin,
        None => Language::Java,
    }
}

/// What a module's suite is named after: the module's name without its top-level package.
pub(super) fn short_name(module: &str) -> String {
    let parts: Vec<_> = module.split('.').map(|it| it.trim_matches('_')).collect();
    parts[usize::from(parts.len() > 1)..].join("_")
}

/// A Python module as a subject. All suites lie in one folder, where no two may share a name.
pub(crate) fn python_subject(name: &str, module: &ModuleSettings) -> Subject {
    let mut subject = Subject {
        language: Language::Python,
        test_package: String::new(),
        ..Subject::new(name, &Index::default())
    };
    let is_in_full = module
        .python
        .iter()
        .flat_map(|it| &it.named_in_full)
        .any(|it| it == name);
    let whole = if is_in_full {
        name.replace('.', "__").trim_end_matches('_').to_owned()
    } else {
        short_name(name)
    };
    let packages = whole
        .strip_suffix(&file::stem(&subject))
        .unwrap_or_default();
    subject.suite_name = SuiteName {
        prefix: format!("{}{packages}", module.suite_name.prefix),
        ..module.suite_name.clone()
    };
    subject
}

/// Where the suite of a subject goes, unless it is merged into a person's test class.
pub(crate) fn own_path(module: &ModuleSettings, subject: &Subject) -> PathBuf {
    module.root(subject.language).join(Draft::path(subject))
}

/// Where a person would have put the tests of a subject, the most usual place first.
pub(crate) fn handwritten_paths(module: &ModuleSettings, subject: &Subject) -> Vec<PathBuf> {
    let (own, extension) = (own_path(module, subject), subject.language.extension());
    let path = |name| own.with_file_name(name).with_extension(extension);
    usual_names(subject).into_iter().map(path).collect()
}

/// The suites of ours that a person has given another name, which still has the subject's in it.
pub(crate) fn renamed_paths(
    module: &ModuleSettings,
    subject: &Subject,
    index: &Index,
) -> Vec<PathBuf> {
    let (own, class) = (own_path(module, subject), file::stem(subject));
    let is_named_after_it = |name: &str| {
        // `LedgerEntryTest` is no test of `Ledger` if there is a class `LedgerEntry`.
        let is_anothers = |other: &&str| {
            let other = other
                .rsplit('.')
                .next()
                .unwrap_or_default()
                .replace('$', "_");
            other.len() > class.len() && name.contains(&other) && other != name
        };
        if subject.language == Language::Python {
            let title = format!("Regression tests of {}.\"", subject.name);
            return read_source(
                &own.with_file_name(name).with_extension("py"),
                module.java.encoding,
            )
            .is_ok_and(|it| it.contains(&title));
        }
        name.contains(&class)
            && !index
                .in_package(package_of(&subject.name))
                .iter()
                .any(is_anothers)
    };
    let is_renamed = |path: &PathBuf| {
        *path != own
            && path.extension() == own.extension()
            && is_named_after_it(&paths::stem(path))
            && !ModelSuite::is_at(path)
            && read_source(path, module.java.encoding)
                .is_ok_and(|text| header::was_generated(&text) && !header::is_untouched(&text))
    };
    let mut renamed = Vec::from_iter(paths::entries(&own.with_file_name("")).filter(is_renamed));
    renamed.sort();
    renamed
}

/// The files with a model's tests of a subject, each with its number.
pub(crate) fn model_files(
    module: &ModuleSettings,
    subject: &Subject,
) -> impl Iterator<Item = (usize, PathBuf)> {
    let after = move |last: usize| {
        let numbered = |number| (number, module.out.join(ModelSuite::path(subject, number)));
        (last + 1..=last + MAX_GAP)
            .map(numbered)
            .find(|(_, path)| path.exists())
    };
    std::iter::successors(after(0), move |(last, _)| after(*last))
}

/// Whether a class has a suite of ours, a model's tests, or tests that were merged into a person's.
pub(super) fn has_tests(
    class: &str,
    index: &Index,
    module: &ModuleSettings,
    output: &Output,
) -> bool {
    let in_language = |language| {
        let subject = match module.python {
            Some(_) => python_subject(class, module),
            None => Subject {
                suite_name: module.suite_name.clone(),
                language,
                ..Subject::new(class, index)
            },
        };
        let has_merged = |path: &PathBuf| {
            read_source(path, module.java.encoding).is_ok_and(|text| text.contains(MERGED_COMMENT))
        };
        own_path(module, &subject).exists()
            || !renamed_paths(module, &subject, index).is_empty()
            || model_files(module, &subject).next().is_some()
            || (output.merge == Merge::Usual
                && handwritten_paths(module, &subject).iter().any(has_merged))
    };
    // With one file to merge into, a run is about one class alone.
    !matches!(output.merge, Merge::Into(_)) && Language::ALL.into_iter().any(in_language)
}
