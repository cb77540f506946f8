//! Finds the handlers that our requests do not reach, so that tests can call those directly.

use smallvec::smallvec;

use crate::Result;
use crate::catalog::{Catalog, OperationId};
use crate::runner::{Aspect, Execution, Mode, Outcome, Runner, Trace, Value};
use crate::search::Problem;
use crate::testcase::{Input, Literal, Statement, Test};

const STEPS: u32 = 100_000;
/// Code that runs before a handler may answer so for lack of a stub, which the search can supply.
const DENIALS: [i64; 3] = [401, 403, 404];

/// The name and the descriptor of each handler whose usual request Spring turns away. That happens
/// where it needs one of the application's converters, or has a constraint that we cannot meet.
pub(super) fn unreached(problem: &Problem, runner: &dyn Runner) -> Result<Vec<String>> {
    let Problem { catalog, code, .. } = problem;
    let Some(injection) = catalog
        .injection()
        .filter(|&id| catalog[id].required() == 0)
    else {
        return Ok(Vec::new());
    };
    let requests = catalog
        .targets
        .iter()
        .filter_map(|&id| Some((id, catalog[id].request.as_ref()?)));
    let requests: Vec<_> = requests.collect();
    if requests.is_empty() {
        return Ok(Vec::new());
    }
    let executions = requests
        .iter()
        .map(|it| usual_test(catalog, injection, it.0).into());
    let traces = runner.run(
        Mode::observing(STEPS),
        &executions.collect::<Vec<Execution>>(),
    )?;
    let is_entered = |handler: &str, trace: &Trace| {
        code.goals.iter().any(|goal| {
            let method = &code.methods[goal.method];
            handler.strip_prefix(&method.name) == Some(&method.descriptor)
                && goal.is_covered(|probe| trace.has_probe(probe))
        })
    };
    let unreached = requests
        .iter()
        .zip(&traces)
        .filter(|((_, request), trace)| {
            // An exception is Spring's own if none of the controller's code ran, as for a missing session.
            let mut preparation = code.controller.iter().flat_map(|it| &it.preparation);
            let is_springs = trace.threw()
                && !preparation.any(|it| is_entered(&format!("{}{}", it.1, it.2), trace));
            (is_springs || is_turned_away(trace)) && !is_entered(&request.handler, trace)
        });
    Ok(unreached
        .map(|((_, request), _)| request.handler.clone())
        .collect())
}

fn usual_test(catalog: &Catalog, injection: OperationId, request: OperationId) -> Test {
    let bare =
        |id: OperationId| Statement::Call(id, smallvec![Input::Default; catalog[id].inputs.len()]);
    let mut statements = vec![bare(injection), bare(request)];
    statements[1].set_input(0, Input::of(0));
    Test { statements }
}

fn is_turned_away(trace: &Trace) -> bool {
    let result = trace.observation.as_ref().and_then(|it| it.results.last());
    match result {
        Some((_, Value::Response(facts))) => facts.iter().any(|fact| match fact.value {
            Value::Primitive(_, Literal::Integer(status)) if fact.aspect == Aspect::Status => {
                status >= 400 && !DENIALS.contains(&status)
            }
            _ => false,
        }),
        _ => matches!(trace.outcome, Outcome::Invalid | Outcome::Unlinked(_)),
    }
}
