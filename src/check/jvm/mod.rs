//! The final check on the JVM: compiles suites, runs them on the original classes and repairs what fails,
//! until nothing does.

mod batch;
mod machines;
pub(crate) mod model;

use std::collections::BTreeSet;

use self::batch::Batch;
use self::machines::run_on_other_machines;
use super::{Attempt, Checker, Fault, TestClass, VerifiedSuite};
use crate::render::Draft;
use crate::runner::jvm::{Build, Command, Pool};
use crate::subject::Subject;
use crate::subject::code::MutantId;
use crate::{Error, Result};

const MAX_ROUNDS: usize = 12;
/// After this many rounds, a test that still fails is dropped rather than edited again.
const EDITING_ROUNDS: usize = 5;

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
        while !draft.tests.is_empty() {
            let batch = Batch::new(self, &[draft]);
            let errors = batch.compile()?;
            if !errors.is_empty() {
                draft.repair(&batch.files[0], &errors.iter().collect::<Vec<_>>(), false);
                continue;
            }
            let command = Command::Check(batch.round(&[0], "alone", Some(0), 0));
            let mut faults = Vec::new();
            let has_finished = batch.run(&command, &[0], &mut faults)?.is_some();
            let failure =
                |name: &String| match faults.iter().find(|it| it.method.as_ref() == Some(name)) {
                    // A test that hangs, or does what the sandbox refuses, must not be written either.
                    Some(fault) if fault.refused.is_some() => None,
                    Some(fault) => Some((name.clone(), fault.describe())),
                    // The test may not have run, so it stays for the next round.
                    None => (!has_finished).then(Default::default),
                };
            let failures: Vec<_> = batch.files[0].names.iter().map(failure).collect();
            let mut kept = failures.iter().map(Option::is_some);
            draft.tests.retain(|_| kept.next().unwrap_or_default());
            // Names depend on the other tests, so they are final only once none has gone.
            if let Some(all) = failures.into_iter().collect() {
                return Ok(all);
            }
        }
        Ok(Vec::new())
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
    let mut dropped = vec![Vec::new(); suites.len()];
    let mut earlier = None;
    for round in 0..MAX_ROUNDS {
        let mut batch = Batch::new(pool, &suites.iter().map(|it| &**it).collect::<Vec<_>>());
        batch.release = release.unwrap_or(batch.release);
        let mut faults = batch.compile_changes(earlier.as_ref())?;
        let mut probes = Vec::new();
        if faults.is_empty() {
            probes = run(&batch, suites, &mut faults)?;
        }
        let mut is_changed = !faults.is_empty();
        for (at, suite) in suites.iter_mut().enumerate().filter(|_| faults.is_empty()) {
            is_changed |= suite.note_open_files(&batch.leaving_files_open(at));
        }
        if !is_changed {
            let verified = |(at, dropped): (usize, _)| VerifiedSuite {
                source: batch.files[at].text.clone(),
                tests: batch.files[at].names.len(),
                probes: probes.get(at).cloned().unwrap_or_default(),
                runs: batch.runs(at),
                dropped,
            };
            return Ok(dropped.into_iter().enumerate().map(verified).collect());
        }
        for (at, suite) in suites.iter_mut().enumerate() {
            let own: Vec<_> = faults
                .iter()
                .filter(|fault| fault.class == batch.classes[at])
                .collect();
            dropped[at].extend(suite.repair(&batch.files[at], &own, round < EDITING_ROUNDS));
        }
        earlier = Some(batch);
    }
    Err(Error::Failed(
        "the generated tests kept failing in new ways, so none can be trusted".into(),
    ))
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
