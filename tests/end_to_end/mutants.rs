//! Suites catch faults: mutants are killed, by few assertions, and the report says which are not.

use std::fs;

use crate::workspace::{Workspace, other_jdks, succeeded};

#[test]
fn every_mutant_that_differs_is_killed_on_every_jdk() {
    for jdk in [None].into_iter().chain(other_jdks().into_iter().map(Some)) {
        let run = Workspace::on(jdk, "lab.Tariff").generate(
            "out",
            "lab.Tariff",
            "--evaluations 60000 --jobs 1",
        );
        run.assert_complete();
        let mutation = &run.class()["mutation"];
        let survivors = mutation["survivors"].as_array().unwrap();
        assert_eq!(survivors.len(), 1, "{mutation:#}");
        assert_eq!(survivors[0]["method"], "larger");
        assert_eq!(survivors[0]["operator"], "boundary");
        assert_ne!(survivors[0]["status"], "not_reached");
        assert_eq!(
            mutation["operators"].as_object().unwrap().len(),
            14,
            "{mutation:#}"
        );
        for wanted in [
            "assertEquals(9, Tariff.fee(2750));",
            "calls.add(\"moved(\"",
            "assertArrayEquals(",
            "tariff.getUses()",
        ] {
            assert!(run.source.contains(wanted), "{wanted}\n{}", run.source);
        }
    }
}

#[test]
fn without_mutants_there_is_no_score_and_no_hunt() {
    let run = Workspace::with("lab.Tariff").generate(
        "out",
        "lab.Tariff",
        "--evaluations 60000 --jobs 1 --no-mutants",
    );
    run.assert_complete();
    assert!(run.class()["mutation"].is_null());
    assert!(run.class()["evaluations"].as_u64().unwrap() < 6000);
}

#[test]
fn a_run_that_ends_in_the_hunt_replays_on_other_workers() {
    let workspace = Workspace::with("lab.Planted");
    let [one, two] = [1, 2].map(|jobs| {
        workspace.generate(
            "out",
            "lab.Planted",
            &format!("--evaluations 9001 --jobs {jobs}"),
        )
    });
    assert_eq!(one.class()["evaluations"], 9001);
    assert!(one.class()["mutation"]["runs"].as_u64().unwrap() > 0);
    assert_eq!(one.source, two.source);
    assert_eq!(one.class()["mutation"], two.class()["mutation"]);
}

#[test]
fn a_method_too_large_for_all_its_mutants_has_them_in_parts() {
    let workspace = Workspace::with("lab.Vault");
    let steps: String = (0..2500)
        .map(|it| format!("value = value * 3 + {};\n", 200 + it))
        .collect();
    let source = format!(
        "public class Long {{ public static int mix(int value) {{\n{steps}return value; }} }}"
    );
    fs::write(workspace.path("Long.java"), source).unwrap();
    succeeded(workspace.tool("javac").args(["-d", "classes", "Long.java"]));
    let run = workspace.generate("out", "Long", "--evaluations 200 --jobs 1");
    assert_eq!(run.class()["mutation"]["total"], 4 * 2500 + 1);
    assert!(
        run.class()["mutation"]["killed"].as_u64().unwrap() > 9900,
        "{}",
        run.stdout
    );
}

#[test]
fn a_mutant_that_spoils_static_state_does_not_kill_the_next() {
    let run =
        Workspace::with("lab.Sticky").generate("out", "lab.Sticky", "--evaluations 8000 --jobs 1");
    let survivors = run.class()["mutation"]["survivors"].as_array().unwrap();
    let methods: Vec<_> = survivors
        .iter()
        .map(|it| it["method"].as_str().unwrap())
        .collect();
    assert!(methods.contains(&"ignore"), "{methods:?}");
    assert_eq!(run.class()["dropped_tests"], 0);
    assert!(!run.source.contains("\"spoilt\""), "{}", run.source);
}
