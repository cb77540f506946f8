//! Copies what a comparison wanted into the input that seems to have produced what it found.

use super::text::fit;
use super::{Breeder, Literal, Operands, Statement, narrow, regex, units};
use crate::catalog::{LiteralKind, OperationKind};

impl Breeder<'_> {
    /// Tells whether it changed anything.
    pub(super) fn copy_operand(&mut self, operands: &Operands) -> bool {
        let slice = self.slice(self.test.len() - 1);
        if !self.catalog.formats.is_empty()
            && self.random.chance(0.7)
            && self.copy_into_document(&slice, operands)
        {
            return true;
        }
        // Either side may be the one that came from the test.
        let swapped = self.random.chance(0.25);
        match operands {
            Operands::None => false,
            &Operands::Integers(left, right) => {
                let (found, wanted) = if swapped {
                    (right, left)
                } else {
                    (left, right)
                };
                let wanted = wanted.wrapping_add(self.random.one_of([0, 0, 0, 0, 0, 1, -1]));
                self.copy_integer(&slice, found, wanted)
            }
            &Operands::Floats(left, right) => {
                let (found, wanted) = if swapped {
                    (right, left)
                } else {
                    (left, right)
                };
                self.copy_number(&slice, &Literal::Float(found), |old, scale| match old {
                    Literal::Float(old) if *old != found => {
                        Literal::Float(old + (wanted - found) * scale as f64)
                    }
                    Literal::Integer(old) => {
                        Literal::Float(*old as f64 + (wanted - found) * scale as f64)
                    }
                    _ => Literal::Float(if scale < 0 {
                        wanted + (wanted - found).signum()
                    } else {
                        wanted
                    }),
                })
            }
            Operands::Texts(left, right) if swapped => self.copy_text(&slice, right, left),
            Operands::Texts(left, right) => self.copy_text(&slice, left, right),
            Operands::Pattern(found, pattern) => {
                regex::sample(&String::from_utf16_lossy(pattern), &mut self.random)
                    .is_some_and(|wanted| self.copy_text(&slice, found, &units(&wanted)))
            }
        }
    }

    fn copy_integer(&mut self, slice: &[usize], found: i64, wanted: i64) -> bool {
        let first = self.random.below(4);
        (first..first + 4).any(|way| match way % 4 {
            0 => self.copy_character(slice, found, wanted),
            1 => self.copy_length(slice, found, wanted) || self.copy_digits(slice, found, wanted),
            _ => {
                // The operand may be a field of the input, or a multiple of it.
                let shift = if self.random.chance(0.25) {
                    8 * self.random.below(8) as u32
                } else {
                    0
                };
                let divisor = if self.random.chance(0.2) {
                    self.random.between(2, 4)
                } else {
                    1
                };
                let gap = wanted.wrapping_sub(found).wrapping_shl(shift) / divisor;
                self.copy_number(slice, &Literal::Integer(found), |old, scale| match old {
                    Literal::Integer(old) if *old == found && scale.abs() == 1 && shift == 0 => {
                        Literal::Integer(wanted)
                    }
                    Literal::Integer(old) => {
                        Literal::Integer(old.wrapping_add(gap.wrapping_mul(scale)))
                    }
                    _ => Literal::Integer(wanted),
                })
            }
        })
    }

    /// Moves a number, preferably one that equals the operand, by a multiple of the gap.
    fn copy_number(
        &mut self,
        slice: &[usize],
        found: &Literal,
        moved: impl Fn(&Literal, i64) -> Literal,
    ) -> bool {
        let (catalog, statements) = (self.catalog, &self.test.statements);
        let numbers = slice.iter().filter_map(|&at| {
            match (
                &statements[at],
                catalog[statements[at].ty(catalog)].literal?,
            ) {
                (Statement::Literal(ty, old), LiteralKind::Primitive(it))
                    if it != crate::java::types::Primitive::Boolean =>
                {
                    Some((at, *ty, it, old.clone()))
                }
                _ => None,
            }
        });
        let equal = self
            .random
            .choose(numbers.clone().filter(|(.., old)| old == found))
            .filter(|_| self.random.chance(0.7));
        let Some((at, ty, primitive, old)) = equal.or_else(|| self.random.choose(numbers)) else {
            return false;
        };
        let constant = self
            .random
            .pick(&self.context.integers)
            .copied()
            .filter(|_| self.random.chance(0.2));
        let scale = self.random.one_of([1, 1, -1]) * constant.unwrap_or(1).clamp(-1 << 32, 1 << 32);
        self.test.statements[at] = Statement::Literal(ty, narrow(primitive, moved(&old, scale)));
        true
    }

    fn copy_character(&mut self, slice: &[usize], found: i64, wanted: i64) -> bool {
        // A byte may have been read as signed, and the end of input as -1.
        let Some(unit) = (-128..=0xffff).contains(&wanted).then_some(if wanted < 0 {
            wanted & 0xff
        } else {
            wanted
        } as u16) else {
            return false;
        };
        self.edit_text(slice, |this, text| {
            let is_found = |old: u16| {
                i64::from(old) == found
                    || i64::from(old as i8) == found
                    || old < 0x80 && i64::from(old ^ 0x20) == found
            };
            let places = (0..text.len()).filter(|&at| is_found(text[at]));
            let place = if this.random.chance(0.3) {
                places.clone().next_back()
            } else {
                this.random.choose(places)
            };
            match place {
                Some(at) if text.len() < 64 && this.random.chance(0.3) => text.insert(at, unit),
                Some(at) => {
                    // A checksum that the text had to pass may hold again if others change too.
                    if this.random.chance(0.25) {
                        this.vary(text);
                    }
                    text[at] = unit;
                }
                None if found <= 0 || this.random.chance(0.2) => text.push(unit),
                None => return false,
            }
            true
        })
    }

    fn copy_digits(&mut self, slice: &[usize], found: i64, wanted: i64) -> bool {
        let (found, wanted) = (units(&found.to_string()), units(&wanted.to_string()));
        self.edit_text(slice, |this, text| this.replace(text, &found, &wanted))
    }

    fn copy_length(&mut self, slice: &[usize], found: i64, wanted: i64) -> bool {
        let Ok(wanted @ 0..=4096) = usize::try_from(wanted) else {
            return false;
        };
        let statements = &self.test.statements;
        let is_array = |at: &usize| {
            statements[*at]
                .operation()
                .is_some_and(|id| matches!(self.catalog[id].kind, OperationKind::Array))
        };
        let arrays = slice
            .iter()
            .copied()
            .filter(is_array)
            .filter(|&at| statements[at].inputs().len() as i64 == found);
        if let Some(array) = self.random.choose(arrays) {
            self.resize(array, wanted);
            return true;
        }
        self.edit_text(slice, |this, text| {
            let is_length = text.len() as i64 == found;
            if is_length {
                let filler = text.last().copied().unwrap_or_else(|| this.character());
                text.resize(wanted, filler);
            }
            is_length
        })
    }

    fn copy_text(&mut self, slice: &[usize], found: &[u16], wanted: &[u16]) -> bool {
        let reversed = |text: &[u16]| text.iter().rev().copied().collect::<Vec<_>>();
        let in_place = self.random.chance(0.8)
            && self.edit_text(slice, |this, text| {
                if this.random.chance(0.15) {
                    this.replace(text, &reversed(found), &reversed(wanted))
                } else {
                    this.replace(text, found, wanted)
                }
            });
        in_place
            || self.edit_text(slice, |this, text| {
                let at = this.position_in(text);
                let range = this.random.one_of([
                    (0, text.len()),
                    (0, 0),
                    (text.len(), text.len()),
                    (at, at),
                ]);
                text.splice(range.0..range.1, wanted.iter().copied());
                true
            })
    }

    /// Replaces one occurrence, in either letter case.
    fn replace(&mut self, text: &mut Vec<u16>, found: &[u16], wanted: &[u16]) -> bool {
        let fold = |unit: &u16| {
            if (0x41..=0x5a).contains(unit) {
                unit | 0x20
            } else {
                *unit
            }
        };
        let starts = 0..(text.len() + 1).saturating_sub(found.len());
        let places = starts.filter(|&at| {
            text[at..]
                .iter()
                .zip(found)
                .all(|(left, right)| fold(left) == fold(right))
        });
        let place = if found.is_empty() && self.random.chance(0.6) {
            Some(text.len())
        } else {
            self.random.choose(places)
        };
        place
            .map(|at| drop(text.splice(at..at + found.len(), wanted.iter().copied())))
            .is_some()
    }

    /// Offers the slice's texts to `edit`, from a random one on, until it changes one.
    fn edit_text(
        &mut self,
        slice: &[usize],
        mut edit: impl FnMut(&mut Self, &mut Vec<u16>) -> bool,
    ) -> bool {
        let start = self.random.below(slice.len());
        for &at in slice[start..].iter().chain(&slice[..start]) {
            let Statement::Literal(ty, Literal::Text(old)) = &self.test.statements[at] else {
                continue;
            };
            let (ty, mut text) = (*ty, old.to_vec());
            if edit(self, &mut text) {
                fit(
                    &mut text,
                    self.catalog[ty].literal.unwrap_or(LiteralKind::Text),
                );
                self.test.statements[at] = Statement::Literal(ty, Literal::Text(text.into()));
                return true;
            }
        }
        false
    }
}
