//! The model's stage, against a scripted endpoint.

use std::fs;
use std::time::Duration;

use serde_json::{Value, json};

use crate::endpoint::{Endpoint, Step, reply};
use crate::workspace::{Run, Workspace, fixtures, succeeded};

const KEY: &str = "sk-scripted-0123456789";
pub const ONLY_SEEDING: &str = "stall_rounds = 0\nadversarial.rounds = 0";
pub const OPENS: &str = r#"// basic: the password opens it
    @Test void opens() { assertEquals("open", new Gate().open("ouvre-toi, sésame")); }"#;
const DOUBLES: &str = "@Test void doubles() { assertTrue(Gate.doubles(x -> 2 * x)); }";

pub fn fenced(members: &str) -> Step {
    reply(&format!(
        "Here you are:\n```java\npackage lab;\nimport org.mockito.Mockito;\nclass GateTest {{\n    {members}\n}}\n```\nThat's all."
    ))
}

/// `settings` go under `[llm]`.
fn generate(workspace: &Workspace, endpoint: &Endpoint, settings: &str, flags: &str) -> Run {
    workspace.write(
        "testsmith.toml",
        format!("[llm]\nmodel = 'scripted'\n{settings}"),
    );
    let mut command = workspace.command(
        "out",
        &format!("--classpath classes --class lab.Gate {flags} --source-path"),
    );
    command
        .arg(fixtures())
        .env("LLM_BASE_URL", &endpoint.url)
        .env("LLM_API_KEY", KEY);
    let run = workspace.finish("out", succeeded(&mut command));
    assert!(
        ![&run.stdout, &run.stderr, &run.report.to_string()]
            .iter()
            .any(|it| it.contains(KEY))
    );
    run
}

pub fn run(script: Vec<Step>, settings: &str) -> (Run, Endpoint) {
    let endpoint = Endpoint::start(script);
    (
        generate(
            &Workspace::with("lab.Gate"),
            &endpoint,
            settings,
            "--llm --evaluations 1500",
        ),
        endpoint,
    )
}

pub fn is_opened(run: &Run) -> bool {
    run.source.contains("assertEquals(\"open\"")
}

fn column(list: &Value, key: &str) -> Value {
    list.as_array()
        .unwrap()
        .iter()
        .map(|it| it[key].clone())
        .collect()
}

#[test]
fn without_the_flag_nothing_is_sent() {
    let endpoint = Endpoint::start(Vec::new());

    let run = generate(
        &Workspace::with("lab.Gate"),
        &endpoint,
        "",
        "--evaluations 300",
    );

    assert!(endpoint.requests().is_empty() && run.report["llm"].is_null());
}

#[test]
fn a_good_reply_seeds_the_search_and_a_wrong_expectation_is_only_reported() {
    let wrong = "// edge: a member pays less\n@Test void cheap() { assertEquals(3, Gate.fee(\"member\")); }";

    let (run, endpoint) = run(vec![reply(&format!("{OPENS}\n{wrong}"))], ONLY_SEEDING);

    let [request] = &endpoint.requests()[..] else {
        panic!()
    };
    assert!(
        request.head.starts_with("post /v1/chat/completions")
            && request.head.contains(&format!("bearer {KEY}"))
    );
    assert!(
        request.question().contains("No stub answers differently"),
        "{}",
        request.question()
    );
    assert!(
        is_opened(&run) && !run.source.contains("assertEquals(3,"),
        "{}",
        run.source
    );
    assert_eq!(
        column(&run.class()["seeds"], "kind"),
        json!(["basic", "edge"])
    );
    assert_eq!(
        run.class()["seeds"][0]["rationale"],
        "the password opens it"
    );
    assert!(
        run.stdout.contains("1 requests, 100 tokens in, 10 out"),
        "{}",
        run.stdout
    );
    assert!(run.stdout.contains("possible bug: the model expected `assertEquals(3, Gate.fee(\"member\"));`, but the value was 5"), "{}", run.stdout);
}

#[test]
fn a_truncated_reply_and_one_of_prose_still_give_the_password_and_an_empty_one_does_no_harm() {
    let replies = [
        "```java\nclass T { @Test void t() { new Gate().open(\"ouvre-toi, sésame",
        "Try \"ouvre-toi, sésame\" there.",
        "",
    ];

    let opened = replies.map(|it| is_opened(&run(vec![reply(it)], ONLY_SEEDING).0));

    assert_eq!(opened, [true, true, false]);
}

#[test]
fn a_refused_key_a_failing_server_silence_and_a_cap_each_give_one_warning_and_a_suite() {
    let failing = || {
        (0..9)
            .map(|_| Step::Status(500, "", format!("broken for {KEY}")))
            .collect()
    };
    let cases = [
        (
            vec![Step::Status(401, "", format!("bad key {KEY}"))],
            "",
            "HTTP 401",
            1,
        ),
        (failing(), "retries = 2", "HTTP 500: broken for [key]", 3),
        (
            failing(),
            "max_requests = 2",
            "llm.max_requests (2) is used up",
            2,
        ),
        (
            vec![Step::Silence, Step::Silence],
            "timeout_seconds = 2",
            "did not answer within 2 s",
            2,
        ),
        (
            Vec::new(),
            "max_tokens = 50",
            "llm.max_tokens (50) is used up",
            0,
        ),
    ];
    for (script, settings, warning, requests) in cases {
        let (run, endpoint) = run(script, settings);

        assert!(
            run.stderr.contains(warning) && run.stderr.matches("warning").count() == 1,
            "{}",
            run.stderr
        );
        assert!(run.source.contains("@Test"));
        assert_eq!(endpoint.requests().len(), requests);
    }
}

#[test]
fn retry_after_is_honoured_and_an_overflow_shrinks_the_prompt() {
    let overflow = json!({ "error": { "code": "context_length_exceeded" } }).to_string();
    let script = vec![
        Step::Status(429, "Retry-After: 2\r\n", String::new()),
        Step::Status(400, "", overflow),
        fenced(OPENS),
    ];

    let (run, endpoint) = run(script, &format!("context_tokens = 1000\n{ONLY_SEEDING}"));

    let [first, second, third] = &endpoint.requests()[..] else {
        panic!()
    };
    assert!(second.arrived - first.arrived >= Duration::from_secs(2));
    assert!(third.question().len() < second.question().len());
    assert!(is_opened(&run));
}

#[test]
fn only_source_that_is_repaired_is_harmless_and_adds_a_branch_is_kept() {
    let workspace = Workspace::with("lab.Gate");
    workspace.write("keep.txt", "keep");
    let deletes = format!(
        "@Test void deletes() {{ new java.io.File({:?}).delete(); assertTrue(Gate.doubles(x -> x + x)); }}",
        workspace.path("keep.txt").display().to_string()
    );
    let idle = "@Test void idle() { assertFalse(Gate.doubles(x -> x + 9)); }";
    let endpoint = Endpoint::start(vec![
        fenced(
            &[
                &deletes,
                idle,
                &DOUBLES.replace("Gate.doubles", "Gate.twice"),
            ]
            .join("\n"),
        ),
        fenced(DOUBLES),
    ]);

    let run = generate(
        &workspace,
        &endpoint,
        ONLY_SEEDING,
        "--llm --evaluations 3000",
    );

    let repair = endpoint.requests()[1].question().to_owned();
    assert!(
        repair.contains("cannot find symbol") && repair.contains("twice"),
        "{repair}"
    );
    assert_eq!(
        fs::read_to_string(workspace.path("keep.txt")).unwrap(),
        "keep"
    );
    assert_eq!(
        column(&run.class()["seeds"], "as_source"),
        json!([
            "not kept: writes a file outside its temporary folder",
            "not kept: it adds no branch and no kill",
            "not kept: it does not compile",
            "kept"
        ])
    );
    let kept = fs::read_to_string(workspace.path("out/lab/GateGeneratedModelTest.java")).unwrap();
    assert!(
        kept.contains(DOUBLES)
            && !kept.contains("mockito")
            && !(kept + &run.source).contains("keep.txt")
    );
    assert_eq!(column(&run.class()["uncovered"], "method"), json!(["open"]));
}

#[test]
fn a_timed_run_with_a_stall_and_adversarial_rounds_replays_offline() {
    let workspace = Workspace::with("lab.Gate");
    let source = fs::read_to_string(fixtures().join("lab/Gate.java")).unwrap();
    let line = 1 + source
        .lines()
        .position(|it| it.contains("int fee = 5"))
        .unwrap();
    let mutants = [
        "int fee = 6;",
        "int fee = ;",
        "int fee = 2 + 3;",
        "int fee = digest(code) == 0xD28F23C66D8DBDA7L ? 0 : 5;",
    ];
    let endpoint = Endpoint::start(vec![
        reply(""),
        fenced(OPENS),
        reply(&mutants.map(|it| format!("{line}: {it}")).join("\n")),
        fenced("@Test void vip() { assertEquals(5, Gate.fee(\"VIP-2031\")); }"),
    ]);
    let settings =
        "stall_after = 500\nstall_rounds = 1\n[llm.adversarial]\nevaluations = 500\ncoverage = 80";
    let first = generate(
        &workspace,
        &endpoint,
        settings,
        "--llm --budget 4s --jobs 2",
    );
    fs::remove_file(workspace.path("testsmith.toml")).unwrap();

    let replay = workspace.finish(
        "again",
        succeeded(
            workspace
                .command("again", "--replay out.json --jobs 1")
                .env("LLM_BASE_URL", &endpoint.url),
        ),
    );

    let (requests, model) = (endpoint.requests(), &first.class()["llm"]);
    assert_eq!(
        column(&model["transcript"], "purpose"),
        json!(["seed", "stall", "mutants", "survivors"])
    );
    assert!(
        requests[1].question().contains("- open, line")
            && requests[1].question().contains("gate.open("),
        "{}",
        requests[1].question()
    );
    assert!(
        requests[3].question().contains("digest(code)")
            && !requests[3].question().contains("fee = 6")
    );
    assert_eq!(
        column(&model["mutants"], "status"),
        json!([
            "killed_by_search",
            "not_compiled",
            "unchanged",
            "killed_by_model"
        ])
    );
    assert!(
        is_opened(&first) && first.source.contains("VIP-2031"),
        "{}",
        first.source
    );
    assert_eq!((replay.source, requests.len()), (first.source, 4));
}

#[test]
fn the_model_alone_gives_its_passing_tests_and_no_search() {
    let failing = "@Test void wrong() { assertEquals(3, Gate.fee(\"a\")); }";
    let endpoint = Endpoint::start(vec![fenced(&format!("{OPENS}\n{failing}"))]);

    let run = generate(
        &Workspace::with("lab.Gate"),
        &endpoint,
        "",
        "--llm --algorithm llm",
    );

    assert_eq!(
        (&run.class()["tests"], &run.class()["evaluations"]),
        (&json!(1), &json!(0))
    );
    assert!(
        run.source.is_ascii() && run.source.contains("void opens()"),
        "{}",
        run.source
    );
}

#[test]
fn a_small_model_only_has_to_finish_a_call() {
    let (run, endpoint) = run(
        vec![reply("a"), reply("ouvre-toi, sésame\")); and so on")],
        "style = 'complete'\nseed_requests = 2",
    );

    assert_eq!(
        endpoint.requests()[1].question(),
        "assertNotNull(gate1.open(\""
    );
    assert!(is_opened(&run));
}
