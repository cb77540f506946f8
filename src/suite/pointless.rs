//! Drops the tests that a reviewer would find pointless, unless a branch needs them.

use super::assertions::is_blank;
use super::focus::is_accessor;
use super::{Assertion, Need, Scenario};
use crate::Result;
use crate::catalog::{Catalog, Operation, OperationKind, Role, TypeId};
use crate::runner::{Mode, Runner, Value};
use crate::search::Problem;
use crate::subject::code::{Goal, GoalKind, MethodId};
use crate::subject::lombok::NULL_MESSAGE;

const MAX_STUB_METHODS: usize = 20;

/// Whether a test only exercises an accessor, generated code or another class, or checks nothing that its call is
/// for. `others` are the suite's other tests.
pub(crate) fn is_pointless(scenario: &Scenario, others: &[Scenario], problem: &Problem) -> bool {
    let focus = |it: &Scenario| it.test.operation_at(it.focus);
    let Some(call) = focus(scenario).map(|id| &problem.catalog[id]) else {
        return true;
    };
    let is_main = |it: &&Assertion| it.need == Need::Always && it.is_about(scenario.focus);
    let mut main = scenario.checks.iter().filter(is_main);
    let constructs = matches!(
        call.kind,
        OperationKind::Constructor | OperationKind::DataObject(_) | OperationKind::Injection(_)
    );
    let mut own = problem.code.methods.iter().filter(|it| it.in_subject);
    // Such a class is passed over unless somebody asks for its tests.
    let is_all_accessors = own.all(|it| it.is_accessor || it.name.starts_with('<'));
    let is_setter = call.name.starts_with("set") && call.result == TypeId::VOID;
    let is_plain = |method: MethodId| {
        let mut goals = problem.code.goals.iter();
        problem.code.methods[method].calls.is_empty()
            && !goals.any(|it| it.method == method && it.kind == GoalKind::Branch)
    };
    let runs = &problem.hints.reach[call.member];
    let sets_nothing = is_setter && !scenario.changes_state && runs.iter().all(|it| is_plain(it.0));
    if scenario.thrown.is_some() || scenario.bug.is_some() {
        checks_lomboks_null(scenario)
    } else if call.role == Role::Inspector && call.is_to_string() {
        // It shows the subject only by way of another object's text.
        true
    } else if call.is_to_string() && main.clone().any(|it| shows_only_nulls(&it.value, scenario)) {
        true
    } else if call.is_hash_code() {
        !main.any(|it| matches!(it.value, Value::Same(_)))
    } else if constructs {
        let shows_field = |it: &Assertion| {
            let getter = scenario
                .test
                .operation_at(it.statement)
                .map(|id| &problem.catalog[id]);
            getter.is_some_and(|it| is_accessor(it, problem) || it.getters().is_some())
        };
        let mut arguments = scenario.test.statements[scenario.focus].uses();
        let is_given_something = arguments.any(|at| !scenario.test.statements[at].is_null());
        let is_plain_exception = is_accessor(call, problem)
            && problem.catalog[call.result]
                .simple_name
                .ends_with("Exception");
        let sets_default = |it: &Assertion| call.inputs.is_empty() && shows_field(it);
        let is_wrapper = is_accessor(call, problem) && call.inputs.len() == 1;
        ((is_plain_exception || is_wrapper) && !is_all_accessors)
            || !main.any(|it| {
                !is_blank(&it.value) && (is_given_something || it.at_end || sets_default(it))
            })
    } else if (is_accessor(call, problem) && !is_all_accessors)
        || sets_nothing
        || (matches!(call.role, Role::Maker | Role::Modifier) && !call.is_declared_in_subject)
        || scenario
            .test
            .operations()
            .any(|id| is_poor_stand_in(&problem.catalog[id], &problem.catalog))
    {
        true
    } else {
        // That a check lets a value pass is worth a test where it rejects another.
        let rejects = |it: &Scenario| it.thrown.is_some() && focus(it) == focus(scenario);
        main.next().is_none() && !(call.result == TypeId::VOID && others.iter().any(rejects))
    }
}

/// Whether a text describes an object that the test gave nothing.
fn shows_only_nulls(text: &Value, scenario: &Scenario) -> bool {
    let mut literals = scenario
        .test
        .statements
        .iter()
        .filter(|it| it.literal().is_some());
    (text.mentions("=null") || text.mentions("'null'")) && literals.all(|it| it.is_null())
}

fn checks_lomboks_null(scenario: &Scenario) -> bool {
    let message = scenario.details.message.as_deref().unwrap_or_default();
    String::from_utf16_lossy(message).ends_with(NULL_MESSAGE)
}

/// Whether it is a long class whose methods do nothing, or a mock of an object that a test can make.
fn is_poor_stand_in(operation: &Operation, catalog: &Catalog) -> bool {
    let required = operation
        .scripted_methods
        .iter()
        .filter(|it| it.is_abstract);
    let makes_same = |maker: &Operation| {
        matches!(
            maker.kind,
            OperationKind::Constructor | OperationKind::DataObject(_)
        ) && maker.result == operation.result
    };
    let mut makers = catalog[operation.result].makers.iter();
    (operation.is_stub() && required.count() > MAX_STUB_METHODS)
        || (operation.is_mock() && makers.any(|it| makes_same(&catalog[it.0])))
}

/// Gives the goals that the dropped scenarios met.
pub(crate) fn drop_pointless(
    scenarios: &mut Vec<Scenario>,
    problem: &Problem,
    runner: &dyn Runner,
    steps: u32,
) -> Result<Vec<usize>> {
    let mut doubtful: Vec<_> = (0..scenarios.len())
        .filter(|&at| is_pointless(&scenarios[at], scenarios, problem))
        .collect();
    if doubtful.is_empty() {
        return Ok(Vec::new());
    }
    let executions: Vec<_> = scenarios.iter().map(|it| it.test.clone().into()).collect();
    let traces = runner.run(Mode::plain(steps), &executions)?;
    let goals = &problem.code.goals;
    let tests_of = |goal: &Goal| {
        let covers = |at: &usize| goal.is_covered(|it| traces[*at].has_probe(it));
        Vec::from_iter((0..traces.len()).filter(covers))
    };
    let covering: Vec<_> = goals.iter().map(tests_of).collect();

    doubtful.sort_by_key(|&at| std::cmp::Reverse(scenarios[at].focus));
    let mut is_kept = vec![true; scenarios.len()];
    for at in doubtful {
        let is_other = |other: &usize| *other != at && is_kept[*other];
        // The last call may only undo an earlier one, whose result is checked.
        let checks_set_up = (scenarios[at].checks.iter())
            .any(|it| it.need == Need::Always && !it.is_about(scenarios[at].focus));
        let needs_it = |(goal, tests): (&Goal, &Vec<usize>)| {
            (goal.kind == GoalKind::Branch || checks_set_up)
                && tests.contains(&at)
                && !tests.iter().any(is_other)
        };
        is_kept[at] =
            !checks_lomboks_null(&scenarios[at]) && goals.iter().zip(&covering).any(needs_it);
    }
    let was_dropped = |&goal: &usize| covering[goal].iter().any(|&at| !is_kept[at]);
    let met = (0..goals.len()).filter(was_dropped).collect();
    let mut is_kept = is_kept.into_iter();
    scenarios.retain(|_| is_kept.next() == Some(true));
    Ok(met)
}
