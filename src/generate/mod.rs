//! The main job, from a class path to written suites: the stages, in order.

mod checks;
mod class;
mod compare;
mod coverage;
mod problem;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

#[cfg(feature = "bench")]
pub(crate) use problem::prepare;

use crate::findings::BugTests;
use crate::junit::{self, Draft, Junit};
use crate::project::{ClassPath, Index, Jdk};
use crate::report::{ClassReport, FORMAT, Mutation, Report, files};
use crate::runner::{Command, Launch, Pool};
use crate::search::{Budget, Problem, Search, Settings};
use crate::subject::Subject;
use crate::subject::code::Code;
use crate::suite::{Fate, Scenario};
use crate::{Error, Result};

/// Suites are checked this many at a time, which bounds what the controller holds in memory.
const GROUP: usize = 12;

/// On Linux, a process's name for its working folder, which for a worker is scratch space.
const OWN_FOLDER: &str = "/proc/self/cwd";

pub(crate) struct Job {
    pub jdk: Jdk,
    pub class_path: ClassPath,
    pub index: Index,
    pub classes: Vec<(String, Budget)>,
    pub seed: u64,
    pub jobs: usize,
    pub junit: Junit,
    pub search: Settings,
    pub jvm_args: Vec<String>,
    pub kernel_sandbox: bool,
    pub out: PathBuf,
    pub bug_tests: BugTests,
    /// The build to compare with, if that is the job.
    pub new_build: Option<NewBuild>,
}

pub(crate) struct NewBuild {
    pub class_path: ClassPath,
    pub index: Index,
}

/// Times one stage after another.
struct Laps(Instant);

impl Laps {
    fn start() -> Self {
        Self(Instant::now())
    }

    fn next(&mut self) -> f64 {
        std::mem::replace(self, Self::start())
            .0
            .elapsed()
            .as_secs_f64()
    }
}

/// Told what is going on, for a person to watch.
pub(crate) trait Progress {
    fn phase(&self, class: &str, phase: &str);
    fn searching(&self, search: &Search, budget: Budget);
}

struct Workshop<'a> {
    job: &'a Job,
    searchers: Pool,
    /// A second JVM, with other identity hashes and defaults, that also runs the final check.
    checker: Option<Pool>,
    interrupted: &'a AtomicBool,
    progress: &'a dyn Progress,
}

/// A class whose suite awaits the final check.
struct Pending {
    draft: Draft,
    reasons: coverage::Reasons,
    /// The mutants, how far the suite gets with each, and how many runs the search made on them.
    mutants: Option<(Arc<Code>, Vec<Fate>, u64)>,
}

pub(crate) fn generate(
    job: &Job,
    interrupted: &AtomicBool,
    progress: &dyn Progress,
) -> Result<Report> {
    let searchers = Pool::start(&job.launch(Role::Search)?, job.jobs)?;
    let mut workshop = Workshop {
        job,
        searchers,
        checker: None,
        interrupted,
        progress,
    };
    // Where the search leaves a core idle, the compiler warms up on it.
    if std::thread::available_parallelism().is_ok_and(|cores| cores.get() > job.jobs) {
        workshop.checker()?.tell(&Command::WarmUp)?;
    }
    let mut classes = Vec::new();
    let mut group: Vec<(Pending, ClassReport)> = Vec::new();
    for (position, (name, budget)) in job.classes.iter().enumerate() {
        if position > 0 && interrupted.load(Ordering::Relaxed) {
            break;
        }
        let mut subject = Subject::new(name, &job.index);
        if job.new_build.is_some() {
            subject.suffix = "DifferenceTest";
        }
        if group.len() == GROUP
            || group
                .first()
                .is_some_and(|it| it.0.draft.subject.release != subject.release)
        {
            classes.extend(workshop.finish(std::mem::take(&mut group))?);
        }
        let mut report = ClassReport {
            class: name.clone(),
            ..ClassReport::default()
        };
        let drafted = files::check_replaceable(&job.out.join(Draft::path(&subject))).and_then(
            |()| match &job.new_build {
                Some(new) => workshop
                    .compare(subject, new, *budget, &mut report)
                    .map(|()| None),
                None => workshop.draft(subject, *budget, &mut report).map(Some),
            },
        );
        match drafted {
            Ok(Some(pending)) => group.push((pending, report)),
            Ok(None) => classes.push(report),
            Err(Error::Failed(error)) => classes.push(ClassReport {
                error: Some(error),
                ..report
            }),
            Err(usage) => return Err(usage),
        }
    }
    classes.extend(workshop.finish(group)?);
    classes.sort_by_cached_key(|it| job.classes.iter().position(|(name, _)| *name == it.class));
    Ok(Report {
        format: FORMAT,
        version: env!("CARGO_PKG_VERSION").into(),
        seed: job.seed,
        junit: job.junit,
        java_home: job.jdk.home.clone(),
        java_version: job.jdk.version,
        jvm_args: job.jvm_args.clone(),
        class_path: job.class_path.entries().to_vec(),
        compared_with: job
            .new_build
            .as_ref()
            .map(|it| it.class_path.entries().to_vec()),
        bug_tests: job.bug_tests,
        out: std::path::absolute(&job.out).unwrap_or_else(|_| job.out.clone()),
        search: job.search.clone(),
        classes,
    })
}

enum Role {
    Search,
    Check,
}

impl Job {
    fn launch(&self, role: Role) -> Result<Launch> {
        let program = std::env::current_exe().map_err(|it| {
            Error::Failed(format!("cannot find this program to start workers: {it}"))
        })?;
        let mut own = Vec::new();
        if matches!(role, Role::Search) {
            // Every identity hash is 1, so that none depends on what the worker did before.
            own.extend(["-XX:+UnlockExperimentalVMOptions", "-XX:hashCode=2"].map(String::from));
            // The subject sees the names of its files, so every worker's folder must have the same.
            if Path::new(OWN_FOLDER).is_dir() {
                own.push(format!("-Djava.io.tmpdir={OWN_FOLDER}"));
            }
        } else {
            // The check loads the same classes once for each test, and the search has verified them.
            own.extend(
                [
                    "-XX:+UnlockDiagnosticVMOptions",
                    "-XX:-BytecodeVerificationRemote",
                ]
                .map(String::from),
            );
        }
        Ok(Launch {
            program,
            jdk: self.jdk.clone(),
            class_path: self.class_path.entries().to_vec(),
            jvm_args: [own, self.jvm_args.clone()].concat(),
            kernel_sandbox: self.kernel_sandbox,
        })
    }
}

impl Workshop<'_> {
    fn checker(&mut self) -> Result<&mut Pool> {
        let checker = match self.checker.take() {
            Some(checker) => checker,
            None => Pool::start(&self.job.launch(Role::Check)?, 1)?,
        };
        Ok(self.checker.insert(checker))
    }

    fn started_checker(&self) -> Result<&Pool> {
        self.checker
            .as_ref()
            .ok_or_else(|| Error::Failed("the second JVM was never started".into()))
    }

    fn search<'a>(
        &'a self,
        problem: &'a Problem,
        budget: Budget,
        on_batch: &'a dyn Fn(&Search),
    ) -> Search<'a> {
        Search::new(
            problem,
            &self.searchers,
            &self.job.search,
            self.job.seed,
            budget,
            self.interrupted,
            on_batch,
        )
    }

    fn draft_of(&self, subject: Subject, problem: Problem, scenarios: Vec<Scenario>) -> Draft {
        let neighbours = self.job.index.in_package(&subject.test_package).into_iter();
        let neighbours = neighbours
            .filter_map(|name| name.rsplit('.').next().map(String::from))
            .collect();
        Draft::new(subject, problem, scenarios, self.job.junit, neighbours)
    }

    /// Checks a group of suites together, and writes those that pass.
    fn finish(&mut self, group: Vec<(Pending, ClassReport)>) -> Result<Vec<ClassReport>> {
        let Some((first, report)) = group.first() else {
            return Ok(Vec::new());
        };
        let release = first.draft.subject.release;
        let label = if group.len() == 1 {
            report.class.clone()
        } else {
            format!("{} suites", group.len())
        };
        self.progress.phase(&label, "compiling and checking");
        let started = Instant::now();
        let (mut drafts, rest): (Vec<_>, Vec<_>) = group
            .into_iter()
            .map(|(it, report)| (it.draft, (report, it.reasons, it.mutants)))
            .unzip();
        let checker = self.checker()?;
        let results = match junit::verify(&mut drafts, checker, release) {
            Ok(verified) => verified.into_iter().map(Ok).collect(),
            Err(Error::Failed(error)) if drafts.len() == 1 => vec![Err(Error::Failed(error))],
            // One bad class must not cost the others their suites.
            Err(Error::Failed(_)) => drafts
                .chunks_mut(1)
                .map(|one| Ok(junit::verify(one, checker, release)?.remove(0)))
                .collect(),
            Err(usage) => return Err(usage),
        };
        let share = started.elapsed().as_secs_f64() / drafts.len() as f64;
        let reports = drafts.iter().zip(rest).zip(results).map(
            |((draft, (mut report, reasons, mutants)), verified)| {
                report.phase_seconds.verify = share;
                let written = verified.and_then(|verified| {
                    coverage::describe(&draft.problem.code, &verified, reasons, &mut report);
                    report.mutation = mutants
                        .map(|(code, fates, runs)| Mutation::new(draft, &code, &fates, runs));
                    self.write(draft, &verified, &report)
                });
                (report.file, report.error) = (
                    written.as_ref().ok().cloned(),
                    written.err().map(|it| it.to_string()),
                );
                report
            },
        );
        Ok(reports.collect())
    }

    fn write(
        &self,
        draft: &Draft,
        verified: &junit::Verified,
        report: &ClassReport,
    ) -> Result<PathBuf> {
        if verified.tests == 0 {
            let cause = report.drop_reasons.first().or(report
                .uncovered
                .iter()
                .map(|it| &it.reason)
                .next());
            let cause = cause.map_or("it has no code that a test can reach", String::as_str);
            return Err(Error::Failed(format!("no test could be written: {cause}")));
        }
        let path = self.job.out.join(Draft::path(&draft.subject));
        files::check_replaceable(&path)?;
        files::write_atomically(&path, &verified.source)?;
        Ok(path)
    }
}
