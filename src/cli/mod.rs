//! The command line.

mod args;
mod config;
mod demo;
mod job;
mod progress;

use std::io::Write;
use std::path::Path;
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering};

use clap::Parser;

use self::args::{Args, Command};
use crate::generate::{self, Job};
use crate::report::{Report, summary};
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
    let outcome = match Args::parse().command {
        Command::Generate(options) => {
            job::plan(&options).and_then(|(job, report)| generate(&job, &report, options.explain))
        }
        Command::Demo(options) => demo::run(&options),
    };
    match outcome {
        Ok(report) => ExitCode::from(u8::from(
            report.classes.iter().any(|class| class.error.is_some()),
        )),
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(if matches!(error, Error::Usage(_)) {
                2
            } else {
                1
            })
        }
    }
}

fn generate(job: &Job, report_path: &Path, explain: bool) -> Result<Report> {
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
        .build();
    let threads =
        threads.map_err(|error| Error::Failed(format!("cannot start threads: {error}")))?;
    let report =
        threads.install(|| generate::generate(job, &INTERRUPTED, &progress::Bar::new()))?;
    report.write(report_path)?;
    print(&summary::summary(&report, report_path, explain));
    Ok(report)
}

/// A closed pipe, as with `| head`, is no reason to fail a run whose files are written.
fn print(text: &str) {
    drop(std::io::stdout().write_all(text.as_bytes()));
}
