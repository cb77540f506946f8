//! Breeds offspring from plans. Plans are made one after another, and bred in parallel.

use rayon::prelude::*;

use super::Problem;
use crate::goals::Individual;
use crate::runner::Execution;
use crate::subject::code::MethodId;
use crate::testcase::{Aim, Breeder, Guide, Random};

/// A test that loops for ever uses all the steps that it is given, so it gets little more than its
/// parent needed. With this chance it gets eight times as many, and so on up to the limit.
const MORE_STEPS_CHANCE: f32 = 0.05;

/// How often a mutation of a test that used files gives it another file.
const FURNISH_CHANCE: f32 = 0.2;

/// How one new test is to be made.
pub(super) enum Plan {
    Fresh,
    Mutate(Individual),
    Cross(Individual, Individual),
    /// Mutate the statements that feed one edge.
    Aim(Individual, Aim),
    /// Fill in the optional inputs whose absence made a test fail.
    Repair(Individual),
    /// Give a test the files that its subject asked for.
    Furnish(Individual),
    /// Go on from a test, and end with a call that may reach a method.
    Extend(Individual, Option<MethodId>),
}

impl Plan {
    fn parent_steps(&self) -> u32 {
        match self {
            Self::Fresh => 0,
            Self::Repair(parent)
            | Self::Furnish(parent)
            | Self::Mutate(parent)
            | Self::Extend(parent, _)
            | Self::Aim(parent, _) => parent.trace.steps,
            Self::Cross(first, second) => first.trace.steps + second.trace.steps,
        }
    }

    fn breed(&self, problem: &Problem, guide: &Guide, random: Random) -> Execution {
        let Problem { catalog, hints, .. } = problem;
        let mut breeder = Breeder::new(catalog, hints, guide, random);
        let steps = allowance(self.parent_steps())
            .saturating_mul(1 << (3 * breeder.random.streak(MORE_STEPS_CHANCE, 8)));
        let test = match self {
            Self::Fresh => breeder.fresh(),
            Self::Repair(parent) => breeder.repairing(&parent.test, parent.trace.unanswered),
            Self::Furnish(parent) => breeder.furnishing(&parent.test, &parent.trace.files),
            Self::Mutate(parent) | Self::Aim(parent, _)
                if !parent.trace.files.is_empty() && breeder.random.chance(FURNISH_CHANCE) =>
            {
                breeder.furnishing(&parent.test, &parent.trace.files)
            }
            Self::Mutate(parent) => breeder.mutating(&parent.test),
            Self::Cross(first, second) => breeder.crossing(&first.prefix(), &second.test),
            Self::Aim(parent, aim) => breeder.aiming(&parent.test, aim),
            Self::Extend(parent, method) => breeder.extending(
                &parent.prefix(),
                method.map_or(&[], |method| &hints.entrances[method]),
            ),
        };
        Execution::limited(test, steps)
    }
}

/// The steps to grant a variant of a test that took this many.
pub(crate) fn allowance(parent_steps: u32) -> u32 {
    parent_steps.saturating_mul(2).saturating_add(4000)
}

/// Gives each offspring a random stream of its own, so that threads do not change what is bred.
#[derive(Clone, Copy)]
pub(super) struct Streams {
    pub seed: u64,
    used: u64,
}

impl Streams {
    pub fn new(seed: u64) -> Self {
        Self { seed, used: 0 }
    }

    pub fn breed(&mut self, plans: &[Plan], problem: &Problem, guide: &Guide) -> Vec<Execution> {
        let (seed, first) = (self.seed, self.used + 1);
        self.used += plans.len() as u64;
        let breed = |(number, plan): (usize, &Plan)| {
            plan.breed(problem, guide, Random::new(seed, first + number as u64))
        };
        if rayon::current_num_threads() == 1 {
            return plans.iter().enumerate().map(breed).collect();
        }
        plans
            .par_iter()
            .enumerate()
            .with_min_len(32)
            .map(breed)
            .collect()
    }
}
