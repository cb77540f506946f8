//! Takes one class from its description to a draft of its suite.

use std::cell::RefCell;
use std::sync::Arc;
use std::time::Instant;

use super::Workshop;
use super::coverage::Reasons;
use crate::Result;
use crate::catalog::{self, Hints};
use crate::goals::{Individual, explain};
use crate::junit::Draft;
use crate::project::Index;
use crate::report::{ClassReport, files};
use crate::runner::{Command, Pool};
use crate::search::{self, Budget, Problem, Search};
use crate::subject::Subject;
use crate::subject::classes::Classes;
use crate::suite::{self, Scenario};

/// The second JVM's identity hashes differ in each run, so a value may need several to vary.
const CHECKER_REPEATS: usize = 6;

/// Has the workers instrument a subject, and resolves what its tests can do.
pub(crate) fn prepare(subject: &Subject, index: &Index, pool: &mut Pool) -> Result<Problem> {
    let code = pool.load(subject, true)?;
    let failure = RefCell::new(None);
    let describe = |class: &str| {
        let answer = pool.ask(&Command::Describe {
            class,
            release: subject.release,
        });
        answer.unwrap_or_else(|error| failure.replace(Some(error)).and(None))
    };
    let classes = Classes::new(&describe, &subject.test_package);
    let catalog = Arc::new(catalog::resolve(subject, &code, &classes, index));
    let hints = Hints::new(&catalog, &code, &classes);
    failure.take().map_or(Ok(()), Err)?;
    pool.define(&catalog)?;
    Ok(Problem {
        catalog,
        code: Arc::new(code),
        hints,
    })
}

impl Workshop<'_> {
    pub(super) fn draft(
        &mut self,
        subject: Subject,
        budget: Budget,
        report: &mut ClassReport,
    ) -> Result<(Draft, Reasons)> {
        let (job, progress) = (self.job, self.progress);
        files::check_replaceable(&job.out.join(Draft::path(&subject)))?;
        let mut started = Instant::now();
        let mut lap = || {
            std::mem::replace(&mut started, Instant::now())
                .elapsed()
                .as_secs_f64()
        };

        progress.phase(&subject.name, "reading");
        let problem = prepare(&subject, &job.index, &mut self.searchers)?;
        report.phase_seconds.start = lap();

        progress.phase(&subject.name, "searching");
        let on_batch = |search: &Search| progress.searching(search, budget);
        let mut search = Search::new(
            &problem,
            &self.searchers,
            &job.search,
            job.seed,
            budget,
            self.interrupted,
            &on_batch,
        );
        search::run(&mut search)?;
        report.search_seconds = lap();
        (report.evaluations, report.statements) = (search.evaluations, search.statements);
        (report.stopped_by, report.backstop_kills) = (search.stop, search.losses);

        progress.phase(&subject.name, "minimising");
        let tests = suite::minimise(
            &search.archive,
            &problem,
            &self.searchers,
            job.search.max_steps,
        )?;
        let reason = |goal| {
            explain(
                goal,
                &search.archive,
                &problem.catalog,
                &problem.hints,
                &search.guide,
            )
        };
        let reasons = (0..problem.code.goals.len()).map(reason).collect();
        drop(search);
        report.phase_seconds.minimise = lap();

        progress.phase(&subject.name, "choosing assertions");
        let scenarios = self.assert(&subject, &problem, &tests)?;
        report.dropped_tests = tests.len() - scenarios.len();
        report.drop_reasons = vec![
            "its outcome depends on the JVM, the clock or the order of tests"
                .into();
            report.dropped_tests
        ];
        report.phase_seconds.assert = lap();

        let neighbours = job.index.in_package(&subject.test_package).into_iter();
        let neighbours = neighbours
            .filter_map(|name| name.rsplit('.').next().map(String::from))
            .collect();
        Ok((
            Draft::new(subject, problem, scenarios, job.junit, neighbours),
            reasons,
        ))
    }

    fn assert(
        &mut self,
        subject: &Subject,
        problem: &Problem,
        tests: &[Individual],
    ) -> Result<Vec<Scenario>> {
        // The inspecting calls need room beyond what the search allowed.
        let steps = 2 * self.job.search.max_steps;
        let mut scenarios = suite::add_checks(tests, &problem.catalog, &self.searchers, steps)?;
        // Where the classes and the JDK lie is a fact about this machine.
        let places = self
            .job
            .class_path
            .entries()
            .iter()
            .chain([&self.job.jdk.home]);
        for place in places
            .filter_map(|path| path.to_str())
            .filter(|path| path.len() > 1)
        {
            for spelling in [
                place.to_owned(),
                place.replace('\\', "/").replace(' ', "%20"),
            ] {
                scenarios
                    .iter_mut()
                    .for_each(|it| it.retain_checks(|_, check| !check.value.mentions(&spelling)));
            }
        }
        suite::add_restorers(
            &mut scenarios,
            &problem.catalog,
            &problem.hints,
            &self.searchers,
            steps,
        )?;
        suite::drop_unstable(&mut scenarios, &self.searchers, steps, 1, true)?;
        let checker = self.checker()?;
        checker.load(subject, false)?;
        checker.define(&problem.catalog)?;
        suite::drop_unstable(&mut scenarios, checker, steps, CHECKER_REPEATS, false)?;
        Ok(scenarios)
    }
}
