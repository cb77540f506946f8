//! The tests that a subject already has from us. They are rerun before anything is written.

pub(super) mod orphans;

mod reuse;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

pub(super) use self::reuse::Reuse;
use crate::check::{Checker, TestClass, TestRun};
use crate::merge::{ExistingClass, header};
use crate::paths::stem;
use crate::plan::suite_files::{self, model_files};
use crate::plan::{Job, Merge};
use crate::project::text::read_source;
use crate::report::Regression;
use crate::source::Language;
use crate::subject::Subject;
use crate::{Error, Result};

/// A file of tests as it was found.
pub(super) struct TestFile {
    pub path: PathBuf,
    pub original: String,
    /// None if a person wrote the file, or has edited it.
    pub header: Option<header::Header>,
    /// Without the opening comments, if it is ours.
    pub class: ExistingClass,
}

#[derive(Default)]
pub(super) struct EarlierTests {
    /// The file that new tests go into.
    pub host: Option<TestFile>,
    pub others: Vec<TestFile>,
    /// The highest number among a model's files, edited or not.
    pub model_files: usize,
    /// Our file for the subject, if a person has edited it and it must be left alone.
    pub edited: Option<PathBuf>,
    /// The probes that the passing tests hit.
    pub probes: BTreeSet<usize>,
    /// The passing tests of each file, in the order of `files`.
    pub runs: Vec<Vec<TestRun>>,
}

impl TestFile {
    /// None unless the file is there, is ours and is untouched.
    pub fn generated(path: &Path, subject: &Subject) -> Option<Self> {
        let original = read_source(path, subject.encoding).ok()?;
        let header = header::read(&original).filter(|it| it.is_untouched)?;
        let class = ExistingClass::new(subject, &stem(path), header::code_of(&original))?;
        Some(Self {
            path: path.into(),
            header: Some(header),
            class,
            original,
        })
    }

    fn handwritten(path: &Path, subject: &Subject) -> Result<Self> {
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
        let class = ExistingClass::new(subject, &stem(path), &original).filter(|class| {
            class.package() == subject.test_package
                && path.extension() == Some(subject.language.extension().as_ref())
        });
        Ok(Self {
            path: path.into(),
            header: None,
            class: class.ok_or_else(unfit)?,
            original,
        })
    }

    pub fn regressions(&self) -> impl Iterator<Item = Regression> {
        let ours = self
            .class
            .failures
            .iter()
            .filter(|it| self.header.is_some() || it.is_merged);
        ours.map(|failure| Regression {
            file: self.path.clone(),
            test: failure.test.clone(),
            compiles: failure.compiles,
            failure: failure.why.clone(),
        })
    }
}

impl EarlierTests {
    pub fn find(job: &Job, subject: &Subject) -> Result<Self> {
        let own = suite_files::own_path(&job.module, subject);
        let usual = suite_files::handwritten_paths(&job.module, subject);
        let handwritten = match &job.output.merge {
            Merge::Never => None,
            Merge::Usual => usual.iter().find(|it| it.is_file() && **it != own),
            Merge::Into(path) => Some(path),
        };
        let mut earlier = Self {
            host: TestFile::generated(&own, subject),
            ..Self::default()
        };
        let is_joined = job.output.joins_edited && earlier.host.is_none() && own.exists();
        if let Some(path) = handwritten.or(is_joined.then_some(&own)) {
            earlier
                .others
                .extend(earlier.host.replace(TestFile::handwritten(path, subject)?));
        }
        earlier.edited = Some(own).filter(|it| earlier.host.is_none() && it.exists());
        let in_java = Subject {
            language: Language::Java,
            ..subject.clone()
        };
        for (number, path) in model_files(&job.module, &in_java) {
            earlier.model_files = number;
            earlier.others.extend(TestFile::generated(&path, &in_java));
        }
        Ok(earlier)
    }

    pub fn generated_host(&self) -> Option<&TestFile> {
        self.host.as_ref().filter(|it| it.header.is_some())
    }

    pub fn handwritten_host(&self) -> Option<&TestFile> {
        self.host.as_ref().filter(|it| it.header.is_none())
    }

    /// The fingerprint of the code that our suite was written for, if all of it was searched.
    pub fn fingerprint(&self) -> Option<u32> {
        self.host.as_ref()?.header.as_ref()?.subject
    }

    pub fn files(&self) -> impl Iterator<Item = &TestFile> {
        self.host.iter().chain(&self.others)
    }

    /// Takes the failing tests out of each file's class.
    pub fn rerun(&mut self, checker: &dyn Checker) -> Result<()> {
        let mut suites: Vec<_> = self
            .host
            .iter_mut()
            .chain(&mut self.others)
            .map(|it| &mut it.class as &mut dyn TestClass)
            .collect();
        let verified = checker.rerun(&mut suites)?;
        self.probes = verified.iter().flat_map(|it| &it.probes).copied().collect();
        self.runs = verified.into_iter().map(|it| it.runs).collect();
        Ok(())
    }

    /// Ends the work on a class whose tests fail, unless the user has accepted that. Tests that
    /// only lack a dependency are never removed, so `missing` is the advice for those.
    pub fn refuse_regressions(&self, missing: Option<String>, is_accepted: bool) -> Result<()> {
        let is_failing =
            |file: &&TestFile| file.header.is_none() && file.regressions().next().is_some();
        let next_step = match (missing, self.files().find(is_failing)) {
            (Some(advice), _) => advice,
            (None, Some(file)) => format!(
                "if the change is intended, correct or remove them in {}",
                file.path.display()
            ),
            (None, None) if is_accepted => return Ok(()),
            (None, None) => "if the change is intended, run again with --accept".into(),
        };
        Err(Error::Failed(format!(
            "earlier tests no longer pass, so nothing was written\n  {next_step}"
        )))
    }

    /// How many of our tests are left.
    pub fn kept(&self) -> usize {
        self.files()
            .map(|file| {
                if file.header.is_some() {
                    file.class.tests().len()
                } else {
                    file.class.merged_tests()
                }
            })
            .sum()
    }
}
