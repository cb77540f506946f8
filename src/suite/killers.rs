//! Shrinks the tests that the search found for mutants, and chooses few of them.

use std::sync::Arc;

use super::TestPrefix;
use super::cover::cover;
use super::minimise::OVERHEAD;
use super::shrink::{Candidate, Limits, Verdicts, effort_of, shrink};
use crate::Result;
use crate::catalog::Catalog;
use crate::goals::{Individual, Killer, killed_by, penalty};
use crate::runner::{Execution, Mode, Runner};
use crate::search::allowance;
use crate::subject::code::MutantId;

const LIMITS: Limits = Limits {
    edits_per_test: 400,
    effort: 60_000_000,
};

/// Tests for those of the `alive` mutants that the search killed, the simplest first.
pub(crate) fn minimise_killers(
    killers: &[Killer],
    alive: &[MutantId],
    catalog: &Catalog,
    runner: &dyn Runner,
    steps: u32,
) -> Result<Vec<TestPrefix>> {
    let wanted = |killer: &Killer| {
        let own = killer.mutants.iter().copied();
        let own: Arc<[_]> = own.filter(|it| alive.binary_search(it).is_ok()).collect();
        (!own.is_empty()).then(|| (killer.individual.clone(), own))
    };
    let needed: Vec<_> = killers.iter().filter_map(wanted).collect();
    let all: Arc<[_]> = needed.iter().flat_map(|it| it.1.iter().copied()).collect();
    let mode = Mode::trial(steps, all.to_vec());
    let shrunk = shrink(needed, catalog, LIMITS, |candidates| {
        judge(candidates, catalog, runner, &mode)
    })?;

    let on_all = |(individual, _): &(Individual, _)| Execution {
        steps: allowance(individual.trace.steps),
        mutants: Some(all.clone()),
        ..individual.test.clone().into()
    };
    let traces = runner.run(mode.clone(), &shrunk.iter().map(on_all).collect::<Vec<_>>())?;
    let sets = shrunk.iter().zip(&traces).map(|((individual, _), trace)| {
        // A kill by an earlier call would need an assertion that is beside the test's point.
        let kills = killed_by(&individual.test, trace, catalog)
            .into_iter()
            .filter(|kill| kill.0 == individual.test.len());
        (
            kills.map(|(_, mutant)| mutant).collect(),
            individual.cost + OVERHEAD,
        )
    });
    let count = alive.last().map_or(0, |last| last + 1);
    let prefix = |(chosen, mutants): (usize, Vec<MutantId>)| {
        let test = &shrunk[chosen].0.test;
        // The assertions about files are chosen anew, from what the call before it changes.
        if catalog.folder.as_ref().is_some_and(|it| {
            test.operations()
                .last()
                .is_some_and(|id| it.is_inspected_by(id))
        }) {
            let mut body = test.prefix(test.len() - 1);
            body.prune(catalog);
            return TestPrefix::of(&Arc::new(body));
        }
        let mut infections = traces[chosen]
            .misses
            .iter()
            .filter(|it| mutants.contains(&it.edge));
        match infections.any(|it| it.statement + 1 < test.len()) && !traces[chosen].threw() {
            true => TestPrefix::ending_in_inspection(test, catalog),
            false => TestPrefix::of(test),
        }
    };
    Ok(cover(&sets.collect::<Vec<_>>(), count)
        .into_iter()
        .map(prefix)
        .collect())
}

fn judge(
    candidates: &[Candidate<Arc<[MutantId]>>],
    catalog: &Catalog,
    runner: &dyn Runner,
    mode: &Mode,
) -> Result<Verdicts> {
    let on_own = |candidate: &Candidate<Arc<[_]>>| Execution {
        mutants: Some(candidate.purpose.clone()),
        ..candidate.execution()
    };
    let traces = runner.run(
        mode.clone(),
        &candidates.iter().map(on_own).collect::<Vec<_>>(),
    )?;
    let effort = effort_of(&traces);
    let verdicts = candidates.iter().zip(traces).map(|(candidate, trace)| {
        let kills = killed_by(&candidate.test, &trace, catalog);
        let length = kills.iter().map(|it| it.0).max()?;
        let serves = kills.iter().filter(|it| it.0 == length).count() == candidate.purpose.len()
            && penalty(&trace) <= penalty(&candidate.parent.trace);
        serves.then(|| Individual::new(Arc::new(candidate.test.prefix(length)), trace, catalog))
    });
    Ok((verdicts.collect(), effort))
}
