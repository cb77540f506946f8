//! Takes one class of two builds to tests that pass on the old and fail on the new.

use std::collections::{BTreeMap, BTreeSet};

use super::itemise::Items;
use super::problem::{prepare, rebased};
use super::{Laps, NewBuild, Role, Work, Workshop, blind_spots, coverage};
use crate::catalog::Catalog;
use crate::goals::Individual;
use crate::project::Kotlin;
use crate::render::Draft;
use crate::report::{ClassReport, Comparison, Failure};
use crate::runner::{Build, BuildId, Execution, Launch, Mode, Pool, Trace};
use crate::search::{self, Budget, OtherBuild, Problem, Search, Symptom};
use crate::selection::Choice;
use crate::subject::Subject;
use crate::suite::{self, Candidate, Limits, Need, Scenario, TestPrefix};
use crate::{Error, Result};

/// One change can show through hundreds of calls, and the simplest few say as much as all.
const MAX_TESTS: usize = 20;
const LIMITS: Limits = Limits {
    edits_per_test: 2500,
    effort: 100_000_000,
};

impl Workshop<'_> {
    pub(super) fn compare(
        &mut self,
        subject: Subject,
        choice: &Choice,
        new: &NewBuild,
        budget: Budget,
        report: &mut ClassReport,
    ) -> Result<()> {
        let progress = self.progress;
        let mut laps = Laps::start();
        if new.index.get(&subject.name).is_none() {
            return Err(Error::Failed("it is not on the new class path".into()));
        }

        progress.phase(&subject.name, "reading");
        let problem = prepare(&subject, &self.job.index, &mut self.searchers)?;
        let mut work = Work::new(subject, problem, report);
        work.report.phase_seconds.start = laps.next();
        self.seed(&mut work)?;
        let Work {
            subject,
            problem: old,
            tests,
            values,
            ..
        } = work;
        report.phase_seconds.seed = laps.next();
        let renewed = Subject {
            test_package: subject.test_package.clone(),
            language: subject.language,
            ..Subject::new(&subject.name, &new.index)
        };
        let code = self
            .searchers
            .load_beside(Build::other(&renewed, new.class_path.entries()))?;
        let problems = [rebased(&old, code, &subject, &self.searchers)?, old];
        let [renewed, old] = &problems;
        let changed_methods = changed_names([old, renewed]);
        report.phase_seconds.start += laps.next();

        progress.phase(&subject.name, "searching");
        let on_batch = |search: &Search| progress.searching(search, budget);
        let mut searches = [old, renewed].map(|it| self.search(it, budget, &on_batch));
        for search in &mut searches {
            search.seeds = tests.clone();
            search.guide.seed(&values);
        }
        let found = search::find_differences(&mut searches, budget, OtherBuild::NewVersion)?;
        report.search_seconds = laps.next();
        let stopped: Vec<_> = found.stopped.into_values().map(|(_, test)| test).collect();
        let mut not_compared = self.stopped_calls(&searches[0], &stopped)?;
        let never_run = blind_spots::never_run(&searches, choice.aim.as_ref());
        for search in searches {
            report.evaluations += search.evaluations();
            report.statements += search.statements();
            report.backstop_kills += search.losses();
            report.stopped_by = report.stopped_by.or(search.stop());
        }
        if report.evaluations == 0 && old.catalog.targets.is_empty() {
            let why = "it has no code that a test can reach";
            if choice.is_named {
                return Err(Error::Failed(why.into()));
            }
            let is_changed = choice.aim.as_ref().is_some_and(|aim| aim.is_change);
            not_compared.extend(
                (is_changed && never_run.is_empty()).then(|| format!("its change, as {why}")),
            );
        }

        progress.phase(&subject.name, "minimising");
        let witnesses = self.simplest(found.witnesses, &old.catalog, OtherBuild::NewVersion)?;
        report.phase_seconds.minimise = laps.next();
        if witnesses.is_empty() && not_compared.is_empty() {
            not_compared = never_run;
        }
        report.comparison = Some(Comparison {
            changed_methods,
            not_compared,
            differences: Vec::new(),
        });
        if witnesses.is_empty() {
            return Ok(());
        }

        progress.phase(&subject.name, "choosing assertions");
        self.brief_checker(&subject, old)?;
        let changed = search::changed_methods(&old.code, &renewed.code);
        let scenarios = self.expose(&witnesses, &changed, old)?;
        report.phase_seconds.assert = laps.next();

        progress.phase(&subject.name, "compiling and checking");
        let unproven = blind_spots::unproven(&witnesses, &old.catalog);
        let [_, old] = problems;
        let mut draft = self.draft_of(subject, old, scenarios);
        self.prove(&mut draft, new, report)?;
        if let Some(comparison) = report
            .comparison
            .as_mut()
            .filter(|it| it.differences.is_empty())
        {
            comparison.not_compared.extend(unproven);
        }
        report.phase_seconds.verify = laps.next();
        Ok(())
    }

    pub(super) fn on_both(&self, executions: &[Execution]) -> Result<[Vec<Trace>; 2]> {
        let run = |build| {
            self.searchers.run(
                Mode {
                    build,
                    ..Mode::observing(self.steps_with_looks())
                },
                executions,
            )
        };
        Ok([run(BuildId::Current)?, run(BuildId::Other)?])
    }

    pub(super) fn simplest(
        &self,
        found: BTreeMap<Symptom, Individual>,
        catalog: &Catalog,
        other_build: OtherBuild,
    ) -> Result<Vec<Individual>> {
        let mut found: Vec<_> = found
            .into_iter()
            .map(|(symptom, it)| (it, symptom))
            .collect();
        found.sort_by_key(|it| it.0.cost);
        found.truncate(if other_build == OtherBuild::Mutant {
            2
        } else {
            3 * MAX_TESTS
        });
        // An edit may expose the change through another call, which is how symptoms of one cause merge.
        let shrunk = suite::shrink(
            found,
            catalog,
            LIMITS,
            |candidates: &[Candidate<Symptom>]| {
                let [old, new] = self.on_both(
                    &candidates
                        .iter()
                        .map(Candidate::execution)
                        .collect::<Vec<_>>(),
                )?;
                let kept = candidates
                    .iter()
                    .zip(old.iter().zip(&new))
                    .map(|(it, (old, new))| {
                        let ((_, threw, throws), individual) =
                            search::witness(&it.test, old, new, catalog, other_build)?;
                        ((threw, throws) == (it.purpose.1, it.purpose.2)).then_some(individual)
                    });
                Ok((
                    kept.collect(),
                    suite::effort_of(&old) + suite::effort_of(&new),
                ))
            },
        )?;
        let mut tests: Vec<_> = shrunk.into_iter().map(|it| it.0).collect();
        tests.sort_by_key(|it| it.cost);
        let mut seen = BTreeSet::new();
        tests.retain(|it| {
            seen.insert((
                it.test
                    .operations()
                    .map(|id| catalog[id].member)
                    .collect::<Vec<_>>(),
                it.trace.threw(),
            ))
        });
        tests.truncate(MAX_TESTS);
        Ok(tests)
    }

    /// Gives each test a stable check that fails on the new build, or drops it.
    pub(super) fn expose(
        &self,
        witnesses: &[Individual],
        changed: &[bool],
        old: &Problem,
    ) -> Result<Vec<Scenario>> {
        let catalog = &old.catalog;
        let prefix = |it: &Individual| {
            let last = it
                .test
                .operations()
                .last()
                .map(|id| &old.hints.reach[catalog[id].member]);
            match it.trace.threw() || last.is_some_and(|reach| reach.iter().any(|it| changed[it.0]))
            {
                true => TestPrefix::of(&it.test),
                false => TestPrefix::ending_in_inspection(&it.test, catalog),
            }
        };
        let mut scenarios =
            self.candidates(&witnesses.iter().map(prefix).collect::<Vec<_>>(), old)?;
        self.stabilise(&mut scenarios, old)?;
        if self.job.new_build.is_some() {
            self.expect_exact_classes(&mut scenarios)?;
        }
        let failing = self.failing_assertions(&scenarios, catalog)?;
        let exposed = scenarios
            .into_iter()
            .zip(failing)
            .filter_map(|(mut it, failing)| {
                let needed = failing?
                    .into_iter()
                    .min_by_key(|&check| it.checks[check].need);
                it.retain_assertions(|number, check| {
                    check.need == Need::Always || Some(number) == needed
                });
                Some(it)
            });
        Ok(exposed.collect())
    }

    /// Where the new build throws a subclass of the old exception, `assertThrows` would pass on both.
    fn expect_exact_classes(&self, scenarios: &mut [Scenario]) -> Result<()> {
        let executions: Vec<_> = scenarios
            .iter()
            .map(|scenario| scenario.test.clone().into())
            .collect();
        let [_, new] = self.on_both(&executions)?;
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

    /// For each scenario, the checks that fail on the other build. None if it passes there.
    pub(super) fn failing_assertions(
        &self,
        scenarios: &[Scenario],
        catalog: &Catalog,
    ) -> Result<Vec<Option<Vec<usize>>>> {
        let executions: Vec<_> = scenarios.iter().map(|it| it.test.clone().into()).collect();
        let [old, new] = self.on_both(&executions)?;
        let failing = scenarios
            .iter()
            .zip(old.iter().zip(&new))
            .map(|(it, (old, new))| {
                let (old, new) = (old.observation.as_ref()?, new.observation.as_ref()?);
                let new = search::as_asserted(new, it.expects_exact_class);
                it.failing_assertions(catalog, old, &new)
            });
        Ok(failing.collect())
    }

    /// Writes the tests that real JUnit passes on the old classes and fails on the new.
    fn prove(&mut self, draft: &mut Draft, new: &NewBuild, report: &mut ClassReport) -> Result<()> {
        let launch = Launch {
            class_path: new.class_path.entries().to_vec(),
            kotlin: self.job.site.kotlin.clone().map(|it| Kotlin {
                friends: new.friends.clone(),
                ..it
            }),
            ..Role::Check.launch_for(self.job)?
        };
        let on_new = Pool::start(&launch, 1)?;
        let release = draft.subject.release;
        loop {
            let verified = crate::check::verify(&mut [draft], self.checker()?, release)?.remove(0);
            let failures = crate::check::keep_failing(draft, &on_new)?;
            if failures.is_empty() {
                return Ok(());
            }
            if failures.len() == verified.tests {
                coverage::tally(std::slice::from_ref(&verified), report);
                coverage::count(&draft.problem.code, &verified.probes, report);
                let (path, mut items) = (
                    self.write(draft, &verified)?,
                    Items::new(&draft.problem.code),
                );
                items.add_new(&path, &verified, draft, None, false);
                (report.file, report.suite) = (Some(path), items.finish());
                let failures = failures
                    .into_iter()
                    .map(|(test, failure)| Failure { test, failure });
                report.comparison.get_or_insert_default().differences = failures.collect();
                return Ok(());
            }
        }
    }
}

fn changed_names([old, new]: [&Problem; 2]) -> Vec<String> {
    let mut names = BTreeSet::new();
    for (own, other) in [(old, new), (new, old)] {
        let methods = own
            .code
            .methods
            .iter()
            .zip(search::changed_methods(&own.code, &other.code));
        names.extend(methods.filter(|it| it.1).map(|(it, _)| it.key()));
    }
    names.into_iter().collect()
}
