//! Says which code a comparison could not run, since finding no difference says nothing of that.

use std::collections::BTreeSet;

use crate::goals::explain;
use crate::project::missing_class;
use crate::runner::Outcome;
use crate::search::{self, Search};
use crate::selection::Aim;
use crate::subject::code::{Goal, Method};

/// The calls of the subject that one of the builds cannot link, such as for want of a jar.
pub(super) fn unlinked(searches: &[Search; 2]) -> Vec<String> {
    let mut reasons = BTreeSet::new();
    for (search, build) in searches.iter().zip(["old", "new"]) {
        for failure in search.archive.failures() {
            let culprit = failure.test.statements.get(failure.trace.completed);
            let operation = culprit.and_then(|statement| statement.operation());
            let operation = operation.map(|id| &search.problem.catalog[id]);
            let (Outcome::Unlinked(error), Some(operation)) = (&failure.trace.outcome, operation)
            else {
                continue;
            };
            // The report lists the members that the new build lacks by themselves.
            let is_removed = error.contains("NoSuch") && error.contains(&*operation.name);
            if operation.is_declared_in_subject && !is_removed {
                reasons.insert(match missing_class(error) {
                    Some(class) => {
                        format!("code that needs {class}, which the {build} class path lacks")
                    }
                    None => format!("code that cannot be loaded in the {build} build: {error}"),
                });
            }
        }
    }
    reasons.into_iter().collect()
}

/// The changed methods that no test ran. `aim` is what changed, where the run has worked that out.
pub(super) fn never_run(searches: &[Search; 2], aim: Option<&Aim>) -> Vec<String> {
    // A mere caller is looked at in addition to the changed code, which is compared by itself.
    if aim.is_some_and(|aim| !aim.is_change) {
        return Vec::new();
    }
    let mut ran = BTreeSet::new();
    for search in searches {
        let code = &search.problem.code;
        let covered = (0..code.goals.len()).filter(|&goal| search.archive.test_for(goal).is_some());
        ran.extend(covered.map(|goal| code.methods[code.goals[goal].method].key()));
    }
    let [old, new] = searches;
    let (problem, code) = (new.problem, &new.problem.code);
    let shared: BTreeSet<_> = old.problem.code.methods.iter().map(Method::key).collect();
    let changed = search::changed_methods(code, &old.problem.code);
    let matters = |goal: &Goal| {
        let method = &code.methods[goal.method];
        let is_affected = changed[goal.method] || aim.is_some_and(|aim| aim.has(method, goal.line));
        !method.is_initialiser()
            && shared.contains(&method.key())
            && (is_affected || ran.is_empty())
    };
    let (mut reasons, mut listed) = (Vec::new(), BTreeSet::new());
    for (id, goal) in code
        .goals
        .iter()
        .enumerate()
        .filter(|(_, goal)| matters(goal))
    {
        let method = &code.methods[goal.method];
        if !ran.contains(&method.key()) && listed.insert(goal.method) {
            let (_, why) = explain(
                id,
                &new.archive,
                &problem.catalog,
                &problem.hints,
                &new.guide,
            );
            reasons.push(format!(
                "{} at line {}, which no test ran: {why}",
                method.name, goal.line
            ));
        }
    }
    reasons
}
