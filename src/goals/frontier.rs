//! The nearest test to each edge that the search still wants, and the stepping stones: tests that
//! took an edge a new number of times.

use super::Individual;
use crate::runner::{Distance, Miss};
use crate::subject::code::{Code, EdgeId};
use crate::testcase::{Aim, Random};

/// A test that came near an edge.
#[derive(Clone)]
pub(crate) struct NearMiss {
    pub individual: Individual,
    pub miss: Miss,
}

impl NearMiss {
    pub fn aim(&self, code: &Code) -> Aim {
        Aim {
            method: code.edges[self.miss.edge].method.unwrap_or_default(),
            statement: self.miss.statement,
            operands: self.individual.trace.operands(&self.miss),
        }
    }
}

/// How near the search has come to one edge.
#[derive(Clone, Default)]
pub(crate) struct Approach {
    /// The nearest test, and the simplest of those.
    pub best: Option<NearMiss>,
    /// The latest test that was as near, so that the search can wander across a plateau.
    pub latest: Option<NearMiss>,
    /// Mutations aimed here, discounted whenever the distance falls.
    pub attempts: u32,
}

impl Approach {
    /// Counts one more try, and gives the test to start it from: the latest with some chance, and
    /// otherwise the best.
    pub fn attempt(&mut self, latest_chance: f32, random: &mut Random) -> Option<NearMiss> {
        self.attempts += 1;
        let latest = self
            .latest
            .as_ref()
            .filter(|_| random.chance(latest_chance));
        latest.or(self.best.as_ref()).cloned()
    }
}

pub(crate) struct Frontier {
    pub approaches: Vec<Approach>,
    /// For each edge and order of magnitude of its count, the simplest test that took it so often.
    stones: Vec<Individual>,
    /// For each stone, how many tests have done as it did.
    frequencies: Vec<u32>,
    stone_of: Vec<[u32; BUCKETS]>,
}

const TOURNAMENT: usize = 8;
/// How much costlier than the best test the latest may be. Without a limit, tests only grow.
const MAX_DRIFT: u32 = 160;
const BUCKETS: usize = 6;
const NO_STONE: u32 = u32::MAX;

impl Frontier {
    pub fn new(edges: usize) -> Self {
        Self {
            approaches: vec![Approach::default(); edges],
            stones: Vec::new(),
            frequencies: Vec::new(),
            stone_of: vec![[NO_STONE; BUCKETS]; edges],
        }
    }

    pub fn is_taken(&self, edge: EdgeId) -> bool {
        self.stone_of[edge] != [NO_STONE; BUCKETS]
    }

    /// A stepping stone, preferably one that few tests are like.
    pub fn rare_stone(&self, random: &mut Random) -> Option<&Individual> {
        let drawn = (0..TOURNAMENT).map(|_| random.below(self.stones.len()));
        self.stones
            .get(drawn.min_by_key(|&stone| self.effort_spent_on(stone))?)
    }

    /// A stone that takes an edge, if it was ever taken.
    pub fn stone_at(&self, edge: EdgeId, random: &mut Random) -> Option<&Individual> {
        let stones = self.stone_of[edge].iter();
        random.choose(stones.filter_map(|&stone| self.stones.get(stone as usize)))
    }

    /// The effort that has gone into tests like a stone.
    fn effort_spent_on(&self, stone: usize) -> Option<u64> {
        Some(
            u64::from(*self.frequencies.get(stone)?)
                * u64::from(300 + self.stones[stone].trace.effort()),
        )
    }

    pub fn distance(&self, edge: EdgeId) -> Distance {
        self.approaches[edge]
            .best
            .as_ref()
            .map_or(Distance::UNREACHED, |near| near.miss.distance)
    }

    /// Returns the misses that are nearer than any before.
    pub fn add(&mut self, individual: &Individual) -> Vec<Miss> {
        for (edge, count) in individual.trace.taken() {
            let bucket = match count {
                0..=3 => usize::from(count.max(1)) - 1,
                4..=7 => 3,
                8..=31 => 4,
                _ => 5,
            };
            let stone = &mut self.stone_of[edge][bucket];
            if *stone == NO_STONE {
                *stone = self.stones.len() as u32;
                self.stones.push(individual.clone());
                self.frequencies.push(0);
            } else if individual.cost < self.stones[*stone as usize].cost {
                self.stones[*stone as usize] = individual.clone();
            }
            self.frequencies[*stone as usize] = self.frequencies[*stone as usize].saturating_add(1);
        }
        self.approach(individual)
    }

    /// The same, but keeps no stepping stones.
    pub fn approach(&mut self, individual: &Individual) -> Vec<Miss> {
        let mut nearer = Vec::new();
        for &miss in &individual.trace.misses {
            let approach = &mut self.approaches[miss.edge];
            let near = || {
                Some(NearMiss {
                    individual: individual.clone(),
                    miss,
                })
            };
            match &approach.best {
                Some(best) if miss.distance > best.miss.distance => {}
                Some(best) if miss.distance == best.miss.distance => {
                    if individual.cost < best.individual.cost {
                        approach.best = near();
                    } else if individual.cost < best.individual.cost + MAX_DRIFT {
                        approach.latest = near();
                    }
                }
                _ => {
                    *approach = Approach {
                        best: near(),
                        latest: None,
                        attempts: approach.attempts - approach.attempts / 4,
                    };
                    nearer.push(miss);
                }
            }
        }
        nearer
    }
}
