//! Starts the review page, and the servers for an editor and a coding agent.

use std::sync::Arc;

use crate::llm::Setup;
use crate::plan::{Options, Planner, Request};
use crate::report::Report;
use crate::{Error, Result, lsp, mcp, review};

/// The flags of `generate` that belong to one run, each with whether it was given.
fn single_run_flags(flags: &Options) -> [(&'static str, bool); 12] {
    [
        ("dry-run", flags.dry_run),
        ("explain", flags.explain),
        ("replay", flags.replay.is_some()),
        ("method", !flags.methods.is_empty()),
        ("changed-since", flags.changed_since.is_some()),
        ("shard", flags.shard.is_some()),
        ("slurm", flags.slurm.is_some()),
        ("sbatch-arg", !flags.sbatch_args.is_empty()),
        ("redo", flags.redo),
        ("accept", flags.accept),
        ("merge-into", flags.merge_into.is_some()),
        ("fail-on", flags.fail_on.is_some()),
    ]
}

pub(super) fn hide_single_run_flags(arg: clap::Arg) -> clap::Arg {
    let names = single_run_flags(&Options::default());
    match names.iter().any(|it| arg.get_long() == Some(it.0)) {
        true => arg.hide(true),
        false => arg,
    }
}

fn refuse_single_run_flags(flags: &Options) -> Result<()> {
    match single_run_flags(flags).iter().find(|it| it.1) {
        Some((name, _)) => Err(Error::Usage(format!(
            "--{name} is about one run\n  give it to testsmith generate"
        ))),
        None => Ok(()),
    }
}

pub(super) fn review(mut flags: Options, port: Option<u16>) -> Result<()> {
    refuse_single_run_flags(&flags)?;
    let is_report = |path: &mut std::path::PathBuf| {
        !path.is_dir()
            && path
                .extension()
                .is_some_and(|it| it.eq_ignore_ascii_case("json"))
    };
    flags.report = flags.project.take_if(is_report).or(flags.report);
    let usual = || {
        let path = Request::read(&flags, None).map(|it| it.report_path());
        Some(path.unwrap_or("testsmith-out/report.json".into())).filter(|it| it.exists())
    };
    let path = flags.report.clone().or_else(usual);
    let mut report = path.as_deref().map(Report::read).transpose()?;
    if let Some(report) = &report {
        adopt_subjects_of(report, &mut flags)?;
    }
    let config = Request::read(&flags, None)?.config;
    // A report lacks the options that may be secret, and edited tests are checked with them.
    for module in report.iter_mut().flat_map(|report| &mut report.modules) {
        crate::plan::secrets::add_options(module, &config);
    }
    let settings = config.llm;
    let model = flags.llm.then(|| Setup::live(settings.with_environment()));
    let settings = review::Settings {
        port: port.unwrap_or(0),
        model: model.transpose()?,
        kernel_sandbox: !flags.no_kernel_sandbox,
        planner: Arc::new(Planner(flags)),
    };
    review::serve(settings, report, |url| {
        super::print(&format!("Review at {url}\nCtrl-C ends it.\n"))
    })
}

/// Lets further requests be about the code that a run was about, unless the flags name other code.
fn adopt_subjects_of(report: &Report, flags: &mut Options) -> Result<()> {
    if report.compared_with.is_some() {
        return Err(Error::Usage(
            "that report is of a comparison, whose tests fail by design\n  review one from testsmith generate".into(),
        ));
    }
    if flags.source_path.is_empty() && report.project.is_none() {
        flags
            .source_path
            .extend(report.source_path.iter().filter(|it| it.exists()).cloned());
    }
    if let Some(python) = report.modules.first().and_then(|it| it.python.as_ref()) {
        flags
            .python
            .get_or_insert_with(|| python.interpreter.clone());
        if report.project.is_none() && flags.modules.is_empty() {
            flags.modules = report.classes.iter().map(|it| it.class.clone()).collect();
            flags.out.get_or_insert_with(|| report.out.clone());
            return Ok(());
        }
    }
    if flags.classpath.is_some() || flags.project.is_some() {
        return Ok(());
    }
    if let Some(project) = &report.project {
        flags.project = Some(project.root.clone());
        flags.build_tool.get_or_insert(project.tool);
        return Ok(());
    }
    let class_path = std::env::join_paths(&report.class_path)
        .map_err(|it| Error::Usage(format!("the report's class path is unusable: {it}")))?;
    flags.classpath = Some(class_path.to_string_lossy().into());
    flags.out.get_or_insert_with(|| report.out.clone());
    flags.framework.get_or_insert(report.framework);
    flags
        .java_home
        .get_or_insert_with(|| report.java_home.clone());
    flags.jvm_args.splice(0..0, report.jvm_args.clone());
    Ok(())
}

pub(super) fn mcp(flags: Options) -> Result<()> {
    refuse_single_run_flags(&flags)?;
    mcp::serve(Planner(flags))
}

pub(super) fn lsp(flags: Options) -> Result<u8> {
    refuse_single_run_flags(&flags)?;
    if flags.project.is_some() {
        return Err(Error::Usage(
            "the server takes no project, as it finds each file's own".into(),
        ));
    }
    let llm = flags.llm;
    lsp::serve(Arc::new(Planner(flags)), llm)
}
