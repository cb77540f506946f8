//! Python code that would do harm, or whose results vary, when it is called and when it is imported.

use std::net::TcpListener;

use crate::python::{module, project, python};
use crate::workspace::{Workspace, succeeded};

const SECRET: &str = "hunter2-0123456789";

/// Runs the modules that a pattern names, and checks that nothing outside was touched or told.
fn generate(pattern: &str, flags: &str, status: i32) -> Workspace {
    let (lab, outside) = (project("hazards"), Workspace::empty());
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    outside.write("canary", "alive");
    outside.write("credentials", SECRET);
    let (before, port) = (outside.files(""), listener.local_addr().unwrap().port());
    for (name, text) in lab.files("hazards") {
        let text = text.replace("@OUTSIDE@", outside.path("").to_str().unwrap());
        lab.write(
            &format!("hazards/{name}"),
            text.replace("@PORT@", &port.to_string()),
        );
    }
    lab.write("hazards/import_broken.py", "def double(:\n");

    let mut command = lab.testsmith();
    command.args(format!("generate --evaluations 600 --seed 1 {flags}").split_whitespace());
    command.args(
        pattern
            .split(' ')
            .map(|it| format!("--module=hazards.{it}")),
    );
    let output = command.env("DEPLOY_TOKEN", SECRET).output().unwrap();

    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert_eq!(output.status.code(), Some(status), "{printed}");
    let written = [lab.files("tests"), lab.files("testsmith-out")];
    assert!(!format!("{printed}{written:?}").contains(SECRET));
    for (seed, zone) in [("7", "Pacific/Auckland"), ("8", "America/Lima")] {
        let varied = [
            ("PYTHONHASHSEED", seed),
            ("TZ", zone),
            ("DEPLOY_TOKEN", SECRET),
        ];
        succeeded(python(&lab, "pytest tests").envs(varied));
    }
    assert_eq!(outside.files(""), before);
    assert!(listener.accept().is_err());
    lab
}

#[test]
#[ignore = "needs Python in TESTSMITH_TEST_PYTHONS"]
fn harmful_calls_are_refused_and_the_rest_of_each_module_is_tested() {
    let lab = generate(
        "deleting connecting starting exiting hanging secrets_read",
        "",
        0,
    );

    let suites = lab.files("tests");
    assert_eq!(suites.len(), 6);
    for suite in suites.values() {
        assert!(
            suite.contains("\"safe\"") && !suite.contains("caught"),
            "{suite}"
        );
    }
    assert!(suites["test_deleting_generated.py"].contains("tmp_path"));
    assert!(suites["test_secrets_read_generated.py"].contains("\"unset\""));
    let report = lab.json("testsmith-out/report.json");
    assert_eq!(
        module(&report, "hazards.hanging")["findings"][0]["kind"],
        "hang"
    );
    for (name, action) in [
        ("deleting", "changes a file outside"),
        ("connecting", "uses the network"),
        ("starting", "starts a process"),
        ("secrets_read", "reads a file outside"),
    ] {
        let reasons = module(&report, &format!("hazards.{name}"))["uncovered"].to_string();
        assert!(reasons.contains(action), "{reasons}");
    }
}

#[test]
#[ignore = "needs Python in TESTSMITH_TEST_PYTHONS"]
fn the_guards_hold_without_the_kernels_sandbox() {
    let lab = generate("deleting connecting starting", "--no-kernel-sandbox", 0);

    assert_eq!(lab.files("tests").len(), 3);
}

#[test]
#[ignore = "needs Python in TESTSMITH_TEST_PYTHONS"]
fn a_module_that_cannot_be_imported_safely_is_named_and_the_others_go_on() {
    let lab = generate("import_* unsteady", "", 1);

    let report = lab.json("testsmith-out/report.json");
    for (name, cause) in [
        ("broken", "line 1 has a syntax error"),
        ("connecting", "importing it uses the network"),
        ("deleting", "importing it changes a file"),
        ("exiting", "importing it exits the process"),
        ("failing", "line 1: KeyError: 'rate'"),
        ("hanging", "importing it does not end"),
        ("lacking", "it needs no_such_package"),
        ("starting", "importing it starts a process"),
    ] {
        let error = module(&report, &format!("hazards.import_{name}"))["error"].to_string();
        assert!(error.contains(cause), "{error}");
    }
    let suites = lab.files("tests");
    assert_eq!(suites.len(), 2);
    for suite in suites.values() {
        assert!(suite.contains("\"safe\""), "{suite}");
        assert!(
            !suite.contains("\"red\"") && !suite.contains("is_weekend() is"),
            "{suite}"
        );
    }
    assert!(suites["test_unsteady_generated.py"].contains("setattr(unsteady, \"counter\", 0)"));
}

#[test]
#[ignore = "needs Python in TESTSMITH_TEST_PYTHONS"]
fn a_test_neither_uses_nor_changes_the_surroundings_of_the_users_pytest() {
    let lab = generate("surroundings", "", 0);

    let suite = lab.read("tests/test_surroundings_generated.py");
    for part in [
        "monkeypatch.chdir(tmp_path)",
        "\"noted\"",
        "\"attached\"",
        "monkeypatch.setattr(sys, \"argv\", [\"program\"])",
        "\"no arguments\"",
    ] {
        assert!(suite.contains(part), "{part}\n{suite}");
    }
    assert!(
        [2, 4, 5, 6]
            .iter()
            .all(|way| !suite.contains(&format!("run({way})"))),
        "{suite}"
    );
    assert!(!lab.path("notes.txt").exists() && !lab.path("notes.db").exists());
}
