//! What the tools give back. An agent's context is small, so every list has a limit.

use schemars::JsonSchema;
use serde::Serialize;

use crate::findings::Severity;
use crate::generate::proposal::Proposal;
use crate::report::{ClassReport, Count, FindingReport, Report, summary};

const MAX_ITEMS: usize = 20;
const MAX_SOURCE_BYTES: usize = 40_000;

/// The first items of a list.
#[derive(Serialize, JsonSchema)]
struct Listed<T> {
    items: Vec<T>,
    total: usize,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Generated {
    /// Those with a failure or a likely bug come first.
    classes: Listed<GeneratedClass>,
    /// The test files that differ from the project's, relative to its root.
    files: Listed<File>,
    /// Whether those files have been written.
    written: bool,
    warnings: Listed<String>,
}

#[derive(Serialize, JsonSchema)]
struct GeneratedClass {
    summary: String,
    failed: bool,
    tests: usize,
    branches_covered: usize,
    branches: usize,
    /// Earlier generated tests that fail on the code as it is now.
    failing_tests: Listed<String>,
    likely_bugs: Listed<String>,
}

#[derive(Serialize, JsonSchema)]
struct File {
    path: String,
    removed: bool,
    /// Left out unless it was asked for, and once the result has 40 KB of source.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    source: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Compared {
    differences: Listed<Difference>,
    /// The classes in which the search found none. That is evidence, and not a proof.
    no_difference_found: Listed<String>,
    /// Code about which nothing is known, each with the cause.
    not_compared: Listed<String>,
    warnings: Listed<String>,
}

#[derive(Serialize, JsonSchema)]
struct Difference {
    class: String,
    /// A test that passes on the earlier revision.
    test: String,
    /// How it fails on the working tree.
    failure: String,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Explained {
    summary: String,
    uncovered_branches: Listed<Remark>,
    /// Changes to the code that no generated test would notice.
    surviving_mutants: Listed<Remark>,
    findings: Listed<Finding>,
}

#[derive(Serialize, JsonSchema)]
struct Remark {
    method: String,
    line: u32,
    text: String,
}

#[derive(Serialize, JsonSchema)]
struct Finding {
    summary: String,
    /// A test that shows it.
    reproducer: String,
}

impl<T> FromIterator<T> for Listed<T> {
    fn from_iter<I: IntoIterator<Item = T>>(all: I) -> Self {
        let mut all = all.into_iter().fuse();
        let items = Vec::from_iter(all.by_ref().take(MAX_ITEMS));
        Self {
            total: items.len() + all.count(),
            items,
        }
    }
}

fn warnings(report: &Report) -> Listed<String> {
    report
        .errors
        .iter()
        .chain(&report.warnings)
        .cloned()
        .collect()
}

/// As [`summary::headline`], with the advice in terms of the tool.
fn headline(class: &ClassReport) -> String {
    summary::headline(class).replace(
        "run again with --accept",
        "call generate with replace_failing",
    )
}

fn describe(finding: &FindingReport) -> String {
    let severity = format!("{:?}", finding.severity).to_lowercase();
    format!("{severity}: {}", finding.summary)
}

impl Generated {
    pub fn new(proposal: &Proposal, written: bool, with_source: bool) -> Self {
        let report = &proposal.report;
        let mut classes = Vec::from_iter(report.classes.iter().map(GeneratedClass::new));
        classes.sort_by_key(|it| {
            (
                !it.failed,
                it.failing_tests.total + it.likely_bugs.total == 0,
            )
        });
        let root = report
            .project
            .as_ref()
            .map_or(&report.source_root, |it| &it.root);
        let mut room = if with_source { MAX_SOURCE_BYTES } else { 0 };
        let files = proposal.files.iter().map(|(path, change)| {
            let source = change.after.clone().filter(|it| it.len() <= room);
            room -= source.as_ref().map_or(0, String::len);
            File {
                path: path
                    .strip_prefix(root)
                    .unwrap_or(path)
                    .display()
                    .to_string(),
                removed: change.after.is_none(),
                source,
            }
        });
        Self {
            classes: classes.into_iter().collect(),
            files: files.collect(),
            warnings: warnings(report),
            written,
        }
    }
}

impl GeneratedClass {
    fn new(class: &ClassReport) -> Self {
        let Count { covered, total } = class.branches;
        let failing = class.regressions.iter();
        let serious = class
            .findings
            .iter()
            .filter(|it| it.severity >= Severity::Medium);
        Self {
            summary: headline(class),
            failed: class.error.is_some(),
            tests: class.tests,
            branches_covered: covered,
            branches: total,
            failing_tests: failing
                .map(|it| format!("{} {}: {}", it.test, it.verb(), it.failure))
                .collect(),
            likely_bugs: serious.map(describe).collect(),
        }
    }
}

impl Compared {
    pub fn new(report: &Report) -> Self {
        let (mut differences, mut alike) = (Vec::new(), Vec::new());
        let removed = report
            .not_compared
            .iter()
            .map(|it| format!("{it}: the working tree lacks it"));
        let unread = report
            .unread_resources
            .iter()
            .map(|it| format!("{it}: no class is known to read it"));
        let mut unknown = Vec::from_iter(removed.chain(unread));
        for class in &report.classes {
            let Some(comparison) = class.comparison.as_ref().filter(|_| class.error.is_none())
            else {
                unknown.push(headline(class));
                continue;
            };
            unknown.extend(
                comparison
                    .not_compared
                    .iter()
                    .map(|it| format!("{}: {it}", class.class)),
            );
            if comparison.differences.is_empty() && comparison.not_compared.is_empty() {
                alike.push(class.class.clone());
            }
            differences.extend(comparison.differences.iter().map(|difference| {
                let test = class
                    .suite
                    .tests
                    .iter()
                    .find(|it| it.name == difference.test);
                Difference {
                    class: class.class.clone(),
                    test: test.map_or(&difference.test, |it| &it.source).clone(),
                    failure: difference.failure.clone(),
                }
            }));
        }
        Self {
            differences: differences.into_iter().collect(),
            no_difference_found: alike.into_iter().collect(),
            not_compared: unknown.into_iter().collect(),
            warnings: warnings(report),
        }
    }
}

impl Explained {
    pub fn new(class: &ClassReport) -> Self {
        let remark = |method: &str, line, text: &str| Remark {
            method: method.into(),
            line,
            text: text.into(),
        };
        let survivors = class.mutation.iter().flat_map(|it| &it.survivors);
        let finding = |it: &FindingReport| Finding {
            summary: describe(it),
            reproducer: it.reproducer.clone(),
        };
        Self {
            summary: headline(class),
            uncovered_branches: class
                .uncovered
                .iter()
                .map(|it| remark(&it.method, it.line, &it.reason))
                .collect(),
            surviving_mutants: survivors
                .map(|it| remark(&it.method, it.line, &it.description))
                .collect(),
            findings: class.findings.iter().map(finding).collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_list_is_cut_and_says_how_long_it_was() {
        let listed: Listed<_> = (0..50).collect();

        assert_eq!((listed.items, listed.total), (Vec::from_iter(0..20), 50));
    }
}
