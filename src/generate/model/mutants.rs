//! Compiles the mutants that a model writes, each of which replaces one line of the subject's source.

use std::collections::BTreeSet;
use std::path::PathBuf;

use crate::Result;
use crate::generate::backend::Backend;
use crate::generate::differences::BuildPair;
use crate::generate::stabiliser::Stabiliser;
use crate::generate::state::ClassState;
use crate::goals::{Archive, Individual};

use crate::report::{ClassReport, ModelMutant, MutantStatus};
use crate::runner::{Execution, Scratch};
use crate::search::{self, OtherBuild, Settings};
use crate::subject::code::Code;
use crate::suite::Scenario;

/// A mutant that compiles, and differs from the subject.
pub(in crate::generate) struct CompiledMutant {
    /// Its position in the report.
    number: usize,
    /// Where its own code is, and then the subject's dependencies.
    pub paths: Vec<PathBuf>,
    /// For each method of the subject, whether the mutant changes it.
    pub changed: Vec<bool>,
    /// A test that behaves differently on it, once one is found.
    pub witness: Option<Individual>,
    _folder: Scratch,
}

impl CompiledMutant {
    pub fn entry<'r>(&self, report: &'r ClassReport) -> &'r ModelMutant {
        &report.llm.as_ref().map_or(&[][..], |it| &it.mutants)[self.number]
    }

    pub fn set_status(&self, report: &mut ClassReport, status: MutantStatus) {
        report.llm.get_or_insert_default().mutants[self.number].status = status;
    }

    /// Adds a scenario made from the witness, unless another kills the mutant already. The report
    /// then says what the suite does, which may be more or less than the search found.
    pub fn add_killer(
        &self,
        backend: &mut dyn Backend,
        class: &mut ClassState,
        scenarios: &mut Vec<Scenario>,
        settings: &Settings,
    ) -> Result<()> {
        backend.load_other_build(&class.subject, &self.paths)?;
        let builds = BuildPair::new(
            backend.runner()?,
            &class.problem,
            OtherBuild::Mutant,
            settings,
        );
        let mut results = scenarios.iter().zip(builds.failing_assertions(scenarios)?);
        let mut is_killed =
            results.any(|(scenario, failing)| !scenario.is_disabled() && failing.is_some());
        if !is_killed {
            let stabiliser = Stabiliser::new(backend, &class.problem, settings)?;
            let killers = builds.expose(self.witness.as_slice(), &self.changed, &stabiliser)?;
            is_killed = !killers.is_empty();
            scenarios.extend(killers);
        }
        match (is_killed, self.witness.is_some()) {
            (true, false) => self.set_status(class.report, MutantStatus::KilledBySearch),
            (false, true) => self.set_status(class.report, MutantStatus::Survived),
            _ => {}
        }
        Ok(())
    }
}

pub(super) struct MutantCompiler {
    lines: Vec<String>,
    /// The source without a mutation, as our compiler builds it.
    original: Code,
    /// The method digests of each build so far, which tell a mutant that changes nothing new.
    seen: BTreeSet<Vec<i32>>,
}

impl MutantCompiler {
    /// The source must compile, and behave as the classes under test do, or a kill would mean
    /// nothing. The inner error says which of these fails.
    pub fn new(
        settings: &Settings,
        backend: &mut dyn Backend,
        class: &ClassState,
        lines: &[String],
        archive: &Archive,
    ) -> Result<std::result::Result<Self, String>> {
        let build = match backend.compile_subject(&class.subject, &lines.join("\n"))? {
            Ok(build) => build,
            Err(error) => {
                return Ok(Err(format!(
                    "its source does not compile by itself: {error}"
                )));
            }
        };
        let original = backend.load_other_build(&class.subject, &build.paths)?;
        let tests: Vec<Execution> = archive
            .tests()
            .into_iter()
            .map(|it| it.test.into())
            .collect();
        let builds = BuildPair::new(
            backend.runner()?,
            &class.problem,
            OtherBuild::Mutant,
            settings,
        );
        let [old, new] = builds.run(&tests)?;
        let differs = tests
            .iter()
            .zip(old.iter().zip(&new))
            .any(|(execution, (old, new))| {
                search::witness(
                    &execution.test,
                    old,
                    new,
                    &class.problem.catalog,
                    OtherBuild::Mutant,
                )
                .is_some()
            });
        if differs {
            return Ok(Err(
                "its source behaves otherwise than its classes: build it again".into(),
            ));
        }
        Ok(Ok(Self {
            lines: lines.to_vec(),
            seen: [digests(&original)].into(),
            original,
        }))
    }

    /// Replaces a line, counted from 1, by `code`. The mutant enters the report even if it is useless.
    pub fn compile(
        &mut self,
        backend: &mut dyn Backend,
        class: &mut ClassState,
        round: usize,
        line: usize,
        code: String,
    ) -> Result<Option<CompiledMutant>> {
        let mut lines = self.lines.clone();
        let replaced = line.checked_sub(1).and_then(|it| lines.get_mut(it));
        // In Python, the indentation is part of the meaning.
        let original = replaced.map(|it| {
            let indented = format!("{}{code}", &it[..it.len() - it.trim_start().len()]);
            std::mem::replace(it, indented)
        });
        let build = match original {
            Some(_) => backend
                .compile_subject(&class.subject, &lines.join("\n"))?
                .ok(),
            None => None,
        };
        let (mut status, mut compiled) = (MutantStatus::NotCompiled, None);
        if let Some(build) = build {
            let mutated = backend.load_other_build(&class.subject, &build.paths)?;
            status = MutantStatus::Unchanged;
            if self.seen.insert(digests(&mutated)) {
                status = MutantStatus::Survived;
                compiled = Some(CompiledMutant {
                    number: class.report.llm.get_or_insert_default().mutants.len(),
                    paths: build.paths,
                    changed: self.changed_methods(&mutated, &class.problem.code),
                    witness: None,
                    _folder: build.folder,
                });
            }
        }
        let original = original.unwrap_or_default().trim().to_owned();
        let entry = ModelMutant {
            original,
            round,
            line,
            code,
            status,
        };
        class.report.llm.get_or_insert_default().mutants.push(entry);
        Ok(compiled)
    }

    /// Another compiler may have made the subject's classes, so the mutant is compared with our own
    /// build of the source, and the methods are then matched by name.
    fn changed_methods(&self, mutated: &Code, subject: &Code) -> Vec<bool> {
        let methods = self
            .original
            .methods
            .iter()
            .zip(search::changed_methods(&self.original, mutated));
        let names: Vec<_> = methods
            .filter(|(_, differs)| *differs)
            .map(|(method, _)| &method.name)
            .collect();
        subject
            .methods
            .iter()
            .map(|it| it.in_subject && names.contains(&&it.name))
            .collect()
    }
}

fn digests(code: &Code) -> Vec<i32> {
    let own = code.methods.iter().filter(|it| it.in_subject);
    own.map(|it| it.digest).collect()
}
