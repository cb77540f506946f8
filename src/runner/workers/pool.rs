//! Shares batches among workers, and gives their traces back in the order of the tests.

use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::Duration;

use crossbeam_channel::{Receiver, Sender, bounded, select_biased, unbounded};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::supervisor::{Batch, SetupCommands, Supervisor, TEST_PATIENCE};
use super::{Loss, Program};
use crate::catalog::Catalog;
use crate::runner::bytes::Reader;
use crate::runner::{Execution, Mode, Pending, Purpose, Runner, Trace, wire};
use crate::testcase::Test;
use crate::{Error, Result};

/// A smaller share of a batch costs more in the pipe than another worker gains.
const MIN_SHARE: usize = 32;
const COMMAND_PATIENCE: Duration = Duration::from_secs(300);

type Job = Box<dyn FnOnce(&mut Supervisor) + Send>;

pub(crate) struct Pool {
    shared: Sender<Job>,
    /// Its jobs go before those of `shared`, so that waiting for one does not empty that queue.
    urgent: Sender<Job>,
    own: Vec<Sender<Job>>,
    threads: Vec<JoinHandle<()>>,
    setup: SetupCommands,
    serial: u64,
    pub(in crate::runner) catalog: Arc<Catalog>,
    /// By build.
    pub(in crate::runner) probes: [usize; 3],
}

impl Pool {
    /// Starts the workers with their first command, without waiting for them.
    pub(in crate::runner) fn start(
        program: Arc<dyn Program>,
        workers: usize,
        open: &impl Serialize,
    ) -> Result<Self> {
        let (shared, jobs) = unbounded::<Job>();
        let (urgent, urgent_jobs) = unbounded::<Job>();
        let mut pool = Self {
            shared,
            urgent,
            own: Vec::new(),
            threads: Vec::new(),
            setup: SetupCommands::default(),
            serial: 0,
            catalog: Arc::default(),
            probes: [0; 3],
        };
        for _ in 0..workers {
            let (sender, own) = unbounded::<Job>();
            let (jobs, urgent) = (jobs.clone(), urgent_jobs.clone());
            let mut supervisor = Supervisor::new(program.clone(), pool.setup.clone());
            pool.own.push(sender);
            pool.threads.push(std::thread::spawn(move || {
                while let Ok(job) = select_biased! {
                    recv(own) -> job => job,
                    recv(urgent) -> job => job,
                    recv(jobs) -> job => job,
                } {
                    job(&mut supervisor);
                }
            }));
        }
        pool.start_setting_up(0, open)?;
        Ok(pool)
    }

    /// Keeps the first `kept` setup commands, adds this one, and has every worker run it. Gives the
    /// first worker's answer.
    pub(in crate::runner) fn set_up<T: DeserializeOwned>(
        &mut self,
        kept: usize,
        command: &impl Serialize,
    ) -> Result<T> {
        parse(
            &self
                .start_setting_up(kept, command)?
                .recv()
                .map_err(|_| gone())??,
        )
    }

    fn start_setting_up(
        &mut self,
        kept: usize,
        command: &impl Serialize,
    ) -> Result<Receiver<Result<Vec<u8>>>> {
        self.serial += 1;
        let mut setup = self.setup.lock();
        setup.truncate(kept);
        setup.push((self.serial, encode(command)?.into()));
        let answers = self
            .own
            .iter()
            .map(|queue| enqueue(queue, |supervisor| supervisor.set_up().map(<[u8]>::to_vec)));
        answers
            .collect::<Vec<_>>()
            .into_iter()
            .next()
            .ok_or_else(gone)
    }

    /// Asks the first worker.
    pub fn ask<T: DeserializeOwned>(&self, command: &impl Serialize) -> Result<T> {
        Ok(self.ask_within(command, COMMAND_PATIENCE)??)
    }

    /// Asks for something that runs tests, and so may lose the worker.
    pub fn ask_within<T: DeserializeOwned>(
        &self,
        command: &impl Serialize,
        patience: Duration,
    ) -> Result<std::result::Result<T, Loss>> {
        let request = encode(command)?;
        match enqueue(&self.own[0], move |supervisor| {
            supervisor.call(&request, patience)
        })
        .recv()
        .map_err(|_| gone())??
        {
            Ok(answer) => parse(&answer).map(Ok),
            Err(loss) => Ok(Err(loss)),
        }
    }

    /// Gives the first worker something to do in the background. A fault will show later.
    pub fn tell(&self, command: &impl Serialize) -> Result<()> {
        let request = encode(command)?;
        enqueue(&self.own[0], move |supervisor| {
            supervisor.call(&request, COMMAND_PATIENCE)
        });
        Ok(())
    }

    /// Runs one test of any catalog on the first worker. None if that took the worker down.
    pub(in crate::runner) fn observe(
        &self,
        catalog: &Catalog,
        test: &Test,
        steps: u32,
    ) -> Result<Option<Trace>> {
        let mode = Mode::observing(steps);
        let request = wire::encode(catalog, &mode, wire::Pace::UNTIMED, &[test.clone().into()]);
        let answer = enqueue(&self.own[0], move |supervisor| {
            supervisor.call(&request, TEST_PATIENCE)
        });
        match answer.recv().map_err(|_| gone())?? {
            Ok(answer) => wire::decode(&mut Reader(&answer), self.probes[0], &mode)
                .map(Some)
                .ok_or_else(|| Error::Failed("a worker's answer was cut short".into())),
            Err(_) => Ok(None),
        }
    }
}

impl Runner for Pool {
    fn submit(
        &self,
        mode: Mode,
        executions: &[Execution],
        purpose: Purpose,
        beside: usize,
    ) -> Pending {
        // Static state is kept within one worker, so such a batch cannot be shared.
        let workers = if mode.keep_statics {
            1
        } else {
            self.own.len().div_ceil(beside.div_ceil(2).max(1))
        };
        let share = executions.len().div_ceil(workers).max(MIN_SHARE);
        let batch = Arc::new(Batch {
            catalog: self.catalog.clone(),
            probes: self.probes[mode.build as usize],
            mode,
            purpose,
        });
        let queue = match beside {
            0 => &self.urgent,
            _ => &self.shared,
        };
        let shares = executions.chunks(share).map(|share| {
            let (batch, share) = (batch.clone(), share.to_vec());
            enqueue(queue, move |supervisor| supervisor.run(&batch, &share))
        });
        let shares: Vec<_> = shares.collect();
        Pending::new(move || {
            let mut traces = Vec::new();
            for (number, answer) in shares.into_iter().enumerate() {
                let mut more = answer.recv().map_err(|_| gone())??;
                // What follows a share that was cut short is of no use.
                if traces.len() == number * share {
                    traces.append(&mut more);
                }
            }
            Ok(traces)
        })
    }
}

impl Drop for Pool {
    /// Waits for the threads, which end their workers and remove their scratch folders.
    fn drop(&mut self) {
        self.own.clear();
        self.threads
            .drain(..)
            .for_each(|thread| drop(thread.join()));
    }
}

fn enqueue<T: Send + 'static>(
    queue: &Sender<Job>,
    job: impl FnOnce(&mut Supervisor) -> T + Send + 'static,
) -> Receiver<T> {
    let (sender, receiver) = bounded(1);
    // If either end has gone, whoever waits on the receiver finds out.
    drop(queue.send(Box::new(move |supervisor| {
        drop(sender.send(job(supervisor)))
    })));
    receiver
}

fn encode(command: &impl Serialize) -> Result<Vec<u8>> {
    let mut bytes = vec![wire::COMMAND];
    let unencodable = |error| Error::Usage(format!("a path cannot be given to a worker: {error}"));
    serde_json::to_writer(&mut bytes, command).map_err(unencodable)?;
    Ok(bytes)
}

fn parse<T: DeserializeOwned>(answer: &[u8]) -> Result<T> {
    serde_json::from_slice(answer)
        .map_err(|error| Error::Failed(format!("a worker's answer is unreadable: {error}")))
}

fn gone() -> Error {
    Error::Failed("a worker's thread ended unexpectedly".into())
}
