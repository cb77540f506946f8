//! A suite as an individual, for the algorithms that evolve suites rather than tests.

use super::Search;
use super::offspring::{Plan, Prospects};
use crate::Result;
use crate::goals::Individual;

const FIRST_SIZE: usize = 4;
const LOCAL_MOVES: usize = 16;

pub(super) type Suite = Vec<Individual>;

/// A suite on its way: the tests that it keeps, and plans for those that must yet be run.
#[derive(Default)]
pub(super) struct Draft {
    pub kept: Suite,
    pub plans: Vec<Plan>,
}

/// Lower is better: the fitness, then the length.
pub(super) type Rank = (f64, u32);

impl Search<'_> {
    pub(super) fn first_suites(
        &mut self,
        seeds: &[Individual],
        count: usize,
    ) -> Result<Vec<Suite>> {
        let draft = |_| Draft {
            kept: (0..FIRST_SIZE / 2)
                .filter_map(|_| self.random.pick(seeds).cloned())
                .collect(),
            plans: (0..FIRST_SIZE / 2).map(|_| Plan::Fresh).collect(),
        };
        let drafts = (0..count).map(draft).collect();
        self.complete(drafts)
    }

    /// The sum, over the branches that the archive lacks, of the suite's least distance to each.
    pub(super) fn rank(&self, suite: &[Individual]) -> Rank {
        let misses = suite
            .iter()
            .flat_map(|it| &it.trace.misses)
            .filter(|it| self.wanted.binary_search(&it.edge).is_ok());
        let mut distances: Vec<_> = misses
            .map(|miss| (miss.edge, miss.distance.normalised()))
            .collect();
        distances
            .sort_unstable_by(|left, right| left.0.cmp(&right.0).then(left.1.total_cmp(&right.1)));
        distances.dedup_by_key(|(edge, _)| *edge);
        let unreached = (self.wanted.len() - distances.len()) as f64;
        (
            unreached + distances.iter().map(|(_, distance)| distance).sum::<f64>(),
            suite.iter().map(|it| it.cost).sum(),
        )
    }

    /// Mutates each test with a chance of one in their number, and now and then adds one.
    pub(super) fn mutate_suite(
        &mut self,
        suite: Suite,
        prospects: &Prospects,
        max_tests: usize,
    ) -> Draft {
        let chance = 1.0 / suite.len() as f32;
        let mut draft = Draft::default();
        for test in suite.into_iter().take(max_tests) {
            if !self.random.chance(chance) {
                draft.kept.push(test);
            } else if !self.random.chance(0.1) {
                draft.plans.push(self.plan_mutation(&test));
            }
        }
        if draft.plans.is_empty() || self.random.chance(0.5) {
            if draft.kept.len() + draft.plans.len() >= max_tests && !draft.kept.is_empty() {
                draft.kept.remove(self.random.below(draft.kept.len()));
            }
            draft.plans.push(self.plan_from_archive(prospects));
        }
        draft
    }

    /// Breeds and runs the drafts' new tests, all in one batch.
    pub(super) fn complete(&mut self, mut drafts: Vec<Draft>) -> Result<Vec<Suite>> {
        let counts: Vec<_> = drafts.iter().map(|draft| draft.plans.len()).collect();
        let mut tests = self.breed(
            drafts
                .iter_mut()
                .flat_map(|draft| draft.plans.drain(..))
                .collect(),
        );
        tests.extend(self.local_moves(LOCAL_MOVES));
        let mut evaluated = self.evaluate(tests)?.into_iter();
        let fill = |(mut draft, count): (Draft, usize)| {
            draft.kept.extend(
                evaluated
                    .by_ref()
                    .take(count)
                    .filter(|it| it.trace.is_usable()),
            );
            draft.kept
        };
        Ok(drafts.into_iter().zip(counts).map(fill).collect())
    }
}
