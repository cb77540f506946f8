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
enum Asset {
    Target(Target),
    Kill(MutantId),
}

/// Also leaves each scenario the kills that it has as it stands.
pub(crate) fn drop_redundant(
    scenarios: &mut Vec<Scenario>,
    strength: &MutationAnalysis,
    problem: &Problem,
    runner: &dyn Runner,
    steps: u32,
) -> Result<()> {
    let Problem { code, catalog, .. } = problem;
    let executions: Vec<_> = scenarios.iter().map(|it| it.test.clone().into()).collect();
    let traces = runner.run(Mode::plain(steps), &executions)?;
    let targets = scenarios.iter().zip(&traces).map(|(it, trace)| {
        let goals = (0..code.goals.len()).map(Target::Goal);
        let met = goals.filter(|goal| goal.is_met(code, catalog, &it.test, trace));
        met.chain(Target::thrown(catalog, &it.test, trace).filter(|_| it.bug.is_none()))
            .map(Asset::Target)
            .collect()
    });
    let mut assets: Vec<Vec<Asset>> = targets.collect();
    // What a shaky test covers or kills may not hold elsewhere, and a bug's test will change.
    let is_firm = |it: &Scenario| {
        it.bug.is_none() && it.marks.is_steady() && !it.marks.has_any(Marks::WORLDLY)
    };
    let firm: Vec<_> = scenarios.iter().map(is_firm).collect();

    let counts = count(&assets, &firm);
    let doubtful: Vec<_> = (0..assets.len())
        .map(|at| is_spare(&assets[at], firm[at], &counts))
        .collect();
    strength.confirm(scenarios, &doubtful)?;
    for (assets, scenario) in assets.iter_mut().zip(scenarios.iter()) {
        assets.extend(scenario.kills.iter().map(|it| Asset::Kill(it.0)));
    }

    let mut counts = count(&assets, &firm);
    let mut order: Vec<_> = (0..scenarios.len()).collect();
    order.sort_by_key(|&at| std::cmp::Reverse(scenarios[at].test.len()));
    let mut kept = vec![true; scenarios.len()];
    for at in order {
        let bug = &scenarios[at].bug;
        let is_shown = |other: usize| other != at && kept[other] && scenarios[other].bug == *bug;
        if (bug.is_none() || (0..kept.len()).any(is_shown))
            && is_spare(&assets[at], firm[at], &counts)
            && !is_only_test_of_its_method(scenarios, &kept, at, problem)
        {
            kept[at] = false;
            assets[at]
                .iter()
                .filter(|_| firm[at])
                .for_each(|it| *counts.entry(*it).or_default() -= 1);
        }
    }
    let mut kept = kept.into_iter();
    scenarios.retain(|_| kept.next().unwrap_or(true));
    Ok(())
}

/// How many firm scenarios have each asset.
fn count(assets: &[Vec<Asset>], firm: &[bool]) -> BTreeMap<Asset, usize> {
    let mut counts = BTreeMap::new();
    for asset in assets
        .iter()
        .zip(firm)
        .filter(|it| *it.1)
        .flat_map(|it| it.0)
    {
        *counts.entry(*asset).or_default() += 1;
    }
    counts
}

fn is_spare(own: &[Asset], is_firm: bool, counts: &BTreeMap<Asset, usize>) -> bool {
    own.iter().all(|it| {
        counts
            .get(it)
            .is_some_and(|&count| count > usize::from(is_firm))
    })
}

/// A reader looks for a method's plain test under its name, even if others run it on their way.
fn is_only_test_of_its_method(
    scenarios: &[Scenario],
    kept: &[bool],
    at: usize,
    problem: &Problem,
) -> bool {
    let method = |it: &Scenario| {
        let operation = &problem.catalog[it.test.statements[it.focus].operation()?];
        (operation.is_declared_in_subject
            && operation.is_public
            && it.thrown.is_none()
            && !it.checks.is_empty())
        .then_some(&operation.name)
    };
    let own = method(&scenarios[at]);
    own.is_some()
        && (0..scenarios.len())
            .all(|other| other == at || !kept[other] || method(&scenarios[other]) != own)
}
