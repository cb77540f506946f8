//! Plainer numbers and texts, for shrinking to try.

use std::ops::Range;

use super::edits::Edit;
use crate::catalog::LiteralKind;
use crate::java::types::Primitive;
use crate::testcase::{Literal, Test, narrow, units};

const TIDIED_LENGTHS: Range<usize> = 4..33;
/// How many different texts of one form a test can be given.
const MAX_TIDIED: usize = 3;

/// Small numbers are left alone: all zeros would cover as much, and check less.
pub(super) fn plainer_numbers(primitive: Primitive, literal: &Literal) -> Vec<Literal> {
    let candidates: Vec<Literal> = match *literal {
        Literal::Integer(value) if primitive == Primitive::Char => [Literal::Integer(b'a'.into())]
            .into_iter()
            .filter(|_| !(0x20..0x7f).contains(&value))
            .collect(),
        Literal::Integer(value) if !(-1..=10).contains(&value) => {
            let tens = (1..19)
                .map(|power| 10_i64.pow(power))
                .take_while(|&unit| unit.unsigned_abs() <= value.unsigned_abs());
            let powers = tens.clone().map(|unit| unit * value.signum());
            let rounded = tens
                .collect::<Vec<_>>()
                .into_iter()
                .rev()
                .take(3)
                .map(|unit| value / unit * unit);
            let smaller = [1, 2, 0, -1, 5, -2]
                .into_iter()
                .chain(powers)
                .chain(rounded)
                .filter(|it| it.unsigned_abs() < value.unsigned_abs());
            smaller.map(Literal::Integer).collect()
        }
        Literal::Float(value) if value.to_string().len() > 3 || !value.is_finite() => {
            let rounded = (0..10).filter_map(|digits| format!("{value:.digits$e}").parse().ok());
            let all = [1.0, 2.0, 0.0, -1.0, 0.5].into_iter().chain(rounded);
            let spelling = |value: f64| match narrow(primitive, Literal::Float(value)) {
                Literal::Float(value) if primitive == Primitive::Float => {
                    (value as f32).to_string().len()
                }
                _ => value.to_string().len(),
            };
            all.filter(|&plainer: &f64| {
                plainer.is_finite() && (!value.is_finite() || spelling(plainer) < spelling(value))
            })
            .map(Literal::Float)
            .collect()
        }
        _ => Vec::new(),
    };
    candidates
        .into_iter()
        .map(|it| narrow(primitive, it))
        .collect()
}

pub(super) fn add_text_edits(
    position: usize,
    kind: LiteralKind,
    text: &[u16],
    edits: &mut Vec<Edit>,
) {
    let is_plain = |unit: &u16| u8::try_from(*unit).is_ok_and(|it| it.is_ascii_alphanumeric());
    if text.len() <= 3 && text.iter().all(is_plain) {
        return;
    }
    edits.extend(
        ["a", "b"].map(|plain| Edit::SetLiteral(position, Literal::Text(units(plain).into()))),
    );
    let is_binary = kind == LiteralKind::Bytes && text.len() > 32;
    let filler = if is_binary { 0 } else { u16::from(b'a') };
    let sizes = std::iter::successors(Some(text.len().next_power_of_two() / 2), |size| {
        Some(size / 2)
    });
    for size in sizes.take_while(|&size| size > 0) {
        for start in (0..text.len()).step_by(size).rev() {
            let range = start..(start + size).min(text.len());
            let is_blank = text[range.clone()].iter().all(|&unit| unit == filler);
            // In a long text, only large deletions and those at the end are worth trying.
            if text.len() <= 16 * size
                || range.end == text.len()
                || (!is_blank && !is_binary && text.len() <= 128)
            {
                edits.push(Edit::Blank {
                    position,
                    range: range.clone(),
                    filler: None,
                });
            }
            if size == 1 && kind == LiteralKind::Text && matches!(text[start], 9..=13) {
                let (range, filler) = (range.clone(), Some(u16::from(b' ')));
                edits.push(Edit::Blank {
                    position,
                    range,
                    filler,
                });
            }
            if !is_blank && (text.len() > 32 || (size == 1 && !is_plain(&text[start]))) {
                edits.push(Edit::Blank {
                    position,
                    range,
                    filler: Some(filler),
                });
            }
        }
    }
}

/// Replaces what a pattern's match drew at random, unless it is in sequence already.
pub(super) fn tidying(test: &Test, position: usize, text: &[u16]) -> Option<Edit> {
    let tidy: Vec<_> = (0..MAX_TIDIED).map(|it| in_sequence(text, it)).collect();
    if !TIDIED_LENGTHS.contains(&text.len()) || tidy.iter().any(|it| it == text) {
        return None;
    }
    let mut tidy = tidy.into_iter().map(|it| Literal::Text(it.into()));
    let is_free = |text: &Literal| test.statements.iter().all(|it| it.literal() != Some(text));
    Some(Edit::SetLiteral(position, tidy.find(is_free)?))
}

/// A text with the same kinds of character in the same places, such as `AB123456`. `offset` shifts it.
fn in_sequence(text: &[u16], offset: usize) -> Vec<u16> {
    let mut counts = [offset; 3];
    let next = |&unit: &u16| {
        let kinds = [(b'A', 26), (b'a', 26), (b'0', 10)];
        let holds =
            |&(first, size): &(u8, u16)| (0..size).contains(&unit.wrapping_sub(first.into()));
        let Some(kind) = kinds.iter().position(holds) else {
            return unit;
        };
        let (first, size) = kinds[kind];
        counts[kind] += 1;
        u16::from(first) + (counts[kind] as u16 - u16::from(first != b'0')) % size
    };
    text.iter().map(next).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_large_number_is_offered_small_and_round_values() {
        let offered = plainer_numbers(Primitive::Int, &Literal::Integer(-4321));

        assert_eq!(
            offered,
            [1, 2, 0, -1, 5, -2, -10, -100, -1000, -4000, -4300, -4320].map(Literal::Integer)
        );
        assert!(
            plainer_numbers(Primitive::Long, &Literal::Integer(i64::MIN))
                .contains(&Literal::Integer(-1))
        );
    }

    #[test]
    fn a_random_match_of_a_pattern_is_put_in_sequence() {
        assert_eq!(in_sequence(&units("XJ-6484x"), 0), units("AB-1234a"));
        assert_eq!(in_sequence(&units("XJ-6484x"), 1), units("BC-2345b"));
    }

    #[test]
    fn a_long_fraction_is_offered_fewer_digits() {
        assert!(
            plainer_numbers(Primitive::Double, &Literal::Float(1222.2283917))
                .contains(&Literal::Float(1222.23))
        );
        assert_eq!(plainer_numbers(Primitive::Double, &Literal::Float(2.5)), []);
    }
}
