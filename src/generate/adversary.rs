//! Adversarial rounds, after AdverTest: a model writes mutants, the search attacks them, and the
//! model is asked for tests only against those that survive.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use super::consult::add_new;
use super::problem::rebased;
use super::{Work, Workshop};
use crate::goals::Individual;
use crate::llm::{Context, Purpose, Style, reply};
use crate::report::{ModelMutant, MutantStatus};
use crate::runner::{Build, Execution, Scratch};
use crate::search::{self, Budget, Checkpoint, OtherBuild};
use crate::subject::code::{Code, GoalKind};
use crate::suite::Scenario;
use crate::testcase::Test;
use crate::{Error, Result};

/// A mutant that compiles, and differs from the subject.
pub(super) struct Foe {
    /// Its position in the report.
    pub number: usize,
    /// Its own classes, then the subject's class path.
    pub class_path: Vec<PathBuf>,
    /// By method of the subject.
    changed: Vec<bool>,
    witness: Option<Individual>,
    _folder: Scratch,
}

/// What mutants are made from, and the digests of the builds so far.
struct Arena {
    lines: Vec<String>,
    original: Code,
    seen: BTreeSet<Vec<i32>>,
}

impl Workshop<'_> {
    /// The model's tests join the archive as they come.
    pub(super) fn spar(
        &mut self,
        work: &mut Work,
        mut checkpoint: Checkpoint,
    ) -> Result<Checkpoint> {
        let settings = self.llm().filter(|it| {
            it.style == Style::Tests && it.adversarial.rounds > 0 && self.can_ask(Purpose::Mutants)
        });
        let Some(limits) = settings.map(|it| it.adversarial) else {
            return Ok(checkpoint);
        };
        self.progress
            .phase(&work.subject.name, "attacking the model's mutants");
        work.talk
            .iter_mut()
            .for_each(|it| it.at = checkpoint.evaluations);
        let mut arena = match self.arena(work, &checkpoint)? {
            Ok(arena) => arena,
            Err(why) => {
                work.report.llm.get_or_insert_default().no_mutants_because = Some(why);
                return Ok(checkpoint);
            }
        };
        let is_won = |work: &Work, checkpoint: &Checkpoint| {
            let total = work
                .problem
                .code
                .goals
                .iter()
                .filter(|it| it.kind == GoalKind::Branch)
                .count();
            let killed = work.foes.iter().filter(|it| it.witness.is_some()).count();
            !work.foes.is_empty()
                && 100.0 * checkpoint.archive.covered_branches() as f64
                    >= limits.coverage * total as f64
                && 100.0 * killed as f64 >= limits.mutation_score * work.foes.len() as f64
        };
        for round in 1..=limits.rounds {
            let first = work.foes.len();
            if !self.ask_for_mutants(work, &checkpoint, &mut arena, round)? {
                break;
            }
            let known: Vec<_> = checkpoint
                .archive
                .tests()
                .into_iter()
                .map(|it| it.test)
                .collect();
            self.attack(work, first, &known, MutantStatus::KilledBySearch)?;
            if !is_won(work, &checkpoint) && work.foes.iter().any(|it| it.witness.is_none()) {
                self.ask_about_survivors(work)?;
                let tests = std::mem::take(&mut work.tests);
                if !tests.is_empty() {
                    self.attack(work, 0, &tests, MutantStatus::KilledByModel)?;
                }
                checkpoint.absorb(
                    tests,
                    &work.problem,
                    &self.searchers,
                    self.job.search.max_steps,
                )?;
            }
            if is_won(work, &checkpoint) {
                break;
            }
        }
        Ok(checkpoint)
    }

    /// The source must compile, and to the classes under test, or a kill would mean nothing.
    fn arena(
        &mut self,
        work: &Work,
        checkpoint: &Checkpoint,
    ) -> Result<std::result::Result<Arena, String>> {
        let Some(source) = work.talk.as_ref().and_then(|it| it.context.source.as_ref()) else {
            return Ok(Err("its source was not found: give --source-path".into()));
        };
        let (_folder, class_path) = match self.build(work, &source.lines)? {
            Ok(built) => built,
            Err(error) => {
                return Ok(Err(format!(
                    "its source does not compile by itself: {error}"
                )));
            }
        };
        let original = self
            .searchers
            .load_beside(Build::other(&work.subject, &class_path))?;
        let tests: Vec<Execution> = checkpoint
            .archive
            .tests()
            .into_iter()
            .map(|it| it.test.into())
            .collect();
        let [old, new] = self.on_both(&tests)?;
        let mut runs = tests.iter().zip(old.iter().zip(&new));
        if runs.any(|(it, (old, new))| {
            search::witness(
                &it.test,
                old,
                new,
                &work.problem.catalog,
                OtherBuild::Mutant,
            )
            .is_some()
        }) {
            return Ok(Err(
                "its source behaves otherwise than its classes: build it again".into(),
            ));
        }
        Ok(Ok(Arena {
            lines: source.lines.clone(),
            seen: [digests(&original)].into(),
            original,
        }))
    }

    fn build(
        &mut self,
        work: &Work,
        lines: &[String],
    ) -> Result<std::result::Result<(Scratch, Vec<PathBuf>), String>> {
        let classes =
            match crate::check::compile_subject(&work.subject, &lines.join("\n"), self.checker()?)?
            {
                Ok(classes) => classes,
                Err(error) => return Ok(Err(error)),
            };
        let write = || -> std::io::Result<Scratch> {
            let folder = Scratch::create()?;
            for (name, bytes) in &classes {
                let path = folder.path().join(name.replace('.', "/") + ".class");
                std::fs::create_dir_all(path.parent().unwrap_or(&path))?;
                std::fs::write(path, bytes)?;
            }
            Ok(folder)
        };
        let folder = write()
            .map_err(|it| Error::Failed(format!("cannot store a mutant's classes: {it}")))?;
        let class_path = [&[folder.path()], &self.job.site.class_path[..]].concat();
        Ok(Ok((folder, class_path)))
    }

    /// Asks for mutants on lines that are uncovered or have none. Tells whether there was a reply.
    fn ask_for_mutants(
        &mut self,
        work: &mut Work,
        checkpoint: &Checkpoint,
        arena: &mut Arena,
        round: usize,
    ) -> Result<bool> {
        let code = work.problem.code.clone();
        let count = self.llm().map_or(0, |it| it.adversarial.mutants);
        let mutated: Vec<_> = work
            .foes
            .iter()
            .map(|it| work.mutant(it.number).line)
            .collect();
        let is_covered = |goal: usize| checkpoint.archive.test_for(goal).is_some();
        let mut goals: Vec<_> = (0..code.goals.len())
            .filter(|&it| !code.methods[code.goals[it].method].is_initialiser())
            .collect();
        goals.retain(|&it| !is_covered(it) || !mutated.contains(&(code.goals[it].line as usize)));
        goals.sort_by_key(|&it| {
            (
                mutated.contains(&(code.goals[it].line as usize)),
                is_covered(it),
                code.goals[it].kind != GoalKind::Branch,
            )
        });
        let (mut names, mut lines) = (Vec::new(), Vec::new());
        for goal in goals.iter().map(|&it| &code.goals[it]) {
            if lines.len() < 3 * count {
                add_new(&mut names, code.methods[goal.method].name.clone());
                add_new(&mut lines, goal.line.to_string());
            }
        }
        let variables = |context: &Context, tokens| {
            let mut variables = context.about(&names, tokens, true);
            variables.extend([("count", count.to_string()), ("lines", lines.join(", "))]);
            variables
        };
        let answer = match lines.is_empty() {
            true => None,
            false => self.consult(work, Purpose::Mutants, &variables, &|prompts, it| {
                prompts.dialogue("mutants", it)
            })?,
        };
        for (line, code) in answer.iter().flat_map(|it| reply::mutants(it)).take(count) {
            let original = line
                .checked_sub(1)
                .and_then(|it| arena.lines.get(it))
                .map(|it| it.trim().to_owned());
            let number = work.report.llm.get_or_insert_default().mutants.len();
            let status = match original {
                Some(_) => self.enlist(work, arena, number, line, &code)?,
                None => MutantStatus::NotCompiled,
            };
            let mutant = ModelMutant {
                original: original.unwrap_or_default(),
                round,
                line,
                code,
                status,
            };
            work.report.llm.get_or_insert_default().mutants.push(mutant);
        }
        Ok(answer.is_some())
    }

    fn enlist(
        &mut self,
        work: &mut Work,
        arena: &mut Arena,
        number: usize,
        line: usize,
        code: &str,
    ) -> Result<MutantStatus> {
        let mut lines = arena.lines.clone();
        lines[line - 1] = code.to_owned();
        let Ok((folder, class_path)) = self.build(work, &lines)? else {
            return Ok(MutantStatus::NotCompiled);
        };
        let own = self
            .searchers
            .load_beside(Build::other(&work.subject, &class_path))?;
        if !arena.seen.insert(digests(&own)) {
            return Ok(MutantStatus::Unchanged);
        }
        // Another compiler may have made the subject's classes, so both sides of this are ours.
        let differing = search::changed_methods(&arena.original, &own);
        let differing: Vec<_> = arena
            .original
            .methods
            .iter()
            .zip(differing)
            .filter(|it| it.1)
            .map(|it| &it.0.name)
            .collect();
        let changed = work
            .problem
            .code
            .methods
            .iter()
            .map(|it| it.in_subject && differing.contains(&&it.name))
            .collect();
        work.foes.push(Foe {
            number,
            class_path,
            changed,
            witness: None,
            _folder: folder,
        });
        Ok(MutantStatus::Survived)
    }

    /// Searches for a test against each survivor from `first` on, starting from some tests.
    fn attack(
        &mut self,
        work: &mut Work,
        first: usize,
        tests: &[Arc<Test>],
        credit: MutantStatus,
    ) -> Result<()> {
        let budget = Budget::Evaluations(
            tests.len() as u64 + self.llm().map_or(0, |it| it.adversarial.evaluations),
        );
        for at in first..work.foes.len() {
            if work.foes[at].witness.is_some() {
                continue;
            }
            let code = self
                .searchers
                .load_beside(Build::other(&work.subject, &work.foes[at].class_path))?;
            let rival = rebased(&work.problem, code, &work.subject, &self.searchers)?;
            let mut searches = [&work.problem, &rival].map(|it| self.search(it, budget, &|_| {}));
            searches
                .iter_mut()
                .for_each(|it| it.guide.seed(&work.values));
            searches[0].seeds = tests.to_vec();
            let found = search::find_differences(&mut searches, budget, OtherBuild::Mutant)?;
            work.report.backstop_kills += searches.iter().map(|it| it.losses()).sum::<u64>();
            work.report.llm.get_or_insert_default().attack_evaluations +=
                searches.iter().map(|it| it.evaluations()).sum::<u64>();
            work.foes[at].witness = self
                .simplest(found.witnesses, &work.problem.catalog, OtherBuild::Mutant)?
                .into_iter()
                .next();
            if work.foes[at].witness.is_some() {
                work.set_status(work.foes[at].number, credit);
            }
        }
        Ok(())
    }

    fn ask_about_survivors(&mut self, work: &mut Work) -> Result<()> {
        let (mut names, mut survivors) = (Vec::new(), Vec::new());
        for foe in work.foes.iter().rev().filter(|it| it.witness.is_none()) {
            let ModelMutant {
                line,
                original,
                code,
                ..
            } = work.mutant(foe.number);
            survivors.push(format!("- line {line}: `{original}` becomes `{code}`"));
            let methods = work.problem.code.methods.iter().zip(&foe.changed);
            methods
                .filter(|it| *it.1)
                .for_each(|it| add_new(&mut names, it.0.name.clone()));
        }
        self.ask_for_tests(work, Purpose::Survivors, "survivors", &|context, tokens| {
            let mut variables = context.about(&names, tokens, true);
            variables.insert("survivors", Context::question(&survivors, 2 * tokens));
            variables
        })
    }

    /// Adds a test for each mutant that the suite lets through, and that a test is known to kill.
    pub(super) fn add_killers(
        &mut self,
        work: &mut Work,
        scenarios: &mut Vec<Scenario>,
    ) -> Result<()> {
        for at in 0..work.foes.len() {
            let foe = &work.foes[at];
            self.searchers
                .load_beside(Build::other(&work.subject, &foe.class_path))?;
            let exposing = self.failing_assertions(scenarios, &work.problem.catalog)?;
            let is_killed = scenarios
                .iter()
                .zip(exposing)
                .any(|(it, checks)| !it.is_disabled() && checks.is_some());
            let count = scenarios.len();
            if !is_killed {
                scenarios.extend(self.expose(
                    foe.witness.as_slice(),
                    &foe.changed,
                    &work.problem,
                )?);
            }
            match (is_killed || scenarios.len() > count, foe.witness.is_some()) {
                (true, false) => work.set_status(foe.number, MutantStatus::KilledBySearch),
                (false, true) => work.set_status(foe.number, MutantStatus::Survived),
                _ => {}
            }
        }
        Ok(())
    }
}

impl Work<'_> {
    pub(super) fn mutant(&self, number: usize) -> &ModelMutant {
        &self.report.llm.as_ref().map_or(&[][..], |it| &it.mutants)[number]
    }

    pub(super) fn set_status(&mut self, number: usize, status: MutantStatus) {
        self.report.llm.get_or_insert_default().mutants[number].status = status;
    }
}

fn digests(code: &Code) -> Vec<i32> {
    code.methods
        .iter()
        .filter(|it| it.in_subject)
        .map(|it| it.digest)
        .collect()
}
