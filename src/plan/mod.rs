//! Turns a request into jobs, and the report that they will fill.

mod acceptance;
mod build;
mod config;
mod conventions;
mod environment;
mod job;
mod options;
mod planner;
mod request;
mod scope;
pub(crate) mod secrets;
mod seeds;
pub(crate) mod suite_files;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

pub(crate) use self::acceptance::Acceptance;
use self::environment::Environment;
pub(crate) use self::environment::absolute;
pub(crate) use self::job::{Job, Merge, NewBuild, Output, Seeds, Task};
pub(crate) use self::options::Options;
#[cfg(test)]
pub(crate) use self::planner::ListedClass;
pub(crate) use self::planner::{Inventory, Overrides, Planner};
pub(crate) use self::request::{Request, shard_report};
use self::scope::{ModuleScope, Scope};
use crate::findings::Severity;
use crate::project::git;
use crate::project::lock::{Locks, WhenBusy};
use crate::render::Junit;
use crate::report::summary::counted;
use crate::report::{FORMAT, Report, Skipped};
use crate::search::Budget;
use crate::selection::Choice;
use crate::{Error, Result};

const DEFAULT_SEED: u64 = 1;
/// For each class that a change touches, as somebody is waiting.
const AFTER_A_CHANGE: Budget = Budget::Share {
    fair: Duration::from_secs(2),
    limit: Duration::from_secs(6),
};

/// What the tests are to fail on.
#[derive(Clone, Copy)]
pub(crate) enum Against<'a> {
    Nothing,
    /// None in a replay, whose report has it.
    ClassPath(Option<&'a str>),
    /// The project as it is, when they pass on this earlier revision.
    Since(&'a str),
}

pub(crate) struct Plan {
    pub jobs: Vec<Job>,
    /// With the settings, and no class yet.
    pub report: Report,
    pub report_path: PathBuf,
    pub store: PathBuf,
    pub slurm_folder: PathBuf,
    /// The time for the whole run, and when that ends if planning counts toward it.
    pub total_budget: Option<Duration>,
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
    let mut scope = scope::find(&request, earlier.as_ref(), against)?;
    let planning = started.elapsed();
    let modules = scope
        .modules
        .iter()
        .filter(|_| takes_locks && !flags.dry_run);
    locks.add(
        modules.flat_map(|module_scope| {
            [
                &*module_scope.environment.site.out,
                &*module_scope.environment.site.kotlin_out,
            ]
        }),
        busy,
    )?;
    // The time spent waiting is not taken from the budget.
    let started = Instant::now().checked_sub(planning).unwrap_or(started);
    if flags.merge_into.is_some()
        && scope
            .modules
            .iter()
            .map(|it| it.choices.len())
            .sum::<usize>()
            > 1
    {
        return Err(Error::Usage(
            "--merge-into takes the tests of one class\n  name it with --class, or use --merge"
                .into(),
        ));
    }
    conventions::settle_rules(&config.application, &mut scope.modules)?;
    let busy = || scope.modules.iter().filter(|it| !it.choices.is_empty());
    let mut problems: Vec<_> = busy()
        .filter_map(|it| it.environment.problem.clone())
        .collect();
    let mut warnings = warnings(busy().map(|module_scope| &module_scope.environment));
    for module_scope in
        busy().filter(|module_scope| module_scope.environment.problem.is_none() && !is_comparing)
    {
        match filtered_out(&request, module_scope) {
            Some((message, true)) => problems.push(message),
            Some((message, false)) => warnings.push(message),
            None => {}
        }
    }
    warnings.extend_from_slice(&scope.warnings);
    if config.out.is_some() {
        warnings.append(&mut problems);
    } else if !problems.is_empty() && !flags.dry_run {
        return Err(Error::Usage(problems.join("\n")));
    }

    let mut jobs = Vec::new();
    for mut module_scope in std::mem::take(&mut scope.modules) {
        let tasks = module_scope.choices.into_iter().map(|choice| Task {
            budget: budget(&request, &choice, is_comparing),
            choice,
            replayed: None,
        });
        module_scope.environment.site.compared_with = module_scope
            .new_build
            .as_ref()
            .map(|it| it.class_path.entries().to_vec());
        jobs.push(Job {
            seeds: seeds::load(&request, &module_scope.environment, llm.is_some())?,
            output: Output {
                encoding: module_scope.environment.site.java.encoding,
                ..request.output()?
            },
            site: module_scope.environment.site,
            jdk: module_scope.environment.jdk,
            index: module_scope.index,
            tasks: tasks.chain(module_scope.replayed).collect(),
            bystanders: module_scope.bystanders,
            seeks_orphans: module_scope.seeks_orphans,
            seed: config.seed.unwrap_or(DEFAULT_SEED),
            jobs: request.jobs(),
            search: config.search.clone(),
            kernel_sandbox: !flags.no_kernel_sandbox,
            bug_tests: config.bug_tests.unwrap_or_default(),
            recorded: scope.recorded.clone(),
            new_build: module_scope.new_build,
            llm: llm.clone(),
            explain: flags.explain,
        });
    }
    let acceptance = scope
        .build
        .take()
        .map(|(builder, modules)| Acceptance::new(&request, builder, modules));
    let mut report = blank_report(&request, &jobs, scope);
    report.warnings = warnings;
    if let Some(earlier) = earlier.filter(|it| it.project.is_some()) {
        (report.project, report.source_root) = (earlier.project, earlier.source_root);
    }
    if !flags.dry_run {
        request.claim_own_folder()?;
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

fn budget(request: &Request, choice: &Choice, is_comparing: bool) -> Budget {
    let is_caller = choice.aim.as_ref().is_some_and(|aim| !aim.is_change);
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

fn warnings<'a>(environments: impl Iterator<Item = &'a Environment>) -> Vec<String> {
    let untagged =
        environments.filter(|it| it.site.style.tag.is_some() && it.site.style.junit == Junit::Four);
    let warnings: BTreeSet<_> = untagged
        .map(|_| "JUnit 4 has no tags, so its suites get none".to_owned())
        .collect();
    warnings.into_iter().collect()
}

/// Says which suites the build would not run, and whether that makes the whole run pointless.
fn filtered_out(request: &Request, module_scope: &ModuleScope) -> Option<(String, bool)> {
    let (site, config) = (&module_scope.environment.site, &request.config);
    let filter = module_scope.environment.filter.as_ref()?;
    let tag = site
        .style
        .tag
        .as_deref()
        .filter(|_| site.style.junit == Junit::Five);
    let classes = module_scope.choices.iter().map(|choice| &choice.class);
    let left_out: Vec<_> = classes
        .filter(|class| !filter.runs(class, &site.suite_name, tag))
        .collect();
    let simple_name = left_out.first()?.rsplit('.').next()?;
    let message = format!(
        "the build of {} filters its tests by name or tag, and would not run {} such as {}",
        site.name,
        counted(left_out.len(), "suite"),
        site.suite_name.around(simple_name)
    );
    // A name or a tag that the user chose may well be meant to keep the suites out of this build.
    let is_chosen = config.suffix.is_some() || config.tag.is_some() || request.merges();
    Some(
        match left_out.len() == module_scope.choices.len() && !is_chosen {
            true => (
                message + "\n  widen that filter, or give --suffix to write them all the same",
                true,
            ),
            false => (message, false),
        },
    )
}

fn blank_report(request: &Request, jobs: &[Job], scope: Scope) -> Report {
    let config = &request.config;
    let first = jobs.iter().find(|it| !it.tasks.is_empty()).or(jobs.first());
    let site = first.map(|it| &it.site);
    let source_root = git::top(&scope.folder).unwrap_or(scope.folder);
    let relative = |path: &PathBuf| {
        path.strip_prefix(&source_root)
            .unwrap_or(path)
            .to_path_buf()
    };
    Report {
        format: FORMAT,
        version: env!("CARGO_PKG_VERSION").into(),
        seed: config.seed.unwrap_or(DEFAULT_SEED),
        junit: site.map_or(Junit::Five, |it| it.style.junit),
        java_home: first.map(|it| it.jdk.home.clone()).unwrap_or_default(),
        java_version: first.map_or(0, |it| it.jdk.version),
        jvm_args: site.map(|it| it.jvm_args.clone()).unwrap_or_default(),
        class_path: site.map(|it| it.class_path.clone()).unwrap_or_default(),
        compared_with: site
            .and_then(|it| it.compared_with.clone())
            .or(scope.is_comparison.then(Vec::new)),
        bug_tests: config.bug_tests.unwrap_or_default(),
        out: site.map(|it| it.out.clone()).unwrap_or_default(),
        search: config.search.clone(),
        seed_tests: first
            .map(|it| it.seeds.test_paths.clone())
            .unwrap_or_default(),
        seed_values: first
            .map(|it| it.seeds.value_paths.clone())
            .unwrap_or_default(),
        source_path: jobs
            .iter()
            .flat_map(|it| it.seeds.source_path.clone())
            .fold(Vec::new(), |mut all, it| {
                all.extend((!all.contains(&it)).then_some(it));
                all
            }),
        llm: first.and_then(|it| Some(it.llm.as_ref()?.settings.clone())),
        project: request.project.clone(),
        modules: jobs
            .iter()
            .filter(|it| !it.tasks.is_empty())
            .map(|it| it.site.clone())
            .collect(),
        suffix: config.suffix.clone(),
        header: config.header.clone(),
        shard: request.flags.shard,
        warnings: Vec::new(),
        errors: Vec::new(),
        classes: Vec::new(),
        skipped: scope
            .skipped
            .into_iter()
            .map(|(class, reason)| Skipped { class, reason })
            .collect(),
        harmless_changes: scope.harmless.iter().map(relative).collect(),
        not_compared: scope.not_compared,
        unread_resources: scope.unread,
        coverage_before: None,
        coverage: Vec::new(),
        source_root,
    }
}
