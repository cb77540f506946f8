//! Has the agent read docstring examples, a project's tests and a model's replies as seeds.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde::Deserialize;

use crate::Result;
use crate::catalog::Catalog;
use crate::generate::state::{ClassState, RunContext};
use crate::merge::header;
use crate::project::text::{files_in, read_lenient};
use crate::render::file;
use crate::report::{Seed, SeedOrigin};
use crate::runner::python::{Command, Pool};
use crate::runner::{Execution, Mode, Runner};
use crate::source::Language;
use crate::subject::code::GoalKind;
use crate::testcase::{Input, Literal, Statement, Test};

#[derive(Deserialize)]
struct Case {
    name: String,
    statements: Vec<ReadStatement>,
    left_out: Option<String>,
    integers: Vec<i64>,
    float_bits: Vec<i64>,
    texts: Vec<Vec<u16>>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum ReadStatement {
    Call {
        operation: u32,
        inputs: Vec<Option<usize>>,
    },
    Literal {
        r#type: u32,
        integer: Option<i64>,
        float: Option<f64>,
        text: Option<Vec<u16>>,
    },
}

impl ReadStatement {
    fn linked(&self, catalog: &Catalog) -> Option<Statement> {
        Some(match self {
            Self::Call { operation, inputs } => Statement::Call(
                catalog.operation_id(*operation)?,
                inputs
                    .iter()
                    .map(|it| it.map_or(Input::Default, Input::of))
                    .collect(),
            ),
            Self::Literal {
                r#type,
                integer,
                float,
                text,
            } => {
                let number = integer.map(Literal::Integer).or(float.map(Literal::Float));
                let literal = number.or(text.as_deref().map(|it| Literal::Text(it.into())));
                Statement::Literal(catalog.type_id(*r#type)?, literal.unwrap_or(Literal::Null))
            }
        })
    }
}

/// The examples in the subject's docstrings, then the tests below some paths that mention it.
pub(super) fn read_given(
    paths: &[PathBuf],
    pool: &Pool,
    context: RunContext,
    class: &mut ClassState,
) -> Result<()> {
    read(pool, context, class, None, SeedOrigin::Project)?;
    let name = file::stem(&class.subject);
    for path in paths {
        for file in files_in(path)?
            .iter()
            .filter(|it| Language::of(it) == Some(Language::Python))
        {
            let text = read_lenient(file)?;
            if text.contains(&name) && !header::is_untouched(&text) {
                read(pool, context, class, Some(&text), SeedOrigin::Project)?;
            }
        }
    }
    Ok(())
}

/// Without a source, it reads the subject's docstrings, which the report does not list as seeds.
pub(super) fn read(
    pool: &Pool,
    context: RunContext,
    class: &mut ClassState,
    source: Option<&str>,
    origin: SeedOrigin,
) -> Result<()> {
    let (catalog, code) = (&class.problem.catalog, &class.problem.code);
    for case in pool.query::<Vec<Case>>(&Command::Read { source })? {
        case.integers
            .iter()
            .for_each(|&it| class.seed_values.add_integer(it));
        case.float_bits
            .iter()
            .for_each(|&it| class.seed_values.add_float(f64::from_bits(it as u64)));
        case.texts
            .iter()
            .for_each(|it| class.seed_values.add_text(it));
        let statements = case.statements.iter().map_while(|it| it.linked(catalog));
        let mut test = Test {
            statements: statements.collect(),
        };
        test.prune(catalog);
        let execution = Execution::from(test);
        let trace = pool
            .run(
                Mode::plain(context.settings.max_steps),
                std::slice::from_ref(&execution),
            )?
            .remove(0);
        let is_useful = trace.is_usable() && trace.probes().next().is_some();
        class.seed_tests.extend(is_useful.then_some(execution.test));
        if source.is_some() {
            let is_reached = |&goal: &usize| {
                code.goals[goal].kind == GoalKind::Branch
                    && code.goals[goal].is_covered(|it| trace.has_probe(it))
            };
            let branches: BTreeSet<_> = (0..code.goals.len()).filter(is_reached).collect();
            class.seeded_branches.extend(&branches);
            class.report.seeded_branches = class.seeded_branches.len();
            class.report.seeds.push(Seed {
                name: case.name,
                individuals: is_useful.into(),
                branches: branches.len(),
                left_out: case.left_out,
                origin,
                ..Seed::default()
            });
        }
    }
    Ok(())
}
