//! The final check on the JVM: compiles suites, runs them on the original classes and repairs what fails,
//! until nothing does.

mod batch;
mod machines;
pub(crate) mod model;

use std::collections::BTreeSet;

use self::batch::Batch;
use self::machines::run_on_other_machines;
use super::rounds::{self, Results};
use super::{Attempt, Checker, Fault, TestClass, VerifiedSuite};
use crate::Result;
use crate::render::Draft;
use crate::runner::jvm::{Build, Command, Pool};
use crate::subject::Subject;
use crate::subject::code::MutantId;

const STEPS_ON_A_MUTANT: u32 = 10_000_000;

/// The probes that each suite of a batch hits.
type Probes = Vec<BTreeSet<usize>>;

impl Checker for Pool {
    fn verify(&self, suites: &mut [&mut dyn TestClass]) -> Result<Vec<VerifiedSuite>> {
        let mut passed_alone = Vec::new();
        until_passing(self, suites, None, |batch, suites, faults| {
            let probes = measure_each(batch, suites, faults)?;
            run_on_other_machines(batch, suites, faults)?;
            if !batch.is_lost() {
                run_alone(batch, faults, &mut passed_alone)?;
            }
            Ok(probes)
        })
    }

    fn rerun(&self, suites: &mut [&mut dyn TestClass]) -> Result<Vec<VerifiedSuite>> {
        until_passing(self, suites, None, |batch, suites, faults| {
            let probes = measure_each(batch, suites, faults)?;
            run_on_other_machines(batch, suites, faults)?;
            Ok(probes)
        })
    }

    fn run_together(
        &self,
        suites: &mut [&mut dyn TestClass],
        measured: &Subject,
    ) -> Result<BTreeSet<usize>> {
        let mut probes = BTreeSet::new();
        until_passing(self, suites, Some(measured.release), |batch, _, faults| {
            let all = batch.all();
            let cover = Command::Cover {
                subject: Build::new(measured, false),
                round: batch.round(&all, "together", None, 0),
            };
            probes = batch.run(&cover, &all, faults)?.unwrap_or_default();
            for order in 1..=2 {
                if !batch.is_lost() {
                    let round = batch.round(&all, "together", Some(order.into()), order);
                    batch.run(&Command::Check(round), &all, faults)?;
                }
            }
            Ok(Vec::new())
        })?;
        Ok(probes)
    }

    fn killed_by(
        &self,
        suite: &dyn TestClass,
        mutants: &[MutantId],
    ) -> Result<Option<BTreeSet<MutantId>>> {
        let batch = Batch::new(self, &[suite]);
        if batch.all().is_empty() || !batch.compile()?.is_empty() {
            return Ok(Some(BTreeSet::new()));
        }
        let command = Command::Kill {
            subject: Build::mutants(suite.subject()),
            steps: STEPS_ON_A_MUTANT,
            round: batch.round(&[0], "together", None, 0),
            mutants,
        };
        Ok(self.ask_within(&command, batch::TIMEOUT)?.ok())
    }

    fn keep_failing(&self, draft: &mut Draft) -> Result<Vec<(String, String)>> {
        rounds::keep_failing(draft, |draft| {
            let batch = Batch::new(self, &[draft]);
            let mut faults = batch.compile()?;
            let command = Command::Check(batch.round(&[0], "alone", Some(0), 0));
            let has_finished =
                faults.is_empty() && batch.run(&command, &[0], &mut faults)?.is_some();
            Ok((faults, has_finished))
        })
    }

    fn attempt(&self, draft: &mut Draft) -> Result<Attempt> {
        while !draft.tests.is_empty() {
            let batch = Batch::new(self, &[draft]);
            let errors = batch.compile()?;
            if errors.is_empty() {
                // A failure with the real variables has no message, as that could quote a secret.
                return match batch.attempt(Some(batch.situation()))? {
                    Attempt::Failed(_) => batch.attempt(None),
                    other => Ok(other),
                };
            }
            draft.repair(&batch.files[0], &errors.iter().collect::<Vec<_>>(), true);
        }
        Ok(Attempt::NotRun)
    }
}

/// Compiles, runs and repairs until nothing fails. `release` overrides the suites' own.
fn until_passing(
    pool: &Pool,
    suites: &mut [&mut dyn TestClass],
    release: Option<u32>,
    mut run: impl FnMut(&Batch, &[&mut dyn TestClass], &mut Vec<Fault>) -> Result<Probes>,
) -> Result<Vec<VerifiedSuite>> {
    let mut earlier = None;
    rounds::until_passing(suites, |suites| {
        let mut batch = Batch::new(pool, &suites.iter().map(|it| &**it).collect::<Vec<_>>());
        batch.release = release.unwrap_or(batch.release);
        let mut faults = batch.compile_changes(earlier.as_ref())?;
        let mut probes = Vec::new();
        if faults.is_empty() {
            probes = run(&batch, suites, &mut faults)?;
        }
        let results = Results {
            faults,
            probes,
            ..batch.results()
        };
        earlier = Some(batch);
        Ok(results)
    })
}

/// Runs each suite by itself, in JUnit's order, with its subject's coverage measured.
fn measure_each(
    batch: &Batch,
    suites: &[&mut dyn TestClass],
    faults: &mut Vec<Fault>,
) -> Result<Probes> {
    let mut probes = vec![BTreeSet::new(); suites.len()];
    for at in batch.all().into_iter().take_while(|_| !batch.is_lost()) {
        let command = Command::Cover {
            subject: Build::new(suites[at].subject(), false),
            round: batch.round(&[at], "together", None, 0),
        };
        probes[at] = batch.run(&command, &[at], faults)?.unwrap_or_default();
    }
    Ok(probes)
}

/// Runs each test in a class loader of its own. That is slow, so `passed` remembers the source of
/// the tests that have passed, and they are not run again.
fn run_alone(batch: &Batch, faults: &mut Vec<Fault>, passed: &mut Vec<String>) -> Result<()> {
    let all = batch.all();
    let mut untried = Vec::new();
    for &at in &all {
        let file = &batch.files[at];
        let tests = file.names.iter().enumerate();
        untried.extend(tests.map(|(test, name)| (batch.id(at, name), file.source_of(test))));
    }
    untried.retain(|(_, source)| !passed.contains(source));
    let mut round = batch.round(&all, "alone", Some(0), 2);
    round.only = untried.iter().map(|(id, _)| id.clone()).collect();
    if !untried.is_empty() && batch.run(&Command::Check(round), &all, faults)?.is_some() {
        for fault in faults {
            let failed = format!(
                "{}#{}",
                fault.class,
                fault.method.as_deref().unwrap_or_default()
            );
            untried.retain(|(id, _)| *id != failed);
        }
        passed.extend(untried.into_iter().map(|(_, source)| source));
    }
    Ok(())
}
