//! Writes a batch of tests for the agent.

use std::time::Duration;

use super::{BATCH, tag};
use crate::catalog::{Catalog, LiteralKind};
use crate::runner::{Execution, Mode};
use crate::testcase::{Input, Literal, Statement};

/// When the agent is to end a batch early.
#[derive(Clone, Copy)]
pub(crate) struct Pace {
    pub time_left: Duration,
    /// The most that one statement may take.
    pub slow: Duration,
}

impl Pace {
    pub const UNTIMED: Self = Self {
        time_left: Duration::MAX,
        slow: Duration::MAX,
    };
}

pub(crate) fn encode(
    catalog: &Catalog,
    mode: &Mode,
    pace: Pace,
    executions: &[Execution],
) -> Vec<u8> {
    let mut out = Vec::with_capacity(256 * executions.len() + 2 * mode.watched.len());
    out.extend([
        BATCH,
        mode.build as u8,
        u8::from(mode.observe)
            | u8::from(mode.keep_statics) << 1
            | u8::from(mode.diagnose) << 2
            | u8::from(mode.record_path) << 3,
    ]);
    for time in [pace.time_left, pace.slow] {
        out.extend(
            i32::try_from(time.as_millis())
                .unwrap_or(i32::MAX)
                .to_le_bytes(),
        );
    }
    put_units(&mut out, mode.watched.iter().map(|&edge| edge as u16));
    out.extend((executions.len() as u32).to_le_bytes());
    for Execution {
        test,
        world,
        steps,
        mutants,
    } in executions
    {
        out.extend([0; 4]);
        let start = out.len();
        out.extend(mode.steps.min(*steps).to_le_bytes());
        out.extend(world.number.to_le_bytes());
        out.extend(world.varied.0.to_le_bytes());
        let mutants = mutants.as_deref().unwrap_or_default();
        put_units(&mut out, mutants.iter().map(|&mutant| mutant as u16));
        out.push(test.len() as u8);
        test.statements
            .iter()
            .for_each(|statement| put_statement(&mut out, catalog, statement));
        let size = (out.len() - start) as u32;
        out[start - 4..start].copy_from_slice(&size.to_le_bytes());
    }
    out
}

fn put_statement(out: &mut Vec<u8>, catalog: &Catalog, statement: &Statement) {
    match statement {
        Statement::Call(operation, inputs) => {
            out.push(tag::CALL);
            out.extend((catalog[*operation].member as u16).to_le_bytes());
            out.push(inputs.len() as u8);
            out.extend(inputs.iter().map(|input| match input {
                Input::Value(position) => *position as u8,
                Input::Default => 250,
                Input::Echo => 251,
                Input::Throw => 252,
                Input::This => 253,
            }));
        }
        Statement::Literal(ty, literal) => match (catalog[*ty].literal, literal) {
            (Some(LiteralKind::Primitive(primitive)), Literal::Integer(value)) => {
                out.push(tag::FIRST_PRIMITIVE + primitive as u8);
                out.extend(value.to_le_bytes());
            }
            (Some(LiteralKind::Primitive(primitive)), Literal::Float(value)) => {
                out.push(tag::FIRST_PRIMITIVE + primitive as u8);
                out.extend(value.to_le_bytes());
            }
            (Some(LiteralKind::Bytes), Literal::Text(text)) => {
                out.push(tag::BYTES);
                out.extend((text.len() as u16).to_le_bytes());
                out.extend(text.iter().map(|&unit| unit as u8));
            }
            (kind, Literal::Text(text)) => {
                out.push(if kind == Some(LiteralKind::Chars) {
                    tag::CHARS
                } else {
                    tag::TEXT
                });
                put_units(out, text.iter().copied());
            }
            _ => out.push(tag::NULL),
        },
    }
}

fn put_units(out: &mut Vec<u8>, units: impl ExactSizeIterator<Item = u16>) {
    out.extend((units.len() as u16).to_le_bytes());
    units.for_each(|unit| out.extend(unit.to_le_bytes()));
}
