//! Chooses the scenarios of a suite and their assertions: for coverage, for findings and for mutants.

use std::sync::Arc;

use crate::Result;
use crate::findings::{self, BugTests, Cause, Finding, Severity};
use crate::generate::backend::Backend;
use crate::generate::stabiliser::{Stabiliser, steps_with_assertions};
use crate::generate::state::RunContext;
use crate::goals::{Individual, Kills};
use crate::report::SearchInputs;
use crate::runner::Runner;
use crate::search::Problem;
use crate::subject::Subject;
use crate::suite::{self, MutationAnalysis, Need, Scenario, Survival, TestPrefix};

/// So many findings get a test of their own, where coverage has not given them one.
const MAX_BUG_TESTS: usize = 10;

pub(super) struct AssertionChooser<'a> {
    subject: &'a Subject,
    problem: &'a Problem,
    inputs: &'a SearchInputs,
    stabiliser: Stabiliser<'a>,
    runner: &'a dyn Runner,
    bug_tests: BugTests,
    /// Somebody asked for this class's tests, so poor ones are better than none.
    wants_some_test: bool,
    max_steps: u32,
}

pub(super) struct ChosenScenarios {
    pub scenarios: Vec<Scenario>,
    /// For each mutant, how near the scenarios come to killing it.
    pub survivals: Vec<Survival>,
    /// How many of the tests that coverage needed were dropped as unstable.
    pub unstable_tests: usize,
    /// The goals of the tests that were dropped as pointless.
    pub pointless_goals: Vec<usize>,
    pub are_sole_kills_known: bool,
}

impl<'a> AssertionChooser<'a> {
    pub fn new(
        backend: &'a dyn Backend,
        context: RunContext,
        subject: &'a Subject,
        problem: &'a Problem,
        inputs: &'a SearchInputs,
        is_named: bool,
    ) -> Result<Self> {
        Ok(Self {
            subject,
            problem,
            inputs,
            stabiliser: Stabiliser::new(backend, problem, context.settings)?,
            runner: backend.runner()?,
            bug_tests: context.bug_tests,
            wants_some_test: is_named && inputs.is_whole(),
            max_steps: steps_with_assertions(context.settings),
        })
    }

    /// `tests` are the minimised tests for coverage. `kills` is None if mutants are not used.
    pub fn choose(
        &self,
        tests: &[Individual],
        findings: &[Finding],
        kills: Option<&Kills>,
    ) -> Result<ChosenScenarios> {
        let prefixes = self.refocused(tests.iter().map(|it| TestPrefix::of(&it.test)));
        let mut scenarios = self.stabiliser.candidates(&prefixes)?;
        for scenario in &mut scenarios {
            scenario.is_for_coverage = true;
        }
        let shown = self.label_bugs(&mut scenarios)?;
        let unshown = findings.iter().filter(|it| !shown.contains(&it.cause));
        scenarios.extend(self.for_findings(unshown)?);

        let for_coverage = |left: &[Scenario]| left.iter().filter(|it| it.is_for_coverage).count();
        let lost = tests.len() - for_coverage(&scenarios);
        let mut pointless_goals = self.drop_pointless(&mut scenarios)?;
        // Gives the number of tests for coverage that were lost.
        let stabilise = |scenarios: &mut Vec<Scenario>| -> Result<usize> {
            suite::join_twins(scenarios);
            let wanted = lost + for_coverage(scenarios);
            self.stabiliser.stabilise(scenarios)?;
            Ok(wanted - for_coverage(scenarios))
        };
        let Some(kills) = kills else {
            for scenario in &mut scenarios {
                scenario.retain_assertions(|_, assertion| assertion.need != Need::Spare);
            }
            return Ok(ChosenScenarios {
                unstable_tests: stabilise(&mut scenarios)?,
                scenarios,
                pointless_goals,
                survivals: Vec::new(),
                are_sole_kills_known: false,
            });
        };
        let mut analysis =
            MutationAnalysis::new(kills, &self.problem.catalog, self.runner, self.max_steps);
        // A likely bug's test will change when the bug is fixed, so it is relied on last.
        scenarios.sort_by_key(|it| it.bug.is_some());
        analysis.choose_checks(&mut scenarios)?;
        scenarios.extend(self.for_survivors(kills, &mut analysis, &scenarios)?);
        let unstable_tests = stabilise(&mut scenarios)?;
        // What a test was about may have turned out to vary.
        pointless_goals.extend(self.drop_pointless(&mut scenarios)?);
        suite::drop_redundant(
            &mut scenarios,
            &analysis,
            self.problem,
            self.runner,
            self.max_steps,
        )?;
        Ok(ChosenScenarios {
            are_sole_kills_known: analysis.share_kills(&mut scenarios)?,
            scenarios,
            survivals: analysis.survivals,
            unstable_tests,
            pointless_goals,
        })
    }

    /// A scenario for each serious crash. None if the subject has other tests, which may show it.
    fn for_findings<'f>(
        &self,
        findings: impl Iterator<Item = &'f Finding>,
    ) -> Result<Vec<Scenario>> {
        let deserves_test = |finding: &&Finding| {
            self.bug_tests != BugTests::Omitted
                && self.inputs.covered.is_empty()
                && finding.severity >= Severity::Medium
                && !finding.diagnosis.exception.is_empty()
        };
        let prefixes: Vec<_> = findings
            .filter(deserves_test)
            .take(MAX_BUG_TESTS)
            .map(|it| TestPrefix::of(&Arc::new(it.reproducer.test.clone())))
            .collect();
        let mut scenarios = self.stabiliser.candidates(&prefixes)?;
        self.label_bugs(&mut scenarios)?;
        scenarios.retain(|it| it.bug.is_some() && it.marks.is_steady());
        Ok(scenarios)
    }

    /// Scenarios for the mutants that are still alive, and that the search found a way to kill.
    fn for_survivors(
        &self,
        kills: &Kills,
        analysis: &mut MutationAnalysis,
        others: &[Scenario],
    ) -> Result<Vec<Scenario>> {
        let mutants = kills.code.mutants.iter();
        let alive: Vec<_> = mutants
            .filter(|it| self.inputs.is_worth_a_test(it, &kills.code))
            .map(|it| it.id)
            .filter(|it| analysis.alive.binary_search(it).is_ok())
            .collect();
        let prefixes = suite::minimise_killers(
            &kills.killers,
            &alive,
            &self.problem.catalog,
            self.runner,
            self.max_steps,
        )?;
        let parts = self.stabiliser.candidates(&self.refocused(prefixes))?;
        // A combined test comes first, so that it leaves its parts nothing to kill.
        let combined = suite::combined(&parts, &self.problem.catalog);
        let mut scenarios = self.stabiliser.candidates(&combined)?;
        scenarios.retain(|it| {
            it.thrown.is_none() && !it.checks.iter().any(|it| it.value.is_long_text())
        });
        scenarios.extend(parts);
        self.label_bugs(&mut scenarios)?;
        scenarios.retain(|it| !suite::is_pointless(it, others, self.problem));
        analysis.choose_checks(&mut scenarios)?;
        scenarios.retain(|it| !it.kills.is_empty());
        Ok(scenarios)
    }

    fn refocused(&self, prefixes: impl IntoIterator<Item = TestPrefix>) -> Vec<TestPrefix> {
        let refocused = |it| suite::refocused(it, self.problem);
        prefixes.into_iter().map(refocused).collect()
    }

    fn drop_pointless(&self, scenarios: &mut Vec<Scenario>) -> Result<Vec<usize>> {
        let mut kept = scenarios.clone();
        let goals = suite::drop_pointless(&mut kept, self.problem, self.runner, self.max_steps)?;
        if kept.is_empty() && self.wants_some_test {
            return Ok(Vec::new());
        }
        *scenarios = kept;
        Ok(goals)
    }

    /// Marks or removes the scenarios that end in a likely bug, and gives the causes of those bugs.
    fn label_bugs(&self, scenarios: &mut Vec<Scenario>) -> Result<Vec<Cause>> {
        findings::label(
            scenarios,
            self.bug_tests,
            self.subject,
            &self.problem.catalog,
            self.runner,
            self.max_steps,
        )
    }
}
