//! The search finds what chance does not.

use crate::workspace::Workspace;

#[test]
fn every_guided_algorithm_beats_random_at_equal_evaluations() {
    let workspace = Workspace::with("lab.Vault");
    for seed in [1, 2] {
        let covered = |algorithm: &str| {
            let flags =
                format!("--algorithm {algorithm} --seed {seed} --evaluations 15000 --jobs 1");
            workspace
                .generate(algorithm, "lab.Vault", &flags)
                .count("branches")
                .0
        };

        let random = covered("random");

        for algorithm in ["dynamosa", "ga", "sa"] {
            let guided = covered(algorithm);
            assert!(
                guided >= random + 4,
                "{algorithm} covered {guided} and random {random}, with seed {seed}"
            );
        }
    }
}

#[test]
fn flags_patterns_switches_and_keys_have_gradients_and_full_coverage_ends_the_search() {
    let run = Workspace::with("lab.Riddles").generate(
        "out",
        "lab.Riddles",
        "--evaluations 200000 --jobs 1",
    );

    run.assert_complete();
    assert_eq!(run.class()["stopped_by"], "covered");
}

#[test]
fn each_missed_branch_has_its_reason() {
    let run = Workspace::with("lab.Idioms").generate(
        "out",
        "lab.Idioms",
        "--evaluations 8000 --jobs 1 --explain",
    );

    for (method, reason) in [
        ("neverCredited", "taken, but a call beyond it always threw"),
        ("impossible", "reached; the closest operands were 6 and 3"),
        ("uncalled", "no caller that a test can reach"),
        ("open", "no way to build lab.Idioms$Gate"),
    ] {
        let is_said = |line: &str| {
            line.starts_with(&format!("  missed in {method}, line ")) && line.contains(reason)
        };
        assert!(run.stdout.lines().any(is_said), "{method}: {}", run.stdout);
    }
}
