//! Whole searches, on the subject in `fixture`.

use super::fixture::{self, CODE, MUTANT, OPENS, STAYS_SHUT};
use super::*;

fn settings(algorithm: Algorithm) -> Settings {
    Settings {
        algorithm,
        ..Settings::default()
    }
}

#[test]
fn every_guided_algorithm_follows_the_distance_to_a_rare_branch() {
    let problem = fixture::problem();
    for algorithm in [Algorithm::Dynamosa, Algorithm::Ga, Algorithm::Sa] {
        let settings = settings(algorithm);
        let mut search = fixture::search(&problem, &settings, 20_000);

        run(&mut search).unwrap();

        assert!(search.archive.test_for(OPENS).is_some(), "{algorithm:?}");
        assert_eq!(search.stop(), Some(Stop::Covered), "{algorithm:?}");
    }
}

#[test]
fn random_testing_misses_the_rare_branch_and_spends_exactly_its_budget() {
    let (problem, settings) = (fixture::problem(), settings(Algorithm::Random));
    let mut search = fixture::search(&problem, &settings, 1001);

    run(&mut search).unwrap();

    assert!(search.archive.test_for(STAYS_SHUT).is_some());
    assert!(search.archive.test_for(OPENS).is_none());
    assert_eq!(
        (search.evaluations(), search.stop()),
        (1001, Some(Stop::Budget))
    );
}

#[test]
fn the_same_seed_gives_the_same_search() {
    let (problem, settings) = (fixture::problem(), Settings::default());

    let [first, second] = [(); 2].map(|()| {
        let mut search = fixture::search(&problem, &settings, 2000);
        run(&mut search).unwrap();
        let tests: Vec<_> = search
            .archive
            .tests()
            .into_iter()
            .map(|it| it.test)
            .collect();
        (search.counts().statements, format!("{tests:?}"))
    });

    assert_eq!(first, second);
}

#[test]
fn a_paused_search_goes_on_with_new_seeds_and_keeps_its_archive() {
    let (problem, settings) = (fixture::problem(), settings(Algorithm::Random));
    let mut search = fixture::search(&problem, &settings, 100_000);
    search.pause_when_stalled(Some(500));
    run(&mut search).unwrap();
    let checkpoint = search.suspend().unwrap();
    assert!(checkpoint.is_paused);

    let mut search = fixture::search(&problem, &settings, checkpoint.counts.evaluations + 1);
    search.resume(checkpoint);
    search.seeds = vec![fixture::test(&problem, &[CODE])];
    run(&mut search).unwrap();

    assert_eq!(search.archive.covered_count(), 2);
}

#[test]
fn a_search_for_mutants_kills_one_behind_the_rare_branch() {
    let (problem, settings) = (fixture::problem(), Settings::default());
    let mut search = fixture::search(&problem, &settings, 50_000);
    search.mutant_search = Some(MutantSearch::new(fixture::mutants(), &problem.code));

    run(&mut search).unwrap();

    assert_eq!(
        search.mutant_search.unwrap().kills.killers[0].mutants,
        [MUTANT]
    );
}

#[test]
fn comparing_builds_finds_the_input_on_which_they_differ() {
    let (problem, settings) = (fixture::problem(), Settings::default());
    let mut searches = [(); 2].map(|()| fixture::search(&problem, &settings, 0));

    let budget = Budget::Evaluations(20_000);
    let found = find_differences(&mut searches, budget, OtherBuild::Mutant).unwrap();

    let witnesses: Vec<_> = found.witnesses.values().collect();
    assert!(matches!(witnesses[..], [witness] if witness.trace.has_probe(OPENS)));
}
