//! One file of tests under review: which tests are chosen, what has been typed, and where they went.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::check::TestFailure;
use crate::generate::proposal::Change;
use crate::merge::{ExistingClass, Revision, Snippet, header};
use crate::paths::stem;
use crate::project::Index;
use crate::project::text::read_source;
use crate::report::{Author, ClassReport, TestReport, TestResult};
use crate::source::Language;
use crate::subject::Subject;
use crate::{Error, Result};

#[derive(Clone)]
pub(super) struct Suite {
    /// No other suite of the session has had it.
    pub id: u64,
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
    /// The name of the file to apply it to. Without one, that is its own.
    pub target: Typed,
    pub moved: Option<Move>,
    /// The message from applying the suite. Any later decision clears it.
    pub applied: Option<String>,
    /// How many decisions a person has made.
    decisions: u64,
}

/// Another file that the tests have been applied to.
#[derive(Clone)]
pub(super) struct Move {
    pub path: PathBuf,
    /// What it held without them, and what it holds with them. None where there is no file.
    pub before: Option<String>,
    pub after: Option<String>,
}

/// The content of one of the page's fields.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Typed {
    pub text: Option<String>,
    /// When it was typed, by the browser's clock. Calls may overtake each other.
    pub at: f64,
}

#[derive(Clone)]
pub(super) struct Test {
    pub name: String,
    pub code: String,
    pub is_chosen: bool,
    /// What the run said of it, if it has not been changed since.
    pub report: Option<TestReport>,
    pub edit: Option<Snippet>,
    /// Code that has been typed and not run. It need not even parse.
    pub draft: Typed,
    /// The result of running the test with its edit, if any. None until it has been run.
    pub outcome: Option<Outcome>,
}

#[derive(Clone)]
pub(super) enum Outcome {
    Passed(Coverage),
    Disabled,
    Failed(Vec<TestFailure>),
}

#[derive(Clone, Default)]
pub(super) struct Coverage {
    pub lines: BTreeSet<u32>,
    pub branches: BTreeSet<usize>,
}

impl Outcome {
    pub fn of(test: &TestReport) -> Self {
        match test.result {
            TestResult::Disabled => Self::Disabled,
            _ => Self::Passed(Coverage {
                lines: test.lines.iter().copied().collect(),
                branches: test.branches.iter().copied().collect(),
            }),
        }
    }
}

impl Typed {
    fn replace_if_older(&mut self, other: Self) {
        if other.at >= self.at {
            *self = other;
        }
    }
}

impl Suite {
    pub fn open(
        id: u64,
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
            path: path.into(),
            language: Language::of(path).unwrap_or(Language::Java),
            is_ours: header::is_untouched(&text),
            tests: Vec::new(),
            target: Typed::default(),
            moved: None,
            applied: None,
            decisions: 0,
            id,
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
                    outcome: report.map(Outcome::of),
                    report: report.cloned(),
                    name: case.name,
                    code: case.code,
                    is_chosen: true,
                    edit: None,
                    draft: Typed::default(),
                });
            }
        }
        Ok(suite)
    }

    pub fn test(&self, number: usize) -> Result<&Test> {
        let missing = || Error::Usage(format!("the suite has no test {number}"));
        self.tests.get(number).ok_or_else(missing)
    }

    /// Whether applying it could change a file.
    pub fn is_pending(&self) -> bool {
        let is_in_a_file = self.on_disk.is_some() || self.moved.is_some();
        self.applied.is_none() && (is_in_a_file || self.tests.iter().any(|it| it.is_chosen))
    }

    /// Whether a new run for its class would lose something that a person did.
    pub fn has_unapplied_work(&self) -> bool {
        self.applied.is_none() && self.decisions > 0
    }

    fn note_decision(&mut self) {
        self.decisions += 1;
        self.applied = None;
    }

    pub fn choose(&mut self, tests: &[usize], is_chosen: bool) -> Result<()> {
        tests.iter().try_for_each(|&it| self.test(it).map(drop))?;
        tests
            .iter()
            .for_each(|&it| self.tests[it].is_chosen = is_chosen);
        self.note_decision();
        Ok(())
    }

    pub fn type_target(&mut self, typed: Typed) {
        self.target.replace_if_older(typed);
        self.note_decision();
    }

    pub fn type_code(&mut self, test: usize, mut typed: Typed) -> Result<()> {
        let current = self.test(test)?.current_code();
        typed.text.take_if(|it| *it == current);
        self.tests[test].draft.replace_if_older(typed);
        self.note_decision();
        Ok(())
    }

    /// Makes a test's draft, if it has one, its edit. The test then has yet to be run.
    pub fn take_draft(&mut self, number: usize) -> Result<()> {
        let test = self.test(number)?;
        let Some(draft) = &test.draft.text else {
            return Ok(());
        };
        let unfit = |why: String| {
            Error::Usage(format!(
                "the edit of {} cannot be run: {why}",
                test.current_name()
            ))
        };
        let edit = Snippet::parse(draft, self.language).map_err(unfit)?;
        let mut others = self.tests.iter().enumerate().filter(|it| it.0 != number);
        if others.any(|(_, it)| it.name == edit.name || it.current_name() == edit.name) {
            return Err(unfit(format!("another test is called {}", edit.name)));
        }
        let test = &mut self.tests[number];
        test.edit = Some(edit).filter(|it| it.text() != test.code);
        (test.draft.text, test.outcome) = (None, None);
        Ok(())
    }

    pub fn forget_outcomes(&mut self) {
        for test in &mut self.tests {
            (test.outcome, test.report) = (None, None);
        }
    }

    /// Takes the results of a copy that has been checked or applied. What a person has decided since
    /// it was made stays.
    pub fn update(&mut self, copy: Self) {
        for (own, checked) in self.tests.iter_mut().zip(copy.tests) {
            (own.edit, own.outcome, own.report) = (checked.edit, checked.outcome, checked.report);
            own.draft.replace_if_older(checked.draft);
        }
        (self.on_disk, self.moved) = (copy.on_disk, copy.moved);
        self.applied = copy.applied.filter(|_| copy.decisions == self.decisions);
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

    /// Its code as it was last run.
    pub fn current_code(&self) -> String {
        self.edit
            .as_ref()
            .map_or_else(|| self.code.clone(), Snippet::text)
    }

    /// Its code as the page shows it.
    pub fn latest_code(&self) -> String {
        self.draft
            .text
            .clone()
            .unwrap_or_else(|| self.current_code())
    }

    pub fn coverage(&self) -> Option<&Coverage> {
        match &self.outcome {
            Some(Outcome::Passed(coverage)) => Some(coverage),
            _ => None,
        }
    }

    pub fn failures(&self) -> &[TestFailure] {
        match &self.outcome {
            Some(Outcome::Failed(failures)) => failures,
            _ => &[],
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn suite() -> Suite {
        let text = "class T {\n  // Generated by testsmith\n  @Test void one() {}\n}\n";
        let change = Change {
            before: None,
            after: Some(text.into()),
            encoding: Default::default(),
        };
        Suite::open(
            0,
            &ClassReport::default(),
            Path::new("T.java"),
            Some(&change),
        )
        .unwrap()
    }

    fn typed(text: &str, at: f64) -> Typed {
        Typed {
            text: Some(text.into()),
            at,
        }
    }

    #[test]
    fn a_keystroke_that_arrives_late_does_not_undo_a_later_one() {
        let mut suite = suite();

        suite.type_code(0, typed("ab", 2.0)).unwrap();
        suite.type_code(0, typed("a", 1.0)).unwrap();

        assert_eq!(suite.tests[0].latest_code(), "ab");
    }

    #[test]
    fn what_is_typed_while_a_suite_is_applied_stays_and_leaves_it_pending() {
        let mut suite = suite();
        suite
            .type_code(0, typed("@Test void two() {}", 1.0))
            .unwrap();
        let mut copy = suite.clone();
        copy.take_draft(0).unwrap();
        copy.applied = Some("Wrote 1 test.".into());

        suite.type_code(0, typed("@Test void thr", 2.0)).unwrap();
        suite.update(copy);

        assert_eq!(suite.tests[0].current_name(), "two");
        assert_eq!(suite.tests[0].latest_code(), "@Test void thr");
        assert!(suite.is_pending());
    }
}
