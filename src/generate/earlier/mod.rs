//! The tests that a subject already has from us, edited or not. They are rerun before anything is written.

pub(super) mod orphans;

mod reuse;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

pub(super) use self::reuse::Reuse;
use crate::check::{Checker, TestClass, TestRun};
use crate::merge::{ExistingClass, MERGED_COMMENT, header};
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
    /// It began as a suite of ours, and a person has edited it since.
    pub is_reviewed: bool,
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
    /// A person's own test class that has the suite's name, and must be left alone.
    pub in_the_way: Option<PathBuf>,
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
            is_reviewed: false,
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
        let mut class = class.ok_or_else(unfit)?;
        class.is_persons = true;
        Ok(Self {
            path: path.into(),
            header: None,
            is_reviewed: header::was_generated(&original),
            class,
            original,
        })
    }

    /// A file under a name that we give, whether it is still ours or not.
    fn generated_or_reviewed(path: &Path, subject: &Subject) -> Result<Self> {
        Self::generated(path, subject).map_or_else(
            || {
                let file = Self::handwritten(path, subject)?;
                Ok(Self {
                    is_reviewed: true,
                    ..file
                })
            },
            Ok,
        )
    }

    pub fn regressions(&self) -> impl Iterator<Item = Regression> {
        let reported = self.class.failures.iter().filter(|test| {
            self.header.is_some()
                || test.is_merged
                || (self.is_reviewed && test.failure.is_conclusive)
        });
        reported.map(|test| Regression {
            file: self.path.clone(),
            test: test.test.clone(),
            compiles: test.failure.compiles,
            failure: test.failure.why.clone(),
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
        let mut earlier = Self::default();
        // In order of preference for new tests.
        let mut files = Vec::new();
        files.extend(
            handwritten
                .map(|it| TestFile::handwritten(it, subject))
                .transpose()?,
        );
        // With a suffix such as `Test`, the suite's name may be that of a class that was never ours.
        let is_handwritten = usual.contains(&own)
            && job.output.merge == Merge::Never
            && !job.output.joins_handwritten
            && read_source(&own, subject.encoding)
                .is_ok_and(|it| !it.contains(MERGED_COMMENT) && !header::was_generated(&it));
        if is_handwritten {
            earlier.in_the_way = Some(own);
        } else if own.exists() && handwritten != Some(&own) {
            files.push(TestFile::generated_or_reviewed(&own, subject)?);
        }
        let mut renamed = suite_files::renamed_paths(&job.module, subject, &job.index);
        renamed.retain(|it| handwritten != Some(it));
        files.extend(
            renamed
                .iter()
                .filter_map(|it| TestFile::handwritten(it, subject).ok()),
        );
        let mut files = files.into_iter();
        (earlier.host, earlier.others) = (files.next(), files.collect());
        earlier.in_the_way.take_if(|_| earlier.host.is_some());
        let in_java = Subject {
            language: Language::Java,
            ..subject.clone()
        };
        for (number, path) in model_files(&job.module, &in_java) {
            earlier.model_files = number;
            earlier
                .others
                .extend(TestFile::generated_or_reviewed(&path, &in_java).ok());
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
        header::read(&self.host.as_ref()?.original)?.subject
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

    /// How many tests are left that we wrote, or that are in a suite that we began.
    pub fn kept(&self) -> usize {
        self.files()
            .map(|file| {
                if file.header.is_some() || file.is_reviewed {
                    file.class.tests().len()
                } else {
                    file.class.merged_tests()
                }
            })
            .sum()
    }
}
