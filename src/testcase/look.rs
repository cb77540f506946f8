//! Calls that show the state that a test left.

use smallvec::smallvec;

use super::{Input, Random, Statement, Test};
use crate::catalog::Catalog;

impl Test {
    /// The objects that the last call was given, and those that its receiver was made from.
    pub fn related(&self) -> Vec<usize> {
        let last = self.statements.last();
        let direct: Vec<usize> = last.into_iter().flat_map(Statement::uses).collect();
        let receiver = direct.first().map(|&at| &self.statements[at]);
        let sources = receiver.into_iter().flat_map(Statement::uses);
        direct.iter().copied().chain(sources).collect()
    }

    /// The test, then about `count` inspecting calls on what its last call gave or was given.
    pub fn inspected(&self, catalog: &Catalog, random: &mut Random, count: usize) -> Self {
        let mut objects = self.related();
        objects.extend(self.len().checked_sub(1));
        objects.retain(|&at| {
            let statement = &self.statements[at];
            statement.operation().is_some() && !catalog[statement.ty(catalog)].inspectors.is_empty()
        });
        let mut longer = self.clone();
        for _ in 0..count {
            let Some(&object) = random.pick(&objects) else {
                break;
            };
            let all = &catalog[self.statements[object].ty(catalog)].inspectors;
            // The first are those that sum up the whole state, such as `toString`.
            let among = if random.chance(0.4) {
                all.len().min(2)
            } else {
                all.len()
            };
            let look = Statement::Call(all[random.below(among)], smallvec![Input::of(object)]);
            if !longer.statements[self.len() - 1..].contains(&look) {
                longer.statements.push(look);
            }
        }
        longer
    }
}
