//! What a test of application code asserts: each field of what it got, what changed in its data,
//! and the calls that its mocks received.

use std::sync::Arc;

use super::assertions::{Sight, is_blank};
use super::{Assertion, Details, Need, Scenario, TestPrefix};
use crate::Result;
use crate::catalog::application::Purpose;
use crate::catalog::{Catalog, Kind};
use crate::goals::{can_assert_result, is_statable, is_verifiable, tainted};
use crate::runner::{Execution, Observation, Trace, Value};
use crate::testcase::{Input, Statement, Test};

/// So many fields of an object, and calls, are asserted whether or not a mutant asks for it.
const MAX_FIELDS: usize = 8;
const MAX_VERIFIED: usize = 6;
const MAX_OMISSIONS: usize = 2;
const MAX_LOOKS: usize = 80;

/// The same tests without their looks, and without the stubs that they never use.
pub(super) fn stripped(
    prefixes: &[TestPrefix],
    catalog: &Catalog,
    run: impl Fn(&[Execution]) -> Result<Vec<Trace>>,
) -> Result<Vec<TestPrefix>> {
    let bare = |TestPrefix { body, .. }: &TestPrefix| {
        let mut test = Test::clone(body);
        test.remove(|at| {
            body.statements[at]
                .operation()
                .is_some_and(|id| catalog[id].getters().is_some())
        });
        Execution::from(test)
    };
    let executions: Vec<_> = prefixes.iter().map(bare).collect();
    let strict = |(execution, trace): (&Execution, Trace)| {
        let mut test = Test::clone(&execution.test);
        if let Some(seen) = trace.observation.as_deref() {
            for (at, statement) in test
                .statements
                .iter_mut()
                .enumerate()
                .take(seen.completed())
            {
                drop_unused_stubs(
                    statement,
                    |method| {
                        let mut journal = seen.journal(at).iter();
                        journal
                            .find(|it| it.method == method)
                            .map_or(0, |it| it.count)
                    },
                    catalog,
                );
            }
            test.prune(catalog);
        }
        TestPrefix::of(&Arc::new(test))
    };
    Ok(executions
        .iter()
        .zip(run(&executions)?)
        .map(strict)
        .collect())
}

/// `calls` says how often each mocked method was called. Its first failure overrules its other stubs.
fn drop_unused_stubs(statement: &mut Statement, calls: impl Fn(usize) -> u32, catalog: &Catalog) {
    let filled: Vec<_> = statement.filled(catalog).collect();
    let first = |purpose: Purpose| filled.iter().find(|it| it.1 == purpose).map(|it| it.0);
    let part = statement.operation().and_then(|id| catalog[id].part());
    for &(slot, purpose, _) in &filled {
        let Some((part, method)) = part.zip(purpose.method()) else {
            continue;
        };
        let is_used = match (first(Purpose::Failure(method)), purpose) {
            (Some(failure), _) => slot == failure,
            (_, Purpose::Later(_)) => calls(method) > 1 && first(Purpose::Answer(method)).is_some(),
            (_, Purpose::Answer(_)) => {
                let callback = part.methods[method].callback.as_ref();
                first(Purpose::Callback(method)).is_none()
                    || callback.is_none_or(|it| !it.gives_result)
            }
            _ => true,
        };
        if !is_used || calls(method) == 0 {
            statement.set_input(slot, Input::Default);
        }
    }
}

impl Details {
    pub(super) fn of(test: &Test, seen: &Observation, catalog: &Catalog) -> Self {
        let is_shaky = tainted(test, seen).contains(&true);
        let mut details = Self {
            message: seen.message.clone().filter(|_| !is_shaky),
            ..Self::default()
        };
        for (at, statement) in test.statements.iter().enumerate().take(seen.completed()) {
            let is_written_out = statement
                .operation()
                .is_some_and(|id| matches!(catalog[id].kind, Kind::Recipe(_)))
                && statement
                    .uses()
                    .all(|used| test.statements[used].literal().is_some());
            match &seen.finals[at] {
                Value::Journal(journal) => drop(details.journals.insert(at, journal.clone())),
                value @ Value::Parsed(..) if is_written_out => {
                    drop(details.values.insert(at, value.clone()))
                }
                _ => {}
            }
        }
        let arguments = details
            .journals
            .values_mut()
            .flatten()
            .flat_map(|it| &mut it.arguments);
        arguments
            .filter(|it| is_shaky && it.is_literal())
            .for_each(|it| *it = Value::Unknown);
        details
    }

    /// Forgets what other runs of the test did not show too.
    pub(super) fn keep_common(&mut self, runs: &[&Observation], may_use_ends: bool) {
        let variation = &mut self.message_variation;
        self.message.take_if(|own| {
            let mut others = runs.iter().map(|run| run.message.as_deref());
            !others.all(|other| other.is_some_and(|other| variation.admit(own, other, false)))
        });
        for (&statement, journal) in &mut self.journals {
            for (own, run) in runs
                .iter()
                .flat_map(|run| (0..journal.len()).map(move |it| (it, run)))
                .collect::<Vec<_>>()
            {
                let own = &mut journal[own];
                let other = run
                    .journal(statement)
                    .iter()
                    .find(|it| it.method == own.method);
                if other.is_none_or(|it| it.count != own.count) {
                    own.count = 0;
                }
                let method = own.method;
                let others = other.iter().flat_map(|it| &it.arguments);
                for (position, (own, other)) in own.arguments.iter_mut().zip(others).enumerate() {
                    let is_kept = match (&*own, other) {
                        _ if own == other => true,
                        // A look may give the very object, which is no difference.
                        (Value::Object(_), Value::Same(_)) => true,
                        (Value::Text(text), Value::Text(variant)) => {
                            let variation = self.variations.entry((statement, method, position));
                            variation.or_default().admit(text, variant, may_use_ends)
                        }
                        _ => false,
                    };
                    if !is_kept {
                        *own = Value::Unknown;
                    }
                }
            }
        }
    }
}

/// An object that the test has already is looked at under its own name alone.
pub(super) fn looks(body: &Test, seen: &Observation, catalog: &Catalog) -> Vec<Statement> {
    let subject = body
        .statements
        .iter()
        .position(|it| it.operation().is_some_and(|id| Some(id) == catalog.bean()));
    let journal = subject.map_or(&[][..], |at| seen.journal(at));
    let once = |method: usize| {
        journal
            .iter()
            .find(|it| it.method == method && it.count == 1)
    };
    let is_hidden =
        |value: &Value| matches!(value, Value::Object(_) | Value::List(..)) && !value.is_literal();
    let mut looks = body.fields(catalog, |method| once(method).is_some());
    looks.retain(|look| {
        match look
            .operation()
            .and_then(|id| catalog[id].getters()?.captured)
        {
            Some((method, argument, _)) => once(method)
                .and_then(|it| it.arguments.get(argument))
                .is_some_and(is_hidden),
            None => look.uses().all(|it| is_hidden(&seen.results[it].1)),
        }
    });
    looks
}

/// A service often gives back the entity that it was handed.
pub(super) fn add_identity_check(scenario: &mut Scenario, seen: &Observation, catalog: &Catalog) {
    let (focus, result) = (scenario.focus, &seen.results[scenario.focus].1);
    if matches!(result, Value::Same(_)) && can_assert_result(&scenario.test, focus, result, catalog)
    {
        scenario
            .checks
            .push(Assertion::result(focus, result.clone(), Need::Always));
    }
}

pub(super) fn add_field_checks(scenario: &mut Scenario, mut sights: Vec<Sight>, catalog: &Catalog) {
    let focus = scenario.focus;
    let getters = |it: &Sight| it.look.operation().and_then(|id| catalog[id].getters());
    let root = |it: &Sight| {
        (
            getters(it).and_then(|it| it.captured),
            it.object != focus,
            it.object,
        )
    };
    let chain = |it: &Sight| getters(it).map_or("", |it| &it.chain);
    // The fields of one of the test's own objects are no news where they turn up again.
    let known: Vec<_> = sights
        .iter()
        .filter(|it| matches!(it.after, Value::Same(_)))
        .map(|it| (root(it), format!("{}.", chain(it))))
        .collect();
    sights.retain(|it| {
        !known
            .iter()
            .any(|(own, start)| *own == root(it) && chain(it).starts_with(start))
    });
    sights.sort_by_key(root);

    let is_news = |it: &Sight| {
        let is_new_object = it.object == focus || root(it).0.is_some();
        // Whether a value is there goes without saying, once the value is asserted.
        let is_implied = [".isPresent()", ".hasBody()"]
            .iter()
            .any(|ending| chain(it).ends_with(ending))
            && !is_blank(&it.after);
        (matches!(it.after, Value::Same(_))
            || is_statable(&it.after, &catalog[it.look.ty(catalog)].java))
            && match is_new_object {
                true => !is_blank(&it.after) && !is_implied,
                false => it.before.as_ref().is_some_and(|before| *before != it.after),
            }
    };
    let mut needs: Vec<_> = Vec::new();
    for object in sights.chunk_by(|left, right| root(left) == root(right)) {
        let mut room = MAX_FIELDS;
        for sight in object {
            let is_stated = room > 0 && is_news(sight);
            room -= usize::from(is_stated);
            needs.push(if is_stated { Need::Always } else { Need::Spare });
        }
    }
    scenario.changes_state = needs.contains(&Need::Always);
    let is_result = |at: &usize| sights[*at].object == focus && root(&sights[*at]).0.is_none();
    if (0..sights.len())
        .filter(is_result)
        .all(|at| needs[at] == Need::Spare)
        && let Some(blank) = (0..sights.len())
            .filter(is_result)
            .find(|&at| sights[at].after.is_literal())
    {
        needs[blank] = Need::Always;
    }
    let mut spare_room =
        MAX_LOOKS.saturating_sub(needs.iter().filter(|it| **it == Need::Always).count());
    for (sight, need) in sights.into_iter().zip(needs) {
        if (need == Need::Always || spare_room > 0) && scenario.test.len() - focus <= MAX_LOOKS {
            spare_room = spare_room.saturating_sub(usize::from(need == Need::Spare));
            scenario
                .checks
                .push(Assertion::result(scenario.test.len(), sight.after, need));
            scenario.test.statements.push(sight.look);
        }
    }
}

/// A call that is made for its effect is always verified, and any other where a mutant asks for it.
pub(super) fn add_verifications(scenario: &mut Scenario, catalog: &Catalog) {
    let mut room = MAX_VERIFIED;
    for &statement in scenario.details.journals.keys() {
        let part = scenario.test.statements[statement]
            .operation()
            .and_then(|id| catalog[id].part());
        for (number, method) in part.iter().flat_map(|it| &it.methods).enumerate() {
            let was_called = scenario.details.received(statement, number).is_some();
            if is_verifiable(method, was_called) {
                let is_stated = method.is_command && was_called && room > 0;
                room -= usize::from(is_stated);
                let need = if is_stated { Need::Always } else { Need::Spare };
                scenario.checks.push(Assertion {
                    at_end: true,
                    ..Assertion::result(statement, Value::Verified(number), need)
                });
            }
        }
    }
    if scenario.thrown.is_none() && scenario.checks.iter().all(|it| it.need != Need::Always) {
        add_omissions(scenario, catalog);
    }
}

/// A call that shows nothing else still shows which of its commands it left out.
fn add_omissions(scenario: &mut Scenario, catalog: &Catalog) {
    let operation = |at: usize| {
        scenario.test.statements[at]
            .operation()
            .map(|id| &catalog[id])
    };
    let Some(focus) = operation(scenario.focus) else {
        return;
    };
    let is_omitted = |check: &&mut Assertion| match (
        &check.value,
        operation(check.statement).and_then(|it| it.part()),
    ) {
        (&Value::Verified(number), Some(part)) => {
            part.methods[number].is_command && part.methods[number].entrances.contains(&focus.name)
        }
        _ => false,
    };
    for check in scenario
        .checks
        .iter_mut()
        .filter(is_omitted)
        .take(MAX_OMISSIONS)
    {
        check.need = Need::Always;
    }
}
