//! Runs suites and repairs what fails, until nothing does.

use std::collections::{BTreeMap, BTreeSet};

use super::{Fault, TestClass, TestRun, VerifiedSuite};
use crate::render::{Draft, Rendered};
use crate::{Error, Result};

const MAX_ROUNDS: usize = 12;
/// After this many rounds, a test that still fails is dropped rather than edited again.
const EDITING_ROUNDS: usize = 5;

/// What came of running some suites as they were rendered at one moment.
#[derive(Default)]
pub(super) struct Results {
    pub files: Vec<Rendered>,
    pub faults: Vec<Fault>,
    /// By suite. Empty if they were not measured one by one.
    pub probes: Vec<BTreeSet<usize>>,
    /// The probes of each test that was measured, by its id.
    pub hits: BTreeMap<String, BTreeSet<usize>>,
    /// The ids of the tests that ended with a file open.
    pub left_file_open: BTreeSet<String>,
}

/// What an agent calls a test.
pub(super) fn test_id(class: &str, test: &str) -> String {
    format!("{class}#{test}")
}

pub(super) fn until_passing(
    suites: &mut [&mut dyn TestClass],
    mut run: impl FnMut(&[&mut dyn TestClass]) -> Result<Results>,
) -> Result<Vec<VerifiedSuite>> {
    let mut dropped = vec![Vec::new(); suites.len()];
    for round in 0..MAX_ROUNDS {
        let Results {
            files,
            faults,
            probes,
            mut hits,
            left_file_open,
        } = run(suites)?;
        let mut is_changed = !faults.is_empty();
        for (suite, file) in suites.iter_mut().zip(&files).filter(|_| faults.is_empty()) {
            let is_open = |&test: &usize| {
                left_file_open.contains(&test_id(&suite.class_name(), &file.names[test]))
            };
            let open: Vec<_> = (0..file.names.len()).filter(is_open).collect();
            is_changed |= suite.note_open_files(&open);
        }
        if !is_changed {
            let verified = |(at, dropped): (usize, _)| {
                let (file, class): (&Rendered, _) = (&files[at], suites[at].class_name());
                let ran = |(name, source): (&String, String)| TestRun {
                    probes: hits.remove(&test_id(&class, name)),
                    name: name.clone(),
                    source,
                };
                VerifiedSuite {
                    source: file.text.clone(),
                    tests: file.names.len(),
                    probes: probes.get(at).cloned().unwrap_or_default(),
                    runs: file.names.iter().zip(file.sources()).map(ran).collect(),
                    dropped,
                }
            };
            return Ok(dropped.into_iter().enumerate().map(verified).collect());
        }
        for (at, suite) in suites.iter_mut().enumerate() {
            let own: Vec<_> = faults
                .iter()
                .filter(|fault| fault.class == suite.class_name())
                .collect();
            dropped[at].extend(suite.repair(&files[at], &own, round < EDITING_ROUNDS));
        }
    }
    Err(Error::Failed(
        "the generated tests kept failing in new ways, so none can be trusted".into(),
    ))
}

/// Removes the tests that pass, or do not compile. `run` gives the faults of a draft's tests, and
/// whether it got to run them all.
pub(super) fn keep_failing(
    draft: &mut Draft,
    run: impl Fn(&Draft) -> Result<(Vec<Fault>, bool)>,
) -> Result<Vec<(String, String)>> {
    while !draft.tests.is_empty() {
        let (file, (faults, has_finished)) = (draft.render(), run(draft)?);
        if faults.iter().any(Fault::is_compile_error) {
            draft.repair(&file, &faults.iter().collect::<Vec<_>>(), false);
            continue;
        }
        let failure =
            |name: &String| match faults.iter().find(|it| it.method.as_ref() == Some(name)) {
                // A test that hangs, or does what the sandbox refuses, must not be written either.
                Some(fault) if fault.refused.is_some() => None,
                Some(fault) => Some((name.clone(), fault.describe())),
                // The test may not have run, so it stays for the next round.
                None => (!has_finished).then(Default::default),
            };
        let failures: Vec<_> = file.names.iter().map(failure).collect();
        let mut kept = failures.iter().map(Option::is_some);
        draft.tests.retain(|_| kept.next().unwrap_or_default());
        // Names depend on the other tests, so they are final only once none has gone.
        if let Some(all) = failures.into_iter().collect() {
            return Ok(all);
        }
    }
    Ok(Vec::new())
}
