//! Seeds from the project's own tests, and from sample values.

use std::fs;

use serde_json::json;

use crate::workspace::{Workspace, succeeded};

#[test]
fn a_password_comes_from_a_junit_4_test_through_its_superclass_or_from_a_log_or_a_resource() {
    let workspace = Workspace::with("lab.Gate");
    workspace.write("own/Base.java", "package lab; abstract class Base { Gate gate; @Before public void make() { gate = new Gate(); }
        String spell(String... words) { return String.join(\", \", words); } }");
    workspace.write("own/GateTest.java", b"package lab;\r\nimport static org.junit.Assert.*;\r\npublic class GateTest extends Base {
        @Test public void opens() { assertEquals(\"why\", \"open\", gate.open(spell(\"ouvre\" + '-' + \"toi\", \"s\xe9same\"))); } }");
    workspace.write(
        "test/java/GateTest.java",
        "class GateTest { @Test void t() { load(\"/secret.txt\"); } }",
    );
    workspace.write("test/resources/secret.txt", b"ouvre-toi, s\xe9same");
    workspace.write("log.txt", "\u{feff}let me in\r\nouvre-toi, sésame\r\n");

    let [plain, seeded, sampled, loaded] = [
        "--jobs 1",
        "--seed-tests own --encoding ISO-8859-1",
        "--seed-values log.txt",
        "--seed-tests test/java",
    ]
    .map(|flags| workspace.generate("out", "lab.Gate", &format!("--evaluations 2000 {flags}")));

    let expectation = "assertEquals(\"open\"";
    assert!(!plain.source.contains(expectation), "{}", plain.source);
    assert!(seeded.source.contains(expectation), "{}", seeded.source);
    assert!(sampled.source.contains(expectation), "{}", sampled.source);
    assert!(loaded.source.contains(expectation), "{}", loaded.source);
    let seed = &seeded.class()["seeds"][0];
    assert!(
        seed["name"] == "GateTest.opens"
            && seed["left_out"].is_null()
            && seed["disagreements"][0].is_null(),
        "{seed:#}"
    );
}

#[test]
fn everything_that_the_writer_produces_reads_back_with_the_same_coverage() {
    // The last number counts the branches of static initialisers, which belong to no test.
    for (class, junit, initialising) in [
        ("lab.Awkward", 5, 0),
        ("lab.Idioms", 4, 2),
        ("lab.Vault", 4, 0),
        ("lab.Registry", 5, 2),
    ] {
        let workspace = Workspace::with(class);
        let written = workspace.generate(
            "first",
            class,
            &format!("--evaluations 4000 --junit {junit}"),
        );
        let seeds = written.class()["tests"].as_u64().unwrap();

        let read = workspace.generate(
            "second",
            class,
            "--evaluations 1 --no-mutants --seed-tests first --explain",
        );

        let all = read.class()["seeds"].as_array().unwrap();
        let odd: Vec<_> = all
            .iter()
            .filter(|it| !it["disagreements"][0].is_null())
            .collect();
        assert!(
            all.len() as u64 == seeds && odd.is_empty(),
            "{odd:#?}\n{}",
            written.source
        );
        assert_eq!(
            read.class()["seeded_branches"],
            written.count("branches").0 - initialising,
            "{}",
            written.source
        );
    }
}

#[test]
fn calls_that_share_only_static_state_are_read_together() {
    let workspace = Workspace::with("lab.Ticket");
    workspace.write(
        "own/TicketTest.java",
        r#"@Test void t() { Ticket.prepare("a"); assertEquals("a", Ticket.issue());
        assertEquals("blank", Ticket.issue()); assertEquals("a", Ticket.issue()); }"#,
    );

    let run = workspace.generate(
        "out",
        "lab.Ticket",
        "--evaluations 50 --no-mutants --seed-tests own",
    );

    let wrong = json!([{ "expected": r#"assertEquals("a", Ticket.issue());"#, "actual": r#"the value was "blank""# }]);
    assert_eq!(run.class()["seeds"][0]["disagreements"], wrong);
}

#[test]
fn a_run_that_writes_among_its_seeds_replays() {
    let workspace = Workspace::with("lab.Gate");
    workspace.write(
        "out/lab/GateTest.java",
        "class GateTest { @Test void t() { Gate.fee(\"x\"); } }",
    );
    let first = workspace.generate("out", "lab.Gate", "--evaluations 1500 --seed-tests out");

    succeeded(
        workspace
            .testsmith()
            .args(["generate", "--replay", "out.json"]),
    );

    assert_eq!(fs::read_to_string(&first.file).unwrap(), first.source);
}
