//! The few lines that a run leaves on the terminal.

use std::fmt::Write;
use std::path::Path;

use super::{ClassReport, Count, Report};

pub(crate) fn summary(report: &Report, report_path: &Path, explain: bool) -> String {
    let mut text = String::new();
    for class in &report.classes {
        text += &describe(class, explain);
    }
    let path = report_path.display().to_string();
    let _ = writeln!(
        text,
        "Report: {path}\nReplay: testsmith generate --replay {}",
        quoted(&path)
    );
    text
}

fn describe(class: &ClassReport, explain: bool) -> String {
    let mut lines = vec![match &class.error {
        Some(error) => format!("{}: failed: {error}", class.class),
        None => format!(
            "{}: {} {}, {} branches, {} lines",
            class.class,
            class.tests,
            if class.tests == 1 { "test" } else { "tests" },
            share(class.branches),
            share(class.lines)
        ),
    }];
    lines.extend(
        class
            .file
            .iter()
            .map(|file| format!("  wrote {}", file.display())),
    );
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
    }
    // Reasons quote the subject's own text, which must not drive the terminal.
    (lines.join("\n") + "\n").replace(|it: char| it.is_control() && it != '\n', "?")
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
