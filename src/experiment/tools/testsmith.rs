//! Our own generator, started as any other is.

use super::{Invocation, Outcome};
use crate::Result;
use crate::experiment::definition::Budget;
use crate::experiment::platform::Platform;
use crate::experiment::results::percent;
use crate::experiment::supervise::Task;
use crate::experiment::workspace::{self, words};
use crate::paths::{joined, text};
use crate::report::Report;

pub(super) fn generate(invocation: &Invocation) -> Result<Outcome> {
    let (workspace, subject, folder) =
        (invocation.workspace, invocation.subject, invocation.folder);
    let report = folder.join("report.json");
    let limit = if matches!(invocation.budget, Budget::Seconds(_)) {
        "--budget"
    } else {
        "--evaluations"
    };
    let own = match &workspace.platform {
        Platform::Jvm(jdk) => words([
            "--class",
            &subject.class,
            "--classpath",
            &joined(&subject.class_path),
            "--java-home",
            &text(&jdk.home),
            "--jvm-arg",
            &format!("-Xmx{}m", workspace.heap_mb()),
        ]),
        Platform::Python(interpreter) => {
            let mut own = words([
                "--module",
                &subject.class,
                "--python",
                &text(&interpreter.executable),
            ]);
            // A folder of installed packages is not all the subject's code.
            if !subject
                .class_path
                .iter()
                .all(|it| interpreter.path.contains(it))
            {
                own.extend(words(["--classpath", &joined(&subject.class_path)]));
            }
            own
        }
    };
    let shared = words([
        &text(invocation.path),
        "generate",
        "--out",
        &text(&folder.join("tests")),
        "--report",
        &text(&report),
        limit,
        &invocation.seconds().to_string(),
        "--seed",
        &invocation.seed.to_string(),
        "--jobs",
        &workspace.cores.len().to_string(),
    ]);
    let task = invocation.task([shared, own].concat());
    // Its workers have a stricter sandbox of their own, and it has to reach its jars and a model.
    let mut outcome = invocation.run(Task {
        is_confined: false,
        environment: Vec::new(),
        ..task
    })?;
    workspace::remove(&report.with_extension("saved"))?;
    if let Some((report, class)) = Report::read(&report)
        .ok()
        .and_then(|mut it| it.classes.pop().map(|class| (it, class)))
    {
        let share = |covered| percent(covered, class.branches.total);
        outcome.version = Some(report.version);
        outcome.claims.evaluations = Some(class.evaluations);
        outcome.claims.timeline = class
            .timeline
            .iter()
            .filter_map(|it| Some((it.seconds, share(it.branches)?)))
            .collect();
        // testsmith's own figures include nested classes.
        let is_comparable = report
            .coverage
            .iter()
            .all(|it| subject.measured.contains(&it.class))
            || matches!(workspace.platform, Platform::Python(_));
        outcome.claims.branch_coverage = share(class.branches.covered).filter(|_| is_comparable);
    }
    Ok(outcome)
}
