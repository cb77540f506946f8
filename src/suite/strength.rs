//! Runs scenarios on mutants, and keeps the fewest assertions that kill as many.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::shrink::effort_of;
use super::{Need, Scenario};
use crate::Result;
use crate::catalog::Catalog;
use crate::goals::Kills;
use crate::runner::{Execution, Mode, Runner, Trace};
use crate::subject::code::MutantId;

/// Scenarios run this many at a time, on the mutants that earlier ones left alive.
const BATCH: usize = 8;
/// A mutant that the search never killed is given up after so many scenarios infected it in vain.
const MAX_FRUITLESS: u32 = 24;
/// Once the analysis has spent this effort, such a mutant gets only two tries.
const EFFORT_FOR_ALL_TRIES: u64 = 60_000_000;

/// Bounds the pairs of a scenario and another one's mutant that are tried.
const MAX_SHARED: usize = 150_000;
/// The effort that may go to learning which kills are one scenario's alone.
const EFFORT_FOR_SHARING: u64 = 30_000_000;

/// How far a suite gets with a mutant that it does not kill.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize,
)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Survival {
    NotReached,
    NotInfected,
    NotObserved,
    /// It took a worker down, and was not run again.
    Abandoned,
}

pub(crate) struct MutationAnalysis<'a> {
    /// Those that no scenario so far kills.
    pub alive: Vec<MutantId>,
    /// By mutant.
    pub survivals: Vec<Survival>,
    /// By mutant: how many scenarios infected it in vain. None if the search killed it.
    fruitless: Vec<Option<u32>>,
    effort: u64,
    catalog: &'a Catalog,
    runner: &'a dyn Runner,
    steps: u32,
}

impl<'a> MutationAnalysis<'a> {
    pub fn new(kills: &Kills, catalog: &'a Catalog, runner: &'a dyn Runner, steps: u32) -> Self {
        let count = kills.code.edges.len();
        let (mut survivals, mut fruitless) =
            (vec![Survival::NotReached; count], vec![Some(0); count]);
        kills
            .fatal
            .iter()
            .for_each(|&it| survivals[it] = Survival::Abandoned);
        let killed = kills.killers.iter().flat_map(|it| &it.mutants);
        killed.for_each(|&it| fruitless[it] = None);
        let all = kills.code.mutants.iter().map(|it| it.id);
        Self {
            alive: all
                .filter(|&it| survivals[it] != Survival::Abandoned)
                .collect(),
            survivals,
            fruitless,
            effort: 0,
            catalog,
            runner,
            steps,
        }
    }

    /// Leaves each scenario the assertions that it is about, and those that kill a mutant first.
    pub fn choose_checks(&mut self, scenarios: &mut [Scenario]) -> Result<()> {
        for batch in scenarios.chunks_mut(BATCH) {
            let tries = if self.effort < EFFORT_FOR_ALL_TRIES {
                MAX_FRUITLESS
            } else {
                2
            };
            let worth_trying = self.alive.iter().copied();
            let worth_trying: Arc<[_]> = worth_trying
                .filter(|&it| self.fruitless[it].is_none_or(|it| it < tries))
                .collect();
            let traces = self.run(batch, self.alive.clone(), |_| worth_trying.clone())?;
            self.effort += effort_of(&traces);
            for (scenario, trace) in batch.iter_mut().zip(traces) {
                scenario.kills = self.kills(scenario, &trace);
                scenario
                    .kills
                    .retain(|(mutant, _)| self.alive.binary_search(mutant).is_ok());
                drop_incidental_kills(scenario, &trace);
                self.note(&trace);
                self.alive.retain(|mutant| {
                    self.survivals[*mutant] != Survival::Abandoned
                        && scenario.kills.iter().all(|(killed, _)| killed != mutant)
                });
                let needs: Vec<_> = scenario.checks.iter().map(|it| it.need).collect();
                let kept = fewest(&needs, &scenario.kills);
                scenario.retain_assertions(|number, _| kept[number]);
            }
        }
        Ok(())
    }

    /// Finds what each scenario kills now, among its own mutants and those of the `doubtful`
    /// scenarios, which may be dropped.
    pub fn confirm(&self, scenarios: &mut [Scenario], doubtful: &[bool]) -> Result<()> {
        let own = |it: &Scenario| it.kills.iter().map(|kill| kill.0).collect::<Vec<_>>();
        let shared = scenarios
            .iter()
            .zip(doubtful)
            .filter(|it| *it.1)
            .flat_map(|it| own(it.0));
        let shared: Vec<_> = shared.take(MAX_SHARED / scenarios.len().max(1)).collect();
        let wanted = |scenario: &Scenario| {
            own(scenario)
                .into_iter()
                .chain(shared.iter().copied())
                .collect::<BTreeSet<_>>()
                .into_iter()
                .collect()
        };
        let traces = self.run(scenarios, scenarios.iter().flat_map(own).collect(), wanted)?;
        for (scenario, trace) in scenarios.iter_mut().zip(traces) {
            scenario.kills = self.kills(scenario, &trace);
        }
        Ok(())
    }

    /// Tries each scenario on the mutants that only one other is known to kill, for the report's
    /// sake. False if that took too long to finish.
    pub fn share_kills(&self, scenarios: &mut [Scenario]) -> Result<bool> {
        let mut killers: BTreeMap<MutantId, usize> = BTreeMap::new();
        for (mutant, _) in scenarios.iter().flat_map(|it| &it.kills) {
            *killers.entry(*mutant).or_default() += 1;
        }
        let mut effort = 0;
        for batch in scenarios.chunks_mut(BATCH) {
            if effort > EFFORT_FOR_SHARING {
                return Ok(false);
            }
            killers.retain(|_, count| *count == 1);
            let others = |scenario: &Scenario| {
                let is_own = |it: &MutantId| scenario.kills.iter().any(|kill| kill.0 == *it);
                killers.keys().copied().filter(|it| !is_own(it)).collect()
            };
            let traces = self.run(batch, killers.keys().copied().collect(), others)?;
            effort += effort_of(&traces);
            for (scenario, trace) in batch.iter_mut().zip(&traces) {
                for kill in self.kills(scenario, trace) {
                    *killers.entry(kill.0).or_insert(1) += 1;
                    scenario.kills.push(kill);
                }
            }
        }
        Ok(true)
    }

    fn run(
        &self,
        scenarios: &[Scenario],
        watched: Vec<MutantId>,
        mutants: impl Fn(&Scenario) -> Arc<[MutantId]>,
    ) -> Result<Vec<Trace>> {
        let execution = |scenario: &Scenario| Execution {
            mutants: (!scenario.is_disabled()).then(|| mutants(scenario)),
            ..scenario.test.clone().into()
        };
        let executions: Vec<_> = scenarios.iter().map(execution).collect();
        self.runner
            .run(Mode::trial(self.steps, watched), &executions)
    }

    fn kills(&self, scenario: &Scenario, trace: &Trace) -> Vec<(MutantId, Vec<usize>)> {
        let kills = trace.trials.iter().filter_map(|trial| {
            let (seen, other) = trace.observation.as_ref().zip(trial.observation.as_ref())?;
            Some((
                trial.mutant,
                scenario.failing_assertions(self.catalog, seen, other)?,
            ))
        });
        kills.collect()
    }

    fn note(&mut self, trace: &Trace) {
        let reached = trace
            .misses
            .iter()
            .map(|it| (it.edge, Survival::NotInfected));
        let infected = trace
            .taken()
            .map(|(mutant, _)| (mutant, Survival::NotObserved));
        let fatal = trace.fatal_mutant.map(|it| (it, Survival::Abandoned));
        for (mutant, survival) in reached.chain(infected).chain(fatal) {
            self.survivals[mutant] = self.survivals[mutant].max(survival);
        }
        for trial in &trace.trials {
            self.fruitless[trial.mutant]
                .iter_mut()
                .for_each(|it| *it += 1);
        }
    }
}

/// Forgets the kills whose assertions a reader would find unrelated. A spare assertion is kept only
/// for a mutant that the call under test infects, on that call's result, or on the very step that
/// infects it.
fn drop_incidental_kills(scenario: &mut Scenario, trace: &Trace) {
    let Scenario {
        kills,
        checks,
        focus,
        test,
        ..
    } = scenario;
    kills.retain_mut(|(mutant, killing)| {
        let infection = trace.misses.iter().find(|it| it.edge == *mutant);
        let Some(step) = infection
            .map(|it| it.statement)
            .filter(|_| !killing.is_empty())
        else {
            return true;
        };
        killing.retain(|&number| {
            let assertion = &checks[number];
            let shows_outcome = assertion.statement == *focus
                || test.statements[assertion.statement].uses().eq([*focus]);
            assertion.need != Need::Spare
                || step == *focus
                || (step < *focus && (assertion.statement == step || shows_outcome))
        });
        !killing.is_empty()
    });
}

/// Which assertions to keep, so that every kill still has one and none could go.
fn fewest(needs: &[Need], kills: &[(MutantId, Vec<usize>)]) -> Vec<bool> {
    let mut kept: Vec<_> = needs.iter().map(|&it| it == Need::Always).collect();
    let lacking = |kept: &[bool]| -> Vec<&Vec<usize>> {
        let checks = kills.iter().map(|it| &it.1);
        checks
            .filter(|it| !it.is_empty() && it.iter().all(|&assertion| !kept[assertion]))
            .collect()
    };
    loop {
        let open = lacking(&kept);
        let gain = |assertion: usize| open.iter().filter(|it| it.contains(&assertion)).count();
        let best = (0..needs.len()).min_by_key(|&it| (std::cmp::Reverse(gain(it)), needs[it]));
        match best.filter(|_| !open.is_empty()) {
            Some(assertion) => kept[assertion] = true,
            None => break,
        }
    }
    for assertion in (0..needs.len())
        .rev()
        .filter(|&it| needs[it] != Need::Always)
    {
        if std::mem::take(&mut kept[assertion]) {
            kept[assertion] = !lacking(&kept).is_empty();
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn a_check_that_the_test_is_about_spares_the_others() {
        let kills = [(2, vec![0, 1]), (4, vec![1, 2]), (6, vec![])];
        assert_eq!(
            fewest(&[Need::Always, Need::Spare, Need::Usual], &kills),
            [true, false, true]
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn no_kill_is_lost_and_no_check_is_idle(kills in vec(vec(0..8_usize, 1..4), 0..12)) {
            let kills: Vec<_> = kills.into_iter().enumerate().collect();
            let kept = fewest(&[Need::Spare; 8], &kills);
            let alone = |assertion: usize| kills.iter().any(|(_, it)| it.iter().all(|&it| it == assertion || !kept[it]));
            prop_assert!(kills.iter().all(|(_, it)| it.iter().any(|&assertion| kept[assertion])));
            prop_assert!((0..8).all(|assertion| !kept[assertion] || alone(assertion)));
        }
    }
}
