//! Records the way that each test's call takes through the subject, for the test to be named by.

use std::cmp::Ordering;

use super::Scenario;
use crate::Result;
use crate::runner::{Execution, Mode, Runner, Trace};
use crate::search::Problem;
use crate::subject::code::EdgeId;
use crate::subject::decision::{Decision, Term};
use crate::testcase::Operands;

/// The way of the call under test.
#[derive(Clone, Debug, Default)]
pub(crate) struct Path {
    /// In the order in which the test first took them.
    pub steps: Vec<Step>,
    /// The expression of the return statement that it ended in.
    pub returned: Option<Term>,
}

/// An edge that the call took.
#[derive(Clone, Debug)]
pub(crate) struct Step {
    pub decision: Decision,
    /// How the left operand compared with the right, if they are numbers and that is known.
    pub order: Option<Ordering>,
    /// The other way only throws.
    pub passes_check: bool,
    /// The call went the other way too, as in a loop.
    pub went_both_ways: bool,
}

pub(crate) fn add_paths(
    scenarios: &mut [Scenario],
    problem: &Problem,
    runner: &dyn Runner,
    steps: u32,
) -> Result<()> {
    let mode = Mode {
        watched: problem.code.decisions.iter().map(|it| it.edge).collect(),
        ..Mode::plain(steps)
    };
    let with_and_without_call =
        |it: &Scenario| [it.focus + 1, it.focus].map(|end| Execution::from(it.test.prefix(end)));
    let executions: Vec<_> = scenarios.iter().flat_map(with_and_without_call).collect();
    let traces = runner.run(mode, &executions)?;
    for (scenario, [whole, set_up]) in scenarios.iter_mut().zip(traces.as_chunks().0) {
        scenario.path = Path {
            steps: steps_of(whole, set_up, scenario.focus, &problem.code.decisions),
            returned: returned(scenario, whole, set_up, problem),
        };
    }
    Ok(())
}

fn steps_of(whole: &Trace, set_up: &Trace, focus: usize, decisions: &[Decision]) -> Vec<Step> {
    let decision = |edge: EdgeId| {
        let at = decisions.binary_search_by_key(&edge, |it| it.edge).ok()?;
        Some(&decisions[at])
    };
    let is_by_call = |&(edge, count): &(EdgeId, u8)| set_up.taken().all(|it| it != (edge, count));
    let taken: Vec<_> = whole.taken().filter(is_by_call).map(|it| it.0).collect();
    let step = |&edge: &EdgeId| {
        let own = decision(edge)?.clone();
        let opposite = own.opposite();
        let mut misses = whole.misses.iter();
        let miss = misses.find(|it| Some(it.edge) == opposite && it.statement == focus);
        let order = miss.and_then(|it| match whole.operands(it) {
            Operands::Integers(left, right) => Some(left.cmp(&right)),
            Operands::Floats(left, right) => left.partial_cmp(&right),
            _ => None,
        });
        Some(Step {
            order,
            passes_check: opposite.and_then(decision).is_some_and(|it| it.throws),
            went_both_ways: opposite.is_some_and(|it| taken.contains(&it)),
            decision: own,
        })
    };
    taken.iter().filter_map(step).collect()
}

/// None if the set-up or a recursive call leaves it open which return statement ran last.
fn returned(scenario: &Scenario, whole: &Trace, set_up: &Trace, problem: &Problem) -> Option<Term> {
    let call = &problem.catalog[scenario.test.operation_at(scenario.focus)?];
    let (method, _) = problem.hints.callee(call, &problem.code)?;
    let own = problem.code.returns.iter();
    let mut reached: Vec<_> = own
        .filter(|it| it.method == method && whole.has_probe(it.probe))
        .collect();
    if reached.len() > 1 {
        reached.retain(|it| !set_up.has_probe(it.probe));
    }
    (reached.len() == 1).then(|| reached[0].value.clone())
}
