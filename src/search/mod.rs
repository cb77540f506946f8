//! Evolves tests. The algorithms share one set of operators, one runner and one archive.

mod annealing;
mod budget;
mod checkpoint;
mod differential;
mod dynamosa;
mod evaluator;
#[cfg(test)]
mod example;
mod local;
mod mutants;
mod offspring;
mod random;
pub(crate) mod ranking;
mod settings;
mod suites;
mod whole_suite;

pub(crate) use budget::{Budget, Stop};
pub(crate) use differential::{
    OtherBuild, Symptom, as_asserted, changed_methods, find_differences, witness,
};
pub(crate) use evaluator::{Problem, Search};
pub(crate) use mutants::MutantSearch;
pub(crate) use offspring::allowance;
pub(crate) use settings::{Algorithm, Settings};

pub(crate) use checkpoint::Checkpoint;

use crate::Result;
use crate::runner::Execution;
use crate::seeding;

/// The first tests load classes and are slow, and a batch that the budget cuts short is lost.
const FIRST_BATCH: usize = 48;

/// Searches until the budget ends. What it found is in the search's archive.
pub(crate) fn run(search: &mut Search) -> Result<()> {
    let settings = search.settings;
    if search.problem.catalog.targets.is_empty() {
        return Ok(());
    }
    let is_new = search.evaluations == 0;
    let seeds = std::mem::take(&mut search.seeds);
    let mut first = search.admit(seeds)?;
    let is_seeded =
        settings.techniques.first_individuals && settings.algorithm != Algorithm::Random;
    if is_seeded && is_new {
        let Problem {
            catalog,
            hints,
            code,
        } = search.problem;
        seeding::sample_writers(
            catalog,
            hints,
            &mut search.guide,
            search.pool,
            search.seed,
            settings.max_steps,
        )?;
        for batch in
            seeding::pairwise(catalog, hints, &search.guide, code, search.seed).chunks(FIRST_BATCH)
        {
            first.extend(
                search.evaluate(
                    batch
                        .iter()
                        .map(|test| Execution {
                            steps: allowance(0),
                            ..test.clone().into()
                        })
                        .collect(),
                )?,
            );
        }
    }
    match settings.algorithm {
        Algorithm::Dynamosa => dynamosa::run(search, first),
        Algorithm::Ga => whole_suite::run(search, &first),
        Algorithm::Sa => annealing::run(search, &first),
        Algorithm::Random => random::run(search),
        Algorithm::Llm => Ok(()),
    }
}
