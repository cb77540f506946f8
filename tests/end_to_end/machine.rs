//! Written tests are harmless, keep no secret and pass on machines other than this one.

use std::env::join_paths;
use std::path::Path;

use crate::jacoco::{JUNIT, fetch};
use crate::workspace::{Workspace, succeeded};

const SECRET: &str = "a-password-that-must-reach-no-file-at-all";
const FLAGS: &str = "--evaluations 3000 --jobs 1";

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no {part} in\n{text}");
    }
}

#[track_caller]
fn assert_lacks(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(!text.contains(part), "{part} in\n{text}");
    }
}

/// Everything that a run wrote or printed, apart from the compiler's output.
fn all_written(workspace: &Workspace, folders: &[&str]) -> String {
    let files = folders.iter().flat_map(|folder| workspace.files(folder));
    files.map(|(_, text)| text).collect()
}

#[test]
fn a_test_that_would_do_harm_on_some_machine_is_not_written() {
    let run = Workspace::with("machine.Janitor").generate("out", "machine.Janitor", FLAGS);

    assert_lacks(&run.source, &[".when", ".onWindows"]);
    assert_has(&run.source, &["assertEquals(42, janitor.harmless("]);
}

#[test]
fn what_an_initialiser_read_of_the_machine_is_neither_asserted_nor_leaked() {
    let workspace = Workspace::with("machine.Profile");
    workspace.write("token.txt", SECRET);
    let flags = format!("--classpath classes --class machine.Profile {FLAGS}");
    let mut command = workspace.command("out", &flags);

    let run = workspace.finish("out", succeeded(command.env("PROFILE_KEY", SECRET)));

    let written = all_written(&workspace, &["out", "out.saved"]);
    assert_lacks(
        &format!("{written}{}{}{}", run.report, run.stdout, run.stderr),
        &[SECRET],
    );
    assert_has(
        &run.source,
        &[
            r#"assertTrue(profile.header().startsWith("Bearer "));"#,
            r#"assertTrue(profile.folder().endsWith("/.profile"));"#,
            "assertEquals(2, profile.roles());",
        ],
    );
    let steady = run.source.replace("assertEquals(2, profile.roles())", "");
    assert_lacks(&steady, &["assertEquals(", "assertFalse(", "assertNull("]);
}

#[test]
fn what_is_steady_is_asserted_beside_what_is_not() {
    let run = Workspace::with("machine.Receipt").generate("out", "machine.Receipt", FLAGS);

    run.assert_complete();
    assert_has(
        &run.source,
        &[
            "assertEquals(25, receipt.getTotal());",
            r#".startsWith("Receipt "));"#,
            r#".endsWith(" follows"));"#,
            r#"assertEquals(String.format("%.2f EUR", 1.50), receipt.price());"#,
            r#"assertEquals("Thank you" + System.lineSeparator(), receipt.footer());"#,
            r#".endsWith("latest.txt"));"#,
            r#"assertEquals("open", Receipt.term("#,
            r#"assertEquals("overdue", Receipt.term("#,
        ],
    );
    assert_lacks(&run.source, &["receipts/", "dir"]);
}

#[test]
fn shared_state_is_put_back_or_its_test_is_not_written() {
    let workspace = Workspace::with("machine.Globals");

    let run = workspace.generate("out", "machine.Globals", FLAGS);

    assert_lacks(
        &run.source,
        &[".openScope", ".alias", ".install", ".silence"],
    );
    assert_has(
        &run.source,
        &[
            "Globals.square(",
            "Globals.greet()",
            "assertEquals(7, Globals.bannerLength());",
            "assertEquals(12, Globals.fee());",
            r#"Globals.ticket().startsWith("Ticket ")"#,
        ],
    );
    let mut entering = run
        .source
        .split("@Test")
        .filter(|test| test.contains(".enter()"));
    assert_has(
        entering.next().unwrap(),
        &["@ResourceLock(Resources.GLOBAL)", "Globals.clearTenant()"],
    );

    let junit = fetch(JUNIT);
    let class_path = join_paths([Path::new("classes"), &junit]).unwrap();
    let mut javac = workspace.tool("javac");
    succeeded(
        javac
            .args(["-d", "classes", "-cp"])
            .arg(&class_path)
            .arg(&run.file),
    );
    succeeded(workspace.tool("java").arg("-cp").arg(&class_path).args([
        "org.junit.platform.console.ConsoleLauncher",
        "execute",
        "--fail-if-no-tests",
        "--select-class=machine.GlobalsGeneratedTest",
        "--config=junit.jupiter.execution.parallel.enabled=true",
        "--config=junit.jupiter.execution.parallel.mode.default=concurrent",
    ]));
}

#[test]
fn suites_of_the_first_release_are_checked_by_todays_rules() {
    let workspace = Workspace::with("machine.Profile");
    for class in ["Janitor", "Globals"] {
        workspace.compile(&format!("machine.{class}"));
    }
    let earlier = Workspace::copy_of("format-1").files("machine");
    for (name, text) in &earlier {
        workspace.write(
            &format!("out/machine/{}", name.replace(".txt", ".java")),
            text,
        );
    }
    let mut command = workspace.command(
        "out",
        &format!("--classpath classes --class machine.* {FLAGS}"),
    );

    let output = command.env("PROFILE_KEY", SECRET).output().unwrap();

    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert_eq!(output.status.code(), Some(1), "{printed}");
    assert_has(
        &printed,
        &[
            "header_",
            "cores_",
            "whenSet_",
            "whenEqual_",
            "alias_",
            "silence_",
            "--accept",
        ],
    );
    assert!(earlier.values().any(|text| text.contains(SECRET)));
    assert_lacks(&(printed + &workspace.read("out.json")), &[SECRET]);
}

#[test]
fn logging_costs_no_test_and_the_builds_secret_is_seen_only_by_the_last_check() {
    let project = Workspace::copy_of("noisy");
    let mut command = project.testsmith();
    command.arg("generate").args(FLAGS.split(' '));

    let output = succeeded(command.env("NOISY_PASSWORD", SECRET));

    let suite = project.read("src/test/java/noisy/DeskGeneratedTest.java");
    assert_has(
        &suite,
        &[
            "assertEquals(5, desk.fee(true));",
            r#"assertEquals("north", desk.region());"#,
            r#"desk.login().startsWith("password ")"#,
        ],
    );
    assert_lacks(&suite, &[".tag(", ".quieten(", ".rotate("]);
    assert!(!project.path("logs").exists());
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert_lacks(
        &(printed + &all_written(&project, &["src", "testsmith-out"])),
        &[SECRET],
    );
    let mut maven = project.tool("mvn");
    succeeded(
        maven
            .args(["--batch-mode", "--quiet", "test"])
            .env("NOISY_PASSWORD", SECRET),
    );
}
