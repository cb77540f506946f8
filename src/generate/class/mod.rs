//! Takes one class from its task to its report: reruns its earlier tests, decides whether it needs
//! a search, and has the new suite drafted, checked and written.

mod assertions;
mod gaps;
mod narrowing;
mod reproduction;
mod stages;
#[cfg(test)]
mod tests;

use std::panic::{AssertUnwindSafe, catch_unwind};

use self::stages::Stages;
use super::backend::Backend;
use super::compare::Comparer;
use super::earlier::{EarlierTests, Reuse};
use super::output::{Changes, Items, SuiteWriter};
use super::progress::Stopwatch;
use super::stabiliser::steps_with_assertions;
use super::state::RunContext;
use super::store::{Saved, Store};
use crate::llm::Model;
use crate::plan::{Job, Task, suite_files};
use crate::report::{ClassReport, Note, files};
use crate::search::{Budget, Stop};
use crate::selection::Scope;
use crate::subject::Subject;
use crate::subject::code::Code;
use crate::{Error, Result};

/// Generates the suites of one class after another, on one thread.
pub(super) struct Generator<'a> {
    pub job: &'a Job,
    pub context: RunContext<'a>,
    pub backend: &'a mut dyn Backend,
    pub model: Option<Model<'a>>,
    pub store: &'a Store,
}

impl Generator<'_> {
    /// Only the user's faults end a run. Any other error goes into the class's report.
    pub fn generate(&mut self, task: &Task, budget: Budget) -> Result<ClassReport> {
        let mut report = ClassReport::of(&task.choice);
        self.model.iter_mut().for_each(|it| it.begin(&report.class));
        let outcome = catch_unwind(AssertUnwindSafe(|| self.attempt(task, budget, &mut report)));
        self.record_transcript(&mut report);
        match outcome {
            Ok(Ok(())) => {}
            Ok(Err(Error::Failed(error))) => report.error = Some(error),
            Ok(Err(usage)) => return Err(usage),
            Err(_) => report.error = Some("testsmith has a bug that this class brings out".into()),
        }
        if report.error.is_some() {
            report.forget_unwritten();
        }
        Ok(report)
    }

    fn attempt(&mut self, task: &Task, budget: Budget, report: &mut ClassReport) -> Result<()> {
        let (context, job, choice) = (self.context, self.job, &task.choice);
        job.check_readable(&choice.class)?;
        let subject = job.subject(&choice.class);
        if let Some(new_build) = &job.new_build {
            files::check_replaceable(
                &suite_files::own_path(&job.module, &subject),
                subject.encoding,
            )?;
            let comparer = Comparer {
                job,
                context,
                choice,
                new_build,
                budget,
            };
            return comparer.compare(self.backend, self.model.as_mut(), subject, report);
        }
        let mut earlier = EarlierTests::find(job, &subject)?;
        if let Some(path) = &earlier.in_the_way {
            if choice.is_named {
                return Err(files::left_alone(path));
            }
            report.note = Some(Note::Edited);
            return Ok(());
        }

        let code = self.rerun(&subject, &mut earlier, report)?;
        let reuse = Reuse {
            job,
            task,
            subject: &subject,
            earlier: &earlier,
        };
        let passing = code.as_ref().filter(|_| report.regressions.is_empty());
        let is_only_rerun = choice.scope.as_ref().is_some_and(Scope::is_empty);
        if let Some(code) = passing.filter(|_| is_only_rerun) {
            *report = reuse.unchanged_report(self.backend, code, None)?;
            return Ok(());
        }
        let (saved, request) = (self.store.saved(&subject.name), self.store.request(task));
        let mut changes = Changes::new(&job.output);
        let fingerprint = match passing {
            Some(code) if reuse.is_done(code, budget, saved.as_ref(), request) => {
                *report = reuse.unchanged_report(self.backend, code, saved)?;
                code.fingerprint()
            }
            _ => {
                let (inputs, style) =
                    reuse.inputs(self.backend, code.as_ref(), &report.regressions)?;
                let stages = Stages {
                    context,
                    budget,
                    inputs: &inputs,
                    style: &style,
                    is_named: choice.is_named,
                };
                let mut drafted = stages.run(self.backend, self.model.as_mut(), subject, report)?;
                let steps = steps_with_assertions(context.settings);
                gaps::keep_missing(self.backend, &mut drafted, &earlier, &inputs, steps)?;
                let fingerprint = drafted.draft.problem.code.fingerprint();
                context
                    .progress
                    .phase(&report.class, "compiling and checking");
                let writer = SuiteWriter {
                    job,
                    choice,
                    earlier: &earlier,
                    inputs,
                };
                writer.finish(self.backend, drafted, &mut changes, report)?;
                fingerprint
            }
        };

        self.record_transcript(report);
        report.kept_framework = earlier
            .generated_host()
            .and_then(|host| host.class.framework())
            .filter(|&framework| framework != job.module.style.framework && report.kept_tests > 0);
        // The entry is saved before the files are written. If they never are, its checksums fail.
        if report.stopped_by != Some(Stop::Interrupted) && task.replayed.is_none() {
            let saved = Saved {
                request,
                world: self.store.world,
                digest: choice.digest,
                is_aimed: choice.scope.is_some(),
                files: changes.checksums(earlier.files().map(|it| &it.path)),
                report: &*report,
                fingerprint,
            };
            self.store.write(&report.class, &saved)?;
        }
        changes.apply()
    }

    /// Gives the subject's code, if it has earlier tests. Fails if some of them do.
    fn rerun(
        &mut self,
        subject: &Subject,
        earlier: &mut EarlierTests,
        report: &mut ClassReport,
    ) -> Result<Option<Code>> {
        if earlier.files().next().is_none() {
            return Ok(None);
        }
        self.context
            .progress
            .phase(&subject.name, "rerunning earlier tests");
        let mut stopwatch = Stopwatch::start();
        let code = self.backend.load_for_check(subject)?;
        earlier.rerun(self.backend.checker()?)?;
        report.phase_seconds.rerun = stopwatch.restart();
        report.regressions = earlier.files().flat_map(|it| it.regressions()).collect();
        let mut items = Items::new(&code);
        items.add_kept(earlier, false);
        report.suite = items.finish();
        if !report.regressions.is_empty() {
            let missing =
                self.backend
                    .missing_dependency(subject, &code, earlier, &report.regressions)?;
            earlier.refuse_regressions(missing, self.job.output.accept)?;
        }
        Ok(Some(code))
    }

    /// Moves what was said to the model into the report, unless that has a transcript already.
    fn record_transcript(&mut self, report: &mut ClassReport) {
        if let Some((transcript, usage)) = self.model.as_mut().map(Model::end) {
            let own = report.llm.get_or_insert_default();
            if own.transcript.is_empty() {
                (own.transcript, own.usage) = (transcript, usage);
            }
        }
    }
}
