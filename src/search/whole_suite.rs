//! Whole test suite generation (Fraser and Arcuri, 2013).

use super::Search;
use super::parents::Uncovered;
use super::suites::{self, Rank, Suite, rank};
use crate::Result;
use crate::goals::Individual;
use crate::testcase::Random;

pub(super) fn run(search: &mut Search, seeds: &[Individual]) -> Result<()> {
    let settings = search.settings.ga;
    let mut population = suites::first(search, seeds, settings.population)?;
    while search.has_budget() {
        let ranked = ranked(search, population);
        let uncovered = Uncovered::new(&search.archive, &search.objectives);
        let mut parents = Vec::new();
        let mut plans = Vec::new();
        for _ in settings.elite..settings.population {
            let [first, second] =
                [(); 2].map(|()| select(&mut search.random, ranked.len(), settings.rank_bias));
            let child = match search.random.chance(settings.crossover_rate) {
                true => cross(&mut search.random, &ranked[first].1, &ranked[second].1),
                false => ranked[first].1.clone(),
            };
            plans.push(suites::mutate(
                child,
                search.parents(),
                &uncovered,
                settings.max_tests,
            ));
            parents.push(first.min(second));
        }
        let offspring = suites::evaluate(search, plans)?;
        population = ranked
            .iter()
            .take(settings.elite)
            .map(|(_, suite)| suite.clone())
            .collect();
        for (child, parent) in offspring.into_iter().zip(parents) {
            let parent = &ranked[parent].1;
            let [child_rank, parent_rank] = [&child, parent].map(|it| rank(it, &search.objectives));
            let is_kept = is_acceptable(child_rank, parent_rank, ranked[0].0);
            population.push(if is_kept { child } else { parent.clone() });
        }
    }
    Ok(())
}

fn ranked(search: &Search, population: Vec<Suite>) -> Vec<(Rank, Suite)> {
    let mut ranked: Vec<_> = population
        .into_iter()
        .map(|suite| (rank(&suite, &search.objectives), suite))
        .collect();
    ranked.sort_by(|(left, _), (right, _)| left.0.total_cmp(&right.0).then(left.1.cmp(&right.1)));
    ranked
}

/// Linear rank selection.
fn select(random: &mut Random, size: usize, bias: f32) -> usize {
    // The better of two uniform draws has the steepest linear bias, which is 2.
    let draws = if random.chance(bias - 1.0) { 2 } else { 1 };
    (0..draws).map(|_| random.below(size)).min().unwrap_or(0)
}

/// Cuts both parents at the same share of their length, so the child is no longer than the longer.
fn cross(random: &mut Random, first: &[Individual], second: &[Individual]) -> Suite {
    let share = random.unit();
    let cut = |suite: &[Individual]| (share * suite.len() as f32).round() as usize;
    [&first[..cut(first)], &second[cut(second)..]].concat()
}

/// Length control: a child must be no worse than its parent, and may be long only if it is better.
fn is_acceptable(child: Rank, parent: Rank, best: Rank) -> bool {
    child.0 < parent.0 || (child.0 == parent.0 && child.1 <= parent.1.max(2 * best.1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rank_selection_favours_the_best_by_its_bias() {
        let mut random = Random::new(1, 0);
        let mut counts = [0_u32; 50];

        (0..200_000).for_each(|_| counts[select(&mut random, 50, 1.7)] += 1);

        assert!(
            (f64::from(counts[0]) / f64::from(counts[25]) - 1.7).abs() < 0.1,
            "{counts:?}"
        );
    }

    #[test]
    fn a_long_child_is_kept_only_if_it_is_fitter() {
        assert!(is_acceptable((1.0, 900), (2.0, 10), (2.0, 10)));
        assert!(is_acceptable((2.0, 20), (2.0, 10), (2.0, 10)));
        assert!(!is_acceptable((2.0, 21), (2.0, 10), (2.0, 10)));
        assert!(!is_acceptable((3.0, 1), (2.0, 10), (2.0, 10)));
    }
}
