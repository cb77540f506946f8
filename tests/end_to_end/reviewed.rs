//! What becomes of a suite that a person has edited.

use crate::workspace::Workspace;

const GENERATE: &str = "generate --classpath classes --class p.Fee --source-path sources --out out --evaluations 6000 --jobs 1";
const SOURCE: &str = "public static int of(int items, boolean isMember) {
    if (isMember) return 0;
    if (items > 9) return 2;
    return 5;
}
public static String currency() { return \"EUR\"; }";

/// A reviewer's version of the generated tests. It has none of `currency`.
const REVIEWED: &str = "package p;

import static org.junit.jupiter.api.Assertions.*;

import org.junit.jupiter.api.*;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FeeTest {

  @ParameterizedTest
  @CsvSource({\"9, 5\", \"10, 2\"})
  void tenItemsAreCheaper(int items, int fee) {
    assertEquals(fee, Fee.of(items, false));
  }

  @Test
  void runsOnlyInTheNight() {
    Assumptions.assumeTrue(false);
  }

  @Nested
  class Members {
    @Test
    void payNothing() {
      assertEquals(0, Fee.of(1, true));
    }
  }
}
";

#[test]
fn a_reviewed_suite_gets_only_what_a_change_leaves_untested() {
    let workspace = Workspace::empty();
    let compile = |source: &str| workspace.compile_class("classes", "Fee", source);
    compile(SOURCE);
    workspace.write(".gitignore", "classes\ntestsmith-out\n");
    workspace.run(GENERATE, 0);
    let (old, suite) = ("out/p/FeeGeneratedTest.java", "out/p/FeeTest.java");
    let generated = workspace.read(old);
    let header = generated.split("package p;").next().unwrap();
    let reviewed = format!("\u{feff}{header}{REVIEWED}").replace('\n', "\r\n");
    std::fs::remove_file(workspace.path(old)).unwrap();
    workspace.write(suite, &reviewed);
    workspace.commit();
    let in_fresh_clone = |flags: &str, status| {
        std::fs::remove_dir_all(workspace.path("testsmith-out")).unwrap();
        let said = workspace.run(&format!("{GENERATE} {flags}"), status);
        assert_eq!(workspace.files("out").len(), 1);
        said
    };

    let said = in_fresh_clone("--accept", 0);
    assert!(said.contains("4/4"), "{said}");
    assert_eq!(workspace.read(suite), reviewed);

    compile(&SOURCE.replace(
        "if (items > 9)",
        "if (items > 499) return 1;\nif (items >= 10)",
    ));
    in_fresh_clone("--changed-since HEAD", 0);
    let grown = workspace.read(suite);
    let mut lines = grown.split_inclusive('\n');
    assert!(
        reviewed
            .split_inclusive('\n')
            .all(|line| lines.any(|it| it == line))
    );
    assert!(
        grown.contains("    assertEquals(1, Fee.of(500, false));\r\n"),
        "{grown}"
    );
    for known in ["currency", "of(9,", "of(10,"] {
        assert!(!grown.contains(known), "{grown}");
    }

    in_fresh_clone("--changed-since HEAD --seed 2", 0);
    assert_eq!(workspace.read(suite), grown);

    compile(&SOURCE.replace("return 2", "return 3"));
    let said = in_fresh_clone("--accept", 1);
    assert!(
        said.contains("tenItemsAreCheaper fails") && said.contains("in row [2] 10, 2"),
        "{said}"
    );
    assert!(!said.contains("runsOnlyInTheNight"), "{said}");
    assert_eq!(workspace.read(suite), grown);
}
