//! The tables that describe each treatment by itself.

use std::collections::BTreeSet;

use super::statistics::{mean, median, median_interval, spearman};
use super::table::Table;
use super::{BRANCHES, Metric, Study, Treatment, decimal, p_value};
use crate::experiment::measure::Features;
use crate::experiment::results::Row;

pub(super) type Feature = (&'static str, fn(&Features) -> usize);

pub(super) const FEATURES: [Feature; 3] = [
    ("Lines", |it| it.lines),
    ("Complexity", |it| it.complexity),
    ("Dependencies", |it| it.dependencies),
];

pub(super) fn overall(study: &Study) -> Vec<Table> {
    vec![scores(study), suites(study)]
}

pub(super) fn details(study: &Study) -> Vec<Table> {
    let classes = study.metrics().map(|it| classes(study, it));
    classes
        .chain([
            correlations(study),
            subjects(study),
            conditions(study),
            warning_signs(study),
        ])
        .collect()
}

fn interval(values: &[f64]) -> Option<String> {
    median_interval(values).map(|(low, high)| format!("{low:.1} to {high:.1}"))
}

fn scores(study: &Study) -> Table {
    let row = |metric: Metric, treatment: &Treatment| {
        let medians = study.medians(treatment, metric);
        vec![
            metric.title.into(),
            treatment.label.clone(),
            treatment.origin().into(),
            medians.len().to_string(),
            decimal(study.mean(treatment, metric), 1),
            decimal(median(&medians), 1),
            interval(&medians).unwrap_or_default(),
        ]
    };
    let rows = study.metrics().flat_map(|metric| {
        study
            .having(metric)
            .map(move |treatment| row(metric, treatment))
    });
    Table::new(
        "scores",
        "Scores",
        "In percent. The mean is of the classes' means, and the median of their medians. A run with no passing test scores 0.",
        "Measure|Tool|Figures|Classes|Mean|Median|95% interval",
        rows.collect(),
    )
}

fn suites(study: &Study) -> Table {
    let row = |treatment: &Treatment| {
        let all = |of: fn(&Row) -> Option<f64>| {
            treatment
                .rows
                .iter()
                .filter_map(|it| of(it))
                .collect::<Vec<_>>()
        };
        let sum = |of: fn(&Row) -> Option<usize>| {
            treatment
                .rows
                .iter()
                .filter_map(|it| of(it))
                .reduce(usize::saturating_add)
                .map(|it| it.to_string())
                .unwrap_or_default()
        };
        let faults = all(|it| it.fault_detected.map(f64::from));
        vec![
            treatment.label.clone(),
            treatment.rows.len().to_string(),
            treatment
                .rows
                .iter()
                .filter(|it| it.status != "ok")
                .count()
                .to_string(),
            decimal(mean(&all(|it| it.compilation_rate)), 1),
            if faults.is_empty() {
                String::new()
            } else {
                format!("{} of {}", faults.iter().sum::<f64>(), faults.len())
            },
            sum(|it| it.failing_tests),
            sum(|it| it.flaky_tests),
            decimal(median(&all(|it| it.tests.map(|it| it as f64))), 0),
            decimal(median(&all(|it| it.suite_lines.map(|it| it as f64))), 0),
            decimal(median(&all(|it| it.wall_seconds)), 1),
            decimal(median(&all(|it| it.cpu_seconds)), 1),
            decimal(median(&all(|it| it.peak_mb.map(|it| it as f64))), 0),
        ]
    };
    let rows = study.treatments.iter().filter(|treatment| {
        treatment
            .rows
            .iter()
            .any(|it| it.tests.is_some() || it.status != "ok")
    });
    Table::new(
        "suites",
        "Suites and their cost",
        "Failing and flaky tests are sums over the runs. Sizes, times and memory are medians, and times cover the whole of a tool's run.",
        "Tool|Runs|Failed runs|Files that compile, %|Faults detected|Failing tests|Flaky tests|Tests|Lines|Wall, s|CPU, s|Memory, MB",
        rows.map(row).collect(),
    )
}

fn classes(study: &Study, metric: Metric) -> Table {
    let cell = |values: Vec<f64>| {
        decimal(median(&values), 1)
            + &interval(&values)
                .map(|it| format!(" ({it})"))
                .unwrap_or_default()
    };
    let row = |subject| {
        [study.short(subject).to_owned()]
            .into_iter()
            .chain(
                study
                    .having(metric)
                    .map(|it| cell(it.values(metric, subject))),
            )
            .collect()
    };
    let mut table = Table::new(
        metric.name,
        &format!("{} by class", metric.title),
        "Medians in percent, with a 95% interval where there are six runs or more.",
        "Class",
        study.subjects.iter().map(|it| row(it.0)).collect(),
    );
    table
        .columns
        .extend(study.having(metric).map(|it| it.label.clone()));
    table
}

fn correlations(study: &Study) -> Table {
    let row = |treatment: &Treatment, (name, of): Feature| {
        let (features, coverage): (Vec<_>, Vec<_>) = study
            .by_subject(treatment, BRANCHES, median)
            .iter()
            .map(|it| (of(&it.0) as f64, it.1))
            .unzip();
        let (rho, p) = spearman(&features, &coverage)?;
        Some(vec![
            treatment.label.clone(),
            name.into(),
            coverage.len().to_string(),
            format!("{rho:.2}"),
            p_value(Some(p)),
        ])
    };
    let rows = study.having(BRANCHES).flat_map(|treatment| {
        FEATURES
            .into_iter()
            .filter_map(move |it| row(treatment, it))
    });
    Table::new(
        "correlations",
        "Branch coverage and the features of a class",
        "Spearman's correlation with each class's median. The p-values are not corrected.",
        "Tool|Feature|Classes|Rho|p",
        rows.collect(),
    )
}

fn subjects(study: &Study) -> Table {
    let row = |(name, features): &(&str, Features)| {
        [name.to_string(), features.branches.to_string()]
            .into_iter()
            .chain(FEATURES.map(|it| it.1(features).to_string()))
            .collect()
    };
    Table::new(
        "subjects",
        "Subjects",
        "Branches, lines and cyclomatic complexity come from JaCoCo or coverage.py. Dependencies are the classes or modules outside the standard library that it uses.",
        "Class|Branches|Lines|Complexity|Dependencies",
        study.subjects.iter().map(row).collect(),
    )
}

fn conditions(study: &Study) -> Table {
    let row = |treatment: &Treatment| {
        let distinct = |of: fn(&Row) -> &str| {
            Vec::from_iter(BTreeSet::from_iter(
                treatment
                    .rows
                    .iter()
                    .map(|it| of(it))
                    .filter(|it| !it.is_empty()),
            ))
            .join("; ")
        };
        vec![
            treatment.label.clone(),
            treatment.origin().into(),
            distinct(|it| &it.budget),
            distinct(|it| &it.version),
            distinct(|it| &it.jdk),
            distinct(|it| &it.machine),
            distinct(|it| &it.source),
        ]
    };
    Table::new(
        "conditions",
        "Conditions",
        "Only tools that were run side by side had the same machine and the same measure.",
        "Tool|Figures|Budget|Version|JDK|Machine|Source",
        study.treatments.iter().map(row).collect(),
    )
}

fn warning_signs(study: &Study) -> Table {
    let rows = study.treatments.iter().flat_map(|treatment| {
        let doubtful = treatment
            .rows
            .iter()
            .filter(|it| it.status != "ok" || !it.flags.is_empty());
        doubtful.map(|row| {
            vec![
                treatment.label.clone(),
                study.short(&row.subject).into(),
                row.seed.map(|it| it.to_string()).unwrap_or_default(),
                row.status.clone(),
                row.flags.clone(),
            ]
        })
    });
    Table::new(
        "doubts",
        "Runs that failed, or may be under-measured",
        "Each run's folder has its logs.",
        "Tool|Class|Seed|Status|Flags",
        rows.collect(),
    )
}
