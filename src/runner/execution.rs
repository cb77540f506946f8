//! What a runner is asked to do: which tests to run, on which build, in which world, and what to
//! record.

use std::sync::Arc;
use std::time::Instant;

use serde::Serialize;

use super::Marks;
use crate::subject::code::{EdgeId, MutantId};
use crate::testcase::Test;

/// The builds that a worker can hold side by side.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(into = "u8")]
pub(crate) enum BuildId {
    #[default]
    Current,
    /// The same code with every mutant compiled in. Its edges are mutants, and it has no probes.
    Mutants,
    /// Another version of the code, to compare with.
    Other,
}

impl From<BuildId> for u8 {
    fn from(build: BuildId) -> Self {
        build as Self
    }
}

/// A clock, a source of randomness, a locale, a time zone and a machine. The search
/// runs in the default world.
#[derive(Clone, Copy, Default)]
pub(crate) struct World {
    pub number: u16,
    /// The locale, the zone, the machine and unspecified orders vary only if their marks are among
    /// these. With `INHERITED`, the test runs on classes that were initialised in this world.
    /// With `READ_SETTING`, it runs in the default world, and static settings have other values.
    pub varied: Marks,
}

/// One run of a test.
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
    /// The first worlds after the default hold the extremes of the clock and of randomness.
    pub const OTHER_WORLDS: usize = 4;

    /// A run in the default world, with a limit of its own on steps.
    pub fn limited(test: impl Into<Arc<Test>>, steps: u32) -> Self {
        Self {
            steps,
            ..test.into().into()
        }
    }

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
    /// Record the path condition, with what the watched edges need, in place of any coverage.
    pub record_path: bool,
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

/// What becomes of the rest of a batch when one test takes its worker down.
#[derive(Clone, Copy)]
pub(crate) enum Purpose {
    /// Tests like the culprit are skipped, and so are those that would start after the deadline.
    /// With a deadline, a test that is merely slow is a culprit too.
    Search { deadline: Option<Instant> },
    /// Every other test is run.
    Exact,
}
