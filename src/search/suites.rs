//! A suite as an individual, for the algorithms that evolve suites rather than tests.

use super::Search;
use super::objectives::Objectives;
use super::offspring::Plan;
use super::parents::{Parents, Uncovered};
use crate::Result;
use crate::goals::Individual;

const FIRST_SIZE: usize = 4;
const LOCAL_MOVES: usize = 16;

pub(super) type Suite = Vec<Individual>;

/// A suite that is yet to be bred: the tests that it keeps, and plans for its new ones.
pub(super) struct SuitePlan {
    kept: Suite,
    plans: Vec<Plan>,
}

/// Lower is better: the fitness, then the length.
pub(super) type Rank = (f64, u32);

/// Suites that are half seeds and half new tests.
pub(super) fn first(search: &mut Search, seeds: &[Individual], count: usize) -> Result<Vec<Suite>> {
    let plan = |_| SuitePlan {
        kept: (0..FIRST_SIZE / 2)
            .filter_map(|_| search.random.pick(seeds).cloned())
            .collect(),
        plans: (0..FIRST_SIZE / 2).map(|_| Plan::Fresh).collect(),
    };
    let plans = (0..count).map(plan).collect();
    evaluate(search, plans)
}

/// The fitness is the sum, over the branches that the archive lacks, of the suite's least distance
/// to each.
pub(super) fn rank(suite: &[Individual], objectives: &Objectives) -> Rank {
    let mut distances: Vec<_> = suite
        .iter()
        .flat_map(|individual| &individual.trace.misses)
        .filter(|miss| objectives.is_wanted(miss.edge))
        .map(|miss| (miss.edge, miss.distance.normalised()))
        .collect();
    distances.sort_unstable_by(|left, right| left.0.cmp(&right.0).then(left.1.total_cmp(&right.1)));
    distances.dedup_by_key(|(edge, _)| *edge);
    let unreached = (objectives.wanted.len() - distances.len()) as f64;
    (
        unreached + distances.iter().map(|(_, distance)| distance).sum::<f64>(),
        suite.iter().map(|individual| individual.cost).sum(),
    )
}

/// Mutates each test with a chance of one in their number, and now and then adds one.
pub(super) fn mutate(
    suite: Suite,
    mut parents: Parents,
    uncovered: &Uncovered,
    max_tests: usize,
) -> SuitePlan {
    let chance = 1.0 / suite.len() as f32;
    let (mut kept, mut plans) = (Vec::new(), Vec::new());
    for test in suite.into_iter().take(max_tests) {
        if !parents.random.chance(chance) {
            kept.push(test);
        } else if !parents.random.chance(0.1) {
            plans.push(parents.plan_mutation(&test));
        }
    }
    if plans.is_empty() || parents.random.chance(0.5) {
        if kept.len() + plans.len() >= max_tests && !kept.is_empty() {
            kept.remove(parents.random.below(kept.len()));
        }
        plans.push(parents.plan(uncovered));
    }
    SuitePlan { kept, plans }
}

/// Breeds and runs the suites' new tests, all in one batch.
pub(super) fn evaluate(search: &mut Search, mut suites: Vec<SuitePlan>) -> Result<Vec<Suite>> {
    let counts: Vec<_> = suites.iter().map(|suite| suite.plans.len()).collect();
    let plans = suites.iter_mut().flat_map(|suite| suite.plans.drain(..));
    let mut tests = search.breed(plans.collect());
    tests.extend(search.local_moves(LOCAL_MOVES));
    let mut evaluated = search.evaluate(tests)?.into_iter();
    let fill = |(mut suite, count): (SuitePlan, usize)| {
        let own = evaluated.by_ref().take(count);
        suite.kept.extend(own.filter(|test| test.trace.is_usable()));
        suite.kept
    };
    Ok(suites.into_iter().zip(counts).map(fill).collect())
}
