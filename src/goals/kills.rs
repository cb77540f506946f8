//! Mutants as goals: the test that killed each, and the nearest test to each survivor.

use std::sync::Arc;

use super::frontier::Frontier;
use super::{Difference, Individual, sound_difference};
use crate::catalog::Catalog;
use crate::runner::{Marks, Trace};
use crate::subject::code::{Code, MutantId};
use crate::testcase::Test;

/// After so many more kills by tests that depend on their surroundings, the first of them stays.
const MAX_UNSTEADY_KILLS: u8 = 12;

/// A test, cut where it has shown some mutants to differ.
#[derive(Clone)]
pub(crate) struct Killer {
    pub individual: Individual,
    pub mutants: Vec<MutantId>,
}

pub(crate) struct Kills {
    pub code: Arc<Code>,
    /// A mutant's edge is near when it is reached, and taken when it is infected.
    pub frontier: Frontier,
    pub killers: Vec<Killer>,
    /// Without those that took a worker down.
    pub alive: Vec<MutantId>,
    pub fatal: Vec<MutantId>,
    /// By mutant: how many tests infected it and showed nothing.
    pub fruitless: Vec<u32>,
    /// By mutant: how many tests killed it while it stayed alive.
    unsteady_kills: Vec<u8>,
}

/// The mutants that a run killed, each with the number of statements that this took.
pub(crate) fn killed_by(test: &Test, trace: &Trace, catalog: &Catalog) -> Vec<(usize, MutantId)> {
    let Some(seen) = trace.observation.as_deref() else {
        return Vec::new();
    };
    // A crash is likely a bug, and neither it nor an impossible state is to be relied on.
    let limit = if trace.crashed() {
        trace.completed
    } else {
        trace.length()
    };
    let tampering = test
        .statements
        .iter()
        .position(|it| it.operation().is_some_and(|id| catalog[id].is_tampering()));
    let kills = trace.trials.iter().filter_map(|trial| {
        let difference = sound_difference(test, catalog, seen, trial.observation.as_deref()?)?;
        // No test pins a hash code, so the search must go on to a difference that one would assert.
        let is_hash = matches!(difference, Difference::Result(at)
            if test.operation_at(at).is_some_and(|id| catalog[id].is_hash_code()));
        (!is_hash).then(|| (difference.length(test), trial.mutant))
    });
    kills
        .filter(|&(length, _)| length <= limit.min(tampering.unwrap_or(limit)))
        .collect()
}

impl Kills {
    pub fn new(code: Arc<Code>) -> Self {
        Self {
            frontier: Frontier::new(code.edges.len()),
            killers: Vec::new(),
            alive: code.mutants.iter().map(|it| it.id).collect(),
            fatal: Vec::new(),
            fruitless: vec![0; code.edges.len()],
            unsteady_kills: vec![0; code.edges.len()],
            code,
        }
    }

    /// Takes the trial of a test whose first `body` statements are followed by inspecting calls.
    pub fn add(&mut self, test: &Test, body: usize, mut trace: Trace, catalog: &Catalog) {
        if let Some(mutant) = trace.fatal_mutant {
            self.fatal.push(mutant);
            self.retire(mutant);
        }
        if !trace.is_usable() {
            return;
        }
        let mut kills = killed_by(test, &trace, catalog);
        let is_steady = trace.marks.is_steady() && !trace.marks.has_any(Marks::LEAKS);
        kills.retain(|&(_, mutant)| self.accept(mutant, is_steady));
        kills.sort_unstable();
        for trial in std::mem::take(&mut trace.trials) {
            self.fruitless[trial.mutant] += 1;
        }
        trace.observation = None;
        for group in kills.chunk_by(|left, right| left.0 == right.0) {
            self.killers.push(Killer {
                individual: Individual::new(
                    Arc::new(test.prefix(group[0].0)),
                    trace.clone(),
                    catalog,
                ),
                mutants: group.iter().map(|it| it.1).collect(),
            });
        }
        if !trace.misses.is_empty() {
            self.frontier.approach(&Individual::new(
                Arc::new(test.prefix(body)),
                trace,
                catalog,
            ));
        }
    }

    /// Tells whether a test is to be the mutant's killer. One that depends on its surroundings may
    /// never be written, so the search goes on for a while, and a steady test takes its place.
    fn accept(&mut self, mutant: MutantId, is_steady: bool) -> bool {
        if self.alive.binary_search(&mutant).is_err() {
            return false;
        }
        let earlier = self.unsteady_kills[mutant];
        self.unsteady_kills[mutant] += 1;
        if is_steady || earlier == MAX_UNSTEADY_KILLS {
            self.retire(mutant);
        }
        if is_steady && earlier > 0 {
            for killer in &mut self.killers {
                killer.mutants.retain(|&it| it != mutant);
            }
        }
        is_steady || earlier == 0
    }

    fn retire(&mut self, mutant: MutantId) {
        if let Ok(at) = self.alive.binary_search(&mutant) {
            self.alive.remove(at);
        }
    }
}
