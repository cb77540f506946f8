//! The command line: parses the arguments, dispatches to a command, and prints to the terminal.

mod args;
mod demo;
mod dry_run;
mod interactive;
mod progress;
mod reports;
mod runtool;
mod slurm;
mod status;

use std::io::Write;
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering};

use clap::{CommandFactory, Parser};

use self::args::{Args, Command};
use self::status::status;
use crate::generate::Run;
use crate::plan::{self, Against, Options, Plan, secrets};
use crate::report::{Report, summary};
use crate::selection::Shard;
use crate::source::STACK_BYTES;
use crate::{Error, Result, experiment, runner};

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// Runs the `testsmith` command with this process's arguments, and gives its exit status.
///
/// Workers are copies of the running program, so call this first thing in `main`.
pub fn run() -> ExitCode {
    match std::env::args_os().nth(1) {
        Some(word) if word == runner::jvm::WORKER_COMMAND => return runner::jvm::serve(),
        #[cfg(target_os = "linux")]
        Some(word) if word == runner::python::WORKER_COMMAND => return runner::python::serve(),
        Some(word) if word == crate::solver::SOLVER_COMMAND => return crate::solver::serve(),
        Some(word) if word == experiment::SUPERVISOR_COMMAND => return experiment::serve(),
        _ => {}
    }
    let command = Args::parse().command;
    // For a comparison, 1 says that the builds differ.
    let failed = if matches!(command, Command::Compare(_)) {
        3
    } else {
        1
    };
    // Reading a deeply nested source takes more stack than the main thread may have.
    let outcome = match std::thread::Builder::new()
        .stack_size(STACK_BYTES)
        .spawn(move || dispatch(command))
    {
        Ok(thread) => thread
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
        Err(error) => Err(Error::Failed(format!("cannot start threads: {error}"))),
    };
    ExitCode::from(outcome.unwrap_or_else(|error| {
        eprintln!("error: {error}");
        if matches!(error, Error::Usage(_)) {
            2
        } else {
            failed
        }
    }))
}

fn dispatch(command: Command) -> Result<u8> {
    match command {
        Command::Generate(mut flags) => {
            if let (Some(index), Some(count)) = (flags.task, flags.slurm) {
                flags.shard = Some(Shard {
                    index,
                    count: count.into(),
                });
                secrets::Handover::receive()?.restore_flags(&mut flags);
            }
            generate_or_compare(&flags, Against::Nothing)
        }
        Command::Compare(it) if it.options.slurm.is_some() => Err(Error::Usage(
            "compare does not use Slurm\n  split it with --shard".into(),
        )),
        Command::Compare(mut it) => {
            it.options.classpath = it.old.take();
            generate_or_compare(
                &it.options,
                it.since
                    .as_deref()
                    .map_or(Against::ClassPath(it.new.as_deref()), Against::Since),
            )
        }
        Command::Demo(options) => demo::run(&options).map(|report| status(&report, None)),
        Command::Experiment(options) => {
            let (summary, is_complete) = experiment::run(&options)?;
            print(&summary);
            Ok((!is_complete).into())
        }
        Command::Runtool(options) => runtool::serve(&options).map(|()| 0),
        Command::Review(it) => interactive::review(it.options, it.port).map(|()| 0),
        Command::Lsp(it) => interactive::lsp(it.options),
        Command::Mcp(it) => interactive::mcp(it.options).map(|()| 0),
        Command::Report(options) => reports::export(&options).map(|()| 0),
        Command::Merge(options) => reports::merge(&options).map(|report| status(&report, None)),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Args::command(), "testsmith", &mut script);
            print(&script);
            Ok(0)
        }
    }
}

fn generate_or_compare(flags: &Options, against: Against) -> Result<u8> {
    let plan = plan::plan(flags, against)?;
    if flags.dry_run {
        let (text, is_ready) = dry_run::describe(&plan);
        print(&text);
        return Ok(if is_ready { 0 } else { 2 });
    }
    let fail_on = plan.fail_on;
    if let Some(shards) = flags.slurm.filter(|_| flags.task.is_none()) {
        let (report, is_complete) = slurm::run(&plan, flags, shards.into())?;
        return Ok(status(&report, fail_on).max((!is_complete).into()));
    }
    generate(plan).map(|report| status(&report, fail_on))
}

fn generate(plan: Plan) -> Result<Report> {
    let (path, explain) = (plan.report_path.clone(), plan.explain);
    carry_out(plan).inspect(|it| print(&summary::summary(it, &path, explain)))
}

fn carry_out(plan: Plan) -> Result<Report> {
    let Plan {
        mut jobs,
        mut report,
        acceptance,
        is_shard_task,
        report_path,
        store,
        deadline,
        locks: _locks,
        ..
    } = plan;
    // Without a handler, Ctrl-C merely ends the run as it would any other.
    drop(ctrlc::set_handler(|| {
        if INTERRUPTED.swap(true, Ordering::Relaxed) {
            std::process::exit(130);
        }
        eprintln!("\nwriting the best tests so far; press Ctrl-C again to stop at once");
    }));
    let run_progress = progress::RunProgress::new(jobs.iter().map(|it| it.tasks.len()).sum());
    let run = Run {
        store,
        deadline,
        interrupted: &INTERRUPTED,
        progress: &|| Box::new(run_progress.bar()),
    };
    for job in &mut jobs {
        job.output.journal = acceptance
            .as_ref()
            .map(|acceptance| acceptance.journal.clone());
    }
    let outcome = run.carry_out(jobs, &mut report);
    // The run that submitted the shards asks the build once for all of them.
    if let Some(acceptance) = acceptance.filter(|_| !is_shard_task) {
        acceptance.settle()?.add_to(&mut report);
    }
    outcome?;
    report.write(&report_path)?;

    Ok(report)
}

/// A closed pipe, as with `| head`, is no reason to fail a run whose files are written.
fn print(text: &(impl AsRef<[u8]> + ?Sized)) {
    drop(std::io::stdout().write_all(text.as_ref()));
}
