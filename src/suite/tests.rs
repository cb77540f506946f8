//! The stages from the archive to the scenarios, on the subject in `search::fixture`.

use std::cell::Cell;

use super::*;
use crate::goals::{Archive, Individual, Kills};
use crate::runner::fake::FakeRunner;
use crate::runner::{Execution, Mode, Value};
use crate::search::Problem;
use crate::search::fixture::{self, CODE, MUTANT, RUNNER, STEPS, int};
use crate::testcase::{Literal, Statement};

/// One scenario for each list of codes.
fn scenarios(problem: &Problem, tests: &[&[i64]]) -> Vec<Scenario> {
    let prefix = |codes: &&[i64]| TestPrefix::of(&fixture::test(problem, codes));
    let prefixes: Vec<_> = tests.iter().map(prefix).collect();
    add_assertions(&prefixes, problem, RUNNER, STEPS).unwrap()
}

fn analysis(problem: &Problem) -> MutationAnalysis<'_> {
    let kills = Kills::new(fixture::mutants());
    MutationAnalysis::new(&kills, &problem.catalog, RUNNER, STEPS)
}

fn asserted(scenario: &Scenario) -> Vec<(usize, Value)> {
    let assertions = scenario.checks.iter();
    assertions
        .map(|it| (it.statement, it.value.clone()))
        .collect()
}

#[test]
fn minimising_leaves_one_plain_call_for_each_branch() {
    let problem = fixture::problem();
    let test = fixture::test(&problem, &[987_654, 123_456, CODE, 555_555]);
    let trace = fixture::execute(&Mode::plain(STEPS), &test.clone().into());
    let mut archive = Archive::new(problem.code.clone(), problem.catalog.clone());
    archive.add(&Individual::new(test, trace, &problem.catalog));

    let minimised = minimise(&archive, &problem, RUNNER, STEPS).unwrap();

    let code = |individual: &Individual| match individual.test.statements[..] {
        [Statement::Literal(_, Literal::Integer(code)), _] => code,
        _ => panic!("not one call: {:?}", individual.test),
    };
    let mut codes: Vec<_> = minimised.iter().map(code).collect();
    codes.sort_unstable();
    assert!(matches!(codes[..], [-10..=10, CODE]), "{codes:?}");
}

#[test]
fn the_result_of_an_earlier_call_is_asserted_too() {
    let problem = fixture::problem();
    let mut scenarios = scenarios(&problem, &[&[5, CODE, 7]]);
    let mut analysis = analysis(&problem);

    analysis.choose_checks(&mut scenarios).unwrap();

    assert_eq!(
        asserted(&scenarios[0]),
        [(1, int(0)), (3, int(1)), (5, int(0))]
    );
    assert_eq!(scenarios[0].kills, [(MUTANT, vec![1])]);
    assert!(analysis.alive.is_empty());
}

#[test]
fn of_two_scenarios_with_the_same_goals_the_shorter_stays() {
    let problem = fixture::problem();
    let mut scenarios = scenarios(&problem, &[&[5, 6], &[CODE], &[7]]);

    drop_redundant(&mut scenarios, &analysis(&problem), &problem, RUNNER, STEPS).unwrap();

    let lengths: Vec<_> = scenarios.iter().map(|it| it.test.len()).collect();
    assert_eq!(lengths, [2, 2]);
}

#[test]
fn scenarios_that_do_the_same_become_one_with_the_assertions_of_both() {
    let problem = fixture::problem();
    let mut scenarios = scenarios(&problem, &[&[5, CODE], &[7], &[5, CODE]]);
    scenarios[0].retain_assertions(|_, it| it.statement == 1);
    scenarios[2].retain_assertions(|_, it| it.statement == 3);
    scenarios[2].kills = vec![(MUTANT, vec![0])];

    join_twins(&mut scenarios);

    assert_eq!(scenarios.len(), 2);
    assert_eq!(asserted(&scenarios[0]), [(1, int(0)), (3, int(1))]);
    assert_eq!(scenarios[0].kills, [(MUTANT, vec![1])]);
}

#[test]
fn a_result_that_varies_between_runs_is_not_asserted() {
    let problem = fixture::problem();
    let mut scenarios = scenarios(&problem, &[&[5, CODE]]);
    let runs = Cell::new(0);
    let runner = FakeRunner(|mode: &Mode, execution: &Execution| {
        let mut trace = fixture::execute(mode, execution);
        trace.observation.as_mut().unwrap().results[1].1 = int(runs.replace(runs.get() + 1));
        trace
    });

    drop_unstable(
        &mut scenarios,
        &problem.catalog,
        &runner,
        Rerun::InFreshWorker,
        STEPS,
    )
    .unwrap();

    assert_eq!(asserted(&scenarios[0]), [(3, int(1))]);
}
