//! Runs requests on one worker of the pool, and replaces the worker when it dies or hangs.

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::Program;
use super::worker::{Loss, Reply, Worker};
use crate::catalog::Catalog;
use crate::runner::bytes::Reader;
use crate::runner::wire::{self, Pace};
use crate::runner::{Execution, Mode, Outcome, Purpose, Trace};
use crate::{Error, Result};

/// How long one statement may run. Only library code, which counts no steps, ever takes this long.
pub(super) const TEST_PATIENCE: Duration = Duration::from_millis(2500);
/// A timed search gives up a test with a statement that takes this long for each step that it may
/// make. That is 150 ms by default, and well above what those steps would take.
const SLOW_STEP: Duration = Duration::from_nanos(375);
const LEAST_SLOW: Duration = Duration::from_millis(150);
const SETUP_PATIENCE: Duration = Duration::from_secs(120);

/// The commands that a worker must have run before it can run tests, each with a serial number.
pub(super) type SetupCommands = Arc<Mutex<Vec<(u64, Arc<[u8]>)>>>;

pub(super) struct Batch {
    pub catalog: Arc<Catalog>,
    pub probes: usize,
    pub mode: Mode,
    pub purpose: Purpose,
}

impl Batch {
    fn pace(&self) -> Pace {
        match self.purpose {
            Purpose::Search {
                deadline: Some(deadline),
            } => Pace {
                time_left: deadline.saturating_duration_since(Instant::now()),
                slow: LEAST_SLOW.max(SLOW_STEP * self.mode.steps),
            },
            _ => Pace::UNTIMED,
        }
    }
}

/// The traces of the tests that the agent got to, and the statement of the last that was slow.
type Answer = (Vec<Trace>, Option<usize>);

pub(super) struct Supervisor {
    program: Arc<dyn Program>,
    setup: SetupCommands,
    worker: Option<Worker>,
    applied: u64,
    last_answer: Vec<u8>,
}

impl Supervisor {
    pub fn new(program: Arc<dyn Program>, setup: SetupCommands) -> Self {
        Self {
            program,
            setup,
            worker: None,
            applied: 0,
            last_answer: Vec::new(),
        }
    }

    /// Starts a worker if there is none, and brings it up to date.
    pub fn set_up(&mut self) -> Result<&[u8]> {
        let setup = self.setup.lock().clone();
        for (serial, command) in setup {
            if serial > self.applied {
                self.last_answer = self.send(&command, SETUP_PATIENCE)??;
                self.applied = serial;
            }
        }
        Ok(&self.last_answer)
    }

    pub fn call(&mut self, request: &[u8], patience: Duration) -> Result<Reply> {
        self.set_up()?;
        self.send(request, patience)
    }

    fn send(&mut self, request: &[u8], patience: Duration) -> Result<Reply> {
        self.program.cutoff().check()?;
        // Unless it answers, the worker is dropped, and its successor is set up from the start.
        let applied = std::mem::take(&mut self.applied);
        let mut worker = match self.worker.take() {
            Some(worker) => worker,
            None => Worker::start(&*self.program)?,
        };
        let reply = worker.call(request, patience)?;
        if reply.is_ok() {
            (self.worker, self.applied) = (Some(worker), applied);
        } else {
            self.program.cutoff().check()?;
        }
        Ok(reply)
    }

    /// One trace for each execution, or for the first ones if the deadline cut the batch short.
    pub fn run(&mut self, batch: &Batch, executions: &[Execution]) -> Result<Vec<Trace>> {
        let mut traces = Vec::new();
        while traces.len() < executions.len() && !batch.pace().time_left.is_zero() {
            let left = &executions[traces.len()..];
            match self.ask(batch, left)? {
                Ok((mut more, slow)) => {
                    // An agent that can interrupt a statement gives up the test itself, and ends its batch.
                    if let Some(lost) = more.pop_if(|it| it.outcome == Outcome::Lost) {
                        let (rest, mutant) = (&left[more.len()..], lost.fatal_mutant.unwrap_or(0));
                        traces.append(&mut more);
                        traces.extend(self.run_around(batch, rest, 0, lost.completed, mutant)?);
                        break;
                    }

                    if let Some((last, _)) = more.len().checked_sub(1).zip(slow)
                        && let Some(statement) = self.slow_statement(batch, &left[last])?
                    {
                        more.truncate(last);
                        traces.append(&mut more);
                        traces.extend(self.run_around(batch, &left[last..], 0, statement, 0)?);
                        break;
                    }
                    traces.append(&mut more);
                }
                Err(loss) => {
                    let culprit = usize::try_from(loss.test).ok();
                    let Some(culprit) = culprit.filter(|&test| test < left.len()) else {
                        return Err(loss.into());
                    };
                    // The agent puts the active mutant's number above the statement's.
                    let place = loss.statement.max(0) as usize;
                    traces.extend(self.run_around(
                        batch,
                        left,
                        culprit,
                        place & 0xff,
                        place >> 8,
                    )?);
                    break;
                }
            }
        }
        Ok(traces)
    }

    fn ask(
        &mut self,
        batch: &Batch,
        executions: &[Execution],
    ) -> Result<std::result::Result<Answer, Loss>> {
        // A worker that has to start first has less time left afterwards.
        self.set_up()?;
        let request = wire::encode(&batch.catalog, &batch.mode, batch.pace(), executions);
        let answer = match self.send(&request, TEST_PATIENCE)? {
            Ok(answer) => answer,
            Err(loss) => return Ok(Err(loss)),
        };
        let cut_short = || Error::Failed("a worker's answer was cut short".into());
        let (&slow, body) = answer.split_last().ok_or_else(cut_short)?;
        let (mut reader, mut traces) = (Reader(body), Vec::with_capacity(executions.len()));
        while !reader.0.is_empty() {
            let trace = wire::decode(&mut reader, batch.probes, &batch.mode);
            traces.push(trace.ok_or_else(cut_short)?);
        }
        Ok(Ok((traces, (slow != u8::MAX).then_some(slow.into()))))
    }

    /// Runs a test again that seemed slow, since it may only have loaded classes or waited for a core.
    fn slow_statement(&mut self, batch: &Batch, execution: &Execution) -> Result<Option<usize>> {
        let alone = Execution {
            mutants: None,
            ..execution.clone()
        };
        let starved = |own: &Self| {
            own.worker
                .as_ref()
                .map(Worker::time_starved)
                .unwrap_or_default()
        };
        let (started, starved_before) = (Instant::now(), starved(self));
        Ok(match self.ask(batch, &[alone])? {
            Ok((_, slow)) => {
                let excused = starved(self).saturating_sub(starved_before);
                slow.filter(|_| started.elapsed().saturating_sub(excused) > batch.pace().slow)
            }
            Err(loss) => Some(loss.statement.max(0) as usize),
        })
    }

    /// Gives up the test at `culprit`, and runs the others. `mutant` is 0 for the original.
    fn run_around(
        &mut self,
        batch: &Batch,
        executions: &[Execution],
        culprit: usize,
        statement: usize,
        mutant: usize,
    ) -> Result<Vec<Trace>> {
        // Later tests that make the same call are likely to be its siblings, and as fatal.
        let fatal = executions[culprit]
            .test
            .operation_at(statement)
            .filter(|_| mutant == 0 && !matches!(batch.purpose, Purpose::Exact));
        let is_suspect = |it: &Execution| it.test.operations().any(|id| Some(id) == fatal);
        let runs = |at: usize| at < culprit || (at > culprit && !is_suspect(&executions[at]));
        let spared = |at: usize| {
            let mut execution = executions[at].clone();
            let others = |it: Arc<[usize]>| it.iter().copied().filter(|&it| it != mutant).collect();
            execution.mutants = execution.mutants.map(others);
            execution
        };
        let all = 0..executions.len();
        let others: Vec<_> = all.clone().filter(|&at| runs(at)).map(spared).collect();
        let mut rerun = self.run(batch, &others)?.into_iter();
        let trace = |at: usize| match runs(at) {
            true => rerun.next(),
            false if at == culprit => Some(Trace::lost(statement, (mutant != 0).then_some(mutant))),
            false => Some(Trace::default()),
        };
        Ok(all.map_while(trace).collect())
    }
}
