//! What becomes of tests that are already there.

use std::process::Stdio;

use crate::workspace::{Workspace, fixtures, succeeded};

const SOURCE: &str = "src/shop/pricing/Discount.java";
const SUITE: &str = "out/shop/pricing/DiscountGeneratedTest.java";
const GENERATE: &str = "generate --classpath classes --class shop.pricing.Discount --out out --evaluations 2000 --jobs 1";

fn discount() -> Workspace {
    let workspace = Workspace::empty();
    workspace.write(
        SOURCE,
        std::fs::read(fixtures().join("shop/pricing/src/main/java/shop/pricing/Discount.java"))
            .unwrap(),
    );
    compile(&workspace);
    workspace
}

fn compile(workspace: &Workspace) {
    succeeded(
        workspace
            .tool("javac")
            .args(["-g", "-d", "classes", SOURCE]),
    );
}

#[test]
fn a_regression_is_reported_and_replaced_only_when_accepted() {
    let workspace = discount();
    workspace.run(GENERATE, 0);
    let first = workspace.read(SUITE);
    workspace.edit(SOURCE, "? 15", "? 20");
    workspace.edit(SOURCE, "label(", "caption(");
    compile(&workspace);

    let summary = workspace.run(GENERATE, 1);

    assert!(
        summary.contains("fails: ")
            && summary.contains("no longer compiles")
            && summary.contains("--accept"),
        "{summary}"
    );
    assert_eq!(workspace.read(SUITE), first);
    let sarif = workspace.run("report testsmith-out/report.json --format sarif", 0);
    assert!(sarif.contains("DiscountGeneratedTest.java"), "{sarif}");

    workspace.run(&format!("{GENERATE} --accept"), 0);

    let second = workspace.read(SUITE);
    let passing = first
        .split("@Test")
        .find(|it| it.contains("IllegalArgumentException"))
        .unwrap();
    assert!(
        second.contains(passing.trim_end().trim_end_matches('}')),
        "{second}"
    );
    assert!(
        second.contains("assertEquals(20, ")
            && second.contains("caption(")
            && !second.contains("label("),
        "{second}"
    );
}

#[test]
fn a_second_run_changes_nothing_even_after_reformatting_in_a_fresh_clone() {
    let workspace = discount();
    workspace.run(GENERATE, 0);
    let reformatted = workspace
        .read(SUITE)
        .replace("    ", "\t")
        .replace(") {\n", ")\n\t{\n")
        .replace('\n', "\r\n");
    workspace.write(SUITE, &reformatted);

    assert!(workspace.run(GENERATE, 0).contains("(unchanged)"));
    std::fs::remove_dir_all(workspace.path("testsmith-out")).unwrap();
    assert!(workspace.run(GENERATE, 0).contains("(unchanged)"));

    assert_eq!(workspace.read(SUITE), reformatted);
}

#[cfg(unix)]
#[test]
fn the_header_tag_suffix_and_formatter_are_the_users() {
    let workspace = discount();
    workspace.write("testsmith.toml", "header = 'Copyright Acme'\ntag = 'generated'\nsuffix = 'RegressionTest'\nformatter = \"sed 's/    /  /g'\"\n");

    workspace.run(GENERATE, 0);

    let suite = workspace.read("out/shop/pricing/DiscountRegressionTest.java");
    assert!(suite.starts_with("// Copyright Acme\n"), "{suite}");
    assert!(
        suite.contains("@Tag(\"generated\")\nclass DiscountRegressionTest {\n")
            && suite.contains("\n  @Test\n"),
        "{suite}"
    );
}

#[test]
fn tests_merge_into_a_persons_class_whose_every_line_stays() {
    let workspace = discount();
    let path = "out/shop/pricing/DiscountTest.java";
    let own = "package shop.pricing;\r\n\r\nimport org.junit.Assert;\r\nimport org.junit.Test;\r\n\r\npublic class DiscountTest {\r\n\t@Test public void  free() { Assert.assertEquals(\"free\", Discount.label(0)); }\r\n}\r\n";
    workspace.write(path, own);

    workspace.run(&format!("{GENERATE} --merge"), 0);

    let merged = workspace.read(path);
    let mut lines = merged.split_inclusive('\n');
    assert!(
        own.split_inclusive('\n')
            .all(|line| lines.any(|it| it == line)),
        "{merged}"
    );
    assert!(
        merged.contains("import static org.junit.Assert.assertEquals;\r\n")
            && merged.contains("\tpublic void percent_"),
        "{merged}"
    );
    assert!(!workspace.path(SUITE).exists());

    workspace.run(&format!("{GENERATE} --merge --redo"), 0);
    assert_eq!(workspace.read(path), merged);
}

#[test]
fn a_method_or_a_line_gets_tests_of_its_own() {
    let workspace = discount();

    workspace.run(&format!("{GENERATE} --method label"), 0);
    assert!(!workspace.read(SUITE).contains("percent("));

    workspace.run(
        &GENERATE.replace("shop.pricing.Discount", "Discount.java:9"),
        0,
    );
    let suite = workspace.read(SUITE);
    assert!(
        suite.contains("label(")
            && suite.contains("IllegalArgumentException")
            && !suite.contains("assertEquals(15"),
        "{suite}"
    );
}

#[test]
fn a_weak_suite_grows_in_a_fresh_clone_and_loses_nothing_to_another_junit_or_a_replay() {
    let workspace = discount();
    workspace.run(
        &format!(
            "{} --junit 4 --report weak.json",
            GENERATE.replace("2000", "1")
        ),
        0,
    );
    let weak = workspace.read(SUITE);

    let summary = workspace.run(GENERATE, 0);

    let strong = workspace.read(SUITE);
    let count = |suite: &str| suite.matches("@Test").count();
    assert!(
        count(&strong) > count(&weak) && !strong.contains("jupiter"),
        "{strong}"
    );
    assert!(summary.contains("stays in JUnit 4"), "{summary}");

    let summary = workspace.run("generate --replay weak.json --jobs 1", 1);

    assert!(
        summary.contains("passing tests, so it is left alone"),
        "{summary}"
    );
    assert_eq!(workspace.read(SUITE), strong);

    workspace.run(&format!("{GENERATE} --junit 5 --accept"), 0);
    assert!(workspace.read(SUITE).contains("jupiter"));
}

#[test]
fn accepting_removes_neither_tests_that_lack_a_jar_nor_a_persons_comment() {
    let workspace = Workspace::empty();
    workspace.compile_class("library", "Helper", "static int one() { return 1; }");
    workspace.compile_class(
        "classes",
        "Needy",
        "public static int f() { return Helper.one(); }",
    );
    let path = "out/p/NeedyGeneratedTest.java";
    let generate =
        "generate --class p.Needy --out out --evaluations 200 --jobs 1 --accept --classpath";
    workspace.write("all.txt", "classes\nlibrary");
    workspace.run(&format!("{generate} @all.txt"), 0);
    let suite = format!("// Ask Ada about the rounding.\n{}", workspace.read(path));
    workspace.write(path, &suite);

    let summary = workspace.run(&format!("{generate} classes"), 1);

    assert!(
        summary.contains("the class path lacks p.Helper"),
        "{summary}"
    );
    assert_eq!(workspace.read(path), suite);

    workspace.compile_class("classes", "Needy", "public static int g() { return 2; }");
    workspace.run(&format!("{generate} classes"), 0);

    let renewed = workspace.read(path);
    assert!(
        renewed.starts_with("// Ask Ada") && !renewed.contains("Needy.f()"),
        "{renewed}"
    );
}

#[test]
fn a_second_run_waits_for_the_first() {
    let workspace = discount();
    let start = || {
        let mut command = workspace.testsmith();
        command
            .args(GENERATE.split(' '))
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command.spawn().unwrap()
    };

    let outputs = [start(), start()].map(|run| run.wait_with_output().unwrap());

    assert!(outputs.iter().all(|output| output.status.success()));
    let said = |words: &str| {
        let texts = outputs
            .iter()
            .map(|output| [&output.stderr[..], &output.stdout].concat());
        texts
            .filter(|text| String::from_utf8_lossy(text).contains(words))
            .count()
    };
    assert_eq!(
        [said("waiting for another run"), said("(unchanged)")],
        [1, 1]
    );
}

#[test]
fn on_a_class_path_a_comment_is_no_change_and_a_constant_in_another_file_is_one() {
    let workspace = Workspace::empty();
    workspace.compile_class("library", "Rate", "static final int PERCENT = 19;");
    let compile_tax = || {
        workspace.compile_class(
            "classes",
            "Tax",
            "public static int of() { return Rate.PERCENT; }",
        )
    };
    compile_tax();
    workspace.write(".gitignore", "classes\nlibrary\ntestsmith-out\n");
    let generate = "generate --classpath classes --class p.Tax --source-path sources --out out --evaluations 200 --jobs 1";
    workspace.run(generate, 0);
    workspace.commit();
    let since = format!("{generate} --changed-since HEAD");

    workspace.edit(
        "sources/p/Tax.java",
        "{ return",
        "{\n// Today's rate.\nreturn",
    );
    assert!(workspace.run(&since, 0).contains("No class needs tests"));

    workspace.compile_class("library", "Rate", "static final int PERCENT = 20;");
    compile_tax();
    assert!(
        workspace
            .run(&since, 1)
            .contains("expected: <19> but was: <20>")
    );
}
