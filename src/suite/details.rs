//! Records a scenario's `Details` from a run, and forgets those that other runs do not repeat.

use super::Details;
use crate::catalog::{Catalog, OperationKind};
use crate::goals::tainted;
use crate::runner::{Observation, Value};
use crate::testcase::Test;

impl Details {
    pub(super) fn of(test: &Test, seen: &Observation, catalog: &Catalog) -> Self {
        let is_shaky = tainted(test, seen).contains(&true);
        let mut details = Self {
            message: seen.message.clone().filter(|_| !is_shaky),
            isolation: seen.isolation.clone(),
            ..Self::default()
        };
        for (at, statement) in test.statements.iter().enumerate().take(seen.completed()) {
            let is_written_out = statement
                .operation()
                .is_some_and(|id| matches!(catalog[id].kind, OperationKind::Recipe(_)))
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
            .flat_map(|it| it.calls.iter_mut().flatten());
        arguments
            .filter(|it| is_shaky && it.is_argument() && !matches!(it, Value::Same(_)))
            .for_each(|it| *it = Value::Unknown);
        details
    }

    /// Forgets what other runs of the test did not show too.
    pub(super) fn keep_common(&mut self, runs: &[&Observation], may_use_ends: bool) {
        // An inspecting call, or another world, may call for more.
        for needed in runs.iter().flat_map(|run| &run.isolation) {
            if !self.isolation.iter().any(|it| it.is_like(needed)) {
                self.isolation.push(needed.clone());
            }
        }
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
                let others = other.iter().flat_map(|it| &it.calls);
                let rows = own.calls.iter_mut().zip(others).enumerate();
                let pairs = rows.flat_map(|(call, (own, other))| {
                    own.iter_mut()
                        .zip(other)
                        .enumerate()
                        .map(move |(position, pair)| (call, position, pair))
                });
                for (call, position, (own, other)) in pairs {
                    let is_kept = match (&mut *own, other) {
                        (own, _) if own == other => true,
                        // An inspecting call may give the very object, which is no difference.
                        (Value::Object(_), Value::Same(_)) => true,
                        (Value::Text(text), Value::Text(variant)) => {
                            let variation =
                                self.variations.entry([statement, method, call, position]);
                            variation.or_default().admit(text, variant, may_use_ends)
                        }
                        (Value::Array(count, elements), Value::Array(others_count, others))
                            if count == others_count =>
                        {
                            let pairs = elements.iter_mut().zip(others);
                            pairs
                                .filter(|it| it.0 != it.1)
                                .for_each(|it| *it.0 = Value::Unknown);
                            true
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
