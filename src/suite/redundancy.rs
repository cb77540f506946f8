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
    let mut kept = vec![true; scenarios.len()];
    let mut holders = holders_of(&merits);
    let doubtful =
        (0..merits.len()).map(|at| is_spare(at, &merits[at], &holders, scenarios, &kept));
    let doubtful = Vec::from_iter(doubtful);
    analysis.confirm(scenarios, &doubtful)?;
    for (merits, scenario) in merits.iter_mut().zip(scenarios.iter()) {
        merits.extend(scenario.kills.iter().map(|it| Merit::Kill(it.0)));
    }
    holders = holders_of(&merits);
    let mut order: Vec<_> = (0..scenarios.len()).collect();
    order.sort_by_key(|&at| std::cmp::Reverse(scenarios[at].test.len()));
    for at in order {
        let bug = &scenarios[at].bug;
        let is_shown = |other: usize| other != at && kept[other] && scenarios[other].bug == *bug;
        kept[at] = (bug.is_some() && !(0..kept.len()).any(is_shown))
            || !is_spare(at, &merits[at], &holders, scenarios, &kept)
            || is_only_test_of_its_method(scenarios, &kept, at, problem);
    }
    let mut kept = kept.into_iter();
    scenarios.retain(|_| kept.next().unwrap_or(true));
    Ok(())
}

/// The scenarios that have each merit.
type Holders = BTreeMap<Merit, Vec<usize>>;

fn holders_of(merits: &[Vec<Merit>]) -> Holders {
    let mut holders = Holders::new();
    for (at, own) in merits.iter().enumerate() {
        own.iter()
            .for_each(|&it| holders.entry(it).or_default().push(at));
    }
    holders
}

fn is_spare(
    at: usize,
    own: &[Merit],
    holders: &Holders,
    scenarios: &[Scenario],
    kept: &[bool],
) -> bool {
    let stands_in = |&other: &usize| {
        other != at && kept[other] && can_replace(&scenarios[other], &scenarios[at])
    };
    own.iter().all(|merit| holders[merit].iter().any(stands_in))
}

/// A test of a bug will change. What a test that depends on its surroundings covers or kills may not
/// hold elsewhere, so it replaces only a test of the same method that depends on as much.
fn can_replace(other: &Scenario, own: &Scenario) -> bool {
    let flaws = other.marks & (Marks::UNSTEADY | Marks::WORLDLY);
    let call = |it: &Scenario| it.test.operation_at(it.focus);
    other.bug.is_none()
        && (flaws == Marks::default() || (flaws & own.marks == flaws && call(other) == call(own)))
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
