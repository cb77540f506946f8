//! What one execution of a test did.

use std::ops::{BitAnd, BitOr, BitOrAssign};

use super::wire::Reader;
use super::{BuildId, Diagnosis, Ending, Mode, Observation};
use crate::subject::code::{EdgeId, MutantId};
use crate::testcase::Operands;

/// How far an execution was from covering an edge. It is never zero, and never NaN.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(crate) struct Distance(pub f64);

impl Distance {
    pub const UNREACHED: Self = Self(f64::INFINITY);

    /// In `0..=1`. The logarithm keeps a gradient among distances as large as a `long`.
    pub fn normalised(self) -> f64 {
        // Read off the bits, since `ln` may round differently from one platform to another.
        let log = ((1.0 + self.0).to_bits() - 1.0_f64.to_bits()) as f64 / (1_u64 << 52) as f64;
        if self == Self::UNREACHED {
            1.0
        } else {
            log / (log + 2.0)
        }
    }

    /// The edge was taken, but the code beyond it threw before JaCoCo would credit it.
    pub fn is_taken(self) -> bool {
        self.0 < 1e-10
    }
}

/// What a test depended on besides its own statements, as the agent's `Marks` describes them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Marks(pub u16);

impl Marks {
    pub const CLOCK: Self = Self(2);
    pub const RANDOM: Self = Self(4);
    pub const IDENTITY: Self = Self(8);
    pub const LOCALE: Self = Self(16);
    pub const ZONE: Self = Self(32);
    pub const ENVIRONMENT: Self = Self(64);
    pub const FILES: Self = Self(128);
    pub const READ_SETTING: Self = Self(256);
    pub const WROTE_STATIC: Self = Self(512);
    pub const LEFT_CHANGED: Self = Self(1024);

    pub const MACHINE: Self = Self(2048);
    pub const INHERITED: Self = Self(4096);
    pub const INHERITED_CHANCE: Self = Self(8192);
    pub const INHERITED_ENVIRONMENT: Self = Self(16384);
    pub const LEAKS: Self = Self(32768);

    /// What a test got from class initialisers. No other test of the same code would do better.
    pub const FROM_INITIALISERS: Self =
        Self(Self::INHERITED.0 | Self::INHERITED_CHANCE.0 | Self::INHERITED_ENVIRONMENT.0);
    /// What differs from one `World` to another, and may change which branches a test takes.
    pub const WORLDLY: Self = Self(Self::CLOCK.0 | Self::RANDOM.0 | Self::LOCALE.0 | Self::ZONE.0);
    /// What may differ in a written test, in ways that the search's JVM cannot show.
    pub const SHAKY: Self = Self(Self::IDENTITY.0 | Self::ENVIRONMENT.0);

    /// Whether a test with these marks is fit to write even if coverage does not need it.
    pub fn is_steady(self) -> bool {
        !self.has_any(
            Self::SHAKY | Self::CLOCK | Self::RANDOM | Self::READ_SETTING | Self::LEFT_CHANGED,
        )
    }

    pub fn without(self, others: Self) -> Self {
        Self(self.0 & !others.0)
    }

    pub fn has_any(self, of: Self) -> bool {
        self.0 & of.0 != 0
    }
}

impl BitOr for Marks {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitAnd for Marks {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitOrAssign for Marks {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum Outcome {
    Passed,
    /// `class` is a hash of the exception's name. A crash is an accident such as a null dereference.
    Threw {
        class: u32,
        is_crash: bool,
    },
    /// A statement's receiver was null. The statements before it are a good test.
    Invalid,
    Refused(String),
    /// It ran out of steps, stack or memory.
    Exhausted,
    /// A class is missing or cannot be initialised.
    Unlinked(String),
    /// It hung or killed its worker.
    Lost,
    /// It was not run, being too like tests that were lost.
    #[default]
    Skipped,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Miss {
    pub edge: EdgeId,
    pub distance: Distance,
    pub statement: usize,
    operands_at: u32,
}

/// The run of a test on a mutant that it infected.
#[derive(Clone, Debug)]
pub(crate) struct Trial {
    pub mutant: MutantId,
    /// None if it was the same as the original's.
    pub observation: Option<Box<Observation>>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Trace {
    pub outcome: Outcome,
    /// How many statements completed. Unless the test passed, the next one is the culprit.
    pub completed: usize,
    pub steps: u32,
    /// The statement that took the most steps.
    pub slowest: usize,
    /// In application code: how often the subject was handed a null that it did not test for.
    pub nulls: u8,
    /// The statement and the opening that could have answered the last call of a mock to give null.
    pub unanswered: Option<(u8, u8)>,
    pub marks: Marks,
    pub misses: Vec<Miss>,
    pub observation: Option<Box<Observation>>,
    pub diagnosis: Option<Box<Diagnosis>>,
    pub trials: Vec<Trial>,
    /// The mutant that was running when the worker was lost.
    pub fatal_mutant: Option<MutantId>,
    /// The probes, the edges taken and the misses, as they came. Most are never looked at twice.
    raw: Vec<u8>,
    probe_bytes: usize,
    taken_count: usize,
}

impl Trace {
    pub(super) fn lost(statement: usize, fatal_mutant: Option<MutantId>) -> Self {
        Self {
            fatal_mutant,
            outcome: Outcome::Lost,
            completed: statement,
            ..Self::default()
        }
    }

    /// The trace of a test that hit some of the first eight probes.
    #[cfg(test)]
    pub fn passed(probes: u8, completed: usize, marks: Marks) -> Self {
        Self {
            outcome: Outcome::Passed,
            completed,
            marks,
            raw: vec![probes],
            probe_bytes: 1,
            ..Self::default()
        }
    }

    pub(super) fn read(reader: &mut Reader, probes: usize, mode: &Mode) -> Option<Self> {
        let observation = if mode.observe {
            Some(Box::new(Observation::read(reader)?))
        } else {
            None
        };
        let (code, completed, steps) = (reader.byte()?, reader.byte()?.into(), reader.int()?);
        let (slowest, nulls) = (reader.byte()?.into(), reader.byte()?);
        let unanswered = Some((reader.byte()?, reader.byte()?)).filter(|it| it.0 != u8::MAX);
        let outcome = match code {
            0 => Outcome::Passed,
            1 => Outcome::Threw {
                class: reader.int()?,
                is_crash: reader.byte()? != 0,
            },
            2 => Outcome::Invalid,
            3 => Outcome::Refused(reader.string()?),
            4 => Outcome::Exhausted,
            _ => Outcome::Unlinked(reader.string()?),
        };
        let start = reader.0;
        let probe_bytes = reader.bytes(probes.div_ceil(8))?.len();
        let taken_count = usize::from(reader.short()?);
        reader.bytes(3 * taken_count)?;
        let count = reader.short()?;
        let mut misses = Vec::with_capacity(count.into());
        for _ in 0..count {
            let (edge, distance, statement) = (
                reader.short()?.into(),
                Distance(reader.double()?),
                reader.byte()?.into(),
            );
            misses.push(Miss {
                edge,
                distance,
                statement,
                operands_at: (start.len() - reader.0.len()) as u32,
            });
            match reader.byte()? {
                0 => None,
                1 | 2 => Some(reader.bytes(16)?),
                _ => Some(reader.raw_text().and(reader.raw_text())?),
            };
        }
        let raw = start[..start.len() - reader.0.len()].to_vec();
        let marks = Marks(reader.short()?);
        let diagnosis = match mode.diagnose && reader.byte()? != 0 {
            true => Some(Box::new(Diagnosis::read(reader)?)),
            false => None,
        };
        let mut trials = Vec::new();
        for _ in 0..if mode.build == BuildId::Mutants {
            reader.short()?
        } else {
            0
        } {
            let mutant = reader.short()?.into();
            let observation = match reader.short()? {
                0 => None,
                _ => Some(Box::new(Observation::read(reader)?)),
            };
            trials.push(Trial {
                mutant,
                observation,
            });
        }
        Some(Self {
            diagnosis,
            trials,
            fatal_mutant: None,
            outcome,
            completed,
            steps,
            slowest,
            nulls,
            unanswered,
            marks,
            misses,
            observation,
            raw,
            probe_bytes,
            taken_count,
        })
    }

    /// Whether the test, up to `length`, could be written down and would do no harm.
    pub fn is_usable(&self) -> bool {
        matches!(
            self.outcome,
            Outcome::Passed | Outcome::Threw { .. } | Outcome::Invalid
        )
    }

    /// Roughly how long it took, in steps. A file costs as much time as thousands.
    pub fn effort(&self) -> u32 {
        self.steps
            + if self.marks.has_any(Marks::FILES) {
                2500
            } else {
                0
            }
    }

    /// The same with its mutants' runs, and what any run costs besides its steps.
    pub fn whole_effort(&self) -> u64 {
        const EACH_RUN: u64 = 500;
        const RUNAWAY: u64 = 20_000;
        let own = u64::from(self.effort());
        let seen = self.trials.iter().filter_map(|it| it.observation.as_ref());
        let runaways = seen.filter(|it| it.ending == Ending::RanAway).count() as u64;
        (EACH_RUN + own) * (1 + self.trials.len() as u64) + runaways * (RUNAWAY + 9 * own)
    }

    pub fn crashed(&self) -> bool {
        matches!(self.outcome, Outcome::Threw { is_crash: true, .. })
    }

    pub fn threw(&self) -> bool {
        matches!(self.outcome, Outcome::Threw { .. })
    }

    /// The number of statements that ran, with the one that threw.
    pub fn length(&self) -> usize {
        self.completed + usize::from(self.threw())
    }

    pub fn has_probe(&self, probe: usize) -> bool {
        probe / 8 < self.probe_bytes && self.raw[probe / 8] & 1 << (probe % 8) != 0
    }

    pub fn probes(&self) -> impl Iterator<Item = usize> {
        self.raw[..self.probe_bytes]
            .iter()
            .enumerate()
            .flat_map(|(at, &byte)| {
                let remaining =
                    std::iter::successors(Some(byte), |bits| Some(bits & bits.wrapping_sub(1)));
                remaining
                    .take_while(|&bits| bits != 0)
                    .map(move |bits| 8 * at + bits.trailing_zeros() as usize)
            })
    }

    pub fn ended_as(&self, other: &Self) -> bool {
        self.completed == other.completed
            && (self.outcome == other.outcome
                || self.is_usable() && other.is_usable() && !self.threw() && !other.threw())
    }

    /// Keeps only the probes that another execution of the same test hit too.
    pub fn keep_common_probes(&mut self, other: &Self) {
        self.raw
            .iter_mut()
            .zip(&other.raw)
            .take(self.probe_bytes)
            .for_each(|(own, other)| *own &= other);
    }

    /// Each edge taken, and how often, up to 255.
    pub fn taken(&self) -> impl DoubleEndedIterator<Item = (EdgeId, u8)> {
        let entries = self
            .raw
            .get(self.probe_bytes + 2..)
            .unwrap_or_default()
            .as_chunks()
            .0;
        entries[..self.taken_count]
            .iter()
            .map(|&[low, high, count]| (u16::from_le_bytes([low, high]).into(), count))
    }

    pub fn operands(&self, miss: &Miss) -> Operands {
        let mut reader = Reader(&self.raw[miss.operands_at as usize..]);
        let mut read = || {
            Some(match reader.byte()? {
                1 => Operands::Integers(reader.long()?, reader.long()?),
                2 => Operands::Floats(reader.double()?, reader.double()?),
                3 => Operands::Texts(reader.text()?, reader.text()?),
                4 => Operands::Pattern(reader.text()?, reader.text()?),
                _ => Operands::None,
            })
        };
        read().unwrap_or(Operands::None)
    }
}
