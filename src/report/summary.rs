//! The few lines that a run leaves on the terminal.

use std::fmt::Write;
use std::path::Path;

use super::{ClassReport, Count, Report};
use crate::findings::Severity;

const MAX_FINDINGS: usize = 5;

pub(crate) fn summary(report: &Report, report_path: &Path, explain: bool) -> String {
    let mut text = String::new();
    for class in &report.classes {
        text += &describe(class, explain);
    }
    let path = report_path.display().to_string();
    let _ = writeln!(
        text,
        "Report: {path}\nReplay: testsmith {} --replay {}",
        if report.compared_with.is_some() {
            "compare"
        } else {
            "generate"
        },
        quoted(&path)
    );
    text
}

fn describe(class: &ClassReport, explain: bool) -> String {
    let mut lines = vec![match &class.error {
        Some(error) => format!("{}: failed: {error}", class.class),
        None if class.comparison.is_some() => format!("{}: {}", class.class, verdict(class)),
        None => format!(
            "{}: {} {}, {} branches, {} lines{}",
            class.class,
            class.tests,
            if class.tests == 1 { "test" } else { "tests" },
            share(class.branches),
            share(class.lines),
            class
                .mutation
                .as_ref()
                .map_or_else(String::new, |it| format!(
                    ", {} mutants killed",
                    share(Count {
                        covered: it.score.killed,
                        total: it.score.total
                    })
                ))
        ),
    }];
    lines.extend(
        class
            .file
            .iter()
            .map(|file| format!("  wrote {}", file.display())),
    );
    lines.extend(super::seeds::describe(class, explain));
    let differences = class.comparison.iter().flat_map(|it| &it.differences);
    lines.extend(differences.map(|it| format!("  {}: {}", it.test, it.failure)));
    let notable = class
        .findings
        .iter()
        .filter(|it| explain || it.severity >= Severity::Medium);
    let shown: Vec<_> = notable
        .take(if explain { usize::MAX } else { MAX_FINDINGS })
        .collect();
    lines.extend(shown.iter().map(|it| {
        let severity = format!("{:?}", it.severity).to_lowercase();
        format!("  finding ({severity}): {}, line {}", it.summary, it.line)
    }));
    if shown.len() < class.findings.len() {
        let more = if shown.is_empty() { "minor" } else { "more" };
        lines.push(format!(
            "  {more} findings in the report: {}",
            class.findings.len() - shown.len()
        ));
    }
    if class.dropped_tests > 0 {
        lines.push(format!(
            "  dropped by the final check: {}",
            class.dropped_tests
        ));
    }
    if class.backstop_kills > 0 {
        lines.push(format!(
            "  workers lost to a hang or a crash: {}, so a replay may differ",
            class.backstop_kills
        ));
    }
    if explain {
        lines.extend(
            class
                .uncovered
                .iter()
                .map(|it| format!("  missed in {}, line {}: {}", it.method, it.line, it.reason)),
        );
        let survivors = class.mutation.iter().flat_map(|it| &it.survivors);
        lines.extend(survivors.map(|it| {
            format!(
                "  survived in {}, line {}: {}",
                it.method, it.line, it.description
            )
        }));
    }
    // Reasons quote the subject's own text, which must not drive the terminal.
    (lines.join("\n") + "\n").replace(|it: char| it.is_control() && it != '\n', "?")
}

fn verdict(class: &ClassReport) -> String {
    let changed = class
        .comparison
        .as_ref()
        .map_or(0, |it| it.changed_methods.len());
    let found = match class.tests {
        0 => format!("no difference found in {} tries", class.evaluations),
        1 => "1 test passes on the old build and fails on the new".into(),
        count => format!("{count} tests pass on the old build and fail on the new"),
    };
    format!("{found} (changed methods: {changed})")
}

fn share(Count { covered, total }: Count) -> String {
    match (100 * covered).checked_div(total) {
        Some(percent) => format!("{covered}/{total} ({percent}%)"),
        None => "no".into(),
    }
}

fn quoted(word: &str) -> String {
    let is_plain = |it: char| it.is_alphanumeric() || "/._-:".contains(it);
    match word.chars().all(is_plain) {
        true => word.to_owned(),
        false if cfg!(windows) => format!("\"{word}\""),
        false => format!("'{}'", word.replace('\'', r"'\''")),
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_path_stays_one_word_in_the_replay_command() {
        assert_eq!(quoted("out/report.json"), "out/report.json");
        assert_eq!(quoted("it's $HOME/r.json"), r"'it'\''s $HOME/r.json'");
    }
}
