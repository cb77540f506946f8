//! Mutation: small changes that keep a test well typed.

use super::{Breeder, Input, Literal, Statement, Test};
use crate::catalog::{LiteralKind, OperationKind};

const MAX_ELEMENTS: usize = 40;

impl Breeder<'_> {
    pub fn mutating(mut self, parent: &Test) -> Test {
        self.test = parent.clone();
        self.mutate();
        self.finish()
    }

    /// The same calls, with one literal changed.
    pub fn retouching(mut self, parent: &Test) -> Test {
        self.test = parent.clone();
        let literals = (0..parent.len()).filter(|&at| {
            parent.statements[at].literal().is_some() && !parent.statements[at].is_null()
        });
        let Some(position) = self.random.choose(literals) else {
            return self.test;
        };
        match parent.statements[position].literal() {
            // Equality often ignores case or space where the hash code forgets to.
            Some(Literal::Text(text)) if self.random.chance(0.4) => {
                let is_letter =
                    |unit: u16| u8::try_from(unit).is_ok_and(|it| it.is_ascii_alphabetic());
                let mut units: Vec<_> = text
                    .iter()
                    .map(|&it| if is_letter(it) { it ^ 0x20 } else { it })
                    .collect();
                if self.random.chance(0.3) {
                    units = [&text[..], &[0x20]].concat();
                }
                return parent.with_literal(position, Literal::Text(units.into()));
            }
            _ => self.change_literal(position),
        }
        self.test
    }

    pub(super) fn mutate(&mut self) {
        self.rescope();
        for _ in 0..=self.random.streak(0.4, 4) {
            let position = self.random.below(self.test.len());
            match self.random.below(20) {
                _ if self.test.statements.is_empty() => self.append_target(),
                _ if self.catalog.policy.fills_optional_inputs
                    && self.random.chance(0.3)
                    && self.change_any_optional(&Vec::from_iter(0..self.test.len()), None) => {}
                0..=2 => self.append_target(),
                3..=5 => self.insert_at(position, Self::append_target).0,
                6..=8 => self.delete(position),
                9 => self.repeat(position),
                _ => self.change(position),
            }
        }
    }

    /// Changes a literal's value, or one thing about a call.
    pub(super) fn change(&mut self, position: usize) {
        let statement = &self.test.statements[position];
        let Some(id) = statement.operation() else {
            return self.change_literal(position);
        };
        let operation = &self.catalog[id];
        let count = statement.inputs().len();
        if matches!(operation.kind, OperationKind::Array) && self.random.chance(0.7) {
            let length = (count + 1).saturating_sub(2 * self.random.below(2));
            return self.resize(position, length);
        }
        if operation.is_composite()
            && self.random.chance(0.7)
            && self.change_any_optional(&[position], None)
        {
            return;
        }
        match self.random.below(10) {
            0..=1 if operation.has_receiver && self.swap_method(position) => {}
            2..=3 if self.remake(position) => {}
            4 => drop(self.insert_at(position + 1, |this| this.call_method_of(position, 1))),
            _ if count == 0 => drop(self.remake(position) || self.swap_method(position)),
            _ => {
                let slot = self.random.below(count);
                self.change_input(position, slot);
            }
        }
    }

    pub(super) fn change_literal(&mut self, position: usize) {
        let Statement::Literal(ty, old) = self.test.statements[position].clone() else {
            return;
        };
        let user = self
            .test
            .statements
            .iter()
            .filter(|it| it.uses().any(|used| used == position));
        let near = self
            .random
            .choose(user)
            .and_then(Statement::operation)
            .map(|id| &self.hints.near[self.catalog[id].member]);
        let outer = self.context;
        self.context = near
            .filter(|near| !near.is_empty() && self.random.chance(0.4))
            .unwrap_or(outer);
        let new = match (self.catalog[ty].literal, &old) {
            (Some(LiteralKind::Primitive(primitive)), _) => {
                Some(self.mutate_number(primitive, &old))
            }
            (Some(kind), Literal::Text(text)) => {
                Some(Literal::Text(self.mutate_text(kind, text).into()))
            }
            _ => None,
        };
        self.context = outer;
        match new {
            Some(new) => self.test.statements[position] = Statement::Literal(ty, new),
            None => drop(self.remake(position)),
        }
    }

    pub(super) fn change_input(&mut self, position: usize, slot: usize) {
        let Some(id) = self.test.statements[position].operation() else {
            return;
        };
        let operation = &self.catalog[id];
        if operation.optional_input(slot).is_some() {
            return self.change_optional(position, slot);
        }
        let ty = operation.input_type(slot);
        let may_be_null = self.catalog[ty].java.is_reference()
            && operation.accepts_null(slot)
            && !operation.is_receiver(slot)
            && !matches!(operation.kind, OperationKind::Recipe(_));
        let (input, position) = self.insert_at(position, |this| match this.random.below(10) {
            0 if may_be_null => Some(this.null(ty)),
            1..=2 if !operation.is_receiver(slot) => this.existing(ty).map(Input::of),
            _ => this.input(id, slot, 0),
        });
        if let Some(input) = input {
            let old = self.test.statements[position].inputs()[slot];
            self.test.statements[position].set_input(slot, input);
            self.discard_if_unused(old);
        }
    }

    /// Drops an object that was only there to be an input, so that tests do not fill up with unused ones.
    pub(super) fn discard_if_unused(&mut self, input: Input) {
        let Some(position) = input.position() else {
            return;
        };
        if !self.test.statements[position..]
            .iter()
            .any(|it| it.inputs().contains(&input))
            && self.random.chance(0.8)
        {
            self.test.remove(|at| at == position);
        }
    }

    /// Replaces a value, wherever it is used, by a new one of its type.
    fn remake(&mut self, position: usize) -> bool {
        let ty = self.type_at(position);
        let is_used = self.test.statements[position..]
            .iter()
            .any(|it| it.uses().any(|used| used == position));
        if !is_used || self.catalog[ty].height.is_none() {
            return false;
        }
        let (new, old) = self.insert_at(position, |this| this.make(ty, 1));
        let is_object = self.test.statements[new].operation().is_some()
            || self.test.statements[old].literal().is_some();
        if is_object {
            self.test.statements[old..]
                .iter_mut()
                .for_each(|it| it.renumber(|used| if used == old { new } else { used }));
            self.test.remove(|at| at == old);
        }
        is_object
    }

    /// Calls another method on the same receiver, with the same arguments where they fit.
    fn swap_method(&mut self, position: usize) -> bool {
        let old = self.test.statements[position].clone();
        let Some(receiver) = old
            .operation()
            .filter(|&id| self.catalog[id].has_receiver)
            .and(old.uses().next())
        else {
            return false;
        };
        let (new, position) = self.insert_at(position, |this| this.call_method_of(receiver, 0));
        let Some((new, id)) =
            new.and_then(|new| Some((new, self.test.statements[new].operation()?)))
        else {
            return false;
        };
        for (slot, argument) in old
            .uses()
            .enumerate()
            .take(self.catalog[id].inputs.len())
            .skip(1)
        {
            if self
                .catalog
                .accepts(self.catalog[id].inputs[slot], self.type_at(argument))
            {
                self.test.statements[new].set_input(slot, Input::of(argument));
            }
        }
        self.delete(position);
        true
    }

    /// Removes a statement. Those that took its value take another, or go too.
    pub(super) fn delete(&mut self, position: usize) {
        let catalog = self.catalog;
        for user in position + 1..self.test.len() {
            let Statement::Call(id, inputs) = &self.test.statements[user] else {
                continue;
            };
            let (operation, inputs) = (&catalog[*id], inputs.clone());
            for slot in (0..inputs.len()).filter(|&slot| inputs[slot] == Input::of(position)) {
                let statements = &self.test.statements;
                let fits = |&at: &usize| {
                    catalog.accepts(operation.input_type(slot), statements[at].ty(catalog))
                        && (statements[at].operation().is_some() || !operation.is_receiver(slot))
                };
                if operation.optional_input(slot).is_some() {
                    self.test.statements[user].set_input(slot, Input::Default);
                } else if let Some(other) = (0..position).rfind(fits) {
                    self.test.statements[user].set_input(slot, Input::of(other));
                }
            }
        }
        self.test.remove(|at| at == position);
    }

    /// Makes a call several times more, with literals that count on, to grow what it fills.
    pub(super) fn repeat(&mut self, position: usize) {
        let call = self.test.statements[position].clone();
        let Some(id) = call.operation().filter(|&id| self.catalog[id].has_effect()) else {
            return self.change(position);
        };
        let times = if self.random.chance(0.2) {
            4 + self.random.below(16)
        } else {
            1 + self.random.below(3)
        };
        // Each literal argument stays, counts up, counts down or is drawn anew.
        let steps: Vec<i64> = call
            .inputs()
            .iter()
            .map(|_| self.random.one_of([0, 0, 1, 1, -1, 2]))
            .collect();
        self.insert_at(position + 1, |this| {
            for round in 1..=times as i64 {
                let mut copy = call.clone();
                for (slot, &step) in steps
                    .iter()
                    .enumerate()
                    .filter(|&(slot, &step)| step != 0 && !this.catalog[id].is_receiver(slot))
                {
                    let counted = call.inputs()[slot]
                        .position()
                        .filter(|_| step != 2)
                        .and_then(|at| this.counted_on(at, step * round));
                    let input = counted
                        .map(|it| Input::of(this.push(it)))
                        .or_else(|| this.input(id, slot, 2));
                    input
                        .into_iter()
                        .for_each(|input| copy.set_input(slot, input));
                }
                this.push(copy);
            }
        });
    }

    fn counted_on(&self, position: usize, by: i64) -> Option<Statement> {
        let Statement::Literal(ty, literal) = &self.test.statements[position] else {
            return None;
        };
        let next = match (self.catalog[*ty].literal?, literal) {
            (LiteralKind::Primitive(it), Literal::Integer(value)) => {
                Literal::Integer(it.wrap(value.wrapping_add(by)))
            }
            (LiteralKind::Text, Literal::Text(text)) => {
                let letter = u16::from(b'a') + by.rem_euclid(26) as u16;
                Literal::Text(text.iter().take(8).copied().chain([letter]).collect())
            }
            _ => return None,
        };
        Some(Statement::Literal(*ty, next))
    }

    /// Gives an array another length. New elements are like the old, so that a matrix stays one.
    pub(super) fn resize(&mut self, position: usize, length: usize) {
        let Statement::Call(id, mut inputs) = self.test.statements[position].clone() else {
            return;
        };
        while inputs.len() > length {
            inputs.remove(self.random.below(inputs.len()));
        }
        let ((), position) = self.insert_at(position, |this| {
            while inputs.len() < length.min(MAX_ELEMENTS) {
                let model = this
                    .random
                    .pick(&inputs)
                    .and_then(|it| it.position())
                    .filter(|_| this.random.chance(0.6));
                let element = model
                    .and_then(|model| this.like(model))
                    .map(Input::of)
                    .or_else(|| this.input(id, 0, 1));
                let Some(element) = element else { break };
                inputs.insert(
                    if this.random.chance(0.6) {
                        inputs.len()
                    } else {
                        this.random.below(inputs.len() + 1)
                    },
                    element,
                );
            }
        });
        self.test.statements[position] = Statement::Call(id, inputs);
    }

    /// A new array of the same length as the one at `model`, if that is an array.
    fn like(&mut self, model: usize) -> Option<usize> {
        let model = &self.test.statements[model];
        let (id, length) = (
            model
                .operation()
                .filter(|&id| matches!(self.catalog[id].kind, OperationKind::Array))?,
            model.inputs().len(),
        );
        let inputs = (0..length)
            .map(|_| self.input(id, 0, 2))
            .collect::<Option<_>>()?;
        Some(self.push(Statement::Call(id, inputs)))
    }
}
