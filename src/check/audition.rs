//! Tries a model's own source: whether it compiles, what each test covers, and what it catches.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;

use super::checker::Checker;
use super::final_check::{Checked, Fault};
use crate::Result;
use crate::merge::Quotation;
use crate::runner::{Build, Command, Hooks, Pool, Round, Source};
use crate::source::Language;
use crate::subject::Subject;

impl Quotation {
    /// Removes the tests that do not compile, and gives the compiler's errors with their lines.
    pub fn compile(&mut self, pool: &Pool) -> Result<Vec<String>> {
        let mut errors = Vec::new();
        while !self.tests.is_empty() {
            let checker = Checker::new(pool, &[self]);
            let faults = checker.compile(self.subject().release)?;
            if faults.is_empty() {
                break;
            }
            let file = &checker.files[0];
            for error in faults
                .iter()
                .map(|it| format!("{}\n  error: {}", file.line(it.line).trim(), it.describe()))
            {
                errors.extend((!errors.contains(&error)).then_some(error));
            }
            self.mend(file, &faults.iter().collect::<Vec<_>>(), false);
        }
        Ok(errors)
    }

    /// Runs each test alone in the sandbox. Gives the probes that it hits, or why it did not pass.
    pub fn audition(
        &self,
        pool: &Pool,
    ) -> Result<Vec<std::result::Result<BTreeSet<usize>, String>>> {
        let mut results = Vec::new();
        self.each_alone(pool, None, |probes, fault| {
            results.push(fault.map_or(Ok(probes), |it| Err(it.describe())))
        })?;
        Ok(results)
    }

    /// The position of the first test that fails on other classes, without a refusal or a hang.
    pub fn first_failing(&self, pool: &Pool, class_path: &[PathBuf]) -> Result<Option<usize>> {
        let mut failed = Vec::new();
        self.each_alone(pool, Some(class_path), |_, fault| {
            failed.push(fault.is_some_and(|it| it.refused.is_none()))
        })?;
        Ok(failed.iter().position(|&it| it))
    }

    fn each_alone(
        &self,
        pool: &Pool,
        class_path: Option<&[PathBuf]>,
        mut note: impl FnMut(BTreeSet<usize>, Option<&Fault>),
    ) -> Result<()> {
        let checker = Checker::new(pool, &[self]);
        let mut is_compiled = false;
        for (name, _) in &self.tests {
            let mut faults = if is_compiled {
                Vec::new()
            } else {
                checker.compile(self.subject().release)?
            };
            let round = Round {
                hooks: if class_path.is_some() {
                    Hooks::None
                } else {
                    Hooks::World
                },
                only: vec![checker.id(0, name)],
                class_path,
                ..checker.round(&[0], "alone", Some(0), 0)
            };
            let command = match class_path {
                Some(_) => Command::Check(round),
                None => Command::Cover {
                    subject: Build::new(self.subject(), false),
                    round,
                },
            };
            let probes = if faults.is_empty() {
                checker.ask(&command, &[0], &mut faults)?
            } else {
                None
            };
            // A test that takes its worker down takes the compiled class with it.
            is_compiled = probes.is_some();
            note(probes.unwrap_or_default(), faults.first());
        }
        Ok(())
    }
}

#[derive(Deserialize)]
struct Built {
    errors: Vec<Fault>,
    classes: BTreeMap<String, String>,
}

/// The class files of a version of the subject's source, by name, or the compiler's first error.
pub(crate) fn compile_subject(
    subject: &Subject,
    text: &str,
    pool: &Pool,
) -> Result<std::result::Result<BTreeMap<String, Vec<u8>>, String>> {
    let class = subject.name.split('$').next().unwrap_or_default();
    let Built { errors, classes } = pool.ask(&Command::Build {
        release: subject.release,
        sources: [Source {
            class,
            text,
            language: Language::Java,
        }],
    })?;
    let decoded = classes.into_iter().map(|(name, bytes)| {
        Ok((
            name,
            BASE64_STANDARD.decode(bytes).map_err(|it| it.to_string())?,
        ))
    });
    Ok(errors
        .first()
        .map_or_else(|| decoded.collect(), |it| Err(it.describe())))
}
