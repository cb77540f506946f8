//! Lists a class's tests for the report, each with what it covers and kills.

use std::collections::BTreeSet;
use std::path::Path;

use crate::check::{TestRun, VerifiedSuite};
use crate::generate::earlier::EarlierTests;
use crate::merge::{ModelSuite, rationale_of};
use crate::render::{Draft, Rationale};
use crate::report::{Author, Killed, Seed, SuiteReport, TestKind, TestReport, TestResult};
use crate::subject::code::{Code, Goal, GoalKind};

pub(crate) struct Items<'a> {
    code: &'a Code,
    /// In an order that does not depend on which of them a search was about.
    goals: Vec<&'a Goal>,
    suite: SuiteReport,
}

impl<'a> Items<'a> {
    pub fn new(code: &'a Code) -> Self {
        let mut goals: Vec<_> = code.goals.iter().chain(&code.spared).collect();
        goals.sort_by_key(|&it| (it.line, it.method, &it.probes));
        let branches = goals.iter().filter(|it| it.kind == GoalKind::Branch);
        Self {
            suite: SuiteReport {
                branch_lines: branches.map(|it| it.line).collect(),
                ..SuiteReport::default()
            },
            code,
            goals,
        }
    }

    /// The earlier tests that still pass, but for those of a host that is replaced.
    pub(in crate::generate) fn add_kept(&mut self, earlier: &EarlierTests, is_replaced: bool) {
        for (file, runs) in earlier.files().zip(&earlier.runs).skip(is_replaced.into()) {
            for ran in runs {
                let author = match file.header {
                    None if !ran.source.contains(crate::merge::MERGED_COMMENT) => Author::Person,
                    Some(_) if ModelSuite::is_at(&file.path) => Author::Model,
                    _ => Author::Search,
                };
                let test = self.test(&file.path, ran, author);
                self.suite.tests.push(TestReport {
                    is_kept: true,
                    ..test
                });
            }
        }
    }

    /// `mutants` is the build that the draft's kills refer to.
    pub(in crate::generate) fn add_new(
        &mut self,
        file: &Path,
        verified: &VerifiedSuite,
        draft: &Draft,
        mutants: Option<&Code>,
        are_sole_kills_known: bool,
    ) {
        let ids = draft.killed();
        let mut killed: Vec<_> = mutants.iter().flat_map(|it| &it.mutants).collect();
        killed.retain(|it| ids.contains(&it.id));
        killed.sort_by_key(|it| it.line);
        self.suite.are_sole_kills_known = are_sole_kills_known && self.suite.tests.is_empty();
        let tests = draft.methods().into_iter().zip(draft.rationales());
        for (ran, (method, rationale)) in verified.runs.iter().zip(tests) {
            let scenarios = method.entries.iter().map(|&it| &draft.tests[it].scenario);
            let own: BTreeSet<_> = scenarios.flat_map(|it| &it.kills).map(|it| it.0).collect();
            let kills = (0..killed.len()).filter(|&it| own.contains(&killed[it].id));
            let test = self.explained_test(file, ran, Author::Search, Some(rationale));
            self.suite.tests.push(TestReport {
                kills: kills.collect(),
                ..test
            });
        }
        self.suite
            .mutants
            .extend(killed.iter().map(|mutant| Killed {
                line: mutant.line,
                description: mutant.description.clone(),
            }));
    }

    /// A model's own tests, with the reasons that it gave for them.
    pub(in crate::generate) fn add_model_tests(
        &mut self,
        file: &Path,
        verified: &VerifiedSuite,
        seeds: &[Seed],
    ) {
        for ran in &verified.runs {
            let mut test = self.test(file, ran, Author::Model);
            let seed = seeds.iter().find(|seed| {
                seed.as_source.as_deref() == Some("kept")
                    && seed.name.rsplit('.').next() == Some(&ran.name)
            });
            if let Some((kind, rationale)) =
                seed.and_then(|it| it.kind.as_ref().zip(it.rationale.as_ref()))
            {
                test.kind = Some(TestKind::new(kind == "edge"));
                test.rationale.clone_from(rationale);
            }
            self.suite.tests.push(test);
            self.suite.are_sole_kills_known = false;
        }
    }

    /// A static initialiser runs in the first test that uses its class, but would in any of them.
    pub fn finish(mut self) -> SuiteReport {
        let method = |goal: &Goal| &self.code.methods[goal.method];
        let mut branches = 0..;
        for goal in &self.goals {
            let branch = (goal.kind == GoalKind::Branch)
                .then(|| branches.next())
                .flatten();
            let has = |test: &TestReport| {
                branch.map_or(test.lines.contains(&goal.line), |number| {
                    test.branches.contains(&number)
                })
            };
            if !method(goal).is_initialiser() || !self.suite.tests.iter().any(has) {
                continue;
            }
            let same_class = self
                .goals
                .iter()
                .filter(|it| method(it).class == method(goal).class);
            let lines: BTreeSet<_> = same_class.map(|it| it.line).collect();
            for test in &mut self.suite.tests {
                if test.lines.iter().any(|it| lines.contains(it)) && !has(test) {
                    match branch {
                        Some(number) => test
                            .branches
                            .insert(test.branches.partition_point(|&it| it < number), number),
                        None => test
                            .lines
                            .insert(test.lines.partition_point(|&it| it < goal.line), goal.line),
                    }
                }
            }
        }
        self.suite
    }

    /// What one run of a test says of it. It has no kills, and is not kept.
    pub fn test(&self, file: &Path, ran: &TestRun, author: Author) -> TestReport {
        let rationale = (author == Author::Search).then(|| rationale_of(&ran.name));
        self.explained_test(file, ran, author, rationale)
    }

    fn explained_test(
        &self,
        file: &Path,
        ran: &TestRun,
        author: Author,
        rationale: Option<Rationale>,
    ) -> TestReport {
        let is_hit = |goal: &&Goal| {
            ran.probes
                .as_ref()
                .is_some_and(|hit| goal.is_covered(|it| hit.contains(&it)))
        };
        let of_kind = |kind| self.goals.iter().copied().filter(move |it| it.kind == kind);
        let mut lines: Vec<_> = of_kind(GoalKind::Line)
            .filter(is_hit)
            .map(|it| it.line)
            .collect();
        lines.retain(|&it| it > 0);
        lines.dedup();
        let branches = of_kind(GoalKind::Branch)
            .enumerate()
            .filter(|it| is_hit(&it.1));
        TestReport {
            name: ran.name.clone(),
            file: file.into(),
            is_kept: false,
            result: match (&ran.probes, &rationale) {
                (None, _) => TestResult::Disabled,
                (_, Some(it)) if it.shows_bug => TestResult::ShowsBug,
                _ => TestResult::Passed,
            },
            kind: rationale.as_ref().map(|it| TestKind::new(it.is_edge_case)),
            rationale: rationale.map(|it| it.sentence).unwrap_or_default(),
            source: ran.source.clone(),
            branches: branches.map(|it| it.0).collect(),
            kills: Vec::new(),
            author,
            lines,
        }
    }
}
