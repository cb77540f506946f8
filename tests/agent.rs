//! Makes `cargo test` run the Java agent's own tests, on each JDK in `TESTSMITH_TEST_JDKS` too.

use std::env;
use std::path::Path;
use std::process::Command;

#[test]
fn the_agents_own_tests_pass() {
    let homes = env::var_os("TESTSMITH_TEST_JDKS").unwrap_or_default();
    let others = env::split_paths(&homes).filter(|home| !home.as_os_str().is_empty());
    let output = Path::new(env!("CARGO_TARGET_TMPDIR")).join("jvm-agent");
    for home in [None].into_iter().chain(others.map(Some)) {
        let mut maven = Command::new(if cfg!(windows) { "mvn.cmd" } else { "mvn" });
        maven
            .current_dir(env!("CARGO_MANIFEST_DIR"))
            .args([
                "--batch-mode",
                "--quiet",
                "--file",
                "jvm-agent/pom.xml",
                "test",
            ])
            .arg(format!("-Dagent.output={}", output.display()));
        if let Some(home) = &home {
            maven.arg(format!("-Djvm={}", home.join("bin").join("java").display()));
        }
        let result = maven.output().expect("Maven is on PATH");
        assert!(
            result.status.success(),
            "on {}:\n{}{}",
            home.unwrap_or_else(|| "Maven's JDK".into()).display(),
            String::from_utf8_lossy(&result.stdout),
            String::from_utf8_lossy(&result.stderr)
        );
    }
}
