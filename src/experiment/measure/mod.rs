//! Measures any tool's suite in the same way, with javac, JUnit, JaCoCo and PIT, or with
//! pytest, coverage.py and cosmic-ray.

mod jacoco;
mod javac;
mod junit;
mod pit;
mod python;
mod suite;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

pub(super) use jacoco::{Features, Target};

pub(super) use self::python::Installed;
use self::suite::Suite;
use super::definition::Measure;
use super::library::Library;
use super::record::{Measurement, Mutants};
use super::subjects::Subject;
use super::supervise::{Ending, Usage};
use super::workspace::Workspace;
use crate::report::Count;
use crate::{Result, paths, runner};

const JACOCO: &str = "org.jacoco:org.jacoco.cli:0.8.16:nodeps";
const PIT: &str = "org.pitest:pitest-command-line:1.30.2";
const PIT_FOR_JUNIT_5: &str = "org.pitest:pitest-junit5-plugin:1.2.3";

/// The jars of JUnit, JaCoCo and PIT.
pub(super) struct MeasuringTools {
    junit: PathBuf,
    recorder: PathBuf,
    jacoco: Vec<PathBuf>,
    pit: Vec<PathBuf>,
    pit_for_junit_5: Vec<PathBuf>,
    /// JaCoCo's and PIT's own programs may need a newer JDK than a suite's.
    java: PathBuf,
}

pub(super) struct Measurer<'a, T = MeasuringTools> {
    pub measuring_tools: &'a T,
    pub workspace: &'a Workspace,
    pub settings: Measure,
    pub subject: &'a Subject,
    pub target: &'a Target,
    /// What the suite needs beyond the subject and JUnit.
    pub runtime: Vec<PathBuf>,
    /// The run's own folder.
    pub folder: PathBuf,
}

/// The result of a step, or the reason why the suite gave none. The outer error is a failure of
/// testsmith's.
type Attempt<T> = Result<std::result::Result<T, String>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Deserialize)]
pub(super) enum Verdict {
    Passed,
    /// The test calls a member that this build does not have.
    Unlinked,
    Refused,
    Failed,
}

pub(super) struct Run {
    /// By `class#method`, or by pytest's node id. Disabled tests are not here.
    pub verdicts: BTreeMap<String, Verdict>,
    pub sandbox: Vec<String>,
}

/// The steps of a measurement that differ between languages.
pub(super) trait Steps {
    /// Makes a suite ready to run, and gives the part of it that is.
    fn prepare(&self, suite: Suite) -> Attempt<Suite>;

    fn run_tests(
        &self,
        is_recorded: bool,
        build: &[PathBuf],
        excluded: &BTreeSet<String>,
    ) -> Attempt<Run>;

    /// The lines and the branches of the last recorded run.
    fn coverage(&self) -> Attempt<(Count, Count)>;

    fn mutants(
        &self,
        suite: &Suite,
        sound: &BTreeSet<String>,
        unsound: &BTreeSet<String>,
    ) -> Attempt<Mutants>;
}

impl Steps for Measurer<'_> {
    fn prepare(&self, suite: Suite) -> Attempt<Suite> {
        self.compile(suite, "classes")
    }

    fn run_tests(
        &self,
        is_recorded: bool,
        build: &[PathBuf],
        excluded: &BTreeSet<String>,
    ) -> Attempt<Run> {
        self.run_junit(is_recorded, build, excluded)
    }

    fn coverage(&self) -> Attempt<(Count, Count)> {
        self.run_jacoco()
    }

    fn mutants(
        &self,
        suite: &Suite,
        sound: &BTreeSet<String>,
        unsound: &BTreeSet<String>,
    ) -> Attempt<Mutants> {
        self.run_pit(suite, sound, unsound)
    }
}

impl MeasuringTools {
    pub fn gather(library: &Library, settings: Measure, java_home: &Path) -> Result<Self> {
        let for_mutation = |name| {
            if settings.mutation {
                library.resolve(name)
            } else {
                Ok(Vec::new())
            }
        };
        let own = |jars: Vec<PathBuf>| jars.into_iter().take(1).collect();
        Ok(Self {
            junit: library.keep(&runner::jvm::junit_jar()?)?,
            recorder: library.keep(&runner::jvm::build_jars()?.recorder)?,
            jacoco: own(library.resolve(JACOCO)?),
            pit: for_mutation(PIT)?,
            pit_for_junit_5: own(for_mutation(PIT_FOR_JUNIT_5)?),
            java: java_home.join("bin/java"),
        })
    }
}

impl<T> Measurer<'_, T>
where
    Self: Steps,
{
    pub fn measure(&self) -> Result<Measurement> {
        self.workspace.clear()?;
        drop(std::fs::remove_file(self.log()));
        let mut found = Measurement {
            settings: Some(self.settings),
            java_version: self.workspace.platform.version(),
            ..Measurement::default()
        };
        if let Err(problem) = self.fill(&mut found)? {
            found.problems.push(problem);
        }
        super::workspace::remove(&self.workspace.folder)?;
        Ok(found)
    }

    fn fill(&self, found: &mut Measurement) -> Attempt<()> {
        let suite = Suite::read(
            &self.folder.join("tests"),
            self.workspace.platform.language(),
        )?;
        found.suite_lines = suite.lines();
        let total = suite.sources.len();
        let suite = match self.prepare(suite)? {
            Ok(suite) => suite,
            Err(why) => return Ok(Err(why)),
        };
        found.files = Count {
            covered: suite.sources.len(),
            total,
        };
        let mut runs = Vec::new();
        for number in (0..self.settings.runs).filter(|_| !suite.sources.is_empty()) {
            match self.run_tests(number == 0, &self.target.class_path, &BTreeSet::new())? {
                Ok(run) => runs.push(run),
                Err(why) => return Ok(Err(why)),
            }
        }
        let tests: BTreeSet<_> = runs
            .iter()
            .flat_map(|it| it.verdicts.keys().cloned())
            .collect();
        let mut sound = BTreeSet::new();
        for test in &tests {
            let verdicts: Vec<_> = runs.iter().map(|it| it.verdicts.get(test)).collect();
            found.refused.extend(
                verdicts
                    .contains(&Some(&Verdict::Refused))
                    .then(|| test.clone()),
            );
            match verdicts
                .iter()
                .filter(|it| **it == Some(&Verdict::Passed))
                .count()
            {
                0 => &mut found.failing,
                passes if passes < runs.len() => &mut found.flaky,
                _ => &mut sound,
            }
            .insert(test.clone());
        }
        found.tests = tests.len();
        found.sandbox = runs.pop().map(|it| it.sandbox).unwrap_or_default();
        if sound.is_empty() {
            let missed = |total| Some(Count { covered: 0, total });
            found.lines = missed(self.target.features.lines);
            found.branches = missed(self.target.features.branches);
            found.detects_fault = self.subject.buggy.as_ref().map(|_| false);
            return Ok(Ok(()));
        }
        self.judge(&suite, &sound, &(&tests - &sound), found)
    }

    /// Measures the suite. Only tests that pass in every run count toward its figures.
    fn judge(
        &self,
        suite: &Suite,
        sound: &BTreeSet<String>,
        unsound: &BTreeSet<String>,
        found: &mut Measurement,
    ) -> Attempt<()> {
        if !unsound.is_empty()
            && let Err(why) = self.run_tests(true, &self.target.class_path, unsound)?
        {
            return Ok(Err(why));
        }
        match self.coverage()? {
            Ok((lines, branches)) => (found.lines, found.branches) = (Some(lines), Some(branches)),
            Err(why) => found.problems.push(why),
        }
        if let Some(buggy) = &self.subject.buggy {
            // A suite that passes on the fixed build and never ends on the other has noticed the fault.
            let run = self.run_tests(false, buggy, unsound)?;
            found.detects_fault = Some(run.map_or(true, |run| {
                run.verdicts.values().any(|it| *it == Verdict::Failed)
            }));
        }
        if !self.settings.mutation {
            return Ok(Ok(()));
        }
        Ok(self
            .mutants(suite, sound, unsound)?
            .map(|it| found.mutants = Some(it)))
    }

    fn log(&self) -> PathBuf {
        self.folder.join("measure.log")
    }

    fn scratch(&self, name: &str) -> PathBuf {
        self.workspace.folder.join(name)
    }
}

impl Measurer<'_> {
    fn run(&self, words: Vec<String>) -> Result<Usage> {
        self.workspace.quick_task(words).run(&self.log())
    }

    /// Mockito would otherwise attach this itself, through a socket that the sandbox forbids.
    fn mockito_agent(&self) -> Option<String> {
        let is_agent = |jar: &&PathBuf| {
            let name = paths::file_name(jar);
            name.starts_with("byte-buddy-agent-") && name.ends_with(".jar")
        };
        let jar = self.subject.class_path.iter().find(is_agent)?;
        Some(format!("-javaagent:{}", jar.display()))
    }

    /// The class path that a suite is compiled and run with, given one build of the subject.
    fn class_path(&self, build: &[PathBuf]) -> Vec<PathBuf> {
        [
            std::slice::from_ref(&self.measuring_tools.junit),
            build,
            &self.runtime,
        ]
        .concat()
    }
}

fn failure<T>(program: &str, ending: &Ending) -> Attempt<T> {
    Ok(Err(format!("{program} gave no result ({ending})")))
}
