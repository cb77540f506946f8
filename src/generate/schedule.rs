//! Shares a run's time among its classes.

use std::time::{Duration, Instant};

use parking_lot::Mutex;

use crate::plan::Job;
use crate::report::ClassReport;
use crate::search::Budget;

/// Seconds outside the search for each unit of a class's weight, until the run has seen better.
const USUAL_OVERHEAD: f64 = 0.03;
/// That guess counts as much as measurements on classes of this total weight.
const CONFIDENCE: f64 = 400.0;
/// Seconds for each unit of weight, for running all suites together at the end.
const RESERVE: f64 = 0.004;
const LEAST_SEARCH: f64 = 0.5;
/// A class whose coverage still grows may take this many times its share.
const OVERRUN: f64 = 2.5;
/// Seconds to start the JVMs and warm up the compiler.
const START: f64 = 5.0;
/// A search leaves this part of the time to the stages after it, as an estimate may be too low.
const CAUTION: f64 = 0.35;
/// A class is given up once the run is this part of its time late, and these seconds more.
const GRACE: (f64, f64) = (0.08, 3.0);

pub(super) struct Schedule {
    deadline: Option<Instant>,
    grace: Duration,
    total_weight: f64,
    totals: Mutex<Totals>,
}

struct Totals {
    /// The weight of the classes that are still waiting.
    weight_left: f64,
    /// The weight of the classes that were searched.
    weight_done: f64,
    /// The seconds that those took outside the search.
    overhead: f64,
}

/// How many classes are worked on at once. One class keeps two workers busy, but hardly more.
pub(super) fn thread_count(workers: usize, classes: usize, has_model: bool) -> usize {
    classes.min(if has_model {
        1
    } else {
        workers.min(2).max(workers / 2)
    })
}

/// A rough figure, for a dry run.
pub(crate) fn expected_time(jobs: &[Job], total: Option<Duration>) -> Duration {
    let of_job = |job: &Job| {
        let seconds = job.tasks.iter().map(|task| {
            let weight = task.choice.weight as f64;
            let search = match task.budget {
                Budget::Evaluations(count) => count as f64 / 10_000.0,
                budget => {
                    (2.0 + weight / 15.0).min(budget.time().unwrap_or_default().as_secs_f64())
                }
            };
            search + (USUAL_OVERHEAD + RESERVE) * weight
        });
        START
            + seconds.sum::<f64>()
                / thread_count(job.workers, job.tasks.len(), job.llm.is_some()).max(1) as f64
    };
    let expected = Duration::try_from_secs_f64(
        jobs.iter()
            .filter(|it| !it.tasks.is_empty())
            .map(of_job)
            .sum::<f64>()
            .abs(),
    );
    expected
        .unwrap_or(Duration::MAX)
        .min(total.unwrap_or(Duration::MAX))
}

impl Schedule {
    pub fn new(deadline: Option<Instant>, weights: impl Iterator<Item = usize>) -> Self {
        let total_weight = weights.sum::<usize>() as f64;
        let time = deadline.map(|it| it.saturating_duration_since(Instant::now()));
        Self {
            deadline,
            grace: time.unwrap_or_default().mul_f64(GRACE.0) + Duration::from_secs_f64(GRACE.1),
            total_weight,
            totals: Mutex::new(Totals {
                weight_left: total_weight,
                weight_done: CONFIDENCE,
                overhead: CONFIDENCE * USUAL_OVERHEAD,
            }),
        }
    }

    /// For a class that needs no time.
    pub fn forget(&self, weight: usize) {
        self.totals.lock().weight_left -= weight as f64;
    }

    /// The budget of a class that starts now. None once the run's time is over.
    pub fn grant(&self, weight: usize, own: Budget, threads: usize) -> Option<Budget> {
        match self
            .deadline
            .filter(|_| !matches!(own, Budget::Evaluations(_)))
        {
            Some(deadline) => Some(self.share(
                deadline.checked_duration_since(Instant::now())?,
                weight,
                own,
                threads,
            )),
            None => Some(own),
        }
    }

    /// When to give up a class that has just got its budget. The suites that are written by then
    /// must still have time to run together.
    pub fn cutoff(&self, own: Budget) -> Option<Instant> {
        let deadline = self
            .deadline
            .filter(|_| !matches!(own, Budget::Evaluations(_)))?;
        let begun = self.total_weight - self.totals.lock().weight_left;
        let reserve = Duration::from_secs_f64(RESERVE * begun.max(0.0));
        deadline.checked_add(self.grace)?.checked_sub(reserve)
    }

    fn share(&self, time_left: Duration, weight: usize, own: Budget, threads: usize) -> Budget {
        let mut totals = self.totals.lock();
        let (weight, rate) = (weight as f64, totals.overhead / totals.weight_done);
        let start = if totals.weight_done > CONFIDENCE {
            0.0
        } else {
            START
        };
        let left = time_left.as_secs_f64() - start - RESERVE * self.total_weight;
        // The other threads are busy with classes of about this size, half done.
        let weight_left = totals.weight_left.max(weight) + weight * (threads - 1) as f64 / 2.0;
        let fair = (left * threads as f64 / weight_left - rate) * weight;
        totals.weight_left -= weight;
        let most = match own {
            Budget::Time(limit) | Budget::Share { limit, .. } => limit.as_secs_f64(),
            _ => f64::MAX,
        };
        let bounded = |seconds: f64| {
            Duration::from_secs_f64(
                seconds
                    .min((1.0 - CAUTION) * left - rate * weight)
                    .max(LEAST_SEARCH)
                    .min(most),
            )
        };
        Budget::Share {
            fair: bounded(fair),
            limit: bounded(OVERRUN * fair),
        }
    }

    /// Learns from what a class took.
    pub fn record(&self, weight: usize, took: Duration, report: &ClassReport) {
        if report.evaluations > 0 && report.note.is_none() {
            let mut totals = self.totals.lock();
            totals.weight_done += weight as f64;
            totals.overhead += (took.as_secs_f64() - report.search_seconds).max(0.0);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fair(schedule: &Schedule, seconds_left: u64) -> f64 {
        match schedule.share(Duration::from_secs(seconds_left), 100, Budget::Automatic, 1) {
            Budget::Share { fair, .. } => fair.as_secs_f64(),
            other => panic!("{other:?}"),
        }
    }

    #[test]
    fn time_that_one_class_leaves_goes_to_the_rest() {
        let schedule = Schedule::new(None, [100; 4].into_iter());

        let (first, second) = (fair(&schedule, 100), fair(&schedule, 95));

        assert!(
            (18.0..25.0).contains(&first) && second > first + 5.0,
            "{first} {second}"
        );
        assert_eq!(fair(&schedule, 1), LEAST_SEARCH);
    }

    #[test]
    fn a_lone_class_leaves_time_for_the_stages_after_its_search() {
        let lone = || Schedule::new(None, [100].into_iter());

        assert_eq!(fair(&lone(), 5), LEAST_SEARCH);
        assert!((25.0..40.0).contains(&fair(&lone(), 60)));
    }

    #[test]
    fn a_class_is_given_up_within_a_tenth_of_the_time_and_five_seconds() {
        let deadline = Instant::now() + Duration::from_secs(100);
        let schedule = Schedule::new(Some(deadline), [100].into_iter());

        schedule.grant(100, Budget::Automatic, 1);
        let late = schedule.cutoff(Budget::Automatic).unwrap() - deadline;

        assert!((3..14).contains(&late.as_secs()), "{late:?}");
        assert_eq!(schedule.cutoff(Budget::Evaluations(500)), None);
    }

    #[test]
    fn a_count_of_evaluations_is_granted_whatever_the_clock_says() {
        let schedule = Schedule::new(Some(Instant::now()), [100].into_iter());
        let budget = Budget::Evaluations(500);

        assert_eq!(schedule.grant(100, budget, 1), Some(budget));
    }

    #[test]
    fn each_class_gets_about_two_workers_and_a_model_is_asked_about_one_class_at_a_time() {
        assert_eq!(
            [1, 2, 3, 8].map(|workers| thread_count(workers, 10, false)),
            [1, 2, 2, 4]
        );
        assert_eq!(thread_count(8, 1, false), 1);
        assert_eq!(thread_count(8, 10, true), 1);
    }

    #[test]
    fn no_class_starts_after_the_deadline() {
        let schedule = Schedule::new(
            Some(Instant::now() - Duration::from_secs(1)),
            [100].into_iter(),
        );

        assert_eq!(schedule.grant(100, Budget::Automatic, 1), None);
    }
}
