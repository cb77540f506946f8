//! A class's tests one by one: what each is for, and what it covers and kills.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::summary::counted;

const MAX_PLACES: usize = 6;

/// The details of a class's suite. It is empty for a class with no test.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct SuiteReport {
    /// The tests that passed or are disabled. Earlier tests that fail are in
    /// `ClassReport::regressions`.
    pub tests: Vec<TestReport>,
    /// The line of every branch of the class and its nested classes. A branch's number is its
    /// position here, and stays the same while the class does.
    pub branch_lines: Vec<u32>,
    /// The mutants that the tests kill, numbered in the same way.
    pub mutants: Vec<Killed>,
    /// Whether each mutant that only one test lists was also tried on all the others, and survived
    /// them.
    pub are_sole_kills_known: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct TestReport {
    /// The method's name, as its file spells it.
    pub name: String,
    pub file: PathBuf,
    pub author: Author,
    /// An earlier run wrote it, or a person did.
    pub is_kept: bool,
    pub result: TestResult,
    /// None for a person's test.
    pub kind: Option<TestKind>,
    /// A sentence on what the test tries and expects.
    pub rationale: String,
    /// The method with its annotations and comments, unindented.
    pub source: String,
    /// The lines that it runs, ascending, as JaCoCo's probes saw it under JUnit.
    pub lines: Vec<u32>,
    /// The numbers of the branches that it takes, ascending.
    pub branches: Vec<usize>,
    /// The numbers of the mutants that it is known to kill, ascending. A mutant with two killers is
    /// tried no further, and only new tests of the search are tried at all.
    pub kills: Vec<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Author {
    Search,
    Model,
    /// It was in the file that tests were merged into.
    Person,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum TestResult {
    Passed,
    /// It passes by expecting a crash that is likely a bug.
    ShowsBug,
    /// It was compiled and not run.
    Disabled,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum TestKind {
    Basic,
    /// It passes a boundary value, or ends in an exception.
    Edge,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Killed {
    pub line: u32,
    pub description: String,
}

/// Lines that no test runs, and their common reason. The kinds are those of `Uncovered`.
#[derive(Serialize, Deserialize)]
pub(crate) struct MissedLines {
    pub kind: String,
    pub reason: String,
    pub lines: Vec<u32>,
}

/// What a suite would lose without one of its tests.
pub(crate) struct Contribution {
    pub lines: Vec<u32>,
    pub branches: Vec<usize>,
    /// Empty unless `are_sole_kills_known`.
    pub kills: Vec<usize>,
}

impl TestKind {
    pub fn new(is_edge_case: bool) -> Self {
        if is_edge_case {
            Self::Edge
        } else {
            Self::Basic
        }
    }
}

impl SuiteReport {
    /// The contribution of each test, in the order of the tests.
    pub fn contributions(&self) -> Vec<Contribution> {
        let parts = self.sole(|it| &it.lines).zip(self.sole(|it| &it.branches));
        parts
            .zip(self.sole(|test| {
                if self.are_sole_kills_known {
                    &test.kills
                } else {
                    &[]
                }
            }))
            .map(|((lines, branches), kills)| Contribution {
                lines,
                branches,
                kills,
            })
            .collect()
    }

    /// For each test, the lines, branches or mutants that no other test has.
    fn sole<T: Copy + Ord>(
        &self,
        items: impl Fn(&TestReport) -> &[T],
    ) -> impl Iterator<Item = Vec<T>> {
        let mut counts = BTreeMap::new();
        for item in self.tests.iter().flat_map(&items) {
            *counts.entry(*item).or_insert(0) += 1;
        }
        self.tests.iter().map(move |test| {
            items(test)
                .iter()
                .copied()
                .filter(|it| counts[it] == 1)
                .collect()
        })
    }

    /// A sentence on what only this test covers or, if that is nothing, on what it covers.
    pub fn merit(&self, test: &TestReport, own: &Contribution) -> String {
        let line_of = |&branch: &usize| self.branch_lines.get(branch).copied();
        let mutant_line = |&mutant: &usize| self.mutants.get(mutant).map(|it| it.line);
        let mut effects = Vec::new();
        if !own.lines.is_empty() {
            effects.push(format!("runs {}", places(own.lines.iter().copied())));
        }
        if !own.branches.is_empty() {
            let lines = places(own.branches.iter().filter_map(line_of));
            effects.push(format!(
                "takes {} on {lines}",
                counted(own.branches.len(), "branch")
            ));
        }
        if !own.kills.is_empty() {
            let lines = places(own.kills.iter().filter_map(mutant_line));
            effects.push(format!(
                "kills {} on {lines}",
                counted(own.kills.len(), "mutant")
            ));
        }
        let alone = match effects.split_last() {
            _ if test.result == TestResult::Disabled => return String::new(),
            None => format!(
                "It runs {} that other tests run too.",
                counted(test.lines.len(), "line")
            ),
            Some((only, [])) => format!("It alone {only}."),
            Some((last, others)) => format!("It alone {} and {last}.", others.join(", ")),
        };
        match own.kills.is_empty() && !test.kills.is_empty() {
            true => format!(
                "{alone} It kills at least {}.",
                counted(test.kills.len(), "mutant")
            ),
            false => alone,
        }
    }
}

/// Formats line numbers as in `lines 3–5, 9`.
fn places(lines: impl Iterator<Item = u32>) -> String {
    let lines: Vec<_> = lines.collect::<BTreeSet<_>>().into_iter().collect();
    let mut runs: Vec<_> = lines
        .chunk_by(|left, right| right - left == 1)
        .map(|run| match run {
            [first, .., last] => format!("{first}–{last}"),
            _ => run[0].to_string(),
        })
        .collect();
    if runs.len() > MAX_PLACES {
        runs.splice(MAX_PLACES.., ["…".to_owned()]);
    }
    format!(
        "{} {}",
        if lines.len() == 1 { "line" } else { "lines" },
        runs.join(", ")
    )
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn merits(are_sole_kills_known: bool) -> Vec<String> {
        let test = |lines: &[u32], branches: &[usize], kills: &[usize]| {
            json!({"name": "", "file": "", "author": "search", "is_kept": false, "result": "passed",
                "rationale": "", "source": "", "lines": lines, "branches": branches, "kills": kills})
        };
        let mutant = json!({"line": 4, "description": ""});
        let suite: SuiteReport = serde_json::from_value(json!({
            "tests": [test(&[3, 4, 5, 9], &[0, 1], &[0, 1]), test(&[3], &[0], &[1])],
            "branch_lines": [3, 3],
            "mutants": [mutant, mutant],
            "are_sole_kills_known": are_sole_kills_known,
        }))
        .unwrap();
        let pairs = suite.tests.iter().zip(suite.contributions());
        pairs.map(|(test, own)| suite.merit(test, &own)).collect()
    }

    #[test]
    fn a_test_is_credited_with_what_no_other_does() {
        assert_eq!(
            merits(true),
            [
                "It alone runs lines 4–5, 9, takes 1 branch on line 3 and kills 1 mutant on line 4.",
                "It runs 1 line that other tests run too. It kills at least 1 mutant."
            ]
        );
    }

    #[test]
    fn a_kill_is_not_called_sole_unless_the_other_tests_were_tried() {
        assert!(
            merits(false)[0].ends_with("takes 1 branch on line 3. It kills at least 2 mutants.")
        );
    }
}
