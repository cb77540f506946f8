//! The seeded source of every choice.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

pub(crate) struct Random(ChaCha8Rng);

impl Random {
    /// Streams of one seed are independent, so individuals can be bred in any order.
    pub fn new(seed: u64, stream: u64) -> Self {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        rng.set_stream(stream);
        Self(rng)
    }

    /// Zero if the limit is. Drawn as 32 bits, so that the platform's word size does not matter.
    pub fn below(&mut self, limit: usize) -> usize {
        self.0.random_range(0..limit.max(1) as u32) as usize
    }

    pub fn between(&mut self, low: i64, high: i64) -> i64 {
        self.0.random_range(low..=high)
    }

    pub fn unit(&mut self) -> f32 {
        self.0.random()
    }

    pub fn chance(&mut self, probability: f32) -> bool {
        self.unit() < probability
    }

    pub fn bits(&mut self) -> i64 {
        self.0.random()
    }

    pub fn sign(&mut self) -> i64 {
        if self.chance(0.5) { 1 } else { -1 }
    }

    /// How many times in a row a coin of this bias comes up, to a limit.
    pub fn streak(&mut self, probability: f32, limit: usize) -> usize {
        (0..limit).take_while(|_| self.chance(probability)).count()
    }

    pub fn pick<'a, T>(&mut self, items: &'a [T]) -> Option<&'a T> {
        items.get(self.below(items.len()))
    }

    pub fn one_of<T: Copy, const N: usize>(&mut self, items: [T; N]) -> T {
        items[self.below(N)]
    }

    /// Picks from items that carry the running sum of their weights.
    pub fn weighted<T: Copy>(&mut self, items: &[(T, f32)]) -> Option<T> {
        let point = self.unit() * items.last()?.1;
        Some(
            items[items
                .partition_point(|item| item.1 <= point)
                .min(items.len() - 1)]
            .0,
        )
    }

    pub fn choose<T>(&mut self, items: impl Iterator<Item = T> + Clone) -> Option<T> {
        let position = self.below(items.clone().count());
        items.into_iter().nth(position)
    }
}
