//! Runs requests on one worker of the pool, and replaces the worker when it dies or hangs.

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::worker::{Reply, Worker};
use super::{Launch, wire};
use crate::catalog::Catalog;
use crate::runner::bytes::Reader;
use crate::runner::{Execution, Mode, Purpose, Trace};
use crate::{Error, Result};

/// How long one statement may run. Only JDK code, which counts no steps, ever takes this long.
pub(super) const TEST_PATIENCE: Duration = Duration::from_millis(2500);
const PIECE_TIME: Duration = Duration::from_millis(200);
const MIN_PIECE: usize = 8;
const SETUP_PATIENCE: Duration = Duration::from_secs(120);

/// The commands that a worker must have run before it can run tests, each with a serial number.
pub(super) type SetupCommands = Arc<Mutex<Vec<(u64, Arc<[u8]>)>>>;

pub(super) struct Batch {
    pub catalog: Arc<Catalog>,
    pub probes: usize,
    pub mode: Mode,
    pub purpose: Purpose,
}

pub(super) struct Supervisor {
    launch: Launch,
    setup: SetupCommands,
    worker: Option<Worker>,
    applied: u64,
    /// How many tests to send at a time, when there is a deadline.
    piece: usize,
    last_answer: Vec<u8>,
}

impl Supervisor {
    pub fn new(launch: Launch, setup: SetupCommands) -> Self {
        Self {
            launch,
            setup,
            worker: None,
            applied: 0,
            piece: MIN_PIECE,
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
        // Unless it answers, the worker is dropped, and its successor is set up from the start.
        let applied = std::mem::take(&mut self.applied);
        let mut worker = match self.worker.take() {
            Some(worker) => worker,
            None => Worker::start(&self.launch)?,
        };
        let reply = worker.call(request, patience)?;
        if reply.is_ok() {
            (self.worker, self.applied) = (Some(worker), applied);
        }
        Ok(reply)
    }

    /// One trace for each execution, or `None` if the deadline cut the batch short. Slow tests go
    /// in small pieces, so that the deadline is seen in time. That changes no trace.
    pub fn run(&mut self, batch: &Batch, executions: &[Execution]) -> Result<Option<Vec<Trace>>> {
        let Purpose::Search {
            deadline: Some(deadline),
        } = batch.purpose
        else {
            return self.run_whole(batch, executions);
        };
        let mut traces = Vec::with_capacity(executions.len());
        while traces.len() < executions.len() {
            let started = Instant::now();
            let piece = &executions[traces.len()..executions.len().min(traces.len() + self.piece)];
            let Some(more) = (started < deadline)
                .then(|| self.run_whole(batch, piece))
                .transpose()?
                .flatten()
            else {
                return Ok(None);
            };
            traces.extend(more);
            let fitting = piece.len() as f64 * PIECE_TIME.div_duration_f64(started.elapsed());
            self.piece = (fitting as usize)
                .clamp(MIN_PIECE, 2 * self.piece)
                .min(executions.len().max(MIN_PIECE));
        }
        Ok(Some(traces))
    }

    fn run_whole(&mut self, batch: &Batch, executions: &[Execution]) -> Result<Option<Vec<Trace>>> {
        let request = wire::encode(&batch.catalog, &batch.mode, executions);
        let loss = match self.call(&request, TEST_PATIENCE)? {
            Ok(answer) => {
                let mut reader = Reader(&answer);
                let traces = executions
                    .iter()
                    .map(|_| wire::decode(&mut reader, batch.probes, &batch.mode));
                let traces = traces.collect::<Option<_>>();
                return traces
                    .map(Some)
                    .ok_or_else(|| Error::Failed("a worker's answer was cut short".into()));
            }
            Err(loss) => loss,
        };
        let Some(culprit) = usize::try_from(loss.test)
            .ok()
            .filter(|&test| test < executions.len())
        else {
            return Err(loss.into());
        };
        if matches!(batch.purpose, Purpose::Search { deadline: Some(deadline) } if Instant::now() >= deadline)
        {
            return Ok(None);
        }
        // The agent puts the active mutant's number above the statement's.
        let (mutant, statement) = (
            loss.statement.max(0) as usize >> 8,
            loss.statement.max(0) as usize & 0xff,
        );
        // Later tests that make the same call are likely to be its siblings, and as fatal.
        let fatal = executions[culprit]
            .test
            .operation_at(statement)
            .filter(|_| mutant == 0);
        let is_suspect = |it: &Execution| it.test.operations().any(|id| Some(id) == fatal);
        let runs = |&at: &usize| {
            at < culprit
                || (at > culprit
                    && (matches!(batch.purpose, Purpose::Exact) || !is_suspect(&executions[at])))
        };
        let positions: Vec<usize> = (0..executions.len()).filter(runs).collect();
        let spared = |&at: &usize| {
            let mut execution = executions[at].clone();
            let others = |it: Arc<[usize]>| it.iter().copied().filter(|&it| it != mutant).collect();
            execution.mutants = execution.mutants.map(others);
            execution
        };
        let others: Vec<_> = positions.iter().map(spared).collect();
        let Some(rerun) = self.run_whole(batch, &others)? else {
            return Ok(None);
        };
        let mut traces = vec![Trace::default(); executions.len()];
        traces[culprit] = Trace::lost(statement, (mutant != 0).then_some(mutant));
        positions
            .into_iter()
            .zip(rerun)
            .for_each(|(at, trace)| traces[at] = trace);
        Ok(Some(traces))
    }
}
