//! Joins the reports of a run's shards.

use std::collections::BTreeSet;

use super::{Report, Totals};
use crate::{Error, Result};

pub(crate) fn merge(reports: Vec<Report>) -> Result<Report> {
    let shards: BTreeSet<_> = reports
        .iter()
        .filter_map(|it| Some(it.shard?.index))
        .collect();
    let count = reports
        .iter()
        .filter_map(|it| Some(it.shard?.count))
        .max()
        .unwrap_or(0);
    let mut reports = reports.into_iter();
    let mut merged = reports
        .next()
        .ok_or_else(|| Error::Usage("no report to merge".into()))?;
    for other in reports {
        let settings = |report: &Report| {
            (
                report.seed,
                report.search.clone(),
                report.bug_tests,
                report.compared_with.is_some(),
                report.shard.map(|it| it.count),
            )
        };
        if settings(&merged) != settings(&other) {
            return Err(Error::Usage("the reports are of runs with different settings\n  give every shard the same flags but for --shard".into()));
        }
        let known: BTreeSet<_> = merged
            .classes
            .iter()
            .map(|it| (&it.module, &it.class))
            .collect();
        if let Some(twice) = other
            .classes
            .iter()
            .find(|it| known.contains(&(&it.module, &it.class)))
        {
            return Err(Error::Usage(format!(
                "{} is in two of the reports\n  give each shard's report once",
                twice.class
            )));
        }
        let modules: Vec<_> = other
            .modules
            .into_iter()
            .filter(|it| merged.modules.iter().all(|own| own.name != it.name))
            .collect();
        merged.modules.extend(modules);
        merged.classes.extend(other.classes);
        merged.coverage.extend(other.coverage);
        merged.skipped.extend(other.skipped);
        merged.warnings.extend(other.warnings);
        merged.errors.extend(other.errors);
        merged.coverage_before = Totals::sum([merged.coverage_before, other.coverage_before]);
    }
    merged
        .classes
        .sort_by(|left, right| (&left.module, &left.class).cmp(&(&right.module, &right.class)));
    merged
        .coverage
        .sort_by(|left, right| (&left.module, &left.class).cmp(&(&right.module, &right.class)));
    merged.errors.extend(
        (1..=count.min(10_000))
            .filter(|it| !shards.contains(it))
            .map(|it| format!("the report of shard {it}/{count} is missing")),
    );
    merged.shard = None;
    Ok(merged)
}
