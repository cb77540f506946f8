//! `--dry-run`: what a run would do.

use std::time::{Duration, Instant};

use crate::generate::expected_time;
use crate::generate::{jvm, python};
use crate::plan::{Plan, Runtime, suite_files};
use crate::report::summary::{counted, noun, printable};
use crate::selection::Scope;

/// The text to print, and whether the run could go ahead.
pub(super) fn describe(plan: &Plan) -> (String, bool) {
    let (mut lines, mut problems) = (Vec::new(), plan.problems.clone());
    let mut tried = Vec::new();
    for job in plan.jobs.iter().filter(|it| !it.tasks.is_empty()) {
        let module = &job.module;
        let runtime = match &job.runtime {
            Runtime::Jvm(jdk) => format!("JDK {}", jdk.version),
            Runtime::Python(it) => {
                format!("Python {} at {}", it.release(), it.executable.display())
            }
        };
        let name = if module.python.is_some() {
            "The project"
        } else if module.name.is_empty() {
            "The class path"
        } else {
            &module.name
        };
        let out = module.root(suite_files::main_language(module));
        lines.push(format!(
            "{name}: {runtime}, {}, tests in {}",
            module.style.framework_name(),
            out.display()
        ));
        lines.extend(job.tasks.iter().map(|task| {
            format!(
                "  {}{}",
                task.choice.class,
                task.choice.scope.as_ref().map(aimed).unwrap_or_default()
            )
        }));
        let jvm = (&module.java_home, &module.jvm_args);
        if !tried.contains(&jvm) {
            tried.push(jvm);
            let started = match &job.runtime {
                Runtime::Jvm(_) => jvm::check_environment(job),
                Runtime::Python(interpreter) => python::check_environment(job, interpreter),
            };
            problems.extend(started.err().map(|it| it.to_string()));
        }
    }
    lines.extend(
        plan.report
            .skipped
            .iter()
            .map(|it| format!("Skipped as {}: {}", noun(it.reason), it.class)),
    );
    lines.extend(
        plan.report
            .harmless_changes
            .iter()
            .map(|it| format!("Only comments or layout changed: {}", it.display())),
    );
    lines.extend(
        plan.report
            .warnings
            .iter()
            .map(|it| format!("Warning: {it}")),
    );
    lines.extend(problems.iter().map(|it| format!("Problem: {it}")));
    let time = expected_time(
        &plan.jobs,
        plan.deadline
            .map(|it| it.saturating_duration_since(Instant::now())),
    );
    let classes = plan.jobs.iter().map(|it| it.tasks.len()).sum();
    lines.push(format!(
        "{}, in about {} unless some are done already",
        counted(classes, plan.report.unit()),
        rounded(time)
    ));
    (printable(lines), problems.is_empty())
}

fn aimed(scope: &Scope) -> String {
    if scope.is_empty() {
        return " (no code to search)".into();
    }
    let methods = scope
        .methods
        .iter()
        .filter_map(|it| it.split('(').next()?.rsplit('.').next());
    let mut parts: Vec<_> = methods.map(String::from).collect();
    parts.dedup();
    parts.extend(scope.lines.iter().map(|it| format!("line {it}")));
    format!(" ({})", parts.join(", "))
}

fn rounded(time: Duration) -> String {
    match time.as_secs() {
        seconds @ ..100 => format!("{} s", seconds.next_multiple_of(5)),
        seconds => format!("{} min", seconds.div_ceil(60)),
    }
}
