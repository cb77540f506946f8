//! What the constraint solver did for a class.

use serde::{Deserialize, Serialize};

use super::summary::counted;
use crate::goals::Archive;
use crate::search::Solving;

#[derive(Serialize, Deserialize)]
pub(crate) struct SolverReport {
    pub queries: u64,
    /// A part of the search's time.
    pub seconds: f64,
    /// The branches that a solution covered first.
    pub reached: Vec<Branch>,
    /// The uncovered branches that no inputs reach on any path that was tried.
    pub infeasible: Vec<Branch>,
    /// Why solving stopped early.
    pub failure: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Branch {
    pub class: String,
    pub method: String,
    pub line: u32,
}

impl SolverReport {
    /// None if the search never turned to the solver.
    pub fn new(solving: &Solving, archive: &Archive) -> Option<Self> {
        let branch = |goal: &usize| {
            let goal = &archive.code.goals[*goal];
            let method = &archive.code.methods[goal.method];
            Branch {
                class: method.class.clone(),
                method: method.name.clone(),
                line: goal.line,
            }
        };
        (!solving.time.is_zero()).then(|| Self {
            queries: solving.queries(),
            seconds: solving.time.as_secs_f64(),
            reached: solving.reached.iter().map(branch).collect(),
            infeasible: solving.infeasible(archive).iter().map(branch).collect(),
            failure: solving.failure.clone(),
        })
    }

    /// A line for the summary, unless there is nothing to tell.
    pub(super) fn summary(&self) -> Option<String> {
        let count =
            |branches: &[Branch]| (!branches.is_empty()).then(|| counted(branches.len(), "branch"));
        let parts = [
            count(&self.reached).map(|it| format!("reached {it}")),
            count(&self.infeasible)
                .map(|it| format!("showed {it} to be infeasible on the paths tried")),
            self.failure
                .as_ref()
                .map(|it| format!("could not go on: {it}")),
        ];
        let parts: Vec<_> = parts.into_iter().flatten().collect();
        (!parts.is_empty()).then(|| format!("  the solver {}", parts.join(", and ")))
    }
}
