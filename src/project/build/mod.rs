//! A Maven or Gradle project: finding it, building it, and asking it what it is made of.

mod failure;
mod filter;
mod invocation;
mod java_options;
pub(crate) mod junit;
mod locate;
mod module;
mod resources;
pub(crate) mod secrets;
mod tags;
mod test_jvm;

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

pub(crate) use failure::Failure;
pub(crate) use filter::{SuiteName, TestFilter};
pub(crate) use invocation::Builder;
pub(crate) use java_options::JavaOptions;
pub(crate) use module::Module;
pub(crate) use test_jvm::BuildSituation;

use self::invocation::{Goal, Request};
use super::text::files_in;
use crate::{Error, Result};

/// Each attempt leaves out something that failed, and a build may have several such steps.
const MAX_ATTEMPTS: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Tool {
    Maven,
    Gradle,
    /// A project with nothing to build.
    #[value(skip)]
    Python,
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
    /// The main classes and the tests' resources, and the test classes too if they compile.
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
            Self::Python => "Python",
        }
    }

    /// The names of its wrapper and of its installed program.
    fn programs(self) -> [&'static str; 2] {
        match (self, cfg!(windows)) {
            (Self::Maven, false) => ["mvnw", "mvn"],
            (Self::Maven, true) => ["mvnw.cmd", "mvn.cmd"],
            (_, false) => ["gradlew", "gradle"],
            (_, true) => ["gradlew.bat", "gradle.bat"],
        }
    }
}

impl Builder {
    /// Builds the project, and returns its modules in the order of their folders.
    ///
    /// The build is retried without a failing check of style, or a failing file for which `is_ours`
    /// holds. The run itself reports generated tests that no longer compile, and formats those that
    /// are badly formatted.
    pub fn build(&self, stage: Stage, is_ours: &dyn Fn(&Path) -> bool) -> Result<Vec<Module>> {
        let mut request = Request::default();
        if let Stage::Tests(file) = stage {
            let agent = self.jars.recorder.display();
            request.goal = Goal::Tests;
            request.recorder = Some(format!("-javaagent:{agent}=destfile={}", file.display()));
        }
        let mut attempts = 1;
        let mut modules = loop {
            match self.invoke(&request)? {
                Ok(modules) => break modules,
                Err(failure)
                    if attempts < MAX_ATTEMPTS
                        && self.avoid(&failure, stage, is_ours, &mut request) =>
                {
                    attempts += 1
                }
                Err(failure) => {
                    let Project { root, tool } = &self.project;
                    return Err(Error::Usage(format!(
                        "{} could not build {}\n{}",
                        tool.name(),
                        root.display(),
                        failure.excerpt
                    )));
                }
            }
        };
        if modules.is_empty() {
            return Err(Error::Usage(format!(
                "{} has no Java or Kotlin/JVM module\n  for Android and multiplatform builds, give --classpath",
                self.project.root.display()
            )));
        }
        modules
            .sort_by(|left, right| (&left.folder, &left.name).cmp(&(&right.folder, &right.name)));
        for module in &mut modules {
            module.failed_checks.clone_from(&request.skipped);
        }
        resources::add_redacted_copies(
            &mut modules,
            &secrets::PrivateValues::of_build(&self.arguments),
        )?;
        Ok(modules)
    }

    /// Changes a request so that it leaves out what failed. Gives false if that cannot be left out.
    fn avoid(
        &self,
        failure: &Failure,
        stage: Stage,
        is_ours: &dyn Fn(&Path) -> bool,
        request: &mut Request,
    ) -> bool {
        let Some(step) = failure
            .step()
            .filter(|step| !request.skipped.contains(step))
        else {
            return false;
        };
        let mut blamed = files_in(&self.project.root).unwrap_or_default();
        blamed.retain(|file| {
            failure.blames(file) && !request.excluded.contains(file) && is_ours(file)
        });
        match failure.kind_of_step() {
            failure::Step::TestCompiler if !blamed.is_empty() => request.excluded.extend(blamed),
            failure::Step::Checker => request.skipped.push(step),
            failure::Step::Other if !blamed.is_empty() => request.skipped.push(step),
            failure::Step::TestCompiler | failure::Step::Other
                if matches!(stage, Stage::Classes) && request.goal != Goal::Classes =>
            {
                request.goal = Goal::Classes;
            }
            _ => return false,
        }
        true
    }

    /// Runs the build's formatters on these test sources and on no others.
    pub fn format(&self, files: &[PathBuf]) -> Result<Option<Failure>> {
        let request = Request {
            goal: Goal::Format,
            files: files.into(),
            ..Request::default()
        };
        self.invoke(&request).map(std::result::Result::err)
    }

    /// Has the build compile the tests and check their style, and returns its failure, if any. No
    /// test is run.
    pub fn check(&self) -> Result<Option<Failure>> {
        let request = Request {
            goal: Goal::Check,
            ..Request::default()
        };
        self.invoke(&request).map(std::result::Result::err)
    }
}
