//! Commands and flags.

use std::path::PathBuf;

use clap::{Parser, Subcommand};

use crate::plan::Options;
use crate::report::export::Format;

/// Generates small, plain regression suites for Java, Kotlin and Python
#[derive(Parser)]
#[command(name = "testsmith", version)]
pub(super) struct Args {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub(super) enum Command {
    /// Write a test suite for each class
    Generate(Box<Options>),
    /// Write tests that pass on an old build and fail on a new one
    Compare(Box<Compare>),
    /// Generate tests for a small built-in sample
    Demo(Demo),
    /// Run or resume an experiment, and write its tables and plots
    Experiment(crate::experiment::Options),
    /// Speak the protocol of the JUGE tool competition on standard input and output
    Runtool(Runtool),
    /// Choose, edit and apply tests on a local page, and ask for more in plain words
    Review(Box<Review>),
    /// Serve an editor over the Language Server Protocol, on standard input and output
    Lsp(Box<Lsp>),
    /// Serve a coding agent over the Model Context Protocol, on standard input and output
    Mcp(Box<Mcp>),
    /// Write a report in another format
    Report(Export),
    /// Join the reports of a run's shards
    Merge(MergeReports),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

#[derive(clap::Args)]
pub(super) struct Compare {
    /// The class path of the build that the tests pass on
    #[arg(long, value_name = "CP", required_unless_present_any = ["replay", "since"], conflicts_with = "classpath")]
    pub old: Option<String>,
    /// The class path of the build that they fail on
    #[arg(long, value_name = "CP", required_unless_present_any = ["replay", "since"])]
    pub new: Option<String>,
    /// Build the project as it was at this git reference and as it is, and compare what changed
    #[arg(long, value_name = "REF", conflicts_with_all = ["old", "new", "classpath", "replay", "changed_since"])]
    pub since: Option<String>,
    #[command(flatten)]
    pub options: Options,
}

#[derive(clap::Args)]
#[command(mut_args = super::interactive::hide_single_run_flags)]
#[command(mut_arg("project", |it| it.help("A report, or a Maven or Gradle project [default: the current folder]")))]
#[command(mut_arg("report", |it| it.help("The run to open [default: testsmith-out/report.json]")))]
pub(super) struct Review {
    /// The port on 127.0.0.1 [default: any that is free]
    #[arg(long, value_name = "N")]
    pub port: Option<u16>,
    #[command(flatten)]
    pub options: Options,
}

#[derive(clap::Args)]
#[command(mut_args = super::interactive::hide_single_run_flags)]
#[command(mut_arg("project", |it| it.hide(true)))]
#[command(mut_arg("report", |it| it.help("The run that hovers and diagnostics start from [default: testsmith-out/report.json]")))]
pub(super) struct Lsp {
    /// Some editors add this. There is no other transport.
    #[arg(long, hide = true)]
    stdio: bool,
    #[command(flatten)]
    pub options: Options,
}

#[derive(clap::Args)]
#[command(mut_args = super::interactive::hide_single_run_flags)]
#[command(mut_arg("project", |it| it.help("A Maven or Gradle project [default: the current folder]")))]
#[command(mut_arg("report", |it| it.help("The run that explain starts from [default: testsmith-out/report.json]")))]
pub(super) struct Mcp {
    #[command(flatten)]
    pub options: Options,
}

#[derive(clap::Args)]
pub(super) struct Runtool {
    /// [default: TESTSMITH_SEED, else 1]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// Worker processes [default: the cores available]
    #[arg(long, value_name = "N")]
    pub jobs: Option<usize>,
    /// Settings in TOML [default: testsmith.toml, if present]
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
}

#[derive(clap::Args)]
pub(super) struct Export {
    #[arg(value_name = "REPORT.json")]
    pub report: PathBuf,
    #[arg(long, ignore_case = true)]
    pub format: Format,
    /// [default: standard output]
    #[arg(long, value_name = "FILE")]
    pub out: Option<PathBuf>,
    /// A folder or jar of sources for the HTML, if they are no longer where the run found them. Repeatable
    #[arg(long, value_name = "PATH")]
    pub source_path: Vec<PathBuf>,
}

#[derive(clap::Args)]
pub(super) struct MergeReports {
    #[arg(value_name = "REPORT.json", required = true)]
    pub reports: Vec<PathBuf>,
    /// Where the joint report goes
    #[arg(long, value_name = "FILE", default_value = "testsmith-out/report.json")]
    pub out: PathBuf,
}

#[derive(clap::Args)]
pub(super) struct Demo {
    /// Where the sample and its tests go
    #[arg(long, value_name = "DIR", default_value = "testsmith-demo")]
    pub out: PathBuf,
    /// The JDK to use [default: JAVA_HOME, else the java on PATH]
    #[arg(long, value_name = "DIR")]
    pub java_home: Option<PathBuf>,
    /// Show a Python sample, with this interpreter
    #[arg(long, value_name = "PATH", conflicts_with = "java_home")]
    pub python: Option<PathBuf>,
}
