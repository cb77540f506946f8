//! Breeding for application code: what mocks answer, and which properties an object is given.

use smallvec::SmallVec;

use super::{Breeder, Input, Literal, Statement, Test};
use crate::catalog::application::{Opening, Purpose, Shape};
use crate::catalog::{Catalog, Operation, OperationId, Role, TypeId};
use crate::subject::code::MethodId;

/// Objects are filled this deep inside one another, and tests up to this length.
const MAX_NESTING: usize = 6;
const ROOM: usize = 120;
/// Most injected classes keep no state, so most tests keep only their last call.
const ONE_CALL: f32 = 0.75;

impl Statement {
    /// The openings that are not left alone, each with its position and what it holds.
    pub fn filled<'a>(
        &'a self,
        catalog: &'a Catalog,
    ) -> impl Iterator<Item = (usize, Purpose, Input)> + 'a {
        openings(self.operation().map(|id| &catalog[id]))
            .map(|(slot, it)| (slot, it.purpose, self.inputs()[slot]))
            .filter(|it| it.2 != Input::Default)
    }

    /// What the first filled opening with this purpose holds.
    pub fn stub(&self, purpose: Purpose, catalog: &Catalog) -> Option<Input> {
        self.filled(catalog)
            .find(|it| it.1 == purpose)
            .map(|it| it.2)
    }
}

impl Breeder<'_> {
    /// Notes the code that the test's calls may run, and forgets any other.
    pub(super) fn rescope(&mut self) {
        if self.catalog.policy.fills_optional_inputs {
            self.scope = self.hints.scope_of(self.test.operations(), self.catalog);
        }
    }

    /// Comes before a call is built. Gives the subject, if that is what the call would make again.
    pub(super) fn prepare_call(&mut self, id: OperationId) -> Option<usize> {
        let (catalog, operation) = (self.catalog, &self.catalog[id]);
        if operation.role != Role::Target {
            return None;
        }
        let (own, made) = (&self.hints.scopes[operation.member], self.subject());
        self.is_widened |= made.is_some() && !own.is_subset(&self.scope);
        self.scope.union_with(own);
        let bean = catalog.bean()?;
        // The subject's statement is where mocks of static methods and of constructors begin.
        let mocks_statics = catalog[bean].part()?.mocks.iter().any(|it| it.is_static)
            || !catalog.application.as_ref()?.toolkit.schedulers.is_empty();
        if made.is_none() && id != bean && mocks_statics {
            self.call(bean, None, 1);
        }
        made.filter(|_| id == bean)
    }

    fn subject(&self) -> Option<usize> {
        let bean = self.catalog.bean()?;
        self.test
            .statements
            .iter()
            .rposition(|it| it.operation() == Some(bean))
    }

    /// One that nothing reads is there because a builder may insist on it.
    fn is_relevant(&self, opening: &Opening) -> bool {
        opening.readers.is_empty() || opening.readers.iter().any(|&it| self.scope.contains(it))
    }

    fn is_remote(&self, opening: &Opening) -> bool {
        let mut readers = opening
            .readers
            .iter()
            .filter(|&&it| self.scope.contains(it));
        readers.all(|&it| self.hints.remote.contains(it))
    }

    /// What a new statement has in an opening.
    pub(super) fn draw_opening(
        &mut self,
        id: OperationId,
        slot: usize,
        opening: &Opening,
    ) -> Input {
        let ty = &self.catalog[self.catalog[id].inputs[slot]];
        let chance = match opening.purpose {
            _ if !self.is_relevant(opening) || self.nesting >= MAX_NESTING => {
                return Input::Default;
            }
            _ if opening.readers.is_empty() => 1.0 - self.guide.acceptance(id, true),
            _ if self.is_remote(opening) => 0.1,
            Purpose::Failure(_) => 0.04,
            Purpose::Setting => 0.15,
            Purpose::Later(_) => 0.2,
            Purpose::Callback(_) => 0.8,
            _ if ty.java.is_reference() => 0.95 - 0.08 * self.nesting as f32,
            _ => 0.6,
        };
        let crowding = self.test.len() as f32 / ROOM as f32;
        match self.random.chance(chance * (1.0 - crowding * crowding)) {
            true => self.fill(id, slot),
            false => Input::Default,
        }
    }

    fn fill(&mut self, id: OperationId, slot: usize) -> Input {
        let operation = &self.catalog[id];
        let ty = operation.inputs[slot];
        let purpose = operation.opening(slot).map(|it| it.purpose);
        match operation.part().zip(purpose) {
            Some((part, Purpose::Answer(number))) => {
                let method = &part.methods[number];
                if method.may_echo && self.random.chance(0.8) {
                    return Input::Echo;
                }
                if method.is_fluent && self.random.chance(0.7) {
                    return Input::This;
                }
            }
            // A null is what ends a loop over a queue or a reader.
            Some((_, Purpose::Later(_)))
                if self.catalog[ty].java.is_reference() && self.random.chance(0.2) =>
            {
                return Input::of(self.push(Statement::Literal(ty, Literal::Null)));
            }
            Some((_, Purpose::Callback(_)))
                if self.catalog[ty].height.is_none() || ty == TypeId::VOID =>
            {
                return Input::Echo;
            }
            _ => {}
        }
        let shared = self.random.chance(0.2).then(|| self.existing(ty)).flatten();
        self.nesting += 1;
        let depth = if self.nesting > 2 { 2 } else { 1 };
        let made = shared.unwrap_or_else(|| self.make(ty, depth));
        self.nesting -= 1;
        if self.test.statements[made].is_null() {
            Input::Default
        } else {
            Input::of(made)
        }
    }

    /// Empties an opening, or gives it a new value.
    pub(super) fn change_opening(&mut self, position: usize, slot: usize) {
        let statement = &self.test.statements[position];
        let Some(id) = statement.operation() else {
            return;
        };
        let is_emptied = statement.inputs()[slot] != Input::Default && self.random.chance(0.35);
        let (input, position) = self.insert_at(position, |this| {
            if is_emptied {
                Input::Default
            } else {
                this.fill(id, slot)
            }
        });
        self.test.statements[position].set_input(slot, input);
    }

    /// Changes an opening of one of these statements, for choice one that `method` would notice.
    /// Tells whether there was one.
    pub(super) fn change_an_opening(
        &mut self,
        positions: &[usize],
        method: Option<MethodId>,
    ) -> bool {
        let mut weights: Vec<((usize, usize), f32)> = Vec::new();
        let mut sum = 0.0;
        for &position in positions {
            let statement = &self.test.statements[position];
            for (slot, opening) in openings(statement.operation().map(|id| &self.catalog[id])) {
                if self.is_relevant(opening) {
                    let is_near = method.is_some_and(|it| opening.readers.contains(&it));
                    let is_rare = self.is_remote(opening)
                        || matches!(opening.purpose, Purpose::Failure(_) | Purpose::Later(_));
                    let is_empty = statement.inputs()[slot] == Input::Default;
                    sum += if is_near { 5.0 } else { 1.0 }
                        * if is_rare {
                            0.4
                        } else if is_empty {
                            1.5
                        } else {
                            1.0
                        };
                    weights.push(((position, slot), sum));
                }
            }
        }
        let chosen = self.random.weighted(&weights);
        chosen
            .map(|(position, slot)| self.change_opening(position, slot))
            .is_some()
    }

    /// Draws again for every empty opening of a statement.
    pub(super) fn fill_up(&mut self, mut position: usize) {
        let Some(id) = self.test.statements[position].operation() else {
            return;
        };
        for (slot, opening) in openings(Some(&self.catalog[id])) {
            if self.test.statements[position].inputs()[slot] == Input::Default
                && self.is_relevant(opening)
            {
                let input;
                (input, position) =
                    self.insert_at(position, |this| this.draw_opening(id, slot, opening));
                self.test.statements[position].set_input(slot, input);
            }
        }
    }

    /// The same test with more of its openings filled, as it failed for want of a value.
    pub fn repairing(mut self, parent: &Test, unanswered: Option<(u8, u8)>) -> Test {
        self.test = parent.clone();
        self.rescope();
        let unanswered = unanswered.map(|it| (usize::from(it.0), usize::from(it.1)));
        match unanswered.filter(|it| it.0 < parent.len() && self.random.chance(0.75)) {
            Some((position, slot)) => self.change_opening(position, slot),
            None => {
                for position in (0..parent.len()).rev() {
                    if parent.statements[position].is_null() || self.random.chance(0.05) {
                        self.change(position.min(self.test.len().saturating_sub(1)));
                    } else if self.random.chance(0.6) {
                        self.fill_up(position.min(self.test.len().saturating_sub(1)));
                    }
                    if self.test.statements.is_empty() {
                        break;
                    }
                }
            }
        }
        self.finish()
    }

    /// Leaves a test one subject, made just before its first use, and no value that goes unread.
    pub(super) fn tidy(&mut self) {
        let (catalog, subject) = (self.catalog, self.subject());
        let is_target = |statement: &Statement| {
            statement
                .operation()
                .is_some_and(|id| catalog[id].role == Role::Target)
        };
        let last = self.test.statements.iter().rposition(is_target);
        let (uses, is_single) = (self.test.use_counts(), self.random.chance(ONE_CALL));
        let is_doomed =
            |(at, statement): (usize, &Statement)| match statement.operation() == catalog.bean() {
                true => statement.operation().is_some() && Some(at) != subject,
                false => {
                    is_single
                        && is_target(statement)
                        && uses[at] == 0
                        && Some(at) != last
                        && !statement
                            .operation()
                            .is_some_and(|id| catalog[id].name.starts_with("set"))
                }
            };
        let doomed: SmallVec<[bool; 64]> = self
            .test
            .statements
            .iter()
            .enumerate()
            .map(is_doomed)
            .collect();
        self.test.remove(|at| doomed[at]);
        self.rescope();
        if let Some(subject) = self.subject().filter(|_| self.is_widened) {
            self.fill_up(subject);
        }
        for position in 0..self.test.len() {
            for (slot, opening) in openings(
                self.test.statements[position]
                    .operation()
                    .map(|id| &catalog[id]),
            ) {
                let statement = &self.test.statements[position];
                let is_idle = |input: Input| match opening.purpose {
                    Purpose::Later(it) => statement.stub(Purpose::Answer(it), catalog).is_none(),
                    _ => input
                        .position()
                        .is_some_and(|at| self.test.statements[at].is_null()),
                };
                let input = statement.inputs()[slot];
                if input != Input::Default && (!self.is_relevant(opening) || is_idle(input)) {
                    self.test.statements[position].set_input(slot, Input::Default);
                }
            }
        }
        if let Some(old) = self.subject() {
            let needs_it = |it: &Statement| is_target(it) || it.uses().any(|used| used == old);
            let new = old
                + self.test.statements[old + 1..]
                    .iter()
                    .position(needs_it)
                    .unwrap_or(0);
            self.test.statements[old..=new].rotate_left(1);
            for statement in &mut self.test.statements[old..] {
                statement.renumber(|used| match used {
                    _ if used == old => new,
                    _ => used - usize::from((old..=new).contains(&used)),
                });
            }
        }
    }

    /// A test may not call a mock, and fills the subject through its own calls alone.
    pub(super) fn is_sealed(&self, maker: OperationId) -> bool {
        matches!(
            self.catalog[maker].shape(),
            Some(Shape::Mock | Shape::Bean(_))
        )
    }
}

fn openings(operation: Option<&Operation>) -> impl Iterator<Item = (usize, &Opening)> {
    operation.into_iter().flat_map(Operation::openings)
}
