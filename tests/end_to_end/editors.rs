//! The language server, in the Neovim that `TESTSMITH_TEST_NEOVIM` names.

use std::env;
use std::path::Path;
use std::process::Command;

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

#[test]
#[ignore = "needs Neovim in TESTSMITH_TEST_NEOVIM"]
fn neovim_gets_tests_that_compile_with_hovers_and_diagnostics() {
    let neovim = tool_named_by("TESTSMITH_TEST_NEOVIM");
    let (shop, source) = (
        Workspace::copy_of("shop"),
        "pricing/src/main/java/shop/pricing/Share.java",
    );
    shop.write(source, SHARE);
    shop.write("testsmith.toml", "evaluations = 3000\njobs = 1\n");
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));

    succeeded(
        Command::new(neovim)
            .args(["--headless", "--clean", "-n", "-u"])
            .arg(root.join("editors/neovim/testsmith.lua"))
            .arg("-l")
            .arg(root.join("tests/neovim/generate.lua"))
            .args([env!("CARGO_BIN_EXE_testsmith"), source])
            .env("XDG_STATE_HOME", shop.path("state"))
            .env_remove("JAVA_HOME")
            .current_dir(shop.path("")),
    );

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
