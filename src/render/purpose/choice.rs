//! Chooses the conditions that each test states, so that no two tests of a suite have one name.

use std::collections::{HashMap, HashSet};

use super::conditions::{
    DECISIVE, NOTABLE, ORDINARY, Ranked, SLIGHT, conditions, method, ordinary_case,
};
use super::outcome::outcome;
use super::{Condition, Outcome, Purpose, literals};
use crate::search::Problem;
use crate::suite::Scenario;

const MAX_PAIRS: usize = 6;
const MAX_METHODS: usize = 5;
/// A name that is longer with a second condition gets another one, or a number.
const MAX_NAME: usize = 88;

/// One purpose for each scenario.
pub(in crate::render) fn purposes(scenarios: &[&Scenario], problem: &Problem) -> Vec<Purpose> {
    let methods: Vec<_> = scenarios.iter().map(|it| method(it, problem)).collect();
    let mut notable: Vec<_> = scenarios.iter().map(|it| conditions(it, problem)).collect();
    demote_common(&mut notable, &methods);
    let mut names = HashSet::new();
    let mut purposes = Vec::new();
    for (at, scenario) in scenarios.iter().enumerate() {
        let siblings = (0..scenarios.len()).filter(|&it| methods[it] == methods[at]);
        let siblings: Vec<_> = siblings.map(|it| &notable[it][..]).collect();
        let has_thrown = scenario.thrown.is_some();
        let outcome = outcome(scenario, problem);
        let mut ranked = most_telling(&notable[at], &siblings, has_thrown);
        prefer_cause(&mut ranked, &notable[at], &outcome);
        let literals = literals::conditions(scenario, problem);
        let mut alternatives = alternatives(&ranked, &literals);
        if alternatives[0].is_empty() {
            alternatives[0].extend(ordinary_case(scenario, problem));
        }
        let purpose = |conditions: &Vec<Condition>, number| Purpose {
            method: methods[at].clone(),
            conditions: conditions.clone(),
            outcome: outcome.clone(),
            number,
        };
        let unnumbered = alternatives.iter().map(|it| purpose(it, None)).enumerate();
        let unnumbered = unnumbered
            .filter(|(at, it)| *at == 0 || it.name().len() <= MAX_NAME)
            .map(|it| it.1);
        let numbered = (2..).map(|number| purpose(&alternatives[0], Some(number)));
        purposes.extend(
            unnumbered
                .chain(numbered)
                .find(|it| names.insert(it.name())),
        );
    }
    purposes
}

/// A decision that the tests of many methods take alike, as in a constructor that they all call, is
/// not what any of them is about.
fn demote_common(conditions: &mut [Vec<Ranked>], methods: &[String]) {
    let mut takers: HashMap<String, HashSet<&str>> = HashMap::new();
    for (own, method) in conditions.iter().zip(methods) {
        for (_, condition) in own.iter().filter(|it| it.0 != DECISIVE) {
            if let Condition::Decided { text, .. } = condition {
                takers.entry(text.clone()).or_default().insert(method);
            }
        }
    }
    for (rank, condition) in conditions
        .iter_mut()
        .flatten()
        .filter(|it| it.0 != DECISIVE)
    {
        if let Condition::Decided { text, .. } = condition
            && takers[text].len() > MAX_METHODS
        {
            *rank = SLIGHT.max(*rank);
        }
    }
}

/// What describes a test best is what the method's other tests lack. `siblings` are the conditions
/// of all the method's tests, this one included.
fn most_telling(own: &[Ranked], siblings: &[&[Ranked]], has_thrown: bool) -> Vec<Ranked> {
    let uses = |condition: &Condition| {
        let has_it = |others: &&&[Ranked]| others.iter().any(|it| it.1 == *condition);
        siblings.iter().filter(has_it).count()
    };
    let mut ranked = own.to_vec();
    ranked.retain(|(rank, condition)| {
        uses(condition) < siblings.len()
            || *rank == DECISIVE
            || (*rank <= ORDINARY && (siblings.len() == 1 || has_thrown))
    });
    ranked.sort_by_cached_key(|(rank, condition)| match *rank {
        DECISIVE => 0,
        rank => usize::from(rank) + uses(condition).min(5),
    });
    ranked
}

/// A decision about the very property that the call changes is the reason for that change.
fn prefer_cause(ranked: &mut Vec<Ranked>, all: &[Ranked], outcome: &Outcome) {
    let is_cause = |(_, condition): &&Ranked| {
        matches!((condition, outcome), (Condition::Decided { text, .. }, Outcome::Effect(_, property))
            if text.ends_with(&format!(" {property}")))
    };
    if let Some((_, cause)) = all.iter().find(is_cause)
        && ranked.first().is_none_or(|it| it.0 != DECISIVE)
    {
        ranked.retain(|it| it.1 != *cause);
        ranked.insert(0, (NOTABLE, cause.clone()));
    }
}

/// The lists of conditions that a name could state, the best first. The ordinary case needs none.
fn alternatives(ranked: &[Ranked], literals: &[Condition]) -> Vec<Vec<Condition>> {
    let best = ranked.first().filter(|it| it.0 <= ORDINARY);
    let start = Vec::from_iter(best.map(|it| it.1.clone()));
    let others = ranked[start.len()..].iter().map(|it| &it.1);
    let others = others.take(MAX_PAIRS).chain(literals);
    let longer = others.map(|it| [&start[..], std::slice::from_ref(it)].concat());
    [start.clone()].into_iter().chain(longer).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ranked(rank: u8, words: &str) -> Ranked {
        (rank, Condition::Words(words.into()))
    }

    #[test]
    fn what_all_tests_of_a_method_have_is_not_stated() {
        let [shared, own] = ["withUser", "withOrder"].map(|it| ranked(NOTABLE, it));
        let (first, second) = ([shared.clone(), own.clone()], [shared]);

        assert_eq!(most_telling(&first, &[&first, &second], false), [own]);
    }

    #[test]
    fn a_decision_about_the_changed_property_comes_first() {
        let decided = |rank, text: &str| {
            (
                rank,
                Condition::Decided {
                    text: text.into(),
                    is_edge_case: false,
                },
            )
        };
        let all = [
            decided(NOTABLE, "empty body"),
            decided(ORDINARY, "non empty title"),
        ];

        let mut conditions = all.to_vec();

        prefer_cause(
            &mut conditions,
            &all,
            &Outcome::Effect("sets", "title".into()),
        );

        assert_eq!(conditions[0], decided(NOTABLE, "non empty title"));
    }

    #[test]
    fn a_slight_condition_is_stated_only_to_tell_two_names_apart() {
        let slight = ranked(SLIGHT, "withName");

        let alternatives = alternatives(std::slice::from_ref(&slight), &[]);

        assert_eq!(alternatives, [vec![], vec![slight.1]]);
    }
}
