//! Builds the search's problem for a module. Where no annotation says what a function returns, a
//! few calls of it show that.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::Result;
use crate::catalog::OperationId;
use crate::catalog::python::{Description, SeenResult, hints};
use crate::plan::Job;
use crate::runner::python::{Command, Pool};
use crate::runner::{Execution, Mode, Outcome, Runner, Value};
use crate::search::{Problem, allowance};
use crate::subject::Subject;
use crate::subject::code::Code;
use crate::testcase::{Breeder, Guide, Random, Techniques, sample_match, units};

/// What one round learns brings new operations, such as those of a class that a function returns.
const ROUNDS: usize = 2;
const CALLS_PER_TARGET: usize = 16;
const MAX_ENDLESS_CALLS: usize = 2;
const MAX_CALLS: usize = 1200;
const MATCHES_PER_PATTERN: usize = 8;

pub(super) fn prepare(subject: &Subject, pool: &mut Pool, job: &Job) -> Result<Problem> {
    let style = job.module.style.pytest.as_ref();
    let avoids_private = style.is_some_and(|it| it.avoids_private);
    let mut code = pool.load(&subject.name)?;
    add_matches(&mut code);
    let (code, mut results) = (Arc::new(code), BTreeMap::new());
    let mut round = 0;
    loop {
        let description: Description = pool.query(&Command::Describe {
            results: &results,
            avoids_private,
        })?;
        let keys = description.keys();
        let catalog = Arc::new(description.link());
        pool.define(&catalog)?;
        let problem = Problem {
            hints: hints(&catalog, &code),
            catalog,
            code: code.clone(),
        };
        let known = results.len();
        if round < ROUNDS {
            for (operation, seen) in usual_results(&problem, pool, job.seed)? {
                results.entry(keys[operation].clone()).or_insert(seen);
            }
        }
        if results.len() == known {
            return Ok(problem);
        }
        round += 1;
    }
}

/// Adds to a function's texts some that its regular expressions match.
fn add_matches(code: &mut Code) {
    let mut random = Random::new(0, 0);
    for method in &mut code.methods {
        let patterns = method
            .patterns
            .iter()
            .flat_map(|it| [it; MATCHES_PER_PATTERN]);
        let matches: Vec<_> = patterns
            .filter_map(|it| sample_match(it, &mut random))
            .collect();
        method.texts.extend(matches.iter().map(|it| units(it)));
    }
}

/// For each operation of an unknown result, the class that it gave most often.
fn usual_results(problem: &Problem, pool: &Pool, seed: u64) -> Result<BTreeMap<usize, SeenResult>> {
    let Problem { catalog, hints, .. } = problem;
    let guide = Guide::new(catalog, Techniques::default());
    let is_open = |id: OperationId| {
        ["builtins.unknown", "builtins.list"]
            .iter()
            .any(|it| catalog[catalog[id].result].java.is(it))
    };
    let open = catalog.targets.iter().copied().filter(|&id| is_open(id));
    // Each has the number of its calls that did not end.
    let mut targets: Vec<_> = open.map(|id| (id, 0)).collect();
    let mut runs = Vec::new();
    while !targets.is_empty() && runs.len() < MAX_CALLS.min(CALLS_PER_TARGET * targets.len()) {
        let test = |(at, &(target, _))| {
            let random = Random::new(!seed, (runs.len() + at) as u64);
            Execution::limited(
                Breeder::new(catalog, hints, &guide, random).calling(&[], target),
                allowance(0),
            )
        };
        let executions: Vec<_> = targets.iter().enumerate().map(test).collect();
        let traces = pool.run(Mode::observing(allowance(0)), &executions)?;
        for (target, trace) in targets.iter_mut().zip(&traces) {
            target.1 += usize::from(matches!(trace.outcome, Outcome::Exhausted | Outcome::Lost));
        }
        targets.retain(|it| it.1 < MAX_ENDLESS_CALLS);
        runs.extend(executions.into_iter().zip(traces));
    }
    let mut counts: BTreeMap<_, BTreeMap<_, usize>> = BTreeMap::new();
    for (execution, trace) in &runs {
        let results = trace.observation.iter().flat_map(|it| &it.results);
        for (statement, (_, value)) in execution.test.statements.iter().zip(results) {
            if let Some((id, class)) = statement
                .operation()
                .filter(|&id| is_open(id))
                .zip(class_of(value))
            {
                *counts
                    .entry(id.index())
                    .or_default()
                    .entry(class)
                    .or_default() += 1;
            }
        }
    }
    let usual = |(operation, counts): (usize, BTreeMap<_, usize>)| {
        Some((operation, counts.into_iter().max_by_key(|it| it.1)?.0))
    };
    Ok(counts.into_iter().filter_map(usual).collect())
}

/// None for a value that a test can state whole, and so needs no type for.
fn class_of(value: &Value) -> Option<SeenResult> {
    let (class, is_list) = match (value, value.elements()) {
        (Value::Object(class), _) => (class, false),
        (Value::Composite(head, _), _) if head.0.package() != "builtins" => (&head.0, false),
        (Value::List(..), [Value::Object(class), ..]) => (class, true),
        _ => return None,
    };
    Some(SeenResult {
        module: class.package().into(),
        path: class.path().into(),
        is_list,
    })
}
