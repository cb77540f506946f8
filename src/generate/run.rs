//! Takes a run's modules in turn, and shares the classes of each among lanes of workers.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use parking_lot::Mutex;

use super::Role;
use super::schedule::{Schedule, lanes};
use super::store::Store;
use super::{Job, Progress, Task, Workshop, orphans, together};
use crate::llm::{Model, Usage};
use crate::report::{ClassReport, Note, Report};
use crate::runner::{Command, Pool};
use crate::seeding::java::STACK_BYTES;
use crate::source::Language;
use crate::{Error, Result};

pub(crate) struct Run<'a> {
    /// Where finished classes are saved.
    pub store: PathBuf,
    pub deadline: Option<Instant>,
    pub interrupted: &'a AtomicBool,
    /// Gives each lane a watcher of its own.
    pub progress: &'a (dyn Fn() -> Box<dyn Progress> + Sync),
}

/// What the lanes of one job share.
struct Queue<'a> {
    job: &'a Job,
    store: &'a Store,
    schedule: &'a Schedule,
    /// The next is the last.
    waiting: Mutex<Vec<&'a Task>>,
    finished: Mutex<Vec<ClassReport>>,
    /// What the model has cost so far.
    usage: &'a Mutex<Usage>,
}

impl Run<'_> {
    /// Adds what the jobs give to a report.
    pub fn carry_out(&self, jobs: Vec<Job>, report: &mut Report) -> Result<()> {
        let weights = jobs
            .iter()
            .flat_map(|it| &it.tasks)
            .map(|it| it.choice.weight);
        let (schedule, usage) = (Schedule::new(self.deadline, weights), Mutex::default());
        for mut job in jobs {
            job.build_index()?;
            let store = Store::open(&self.store, &job);
            let mut queue = Queue {
                job: &job,
                store: &store,
                schedule: &schedule,
                waiting: Mutex::default(),
                finished: Mutex::default(),
                usage: &usage,
            };
            let checker = self.work_through(&mut queue)?;
            let mut classes = std::mem::take(&mut *queue.finished.lock());
            classes.sort_by_cached_key(|it| {
                job.tasks
                    .iter()
                    .position(|order| order.choice.class == it.class)
            });
            if job.new_build.is_none()
                && (job.tasks.len() == 1 || !self.interrupted.load(Ordering::Relaxed))
            {
                match together::check(&job, &store, checker, &mut classes, &*(self.progress)()) {
                    Ok(coverage) => report.add_coverage(coverage, &job.site.name, job.choices()),
                    Err(Error::Failed(why)) => report
                        .errors
                        .push(format!("the suites could not be run together: {why}")),
                    Err(usage) => return Err(usage),
                }
            }
            classes.extend(orphans::find(&job)?);
            report.add_classes(classes, &job.site.name);
        }
        Ok(())
    }

    /// Gives back a JVM whose compiler is warm, if one was started.
    fn work_through(&self, queue: &mut Queue) -> Result<Option<Pool>> {
        let (job, progress) = (queue.job, (self.progress)());
        let mut waiting = Vec::new();
        for order in &job.tasks {
            match queue.store.finished(order) {
                Some(report) => {
                    queue.schedule.forget(order.choice.weight);
                    progress.finished(&report);
                    queue.finished.lock().push(report);
                }
                None => waiting.push(order),
            }
        }
        // Under a deadline, the time that small classes leave goes to the large. Otherwise the
        // large go first, so that the lanes end together. A model's allowance goes by the order given.
        drop(progress);
        waiting.reverse();
        match self.deadline {
            _ if job.llm.is_some() => {}
            Some(_) => waiting.sort_by_key(|it| std::cmp::Reverse(it.choice.weight)),
            None => waiting.sort_by_key(|it| it.choice.weight),
        }
        let count = lanes(job.jobs, waiting.len(), job.llm.is_some());
        *queue.waiting.lock() = waiting;
        let queue = &*queue;
        let checkers: Vec<_> = std::thread::scope(|scope| {
            let spawn = |lane: usize| {
                scope.spawn(move || self.lane(queue, (job.jobs + lane) / count, count))
            };
            let threads: Vec<_> = (0..count).map(spawn).collect();
            threads
                .into_iter()
                .map(|it| {
                    it.join().unwrap_or_else(|_| {
                        Err(Error::Failed("a lane's thread ended unexpectedly".into()))
                    })
                })
                .collect()
        });
        Ok(checkers
            .into_iter()
            .collect::<Result<Vec<_>>>()?
            .into_iter()
            .flatten()
            .next())
    }

    fn lane(&self, queue: &Queue, workers: usize, lanes: usize) -> Result<Option<Pool>> {
        let threads = rayon::ThreadPoolBuilder::new()
            .num_threads(workers)
            .stack_size(STACK_BYTES)
            .build();
        let threads =
            threads.map_err(|error| Error::Failed(format!("cannot start threads: {error}")))?;
        let result = threads.install(|| self.take_orders(queue, workers, lanes));
        // What stops one lane, such as a wrong option for the JVM, would stop them all.
        queue.waiting.lock().retain(|_| result.is_ok());
        result
    }

    fn take_orders(&self, queue: &Queue, workers: usize, lanes: usize) -> Result<Option<Pool>> {
        let (job, progress) = (queue.job, (self.progress)());
        let mut workshop = Workshop {
            searchers: Pool::start(&Role::Search.launch_for(job)?, workers)?,
            checker: None,
            model: job.llm.as_ref().map(|it| Model::new(it, self.interrupted)),
            style: job.site.style.clone(),
            interrupted: self.interrupted,
            progress: &*progress,
            job,
        };
        workshop
            .model
            .iter_mut()
            .for_each(|it| it.earlier = *queue.usage.lock());
        // Where the search leaves a core idle, the compiler warms up on it.
        if std::thread::available_parallelism().is_ok_and(|cores| cores.get() > job.jobs) {
            workshop.checker()?.tell(&Command::WarmUp)?;
        }
        let next = || queue.waiting.lock().pop();
        while let Some(order) = next() {
            let is_stopped = job.tasks.len() > 1 && self.interrupted.load(Ordering::Relaxed);
            let (started, weight) = (Instant::now(), order.choice.weight);
            let report = match queue
                .schedule
                .grant(weight, order.budget, lanes)
                .filter(|_| !is_stopped)
            {
                Some(budget) => workshop.fulfil(order, budget, queue.store)?,
                None => ClassReport {
                    note: Some(Note::Postponed),
                    ..ClassReport::of(&order.choice)
                },
            };
            queue.schedule.settle(weight, started.elapsed(), &report);
            progress.finished(&report);
            queue.finished.lock().push(report);
        }
        workshop
            .model
            .iter()
            .for_each(|it| *queue.usage.lock() = it.earlier);
        Ok(workshop.checker)
    }
}

/// Starts a worker as a job would, to see whether the JDK, its options and the sandbox work.
pub(crate) fn check_environment(job: &Job) -> Result<()> {
    Pool::start(&Role::Search.launch_for(job)?, 1)?
        .ask::<serde_json::Value>(&Command::Describe {
            language: Language::Java,
            class: "java.lang.Object",
            release: 8,
        })
        .map(drop)
}
