//! Removes the scenarios whose every goal and kill the others have too.

use std::collections::BTreeMap;

use super::{MutationAnalysis, Scenario};
use crate::Result;
use crate::goals::Target;
use crate::runner::{Marks, Mode, Runner};
use crate::search::Problem;
use crate::subject::code::MutantId;

/// Something that a suite must not lose.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Merit {
    Target(Target),
    Kill(MutantId),
}

/// Drops the redundant scenarios, the longest first. Also brings each scenario's kills up to date.
pub(crate) fn drop_redundant(
    scenarios: &mut Vec<Scenario>,
    analysis: &MutationAnalysis,
    problem: &Problem,
    runner: &dyn Runner,
    steps: u32,
) -> Result<()> {
    let Problem { code, catalog, .. } = problem;
    let executions: Vec<_> = scenarios.iter().map(|it| it.test.clone().into()).collect();
    let traces = runner.run(Mode::plain(steps), &executions)?;
    let targets = scenarios.iter().zip(&traces).map(|(scenario, trace)| {
        let goals = (0..code.goals.len()).map(Target::Goal);
        let met = goals.filter(|goal| goal.is_met(code, catalog, &scenario.test, trace));
        met.chain(Target::thrown(catalog, &scenario.test, trace).filter(|_| scenario.bug.is_none()))
            .map(Merit::Target)
            .collect()
    });
    let mut merits: Vec<Vec<Merit>> = targets.collect();
    // What a test that depends on its surroundings covers or kills may not hold elsewhere, and a
    // test of a bug will change.
    let is_reliable = |scenario: &Scenario| {
        scenario.bug.is_none()
            && scenario.marks.is_steady()
            && !scenario.marks.has_any(Marks::WORLDLY)
    };
    let reliable: Vec<_> = scenarios.iter().map(is_reliable).collect();

    let counts = count(&merits, &reliable);
    let doubtful: Vec<_> = (0..merits.len())
        .map(|at| is_spare(&merits[at], reliable[at], &counts))
        .collect();
    analysis.confirm(scenarios, &doubtful)?;
    for (merits, scenario) in merits.iter_mut().zip(scenarios.iter()) {
        merits.extend(scenario.kills.iter().map(|it| Merit::Kill(it.0)));
    }

    let mut counts = count(&merits, &reliable);
    let mut order: Vec<_> = (0..scenarios.len()).collect();
    order.sort_by_key(|&at| std::cmp::Reverse(scenarios[at].test.len()));
    let mut kept = vec![true; scenarios.len()];
    for at in order {
        let bug = &scenarios[at].bug;
        let is_shown = |other: usize| other != at && kept[other] && scenarios[other].bug == *bug;
        if (bug.is_none() || (0..kept.len()).any(is_shown))
            && is_spare(&merits[at], reliable[at], &counts)
            && !is_only_test_of_its_method(scenarios, &kept, at, problem)
        {
            kept[at] = false;
            merits[at]
                .iter()
                .filter(|_| reliable[at])
                .for_each(|it| *counts.entry(*it).or_default() -= 1);
        }
    }
    let mut kept = kept.into_iter();
    scenarios.retain(|_| kept.next().unwrap_or(true));
    Ok(())
}

/// How many reliable scenarios have each merit.
fn count(merits: &[Vec<Merit>], reliable: &[bool]) -> BTreeMap<Merit, usize> {
    let mut counts = BTreeMap::new();
    for merit in merits
        .iter()
        .zip(reliable)
        .filter(|it| *it.1)
        .flat_map(|it| it.0)
    {
        *counts.entry(*merit).or_default() += 1;
    }
    counts
}

fn is_spare(own: &[Merit], is_reliable: bool, counts: &BTreeMap<Merit, usize>) -> bool {
    own.iter().all(|merit| {
        counts
            .get(merit)
            .is_some_and(|&count| count > usize::from(is_reliable))
    })
}

/// A reader looks for a method's plain test under its name, even if others run it on their way.
fn is_only_test_of_its_method(
    scenarios: &[Scenario],
    kept: &[bool],
    at: usize,
    problem: &Problem,
) -> bool {
    let method = |scenario: &Scenario| {
        let operation = &problem.catalog[scenario.test.statements[scenario.focus].operation()?];
        (operation.is_declared_in_subject
            && operation.is_public
            && scenario.thrown.is_none()
            && !scenario.checks.is_empty())
        .then_some(&operation.name)
    };
    let own = method(&scenarios[at]);
    own.is_some()
        && (0..scenarios.len())
            .all(|other| other == at || !kept[other] || method(&scenarios[other]) != own)
}
