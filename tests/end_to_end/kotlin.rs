//! Kotlin subjects, with the compiler in `TESTSMITH_TEST_KOTLIN`.

use std::env;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use crate::jacoco::{JUNIT, counter, fetch, measure};
use crate::snapshots::assert_snapshot;
use crate::workspace::{Run, Workspace, fixtures, succeeded, tool_named_by};

/// An installation, and the fixture as it compiled it.
struct Kotlin {
    home: PathBuf,
    compiler: PathBuf,
    classes: PathBuf,
}

static KOTLIN: LazyLock<Kotlin> = LazyLock::new(|| {
    let home = tool_named_by("TESTSMITH_TEST_KOTLIN");
    let mut files = walkdir::WalkDir::new(&home)
        .into_iter()
        .map(|it| it.unwrap().into_path());
    let kotlin = Kotlin {
        compiler: files
            .find(|it| it.ends_with("kotlin-compiler.jar"))
            .unwrap(),
        classes: Path::new(env!("CARGO_TARGET_TMPDIR")).join("kotlin-classes"),
        home,
    };
    let _ = fs::remove_dir_all(&kotlin.classes);
    succeeded(
        kotlin
            .kotlinc()
            .arg(fixtures().join("kotlin"))
            .arg("-d")
            .arg(&kotlin.classes),
    );
    kotlin
});

impl Kotlin {
    fn kotlinc(&self) -> Command {
        let mut command = Command::new("java");
        command
            .args(["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp"])
            .arg(&self.compiler);
        command.arg("org.jetbrains.kotlin.cli.jvm.K2JVMCompiler");
        command
    }

    fn class_path(&self) -> [PathBuf; 2] {
        [
            self.classes.clone(),
            self.compiler.with_file_name("kotlin-stdlib.jar"),
        ]
    }

    fn generate(&self, workspace: &Workspace, flags: &str) -> Run {
        let mut command = workspace.command("out", &format!("--jobs 1 {flags}"));
        command.arg("--kotlin-home").arg(&self.home);
        command
            .arg("--classpath")
            .arg(env::join_paths(self.class_path()).unwrap());
        workspace.finish("out", succeeded(&mut command))
    }
}

#[track_caller]
fn assert_has(source: &str, parts: &[&str]) {
    for part in parts {
        assert!(source.contains(part), "no {part} in\n{source}");
    }
}

#[test]
#[ignore = "needs Kotlin in TESTSMITH_TEST_KOTLIN"]
fn a_kotlin_class_gets_a_kotlin_suite_that_compiles_cleanly_and_covers_what_jacoco_says() {
    let kotlin = &*KOTLIN;
    let workspace = Workspace::empty();

    let run = kotlin.generate(
        &workspace,
        "--class shop.in.Till --evaluations 6000 --tag fa$t",
    );

    run.assert_complete();
    assert_snapshot(&workspace, "out", "kotlin");
    assert!(run.file.ends_with("shop/in/TillGeneratedTest.kt"));
    assert_has(
        &run.source,
        &[
            "package shop.`in`\n",
            "@Tag(\"fa\\$t\")\nclass TillGeneratedTest {",
            "till.note = null",
            "\"\\${none}\"",
            "Till.open(",
            "Till.Settings.rounding = original",
            "Till.State.`in use`",
            ".`is`(",
            "null as String?",
            "Cents(",
            "Discount {",
            "object : Printer {",
            "override val width: Int",
            "with(till) {",
            "runSuspending { till.fetch(",
            "@OptIn(Trial::class)",
            // `Jammed` is private to its file.
            "assertThrows<IllegalStateException> {",
        ],
    );
    assert!(!run.source.contains("NullPointerException") && !run.source.contains("@Suppress"));

    let paths = kotlin
        .class_path()
        .into_iter()
        .chain([fetch(JUNIT), workspace.path("tests")]);
    let class_path = env::join_paths(paths).unwrap();
    fs::create_dir(workspace.path("tests")).unwrap();
    succeeded(
        kotlin
            .kotlinc()
            .current_dir(workspace.path(""))
            .env("LC_ALL", "C.UTF-8")
            .arg(format!("-Xfriend-paths={}", kotlin.classes.display()))
            .args(["-Werror", "-d", "tests", "out", "-cp"])
            .arg(&class_path),
    );
    let files = fs::read_dir(kotlin.classes.join("shop/in"))
        .unwrap()
        .map(|it| it.unwrap().path());
    let is_own =
        |it: &PathBuf| it.ends_with("Till.class") || it.to_string_lossy().contains("Till$");
    let xml = measure(
        &workspace,
        &class_path,
        "shop.in.TillGeneratedTest",
        &files.filter(is_own).collect::<Vec<_>>(),
    );

    assert_eq!(run.count("branches"), counter(&xml, "BRANCH"));
    assert_eq!(run.count("lines"), counter(&xml, "LINE"));
}

#[test]
#[ignore = "needs Kotlin in TESTSMITH_TEST_KOTLIN"]
fn top_level_functions_are_tested_in_a_persons_junit_4_class() {
    let kotlin = &*KOTLIN;
    let workspace = Workspace::empty();
    let own = "    @Test\n    fun `it's loud`() = assertEquals(\"A\", \"a\".shout())\n";
    let head = "package shop.`in`\n\nimport org.junit.Assert.assertEquals\nimport org.junit.Test\n";
    workspace.write(
        "out/shop/in/TillTest.kt",
        format!("{head}\nclass TillTest {{\n{own}}}\n"),
    );

    let run = kotlin.generate(
        &workspace,
        "--class shop.in.TillKt --evaluations 6000 --junit 4 --merge",
    );

    run.assert_complete();
    assert!(run.file.ends_with("TillTest.kt"));
    assert_has(
        &run.source,
        &[
            own,
            "\".shout(",
            ".isNamed)",
            "firstOr",
            "postage {",
            "isGift = true\n",
            " item(",
            "import org.junit.Assert.assertTrue\n",
        ],
    );
    assert!(!run.source.contains("isA") && !run.source.contains("retired"));
}
