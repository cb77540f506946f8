//! Turns tests that behave differently on two builds into scenarios that fail on the other one.
//! The other build is a new version of the subject, or a mutant that a model wrote.

use std::collections::{BTreeMap, BTreeSet};

use super::stabiliser::{Stabiliser, steps_with_assertions};
use crate::Result;
use crate::goals::Individual;
use crate::runner::{BuildId, Execution, Mode, Runner, Trace};
use crate::search::{self, OtherBuild, Problem, Settings, Symptom};
use crate::suite::{self, Candidate, Limits, Need, Scenario, TestPrefix};

/// One change can show through hundreds of calls, and the simplest few say as much as all.
const MAX_TESTS: usize = 20;
const LIMITS: Limits = Limits {
    edits_per_test: 2500,
    effort: 100_000_000,
};

/// The subject and one other build, both loaded in a runner.
pub(super) struct BuildPair<'a> {
    runner: &'a dyn Runner,
    /// The subject's own problem.
    problem: &'a Problem,
    other: OtherBuild,
    max_steps: u32,
}

impl<'a> BuildPair<'a> {
    pub fn new(
        runner: &'a dyn Runner,
        problem: &'a Problem,
        other: OtherBuild,
        settings: &Settings,
    ) -> Self {
        Self {
            runner,
            problem,
            other,
            max_steps: steps_with_assertions(settings),
        }
    }

    /// Gives the traces on the subject, then those on the other build.
    pub fn run(&self, executions: &[Execution]) -> Result<[Vec<Trace>; 2]> {
        let run = |build| {
            let mode = Mode {
                build,
                ..Mode::observing(self.max_steps)
            };
            self.runner.run(mode, executions)
        };
        Ok([run(BuildId::Current)?, run(BuildId::Other)?])
    }

    /// Shrinks the tests that show a difference, and keeps the cheapest for each sequence of calls.
    pub fn simplest(&self, witnesses: BTreeMap<Symptom, Individual>) -> Result<Vec<Individual>> {
        let catalog = &self.problem.catalog;
        let mut witnesses: Vec<_> = witnesses
            .into_iter()
            .map(|(symptom, test)| (test, symptom))
            .collect();
        witnesses.sort_by_key(|(test, _)| test.cost);
        witnesses.truncate(match self.other {
            OtherBuild::Mutant => 2,
            OtherBuild::NewVersion => 3 * MAX_TESTS,
        });
        // An edit may expose the change through another call, which is how symptoms of one cause merge.
        let still_differ = |candidates: &[Candidate<Symptom>]| {
            let executions: Vec<_> = candidates.iter().map(Candidate::execution).collect();
            let [old, new] = self.run(&executions)?;
            let kept =
                candidates
                    .iter()
                    .zip(old.iter().zip(&new))
                    .map(|(candidate, (old, new))| {
                        let ((_, threw, throws), individual) =
                            search::witness(&candidate.test, old, new, catalog, self.other)?;
                        ((threw, throws) == (candidate.purpose.1, candidate.purpose.2))
                            .then_some(individual)
                    });
            Ok((
                kept.collect(),
                suite::effort_of(&old) + suite::effort_of(&new),
            ))
        };
        let shrunk = suite::shrink(witnesses, catalog, LIMITS, still_differ)?;
        let mut tests: Vec<_> = shrunk.into_iter().map(|(test, _)| test).collect();
        tests.sort_by_key(|it| it.cost);
        let mut seen = BTreeSet::new();
        tests.retain(|individual| {
            let members: Vec<_> = individual
                .test
                .operations()
                .map(|id| catalog[id].member)
                .collect();
            seen.insert((members, individual.trace.threw()))
        });
        tests.truncate(MAX_TESTS);
        Ok(tests)
    }

    /// Gives each test a stable assertion that fails on the other build, or drops the test.
    /// `changed` says of each of the subject's methods whether the builds differ in it.
    pub fn expose(
        &self,
        witnesses: &[Individual],
        changed: &[bool],
        stabiliser: &Stabiliser,
    ) -> Result<Vec<Scenario>> {
        let Problem { catalog, hints, .. } = self.problem;
        let prefix = |witness: &Individual| {
            let last_call = witness.test.operations().last();
            let reach = last_call.map(|id| &hints.reach[catalog[id].member]);
            let reaches_change = reach.is_some_and(|reach| reach.iter().any(|it| changed[it.0]));
            if witness.trace.threw() || reaches_change {
                TestPrefix::of(&witness.test)
            } else {
                TestPrefix::ending_in_inspection(&witness.test, catalog)
            }
        };
        let mut scenarios =
            stabiliser.candidates(&witnesses.iter().map(prefix).collect::<Vec<_>>())?;
        stabiliser.stabilise(&mut scenarios)?;
        if self.other == OtherBuild::NewVersion {
            self.expect_exact_classes(&mut scenarios)?;
        }
        let failing = self.failing_assertions(&scenarios)?;
        let exposed = scenarios
            .into_iter()
            .zip(failing)
            .filter_map(|(mut scenario, failing)| {
                let needed = failing?
                    .into_iter()
                    .min_by_key(|&it| scenario.checks[it].need);
                scenario.retain_assertions(|number, assertion| {
                    assertion.need == Need::Always || Some(number) == needed
                });
                Some(scenario)
            });
        Ok(exposed.collect())
    }

    /// For each scenario, the assertions that fail on the other build. None if it passes there.
    pub fn failing_assertions(&self, scenarios: &[Scenario]) -> Result<Vec<Option<Vec<usize>>>> {
        let [old, new] = self.run(&executions(scenarios))?;
        let failing = scenarios
            .iter()
            .zip(old.iter().zip(&new))
            .map(|(scenario, (old, new))| {
                let (old, new) = (old.observation.as_ref()?, new.observation.as_ref()?);
                let new = search::as_asserted(new, scenario.expects_exact_class);
                scenario.failing_assertions(&self.problem.catalog, old, &new)
            });
        Ok(failing.collect())
    }

    /// Where the new build throws a subclass of the old exception, `assertThrows` would pass on both.
    fn expect_exact_classes(&self, scenarios: &mut [Scenario]) -> Result<()> {
        let [_, new] = self.run(&executions(scenarios))?;
        for (scenario, trace) in scenarios.iter_mut().zip(new) {
            let mut superclasses = trace
                .observation
                .iter()
                .flat_map(|seen| seen.thrown.iter().skip(1));
            scenario.expects_exact_class =
                superclasses.any(|class| Some(class) == scenario.thrown.as_ref());
        }
        Ok(())
    }
}

fn executions(scenarios: &[Scenario]) -> Vec<Execution> {
    scenarios.iter().map(|it| it.test.clone().into()).collect()
}
