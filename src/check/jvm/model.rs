//! Checks what a model wrote: whether its tests and mutants compile, what each test covers, and
//! which mutants it kills.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;

use super::batch::Batch;
use crate::Result;
use crate::check::{Fault, TestClass};
use crate::merge::ModelSuite;
use crate::runner::jvm::{Build, Command, Hooks, Pool, Round, Source};
use crate::source::Language;
use crate::subject::Subject;

/// A worker's answer to a request to compile a subject.
#[derive(Deserialize)]
struct Built {
    errors: Vec<Fault>,
    /// Each class file in Base64, by the name of its class.
    classes: BTreeMap<String, String>,
}

/// Removes the tests that do not compile, and gives the compiler's errors with their lines.
pub(crate) fn compile_model_suite(pool: &Pool, suite: &mut ModelSuite) -> Result<Vec<String>> {
    let mut errors = Vec::new();
    while !suite.tests.is_empty() {
        let batch = Batch::new(pool, &[suite]);
        let faults = batch.compile()?;
        if faults.is_empty() {
            break;
        }
        let file = &batch.files[0];
        for error in faults
            .iter()
            .map(|it| format!("{}\n  error: {}", file.line(it.line).trim(), it.describe()))
        {
            errors.extend((!errors.contains(&error)).then_some(error));
        }
        suite.repair(file, &faults.iter().collect::<Vec<_>>(), false);
    }
    Ok(errors)
}

/// Runs each test alone in the sandbox. Gives the probes that it hits, or why it did not pass.
pub(crate) fn run_each_alone(
    pool: &Pool,
    suite: &ModelSuite,
) -> Result<Vec<std::result::Result<BTreeSet<usize>, String>>> {
    let mut results = Vec::new();
    each_alone(pool, suite, None, |probes, fault| {
        results.push(fault.map_or(Ok(probes), |it| Err(it.describe())))
    })?;
    Ok(results)
}

/// The position of the first test that fails on other classes, without a refusal or a hang.
pub(crate) fn first_failing(
    pool: &Pool,
    suite: &ModelSuite,
    class_path: &[PathBuf],
) -> Result<Option<usize>> {
    let mut failed = Vec::new();
    each_alone(pool, suite, Some(class_path), |_, fault| {
        failed.push(fault.is_some_and(|it| it.refused.is_none()))
    })?;
    Ok(failed.iter().position(|&it| it))
}

/// Runs each test alone, on the original classes unless a class path is given.
fn each_alone(
    pool: &Pool,
    suite: &ModelSuite,
    class_path: Option<&[PathBuf]>,
    mut note: impl FnMut(BTreeSet<usize>, Option<&Fault>),
) -> Result<()> {
    let batch = Batch::new(pool, &[suite]);
    let mut is_compiled = false;
    for (name, _) in &suite.tests {
        let mut faults = if is_compiled {
            Vec::new()
        } else {
            batch.compile()?
        };
        let round = Round {
            hooks: if class_path.is_some() {
                Hooks::None
            } else {
                Hooks::World
            },
            only: vec![batch.id(0, name)],
            class_path,
            ..batch.round(&[0], "alone", Some(0), 0)
        };
        let command = match class_path {
            Some(_) => Command::Check(round),
            None => Command::Cover {
                subject: Build::new(suite.subject(), false),
                round,
            },
        };
        let probes = if faults.is_empty() {
            batch.run(&command, &[0], &mut faults)?
        } else {
            None
        };
        // A test that takes its worker down takes the compiled class with it.
        is_compiled = probes.is_some();
        note(probes.unwrap_or_default(), faults.first());
    }
    Ok(())
}

/// The class files of a version of the subject's source, by name, or the compiler's first error.
pub(crate) fn compile_subject(
    pool: &Pool,
    subject: &Subject,
    text: &str,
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
