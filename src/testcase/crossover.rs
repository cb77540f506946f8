//! Crossover: the start of one test, then the end of another, working on the first one's objects.

use super::{Breeder, Statement, Test};

impl Breeder<'_> {
    pub fn crossing(mut self, first: &Test, second: &Test) -> Test {
        let cut = if self.random.chance(0.4) {
            first.len()
        } else {
            self.random.below(first.len() + 1)
        };
        self.test = first.prefix(cut);
        let mut placed = vec![None; second.len()];
        let start = self.random.below(second.len());
        for position in start..second.len() {
            self.graft(second, position, start, cut, &mut placed);
        }
        if self.random.chance(0.5) {
            self.mutate();
        }
        self.finish()
    }

    /// Places one of the donor's statements. One from before the donor's cut at `start` is
    /// replaced, where it can be, by one of the first `own` values of this test.
    fn graft(
        &mut self,
        donor: &Test,
        position: usize,
        start: usize,
        own: usize,
        placed: &mut [Option<usize>],
    ) -> usize {
        if let Some(known) = placed[position] {
            return known;
        }
        let (catalog, statements) = (self.catalog, &self.test.statements);
        let mut statement: Statement = donor.statements[position].clone();
        let is_object = statement.operation().is_some();
        let fits = |&at: &usize| {
            catalog.accepts(statement.ty(catalog), statements[at].ty(catalog))
                && statements[at].operation().is_some() == is_object
        };
        let may_replace = position < start && self.random.chance(if is_object { 0.9 } else { 0.3 });
        let replacement = may_replace
            .then(|| self.random.choose((0..own).filter(fits)))
            .flatten();
        let at = replacement.unwrap_or_else(|| {
            statement.renumber(|used| self.graft(donor, used, start, own, placed));
            self.push(statement)
        });
        placed[position] = Some(at);
        at
    }
}
