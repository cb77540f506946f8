//! Searches for tests that behave otherwise on a new build of the subject than on the old.
//!
//! Either build may have the branch that leads to the difference, so each gets a search of its
//! own, aimed at the methods that changed. The two take turns.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Budget, Problem, Search, allowance};
use crate::Result;
use crate::catalog::Catalog;
use crate::goals::{Difference, Individual, is_artefact, sound_difference};
use crate::runner::{BuildId, Execution, Mode, Observation, Outcome, Pending, Purpose, Trace};

use crate::subject::code::{Code, Method};
use crate::testcase::Test;

/// Evaluations in one search's turn.
const TURN: u64 = 6000;
/// How many inspecting calls are appended to a test, so that a changed state can show.
const INSPECTIONS: usize = 3;

/// The call that shows a difference, and whether it throws on the old build and on the new.
pub(crate) type Symptom = (usize, bool, bool);

/// What the other build is.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum OtherBuild {
    /// Every difference is wanted, but no test that would hang on it.
    NewVersion,
    /// One difference is enough, and an endless loop is one.
    Mutant,
}

/// Observes one search's tests on both builds, and keeps those that differ.
pub(super) struct Comparison {
    other_build: OtherBuild,
    /// By member: whether it may run changed code.
    is_affected: Vec<bool>,
    running: Option<(Vec<Execution>, [Pending; 2])>,
    found: Differences,
}

#[derive(Default)]
pub(crate) struct Differences {
    /// The simplest test for each symptom, with its trace on the old build.
    pub witnesses: BTreeMap<Symptom, Individual>,
    /// For each member, the quickest test that runs on the old build and is stopped there on the
    /// new, with its steps. No such test can be written.
    pub stopped: BTreeMap<usize, (u32, Arc<Test>)>,
}

impl Differences {
    fn keep_simplest(&mut self, (symptom, new): (Symptom, Individual)) {
        if self
            .witnesses
            .get(&symptom)
            .is_none_or(|old| new.cost < old.cost)
        {
            self.witnesses.insert(symptom, new);
        }
    }

    fn keep_quickest(&mut self, (member, new): (usize, (u32, Arc<Test>))) {
        if self.stopped.get(&member).is_none_or(|old| new.0 < old.0) {
            self.stopped.insert(member, new);
        }
    }
}

/// By method: whether it is new or differs from the other build's.
pub(crate) fn changed_methods(code: &Code, other: &Code) -> Vec<bool> {
    fn key(method: &Method) -> (&str, &str, &str) {
        (&method.class, &method.name, &method.descriptor)
    }
    let digests: BTreeMap<_, _> = other
        .methods
        .iter()
        .map(|it| (key(it), it.digest))
        .collect();
    // A callee that the other build's code does not reach was not measured there.
    let differs = |method: &Method| {
        digests
            .get(&key(method))
            .map_or(method.in_subject, |&digest| digest != method.digest)
    };
    code.methods.iter().map(differs).collect()
}

/// As `changed_methods`, but a changed initialiser gives way to the methods that read its fields,
/// since the change shows there.
fn affected_methods(code: &Code, other: &Code) -> Vec<bool> {
    let mut changed = changed_methods(code, other);
    for (id, initialiser) in code.methods.iter().enumerate() {
        if initialiser.is_initialiser() && std::mem::take(&mut changed[id]) {
            let is_written = |field| initialiser.fields_written.contains(field);
            for (is_changed, method) in changed.iter_mut().zip(&code.methods) {
                *is_changed |=
                    !method.is_initialiser() && method.fields_read.iter().any(is_written);
            }
        }
    }
    changed
}

/// A run as a written test sees it. If the test expects an exception's exact class, the exception's
/// superclasses do not count.
pub(crate) fn as_asserted(run: &Observation, is_exact: bool) -> Cow<'_, Observation> {
    let mut run = Cow::Borrowed(run);
    if is_exact && run.thrown.len() > 1 {
        run.to_mut().thrown.truncate(1);
    }
    run
}

/// The test up to where it fails on the new build, if it does.
pub(crate) fn witness(
    test: &Arc<Test>,
    old: &Trace,
    new: &Trace,
    catalog: &Catalog,
    other_build: OtherBuild,
) -> Option<(Symptom, Individual)> {
    let is_comparable = old.is_usable()
        && !is_artefact(old, catalog)
        && (new.is_usable() || other_build == OtherBuild::Mutant);
    let (seen, other) = old
        .observation
        .as_deref()
        .zip(new.observation.as_deref())
        .filter(|_| is_comparable)?;
    let difference = sound_difference(
        test,
        catalog,
        seen,
        &as_asserted(other, other_build == OtherBuild::NewVersion),
    )?;
    let length = difference.length(test);
    let call = catalog[test.statements[length - 1].operation()?].member;
    let throws =
        |trace: &Trace| matches!(difference, Difference::Outcome(at) if at == trace.completed);
    let mut trace = old.clone();
    trace.observation = None;
    let individual = Individual::new(Arc::new(test.prefix(length)), trace, catalog);
    Some(((call, throws(old), throws(new)), individual))
}

/// Runs both searches until the budget ends.
pub(crate) fn find_differences(
    searches: &mut [Search; 2],
    budget: Budget,
    other_build: OtherBuild,
) -> Result<Differences> {
    let codes = searches.each_ref().map(|it| it.problem.code.clone());
    for (search, other) in searches.iter_mut().zip(codes.iter().rev()) {
        let changed = affected_methods(&search.problem.code, other);
        search.comparison = Some(Comparison::new(search.problem, &changed, other_build));
        search.objectives.changed = (0..changed.len()).filter(|&it| changed[it]).collect();
    }
    searches[1].evaluator.build = BuildId::Other;
    for turn in [0, 1].into_iter().cycle() {
        let spent = searches[1 - turn].evaluations();
        let search = &mut searches[turn];
        search.tracker.budget = budget.less(spent);
        search.tracker.turn_ends = search.evaluations() + TURN;
        super::run(search)?;
        if search.stop().is_some() || search.evaluations() < search.tracker.turn_ends {
            break;
        }
    }
    let mut found = Differences::default();
    for search in searches {
        let Some(mut comparison) = search.comparison.take() else {
            continue;
        };
        comparison.collect(&search.problem.catalog)?;
        let Differences { witnesses, stopped } = comparison.found;
        witnesses
            .into_iter()
            .for_each(|witness| found.keep_simplest(witness));
        stopped
            .into_iter()
            .for_each(|test| found.keep_quickest(test));
    }
    Ok(found)
}

impl Comparison {
    fn new(problem: &Problem, changed: &[bool], other_build: OtherBuild) -> Self {
        let reaches = |reach: &Vec<(usize, u8)>| reach.iter().any(|&(method, _)| changed[method]);
        Self {
            other_build,
            is_affected: problem.hints.reach.iter().map(reaches).collect(),
            running: None,
            found: Differences::default(),
        }
    }

    /// Submits tests that the search has just run to both builds, and takes in the previous ones.
    pub fn compare(&mut self, individuals: &[Individual], search: &mut Search) -> Result<()> {
        let Problem { catalog, hints, .. } = search.problem;
        let mut executions = Vec::new();
        for Individual { test, trace, .. } in individuals {
            let is_likely = search.objectives.changed.is_empty()
                || test
                    .operations()
                    .any(|id| self.is_affected[catalog[id].member]);
            // The call graph misses some calls, and the change may lie beyond the measured code.
            if trace.is_usable() && (is_likely || search.random.chance(0.2)) {
                let test = test.inspected(catalog, hints, &mut search.random, INSPECTIONS);
                executions.push(Execution::limited(test, allowance(2 * trace.steps)));
            }
        }
        let pending = [BuildId::Current, BuildId::Other].map(|build| {
            let mode = Mode {
                build,
                ..Mode::observing(search.settings.max_steps)
            };
            let purpose = Purpose::Search { deadline: None };
            search
                .evaluator
                .runner
                .submit(mode, &executions, purpose, 2)
        });
        self.collect(catalog)?;
        self.running = Some((executions, pending));
        Ok(())
    }

    pub fn is_over(&self) -> bool {
        self.other_build == OtherBuild::Mutant && !self.found.witnesses.is_empty()
    }

    fn collect(&mut self, catalog: &Catalog) -> Result<()> {
        let Some((executions, [old, new])) = self.running.take() else {
            return Ok(());
        };
        let (old, new) = (old.wait()?, new.wait()?);
        for (Execution { test, .. }, (old, new)) in executions.iter().zip(old.iter().zip(&new)) {
            if let Some(witness) = witness(test, old, new, catalog, self.other_build) {
                self.found.keep_simplest(witness);
            } else if old.is_usable()
                && !new.is_usable()
                && new.outcome != Outcome::Skipped
                && let Some(call) = test.operation_at(new.completed)
            {
                self.found
                    .keep_quickest((catalog[call].member, (old.steps, test.clone())));
            }
        }
        Ok(())
    }
}
