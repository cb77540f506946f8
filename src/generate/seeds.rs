//! Reads seeds into a subject's problem: the project's tests, sample values and a model's code.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use super::problem::with_classes;
use super::{Work, Workshop};
use crate::Result;
use crate::catalog::{Catalog, Extension, Hints};
use crate::report::{Seed, SeedOrigin};
use crate::runner::{Execution, Mode, Trace};
use crate::search::Problem;
use crate::seeding::Bearing;
use crate::seeding::java::outline::Outline;
use crate::seeding::java::{self, Case, Lab, Reading};
use crate::source::syntax::Unit;
use crate::subject::code::{Code, GoalKind};
use crate::testcase::Test;

/// The most test methods that are read for one subject, and of those, from other classes' tests.
const MAX_CASES: usize = 1000;
const MAX_FOREIGN_CASES: usize = 150;

impl Workshop<'_> {
    /// Gathers the first individuals and values from every source that the job names.
    pub(super) fn seed(&mut self, work: &mut Work) -> Result<()> {
        let job = self.job;
        work.values = job.seeds.values.clone();
        let related = job.seeds.tests.related(&work.subject.name);
        let units: Vec<_> = related
            .iter()
            .filter_map(|it| Some((Unit::parse(it.text)?, it.bearing)))
            .collect();
        let outline = Outline::new(units.iter().map(|it| &it.0));
        let cases_of = |bearing: Bearing| {
            let classes = (0..outline.classes.len())
                .filter(|&it| units[outline.classes[it].file].1 == bearing);
            classes
                .flat_map(|it| java::cases(&outline, it))
                .collect::<Vec<_>>()
        };
        let foreign = cases_of(Bearing::Mentions)
            .into_iter()
            .take(MAX_FOREIGN_CASES);
        let cases: Vec<_> = cases_of(Bearing::Dedicated)
            .into_iter()
            .chain(foreign)
            .take(MAX_CASES)
            .collect();
        if !cases.is_empty() {
            self.progress
                .phase(&work.subject.name, "reading seed tests");
        }
        units
            .iter()
            .filter(|it| it.1 != Bearing::Helps)
            .for_each(|it| java::harvest(&it.0.text, &mut work.values));
        let named = work
            .values
            .texts
            .iter()
            .filter_map(|it| job.seeds.tests.resource(&String::from_utf16_lossy(it)));
        named
            .collect::<Vec<_>>()
            .iter()
            .for_each(|it| work.values.add_text(it));
        let seeds = self.read(work, &outline, &cases, SeedOrigin::Project)?;
        work.report.seeds.extend(seeds);
        self.seed_from_model(work)
    }

    /// Adds the tests that some methods give to the work, and to its catalog what they call.
    pub(super) fn read(
        &mut self,
        work: &mut Work,
        outline: &Outline,
        cases: &[Case],
        origin: SeedOrigin,
    ) -> Result<Vec<Seed>> {
        if cases.is_empty() {
            return Ok(Vec::new());
        }
        let (job, pool, interrupted) = (self.job, &self.searchers, self.interrupted);
        let Problem {
            catalog,
            code,
            hints,
        } = &work.problem;
        let (readings, problem) = with_classes(&work.subject, pool, |classes| -> Result<_> {
            let extension = Extension::new(
                Catalog::clone(catalog),
                &work.subject,
                code,
                classes,
                &job.index,
            );
            let mut defined = catalog.members.len();
            let mut run = |catalog: &Catalog, test: &Test| {
                pool.observe(catalog, &mut defined, test, job.search.max_steps)
            };
            let resources = |name: &str| job.seeds.tests.resource(name);
            let mut lab = Lab::new(extension, (catalog, hints), job.seed, &mut run);
            lab.resources = &resources;
            let wanted = cases
                .iter()
                .take_while(|_| !interrupted.load(Ordering::Relaxed));
            let readings: Vec<Reading> = wanted
                .map(|&it| lab.read(outline, it))
                .collect::<Result<_>>()?;
            let used: BTreeSet<_> = readings
                .iter()
                .flat_map(|it| &it.tests)
                .flat_map(Test::operations)
                .collect();
            let catalog = Arc::new(lab.extension.finish(used.into_iter()));
            Ok((
                readings,
                Problem {
                    hints: Hints::new(&catalog, code, classes),
                    code: code.clone(),
                    catalog,
                },
            ))
        })??;
        work.problem = problem;
        self.searchers.define(&work.problem.catalog)?;

        let mut seeds = Vec::new();
        for (case, reading) in cases.iter().zip(readings) {
            let executions: Vec<Execution> =
                reading.tests.into_iter().map(Execution::from).collect();
            let traces = self
                .searchers
                .run(Mode::plain(job.search.max_steps), &executions)?;
            let reached: Vec<_> = traces
                .iter()
                .map(|it| branches(&work.problem.code, it))
                .collect();
            work.seeded.extend(reached.iter().flatten());
            work.report.seeded_branches = work.seeded.len();
            let best = reached
                .iter()
                .max_by_key(|it| it.len())
                .cloned()
                .unwrap_or_default();
            let useful = executions
                .into_iter()
                .zip(&traces)
                .filter(|it| it.1.is_usable() && it.1.probes().next().is_some());
            let before = work.tests.len();
            work.tests.extend(useful.map(|it| it.0.test));
            seeds.push(Seed {
                individuals: work.tests.len() - before,
                branches: reached.iter().flatten().collect::<BTreeSet<_>>().len(),
                branch_lines: best
                    .iter()
                    .filter(|_| job.explain)
                    .map(|&it| work.problem.code.goals[it].line)
                    .collect(),
                left_out: reading.flaw,
                disagreements: reading.disagreements,
                ..Seed::new(name_of(outline, case), origin)
            });
        }
        Ok(seeds)
    }
}

pub(super) fn name_of(outline: &Outline, case: &Case) -> String {
    let (class, method) = (
        outline.classes[case.class].name,
        case.method.map_or("statements", |it| it.name()),
    );
    if class.is_empty() {
        method.into()
    } else {
        format!("{class}.{method}")
    }
}

fn branches(code: &Code, trace: &Trace) -> Vec<usize> {
    let is_reached = |&goal: &usize| {
        let goal = &code.goals[goal];
        goal.kind == GoalKind::Branch
            && trace.is_usable()
            && goal.is_covered(|it| trace.has_probe(it))
    };
    (0..code.goals.len()).filter(is_reached).collect()
}
