//! What a search is aiming at now: the edges that it wants distances to, and the methods that
//! matter most.

use super::{Problem, Settings};
use crate::goals::Archive;
use crate::subject::code::{Code, EdgeId, GoalKind, MethodId};
use crate::testcase::Guide;

/// The least number of evaluations between two updates of the targets' weights.
const DEMAND_INTERVAL: u64 = 1000;
/// A changed method is as much in demand as one with this many uncovered goals.
const CHANGED_DEMAND: u32 = 200;

pub(super) struct Objectives {
    /// The edges whose distances are traced, in order.
    pub wanted: Vec<EdgeId>,
    /// The methods that differ between the builds, when builds are compared.
    pub changed: Vec<MethodId>,
    /// By method.
    pub edges_in: Vec<Vec<EdgeId>>,
    /// By method.
    pub goals_in: Vec<Vec<usize>>,
    next_demand: u64,
}

impl Objectives {
    pub fn new(code: &Code) -> Self {
        let mut edges_in = vec![Vec::new(); code.methods.len()];
        let mut goals_in = edges_in.clone();
        for (id, edge) in code.edges.iter().enumerate() {
            if let Some(method) = edge.method {
                edges_in[method].push(id);
            }
        }
        for (id, goal) in code.goals.iter().enumerate() {
            goals_in[goal.method].push(id);
        }
        Self {
            wanted: Vec::new(),
            changed: Vec::new(),
            edges_in,
            goals_in,
            next_demand: 0,
        }
    }

    pub fn is_wanted(&self, edge: EdgeId) -> bool {
        self.wanted.binary_search(&edge).is_ok()
    }

    pub fn update(&mut self, archive: &Archive, settings: &Settings) {
        self.wanted = archive.wanted_edges(settings.techniques.stepping_stones);
    }

    /// Now and then, tells the guide to favour the calls that may reach uncovered goals.
    pub fn weigh_targets(
        &mut self,
        guide: &mut Guide,
        archive: &Archive,
        problem: &Problem,
        evaluations: u64,
    ) {
        if evaluations < self.next_demand {
            return;
        }
        self.next_demand = evaluations + DEMAND_INTERVAL;
        let mut demand = vec![0; problem.code.methods.len()];
        for goal in archive.open_goals() {
            demand[problem.code.goals[goal].method] += 1;
        }
        for &method in &self.changed {
            demand[method] += CHANGED_DEMAND;
        }
        guide.set_demand(&problem.catalog, &problem.hints, &demand);
    }
}

/// Whether every goal is covered, apart from lines that no call leads to, such as those of an
/// enum's constructor.
pub(super) fn is_all_covered(archive: &Archive, problem: &Problem) -> bool {
    archive.open_goals().all(|goal| {
        let goal = &problem.code.goals[goal];
        goal.kind == GoalKind::Line && problem.hints.entrances[goal.method].is_empty()
    })
}

pub(super) fn has_open_branch(archive: &Archive) -> bool {
    let is_branch = |goal: usize| archive.code.goals[goal].kind == GoalKind::Branch;
    archive.open_goals().any(is_branch)
}
