//! Counts what a written suite covers, as JaCoCo would.

use std::collections::BTreeMap;

use crate::junit::Verified;
use crate::report::{ClassReport, Count, Uncovered};
use crate::subject::code::{Code, Goal, GoalKind};

/// For each goal, the kind of reason and the sentence to give if the suite does not cover it.
pub(super) type Reasons = Vec<(&'static str, String)>;

pub(super) fn describe(
    code: &Code,
    verified: &Verified,
    reasons: Reasons,
    report: &mut ClassReport,
) {
    report.tests = verified.tests;
    report.dropped_tests += verified.dropped.len();
    report.drop_reasons.extend(verified.dropped.iter().cloned());
    let is_covered = |goal: &Goal| {
        goal.probes
            .iter()
            .any(|probe| verified.probes.contains(probe))
    };
    // A line may hold code of several methods, such as a lambda's, and counts once.
    let mut lines = BTreeMap::new();
    for (goal, (kind, reason)) in code.goals.iter().zip(reasons) {
        let method = &code.methods[goal.method];
        match goal.kind {
            GoalKind::Line => *lines.entry(goal.line).or_insert(false) |= is_covered(goal),
            GoalKind::Branch if is_covered(goal) => report.branches.covered += 1,
            GoalKind::Branch => {
                let (class, method) = (method.class.clone(), method.name.clone());
                report.uncovered.push(Uncovered {
                    class,
                    method,
                    line: goal.line,
                    kind: kind.into(),
                    reason,
                });
            }
        }
    }
    // Line 0 stands for code that was compiled without line numbers.
    lines.remove(&0);
    report.branches.total = report.branches.covered + report.uncovered.len();
    report.lines = Count {
        covered: lines.values().filter(|&&covered| covered).count(),
        total: lines.len(),
    };
}
