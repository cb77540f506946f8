//! Takes the jobs of a run in turn, and shares the classes of each among threads. Each thread has
//! workers of its own.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use parking_lot::Mutex;

use super::Progress;
use super::backend::{self, Backend};
use super::class::Generator;
use super::earlier::orphans;
use super::output::together;
use super::schedule::{Schedule, thread_count};
use super::state::RunContext;
use super::store::Store;
use crate::llm::{Model, Usage};
use crate::plan::{Job, Task};
use crate::report::{ClassReport, Note, Report};
use crate::runner::Cutoff;
use crate::source::STACK_BYTES;
use crate::{Error, Result};

pub(crate) struct Run<'a> {
    /// Where finished classes are saved.
    pub store: PathBuf,
    pub deadline: Option<Instant>,
    pub interrupted: &'a AtomicBool,
    /// Makes the progress display of one thread.
    pub progress: &'a (dyn Fn() -> Box<dyn Progress> + Sync),
}

/// What the threads of one job share.
struct Queue<'a> {
    job: &'a Job,
    store: &'a Store,
    schedule: &'a Schedule,
    /// Tasks are taken from the end.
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
            let idle = backend::for_job(&job, 1)?;
            let store = Store::open(&self.store, &job, idle.world_digest());
            let queue = Queue {
                job: &job,
                store: &store,
                schedule: &schedule,
                waiting: Mutex::default(),
                finished: Mutex::default(),
                usage: &usage,
            };
            let mut backend = self.work_through(&queue)?.unwrap_or(idle);
            let mut classes = std::mem::take(&mut *queue.finished.lock());
            classes.sort_by_cached_key(|report| {
                job.tasks
                    .iter()
                    .position(|task| task.choice.class == report.class)
            });
            if job.new_build.is_none()
                && (job.tasks.len() == 1 || !self.interrupted.load(Ordering::Relaxed))
            {
                match together::check(
                    &job,
                    &store,
                    &mut *backend,
                    &mut classes,
                    &*(self.progress)(),
                ) {
                    Ok(coverage) => report.add_coverage(coverage, &job.module.name, job.choices()),
                    Err(Error::Failed(why)) => report
                        .errors
                        .push(format!("the suites could not be run together: {why}")),
                    Err(usage) => return Err(usage),
                }
            }
            classes.extend(orphans::find(&job, &*backend)?);
            report.add_classes(classes, &job.module.name);
        }
        Ok(())
    }

    /// Gives back the backend of one of the threads, as its compiler is warm.
    fn work_through<'q>(&self, queue: &Queue<'q>) -> Result<Option<Box<dyn Backend + 'q>>> {
        let (job, mut waiting) = (queue.job, self.pass_over_saved(queue));
        // Under a deadline, the time that small classes leave goes to the large. Otherwise the large
        // go first, so that the threads end together. A model's allowance goes by the order given.
        waiting.reverse();
        match self.deadline {
            _ if job.llm.is_some() => {}
            Some(_) => waiting.sort_by_key(|it| std::cmp::Reverse(it.choice.weight)),
            None => waiting.sort_by_key(|it| it.choice.weight),
        }
        let count = thread_count(job.workers, waiting.len(), job.llm.is_some());
        *queue.waiting.lock() = waiting;
        let crashed = |_| Err(Error::Failed("a thread ended unexpectedly".into()));
        let workers: Vec<_> = std::thread::scope(|scope| {
            let spawn = |number| {
                scope.spawn(move || self.thread(queue, (job.workers + number) / count, count))
            };
            let threads: Vec<_> = (0..count).map(spawn).collect();
            threads
                .into_iter()
                .map(|it| it.join().unwrap_or_else(crashed))
                .collect()
        });
        let workers: Vec<_> = workers.into_iter().collect::<Result<_>>()?;
        Ok(workers.into_iter().next())
    }

    /// Finishes the classes whose saved results still hold, and gives the other tasks.
    fn pass_over_saved<'q>(&self, queue: &Queue<'q>) -> Vec<&'q Task> {
        let (progress, mut waiting) = ((self.progress)(), Vec::new());
        for task in &queue.job.tasks {
            match queue.store.finished(task) {
                Some(report) => {
                    queue.schedule.forget(task.choice.weight);
                    progress.finished(&report);
                    queue.finished.lock().push(report);
                }
                None => waiting.push(task),
            }
        }
        waiting
    }

    fn thread<'q>(
        &self,
        queue: &Queue<'q>,
        workers: usize,
        threads: usize,
    ) -> Result<Box<dyn Backend + 'q>> {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(workers)
            .stack_size(STACK_BYTES)
            .build();
        let pool = pool.map_err(|error| Error::Failed(format!("cannot start threads: {error}")))?;
        let result = pool.install(|| self.take_tasks(queue, workers, threads));
        // What stops one thread, such as a wrong option for the JVM, would stop them all.
        if result.is_err() {
            queue.waiting.lock().clear();
        }
        result
    }

    fn take_tasks<'q>(
        &self,
        queue: &Queue<'q>,
        workers: usize,
        threads: usize,
    ) -> Result<Box<dyn Backend + 'q>> {
        let (job, progress) = (queue.job, (self.progress)());
        let mut backend = backend::for_job(job, workers)?;
        let cores = std::thread::available_parallelism();
        backend.warm_up(cores.is_ok_and(|cores| cores.get() > job.workers))?;
        let mut generator = Generator {
            job,
            context: RunContext {
                settings: &job.search,
                seed: job.seed,
                bug_tests: job.bug_tests,
                seed_values: &job.seeds.values,
                interrupted: self.interrupted,
                progress: &*progress,
            },
            backend: &mut *backend,
            model: job.llm.as_ref().map(|it| Model::new(it, self.interrupted)),
            store: queue.store,
        };
        if let Some(model) = &mut generator.model {
            model.earlier = *queue.usage.lock();
        }

        let next = || queue.waiting.lock().pop();
        while let Some(task) = next() {
            let is_stopped = job.tasks.len() > 1 && self.interrupted.load(Ordering::Relaxed);
            let (started, weight) = (Instant::now(), task.choice.weight);
            let budget = queue.schedule.grant(weight, task.budget, threads);
            generator
                .backend
                .set_cutoff(queue.schedule.cutoff(task.budget));
            let report = match budget.filter(|_| !is_stopped) {
                Some(budget) => Some(generator.generate(task, budget)?),
                None => None,
            };
            generator.backend.set_cutoff(None);
            let is_in_time = |it: &ClassReport| it.error.as_deref() != Some(Cutoff::PASSED);
            let report = report.filter(is_in_time).unwrap_or_else(|| ClassReport {
                note: Some(Note::Postponed),
                ..ClassReport::of(&task.choice)
            });
            queue.schedule.record(weight, started.elapsed(), &report);
            progress.finished(&report);
            queue.finished.lock().push(report);
        }
        if let Some(model) = &generator.model {
            *queue.usage.lock() = model.earlier;
        }
        backend.end_search();
        Ok(backend)
    }
}
