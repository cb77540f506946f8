//! Takes a draft through the final check, decides which files change, and fills in the report.

mod changes;
pub(super) mod coverage;
mod itemise;
pub(super) mod together;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

pub(super) use self::changes::Changes;
pub(crate) use self::itemise::Items;
use super::backend::Backend;
use super::earlier::{EarlierTests, TestFile};
use super::progress::Stopwatch;
use crate::check::{Checker, TestClass, VerifiedSuite};
use crate::goals::POINTLESS;
use crate::merge::{ExistingClass, Merged, ModelSuite};
use crate::plan::{Job, Merge};
use crate::render::Draft;
use crate::report::summary::counted;
use crate::report::{ClassReport, Mutation, Note, SearchInputs};
use crate::search::Stop;
use crate::selection::ChosenClass;
use crate::subject::code::Code;
use crate::suite::Survival;
use crate::{Error, Result};

/// The tests of a class, before the final check.
pub(super) struct Drafted {
    pub draft: Draft,
    pub model_suites: Vec<ModelSuite>,
    pub reasons: coverage::Reasons,
    pub mutants: Option<MutantResults>,
    /// Whether each test was tried on the mutants that only one other test is known to kill.
    pub are_sole_kills_known: bool,
}

pub(super) struct MutantResults {
    pub code: Arc<Code>,
    /// For each mutant, how near the suite comes to killing it.
    pub survivals: Vec<Survival>,
    /// How many times the search ran a test on a mutant.
    pub runs: u64,
}

/// Joins the new tests of one class with its earlier ones.
pub(super) struct SuiteWriter<'a> {
    pub job: &'a Job,
    pub choice: &'a ChosenClass,
    pub earlier: &'a EarlierTests,
    pub inputs: SearchInputs,
}

impl SuiteWriter<'_> {
    /// Nothing is written until the caller applies `changes`.
    pub fn finish(
        self,
        backend: &dyn Backend,
        mut drafted: Drafted,
        changes: &mut Changes,
        report: &mut ClassReport,
    ) -> Result<()> {
        let earlier = self.earlier;
        let mut stopwatch = Stopwatch::start();
        let host = self.host(&drafted.draft);
        let verified = self.verify(backend.checker()?, &mut drafted, host.as_ref())?;
        report.phase_seconds.verify = stopwatch.restart();

        let Drafted {
            draft,
            model_suites,
            reasons,
            mutants,
            are_sole_kills_known,
        } = drafted;
        let code = &draft.problem.code;
        let is_replaced = host.is_none() && earlier.host.is_some();
        let kept_probes = earlier.probes.iter().filter(|_| !is_replaced);
        let new_probes = verified.iter().flat_map(|it| &it.probes);
        let own_probes: BTreeSet<_> = new_probes.chain(kept_probes).copied().collect();
        let all_probes = &own_probes | &self.inputs.covered;
        coverage::tally(&verified, report);
        coverage::describe(code, &own_probes, &all_probes, reasons, report);
        report.mutation = mutants
            .as_ref()
            .map(|it| Mutation::new(&draft, &it.code, &it.survivals, it.runs));
        report.calls = backend.calls(&draft.subject, code)?;
        report.kept_tests = self.kept_tests(host.as_ref());
        report.note = self.note(code, &all_probes, report)?;
        report.tests += report.kept_tests;
        report.probes = Some(own_probes);

        let handwritten = earlier.handwritten_host();
        let path = handwritten.map_or_else(|| path_of(self.job, &draft), |it| it.path.clone());
        let mut items = Items::new(code);
        items.add_kept(earlier, is_replaced);
        let mutants = mutants.as_ref().map(|it| &*it.code);
        items.add_new(&path, &verified[0], &draft, mutants, are_sole_kills_known);
        let source = match verified[0].tests {
            0 => host.as_ref().map(|host| host.text.as_str()),
            _ => Some(verified[0].source.as_str()),
        };
        self.check_nothing_lost(earlier.host.as_ref(), source.unwrap_or_default())?;
        match (source, &earlier.host) {
            (Some(source), file) => {
                changes.put(&path, file.as_ref(), source, self.fingerprint(code, report))?
            }
            (None, Some(file)) => changes.remove(file)?,
            (None, None) => {}
        }
        report.file = source.is_some().then_some(path);
        for file in earlier.others.iter().filter(|it| it.header.is_some()) {
            changes.keep_passing(file)?;
        }
        for (suite, verified) in model_suites.iter().zip(&verified[1..]) {
            if verified.tests == 0 {
                continue;
            }
            let path = path_of(self.job, suite);
            let file = earlier.others.iter().find(|file| file.path == path);
            self.check_nothing_lost(file, &verified.source)?;
            changes.put(&path, file, &verified.source, None)?;
            items.add_model_tests(&path, verified, &report.seeds);
            report.file.get_or_insert_with(|| path.clone());
            report.llm.get_or_insert_default().files.push(path);
        }
        report.suite = items.finish();
        let inputs = report.inputs.take().or(Some(self.inputs));
        report.inputs = inputs.filter(|it| *it != SearchInputs::default());
        Ok(())
    }

    /// The class that the new tests join: a person's, or what is kept of our earlier suite.
    fn host(&self, draft: &Draft) -> Option<ExistingClass> {
        match self.earlier.handwritten_host() {
            Some(file) => Some(file.class.with_text(&file.original)),
            None => ExistingClass::new(
                &draft.subject,
                &draft.simple_name(),
                self.inputs.kept.as_ref()?,
            ),
        }
    }

    /// Gives the result for the class's own suite, then those for the model's suites.
    fn verify(
        &self,
        checker: &dyn Checker,
        drafted: &mut Drafted,
        host: Option<&ExistingClass>,
    ) -> Result<Vec<VerifiedSuite>> {
        let mut merged;
        let own: &mut dyn TestClass = match host {
            Some(host) => {
                let is_handwritten = self.earlier.handwritten_host().is_some();
                merged = Merged::new(&mut drafted.draft, host, is_handwritten);
                &mut merged
            }
            None => &mut drafted.draft,
        };
        let mut suites = vec![own];
        for (suite, number) in drafted
            .model_suites
            .iter_mut()
            .zip(self.inputs.model_files + 1..)
        {
            suite.number = number;
            suites.push(suite);
        }
        checker.verify(&mut suites)
    }

    fn kept_tests(&self, host: Option<&ExistingClass>) -> usize {
        if self.earlier.handwritten_host().is_some() {
            return self.earlier.kept();
        }
        let others = self.earlier.others.iter().map(|it| &it.class);
        others.chain(host).map(|it| it.tests().len()).sum()
    }

    /// The fingerprint for the suite's header. It says that all of this code has been searched.
    fn fingerprint(&self, code: &Code, report: &ClassReport) -> Option<u32> {
        let is_searched =
            self.inputs.scope.is_none() && report.stopped_by != Some(Stop::Interrupted);
        Some(code.fingerprint()).filter(|&it| is_searched || self.earlier.fingerprint() == Some(it))
    }

    /// A replay of an older run would drop the tests that were added since, which needs `--accept`.
    fn check_nothing_lost(&self, file: Option<&TestFile>, source: &str) -> Result<()> {
        let Some(file) = file.filter(|_| !self.job.output.accept) else {
            return Ok(());
        };
        match file.class.tests_missing_from(source) {
            0 => Ok(()),
            lost => Err(Error::Failed(format!(
                "{} would lose {}, so it is left alone\n  choose another --out, or add --accept",
                file.path.display(),
                counted(lost, "passing test")
            ))),
        }
    }

    /// Why a class got no new test, if it got none. For one that was named, that may be a failure.
    fn note(
        &self,
        code: &Code,
        probes: &BTreeSet<usize>,
        report: &ClassReport,
    ) -> Result<Option<Note>> {
        let runs_a_method = code.goals.iter().chain(&code.spared).any(|goal| {
            !code.methods[goal.method].name.starts_with('<')
                && goal.is_covered(|probe| probes.contains(&probe))
        });
        if let Some(class) = report.missing_classes().first().filter(|_| !runs_a_method) {
            return Err(Error::Failed(format!(
                "its methods need {class}, which the class path lacks\n  add the jar that has it"
            )));
        }
        if report.tests > 0 || (report.kept_tests > 0 && !report.regressions.is_empty()) {
            return Ok(None);
        }
        let could_not_merge = report.dropped_tests > 0 && self.job.output.merge != Merge::Never;
        let has_other_tests = report.kept_tests > 0 || !self.inputs.covered.is_empty();
        let has_no_goal = !self.inputs.is_whole() && code.goals.is_empty();
        if !could_not_merge && (has_other_tests || has_no_goal) {
            return Ok(Some(Note::NothingToAdd));
        }
        if report.dropped_tests == 0
            && report.uncovered.is_empty()
            && report.missed_lines.iter().any(|it| it.kind == POINTLESS)
        {
            return Ok(Some(Note::Pointless));
        }
        if !self.choice.is_named && report.dropped_tests == 0 {
            return Ok(Some(Note::Unreachable));
        }
        let cause = report
            .drop_reasons
            .first()
            .or(report.uncovered.first().map(|it| &it.reason));
        let cause = cause.map_or("it has no code that a test can reach", String::as_str);
        Err(Error::Failed(format!("no test could be written: {cause}")))
    }
}

/// Writes a suite in place of any earlier one, as a comparison does.
pub(super) fn replace_suite(job: &Job, draft: &Draft, verified: &VerifiedSuite) -> Result<PathBuf> {
    let (path, mut changes) = (path_of(job, draft), Changes::new(&job.output));
    let earlier = TestFile::generated(&path, &draft.subject);
    changes.put(&path, earlier.as_ref(), &verified.source, None)?;
    changes.apply().map(|()| path)
}

fn path_of(job: &Job, suite: &dyn TestClass) -> PathBuf {
    job.module.root(suite.subject().language).join(suite.file())
}
