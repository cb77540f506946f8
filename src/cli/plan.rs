//! Turns a request into jobs, and the report that they will fill.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use super::acceptance::Acceptance;
use super::args::Generate;
use super::request::Request;
use super::units::Unit;
use super::{house, in_project, on_class_path, replay, revisions, seeds};
use crate::findings::Severity;
use crate::generate::{Job, NewBuild, Order, Output};
use crate::project::build::{Builder, Module};
use crate::project::lock::{Locks, WhenBusy};
use crate::project::{Index, git};
use crate::render::Junit;
use crate::report::summary::counted;
use crate::report::{FORMAT, Report, Skipped};
use crate::search::Budget;
use crate::selection::{Choice, Selection, Skip};
use crate::{Error, Result};

const DEFAULT_SEED: u64 = 1;
/// For each class that a change touches, as somebody is waiting.
const AFTER_A_CHANGE: Budget = Budget::Share {
    fair: Duration::from_secs(2),
    limit: Duration::from_secs(6),
};

/// What the tests are to fail on.
#[derive(Clone, Copy)]
pub(super) enum Against<'a> {
    Nothing,
    /// None in a replay, whose report has it.
    ClassPath(Option<&'a str>),
    /// The project as it is, when they pass on this earlier revision.
    Since(&'a str),
}

pub(super) struct Plan {
    pub jobs: Vec<Job>,
    /// With the settings, and no class yet.
    pub report: Report,
    pub report_path: PathBuf,
    pub store: PathBuf,
    pub slurm_folder: PathBuf,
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

/// The work that was found.
pub(super) struct Ground {
    pub parts: Vec<Part>,
    pub recorded: Option<Vec<PathBuf>>,
    pub not_compared: Vec<String>,
    pub is_comparison: bool,
    /// The build that is to accept the new tests, with all its modules.
    pub build: Option<(Builder, Vec<Module>)>,
    folder: PathBuf,
    skipped: Vec<(String, Skip)>,
    harmless: Vec<PathBuf>,
    pub unread: Vec<String>,
    warnings: Vec<String>,
}

/// The work in one module.
pub(super) struct Part {
    pub unit: Unit,
    pub index: Index,
    pub choices: Vec<Choice>,
    pub replayed: Vec<Order>,
    pub bystanders: Vec<Choice>,
    pub seeks_orphans: bool,
    pub new_build: Option<NewBuild>,
}

impl Ground {
    pub fn new(folder: &Path, selection: &Selection) -> Self {
        Self {
            parts: Vec::new(),
            recorded: None,
            not_compared: Vec::new(),
            is_comparison: false,
            build: None,
            folder: folder.into(),
            skipped: selection
                .skipped
                .iter()
                .map(|it| (it.0.class.clone(), it.1))
                .collect(),
            harmless: selection.harmless.clone(),
            unread: selection.unread.clone(),
            warnings: selection.warnings.clone(),
        }
    }
}

impl Part {
    pub fn new(unit: Unit, choices: Vec<Choice>) -> Self {
        Self {
            unit,
            choices,
            index: Index::default(),
            replayed: Vec::new(),
            bystanders: Vec::new(),
            seeks_orphans: false,
            new_build: None,
        }
    }
}

pub(super) fn plan(flags: &Generate, against: Against) -> Result<Plan> {
    plan_unless_stopped(flags, against, &AtomicBool::new(false))
}

/// Waits for any other run in the same project, until `is_stopped` is set.
pub(super) fn plan_unless_stopped(
    flags: &Generate,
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
    let mut ground = find_work(&request, earlier.as_ref(), against)?;
    let planning = started.elapsed();
    let parts = ground
        .parts
        .iter()
        .filter(|_| takes_locks && !flags.dry_run);
    locks.add(
        parts.flat_map(|part| [&*part.unit.site.out, &*part.unit.site.kotlin_out]),
        busy,
    )?;
    // The time spent waiting is not taken from the budget.
    let started = Instant::now().checked_sub(planning).unwrap_or(started);
    if flags.merge_into.is_some()
        && ground
            .parts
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
    house::settle_rules(&config.application, &mut ground.parts)?;
    let busy = || ground.parts.iter().filter(|it| !it.choices.is_empty());
    let mut problems: Vec<_> = busy().filter_map(|it| it.unit.problem.clone()).collect();
    let mut warnings = warnings(busy().map(|part| &part.unit));
    for part in busy().filter(|part| part.unit.problem.is_none() && !is_comparing) {
        match filtered_out(&request, part) {
            Some((message, true)) => problems.push(message),
            Some((message, false)) => warnings.push(message),
            None => {}
        }
    }
    warnings.extend_from_slice(&ground.warnings);
    if config.out.is_some() {
        warnings.append(&mut problems);
    } else if !problems.is_empty() && !flags.dry_run {
        return Err(Error::Usage(problems.join("\n")));
    }

    let mut jobs = Vec::new();
    for mut part in std::mem::take(&mut ground.parts) {
        let orders = part.choices.into_iter().map(|choice| Order {
            budget: budget(&request, &choice, is_comparing),
            choice,
            replayed: None,
        });
        part.unit.site.compared_with = part
            .new_build
            .as_ref()
            .map(|it| it.class_path.entries().to_vec());
        jobs.push(Job {
            seeds: seeds::load(&request, &part.unit, llm.is_some())?,
            output: Output {
                encoding: part.unit.site.java.encoding,
                ..request.output()?
            },
            site: part.unit.site,
            jdk: part.unit.jdk,
            index: part.index,
            orders: orders.chain(part.replayed).collect(),
            bystanders: part.bystanders,
            seeks_orphans: part.seeks_orphans,
            seed: config.seed.unwrap_or(DEFAULT_SEED),
            jobs: request.jobs(),
            search: config.search.clone(),
            kernel_sandbox: !flags.no_kernel_sandbox,
            bug_tests: config.bug_tests.unwrap_or_default(),
            recorded: ground.recorded.clone(),
            new_build: part.new_build,
            llm: llm.clone(),
            explain: flags.explain,
        });
    }
    let acceptance = ground
        .build
        .take()
        .map(|(builder, modules)| Acceptance::new(&request, builder, modules));
    let mut report = blank_report(&request, &jobs, ground);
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

fn find_work(request: &Request, earlier: Option<&Report>, against: Against) -> Result<Ground> {
    let new = match against {
        Against::ClassPath(new) => new,
        _ => None,
    };
    match (earlier, &request.project, against) {
        (Some(earlier), _, Against::ClassPath(None)) if earlier.compared_with.is_none() => {
            Err(Error::Usage(
                "that report is not of a comparison\n  replay it with testsmith generate".into(),
            ))
        }
        (Some(earlier), ..) => replay::ground(request, earlier, new),
        (None, Some(project), Against::Since(reference)) => {
            revisions::ground(request, project, reference)
        }
        (None, Some(project), _) => in_project::ground(request, project),
        (None, None, _) => on_class_path::ground(
            request,
            request.flags.classpath.as_deref().unwrap_or_default(),
            new,
        ),
    }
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

fn warnings<'a>(units: impl Iterator<Item = &'a Unit>) -> Vec<String> {
    let untagged =
        units.filter(|it| it.site.style.tag.is_some() && it.site.style.junit == Junit::Four);
    let warnings: BTreeSet<_> = untagged
        .map(|_| "JUnit 4 has no tags, so its suites get none".to_owned())
        .collect();
    warnings.into_iter().collect()
}

/// Says which suites the build would not run, and whether that makes the whole run pointless.
fn filtered_out(request: &Request, part: &Part) -> Option<(String, bool)> {
    let (site, config) = (&part.unit.site, &request.config);
    let filter = part.unit.filter.as_ref()?;
    let tag = site
        .style
        .tag
        .as_deref()
        .filter(|_| site.style.junit == Junit::Five);
    let classes = part.choices.iter().map(|choice| &choice.class);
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
    Some(match left_out.len() == part.choices.len() && !is_chosen {
        true => (
            message + "\n  widen that filter, or give --suffix to write them all the same",
            true,
        ),
        false => (message, false),
    })
}

fn blank_report(request: &Request, jobs: &[Job], ground: Ground) -> Report {
    let config = &request.config;
    let first = jobs
        .iter()
        .find(|it| !it.orders.is_empty())
        .or(jobs.first());
    let site = first.map(|it| &it.site);
    let source_root = git::top(&ground.folder).unwrap_or(ground.folder);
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
            .or(ground.is_comparison.then(Vec::new)),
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
            .filter(|it| !it.orders.is_empty())
            .map(|it| it.site.clone())
            .collect(),
        suffix: config.suffix.clone(),
        header: config.header.clone(),
        shard: request.flags.shard,
        warnings: Vec::new(),
        errors: Vec::new(),
        classes: Vec::new(),
        skipped: ground
            .skipped
            .into_iter()
            .map(|(class, reason)| Skipped { class, reason })
            .collect(),
        harmless_changes: ground.harmless.iter().map(relative).collect(),
        not_compared: ground.not_compared,
        unread_resources: ground.unread,
        coverage_before: None,
        coverage: Vec::new(),
        source_root,
    }
}
