//! Compiles drafts with the real compiler and runs them under real JUnit on the original classes,
//! mending what fails. A check that varies is removed, and a test only as the last resort.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde::Deserialize;

use super::Checker;
use super::batch::Batch;
use super::machines::run_elsewhere;
use crate::render::file::{self, Draft, Rendered};
use crate::runner::{Build, Command, Marks, Pool};
use crate::subject::Subject;
use crate::{Error, Result};

pub(crate) use TestRun as Ran;

const MAX_ROUNDS: usize = 12;

/// After this many rounds, a test that still fails is dropped rather than mended again.
const MENDING_ROUNDS: usize = 5;

pub(crate) struct VerifiedSuite {
    pub source: String,
    pub tests: usize,
    /// Why each dropped test had to go.
    pub dropped: Vec<String>,
    /// The probes that the suite hits as written.
    pub probes: BTreeSet<usize>,
    pub runs: Vec<TestRun>,
}

/// One test of a suite that has passed.
pub(crate) struct TestRun {
    pub name: String,
    pub source: String,
    /// What it hits. None if it is disabled, or ran together with other suites.
    pub probes: Option<BTreeSet<usize>>,
}

#[derive(Deserialize)]
pub(crate) struct Fault {
    pub class: String,
    #[serde(default)]
    pub method: Option<String>,
    pub line: usize,
    pub message: Option<String>,
    #[serde(default)]
    pub refused: Option<String>,
    /// For a warning that the build makes an error, its name in `@SuppressWarnings`.
    #[serde(default)]
    pub lint: Option<String>,
}

/// A test class on its way through the check: our own, or a model's.
pub(crate) trait TestClass {
    fn subject(&self) -> &Subject;
    fn simple_name(&self) -> String;
    fn render(&self) -> Rendered;
    /// Removes the cause of some faults. Gives the reason for each test that it dropped.
    fn mend(&mut self, file: &Rendered, faults: &[&Fault], may_mend: bool) -> Vec<String>;

    /// False only where the search has seen that no test leaves static state changed in any way.
    fn may_change_static_state(&self) -> bool {
        true
    }

    fn class_name(&self) -> String {
        file::qualified(self.subject(), &self.simple_name())
    }

    /// Where it goes, below the root of the test sources.
    fn file(&self) -> PathBuf {
        file::path_of(&self.class_name(), self.subject().language)
    }
}

impl TestClass for Draft {
    fn subject(&self) -> &Subject {
        &self.subject
    }

    fn simple_name(&self) -> String {
        file::simple_name(&self.subject)
    }

    fn render(&self) -> Rendered {
        self.source()
    }

    fn mend(&mut self, file: &Rendered, faults: &[&Fault], may_mend: bool) -> Vec<String> {
        mend(self, file, faults, may_mend)
    }

    fn may_change_static_state(&self) -> bool {
        self.scenarios()
            .any(|it| it.marks.has_any(Marks::LEFT_CHANGED))
    }
}

impl Checker<'_> {
    /// Checks drafts: in JUnit's order for their coverage, then as other machines would run them, and then each test alone on the original classes.
    pub fn verify(self, drafts: &mut [&mut dyn TestClass]) -> Result<Vec<VerifiedSuite>> {
        let mut passed_alone = Vec::new();
        settle(drafts, self.pool, |batch, drafts, faults| {
            let probes = cover_each(batch, drafts, faults)?;
            run_elsewhere(batch, drafts, faults)?;
            if !batch.is_lost() {
                run_alone(batch, faults, &mut passed_alone)?;
            }
            Ok(probes)
        })
    }
}

impl Checker<'_> {
    /// Runs suites that were checked when they were written. The code, or our rules, may have changed since.
    pub fn rerun(self, suites: &mut [&mut dyn TestClass]) -> Result<Vec<VerifiedSuite>> {
        settle(suites, self.pool, |batch, suites, faults| {
            let probes = cover_each(batch, suites, faults)?;
            run_elsewhere(batch, suites, faults)?;
            Ok(probes)
        })
    }
}

impl Checker<'_> {
    /// Runs a module's suites in one class loader, as its build will, in three orders. Gives the
    /// probes that they hit in `measured` too.
    pub fn run_together(
        self,
        suites: &mut [&mut dyn TestClass],
        measured: &Subject,
    ) -> Result<(Vec<VerifiedSuite>, BTreeSet<usize>)> {
        let mut probes = BTreeSet::new();
        let verified = settle(suites, self.pool, |batch, _, faults| {
            let all = batch.all();
            let round = batch.round(&all, "together", None, 0);
            probes = batch
                .ask(
                    &Command::Cover {
                        subject: Build::new(measured, false),
                        round,
                    },
                    &all,
                    faults,
                )?
                .unwrap_or_default();
            for order in 1..=2 {
                if !batch.is_lost() {
                    batch.ask(
                        &Command::Check(batch.round(&all, "together", Some(order.into()), order)),
                        &all,
                        faults,
                    )?;
                }
            }
            Ok(Vec::new())
        })?;
        Ok((verified, probes))
    }
}

/// Compiles, runs and mends until nothing fails. `run` gives the probes of each suite.
fn settle(
    suites: &mut [&mut dyn TestClass],
    pool: &Pool,
    mut run: impl FnMut(&Batch, &[&mut dyn TestClass], &mut Vec<Fault>) -> Result<Vec<BTreeSet<usize>>>,
) -> Result<Vec<VerifiedSuite>> {
    let mut dropped = vec![Vec::new(); suites.len()];
    let mut earlier = None;
    for round in 0..MAX_ROUNDS {
        let batch = Batch::new(pool, &suites.iter().map(|it| &**it).collect::<Vec<_>>());
        let mut faults = batch.compile_changes(earlier.as_ref())?;
        let mut probes = Vec::new();
        if faults.is_empty() {
            probes = run(&batch, suites, &mut faults)?;
        }
        if faults.is_empty() {
            probes.resize(suites.len(), BTreeSet::new());
            let runs: Vec<_> = (0..suites.len()).map(|at| batch.runs(at)).collect();
            let parts = batch.files.into_iter().zip(dropped).zip(probes).zip(runs);
            let verified =
                |(((file, dropped), probes), runs): (((Rendered, _), _), _)| VerifiedSuite {
                    source: file.text,
                    tests: file.names.len(),
                    dropped,
                    probes,
                    runs,
                };
            return Ok(parts.map(verified).collect());
        }
        for (at, suite) in suites.iter_mut().enumerate() {
            let own: Vec<_> = faults
                .iter()
                .filter(|fault| fault.class == batch.classes[at])
                .collect();
            dropped[at].extend(suite.mend(&batch.files[at], &own, round < MENDING_ROUNDS));
        }
        earlier = Some(batch);
    }
    Err(Error::Failed(
        "the generated tests kept failing in new ways, so none can be trusted".into(),
    ))
}

fn cover_each(
    batch: &Batch,
    suites: &[&mut dyn TestClass],
    faults: &mut Vec<Fault>,
) -> Result<Vec<BTreeSet<usize>>> {
    let mut probes = vec![BTreeSet::new(); suites.len()];
    for at in batch.all().into_iter().take_while(|_| !batch.is_lost()) {
        let command = Command::Cover {
            subject: Build::new(suites[at].subject(), false),
            round: batch.round(&[at], "together", None, 0),
        };
        probes[at] = batch.ask(&command, &[at], faults)?.unwrap_or_default();
    }
    Ok(probes)
}

/// This is the slow part, so a test that has passed it is known by its source and skipped.
fn run_alone(batch: &Batch, faults: &mut Vec<Fault>, passed: &mut Vec<String>) -> Result<()> {
    let all = batch.all();
    let tests = all.iter().flat_map(|&at| {
        let file = &batch.files[at];
        file.names
            .iter()
            .enumerate()
            .map(move |(test, name)| (batch.id(at, name), file.source_of(test)))
    });
    let fresh: Vec<_> = tests.filter(|it| !passed.contains(&it.1)).collect();
    let mut round = batch.round(&all, "alone", Some(0), 2);
    round.only = fresh.iter().map(|it| it.0.clone()).collect();
    if !fresh.is_empty() && batch.ask(&Command::Check(round), &all, faults)?.is_some() {
        let failed: Vec<_> = faults
            .iter()
            .map(|it| format!("{}#{}", it.class, it.method.as_deref().unwrap_or_default()))
            .collect();
        passed.extend(
            fresh
                .into_iter()
                .filter(|it| !failed.contains(&it.0))
                .map(|it| it.1),
        );
    }
    Ok(())
}

impl Checker<'_> {
    /// Removes the tests that pass on a pool's class path, or do not compile there. Gives the name of
    /// each that is left, and how it fails.
    pub fn keep_failing(self, draft: &mut Draft) -> Result<Vec<(String, String)>> {
        while !draft.tests.is_empty() {
            let batch = Batch::new(self.pool, &[draft]);
            let errors = batch.compile()?;
            if !errors.is_empty() {
                mend(
                    draft,
                    &batch.files[0],
                    &errors.iter().collect::<Vec<_>>(),
                    false,
                );
                continue;
            }
            let round = batch.round(&[0], "alone", Some(0), 0);
            let mut faults = Vec::new();
            let is_whole = batch
                .ask(&Command::Check(round), &[0], &mut faults)?
                .is_some();
            // A test that hangs, or does what the sandbox refuses, must not be written either.
            let failure =
                |name: &String| match faults.iter().find(|it| it.method.as_ref() == Some(name)) {
                    Some(fault) => fault
                        .refused
                        .is_none()
                        .then(|| (name.clone(), fault.describe())),
                    None => (!is_whole).then(Default::default),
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
}

impl Fault {
    pub fn describe(&self) -> String {
        let text = self
            .refused
            .as_ref()
            .or(self.message.as_ref())
            .map_or("failed", String::as_str);
        text.split_whitespace()
            .collect::<Vec<_>>()
            .join(" ")
            .chars()
            .take(300)
            .collect()
    }
}

/// None for a fault outside any test.
pub(crate) fn test_of(file: &Rendered, fault: &Fault) -> Option<usize> {
    match &fault.method {
        Some(method) => file.names.iter().position(|name| name == method),
        None => file.origin(fault.line).map(|(test, _)| test),
    }
}

fn mend(draft: &mut Draft, file: &Rendered, faults: &[&Fault], may_mend: bool) -> Vec<String> {
    let mut reasons = Vec::new();
    if suppress_warnings(draft, file, faults) {
        return reasons;
    }
    let mut numbers = 0..;
    // An import that fails is reported again wherever it is used, and only those tests are at fault.
    let is_placed = faults
        .iter()
        .any(|it| it.method.is_none() && test_of(file, it).is_some());
    // The shared set-up does not compile, and each test may yet do for itself.
    let is_unplaced = !is_placed && faults.iter().any(|it| it.method.is_none());
    if is_unplaced
        && draft.problem.catalog.policy.shares_set_up
        && !std::mem::replace(&mut draft.is_standalone, true)
    {
        return reasons;
    }
    draft.tests.retain_mut(|entry| {
        let number = numbers.next();
        // Failing that, a fault outside any test is every test's.
        let own: Vec<_> = faults
            .iter()
            .filter(|fault| test_of(file, fault).map_or(!is_placed, |test| Some(test) == number))
            .collect();
        let check_of = |fault: &&&Fault| {
            file.origin(fault.line)
                .filter(|_| fault.refused.is_none())?
                .1
        };
        let Some(first) = own.first() else {
            return true;
        };
        if may_mend && first.method.is_none() && !std::mem::replace(&mut entry.explicit, true) {
            return true;
        }
        if let Some(checks) = own
            .iter()
            .map(check_of)
            .collect::<Option<Vec<_>>>()
            .filter(|_| may_mend)
        {
            entry
                .scenario
                .retain_assertions(|check, _| !checks.contains(&check));
            return true;
        }
        reasons.push(format!(
            "{}: {}",
            file.names[number.unwrap_or_default()],
            first.describe()
        ));
        false
    });
    reasons
}

/// Gives whether any warning was new, in which case the draft is worth compiling again.
fn suppress_warnings(draft: &mut Draft, file: &Rendered, faults: &[&Fault]) -> bool {
    let mut is_new = false;
    for fault in faults {
        if let Some(lint) = &fault.lint {
            is_new |= draft.suppress_warning(test_of(file, fault), lint);
        }
    }
    is_new
}
