//! Endless loops and endless recursion, on modest input.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::classify::ceiling;
use super::crashes::diagnosing;
use super::{Category, Cause, Finding, SHRINKING, Severity, group};
use crate::Result;
use crate::catalog::Catalog;
use crate::goals::{Individual, is_modest};
use crate::runner::{Execution, Frame, Mode, Outcome, Runner, Trace};
use crate::subject::Subject;
use crate::suite::{Candidate, Scenario, effort_of, shrink};
use crate::testcase::Test;

/// Stopped after each of these, a loop is caught at different points, and what they share is the loop.
const SAMPLES: [u32; 3] = [30_011, 37_019, 45_007];
/// A test that is still running after so many steps is taken never to end.
const ENDLESS: u32 = 5_000_000;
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
        let sampled = tests.iter().flat_map(|test| {
            SAMPLES.map(|steps| Execution {
                steps,
                ..test.clone().into()
            })
        });
        let traces = runner.run(diagnosing(ENDLESS), &sampled.collect::<Vec<_>>())?;
        let verdicts = tests
            .iter()
            .zip(traces.chunks(SAMPLES.len()))
            .map(|(test, traces)| {
                let test = test.prefix(traces[0].completed + 1);
                let cause = cause(traces, subject).filter(|_| is_modest(&test, catalog))?;
                let severity = if holds_itself(&test) {
                    Severity::Low
                } else {
                    ceiling(&test, catalog)
                };
                Some((
                    cause,
                    severity,
                    Individual::new(Arc::new(test), traces[0].clone(), catalog),
                    (),
                ))
            });
        Ok((verdicts.collect::<Vec<_>>(), effort_of(&traces)))
    };
    let tests = suspects.iter().take(MAX_SUSPECTS).map(|it| it.test.clone());
    let mut groups = group(examine(tests.collect())?.0.into_iter().flatten());
    groups.truncate(MAX_CAUSES);
    let is_endless = |test: &Arc<Test>| -> Result<bool> {
        let traces = runner.run(Mode::plain(ENDLESS), &[test.clone().into()])?;
        Ok(traces
            .iter()
            .all(|it| matches!(it.outcome, Outcome::Exhausted | Outcome::Lost)))
    };
    let mut endless = Vec::new();
    for it in groups {
        if is_endless(&it.0.test)? {
            endless.push(it);
        }
    }
    let shrunk = shrink(
        endless.clone(),
        catalog,
        SHRINKING,
        |candidates: &[Candidate<(Cause, Severity, ())>]| {
            let (verdicts, effort) =
                examine(candidates.iter().map(|it| it.test.clone()).collect())?;
            let kept = candidates.iter().zip(verdicts).map(|(it, verdict)| {
                verdict
                    .filter(|found| found.0 == it.purpose.0)
                    .map(|found| found.2)
            });
            Ok((kept.collect(), effort))
        },
    )?;
    let mut findings = Vec::new();
    for ((simple, (cause, severity, ())), (first, _)) in shrunk.into_iter().zip(endless) {
        let it = if simple.test == first.test || is_endless(&simple.test)? {
            simple
        } else {
            first
        };
        findings.push(Finding {
            cause,
            severity,
            diagnosis: it.trace.diagnosis.as_deref().cloned().unwrap_or_default(),
            reproducer: Scenario::new(Test::clone(&it.test)),
        });
    }
    Ok(findings)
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

/// An object that was put into itself has no end, and nor has its text or its hash code.
fn holds_itself(test: &Test) -> bool {
    test.statements.iter().any(|it| {
        let receiver = it
            .uses()
            .next()
            .filter(|&at| test.statements[at].operation().is_some());
        it.uses().skip(1).any(|at| Some(at) == receiver)
    })
}
