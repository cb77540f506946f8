//! `compare` writes tests for what changed between two builds, and nothing otherwise.

use std::fs;
use std::path::Path;
use std::process::Output;

use crate::workspace::{Workspace, succeeded};

/// Compares the fixture with a copy in which some texts are replaced.
fn compare(edits: &[(&str, &str)]) -> (Workspace, Output) {
    let workspace = Workspace::with("lab.Tariff");
    let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/lab/Tariff.java");
    let mut source = fs::read_to_string(fixture).unwrap();
    for (old, new) in edits {
        assert!(source.contains(old), "{old}");
        source = source.replace(old, new);
    }
    fs::write(workspace.path("Tariff.java"), source).unwrap();
    succeeded(
        workspace
            .tool("javac")
            .args(["-d", "new build", "Tariff.java"]),
    );
    let flags = "compare --old classes --class lab.Tariff --out out --report out.json --evaluations 14000 --jobs 1";
    let output = workspace
        .testsmith()
        .args(flags.split(' '))
        .args(["--new", "new build"])
        .output()
        .unwrap();
    (workspace, output)
}

#[test]
fn a_branch_that_only_one_build_has_is_found_and_the_run_replays() {
    let (workspace, output) = compare(&[
        (
            "return grams >=",
            "if (grams * 7 == 86415) return 0;\nreturn grams >=",
        ),
        ("uses++;", "uses += cents > 500 ? 2 : 1;"),
        ("public static int larger", "public static int greater"),
    ]);
    assert_eq!(output.status.code(), Some(1));
    let run = workspace.finish("out", output);
    assert!(run.file.ends_with("lab/TariffDifferenceTest.java"));
    assert!(
        run.source.contains("assertEquals(9, Tariff.fee(12345));"),
        "{}",
        run.source
    );
    assert!(
        run.source.contains("assertEquals(1, tariff.getUses());"),
        "{}",
        run.source
    );
    assert_eq!(run.class()["tests"], 2, "{}", run.source);
    assert!(
        run.stdout.contains("expected: <9> but was: <0>"),
        "{}",
        run.stdout
    );

    let flags = "compare --replay out.json --out again --report again.json --jobs 2";
    let again = workspace
        .testsmith()
        .args(flags.split(' '))
        .output()
        .unwrap();
    assert_eq!(workspace.finish("again", again).source, run.source);
}

#[test]
fn the_same_build_and_a_refactoring_show_nothing() {
    let refactoring = [
        ("grams >= 2750 ? 9 : 4", "grams < 2750 ? 4 : 9"),
        ("left > right ? left : right", "Math.max(left, right)"),
        ("level << 1", "2 * level"),
    ];
    for edits in [&[][..], &refactoring] {
        let (workspace, output) = compare(edits);
        let stdout = String::from_utf8_lossy(&output.stdout);
        assert_eq!(output.status.code(), Some(0), "{stdout}");
        assert!(
            stdout.contains(&format!(
                "no difference found in 14000 tries (changed methods: {})",
                edits.len()
            )),
            "{stdout}"
        );
        assert!(!workspace.path("out").exists());
    }
}

#[test]
fn a_class_that_the_new_build_lacks_fails_with_3() {
    let workspace = Workspace::with("lab.Tariff");
    fs::create_dir(workspace.path("empty")).unwrap();
    let flags = "compare --old classes --new empty --class lab.Tariff";
    let output = workspace
        .testsmith()
        .args(flags.split(' '))
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(3));
    assert!(String::from_utf8_lossy(&output.stdout).contains("not on the new class path"));
}

#[test]
fn a_subclass_of_the_exception_is_a_difference_in_both_directions() {
    let workspace = Workspace::empty();
    for (build, exception) in [("general", "IllegalArgument"), ("special", "NumberFormat")] {
        let body = format!("if (x < 0) throw new {exception}Exception(); return x;");
        workspace.compile_class(
            build,
            "Parser",
            &format!("public int f(int x) {{ {body} }}"),
        );
    }

    for (builds, expected) in [
        (
            "--old general --new special --junit 4",
            "assertEquals(IllegalArgumentException.class, thrown.getClass());",
        ),
        (
            "--old special --new general",
            "assertThrows(NumberFormatException.class",
        ),
    ] {
        workspace.run(
            &format!("compare {builds} --class p.Parser --out out --evaluations 500 --jobs 1"),
            1,
        );

        let suite = workspace.read("out/p/ParserDifferenceTest.java");
        assert!(suite.contains(expected), "{suite}");
    }
}

#[test]
fn code_that_could_not_be_compared_is_named_and_gives_3() {
    let workspace = Workspace::empty();
    workspace.compile_class("library", "Helper", "static int one() { return 1; }");
    for (build, step) in [("old", 1), ("new", 0)] {
        workspace.compile_class(
            build,
            "Needy",
            &format!("public int f() {{ return Helper.one() + {step}; }}"),
        );
        workspace.compile_class(
            build,
            "Looping",
            &format!("public void f() {{ for (int i = 0; i < 3; i += {step}) {{}} }}"),
        );
        workspace.compile_class(
            build,
            "Dead",
            &format!("public static final int STEP = {step}; private int f() {{ return STEP; }}"),
        );
    }
    let compare = "compare --old old --new new --class p.* --jobs 1";

    let summary = workspace.run(&format!("{compare} --evaluations 500"), 3);

    for expected in [
        "code that needs p.Helper, which the old class path lacks",
        "f, where only the new build runs out of steps",
        "f, which no test ran: no caller",
        "p.Dead.STEP with its old value",
    ] {
        assert!(summary.contains(expected), "{expected}\n{summary}");
    }
}
