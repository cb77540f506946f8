//! What is written: it compiles, checks something stable, and never replaces a person's work.

use std::fs;

use crate::applications::assert_has;
use crate::workspace::{Run, Workspace, other_jdks, succeeded};

fn assert_every_test_checks_something(run: &Run) {
    let bodies: Vec<_> = run.source.split("@Test\n").skip(1).collect();
    assert_eq!(run.class()["tests"], bodies.len());
    assert!(
        bodies.iter().all(|body| body.contains(" assert")),
        "{}",
        run.source
    );
}

#[test]
fn the_demo_covers_its_sample_even_in_the_c_locale() {
    let workspace = Workspace::with("lab.Vault");

    let output = succeeded(workspace.testsmith().arg("demo").env("LC_ALL", "C"));

    let stdout = String::from_utf8(output.stdout).unwrap();
    assert!(
        stdout.contains("28/28 (100%) branches") && stdout.contains("@Test"),
        "{stdout}"
    );
    assert!(
        workspace
            .path("testsmith-demo/tests/bank/AccountGeneratedTest.java")
            .exists()
    );
}

#[test]
fn awkward_members_are_covered_in_plain_ascii_on_every_jdk() {
    for jdk in [None].into_iter().chain(other_jdks().into_iter().map(Some)) {
        let run = Workspace::on(jdk, "lab.Awkward").generate(
            "out",
            "lab.Awkward",
            "--evaluations 60000 --jobs 1",
        );

        run.assert_complete();
        assert_every_test_checks_something(&run);
        assert!(
            run.source.is_ascii() && run.source.contains("@TempDir"),
            "{}",
            run.source
        );
        assert!(!run.source.contains("import testsmith"));
    }
}

#[test]
fn junit_4_suites_pass_the_same_check() {
    let run = Workspace::with("lab.Awkward").generate(
        "out",
        "lab.Awkward",
        "--evaluations 60000 --jobs 1 --junit 4",
    );

    run.assert_complete();
    assert_every_test_checks_something(&run);
    assert!(
        run.source.contains("public class AwkwardGeneratedTest") && !run.source.contains("jupiter")
    );
}

#[test]
fn a_subclass_from_another_package_is_cast_to_reach_what_is_not_public() {
    let run = Workspace::with("lab.parts.Diesel").generate(
        "out",
        "lab.Engine",
        "--evaluations 5000 --jobs 1",
    );

    run.assert_complete();
    assert!(
        run.source.contains("((Engine) diesel).speed("),
        "{}",
        run.source
    );
}

#[test]
#[ignore = "needs JDK 21 or later in TESTSMITH_TEST_JDKS"]
fn records_and_patterns_are_covered_where_a_jdk_has_them() {
    let has_patterns = |home: &std::path::PathBuf| {
        let release = fs::read_to_string(home.join("release")).unwrap_or_default();
        let version = release
            .split("JAVA_VERSION=\"")
            .nth(1)
            .and_then(|it| it.split(['.', '"']).next()?.parse().ok());
        version.is_some_and(|version: u32| version >= 21)
    };
    let jdk = other_jdks().into_iter().find(has_patterns);
    let jdk = jdk.expect("TESTSMITH_TEST_JDKS must list JDK 21 or later");

    Workspace::on(Some(jdk), "modern.Shape")
        .generate("out", "modern.Shape", "--evaluations 60000 --jobs 1")
        .assert_complete();
}

#[test]
fn unstable_values_are_covered_but_not_asserted_and_settings_are_restored() {
    let run =
        Workspace::with("lab.Moody").generate("out", "lab.Moody", "--evaluations 20000 --jobs 1");

    run.assert_complete();
    assert_every_test_checks_something(&run);
    let steady = run
        .source
        .replace(r#"startsWith("unstable ")"#, "")
        .replace(r#"String.format("unstable %.1f", 0.5)"#, "");
    assert!(!steady.contains("\"unstable"), "{}", run.source);
    assert!(
        run.source
            .contains("assertEquals(\"steady\", Moody.report("),
        "{}",
        run.source
    );
    assert!(
        run.source
            .contains("} finally {\n            Moody.setLoud(false);"),
        "{}",
        run.source
    );
}

#[test]
fn a_constant_is_put_back_and_nothing_is_asserted_of_the_worker() {
    let run =
        Workspace::with("lab.Shared").generate("out", "lab.Shared", "--evaluations 5000 --jobs 1");

    let source = &run.source;
    assert_eq!(
        source.matches("setStrict(true)").count(),
        source
            .matches("} finally {\n            Shared.USUAL.setStrict(original);")
            .count(),
        "{source}"
    );
    for expected in [
        "boolean original = Shared.USUAL.isStrict();",
        ", Shared.USUAL.parse(",
        "Shared.count((Object[]) ",
    ] {
        assert!(source.contains(expected), "{expected} in {source}");
    }
    // With nothing to assert, they get no test.
    for of_the_worker in ["isHeadless()", "user()", "threads()"] {
        assert!(!source.contains(of_the_worker), "{source}");
    }
}

#[test]
fn properties_are_copied_in_one_test_and_containers_are_looked_into() {
    let run =
        Workspace::with("lab.Card").generate("out", "lab.Card", "--evaluations 20000 --jobs 1");

    run.assert_complete();
    assert_has(
        &run.source,
        &[
            "void update_populatedForm_populatesCard()",
            "assertEquals(\"Paris\", card.getCity());",
            "result.get(0).getText());",
            "result.orElseThrow());",
            "assertEquals(Map.of(\"name\", 4), ",
        ],
    );
}

#[test]
fn a_persons_class_under_the_suites_name_is_left_alone() {
    let workspace = Workspace::with("lab.Vault");
    let (file, own) = (
        "out/lab/VaultTest.java",
        "package lab;\n\nclass VaultTest {\n}\n",
    );
    workspace.write(file, own);

    let said = workspace.run(
        "generate --classpath classes --class lab.Vault --out out --suffix Test",
        1,
    );

    assert!(said.contains("left alone"), "{said}");
    assert_eq!(workspace.read(file), own);
}
