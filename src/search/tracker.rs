//! Counts what a search has spent and when it last gained, and decides when it stops or pauses.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use super::{Budget, Stop};
use crate::Result;
use crate::runner::{Execution, Outcome, Pending, Purpose, Trace};

/// The first batch loads and initialises the subject's classes.
const FIRST_BATCH_TIME: Duration = Duration::from_secs(3);

#[derive(Clone, Copy, Default)]
pub(crate) struct Counts {
    pub evaluations: u64,
    pub statements: u64,
    /// Tests that hung, killed a worker or were slow by the clock.
    pub losses: u64,
}

impl Counts {
    pub(super) fn add(&mut self, trace: &Trace) {
        self.evaluations += u64::from(trace.outcome != Outcome::Skipped);
        self.statements += trace.length() as u64;
        self.losses += u64::from(trace.outcome == Outcome::Lost);
    }
}

pub(super) struct Tracker<'a> {
    pub budget: Budget,
    pub counts: Counts,
    pub stop: Option<Stop>,
    /// After this many evaluations without a new goal, the search pauses for help.
    pub patience: Option<u64>,
    pub is_paused: bool,
    /// The count of evaluations at which the search gives way to another.
    pub turn_ends: u64,
    started: Instant,
    resumed_at: u64,
    /// The count of evaluations at the latest new goal or kill.
    last_gain: u64,
    /// The count of evaluations at the latest new goal.
    last_covered: u64,
    has_submitted: bool,
    interrupted: &'a AtomicBool,
}

impl<'a> Tracker<'a> {
    pub fn new(budget: Budget, interrupted: &'a AtomicBool) -> Self {
        Self {
            budget,
            counts: Counts::default(),
            stop: None,
            patience: None,
            is_paused: false,
            turn_ends: u64::MAX,
            started: Instant::now(),
            resumed_at: 0,
            last_gain: 0,
            last_covered: 0,
            has_submitted: false,
            interrupted,
        }
    }

    /// Goes on from an earlier search. The time between the two does not count.
    pub fn resume(&mut self, counts: Counts, spent: Duration) {
        self.counts = counts;
        self.resumed_at = counts.evaluations;
        self.note_new_goal();
        self.started = Instant::now().checked_sub(spent).unwrap_or(self.started);
    }

    pub fn elapsed(&self) -> Duration {
        self.started.elapsed()
    }

    pub fn evaluations_left(&self) -> usize {
        usize::try_from(self.budget.evaluations_left(self.counts.evaluations)).unwrap_or(usize::MAX)
    }

    pub fn evaluations_since_new_goal(&self) -> u64 {
        self.counts.evaluations - self.last_covered
    }

    pub fn note_new_goal(&mut self) {
        self.last_covered = self.counts.evaluations;
        self.note_kill();
    }

    pub fn note_kill(&mut self) {
        self.last_gain = self.counts.evaluations;
    }

    /// Whether the search may go on. It stops if `is_complete` says that nothing is left to find,
    /// and pauses only if `could_use_help` agrees.
    pub fn has_budget(
        &mut self,
        is_complete: impl FnOnce(&Self) -> bool,
        could_use_help: impl FnOnce() -> bool,
    ) -> bool {
        let evaluations = self.counts.evaluations;
        // A search that is stopped at once still runs one batch, so that it has some tests to show.
        let is_starting = evaluations == self.resumed_at && self.evaluations_left() > 0;
        if self.stop.is_none() && !self.is_paused && !is_starting {
            let gains = (self.last_gain, self.last_covered);
            self.stop = if self.interrupted.load(Ordering::Relaxed) {
                Some(Stop::Interrupted)
            } else {
                self.budget
                    .stop(self.elapsed(), evaluations, gains, is_complete(self))
            };
            let idle = self.evaluations_since_new_goal();
            let is_stalled = self.patience.is_some_and(|patience| idle >= patience);
            self.is_paused = self.stop.is_none() && is_stalled && could_use_help();
        }
        self.stop.is_none() && !self.is_paused && evaluations < self.turn_ends
    }

    /// How the next batch is to be run. The first has time for some tests, however short the budget.
    pub fn next_purpose(&mut self) -> Purpose {
        let least = match std::mem::replace(&mut self.has_submitted, true) {
            true => Duration::ZERO,
            false => self.elapsed() + FIRST_BATCH_TIME,
        };
        let time = self.budget.time().map(|time| time.max(least));
        Purpose::Search {
            deadline: time.and_then(|time| self.started.checked_add(time)),
        }
    }

    /// The traces of a batch. If the deadline cut it short, the search ends with these.
    pub fn wait_for(&mut self, pending: Pending, executions: &[Execution]) -> Result<Vec<Trace>> {
        let traces = pending.wait()?;
        if traces.len() < executions.len() {
            self.stop = Some(Stop::Budget);
        }
        Ok(traces)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_interrupted_search_still_runs_its_first_batch() {
        let interrupted = AtomicBool::new(true);
        let mut tracker = Tracker::new(Budget::Automatic, &interrupted);
        assert!(tracker.has_budget(|_| false, || false));

        tracker.counts.evaluations = 1;

        assert!(!tracker.has_budget(|_| false, || false));
        assert_eq!(tracker.stop, Some(Stop::Interrupted));
    }

    #[test]
    fn a_stalled_search_pauses_only_if_it_could_use_help() {
        let interrupted = AtomicBool::new(false);
        let mut tracker = Tracker::new(Budget::Evaluations(1000), &interrupted);
        tracker.patience = Some(100);
        tracker.counts.evaluations = 50;
        tracker.note_new_goal();

        tracker.counts.evaluations = 149;
        assert!(tracker.has_budget(|_| false, || true));
        tracker.counts.evaluations = 150;
        assert!(tracker.has_budget(|_| false, || false));
        assert!(!tracker.has_budget(|_| false, || true));

        assert!(tracker.is_paused && tracker.stop.is_none());
    }

    #[test]
    fn only_the_first_batch_may_outlast_the_budget() {
        let interrupted = AtomicBool::new(false);
        let mut tracker = Tracker::new(Budget::Time(Duration::from_secs(1)), &interrupted);

        let [first, second] = [(); 2].map(|()| match tracker.next_purpose() {
            Purpose::Search { deadline } => deadline.unwrap() - tracker.started,
            Purpose::Exact => panic!("a search may skip tests"),
        });

        assert!(first >= FIRST_BATCH_TIME);
        assert_eq!(second, Duration::from_secs(1));
    }
}
