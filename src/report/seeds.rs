//! Where a run's seeds came from, what became of each, and what a model was asked.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::ClassReport;
use crate::llm::{Exchange, Usage};
use crate::seeding::Disagreement;

const MAX_SHOWN: usize = 5;

/// One test method of the project, or of a model.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Seed {
    pub name: String,
    pub origin: SeedOrigin,
    /// `basic` or `edge`, as the model says.
    pub kind: Option<String>,
    pub rationale: Option<String>,
    pub individuals: usize,
    /// How many branches the tests that were made from this seed cover together.
    pub branches: usize,
    /// With `--explain`, the line of each branch that the best of those tests covers.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub branch_lines: Vec<u32>,
    /// The first piece of the source that could not be converted to statements.
    pub left_out: Option<String>,
    /// For a model's test that could not be fully converted: `kept` if it was kept as source, or
    /// else the reason why not.
    pub as_source: Option<String>,
    pub disagreements: Vec<Disagreement>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum SeedOrigin {
    #[default]
    Project,
    Model,
    Stall,
    Survivors,
    Repair,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct ModelReport {
    #[serde(flatten)]
    pub usage: Usage,
    /// The files of tests that were kept as source.
    pub files: Vec<PathBuf>,
    pub mutants: Vec<ModelMutant>,
    pub no_mutants_because: Option<String>,
    /// The evaluations spent on killing the model's mutants. The class's `evaluations` exclude
    /// them.
    pub attack_evaluations: u64,
    pub transcript: Vec<Exchange>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct ModelMutant {
    pub round: usize,
    pub line: usize,
    pub original: String,
    pub code: String,
    pub status: MutantStatus,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum MutantStatus {
    NotCompiled,
    /// Its bytecode is that of the subject, or of an earlier mutant.
    Unchanged,
    Survived,
    KilledBySearch,
    /// It was killed only once the model had written tests against it.
    KilledByModel,
}

/// The lines of a class's summary that are about its seeds and its model.
pub(super) fn describe(class: &ClassReport, explain: bool) -> Vec<String> {
    let more = class
        .llm
        .iter()
        .flat_map(|it| &it.files)
        .filter(|&it| class.file.as_ref() != Some(it));
    let mut lines: Vec<_> = more.map(|it| format!("  wrote {}", it.display())).collect();
    let (own, asked): (Vec<_>, Vec<_>) = class
        .seeds
        .iter()
        .partition(|it| it.origin == SeedOrigin::Project);
    let used = |seeds: &[&Seed]| {
        let count = seeds
            .iter()
            .filter(|it| it.individuals > 0 || it.as_source.as_deref() == Some("kept"))
            .count();
        format!("{count} of {} tests were of use", seeds.len())
    };
    lines.extend((!own.is_empty()).then(|| format!("  seeds: {}", used(&own))));
    let Some(model) = &class.llm else {
        return lines;
    };
    let Usage {
        requests,
        prompt_tokens,
        reply_tokens,
    } = model.usage;
    lines.push(format!(
        "  model: {requests} requests, {prompt_tokens} tokens in, {reply_tokens} out; {}",
        used(&asked)
    ));
    let count = |of: &[MutantStatus]| {
        model
            .mutants
            .iter()
            .filter(|it| of.contains(&it.status))
            .count()
    };
    let killed = count(&[MutantStatus::KilledBySearch, MutantStatus::KilledByModel]);
    lines.extend((!model.mutants.is_empty()).then(|| {
        format!(
            "  model's mutants: {killed} of {} killed; {} did not compile, and {} changed nothing",
            killed + count(&[MutantStatus::Survived]),
            count(&[MutantStatus::NotCompiled]),
            count(&[MutantStatus::Unchanged])
        )
    }));
    lines.extend(
        model
            .no_mutants_because
            .iter()
            .map(|why| format!("  no adversarial rounds: {why}")),
    );
    let disagreements = asked
        .iter()
        .flat_map(|it| &it.disagreements)
        .map(|disagreement| {
            format!(
                "  possible bug: the model expected `{}`, but {}",
                disagreement.expected, disagreement.actual
            )
        });
    let mut seen = BTreeSet::new();
    let disagreements = disagreements.filter(|it| seen.insert(it.clone()));
    lines.extend(disagreements.take(if explain { usize::MAX } else { MAX_SHOWN }));
    lines
}
