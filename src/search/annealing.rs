//! Simulated annealing (Kirkpatrick, Gelatt and Vecchi, 1983) on the suite's fitness, in
//! independent chains so that a step fills a batch.

use super::Search;
use super::parents::Uncovered;
use super::settings::Annealing;
use super::suites::{self, Rank, rank};
use crate::Result;
use crate::goals::Individual;

/// What a unit of a suite's cost adds to its energy: enough to break ties, and no more.
const LENGTH_WEIGHT: f64 = 1e-5;

pub(super) fn run(search: &mut Search, seeds: &[Individual]) -> Result<()> {
    let settings = search.settings.sa;
    let mut chains = suites::first(search, seeds, settings.chains)?;
    let mut schedules = vec![Schedule::new(settings); chains.len()];
    while search.has_budget() {
        let uncovered = Uncovered::new(&search.archive, &search.objectives);
        let plans = chains
            .iter()
            .map(|suite| {
                suites::mutate(
                    suite.clone(),
                    search.parents(),
                    &uncovered,
                    settings.max_tests,
                )
            })
            .collect();
        let neighbours = suites::evaluate(search, plans)?;
        for ((suite, schedule), neighbour) in chains.iter_mut().zip(&mut schedules).zip(neighbours)
        {
            let rise = energy(rank(&neighbour, &search.objectives))
                - energy(rank(suite, &search.objectives));
            if schedule.accepts(rise, search.random.unit()) {
                *suite = neighbour;
            }
            schedule.step(rise < 0.0, settings);
        }
    }
    Ok(())
}

fn energy((fitness, cost): Rank) -> f64 {
    fitness + LENGTH_WEIGHT * f64::from(cost)
}

#[derive(Clone)]
struct Schedule {
    temperature: f32,
    idle: usize,
}

impl Schedule {
    fn new(settings: Annealing) -> Self {
        Self {
            temperature: settings.temperature,
            idle: 0,
        }
    }

    /// The Metropolis criterion, given a uniform draw.
    fn accepts(&self, rise: f64, draw: f32) -> bool {
        rise <= 0.0 || f64::from(draw) < (-rise / f64::from(self.temperature)).exp()
    }

    fn step(&mut self, improved: bool, settings: Annealing) {
        self.temperature *= settings.cooling;
        self.idle = if improved { 0 } else { self.idle + 1 };
        if self.idle >= settings.reheat_after {
            *self = Self::new(settings);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SETTINGS: Annealing = Annealing {
        chains: 1,
        temperature: 1.0,
        cooling: 0.5,
        reheat_after: 3,
        max_tests: 1,
    };

    #[test]
    fn a_worse_suite_is_accepted_less_often_as_the_chain_cools() {
        let mut schedule = Schedule::new(SETTINGS);
        assert!(schedule.accepts(1.0, 0.36) && !schedule.accepts(1.0, 0.37));

        schedule.step(true, SETTINGS);

        assert!(schedule.accepts(1.0, 0.13) && !schedule.accepts(1.0, 0.14));
    }

    #[test]
    fn a_chain_that_stops_improving_is_reheated() {
        let mut schedule = Schedule::new(SETTINGS);

        let temperatures = [(); 3].map(|()| {
            schedule.step(false, SETTINGS);
            schedule.temperature
        });

        assert_eq!(temperatures, [0.5, 0.25, 1.0]);
    }
}
