//! Adversarial rounds, after AdverTest: a model writes mutants, the search attacks them, and the
//! model is asked for tests only against those that survive.

use std::sync::Arc;

use super::mutants::{CompiledMutant, MutantCompiler};
use super::push_new;
use super::requests::TestRequests;
use crate::Result;
use crate::generate::backend::Backend;
use crate::generate::differences::BuildPair;
use crate::generate::state::{ClassState, RunContext};
use crate::goals::Archive;
use crate::llm::{Context, Purpose, reply};
use crate::report::{ModelMutant, MutantStatus};
use crate::search::{self, Budget, Checkpoint, OtherBuild};
use crate::subject::code::GoalKind;
use crate::testcase::Test;

/// The model is offered this many lines for each mutant that it is to write.
const LINES_PER_MUTANT: usize = 3;

pub(super) struct Adversary<'s, 'a, 'm> {
    pub context: RunContext<'a>,
    pub requests: &'s mut TestRequests<'a, 'm>,
    pub mutants: &'s mut Vec<CompiledMutant>,
}

impl Adversary<'_, '_, '_> {
    pub fn run(
        mut self,
        backend: &mut dyn Backend,
        class: &mut ClassState,
        checkpoint: &mut Checkpoint,
    ) -> Result<()> {
        let RunContext {
            settings, progress, ..
        } = self.context;
        let rounds = self.requests.conversation.settings().adversarial.rounds;
        if rounds == 0 || !self.requests.conversation.can_ask(Purpose::Mutants) {
            return Ok(());
        }
        progress.phase(&class.subject.name, "attacking the model's mutants");
        self.requests.conversation.evaluations = checkpoint.counts.evaluations;
        let compiler = match &self.requests.facts.source {
            Some(source) => {
                MutantCompiler::new(settings, backend, class, &source.lines, &checkpoint.archive)?
            }
            None => Err("its source was not found: give --source-path".into()),
        };
        let mut compiler = match compiler {
            Ok(compiler) => compiler,
            Err(why) => {
                class.report.llm.get_or_insert_default().no_mutants_because = Some(why);
                return Ok(());
            }
        };
        for round in 1..=rounds {
            let first_new = self.mutants.len();
            let Some(written) = self.ask_for_mutants(class, &checkpoint.archive)? else {
                break;
            };
            for (line, code) in written {
                self.mutants
                    .extend(compiler.compile(backend, class, round, line, code)?);
            }
            let known: Vec<_> = checkpoint
                .archive
                .tests()
                .into_iter()
                .map(|it| it.test)
                .collect();
            self.attack(
                backend,
                class,
                first_new,
                &known,
                MutantStatus::KilledBySearch,
            )?;
            let has_survivor = self.mutants.iter().any(|it| it.witness.is_none());
            if has_survivor && !self.meets_targets(class, &checkpoint.archive) {
                self.ask_about_survivors(backend, class)?;
                let tests = std::mem::take(&mut class.seed_tests);
                if !tests.is_empty() {
                    self.attack(backend, class, 0, &tests, MutantStatus::KilledByModel)?;
                }
                checkpoint.absorb(tests, &class.problem, backend.runner()?, settings.max_steps)?;
            }
            if self.meets_targets(class, &checkpoint.archive) {
                break;
            }
        }
        Ok(())
    }

    /// Whether coverage and the mutation score have reached the percentages in the settings.
    fn meets_targets(&self, class: &ClassState, archive: &Archive) -> bool {
        let targets = self.requests.conversation.settings().adversarial;
        let goals = class.problem.code.goals.iter();
        let branches = goals.filter(|it| it.kind == GoalKind::Branch).count();
        let killed = self
            .mutants
            .iter()
            .filter(|it| it.witness.is_some())
            .count();
        !self.mutants.is_empty()
            && 100.0 * archive.covered_branches() as f64 >= targets.coverage * branches as f64
            && 100.0 * killed as f64 >= targets.mutation_score * self.mutants.len() as f64
    }

    /// Asks for mutants on lines that are uncovered or have none. Gives each one's line and code,
    /// or None if there was no reply.
    fn ask_for_mutants(
        &mut self,
        class: &ClassState,
        archive: &Archive,
    ) -> Result<Option<Vec<(usize, String)>>> {
        let code = &class.problem.code;
        let count = self.requests.conversation.settings().adversarial.mutants;
        let mutated_lines: Vec<_> = self
            .mutants
            .iter()
            .map(|it| it.entry(class.report).line)
            .collect();
        let is_mutated = |goal: usize| mutated_lines.contains(&(code.goals[goal].line as usize));
        let is_covered = |goal: usize| archive.test_for(goal).is_some();
        let mut goals: Vec<_> = (0..code.goals.len())
            .filter(|&it| !code.methods[code.goals[it].method].is_initialiser())
            .filter(|&it| !is_covered(it) || !is_mutated(it))
            .collect();
        goals.sort_by_key(|&goal| {
            (
                is_mutated(goal),
                is_covered(goal),
                code.goals[goal].kind != GoalKind::Branch,
            )
        });
        let (mut methods, mut lines) = (Vec::new(), Vec::new());
        for goal in goals.iter().map(|&it| &code.goals[it]) {
            if lines.len() < LINES_PER_MUTANT * count {
                push_new(&mut methods, code.methods[goal.method].name.clone());
                push_new(&mut lines, goal.line.to_string());
            }
        }
        if lines.is_empty() {
            return Ok(None);
        }
        let answer = self
            .requests
            .conversation
            .ask(Purpose::Mutants, |prompts, tokens| {
                let mut variables = self.requests.facts.about(&methods, tokens, true);
                variables.extend([("count", count.to_string()), ("lines", lines.join(", "))]);
                prompts.dialogue("mutants", &variables)
            })?;
        Ok(answer.map(|it| reply::mutants(&it).into_iter().take(count).collect()))
    }

    /// Searches for a test against each survivor from `first` on, starting from `tests`. A mutant
    /// that is killed gets `status`.
    fn attack(
        &mut self,
        backend: &mut dyn Backend,
        class: &mut ClassState,
        first: usize,
        tests: &[Arc<Test>],
        status: MutantStatus,
    ) -> Result<()> {
        let evaluations = self
            .requests
            .conversation
            .settings()
            .adversarial
            .evaluations;
        let budget = Budget::Evaluations(tests.len() as u64 + evaluations);
        let (subject, problem, report) = (&class.subject, &class.problem, &mut *class.report);
        for mutant in self.mutants[first..]
            .iter_mut()
            .filter(|it| it.witness.is_none())
        {
            let code = backend.load_other_build(subject, &mutant.paths)?;
            let mutated = backend.rebase(problem, code, subject)?;
            let runner = backend.runner()?;
            let mut searches =
                [problem, &mutated].map(|it| self.context.search(it, runner, budget, &|_| {}));
            for search in &mut searches {
                search.guide.seed(&class.seed_values);
            }
            searches[0].seeds = tests.to_vec();
            let found = search::find_differences(&mut searches, budget, OtherBuild::Mutant)?;
            for search in &searches {
                report.backstop_kills += search.counts().losses;
                report.llm.get_or_insert_default().attack_evaluations += search.evaluations();
            }
            let builds = BuildPair::new(runner, problem, OtherBuild::Mutant, self.context.settings);
            mutant.witness = builds.simplest(found.witnesses)?.into_iter().next();
            if mutant.witness.is_some() {
                mutant.set_status(report, status);
            }
        }
        Ok(())
    }

    fn ask_about_survivors(
        &mut self,
        backend: &mut dyn Backend,
        class: &mut ClassState,
    ) -> Result<()> {
        let (mut methods, mut survivors) = (Vec::new(), Vec::new());
        for mutant in self.mutants.iter().rev().filter(|it| it.witness.is_none()) {
            let ModelMutant {
                line,
                original,
                code,
                ..
            } = mutant.entry(class.report);
            survivors.push(format!("- line {line}: `{original}` becomes `{code}`"));
            for (method, &is_changed) in class.problem.code.methods.iter().zip(&mutant.changed) {
                if is_changed {
                    push_new(&mut methods, method.name.clone());
                }
            }
        }
        self.requests
            .ask_for_tests(backend, class, Purpose::Survivors, &|facts, tokens| {
                let mut variables = facts.about(&methods, tokens, true);
                variables.insert("survivors", Context::question(&survivors, 2 * tokens));
                variables
            })
    }
}
