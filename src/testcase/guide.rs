//! What the search has learned so far, which breeding reads and never writes.

use serde::{Deserialize, Serialize};

use super::{Operands, Text};
use crate::catalog::{Catalog, Constants, Hints, OperationId};

/// Observed operands are kept in rings of this size, so that memory stays flat.
const MAX_OBSERVED: usize = 256;
const MAX_CHANGED_FILES: usize = 12;
const MAX_SAMPLES: usize = 200;
const MIN_SEEDED_SAMPLE: usize = 200;

/// An operation that takes more steps than this on average is drawn less, in proportion.
const TOLERABLE_EFFORT: f32 = 150.0;

/// An operation that has cost this many workers is not run again.
const FATAL_LOSSES: u32 = 2;

/// The techniques that can be switched off, to measure what each is worth.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Techniques {
    /// Seed literals with the constants of the subject and its callees.
    pub constants: bool,
    /// Copy compared operands into the inputs that produced them.
    pub operands: bool,
    /// Aim mutations at the statements that feed an uncovered branch.
    pub aim: bool,
    /// Keep and extend tests that do something new without covering a goal.
    pub stepping_stones: bool,
    /// Prefer operations that work, and those that lead to uncovered code.
    pub learning: bool,
    pub local_search: bool,
    /// Solve path conditions where the search has stalled.
    pub solver: bool,
    /// Start from pairwise boundary values, and from what the library's own writer makes.
    pub first_individuals: bool,
}

impl Default for Techniques {
    fn default() -> Self {
        Self {
            constants: true,
            operands: true,
            aim: true,
            stepping_stones: true,
            learning: true,
            local_search: true,
            solver: true,
            first_individuals: true,
        }
    }
}

/// How one run of an operation went.
#[derive(Clone, Copy)]
pub(crate) enum Verdict {
    Worked,
    /// It threw, or gave null where an object was needed.
    Failed,
    /// It was refused, or ran out of steps.
    Wasted,
    /// It took its worker down.
    Lost,
}

#[derive(Clone, Copy, Default)]
struct Record {
    worked: u32,
    failed: u32,
    wasted: u32,
    lost: u32,
    /// The effort of the tests in which it was the slowest statement.
    effort: u64,
    /// The most steps that were not enough for it.
    ran_out_at: u32,
}

pub(crate) struct Guide {
    pub techniques: Techniques,
    /// Operands seen in comparisons at run time.
    pub observed: Constants,
    /// The literals of seed tests, and sample values.
    pub(super) seeded: Constants,
    /// Whole inputs that the library's own writer made.
    pub samples: Vec<Text>,
    /// The names of files in the temporary folder that the subject has changed.
    pub changed_files: Vec<String>,
    /// The targets, weighted by the uncovered code that they lead to.
    pub(super) demand: Vec<(OperationId, f32)>,
    records: Vec<Record>,
    observations: usize,
}

impl Guide {
    pub fn new(catalog: &Catalog, techniques: Techniques) -> Self {
        Self {
            techniques,
            observed: Constants::default(),
            seeded: Constants::default(),
            samples: Vec::new(),
            changed_files: Vec::new(),
            demand: Vec::new(),
            records: vec![Record::default(); catalog.operation_ids().count()],
            observations: 0,
        }
    }

    /// A long text is likely a whole input, which other inputs can be spliced with.
    pub fn seed(&mut self, values: &Constants) {
        self.seeded = values.clone();
        let long = values
            .texts
            .iter()
            .filter(|it| it.len() >= MIN_SEEDED_SAMPLE);
        long.for_each(|it| self.add_sample(it.clone()));
    }

    /// Makes room for the operations that a catalog has gained.
    pub fn grow(&mut self, catalog: &Catalog) {
        self.records
            .resize(catalog.operation_ids().count(), Record::default());
    }

    pub fn record(&mut self, operation: OperationId, verdict: Verdict) {
        let record = &mut self.records[operation.index()];
        let count = match verdict {
            Verdict::Worked => &mut record.worked,
            Verdict::Failed => &mut record.failed,
            Verdict::Wasted => &mut record.wasted,
            Verdict::Lost => &mut record.lost,
        };
        *count = count.saturating_add(1);
    }

    pub fn record_effort(&mut self, operation: OperationId, effort: u32) {
        self.records[operation.index()].effort += u64::from(effort);
    }

    pub fn record_exhaustion(&mut self, operation: OperationId, steps: u32) {
        let most = &mut self.records[operation.index()].ran_out_at;
        *most = steps.max(*most);
    }

    /// Whether it has never worked, and has run out of steps only with fewer than these.
    pub fn may_need(&self, operation: OperationId, steps: u32) -> bool {
        let record = &self.records[operation.index()];
        record.worked == 0 && (1..steps).contains(&record.ran_out_at)
    }

    pub fn is_banned(&self, operation: OperationId) -> bool {
        self.records[operation.index()].lost >= FATAL_LOSSES
    }

    pub fn has_worked(&self, operation: OperationId) -> bool {
        self.records[operation.index()].worked > 0
    }

    /// Whether it was tried and never worked, for another reason than that a guard refused it.
    pub fn has_only_failed(&self, operation: OperationId) -> bool {
        let record = self.records[operation.index()];
        record.worked == 0 && record.failed > 0
    }

    /// The chance of keeping an operation that was drawn. A failure matters only where the
    /// operation is a means to something else.
    pub(super) fn acceptance(&self, operation: OperationId, must_work: bool) -> f32 {
        let Record {
            worked,
            failed,
            wasted,
            lost,
            effort,
            ..
        } = self.records[operation.index()];
        if lost > 0 {
            return 0.02;
        }
        if !self.techniques.learning {
            return 1.0;
        }
        let (good, bad) = if must_work {
            (worked, failed)
        } else {
            (worked.saturating_add(failed), 0)
        };
        let good = good as f32 + 8.0;
        let slowness = effort as f32 / (good + failed as f32 + wasted as f32) / TOLERABLE_EFFORT;
        (good / (good + bad as f32 + 4.0 * wasted as f32) / slowness.max(1.0)).max(0.04)
    }

    /// Reweighs the targets, given the number of uncovered goals in each method.
    pub fn set_demand(&mut self, catalog: &Catalog, hints: &Hints, uncovered: &[u32]) {
        let mut sum = 0.0;
        let weigh = |&target: &OperationId| {
            let reach = hints.reach[catalog[target].member].iter();
            let shares = reach.map(|&(method, depth)| {
                uncovered[method] as f32
                    / ((1 + usize::from(depth)) * hints.entrances[method].len()) as f32
            });
            sum += 0.02 + shares.sum::<f32>().sqrt();
            (target, sum)
        };
        if self.techniques.learning {
            self.demand = catalog.targets.iter().map(weigh).collect();
        }
    }

    pub fn observe(&mut self, operands: &Operands) {
        self.observations += 1;
        let slot = self.observations % MAX_OBSERVED;
        match operands {
            Operands::Integers(_, right) => remember(&mut self.observed.integers, *right, slot),
            Operands::Floats(_, right) => remember(&mut self.observed.floats, *right, slot),
            Operands::Texts(left, right) => {
                remember(&mut self.observed.texts, right.as_slice().into(), slot);
                remember(
                    &mut self.observed.texts,
                    left.as_slice().into(),
                    (slot + MAX_OBSERVED / 2) % MAX_OBSERVED,
                );
            }
            Operands::None | Operands::Pattern(..) => {}
        }
    }

    pub fn add_changed_file(&mut self, name: &str) {
        if self.changed_files.len() < MAX_CHANGED_FILES
            && !self.changed_files.iter().any(|it| it == name)
        {
            self.changed_files.push(name.into());
        }
    }

    pub fn add_sample(&mut self, sample: Text) {
        if !sample.is_empty() && self.samples.len() < MAX_SAMPLES && !self.samples.contains(&sample)
        {
            self.samples.push(sample);
        }
    }
}

fn remember<T: PartialEq>(ring: &mut Vec<T>, value: T, slot: usize) {
    if ring.contains(&value) {
        return;
    }
    if ring.len() < MAX_OBSERVED {
        ring.push(value);
    } else {
        ring[slot] = value;
    }
}
