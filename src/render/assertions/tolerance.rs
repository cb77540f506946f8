//! How closely a floating-point result is compared.

use super::Tolerance;
use crate::java::types::Primitive;
use crate::render::tree::Expr;
use crate::runner::Value;
use crate::testcase::Literal;

/// Platforms may round `Math`'s functions differently, so a long fraction is compared to a precision
/// that follows its size. A short one is compared exactly. None if no value is a float or a double.
pub(super) fn tolerance(values: &[Value]) -> Option<Tolerance> {
    let floats = values.iter().filter_map(|value| match value {
        Value::Primitive(primitive, Literal::Float(value)) => Some((*primitive, value.abs())),
        _ => None,
    });
    let is_float = floats.clone().next()?.0 == Primitive::Float;
    let exponents = floats.filter_map(|(_, value)| {
        let (scientific, max_exact_length) = match is_float {
            true => (format!("{:e}", value as f32), 6),
            false => (format!("{value:e}"), 12),
        };
        let (digits, exponent) = scientific.split_once('e')?;
        exponent
            .parse::<i32>()
            .ok()
            .filter(|_| digits.len() > max_exact_length)
    });
    Some(match (exponents.max(), is_float) {
        (Some(exponent), true) => {
            Tolerance::Within(Expr::Literal(format!("1e{}f", (exponent - 5).max(-44))))
        }
        (Some(exponent), false) => {
            Tolerance::Within(Expr::Literal(format!("1e{}", (exponent - 10).max(-320))))
        }
        (None, true) => Tolerance::Zero(Expr::literal("0.0f")),
        (None, false) => Tolerance::Zero(Expr::literal("0.0")),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_long_fraction_gets_a_tolerance_and_it_follows_the_size() {
        let of = |value| tolerance(&[Value::Primitive(Primitive::Double, Literal::Float(value))]);

        assert_eq!(of(0.25), Some(Tolerance::Zero(Expr::literal("0.0"))));
        assert_eq!(
            of(1000.0 / 3.0),
            Some(Tolerance::Within(Expr::literal("1e-8")))
        );
        assert_eq!(tolerance(&[Value::Null]), None);
    }
}
