//! Finds endless loops and endless recursion, in tests whose input is small.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::classify::{max_severity, passes_null};
use super::crashes::diagnosing;
use super::doubts::links_twice;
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
/// A frame that is on a stack more often than this is part of a recursion.
const REPEATS: usize = 10;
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
            let old = candidate.purpose;
            (new.cause == old.cause && new.severity >= old.severity).then_some(individual)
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

    // The statements after the one that ran out have never run, and may be slow.
    let start = |it: &&Individual| Arc::new(it.test.prefix(it.trace.completed + 1));
    let tests = suspects.iter().take(MAX_SUSPECTS).map(start);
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
    for ((simple, mut failure), (original, _)) in shrunk.into_iter().zip(endless) {
        // If a smaller input runs long in the same place and then ends, the work only grows with it.
        if simple.test == original.test || is_endless(&simple)? {
            failure.severity = severity(&simple.test, &simple.trace, &failure.cause, catalog);
            findings.push(Finding::new(&simple, failure));
        }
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
    let severity = severity(&test, &samples[0], &cause, catalog);
    let individual = Individual::new(Arc::new(test), samples[0].clone(), catalog);
    Some((individual, Failure::new(cause, severity)))
}

fn severity(test: &Test, trace: &Trace, cause: &Cause, catalog: &Catalog) -> Severity {
    if links_twice(test, catalog) || passes_null(test, trace, catalog) || !cause.place.in_project {
        Severity::Low
    } else {
        max_severity(test, catalog)
    }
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
    let mut counts = BTreeMap::new();
    first
        .iter()
        .for_each(|&it| *counts.entry(it).or_insert(0) += 1);
    counts.retain(|_, count| *count > REPEATS);
    if !first.iter().any(|it| subject.contains(&it.class)) {
        return None;
    }
    let (kind, place) = if first.len() >= DEEP {
        // Which method of a cycle is innermost depends on where the recursion was entered.
        let repeated = counts.into_keys();
        (
            Category::Recursion,
            repeated.min_by_key(|it| !it.in_project)?.clone(),
        )
    } else if !counts.is_empty() {
        // A recursion that stays shallow returns again and again, and is only slow.
        return None;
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
