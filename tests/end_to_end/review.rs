//! The review page, in a real browser and over plain HTTP.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

use crate::browser::drive;
use crate::endpoint::{Endpoint, reply};
use crate::python::{self, LEDGER_SUITE};
use crate::workspace::{Workspace, succeeded};

const TESTS: &str = "pricing/src/test/java/shop/pricing";

const BANNER: &str = r#"package shop.pricing;

// </script><img src=x onerror="alert('привет')">
public class Banner {
  public static String label(boolean isLoud) {
    return isLoud ? "</script><b>\"привет\"" : "";
  }
}
"#;

const TAX: &str = "package a;

public class Tax {
  public static int of(int price) {
    if (price < 0) throw new IllegalArgumentException();
    return price > 100 ? price / 5 : 0;
  }
}
";

const TAX_TEST: &str = "package a;

import org.junit.jupiter.api.Test;

class TaxTest {
  @Test
  void byHand() {}
}
";

const BY_HAND: &str = "package shop.pricing;\r\n\r\nimport org.junit.jupiter.api.Test;\r\n\r\nclass DiscountTest {\r\n\t@Test\r\n\tvoid byHand() {\r\n\t\tDiscount.percent(1);\r\n\t}\r\n}\r\n";

const CHANGED: &str = "Here it is:\n```java\nimport java.util.List;\n\n@Test\nvoid 标签_громко() {\n    assertTrue(List.of(Banner.label(true)).contains(\"</script><b>\\\"привет\\\"\"));\n}\n```";

struct Server {
    process: Child,
    host: String,
    token: String,
}

impl Server {
    fn start(command: &mut Command) -> Self {
        let mut process = command.stdout(Stdio::piped()).spawn().unwrap();
        let mut line = String::new();
        let mut output = BufReader::new(process.stdout.take().unwrap());
        output.read_line(&mut line).unwrap();
        let parts: Vec<_> = line.split('/').collect();
        Self {
            host: parts[2].into(),
            token: parts[3].into(),
            process,
        }
    }

    fn address(&self) -> String {
        format!("http://{}/{}/", self.host, self.token)
    }

    fn send(&self, path: &str, host: &str, origin: &str, body: &str) -> String {
        let (mut stream, mut answer) = (TcpStream::connect(&self.host).unwrap(), String::new());
        let length = body.len();
        write!(stream, "POST {path} HTTP/1.1\r\nHost: {host}\r\nOrigin: http://{origin}\r\nContent-Length: {length}\r\n\r\n{body}").unwrap();
        stream.read_to_string(&mut answer).unwrap();
        answer
    }

    fn call(&self, route: &str, body: Value) -> Value {
        let path = format!("/{}/api/{route}", self.token);
        let answer = self.send(&path, &self.host, &self.host, &body.to_string());
        serde_json::from_str(answer.split_once("\r\n\r\n").unwrap().1).unwrap()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        drop(self.process.kill());
        drop(self.process.wait());
    }
}

#[test]
#[ignore = "needs Chromium in TESTSMITH_TEST_CHROMIUM"]
fn a_request_ends_in_applied_tests_that_the_build_passes() {
    let shop = Workspace::copy_of("shop");
    shop.write("pricing/src/main/java/shop/pricing/Banner.java", BANNER);
    shop.write(&format!("{TESTS}/DiscountTest.java"), BY_HAND);
    let model = Endpoint::start(vec![reply(CHANGED)]);
    let server = Server::start(
        shop.testsmith()
            .args(["review", "--llm", "--jobs", "1"])
            .envs([
                ("LLM_BASE_URL", model.url.as_str()),
                ("LLM_MODEL", "scripted"),
            ]),
    );

    drive(
        "review.js",
        &[server.address().as_ref(), shop.path(TESTS).as_ref()],
    );

    let files = shop.files(TESTS);
    assert!(files.keys().eq(["BannerTest.java", "DiscountTest.java"]));
    assert!(files["BannerTest.java"].contains("void 标签_громко() {\n        assertTrue(List.of("));
    assert!(!files["BannerTest.java"].contains("Checksum"));
    let merged = &files["DiscountTest.java"];
    let mut lines = merged.split_inclusive('\n');
    assert!(
        BY_HAND
            .split_inclusive('\n')
            .all(|line| lines.any(|it| it == line))
    );
    assert!(
        merged.contains("\t\tassertEquals(15, Discount.percent(")
            && !merged.contains("assertThrows")
    );
    let [request] = &model.requests()[..] else {
        panic!("the model is asked once, and not for the run");
    };
    for part in [
        "class Banner",
        "expected: <nope>",
        "Change it as follows: fix it",
    ] {
        assert!(request.question().contains(part), "{}", request.question());
    }
    succeeded(
        shop.tool("mvn")
            .args("--batch-mode --quiet --projects pricing test".split(' ')),
    );
    let results = shop.read("pricing/target/surefire-reports/TEST-shop.pricing.DiscountTest.xml");
    for test in merged.split("void ").skip(1) {
        let name = test.split('(').next().unwrap();
        assert!(results.contains(&format!("name=\"{name}")), "{name}");
    }
}

#[test]
#[ignore = "needs Chromium in TESTSMITH_TEST_CHROMIUM"]
fn the_page_loses_nothing_and_opens_again_afterwards() {
    let lab = Workspace::empty();
    let ledger = "public class Ledger {\n  public static int sign(int sum) {\n    return sum < 0 ? -1 : 1;\n  }\n}\n";
    for package in ["a", "b"] {
        lab.write(
            &format!("code/{package}/Ledger.java"),
            format!("package {package};\n{ledger}"),
        );
    }
    lab.write("code/a/Tax.java", TAX);
    lab.write("tests/a/TaxTest.java", TAX_TEST);
    succeeded(
        lab.tool("javac")
            .args("-g -d classes code/a/Ledger.java code/b/Ledger.java code/a/Tax.java".split(' ')),
    );
    lab.run("generate --classpath classes --class a.* --class b.* --source-path code --out tests --evaluations 1000 --jobs 1", 0);
    let start = || Server::start(lab.testsmith().args(["review", "--jobs", "1"]));

    drive(
        "review_state.js",
        &[start().address().as_ref(), lab.path("tests").as_ref()],
    );
    drive("review_again.js", &[start().address().as_ref()]);
}

#[test]
fn an_earlier_run_is_pruned_in_place_and_only_by_its_own_page() {
    let lab = Workspace::with("lab.Vault");
    let file = "tests/lab/VaultGeneratedTest.java";
    let mut report: Value =
        serde_json::from_str(include_str!("../fixtures/format-1/report.json")).unwrap();
    (report["class_path"], report["out"]) =
        (json!([lab.path("classes")]), json!(lab.path("tests")));
    report["modules"][0]["class_path"] = report["class_path"].clone();
    report["modules"][0]["out"] = report["out"].clone();
    report["classes"][0]["file"] = json!(lab.path(file));
    lab.write("report.json", report.to_string());
    lab.write(file, include_str!("../fixtures/format-1/suite.txt"));
    let server = Server::start(lab.testsmith().args(["review", "report.json"]));
    let (own, path) = (server.host.as_str(), format!("/{}/api/state", server.token));

    assert!(own.starts_with("127.0.0.1:"));
    for (path, host, origin, status) in [
        (path.as_str(), own, own, "200"),
        ("/api/state", own, own, "403"),
        (&path, own, "site.example", "403"),
        (&path, "site.example", "site.example", "403"),
    ] {
        let answer = server.send(path, host, origin, "{}");
        assert_eq!(answer.split(' ').nth(1), Some(status), "{answer}");
    }

    let totals = || server.call("state", json!({}))["result"]["overview"]["totals"].take();
    let apply_to = |file: Value| {
        server.call("type-file", json!({ "typed": { "text": file, "at": 0 } }));
        server.call("apply", json!({}))
    };
    server.call("measure", json!({}));
    assert_eq!(totals()["branches"], report["classes"][0]["branches"]);
    server.call("choose", json!({ "tests": [4] }));
    assert_eq!(totals()["lost_branches"], 1);
    let refusal = apply_to("../../Vault".into());
    assert!(
        refusal["error"]
            .as_str()
            .unwrap()
            .contains("no name for a test class")
    );
    apply_to(Value::Null);
    let pruned = lab.read(file);
    assert!(pruned.contains("Vault.dials") && !pruned.contains("assertFalse"));

    let mine = pruned + "// mine\n";
    lab.write(file, &mine);
    assert!(
        apply_to(Value::Null)["error"]
            .as_str()
            .unwrap()
            .contains("left alone")
    );
    assert_eq!(lab.read(file), mine);
}

#[test]
#[ignore = "needs Python in TESTSMITH_TEST_PYTHONS"]
fn a_python_suite_is_measured_and_pruned() {
    let shop = python::project("shop");
    shop.run(
        "generate --module shop.ledger --evaluations 2000 --jobs 1",
        0,
    );
    let (whole, report) = (
        shop.read(LEDGER_SUITE),
        shop.json("testsmith-out/report.json"),
    );
    let server = Server::start(shop.testsmith().arg("review"));
    let totals = || server.call("state", json!({}))["result"]["overview"]["totals"].take();

    server.call("measure", json!({}));
    assert_eq!(totals()["branches"], report["classes"][0]["branches"]);
    server.call("choose", json!({ "tests": [0] }));
    let answer = server.call("apply", json!({}));

    let count = |suite: &str| suite.matches("\ndef test_").count();
    assert_eq!(
        count(&shop.read(LEDGER_SUITE)),
        count(&whole) - 1,
        "{answer}"
    );
    succeeded(&mut python::python(&shop, "pytest"));
}
