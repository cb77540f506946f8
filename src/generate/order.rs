//! Decides what one class needs, from the tests that it has and what an earlier run saved.

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};

use serde::Deserialize;

use super::earlier::{Earlier, stem};
use super::itemise::Items;
use super::store::{self, Saved, Store};
use super::writing::Changes;
use super::{Laps, Task, Workshop, coverage};
use crate::merge::Existing;
use crate::render::{Draft, Junit};
use crate::report::{ClassReport, Inputs, Note, files};
use crate::runner::{Command, Pool};
use crate::search::{Budget, Stop};
use crate::selection::Aim;
use crate::subject::Subject;
use crate::subject::code::{Code, Goal};
use crate::{Error, Result};

#[derive(Deserialize)]
struct Recorded {
    probes: BTreeSet<usize>,
    /// Classes that were recorded in another version.
    stale: Vec<String>,
}

impl Workshop<'_> {
    /// Only the user's faults end a run. Anything else is that class's failure.
    pub(super) fn fulfil(
        &mut self,
        order: &Task,
        budget: Budget,
        store: &Store,
    ) -> Result<ClassReport> {
        let mut report = ClassReport::of(&order.choice);
        self.model.iter_mut().for_each(|it| it.begin(&report.class));
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            self.attempt(order, budget, store, &mut report)
        }));
        self.end_talk(&mut report);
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

    fn end_talk(&mut self, report: &mut ClassReport) {
        if let Some((transcript, usage)) = self.model.as_mut().map(|it| it.end()) {
            let own = report.llm.get_or_insert_default();
            if own.transcript.is_empty() {
                (own.transcript, own.usage) = (transcript, usage);
            }
        }
    }

    fn attempt(
        &mut self,
        order: &Task,
        budget: Budget,
        store: &Store,
        report: &mut ClassReport,
    ) -> Result<()> {
        let job = self.job;
        let new_index = job.new_build.as_ref().map(|new| &new.index);
        let mut indexes = [&job.index].into_iter().chain(new_index);
        if let Some(damage) = indexes.find_map(|index| index.damage(&order.choice.class)) {
            return Err(Error::Failed(damage));
        }
        let subject = job.subject(&order.choice.class);
        self.style = job.site.style.clone();
        if let Some(new) = &job.new_build {
            files::check_replaceable(
                &job.site.root(subject.language).join(Draft::path(&subject)),
                subject.encoding,
            )?;
            return self.compare(subject, &order.choice, new, budget, report);
        }
        let mut earlier = Earlier::find(job, &subject)?;
        if let Some(path) = &earlier.edited {
            report.note = (!order.choice.is_named).then_some(Note::Edited);
            return if order.choice.is_named {
                Err(files::left_alone(path))
            } else {
                Ok(())
            };
        }
        let code = self.rerun(&subject, &mut earlier, report)?;
        let mut changes = Changes::new(&job.output);
        let saved = store.saved(&subject.name);
        let passing = code.as_ref().filter(|_| report.regressions.is_empty());
        let is_only_rerun = order.choice.aim.as_ref().is_some_and(Aim::is_empty);
        if let Some(code) = passing.filter(|_| is_only_rerun) {
            *report = self.as_it_stands(order, code, &earlier, None)?;
            return Ok(());
        }
        let is_done =
            |code: &&Code| self.is_done((order, budget), code, &earlier, saved.as_ref(), store);
        let fingerprint = match passing.filter(is_done) {
            Some(code) => {
                *report = self.as_it_stands(order, code, &earlier, saved)?;
                code.fingerprint()
            }
            None => {
                let inputs = self.inputs(order, &subject, code.as_ref(), &mut earlier, report)?;
                let pending = self.draft(subject, budget, &inputs, report)?;
                let fingerprint = pending.draft.problem.code.fingerprint();
                self.finish(pending, order, (&earlier, inputs), &mut changes, report)?;
                fingerprint
            }
        };
        self.end_talk(report);
        let ours = earlier.host.as_ref().filter(|host| host.stamp.is_some());
        report.kept_junit = ours
            .and_then(|host| host.junit())
            .filter(|&junit| junit != job.site.style.junit && report.kept_tests > 0);
        // Saved first: an entry whose files were never written is not believed.
        if report.stopped_by != Some(Stop::Interrupted) && order.replayed.is_none() {
            let saved = Saved {
                request: store.request(order),
                world: store.world,
                digest: order.choice.digest,
                is_aimed: order.choice.aim.is_some(),
                files: changes.checksums(earlier.files().map(|it| &it.path)),
                report: &*report,
                fingerprint,
            };
            store.write(&report.class, &saved)?;
        }
        changes.apply()
    }

    /// Gives the subject's code, if it has earlier tests. Fails if some of them do.
    fn rerun(
        &mut self,
        subject: &Subject,
        earlier: &mut Earlier,
        report: &mut ClassReport,
    ) -> Result<Option<Code>> {
        if earlier.files().next().is_none() {
            return Ok(None);
        }
        self.progress
            .phase(&subject.name, "rerunning earlier tests");
        let mut laps = Laps::start();
        let checker = self.checker()?;
        let code = checker.load(subject, false)?;
        earlier.rerun(subject, checker)?;
        report.phase_seconds.rerun = laps.next();
        report.regressions = earlier.files().flat_map(|it| it.regressions()).collect();
        let mut items = Items::new(&code);
        items.add_kept(earlier, false);
        report.suite = items.finish();
        self.check_regressions(&report.regressions, subject, &code, earlier)?;
        Ok(Some(code))
    }

    /// Whether this code has been searched before, as it would be now.
    fn is_done(
        &self,
        (order, budget): (&Task, Budget),
        code: &Code,
        earlier: &Earlier,
        saved: Option<&Saved>,
        store: &Store,
    ) -> bool {
        let is_sealed = earlier.host.as_ref().is_some_and(|it| {
            it.stamp
                .as_ref()
                .is_some_and(|it| it.subject == Some(code.fingerprint()))
        });
        // A header does not say how long its search was, so a budget is spent on what is missing.
        let is_covered = |goal: &Goal| goal.is_covered(|probe| earlier.probes.contains(&probe));
        let may_gain = !matches!(budget, Budget::Automatic) && !code.goals.iter().all(is_covered);
        !self.job.output.redo
            && !self.switches_junit(earlier)
            && order.replayed.is_none()
            && match saved {
                Some(saved) if saved.request == store.request(order) => {
                    saved.fingerprint == code.fingerprint()
                }
                // The user has asked for another seed, a longer search or the like.
                Some(saved) if !saved.is_aimed => false,
                _ => is_sealed && order.choice.aim.is_none() && !may_gain,
            }
    }

    /// Whether the user has agreed to replace our suite by one for another version of JUnit.
    fn switches_junit(&self, earlier: &Earlier) -> bool {
        let ours = earlier.host.as_ref().filter(|host| host.stamp.is_some());
        self.job.output.switches_junit
            && ours.is_some_and(|host| host.junit() != Some(self.job.site.style.junit))
    }

    /// New tests take the version of JUnit that the class they join is written for.
    fn follow_junit_of(&mut self, host: &Existing) {
        if let Some(junit) = host.junit().filter(|&junit| junit != self.style.junit) {
            self.style.junit = junit;
            self.style.is_before_4_13 = junit == Junit::Four && !host.uses_junits_assert_throws();
        }
    }

    /// Findings and mutants are known by their lines, so are kept only if no line has moved.
    fn as_it_stands(
        &self,
        order: &Task,
        code: &Code,
        earlier: &Earlier,
        saved: Option<Saved>,
    ) -> Result<ClassReport> {
        if let Some(saved) = saved.filter(|it| it.digest == order.choice.digest && !it.is_aimed) {
            return Ok(store::unchanged(saved.report));
        }
        let mut items = Items::new(code);
        items.add_kept(earlier, false);
        let host = earlier.host.as_ref();
        let mut report = ClassReport {
            note: Some(Note::Unchanged),
            file: host.map(|it| it.path.clone()),
            tests: earlier.kept(),
            kept_tests: earlier.kept(),
            suite: items.finish(),
            calls: self.calls(&self.job.subject(&order.choice.class), code)?,
            inputs: Some(Inputs {
                kept: host
                    .filter(|it| it.stamp.is_some())
                    .map(|it| it.class.text.clone()),
                covered: earlier.probes.clone(),
                ..Inputs::default()
            }),
            ..ClassReport::of(&order.choice)
        };
        coverage::describe(
            code,
            &earlier.probes,
            &earlier.probes,
            Vec::new(),
            &mut report,
        );
        Ok(report)
    }

    /// What is left to search for. Also settles which class the new tests join, and in what style.
    fn inputs(
        &mut self,
        order: &Task,
        subject: &Subject,
        code: Option<&Code>,
        earlier: &mut Earlier,
        report: &ClassReport,
    ) -> Result<Inputs> {
        let persons = earlier.host.as_ref().filter(|it| it.stamp.is_none());
        if let Some(replayed) = order.replayed.as_ref().filter(|_| persons.is_none()) {
            earlier.model_files = replayed.model_files;
            let name = stem(&Draft::path(subject));
            let kept = replayed
                .kept
                .as_ref()
                .and_then(|text| Existing::new(subject, &name, text));
            kept.iter().for_each(|host| self.follow_junit_of(host));
            return Ok(replayed.clone());
        }
        let ours = earlier.host.as_ref().filter(|it| it.stamp.is_some());
        let is_replaced =
            self.switches_junit(earlier) || ours.is_some_and(|host| host.class.tests().is_empty());
        if let Some(host) = earlier.host.as_ref().filter(|_| !is_replaced) {
            self.follow_junit_of(&host.class);
        }
        let mut inputs = Inputs {
            aim: order
                .choice
                .aim
                .clone()
                .filter(|_| !self.switches_junit(earlier)),
            kept: ours
                .filter(|_| !is_replaced)
                .map(|it| it.class.text.clone()),
            covered: earlier
                .probes
                .iter()
                .copied()
                .filter(|_| !is_replaced)
                .collect(),
            model_files: earlier.model_files,
            renewed: Aim::default(),
        };
        if let Some(files) = &self.job.recorded {
            inputs
                .covered
                .extend(recorded(self.checker()?, &subject.classes, files)?);
        } else if let Some(aim) = inputs.aim.as_ref().filter(|it| it.is_change) {
            let seal = ours.and_then(|it| it.stamp.as_ref()?.subject);
            inputs.renewed = Some(aim.clone())
                .filter(|_| seal.is_none() || seal != code.map(Code::fingerprint))
                .unwrap_or_default();
        }
        // A test is named after the method that it is about, which now needs new ones.
        for method in code.iter().flat_map(|it| &it.methods) {
            let prefix = if method.name == "<init>" {
                "constructor"
            } else {
                &method.name
            };
            if report
                .regressions
                .iter()
                .any(|it| it.test.split('_').next() == prefix.split('_').next())
            {
                inputs.renewed.methods.insert(method.key());
            }
        }
        Ok(inputs)
    }
}

/// The probes of some classes that the project's own tests hit.
pub(super) fn recorded(
    checker: &Pool,
    classes: &[String],
    files: &[std::path::PathBuf],
) -> Result<BTreeSet<usize>> {
    let Recorded { probes, stale } = checker.ask(&Command::Recorded { classes, files })?;
    match stale.first() {
        Some(class) => Err(Error::Failed(format!(
            "the recorded coverage is of another version of {class}\n  run the tests again, or leave out --jacoco-exec"
        ))),
        None => Ok(probes),
    }
}
