//! Likely bugs that the search found: grouped by cause, ranked, and each with a reproducer.

mod classify;
mod contracts;
mod crashes;
mod doubts;
mod jvm;
mod python;
mod runaways;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub(crate) use contracts::broken_contracts;
pub(crate) use crashes::{crashes, label};
pub(crate) use doubts::weigh;
pub(crate) use runaways::runaways;

use crate::goals::Individual;
use crate::java::names::simple_name;
use crate::runner::{Diagnosis, Frame, Trace};
use crate::suite::{Limits, Scenario};
use crate::testcase::Test;

const SHRINKING: Limits = Limits {
    edits_per_test: 300,
    effort: 8_000_000,
};

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, clap::ValueEnum,
)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Severity {
    /// A crash from passing null
    Info,
    /// It takes a stub, an unfilled object or a member that is not public, or a number is malformed
    Low,
    /// A crash on some input, an exit, or a failure that may come from misuse
    Medium,
    /// Ordinary use fails, on the original classes too
    High,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Category {
    Hang,
    Recursion,
    Assertion,
    Contract,
    NullDereference,
    Bounds,
    Arithmetic,
    Cast,
    Iteration,
    Exit,
    Conversion,
    Exception,
    Name,
}

/// What becomes of a test that ends in a crash.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub(crate) enum BugTests {
    /// It is left out
    #[default]
    Omitted,
    /// It expects the crash, under a comment
    Labelled,
    /// It expects no crash, and is disabled
    Disabled,
}

/// What went wrong, and where.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Cause {
    pub kind: Category,
    pub place: Frame,
    /// The law that is broken, if one is.
    pub law: &'static str,
}

pub(crate) struct Finding {
    pub cause: Cause,
    pub severity: Severity,
    pub diagnosis: Diagnosis,
    /// Of the reproducer.
    trace: Arc<Trace>,
    /// A test that fails, or never ends, until the bug is fixed.
    pub reproducer: Scenario,
}

impl Finding {
    fn new(individual: &Individual, failure: Failure) -> Self {
        Self {
            cause: failure.cause,
            severity: failure.severity,
            diagnosis: individual
                .trace
                .diagnosis
                .as_deref()
                .cloned()
                .unwrap_or_default(),
            trace: individual.trace.clone(),
            reproducer: Scenario::new(Test::clone(&individual.test)),
        }
    }

    /// What findings share if one fix would mend them all: where their null comes from, or else
    /// their method.
    fn root(&self) -> (Category, &'static str, String) {
        let Cause { kind, place, law } = &self.cause;
        let origin = match self.diagnosis.null_source_name.as_str() {
            "" => format!("{}#{}", place.class, place.method),
            name => name.to_owned(),
        };
        (*kind, law, origin)
    }

    /// A word that the message of the failing reproducer must hold.
    pub fn symptom(&self) -> &str {
        match self.cause.kind {
            Category::Hang => "OutOfMemoryError",
            Category::Recursion if self.cause.place.file.ends_with(".py") => "RecursionError",
            Category::Recursion => "StackOverflowError",
            _ if self.diagnosis.exception.is_empty() => "Assertion",
            _ => &self.diagnosis.exception,
        }
    }
}

/// What one failing test shows. Shrinking the test must keep it.
#[derive(Clone)]
struct Failure {
    cause: Cause,
    severity: Severity,
    broken_law: Option<contracts::Law>,
}

impl Failure {
    fn new(cause: Cause, severity: Severity) -> Self {
        Self {
            cause,
            severity,
            broken_law: None,
        }
    }
}

impl Cause {
    /// In plain words. Names come from class files, so only the harmless characters are kept.
    pub fn describe(&self) -> String {
        let what = match self.kind {
            Category::Hang => "endless loop",
            Category::Recursion => "endless recursion",
            Category::Assertion => "failed assertion",
            Category::Contract => self.law,
            Category::NullDereference => "null dereference",
            Category::Bounds => "index or size out of bounds",
            Category::Arithmetic => "arithmetic error",
            Category::Cast => "failed cast",
            Category::Iteration => "faulty iteration",
            Category::Exit => "exit from the process",
            Category::Conversion => "unchecked number format",
            Category::Exception => "undeclared exception",
            Category::Name => "name without a value",
        };
        let mut class = simple_name(&self.place.class).to_owned();
        if self.place.file.ends_with(".py") {
            class = class.replace('$', ".");
        }
        let mut place = match self.place.method.as_str() {
            "<init>" => format!("new {class}"),
            method => format!("{class}.{method}"),
        };
        place.retain(|it| it.is_alphanumeric() || "._$ ".contains(it));
        format!("{what} in {place}")
    }
}

/// Keeps one finding of each root cause: the most severe, and the simplest among those.
pub(crate) fn merge(findings: &mut Vec<Finding>) {
    findings.sort_by_key(|it| (std::cmp::Reverse(it.severity), it.reproducer.test.len()));
    let mut roots = BTreeSet::new();
    findings.retain(|it| roots.insert(it.root()));
}

/// The most severe first, and in the order of the source among equals.
pub(crate) fn rank(findings: &mut [Finding]) {
    findings.sort_by_cached_key(|it| (std::cmp::Reverse(it.severity), it.cause.clone()));
}

/// For each cause, its most severe failure, and the simplest test among those.
fn group(failures: impl IntoIterator<Item = (Individual, Failure)>) -> Vec<(Individual, Failure)> {
    let mut groups: BTreeMap<Cause, (Individual, Failure)> = BTreeMap::new();
    for (test, failure) in failures {
        let is_better = groups.get(&failure.cause).is_none_or(|(old_test, old)| {
            (old.severity, test.cost) < (failure.severity, old_test.cost)
        });
        if is_better {
            groups.insert(failure.cause.clone(), (test, failure));
        }
    }
    groups.into_values().collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::runner::Marks;

    fn failure(kind: Category, severity: Severity, cost: u32) -> (Individual, Failure) {
        let test = Individual {
            test: Default::default(),
            trace: Trace::passed(0, 0, Marks::default()).into(),
            cost,
        };
        let cause = Cause {
            kind,
            place: Frame::default(),
            law: "",
        };
        (test, Failure::new(cause, severity))
    }

    #[test]
    fn a_cause_keeps_the_simplest_of_its_most_severe_failures() {
        let groups = group([
            failure(Category::Bounds, Severity::Low, 1),
            failure(Category::Bounds, Severity::Medium, 9),
            failure(Category::Bounds, Severity::Medium, 5),
            failure(Category::Cast, Severity::Low, 7),
        ]);

        let costs: Vec<_> = groups.iter().map(|(test, _)| test.cost).collect();
        assert_eq!(costs, [5, 7]);
    }
}
