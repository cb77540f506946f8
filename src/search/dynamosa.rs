//! DynaMOSA (Panichella, Kifetew and Tonella, 2018): one objective for each uncovered branch
//! whose controlling branch is covered.

use super::Search;
use super::offspring::Plan;
use super::ranking::{self, Scores};
use crate::Result;
use crate::goals::Individual;

/// The most of a batch that local search may take.
const LOCAL_SHARE: usize = 6;

pub(super) fn run(search: &mut Search, first: Vec<Individual>) -> Result<()> {
    let mut population = survivors(search, first);
    while search.has_budget() {
        let mut offspring = search.local_moves(search.settings.batch / LOCAL_SHARE);
        let plans = plan(
            search,
            &population,
            search.settings.batch.saturating_sub(offspring.len()).max(1),
        );
        offspring.extend(search.breed(plans));
        // Offspring come first, so that they win ties and the population keeps moving.
        let mut candidates = search.exchange(offspring)?;
        candidates.append(&mut population);
        population = survivors(search, candidates);
    }
    Ok(())
}

fn plan(search: &mut Search, population: &[Individual], count: usize) -> Vec<Plan> {
    let settings = search.settings.dynamosa;
    let prospects = search.prospects();
    let select = |search: &mut Search| {
        let ranks = (0..settings.tournament).map(|_| search.random.below(population.len()));
        &population[ranks.min().unwrap_or(0)]
    };
    let one = |_| {
        if population.is_empty() || search.random.chance(settings.archive_rate) {
            search.plan_from_archive(&prospects)
        } else if search.random.chance(settings.crossover_rate) {
            Plan::Cross(select(search).clone(), select(search).clone())
        } else {
            let parent = select(search);
            search.plan_mutation(parent)
        }
    };
    (0..count).map(one).collect()
}

fn survivors(search: &mut Search, mut candidates: Vec<Individual>) -> Vec<Individual> {
    let is_open = open_objectives(search);
    candidates
        .retain(|it| it.trace.is_usable() && it.trace.misses.iter().any(|miss| is_open[miss.edge]));
    let score = |individual: &Individual| {
        let open = individual
            .trace
            .misses
            .iter()
            .filter(|miss| is_open[miss.edge]);
        let mut distances: Vec<_> = open.map(|miss| (miss.edge, miss.distance.0)).collect();
        distances.sort_unstable_by_key(|(edge, _)| *edge);
        Scores {
            distances,
            cost: individual.cost,
        }
    };
    let scores: Vec<_> = candidates.iter().map(score).collect();
    let chosen = ranking::survivors(&scores, is_open.len(), search.settings.dynamosa.population);
    chosen
        .into_iter()
        .map(|position| candidates[position].clone())
        .collect()
}

fn open_objectives(search: &Search) -> Vec<bool> {
    let edges = &search.problem.code.edges;
    let is_covered = |parent: &usize| {
        search.archive.frontier.is_taken(*parent) && search.wanted.binary_search(parent).is_err()
    };
    let mut is_open = vec![false; edges.len()];
    for &edge in search
        .wanted
        .iter()
        .filter(|&&edge| search.archive.is_goal_edge(edge))
    {
        is_open[edge] =
            edges[edge].parents.is_empty() || edges[edge].parents.iter().any(is_covered);
    }
    is_open
}
