//! Makes and mutates primitive values.

use super::{Breeder, Literal, Statement, units};
use crate::catalog::LiteralKind;
use crate::java::types::Primitive;

const SPECIAL_FLOATS: [f64; 12] = [
    0.0,
    -0.0,
    1.0,
    -1.0,
    0.5,
    f64::NAN,
    f64::INFINITY,
    f64::NEG_INFINITY,
    f64::MAX,
    f64::MIN,
    f64::MIN_POSITIVE,
    5e-324,
];

/// The values at which code most often changes its behaviour, the plainest first.
pub(crate) fn boundaries(kind: LiteralKind) -> Vec<Literal> {
    match kind {
        LiteralKind::Primitive(Primitive::Boolean) => [0, 1].map(Literal::Integer).into(),
        LiteralKind::Primitive(Primitive::Char) => {
            b"a0 A\0".map(|it| Literal::Integer(it.into())).into()
        }
        LiteralKind::Primitive(primitive) if primitive.is_float() => {
            [0.0, 1.0, -1.0, f64::NAN, f64::INFINITY]
                .map(Literal::Float)
                .into()
        }
        LiteralKind::Primitive(primitive) => [0, 1, -1, largest(primitive), !largest(primitive)]
            .map(Literal::Integer)
            .into(),
        _ => ["", "a", " ", "1", "abc"]
            .map(|it| Literal::Text(units(it).into()))
            .into(),
    }
}

/// The nearest value that a primitive type can hold.
pub(crate) fn narrow(primitive: Primitive, literal: Literal) -> Literal {
    match literal {
        Literal::Integer(value) if primitive.is_float() => {
            narrow(primitive, Literal::Float(value as f64))
        }
        Literal::Integer(value) => Literal::Integer(primitive.wrap(value)),
        Literal::Float(value) if primitive == Primitive::Float => {
            Literal::Float((value as f32).into())
        }
        Literal::Float(value) if !primitive.is_float() => {
            Literal::Integer(primitive.wrap(value as i64))
        }
        other => other,
    }
}

fn width(primitive: Primitive) -> usize {
    match primitive {
        Primitive::Byte => 8,
        Primitive::Char | Primitive::Short => 16,
        Primitive::Long => 64,
        _ => 32,
    }
}

fn largest(primitive: Primitive) -> i64 {
    i64::MAX >> (64 - width(primitive))
}

impl Breeder<'_> {
    pub(super) fn number(&mut self, primitive: Primitive) -> Literal {
        let literal = match primitive {
            Primitive::Boolean => Literal::Integer(self.random.between(0, 1)),
            Primitive::Char => Literal::Integer(self.character().into()),
            Primitive::Float | Primitive::Double => Literal::Float(self.float(primitive)),
            _ => Literal::Integer(self.integer(primitive)),
        };
        narrow(primitive, literal)
    }

    fn integer(&mut self, primitive: Primitive) -> i64 {
        let nudge = self.random.one_of([0, 0, 0, 0, 1, -1]);
        let known = match self.random.below(20) {
            0..=6 => return self.random.one_of([0, 0, 1, 1, 1, 2, 2, 3, 4, 5, -1]),
            7..=9 => return self.random.between(-5, 20),
            10 => return self.random.between(-300, 300),
            11 => Some(if self.random.chance(0.5) {
                largest(primitive)
            } else {
                !largest(primitive)
            }),
            12 => Some(
                self.random
                    .sign()
                    .wrapping_shl(self.random.below(width(primitive)) as u32),
            ),
            13 => Some(self.random.bits() >> (63 - self.random.below(width(primitive)))),
            14 | 15 => self.related_integer(),
            _ => {
                let constants = self.constants();
                self.random.pick(&constants.integers).copied()
            }
        };
        known
            .unwrap_or_else(|| self.random.between(0, 9))
            .wrapping_add(nudge)
    }

    /// A number that the test has already: a literal, or the length of a text or an array.
    fn related_integer(&mut self) -> Option<i64> {
        match self.random.pick(&self.test.statements)? {
            Statement::Literal(_, Literal::Integer(value)) => Some(*value),
            Statement::Literal(_, Literal::Text(text)) => Some(text.len() as i64),
            other => Some(other.inputs().len() as i64),
        }
    }

    fn float(&mut self, primitive: Primitive) -> f64 {
        match self.random.below(20) {
            0 | 1 => match self.random.one_of(SPECIAL_FLOATS) {
                tiny if tiny == 5e-324 && primitive == Primitive::Float => f32::from_bits(1).into(),
                special => special,
            },
            2..=4 => {
                let constants = self.constants();
                self.random.pick(&constants.floats).copied().unwrap_or(0.0)
            }
            5 => self.random.between(-9, 9) as f64 * power_of_ten(self.random.between(-20, 20)),
            6 | 7 => self.integer(Primitive::Int) as f64,
            8..=11 => self.random.between(-1000, 1000) as f64 / 100.0,
            12..=14 => self.random.between(0, 1) as f64,
            _ => self.random.between(-5, 10) as f64,
        }
    }

    pub(super) fn mutate_number(&mut self, primitive: Primitive, old: &Literal) -> Literal {
        let sign = self.random.sign();
        let literal = match (old, self.random.below(10)) {
            (Literal::Integer(old), _) if primitive == Primitive::Boolean => {
                Literal::Integer(old ^ 1)
            }
            (Literal::Integer(old), 0..=2) => {
                Literal::Integer(old.wrapping_add(sign * (1 + self.random.streak(0.5, 8) as i64)))
            }
            (Literal::Integer(old), 3) => Literal::Integer(
                old.wrapping_add(self.random.bits() >> (63 - self.random.below(width(primitive)))),
            ),
            (Literal::Integer(old), 4) => {
                Literal::Integer(old ^ 1 << self.random.below(width(primitive)))
            }
            (Literal::Integer(old), 5) => Literal::Integer(self.random.one_of([
                old.wrapping_neg(),
                old / 2,
                old.wrapping_mul(2),
                old.wrapping_mul(10),
            ])),
            (Literal::Float(old), 0..=3) if old.is_finite() => {
                let step =
                    self.random.between(1, 9) as f64 * power_of_ten(self.random.between(-6, 3));
                Literal::Float(old + sign as f64 * step)
            }
            (Literal::Float(old), 4) => {
                Literal::Float(
                    self.random
                        .one_of([-old, old / 2.0, old * 2.0, old.round()]),
                )
            }
            _ => self.number(primitive),
        };
        narrow(primitive, literal)
    }
}

/// Parsed, because `powi` may round differently from one platform to another.
fn power_of_ten(exponent: i64) -> f64 {
    format!("1e{exponent}").parse().unwrap_or(1.0)
}
