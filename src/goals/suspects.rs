//! Tests that ended badly, kept for a closer look after the search.
//!
//! A stack trace costs as much as a test, so the search takes none. It tells failures apart by the
//! call, the exception and the last edge that was new to the test.

use std::collections::BTreeMap;

use super::Individual;
use crate::catalog::Catalog;
use crate::java::types::{Primitive, Type};
use crate::runner::Outcome;
use crate::subject::code::EdgeId;
use crate::testcase::{Input, Literal, Statement, Test};

const MAX_SUSPECTS: usize = 2500;
const PLACES_PER_CRASH: usize = 24;
const PLACES_PER_OTHER: usize = 6;
/// With larger numbers than this, a long run says more about the test than about the subject.
const MODEST: u64 = 100;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Failure {
    Threw { class: u32, has_null: bool },
    RanAway,
    Exited,
}

#[derive(Default)]
pub(crate) struct Suspects {
    by_call: BTreeMap<(usize, Failure), Vec<(EdgeId, Individual)>>,
    count: usize,
}

impl Suspects {
    pub fn add(&mut self, individual: &Individual, catalog: &Catalog) {
        let Individual { test, trace, cost } = individual;
        let Some(call) = test.operation_at(trace.completed) else {
            return;
        };
        let ran = &test.statements[..=trace.completed];
        let failure = match &trace.outcome {
            &Outcome::Threw { class, .. }
                if !ran.iter().any(|it| it.inputs().contains(&Input::Throw)) =>
            {
                Failure::Threw {
                    class,
                    has_null: ran.iter().any(Statement::is_null),
                }
            }
            Outcome::Exhausted if is_modest(&test.prefix(ran.len()), catalog) => Failure::RanAway,
            Outcome::Refused(action) if action.starts_with("exits") => Failure::Exited,
            _ => return,
        };
        let place = trace.taken().next_back().map_or(0, |(edge, _)| edge);
        let room = if trace.crashed() {
            PLACES_PER_CRASH
        } else {
            PLACES_PER_OTHER
        };
        let known = self
            .by_call
            .entry((catalog[call].member, failure))
            .or_default();
        match known.iter().position(|(edge, _)| *edge == place) {
            Some(at) if *cost < known[at].1.cost => known[at].1 = individual.clone(),
            None if known.is_empty() || (known.len() < room && self.count < MAX_SUSPECTS) => {
                self.count += 1;
                known.push((place, individual.clone()));
            }
            _ => {}
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &Individual> {
        self.by_call.values().flatten().map(|(_, it)| it)
    }
}

/// Whether a test has no reason of its own to run for long: no large number, and no stub, whose
/// answers never change.
pub(crate) fn is_modest(test: &Test, catalog: &Catalog) -> bool {
    test.statements.iter().all(|statement| match statement {
        Statement::Literal(ty, Literal::Integer(value)) => {
            value.unsigned_abs() <= MODEST || catalog[*ty].java == Type::Primitive(Primitive::Char)
        }
        Statement::Literal(_, Literal::Float(value)) => {
            !value.is_finite() || value.abs() <= MODEST as f64
        }
        Statement::Literal(..) => true,
        Statement::Call(id, _) => catalog[*id].scripted_methods.is_empty(),
    })
}
