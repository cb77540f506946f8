//! Finds endless loops and endless recursion, in tests whose input is small.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::classify::max_severity;
use super::crashes::diagnosing;
use super::{Category, Cause, Failure, Finding, SHRINKING, Severity, group};
use crate::Result;
use crate::catalog::Catalog;
use crate::goals::{Individual, is_modest};
use crate::runner::{Execution, Frame, Mode, Outcome, Runner, Trace};
use crate::subject::Subject;
use crate::suite::{Candidate, effort_of, shrink};
use crate::testcase::Test;

/// A test is stopped after each of these numbers of steps. The frames that all the stacks share lead
/// to the loop.
const SAMPLES: [u32; 3] = [30_011, 37_019, 45_007];
/// A test that is still running after so many steps is taken never to end.
const ENDLESS: u32 = 5_000_000;
/// A stack with this many frames is taken to be endless recursion.
const DEEP: usize = 300;
const MAX_SUSPECTS: usize = 40;
const MAX_CAUSES: usize = 6;

pub(crate) fn runaways<'a>(
    suspects: impl Iterator<Item = &'a Individual>,
    subject: &Subject,
    catalog: &Catalog,
    runner: &dyn Runner,
) -> Result<Vec<Finding>> {
    let mut suspects: Vec<_> = suspects
        .filter(|it| it.trace.outcome == Outcome::Exhausted)
        .collect();
    suspects.sort_by_key(|it| it.test.len());
    let examine = |tests: Vec<Arc<Test>>| -> Result<_> {
        let sampled: Vec<_> = tests
            .iter()
            .flat_map(|test| SAMPLES.map(|steps| Execution::limited(test.clone(), steps)))
            .collect();
        let traces = runner.run(diagnosing(ENDLESS), &sampled)?;
        let failures = tests
            .iter()
            .zip(traces.chunks(SAMPLES.len()))
            .map(|(test, samples)| failure(test, samples, subject, catalog));
        Ok((failures.collect::<Vec<_>>(), effort_of(&traces)))
    };
    let judge = |candidates: &[Candidate<Failure>]| {
        let (failures, effort) = examine(candidates.iter().map(|it| it.test.clone()).collect())?;
        let kept = candidates.iter().zip(failures).map(|(candidate, failure)| {
            let (individual, new) = failure?;
            (new.cause == candidate.purpose.cause).then_some(individual)
        });
        Ok((kept.collect(), effort))
    };
    let is_endless = |individual: &Individual| -> Result<bool> {
        let traces = runner.run(Mode::plain(ENDLESS), &[individual.test.clone().into()])?;
        Ok(matches!(
            traces[0].outcome,
            Outcome::Exhausted | Outcome::Lost
        ))
    };

    let tests = suspects.iter().take(MAX_SUSPECTS).map(|it| it.test.clone());
    let (failures, _) = examine(tests.collect())?;
    let mut endless = Vec::new();
    for (individual, failure) in group(failures.into_iter().flatten())
        .into_iter()
        .take(MAX_CAUSES)
    {
        if is_endless(&individual)? {
            endless.push((individual, failure));
        }
    }
    let shrunk = shrink(endless.clone(), catalog, SHRINKING, judge)?;
    let mut findings = Vec::new();
    for ((simple, failure), (original, _)) in shrunk.into_iter().zip(endless) {
        let still_runs_on = simple.test == original.test || is_endless(&simple)?;
        let individual = if still_runs_on { simple } else { original };
        findings.push(Finding::new(&individual, failure));
    }
    Ok(findings)
}

/// What a test shows, given its runs with each of the `SAMPLES` as the limit on steps.
fn failure(
    test: &Test,
    samples: &[Trace],
    subject: &Subject,
    catalog: &Catalog,
) -> Option<(Individual, Failure)> {
    let test = test.prefix(samples[0].completed + 1);
    let cause = cause(samples, subject).filter(|_| is_modest(&test, catalog))?;
    let severity = if holds_itself(&test) {
        Severity::Low
    } else {
        max_severity(&test, catalog)
    };
    let individual = Individual::new(Arc::new(test), samples[0].clone(), catalog);
    Some((individual, Failure::new(cause, severity)))
}

fn cause(samples: &[Trace], subject: &Subject) -> Option<Cause> {
    let stack = |trace| {
        let trace: &Trace = trace;
        let diagnosis = trace
            .diagnosis
            .as_deref()
            .filter(|it| trace.outcome == Outcome::Exhausted && it.message == "runs on")?;
        let own = diagnosis.frames.iter().rev().filter(|it| it.on_class_path);
        Some(own.collect::<Vec<_>>())
    };
    let stacks: Vec<_> = samples.iter().map(stack).collect::<Option<_>>()?;
    let first = stacks.first()?;
    let is_same =
        |left: &Frame, right: &Frame| (&left.class, &left.method) == (&right.class, &right.method);
    let (kind, place) = if first.len() >= DEEP {
        // Which method of a cycle is innermost depends on where the recursion was entered.
        let mut counts = BTreeMap::new();
        first
            .iter()
            .for_each(|&it| *counts.entry(it).or_insert(0) += 1);
        let repeated = counts
            .into_iter()
            .filter(|(it, count)| *count > 10 && subject.contains(&it.class));
        (Category::Recursion, repeated.map(|it| it.0).next()?.clone())
    } else {
        // The innermost frame may be a callee that the loop spends its steps entering.
        let is_shared = |&at: &usize| {
            stacks
                .iter()
                .all(|it| it.get(at).is_some_and(|it| is_same(it, first[at])))
        };
        let shared = (0..first.len()).take_while(is_shared).map(|at| first[at]);
        let place = shared
            .filter(|it| it.line != 0 || it.file.is_empty())
            .filter(|it| subject.contains(&it.class))
            .last()?;
        (
            Category::Hang,
            Frame {
                line: 0,
                ..place.clone()
            },
        )
    };
    Some(Cause {
        kind,
        place,
        law: "",
    })
}

/// Whether an object was put into itself. Its text and its hash code then recurse for ever.
fn holds_itself(test: &Test) -> bool {
    test.statements.iter().any(|statement| {
        let receiver = statement
            .uses()
            .next()
            .filter(|&at| test.statements[at].operation().is_some());
        statement.uses().skip(1).any(|at| Some(at) == receiver)
    })
}
