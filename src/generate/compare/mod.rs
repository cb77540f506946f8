//! Takes one class of two builds to tests that pass on the old and fail on the new.

mod blind_spots;

use std::collections::BTreeSet;

use super::backend::Backend;
use super::differences::BuildPair;
use super::model::ModelStages;
use super::output::{self, Items, coverage};
use super::progress::Stopwatch;

use super::stabiliser::Stabiliser;
use super::state::{ClassState, RunContext};
use crate::llm::Model;
use crate::plan::{Job, NewBuild};
use crate::render::Draft;
use crate::report::{ClassReport, Comparison, Failure};
use crate::search::{self, Budget, OtherBuild, Problem, Search};
use crate::selection::ChosenClass;
use crate::subject::Subject;
use crate::{Error, Result};

/// Compares one class with its version in a new build.
pub(super) struct Comparer<'a> {
    pub job: &'a Job,
    pub context: RunContext<'a>,
    pub choice: &'a ChosenClass,
    pub new_build: &'a NewBuild,
    pub budget: Budget,
}

impl Comparer<'_> {
    pub fn compare(
        &self,
        backend: &mut dyn Backend,
        model: Option<&mut Model>,
        subject: Subject,
        report: &mut ClassReport,
    ) -> Result<()> {
        let (job, progress) = (self.job, self.context.progress);
        let mut stopwatch = Stopwatch::start();

        progress.phase(&subject.name, "reading");
        let problem = backend.load(&subject)?;
        let mut class = ClassState::new(subject, problem, report);
        class.report.phase_seconds.start = stopwatch.restart();
        class.seed_values = self.context.seed_values.clone();
        backend.read_seed_tests(self.context, &mut class)?;
        if let Some(model) = model {
            ModelStages::new(self.context, model, backend, &class, &job.module.style)
                .ask_for_seeds(backend, &mut class)?;
        }
        let ClassState {
            subject,
            problem: old,
            seed_tests,
            seed_values,
            ..
        } = class;
        report.phase_seconds.seed = stopwatch.restart();
        let new = backend.load_new_build(&subject, self.new_build)?;
        let new = backend.rebase(&old, new, &subject)?;
        let runner = backend.runner()?;
        report.phase_seconds.start += stopwatch.restart();

        progress.phase(&subject.name, "searching");
        let on_batch = |search: &Search| progress.searching(search, self.budget);
        let start = |problem| self.context.search(problem, runner, self.budget, &on_batch);
        let mut searches = [&old, &new].map(start);
        for search in &mut searches {
            search.seeds = seed_tests.clone();
            search.guide.seed(&seed_values);
        }
        let found = search::find_differences(&mut searches, self.budget, OtherBuild::NewVersion)?;
        report.search_seconds = stopwatch.restart();
        let builds = BuildPair::new(backend.runner()?, &old, OtherBuild::NewVersion, &job.search);
        let stopped: Vec<_> = found.stopped.into_values().map(|(_, test)| test).collect();
        let mut not_compared =
            blind_spots::stopped_calls(&builds, &searches[0], &stopped, job.search.max_steps)?;
        let never_run = blind_spots::never_run(&searches, self.choice.scope.as_ref());
        for search in searches {
            report.evaluations += search.evaluations();
            report.statements += search.counts().statements;
            report.backstop_kills += search.counts().losses;
            report.stopped_by = report.stopped_by.or(search.stop());
        }
        if report.evaluations == 0 && old.catalog.targets.is_empty() {
            let why = "it has no code that a test can reach";
            if self.choice.is_named {
                return Err(Error::Failed(why.into()));
            }
            if self
                .choice
                .scope
                .as_ref()
                .is_some_and(|scope| scope.is_change)
                && never_run.is_empty()
            {
                not_compared.push(format!("its change, as {why}"));
            }
        }

        progress.phase(&subject.name, "minimising");
        let witnesses = builds.simplest(found.witnesses)?;
        report.phase_seconds.minimise = stopwatch.restart();
        if witnesses.is_empty() && not_compared.is_empty() {
            not_compared = never_run;
        }
        report.comparison = Some(Comparison {
            changed_methods: changed_names(&old, &new),
            not_compared,
            differences: Vec::new(),
        });
        if witnesses.is_empty() {
            return Ok(());
        }

        progress.phase(&subject.name, "choosing assertions");
        backend.load_second_runner(&subject, &old)?;
        let changed = search::changed_methods(&old.code, &new.code);
        let stabiliser = Stabiliser::new(backend, &old, &job.search)?;
        let builds = BuildPair::new(backend.runner()?, &old, OtherBuild::NewVersion, &job.search);
        let scenarios = builds.expose(&witnesses, &changed, &stabiliser)?;
        report.phase_seconds.assert = stopwatch.restart();

        progress.phase(&subject.name, "compiling and checking");
        let unproven = blind_spots::unproven(&witnesses, &old.catalog);
        let mut draft = backend.draft(subject, old, scenarios, &job.module.style)?;
        // Each difference is reported by the name of its own test.
        *draft.folds() = false;
        let differences = self.write_proven(backend, &mut draft, report)?;
        let comparison = report.comparison.get_or_insert_default();
        if differences.is_empty() {
            comparison.not_compared.extend(unproven);
        }
        comparison.differences = differences;
        report.phase_seconds.verify = stopwatch.restart();
        Ok(())
    }

    /// Writes the tests that pass the final check on the old build and fail it on the new.
    fn write_proven(
        &self,
        backend: &dyn Backend,
        draft: &mut Draft,
        report: &mut ClassReport,
    ) -> Result<Vec<Failure>> {
        let on_new = backend.new_build_checker(self.new_build)?;
        // Each check may remove tests, after which the other has to be repeated.
        loop {
            let verified = backend.checker()?.verify(&mut [draft])?.remove(0);
            let failures = on_new.keep_failing(draft)?;
            if failures.is_empty() {
                return Ok(Vec::new());
            }
            if failures.len() == verified.tests {
                coverage::tally(std::slice::from_ref(&verified), report);
                coverage::count(&draft.problem.code, &verified.probes, report);
                let path = output::replace_suite(self.job, draft, &verified)?;
                let mut items = Items::new(&draft.problem.code);
                items.add_new(&path, &verified, draft, None, false);
                (report.file, report.suite) = (Some(path), items.finish());
                let failure = |(test, failure)| Failure { test, failure };
                return Ok(failures.into_iter().map(failure).collect());
            }
        }
    }
}

/// The methods that differ between two builds, or that only one of them has.
fn changed_names(old: &Problem, new: &Problem) -> Vec<String> {
    let mut names = BTreeSet::new();
    for (own, other) in [(&old.code, &new.code), (&new.code, &old.code)] {
        let methods = own.methods.iter().zip(search::changed_methods(own, other));
        let changed = methods.filter(|(_, is_changed)| *is_changed);
        names.extend(changed.map(|(method, _)| method.key()));
    }
    names.into_iter().collect()
}
