//! A run is a function of its seed and its count of evaluations.

use crate::workspace::{Workspace, succeeded};

fn is_reproducible(algorithm: &str) {
    let workspace = Workspace::with("lab.Idioms");
    let timed = workspace.generate(
        "timed",
        "lab.Idioms",
        &format!("--algorithm {algorithm} --seed 7 --budget 1s --jobs 2"),
    );
    let count = &timed.class()["evaluations"];

    let counted = workspace.generate(
        "counted",
        "lab.Idioms",
        &format!("--algorithm {algorithm} --seed 7 --evaluations {count} --jobs 1"),
    );

    assert_eq!(counted.source, timed.source);
    assert_eq!(counted.class()["statements"], timed.class()["statements"]);
}

#[test]
fn dynamosa_repeats_a_timed_run_from_its_count_on_fewer_workers() {
    is_reproducible("dynamosa");
}

#[test]
fn the_genetic_algorithm_repeats_a_timed_run_from_its_count_on_fewer_workers() {
    is_reproducible("ga");
}

#[test]
fn annealing_repeats_a_timed_run_from_its_count_on_fewer_workers() {
    is_reproducible("sa");
}

#[test]
fn random_search_repeats_a_timed_run_from_its_count_on_fewer_workers() {
    is_reproducible("random");
}

#[test]
fn shared_objects_and_temporary_paths_do_not_tell_workers_apart() {
    let workspace = Workspace::with("lab.Registry");

    let [one, two] = [1, 2].map(|jobs| {
        workspace.generate(
            "out",
            "lab.Registry",
            &format!("--evaluations 6000 --jobs {jobs}"),
        )
    });

    assert_eq!(one.source, two.source);
    if cfg!(target_os = "linux") {
        assert_eq!(one.class()["uncovered"], two.class()["uncovered"]);
        assert_eq!(one.class()["statements"], two.class()["statements"]);
    }
}

#[test]
fn a_report_replays_with_its_own_settings_and_another_seed_differs() {
    let workspace = Workspace::with("lab.Awkward");
    let first = workspace.generate(
        "first",
        "lab.Awkward",
        "--seed 3 --junit 4 --algorithm ga --evaluations 3001 --jobs 1",
    );

    let replay = workspace.finish(
        "replay",
        succeeded(
            workspace
                .command("replay", "--jobs 2 --replay")
                .arg(&first.report_path),
        ),
    );
    let other = workspace.generate(
        "other",
        "lab.Awkward",
        "--seed 4 --junit 4 --algorithm ga --evaluations 3001 --jobs 1",
    );

    assert_eq!(first.class()["evaluations"], 3001);
    assert!(
        first
            .stdout
            .contains("testsmith generate --replay first.json"),
        "{}",
        first.stdout
    );
    assert_eq!(replay.source, first.source);
    assert_ne!(other.source, first.source);
}

#[test]
fn slow_methods_get_no_tests_and_a_replay_gives_up_the_same_ones() {
    let workspace = Workspace::with("lab.Hasher");
    let timed = workspace.generate("timed", "lab.Hasher", "--budget 3s --jobs 1");

    let mut replay = workspace.command("replay", "--jobs 2 --replay");
    let replay = workspace.finish("replay", succeeded(replay.arg(&timed.report_path)));

    for slow in ["Hasher.hash(", "Hasher.find("] {
        assert!(!timed.source.contains(slow), "{}", timed.source);
    }
    assert!(timed.class()["inputs"]["lost"].is_object());
    assert_eq!(replay.source, timed.source);
    assert_eq!(replay.class()["inputs"], timed.class()["inputs"]);
    assert_eq!(replay.class()["statements"], timed.class()["statements"]);
}
