//! Runs Maven or Gradle once, with our extension or init script.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde::Serialize;

use super::failure::Failure;
use super::secrets::PrivateValues;
use super::{Jars, Module, Project, Tool};
use crate::project::jvm_command;
use crate::project::text::{files_in, read_lenient, read_text};
use crate::{Error, Result, paths, spawn};

const GRADLE_SCRIPT: &str = concat!(
    include_str!("gradle/request.gradle"),
    include_str!("gradle/written.gradle"),
    include_str!("gradle/describe.gradle"),
    include_str!("gradle/steps.gradle"),
);

#[derive(Clone, Copy, Default, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Goal {
    /// The main classes and the tests' resources.
    Classes,
    #[default]
    TestClasses,
    Tests,
    /// Runs the build's formatters on some files, and nothing else.
    Format,
    /// Compiles the tests and runs the checks of style and licences, but no test.
    Check,
}

/// What the extension or the init script is asked to do.
#[derive(Default, Serialize)]
pub(super) struct Request {
    pub goal: Goal,
    /// The option that attaches JaCoCo to the tests.
    pub recorder: Option<String>,
    /// The sources to format.
    pub files: Vec<PathBuf>,
    /// The test sources that are not to be compiled.
    pub excluded: Vec<PathBuf>,
    /// The steps to leave out, as `Failure::step` names them.
    pub skipped: Vec<String>,
}

/// A project, with all that is needed to run its build.
pub(crate) struct Builder {
    pub project: Project,
    /// The user's arguments for the build.
    pub arguments: Vec<String>,
    pub jars: Jars,
}

impl Builder {
    /// The outer error says that the build could not be started, and the inner that it failed.
    pub(super) fn invoke(
        &self,
        request: &Request,
    ) -> Result<std::result::Result<Vec<Module>, Failure>> {
        let failed = |error| Error::Failed(format!("cannot make a temporary file: {error}"));
        let scratch = private_folder().map_err(failed)?;
        let [descriptions, log] = ["modules", "log"].map(|name| scratch.path().join(name));
        std::fs::create_dir(&descriptions).map_err(failed)?;
        let mut command = self
            .command(request, scratch.path(), &descriptions)
            .map_err(failed)?;
        // Output goes to a file, as a daemon that outlives the build would hold a pipe open.
        let output = std::fs::File::create(&log).map_err(failed)?;
        command
            .stdin(Stdio::null())
            .stdout(output.try_clone().map_err(failed)?)
            .stderr(output);
        let status = spawn::start(&mut command).and_then(|mut it| it.wait()).map_err(|error| {
            let [wrapper, installed] = self.project.tool.programs();
            Error::Usage(format!(
                "cannot run {}: {error}\n  put {installed} on PATH, or give the project a working {wrapper}",
                command.get_program().display()
            ))
        })?;
        if !status.success() {
            let log = read_lenient(&log).unwrap_or_default();
            return Ok(Err(Failure::new(
                log,
                PrivateValues::of_build(&self.arguments),
            )));
        }
        let parse = |file: &PathBuf| Module::parse(&read_text(file)?);
        files_in(&descriptions)?
            .iter()
            .map(parse)
            .collect::<Result<_>>()
            .map(Ok)
    }

    fn command(
        &self,
        request: &Request,
        scratch: &Path,
        descriptions: &Path,
    ) -> std::io::Result<Command> {
        let mut json = serde_json::to_value(request)?;
        json["descriptions"] = serde_json::to_value(descriptions)?;
        let request_file = scratch.join("request.json");
        std::fs::write(&request_file, json.to_string())?;
        let mut command = self.program();
        match self.project.tool {
            Tool::Maven => {
                command
                    .env("TESTSMITH_REQUEST", request_file)
                    .args(["--batch-mode", "-Djacoco.skip=true"])
                    .arg(joined(
                        "-Dmaven.ext.class.path=",
                        &self.jars.maven_extension,
                    ))
                    .args(match request.goal {
                        Goal::Classes => &["--quiet", "-Dmaven.test.skip=true", "test-compile"][..],
                        Goal::TestClasses => &["--quiet", "test-compile"],
                        Goal::Tests => &["--quiet", "-Dmaven.test.failure.ignore=true", "test"],
                        Goal::Format => &["--quiet", "validate"],
                        // Checkstyle and others give their reasons as warnings.
                        Goal::Check => &["process-test-classes"],
                    });
            }
            _ => {
                let script = scratch.join("testsmith.gradle");
                std::fs::write(&script, GRADLE_SCRIPT)?;
                command
                    .args([
                        if request.goal == Goal::Check {
                            "--warn"
                        } else {
                            "--quiet"
                        },
                        "--console=plain",
                        // The script reads the projects as its tasks run. Isolation implies that cache.
                        "-Dorg.gradle.configuration-cache=false",
                        "-Dorg.gradle.isolated-projects=false",
                        "-Dorg.gradle.unsafe.isolated-projects=false",
                        "-Dorg.gradle.configureondemand=false",
                        "--init-script",
                    ])
                    .arg(script)
                    .arg(joined("-Ptestsmith.request=", &request_file))
                    .arg(":testsmith");
            }
        }
        command.args(&self.arguments);
        Ok(command)
    }

    fn program(&self) -> Command {
        let [wrapper, installed] = self.project.tool.programs();
        let wrapper = self.project.root.join(wrapper);
        let mut command = match wrapper.is_file() {
            // In an archive or a checkout made on Windows, the wrapper may lack permission to
            // execute.
            true if !is_executable(&wrapper) => {
                let mut shell = jvm_command("sh");
                shell.arg(wrapper);
                shell
            }
            true => jvm_command(wrapper),
            false => jvm_command(installed),
        };
        let root = &self.project.root;
        // A batch file cannot have a share as its current folder, and would start in Windows' own.
        if paths::is_unc(root) {
            match self.project.tool {
                Tool::Maven => command.arg("--file").arg(root.join("pom.xml")),
                _ => command.arg("--project-dir").arg(root),
            };
        }
        command.current_dir(root);
        command
    }
}

/// The descriptions and the log may hold secrets, so no other user may read them while they exist.
fn private_folder() -> std::io::Result<tempfile::TempDir> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.prefix("testsmith-build").tempdir()
}

fn joined(option: &str, path: &Path) -> OsString {
    let mut word = OsString::from(option);
    word.push(path);
    word
}

#[cfg(unix)]
fn is_executable(path: &Path) -> bool {
    use std::os::unix::fs::PermissionsExt;
    path.metadata()
        .is_ok_and(|it| it.permissions().mode() & 0o111 != 0)
}

#[cfg(not(unix))]
fn is_executable(_: &Path) -> bool {
    true
}
