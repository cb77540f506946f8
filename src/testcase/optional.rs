//! Fills and changes optional inputs: the answers of a stand-in, the properties of a data object
//! and the settings of an injected subject.

use super::{Breeder, Input, Statement, Test, script};
use crate::catalog::{Assignment, Catalog, InputPurpose, Operation, OperationId, OptionalInput};
use crate::subject::code::MethodId;

/// Optional inputs are filled this deep inside one another.
const MAX_NESTING: usize = 6;
/// They are filled ever less often as a test approaches this length.
const FULL_LENGTH: usize = 120;
/// About so many of a new call's arguments with defaults are given.
const ARGUMENTS_FILLED: f32 = 1.5;

impl Statement {
    /// Its operation's optional inputs, each with its position among the inputs.
    pub(super) fn optional_inputs<'a>(
        &self,
        catalog: &'a Catalog,
    ) -> impl Iterator<Item = (usize, &'a OptionalInput)> + use<'a> {
        let operation = self.operation().map(|id| &catalog[id]);
        operation
            .into_iter()
            .flat_map(Operation::optional_positions)
    }

    /// The optional inputs that are not empty, each with its position and what it holds. Those of
    /// a lambda or a subclass are left out, since they take no statement of their own to write.
    pub fn filled<'a>(
        &'a self,
        catalog: &'a Catalog,
    ) -> impl Iterator<Item = (usize, InputPurpose, Input)> + 'a {
        self.optional_inputs(catalog)
            .filter(|_| self.operation().is_some_and(|id| !catalog[id].is_stub()))
            .map(|(slot, optional)| (slot, optional.purpose, self.inputs()[slot]))
            .filter(|(.., input)| *input != Input::Default)
    }

    /// What the first filled input with this purpose holds.
    pub(super) fn first_filled(&self, purpose: InputPurpose, catalog: &Catalog) -> Option<Input> {
        let mut filled = self.filled(catalog);
        filled.find_map(|(_, own, input)| (own == purpose).then_some(input))
    }
}

impl Breeder<'_> {
    /// Whether the test's calls may read the input. One with no known readers always counts.
    pub(super) fn is_relevant(&self, optional: &OptionalInput) -> bool {
        optional.readers.is_empty() || optional.readers.iter().any(|&it| self.scope.contains(it))
    }

    /// Whether only code that is many calls from the subject reads the input.
    fn is_remote(&self, optional: &OptionalInput) -> bool {
        let mut readers = optional
            .readers
            .iter()
            .filter(|&&it| self.scope.contains(it));
        readers.all(|&it| self.hints.remote.contains(it))
    }

    /// What a new statement has in an optional input.
    pub(super) fn draw_optional(
        &mut self,
        id: OperationId,
        slot: usize,
        optional: &OptionalInput,
        depth: usize,
    ) -> Input {
        if !self.is_relevant(optional) || self.nesting >= MAX_NESTING {
            return Input::Default;
        }
        let operation = &self.catalog[id];
        let property = operation
            .data_object()
            .map(|it| &it.properties[slot - operation.required()]);
        let chance = match optional.purpose {
            _ if property.is_some_and(|it| it.is_required) => 0.9,
            _ if property.is_some_and(|it| it.assignment == Assignment::PrivateField) => 0.3,
            purpose @ (InputPurpose::Answer(_) | InputPurpose::Later(_))
                if script::is_cursor(operation, purpose) =>
            {
                0.9
            }
            InputPurpose::Answer(method) if optional.readers.is_empty() => {
                script::blind_chance(operation, method, depth)
            }
            InputPurpose::Argument => {
                (ARGUMENTS_FILLED / operation.optional_inputs.len() as f32).min(0.4)
            }
            // A builder may insist on a property that nothing reads, and then fails without it.
            _ if optional.readers.is_empty() => 1.0 - self.guide.acceptance(id, true),
            _ if self.is_remote(optional) => 0.1,
            InputPurpose::Failure(_) => 0.04,
            InputPurpose::Setting => 0.15,
            InputPurpose::Later(_) => 0.2,
            InputPurpose::Callback(method) => {
                0.8 / operation.scripted_methods[method].callbacks.len() as f32
            }
            _ if self.catalog[operation.inputs[slot]].java.is_reference() => {
                0.95 - 0.08 * self.nesting as f32
            }
            _ => 0.6,
        };
        let fullness = self.test.len() as f32 / FULL_LENGTH as f32;
        match self.random.chance(chance * (1.0 - fullness * fullness)) {
            true => self.fill(id, slot, depth),
            false => Input::Default,
        }
    }

    fn fill(&mut self, id: OperationId, slot: usize, depth: usize) -> Input {
        let operation = &self.catalog[id];
        let ty = operation.inputs[slot];
        if let Some(answer) = self.draw_special_answer(operation, slot) {
            return answer;
        }

        if operation.python.is_some() && operation.accepts_null(slot) && self.random.chance(0.12) {
            return self.null(ty);
        }
        let shared = self.random.chance(0.2).then(|| self.existing(ty)).flatten();
        self.nesting += 1;
        // A value that the subject is known to read is made as fully as one of its arguments.
        let depth = if operation.is_stub() {
            depth + 1
        } else if self.nesting > 2 {
            2
        } else {
            1
        };
        let made = shared.unwrap_or_else(|| self.make(ty, depth));
        self.nesting -= 1;
        if self.test.statements[made].is_null() {
            Input::Default
        } else {
            Input::of(made)
        }
    }

    /// Empties an optional input, or gives it a new value.
    pub(super) fn change_optional(&mut self, position: usize, slot: usize) {
        let statement = &self.test.statements[position];
        let Some(id) = statement.operation() else {
            return;
        };
        let old = statement.inputs()[slot];
        let is_emptied = old != Input::Default && self.random.chance(0.35);
        let (input, position) = self.insert_at(position, |this| match is_emptied {
            true => Input::Default,
            false => this.fill(id, slot, 1),
        });
        self.test.statements[position].set_input(slot, input);
        if self.catalog.policy.keeps_unused_objects {
            self.discard_if_unused(old);
        }
    }

    /// Changes an optional input of one of these statements, preferably one that `method` reads.
    /// Returns false if they have none.
    pub(super) fn change_any_optional(
        &mut self,
        positions: &[usize],
        method: Option<MethodId>,
    ) -> bool {
        let mut weights: Vec<((usize, usize), f32)> = Vec::new();
        let mut sum = 0.0;
        for &position in positions {
            let statement = &self.test.statements[position];
            for (slot, optional) in statement.optional_inputs(self.catalog) {
                if !self.is_relevant(optional) {
                    continue;
                }
                let is_near = method.is_some_and(|it| optional.readers.contains(&it));
                let is_rare = self.is_remote(optional)
                    || matches!(
                        optional.purpose,
                        InputPurpose::Failure(_) | InputPurpose::Later(_)
                    );
                let weight = match statement.inputs()[slot] {
                    _ if is_rare => 0.4,
                    Input::Default => 1.5,
                    _ => 1.0,
                };
                sum += if is_near { 5.0 * weight } else { weight };
                weights.push(((position, slot), sum));
            }
        }
        let chosen = self.random.weighted(&weights);
        chosen
            .map(|(position, slot)| self.change_optional(position, slot))
            .is_some()
    }

    /// Draws again for every empty optional input of a statement.
    pub(super) fn fill_up(&mut self, mut position: usize) {
        let Some(id) = self.test.statements[position].operation() else {
            return;
        };
        for (slot, optional) in self.catalog[id].optional_positions() {
            if self.test.statements[position].inputs()[slot] == Input::Default
                && self.is_relevant(optional)
            {
                let input;
                (input, position) =
                    self.insert_at(position, |this| this.draw_optional(id, slot, optional, 1));
                self.test.statements[position].set_input(slot, input);
            }
        }
    }

    /// Fills more optional inputs of a test that failed on a null. `unanswered` is the statement and
    /// the input that the agent blames for the null, if it knows.
    pub fn repairing(mut self, parent: &Test, unanswered: Option<(u8, u8)>) -> Test {
        self.test = parent.clone();
        self.rescope();
        let unanswered = unanswered.map(|it| (usize::from(it.0), usize::from(it.1)));
        match unanswered.filter(|it| it.0 < parent.len() && self.random.chance(0.75)) {
            Some((position, slot)) => self.change_optional(position, slot),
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
}
