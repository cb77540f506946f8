//! The language server, in the Neovim that `TESTSMITH_TEST_NEOVIM` names.

use std::env;
use std::path::Path;
use std::process::Command;

use crate::python::{self, LEDGER, LEDGER_SUITE};
use crate::workspace::{Workspace, succeeded, tool_named_by};

const SHARE: &str = "package shop.pricing;

public class Share {
  public static int each(int cents, int people) {
    if (cents < 0) {
      throw new IllegalArgumentException(\"</script>\");
    }
    return cents / people;
  }

  public static boolean isEven(int cents) {
    return cents % 2 == 0;
  }
}
";

fn neovim(project: &Workspace, script: &str) -> Command {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut command = Command::new(tool_named_by("TESTSMITH_TEST_NEOVIM"));
    command
        .args(["--headless", "--clean", "-n", "-u"])
        .arg(root.join("editors/neovim/testsmith.lua"))
        .arg("-l")
        .arg(root.join("tests/neovim").join(script))
        .arg(env!("CARGO_BIN_EXE_testsmith"))
        .env("XDG_STATE_HOME", project.path("state"))
        .env_remove("JAVA_HOME")
        .current_dir(project.path(""));
    command
}

#[test]
#[ignore = "needs Neovim in TESTSMITH_TEST_NEOVIM"]
fn neovim_gets_tests_that_compile_with_hovers_and_diagnostics() {
    let (shop, source) = (
        Workspace::copy_of("shop"),
        "pricing/src/main/java/shop/pricing/Share.java",
    );
    shop.write(source, SHARE);
    shop.write("testsmith.toml", "evaluations = 3000\njobs = 1\n");
    succeeded(neovim(&shop, "generate.lua").arg(source));

    let suite = "pricing/src/test/java/shop/pricing/ShareGeneratedTest.java";
    let text = shop.read(suite);
    assert!(
        text.contains("Share.each(") && !text.contains("isEven"),
        "{text}"
    );
    let reports = shop.files("testsmith-out/report.editor");
    let report = reports.iter().find(|it| it.0.ends_with(".json")).unwrap().1;
    let report: serde_json::Value = serde_json::from_str(report).unwrap();
    let entries = report["class_path"].as_array().unwrap().iter();
    let class_path = env::join_paths(entries.map(|it| it.as_str().unwrap())).unwrap();
    succeeded(
        shop.tool("javac")
            .args(["-d", ".", suite, "-cp"])
            .arg(class_path),
    );
}

#[test]
#[ignore = "needs Neovim in TESTSMITH_TEST_NEOVIM, and Python in TESTSMITH_TEST_PYTHONS"]
fn neovim_gets_tests_for_a_python_function() {
    let shop = python::project("shop");
    shop.write("testsmith.toml", "evaluations = 1000\njobs = 1\n");
    let line = 1 + shop
        .read(LEDGER)
        .lines()
        .position(|it| it.contains("7500.0"))
        .unwrap();

    succeeded(neovim(&shop, "python.lua").args([LEDGER, &line.to_string()]));

    let suite = shop.read(LEDGER_SUITE);
    assert!(
        suite.contains("fee(") && !suite.contains("Account"),
        "{suite}"
    );
    succeeded(&mut python::python(&shop, "pytest"));
}
