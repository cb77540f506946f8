//! What one execution of a test did.

use super::bytes::Reader;
use super::{Diagnosis, Ending, Marks, Observation, PathCondition};
use crate::subject::code::{EdgeId, MutantId};
use crate::testcase::{FileUse, Operands};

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

    /// The edge was taken, but the code beyond it threw before coverage would credit it.
    pub fn is_taken(self) -> bool {
        self.0 < 1e-10
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum Outcome {
    Passed,
    /// `class` is a hash of the exception's name. A crash is an exception that the code did not
    /// choose, such as a null dereference.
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

/// An edge that a test reached and did not cover, with the statement that came nearest.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Miss {
    pub edge: EdgeId,
    pub distance: Distance,
    pub statement: usize,
    /// Where the compared values are in the trace's `raw` bytes.
    pub(super) operands_at: u32,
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
    /// The statement and the optional input that would script the last mocked call that gave null.
    pub unanswered: Option<(u8, u8)>,
    /// The status with which its last request was rejected, from 400 to 499.
    pub rejection: Option<u16>,
    /// It threw because it dereferenced null, made a cast that failed, or met a value of a wrong type.
    pub failed_on_null_or_cast: bool,
    /// It threw what a builtin or a library raised, and the subject let through.
    pub is_incidental: bool,
    pub marks: Marks,
    pub misses: Vec<Miss>,
    pub files: Vec<FileUse>,
    pub observation: Option<Box<Observation>>,
    pub diagnosis: Option<Box<Diagnosis>>,
    pub path: Option<Box<PathCondition>>,
    pub trials: Vec<Trial>,
    /// The mutant that was running when the worker was lost.
    pub fatal_mutant: Option<MutantId>,
    /// A bit for each probe, then the edges taken, then the misses with their operands. They stay
    /// as the worker sent them, since most are read only once.
    pub(super) raw: Vec<u8>,
    pub(super) probe_bytes: usize,
    pub(super) taken_count: usize,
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
