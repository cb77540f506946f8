//! Builds that differ from the default in many ways at once. Each must stay green and run the suites.

use std::process::Command;

use serde_json::json;

use crate::workspace::{Workspace, succeeded, tool_named_by};

const SECRET: &str = "made-up-s3cret";
const SUITE: &str = "src/test/java/depot/TillGeneratedSpec.java";
const REPORT: &str = "testsmith-out/report.json";
const GENERATE: &str = "generate --class Till --evaluations 500 --jobs 1 --no-mutants";

/// Runs testsmith with a secret in its environment, and gives all that it printed.
#[track_caller]
fn run(project: &Workspace, words: &str, status: i32) -> String {
    let mut command = project.testsmith();
    let output = command
        .args(words.split(' '))
        .env("DEPOT_SECRET", SECRET)
        .output()
        .unwrap();
    let text = String::from_utf8([output.stderr, output.stdout].concat()).unwrap();
    assert_eq!(output.status.code(), Some(status), "{words}\n{text}");
    assert!(!text.contains(SECRET), "{text}");
    text
}

fn run_build(mut command: Command, arguments: &[&str]) {
    succeeded(command.args(arguments).env("DEPOT_SECRET", "another"));
}

/// What holds for both tools once the suite is written.
fn assert_follows_the_build(project: &Workspace) {
    let suite = project.read(SUITE);
    for expected in [
        "assertEquals(1234, Till.limit())",
        "assertEquals(4321, Till.bonus())",
        "\t@SuppressWarnings(\"deprecation\")\n\tvoid oldPrice",
        "assertEquals(77, Till.oldPrice())",
        "Till.size(",
        "@Tag(\"unit\")",
    ] {
        assert!(suite.contains(expected), "{expected}\n{suite}");
    }
    assert_eq!(suite.matches("@SuppressWarnings").count(), 1, "{suite}");
    assert!(
        suite.starts_with("/* Licensed to the depot. */\npackage"),
        "{suite}"
    );
    let module = &project.json(REPORT)["modules"][0];
    assert_eq!(module["environment"], json!({"DEPOT_REGION": "north"}));
    assert_eq!(module["java"]["encoding"], "windows-1251");
    assert!(
        module["jvm_args"]
            .as_array()
            .unwrap()
            .contains(&json!("-Ddepot.currency=EUR"))
    );
    for (path, text) in project
        .files("testsmith-out")
        .into_iter()
        .chain(project.files("src"))
    {
        assert!(!text.contains(SECRET), "{path}");
    }
}

fn assert_rejected(project: &Workspace, output: &str) {
    assert!(
        output.contains("the build rejects the new tests") && output.contains("Name the author."),
        "{output}"
    );
    assert!(!project.path("src/test/java").exists());
    assert!(
        project
            .path(&format!("testsmith-out/report.rejected/{SUITE}"))
            .exists()
    );
}

#[test]
fn a_demanding_maven_build_runs_the_suite_and_is_not_stopped_by_it() {
    let project = Workspace::copy_of("demanding");

    run(
        &project,
        &format!("{GENERATE} --build-arg -Ddepot.key={SECRET} --jvm-arg -Ddepot.login={SECRET}"),
        0,
    );

    assert_follows_the_build(&project);
    let suite = project.read(SUITE);
    assert!(suite.contains("assertEquals(19, Till.tax())"), "{suite}");
    run_build(project.tool("mvn"), &["--batch-mode", "--quiet", "test"]);
    assert!(
        project
            .read("target/surefire-reports/depot.TillGeneratedSpec.txt")
            .contains("Failures: 0")
    );
    let error = run(&project, &format!("generate --replay {REPORT}"), 2);
    assert!(
        error.contains("again: --jvm-arg -Ddepot.login=... --build-arg -Ddepot.key=..."),
        "{error}"
    );

    let again = "--jvm-arg -Ddepot.login=other --build-arg -Ddepot.key=other";
    run(
        &project,
        &format!("generate --replay {REPORT} --jobs 1 {again}"),
        0,
    );
    assert_eq!(project.read(SUITE), suite);

    // Both files now fail the build's first step, and only ours may be formatted.
    let persons = "src/test/java/depot/Helper.java";
    let unformatted = "package depot;\n\nclass Helper {\n    int count;\n}\n";
    project.write(persons, unformatted);
    project.edit(SUITE, "\t", "    ");
    let output = run(&project, GENERATE, 0);

    assert_eq!(project.read(SUITE), suite);
    assert_eq!(project.read(persons), unformatted);
    assert!(output.contains("did so before this run"), "{output}");
}

#[test]
fn tests_that_a_late_check_of_mavens_rejects_are_taken_back() {
    let project = Workspace::copy_of("demanding");

    let output = run(&project, &format!("{GENERATE} --build-arg -Pauthors"), 1);

    assert_rejected(&project, &output);
    assert!(
        !project
            .path("target/test-classes/depot/TillGeneratedSpec.class")
            .exists()
    );
}

#[test]
fn a_check_that_names_one_suite_costs_only_that_one() {
    let project = Workspace::copy_of("demanding");
    project.edit(
        "pom.xml",
        "value=\"@author\"",
        "value=\"class TillGenerated\"",
    );
    project.edit(
        "pom.xml",
        "\"minimum\" value=\"1\"",
        "\"minimum\" value=\"0\"",
    );
    project.edit(
        "pom.xml",
        "\"maximum\" value=\"1\"",
        "\"maximum\" value=\"0\"",
    );

    let output = run(
        &project,
        &format!("{GENERATE} --class FlatTax --no-skip --build-arg -Pauthors"),
        1,
    );

    assert!(
        output.contains("the build rejects some of the new tests"),
        "{output}"
    );
    assert_eq!(
        Vec::from_iter(project.files("src/test/java/depot").into_keys()),
        ["FlatTaxGeneratedSpec.java"]
    );
    assert!(
        project
            .path(&format!("testsmith-out/report.rejected/{SUITE}"))
            .exists()
    );
}

#[test]
fn a_suite_that_no_longer_compiles_does_not_stop_a_merge() {
    let shop = Workspace::copy_of("shop");
    let generate = "generate --evaluations 300 --jobs 1 --no-mutants --class";
    let own = "checkout/src/test/java/shop/checkout/BasketTest.java";
    run(&shop, &format!("{generate} Discount"), 0);
    shop.edit(
        "pricing/src/main/java/shop/pricing/Discount.java",
        "label(",
        "caption(",
    );
    shop.write(own, "package shop.checkout;\n\nclass BasketTest {\n}\n");

    let output = run(&shop, &format!("{generate} Basket --merge"), 0);

    assert!(shop.read(own).contains("@Test"));
    assert!(output.contains("DiscountGeneratedTest.java"), "{output}");
}

#[cfg(unix)]
#[test]
#[ignore = "needs Gradle in TESTSMITH_TEST_GRADLE"]
fn a_demanding_gradle_build_rejects_one_suite_and_runs_another() {
    /// Ends the daemon that spares this test four starts of Gradle.
    struct Daemon(Command);
    impl Drop for Daemon {
        fn drop(&mut self) {
            drop(self.0.args(["gradlew", "--stop"]).output());
        }
    }
    tool_named_by("TESTSMITH_TEST_GRADLE");
    let project = Workspace::copy_of("demanding");
    // With a registry of its own, the daemon is the only one that `--stop` finds.
    project.write(
        "gradlew",
        "exec \"$TESTSMITH_TEST_GRADLE\" \"-Dorg.gradle.daemon.registry.base=$PWD/.gradle/daemon\" \"$@\"\n",
    );
    let _daemon = Daemon(project.tool("sh"));
    let generate = format!("{GENERATE} --build-tool gradle");

    let output = run(&project, &format!("{generate} --build-arg -Pauthors"), 1);

    assert_rejected(&project, &output);

    let persons = "src/test/java/depot/Helper.java";
    let unformatted = "package depot;\n\nclass Helper {\n    int count;\n}\n";
    project.write(persons, unformatted);
    run(&project, &generate, 0);

    assert_eq!(project.read(persons), unformatted);
    assert_follows_the_build(&project);
    // Gradle runs these tests on the class path, where module-info provides nothing.
    assert!(project.read(SUITE).contains("assertEquals(-1, Till.tax())"));
    std::fs::remove_file(project.path(persons)).unwrap();
    run_build(project.tool("sh"), &["gradlew", "--quiet", "check"]);
    assert!(
        project
            .read("build/test-results/test/TEST-depot.TillGeneratedSpec.xml")
            .contains("failures=\"0\"")
    );
}
