//! Chooses the conditions that each test states, so that no two tests of a suite have one name.

use std::collections::HashSet;

use super::conditions::{Ranked, conditions, method};
use super::outcome::outcome;
use super::{Condition, Purpose, literals};
use crate::search::Problem;
use crate::suite::Scenario;

const MAX_PAIRS: usize = 4;

/// One purpose for each scenario.
pub(in crate::render) fn purposes(scenarios: &[&Scenario], problem: &Problem) -> Vec<Purpose> {
    let methods: Vec<_> = scenarios.iter().map(|it| method(it, problem)).collect();
    let notable: Vec<_> = scenarios.iter().map(|it| conditions(it, problem)).collect();
    let mut names = HashSet::new();
    let mut purposes = Vec::new();
    for (at, scenario) in scenarios.iter().enumerate() {
        let mut ranked = notable[at].clone();
        let mut literals = Vec::new();
        if problem.catalog.policy.names_by_set_up {
            let siblings = (0..scenarios.len()).filter(|&it| methods[it] == methods[at]);
            let siblings: Vec<_> = siblings.map(|it| &notable[it][..]).collect();
            prefer_rare(&mut ranked, &siblings, scenario.thrown.is_some());
        } else {
            literals = literals::conditions(scenario, problem);
        }
        let conditions: Vec<_> = ranked.into_iter().map(|it| it.1).collect();
        let alternatives = alternatives(&conditions, &literals);
        let outcome = outcome(scenario, problem);
        let purpose = |conditions: &Vec<Condition>, number| Purpose {
            method: methods[at].clone(),
            conditions: conditions.clone(),
            outcome: outcome.clone(),
            number,
        };
        let unnumbered = alternatives.iter().map(|it| purpose(it, None));
        let numbered = (2..).map(|number| purpose(&alternatives[0], Some(number)));
        purposes.extend(
            unnumbered
                .chain(numbered)
                .find(|it| names.insert(it.name())),
        );
    }
    purposes
}

/// Where tests have much set-up, the part that describes one best is the part that the method's
/// other tests lack. `siblings` are the conditions of all the method's tests, this one included.
fn prefer_rare(conditions: &mut Vec<Ranked>, siblings: &[&[Ranked]], throws: bool) {
    let uses = |condition: &Ranked| siblings.iter().filter(|it| it.contains(condition)).count();
    conditions.retain(|condition| {
        condition.0 == 0 || uses(condition) < siblings.len() || (throws && condition.0 <= 2)
    });
    conditions.sort_by_cached_key(|condition| match condition.0 {
        0 => 0,
        rank => usize::from(rank) + 2 * uses(condition),
    });
}

/// The lists of conditions that a name could state, the best first. The last is empty.
fn alternatives(conditions: &[Condition], literals: &[Condition]) -> Vec<Vec<Condition>> {
    let single = conditions.iter().chain(literals).map(|it| vec![it.clone()]);
    let pair = |first: &Condition, second: &Condition| vec![first.clone(), second.clone()];
    let pairs = conditions.iter().enumerate().flat_map(|(at, first)| {
        conditions[at + 1..]
            .iter()
            .map(move |second| pair(first, second))
    });
    let with_literals = conditions
        .iter()
        .take(1)
        .flat_map(|first| literals.iter().map(move |literal| pair(first, literal)));
    single
        .chain(pairs.take(MAX_PAIRS))
        .chain(with_literals)
        .chain([Vec::new()])
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn set_up_that_all_tests_of_a_method_have_is_not_stated() {
        let [shared, own] = ["withUser", "withOrder"].map(|it| (2, Condition::Words(it.into())));
        let (first, second) = (vec![shared.clone(), own.clone()], vec![shared]);
        let mut conditions = first.clone();

        prefer_rare(&mut conditions, &[&first, &second], false);

        assert_eq!(conditions, [own]);
    }
}
