//! The main job, from a class path to written suites: the stages, in order.

mod adversary;
mod blind_spots;
mod blockers;
mod calls;
mod checks;
mod class;
mod compare;
mod consult;
mod coverage;
mod earlier;
mod finish;
mod itemise;
mod launch;
mod order;
mod orphans;
mod problem;
pub(crate) mod proposal;
mod quoted;
mod regressions;
mod run;
mod schedule;
mod scope;
mod seeds;
mod store;
mod together;
mod writing;

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Instant;

pub(crate) use itemise::Items;
pub(crate) use launch::Role;
#[cfg(feature = "bench")]
pub(crate) use problem::prepare;
pub(crate) use run::{Run, check_environment};
pub(crate) use schedule::expected_time;

use crate::catalog::Constants;
use crate::llm::Model;
use crate::merge::Quotation;
use crate::plan::{Job, Merge, NewBuild, Output, Task};
use crate::render::{Draft, Style};
use crate::report::ClassReport;
use crate::runner::Pool;
use crate::search::{Budget, Problem, Search};
use crate::subject::Subject;
use crate::subject::code::Code;
use crate::suite::{Scenario, Survival};
use crate::testcase::Test;
use crate::{Error, Result};

/// Times one stage after another.
struct Laps(Instant);

impl Laps {
    fn start() -> Self {
        Self(Instant::now())
    }

    fn next(&mut self) -> f64 {
        std::mem::replace(self, Self::start())
            .0
            .elapsed()
            .as_secs_f64()
    }
}

/// Told what is going on, for a person to watch.
pub(crate) trait Progress {
    fn phase(&self, class: &str, phase: &str);
    fn searching(&self, search: &Search, budget: Budget);
    fn finished(&self, report: &ClassReport);
}

/// The workers that take one class after another.
struct Workshop<'a> {
    job: &'a Job,
    searchers: Pool,
    /// A second JVM, with other identity hashes and defaults, that also runs the final check.
    checker: Option<Pool>,
    model: Option<Model<'a>>,
    /// For the class in hand.
    style: Style,
    interrupted: &'a AtomicBool,
    progress: &'a dyn Progress,
}

/// A class on its way through the stages.
struct Work<'r> {
    subject: Subject,
    problem: Problem,
    report: &'r mut ClassReport,
    /// Seeds that the search has yet to run.
    tests: Vec<Arc<Test>>,
    values: Constants,
    talk: Option<consult::Talk>,
    /// The branches that seeds have reached.
    seeded: BTreeSet<usize>,
    /// A model's tests that compile as they stand, each with its position among the report's seeds.
    quotations: Vec<(Quotation, Vec<usize>)>,
    foes: Vec<adversary::Foe>,
}

impl<'r> Work<'r> {
    fn new(subject: Subject, problem: Problem, report: &'r mut ClassReport) -> Self {
        Self {
            subject,
            problem,
            report,
            tests: Vec::new(),
            values: Constants::default(),
            talk: None,
            seeded: BTreeSet::new(),
            quotations: Vec::new(),
            foes: Vec::new(),
        }
    }
}

/// A class whose suite awaits the final check.
struct Pending {
    draft: Draft,
    quotations: Vec<Quotation>,
    reasons: coverage::Reasons,
    /// The mutants, how far the suite gets with each, and how many runs the search made on them.
    mutants: Option<(Arc<Code>, Vec<Survival>, u64)>,
    /// Whether each test was tried on the mutants that only another is known to kill.
    are_sole_kills_known: bool,
}

impl Workshop<'_> {
    fn checker(&mut self) -> Result<&mut Pool> {
        let checker = match self.checker.take() {
            Some(checker) => checker,
            None => Pool::start(&Role::Check.launch_for(self.job)?, 1)?,
        };
        Ok(self.checker.insert(checker))
    }

    fn started_checker(&self) -> Result<&Pool> {
        self.checker
            .as_ref()
            .ok_or_else(|| Error::Failed("the second JVM was never started".into()))
    }

    fn search<'a>(
        &'a self,
        problem: &'a Problem,
        budget: Budget,
        on_batch: &'a dyn Fn(&Search),
    ) -> Search<'a> {
        Search::new(
            problem,
            &self.searchers,
            &self.job.search,
            self.job.seed,
            budget,
            self.interrupted,
            on_batch,
        )
    }

    fn draft_of(&self, subject: Subject, problem: Problem, scenarios: Vec<Scenario>) -> Draft {
        let neighbours = self.job.index.in_package(&subject.test_package).into_iter();
        let neighbours = neighbours
            .filter_map(|name| name.rsplit('.').next().map(String::from))
            .collect();
        Draft::new(subject, problem, scenarios, self.style.clone(), neighbours)
    }
}
