//! What a suite catches: the mutants that it kills, and the likely bugs that the search met.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::ClassReport;
use crate::findings::{Category, Finding, Severity};
use crate::render::Draft;
use crate::subject::code::Code;
use crate::suite::Survival;

const MAX_FRAMES: usize = 40;

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Score {
    pub killed: usize,
    pub total: usize,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Mutation {
    #[serde(flatten)]
    pub score: Score,
    /// How many of the search's evaluations were runs on a mutant.
    pub runs: u64,
    pub operators: BTreeMap<String, Score>,
    pub survivors: Vec<Survivor>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Survivor {
    pub class: String,
    pub method: String,
    pub line: u32,
    pub operator: String,
    pub description: String,
    pub status: Survival,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct FindingReport {
    pub severity: Severity,
    pub kind: Category,
    pub summary: String,
    pub class: String,
    pub method: String,
    pub line: u32,
    pub exception: Option<String>,
    pub message: Option<String>,
    pub stack_trace: Vec<String>,
    pub reproducer: String,
}

impl Mutation {
    /// Computes a suite's mutation score, and lists the mutants that survive it.
    pub fn new(draft: &Draft, code: &Code, fates: &[Survival], runs: u64) -> Self {
        let killed = draft.killed();
        let mut operators: BTreeMap<String, Score> = BTreeMap::new();
        let mut survivors = Vec::new();
        for mutant in &code.mutants {
            let score = operators.entry(mutant.operator.clone()).or_default();
            score.total += 1;
            if killed.contains(&mutant.id) {
                score.killed += 1;
                continue;
            }
            let method = &code.methods[mutant.method];
            survivors.push(Survivor {
                class: method.class.clone(),
                method: method.name.clone(),
                line: mutant.line,
                operator: mutant.operator.clone(),
                description: mutant.description.clone(),
                status: fates[mutant.id],
            });
        }
        survivors.sort_by_key(|it| it.line);
        Self {
            score: Score {
                killed: killed.len(),
                total: code.mutants.len(),
            },
            runs,
            operators,
            survivors,
        }
    }
}

/// Several subjects may lead to one bug. It stays where it is most severe, and among equals with
/// the class that it lies in.
pub(super) fn list_findings_once(classes: &mut [ClassReport]) {
    let identity = |it: &FindingReport| (it.class.clone(), it.summary.clone());
    let mut homes = BTreeMap::new();
    for (position, class) in classes.iter().enumerate() {
        for finding in &class.findings {
            let is_inside = finding.class.split('$').next() == class.class.split('$').next();
            let claim = (finding.severity, is_inside, Reverse(position));
            let best = homes.entry(identity(finding)).or_insert(claim);
            *best = claim.max(*best);
        }
    }
    for (position, class) in classes.iter_mut().enumerate() {
        class
            .findings
            .retain(|it| homes[&identity(it)].2.0 == position);
    }
}

impl FindingReport {
    pub fn new(finding: &Finding, draft: &Draft) -> Self {
        let Finding {
            cause, diagnosis, ..
        } = finding;
        let threw = !diagnosis.exception.is_empty();
        // An endless loop has no single line, so its location is given without one.
        let mut frames = diagnosis.frames.iter();
        let inside =
            frames.find(|it| it.class == cause.place.class && it.method == cause.place.method);
        Self {
            severity: finding.severity,
            kind: cause.kind,
            summary: cause.describe(),
            class: cause.place.class.clone(),
            method: cause.place.method.clone(),
            line: inside
                .filter(|_| cause.place.line == 0)
                .unwrap_or(&cause.place)
                .line,
            exception: threw.then(|| diagnosis.exception.clone()),
            message: (threw && !diagnosis.message.is_empty()).then(|| diagnosis.message.clone()),
            stack_trace: diagnosis
                .frames
                .iter()
                .take(MAX_FRAMES)
                .map(ToString::to_string)
                .collect(),
            reproducer: draft.snippet(&finding.reproducer, "reproducer"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bug_that_two_subjects_lead_to_is_listed_with_the_one_that_it_lies_in() {
        let subject = |name: &str| ClassReport {
            class: name.into(),
            findings: vec![FindingReport {
                severity: Severity::High,
                kind: Category::Hang,
                summary: "endless loop in Cart$Line.total".into(),
                class: "shop.Cart$Line".into(),
                method: "total".into(),
                line: 1,
                exception: None,
                message: None,
                stack_trace: Vec::new(),
                reproducer: String::new(),
            }],
            ..ClassReport::default()
        };
        let mut classes = ["shop.Basket", "shop.Cart", "shop.Till"].map(subject);

        list_findings_once(&mut classes);

        assert_eq!(classes.map(|it| it.findings.len()), [0, 1, 0]);
    }
}
