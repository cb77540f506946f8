//! Decides which of a model's tests are kept as source.

use std::collections::BTreeSet;

use super::{Work, Workshop};
use crate::Result;
use crate::merge::Quotation;
use crate::report::MutantStatus;
use crate::search::Algorithm;
use crate::subject::code::GoalKind;

impl Workshop<'_> {
    /// A test must pass in the sandbox. Unless the model works alone, it must also cover a branch
    /// beyond `covered`, or kill one of the model's mutants that nothing else does.
    pub(super) fn choose_quotations(
        &mut self,
        work: &mut Work,
        mut covered: BTreeSet<usize>,
    ) -> Result<Vec<Quotation>> {
        let is_alone = self.job.search.algorithm == Algorithm::Llm;
        let code = work.problem.code.clone();
        let (mut chosen, mut sources) = (Vec::new(), BTreeSet::new());
        for (mut quotation, seeds) in std::mem::take(&mut work.quotations) {
            let pool = self.checker()?;
            let mut passing = Vec::new();
            for ((test, seed), result) in quotation
                .tests
                .iter()
                .zip(seeds)
                .zip(quotation.audition(pool)?)
            {
                let verdict = &mut work.report.seeds[seed].as_source;
                match result {
                    Ok(probes) => passing.push((test.clone(), seed, probes)),
                    Err(why) => *verdict = Some(format!("not kept: {why}")),
                }
            }
            quotation.tests = passing.iter().map(|it| it.0.clone()).collect();
            let mut killers = BTreeSet::new();
            for at in 0..work.foes.len() {
                let foe = &work.foes[at];
                if work.mutant(foe.number).status == MutantStatus::Survived
                    && let Some(killer) = quotation.first_failing(pool, &foe.class_path)?
                {
                    killers.insert(killer);
                    work.set_status(foe.number, MutantStatus::KilledByModel);
                }
            }
            quotation.tests.clear();
            for (number, (test, seed, probes)) in passing.into_iter().enumerate() {
                let reached = (0..code.goals.len()).filter(|&it| {
                    code.goals[it].kind == GoalKind::Branch
                        && code.goals[it].is_covered(|it| probes.contains(&it))
                });
                let before = covered.len();
                covered.extend(reached);
                let is_kept = covered.len() > before
                    || killers.contains(&number)
                    || (is_alone && !probes.is_empty() && !sources.contains(&test.1));
                let verdict = if is_kept {
                    "kept"
                } else {
                    "not kept: it adds no branch and no kill"
                };
                work.report.seeds[seed].as_source = Some(verdict.into());
                sources.insert(test.1.clone());
                quotation.tests.extend(is_kept.then_some(test));
            }

            chosen.extend((!quotation.tests.is_empty()).then_some(quotation));
        }
        Ok(chosen)
    }
}
