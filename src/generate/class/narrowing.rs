//! Narrows a search to the goals that a run is about and that no other test covers.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::findings::Finding;
use crate::report::SearchInputs;
use crate::search::Problem;
use crate::subject::code::{Code, Goal, MethodId, Mutant};

impl SearchInputs {
    /// Whether every goal of the class is wanted.
    pub(in crate::generate) fn is_whole(&self) -> bool {
        self.scope.is_none() && self.covered.is_empty()
    }

    fn wants(&self, goal: &Goal, code: &Code) -> bool {
        let method = &code.methods[goal.method];
        let is_aimed_at = self
            .scope
            .as_ref()
            .is_none_or(|it| it.has(method, goal.line));
        self.renewed.has(method, goal.line)
            || (is_aimed_at && !goal.is_covered(|it| self.covered.contains(&it)))
    }

    /// Sets aside the goals that are not wanted. Distances are then traced only in constructors, and
    /// in the methods that a call can reach together with a wanted one.
    pub(super) fn narrow(&self, problem: &mut Problem) {
        let Some(code) = Arc::get_mut(&mut problem.code).filter(|_| !self.is_whole()) else {
            return;
        };
        let spared: Vec<_>;
        (code.goals, spared) = std::mem::take(&mut code.goals)
            .into_iter()
            .partition(|it| self.wants(it, code));
        code.spared.extend(spared);
        let wanted: BTreeSet<MethodId> = code.goals.iter().map(|it| it.method).collect();
        let leading = problem
            .hints
            .reach
            .iter()
            .filter(|reach| reach.iter().any(|it| wanted.contains(&it.0)));
        let related: BTreeSet<_> = leading
            .flatten()
            .map(|it| it.0)
            .chain(wanted.iter().copied())
            .collect();
        for edge in &mut code.edges {
            edge.method = edge
                .method
                .filter(|&it| related.contains(&it) || code.methods[it].is_constructor());
        }
    }

    /// Keeps the mutants on the lines of the subject's goals.
    pub(super) fn narrow_mutants(&self, mutants: &mut Code, subject: &Code) {
        let lines: BTreeSet<_> = subject
            .goals
            .iter()
            .map(|it| (subject.methods[it.method].key(), it.line))
            .collect();
        let methods = &mutants.methods;
        mutants.mutants.retain(|mutant| {
            (self.is_whole() && subject.spared.is_empty())
                || lines.contains(&(methods[mutant.method].key(), mutant.line))
        });
    }

    /// Whether a mutant may get a test that adds no coverage. What other tests kill is unknown.
    pub(super) fn is_worth_a_test(&self, mutant: &Mutant, mutants: &Code) -> bool {
        self.covered.is_empty()
            || self
                .renewed
                .has(&mutants.methods[mutant.method], mutant.line)
    }

    /// Whether a finding lies in, or is reached through, a method that the run is about.
    pub(super) fn concerns(&self, finding: &Finding, code: &Code) -> bool {
        let frames = || {
            finding
                .diagnosis
                .frames
                .iter()
                .chain([&finding.cause.place])
        };
        self.scope.is_none()
            || code
                .goals
                .iter()
                .map(|it| &code.methods[it.method])
                .any(|method| {
                    frames().any(|it| it.class == method.class && it.method == method.name)
                })
    }
}
