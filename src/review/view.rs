//! The data that is sent to the page. `web/review/api.js` has the same types.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde::Serialize;

use super::session::{Class, Session, shown};
use super::suite::{Coverage, Outcome, Suite, Test, Typed};
use crate::paths;
use crate::paths::stem;
use crate::project::text::read_source;
use crate::report::{Author, Count, TestKind, TestResult, source_checksum};
use crate::subject::class::package_of;

#[derive(Serialize)]
pub(super) struct Overview {
    has_model: bool,
    root: String,
    notes: Vec<String>,
    suites: Vec<Entry>,
    totals: Figures,
}

#[derive(Serialize)]
struct Entry {
    id: u64,
    class: String,
    name: String,
    /// Its package or its module, if another suite has the same name.
    qualifier: Option<String>,
    is_applied: bool,
    is_pending: bool,
    figures: Figures,
}

#[derive(Clone, Copy, Default, Serialize)]
struct Figures {
    /// How many of the tests are chosen.
    tests: Count,
    branches: Count,
    lines: Count,
    /// What the discarded tests would add.
    lost_branches: usize,
    lost_lines: usize,
}

#[derive(Serialize)]
pub(super) struct SuiteView {
    id: u64,
    class: String,
    folder: String,
    file: String,
    target: Typed,
    /// The other file that its tests are in.
    moved_to: Option<String>,
    /// Some of its tests have not been run.
    needs_measuring: bool,
    is_on_disk: bool,
    /// Whether the suite can be applied to another file.
    is_movable: bool,
    /// The other files that it could go to.
    neighbours: Vec<String>,
    applied: Option<String>,
    tests: Vec<TestView>,
    /// None if it is missing, or has changed since the run.
    source: Option<String>,
    lines: Vec<LineView>,
}

#[derive(Serialize)]
struct TestView {
    name: String,
    /// As it was last typed, whether or not it has been run.
    code: Typed,
    generated_code: String,
    status: Status,
    is_chosen: bool,
    is_edited: bool,
    is_kept: bool,
    kind: Option<TestKind>,
    shows_bug: bool,
    rationale: String,
    errors: Vec<String>,
    lines: BTreeSet<u32>,
    /// How many lines this test covers that no other chosen test does.
    own_lines: usize,
    own_branches: usize,
    /// How many mutants the run saw no other test kill.
    own_kills: usize,
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum Status {
    NotRun,
    Passes,
    Fails,
    Disabled,
}

#[derive(Serialize)]
struct LineView {
    number: u32,
    is_run: bool,
    branches: Count,
    /// Whether a discarded test would cover more of this line.
    is_lost: bool,
}

/// What some of a class's tests cover, with the person's own that share their file.
fn coverage(class: &Class, counts: impl Fn(&Test) -> bool) -> Coverage {
    let ours = class
        .suites
        .iter()
        .flat_map(|it| &it.tests)
        .filter(|it| counts(it));
    let mut all = Coverage::default();
    for coverage in ours.filter_map(Test::coverage) {
        all.lines.extend(&coverage.lines);
        all.branches.extend(&coverage.branches);
    }
    let listed = class.report.suite.tests.iter();
    for test in listed.filter(|it| it.author == Author::Person) {
        all.lines.extend(&test.lines);
        all.branches.extend(&test.branches);
    }
    all
}

fn figures(class: &Class, suite: &Suite) -> Figures {
    let report = &class.report;
    let tests = Count::of(suite.tests.iter().map(|it| it.is_chosen));
    // Until any of the tests has been run, the run's totals are all that is known.
    if suite.tests.iter().all(|it| it.outcome.is_none()) {
        return Figures {
            tests,
            branches: report.branches,
            lines: report.lines,
            ..Figures::default()
        };
    }
    let chosen = coverage(class, |it| it.is_chosen);
    let all = coverage(class, |_| true);
    let count = |covered: usize, of: Count| Count {
        covered,
        total: of.total.max(covered),
    };
    Figures {
        tests,
        branches: count(chosen.branches.len(), report.branches),
        lines: count(chosen.lines.len(), report.lines),
        lost_branches: all.branches.len() - chosen.branches.len(),
        lost_lines: all.lines.len() - chosen.lines.len(),
    }
}

pub(super) fn overview(session: &Session, has_model: bool) -> Overview {
    let mut namesakes: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (class, suite) in session.suites() {
        namesakes
            .entry(stem(&suite.path))
            .or_default()
            .push(&class.report.class);
    }
    let entry = |(class, suite): (&Class, &Suite)| {
        let (name, report) = (stem(&suite.path), &class.report);
        let same_class = namesakes[&name].iter().filter(|it| ***it == report.class);
        let qualifier = match same_class.count() {
            1 => package_of(&report.class),
            _ => &report.module,
        };
        Entry {
            id: suite.id,
            class: report.class.clone(),
            qualifier: (namesakes[&name].len() > 1).then(|| qualifier.into()),
            is_applied: suite.applied.is_some(),
            is_pending: suite.is_pending(),
            figures: figures(class, suite),
            name,
        }
    };
    let suites: Vec<_> = session.suites().map(entry).collect();
    let by_class = Vec::from_iter(session.classes.iter().map(|it| figures(it, &it.suites[0])));
    let classes = || by_class.iter();
    Overview {
        totals: Figures {
            tests: suites.iter().map(|it| it.figures.tests).sum(),
            branches: classes().map(|it| it.branches).sum(),
            lines: classes().map(|it| it.lines).sum(),
            lost_branches: classes().map(|it| it.lost_branches).sum(),
            lost_lines: classes().map(|it| it.lost_lines).sum(),
        },
        root: session.root.display().to_string(),
        notes: session.notes.clone(),
        has_model,
        suites,
    }
}

pub(super) fn suite(class: &Class, suite: &Suite, root: &Path) -> SuiteView {
    let folder = suite.path.parent().unwrap_or(&suite.path);
    let neighbours = paths::entries(folder)
        .filter(|it| it.extension() == suite.path.extension() && *it != suite.path);

    let neighbours: BTreeSet<_> = neighbours.map(|it| paths::file_name(&it)).collect();
    let source = class
        .source
        .as_deref()
        .and_then(|path| read_source(path, class.report.encoding).ok());
    let is_current = |text: &String| {
        class
            .report
            .source_checksum
            .is_none_or(|it| it == source_checksum(text))
    };
    SuiteView {
        class: class.report.class.clone(),
        id: suite.id,
        folder: shown(folder, root),
        target: suite.target.clone(),
        moved_to: suite.moved.as_ref().map(|it| paths::file_name(&it.path)),
        needs_measuring: suite.tests.iter().any(|it| it.outcome.is_none()),
        file: paths::file_name(&suite.path),
        is_on_disk: suite.on_disk.is_some(),
        is_movable: suite.is_ours,
        neighbours: neighbours.into_iter().collect(),
        applied: suite.applied.clone(),
        tests: tests(class, suite),
        source: source
            .filter(is_current)
            .map(|it| it.replace("\r\n", "\n").replace('\r', "\n")),
        lines: lines(class),
    }
}

fn tests(class: &Class, suite: &Suite) -> Vec<TestView> {
    let listed = &class.report.suite;
    let contributions = listed.contributions();
    let view = |test: &Test| {
        let others = coverage(class, |other| other.is_chosen && !std::ptr::eq(other, test));
        let own = test.coverage().cloned().unwrap_or_default();
        let report = test.report.as_ref().filter(|_| test.edit.is_none());
        let place = report.and_then(|own| {
            listed
                .tests
                .iter()
                .position(|it| it.name == own.name && it.file == own.file)
        });
        TestView {
            name: test.current_name().into(),
            code: Typed {
                text: Some(test.latest_code()),
                at: test.draft.at,
            },
            generated_code: test.code.clone(),
            status: match test.outcome {
                _ if test.draft.text.is_some() => Status::NotRun,
                None => Status::NotRun,
                Some(Outcome::Passed(_)) => Status::Passes,
                Some(Outcome::Failed(_)) => Status::Fails,
                Some(Outcome::Disabled) => Status::Disabled,
            },
            is_chosen: test.is_chosen,
            is_edited: test.edit.is_some() || test.draft.text.is_some(),
            is_kept: report.is_some_and(|it| it.is_kept),
            kind: report.and_then(|it| it.kind),
            shows_bug: report.is_some_and(|it| it.result == TestResult::ShowsBug),
            rationale: report.map(|it| it.rationale.clone()).unwrap_or_default(),
            errors: test.failures().iter().map(ToString::to_string).collect(),
            own_lines: own.lines.difference(&others.lines).count(),
            own_branches: own.branches.difference(&others.branches).count(),
            own_kills: place.map_or(0, |it| contributions[it].kills.len()),
            lines: own.lines,
        }
    };
    suite.tests.iter().map(view).collect()
}

fn lines(class: &Class) -> Vec<LineView> {
    let report = &class.report;
    let (chosen, all) = (
        coverage(class, |it| it.is_chosen),
        coverage(class, |_| true),
    );
    let missed = report.missed_lines.iter().flat_map(|it| &it.lines);
    let once_run = report.suite.tests.iter().flat_map(|it| &it.lines);
    let known = missed
        .chain(once_run)
        .chain(&report.suite.branch_lines)
        .chain(&all.lines);
    let line = |&number: &u32| {
        let taken = |coverage: &Coverage| {
            let own = report
                .suite
                .branch_lines
                .iter()
                .enumerate()
                .filter(|it| *it.1 == number);
            Count::of(own.map(|it| coverage.branches.contains(&it.0)))
        };
        let is_run = chosen.lines.contains(&number);
        LineView {
            is_lost: is_run != all.lines.contains(&number) || taken(&chosen) != taken(&all),
            branches: taken(&chosen),
            number,
            is_run,
        }
    };
    known
        .collect::<BTreeSet<_>>()
        .into_iter()
        .map(line)
        .collect()
}
