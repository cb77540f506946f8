//! Undeclared exceptions, failed asserts and exits.

use std::sync::Arc;

use super::classify::classify;
use super::{BugTests, Category, Cause, Finding, SHRINKING, Severity, group};
use crate::Result;
use crate::catalog::Catalog;
use crate::goals::Individual;
use crate::runner::{Execution, Mode, Outcome, Runner};
use crate::search::allowance;
use crate::subject::Subject;
use crate::suite::{Bug, Candidate, Scenario, effort_of, shrink};
use crate::testcase::Test;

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
    let failed = suspects.filter(|it| {
        matches!(
            it.trace.outcome,
            Outcome::Threw { .. } | Outcome::Refused(_)
        )
    });
    let again = |it: &Individual| Execution {
        steps: allowance(it.trace.steps),
        ..it.test.clone().into()
    };
    let examine = |executions: Vec<Execution>| -> Result<_> {
        let traces = runner.run(diagnosing(steps), &executions)?;
        let effort = effort_of(&traces);
        let verdicts = executions.iter().zip(traces).map(|(it, trace)| {
            let (cause, severity) = classify(&it.test, &trace, subject, catalog)?;
            let test = Arc::new(it.test.prefix(trace.completed + 1));
            Some((cause, severity, Individual::new(test, trace, catalog), ()))
        });
        Ok((verdicts.collect::<Vec<_>>(), effort))
    };
    let groups = group(
        examine(failed.map(again).collect())?
            .0
            .into_iter()
            .flatten(),
    );
    let shrunk = shrink(
        groups,
        catalog,
        SHRINKING,
        |candidates: &[Candidate<(Cause, Severity, ())>]| {
            let (verdicts, effort) =
                examine(candidates.iter().map(Candidate::execution).collect())?;
            let kept = candidates.iter().zip(verdicts).map(|(it, verdict)| {
                let (cause, severity, individual, ()) = verdict?;
                (cause == it.purpose.0 && severity >= it.purpose.1).then_some(individual)
            });
            Ok((kept.collect(), effort))
        },
    )?;
    let finding = |(it, (cause, severity, ())): (Individual, (Cause, Severity, ()))| {
        // Shrinking may have done away with the null or the stub that made it seem mild.
        let now = classify(&it.test, &it.trace, subject, catalog);
        Finding {
            cause,
            severity: now.map_or(severity, |it| it.1),
            diagnosis: it.trace.diagnosis.as_deref().cloned().unwrap_or_default(),
            reproducer: Scenario::new(Test::clone(&it.test)),
        }
    };
    Ok(shrunk.into_iter().map(finding).collect())
}

/// Marks the scenarios that end in a likely bug, and gives the cause of each.
pub(crate) fn label(
    scenarios: &mut [Scenario],
    style: BugTests,
    subject: &Subject,
    catalog: &Catalog,
    runner: &dyn Runner,
    steps: u32,
) -> Result<Vec<Cause>> {
    let throwing: Vec<_> = scenarios
        .iter_mut()
        .filter(|it| it.thrown.is_some())
        .collect();
    let executions: Vec<_> = throwing.iter().map(|it| it.test.clone().into()).collect();
    let mut causes = Vec::new();
    for (scenario, trace) in throwing
        .into_iter()
        .zip(runner.run(diagnosing(steps), &executions)?)
    {
        // An exception that a JDK call threw on purpose is often what the caller is meant to get.
        let found = classify(&scenario.test, &trace, subject, catalog);
        if let Some((cause, severity)) =
            found.filter(|it| !matches!(it.0.kind, Category::Conversion | Category::Exception))
        {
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
    }
    Ok(causes)
}
