//! The simplest test for each goal. Everything after the search starts from here.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::frontier::Frontier;
use super::{Individual, Suspects, is_artefact};
use crate::catalog::{Catalog, InputPurpose, OperationId};
use crate::runner::{Marks, Outcome, Trace};
use crate::subject::code::{Code, EdgeId, GoalKind};
use crate::testcase::{Input, Statement, Test};

/// An edge that belongs to no goal is only a step towards one, and is given up after this many tries.
const MAX_TRIES_FOR_STEP: u32 = 400;

/// After this many tests that covered a goal only by luck of the clock or of randomness, the goal is
/// given up.
const MAX_FLUKES: u16 = 200;

/// After this many tests that covered a goal only on their way to a crash, the goal is given up.
const MAX_CRASHES: u16 = 5000;
/// Of the tests that crash after covering such a goal, one in so many is tried without its last call.
const RETRY_INTERVAL: u16 = 8;

/// An exception that takes more calls than this to provoke is not worth a test for its own sake.
const MAX_CALLS_FOR_EXCEPTION: usize = 3;

/// A test that ran out of steps is worth noting only if it had this many.
const MIN_RUNAWAY: u32 = 30_000;

/// Something that a test is kept for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Target {
    /// A branch or a line, by its position in the subject's code.
    Goal(usize),
    /// A method of the subject deliberately throws a class of exception. Both are hashes of names.
    Exception { method: u32, class: u32 },
    /// A request for a handler is rejected with this status.
    Rejection(OperationId, u16),
}

impl Target {
    pub fn is_met(self, code: &Code, catalog: &Catalog, test: &Test, trace: &Trace) -> bool {
        match self {
            Self::Goal(goal) => {
                trace.is_usable()
                    && !is_artefact(trace, catalog)
                    && code.goals[goal].is_covered(|it| trace.has_probe(it))
            }
            Self::Exception { .. } | Self::Rejection(..) => {
                Self::thrown(catalog, test, trace) == Some(self)
            }
        }
    }

    pub fn thrown(catalog: &Catalog, test: &Test, trace: &Trace) -> Option<Self> {
        if let Some(status) = trace.rejection.filter(|_| trace.outcome == Outcome::Passed) {
            let request = test
                .operations()
                .filter(|&id| catalog[id].request.is_some());
            return Some(Self::Rejection(request.last()?, status));
        }
        let Outcome::Threw {
            class,
            is_crash: false,
        } = trace.outcome
        else {
            return None;
        };
        let operation = &catalog[test.operation_at(trace.completed)?];
        // What a stub was scripted to throw says nothing about the subject.
        let is_scripted = test
            .statements
            .iter()
            .any(|it| it.inputs().contains(&Input::Throw) || is_told_to_throw(it, catalog));
        let method = operation.name.bytes().fold(0_u32, |hash, byte| {
            hash.wrapping_mul(31).wrapping_add(byte.into())
        });
        let is_plain = test.operations().count() <= MAX_CALLS_FOR_EXCEPTION;
        // A check for null is too common and too dull to have a test of its own.
        let is_dull = is_scripted || trace.failed_on_null_or_cast || trace.is_incidental;
        (operation.is_declared_in_subject && is_plain && !is_dull)
            .then_some(Self::Exception { method, class })
    }
}

fn is_told_to_throw(statement: &Statement, catalog: &Catalog) -> bool {
    statement
        .filled(catalog)
        .any(|it| matches!(it.1, InputPurpose::Failure(_)))
}

pub(crate) struct Archive {
    pub code: Arc<Code>,
    pub frontier: Frontier,
    pub suspects: Suspects,
    pub catalog: Arc<Catalog>,
    best: Vec<Option<Individual>>,
    /// By goal: the cost of its best test. These are kept apart because every test is compared with them.
    costs: Vec<u32>,
    /// By probe: the cost of the cheapest test that hit it.
    ceilings: Vec<u32>,
    exceptions: BTreeMap<Target, Individual>,
    /// By goal: how many tests covered it in one world only.
    flukes: Vec<u16>,
    /// By goal: how many tests covered it and crashed, while no other test covered it.
    crashes: Vec<u16>,
    goals_of_probe: Vec<Vec<u32>>,
    goals_of_edge: Vec<Vec<u32>>,
    /// Why the first test to take each edge could not be kept, if it could not.
    pub(super) obstacles: Vec<Option<Outcome>>,
    /// By operation: the first test that ended there and could not be kept.
    pub(super) unusable_tests: BTreeMap<OperationId, Individual>,
    covered: usize,
}

impl Archive {
    pub fn new(code: Arc<Code>, catalog: Arc<Catalog>) -> Self {
        let mut goals_of_probe = vec![Vec::new(); code.probes];
        let mut goals_of_edge = vec![Vec::new(); code.edges.len()];
        for (id, goal) in code.goals.iter().enumerate() {
            goal.probes
                .iter()
                .for_each(|&probe| goals_of_probe[probe].push(id as u32));
            goal.edges
                .iter()
                .for_each(|&edge| goals_of_edge[edge].push(id as u32));
        }
        Self {
            frontier: Frontier::new(code.edges.len()),
            suspects: Suspects::default(),
            best: vec![None; code.goals.len()],
            costs: vec![u32::MAX; code.goals.len()],
            ceilings: vec![u32::MAX; code.probes],
            exceptions: BTreeMap::new(),
            flukes: vec![0; code.goals.len()],
            crashes: vec![0; code.goals.len()],
            obstacles: vec![None; code.edges.len()],
            unusable_tests: BTreeMap::new(),
            covered: 0,
            goals_of_probe,
            goals_of_edge,
            code,
            catalog,
        }
    }

    /// The goals that a trace covers. One may come more than once.
    pub fn goals_of(&self, trace: &Trace) -> impl Iterator<Item = usize> {
        trace
            .probes()
            .flat_map(|probe| &self.goals_of_probe[probe])
            .map(|&goal| goal as usize)
    }

    pub fn would_improve(&self, individual: &Individual) -> bool {
        individual.trace.is_usable()
            && !is_artefact(&individual.trace, &self.catalog)
            && (self
                .goals_of(&individual.trace)
                .any(|goal| individual.cost < self.costs[goal] && self.flukes[goal] < MAX_FLUKES)
                || self.new_exception(individual).is_some())
    }

    fn new_exception(&self, individual: &Individual) -> Option<Target> {
        let target = Target::thrown(&self.catalog, &individual.test, &individual.trace)?;
        let is_simpler = self
            .exceptions
            .get(&target)
            .is_none_or(|old| individual.cost < old.cost);
        is_simpler.then_some(target)
    }

    /// Takes a test whose coverage is known to hold in every world.
    pub fn add(&mut self, individual: &Individual) {
        if is_artefact(&individual.trace, &self.catalog) {
            return;
        }
        for probe in individual.trace.probes() {
            // Every goal of this probe already has a test that is as cheap.
            if individual.cost >= self.ceilings[probe] {
                continue;
            }
            self.ceilings[probe] = individual.cost;
            for &goal in &self.goals_of_probe[probe] {
                if individual.cost < self.costs[goal as usize] {
                    self.costs[goal as usize] = individual.cost;
                    let was_covered = self.is_covered(goal as usize);
                    self.best[goal as usize] = Some(individual.clone());
                    self.covered += usize::from(!was_covered && !individual.trace.crashed());
                }
            }
        }
        if let Some(target) = self.new_exception(individual) {
            self.exceptions.insert(target, individual.clone());
        }
    }

    /// Notes the goals that a test covered in one world and would have taken over, but did not.
    pub fn count_flukes(&mut self, individual: &Individual) {
        let missed: Vec<_> = self
            .goals_of(&individual.trace)
            .filter(|&goal| individual.cost < self.costs[goal])
            .collect();
        missed
            .into_iter()
            .for_each(|goal| self.flukes[goal] = self.flukes[goal].saturating_add(1));
    }

    /// Notes the goals that a test covered before it crashed, and that still lack a better test.
    /// Tells whether to try it without its last call, which those goals may not need.
    pub fn count_crashes(&mut self, trace: &Trace) -> bool {
        let mut goals: Vec<_> = self.goals_of(trace).collect();
        goals.retain(|&goal| !self.is_covered(goal) && self.crashes[goal] < MAX_CRASHES);
        goals.dedup();
        goals.iter().for_each(|&goal| self.crashes[goal] += 1);
        let is_due = |count: u16| count <= RETRY_INTERVAL || count.is_multiple_of(RETRY_INTERVAL);
        goals.iter().any(|&goal| is_due(self.crashes[goal]))
    }

    /// For a suite that is to pin no crash.
    pub fn forget_crashes(&mut self) {
        for best in &mut self.best {
            best.take_if(|it| it.trace.crashed());
        }
    }

    /// Notes where a test that can never be written went.
    pub fn add_unusable(&mut self, individual: &Individual) {
        let Individual { test, trace, .. } = individual;
        // The search grants most tests few steps, so running out of them shows little.
        if trace.outcome == Outcome::Skipped
            || (trace.outcome == Outcome::Exhausted && trace.steps < MIN_RUNAWAY)
        {
            return;
        }
        if let Some(operation) = test.operation_at(trace.completed) {
            self.unusable_tests
                .entry(operation)
                .or_insert_with(|| individual.clone());
        }
        for (edge, _) in trace.taken() {
            self.obstacles[edge].get_or_insert_with(|| trace.outcome.clone());
        }
    }

    /// Tests that ended badly, in as many places as were seen.
    pub fn failures(&self) -> impl Iterator<Item = &Individual> {
        self.unusable_tests.values().chain(self.suspects.iter())
    }

    /// For a run that is about only some of the subject's code.
    pub fn forget_exceptions(&mut self) {
        self.exceptions.clear();
    }

    pub fn covered_count(&self) -> usize {
        self.covered
    }

    pub fn covered_branches(&self) -> usize {
        let goals = self.code.goals.iter().enumerate();
        goals
            .filter(|(id, goal)| goal.kind == GoalKind::Branch && self.is_covered(*id))
            .count()
    }

    /// Whether a test covers the goal without crashing.
    pub fn is_covered(&self, goal: usize) -> bool {
        self.test_for(goal).is_some_and(|it| !it.trace.crashed())
    }

    pub fn test_for(&self, goal: usize) -> Option<&Individual> {
        self.best.get(goal)?.as_ref()
    }

    pub(super) fn is_fluke(&self, goal: usize) -> bool {
        self.flukes[goal] > 0
    }

    /// Whether the search should go on looking for a test, or a sounder one, for a goal.
    pub fn is_open(&self, goal: usize) -> bool {
        let is_unsound = |best: &Individual| match best.trace.crashed() {
            true => self.crashes[goal] < MAX_CRASHES,
            false => best.trace.marks.has_any(Marks::SHAKY),
        };
        self.best[goal].as_ref().is_none_or(is_unsound)
            && self.flukes[goal] < MAX_FLUKES
            && !self.code.methods[self.code.goals[goal].method].is_initialiser()
    }

    pub fn open_goals(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.best.len()).filter(|&goal| self.is_open(goal))
    }

    pub fn is_goal_edge(&self, edge: EdgeId) -> bool {
        !self.goals_of_edge[edge].is_empty()
    }

    /// The edges whose distances are worth tracing. Those of covered goals no longer are.
    pub fn wanted_edges(&self, with_callees: bool) -> Vec<EdgeId> {
        let is_wanted = |&edge: &EdgeId| match &self.goals_of_edge[edge][..] {
            [] => {
                let Some(method) = self.code.edges[edge].method else {
                    return false;
                };
                let patience = if self.code.methods[method].in_subject {
                    8 * MAX_TRIES_FOR_STEP
                } else {
                    MAX_TRIES_FOR_STEP
                };
                (with_callees || self.code.methods[method].in_subject)
                    && !self.frontier.is_taken(edge)
                    && self.frontier.approaches[edge].attempts < patience
            }
            goals => goals.iter().any(|&goal| self.is_open(goal as usize)),
        };
        (0..self.code.edges.len()).filter(is_wanted).collect()
    }

    /// The tests of `entries`, each once.
    pub fn tests(&self) -> Vec<Individual> {
        let mut seen = FxHashSet::default();
        let tests = self.entries().map(|(_, individual)| individual);
        tests
            .filter(|it| seen.insert(Arc::as_ptr(&it.test)))
            .cloned()
            .collect()
    }

    /// Everything that was achieved, each with its simplest test.
    pub fn entries(&self) -> impl Iterator<Item = (Target, &Individual)> {
        let goals = self
            .best
            .iter()
            .enumerate()
            .filter_map(|(goal, best)| Some((Target::Goal(goal), best.as_ref()?)));
        goals.chain(
            self.exceptions
                .iter()
                .map(|(target, individual)| (*target, individual)),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::catalog::TypeId;
    use crate::subject::code::{Goal, Method};
    use crate::testcase::{Literal, Statement};

    fn archive() -> Archive {
        let goal = |probe| Goal {
            kind: GoalKind::Branch,
            method: 0,
            line: 1,
            probes: vec![probe],
            edges: Vec::new(),
        };
        let code = Code {
            probes: 2,
            methods: vec![Method::default()],
            goals: vec![goal(0), goal(1)],
            ..Code::default()
        };
        Archive::new(Arc::new(code), Arc::default())
    }

    fn covering(probes: u8, length: usize, marks: Marks) -> Individual {
        let test = Test {
            statements: vec![Statement::Literal(TypeId::VOID, Literal::Null); length],
        };
        let trace = Trace::passed(probes, length, marks);
        Individual::new(Arc::new(test), trace, &Catalog::default())
    }

    #[test]
    fn a_shorter_test_takes_over_only_the_goals_that_it_covers() {
        let mut archive = archive();

        for individual in [
            covering(0b11, 5, Marks::default()),
            covering(0b01, 2, Marks::default()),
            covering(0b11, 9, Marks::default()),
        ] {
            archive.add(&individual);
        }

        assert_eq!(
            [0, 1].map(|goal| archive.test_for(goal).unwrap().test.len()),
            [2, 5]
        );
        assert_eq!(archive.covered_count(), 2);
    }

    #[test]
    fn a_goal_that_only_a_crash_covers_stays_open_and_goes_to_any_other_test() {
        let mut archive = archive();
        let short = covering(0b11, 1, Marks::default());
        let mut trace = Trace::clone(&short.trace);
        trace.outcome = Outcome::Threw {
            class: 0,
            is_crash: true,
        };

        archive.add(&Individual::new(short.test, trace, &Catalog::default()));
        assert!(archive.is_open(0) && archive.covered_count() == 0);
        archive.add(&covering(0b01, 150, Marks::default()));
        archive.forget_crashes();

        assert!(!archive.is_open(0) && archive.covered_count() == 1);
        assert!(archive.test_for(1).is_none());
    }

    #[test]
    fn a_goal_stays_open_until_a_test_covers_it_without_identity_hashes() {
        let mut archive = archive();

        archive.add(&covering(0b01, 1, Marks::IDENTITY));
        assert!(archive.is_open(0));
        archive.add(&covering(0b01, 20, Marks::default()));

        assert!(!archive.is_open(0));
    }
}
