//! If the subject reads a format and a writer of that format stands beside it, runs the writer and
//! keeps its output as sample input.

use smallvec::smallvec;

use crate::Result;
use crate::catalog::{Catalog, Hints, OperationId};
use crate::runner::{Execution, Marks, Mode, Outcome, Runner, Value};
use crate::testcase::{Breeder, Guide, Input, Random, Statement, Test};

const ROUNDS: u64 = 12;
const TESTS_PER_ROUND: u64 = 96;
const SAMPLES_PER_ROUND: usize = 16;

/// Grows call sequences that the writer accepts, a call at a time, and keeps what they wrote.
pub(crate) fn sample_writers(
    catalog: &Catalog,
    hints: &Hints,
    guide: &mut Guide,
    runner: &dyn Runner,
    seed: u64,
    steps: u32,
) -> Result<()> {
    for &writer in &catalog.writers {
        let mut accepted = vec![(Test::default(), 0)];
        for round in 0..ROUNDS {
            let grow = |number| {
                let mut random =
                    Random::new(seed.rotate_left(32) ^ 1, round * TESTS_PER_ROUND + number);
                let drawn = (0..3)
                    .map(|_| &accepted[random.below(accepted.len())])
                    .max_by_key(|(_, written)| *written);
                let (prefix, written) = drawn.unwrap_or(&accepted[0]);
                let test = Breeder::new(catalog, hints, guide, random).exercising(prefix, writer);
                Some((
                    Execution::from(showing_output(catalog, &test, writer)?),
                    (test, *written),
                ))
            };
            let (executions, tests): (Vec<_>, Vec<_>) =
                (0..TESTS_PER_ROUND).filter_map(grow).unzip();
            let traces = runner.run(Mode::observing(steps), &executions)?;
            let limit = guide.samples.len() + SAMPLES_PER_ROUND;
            for ((test, before), trace) in tests.into_iter().zip(traces) {
                let is_sound = trace.outcome == Outcome::Passed
                    && !trace.marks.has_any(Marks::FILES | Marks::IDENTITY);
                let output = trace
                    .observation
                    .as_ref()
                    .and_then(|it| it.finals.last())
                    .filter(|_| is_sound);
                if let Some(Value::Text(output) | Value::Bytes(output)) = output {
                    // Counted in calls that wrote, so that one long value does not win over structure.
                    let is_new =
                        !output.is_empty() && !guide.samples.iter().any(|it| **it == **output);
                    accepted.push((test, before + usize::from(is_new)));
                    if guide.samples.len() < limit {
                        guide.add_sample(output.as_slice().into());
                    }
                }
            }
        }
    }
    Ok(())
}

/// The test, then a flush, then a look into the writer's sink. None if the sink cannot be read.
fn showing_output(catalog: &Catalog, test: &Test, writer: OperationId) -> Option<Test> {
    let position = test
        .statements
        .iter()
        .position(|it| it.operation() == Some(writer))?;
    let sink = test.statements[position].uses().next()?;
    let named = |operations: &[OperationId], name: &str| {
        operations
            .iter()
            .copied()
            .find(|&id| catalog[id].name == name && catalog[id].inputs.len() == 1)
    };
    let sink_type = &catalog[test.statements[sink].ty(catalog)];
    let is_text =
        sink_type.java.is("java.io.StringWriter") || sink_type.java.is("java.lang.StringBuilder");
    let inspector = named(
        &sink_type.inspectors,
        if is_text { "toString" } else { "toByteArray" },
    )?;
    let mut shown = test.clone();
    let flush = named(&catalog[catalog[writer].result].methods, "flush");
    shown
        .statements
        .extend(flush.map(|flush| Statement::Call(flush, smallvec![Input::of(position)])));
    shown
        .statements
        .push(Statement::Call(inspector, smallvec![Input::of(sink)]));
    Some(shown)
}
