//! The summary that is printed at the end of a run.

use std::collections::HashSet;
use std::fmt::Write;
use std::path::Path;

use super::{ClassReport, Count, Note, Report, SolverReport, Totals};
use crate::findings::Severity;
use crate::selection::Skip;

const MAX_FINDINGS: usize = 5;
const MAX_LISTED: usize = 10;

/// With more classes than this, each gets one line unless something is wrong.
const MAX_DETAILED: usize = 12;

pub(crate) fn summary(report: &Report, report_path: &Path, explain: bool) -> String {
    let mut text = String::new();
    let is_brief = report.classes.len() > MAX_DETAILED && !explain;
    for class in &report.classes {
        if !is_brief
            || class.error.is_some()
            || class.comparison.is_some()
            || !class.regressions.is_empty()
            || class.kept_framework.is_some()
            || !class.missing_classes().is_empty()
        {
            text += &describe(class, explain);
        } else if !matches!(class.note, Some(Note::Unchanged | Note::Postponed)) {
            text += &printable(vec![headline(class)]);
        }
    }
    let removed = report
        .not_compared
        .iter()
        .map(|it| format!("not compared, as the new build lacks it: {it}"));
    let unread = report
        .unread_resources
        .iter()
        .map(|name| format!("not examined, as no class is known to read it: {name}"));
    let skipped = report
        .skipped
        .iter()
        .filter(|_| explain)
        .map(|it| format!("{}: skipped as {}", it.class, noun(it.reason)));
    let is_plain = report.project.is_none()
        && report.classes.len() == 1
        && report.coverage_before.is_none()
        && report.warnings.is_empty()
        && report.errors.is_empty();
    text += &printable(
        removed
            .chain(unread)
            .chain(skipped)
            .chain(overview(report).into_iter().filter(|_| !is_plain))
            .chain(super::blockers::advice(&report.classes))
            .collect(),
    );
    let is_unchanged = |class: &ClassReport| class.note == Some(Note::Unchanged);
    if is_plain && report.classes.iter().all(is_unchanged) {
        text += "  --redo searches it again\n";
    }
    let path = shortened(report_path).display().to_string();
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

/// Describes the whole run, with one sentence on each line.
pub(super) fn overview(report: &Report) -> Vec<String> {
    let (classes, unit) = (|| report.classes.iter(), report.unit());
    let noted = |note| classes().filter(|it| it.note == Some(note)).count();
    let fresh = || {
        classes().filter(|it| it.error.is_none() && it.note.is_none() && it.tests > it.kept_tests)
    };
    let mut lines = vec![match report.classes.len() {
        0 if report.compared_with.is_some() => {
            format!("No {unit} that both builds have has changed.")
        }
        0 => format!("No {unit} needs tests."),
        _ if report.reached_no_class() => format!("No test could be written for any {unit}."),
        count => format!(
            "Wrote {} for {} of {}.",
            counted(fresh().map(|it| it.tests - it.kept_tests).sum(), "test"),
            fresh().count(),
            counted(count, unit)
        ),
    }];
    let totals = |it: Totals| format!("{} branches, {} lines", share(it.branches), share(it.lines));
    let now = totals(Totals::of(&report.coverage));
    match report.coverage_before {
        Some(before) => lines.extend([
            format!("Coverage before: {}", totals(before)),
            format!("Coverage after: {now}"),
        ]),
        None => lines.extend(
            (!report.coverage.is_empty())
                .then(|| format!("Coverage of all these suites together: {now}")),
        ),
    }
    let skipped = |reason| {
        report
            .skipped
            .iter()
            .filter(|it| it.reason == reason)
            .count()
    };
    let failing = classes()
        .filter(|it| it.error.is_some())
        .map(|it| it.regressions.len())
        .sum();
    let counts = [
        ("Earlier tests that no longer pass", failing),
        (
            if unit == "class" {
                "Classes that failed"
            } else {
                "Modules that failed"
            },
            classes()
                .filter(|it| it.error.is_some() && it.regressions.is_empty())
                .count(),
        ),
        (
            "Classes with code that could not be compared",
            classes()
                .filter_map(|class| class.comparison.as_ref())
                .filter(|comparison| !comparison.not_compared.is_empty())
                .count(),
        ),
        (
            "Likely bugs of medium or high severity",
            classes()
                .flat_map(|it| &it.findings)
                .filter(|it| it.severity >= Severity::Medium)
                .count(),
        ),
        (
            "Branches reached only by a crash (--bug-tests labelled covers them)",
            classes().map(|it| it.crash_only_branches).sum(),
        ),
        (
            "Classes unchanged since an earlier run (--redo searches them again)",
            noted(Note::Unchanged),
        ),
        (
            "Classes not reached in time (run again to go on)",
            noted(Note::Postponed),
        ),
        (
            "Skipped as trivial (--no-skip includes them)",
            skipped(Skip::Trivial),
        ),
        (
            "Skipped as generated code (--no-skip includes them)",
            skipped(Skip::Generated),
        ),
        (
            "Further callers of the change left out (--max-callers includes them)",
            skipped(Skip::Caller),
        ),
        (
            "Files with only comments or layout changed",
            report.harmless_changes.len(),
        ),
    ];
    lines.extend(
        counts
            .iter()
            .filter(|it| it.1 > 0)
            .map(|(what, count)| format!("{what}: {count}")),
    );
    lines.extend(report.warnings.iter().map(|it| format!("Warning: {it}")));
    lines.extend(report.errors.iter().map(|error| format!("Error: {error}")));
    // Each module and each shard may have given the same warning.
    let mut said = HashSet::new();
    lines.retain(|line| said.insert(line.clone()));
    lines
}

pub(crate) fn noun(reason: Skip) -> &'static str {
    match reason {
        Skip::Generated => "generated code",
        Skip::Trivial => "trivial",
        Skip::Caller => "a distant caller",
    }
}

pub(crate) fn counted(count: usize, noun: &str) -> String {
    let ending = if count == 1 {
        ""
    } else if noun.ends_with('s') || noun.ends_with("ch") {
        "es"
    } else {
        "s"
    };
    format!("{count} {noun}{ending}")
}

pub(crate) fn headline(class: &ClassReport) -> String {
    format!("{}: {}", class.class, outcome(class))
}

pub(super) fn outcome(class: &ClassReport) -> String {
    let killed = class
        .mutation
        .as_ref()
        .filter(|it| it.score.total > 0 || class.inputs.is_none())
        .map(|mutation| {
            format!(
                ", {} mutants killed",
                share(Count {
                    covered: mutation.score.killed,
                    total: mutation.score.total
                })
            )
        });
    let kept = match class.note {
        Some(Note::Unchanged) => " (unchanged)".into(),
        _ if class.kept_tests > 0 => {
            format!(" ({} new)", class.tests.saturating_sub(class.kept_tests))
        }
        _ => String::new(),
    };
    match (&class.error, class.note) {
        (Some(error), _) => format!("failed: {error}"),
        _ if class.comparison.is_some() => verdict(class),
        (_, Some(Note::Edited)) => {
            "a person's test class has its suite's name, and only --merge adds to that".into()
        }
        (_, Some(Note::Postponed)) => "not reached in time".into(),
        (_, Some(Note::Unreachable)) => "no test can reach its code".into(),
        (_, Some(Note::Pointless)) => "it has nothing that is worth a test".into(),
        (_, Some(Note::NothingToAdd)) => "nothing to add to the tests that it has".into(),
        _ if class.tests == 0 => "its tests were removed".into(),
        _ => format!(
            "{}{kept}, {} branches, {} lines{}",
            counted(class.tests, "test"),
            share(class.branches),
            share(class.lines),
            killed.unwrap_or_default()
        ),
    }
}

fn describe(class: &ClassReport, explain: bool) -> String {
    let mut lines = vec![headline(class)];
    lines.extend(
        class
            .file
            .iter()
            .filter(|_| class.note.is_none())
            .map(|file| format!("  wrote {}", shortened(file).display())),
    );
    lines.extend(class.solver.as_ref().and_then(SolverReport::summary));
    let replaced = if class.error.is_some() {
        ""
    } else {
        "replaced: "
    };
    let listed = if explain { usize::MAX } else { MAX_LISTED };
    lines.extend(
        class
            .regressions
            .iter()
            .take(listed)
            .map(|it| format!("  {replaced}{} {}: {}", it.test, it.verb(), it.failure)),
    );
    lines.extend((class.regressions.len() > listed).then(|| {
        format!(
            "  more such tests in the report: {}",
            class.regressions.len() - listed
        )
    }));
    lines.extend(class.kept_framework.map(|framework| {
        format!("  its suite stays in {framework}; --accept with --junit or --testng replaces it")
    }));
    let missing = class
        .missing_classes()
        .into_iter()
        .filter(|_| class.error.is_none());
    lines.extend(
        missing.map(|name| {
            format!("  not searched: code that needs {name}, which the class path lacks")
        }),
    );
    let blind_spots = class
        .comparison
        .iter()
        .flat_map(|comparison| &comparison.not_compared);
    lines.extend(
        blind_spots
            .take(listed)
            .map(|code| format!("  not compared: {code}")),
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
    lines.extend(shown.iter().map(|finding| {
        let severity = format!("{:?}", finding.severity).to_lowercase();
        format!(
            "  finding ({severity}): {}, line {}",
            finding.summary, finding.line
        )
    }));
    if shown.len() < class.findings.len() {
        let more = if shown.is_empty() { "minor" } else { "more" };
        lines.push(format!(
            "  {more} findings in the report: {}",
            class.findings.len() - shown.len()
        ));
    }
    if class.crash_only_branches > 0 {
        lines.push(format!(
            "  branches reached only by a crash (--bug-tests labelled covers them): {}",
            class.crash_only_branches
        ));
    }
    if let Some(failure) = &class.mock_mvc_failure {
        lines.push(format!(
            "  its handlers are called directly, since MockMvc did not start: {failure}"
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
            "  tests given up as slow, or for a hang or a crash: {}",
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
        lines.extend(survivors.map(|survivor| {
            format!(
                "  survived in {}, line {}: {}",
                survivor.method, survivor.line, survivor.description
            )
        }));
    }
    printable(lines)
}

/// Removes control characters. Reasons quote the subject's text, which could hold terminal escapes.
pub(crate) fn printable(lines: Vec<String>) -> String {
    let text: String = lines.into_iter().map(|it| it + "\n").collect();
    text.replace(|it: char| it.is_control() && it != '\n', "?")
}

fn shortened(path: &Path) -> &Path {
    std::env::current_dir()
        .ok()
        .and_then(|here| path.strip_prefix(here).ok())
        .unwrap_or(path)
}

fn verdict(class: &ClassReport) -> String {
    let changed = class
        .comparison
        .as_ref()
        .map_or(0, |it| it.changed_methods.len());
    let found = match class.tests {
        0 if class
            .comparison
            .iter()
            .any(|comparison| !comparison.not_compared.is_empty()) =>
        {
            "could not be compared in full".into()
        }
        0 => format!("no difference found in {} tries", class.evaluations),
        1 => "1 test passes on the old build and fails on the new".into(),
        count => format!("{count} tests pass on the old build and fail on the new"),
    };
    format!("{found} (changed methods: {changed})")
}

pub(super) fn share(Count { covered, total }: Count) -> String {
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
