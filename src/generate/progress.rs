//! What a run tells a person who is watching, and how its stages are timed.

use std::fmt;
use std::time::Instant;

use crate::report::ClassReport;
use crate::search::{Budget, Search};
use crate::subject::code::GoalKind;

/// Shows what one thread of a run is doing.
pub(crate) trait Progress {
    fn phase(&self, class: &str, phase: &str);
    fn searching(&self, search: &Search, budget: Budget);
    fn finished(&self, report: &ClassReport);
}

/// How far a search has come. It displays as a short line for a progress bar.
pub(crate) struct SearchProgress {
    /// The share of the budget that is spent, from 0 to 1.
    pub spent: f64,
    covered_branches: usize,
    branches: usize,
    evaluations: u64,
}

impl SearchProgress {
    pub fn of(search: &Search, budget: Budget) -> Self {
        let goals = search.problem.code.goals.iter();
        Self {
            spent: share_spent(budget, search.evaluations(), search.seconds()),
            covered_branches: search.archive.covered_branches(),
            branches: goals.filter(|it| it.kind == GoalKind::Branch).count(),
            evaluations: search.evaluations(),
        }
    }
}

impl fmt::Display for SearchProgress {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(
            out,
            "{}/{} branches, {} tests tried",
            self.covered_branches, self.branches, self.evaluations
        )
    }
}

fn share_spent(budget: Budget, evaluations: u64, seconds: f64) -> f64 {
    let share = match budget {
        Budget::Evaluations(limit) => evaluations as f64 / limit.max(1) as f64,
        _ => budget.time().map_or(0.0, |it| seconds / it.as_secs_f64()),
    };
    share.min(1.0)
}

/// Times one stage after another.
pub(super) struct Stopwatch(Instant);

impl Stopwatch {
    pub fn start() -> Self {
        Self(Instant::now())
    }

    /// Gives the seconds since the last start, and starts again.
    pub fn restart(&mut self) -> f64 {
        std::mem::replace(self, Self::start())
            .0
            .elapsed()
            .as_secs_f64()
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn a_budget_is_spent_in_its_own_unit_and_never_beyond_the_whole() {
        let ten_seconds = Budget::Time(Duration::from_secs(10));

        assert_eq!(share_spent(Budget::Evaluations(200), 50, 9.0), 0.25);
        assert_eq!(share_spent(ten_seconds, 50, 5.0), 0.5);
        assert_eq!(share_spent(ten_seconds, 50, 12.0), 1.0);
    }
}
