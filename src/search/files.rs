//! Keeps the tests whose subject asked for files, until they are given them.

use rustc_hash::FxHashMap;

use crate::catalog::OperationId;
use crate::goals::Individual;
use crate::subject::code::EdgeId;
use crate::testcase::{FileWay, Random};

const MAX_WAITING: usize = 64;
/// So many tests that got equally far are always kept. Later ones are kept ever more rarely.
const ALWAYS_KEPT: f32 = 24.0;
/// The share of plans that go to these tests, while any are waiting.
const CHANCE: f32 = 0.3;

#[derive(Default)]
pub(super) struct FileRequests {
    waiting: Vec<Individual>,
    /// By the call, the way of asking and the last edge that was taken: how many tests have asked.
    counts: FxHashMap<(Option<OperationId>, FileWay, Option<EdgeId>), u32>,
}

impl FileRequests {
    pub fn add(&mut self, individual: &Individual, random: &mut Random) {
        let trace = &individual.trace;
        let Some(last) = trace.files.last() else {
            return;
        };
        let call = individual.test.statements.get(last.statement);
        let place = (
            call.and_then(|it| it.operation()),
            last.way,
            trace.taken().next_back().map(|it| it.0),
        );
        let count = self.counts.entry(place).or_default();
        *count += 1;
        if random.chance(ALWAYS_KEPT / *count as f32) {
            if self.waiting.len() == MAX_WAITING {
                self.waiting.swap_remove(random.below(MAX_WAITING));
            }
            self.waiting.push(individual.clone());
        }
    }

    /// Now and then one of the tests that are waiting.
    pub fn draw(&mut self, random: &mut Random) -> Option<Individual> {
        let is_due = !self.waiting.is_empty() && random.chance(CHANCE);
        is_due.then(|| self.waiting.swap_remove(random.below(self.waiting.len())))
    }
}
