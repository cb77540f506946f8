//! Local search by the alternating variable method (Korel, 1990), on the numbers, characters and array elements that feed an edge.
//!
//! A round trip to a worker costs as much as many tests, so the exploratory and pattern moves on a variable
//! go out together: steps of every power of two, both ways. The frontier keeps the best.

use std::ops::Range;

use super::offspring::allowance;
use crate::catalog::{Catalog, LiteralKind};
use crate::goals::{Archive, NearMiss};
use crate::java::types::Primitive;
use crate::runner::{Distance, Execution};
use crate::subject::code::EdgeId;
use crate::testcase::{
    Document, Literal, Operands, Statement, Test, narrow, number_in, with_number,
};

/// Of a long text, only this many characters are variables.
const MAX_CHARACTERS: usize = 24;
const MAX_IDLE_MOVES: u32 = 24;

/// How far the method has got with one edge.
#[derive(Clone)]
struct Climb {
    distance: Distance,
    variable: usize,
    /// Moves since the distance last fell.
    idle: u32,
    /// The count of evaluations by which the last move's results are in.
    settled_at: u64,
}

impl Default for Climb {
    fn default() -> Self {
        Self {
            distance: Distance::UNREACHED,
            variable: 0,
            idle: 0,
            settled_at: 0,
        }
    }
}

pub(super) struct LocalSearch {
    /// By edge.
    climbs: Vec<Climb>,
}

impl LocalSearch {
    pub fn new(edges: usize) -> Self {
        Self {
            climbs: vec![Climb::default(); edges],
        }
    }

    /// The next moves for the most promising edges, about `room` tests in all. `running` goes from
    /// the present count of evaluations to the count by which their results will be in.
    pub fn next_moves(
        &mut self,
        archive: &Archive,
        wanted: &[EdgeId],
        room: usize,
        running: Range<u64>,
    ) -> Vec<Execution> {
        let if_due = |&edge: &EdgeId| {
            let near = archive.frontier.approaches[edge].best.as_ref()?;
            let climb = &self.climbs[edge];
            let has_advanced = near.miss.distance < climb.distance;
            let idle = if has_advanced { 0 } else { climb.idle + 1 };
            let is_due = archive.is_goal_edge(edge)
                && climb.settled_at <= running.start
                && idle < MAX_IDLE_MOVES
                && near.individual.trace.operands(&near.miss) != Operands::None;
            is_due.then_some((idle, edge, near))
        };
        let mut due: Vec<_> = wanted.iter().filter_map(if_due).collect();
        due.sort_unstable_by_key(|&(idle, edge, _)| (idle, edge));
        let mut executions = Vec::new();
        for (idle, edge, near) in due {
            if executions.len() >= room {
                break;
            }
            let variable = self.climbs[edge].variable + usize::from(idle > 0);
            self.climbs[edge] = Climb {
                distance: near.miss.distance,
                variable,
                idle,
                settled_at: running.end,
            };
            let steps = allowance(near.individual.trace.steps);
            let tests = moves(&archive.catalog, near, variable).into_iter();
            executions.extend(tests.map(|test| Execution::limited(test, steps)));
        }
        executions
    }
}

fn moves(catalog: &Catalog, near: &NearMiss, variable: usize) -> Vec<Test> {
    let test = near.individual.test.prefix(near.miss.statement + 1);
    let count = |at: usize| match &test.statements[at] {
        Statement::Literal(_, Literal::Text(text)) => match Document::of(text, catalog) {
            Some(document) => document
                .values()
                .iter()
                .filter_map(|it| number_in(it.1))
                .count(),
            None => text.len().min(MAX_CHARACTERS) + 1,
        },
        Statement::Literal(_, Literal::Integer(_) | Literal::Float(_)) => 1,
        _ => 0,
    };
    let slice = test
        .len()
        .checked_sub(1)
        .map(|last| test.slice(last))
        .unwrap_or_default();
    let variables: Vec<_> = slice
        .into_iter()
        .flat_map(|at| (0..count(at)).map(move |part| (at, part)))
        .collect();
    let Some(&(at, part)) = variables.get(variable % variables.len().max(1)) else {
        return Vec::new();
    };
    let Statement::Literal(ty, old) = &test.statements[at] else {
        return Vec::new();
    };
    let values = match (catalog[*ty].literal, old) {
        (Some(LiteralKind::Primitive(primitive)), _) => {
            number_moves(primitive, old, near.miss.distance)
        }
        (Some(kind), Literal::Text(text)) => match Document::of(text, catalog) {
            Some(document) => document_moves(&document, part, near.miss.distance),
            None => text_moves(kind, text, part),
        },
        _ => Vec::new(),
    };
    values
        .into_iter()
        .filter(|value| value != old)
        .map(|value| test.with_literal(at, value))
        .collect()
}

fn number_moves(primitive: Primitive, old: &Literal, distance: Distance) -> Vec<Literal> {
    let scale = ((distance.0.to_bits() >> 52) as i32 - 1023).clamp(-40, 62);
    // Steps near the distance suit a slope near one. The far ones get past divisions and shifts.
    let powers = (scale - 5..=scale + 2).chain([
        scale - 10,
        scale + 6,
        scale + 16,
        scale + 32,
        scale + 40,
        0,
    ]);
    let mut powers: Vec<i32> = powers
        .filter(|&power| power < 63 && (power >= 0 || primitive.is_float()))
        .collect();
    powers.sort_unstable();
    powers.dedup();
    let moved = |(power, sign): (i32, i64)| match old {
        Literal::Float(old) => {
            Literal::Float(old + sign as f64 * f64::from_bits(((power + 1023) as u64) << 52))
        }
        Literal::Integer(old) => Literal::Integer(old.wrapping_add(sign << power)),
        other => other.clone(),
    };
    let mut values: Vec<_> = powers
        .into_iter()
        .flat_map(|power| [(power, 1), (power, -1)])
        .map(|it| narrow(primitive, moved(it)))
        .collect();
    values.dedup();
    values
}

/// The variables of a document are its numbers.
fn document_moves(document: &Document, part: usize, distance: Distance) -> Vec<Literal> {
    let values = document.values().into_iter();
    let mut numbers = values.filter_map(|(place, value)| Some((place, value, number_in(value)?)));
    let Some((place, value, old)) = numbers.nth(part) else {
        return Vec::new();
    };
    let primitive = match old {
        Literal::Float(_) => Primitive::Double,
        _ => Primitive::Long,
    };
    let with = |new| document.with(&place, Some(with_number(value, new))).text();
    let moves = number_moves(primitive, &old, distance).into_iter();
    moves.map(|new| Literal::Text(with(new).into())).collect()
}

fn text_moves(kind: LiteralKind, text: &[u16], part: usize) -> Vec<Literal> {
    let edited = |range: Range<usize>, units: &[u16]| {
        Literal::Text(
            [&text[..range.start], units, &text[range.end..]]
                .concat()
                .into(),
        )
    };
    let Some(&old) = text.get(part).filter(|_| part < MAX_CHARACTERS) else {
        return vec![edited(
            text.len()..text.len(),
            &[text.last().copied().unwrap_or(b'a'.into())],
        )];
    };
    let mask = if kind == LiteralKind::Bytes {
        0xff
    } else {
        0xffff
    };
    let steps = (0..6)
        .flat_map(|power| [1_i16 << power, -1 << power])
        .filter_map(|step| old.checked_add_signed(step));
    let changed = steps.map(|unit| edited(part..part + 1, &[unit & mask]));
    changed
        .chain([edited(part..part + 1, &[]), edited(part..part, &[old])])
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn repeated_moves_reach_a_distant_integer() {
        let (mut value, target) = (0_i64, 0x5A17_C0DE_4B1D_9E37_i64);
        let distance = |value: i64| value.abs_diff(target);

        for _ in 0..64 {
            let moves = number_moves(
                Primitive::Long,
                &Literal::Integer(value),
                Distance(distance(value) as f64 + 0.5),
            );
            let values = moves.iter().map(|literal| {
                if let Literal::Integer(value) = literal {
                    *value
                } else {
                    value
                }
            });
            value = values
                .chain([value])
                .min_by_key(|&it| distance(it))
                .unwrap();
        }

        assert_eq!(value, target);
    }
}
