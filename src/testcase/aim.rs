//! Mutation aimed at one uncovered edge, from the test that came nearest to it.

use super::{Breeder, Input, Statement, Test};
use crate::subject::code::MethodId;

/// What a comparison saw when it went the wrong way.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Operands {
    None,
    Integers(i64, i64),
    Floats(f64, f64),
    /// The text that was there, and the one that was looked for.
    Texts(Vec<u16>, Vec<u16>),
    /// A text, and the regular expression that it did not match.
    Pattern(Vec<u16>, Vec<u16>),
}

/// Where a test came near an edge.
#[derive(Clone, Debug)]
pub(crate) struct Aim {
    pub method: MethodId,
    pub statement: usize,
    pub operands: Operands,
}

impl Breeder<'_> {
    pub fn aiming(mut self, parent: &Test, aim: &Aim) -> Test {
        if !self.guide.techniques.aim || aim.statement >= parent.len() {
            return self.mutating(parent);
        }
        // What follows cannot bring this call any nearer.
        self.test = parent.prefix(aim.statement + 1);
        if self.random.chance(0.5) {
            let slice = self.slice(aim.statement);
            self.test
                .remove(|at| slice.binary_search_by(|other| at.cmp(other)).is_err());
        }
        self.rescope();
        let within = &self.hints.within[aim.method];
        if !within.is_empty() && self.random.chance(0.6) {
            self.context = within;
        }
        let has_operands = aim.operands != Operands::None && self.guide.techniques.operands;
        let copied = has_operands && self.random.chance(0.35) && self.copy_operand(&aim.operands);
        for _ in usize::from(copied)..=self.random.streak(0.3, 4) {
            if self.test.statements.is_empty() {
                break;
            }
            self.nudge(aim.method);
        }
        // An edge counts only if a later call, or this one, goes on to something.
        if self.random.chance(0.15) {
            self.append_target();
        }
        self.finish()
    }

    fn nudge(&mut self, method: MethodId) {
        let last = self.test.len() - 1;
        let slice = self.slice(last);
        let statements = &self.test.statements;
        let literal = self.random.choose(
            slice
                .iter()
                .copied()
                .filter(|&at| statements[at].literal().is_some()),
        );
        let call = self
            .random
            .choose(
                slice
                    .iter()
                    .copied()
                    .filter(|&at| statements[at].operation().is_some()),
            )
            .unwrap_or(last);
        let own = self.random.below(statements[last].inputs().len());
        match (self.random.below(20), literal) {
            (0..=5, Some(literal)) => {
                let literal = self.prefer_text(&slice, literal);
                self.change_literal(literal);
            }
            (6 | 7, _) if !statements[last].inputs().is_empty() => {
                match statements[last].inputs()[own].position() {
                    Some(input) if self.random.chance(0.5) => self.change(input),
                    _ => self.change_input(last, own),
                }
            }
            (8..=11 | 13 | 16, _)
                if self.catalog.policy.fills_optional_inputs
                    && self.random.chance(0.85)
                    && self.change_any_optional(&slice, Some(method)) => {}
            (12, _) if self.catalog.policy.fills_optional_inputs && self.random.chance(0.7) => {
                self.fill_up(call)
            }
            (8..=10, _) => self.insert_setter(method, &slice),
            (11 | 12, _) => {
                let at = self.insertion_point(call, last);
                self.insert_at(at, |this| (call < at).then(|| this.call_method_of(call, 0)));
            }
            (13, _) => self.repeat(call),
            (14, _) if call != last => self.delete(call),
            (15, _) => self.share_value(&slice),
            (16, _) => {
                if let Some(&entrance) = self.random.pick(&self.hints.entrances[method]) {
                    self.call(entrance, None, 0);
                }
            }
            _ => self.change(call),
        }
    }

    /// A text has many more ways to change than a flag, and so deserves more of the changes.
    fn prefer_text(&mut self, slice: &[usize], otherwise: usize) -> usize {
        let statements = &self.test.statements;
        let lengths = slice
            .iter()
            .filter_map(|&at| match statements[at].literal() {
                Some(super::Literal::Text(text)) => Some((text.len(), at)),
                _ => None,
            });
        lengths
            .max()
            .filter(|&(length, _)| length > 2 && self.random.chance(0.4))
            .map_or(otherwise, |(_, at)| at)
    }

    /// Somewhere after an object is made: often just before the next call that takes it.
    fn insertion_point(&mut self, object: usize, last: usize) -> usize {
        let users = (object + 1..=last)
            .filter(|&at| self.test.statements[at].uses().any(|used| used == object));
        self.random.choose(users).unwrap_or(last)
    }

    /// Calls something that assigns a field which the method reads.
    fn insert_setter(&mut self, method: MethodId, slice: &[usize]) {
        let (catalog, last) = (self.catalog, self.test.len() - 1);
        for _ in 0..6 {
            let Some(&setter) = self.random.pick(&self.hints.setters[method]) else {
                break;
            };
            let statements = &self.test.statements;
            let fits = |&at: &usize| {
                at < last
                    && statements[at].operation().is_some()
                    && catalog.accepts(catalog[setter].inputs[0], statements[at].ty(catalog))
            };
            if let Some(object) = self.random.choose(slice.iter().copied().filter(fits)) {
                let at = self.insertion_point(object, last);
                let (result, at) = self.insert_at(at, |this| this.call(setter, Some(object), 0));
                // An immutable object gives its changed copy, which must take its place.
                if let Some(copy) = result.filter(|&result| {
                    self.type_at(result) == self.type_at(object) && self.random.chance(0.7)
                }) {
                    self.test.statements[at..].iter_mut().for_each(|statement| {
                        statement.renumber(|used| if used == object { copy } else { used })
                    });
                }
                return;
            }
        }
        self.insert_at(last, Self::append_target);
    }

    /// Makes one input take a value that another took, as a key that is put and then looked up.
    fn share_value(&mut self, slice: &[usize]) {
        let at = if self.random.chance(0.6) {
            slice[0]
        } else {
            slice[self.random.below(slice.len())]
        };
        let Statement::Call(id, inputs) = &self.test.statements[at] else {
            return;
        };
        let (operation, slot) = (&self.catalog[*id], self.random.below(inputs.len()));
        if slot < inputs.len() && !operation.is_receiver(slot) {
            let ty = operation.input_type(slot);
            if let (Some(shared), _) = self.insert_at(at, |this| this.existing(ty)) {
                self.test.statements[at].set_input(slot, Input::of(shared));
            }
        }
    }
}
