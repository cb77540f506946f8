//! Drops the assertions that hold only in one world, one process or one order of tests.

use std::sync::Arc;

use super::assertions::is_blank;
use super::{Assertion, Details, Need, Scenario};
use crate::Result;
use crate::catalog::Catalog;
use crate::java::types::STRING;
use crate::runner::{Execution, Marks, Mode, Outcome, Runner, Trace, Value};

/// A draw that matters once in fifty is exposed by the extreme worlds, and most others by number.
const WORLDS_FOR_CHANCE: usize = 48;
const WORLDS_FOR_PLACE: usize = 10;
/// Each of these loads the classes anew, so there are fewer.
const RELOADS_FOR_CHANCE: usize = 20;
/// Identity hashes differ in each run, so a value may need several runs to vary.
const REPEATS_FOR_IDENTITY: usize = 6;

/// Removing an inspecting call changes what the later ones see, so they are tried again.
const MAX_ROUNDS: usize = 3;

/// Where this many tests fail only after others, it is cheaper to drop the one that is to blame.
const MANY_VICTIMS: usize = 4;
const MAX_POLLUTERS: usize = 16;

/// Where scenarios are run again. Each kind of worker shows variation that the other cannot.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Rerun {
    /// Varies the world that a test runs in.
    InSearchWorker,
    /// Has real identity hashes, and varies the world that classes are initialised in too.
    InFreshWorker,
}

impl Rerun {
    fn repeats(self) -> usize {
        match self {
            Self::InSearchWorker => 1,
            Self::InFreshWorker => REPEATS_FOR_IDENTITY,
        }
    }

    /// How many other worlds a test with these marks is tried in, and what varies among them.
    pub fn worlds_for(self, marks: Marks) -> (usize, Marks) {
        let counts: &[(Marks, usize)] = match self {
            Self::InSearchWorker => &[
                (Marks::CLOCK | Marks::RANDOM, WORLDS_FOR_CHANCE),
                (Marks::WORLDLY | Marks::MACHINE, WORLDS_FOR_PLACE),
            ],
            Self::InFreshWorker => &[
                (
                    Marks::INHERITED_CHANCE | Marks::IDENTITY,
                    RELOADS_FOR_CHANCE,
                ),
                (Marks::INHERITED, WORLDS_FOR_PLACE),
            ],
        };
        let count = counts.iter().find(|(causes, _)| marks.has_any(*causes));
        let varied = match self {
            Self::InSearchWorker => marks & Marks::WORLDLY | Marks::MACHINE,
            Self::InFreshWorker => {
                Marks::WORLDLY | Marks::MACHINE | Marks::IDENTITY | Marks::INHERITED
            }
        };
        (count.map_or(0, |(_, count)| *count), varied)
    }
}

/// Runs the scenarios as they are, in the other worlds that their marks call for, and after one
/// another with no reset of static state. One whose very outcome varies is removed.
pub(crate) fn drop_unstable(
    scenarios: &mut Vec<Scenario>,
    catalog: &Catalog,
    runner: &dyn Runner,
    rerun: Rerun,
    steps: u32,
) -> Result<()> {
    for _ in 0..MAX_POLLUTERS {
        let Some(at) = polluter(scenarios, runner, steps)? else {
            break;
        };
        scenarios.remove(at);
    }
    for _ in 0..MAX_ROUNDS {
        let tests: Vec<_> = scenarios
            .iter()
            .map(|it| Arc::new(it.test.clone()))
            .collect();
        let here = |at: usize| (at, Execution::from(tests[at].clone()));
        let mode = Mode::observing(steps);
        let all = || 0..tests.len();

        let mut apart: Vec<_> = (0..rerun.repeats()).flat_map(|_| all().map(here)).collect();
        let mut traces = run(runner, mode.clone(), &apart)?;
        // An inspecting call may look at the world where the body did not.
        traces
            .iter()
            .for_each(|(at, trace)| scenarios[*at].marks |= trace.marks);
        let elsewhere = |at: usize| {
            let (count, varied) = rerun.worlds_for(scenarios[at].marks);
            Execution::everywhere(&tests[at], varied)
                .take(count)
                .map(move |execution| (at, execution))
        };
        apart = all().flat_map(elsewhere).collect();
        // A run that a made-up answer or a failed initialiser ended is left to the final check.
        let runs = run(runner, mode.clone(), &apart)?.into_iter();
        traces.extend(runs.filter(|(_, trace)| !matches!(trace.outcome, Outcome::Unlinked(_))));
        traces
            .iter()
            .for_each(|(at, trace)| scenarios[*at].marks |= trace.marks & Marks::LEAKS);

        if rerun == Rerun::InFreshWorker {
            traces.extend(with_other_settings(scenarios, runner, steps)?);
        }
        let sharing = unrestored(scenarios);
        for order in [sharing.repeat(2), sharing.into_iter().rev().collect()] {
            let together: Vec<_> = order.into_iter().map(here).collect();
            traces.extend(run(
                runner,
                Mode {
                    keep_statics: true,
                    ..mode.clone()
                },
                &together,
            )?);
        }
        if !apply(scenarios, &traces, catalog) {
            break;
        }
    }
    Ok(())
}

/// Runs the scenarios that read a static setting or counter as they would find it after other tests.
/// A run that this ends otherwise is left out: no test could pass in that state, so none leaves it.
fn with_other_settings(
    scenarios: &[Scenario],
    runner: &dyn Runner,
    steps: u32,
) -> Result<Vec<(usize, Trace)>> {
    let mut runs = Vec::new();
    for (at, scenario) in scenarios.iter().enumerate() {
        if scenario.marks.has_any(Marks::READ_SETTING) {
            let test = Arc::new(scenario.test.clone());
            let others = Execution::everywhere(&test, Marks::READ_SETTING);
            runs.extend(others.take(WORLDS_FOR_PLACE).map(|run| (at, run)));
        }
    }
    let mut traces = run(runner, Mode::observing(steps), &runs)?;
    traces.retain(|(at, trace)| has_same_outcome(&scenarios[*at], trace));
    Ok(traces)
}

/// The scenarios to run one after another. Those that put a setting back do so only once they are
/// written, so they would disturb others here. The final check runs them with the rest.
fn unrestored(scenarios: &[Scenario]) -> Vec<usize> {
    (0..scenarios.len())
        .filter(|&at| scenarios[at].restorers.is_empty())
        .collect()
}

/// A scenario that leaves shared state in which many others end differently.
fn polluter(scenarios: &[Scenario], runner: &dyn Runner, steps: u32) -> Result<Option<usize>> {
    let tests: Vec<_> = scenarios
        .iter()
        .map(|it| Arc::new(it.test.clone()))
        .collect();
    let changed_outcomes = |order: &[usize], keep_statics| -> Result<Vec<bool>> {
        let runs: Vec<_> = order
            .iter()
            .map(|&at| (at, Execution::from(tests[at].clone())))
            .collect();
        let traces = run(
            runner,
            Mode {
                keep_statics,
                ..Mode::observing(steps)
            },
            &runs,
        )?;
        Ok(traces
            .iter()
            .map(|(at, trace)| !has_same_outcome(&scenarios[*at], trace))
            .collect())
    };
    let once = unrestored(scenarios);
    let twice = once.repeat(2);
    let together = changed_outcomes(&twice, true)?;
    if together[once.len()..].iter().filter(|it| **it).count() < MANY_VICTIMS {
        return Ok(None);
    }
    let alone = changed_outcomes(&once, false)?;
    let victims: Vec<_> = (0..twice.len())
        .filter(|&at| together[at] && !alone[at % once.len()])
        .collect();
    if victims.iter().filter(|&&at| at >= once.len()).count() < MANY_VICTIMS {
        return Ok(None);
    }
    // Bisects for the shortest run of tests after which the first victim fails. Its last is to blame.
    let (mut clean, mut dirty) = (0, victims[0]);
    while clean + 1 < dirty {
        let middle = clean.midpoint(dirty);
        match changed_outcomes(&[&twice[..middle], &[twice[victims[0]]]].concat(), true)?.pop() {
            Some(true) => dirty = middle,
            _ => clean = middle,
        }
    }
    Ok(dirty.checked_sub(1).map(|at| twice[at]))
}

fn run(
    runner: &dyn Runner,
    mode: Mode,
    runs: &[(usize, Execution)],
) -> Result<Vec<(usize, Trace)>> {
    let (owners, executions): (Vec<_>, Vec<_>) = runs.iter().cloned().unzip();
    Ok(owners
        .into_iter()
        .zip(runner.run(mode, &executions)?)
        .collect())
}

/// Tells whether any scenario lost an inspecting call.
fn apply(scenarios: &mut Vec<Scenario>, traces: &[(usize, Trace)], catalog: &Catalog) -> bool {
    let mut by_scenario = vec![Vec::new(); scenarios.len()];
    traces
        .iter()
        .for_each(|(at, trace)| by_scenario[*at].push(trace));
    let mut by_scenario = by_scenario.into_iter();
    let mut shortened = false;
    scenarios.retain_mut(|scenario| {
        let traces = by_scenario.next().unwrap_or_default();
        let length = scenario.test.len();
        let is_stable = traces.iter().all(|trace| has_same_outcome(scenario, trace))
            && !(scenario.marks.has_any(Marks::LEAKS) && scenario.restorers.is_empty());
        let focus = scenario.focus;
        let result = |trace: &&Trace| {
            trace
                .observation
                .as_ref()?
                .results
                .get(focus)
                .map(|it| it.1.clone())
        };
        scenario.returns_object &= traces
            .iter()
            .all(|trace| result(trace) != Some(Value::Null));
        let seen: Vec<_> = traces
            .iter()
            .filter_map(|it| it.observation.as_deref())
            .collect();
        // What surrounds an identity hash, such as the name of a class, is nothing to rely on.
        let may_use_ends = !scenario.marks.has_any(Marks::IDENTITY);
        scenario.details.keep_common(&seen, may_use_ends);
        let had_main_assertion = scenario.has_main_assertion();
        let Scenario {
            checks,
            details,
            test,
            ..
        } = scenario;
        let holds = |assertion: &mut Assertion| {
            let is_string = catalog[test.statements[assertion.statement].ty(catalog)]
                .java
                .is(STRING);
            traces
                .iter()
                .all(|trace| holds_in(assertion, details, trace, may_use_ends && is_string))
        };
        let kept: Vec<_> = checks.iter_mut().map(holds).collect();
        scenario.retain_assertions(|number, _| kept[number]);
        if had_main_assertion && !scenario.has_main_assertion() {
            promote_assertion(scenario);
        }
        shortened |= is_stable && scenario.test.len() < length;
        is_stable
    });
    shortened
}

fn holds_in(
    assertion: &mut Assertion,
    details: &Details,
    trace: &Trace,
    may_use_ends: bool,
) -> bool {
    let Some(seen) = &trace.observation else {
        return false;
    };
    if assertion.value == Value::Message {
        return details.message.is_some();
    }
    if let Value::Verified(method) = assertion.value {
        let call = seen
            .journal(assertion.statement)
            .iter()
            .find(|it| it.method == method);
        return call.map(|it| it.count)
            == details
                .received(assertion.statement, method)
                .map(|it| it.count);
    }
    let value = match assertion.at_end {
        true => seen.finals.get(assertion.statement),
        false => seen.results.get(assertion.statement).map(|it| &it.1),
    };
    // One that was never reached is judged in the next round.
    trace.completed < assertion.statement
        || (trace.completed > assertion.statement
            && (assertion.finds_equal_numbers(seen)
                || value.is_some_and(|it| assertion.admit(it, may_use_ends))))
}

/// What the test was about has varied, so it is now about the plainest effect that has not.
fn promote_assertion(scenario: &mut Scenario) {
    let focus = scenario.focus;
    let statements = &scenario.test.statements;
    let candidates = scenario.checks.iter_mut().filter(|assertion| {
        let shows_result = statements[assertion.statement].uses().next() == Some(focus);
        let is_related = assertion.need == Need::Usual || assertion.at_end || shows_result;
        is_related && assertion.is_about(focus) && assertion.value.is_literal()
    });
    if let Some(assertion) =
        candidates.min_by_key(|assertion| (assertion.need, is_blank(&assertion.value)))
    {
        assertion.need = Need::Always;
    }
}

fn has_same_outcome(scenario: &Scenario, trace: &Trace) -> bool {
    match (&scenario.thrown, &trace.observation) {
        (Some(thrown), Some(seen)) => {
            trace.threw()
                && trace.completed == scenario.focus
                && seen.thrown.first() == Some(thrown)
        }
        (Some(_), None) => false,
        // A refusal that comes once all statements have run is for what the test left behind.
        (None, _) => {
            trace.completed > scenario.focus
                && (trace.is_usable() || trace.completed < scenario.test.len())
        }
    }
}
