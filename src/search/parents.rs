//! Chooses parents from the archive and its frontier, and plans what to breed from them.

use super::Problem;
use super::files::FileRequests;
use super::objectives::Objectives;
use super::offspring::Plan;
use crate::catalog::Role;
use crate::goals::{Archive, Individual, NearMiss, is_artefact};
use crate::subject::code::{EdgeId, MethodId};
use crate::testcase::Random;

/// The share of parents that run a changed method, when builds are compared.
const CHANGED_SHARE: f32 = 0.75;
const REPAIR_CHANCE: f32 = 0.3;
const MAX_REPAIRS: usize = 64;

/// Tests that failed because they left out an optional input, and that wait to be repaired.
#[derive(Default)]
pub(super) struct Repairs(Vec<Individual>);

impl Repairs {
    /// Whether a test failed in that way, in a call that may still reach an open goal.
    pub fn is_worthwhile(
        individual: &Individual,
        problem: &Problem,
        objectives: &Objectives,
        archive: &Archive,
    ) -> bool {
        let Problem { catalog, hints, .. } = problem;
        let has_open_goal = |method: MethodId| {
            objectives.goals_in[method]
                .iter()
                .any(|&goal| archive.is_open(goal))
        };
        catalog.policy.fills_optional_inputs
            && is_artefact(&individual.trace, catalog)
            && individual.test.operations().last().is_some_and(|call| {
                catalog[call].role == Role::Target
                    && hints.scopes[catalog[call].member].ones().any(has_open_goal)
            })
    }

    pub fn add(&mut self, individual: &Individual, random: &mut Random) {
        if self.0.len() == MAX_REPAIRS {
            self.take(random);
        }
        self.0.push(individual.clone());
    }

    fn take(&mut self, random: &mut Random) -> Individual {
        self.0.swap_remove(random.below(self.0.len()))
    }
}

/// What is left to cover at one moment, weighed once for a whole batch of plans.
pub(super) struct Uncovered {
    /// Edges that were reached but not covered, each with the sum of the weights so far.
    edges: Vec<(EdgeId, f32)>,
    goals: Vec<usize>,
}

impl Uncovered {
    /// An edge weighs less if its nearest test is slow, or if many tries have not got nearer.
    pub fn new(archive: &Archive, objectives: &Objectives) -> Self {
        let code = &archive.code;
        let mut sum = 0.0;
        let weigh = |&edge: &EdgeId| {
            let approach = &archive.frontier.approaches[edge];
            let effort = approach.best.as_ref()?.individual.trace.effort() as f32;
            let worth = match code.edges[edge].method {
                Some(method) if objectives.changed.contains(&method) => 10.0,
                _ if archive.is_goal_edge(edge) => 1.0,
                Some(method) if code.methods[method].in_subject => 0.6,
                _ => 0.15,
            };
            sum += worth / (1.0 + approach.attempts as f32 / 100.0) / (1.0 + effort / 1000.0);
            Some((edge, sum))
        };
        Self {
            edges: objectives.wanted.iter().filter_map(weigh).collect(),
            goals: archive.open_goals().collect(),
        }
    }
}

/// The parts of a search that choosing a parent needs.
pub(super) struct Parents<'a> {
    pub archive: &'a mut Archive,
    pub objectives: &'a Objectives,
    pub repairs: &'a mut Repairs,
    pub file_requests: &'a mut FileRequests,
    pub random: &'a mut Random,
    pub uses_stepping_stones: bool,
}

impl Parents<'_> {
    /// A plan that starts from the archive's tests, or from nothing.
    pub fn plan(&mut self, uncovered: &Uncovered) -> Plan {
        if !self.repairs.0.is_empty() && self.random.chance(REPAIR_CHANCE) {
            return Plan::Repair(self.repairs.take(self.random));
        }
        let asking = self.file_requests.draw(self.random).map(Plan::Furnish);
        asking
            .or_else(|| self.try_plan(uncovered))
            .unwrap_or(Plan::Fresh)
    }

    fn try_plan(&mut self, uncovered: &Uncovered) -> Option<Plan> {
        Some(match self.random.below(20) {
            0 | 1 => Plan::Fresh,
            2..=4 => Plan::Mutate(self.any()?),
            5 => Plan::Extend(self.any()?, None),
            6 | 7 => {
                let method = match &self.objectives.changed[..] {
                    [] => self.archive.code.goals[*self.random.pick(&uncovered.goals)?].method,
                    changed => *self.random.pick(changed)?,
                };
                Plan::Extend(self.any()?, Some(method))
            }
            8 => Plan::Cross(self.any()?, self.any()?),
            // One test builds the state, and the other makes the call that came near an edge.
            9 => Plan::Cross(self.any()?, self.near_miss(uncovered)?.individual),
            _ => self.near_miss(uncovered).map(|near| self.aimed(near))?,
        })
    }

    /// Plans a mutation of a test. It is mostly aimed at an edge that no other test is nearer to.
    pub fn plan_mutation(&mut self, parent: &Individual) -> Plan {
        let nearest = parent.trace.misses.iter().filter(|miss| {
            miss.distance <= self.archive.frontier.distance(miss.edge)
                && self.objectives.is_wanted(miss.edge)
        });
        if self.random.chance(0.6)
            && let Some(&miss) = self.random.choose(nearest)
        {
            let individual = parent.clone();
            return self.aimed(NearMiss { individual, miss });
        }
        Plan::Mutate(parent.clone())
    }

    /// A stepping stone or a test that covers a goal.
    pub fn any(&mut self) -> Option<Individual> {
        let changed = &self.objectives.changed;
        if !changed.is_empty() && self.random.chance(CHANGED_SHARE) {
            let method = *self.random.pick(changed)?;
            if let Some(parent) = self.running(method) {
                return Some(parent);
            }
        }
        let archive = &*self.archive;
        let covering = archive.test_for(self.random.below(archive.code.goals.len()));
        if self.uses_stepping_stones && (covering.is_none() || self.random.chance(0.8)) {
            return archive
                .frontier
                .rare_stone(self.random)
                .or(covering)
                .cloned();
        }
        covering.cloned()
    }

    /// The same, among the tests that run a method.
    pub fn running(&mut self, method: MethodId) -> Option<Individual> {
        let archive = &*self.archive;
        let edge = self.random.pick(&self.objectives.edges_in[method]);
        edge.and_then(|&edge| archive.frontier.stone_at(edge, self.random))
            .or_else(|| archive.test_for(*self.random.pick(&self.objectives.goals_in[method])?))
            .cloned()
    }

    fn near_miss(&mut self, uncovered: &Uncovered) -> Option<NearMiss> {
        let edge = self.random.weighted(&uncovered.edges)?;
        self.archive.frontier.approaches[edge].attempt(0.5, self.random)
    }

    fn aimed(&self, near: NearMiss) -> Plan {
        let aim = near.aim(&self.archive.code);
        Plan::Aim(near.individual, aim)
    }
}
