//! Takes one class from its description to a draft of its suite.

use std::cell::RefCell;
use std::sync::Arc;

use super::problem::prepare;
use super::{Laps, Pending, Work, Workshop};
use crate::Result;
use crate::findings::{self, Finding, Severity};
use crate::goals::{Individual, Kills, Suspects, explain};
use crate::merge::Quotation;
use crate::report::{ClassReport, FindingReport, Inputs, Moment};
use crate::runner::Build;
use crate::search::{self, Algorithm, Budget, Checkpoint, MutantSearch, Problem, Search};
use crate::subject::Subject;
use crate::subject::code::Code;
use crate::suite::{self, MutationAnalysis, Need, Scenario, Survival, TestPrefix};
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
    survivals: Vec<Survival>,
    /// How many tests that coverage needed were unstable.
    lost: usize,
    are_sole_kills_known: bool,
}

impl Workshop<'_> {
    pub(super) fn draft(
        &mut self,
        subject: Subject,
        budget: Budget,
        inputs: &Inputs,
        report: &mut ClassReport,
    ) -> Result<Pending> {
        let (job, progress) = (self.job, self.progress);
        let mut laps = Laps::start();

        progress.phase(&subject.name, "reading");
        let mut problem = prepare(&subject, &job.index, &mut self.searchers)?;
        inputs.narrow(&mut problem);
        let mut work = Work::new(subject, problem, report);
        work.report.phase_seconds.start = laps.next();
        if !inputs.is_whole() && work.problem.code.goals.is_empty() {
            return Ok(self.unsearched(work, Vec::new()));
        }
        self.seed(&mut work)?;
        work.report.phase_seconds.seed = laps.next();
        if job.search.algorithm == Algorithm::Llm {
            let quotations = self.choose_quotations(&mut work, Default::default())?;
            work.report.phase_seconds.seed += laps.next();
            return Ok(self.unsearched(work, quotations));
        }
        let mutants = self.load_mutants(&work.subject)?.map(|mut it| {
            inputs.narrow_mutants(&mut it, &work.problem.code);
            Arc::new(it)
        });
        work.report.phase_seconds.start += laps.next();

        let checkpoint = self.explore(&mut work, budget, mutants.as_ref())?;
        let report = &mut *work.report;
        report.search_seconds = checkpoint.spent.as_secs_f64();
        (report.evaluations, report.statements) = (checkpoint.evaluations, checkpoint.statements);
        (report.stopped_by, report.backstop_kills) = (checkpoint.stop, checkpoint.losses);
        let Checkpoint {
            mut archive,
            guide,
            mutant_search,
            ..
        } = self.spar(&mut work, checkpoint)?;
        if work.talk.is_some() {
            self.load_mutants(&work.subject)?;
            work.report.phase_seconds.seed += laps.next() - work.report.search_seconds;
        }
        laps.next();

        let (subject, problem, report) = (&work.subject, &work.problem, &mut *work.report);
        progress.phase(&subject.name, "minimising");
        if !inputs.is_whole() {
            archive.forget_exceptions();
        }
        let covered = (0..problem.code.goals.len())
            .filter(|&it| archive.test_for(it).is_some())
            .collect();
        let reason = |goal| explain(goal, &archive, &problem.catalog, &problem.hints, &guide);
        let reasons = (0..problem.code.goals.len()).map(reason).collect();
        report.blockers = self.blockers(subject, problem, &archive, &guide)?;
        let runs = mutant_search.as_ref().map_or(0, |it| it.runs);
        let harvest = Harvest {
            tests: suite::minimise(&archive, problem, &self.searchers, job.search.max_steps)?,
            archived: archive.tests(),
            suspects: archive.suspects,
            kills: mutant_search
                .map(|it| it.kills)
                .or(mutants.clone().map(Kills::new)),
            guide,
        };
        report.phase_seconds.minimise = laps.next();

        progress.phase(&subject.name, "examining failures");
        self.brief_checker(subject, problem)?;
        let mut findings = self.find(subject, problem, &harvest)?;
        findings.retain(|it| inputs.concerns(it, &problem.code));
        report.phase_seconds.findings = laps.next();

        progress.phase(&subject.name, "choosing assertions");
        let Asserted {
            mut scenarios,
            survivals,
            lost,
            are_sole_kills_known,
        } = self.assert(subject, problem, &harvest, &findings, inputs)?;
        report.dropped_tests = lost;
        report.drop_reasons = vec![
            "its outcome depends on the machine, the clock or other tests, or it leaves shared state changed"
                .into();
            report.dropped_tests
        ];
        report.phase_seconds.assert = laps.next();

        self.add_killers(&mut work, &mut scenarios)?;
        let quotations = self.choose_quotations(&mut work, covered)?;
        work.report.phase_seconds.seed += laps.next();

        self.expect_only_known(&work.subject, &mut scenarios)?;
        let draft = self.draft_of(work.subject, work.problem, scenarios);
        work.report.findings = findings
            .iter()
            .map(|it| FindingReport::new(it, &draft))
            .collect();
        Ok(Pending {
            draft,
            quotations,
            reasons,
            mutants: mutants.map(|code| (code, survivals, runs)),
            are_sole_kills_known,
        })
    }

    fn unsearched(&self, work: Work, quotations: Vec<Quotation>) -> Pending {
        let reason = ("not_searched", "no test of the model's reaches it".into());
        Pending {
            reasons: vec![reason; work.problem.code.goals.len()],
            draft: self.draft_of(work.subject, work.problem, Vec::new()),
            mutants: None,
            are_sole_kills_known: false,
            quotations,
        }
    }

    /// Also needed again once the catalog has grown, or another build has stood beside the subject.
    fn load_mutants(&mut self, subject: &Subject) -> Result<Option<Code>> {
        self.job
            .search
            .mutants
            .then(|| self.searchers.load_beside(Build::mutants(subject)))
            .transpose()
    }

    /// Searches until the budget ends. A model is asked for help whenever the search stalls.
    fn explore(
        &mut self,
        work: &mut Work,
        budget: Budget,
        mutants: Option<&Arc<Code>>,
    ) -> Result<Checkpoint> {
        let (progress, mut earlier) = (self.progress, None);
        let timeline = RefCell::new(Vec::<Moment>::new());
        let on_batch = |search: &Search| {
            let (mut timeline, branches) =
                (timeline.borrow_mut(), search.archive.covered_branches());
            if timeline.last().is_none_or(|it| it.branches < branches) {
                timeline.push(Moment {
                    seconds: (1000.0 * search.seconds()).round() / 1000.0,
                    evaluations: search.evaluations(),
                    branches,
                });
            }
            progress.searching(search, budget);
        };
        // The baseline takes no guidance, from mutants either.
        let hunted = mutants.filter(|_| self.job.search.algorithm != Algorithm::Random);
        loop {
            progress.phase(&work.subject.name, "searching");
            let mut search = self.search(&work.problem, budget, &on_batch);
            match earlier {
                Some(checkpoint) => search.resume(checkpoint),
                None => {
                    search.mutant_search =
                        hunted.map(|it| MutantSearch::new(it.clone(), &work.problem.code))
                }
            }
            search.pause_when_stalled(self.patience(work));
            search.seeds = std::mem::take(&mut work.tests);
            search.guide.seed(&work.values);
            search::run(&mut search)?;
            let checkpoint = search.suspend()?;
            if !checkpoint.is_paused || checkpoint.stop.is_some() {
                work.report.timeline = timeline.take();
                return Ok(checkpoint);
            }
            self.ask_about_stall(work, &checkpoint)?;
            self.load_mutants(&work.subject)?;
            earlier = Some(checkpoint);
        }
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
        inputs: &Inputs,
    ) -> Result<Asserted> {
        let (catalog, pool, steps) = (&problem.catalog, &self.searchers, self.steps_with_looks());
        let label = |it: &mut [Scenario]| {
            findings::label(it, self.job.bug_tests, subject, catalog, pool, steps)
        };
        let lost = |left: &[Scenario]| {
            harvest.tests.len() - left.iter().filter(|it| it.is_for_coverage).count()
        };
        let prefixes: Vec<_> = harvest
            .tests
            .iter()
            .map(|it| TestPrefix::of(&it.test))
            .collect();
        let mut scenarios = self.candidates(&prefixes, problem)?;
        scenarios
            .iter_mut()
            .for_each(|it| it.is_for_coverage = true);
        let shown = label(&mut scenarios)?;

        let unshown = found.iter().filter(|it| {
            inputs.covered.is_empty()
                && it.severity >= Severity::Medium
                && !it.diagnosis.exception.is_empty()
                && !shown.contains(&it.cause)
        });
        let prefixes: Vec<_> = unshown
            .take(MAX_BUG_TESTS)
            .map(|it| TestPrefix::of(&Arc::new(it.reproducer.test.clone())))
            .collect();
        let mut bugs = self.candidates(&prefixes, problem)?;
        label(&mut bugs)?;
        scenarios.extend(
            bugs.into_iter()
                .filter(|it| it.bug.is_some() && it.marks.is_steady()),
        );

        let Some(kills) = &harvest.kills else {
            scenarios
                .iter_mut()
                .for_each(|it| it.retain_assertions(|_, check| check.need != Need::Spare));
            self.stabilise(&mut scenarios, problem)?;
            return Ok(Asserted {
                lost: lost(&scenarios),
                scenarios,
                survivals: Vec::new(),
                are_sole_kills_known: false,
            });
        };
        let mut strength = MutationAnalysis::new(kills, catalog, pool, steps);
        // A likely bug's test will change when the bug is fixed, so it is relied on last.
        scenarios.sort_by_key(|it| it.bug.is_some());
        strength.choose_checks(&mut scenarios)?;
        let worthy = kills
            .code
            .mutants
            .iter()
            .filter(|it| inputs.is_worth_a_test(it, &kills.code));
        let alive: Vec<_> = worthy
            .map(|it| it.id)
            .filter(|it| strength.alive.binary_search(it).is_ok())
            .collect();
        let prefixes = suite::minimise_killers(&kills.killers, &alive, catalog, pool, steps)?;
        let mut killers = self.candidates(&prefixes, problem)?;
        label(&mut killers)?;
        strength.choose_checks(&mut killers)?;
        scenarios.extend(killers.into_iter().filter(|it| !it.kills.is_empty()));
        self.stabilise(&mut scenarios, problem)?;
        let lost = lost(&scenarios);
        suite::drop_redundant(&mut scenarios, &strength, problem, pool, steps)?;
        Ok(Asserted {
            are_sole_kills_known: strength.share_kills(&mut scenarios)?,
            scenarios,
            survivals: strength.survivals,
            lost,
        })
    }
}
