//! Removes the scenarios whose every goal and kill the others have too.

use std::collections::BTreeMap;

use super::{MutationAnalysis, Scenario};
use crate::Result;
use crate::catalog::OperationId;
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
    let traits = Vec::from_iter(scenarios.iter().map(Traits::of));
    let is_spare = |at: usize, own: &[Merit], holders: &Holders, kept: &[bool]| {
        let stands_in =
            |&other: &usize| other != at && kept[other] && traits[other].can_replace(&traits[at]);
        own.iter().all(|merit| holders[merit].iter().any(stands_in))
    };
    let mut kept = vec![true; scenarios.len()];
    let mut holders = holders_of(&merits);
    let doubtful = (0..merits.len()).map(|at| is_spare(at, &merits[at], &holders, &kept));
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
            || !is_spare(at, &merits[at], &holders, &kept)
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

/// What decides whether a scenario may take another's place.
struct Traits {
    call: Option<OperationId>,
    /// How often it makes that call.
    calls: usize,
    flaws: Marks,
    shows_bug: bool,
}

impl Traits {
    fn of(scenario: &Scenario) -> Self {
        let body = scenario.test.prefix(scenario.focus + 1);
        let call = body.operation_at(scenario.focus);
        Self {
            call,
            calls: body.operations().filter(|&it| Some(it) == call).count(),
            flaws: scenario.marks & (Marks::UNSTEADY | Marks::WORLDLY),
            shows_bug: scenario.bug.is_some(),
        }
    }

    /// A test of a bug will change, and a test of a second call says nothing of the first. What a test
    /// that depends on its surroundings covers or kills may not hold elsewhere, so it replaces only a
    /// test of the same method that depends on as much.
    fn can_replace(&self, other: &Self) -> bool {
        !self.shows_bug
            && match self.call == other.call {
                true => self.calls <= other.calls && self.flaws & other.flaws == self.flaws,
                false => self.flaws == Marks::default(),
            }
    }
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
