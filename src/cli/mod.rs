//! The command line.

mod args;
mod config;
mod demo;
mod job;
mod progress;

use std::io::Write;

use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering};

use clap::Parser;

use self::args::{Args, Command};
use self::job::Plan;
use crate::findings::Severity;
use crate::generate;
use crate::report::{Report, summary};
use crate::seeding::java::STACK_BYTES;
use crate::{Error, Result, runner};

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// Runs the `testsmith` command with this process's arguments, and gives its exit status.
///
/// Workers are copies of the running program, so call this first thing in `main`.
pub fn run() -> ExitCode {
    if std::env::args_os()
        .nth(1)
        .is_some_and(|word| word == runner::WORKER_COMMAND)
    {
        return runner::serve();
    }
    let command = Args::parse().command;
    // For a comparison, 1 says that the builds differ.
    let failed = if matches!(command, Command::Compare(_)) {
        3
    } else {
        1
    };
    let carry_out = |plan: Plan| generate(&plan).map(|report| status(&report, plan.fail_on));
    let outcome = match command {
        Command::Generate(options) => job::plan(&options, None).and_then(carry_out),
        Command::Compare(mut it) => {
            it.options.classpath = it.old.take();
            job::plan(&it.options, it.new.as_deref())
                .and_then(comparing)
                .and_then(carry_out)
        }
        Command::Demo(options) => demo::run(&options).map(|report| status(&report, None)),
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

fn comparing(plan: Plan) -> Result<Plan> {
    match plan.job.new_build {
        Some(_) => Ok(plan),
        None => Err(Error::Usage(
            "that report is not of a comparison\n  replay it with testsmith generate".into(),
        )),
    }
}

fn status(report: &Report, fail_on: Option<Severity>) -> u8 {
    let classes = || report.classes.iter();
    let has_failed = classes().any(|it| it.error.is_some());
    let is_alarming = classes()
        .flat_map(|it| &it.findings)
        .any(|it| fail_on.is_some_and(|least| it.severity >= least));
    match report.compared_with {
        Some(_) if has_failed => 3,
        Some(_) => classes().any(|it| it.tests > 0).into(),
        None => (has_failed || is_alarming).into(),
    }
}

fn generate(plan: &Plan) -> Result<Report> {
    let (job, report_path) = (&plan.job, &plan.report);
    Report::check_destination(report_path)?;
    // Without a handler, Ctrl-C merely ends the run as it would any other.
    drop(ctrlc::set_handler(|| {
        if INTERRUPTED.swap(true, Ordering::Relaxed) {
            std::process::exit(130);
        }
        eprintln!("\nwriting the best tests so far; press Ctrl-C again to stop at once");
    }));
    let threads = rayon::ThreadPoolBuilder::new()
        .num_threads(job.jobs)
        .stack_size(STACK_BYTES)
        .build();
    let threads =
        threads.map_err(|error| Error::Failed(format!("cannot start threads: {error}")))?;
    let report =
        threads.install(|| generate::generate(job, &INTERRUPTED, &progress::Bar::new()))?;
    report.write(report_path)?;
    print(&summary::summary(&report, report_path, plan.explain));
    Ok(report)
}

/// A closed pipe, as with `| head`, is no reason to fail a run whose files are written.
fn print(text: &str) {
    drop(std::io::stdout().write_all(text.as_bytes()));
}
