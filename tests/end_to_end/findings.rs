//! Likely bugs are reported once each, and their tests say what they are.

use serde_json::Value;

use crate::workspace::{Run, Workspace, fixtures};

fn findings(run: &Run, least: &[&str]) -> Vec<String> {
    let all = run.class()["findings"].as_array().unwrap().iter();
    let text = |it: &Value| it.as_str().unwrap().to_owned();
    all.filter(|it| least.contains(&it["severity"].as_str().unwrap()))
        .map(|it| format!("{} {}", text(&it["kind"]), text(&it["method"])))
        .collect()
}

#[test]
fn three_bugs_with_many_ways_in_are_three_findings() {
    let run = Workspace::with("lab.Planted").generate(
        "out",
        "lab.Planted",
        "--evaluations 20000 --jobs 1 --bug-tests labelled",
    );
    assert_eq!(
        findings(&run, &["high", "medium", "low", "info"]),
        [
            "null_dereference write",
            "bounds gradeOf",
            "arithmetic mean"
        ]
    );
    let division = &run.class()["findings"][2];
    assert_eq!(division["exception"], "java.lang.ArithmeticException");
    assert_eq!(
        division["stack_trace"][0],
        format!("lab.Planted.mean(Planted.java:{})", division["line"])
    );
    assert_eq!(
        division["reproducer"]
            .as_str()
            .unwrap()
            .matches(';')
            .count(),
        2
    );
    assert!(
        run.source
            .contains("// Likely bug: arithmetic error in Planted.mean\n    @Test"),
        "{}",
        run.source
    );
    assert!(
        run.stdout
            .contains("finding (high): null dereference in Planted.write")
    );
}

#[test]
fn hangs_exits_asserts_and_contracts_are_found_and_null_is_only_counted() {
    let run = Workspace::with("lab.Lawless").generate(
        "out",
        "lab.Lawless",
        "--evaluations 20000 --jobs 1",
    );
    assert_eq!(
        findings(&run, &["high", "medium"]),
        [
            "hang halvings",
            "recursion depth",
            "assertion half",
            "contract compareTo",
            "contract equals",
            "exit quit"
        ]
    );
    assert_eq!(findings(&run, &["info"]), [""; 0]);
    assert!(run.class()["null_argument_crashes"].as_u64().unwrap() > 0);
    assert!(
        !run.source.contains("quit(3)") && !run.source.contains("halvings(-"),
        "{}",
        run.source
    );
}

#[test]
fn crashes_get_no_test_promised_exceptions_do_and_misuse_is_not_high() {
    let workspace = Workspace::with("lab.Shelf");
    let flags =
        "--classpath classes --class lab.Shelf --evaluations 4000 --jobs 1 --fail-on medium";
    let mut command = workspace.command("out", flags);
    let output = command
        .arg("--source-path")
        .arg(fixtures())
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(0));
    let run = workspace.finish("out", output);

    let expected = [
        "IndexOutOfBoundsException.class",
        "NoSuchElementException.class",
    ];
    assert!(
        expected.iter().all(|it| run.source.contains(it)),
        "{}",
        run.source
    );
    assert!(
        !run.source.contains("crashes")
            && !run.source.contains("width(null)")
            && !run.source.contains("shout(null)"),
        "{}",
        run.source
    );
    assert_eq!(run.class()["crash_only_branches"], 1);
    assert!(run.stdout.contains("branches reached only by a crash"));
    assert_eq!(
        findings(&run, &["low"]),
        ["contract toString", "null_dereference labelLength"]
    );
}

#[test]
fn a_bugs_test_can_be_disabled_and_a_finding_can_fail_the_run() {
    let workspace = Workspace::with("lab.Planted");
    for (junit, annotation) in [(5, "@Disabled"), (4, "@Ignore")] {
        let flags = format!(
            "--classpath classes --class lab.Planted --evaluations 20000 --jobs 1 --junit {junit} --bug-tests disabled --fail-on high"
        );
        let out = format!("junit{junit}");
        let output = workspace.command(&out, &flags).output().unwrap();
        assert_eq!(output.status.code(), Some(1));
        let run = workspace.finish(&out, output);
        assert_eq!(
            run.source
                .matches(&format!("{annotation}(\"Likely bug: "))
                .count(),
            3,
            "{}",
            run.source
        );
        assert!(
            !run.source.contains("ArithmeticException"),
            "{}",
            run.source
        );
        assert_eq!(run.class()["dropped_tests"], 0);
    }
    let run = Workspace::with("lab.Tariff").generate(
        "out",
        "lab.Tariff",
        "--evaluations 3000 --jobs 1 --fail-on low",
    );
    assert!(run.class()["null_argument_crashes"].as_u64().unwrap() > 0);
}
