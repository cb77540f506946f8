//! Python subjects, on the interpreters in `TESTSMITH_TEST_PYTHONS`. The first has pytest,
//! coverage.py, cosmic-ray and ruff, and the others have pytest and coverage.py.

use std::env;
use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::endpoint::{Endpoint, reply};
use crate::workspace::{Workspace, succeeded, tool_named_by};

pub const LEDGER: &str = "src/shop/ledger.py";
pub const LEDGER_SUITE: &str = "tests/test_ledger_generated.py";

pub fn pythons() -> Vec<PathBuf> {
    env::split_paths(&tool_named_by("TESTSMITH_TEST_PYTHONS")).collect()
}

/// A copy of a project whose virtual environment is the first interpreter's.
pub fn project(name: &str) -> Workspace {
    let (project, python) = (Workspace::copy_of(&format!("python/{name}")), &pythons()[0]);
    let environment = python.ancestors().nth(2).unwrap();
    std::os::unix::fs::symlink(environment, project.path(".venv")).unwrap();
    project.write(".gitignore", ".venv\n");
    project
}

/// Runs a module of the project's interpreter.
pub fn python(project: &Workspace, words: &str) -> Command {
    let mut command = project.tool(pythons()[0].to_str().unwrap());
    command.args(["-B", "-m"]).args(words.split(' '));
    command
}

pub fn module<'a>(report: &'a Value, name: &str) -> &'a Value {
    let mut all = report["classes"].as_array().unwrap().iter();
    all.find(|it| it["class"] == name).unwrap()
}

#[test]
#[ignore = "needs Python in TESTSMITH_TEST_PYTHONS"]
fn a_project_gets_clean_suites_that_pass_and_replay_without_a_jdk() {
    let shop = project("shop");
    let mut generate = shop.testsmith();
    generate.args("generate --evaluations 6000 --seed 1".split(' '));
    succeeded(generate.env("PATH", "").env("JAVA_HOME", "/nowhere"));

    let (suites, report) = (shop.files("tests"), shop.json("testsmith-out/report.json"));
    assert!(
        suites
            .keys()
            .eq(["test_ledger_generated.py", "test_orders_generated.py"])
    );
    let all = Vec::from_iter(suites.values().cloned()).concat();
    for part in [
        "pytest.raises(ValueError, match=\"the amount must be positive\")",
        "Mock(spec=Notifier)",
        "notifier.send.assert_called_once_with(",
        "asyncio.run(total(",
        "list(account.entries(",
        "account.balance",
        "stock.available.return_value = ",
        "\"country\": \"NZ\"",
        "express=True",
        "with opened(",
        "monkeypatch.delenv(\"SHOP_REGION\", raising=False)",
        "assert region() == \"europe\"",
    ] {
        assert!(all.contains(part), "{part}\n{all}");
    }
    assert!(!all.contains("AttributeError"), "{all}");
    assert_eq!(module(&report, "shop.orders")["findings"], json!([]));
    for check in [
        "ruff check --no-cache tests",
        "ruff format --no-cache --check tests",
    ] {
        succeeded(&mut python(&shop, check));
    }
    succeeded(&mut python(
        &shop,
        "coverage run --branch --source=src -m pytest -W error",
    ));
    succeeded(&mut python(&shop, "coverage json"));
    for name in ["ledger", "orders"] {
        let theirs = &shop.json("coverage.json")["files"][format!("src/shop/{name}.py")]["summary"];
        let all = json!({"covered": theirs["num_branches"], "total": theirs["num_branches"]});
        assert_eq!(module(&report, &format!("shop.{name}"))["branches"], all);
        assert_eq!(theirs["missing_branches"], 0);
    }

    shop.run(
        "generate --replay testsmith-out/report.json --out again --jobs 1",
        0,
    );
    assert_eq!(shop.files("again"), suites);
    let coverage = shop.run("report testsmith-out/report.json --format lcov", 0);
    assert!(coverage.contains(&format!("SF:{LEDGER}")), "{coverage}");
    let page = shop.run("report testsmith-out/report.json --format html", 0);
    assert!(page.contains("def parse_amount(text):"));
}

#[test]
#[ignore = "needs Python in TESTSMITH_TEST_PYTHONS"]
fn the_agents_own_tests_and_the_demo_pass_on_every_interpreter() {
    for python in pythons() {
        succeeded(
            Command::new(&python)
                .args("-B -m pytest -q -p no:cacheprovider".split(' '))
                .current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/python-agent")),
        );
        let folder = Workspace::empty();
        folder.write("testsmith.toml", "evaluations = 2000\njobs = 1\n");

        let output = succeeded(folder.testsmith().args(["demo", "--python"]).arg(&python));

        assert!(String::from_utf8_lossy(&output.stdout).contains("def test_account_transfer"));
        let mut pytest = folder.tool(python.to_str().unwrap());
        succeeded(pytest.args(["-m", "pytest", "testsmith-demo"]));
    }
}

#[test]
#[ignore = "needs Python in TESTSMITH_TEST_PYTHONS"]
fn a_change_is_shown_and_only_accepted_on_request_and_an_edited_suite_is_kept() {
    let shop = project("shop");
    shop.write("testsmith.toml", "evaluations = 2000\njobs = 1\n");
    shop.run("generate --module shop.ledger", 0);
    shop.commit();
    let before = shop.read(LEDGER_SUITE);
    shop.edit(LEDGER, "return 7500.0", "return 7600.0");

    let difference = shop.run("compare --since HEAD", 1);
    assert!(difference.contains("== 7500.0` fails"), "{difference}");
    let refusal = shop.run("generate --changed-since HEAD", 1);
    assert!(
        refusal.contains("--accept") && !refusal.contains("shop.orders"),
        "{refusal}"
    );
    assert_eq!(shop.read(LEDGER_SUITE), before);

    shop.run("generate --changed-since HEAD --accept", 0);
    let accepted = shop.read(LEDGER_SUITE);
    assert!(
        accepted.contains("7600.0") && !accepted.contains("7500.0"),
        "{accepted}"
    );

    let mine = accepted + "\n\ndef test_mine():\n    assert fee(1) == 0\n";
    shop.write(LEDGER_SUITE, &mine);
    shop.run("generate --module shop.ledger --redo", 0);
    assert_eq!(shop.read(LEDGER_SUITE), mine);
    succeeded(&mut python(&shop, "pytest"));
}

#[test]
#[ignore = "needs Python in TESTSMITH_TEST_PYTHONS"]
fn a_models_tests_seed_the_search_and_kill_its_mutants() {
    let shop = project("shop");
    let source = "import zlib\n\n\ndef price(code: str) -> int:\n    digest = zlib.crc32(code.encode())\n    \
        if digest == zlib.crc32(bytes.fromhex(\"6f70656e2d736573616d65\")):\n        return 0\n    return 5\n";
    shop.write("src/shop/gate.py", source);
    let test = |code: &str, price| {
        reply(&format!(
            "```python\nfrom shop.gate import price\n\n# basic: a code\ndef test_it():\n    assert price({code:?}) == {price}\n```"
        ))
    };
    let endpoint = Endpoint::start(vec![
        test("open-sesame", 0),
        reply(
            "8:     return 1 if digest == zlib.crc32(bytes.fromhex(\"5649502d32303331\")) else 5\n8:     return (",
        ),
        test("VIP-2031", 5),
    ]);
    let settings =
        "[llm]\nmodel = 'scripted'\nstall_rounds = 0\n[llm.adversarial]\nevaluations = 300";
    shop.write("testsmith.toml", settings);

    let mut generate = shop.testsmith();
    generate.args("generate --module shop.gate --llm --evaluations 500 --jobs 1".split(' '));
    succeeded(generate.env("LLM_BASE_URL", &endpoint.url));

    let (suite, requests) = (
        shop.read("tests/test_gate_generated.py"),
        endpoint.requests(),
    );
    assert!(
        suite.contains("\"open-sesame\"") && suite.contains("\"VIP-2031\""),
        "{suite}"
    );
    assert!(requests[0].question().contains("```python\nimport zlib"));
    assert!(
        requests
            .iter()
            .all(|it| !it.body.to_string().contains("Java"))
    );
}

#[test]
#[ignore = "needs Python in TESTSMITH_TEST_PYTHONS"]
fn an_agent_has_tests_written_for_one_line() {
    let shop = project("shop");
    let mut server = shop.testsmith();
    server.args("mcp --evaluations 1000 --jobs 1".split(' '));
    let mut server = server
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let line = 1 + shop
        .read(LEDGER)
        .lines()
        .position(|it| it.contains("7500.0"))
        .unwrap();
    let arguments = json!({"classes": [format!("{LEDGER}:{line}")], "write": true});
    let client = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}});
    for mut message in [
        json!({"id": 1, "method": "initialize", "params": client}),
        json!({"method": "notifications/initialized"}),
        json!({"id": 2, "method": "tools/call", "params": {"name": "generate", "arguments": arguments}}),
    ] {
        message["jsonrpc"] = "2.0".into();
        writeln!(server.stdin.as_ref().unwrap(), "{message}").unwrap();
    }

    let mut answers = BufReader::new(server.stdout.take().unwrap()).lines();
    let answer = answers.nth(1).unwrap().unwrap();
    drop(server.stdin.take());
    server.wait().unwrap();

    assert!(answer.contains("test_ledger_generated.py"), "{answer}");
    let suite = shop.read(LEDGER_SUITE);
    assert!(
        suite.contains("7500.0") && !suite.contains("Account"),
        "{suite}"
    );
}

#[test]
#[ignore = "needs Python in TESTSMITH_TEST_PYTHONS"]
fn a_wrong_interpreter_or_module_is_named() {
    let shop = project("shop");

    for (flags, part) in [
        (
            "--python no-such-python",
            "cannot use no-such-python as the interpreter",
        ),
        ("--module shop.leger", "did you mean shop.ledger?"),
    ] {
        let message = shop.run(&format!("generate {flags}"), 2);
        assert!(message.contains(part), "{message}");
    }
}

#[test]
#[ignore = "needs Python in TESTSMITH_TEST_PYTHONS"]
fn a_private_member_is_called_only_where_the_projects_linter_allows() {
    for (rule, is_called) in [("B", true), ("SLF", false)] {
        let shop = project("shop");
        shop.write("ruff.toml", format!("lint.select = [{rule:?}]"));
        let method = |name| {
            format!(
                "    def {name}(self, x: int):\n        if x > 1:\n            return 1\n        return 0\n"
            )
        };
        shop.write(
            "src/shop/till.py",
            format!("class Till:\n{}{}", method("open"), method("_reset")),
        );

        shop.run("generate --module shop.till --evaluations 300 --jobs 1", 0);

        assert_eq!(
            shop.read("tests/test_till_generated.py")
                .contains("._reset("),
            is_called
        );
    }
}
