//! A Maven or Gradle project: finding it, building it, and asking it what it is made of.

mod failure;
mod java_options;
mod junit;
mod locate;
mod module;
mod test_jvm;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde::{Deserialize, Serialize};

pub(crate) use java_options::JavaOptions;
pub(crate) use module::Module;
pub(crate) use test_jvm::BuildSituation;

use super::jdk::jvm_command;
use super::text::{files_in, read_text};
use crate::{Error, Result};

const GRADLE_SCRIPT: &str = include_str!("describe.gradle");

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Tool {
    Maven,
    Gradle,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Project {
    pub root: PathBuf,
    pub tool: Tool,
}

/// Our own jars that a build is given.
pub(crate) struct Jars {
    pub maven_extension: PathBuf,
    /// JaCoCo's agent.
    pub recorder: PathBuf,
}

/// How far to build.
#[derive(Clone, Copy)]
pub(crate) enum Stage<'a> {
    /// Tests are left alone, since those that we wrote earlier may no longer compile.
    Classes,
    TestClasses,
    /// Runs the tests, and adds their coverage to this file.
    Tests(&'a Path),
}

impl Tool {
    pub fn name(self) -> &'static str {
        match self {
            Self::Maven => "Maven",
            Self::Gradle => "Gradle",
        }
    }

    /// The names of its wrapper and of its installed program.
    fn programs(self) -> [&'static str; 2] {
        match (self, cfg!(windows)) {
            (Self::Maven, false) => ["mvnw", "mvn"],
            (Self::Maven, true) => ["mvnw.cmd", "mvn.cmd"],
            (Self::Gradle, false) => ["gradlew", "gradle"],
            (Self::Gradle, true) => ["gradlew.bat", "gradle.bat"],
        }
    }
}

impl Project {
    /// Builds the project, and gives its modules in the order of their folders.
    pub fn build(&self, stage: Stage, extra: &[String], jars: &Jars) -> Result<Vec<Module>> {
        let failed =
            |it: std::io::Error| Error::Failed(format!("cannot make a temporary file: {it}"));
        let scratch = tempfile::Builder::new()
            .prefix("testsmith-build")
            .tempdir()
            .map_err(failed)?;
        let descriptions = scratch.path().join("modules");
        std::fs::create_dir(&descriptions).map_err(failed)?;
        let recorder = match stage {
            Stage::Tests(file) => Some(format!(
                "-javaagent:{}=destfile={}",
                jars.recorder.display(),
                file.display()
            )),
            _ => None,
        };
        let mut command = self.command();
        match self.tool {
            Tool::Maven => {
                command
                    .args(["--batch-mode", "--quiet", "-Djacoco.skip=true"])
                    .arg(joined("-Dmaven.ext.class.path=", &jars.maven_extension));
                command
                    .env("TESTSMITH_DESCRIPTIONS", &descriptions)
                    .envs(recorder.map(|it| ("TESTSMITH_RECORDER", it)));
                command.args(match stage {
                    Stage::Classes => &["-Dmaven.test.skip=true", "test-compile"][..],
                    Stage::TestClasses => &["test-compile"],
                    Stage::Tests(_) => &["-Dmaven.test.failure.ignore=true", "test"],
                });
            }
            Tool::Gradle => {
                let script = scratch.path().join("describe.gradle");
                std::fs::write(&script, GRADLE_SCRIPT).map_err(failed)?;
                command
                    .args([
                        "--quiet",
                        "--console=plain",
                        "-Dorg.gradle.configuration-cache=false",
                        "-Dorg.gradle.configureondemand=false",
                        "--init-script",
                    ])
                    .arg(script);
                command
                    .arg(joined("-Ptestsmith.descriptions=", &descriptions))
                    .args(recorder.map(|it| format!("-Ptestsmith.recorder={it}")));
                command
                    .arg(match stage {
                        Stage::Classes => "-Ptestsmith.goal=classes",
                        Stage::TestClasses => "-Ptestsmith.goal=testClasses",
                        Stage::Tests(_) => "-Ptestsmith.goal=test",
                    })
                    .arg(":testsmithDescribe");
            }
        }
        self.run(command.args(extra), &scratch.path().join("log"))?;
        let mut modules = files_in(&descriptions)?
            .iter()
            .map(|it| Module::parse(&read_text(it)?))
            .collect::<Result<Vec<_>>>()?;
        modules
            .sort_by(|left, right| (&left.folder, &left.name).cmp(&(&right.folder, &right.name)));
        if modules.is_empty() {
            return Err(Error::Usage(format!(
                "{} has no Java or Kotlin/JVM module\n  for Android and multiplatform builds, give --classpath",
                self.root.display()
            )));
        }
        Ok(modules)
    }

    fn command(&self) -> Command {
        let [wrapper, installed] = self.tool.programs();
        let wrapper = self.root.join(wrapper);
        let mut command = match wrapper.is_file() {
            // An archive, or a checkout made on Windows, leaves a wrapper without leave to run.
            true if !is_executable(&wrapper) => {
                let mut shell = jvm_command("sh");
                shell.arg(wrapper);
                shell
            }
            true => jvm_command(wrapper),
            false => jvm_command(installed),
        };
        command.current_dir(&self.root);
        command
    }

    /// Output goes to a file, as a daemon that outlives the build would hold a pipe open.
    fn run(&self, command: &mut Command, log: &Path) -> Result<()> {
        let (name, [wrapper, installed]) = (self.tool.name(), self.tool.programs());
        let status = std::fs::File::create(log).and_then(|file| {
            command
                .stdin(Stdio::null())
                .stdout(file.try_clone()?)
                .stderr(file)
                .status()
        });
        match status {
            Ok(status) if status.success() => Ok(()),
            Ok(_) => Err(Error::Usage(format!(
                "{name} could not build {}\n{}",
                self.root.display(),
                failure::excerpt(&String::from_utf8_lossy(
                    &std::fs::read(log).unwrap_or_default()
                ))
            ))),
            Err(error) => Err(Error::Usage(format!(
                "cannot run {}: {error}\n  put {installed} on PATH, or give the project a working {wrapper}",
                command.get_program().display()
            ))),
        }
    }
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
