//! Whole suites, byte for byte, at fixed seeds and counts on the JDK of the tests, which is 17 in CI.
//!
//! A refactoring must leave them as they are. After a change that is meant to alter them, run these
//! tests with `TESTSMITH_UPDATE_SNAPSHOTS=1`, and read the differences as a reviewer would.

use std::fmt::Write;
use std::path::Path;
use std::{env, fs};

use serde_json::Value;

use crate::applications::clinic;
use crate::workspace::Workspace;

/// Compares the suites of a run, and the purpose that its report gives for each test.
#[track_caller]
pub fn assert_snapshot(workspace: &Workspace, out: &str, name: &str) {
    let mut actual: String = workspace.files(out).into_values().collect();
    let report = workspace.json(&format!("{out}.json"));
    let elements = |list: &Value| list.as_array().cloned().unwrap_or_default();
    for class in elements(&report["classes"]) {
        for test in elements(&class["suite"]["tests"]) {
            writeln!(actual, "// {}: {}", test["name"], test["rationale"]).unwrap();
        }
    }
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/snapshots/{name}.txt"));
    if env::var_os("TESTSMITH_UPDATE_SNAPSHOTS").is_some() {
        fs::write(&path, &actual).unwrap();
    }
    let expected = fs::read_to_string(&path).unwrap();
    let difference = similar::TextDiff::from_lines(&expected, &actual);
    assert!(expected == actual, "{name}:\n{}", difference.unified_diff());
}

#[track_caller]
fn assert_generates(workspace: &Workspace, name: &str, flags: &str) {
    let output = format!("--out {name} --report {name}.json");
    workspace.run(
        &format!("generate {output} --evaluations 3000 --jobs 1 {flags}"),
        0,
    );
    assert_snapshot(workspace, name, name);
}

fn compiled(classes: &[&str]) -> (Workspace, String) {
    let workspace = Workspace::with(classes[0]);
    classes[1..]
        .iter()
        .for_each(|class| workspace.compile(class));
    (
        workspace,
        format!("--classpath classes --class {}", classes.join(" --class ")),
    )
}

#[test]
fn junit_5() {
    let (workspace, flags) = compiled(&[
        "lab.Awkward",
        "lab.Tariff",
        "lab.Shared",
        "lab.Planted",
        "machine.Receipt",
    ]);
    assert_generates(&workspace, "junit5", &flags);
}

#[test]
fn junit_4() {
    let (workspace, flags) = compiled(&["lab.Awkward", "lab.Planted"]);
    assert_generates(
        &workspace,
        "junit4",
        &format!("{flags} --junit 4 --bug-tests disabled"),
    );
}

#[test]
fn mockito_and_assertj() {
    let clinic = clinic();
    assert_generates(
        &clinic,
        "mockito",
        "--classpath @path --class clinic.Re* --class clinic.Ward",
    );

    clinic.write("rules.toml", crate::applications::RULES);
    clinic.compile("lab.Awkward");
    let classes = "--class clinic.Re* --class clinic.Tills --class lab.Awkward";
    assert_generates(
        &clinic,
        "assertj",
        &format!("--classpath @path --config rules.toml {classes}"),
    );
}
