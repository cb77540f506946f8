//! Reads seeds into a subject's problem: the project's tests, and a model's code.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use super::problem::with_classes;
use crate::Result;
use crate::catalog::{Catalog, Extension, Hints};
use crate::generate::state::{ClassState, RunContext};
use crate::plan::Job;
use crate::report::{Seed, SeedOrigin};
use crate::runner::jvm::Pool;
use crate::runner::{Execution, Mode, Runner, Trace};
use crate::search::Problem;
use crate::seeding::Relevance;
use crate::seeding::java::outline::Outline;
use crate::seeding::java::{self, Case, Reader, Reading};
use crate::source::syntax::SourceFile;
use crate::subject::code::{Code, GoalKind};
use crate::testcase::Test;

/// The most test methods that are read for one subject, and of those, from other classes' tests.
const MAX_CASES: usize = 1000;
const MAX_FOREIGN_CASES: usize = 150;

/// Reads the tests that the user has given, and the values in them.
pub(super) fn read_given(
    job: &Job,
    context: RunContext,
    pool: &mut Pool,
    class: &mut ClassState,
) -> Result<()> {
    let related = job.seeds.tests.related(&class.subject.name);
    let (files, relevance): (Vec<_>, Vec<_>) = related
        .iter()
        .filter_map(|it| Some((SourceFile::parse(it.text)?, it.relevance)))
        .unzip();
    let outline = Outline::new(&files);
    let cases_of = |wanted: Relevance| -> Vec<_> {
        (0..outline.classes.len())
            .filter(|&it| relevance[outline.classes[it].file] == wanted)
            .flat_map(|it| java::cases(&outline, it))
            .collect()
    };
    let mut cases = cases_of(Relevance::Dedicated);
    cases.extend(
        cases_of(Relevance::Mentions)
            .into_iter()
            .take(MAX_FOREIGN_CASES),
    );
    cases.truncate(MAX_CASES);
    if !cases.is_empty() {
        context
            .progress
            .phase(&class.subject.name, "reading seed tests");
    }
    let values = &mut class.seed_values;
    for (file, &relevance) in files.iter().zip(&relevance) {
        if relevance != Relevance::Helper {
            java::harvest(&file.text, values);
        }
    }
    // The content of a resource that a test names is a value too.
    let names = values.texts.iter().map(|it| String::from_utf16_lossy(it));
    let resources: Vec<_> = names
        .filter_map(|it| job.seeds.tests.resource(&it))
        .collect();
    resources.iter().for_each(|it| values.add_text(it));
    let seeds = read(
        job,
        context,
        pool,
        class,
        &outline,
        &cases,
        SeedOrigin::Project,
    )?;
    class.report.seeds.extend(seeds);
    Ok(())
}

/// Turns test methods into seeds, and adds the members that they call to the catalog. Gives the
/// report of each method.
pub(super) fn read(
    job: &Job,
    context: RunContext,
    pool: &mut Pool,
    class: &mut ClassState,
    outline: &Outline,
    cases: &[Case],
    origin: SeedOrigin,
) -> Result<Vec<Seed>> {
    if cases.is_empty() {
        return Ok(Vec::new());
    }

    let Problem {
        catalog,
        code,
        hints,
    } = &class.problem;
    let (readings, problem) = with_classes(&class.subject, pool, |classes| -> Result<_> {
        let extension = Extension::new(
            Catalog::clone(catalog),
            &class.subject,
            code,
            classes,
            &job.index,
        );
        let mut defined = catalog.members.len();
        let mut run = |catalog: &Catalog, test: &Test| {
            pool.observe(catalog, &mut defined, test, job.search.max_steps)
        };
        let resources = |name: &str| job.seeds.tests.resource(name);
        let mut reader = Reader::new(extension, (catalog, hints), job.seed, &mut run);
        reader.resources = &resources;
        let wanted = cases
            .iter()
            .take_while(|_| !context.interrupted.load(Ordering::Relaxed));
        let readings: Vec<Reading> = wanted
            .map(|&it| reader.read(outline, it))
            .collect::<Result<_>>()?;
        let used: BTreeSet<_> = readings
            .iter()
            .flat_map(|it| &it.tests)
            .flat_map(Test::operations)
            .collect();
        let catalog = Arc::new(reader.extension.finish(used.into_iter()));
        Ok((
            readings,
            Problem {
                hints: Hints::new(&catalog, code, classes),
                code: code.clone(),
                catalog,
            },
        ))
    })??;
    class.problem = problem;
    pool.define(&class.problem.catalog)?;

    let mut seeds = Vec::new();
    for (case, reading) in cases.iter().zip(readings) {
        let executions: Vec<Execution> = reading.tests.into_iter().map(Execution::from).collect();
        let traces = pool.run(Mode::plain(job.search.max_steps), &executions)?;
        let reached: Vec<_> = traces
            .iter()
            .map(|it| branches_reached(&class.problem.code, it))
            .collect();
        class.seeded_branches.extend(reached.iter().flatten());
        class.report.seeded_branches = class.seeded_branches.len();
        let best = reached
            .iter()
            .max_by_key(|it| it.len())
            .cloned()
            .unwrap_or_default();
        let useful = executions
            .into_iter()
            .zip(&traces)
            .filter(|it| it.1.is_usable() && it.1.probes().next().is_some());
        let before = class.seed_tests.len();
        class.seed_tests.extend(useful.map(|it| it.0.test));
        seeds.push(Seed {
            individuals: class.seed_tests.len() - before,
            branches: reached.iter().flatten().collect::<BTreeSet<_>>().len(),
            branch_lines: best
                .iter()
                .filter(|_| job.explain)
                .map(|&it| class.problem.code.goals[it].line)
                .collect(),
            left_out: reading.flaw,
            disagreements: reading.disagreements,
            name: name_of(outline, case),
            origin,
            ..Seed::default()
        });
    }
    Ok(seeds)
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

fn branches_reached(code: &Code, trace: &Trace) -> Vec<usize> {
    let is_reached = |&goal: &usize| {
        let goal = &code.goals[goal];
        goal.kind == GoalKind::Branch
            && trace.is_usable()
            && goal.is_covered(|it| trace.has_probe(it))
    };
    (0..code.goals.len()).filter(is_reached).collect()
}
