//! Counts what a written suite covers, as JaCoCo would.

use std::collections::BTreeMap;

use crate::junit::Verified;
use crate::report::{ClassReport, Count, Uncovered};
use crate::subject::code::{Code, Goal, GoalKind};

/// For each goal, the kind of reason and the sentence to give if the suite does not cover it.
/// Empty where coverage was not the aim.
pub(super) type Reasons = Vec<(&'static str, String)>;

pub(super) fn describe(
    code: &Code,
    verified: &[Verified],
    reasons: Reasons,
    report: &mut ClassReport,
) {
    for suite in verified {
        report.tests += suite.tests;
        report.dropped_tests += suite.dropped.len();
        report.drop_reasons.extend(suite.dropped.iter().cloned());
    }
    let is_hit = |probe: &usize| verified.iter().any(|it| it.probes.contains(probe));
    let is_covered = |goal: &Goal| goal.probes.iter().any(is_hit);
    // A line may hold code of several methods, such as a lambda's, and counts once.
    let mut lines = BTreeMap::new();
    let mut reasons = reasons.into_iter();
    for goal in &code.goals {
        let reason = reasons.next();
        let method = &code.methods[goal.method];
        match goal.kind {
            GoalKind::Line => *lines.entry(goal.line).or_insert(false) |= is_covered(goal),
            GoalKind::Branch if is_covered(goal) => report.branches.covered += 1,
            GoalKind::Branch => {
                report
                    .uncovered
                    .extend(reason.map(|(kind, reason)| Uncovered {
                        class: method.class.clone(),
                        method: method.name.clone(),
                        line: goal.line,
                        kind: kind.into(),
                        reason,
                    }));
            }
        }
    }
    // Line 0 stands for code that was compiled without line numbers.
    lines.remove(&0);
    report.branches.total = code
        .goals
        .iter()
        .filter(|it| it.kind == GoalKind::Branch)
        .count();
    report.lines = Count {
        covered: lines.values().filter(|&&covered| covered).count(),
        total: lines.len(),
    };
}
