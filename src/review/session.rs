//! One run's tests, and what a person has decided about each.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use crate::check::TestFailure;
use crate::generate::proposal::Change;
use crate::merge::{ExistingClass, Revision, Snippet, header};
use crate::paths::stem;
use crate::project::Index;
use crate::project::text::read_source;
use crate::report::{Author, ClassReport, ModuleSettings, Report, TestReport, summary};
use crate::source::Language;
use crate::subject::Subject;
use crate::{Error, Result};

#[derive(Default)]
pub(super) struct Session {
    /// What the paths that the page shows start from.
    pub root: PathBuf,
    pub modules: Vec<ModuleSettings>,
    /// The comment that the run opens its suites with, if that is not the usual one.
    pub header: Option<String>,
    pub classes: Vec<Class>,
    pub suites: Vec<Suite>,
    /// What the run says of classes without new tests, and its warnings.
    pub notes: Vec<String>,
}

pub(super) struct Class {
    pub report: ClassReport,
    pub module: usize,
    pub source: Option<PathBuf>,
}

/// One file of tests.
pub(super) struct Suite {
    pub class: usize,
    /// The path that the run wrote the suite to, or would have.
    pub path: PathBuf,
    pub language: Language,
    /// The text as the run left it.
    pub text: String,
    /// What the file held when we last read or wrote it, or None if it did not exist.
    pub on_disk: Option<String>,
    /// Whether we generated the whole file, as opposed to adding tests to a person's class.
    pub is_ours: bool,
    /// The generated tests. A person's tests in the same file are not listed.
    pub tests: Vec<Test>,
    /// The message from applying the suite. It is cleared when a choice or a test changes.
    pub applied: Option<String>,
}

pub(super) struct Test {
    pub name: String,
    pub code: String,
    pub is_chosen: bool,
    /// What the run said of it, if it has not been changed since.
    pub report: Option<TestReport>,
    pub edit: Option<Snippet>,
    /// The result of running the test with its edit, if any. None until it has been run.
    pub outcome: Option<std::result::Result<Coverage, Vec<TestFailure>>>,
}

#[derive(Clone, Default)]
pub(super) struct Coverage {
    pub lines: BTreeSet<u32>,
    pub branches: BTreeSet<usize>,
}

impl Coverage {
    pub fn of(test: &TestReport) -> Self {
        Self {
            lines: test.lines.iter().copied().collect(),
            branches: test.branches.iter().copied().collect(),
        }
    }
}

impl Session {
    /// `proposed` are the files that the run has not written.
    pub fn open(report: Report, proposed: &BTreeMap<PathBuf, Change>) -> Self {
        let mut session = Self {
            modules: report.modules,
            header: report.header.clone(),
            root: report
                .project
                .map_or(report.source_root.clone(), |it| it.root),
            notes: [report.errors, report.warnings].concat(),
            ..Self::default()
        };
        for class in report.classes {
            let module = session
                .modules
                .iter()
                .position(|it| it.name == class.module);
            let models = class.llm.iter().flat_map(|it| &it.files);
            let files = class
                .file
                .iter()
                .chain(models)
                .chain(class.suite.tests.iter().map(|it| &it.file));
            let files: BTreeSet<_> = files
                .filter(|_| class.error.is_none() && module.is_some())
                .collect();
            session.notes.extend(note(&class));
            if files.is_empty() {
                continue;
            }
            for file in files {
                match Suite::open(session.classes.len(), &class, file, proposed.get(file)) {
                    Ok(suite) => session
                        .suites
                        .extend(Some(suite).filter(|it| !it.tests.is_empty())),
                    Err(error) => session.notes.push(format!("{}: {error}", class.class)),
                }
            }
            session.classes.push(Class {
                source: class.source.as_ref().map(|it| report.source_root.join(it)),
                module: module.unwrap_or_default(),
                report: class,
            });
        }
        session
    }

    pub fn class_of(&self, suite: usize) -> &Class {
        &self.classes[self.suites[suite].class]
    }

    pub fn module_of(&self, suite: usize) -> &ModuleSettings {
        &self.modules[self.class_of(suite).module]
    }

    pub fn shown(&self, path: &Path) -> String {
        path.strip_prefix(&self.root)
            .unwrap_or(path)
            .display()
            .to_string()
    }

    pub fn choose(&mut self, suite: usize, tests: &[usize], is_chosen: bool) -> Result<()> {
        let suite = &mut self.suites[suite];
        tests.iter().try_for_each(|&it| suite.test(it).map(drop))?;
        tests
            .iter()
            .for_each(|&it| suite.tests[it].is_chosen = is_chosen);
        suite.applied = None;
        Ok(())
    }

    /// Without code, goes back to the generated test.
    pub fn edit(&mut self, suite: usize, test: usize, code: Option<&str>) -> Result<()> {
        let suite = &mut self.suites[suite];
        let original = &suite.test(test)?.code;
        let edit = code
            .map(|it| Snippet::parse(it, suite.language))
            .transpose();
        let edit = edit.map_err(|why| Error::Usage(format!("this cannot be run: {why}")))?;
        let edit = edit.filter(|it| it.text() != *original);
        let mut others = suite.tests.iter().enumerate().filter(|it| it.0 != test);
        if let Some(edit) = &edit
            && others.any(|(_, it)| it.name == edit.name || it.current_name() == edit.name)
        {
            return Err(Error::Usage(format!(
                "another test is called {}",
                edit.name
            )));
        }
        let test = &mut suite.tests[test];
        (test.edit, test.outcome, suite.applied) = (edit, None, None);
        Ok(())
    }
}

/// Why a class has no new test, with any earlier tests that fail.
fn note(class: &ClassReport) -> Option<String> {
    let failing = class
        .regressions
        .iter()
        .map(|it| format!("\n  {} {}: {}", it.test, it.verb(), it.failure));
    let headline = summary::headline(class).replace(
        "run again with --accept",
        "add “replacing failing tests” to the request",
    );
    let is_notable = class.error.is_some() || class.file.is_none() || !class.regressions.is_empty();
    is_notable.then(|| headline + &failing.collect::<String>())
}

impl Suite {
    fn open(
        number: usize,
        class: &ClassReport,
        path: &Path,
        proposed: Option<&Change>,
    ) -> Result<Self> {
        let (text, on_disk) = match proposed {
            Some(Change { before, after, .. }) => {
                (after.clone().unwrap_or_default(), before.clone())
            }
            None => read_source(path, class.encoding).map(|it| (it.clone(), Some(it)))?,
        };

        let mut suite = Self {
            class: number,
            path: path.into(),
            language: Language::of(path).unwrap_or(Language::Java),
            is_ours: header::is_untouched(&text),
            tests: Vec::new(),
            applied: None,
            text,
            on_disk,
        };
        let subject = Subject::new(&class.class, &Index::default());
        let checksum = |code: &str| header::checksum(header::code_of(code));
        for case in suite.source(&subject)?.cases() {
            let mut listed = class
                .suite
                .tests
                .iter()
                .filter(|it| it.author != Author::Person);
            let listed = listed.find(|it| it.file == path && it.name == case.name);
            if suite.is_ours || case.is_merged || listed.is_some() {
                let report = listed
                    .filter(|it| suite.is_ours || checksum(&it.source) == checksum(&case.code));
                suite.tests.push(Test {
                    outcome: report.map(|it| Ok(Coverage::of(it))),
                    report: report.cloned(),
                    name: case.name,
                    code: case.code,
                    is_chosen: true,
                    edit: None,
                });
            }
        }
        Ok(suite)
    }

    pub fn test(&self, number: usize) -> Result<&Test> {
        let missing = || Error::Usage(format!("the suite has no test {number}"));
        self.tests.get(number).ok_or_else(missing)
    }

    fn source(&self, subject: &Subject) -> Result<ExistingClass> {
        let subject = Subject {
            language: self.language,
            ..subject.clone()
        };
        ExistingClass::new(&subject, &stem(&self.path), &self.text).ok_or_else(|| {
            Error::Usage(format!(
                "{} does not declare its class, or its braces do not match",
                self.path.display()
            ))
        })
    }

    /// Returns the class with only the kept tests, including their edits, and the names of those
    /// tests.
    pub fn with_only(
        &self,
        subject: &Subject,
        is_kept: impl Fn(usize) -> bool,
    ) -> Result<(ExistingClass, Vec<String>)> {
        let decide = |name: &str| match self.tests.iter().position(|it| it.name == name) {
            Some(at) if !is_kept(at) => Revision::Drop,
            Some(at) => self.tests[at]
                .edit
                .as_ref()
                .map_or(Revision::Keep, Revision::Replace),
            None => Revision::Keep,
        };
        let kept = self.tests.iter().enumerate().filter(|it| is_kept(it.0));
        let names = kept.map(|it| it.1.current_name().to_owned()).collect();
        Ok((self.source(subject)?.revised(decide), names))
    }
}

impl Test {
    pub fn current_name(&self) -> &str {
        self.edit.as_ref().map_or(&self.name, |it| &it.name)
    }

    pub fn current_code(&self) -> String {
        self.edit
            .as_ref()
            .map_or_else(|| self.code.clone(), Snippet::text)
    }

    pub fn coverage(&self) -> Option<&Coverage> {
        self.outcome.as_ref()?.as_ref().ok()
    }

    pub fn failures(&self) -> &[TestFailure] {
        match &self.outcome {
            Some(Err(failures)) => failures,
            _ => &[],
        }
    }
}
