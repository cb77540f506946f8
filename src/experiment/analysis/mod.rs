//! Turns an experiment's rows into the tables and plots of a paper.

mod comparisons;
mod plots;
mod statistics;
mod summaries;
mod table;

use std::path::Path;

use self::statistics::{mean, median};
use super::measure::Features;
use super::results::{Origin, Row};
use crate::java::names::simple_name;
use crate::report::files::write_atomically;
use crate::{Error, Result};

#[derive(Clone, Copy)]
struct Metric {
    /// The name that the metric's files are given.
    name: &'static str,
    title: &'static str,
    of: fn(&Row) -> Option<f64>,
}

const BRANCHES: Metric = Metric {
    name: "branches",
    title: "Branch coverage",
    of: |it| it.branch_coverage,
};
const METRICS: [Metric; 3] = [
    BRANCHES,
    Metric {
        name: "lines",
        title: "Line coverage",
        of: |it| it.line_coverage,
    },
    Metric {
        name: "mutants",
        title: "Mutation score",
        of: |it| it.mutation_score,
    },
];

/// One tool at one budget.
struct Treatment<'a> {
    /// The label in tables and plots. For imported results, it names their source.
    label: String,
    rows: Vec<&'a Row>,
}

struct Study<'a> {
    treatments: Vec<Treatment<'a>>,
    subjects: &'a [(&'a str, Features)],
}

impl Treatment<'_> {
    fn values(&self, metric: Metric, subject: &str) -> Vec<f64> {
        self.rows
            .iter()
            .filter(|it| it.subject == subject)
            .filter_map(|it| (metric.of)(it))
            .collect()
    }

    fn has(&self, metric: Metric) -> bool {
        self.rows.iter().any(|it| (metric.of)(it).is_some())
    }

    fn origin(&self) -> &'static str {
        match self.rows[0].origin {
            Origin::SideBySide => "run side by side",
            Origin::Earlier => "measured earlier",
            Origin::Published => "published by others",
        }
    }
}

impl<'a> Study<'a> {
    fn new(rows: &'a [Row], subjects: &'a [(&'a str, Features)]) -> Self {
        let mut treatments: Vec<Treatment> = Vec::new();
        let has_one_budget = rows.iter().all(|it| it.budget == rows[0].budget);
        for row in rows {
            let budget = if has_one_budget || row.budget.is_empty() {
                String::new()
            } else {
                format!(" {}", row.budget)
            };
            let origin = match row.origin {
                Origin::SideBySide => "",
                Origin::Earlier => " (earlier)",
                Origin::Published => " (published)",
            };
            let label = format!("{}{budget}{origin}", row.tool);
            match treatments.iter_mut().find(|it| it.label == label) {
                Some(treatment) => treatment.rows.push(row),
                None => treatments.push(Treatment {
                    label,
                    rows: vec![row],
                }),
            }
        }
        Self {
            treatments,
            subjects,
        }
    }

    fn metrics(&self) -> impl Iterator<Item = Metric> {
        METRICS
            .into_iter()
            .filter(|it| self.having(*it).next().is_some())
    }

    fn having(&self, metric: Metric) -> impl Iterator<Item = &Treatment<'a>> {
        self.treatments.iter().filter(move |it| it.has(metric))
    }

    /// One figure for each subject that the treatment has values for.
    fn by_subject(
        &self,
        treatment: &Treatment,
        metric: Metric,
        figure: fn(&[f64]) -> Option<f64>,
    ) -> Vec<(Features, f64)> {
        self.subjects
            .iter()
            .filter_map(|it| Some((it.1, figure(&treatment.values(metric, it.0))?)))
            .collect()
    }

    /// The mean over classes. Every class has the same weight, however many runs it has.
    fn mean(&self, treatment: &Treatment, metric: Metric) -> Option<f64> {
        mean(
            &self
                .by_subject(treatment, metric, mean)
                .iter()
                .map(|it| it.1)
                .collect::<Vec<_>>(),
        )
    }

    fn medians(&self, treatment: &Treatment, metric: Metric) -> Vec<f64> {
        self.by_subject(treatment, metric, median)
            .iter()
            .map(|it| it.1)
            .collect()
    }

    /// A subject's name without its package, unless that would be ambiguous.
    fn short(&self, subject: &'a str) -> &'a str {
        let is_unique = self
            .subjects
            .iter()
            .filter(|it| simple_name(it.0) == simple_name(subject))
            .count()
            == 1;
        if is_unique && simple_name(subject).starts_with(char::is_alphabetic) {
            simple_name(subject)
        } else {
            subject
        }
    }
}

/// Writes `tables`, `plots` and `analysis.md`. Returns a line of summary for each treatment.
pub(super) fn write(
    rows: &[Row],
    subjects: &[(&str, Features)],
    folder: &Path,
) -> Result<Vec<String>> {
    let study = Study::new(rows, subjects);
    let mut page = String::from(
        "# Analysis\n\ntestsmith writes this page, the tables and the plots anew from each run's records.\n",
    );
    let tables = [
        summaries::overall(&study),
        comparisons::tables(&study),
        summaries::details(&study),
    ];
    for table in tables.into_iter().flatten() {
        let path = folder.join("tables").join(&table.name);
        if table.rows.is_empty() {
            ["csv", "md", "tex"]
                .iter()
                .for_each(|it| drop(std::fs::remove_file(path.with_extension(it))));
            continue;
        }
        let table = table.trimmed();
        write_atomically(
            &path.with_extension("csv"),
            table.csv().map_err(Error::cannot("write", &path))?,
        )?;
        write_atomically(&path.with_extension("md"), table.markdown())?;
        write_atomically(&path.with_extension("tex"), table.latex())?;
        page += &format!("\n## {}\n\n{}", table.title, table.markdown());
    }
    page += "\n## Plots\n";
    for (name, svg) in
        plots::draw(&study).map_err(|it| Error::Failed(format!("cannot draw a plot: {it}")))?
    {
        write_atomically(&folder.join(format!("plots/{name}.svg")), svg)?;
        page += &format!("\n![{name}](plots/{name}.svg)\n");
    }
    write_atomically(&folder.join("analysis.md"), page)?;
    let line = |treatment: &Treatment| {
        let means = study.metrics().filter_map(|metric| {
            Some(format!(
                ", {} {:.1}%",
                metric.title.to_lowercase(),
                study.mean(treatment, metric)?
            ))
        });
        let failed = treatment.rows.iter().filter(|it| it.status != "ok").count();
        format!(
            "{}: {} of {} ended well{}",
            treatment.label,
            treatment.rows.len() - failed,
            treatment.rows.len(),
            means.collect::<String>()
        )
    };
    Ok(study.treatments.iter().map(line).collect())
}

fn decimal(value: Option<f64>, places: usize) -> String {
    value.map(|it| format!("{it:.places$}")).unwrap_or_default()
}

fn p_value(value: Option<f64>) -> String {
    if value.is_some_and(|it| it < 0.001) {
        "<0.001".into()
    } else {
        decimal(value, 3)
    }
}
