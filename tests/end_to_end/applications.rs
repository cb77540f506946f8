//! Injected classes, with the real Mockito and AssertJ, and without them.

use std::collections::BTreeSet;

use crate::workspace::{Run, Workspace, succeeded};

const FLAGS: &str = "--evaluations 4000 --jobs 1";
pub const RULES: &str = r#"
junit = 4
assertions = "assertj"

[application]
factories = ["clinic.Fixtures"]
before_each = ["clinic.Fixtures#reset"]
mock_static = ["clinic.Session"]
never_call = ["clinic.Records#wipe"]
"#;

pub fn clinic() -> Workspace {
    Workspace::with_dependencies("clinic")
}

fn generate(clinic: &Workspace, out: &str, flags: &str) -> Run {
    let flags = format!("--classpath @path {FLAGS} {flags}");
    clinic.finish(out, succeeded(&mut clinic.command(out, &flags)))
}

#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no {part} in\n{text}");
    }
}

#[test]
fn an_injected_class_gets_mocks_data_and_the_rules_of_its_team() {
    let clinic = clinic();

    let run = generate(&clinic, "plain", "--class clinic.Re*");

    let reminders = clinic.read("plain/clinic/RemindersGeneratedTest.java");
    assert_eq!(run.report["classes"][1]["uncovered"], serde_json::json!([]));
    assert_has(
        &reminders,
        &[
            "@ExtendWith(MockitoExtension.class)",
            "@InjectMocks",
            "invokeMethod(reminders, \"start\");",
            ".thenReturn(Optional.of(patient));",
            "doThrow(new IOException(",
            "verify(pager).send(pageCaptor.capture());",
            ", pageCaptor.getValue().phone());",
            "assertEquals(\"No such patient\", thrown.getMessage());",
        ],
    );
    for unwanted in ["NullPointer", "setAddress", "lenient"] {
        assert!(!reminders.contains(unwanted), "{reminders}");
    }
    assert_eq!(run.report["classes"][1]["findings"], serde_json::json!([]));
    assert_has(
        &run.stdout,
        &[
            "mock_static = [\n    \"clinic.Session\",",
            "gives a Licence",
        ],
    );

    clinic.write("rules.toml", RULES);
    let run = generate(
        &clinic,
        "ruled",
        "--class clinic.Records --config rules.toml",
    );

    run.assert_complete();
    assert_has(
        &run.source,
        &[
            "Strictness.STRICT_STUBS",
            "Fixtures.reset();",
            "Fixtures.licence()",
            "mockStatic(Session.class)",
            "assertThat(records.access(",
        ],
    );
    assert!(!run.source.contains("wipe"), "{}", run.source);
    assert!(!run.stdout.contains("testsmith.toml"), "{}", run.stdout);

    clinic.write("rules.toml", "[application]\nmockito = false");
    let run = generate(
        &clinic,
        "stubbed",
        "--class clinic.Reminders --config rules.toml --no-mutants",
    );

    run.assert_complete();
    assert_has(&run.source, &["setField(reminders, \"patients\", "]);
    assert!(!run.source.contains("mockito"), "{}", run.source);

    clinic.write("rules.toml", RULES.replace("#reset", "#rest"));
    let error = clinic.run(
        "generate --classpath @path --class clinic.Records --config rules.toml",
        2,
    );
    assert_has(
        &error,
        &["clinic.Fixtures declares no static method of that name"],
    );
}

#[test]
fn mocks_change_their_answers_run_callbacks_and_stand_in_for_schedulers() {
    let clinic = clinic();

    let run = generate(&clinic, "ward", "--class clinic.Ward");

    run.assert_complete();
    assert_has(
        &run.source,
        &[
            "mockedTimers = mockConstruction(Timer.class);",
            "mockedScheduledThreadPoolExecutors.close();",
            ".thenReturn(null);",
            "invocation.<Function<String, String>>getArgument(0).apply(",
            "invocation.<Runnable>getArgument(0).run();",
            ").lock();",
            "setHiddenField(ward, Unit.class, \"desk\", ",
        ],
    );
}

#[test]
fn the_steady_part_of_an_argument_or_a_message_is_asserted() {
    let run = generate(&clinic(), "out", "--class clinic.Tills");

    assert_has(
        &run.source,
        &[
            r#"print(startsWith("Receipt "), eq(String.format("%.2f EUR", 9.50)));"#,
            r#"assertEquals(String.format("Till %d is closed", 3), thrown.getMessage());"#,
        ],
    );
}

#[test]
fn without_mockito_a_wide_interface_gets_a_proxy_that_answers_by_column_and_by_row() {
    let run = Workspace::with("depot.Shelves").generate("out", "depot.Shelves", FLAGS);

    run.assert_complete();
    assert_has(
        &run.source,
        &[
            "stub(ResultSet.class)",
            "\"select * from shelf where aisle = ? and floor = ?\"",
            "\"next\").thenReturn(true, true, true, false);",
            "\"getInt\", \"load\").thenReturn(",
            "\"setString\", 1, \"aisle\").verifyTimes(1);",
        ],
    );
}

#[test]
fn a_produced_class_is_injected_and_gets_valid_entities_and_calls_of_its_listener() {
    let run = Workspace::with("depot.Beans").generate("out", "depot.Dispatch", FLAGS);

    assert_eq!(run.class()["mutation"]["survivors"], serde_json::json!([]));
    assert_has(
        &run.source,
        &[
            "dispatch = new Dispatch(carrier);",
            "parcel.setLabel(\"label\");",
            "setField(parcel, \"id\", ",
            "getArgument(1).lost();",
            "Map.of(\"signedBy\", ",
        ],
    );
    let bill = run.source.split("\"bill\", ").nth(1).unwrap();
    let numbers: BTreeSet<_> = bill
        .split(')')
        .next()
        .unwrap()
        .split(", ")
        .map(|it| it.trim_end_matches('L'))
        .collect();
    assert_eq!(numbers.len(), 3, "{}", run.source);
}
