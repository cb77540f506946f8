//! Plans a run: from the user's options and project to one job for each module. The command line,
//! the review page and the editor all start here.
//!
//! `options` and `config` are read into a `request`. `subjects` finds the classes to test, with the
//! `environment` of each module. When the jobs are done, `acceptance` has the build judge the tests.

mod acceptance;
mod blank_report;
mod build;
mod config;
mod conventions;
mod environment;
mod job;
mod options;
mod planner;
mod problems;
mod request;
pub(crate) mod secrets;
mod seeds;
mod subjects;
pub(crate) mod suite_files;

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

pub(crate) use self::acceptance::Acceptance;
use self::blank_report::blank_report;

pub(crate) use self::job::{Job, Merge, NewBuild, Output, Runtime, Seeds, Task};
pub(crate) use self::options::Options;
#[cfg(test)]
pub(crate) use self::planner::ListedClass;
pub(crate) use self::planner::{Inventory, Overrides, Planner};
use self::problems::Problems;
pub(crate) use self::request::{Request, shard_report};
use self::subjects::ModuleSubjects;
use crate::findings::Severity;
use crate::llm::Setup;
use crate::project::lock::{Locks, WhenBusy};
use crate::report::Report;
use crate::search::Budget;
use crate::selection::ChosenClass;
use crate::{Error, Result};

const DEFAULT_SEED: u64 = 1;
/// The budget of each class that a change touches. It is short, as somebody is waiting.
const AFTER_A_CHANGE: Budget = Budget::Share {
    fair: Duration::from_secs(2),
    limit: Duration::from_secs(6),
};

/// What the tests are to fail on.
#[derive(Clone, Copy)]
pub(crate) enum Against<'a> {
    Nothing,
    /// The class path of a new build. None in a replay, whose report has it.
    ClassPath(Option<&'a str>),
    /// The project as it is, when they pass on this earlier revision.
    Since(&'a str),
}

/// All that is settled before the first class is searched.
pub(crate) struct Plan {
    pub jobs: Vec<Job>,
    /// It has the settings, and no class yet.
    pub report: Report,
    pub report_path: PathBuf,
    /// The folder where finished classes are saved.
    pub store: PathBuf,
    pub slurm_folder: PathBuf,
    pub total_budget: Option<Duration>,
    /// When the total budget ends, counted from the start of planning.
    pub deadline: Option<Instant>,
    /// Why builds would not run our tests. Only a dry run gets this far with any.
    pub problems: Vec<String>,
    pub fail_on: Option<Severity>,
    pub explain: bool,
    /// Whether this is one of the tasks that `--slurm` submits.
    pub is_shard_task: bool,
    pub acceptance: Option<Acceptance>,
    /// Keeps other runs out of the project and its tests for as long as the plan lives.
    pub locks: Locks,
}

pub(crate) fn plan(flags: &Options, against: Against) -> Result<Plan> {
    plan_unless_stopped(flags, against, &AtomicBool::new(false))
}

/// Waits for any other run in the same project, until `is_stopped` is set.
pub(super) fn plan_unless_stopped(
    flags: &Options,
    against: Against,
    is_stopped: &AtomicBool,
) -> Result<Plan> {
    let earlier = flags.replay.as_deref().map(Report::read).transpose()?;
    let request = Request::read(flags, earlier.as_ref())?;
    let (config, is_comparing) = (&request.config, !matches!(against, Against::Nothing));
    Report::check_destination(&request.report_path())?;
    let llm = seeds::model(&request, earlier.as_ref(), is_comparing)?.map(Arc::new);
    // A task on a cluster works under the locks of the run that submitted it.
    let (takes_locks, busy) = (flags.task.is_none(), WhenBusy::Wait(is_stopped));
    let replayed = earlier.as_ref().and_then(|report| report.project.as_ref());
    let project = request
        .project
        .as_ref()
        .or(replayed)
        .filter(|_| takes_locks);
    let mut locks = Locks::on(project.map(|project| &*project.root), busy)?;
    let started = Instant::now();
    let mut found = subjects::find(&request, earlier.as_ref(), against)?;
    let planning = started.elapsed();
    if takes_locks && !flags.dry_run {
        let modules = found.modules.iter().map(|it| &it.environment.settings);
        locks.add(modules.flat_map(|it| it.roots()), busy)?;
    }
    // The time spent waiting is not taken from the budget.
    let started = Instant::now().checked_sub(planning).unwrap_or(started);
    let classes: usize = found.modules.iter().map(|it| it.choices.len()).sum();
    if flags.merge_into.is_some() && classes > 1 {
        return Err(Error::Usage(
            "--merge-into takes the tests of one class\n  name it with --class, or use --merge"
                .into(),
        ));
    }
    conventions::apply_rules(&config.application, &mut found.modules)?;
    let Problems {
        fatal: mut problems,
        mut warnings,
    } = problems::find(&request, &found.modules, is_comparing);
    warnings.extend_from_slice(&found.selection.warnings);
    // Tests that go to a folder of the user's choosing need not be run by the build.
    if config.out.is_some() {
        warnings.append(&mut problems);
    } else if !problems.is_empty() && !flags.dry_run {
        return Err(Error::Usage(problems.join("\n")));
    }

    let modules = std::mem::take(&mut found.modules).into_iter();
    let jobs: Vec<_> = modules
        .map(|it| job(&request, it, &found.recorded, &llm, is_comparing))
        .collect::<Result<_>>()?;
    let build = found.build.take();
    let acceptance = build.map(|(builder, modules)| Acceptance::new(&request, builder, modules));
    let mut report = blank_report(&request, &jobs, found);
    report.warnings = warnings;
    if let Some(earlier) = earlier.filter(|it| it.project.is_some()) {
        (report.project, report.source_root) = (earlier.project, earlier.source_root);
    }
    if !flags.dry_run {
        request.create_own_folder()?;
    }
    Ok(Plan {
        report_path: request.report_path(),
        store: request.store(),
        slurm_folder: request.slurm_folder(),
        deadline: config
            .total_budget
            .as_ref()
            .and_then(|it| started.checked_add(it.0)),
        total_budget: config.total_budget.as_ref().map(|it| it.0),
        fail_on: config.fail_on,
        explain: flags.explain,
        acceptance,
        is_shard_task: flags.task.is_some(),
        jobs,
        report,
        problems,
        locks,
    })
}

fn job(
    request: &Request,
    subjects: ModuleSubjects,
    recorded: &Option<Vec<PathBuf>>,
    llm: &Option<Arc<Setup>>,
    is_comparing: bool,
) -> Result<Job> {
    let (config, environment) = (&request.config, subjects.environment);
    let seeds = seeds::load(request, &environment, llm.is_some())?;
    let tasks = subjects.choices.into_iter().map(|choice| Task {
        budget: budget(request, &choice, is_comparing),
        choice,
        replayed: None,
    });
    let mut module = environment.settings;
    module.compared_with = subjects
        .new_build
        .as_ref()
        .map(|it| it.class_path.entries().to_vec());
    Ok(Job {
        output: Output {
            encoding: module.java.encoding,
            ..request.output()?
        },
        module,
        seeds,
        runtime: environment.runtime,
        index: subjects.index,
        tasks: tasks.chain(subjects.replayed).collect(),
        bystanders: subjects.bystanders,
        seeks_orphans: subjects.seeks_orphans,
        seed: config.seed.unwrap_or(DEFAULT_SEED),
        workers: request.jobs(),
        search: config.search.clone(),
        kernel_sandbox: !request.flags.no_kernel_sandbox,
        bug_tests: config.bug_tests.unwrap_or_default(),
        recorded: recorded.clone(),
        new_build: subjects.new_build,
        llm: llm.clone(),
        explain: request.flags.explain,
    })
}

fn budget(request: &Request, choice: &ChosenClass, is_comparing: bool) -> Budget {
    let is_caller = choice.scope.as_ref().is_some_and(|scope| !scope.is_change);
    let is_brief = request.flags.changed_since.is_some()
        || (is_comparing
            && is_caller
            && request.flags.methods.is_empty()
            && request.places.is_empty());
    match (request.config.evaluations, &request.config.budget) {
        (Some(count), _) => Budget::Evaluations(count),
        (None, Some(time)) => Budget::Time(time.0),
        _ if is_brief && request.config.total_budget.is_none() => AFTER_A_CHANGE,
        _ => Budget::Automatic,
    }
}
