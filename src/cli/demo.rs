//! `testsmith demo`: the main job, on a sample that the binary carries.

use std::path::Path;

use super::args::{Demo, Export};
use crate::plan::{Against, Options, plan};
use crate::project::text::read_text;
use crate::project::{Jdk, jvm_command};
use crate::report::export::Format;
use crate::report::{Report, files};
use crate::{Error, Result};

const SOURCE: &str = include_str!("../../demo/bank/Account.java");
const SHOWN_TESTS: usize = 2;

pub(super) fn run(options: &Demo) -> Result<Report> {
    let jdk = Jdk::locate(options.java_home.as_deref())?;
    let source = options.out.join("src/bank/Account.java");
    // A sample that was edited is an experiment, and is tested as it stands.
    if !source.exists() {
        files::write_atomically(&source, SOURCE)?;
    }
    let classes = options.out.join("classes");
    compile(&jdk, &source, &classes)?;
    let generate = Options {
        classpath: Some(classes.to_string_lossy().into_owned()),
        classes: vec!["bank.Account".into()],
        out: Some(options.out.join("tests")),
        report: Some(options.out.join("report.json")),
        source_path: vec![options.out.join("src")],
        java_home: Some(jdk.home),
        ..Options::default()
    };
    let report = super::generate(plan(&generate, Against::Nothing)?)?;
    for file in report
        .classes
        .iter()
        .filter_map(|class| class.file.as_ref())
    {
        let suite = read_text(file)?;
        let tests = suite
            .split("\n    @Test\n")
            .skip(1)
            .filter(|test| test.contains("void transfer"))
            .take(SHOWN_TESTS);
        let shown: String = tests.map(|test| format!("\n    @Test\n{test}")).collect();
        super::print(&format!(
            "\nThe sample is {}. Some of its tests:\n{shown}",
            source.display()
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
