//! Randoop, from its command line.

use super::{Invocation, Outcome, version_after};
use crate::Result;
use crate::experiment::workspace::words;
use crate::paths::{joined, text};
use crate::subject::class::package_of;

/// Fields that javac adds. Randoop would use them, and then give up on a suite that does not compile.
const SYNTHETIC_FIELDS: [&str; 3] = ["$assertionsDisabled", "this$0", "this$1"];

pub(super) fn generate(invocation: &Invocation) -> Result<Outcome> {
    let (subject, package) = (invocation.subject, package_of(&invocation.subject.class));
    let mut command = words([
        &invocation.workspace.program("java"),
        "-ea",
        "-cp",
        &joined(
            subject
                .class_path
                .iter()
                .chain(&[invocation.path.into(), crate::runner::jvm::junit_jar()?]),
        ),
        "randoop.main.Main",
        "gentests",
        &format!("--time-limit={}", invocation.seconds()),
        &format!("--randomseed={}", invocation.seed),
        &format!(
            "--junit-output-dir={}",
            text(&invocation.workspace.folder.join("tests"))
        ),
        "--no-error-revealing-tests=true",
        // Otherwise one flaky test, or one call that never returns, costs it the whole suite.
        "--flaky-test-behavior=DISCARD",
        "--usethreads=true",
        // It would spend most of a short budget compiling each test.
        "--check-compilable=false",
    ]);
    let is_named = |class: &&String| {
        !class
            .split('$')
            .skip(1)
            .any(|it| it.starts_with(char::is_numeric))
    };
    for class in subject.measured.iter().filter(is_named) {
        command.push(format!("--testclass={class}"));
        command.extend(SYNTHETIC_FIELDS.map(|it| format!("--omit-field={class}.{it}")));
    }
    command.extend((!package.is_empty()).then(|| format!("--junit-package-name={package}")));
    let mut outcome = invocation.run(invocation.task(command))?;
    // This class only lists the others, whose tests would then run twice.
    drop(std::fs::remove_file(
        invocation
            .workspace
            .folder
            .join("tests")
            .join(package.replace('.', "/"))
            .join("RegressionTest.java"),
    ));
    invocation.collect("tests")?;
    outcome.version = version_after("version ", &invocation.logged().replace('"', ""));
    Ok(outcome)
}
