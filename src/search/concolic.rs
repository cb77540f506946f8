//! Concolic solving where the search has stalled (Galeotti, Fraser and Arcuri, 2013).
//!
//! The test nearest to an edge is run once more, to record its path condition. A solution for the
//! edge is then evaluated like any other test, so a wrong one costs only that.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use super::{Search, Stop, allowance};
use crate::Result;
use crate::goals::Archive;
use crate::runner::{ConditionKind, Execution, Mode, Operator, Outcome, PathCondition, Purpose};
use crate::solver::{self, Answer, Failure, Number, Process, Query, Solver};
use crate::subject::code::{EdgeId, GoalKind};
use crate::testcase::Test;

/// The search has stalled after this many evaluations without a new goal of its own.
const STALL: u64 = 3000;
/// Effort is counted in units of which a quick test takes 600. The solver earns this much for each
/// test of a stalled search, and more once that has been stalled for most of its run.
const STALL_CREDIT: f64 = 150.0;
const LONG_STALL_CREDIT: f64 = 900.0;
/// It earns half as much once it has spent this since its last success, and so on.
const HALVING_EFFORT: f64 = 5_000_000.0;
/// Loading the solver and the classes to record.
const START_COST: f64 = 1_500_000.0;
const LOSS_COST: f64 = 30_000_000.0;
const RECORDING_COST: u64 = 20_000;
const TERM_COST: u64 = 100;
const RESOURCE_COST: u64 = 2;
/// How many times an edge of no goal waits while those of goals are tried. It is tried only once.
const STEP_DELAY: u32 = 2;
/// How many earlier decisions one attempt may change for each level that it has.
const FLIPS_PER_LEVEL: u32 = 12;
/// What an attempt must have saved for each square of its level. Having spent it, it flips no more.
const LEVEL_COST: u64 = 1_500_000;
const MAX_LEVEL: u32 = 4;
const MAX_LOSSES: u32 = 3;

#[derive(Clone, Copy, Default)]
struct Attempts {
    count: u32,
    /// None until a path was tried on which the edge depends on the inputs.
    is_infeasible: Option<bool>,
}

/// The solver's part of a search, and what it has achieved.
pub(crate) struct Solving {
    /// The branches that a solution covered first.
    pub reached: BTreeSet<usize>,
    pub time: Duration,
    /// Why solving has stopped, if it has.
    pub failure: Option<String>,
    solver: Solver,
    process: Process,
    /// By edge.
    attempts: Vec<Attempts>,
    credit: f64,
    effort_at_success: u64,
    recording_effort: u64,
    /// The count of evaluations at the latest goal that the search found by itself.
    last_gain: u64,
    losses: u32,
}

/// Gives the solver its credit for a batch of tests, and lets it spend what it has.
pub(super) fn run_while_due(search: &mut Search, tests: usize, has_gained: bool) -> Result<()> {
    let Some(mut solving) = search.solving.take_if(|it| it.failure.is_none()) else {
        return Ok(());
    };
    let result = solving.run_while_due(search, tests, has_gained);
    search.solving = Some(solving);
    result
}

impl Solving {
    pub fn new(edges: usize) -> Self {
        Self {
            reached: BTreeSet::new(),
            time: Duration::ZERO,
            failure: None,
            solver: Solver::default(),
            process: Process::default(),
            attempts: vec![Attempts::default(); edges],
            credit: -START_COST,
            effort_at_success: 0,
            recording_effort: 0,
            last_gain: 0,
            losses: 0,
        }
    }

    pub fn queries(&self) -> u64 {
        self.solver.scripts
    }

    /// Ends the solver's process. It would start again if it were needed.
    pub(super) fn suspend(&mut self) {
        self.process = Process::default();
    }

    /// The uncovered branches that no inputs reach on any path that was tried.
    pub fn infeasible(&self, archive: &Archive) -> BTreeSet<usize> {
        let is_proved = |&edge: &EdgeId| {
            self.attempts[edge].is_infeasible == Some(true) && !archive.frontier.is_taken(edge)
        };
        let goals = archive.code.goals.iter().enumerate();
        let proved =
            goals.filter(|(_, goal)| !goal.edges.is_empty() && goal.edges.iter().all(is_proved));
        proved
            .map(|(id, _)| id)
            .filter(|&id| archive.test_for(id).is_none())
            .collect()
    }

    fn run_while_due(&mut self, search: &mut Search, tests: usize, has_gained: bool) -> Result<()> {
        let now = search.evaluations();
        if has_gained {
            self.last_gain = now;
        }
        let idle = now - self.last_gain;
        if idle < STALL {
            return Ok(());
        }
        let rate = match 2 * idle >= now {
            true => LONG_STALL_CREDIT,
            false => STALL_CREDIT,
        };
        let in_vain = (self.effort() - self.effort_at_success) as f64;
        self.credit += tests as f64 * rate / (1.0 + in_vain / HALVING_EFFORT);
        while self.credit > 0.0 && self.failure.is_none() && search.has_budget() {
            let Some(edge) = self.next_edge(search) else {
                self.credit = 0.0;
                break;
            };
            let level = self.attempts[edge].count;
            if self.credit < allowed_effort(level) as f64 {
                break;
            }
            self.attempts[edge].count += 1;
            let (started, effort, reached) = (Instant::now(), self.effort(), self.reached.len());
            self.attempt(search, edge, level)?;
            self.time += started.elapsed();
            // Success is free, so one solved condition leads straight on to the next.
            if self.reached.len() > reached {
                self.effort_at_success = self.effort();
            } else {
                self.credit -= (self.effort() - effort) as f64;
            }
        }
        Ok(())
    }

    fn effort(&self) -> u64 {
        self.recording_effort + RESOURCE_COST * self.solver.spent
    }

    /// Of the edges that some test came to and none took, the one that was tried least.
    fn next_edge(&self, search: &Search) -> Option<EdgeId> {
        let (archive, frontier) = (&search.archive, &search.archive.frontier);
        let has_open_goal = archive.open_goals().next().is_some();
        let turn = |edge: EdgeId| {
            frontier.approaches[edge]
                .best
                .as_ref()
                .filter(|_| !frontier.is_taken(edge))?;
            let count = self.attempts[edge].count;
            match archive.is_goal_edge(edge) {
                true => search.objectives.is_wanted(edge).then_some((count, edge)),
                false => (count == 0 && has_open_goal).then_some((STEP_DELAY, edge)),
            }
        };
        (0..self.attempts.len())
            .filter_map(turn)
            .min()
            .map(|it| it.1)
    }

    /// Solves for an edge. Where that fails, the edge may hang on an earlier decision, as on those
    /// of a method that gives a boolean. So these are changed, depth first and from the last.
    fn attempt(&mut self, search: &mut Search, edge: EdgeId, level: u32) -> Result<()> {
        let Some(test) = starting_test(search, edge, level) else {
            return Ok(());
        };
        let (mut flips, most) = (
            FLIPS_PER_LEVEL * level.min(MAX_LEVEL),
            self.effort() + allowed_effort(level),
        );
        // Each path that is being explored, with the decisions that are left to change.
        let mut open: Vec<(Test, PathCondition, Vec<usize>)> = Vec::new();
        let mut next = Some((test, 0));
        while !search.archive.frontier.is_taken(edge)
            && self.failure.is_none()
            && search.has_budget()
        {
            if let Some((test, settled)) = next.take() {
                let path = self.record(search, &test, edge)?;
                let strayed = self.aim(
                    search,
                    &test,
                    &path,
                    edge,
                    level.saturating_sub((!open.is_empty()).into()),
                )?;
                // A solution that went another way before the edge may need only one flip more.
                next = strayed
                    .filter(|_| level > 0 && open.is_empty())
                    .map(|test| (test, 0));
                let end = path
                    .approaches
                    .last()
                    .map_or(path.conditions.len(), |it| it.after);
                let is_decision = |&at: &usize| path.conditions[at].0 == ConditionKind::Decision;
                let decisions = (settled..end).filter(is_decision).collect();
                open.push((test, path, decisions));
                continue;
            }
            let Some((test, path, decisions)) = open
                .last_mut()
                .filter(|_| flips > 0 && self.effort() < most)
            else {
                break;
            };
            let Some(at) = decisions.pop() else {
                open.pop();
                continue;
            };
            flips -= 1;
            let query = Query::new(path, at, path.conditions[at].1, false);
            if let Answer::Solved(solution) = self.solve(search, query, 0) {
                next = self
                    .evaluate(search, test, solution)?
                    .map(|test| (test, at + 1));
            }
        }
        Ok(())
    }

    fn record(&mut self, search: &mut Search, test: &Test, edge: EdgeId) -> Result<PathCondition> {
        let mode = Mode {
            watched: vec![edge],
            record_path: true,
            ..Mode::plain(search.settings.max_steps)
        };
        let trace = search
            .evaluator
            .runner
            .run(mode, &[test.clone().into()])?
            .pop()
            .unwrap_or_default();
        if trace.outcome == Outcome::Lost {
            self.count_loss(search, "recording a path kept ending its worker");
        }
        let mut path = trace.path.map(|it| *it).unwrap_or_default();
        path.approaches.retain(|it| it.edge == edge);
        self.recording_effort +=
            RECORDING_COST + 20 * u64::from(trace.steps) + TERM_COST * path.terms.len() as u64;
        Ok(path)
    }

    /// Solves for the edge itself, at the last and the first times that a path came to it. Gives the
    /// last test that was tried.
    fn aim(
        &mut self,
        search: &mut Search,
        test: &Test,
        path: &PathCondition,
        edge: EdgeId,
        level: u32,
    ) -> Result<Option<Test>> {
        let mut approaches = path.approaches.clone();
        approaches.retain(|it| path.terms[it.term].operator != Operator::Constant);
        let (count, tried) = (approaches.len(), 1 + level as usize);
        approaches
            .drain(tried.min(count).min(count / 2)..count.saturating_sub(tried).max(count / 2));
        let mut is_infeasible = !path.is_cut && approaches.len() == count;
        let mut last = None;
        for approach in approaches.iter().rev() {
            let query = Query::new(path, approach.after, approach.term, true);
            let mut answer = self.solve(search, query, level);
            is_infeasible &= answer == Answer::Infeasible;
            if level > 0 && !matches!(answer, Answer::Solved(_)) {
                answer = self.solve(
                    search,
                    Query::optimistic(path, approach.after, approach.term),
                    level - 1,
                );
            }
            if let Answer::Solved(solution) = answer {
                last = self.evaluate(search, test, solution)?;
            }
            if search.archive.frontier.is_taken(edge) {
                break;
            }
        }
        if count > 0 {
            let verdict = self.attempts[edge].is_infeasible.get_or_insert(true);
            *verdict &= is_infeasible;
        }
        Ok(last)
    }

    fn solve(&mut self, search: &mut Search, query: Option<Query>, level: u32) -> Answer {
        let Some(query) = query.filter(|_| self.failure.is_none() && search.has_budget()) else {
            return Answer::Unknown;
        };
        let deadline = match search.tracker.next_purpose() {
            Purpose::Search { deadline } => deadline,
            Purpose::Exact => None,
        };
        let mut run = |script: &str, limit| self.process.run(script, limit, deadline);
        match self.solver.solve(&query, level, &mut run) {
            Ok(answer) => return answer,
            Err(Failure::Deadline) => search.tracker.stop = Some(Stop::Budget),
            Err(Failure::Lost) => self.count_loss(search, "Z3 kept crashing or hanging"),
            Err(Failure::Unavailable(reason)) => self.failure = Some(reason),
        }
        Answer::Unknown
    }

    fn count_loss(&mut self, search: &mut Search, reason: &str) {
        search.tracker.counts.losses += 1;
        self.losses += 1;
        self.credit -= LOSS_COST;
        self.failure = (self.losses >= MAX_LOSSES).then(|| reason.into());
    }

    /// Runs the test with a solution, and gives that test.
    fn evaluate(
        &mut self,
        search: &mut Search,
        test: &Test,
        solution: solver::Solution,
    ) -> Result<Option<Test>> {
        // A solution in reals is often one step away from one in floating point.
        let nudged = |step: fn(f64) -> f64| {
            let nudge = |(variable, value): &(_, Number)| match value {
                Number::Float(value) => (*variable, Number::Float(step(*value))),
                other => (*variable, other.clone()),
            };
            solver::with_solution(
                test,
                &solution.iter().map(nudge).collect(),
                &search.problem.catalog,
            )
        };
        let mut tests: Vec<_> = [|it| it, f64::next_up, f64::next_down]
            .into_iter()
            .filter_map(nudged)
            .collect();
        tests.dedup();
        let code = &search.problem.code;
        let is_open_branch = |&goal: &usize| code.goals[goal].kind == GoalKind::Branch;
        let open: Vec<_> = search.archive.open_goals().filter(is_open_branch).collect();
        let steps = allowance(search.settings.max_steps / 16);
        let executions = tests.iter().map(|it| Execution::limited(it.clone(), steps));
        for individual in search.evaluate(executions.collect())? {
            let covered = search.archive.goals_of(&individual.trace);
            self.reached
                .extend(covered.filter(|&it| open.contains(&it) && search.archive.is_covered(it)));
        }
        Ok(tests.into_iter().next())
    }
}

fn allowed_effort(level: u32) -> u64 {
    LEVEL_COST * u64::from(level.min(MAX_LEVEL).pow(2))
}

/// A test up to the statement that came near an edge. Later attempts start from other tests.
fn starting_test(search: &Search, edge: EdgeId, level: u32) -> Option<Test> {
    let approach = &search.archive.frontier.approaches[edge];
    let latest = approach.latest.as_ref().filter(|_| level >= 2);
    let near = latest.or(approach.best.as_ref())?;
    let test = near.individual.test.prefix(near.miss.statement + 1);
    // A value that is used twice may have to stay the same in both places, as a key does.
    Some(match level % 2 {
        0 => solver::with_own_values(&test, &search.problem.catalog),
        _ => test,
    })
}
