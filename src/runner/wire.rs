//! The binary form in which tests go to the agent. Numbers are little-endian.
//!
//! ```text
//! batch      0, build: u8, options: u8, watched: u16 x edge: u16, tests: u32 x test
//! test       size: u32, steps: u32, world: u16, varied marks: u16, mutants: u16 x u16,
//!            statements: u8 x statement
//! statement  NULL | primitive's tag, 8 bytes | TEXT or CHARS, u16 x u16 | BYTES, u16 x u8
//!            | CALL, member: u16, inputs: u8 x u8
//! ```
//!
//! The answer has, for each test, its observation if one was asked for, then its trace, then
//! its diagnosis if that was asked for. From the mutants' build, there follows each mutant that ran,
//! with its observation if that differs.

use std::sync::Arc;

use super::{BuildId, Marks};
use crate::catalog::{Catalog, LiteralKind};
use crate::subject::code::{EdgeId, MutantId};
use crate::testcase::{Input, Literal, Statement, Test};

const BATCH: u8 = 0;
pub(super) const COMMAND: u8 = 1;

pub(super) mod tag {
    pub const NULL: u8 = 0;
    pub const FIRST_PRIMITIVE: u8 = 1;
    pub const TEXT: u8 = 9;
    pub const BYTES: u8 = 10;
    pub const CHARS: u8 = 11;
    pub const CALL: u8 = 12;
    pub const LONG_TEXT: u8 = 13;
    pub const ENUM: u8 = 14;
    pub const ARRAY: u8 = 15;
    pub const LIST: u8 = 16;
    pub const SAME: u8 = 17;
    pub const OBJECT: u8 = 18;
    pub const CALLS: u8 = 19;
    pub const PARSED: u8 = 20;
    pub const UNKNOWN: u8 = 21;
    pub const JOURNAL: u8 = 22;
}

/// A clock, a source of randomness, a locale, a time zone and a machine. The search lives in the default.
#[derive(Clone, Copy, Default)]
pub(crate) struct World {
    pub number: u16,
    /// The locale, the zone, the machine and unspecified orders vary only if their marks are among
    /// these. With `INHERITED`, the test runs on classes that were initialised in this world.
    /// With `READ_SETTING`, it runs in the default world, and static settings have other values.
    pub varied: Marks,
}

#[derive(Clone)]
pub(crate) struct Execution {
    pub test: Arc<Test>,
    pub world: World,
    /// A limit of its own, where that is below the batch's.
    pub steps: u32,
    /// On the mutants' build: those to run the test on, if it infects them. They must be watched.
    pub mutants: Option<Arc<[MutantId]>>,
}

impl Execution {
    /// The first worlds after the default hold the extremes of the clock and the dice.
    pub const OTHER_WORLDS: usize = 4;

    /// Runs of a test in the worlds that follow the default.
    pub fn everywhere(test: &Arc<Test>, varied: Marks) -> impl Iterator<Item = Self> {
        (1..u16::MAX).map(move |number| Self {
            test: test.clone(),
            world: World { number, varied },
            steps: u32::MAX,
            mutants: None,
        })
    }

    /// The few runs that show whether a test's coverage is the luck of the search's world.
    pub fn elsewhere(test: &Arc<Test>, marks: Marks) -> impl Iterator<Item = Self> {
        Self::everywhere(test, marks & Marks::WORLDLY).take(Self::OTHER_WORLDS)
    }
}

impl<T: Into<Arc<Test>>> From<T> for Execution {
    fn from(test: T) -> Self {
        Self {
            test: test.into(),
            world: World::default(),
            steps: u32::MAX,
            mutants: None,
        }
    }
}

/// How a batch is run.
#[derive(Clone, Default)]
pub(crate) struct Mode {
    /// The most loop iterations and calls that one test may make.
    pub steps: u32,
    /// The edges to report distances to.
    pub watched: Vec<EdgeId>,
    pub observe: bool,
    /// Leave static state as each test left it, as a written suite does.
    pub keep_statics: bool,
    /// Take the stack trace of whatever ends a test.
    pub diagnose: bool,
    pub build: BuildId,
}

impl Mode {
    pub fn plain(steps: u32) -> Self {
        Self {
            steps,
            ..Self::default()
        }
    }

    pub fn observing(steps: u32) -> Self {
        Self {
            observe: true,
            ..Self::plain(steps)
        }
    }

    /// Tests run on the original, and then on their mutants, of those watched.
    pub fn trial(steps: u32, watched: Vec<MutantId>) -> Self {
        Self {
            watched,
            build: BuildId::Mutants,
            ..Self::observing(steps)
        }
    }
}

pub(crate) fn encode(catalog: &Catalog, mode: &Mode, executions: &[Execution]) -> Vec<u8> {
    let mut out = Vec::with_capacity(256 * executions.len() + 2 * mode.watched.len());
    out.extend([
        BATCH,
        mode.build.into(),
        u8::from(mode.observe) | u8::from(mode.keep_statics) << 1 | u8::from(mode.diagnose) << 2,
    ]);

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

/// Reads an answer. Every method gives `None` past its end.
pub(super) struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    pub fn bytes(&mut self, count: usize) -> Option<&'a [u8]> {
        self.0.split_off(..count)
    }

    pub fn array<const N: usize>(&mut self) -> Option<[u8; N]> {
        self.bytes(N)?.try_into().ok()
    }

    pub fn byte(&mut self) -> Option<u8> {
        self.0.split_off_first().copied()
    }

    pub fn short(&mut self) -> Option<u16> {
        self.array().map(u16::from_le_bytes)
    }

    pub fn int(&mut self) -> Option<u32> {
        self.array().map(u32::from_le_bytes)
    }

    pub fn long(&mut self) -> Option<i64> {
        self.array().map(i64::from_le_bytes)
    }

    pub fn double(&mut self) -> Option<f64> {
        self.array().map(f64::from_le_bytes)
    }

    pub fn raw_text(&mut self) -> Option<&'a [u8]> {
        let length = self.short()?;
        self.bytes(2 * usize::from(length))
    }

    pub fn text(&mut self) -> Option<Vec<u16>> {
        Some(
            self.raw_text()?
                .as_chunks()
                .0
                .iter()
                .map(|&pair| u16::from_le_bytes(pair))
                .collect(),
        )
    }

    pub fn string(&mut self) -> Option<String> {
        Some(String::from_utf16_lossy(&self.text()?))
    }
}
