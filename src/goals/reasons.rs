//! Says why a goal was not covered.

use super::Archive;
use crate::catalog::{Hints, OperationId, Role, TypeId};
use crate::runner::Outcome;
use crate::subject::code::Goal;
use crate::testcase::{Guide, Operands};

/// The code for a goal that only tests which crash have covered.
pub(crate) const CRASH: &str = "crash";

/// Gives a code for programs to read, and a sentence for people.
pub(crate) fn explain(
    id: usize,
    archive: &Archive,
    hints: &Hints,
    guide: &Guide,
) -> (&'static str, String) {
    let goal = &archive.code.goals[id];
    if archive.code.methods[goal.method].is_initialiser() {
        return (
            "initialiser",
            "in code that runs when its class or module is loaded, and takes no input".into(),
        );
    }
    if archive.test_for(id).is_some() && !archive.is_covered(id) {
        return (CRASH, "covered only by a test that then crashes".into());
    }
    if archive.test_for(id).is_some() && archive.code.methods[goal.method].is_accessor {
        return pointless();
    }
    if archive.test_for(id).is_some() || archive.is_fluke(id) {
        return (
            "unstable",
            "covered only under some clock, locale, hash code, or order of tests or threads".into(),
        );
    }
    let near = goal
        .edges
        .iter()
        .find_map(|&edge| archive.frontier.approaches[edge].best.as_ref());
    let obstacle = goal
        .edges
        .iter()
        .find_map(|&edge| archive.obstacles[edge].as_ref());
    match (obstacle, near) {
        (Some(outcome @ (Outcome::Refused(_) | Outcome::Unlinked(_))), _) => {
            ("guard", stopped(outcome))
        }
        (_, Some(near)) if near.miss.distance.is_taken() => {
            ("reached", "taken, but a call beyond it always threw".into())
        }
        (Some(outcome), _) => ("guard", stopped(outcome)),
        (None, Some(near)) => (
            "reached",
            closest(&near.individual.trace.operands(&near.miss)),
        ),
        (None, None) => unreached(goal, archive, hints, guide),
    }
}

pub(crate) const POINTLESS: &str = "pointless";

/// The reason for a line that a test reaches, where that test is not worth writing.
pub(crate) fn pointless() -> (&'static str, String) {
    let sentence = "its test would only exercise an accessor, or have nothing to assert";
    (POINTLESS, sentence.into())
}

fn stopped(outcome: &Outcome) -> String {
    match outcome {
        Outcome::Refused(action) => format!("stopped by a guard: the code {action}"),
        Outcome::Unlinked(error) => format!("stopped by a class that cannot be loaded: {error}"),
        Outcome::Lost => "stopped because it is slow, hangs or ends its process".into(),
        _ => "stopped by the limit on loops, recursion and memory, which search.max_steps sets"
            .into(),
    }
}

fn closest(operands: &Operands) -> String {
    let text = |units: &[u16]| format!("{:?}", String::from_utf16_lossy(units));
    let (left, right) = match operands {
        Operands::None => return "reached, but the condition never went this way".into(),
        Operands::Integers(left, right) => (left.to_string(), right.to_string()),
        Operands::Floats(left, right) => (format!("{left:?}"), format!("{right:?}")),
        Operands::Texts(left, right) | Operands::Pattern(left, right) => (text(left), text(right)),
    };
    format!("reached; the closest operands were {left} and {right}")
}

fn unreached(
    goal: &Goal,
    archive: &Archive,
    hints: &Hints,
    guide: &Guide,
) -> (&'static str, String) {
    let catalog = &*archive.catalog;
    let edges = archive
        .code
        .edges
        .iter()
        .enumerate()
        .filter(|(_, edge)| edge.method == Some(goal.method));
    if edges
        .clone()
        .any(|(edge, _)| archive.frontier.is_taken(edge))
    {
        return (
            "behind",
            "behind another branch that was not covered, or a call that always threw".into(),
        );
    }
    if let Some(ty) = catalog.missing_dependency_of(goal.method, hints) {
        return (
            "no_way_to_build",
            format!("no way to build {}", catalog[ty].java),
        );
    }
    let runs_it = |id: &OperationId| {
        catalog[*id].role == Role::Target
            && hints.reach[catalog[*id].member]
                .iter()
                .any(|&(method, _)| method == goal.method)
    };
    let callers: Vec<_> = catalog.operation_ids().filter(runs_it).collect();
    let makers = |ty: TypeId| catalog[ty].makers.iter().map(|&(maker, _)| maker);
    let is_lacking = |&ty: &TypeId| {
        catalog[ty].height != Some(0) && !makers(ty).any(|maker| guide.has_worked(maker))
    };
    let lacking: Option<Vec<_>> = callers
        .iter()
        .map(|&id| catalog[id].inputs.iter().copied().find(is_lacking))
        .collect();
    let stopper = |id: OperationId| {
        archive
            .unusable_tests
            .get(&id)
            .filter(|_| !guide.has_worked(id))
            .map(|it| &it.trace.outcome)
    };
    match (
        lacking.as_deref(),
        callers.iter().find_map(|&id| stopper(id)),
    ) {
        (Some([]), _) => ("no_caller", "no caller that a test can reach".into()),
        (Some(&[ty, ..]), _) => {
            let cause = makers(ty)
                .find_map(stopper)
                .map(|outcome| format!(" ({})", stopped(outcome)));
            (
                "no_way_to_build",
                format!(
                    "no way to build {}{}",
                    catalog[ty].java,
                    cause.unwrap_or_default()
                ),
            )
        }
        (None, Some(outcome)) => ("guard", stopped(outcome)),
        (None, None) => (
            "behind",
            "its callers never got as far as calling it".into(),
        ),
    }
}
