//! What users stored with an earlier release opens whole.
//!
//! The release `fc554ca` wrote the files in `fixtures/format-1`. Only their paths were made relative.

use serde_json::Value;

use crate::workspace::{Workspace, fixtures};

#[test]
fn a_report_opens_whole_and_replays() {
    let workspace = Workspace::with("lab.Vault");
    let stored = |name: &str| std::fs::read(fixtures().join("format-1").join(name)).unwrap();
    workspace.write("old.json", stored("report.json"));
    workspace.write("out/lab/VaultGeneratedTest.java", stored("suite.txt"));
    let old = workspace.json("old.json");

    assert!(
        workspace
            .run("report old.json --format markdown", 0)
            .contains("| Vault | 5 |")
    );
    assert!(
        workspace
            .run("report old.json --format html", 0)
            .contains(r#""name":"lab.Vault""#)
    );
    workspace.run("report old.json --format pdf --out old.pdf", 0);
    workspace.run("merge old.json --out copy.json", 0);
    assert_contains(&workspace.json("copy.json"), &old);

    workspace.run("generate --replay old.json --jobs 1 --out again", 0);
    let replayed = workspace.json("testsmith-out/replay.json");
    assert_eq!(
        replayed["classes"][0]["evaluations"],
        old["classes"][0]["evaluations"]
    );
}

#[test]
fn a_suite_is_renewed_only_while_it_is_untouched() {
    let workspace = Workspace::with("lab.Vault");
    let file = "out/lab/VaultGeneratedTest.java";
    let suite = include_str!("../fixtures/format-1/suite.txt");
    let generate = || {
        let flags = "--classpath classes --class lab.Vault --evaluations 3000 --jobs 1 --out out";
        let mut command = workspace.testsmith();
        let output = command.arg("generate").args(flags.split(' ')).output();
        String::from_utf8(
            [
                output.as_ref().unwrap().stdout.clone(),
                output.unwrap().stderr,
            ]
            .concat(),
        )
        .unwrap()
    };

    let edited = suite.replace("void constructor_succeeds", "void canBeMade");
    workspace.write(file, &edited);
    let said = generate();
    assert!(said.contains("unchanged"), "{said}");
    assert_eq!(workspace.read(file), edited);

    workspace.write(file, suite);
    generate();
    let renewed = workspace.read(file);
    assert!(renewed.matches("@Test").count() > suite.matches("@Test").count());
}

#[cfg(target_os = "linux")]
#[test]
fn an_experiment_resumes_with_no_run_repeated_and_the_same_results() {
    let workspace = Workspace::copy_of("format-1/experiment");
    let (results, records) = (
        workspace.read("out/results.csv"),
        workspace.files("out/runs"),
    );
    std::fs::remove_file(workspace.path("out/results.csv")).unwrap();

    workspace.run("experiment plan.toml --out out", 0);

    assert_eq!(workspace.read("out/results.csv"), results);
    let now = workspace.files("out/runs");
    assert!(records.iter().all(|(path, text)| now[path] == *text));
}

fn assert_contains(whole: &Value, part: &Value) {
    match part {
        Value::Object(fields) => fields
            .iter()
            .for_each(|(key, it)| assert_contains(&whole[key], it)),
        Value::Array(items) => items
            .iter()
            .enumerate()
            .for_each(|(at, it)| assert_contains(&whole[at], it)),
        _ => assert_eq!(whole, part),
    }
}
