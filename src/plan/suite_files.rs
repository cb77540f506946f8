//! Where the generated tests of a subject are, if it has any.

use std::path::PathBuf;

use super::{Merge, Output};
use crate::merge::Quotation;
use crate::project::Index;
use crate::project::text::read_source;
use crate::render::Draft;
use crate::report::Site;
use crate::source::Language;
use crate::subject::Subject;

/// A model's files are numbered, with gaps where some were removed. A gap this long ends the list.
const MAX_GAP: usize = 8;

/// The files with a model's tests of a subject, each with its number.
pub(crate) fn model_files(
    site: &Site,
    subject: &Subject,
) -> impl Iterator<Item = (usize, PathBuf)> {
    let after = move |last: usize| {
        let numbered = |number| (number, site.out.join(Quotation::path(subject, number)));
        (last + 1..=last + MAX_GAP)
            .map(numbered)
            .find(|(_, path)| path.exists())
    };
    std::iter::successors(after(0), move |(last, _)| after(*last))
}

/// Whether a class has a suite of ours, a model's tests, or tests that were merged into a person's.
pub(super) fn has_tests(class: &str, index: &Index, site: &Site, output: &Output) -> bool {
    let in_language = |language| {
        let subject = Subject {
            suite_name: site.suite_name.clone(),
            language,
            ..Subject::new(class, index)
        };
        let own = site.root(language).join(Draft::path(&subject));
        let has_merged = |name: &String| {
            let path = own
                .with_file_name(name)
                .with_extension(language.extension());
            read_source(&path, site.java.encoding)
                .is_ok_and(|text| text.contains(crate::merge::MARK))
        };
        own.exists()
            || model_files(site, &subject).next().is_some()
            || (output.merge == Merge::Usual
                && crate::merge::usual_names(&subject).iter().any(has_merged))
    };
    // With one file to merge into, a run is about one class alone.
    !matches!(output.merge, Merge::Into(_))
        && [Language::Java, Language::Kotlin]
            .into_iter()
            .any(in_language)
}
