//! The tests of a model that cannot be read as statements. They are compiled as they stand, and
//! kept in a file of their own if they add to the suite.

use std::collections::BTreeSet;

use crate::Result;
use crate::check::jvm::model::{compile_model_suite, first_failing, run_each_alone};
use crate::generate::model::CompiledMutant;
use crate::generate::state::ClassState;
use crate::llm::verbatim;
use crate::merge::ModelSuite;
use crate::render::Framework;
use crate::report::{MutantStatus, Seed};
use crate::runner::jvm::Pool;
use crate::seeding::java::Case;
use crate::seeding::java::outline::Outline;
use crate::subject::code::GoalKind;

pub(super) struct SourceTests {
    framework: Framework,
    /// There is no search, so every test of the model is taken as source.
    is_model_alone: bool,
    /// Suites that compile, each with the positions of its tests among the report's seeds.
    suites: Vec<(ModelSuite, Vec<usize>)>,
}

impl SourceTests {
    pub fn new(framework: Framework, is_model_alone: bool) -> Self {
        Self {
            framework,
            is_model_alone,
            suites: Vec::new(),
        }
    }

    /// Forgets the tests of the class before.
    pub fn begin(&mut self, framework: Framework) {
        self.framework = framework;
        self.suites.clear();
    }

    /// Compiles the cases that were not read whole, and gives the compiler's errors. `seeds` has an
    /// entry for each case, and is about to be appended to the report's.
    pub fn set_aside(
        &mut self,
        pool: &Pool,
        class: &ClassState,
        outline: &Outline,
        cases: &[Case],
        seeds: &mut [Seed],
    ) -> Result<Vec<String>> {
        let mut allowed = Vec::new();
        for (seed, &case) in seeds.iter_mut().zip(cases) {
            if seed.left_out.is_some() || self.is_model_alone {
                seed.as_source =
                    verbatim::obstacle(outline, case).map(|it| format!("not kept: {it}"));
                allowed.extend(seed.as_source.is_none().then_some(case));
            }
        }
        let mut errors = Vec::new();
        for group in allowed.chunk_by(|left, right| left.owner == right.owner) {
            let Some(mut suite) =
                verbatim::model_suite(outline, group, &class.subject, self.framework)
            else {
                continue;
            };
            let found = compile_model_suite(pool, &mut suite)?;
            // An error that cost no test, such as an unused import, is not worth a request.
            if suite.tests.len() < group.len() {
                errors.extend(found);
            }
            let position = |name: &str| {
                cases.iter().position(|case| {
                    case.owner == group[0].owner && case.method.is_some_and(|it| it.name() == name)
                })
            };
            let compiled: Vec<_> = suite
                .tests
                .iter()
                .filter_map(|(name, _)| position(name))
                .collect();
            for at in group.iter().filter_map(|it| position(it.method?.name())) {
                seeds[at].as_source =
                    (!compiled.contains(&at)).then(|| "not kept: it does not compile".into());
            }
            let first = class.report.seeds.len();
            self.suites
                .push((suite, compiled.iter().map(|at| first + at).collect()));
        }
        Ok(errors)
    }

    /// A test must pass in the sandbox. Unless the model works alone, it must also cover a branch
    /// beyond `covered`, or kill one of the model's mutants that nothing else does.
    pub fn choose(
        &mut self,
        pool: &Pool,
        class: &mut ClassState,
        mutants: &[CompiledMutant],
        mut covered: BTreeSet<usize>,
    ) -> Result<Vec<ModelSuite>> {
        let (code, report) = (&class.problem.code, &mut *class.report);
        let (mut chosen, mut seen_sources) = (Vec::new(), BTreeSet::new());
        for (mut suite, seeds) in std::mem::take(&mut self.suites) {
            let results = run_each_alone(pool, &suite)?;
            let mut passing = Vec::new();
            for ((test, seed), result) in std::mem::take(&mut suite.tests)
                .into_iter()
                .zip(seeds)
                .zip(results)
            {
                match result {
                    Ok(probes) => {
                        suite.tests.push(test);
                        passing.push((seed, probes));
                    }
                    Err(why) => report.seeds[seed].as_source = Some(format!("not kept: {why}")),
                }
            }
            let mut killers = BTreeSet::new();
            for mutant in mutants {
                if mutant.entry(report).status == MutantStatus::Survived
                    && let Some(killer) = first_failing(pool, &suite, &mutant.paths)?
                {
                    killers.insert(killer);
                    mutant.set_status(report, MutantStatus::KilledByModel);
                }
            }
            let tests = std::mem::take(&mut suite.tests).into_iter().zip(passing);
            for (number, (test, (seed, probes))) in tests.enumerate() {
                let mut adds_branch = false;
                for (id, goal) in code.goals.iter().enumerate() {
                    if goal.kind == GoalKind::Branch && goal.is_covered(|it| probes.contains(&it)) {
                        adds_branch |= covered.insert(id);
                    }
                }
                let is_new = seen_sources.insert(test.1.clone());
                let is_kept = adds_branch
                    || killers.contains(&number)
                    || (self.is_model_alone && is_new && !probes.is_empty());
                let verdict = if is_kept {
                    "kept"
                } else {
                    "not kept: it adds no branch and no kill"
                };
                report.seeds[seed].as_source = Some(verdict.into());
                suite.tests.extend(is_kept.then_some(test));
            }
            chosen.extend((!suite.tests.is_empty()).then_some(suite));
        }
        Ok(chosen)
    }
}
