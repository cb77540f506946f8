//! Unusable input gets one clear error, and exit status 2.

use std::fs;

use crate::workspace::Workspace;

#[test]
fn each_kind_of_bad_input_names_its_cause() {
    let workspace = Workspace::with("lab.Vault");
    let mut class = fs::read(workspace.path("classes/lab/Vault.class")).unwrap();
    class[7] = 44 + 99;
    fs::create_dir_all(workspace.path("future/lab")).unwrap();
    fs::write(workspace.path("future/lab/Vault.class"), class).unwrap();
    fs::write(workspace.path("broken.jar"), "PK and nothing more").unwrap();
    fs::write(
        workspace.path("typo.toml"),
        "\u{feff}seed = 1\r\nbugdet = '3s'\r\n",
    )
    .unwrap();
    fs::write(workspace.path("later.json"), r#"{"format": 99}"#).unwrap();
    workspace.write("prices.txt", b"12,50 \x80\n");

    for (flags, expected) in [
        (
            "--classpath classes --class lab.Vault --java-home nowhere",
            "nowhere",
        ),
        (
            "--classpath classes --class lab.Vaul",
            "did you mean lab.Vault?",
        ),
        ("--classpath broken.jar --class lab.Vault", "broken.jar"),
        ("--classpath future --class lab.Vault", "Java 99"),
        (
            "--classpath classes --class lab.Vault --config typo.toml",
            "line 2: unknown key `bugdet`\n  did you mean `budget`?",
        ),
        (
            "--classpath classes --class lab.Vault --jvm-arg -Xmx1q",
            "-Xmx1q",
        ),
        (
            "--classpath classes --class lab.Vault --budget soon",
            "such as 10s",
        ),
        (
            "--classpath classes --class lab.Vault --seed-values prices.txt",
            "prices.txt: it is not valid Unicode",
        ),
        ("--classpath classes", "give --class"),
        ("--replay later.json", "its format is 99"),
    ] {
        let output = workspace.command("out", flags).output().unwrap();

        let stderr = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(2), "{flags}: {stderr}");
        assert!(
            stderr.contains(expected) && stderr.matches("error: ").count() == 1,
            "{flags}: {stderr}"
        );
        assert!(!workspace.path("out").exists());
    }
}

#[test]
fn a_report_never_replaces_another_kind_of_file() {
    let workspace = Workspace::with("lab.Vault");
    fs::write(workspace.path("notes.json"), "{\"mine\": true}").unwrap();

    let output = workspace
        .command("notes", "--classpath classes --class lab.Vault")
        .output()
        .unwrap();

    assert_eq!(output.status.code(), Some(2));
    assert_eq!(
        fs::read_to_string(workspace.path("notes.json")).unwrap(),
        "{\"mine\": true}"
    );
}

#[test]
fn a_type_without_code_is_reported_as_such() {
    let workspace = Workspace::with("lab.Promise");
    let flags = "generate --classpath classes --class lab.Promise --evaluations 300 --jobs 1";

    for algorithm in ["dynamosa", "ga", "sa"] {
        let output = workspace.run(&format!("{flags} --algorithm {algorithm}"), 1);

        assert!(
            output.contains("it has no code that a test can reach"),
            "{output}"
        );
    }
}

#[test]
fn a_damaged_class_and_a_failed_write_are_failures() {
    let workspace = Workspace::empty();
    workspace.compile_class("classes", "Sound", "public int f() { return 1; }");
    workspace.write("classes/p/Cut.class", b"\xca\xfe\xba\xbe");
    workspace.write("out/p", "a file where the package's folder would go");

    let summary = workspace.run(
        "generate --classpath classes --class p.* --out out --evaluations 100 --jobs 1",
        1,
    );

    assert!(
        summary.contains("p.Cut: failed: p/Cut.class in"),
        "{summary}"
    );
    assert!(
        summary.contains("p.Sound: failed: cannot write") && !summary.contains("  wrote"),
        "{summary}"
    );
    assert_eq!(
        workspace.json("testsmith-out/report.json")["classes"][1]["tests"],
        0
    );
}
