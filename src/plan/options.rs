//! The options of one run. The command line parses them, and the page and the editor adjust them.

use std::path::PathBuf;
use std::time::Duration;

use crate::findings::{BugTests, Severity};
use crate::project::build::Tool;
use crate::render::Framework;
use crate::search::Algorithm;
use crate::selection::Shard;
use crate::settings::duration;

const SUBJECTS: &str = "Subjects";
const BUDGET: &str = "Search";
const OUTPUT: &str = "Output";
const SEEDS: &str = "Seeds";
const ENVIRONMENT: &str = "Build and runtime";

#[derive(Clone, Default, clap::Args)]
pub(crate) struct Options {
    /// A Maven, Gradle or Python project, a folder in it, or a source as FILE[:LINE] [default: the current folder]
    pub project: Option<PathBuf>,
    /// Settings in TOML; flags win [default: testsmith.toml, if present]
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// List the subjects, any problem and the expected time, and write nothing
    #[arg(long)]
    pub dry_run: bool,
    /// List each missed branch with its reason, each surviving mutant and each finding
    #[arg(long)]
    pub explain: bool,
    /// Repeat an earlier run exactly
    #[arg(long, value_name = "REPORT.json", conflicts_with_all = [
        "classes", "budget", "evaluations", "seed", "algorithm", "junit", "no_mutants", "no_injection", "bug_tests", "llm",
        "project", "modules", "methods", "excludes", "changed_since", "only_missing", "jacoco_exec", "shard", "total_budget",
    ])]
    pub replay: Option<PathBuf>,

    /// A class with its nested classes, a glob such as com.acme.**, File.java:LINE or @FILE (repeatable)
    #[arg(long = "class", value_name = "NAME", help_heading = SUBJECTS)]
    pub classes: Vec<String>,
    /// A module of the build by its name or folder, or a Python module to test (repeatable)
    #[arg(long = "module", value_name = "NAME", help_heading = SUBJECTS)]
    pub modules: Vec<String>,
    /// Aim at this method: name, or Class#name (repeatable)
    #[arg(long = "method", value_name = "NAME", help_heading = SUBJECTS)]
    pub methods: Vec<String>,
    /// Leave out a class, a package, a glob or those in @FILE (repeatable)
    #[arg(long = "exclude", value_name = "NAME", help_heading = SUBJECTS)]
    pub excludes: Vec<String>,
    /// Include generated and trivial classes
    #[arg(long, help_heading = SUBJECTS)]
    pub no_skip: bool,
    /// Aim at the code that changed since a git reference, and at its callers
    #[arg(long, value_name = "REF", help_heading = SUBJECTS)]
    pub changed_since: Option<String>,
    /// How many calling classes a change may bring in [default: 4, or all for compare]
    #[arg(long, value_name = "N", help_heading = SUBJECTS)]
    pub max_callers: Option<usize>,
    /// Run the project's tests, and write only tests that add to their coverage
    #[arg(long, help_heading = SUBJECTS)]
    pub only_missing: bool,
    /// As --only-missing, with coverage that JaCoCo has recorded (repeatable)
    #[arg(long, value_name = "FILE", help_heading = SUBJECTS)]
    pub jacoco_exec: Vec<PathBuf>,
    /// Take one of N parts of the subjects, such as 2/4
    #[arg(long, value_name = "I/N", help_heading = SUBJECTS)]
    pub shard: Option<Shard>,
    /// Send this many shards to Slurm as a job array, and merge their reports
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=10_000), conflicts_with_all = ["shard", "replay", "dry_run"], help_heading = SUBJECTS)]
    pub slurm: Option<u16>,
    /// An option for sbatch, such as --partition=short (repeatable)
    #[arg(long = "sbatch-arg", value_name = "ARG", allow_hyphen_values = true, requires = "slurm", help_heading = SUBJECTS)]
    pub sbatch_args: Vec<String>,
    /// Take this shard of a run that has been sent to Slurm
    #[arg(long, hide = true, requires = "slurm")]
    pub task: Option<usize>,
    /// The harness of a competition has no later JUnit.
    #[arg(skip)]
    pub is_before_4_13: bool,

    /// Search time for each class, such as 10s [default: until progress stops, at most 20s]
    #[arg(long, value_name = "TIME", value_parser = duration, help_heading = BUDGET)]
    pub budget: Option<Duration>,
    /// Time for the whole run, shared among the classes that still gain
    #[arg(long, value_name = "TIME", value_parser = duration, help_heading = BUDGET)]
    pub total_budget: Option<Duration>,
    /// Stop after this many candidate tests for each class; overrides --budget
    #[arg(long, value_name = "N", help_heading = BUDGET)]
    pub evaluations: Option<u64>,
    /// [default: 1]
    #[arg(long, value_name = "N", help_heading = BUDGET)]
    pub seed: Option<u64>,
    /// Worker processes [default: the cores available]
    #[arg(long, value_name = "N", help_heading = BUDGET)]
    pub jobs: Option<usize>,
    /// [default: dynamosa]
    #[arg(long, help_heading = BUDGET)]
    pub algorithm: Option<Algorithm>,
    /// Choose tests and assertions for coverage alone, and give no mutation score
    #[arg(long, help_heading = BUDGET)]
    pub no_mutants: bool,
    /// Test injected classes as any other, without injection or Mockito
    #[arg(long, help_heading = BUDGET)]
    pub no_injection: bool,
    /// Search again where nothing has changed
    #[arg(long, help_heading = BUDGET)]
    pub redo: bool,

    /// The root of the test sources [default: the project's, else testsmith-out/tests]
    #[arg(long, value_name = "DIR", help_heading = OUTPUT)]
    pub out: Option<PathBuf>,
    /// Where the report goes [default: testsmith-out/report.json]
    #[arg(long, value_name = "FILE", help_heading = OUTPUT)]
    pub report: Option<PathBuf>,
    /// Replace earlier generated tests that fail or no longer compile
    #[arg(long, help_heading = OUTPUT)]
    pub accept: bool,
    /// Add the tests to each class's own test class, where it has one
    #[arg(long, help_heading = OUTPUT)]
    pub merge: bool,
    /// Add the tests of one class to this test class
    #[arg(long, value_name = "FILE", conflicts_with = "merge", help_heading = OUTPUT)]
    pub merge_into: Option<PathBuf>,
    /// The version of JUnit to write for [default: the project's, else 5]
    #[arg(id = "junit", long, value_name = "VERSION", help_heading = OUTPUT)]
    pub framework: Option<Framework>,
    /// Write for TestNG [default: where the project's build runs it]
    #[arg(long, conflicts_with_all = ["junit", "replay"], help_heading = OUTPUT)]
    pub testng: bool,
    /// What a suite is called after its class [default: GeneratedTest, or a name that the build runs]
    #[arg(long, value_name = "NAME", help_heading = OUTPUT)]
    pub suffix: Option<String>,
    /// The comment that opens each suite
    #[arg(long, value_name = "TEXT", help_heading = OUTPUT)]
    pub header: Option<String>,
    /// A JUnit 5 tag or a TestNG group for each suite
    #[arg(long, value_name = "NAME", help_heading = OUTPUT)]
    pub tag: Option<String>,
    /// A command that reads a source from standard input and prints it formatted
    #[arg(long, value_name = "COMMAND", help_heading = OUTPUT)]
    pub formatter: Option<String>,
    /// What becomes of a test that only pins a crash [default: omitted]
    #[arg(long, value_name = "STYLE", help_heading = OUTPUT)]
    pub bug_tests: Option<BugTests>,
    /// Exit with 1 if there is a finding at least this severe
    #[arg(long, value_name = "SEVERITY", ignore_case = true, help_heading = OUTPUT)]
    pub fail_on: Option<Severity>,

    /// Start from the tests in this folder of sources (repeatable)
    #[arg(long, value_name = "DIR", help_heading = SEEDS)]
    pub seed_tests: Vec<PathBuf>,
    /// Start from the sample values or log lines in this file (repeatable)
    #[arg(long, value_name = "FILE", help_heading = SEEDS)]
    pub seed_values: Vec<PathBuf>,
    /// Ask the model that LLM_BASE_URL and LLM_MODEL name. This sends it the subjects' source
    #[arg(long, help_heading = SEEDS)]
    pub llm: bool,
    /// A folder or jar with the subjects' source (repeatable) [default: the usual places]
    #[arg(long, value_name = "PATH", help_heading = SEEDS)]
    pub source_path: Vec<PathBuf>,

    /// Jars and class folders, as `java -cp` takes them, or @FILE, in place of a project. For Python, folders to import from
    #[arg(long, value_name = "CP", help_heading = ENVIRONMENT)]
    pub classpath: Option<String>,
    /// The interpreter of Python subjects, with their packages [default: the project's virtual environment]
    #[arg(long, value_name = "PATH", help_heading = ENVIRONMENT)]
    pub python: Option<PathBuf>,
    /// Which build to use in a project that has both [default: maven]
    #[arg(long, value_name = "TOOL", conflicts_with = "classpath", help_heading = ENVIRONMENT)]
    pub build_tool: Option<Tool>,
    /// An argument for Maven or Gradle, such as -Pci (repeatable)
    #[arg(long = "build-arg", value_name = "ARG", allow_hyphen_values = true, help_heading = ENVIRONMENT)]
    pub build_args: Vec<String>,
    /// Tell Maven or Gradle to download nothing
    #[arg(long, help_heading = ENVIRONMENT)]
    pub offline: bool,
    /// The JDK to use [default: the project's toolchain, else JAVA_HOME, else the java on PATH]
    #[arg(long, value_name = "DIR", help_heading = ENVIRONMENT)]
    pub java_home: Option<PathBuf>,
    /// The encoding of the Java sources [default: the build's, else UTF-8]
    #[arg(long, value_name = "NAME", help_heading = ENVIRONMENT)]
    pub encoding: Option<String>,
    /// An installation of kotlinc, to write Kotlin tests [default: the project's compiler]
    #[arg(long, value_name = "DIR", help_heading = ENVIRONMENT)]
    pub kotlin_home: Option<PathBuf>,
    /// An option for the workers' JVMs (repeatable)
    #[arg(long = "jvm-arg", value_name = "ARG", allow_hyphen_values = true, help_heading = ENVIRONMENT)]
    pub jvm_args: Vec<String>,
    /// Rely on the agent's guards alone, as on macOS and Windows
    #[arg(long, help_heading = ENVIRONMENT)]
    pub no_kernel_sandbox: bool,
}
