//! `results.csv`: a row for each run, and for each imported result.

use serde::{Deserialize, Serialize};

use super::definition::{Tool, ToolKind};
use super::record::{FORMAT, Generation, Measurement};
use super::supervise::Ending;
use super::trial::Trial;
use super::{Experiment, sheet};
use crate::report::Count;
use crate::settings::duration;
use crate::{Error, Result};

/// Tools count branches in their own ways, so a gap of fewer points than this is not suspicious.
const LARGE_GAP: f64 = 10.0;
const LARGE_GAP_IN_PIT: f64 = 25.0;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Row {
    pub format: Option<u32>,
    pub tool: String,
    #[serde(skip_deserializing)]
    pub origin: Origin,
    pub subject: String,
    pub class: String,
    pub artifact: String,
    pub budget: String,
    pub seed: Option<u64>,
    pub status: String,
    pub flags: String,
    pub compilation_rate: Option<f64>,
    pub line_coverage: Option<f64>,
    pub branch_coverage: Option<f64>,
    pub own_branch_coverage: Option<f64>,
    pub mutation_score: Option<f64>,
    pub fault_detected: Option<u8>,
    pub tests: Option<usize>,
    pub failing_tests: Option<usize>,
    pub flaky_tests: Option<usize>,
    pub refused_tests: Option<usize>,
    pub suite_lines: Option<usize>,
    pub evaluations: Option<u64>,
    pub wall_seconds: Option<f64>,
    pub cpu_seconds: Option<f64>,
    pub peak_mb: Option<u64>,
    pub version: String,
    pub jdk: String,
    pub machine: String,
    pub folder: String,
    pub source: String,
    #[serde(skip)]
    pub timeline: Vec<(f64, f64)>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Origin {
    #[default]
    SideBySide,
    Earlier,
    Published,
}

/// A percentage with two decimals, or None if the total is zero.
pub(super) fn percent(part: usize, total: usize) -> Option<f64> {
    (total > 0).then(|| rounded(100.0 * part as f64 / total as f64))
}

fn rounded(value: f64) -> f64 {
    (100.0 * value).round() / 100.0
}

impl Row {
    /// The row for a trial. One that never finished has a row without figures.
    pub fn of(trial: &Trial) -> Result<Self> {
        let mut row = Self {
            format: Some(FORMAT),
            tool: trial.tool.name.clone(),
            subject: trial.subject.name.clone(),
            class: trial.subject.class.clone(),
            artifact: trial.subject.artifact.clone().unwrap_or_default(),
            budget: trial.budget.to_string(),
            seed: Some(trial.seed),
            status: "lost".into(),
            folder: trial.id(),
            ..Self::default()
        };
        if let (Some(generation), Some(measurement)) = (trial.generation()?, trial.measurement()?) {
            row.fill(generation, &measurement);
            row.flags = row.warning_signs(&measurement).join("; ");
        }
        Ok(row)
    }

    fn fill(&mut self, generation: Generation, found: &Measurement) {
        let Generation { usage, claims, .. } = generation;
        let is_empty =
            found.problems.is_empty() && found.tests == found.failing.len() + found.flaky.len();
        self.status = match usage.ending {
            Ending::Failed(_) => "crashed",
            Ending::TimedOut => "timed_out",
            Ending::OutOfMemory => "out_of_memory",
            Ending::Finished if is_empty => "no_passing_test",
            Ending::Finished => "ok",
        }
        .into();
        let share = |it: Count| percent(it.covered, it.total);
        self.line_coverage = found.lines.and_then(share);
        self.branch_coverage = found.branches.and_then(share);
        self.compilation_rate = share(found.files);
        self.own_branch_coverage = claims.branch_coverage.map(rounded);
        let nothing = (is_empty && found.settings.is_some_and(|it| it.mutation)).then_some(0.0);
        self.mutation_score = found
            .mutants
            .and_then(|it| percent(it.killed, it.total))
            .or(nothing);
        self.fault_detected = found.detects_fault.map(u8::from);
        (self.tests, self.suite_lines) = (Some(found.tests), Some(found.suite_lines));
        [self.failing_tests, self.flaky_tests, self.refused_tests] =
            [&found.failing, &found.flaky, &found.refused].map(|it| Some(it.len()));
        (self.evaluations, self.timeline) = (claims.evaluations, claims.timeline);
        (self.wall_seconds, self.cpu_seconds, self.peak_mb) = (
            Some(rounded(usage.wall_seconds)),
            Some(rounded(usage.cpu_seconds)),
            Some(usage.peak_mb),
        );
        (self.version, self.jdk, self.machine) = (
            generation.version,
            generation.java_version,
            generation.machine,
        );
    }

    /// Lists the signs that the measurement understates what the tool achieved.
    fn warning_signs(&self, found: &Measurement) -> Vec<String> {
        let gap = |more: Option<f64>, less: Option<f64>, least: f64| {
            Some(more? - less?).filter(|it| *it > least)
        };
        let reached = found.mutants.and_then(|it| percent(it.covered, it.total));
        let mut warning_signs = found.problems.clone();
        warning_signs
            .extend((!found.refused.is_empty()).then(|| "the sandbox refused a test".into()));
        warning_signs.extend(
            gap(self.own_branch_coverage, self.branch_coverage, LARGE_GAP)
                .map(|it| format!("its own coverage is {it:.0} points higher")),
        );
        warning_signs.extend(
            gap(self.line_coverage, reached, LARGE_GAP_IN_PIT)
                .map(|it| format!("it reaches {it:.0} points less under PIT")),
        );
        warning_signs
    }
}

/// Imports a file's results for the experiment's subjects. If the file names tools, only this
/// tool's rows are taken.
pub(super) fn imported(experiment: &Experiment, tool: &Tool) -> Result<Vec<Row>> {
    let path = experiment.path_of(tool)?;
    let unusable = |why: String| Error::Usage(format!("{}: {why}", path.display()));
    let mut rows = Vec::new();
    for row in sheet::read::<Row>(&path, &["class", "subject"])?
        .into_iter()
        .filter(|it| it.tool.is_empty() || it.tool.eq_ignore_ascii_case(&tool.name))
    {
        let name = if row.subject.is_empty() {
            &row.class
        } else {
            &row.subject
        };
        let Some((subject, _)) = experiment.subjects.iter().find(|it| it.0.name == *name) else {
            continue;
        };
        let shares = [
            row.branch_coverage,
            row.line_coverage,
            row.mutation_score,
            row.compilation_rate,
        ];
        if shares
            .iter()
            .flatten()
            .any(|it| !(0.0..=100.0).contains(it))
            || [row.wall_seconds, row.cpu_seconds]
                .iter()
                .flatten()
                .any(|it| !it.is_finite())
        {
            return Err(unusable(format!(
                "a figure of {name} is out of range\n  give percentages, from 0 to 100"
            )));
        }
        rows.push(Row {
            format: Some(FORMAT),
            tool: tool.name.clone(),
            origin: if tool.kind == ToolKind::Published {
                Origin::Published
            } else {
                Origin::Earlier
            },
            subject: subject.name.clone(),
            class: subject.class.clone(),
            budget: duration(&row.budget)
                .map_or(row.budget.clone(), |it| format!("{}s", it.as_secs_f64())),
            status: if row.status.is_empty() {
                "ok".into()
            } else {
                row.status.clone()
            },
            source: tool.source.clone().unwrap_or_default(),
            folder: String::new(),
            ..row
        });
    }
    if rows.is_empty() {
        return Err(unusable(format!(
            "it has no result of {} for these subjects\n  it needs the columns class, budget and a figure such as branch_coverage",
            tool.name
        )));
    }
    Ok(rows)
}

pub(super) fn to_csv(rows: &[Row]) -> Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    for row in rows {
        let mut row = row.clone();
        for text in [
            &mut row.subject,
            &mut row.class,
            &mut row.artifact,
            &mut row.budget,
            &mut row.status,
            &mut row.flags,
            &mut row.version,
            &mut row.jdk,
            &mut row.machine,
            &mut row.source,
        ] {
            *text = escape_formula(text);
        }
        writer
            .serialize(row)
            .map_err(|it| Error::Failed(format!("cannot write the results: {it}")))?;
    }
    writer
        .into_inner()
        .map_err(|it| Error::Failed(format!("cannot write the results: {it}")))
}

/// Escapes a text so that a spreadsheet does not read it as a formula.
pub(super) fn escape_formula(text: &str) -> String {
    let is_formula =
        text.starts_with(['=', '+', '-', '@', '\t', '\r']) && text.parse::<f64>().is_err();
    if is_formula {
        format!("'{text}")
    } else {
        text.into()
    }
}
