//! `testsmith demo`: the main job, on a sample that the binary carries.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::args::{Demo, Export};
use crate::paths::text;
use crate::plan::{Against, Options, plan};
use crate::project::python::Interpreter;
use crate::project::text::read_text;
use crate::project::{Jdk, jvm_command};
use crate::report::export::Format;
use crate::report::{Report, files};
use crate::{Error, Result, spawn};

const JAVA: &str = include_str!("../../demo/bank/Account.java");
const PYTHON: &str = include_str!("../../demo/ledger.py");
const PYTEST_SETTINGS: &str = "[pytest]\npythonpath = src\n";
const SHOWN_TESTS: usize = 2;

struct Sample {
    source: PathBuf,
    options: Options,
    /// What stands before each test, and what marks one that is worth showing.
    test_start: &'static str,
    shown: &'static str,
}

/// A sample that was edited is an experiment, and is tested as it stands.
fn write_unless_there(path: &Path, text: &str) -> Result<()> {
    match path.exists() {
        true => Ok(()),
        false => files::write_atomically(path, text),
    }
}

fn in_java(options: &Demo) -> Result<Sample> {
    let jdk = Jdk::locate(options.java_home.as_deref())?;
    let (source, classes) = (
        options.out.join("src/bank/Account.java"),
        options.out.join("classes"),
    );
    write_unless_there(&source, JAVA)?;
    compile(&jdk, &source, &classes)?;
    Ok(Sample {
        source,
        options: Options {
            classpath: Some(text(&classes)),
            classes: vec!["bank.Account".into()],
            source_path: vec![options.out.join("src")],
            java_home: Some(jdk.home),
            ..Options::default()
        },
        test_start: "\n    @Test\n",
        shown: "void transfer",
    })
}

fn in_python(out: &Path, python: &Path) -> Result<Sample> {
    let interpreter = Interpreter::locate(Some(python), None, &[])?;
    let source = out.join("src/ledger.py");
    write_unless_there(&source, PYTHON)?;
    write_unless_there(&out.join("pytest.ini"), PYTEST_SETTINGS)?;
    let python = match interpreter.require_pytest() {
        Ok(()) => interpreter.executable,
        Err(error) => with_pytest(&interpreter, &out.join(".venv")).ok_or(error)?,
    };
    Ok(Sample {
        source,
        options: Options {
            classpath: Some(text(&out.join("src"))),
            modules: vec!["ledger".into()],
            python: Some(python),
            ..Options::default()
        },
        test_start: "\n\ndef ",
        shown: "_transfer_",
    })
}

/// Makes a virtual environment for the sample alone, and gives its interpreter.
fn with_pytest(base: &Interpreter, folder: &Path) -> Option<PathBuf> {
    eprintln!(
        "{} has no pytest, so the sample gets it in {}",
        base.executable.display(),
        folder.display()
    );
    let run = |command: &mut Command| {
        spawn::output(command, Stdio::null())
            .ok()
            .filter(|it| it.status.success())
    };
    run(Command::new(&base.executable)
        .args(["-m", "venv"])
        .arg(folder))?;
    let python = Interpreter::locate(Some(folder), None, &[])
        .ok()?
        .executable;
    run(Command::new(&python).args(["-m", "pip", "install", "pytest"])).map(|_| python)
}

pub(super) fn run(options: &Demo) -> Result<Report> {
    let sample = match &options.python {
        Some(python) => in_python(&options.out, python)?,
        None => in_java(options)?,
    };
    let generate = Options {
        out: Some(options.out.join("tests")),
        report: Some(options.out.join("report.json")),
        ..sample.options
    };
    let report = super::generate(plan(&generate, Against::Nothing)?)?;
    for file in report
        .classes
        .iter()
        .filter_map(|class| class.file.as_ref())
    {
        let (suite, start) = (read_text(file)?, sample.test_start);
        let tests = suite
            .split(start)
            .skip(1)
            .filter(|test| test.contains(sample.shown))
            .take(SHOWN_TESTS);
        let shown: String = tests.map(|test| format!("{start}{test}")).collect();
        super::print(&format!(
            "\nThe sample is {}. Some of its tests:\n{shown}",
            sample.source.display()
        ));
    }
    let page = options.out.join("report.html");
    super::reports::export(&Export {
        report: options.out.join("report.json"),
        format: Format::Html,
        out: Some(page.clone()),
        source_path: Vec::new(),
    })?;
    super::print(&format!(
        "\nOpen {} to see what each test covers.\n",
        page.display()
    ));
    Ok(report)
}

fn compile(jdk: &Jdk, source: &Path, classes: &Path) -> Result<()> {
    let failed = Error::cannot_use("compile", source);
    std::fs::create_dir_all(classes).map_err(|it| failed(it.to_string()))?;
    let output = jvm_command(jdk.home.join("bin").join("javac"))
        .arg("-g")
        .arg("-d")
        .args([classes, source])
        .output();
    match output.map_err(|it| failed(it.to_string()))? {
        output if output.status.success() => Ok(()),
        output => Err(failed(String::from_utf8_lossy(&output.stderr).into_owned())),
    }
}
