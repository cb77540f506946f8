//! Takes a draft through the final check, and decides what is written.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::earlier::{Earlier, Found};
use super::itemise::Items;
use super::writing::Changes;
use super::{Laps, Pending, Task, Workshop, coverage};
use crate::check::{Checked, Verified};
use crate::merge::{Existing, Merged};
use crate::render::Draft;
use crate::report::summary::counted;
use crate::report::{ClassReport, Inputs, Mutation, Note};
use crate::search::Stop;
use crate::{Error, Result};

impl Workshop<'_> {
    pub(super) fn finish(
        &mut self,
        mut pending: Pending,
        order: &Task,
        (earlier, inputs): (&Earlier, Inputs),
        changes: &mut Changes,
        report: &mut ClassReport,
    ) -> Result<()> {
        self.progress.phase(&report.class, "compiling and checking");
        let mut laps = Laps::start();
        let persons = earlier.host.as_ref().filter(|it| it.stamp.is_none());
        let subject = pending.draft.subject.clone();
        let host = match persons {
            Some(it) => Some(it.class.with_text(&it.original)),
            None => inputs
                .kept
                .as_ref()
                .and_then(|it| Existing::new(&subject, &pending.draft.simple_name(), it)),
        };
        pending
            .quotations
            .iter_mut()
            .zip(inputs.model_files + 1..)
            .for_each(|(it, number)| it.number = number);
        let verified = self.verify(&mut pending, host.as_ref(), persons.is_some())?;
        report.phase_seconds.verify = laps.next();

        let Pending {
            draft,
            quotations,
            reasons,
            mutants,
            are_sole_kills_known,
        } = pending;
        let is_replaced = host.is_none() && earlier.host.is_some();
        let kept = earlier.probes.iter().filter(|_| !is_replaced);
        let own: BTreeSet<_> = verified
            .iter()
            .flat_map(|it| &it.probes)
            .chain(kept)
            .copied()
            .collect();
        coverage::tally(&verified, report);
        coverage::describe(
            &draft.problem.code,
            &own,
            &(&own | &inputs.covered),
            reasons,
            report,
        );
        report.mutation = mutants
            .as_ref()
            .map(|(code, fates, runs)| Mutation::new(&draft, code, fates, *runs));
        report.calls = self.calls(&subject, &draft.problem.code)?;
        report.kept_tests = if persons.is_some() {
            earlier.kept()
        } else {
            host.iter()
                .chain(earlier.others.iter().map(|it| &it.class))
                .map(|it| it.tests().len())
                .sum()
        };
        report.note = self.note(order, &inputs, (&draft, &(&own | &inputs.covered)), report)?;
        report.tests += report.kept_tests;
        report.probes = Some(own);

        let path = persons.map_or_else(|| self.path_of(&draft), |it| it.path.clone());
        let mut items = Items::new(&draft.problem.code);
        items.add_kept(earlier, is_replaced);
        let mutants = mutants.as_ref().map(|it| &*it.0);
        items.add_new(&path, &verified[0], &draft, mutants, are_sole_kills_known);
        let fingerprint = draft.problem.code.fingerprint();
        let was_sealed = earlier
            .host
            .as_ref()
            .and_then(|it| it.stamp.as_ref()?.subject)
            == Some(fingerprint);
        let is_searched = inputs.aim.is_none() && report.stopped_by != Some(Stop::Interrupted);
        let seal = (was_sealed || is_searched).then_some(fingerprint);
        let source = match verified[0].tests {
            0 => host.as_ref().map(|host| host.text.as_str()),
            _ => Some(verified[0].source.as_str()),
        };
        self.check_nothing_lost(earlier.host.as_ref(), source.unwrap_or_default())?;
        match (source, &earlier.host) {
            (Some(source), found) => changes.put(&path, found.as_ref(), source, seal)?,
            (None, Some(found)) => changes.remove(found)?,
            (None, None) => {}
        }
        report.file = (verified[0].tests > 0 || host.is_some()).then_some(path);
        for found in &earlier.others {
            changes.keep_passing(found)?;
        }
        for (quotation, verified) in quotations
            .iter()
            .zip(&verified[1..])
            .filter(|it| it.1.tests > 0)
        {
            let path = self.path_of(quotation);
            let found = earlier.others.iter().find(|found| found.path == path);
            self.check_nothing_lost(found, &verified.source)?;
            changes.put(&path, found, &verified.source, None)?;
            items.add_quoted(&path, verified, &report.seeds);
            report.file.get_or_insert_with(|| path.clone());
            report.llm.get_or_insert_default().files.push(path);
        }
        report.suite = items.finish();
        report.inputs = Some(inputs).filter(|it| *it != Inputs::default());
        Ok(())
    }

    /// A replay of an older run would drop the tests that were added since, which needs `--accept`.
    fn check_nothing_lost(&self, found: Option<&Found>, source: &str) -> Result<()> {
        let Some(found) = found.filter(|_| !self.job.output.accept) else {
            return Ok(());
        };
        match found.class.tests_missing_from(source) {
            0 => Ok(()),
            lost => Err(Error::Failed(format!(
                "{} would lose {}, so it is left alone\n  choose another --out, or add --accept",
                found.path.display(),
                counted(lost, "passing test")
            ))),
        }
    }

    /// The class's own suite, then those of a model.
    fn verify(
        &mut self,
        pending: &mut Pending,
        host: Option<&Existing>,
        is_persons: bool,
    ) -> Result<Vec<Verified>> {
        let release = pending.draft.subject.release;
        let mut merged;
        let own: &mut dyn Checked = match host {
            Some(host) => {
                merged = Merged::new(&mut pending.draft, host, is_persons);
                &mut merged
            }
            None => &mut pending.draft,
        };
        let mut suites = vec![own];
        suites.extend(
            pending
                .quotations
                .iter_mut()
                .map(|it| it as &mut dyn Checked),
        );
        crate::check::verify(&mut suites, self.checker()?, release)
    }

    /// Why a class got no new test, if it got none. For one that was named, that may be a failure.
    fn note(
        &self,
        order: &Task,
        inputs: &Inputs,
        (draft, hit): (&Draft, &BTreeSet<usize>),
        report: &ClassReport,
    ) -> Result<Option<Note>> {
        let code = &draft.problem.code;
        let runs_a_method = code.goals.iter().chain(&code.spared).any(|goal| {
            !code.methods[goal.method].name.starts_with('<')
                && goal.is_covered(|probe| hit.contains(&probe))
        });
        if let Some(class) = report.missing_classes().first().filter(|_| !runs_a_method) {
            return Err(Error::Failed(format!(
                "its methods need {class}, which the class path lacks\n  add the jar that has it"
            )));
        }
        if report.tests > 0 || (report.kept_tests > 0 && !report.regressions.is_empty()) {
            return Ok(None);
        }
        let is_refused = report.dropped_tests > 0 && self.job.output.merge != super::Merge::Never;
        if !is_refused
            && (report.kept_tests > 0
                || !inputs.covered.is_empty()
                || (!inputs.is_whole() && draft.problem.code.goals.is_empty()))
        {
            return Ok(Some(Note::NothingToAdd));
        }
        if !order.choice.is_named && report.dropped_tests == 0 {
            return Ok(Some(Note::Unreachable));
        }
        let cause = report
            .drop_reasons
            .first()
            .or(report.uncovered.first().map(|it| &it.reason));
        let cause = cause.map_or("it has no code that a test can reach", String::as_str);
        Err(Error::Failed(format!("no test could be written: {cause}")))
    }

    fn path_of(&self, suite: &dyn Checked) -> PathBuf {
        self.job
            .site
            .root(suite.subject().language)
            .join(suite.file())
    }

    /// Replaces a suite as a whole, as a comparison does.
    pub(super) fn write(&self, suite: &dyn Checked, verified: &Verified) -> Result<PathBuf> {
        let (path, mut changes) = (self.path_of(suite), Changes::new(&self.job.output));
        changes.put(
            &path,
            Found::ours(&path, suite.subject()).as_ref(),
            &verified.source,
            None,
        )?;
        changes.apply().map(|()| path)
    }
}
