//! Evolves tests.
//!
//! An algorithm is one function over a [`Search`], which offers the operators, the runner and the
//! archive that all algorithms share. `dynamosa`, `whole_suite`, `annealing` and `random` are the
//! algorithms. `mutants`, `concolic` and `differential` run between an algorithm's batches. Each of
//! the other files is one part of a `Search`.

mod annealing;
mod budget;
mod checkpoint;
mod concolic;
mod differential;
mod dynamosa;
mod engine;
mod evaluator;
#[cfg(test)]
mod example;
mod files;
#[cfg(test)]
pub(crate) mod fixture;
mod learning;
mod local;
mod mutants;
mod objectives;
mod offspring;
mod parents;
mod random;
pub(crate) mod ranking;
mod settings;
mod suites;
#[cfg(test)]
mod tests;
mod tracker;
mod whole_suite;

use std::sync::Arc;

pub(crate) use budget::{Budget, Stop};
pub(crate) use checkpoint::Checkpoint;
pub(crate) use concolic::Solving;
pub(crate) use differential::{
    OtherBuild, Symptom, as_asserted, changed_methods, find_differences, witness,
};
pub(crate) use engine::Search;
pub(crate) use mutants::MutantSearch;
pub(crate) use offspring::allowance;
pub(crate) use settings::{Algorithm, Settings};

use crate::catalog::{Catalog, Hints};
use crate::goals::Individual;
use crate::runner::Execution;
use crate::subject::code::Code;
use crate::{Result, seeding};

/// The size of the first batches. Their tests load classes and are slow, and a batch that the
/// budget cuts short is lost.
const FIRST_BATCH: usize = 48;

/// Everything that is known of a subject before the search. It does not change during one.
#[derive(Clone)]
pub(crate) struct Problem {
    pub catalog: Arc<Catalog>,
    pub code: Arc<Code>,
    pub hints: Hints,
}

/// Searches until the budget ends. What it found is in the search's archive.
pub(crate) fn run(search: &mut Search) -> Result<()> {
    let settings = search.settings;
    if search.problem.catalog.targets.is_empty() {
        return Ok(());
    }
    let is_new = search.evaluations() == 0;
    let mut first = evaluate_seeds(search)?;
    if is_new && settings.techniques.first_individuals && settings.algorithm != Algorithm::Random {
        first.extend(evaluate_boundary_tests(search)?);
    }
    match settings.algorithm {
        Algorithm::Dynamosa => dynamosa::run(search, first),
        Algorithm::Ga => whole_suite::run(search, &first),
        Algorithm::Sa => annealing::run(search, &first),
        Algorithm::Random => random::run(search),
        Algorithm::Llm => Ok(()),
    }
}

/// Runs the tests that came from source code, with all the steps that a test may have.
fn evaluate_seeds(search: &mut Search) -> Result<Vec<Individual>> {
    let seeds = std::mem::take(&mut search.seeds);
    let seeds: Vec<_> = seeds.into_iter().map(Execution::from).collect();
    let evaluated = evaluate_in_small_batches(search, &seeds)?;
    if let Some(mutant_search) = &mut search.mutant_search {
        mutant_search.add_seeds(&evaluated);
    }
    Ok(evaluated)
}

/// Runs the first requests, and calls of each target with combinations of boundary values.
fn evaluate_boundary_tests(search: &mut Search) -> Result<Vec<Individual>> {
    let Problem {
        catalog,
        hints,
        code,
    } = search.problem;
    let (runner, seed) = (search.evaluator.runner, search.streams.seed);
    let steps = search.settings.max_steps;
    seeding::sample_writers(catalog, hints, &mut search.guide, runner, seed, steps)?;
    let requests = seeding::requests(catalog, hints, &search.guide, seed);
    let calls = seeding::pairwise(catalog, hints, &search.guide, code, seed);
    let limited = |test| Execution::limited(test, allowance(0));
    let [requests, calls] = [requests, calls].map(|it| Vec::from_iter(it.into_iter().map(limited)));
    let mut evaluated = evaluate_in_small_batches(search, &requests)?;
    // A request that breaks a constraint covers nothing, and only the mutants show its worth.
    if let Some(mutant_search) = &mut search.mutant_search {
        mutant_search.add_seeds(&evaluated);
    }
    evaluated.extend(evaluate_in_small_batches(search, &calls)?);
    Ok(evaluated)
}

fn evaluate_in_small_batches(search: &mut Search, tests: &[Execution]) -> Result<Vec<Individual>> {
    let mut evaluated = Vec::new();
    for batch in tests.chunks(FIRST_BATCH) {
        evaluated.extend(search.evaluate(batch.to_vec())?);
    }
    Ok(evaluated)
}
