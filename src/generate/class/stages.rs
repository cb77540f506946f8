//! The stages that take one class to a draft of its suite, in order: read it, seed, search,
//! minimise, examine failures and choose assertions.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::sync::Arc;

use super::assertions::AssertionChooser;
use super::reproduction;
use crate::findings::{self, BugTests, Finding, Severity};
use crate::generate::backend::Backend;
use crate::generate::model::ModelStages;
use crate::generate::output::{Drafted, MutantResults};
use crate::generate::progress::Stopwatch;
use crate::{Result, suite};

use crate::generate::state::{ClassState, RunContext};
use crate::goals::{Archive, Individual, Kills, Suspects, explain, pointless};
use crate::llm::Model;
use crate::merge::ModelSuite;
use crate::render::Style;
use crate::report::{ClassReport, FindingReport, SearchInputs, SolverReport, TimelinePoint};
use crate::runner::Recorder;
use crate::search::{self, Algorithm, Budget, Checkpoint, MutantSearch, Search, Solving};
use crate::subject::Subject;
use crate::subject::code::Code;
use crate::testcase::Guide;

const UNSTABLE: &str = "its outcome depends on the machine, the clock or other tests, or it leaves shared state changed";

/// What is settled about a class before its first stage.
pub(super) struct Stages<'a> {
    pub context: RunContext<'a>,
    pub budget: Budget,
    pub inputs: &'a SearchInputs,
    pub style: &'a Style,
    /// The user asked for this very class.
    pub is_named: bool,
}

impl Stages<'_> {
    pub fn run(
        &self,
        backend: &mut dyn Backend,
        model: Option<&mut Model>,
        mut subject: Subject,
        report: &mut ClassReport,
    ) -> Result<Drafted> {
        let (
            RunContext {
                settings, progress, ..
            },
            inputs,
        ) = (self.context, self.inputs);
        let mut stopwatch = Stopwatch::start();

        progress.phase(&subject.name, "reading");
        Arc::make_mut(&mut subject.rules).documented = backend.javadoc(&subject.name).exceptions();
        let mut problem = backend.load(&subject)?;
        inputs.narrow(&mut problem);
        let mut class = ClassState::new(subject, problem, report);
        class.report.phase_seconds.start = stopwatch.restart();
        if !inputs.is_whole() && class.problem.code.goals.is_empty() {
            return self.without_search(backend, class, Vec::new());
        }

        class.seed_values = self.context.seed_values.clone();
        backend.read_seed_tests(self.context, &mut class)?;
        let mut model =
            model.map(|it| ModelStages::new(self.context, it, backend, &class, self.style));
        if let Some(model) = &mut model {
            model.ask_for_seeds(backend, &mut class)?;
        }
        class.report.phase_seconds.seed = stopwatch.restart();
        if settings.algorithm == Algorithm::Llm {
            let suites = model.map(|it| it.into_suites(backend, &mut class, BTreeSet::new()));
            let suites = suites.transpose()?.unwrap_or_default();
            class.report.phase_seconds.seed += stopwatch.restart();
            return self.without_search(backend, class, suites);
        }
        let mutants = self.load_mutants(backend, &class)?.map(|mut mutants| {
            inputs.narrow_mutants(&mut mutants, &class.problem.code);
            Arc::new(mutants)
        });
        class.report.phase_seconds.start += stopwatch.restart();

        let mut checkpoint = self.search(backend, model.as_mut(), &mut class, mutants.as_ref())?;
        if let Some(model) = &mut model {
            model.attack_own_mutants(backend, &mut class, &mut checkpoint)?;
            self.load_mutants(backend, &class)?;
            class.report.phase_seconds.seed += stopwatch.restart() - class.report.search_seconds;
        }
        stopwatch.restart();

        class.report.blockers = backend.blockers(&class, &checkpoint)?;
        let Checkpoint {
            mut archive,
            guide,
            mutant_search,
            solving,
            ..
        } = checkpoint;
        let (subject, problem) = (&class.subject, &class.problem);
        progress.phase(&subject.name, "minimising");
        if !inputs.is_whole() {
            archive.forget_exceptions();
        }
        let goals = 0..problem.code.goals.len();
        let covered = goals.clone().filter(|&it| archive.is_covered(it)).collect();
        let reason = |goal| explain(goal, &archive, &problem.hints, &guide);
        let mut reasons: Vec<_> = goals.map(reason).collect();
        for goal in solving.iter().flat_map(|it| it.infeasible(&archive)) {
            reasons[goal].1 += "; infeasible on the paths tried";
        }
        if self.context.bug_tests == BugTests::Omitted {
            archive.forget_crashes();
        }

        let tests = suite::minimise(&archive, problem, backend.runner()?, settings.max_steps)?;
        class.report.phase_seconds.minimise = stopwatch.restart();

        progress.phase(&subject.name, "examining failures");
        backend.load_second_runner(subject, problem)?;
        let findings = self.findings(backend, &class, &archive, &guide, &tests)?;
        class.report.phase_seconds.findings = stopwatch.restart();

        progress.phase(&subject.name, "choosing assertions");
        let runs = mutant_search.as_ref().map_or(0, |it| it.runs);
        let kills = mutant_search
            .map(|it| it.kills)
            .or(mutants.clone().map(Kills::new));
        let chooser = AssertionChooser::new(
            backend,
            self.context,
            subject,
            problem,
            inputs,
            self.is_named,
        )?;
        let mut chosen = chooser.choose(&tests, &findings, kills.as_ref())?;
        for &goal in &chosen.pointless_goals {
            reasons[goal] = pointless();
        }
        class.report.dropped_tests = chosen.unstable_tests;
        class.report.drop_reasons = vec![UNSTABLE.into(); chosen.unstable_tests];
        class.report.phase_seconds.assert = stopwatch.restart();

        let mut model_suites = Vec::new();
        if let Some(model) = model {
            model.add_killers(backend, &mut class, &mut chosen.scenarios)?;
            model_suites = model.into_suites(backend, &mut class, covered)?;
        }
        class.report.phase_seconds.seed += stopwatch.restart();

        let draft = backend.draft(class.subject, class.problem, chosen.scenarios, self.style)?;
        let (from_nulls, listed): (Vec<_>, Vec<_>) = findings
            .iter()
            .partition(|it| it.severity == Severity::Info);
        class.report.null_argument_crashes = from_nulls.len();
        class.report.findings = listed
            .into_iter()
            .map(|it| FindingReport::new(it, &draft))
            .collect();
        Ok(Drafted {
            draft,
            model_suites,
            reasons,
            mutants: mutants.map(|code| MutantResults {
                code,
                survivals: chosen.survivals,
                runs,
            }),
            are_sole_kills_known: chosen.are_sole_kills_known,
        })
    }

    fn load_mutants(&self, backend: &mut dyn Backend, class: &ClassState) -> Result<Option<Code>> {
        let load = || backend.load_mutants(&class.subject);
        self.context.settings.mutants.then(load).transpose()
    }

    /// The result for a class that has no goal left, or whose tests are all a model's.
    fn without_search(
        &self,
        backend: &dyn Backend,
        class: ClassState,
        model_suites: Vec<ModelSuite>,
    ) -> Result<Drafted> {
        let reason = ("not_searched", "no test of the model's reaches it".into());
        Ok(Drafted {
            reasons: vec![reason; class.problem.code.goals.len()],
            draft: backend.draft(class.subject, class.problem, Vec::new(), self.style)?,
            mutants: None,
            are_sole_kills_known: false,
            model_suites,
        })
    }

    /// Searches until the budget ends. A model is asked for help whenever the search stalls.
    fn search(
        &self,
        backend: &mut dyn Backend,
        mut model: Option<&mut ModelStages>,
        class: &mut ClassState,
        mutants: Option<&Arc<Code>>,
    ) -> Result<Checkpoint> {
        let RunContext {
            settings, progress, ..
        } = self.context;
        let timeline = RefCell::new(Vec::new());
        let on_batch = |search: &Search| {
            extend_timeline(&mut timeline.borrow_mut(), search);
            progress.searching(search, self.budget);
        };
        // The random baseline takes no guidance, not even from mutants.
        let mutants = mutants.filter(|_| settings.algorithm != Algorithm::Random);
        let (mut paused, recorder) = (None, Recorder::new(&self.inputs.lost));
        loop {
            progress.phase(&class.subject.name, "searching");
            let runner = recorder.around(backend.runner()?);
            let mut search = self
                .context
                .search(&class.problem, &runner, self.budget, &on_batch);
            match paused {
                Some(checkpoint) => search.resume(checkpoint),
                None => {
                    let code = &class.problem.code;
                    search.mutant_search = mutants.map(|it| MutantSearch::new(it.clone(), code));
                    let solves = settings.techniques.solver
                        && backend.records_paths()
                        && settings.algorithm != Algorithm::Random;
                    search.solving = solves.then(|| Solving::new(code.edges.len()));
                }
            }
            search.pause_when_stalled(model.as_ref().and_then(|it| it.patience()));
            search.seeds = std::mem::take(&mut class.seed_tests);
            search.guide.seed(&class.seed_values);
            search::run(&mut search)?;
            let checkpoint = search.suspend()?;
            let has_stalled = checkpoint.is_paused && checkpoint.stop.is_none();
            let Some(model) = model.as_mut().filter(|_| has_stalled) else {
                record_search(class.report, &checkpoint, timeline.take());
                class.report.inputs = Some(SearchInputs {
                    lost: recorder.lost(),
                    ..self.inputs.clone()
                });
                return Ok(checkpoint);
            };
            model.ask_about_stall(backend, class, &checkpoint)?;
            self.load_mutants(backend, class)?;
            paused = Some(checkpoint);
        }
    }

    /// The likely bugs in the code that the run is about, the most serious first.
    fn findings(
        &self,
        backend: &dyn Backend,
        class: &ClassState,
        archive: &Archive,
        guide: &Guide,
        minimised: &[Individual],
    ) -> Result<Vec<Finding>> {
        let ClassState {
            subject, problem, ..
        } = class;
        let (catalog, steps) = (&problem.catalog, self.context.settings.max_steps);
        let (runner, second_runner) = (backend.runner()?, backend.second_runner()?);
        let (mut found, threw) = findings::broken_contracts(
            &archive.tests(),
            subject,
            problem,
            guide,
            second_runner,
            steps,
        )?;
        let mut from_contracts = Suspects::default();
        threw.iter().for_each(|it| from_contracts.add(it, catalog));
        let suspects = archive
            .suspects
            .iter()
            .chain(minimised)
            .chain(from_contracts.iter());
        found.extend(findings::crashes(
            suspects, subject, catalog, runner, steps,
        )?);
        found.extend(findings::runaways(
            archive.suspects.iter(),
            subject,
            catalog,
            runner,
        )?);
        found.retain(|it| self.inputs.concerns(it, &problem.code));
        findings::weigh(&mut found, catalog, |class| backend.javadoc(class));
        findings::merge(&mut found);
        let mut found = reproduction::confirm(found, backend, class, self.style)?;
        findings::rank(&mut found);
        Ok(found)
    }
}

/// Notes the moment if the search has covered more branches since the last one.
fn extend_timeline(timeline: &mut Vec<TimelinePoint>, search: &Search) {
    let branches = search.archive.covered_branches();
    if timeline.last().is_none_or(|it| it.branches < branches) {
        timeline.push(TimelinePoint {
            seconds: (1000.0 * search.seconds()).round() / 1000.0,
            evaluations: search.evaluations(),
            branches,
        });
    }
}

fn record_search(report: &mut ClassReport, end: &Checkpoint, timeline: Vec<TimelinePoint>) {
    report.timeline = timeline;
    report.search_seconds = end.spent.as_secs_f64();
    report.evaluations = end.counts.evaluations;
    report.statements = end.counts.statements;
    report.stopped_by = end.stop;
    report.solver = end
        .solving
        .as_ref()
        .and_then(|it| SolverReport::new(it, &end.archive));
    report.backstop_kills = end.counts.losses;
}
