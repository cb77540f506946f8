//! DynaMOSA (Panichella, Kifetew and Tonella, 2018): one objective for each uncovered branch
//! whose controlling branch is covered.

use super::Search;
use super::objectives::Objectives;
use super::offspring::Plan;
use super::parents::Uncovered;
use super::ranking::{self, Scores};
use crate::Result;
use crate::goals::{Archive, Individual};

/// Local search may take one part in this many of a batch.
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
    let uncovered = Uncovered::new(&search.archive, &search.objectives);
    let select = |search: &mut Search| {
        let ranks = (0..settings.tournament).map(|_| search.random.below(population.len()));
        &population[ranks.min().unwrap_or(0)]
    };
    let one = |_| {
        if population.is_empty() || search.random.chance(settings.archive_rate) {
            search.parents().plan(&uncovered)
        } else if search.random.chance(settings.crossover_rate) {
            Plan::Cross(select(search).clone(), select(search).clone())
        } else {
            let parent = select(search);
            search.plan_mutation(parent)
        }
    };
    (0..count).map(one).collect()
}

fn survivors(search: &Search, mut candidates: Vec<Individual>) -> Vec<Individual> {
    let is_open = open_objectives(&search.archive, &search.objectives);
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

/// By edge: whether it is an objective now. A branch becomes one when the branch that controls it
/// is covered.
fn open_objectives(archive: &Archive, objectives: &Objectives) -> Vec<bool> {
    let edges = &archive.code.edges;
    let is_covered = |&edge: &usize| archive.frontier.is_taken(edge) && !objectives.is_wanted(edge);
    let mut is_open = vec![false; edges.len()];
    for &edge in &objectives.wanted {
        let parents = &edges[edge].parents;
        is_open[edge] =
            archive.is_goal_edge(edge) && (parents.is_empty() || parents.iter().any(is_covered));
    }
    is_open
}
