//! A subject for unit tests of the search and the later stages, which runs without a JVM:
//!
//! ```java
//! public static int open(int code) { return code == 471_100 ? 1 : 0; }
//! ```
//!
//! Its one mutant, and its other build, return 2 in place of 1.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use serde_json::json;

use super::{Budget, Problem, Search, Settings};
use crate::catalog::{self, Hints};
use crate::java::types::Primitive;
use crate::project::Index;
use crate::runner::fake::{FakeRunner, IntegerMiss};
use crate::runner::{BuildId, Ending, Execution, Marks, Mode, Observation, Runner, Trace, Value};
use crate::subject::classes::Classes;
use crate::subject::code::{Code, Edge, Goal, GoalKind, Method, Mutant, MutantId};
use crate::subject::{Subject, sample};
use crate::testcase::{Input, Literal, Statement, Test};

pub(crate) const CODE: i64 = 471_100;
/// The number of the goal, the probe and the edge of each branch.
pub(crate) const OPENS: usize = 0;
pub(crate) const STAYS_SHUT: usize = 1;
pub(crate) const MUTANT: MutantId = 1;
pub(crate) const STEPS: u32 = 1000;

pub(crate) const RUNNER: &dyn Runner = &FakeRunner(execute);

fn code() -> Code {
    let edge = |_| Edge {
        method: Some(0),
        parents: Vec::new(),
    };
    let goal = |branch| Goal {
        kind: GoalKind::Branch,
        method: 0,
        line: 1,
        probes: vec![branch],
        edges: vec![branch],
    };
    Code {
        probes: 2,
        methods: vec![Method {
            class: "shop.Gate".into(),
            name: "open".into(),
            descriptor: "(I)I".into(),
            in_subject: true,
            ..Method::default()
        }],
        goals: [OPENS, STAYS_SHUT].map(goal).into(),
        edges: [OPENS, STAYS_SHUT].map(edge).into(),
        ..Code::default()
    }
}

pub(crate) fn mutants() -> Arc<Code> {
    let mutant = Mutant {
        id: MUTANT,
        method: 0,
        line: 1,
        operator: String::new(),
        description: String::new(),
    };
    Arc::new(Code {
        mutants: vec![mutant],
        ..code()
    })
}

pub(crate) fn problem() -> Problem {
    let describe = |name: &str| match name {
        "shop.Gate" => serde_json::from_value(json!({
            "platform": false,
            "access": 0x11,
            "sealed": false,
            "signature": "Ljava/lang/Object;",
            "simple_name": "Gate",
            "members": [{ "access": 9, "name": "open", "descriptor": "(I)I", "signature": "(I)I" }],
        }))
        .ok(),
        _ => sample::describe(name),
    };
    let (index, classes, code) = (Index::default(), Classes::new(&describe, "shop"), code());
    let catalog = catalog::resolve(&Subject::new("shop.Gate", &index), &code, &classes, &index);
    Problem {
        hints: Hints::new(&catalog, &code, &classes),
        catalog: Arc::new(catalog),
        code: Arc::new(code),
    }
}

pub(crate) fn search<'a>(problem: &'a Problem, settings: &'a Settings, limit: u64) -> Search<'a> {
    static INTERRUPTED: AtomicBool = AtomicBool::new(false);
    let budget = Budget::Evaluations(limit);
    Search::new(problem, RUNNER, settings, 1, budget, &INTERRUPTED, &|_| {})
}

/// A test that calls `open` with each of some codes.
pub(crate) fn test(problem: &Problem, codes: &[i64]) -> Arc<Test> {
    let open = problem.catalog.targets[0];
    let int = problem.catalog[open].inputs[0];
    let mut test = Test::default();
    for &code in codes {
        let inputs = [Input::of(test.len())].into_iter().collect();
        test.statements
            .push(Statement::Literal(int, Literal::Integer(code)));
        test.statements.push(Statement::Call(open, inputs));
    }
    Arc::new(test)
}

pub(crate) fn int(value: i64) -> Value {
    Value::Primitive(Primitive::Int, Literal::Integer(value))
}

/// The value of each statement, if the right code gives `opened`.
fn values(test: &Test, opened: i64) -> Vec<i64> {
    let mut values = Vec::new();
    for statement in &test.statements {
        values.push(match (statement.literal(), statement.uses().next()) {
            (Some(&Literal::Integer(value)), _) => value,
            (_, Some(input)) if values[input] == CODE => opened,
            _ => 0,
        });
    }
    values
}

fn observe(values: &[i64]) -> Box<Observation> {
    let finals: Vec<_> = values.iter().copied().map(int).collect();
    Box::new(Observation {
        isolation: Vec::new(),
        results: finals
            .iter()
            .map(|it| (Marks::default(), it.clone()))
            .collect(),
        finals,
        thrown: Vec::new(),
        message: None,
        ending: Ending::Returned,
    })
}

pub(crate) fn execute(mode: &Mode, execution: &Execution) -> Trace {
    let test = &execution.test;
    let seen = values(test, if mode.build == BuildId::Other { 2 } else { 1 });
    let statements = test.statements.iter().enumerate();
    let calls: Vec<_> = statements
        .filter_map(|(at, statement)| Some((at, seen[statement.uses().next()?])))
        .collect();
    let takes = |&edge: &usize| calls.iter().any(|call| (call.1 == CODE) == (edge == OPENS));
    let taken: Vec<_> = [OPENS, STAYS_SHUT].into_iter().filter(takes).collect();
    let nearest = calls.iter().min_by_key(|(_, code)| code.abs_diff(CODE));
    let miss = nearest
        .filter(|_| !taken.contains(&OPENS) && mode.watched.contains(&OPENS))
        .map(|&(statement, code)| IntegerMiss {
            edge: OPENS,
            statement,
            operands: [code, CODE],
        });
    let probes = taken.iter().map(|edge| 1 << edge).sum();
    let mut trace = Trace::with_edges(probes, test.len(), &taken, miss.as_slice());
    trace.observation = mode.observe.then(|| observe(&seen));
    let mutants = execution.mutants.as_deref().unwrap_or_default();
    if taken.contains(&OPENS) && mutants.contains(&MUTANT) {
        trace.add_trial(MUTANT, Some(observe(&values(test, 2))));
    }
    trace
}
