//! The tables that compare the first tool with each of the others.

use super::statistics::{MannWhitney, holm, mann_whitney, mean, median, wilcoxon};
use super::table::Table;
use super::{Metric, Study, Treatment, decimal, p_value};

const ALPHA: f64 = 0.05;
/// Medians nearer than this many points are a tie, as imported figures are often rounded.
const TIE: f64 = 0.05;

/// The results of two treatments on one class.
struct ClassComparison<'a> {
    subject: &'a str,
    medians: [f64; 2],
    /// The Mann-Whitney test, or None unless both treatments have several runs.
    test: Option<MannWhitney>,
    corrected: Option<f64>,
}

struct Pairing<'a> {
    treatments: [&'a Treatment<'a>; 2],
    comparisons: Vec<ClassComparison<'a>>,
}

impl ClassComparison<'_> {
    fn lead(&self) -> f64 {
        Some(self.medians[0] - self.medians[1])
            .filter(|it| it.abs() > TIE)
            .unwrap_or(0.0)
    }

    /// The effect size A12, if the difference is significant.
    fn significant_a12(&self) -> Option<f64> {
        self.corrected
            .filter(|it| *it < ALPHA)
            .and(self.test.as_ref())
            .map(|it| it.a12)
    }
}

pub(super) fn tables(study: &Study) -> Vec<Table> {
    let (mut overall, mut each) = (Vec::new(), Vec::new());
    for metric in study.metrics() {
        for Pairing {
            treatments,
            comparisons,
        } in matches(study, metric)
        {
            let opening = [
                metric.title.into(),
                treatments[0].label.clone(),
                treatments[1].label.clone(),
            ];
            overall.push([&opening[..], &tally(&comparisons)].concat());
            each.extend(comparisons.iter().filter_map(|comparison| {
                let test = comparison.test.as_ref()?;
                let figures = [
                    comparison.subject.into(),
                    format!("{:.1}", comparison.medians[0]),
                    format!("{:.1}", comparison.medians[1]),
                    format!("{:.2}", test.a12),
                    test.u.to_string(),
                    p_value(Some(test.p)),
                    p_value(comparison.corrected),
                ];
                Some([&opening[..], &figures].concat())
            }));
        }
    }
    vec![
        Table::new(
            "wins",
            "Wins and losses",
            "Classes are won and lost by their medians. A significant one has p below 0.05 in the Mann-Whitney U test, after Holm's correction within the measure. Wilcoxon's signed-rank test is over the classes' medians.",
            "Measure|Tool|Against|Wins|Ties|Losses|Significant wins|Significant losses|Mean A12|Wilcoxon p|Lost on",
            overall,
        ),
        Table::new(
            "tests",
            "Tests by class",
            "A12 is the chance that a run of the tool beats a run of the other.",
            "Measure|Tool|Against|Class|Median|Other median|A12|U|p|Holm p",
            each,
        ),
    ]
}

/// Pairs each other treatment with the first tool at the same budget, or else at its last budget.
fn matches<'a>(study: &'a Study, metric: Metric) -> Vec<Pairing<'a>> {
    let first = study.treatments.first().map(|it| &it.rows[0].tool);
    let (own, others): (Vec<_>, Vec<_>) = study
        .having(metric)
        .partition(|it| Some(&it.rows[0].tool) == first);
    let against = |other: &'a Treatment| {
        let treatments = [
            *own.iter()
                .find(|it| it.rows[0].budget == other.rows[0].budget)
                .or(own.last())?,
            other,
        ];
        let comparison = |subject: &'a str| {
            let [ours, theirs] = treatments.map(|it| it.values(metric, subject));
            let test = (ours.len() > 1 && theirs.len() > 1).then(|| mann_whitney(&ours, &theirs));
            Some(ClassComparison {
                subject: study.short(subject),
                medians: [median(&ours)?, median(&theirs)?],
                corrected: None,
                test,
            })
        };
        Some(Pairing {
            treatments,
            comparisons: study
                .subjects
                .iter()
                .filter_map(|it| comparison(it.0))
                .collect(),
        })
    };
    let mut matches: Vec<_> = others.into_iter().filter_map(against).collect();
    let mut tested: Vec<_> = matches
        .iter_mut()
        .flat_map(|it| &mut it.comparisons)
        .filter_map(|it| Some((it.test.as_ref()?.p, it)))
        .collect();
    let corrected = holm(&tested.iter().map(|it| it.0).collect::<Vec<_>>());
    tested
        .iter_mut()
        .zip(corrected)
        .for_each(|(it, p)| it.1.corrected = Some(p));
    matches
}

fn tally(comparisons: &[ClassComparison]) -> [String; 8] {
    let count = |test: &dyn Fn(&ClassComparison) -> bool| {
        comparisons.iter().filter(|it| test(it)).count().to_string()
    };
    let effects: Vec<_> = comparisons
        .iter()
        .filter_map(|it| Some(it.test.as_ref()?.a12))
        .collect();
    let significant = |is_win: bool| {
        if effects.is_empty() {
            String::new()
        } else {
            count(&|it| it.significant_a12().is_some_and(|it| (it > 0.5) == is_win))
        }
    };
    let lost: Vec<_> = comparisons
        .iter()
        .filter(|it| it.lead() < 0.0)
        .map(|it| format!("{} ({:.1})", it.subject, it.lead()))
        .collect();
    [
        count(&|it| it.lead() > 0.0),
        count(&|it| it.lead() == 0.0),
        lost.len().to_string(),
        significant(true),
        significant(false),
        decimal(mean(&effects), 2),
        p_value(Some(wilcoxon(
            &comparisons
                .iter()
                .map(ClassComparison::lead)
                .collect::<Vec<_>>(),
        ))),
        lost.join(", "),
    ]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::experiment::measure::Features;
    use crate::experiment::results::Row;

    #[test]
    fn a_loss_is_named_and_only_a_clear_difference_is_significant() {
        let runs = |tool: &'static str, subject: &'static str, base: u8| {
            (0..10).map(move |offset| Row {
                tool: tool.into(),
                subject: subject.into(),
                branch_coverage: Some(f64::from(base + offset)),
                ..Row::default()
            })
        };
        let rows: Vec<_> = [
            runs("ours", "a.Won", 80),
            runs("ours", "a.Lost", 50),
            runs("peer", "a.Won", 40),
            runs("peer", "a.Lost", 52),
        ]
        .into_iter()
        .flatten()
        .collect();
        let features = Features {
            lines: 1,
            branches: 1,
            complexity: 1,
            dependencies: 1,
        };

        let tables = tables(&Study::new(
            &rows,
            &[("a.Won", features), ("a.Lost", features)],
        ));

        assert_eq!(
            tables[0].rows,
            [[
                "Branch coverage",
                "ours",
                "peer",
                "1",
                "0",
                "1",
                "1",
                "0",
                "0.66",
                "1.000",
                "Lost (-2.0)"
            ]]
        );
    }
}
