//! Keeps the tests whose subject asked for files, until they are given them.

use rustc_hash::FxHashMap;

use crate::catalog::{Catalog, OperationId, Role};
use crate::goals::Individual;
use crate::subject::code::EdgeId;
use crate::testcase::{FileWay, Random};

const MAX_WAITING: usize = 256;
/// The first test to go some way gets this many tries, the second half as many, and so on.
const TRIES_FOR_FIRST: f32 = 12.0;
/// The share of plans that go to these tests, while any are waiting.
const CHANCE: f32 = 0.3;

const MAX_STAGES: usize = 6;

/// The way in which a test last used a file, and how many it had used.
type Stage = (FileWay, usize);

#[derive(Default)]
pub(super) struct FileRequests {
    waiting: Vec<Individual>,
    /// How many tests have asked, by their call, an edge that they took and the stage they were at.
    counts: FxHashMap<(Option<OperationId>, Option<EdgeId>, Stage), u32>,
}

impl FileRequests {
    pub fn add(&mut self, individual: &Individual, catalog: &Catalog, random: &mut Random) {
        let trace = &individual.trace;
        let Some(last) = trace.files.last() else {
            return;
        };
        let stage = (last.way, trace.files.len().min(MAX_STAGES));
        let call = individual
            .test
            .statements
            .get(last.statement)
            .and_then(|it| it.operation());
        // Files are slow, so none is spent on a call that only makes an argument for the subject.
        if call.is_none_or(|id| catalog[id].role != Role::Target) {
            return;
        }
        let edges = trace.taken().map(|(edge, _)| Some(edge)).chain([None]);
        let count = |edge| {
            let count = self.counts.entry((call, edge, stage)).or_default();
            *count += 1;
            *count
        };
        let rarest = edges.map(count).min().unwrap_or(1);
        // A test may need several files, and any one try to supply them may fail.
        let tries = TRIES_FOR_FIRST / rarest as f32 + random.unit();
        for _ in 0..tries as usize {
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
