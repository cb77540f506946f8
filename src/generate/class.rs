//! Takes one class from its description to a draft of its suite.

use std::sync::Arc;

use super::problem::prepare;
use super::{Laps, Pending, Workshop};
use crate::Result;
use crate::findings::{self, Finding, Severity};
use crate::goals::{Individual, Kills, Suspects, explain};
use crate::report::{ClassReport, FindingReport};
use crate::runner::Build;
use crate::search::{self, Algorithm, Budget, Hunt, Problem, Search};
use crate::subject::Subject;
use crate::suite::{self, Fate, Need, Scenario, Sketch, Strength};
use crate::testcase::Guide;

/// So many findings get a test of their own, where coverage has not given them one.
const MAX_BUG_TESTS: usize = 10;

/// What the search leaves for the later stages.
struct Harvest {
    tests: Vec<Individual>,
    /// Every test that passed for a goal, as a source of objects.
    archived: Vec<Individual>,
    suspects: Suspects,
    guide: Guide,
    kills: Option<Kills>,
}

struct Asserted {
    scenarios: Vec<Scenario>,
    /// By mutant: how far the scenarios get with it.
    fates: Vec<Fate>,
    /// How many tests that coverage needed were unstable.
    lost: usize,
}

impl Workshop<'_> {
    pub(super) fn draft(
        &mut self,
        subject: Subject,
        budget: Budget,
        report: &mut ClassReport,
    ) -> Result<Pending> {
        let (job, progress) = (self.job, self.progress);
        let mut laps = Laps::start();

        progress.phase(&subject.name, "reading");
        let problem = prepare(&subject, &job.index, &mut self.searchers)?;
        let mutants = match job.search.mutants {
            true => Some(Arc::new(
                self.searchers.load_beside(Build::mutants(&subject))?,
            )),
            false => None,
        };
        report.phase_seconds.start = laps.next();

        progress.phase(&subject.name, "searching");
        let on_batch = |search: &Search| progress.searching(search, budget);
        let mut search = self.search(&problem, budget, &on_batch);
        // The baseline takes no guidance, from mutants either.
        let hunted = mutants
            .clone()
            .filter(|_| job.search.algorithm != Algorithm::Random);
        search.hunt = hunted.map(|it| Hunt::new(it, &problem.code));
        search::run(&mut search)?;
        report.search_seconds = laps.next();
        (report.evaluations, report.statements) = (search.evaluations, search.statements);
        (report.stopped_by, report.backstop_kills) = (search.stop, search.losses);

        progress.phase(&subject.name, "minimising");
        let Search {
            archive,
            guide,
            hunt,
            ..
        } = search;
        let reason = |goal| explain(goal, &archive, &problem.catalog, &problem.hints, &guide);
        let reasons = (0..problem.code.goals.len()).map(reason).collect();
        let runs = hunt.as_ref().map_or(0, |it| it.runs);
        let harvest = Harvest {
            tests: suite::minimise(&archive, &problem, &self.searchers, job.search.max_steps)?,
            archived: archive.tests(),
            suspects: archive.suspects,
            kills: hunt.map(|it| it.kills).or(mutants.clone().map(Kills::new)),
            guide,
        };
        report.phase_seconds.minimise = laps.next();

        progress.phase(&subject.name, "examining failures");
        self.brief_checker(&subject, &problem)?;
        let findings = self.find(&subject, &problem, &harvest)?;
        report.phase_seconds.findings = laps.next();

        progress.phase(&subject.name, "choosing assertions");
        let Asserted {
            scenarios,
            fates,
            lost,
        } = self.assert(&subject, &problem, &harvest, &findings)?;
        report.dropped_tests = lost;
        report.drop_reasons = vec![
            "its outcome depends on the JVM, the clock or the order of tests"
                .into();
            report.dropped_tests
        ];
        report.phase_seconds.assert = laps.next();

        let draft = self.draft_of(subject, problem, scenarios);
        report.findings = findings
            .iter()
            .map(|it| FindingReport::new(it, &draft))
            .collect();
        Ok(Pending {
            draft,
            reasons,
            mutants: mutants.map(|code| (code, fates, runs)),
        })
    }

    fn find(
        &self,
        subject: &Subject,
        problem: &Problem,
        harvest: &Harvest,
    ) -> Result<Vec<Finding>> {
        let (catalog, pool, steps) = (&problem.catalog, &self.searchers, self.job.search.max_steps);
        let Harvest {
            tests,
            archived,
            suspects,
            guide,
            ..
        } = harvest;
        let (mut found, threw) = findings::broken_contracts(
            archived,
            subject,
            problem,
            guide,
            self.started_checker()?,
            steps,
        )?;
        let mut more = Suspects::default();
        threw.iter().for_each(|it| more.add(it, catalog));
        found.extend(findings::crashes(
            suspects.iter().chain(tests).chain(more.iter()),
            subject,
            catalog,
            pool,
            steps,
        )?);
        found.extend(findings::runaways(suspects.iter(), subject, catalog, pool)?);
        findings::rank(&mut found);
        Ok(found)
    }

    /// The tests for coverage, for findings and for mutants.
    fn assert(
        &self,
        subject: &Subject,
        problem: &Problem,
        harvest: &Harvest,
        found: &[Finding],
    ) -> Result<Asserted> {
        let (catalog, pool, steps) = (&problem.catalog, &self.searchers, self.steps_with_looks());
        let label = |it: &mut [Scenario]| {
            findings::label(it, self.job.bug_tests, subject, catalog, pool, steps)
        };
        let lost = |left: &[Scenario]| {
            harvest.tests.len() - left.iter().filter(|it| it.is_for_coverage).count()
        };
        let sketches: Vec<_> = harvest
            .tests
            .iter()
            .map(|it| Sketch::of(&it.test))
            .collect();
        let mut scenarios = self.candidates(&sketches, problem)?;
        scenarios
            .iter_mut()
            .for_each(|it| it.is_for_coverage = true);
        let shown = label(&mut scenarios)?;

        let unshown = found.iter().filter(|it| {
            it.severity >= Severity::Medium
                && !it.diagnosis.exception.is_empty()
                && !shown.contains(&it.cause)
        });
        let sketches: Vec<_> = unshown
            .take(MAX_BUG_TESTS)
            .map(|it| Sketch::of(&Arc::new(it.reproducer.test.clone())))
            .collect();
        let mut bugs = self.candidates(&sketches, problem)?;
        label(&mut bugs)?;
        scenarios.extend(
            bugs.into_iter()
                .filter(|it| it.bug.is_some() && it.marks.is_steady()),
        );

        let Some(kills) = &harvest.kills else {
            scenarios
                .iter_mut()
                .for_each(|it| it.retain_checks(|_, check| check.need != Need::Spare));
            self.stabilise(&mut scenarios, problem)?;
            return Ok(Asserted {
                lost: lost(&scenarios),
                scenarios,
                fates: Vec::new(),
            });
        };
        let mut strength = Strength::new(kills, catalog, pool, steps);
        // A likely bug's test will change when the bug is fixed, so it is relied on last.
        scenarios.sort_by_key(|it| it.bug.is_some());
        strength.choose_checks(&mut scenarios)?;
        let sketches =
            suite::minimise_killers(&kills.killers, &strength.alive, catalog, pool, steps)?;
        let mut killers = self.candidates(&sketches, problem)?;
        label(&mut killers)?;
        strength.choose_checks(&mut killers)?;
        scenarios.extend(killers.into_iter().filter(|it| !it.kills.is_empty()));
        self.stabilise(&mut scenarios, problem)?;
        let lost = lost(&scenarios);
        suite::drop_redundant(&mut scenarios, &strength, problem, pool, steps)?;
        Ok(Asserted {
            scenarios,
            fates: strength.fates,
            lost,
        })
    }
}
