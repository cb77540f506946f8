//! A summary that fits a comment on a pull request.

use crate::findings::Severity;
use crate::java::names::simple_name;
use crate::report::summary::{overview, share};
use crate::report::{ClassReport, Note, Report};

pub(super) const OPENING: &str = "## testsmith\n";

/// Lists and texts are cut short, so that the summary stays within a comment's 65,536 characters.
const MAX_ROWS: usize = 40;
const MAX_TEXT: usize = 160;

pub(super) fn render(report: &Report) -> String {
    let mut text = format!("{OPENING}\n");
    text.extend(
        overview(report)
            .iter()
            .take(MAX_ROWS)
            .map(|it| format!("- {}\n", plain(it))),
    );
    let classes = || report.classes.iter();
    let name = |it: &ClassReport| plain(simple_name(&it.class));

    let (mut regressions, mut differences, mut blind_spots) = (Vec::new(), Vec::new(), Vec::new());
    for class in classes() {
        let name = name(class);
        for it in &class.regressions {
            let (test, failure) = (plain(&it.test), plain(&it.failure));
            let outcome = class.error.as_ref().map_or("was replaced", |_| it.verb());
            regressions.push(format!("{name} | {test} | {outcome}: {failure}"));
        }
        let Some(comparison) = &class.comparison else {
            continue;
        };
        for it in &comparison.differences {
            differences.push(format!(
                "{name} | {} | {}",
                plain(&it.test),
                plain(&it.failure)
            ));
        }
        for reason in &comparison.not_compared {
            blind_spots.push(format!("{name} | {}", plain(reason)));
        }
    }
    text += &table(
        "Earlier tests that no longer pass",
        "Class | Test | Result",
        regressions,
    );
    text += &table(
        "Differences",
        "Class | Test | On the new build",
        differences,
    );
    let removed = report.not_compared.iter().map(|it| plain(it));
    text += &table("Not compared", "Removed", removed);
    text += &table("Could not be compared", "Class | Code", blind_spots);
    let failures = classes()
        .filter(|it| it.regressions.is_empty())
        .filter_map(|it| Some(format!("{} | {}", name(it), plain(it.error.as_ref()?))));
    text += &table("Classes that failed", "Class | Cause", failures);
    let mut findings: Vec<_> = classes()
        .flat_map(|it| &it.findings)
        .filter(|it| it.severity >= Severity::Medium)
        .collect();
    findings.sort_by_key(|it| std::cmp::Reverse(it.severity));
    let findings = findings
        .into_iter()
        .map(|it| format!("{:?} | {} | {}", it.severity, plain(&it.summary), it.line));
    text += &table("Likely bugs", "Severity | Finding | Line", findings);

    let written = classes().filter(|class| {
        class.error.is_none()
            && class.comparison.is_none()
            && class.tests > 0
            && class.note != Some(Note::Unchanged)
    });
    let written = written.map(|class| {
        format!(
            "{} | {} | {} | {} | {}",
            name(class),
            class.tests.saturating_sub(class.kept_tests),
            class.kept_tests,
            share(class.branches),
            share(class.lines)
        )
    });
    text + &table(
        "Suites",
        "Class | New tests | Kept | Branches | Lines",
        written,
    )
}

fn table(title: &str, heading: &str, rows: impl IntoIterator<Item = String>) -> String {
    let rows = Vec::from_iter(rows);
    if rows.is_empty() {
        return String::new();
    }
    let mut text = format!(
        "\n### {title}\n\n| {heading} |\n|{}\n",
        "---|".repeat(heading.split('|').count())
    );
    text.extend(rows.iter().take(MAX_ROWS).map(|it| format!("| {it} |\n")));
    text.extend(
        (rows.len() > MAX_ROWS)
            .then(|| format!("\n{} more are in the report.\n", rows.len() - MAX_ROWS)),
    );
    text
}

/// Shortens a text, and escapes it so that it is not read as markup, a mention or a link.
fn plain(text: &str) -> String {
    escaped(&text.chars().take(MAX_TEXT).collect::<String>())
        .replace('#', "#&#8203;")
        .replace('@', "@&#8203;")
}

/// Puts a text on one line, and escapes its markup.
pub(crate) fn escaped(text: &str) -> String {
    let spell = |letter: char| match letter {
        _ if letter.is_control() => " ".into(),

        '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '|' | '~' | '&' | '$' | '!' => {
            format!("\\{letter}")
        }
        _ => letter.to_string(),
    };
    text.chars().map(spell).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_cannot_end_a_cell_open_a_tag_or_mention_anyone() {
        assert_eq!(
            plain("a|b\n<img> @me [x](y)"),
            r"a\|b \<img\> @&#8203;me \[x\](y)"
        );
    }
}
