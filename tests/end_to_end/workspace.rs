//! A folder with compiled fixtures, in which a test runs testsmith.

use std::env;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

pub struct Workspace {
    folder: TempDir,
    /// None for the JDK on `PATH`.
    jdk: Option<PathBuf>,
}

/// What one run left behind.
pub struct Run {
    pub report: Value,
    pub report_path: PathBuf,
    pub file: PathBuf,
    pub source: String,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn class(&self) -> &Value {
        &self.report["classes"][0]
    }

    pub fn count(&self, counter: &str) -> (u64, u64) {
        let counter = &self.class()[counter];
        (
            counter["covered"].as_u64().unwrap(),
            counter["total"].as_u64().unwrap(),
        )
    }

    pub fn assert_complete(&self) {
        let (covered, total) = self.count("branches");
        assert!(
            total > 0 && covered == total,
            "{:#}",
            self.class()["uncovered"]
        );
        assert_eq!(self.class()["drop_reasons"], Value::Array(Vec::new()));
    }
}

/// The JDKs in `TESTSMITH_TEST_JDKS`, which CI sets to the oldest and the newest.
pub fn other_jdks() -> Vec<PathBuf> {
    let homes = env::var_os("TESTSMITH_TEST_JDKS").unwrap_or_default();
    env::split_paths(&homes)
        .filter(|home| !home.as_os_str().is_empty())
        .collect()
}

pub fn fixtures() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures")
}

pub fn succeeded(command: &mut Command) -> Output {
    let output = command.output().unwrap();
    let text = [&output.stdout, &output.stderr]
        .map(|it| String::from_utf8_lossy(it))
        .concat();
    assert!(output.status.success(), "{command:?}\n{text}");
    output
}

impl Workspace {
    pub fn with(fixture: &str) -> Self {
        Self::on(None, fixture)
    }

    pub fn on(jdk: Option<PathBuf>, fixture: &str) -> Self {
        let folder = tempfile::Builder::new()
            .prefix("test dir ")
            .tempdir()
            .unwrap();
        let workspace = Self { folder, jdk };
        fs::create_dir(workspace.path("classes")).unwrap();
        let fixtures = fixtures();
        let source = fixtures.join(fixture.replace('.', "/") + ".java");
        succeeded(
            workspace
                .tool("javac")
                .args(["-g", "-encoding", "UTF-8", "-d", "classes", "-sourcepath"])
                .args([fixtures, source]),
        );
        workspace
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.folder.path().join(relative)
    }

    pub fn write(&self, relative: &str, content: impl AsRef<[u8]>) {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn tool(&self, name: &str) -> Command {
        let mut command = Command::new(
            self.jdk
                .as_ref()
                .map_or(name.into(), |home| home.join("bin").join(name)),
        );
        command.current_dir(self.folder.path());
        command
    }

    pub fn testsmith(&self) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_testsmith"));
        command.current_dir(self.folder.path());
        for name in ["LLM_BASE_URL", "LLM_MODEL", "LLM_API_KEY"] {
            command.env_remove(name);
        }
        match &self.jdk {
            Some(home) => command.env("JAVA_HOME", home),
            None => command.env_remove("JAVA_HOME"),
        };
        command
    }

    /// `testsmith generate` with flags that are split at spaces, writing below `out`.
    pub fn command(&self, out: &str, flags: &str) -> Command {
        let mut command = self.testsmith();
        command
            .args(["generate", "--out", out, "--report", &format!("{out}.json")])
            .args(flags.split(' '));
        command
    }

    pub fn generate(&self, out: &str, class: &str, flags: &str) -> Run {
        self.finish(
            out,
            succeeded(
                &mut self.command(out, &format!("--classpath classes --class {class} {flags}")),
            ),
        )
    }

    pub fn finish(&self, out: &str, output: Output) -> Run {
        let report_path = self.path(&format!("{out}.json"));
        let report: Value = serde_json::from_slice(&fs::read(&report_path).unwrap()).unwrap();
        let file = self.path(report["classes"][0]["file"].as_str().unwrap());
        let stdout = String::from_utf8(output.stdout).unwrap();
        Run {
            source: fs::read_to_string(&file).unwrap(),
            report,
            report_path,
            file,
            stdout,
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }
}
