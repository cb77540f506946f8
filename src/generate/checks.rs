//! The steps from bare tests to checks that hold on any machine.

use std::collections::BTreeSet;
use std::path::Path;

use super::Workshop;
use super::problem::with_classes;
use crate::Result;
use crate::java::source::ClassName;
use crate::runner::Marks;
use crate::search::Problem;
use crate::subject::Subject;
use crate::suite::{self, Rerun, Scenario, TestPrefix};

impl Workshop<'_> {
    /// The inspecting calls need room beyond what the search allowed.
    pub(super) fn steps_with_looks(&self) -> u32 {
        2 * self.job.search.max_steps
    }

    pub(super) fn brief_checker(&mut self, subject: &Subject, problem: &Problem) -> Result<()> {
        let checker = self.checker()?;
        checker.load(subject, false)?;
        checker.define(&problem.catalog)
    }

    /// Scenarios with every check that they could make, so that few are lost once they are chosen.
    /// Needs the checker to have been briefed.
    pub(super) fn candidates(
        &self,
        prefixes: &[TestPrefix],
        problem: &Problem,
    ) -> Result<Vec<Scenario>> {
        let steps = self.steps_with_looks();
        let mut scenarios =
            suite::add_assertions(prefixes, &problem.catalog, &self.searchers, steps)?;
        for place in self.places() {
            scenarios.iter_mut().for_each(|it| it.forget(&place));
        }
        self.stabilise_in_searchers(&mut scenarios, problem)?;
        let needs_checker = |it: &Scenario| {
            Rerun::InFreshWorker.worlds_for(it.marks).0 > 0 || it.marks.has_any(Marks::READ_SETTING)
        };
        if scenarios.iter().any(needs_checker) {
            self.stabilise_in_checker(&mut scenarios, problem)?;
        }
        Ok(scenarios)
    }

    /// Where the classes and the JDK lie is a fact about this machine that no world varies. Gives the
    /// first two names of each such path, as a text or a URL would hold them.
    fn places(&self) -> BTreeSet<String> {
        let paths = self.job.site.class_path.iter().chain([&self.job.jdk.home]);
        let starts = paths.filter_map(|path| {
            let below_top = path
                .ancestors()
                .filter(|it| it.parent().and_then(Path::parent).is_some());
            below_top.last().unwrap_or(path).to_str()
        });
        starts
            .filter(|place| place.len() > 1)
            .flat_map(|place| {
                [
                    place.to_owned(),
                    place.replace('\\', "/").replace(' ', "%20"),
                ]
            })
            .collect()
    }

    fn stabilise_in_searchers(
        &self,
        scenarios: &mut Vec<Scenario>,
        problem: &Problem,
    ) -> Result<()> {
        let (pool, steps) = (&self.searchers, self.steps_with_looks());
        suite::add_restorers(scenarios, &problem.catalog, &problem.hints, pool, steps)?;
        suite::drop_unstable(
            scenarios,
            &problem.catalog,
            (pool, Rerun::InSearchWorker),
            steps,
        )
    }

    fn stabilise_in_checker(&self, scenarios: &mut Vec<Scenario>, problem: &Problem) -> Result<()> {
        let checker = (self.started_checker()?, Rerun::InFreshWorker);
        suite::drop_unstable(
            scenarios,
            &problem.catalog,
            checker,
            self.steps_with_looks(),
        )
    }

    /// The JDK may throw a class that the tests' release does not have. They expect its superclass.
    pub(super) fn expect_only_known(
        &self,
        subject: &Subject,
        scenarios: &mut [Scenario],
    ) -> Result<()> {
        let newest = Subject {
            release: self.job.jdk.version,
            ..subject.clone()
        };
        for thrown in scenarios.iter_mut().filter_map(|it| it.thrown.as_mut()) {
            while thrown.package().starts_with("java") && thrown.nested().next().is_none() {
                let name = &thrown.to_string();
                if subject.release >= newest.release
                    || with_classes(subject, &self.searchers, |it| it.get(name).is_some())?
                {
                    break;
                }
                let parent = with_classes(&newest, &self.searchers, |it| {
                    it.get(name)?
                        .supertypes
                        .first()?
                        .class_name()
                        .map(|it| ClassName::top_level(it))
                })?;
                let Some(parent) = parent else { break };
                *thrown = parent;
            }
        }
        Ok(())
    }

    /// Needs the checker to have been briefed.
    pub(super) fn stabilise(&self, scenarios: &mut Vec<Scenario>, problem: &Problem) -> Result<()> {
        self.stabilise_in_searchers(scenarios, problem)?;
        self.stabilise_in_checker(scenarios, problem)?;
        suite::mark_passing_changes(scenarios, &self.searchers, self.steps_with_looks())
    }
}
