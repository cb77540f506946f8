//! Counts what a written suite covers, as JaCoCo would.

use std::collections::{BTreeMap, BTreeSet};

use crate::check::VerifiedSuite;
use crate::goals::CRASH;
use crate::report::{ClassReport, Count, MissedLines, Uncovered};
use crate::subject::code::{Code, Goal, GoalKind};

/// For each goal of the search, the kind of reason and the sentence to give if the suite does not
/// cover it. Empty where coverage was not the aim.
pub(in crate::generate) type Reasons = Vec<(&'static str, String)>;

const INLINED: &str =
    "a test in Kotlin runs its own copy of an inline function, which is not measured";

/// Adds the counts of written and dropped tests to a report.
pub(in crate::generate) fn tally(verified: &[VerifiedSuite], report: &mut ClassReport) {
    for suite in verified {
        report.tests += suite.tests;
        report.dropped_tests += suite.dropped.len();
        report.drop_reasons.extend(suite.dropped.iter().cloned());
    }
}

/// Counts the coverage of the suite's `own` probes, and lists the goals that not `any` test hits.
pub(in crate::generate) fn describe(
    code: &Code,
    own: &BTreeSet<usize>,
    any: &BTreeSet<usize>,
    reasons: Reasons,
    report: &mut ClassReport,
) {
    count(code, own, report);
    let is_covered = |goal: &Goal| goal.is_covered(|it| any.contains(&it));
    // A line may hold code of several methods, and is missed only if all of it is.
    let goals = code.goals.iter().chain(&code.spared);
    let mut placed: BTreeSet<_> = goals
        .filter(|it| is_covered(it))
        .map(|it| it.line)
        .chain([0])
        .collect();
    let mut lines: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (goal, reason) in code
        .goals
        .iter()
        .zip(reasons)
        .filter(|it| !is_covered(it.0))
    {
        let method = &code.methods[goal.method];
        let (kind, reason) = match method.is_inline {
            true => ("inlined", INLINED.into()),
            false => reason,
        };
        match goal.kind {
            GoalKind::Branch => report.uncovered.push(Uncovered {
                class: method.class.clone(),
                method: method.name.clone(),
                line: goal.line,
                kind: kind.into(),
                reason,
            }),
            GoalKind::Line if placed.insert(goal.line) => {
                lines.entry((kind, reason)).or_default().push(goal.line);
            }
            GoalKind::Line => {}
        }
    }
    report.crash_only_branches = report
        .uncovered
        .iter()
        .filter(|it| it.kind == CRASH)
        .count();
    let missed = |((kind, reason), lines): ((&str, _), _)| MissedLines {
        kind: kind.into(),
        reason,
        lines,
    };
    report.missed_lines = lines.into_iter().map(missed).collect();
}

pub(in crate::generate) fn count(code: &Code, probes: &BTreeSet<usize>, report: &mut ClassReport) {
    let is_covered = |goal: &Goal| goal.is_covered(|it| probes.contains(&it));
    let of_kind = |kind| {
        code.goals
            .iter()
            .chain(&code.spared)
            .filter(move |it| it.kind == kind)
    };
    // A line may hold code of several methods, such as a lambda's, and counts once.
    let mut lines = BTreeMap::new();
    // Line 0 stands for code that was compiled without line numbers.
    for goal in of_kind(GoalKind::Line).filter(|it| it.line > 0) {
        *lines.entry(goal.line).or_insert(false) |= is_covered(goal);
    }
    report.branches = Count::of(of_kind(GoalKind::Branch).map(is_covered));
    report.lines = Count::of(lines.into_values());
}
