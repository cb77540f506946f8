//! Stored reports: opening them, and writing them in other formats.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::browser::drive;
use crate::workspace::{Workspace, fixtures, succeeded};

#[test]
fn findings_and_coverage_are_exported_and_no_other_file_is_replaced() {
    let workspace = Workspace::with("lab.Planted");
    let run = workspace.generate("out", "lab.Planted", "--evaluations 5000 --jobs 1");
    let export = |format: &str| workspace.run(&format!("report out.json --format {format}"), 0);
    let (covered, total) = run.count("branches");

    let sarif: Value = serde_json::from_str(&export("sarif")).unwrap();
    let results = sarif["runs"][0]["results"].as_array().unwrap();
    assert_eq!(
        results.len(),
        run.class()["findings"].as_array().unwrap().len()
    );
    assert_eq!(
        results[0]["locations"][0]["physicalLocation"]["artifactLocation"]["uri"],
        "lab/Planted.java"
    );
    assert!(export("lcov").contains(&format!("BRF:{total}\nBRH:{covered}\n")));
    assert!(export("markdown").contains(&format!("{covered}/{total}")));

    workspace.write("notes.xml", "<mine/>");
    workspace.run("report out.json --format jacoco-xml --out notes.xml", 2);
    assert_eq!(workspace.read("notes.xml"), "<mine/>");
}

#[test]
#[ignore = "needs Chromium in TESTSMITH_TEST_CHROMIUM, pdftotext, dot and a Chinese font"]
fn each_test_is_explained_and_any_text_stays_text_in_html_pdf_and_dot() {
    const ODD_NAME: &str = "a </script> \"名\" (ж)";
    let workspace = Workspace::with("lab.Quoted");
    let source = std::fs::read(fixtures().join("lab/Quoted.java")).unwrap();
    workspace.write("src/lab/Quoted.java", source);
    let run = workspace.generate(
        "out",
        "lab.Quoted",
        "--evaluations 4000 --jobs 1 --source-path src",
    );
    let tests = run.class()["suite"]["tests"].as_array().unwrap();
    let union = |field: &str| {
        let all = tests.iter().flat_map(|it| it[field].as_array().unwrap());
        all.map(Value::to_string).collect::<BTreeSet<_>>().len() as u64
    };

    assert_eq!(run.class()["tests"], tests.len());
    assert_eq!(union("lines"), run.count("lines").0);
    assert_eq!(union("branches"), run.count("branches").0);
    assert_eq!(run.class()["mutation"]["killed"], union("kills"));

    // No name in Java can be so odd. The second class has no source.
    let mut report = run.report.clone();
    report["classes"][0]["suite"]["tests"][tests.len() - 1]["name"] = ODD_NAME.into();
    let old = std::fs::read(fixtures().join("format-1/report.json")).unwrap();
    let mut old = serde_json::from_slice::<Value>(&old).unwrap()["classes"][0].take();
    old["branches"]["covered"] = 1.into();
    report["classes"].as_array_mut().unwrap().push(old);
    workspace.write("odd.json", report.to_string());
    for format in ["html", "pdf", "dot"] {
        assert_eq!(
            workspace.run(
                &format!("report odd.json --format {format} --out odd.{format}"),
                0
            ),
            ""
        );
    }

    drive(
        "report.js",
        &[workspace.path("odd.html").as_ref(), ODD_NAME.as_ref()],
    );
    let read = |program: &str, arguments: [&str; 2]| {
        let output = succeeded(workspace.tool(program).args(arguments));
        assert_eq!(String::from_utf8_lossy(&output.stderr), "");
        String::from_utf8(output.stdout).unwrap()
    };
    let (pdf, svg) = (
        read("pdftotext", ["odd.pdf", "-"]).replace('\n', " "),
        read("dot", ["-Tsvg", "odd.dot"]),
    );
    for text in [
        ODD_NAME,
        "</script> \"ноль\" 零",
        "Sums.дважды(int)",
        "Basic case. Calls 除",
        "It alone runs line 9",
        "lab.Vault",
    ] {
        assert!(pdf.contains(text), "{text} is not in:\n{pdf}");
    }
    assert!(
        svg.contains(">größe(String)<") && svg.contains(">除(int)<"),
        "{svg}"
    );
}
