//! A class's tests as a reader sees them: the written ones, and those that failed.

use serde::Serialize;

use crate::report::{Author, ClassReport, TestKind, TestResult};

#[derive(Default, Serialize)]
pub(crate) struct TestView<'a> {
    pub name: &'a str,
    pub result: &'static str,
    pub tone: Tone,
    pub tags: Vec<&'static str>,
    pub rationale: &'a str,
    pub merit: String,
    pub failure: &'a str,
    pub source: &'a str,
    pub lines: &'a [u32],
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Tone {
    #[default]
    Bad,
    Warn,
    Good,
}

/// Those that need attention come first.
pub(crate) fn tests_of(class: &ClassReport) -> Vec<TestView<'_>> {
    let differences = || class.comparison.iter().flat_map(|it| &it.differences);
    let written = class.suite.tests.iter().zip(class.suite.contributions());
    let written = written.map(|(test, own)| {
        let difference = differences().find(|it| it.test == test.name);
        let (result, tone) = match test.result {
            _ if difference.is_some() => (DIFFERS, Tone::Bad),
            TestResult::Passed => ("passed", Tone::Good),
            TestResult::ShowsBug => ("shows a likely bug", Tone::Bad),
            TestResult::Disabled => ("disabled", Tone::Warn),
        };
        let kind = test.kind.map(|kind| match kind {
            TestKind::Basic => "basic case",
            TestKind::Edge => "edge case",
        });
        let author = match test.author {
            Author::Search => test.is_kept.then_some("from an earlier run"),
            Author::Model => Some("by a model"),
            Author::Person => Some("hand-written"),
        };
        TestView {
            name: &test.name,
            tags: kind.into_iter().chain(author).collect(),
            rationale: &test.rationale,
            merit: class.suite.merit(test, &own),
            failure: difference.map_or("", |it| &it.failure),
            source: &test.source,
            lines: &test.lines,
            result,
            tone,
        }
    });
    let failed = |name, result, failure| TestView {
        name,
        result,
        failure,
        ..TestView::default()
    };
    let regressions = class.regressions.iter().map(|regression| {
        let result = if class.error.is_some() {
            regression.verb()
        } else {
            "failed, and was replaced"
        };
        failed(&regression.test, result, &regression.failure)
    });
    let unlisted = differences().filter(|_| class.suite.tests.is_empty());
    let mut all: Vec<_> = regressions
        .chain(unlisted.map(|it| failed(&it.test, DIFFERS, &it.failure)))
        .chain(written)
        .collect();
    all.sort_by_key(|it| it.tone);
    all
}

const DIFFERS: &str = "fails on the new build";
