//! Finds undeclared exceptions, failed asserts and exits, and labels the tests that end in one.

use std::sync::Arc;

use super::classify::classify;
use super::{BugTests, Cause, Failure, Finding, SHRINKING, Severity, group};
use crate::Result;
use crate::catalog::Catalog;
use crate::goals::Individual;
use crate::runner::{Execution, Mode, NullSource, Outcome, Runner, Trace};
use crate::search::allowance;
use crate::subject::Subject;
use crate::suite::{Bug, Candidate, Scenario, effort_of, shrink};

pub(super) fn diagnosing(steps: u32) -> Mode {
    Mode {
        diagnose: true,
        ..Mode::observing(steps)
    }
}

pub(crate) fn crashes<'a>(
    suspects: impl Iterator<Item = &'a Individual>,
    subject: &Subject,
    catalog: &Catalog,
    runner: &dyn Runner,
    steps: u32,
) -> Result<Vec<Finding>> {
    let examine = |executions: Vec<Execution>| -> Result<_> {
        let traces = runner.run(diagnosing(steps), &executions)?;
        let effort = effort_of(&traces);
        let failures = executions.iter().zip(traces).map(|(execution, trace)| {
            let (cause, severity) = classify(&execution.test, &trace, subject, catalog)?;
            let test = Arc::new(execution.test.prefix(trace.completed + 1));
            Some((
                Individual::new(test, trace, catalog),
                Failure::new(cause, severity),
            ))
        });
        Ok((failures.collect::<Vec<_>>(), effort))
    };
    let judge = |candidates: &[Candidate<Failure>]| {
        let (failures, effort) = examine(candidates.iter().map(Candidate::execution).collect())?;
        let kept = candidates.iter().zip(failures).map(|(candidate, failure)| {
            let ((individual, new), old) = (failure?, candidate.purpose);
            (new.cause == old.cause && new.severity >= old.severity).then_some(individual)
        });
        Ok((kept.collect(), effort))
    };
    let reruns = suspects
        .filter(|it| it.trace.threw() || matches!(it.trace.outcome, Outcome::Refused(_)))
        .map(|it| Execution::limited(it.test.clone(), allowance(it.trace.steps)));
    let (failures, _) = examine(reruns.collect())?;
    // A crash from passing null is only counted, so it needs no minimal test.
    let (counted, listed): (Vec<_>, Vec<_>) = group(failures.into_iter().flatten())
        .into_iter()
        .partition(|(individual, failure)| {
            let diagnosis = individual.trace.diagnosis.as_deref();
            failure.severity == Severity::Info
                && diagnosis.is_none_or(|it| it.null_source != NullSource::Own)
        });
    let shrunk = shrink(listed, catalog, SHRINKING, judge)?;
    let finding = |(individual, mut failure): (Individual, Failure)| {
        // Shrinking may have removed the null or the stub that made the failure seem mild.
        if let Some((_, severity)) = classify(&individual.test, &individual.trace, subject, catalog)
        {
            failure.severity = severity;
        }
        Finding::new(&individual, failure)
    };
    Ok(shrunk.into_iter().chain(counted).map(finding).collect())
}

/// Marks the scenarios that end in a likely bug, and gives the cause of each. If such tests are
/// not wanted, this removes all that crash.
pub(crate) fn label(
    scenarios: &mut Vec<Scenario>,
    style: BugTests,
    subject: &Subject,
    catalog: &Catalog,
    runner: &dyn Runner,
    steps: u32,
) -> Result<Vec<Cause>> {
    let throwing = scenarios.iter().filter(|it| it.thrown.is_some());
    let executions: Vec<_> = throwing.map(|it| it.test.clone().into()).collect();
    let mut traces = runner.run(diagnosing(steps), &executions)?.into_iter();
    let mut causes = Vec::new();
    scenarios.retain_mut(|scenario| {
        let trace = scenario.thrown.as_ref().and_then(|_| traces.next());
        let Some(trace) = trace.filter(Trace::crashed) else {
            return true;
        };
        if let Some((cause, severity)) = classify(&scenario.test, &trace, subject, catalog) {
            let label = match severity {
                Severity::Info => format!("Unchecked null argument: {}", cause.describe()),
                Severity::Low => format!("Possible bug: {}", cause.describe()),
                _ => format!("Likely bug: {}", cause.describe()),
            };
            scenario.bug = Some(Bug {
                label,
                line: cause.place.line,
                is_disabled: style == BugTests::Disabled,
            });
            causes.push(cause);
        }
        style != BugTests::Omitted
    });
    Ok(causes)
}
