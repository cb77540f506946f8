//! A folder with compiled fixtures, in which a test runs testsmith.

use std::collections::BTreeMap;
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

/// The path in a variable that names a tool. A test that calls this is marked `#[ignore]`, and
/// `.ci/run` installs the tool and runs the test.
pub fn tool_named_by(variable: &str) -> PathBuf {
    let path = env::var_os(variable).filter(|it| !it.is_empty());
    path.unwrap_or_else(|| panic!("this test needs a tool, which {variable} must name"))
        .into()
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

fn files_in(folder: &Path) -> BTreeMap<String, String> {
    let entries = walkdir::WalkDir::new(folder)
        .into_iter()
        .map(|it| it.unwrap().into_path());
    let named = |path: PathBuf| {
        (
            path.strip_prefix(folder).unwrap().display().to_string(),
            fs::read_to_string(path).unwrap(),
        )
    };
    entries.filter(|it| it.is_file()).map(named).collect()
}

impl Workspace {
    pub fn with(fixture: &str) -> Self {
        Self::on(None, fixture)
    }

    pub fn empty() -> Self {
        Self {
            folder: tempfile::Builder::new()
                .prefix("test dir é ")
                .tempdir()
                .unwrap(),
            jdk: None,
        }
    }

    pub fn on(jdk: Option<PathBuf>, fixture: &str) -> Self {
        let workspace = Self {
            folder: tempfile::Builder::new()
                .prefix("test dir ")
                .tempdir()
                .unwrap(),
            jdk,
        };
        fs::create_dir(workspace.path("classes")).unwrap();
        workspace.compile(fixture);
        workspace
    }

    pub fn copy_of(project: &str) -> Self {
        let workspace = Self::empty();
        files_in(&fixtures().join(project))
            .iter()
            .for_each(|(path, text)| workspace.write(path, text));
        workspace
    }

    /// A compiled copy of a fixture that has a POM and one package of its name. Its class path is in
    /// the file `path`.
    pub fn with_dependencies(name: &str) -> Self {
        let workspace = Self::copy_of(name);
        succeeded(workspace.tool("mvn").args([
            "--batch-mode",
            "--quiet",
            "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:build-classpath",
            "-Dmdep.outputFile=jars",
        ]));
        let jars = workspace.read("jars");
        let sources = workspace
            .files(name)
            .into_keys()
            .map(|it| format!("{name}/{it}"));
        succeeded(
            workspace
                .tool("javac")
                .args(["-g", "-d", "classes", "-cp", &jars])
                .args(sources),
        );
        let entries = ["classes".into()]
            .into_iter()
            .chain(std::env::split_paths(&jars));
        workspace.write(
            "path",
            std::env::join_paths(entries).unwrap().as_encoded_bytes(),
        );
        workspace
    }

    pub fn compile(&self, fixture: &str) {
        let fixtures = fixtures();
        let source = fixtures.join(fixture.replace('.', "/") + ".java");
        succeeded(
            self.tool("javac")
                .args(["-g", "-encoding", "UTF-8", "-d", "classes", "-sourcepath"])
                .args([fixtures, source]),
        );
    }

    /// Compiles a class of the package `p` into a folder. It may use those in `library`.
    pub fn compile_class(&self, folder: &str, name: &str, members: &str) {
        let source = format!("sources/p/{name}.java");
        self.write(
            &source,
            format!("package p;\npublic class {name} {{\n{members}\n}}\n"),
        );
        fs::create_dir_all(self.path(folder)).unwrap();
        succeeded(
            self.tool("javac")
                .args(["-cp", "library", "-d", folder, &source]),
        );
    }

    /// Commits all files, in a new repository if there is none.
    pub fn commit(&self) {
        for arguments in [
            "init -q",
            "add -A",
            "-c user.name=test -c user.email=test@example.com -c commit.gpgsign=false commit -qm all",
        ] {
            succeeded(self.tool("git").args(arguments.split(' ')));
        }
    }

    pub fn read(&self, relative: &str) -> String {
        fs::read_to_string(self.path(relative)).unwrap_or_else(|it| panic!("{relative}: {it}"))
    }

    pub fn json(&self, relative: &str) -> Value {
        serde_json::from_str(&self.read(relative)).unwrap()
    }

    pub fn files(&self, folder: &str) -> BTreeMap<String, String> {
        files_in(&self.path(folder))
    }

    pub fn edit(&self, relative: &str, old: &str, new: &str) {
        let text = self.read(relative);
        assert!(text.contains(old), "{relative} lacks {old}");
        self.write(relative, text.replace(old, new));
    }

    /// Runs testsmith with words that are split at spaces. Gives all that it printed.
    #[track_caller]
    pub fn run(&self, words: &str, status: i32) -> String {
        let output = self.testsmith().args(words.split(' ')).output().unwrap();
        let text = String::from_utf8([output.stderr, output.stdout].concat()).unwrap();
        assert_eq!(output.status.code(), Some(status), "{words}\n{text}");
        text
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
        command
            .current_dir(self.folder.path())
            .env("LC_ALL", "C.UTF-8");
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
