//! Makes tests simpler, for as long as each still does what it is kept for.
//!
//! All tests shrink in step, so that their candidates fill batches. Work is bounded by counts, and
//! every accepted edit is kept, so stopping early loses nothing.

use std::sync::Arc;

use super::edits::{Edit, edits};
use super::filling::{alignments, empty_inputs};
use crate::Result;
use crate::catalog::Catalog;
use crate::goals::Individual;
use crate::runner::{Execution, Outcome, Trace};
use crate::search::allowance;
use crate::testcase::{MAX_LENGTH, Test};

/// An edit that hangs costs seconds, and its neighbours are likely to hang too.
const LOSS: u64 = 40_000_000;
/// The most statements that filling an input adds.
const FILL_LENGTH: usize = 41;

#[derive(Clone, Copy)]
pub(crate) struct Limits {
    pub edits_per_test: usize,
    /// In steps, of which a second has some tens of millions.
    pub effort: u64,
}

/// A simpler version of a test, and what that test is kept for.
pub(crate) struct Candidate<'a, T> {
    pub test: Arc<Test>,
    pub parent: &'a Individual,
    pub purpose: &'a T,
}

impl<T> Candidate<'_, T> {
    pub fn execution(&self) -> Execution {
        Execution::limited(self.test.clone(), allowance(self.parent.trace.steps))
    }
}

/// For each candidate, the individual to go on from if it still serves its purpose; and the effort that this took.
pub(crate) type Verdicts = (Vec<Option<Individual>>, u64);

pub(crate) fn effort_of(traces: &[Trace]) -> u64 {
    let effort = |trace: &Trace| {
        if trace.outcome == Outcome::Lost {
            LOSS
        } else {
            trace.whole_effort()
        }
    };
    traces.iter().map(effort).sum()
}

struct Shrinker<T> {
    individual: Individual,
    purpose: T,
    edits: Vec<Edit>,
    cursor: usize,
    /// Edits that have failed since one last succeeded. When all have, the test is minimal.
    failures: usize,
    tried: usize,
}

pub(crate) fn shrink<T>(
    tests: Vec<(Individual, T)>,
    catalog: &Catalog,
    limits: Limits,
    judge: impl Fn(&[Candidate<T>]) -> Result<Verdicts>,
) -> Result<Vec<(Individual, T)>> {
    let start = |(individual, purpose): (Individual, T)| Shrinker {
        edits: edits_of(&individual, catalog),
        individual,
        purpose,
        cursor: 0,
        failures: 0,
        tried: 0,
    };
    let mut shrinkers: Vec<_> = tests.into_iter().map(start).collect();
    let mut effort = 0;
    while effort < limits.effort {
        let counts: Vec<_> = shrinkers.iter().map(|it| it.next_count(limits)).collect();
        let rounds = shrinkers.iter().zip(&counts);
        let candidates: Vec<_> = rounds
            .flat_map(|(it, &count)| it.candidates(count, catalog))
            .collect();
        if candidates.is_empty() {
            break;
        }
        let (verdicts, spent) = judge(&candidates)?;
        effort += spent;
        let mut verdicts = verdicts.into_iter();
        for (shrinker, count) in shrinkers.iter_mut().zip(counts).filter(|it| it.1 > 0) {
            shrinker.advance(verdicts.by_ref().take(count).collect(), catalog);
        }
    }
    Ok(shrinkers
        .into_iter()
        .map(|it| (it.individual, it.purpose))
        .collect())
}

fn edits_of(individual: &Individual, catalog: &Catalog) -> Vec<Edit> {
    let mut edits = edits(&individual.test, catalog);
    if individual.trace.nulls > 0 && individual.test.len() + FILL_LENGTH <= MAX_LENGTH {
        let empty = empty_inputs(&individual.test, catalog).into_iter();
        edits.extend(empty.map(|(position, slot)| Edit::Fill { position, slot }));
        edits.extend(alignments(&individual.test, catalog));
    }
    edits
}

impl<T> Shrinker<T> {
    /// How many edits to try at once. Only the first that succeeds is used, and successes come in
    /// runs, so few are tried just after one.
    fn next_count(&self, limits: Limits) -> usize {
        let left = (self.edits.len() - self.failures)
            .min(limits.edits_per_test.saturating_sub(self.tried));
        (2 + self.failures / 2).min(32).min(left)
    }

    fn candidates<'a>(
        &'a self,
        count: usize,
        catalog: &'a Catalog,
    ) -> impl Iterator<Item = Candidate<'a, T>> {
        (0..count).map(move |offset| {
            let edit = &self.edits[(self.cursor + offset) % self.edits.len()];
            Candidate {
                test: Arc::new(edit.apply(&self.individual.test, catalog)),
                parent: &self.individual,
                purpose: &self.purpose,
            }
        })
    }

    fn advance(&mut self, verdicts: Vec<Option<Individual>>, catalog: &Catalog) {
        let tried = verdicts.len();
        let mut verdicts = verdicts.into_iter().enumerate();
        let accepted = verdicts.find_map(|(offset, verdict)| {
            let (old, new) = (self.individual.trace.nulls, verdict.as_ref()?.trace.nulls);
            let must_gain = matches!(
                self.edits[(self.cursor + offset) % self.edits.len()],
                Edit::Fill { .. } | Edit::Align(..)
            );
            verdict
                .filter(|_| new < old || (new == old && !must_gain))
                .map(|it| (offset, it))
        });
        self.tried += tried;
        self.cursor = (self.cursor + accepted.as_ref().map_or(tried, |it| it.0)) % self.edits.len();
        self.failures += tried;
        if let Some((_, individual)) = accepted {
            self.edits = edits_of(&individual, catalog);
            self.individual = individual;
            self.failures = 0;
        }
    }
}
