//! The tests that a subject already has from us. They are rerun before anything is written.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::{Job, Merge};
use crate::check::{Checked, Ran};
use crate::merge::{Existing, stamp};
use crate::plan::suite_files::model_files;
use crate::project::text::read_source;
use crate::render::{Draft, Junit};
use crate::report::Regression;
use crate::runner::Pool;
use crate::source::Language;
use crate::subject::Subject;
use crate::{Error, Result};

/// A file of tests as it was found.
pub(super) struct Found {
    pub path: PathBuf,
    pub original: String,
    /// None for a person's.
    pub stamp: Option<stamp::Stamp>,
    /// Without the opening comments, if it is ours.
    pub class: Existing,
}

#[derive(Default)]
pub(super) struct Earlier {
    /// The file that new tests go into.
    pub host: Option<Found>,
    pub others: Vec<Found>,
    /// The highest number among a model's files, edited or not.
    pub model_files: usize,
    /// Our own file for the subject has become a person's.
    pub edited: Option<PathBuf>,
    /// What the passing tests hit.
    pub probes: BTreeSet<usize>,
    /// Those tests, for each of `files`.
    pub runs: Vec<Vec<Ran>>,
}

impl Found {
    /// None unless the file is there, is ours and is untouched.
    pub fn ours(path: &Path, subject: &Subject) -> Option<Self> {
        let original = read_source(path, subject.encoding).ok()?;
        let stamp = stamp::read(&original).filter(|it| it.is_untouched)?;
        let class = Existing::new(subject, &stem(path), stamp::unstamped(&original))?;
        Some(Self {
            path: path.into(),
            stamp: Some(stamp),
            class,
            original,
        })
    }

    fn persons(path: &Path, subject: &Subject) -> Result<Self> {
        let original = read_source(path, subject.encoding)?;
        let unfit = || {
            Error::Failed(format!(
                "cannot merge into {}\n  it must be a .{} file that declares {} in package {}",
                path.display(),
                subject.language.extension(),
                stem(path),
                subject.test_package
            ))
        };
        let class = Existing::new(subject, &stem(path), &original).filter(|it| {
            it.package() == subject.test_package
                && path.extension() == Some(subject.language.extension().as_ref())
        });
        Ok(Self {
            path: path.into(),
            stamp: None,
            class: class.ok_or_else(unfit)?,
            original,
        })
    }

    pub fn regressions(&self) -> impl Iterator<Item = Regression> {
        let ours = self
            .class
            .failures
            .iter()
            .filter(|it| self.stamp.is_some() || it.is_merged);
        ours.map(|it| Regression {
            file: self.path.clone(),
            test: it.test.clone(),
            compiles: it.compiles,
            failure: it.why.clone(),
        })
    }

    pub fn junit(&self) -> Option<Junit> {
        self.class.junit()
    }
}

pub(super) fn stem(path: &Path) -> String {
    path.file_stem()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned()
}

impl Earlier {
    pub fn find(job: &Job, subject: &Subject) -> Result<Self> {
        let own = job.site.root(subject.language).join(Draft::path(subject));
        let usual = crate::merge::usual_names(subject).map(|it| {
            own.with_file_name(it)
                .with_extension(subject.language.extension())
        });
        let persons = match &job.output.merge {
            Merge::Never => None,
            Merge::Usual => usual.iter().find(|it| it.is_file() && **it != own),
            Merge::Into(path) => Some(path),
        };
        let mut earlier = Self {
            host: Found::ours(&own, subject),
            ..Self::default()
        };
        let is_joined = job.output.joins_edited && earlier.host.is_none() && own.exists();
        if let Some(path) = persons.or(is_joined.then_some(&own)) {
            earlier
                .others
                .extend(earlier.host.replace(Found::persons(path, subject)?));
        }
        earlier.edited = Some(own).filter(|it| earlier.host.is_none() && it.exists());
        let in_java = Subject {
            language: Language::Java,
            ..subject.clone()
        };
        for (number, path) in model_files(&job.site, &in_java) {
            earlier.model_files = number;
            earlier.others.extend(Found::ours(&path, &in_java));
        }
        Ok(earlier)
    }

    pub fn files(&self) -> impl Iterator<Item = &Found> {
        self.host.iter().chain(&self.others)
    }

    /// Takes the failing tests out of each file's class.
    pub fn rerun(&mut self, subject: &Subject, checker: &Pool) -> Result<()> {
        let mut suites: Vec<_> = self
            .host
            .iter_mut()
            .chain(&mut self.others)
            .map(|it| &mut it.class as &mut dyn Checked)
            .collect();
        let verified = crate::check::rerun(&mut suites, checker, subject.release)?;
        self.probes = verified.iter().flat_map(|it| &it.probes).copied().collect();
        self.runs = verified.into_iter().map(|it| it.runs).collect();
        Ok(())
    }

    /// How many of our tests are left.
    pub fn kept(&self) -> usize {
        self.files()
            .map(|it| {
                if it.stamp.is_some() {
                    it.class.tests().len()
                } else {
                    it.class.merged_tests()
                }
            })
            .sum()
    }
}
