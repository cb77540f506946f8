//! Computes with primitives as Java does.

use crate::java::types::Primitive;
use crate::testcase::{Literal, narrow};

/// A primitive value, which may be a `boolean` or a `char`.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Number(pub Primitive, pub Literal);

impl Number {
    pub fn int(value: i64) -> Self {
        Self(Primitive::Int, Literal::Integer(value))
    }

    pub fn boolean(value: bool) -> Self {
        Self(Primitive::Boolean, Literal::Integer(value.into()))
    }

    pub fn parse(token: &str) -> Option<Self> {
        let text = token.to_ascii_lowercase().replace('_', "");
        let prefixed = |(prefix, radix)| Some((text.strip_prefix::<&str>(prefix)?, radix));
        let (digits, radix) = match prefixed(("0x", 16)).or(prefixed(("0b", 2))) {
            Some(found) => found,
            None if text.contains(['.', 'e', 'f', 'd']) => {
                let value = Literal::Float(text.trim_end_matches(['f', 'd']).parse().ok()?);
                let ty = if text.ends_with('f') {
                    Primitive::Float
                } else {
                    Primitive::Double
                };
                return Some(Self(ty, narrow(ty, value)));
            }
            None => (text.as_str(), if text.starts_with('0') { 8 } else { 10 }),
        };
        let ty = if digits.ends_with('l') {
            Primitive::Long
        } else {
            Primitive::Int
        };
        let value = u64::from_str_radix(digits.trim_end_matches('l'), radix).ok()?;
        Some(Self(ty, Literal::Integer(ty.wrap(value as i64))))
    }

    pub fn to(&self, ty: Primitive) -> Self {
        let value = match self.1 {
            Literal::Float(value) if ty < Primitive::Long => {
                Literal::Integer((value as i32).into())
            }
            _ => self.1.clone(),
        };
        Self(ty, narrow(ty, value))
    }

    pub fn integer(&self) -> Option<i64> {
        match self.1 {
            Literal::Integer(value) => Some(value),
            _ => None,
        }
    }

    pub fn unary(&self, operator: &str) -> Option<Self> {
        match (operator, &self.1) {
            ("-", Literal::Float(value)) => Some(Self(self.0, Literal::Float(-value))),
            ("-", _) => Self::int(0).binary("-", self),
            ("+", _) => Some(self.to(self.0.max(Primitive::Int))),
            ("~", _) => Self::int(-1).binary("^", self),
            _ => Some(Self::boolean(self.integer()? == 0)),
        }
    }

    pub fn binary(&self, operator: &str, other: &Self) -> Option<Self> {
        let ty = match operator {
            "<<" | ">>" | ">>>" => self.0.max(Primitive::Int),
            _ if self.0 == Primitive::Boolean => self.0,
            _ => self.0.max(other.0).max(Primitive::Int),
        };
        let (order, value) = match (self.to(ty).1, other.to(ty).1) {
            (Literal::Integer(left), Literal::Integer(right)) => (
                left.partial_cmp(&right),
                whole(operator, left, right, ty).map(Literal::Integer),
            ),
            (Literal::Float(left), Literal::Float(right)) => (
                left.partial_cmp(&right),
                fractional(operator, left, right).map(Literal::Float),
            ),
            _ => return None,
        };
        Some(Self::boolean(match operator {
            "==" => order.is_some_and(|it| it.is_eq()),
            "!=" => order.is_none_or(|it| it.is_ne()),
            "<" => order.is_some_and(|it| it.is_lt()),
            "<=" => order.is_some_and(|it| it.is_le()),
            ">" => order.is_some_and(|it| it.is_gt()),
            ">=" => order.is_some_and(|it| it.is_ge()),
            _ => return Some(Self(ty, narrow(ty, value?))),
        }))
    }
}

fn whole(operator: &str, left: i64, right: i64, ty: Primitive) -> Option<i64> {
    let is_long = ty == Primitive::Long;
    let shift = right as u32 & if is_long { 63 } else { 31 };
    Some(match operator {
        "+" => left.wrapping_add(right),
        "-" => left.wrapping_sub(right),
        "*" => left.wrapping_mul(right),
        "/" if right != 0 => left.wrapping_div(right),
        "%" if right != 0 => left.wrapping_rem(right),
        "&" | "&&" => left & right,
        "|" | "||" => left | right,
        "^" => left ^ right,
        "<<" => left << shift,
        ">>" => left >> shift,
        ">>>" if is_long => (left as u64 >> shift) as i64,
        ">>>" => (left as u32 >> shift).into(),
        _ => return None,
    })
}

fn fractional(operator: &str, left: f64, right: f64) -> Option<f64> {
    Some(match operator {
        "+" => left + right,
        "-" => left - right,
        "*" => left * right,
        "/" => left / right,
        "%" => left % right,
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn compute(left: &str, operator: &str, right: &str) -> Option<Number> {
        Number::parse(left)?.binary(operator, &Number::parse(right)?)
    }

    #[test]
    fn numbers_are_read_in_every_radix() {
        let read =
            ["0xFFFF_FFFF", "0b101", "017", "0", "0xdL"].map(|it| Number::parse(it).unwrap());

        assert_eq!(
            read.each_ref().map(|it| it.integer().unwrap()),
            [-1, 5, 15, 0, 13]
        );
        assert_eq!(read[4].0, Primitive::Long);
        assert_eq!(
            Number::parse(".1f"),
            Some(Number(Primitive::Float, Literal::Float(0.1_f32.into())))
        );
    }

    #[test]
    fn arithmetic_overflows_and_promotes_as_in_java() {
        assert_eq!(
            compute("2147483647", "+", "1"),
            Some(Number::int(i32::MIN.into()))
        );
        assert_eq!(compute("0xFFFFFFFF", ">>>", "60L"), Some(Number::int(15)));
        assert_eq!(compute("1", "/", "2.0"), Number::parse("0.5"));
        assert_eq!(compute("1", "/", "0"), None);
        assert_eq!(
            Number::parse("1e20").unwrap().to(Primitive::Int),
            Number::int(i32::MAX.into())
        );
    }
}
