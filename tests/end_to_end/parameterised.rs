//! Cases that differ only in literals, from their first run to a change that breaks one.

use crate::jacoco::{JUNIT, fetch};
use crate::workspace::Workspace;

/// `rank` compares texts by identity, so its cases fail as rows that JUnit has parsed.
const SOURCE: &str = r#"public enum Size { S, M, L }
public static String label(Size size) {
    return size == Size.S ? "" : size == Size.M ? "medium, boxed" : "large";
}
public static int rank(String name) {
    if (name.equals("gold")) return name == "gold" ? 1 : 0;
    if (name.equals("silver")) return 2;
    return 3;
}"#;

#[test]
fn cases_are_folded_unless_a_row_fails_and_a_broken_row_is_replaced() {
    let workspace = Workspace::empty();
    workspace.compile_class("classes", "Box", SOURCE);
    workspace.write("lib/junit.jar", std::fs::read(fetch(JUNIT)).unwrap());
    let separator = if cfg!(windows) { ';' } else { ':' };
    let generate = format!(
        "generate --classpath classes{separator}lib/junit.jar --class p.Box --out out --evaluations 2000 --jobs 1"
    );
    let suite = || workspace.read("out/p/BoxGeneratedTest.java");

    workspace.run(&generate, 0);

    for part in [
        r#""S, ''""#,
        r#""M, 'medium, boxed'""#,
        "(Box.Size size, String expected)",
        r#"assertEquals(2, Box.rank("silver"));"#,
    ] {
        assert!(suite().contains(part), "{part} in {}", suite());
    }
    let report = workspace.json("testsmith-out/report.json");
    let tests = report["classes"][0]["suite"]["tests"].as_array().unwrap();
    let folded = tests
        .iter()
        .find(|it| it["name"].as_str().unwrap().starts_with("label_"))
        .unwrap();
    assert_eq!(folded["branches"].as_array().unwrap().len(), 4, "{folded}");
    assert!(folded["rationale"].as_str().unwrap().contains("3 rows"));

    workspace.compile_class("classes", "Box", &SOURCE.replace("large", "big"));
    let said = workspace.run(&generate, 1);
    assert!(
        said.contains("in row [") && said.contains("] L, large"),
        "{said}"
    );

    workspace.run(&format!("{generate} --accept"), 0);
    assert!(
        suite().contains(r#""L, big""#) && !suite().contains("large"),
        "{}",
        suite()
    );
}
