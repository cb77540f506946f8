//! Decides what a class still needs, from the tests that it has and what an earlier run saved.

use super::EarlierTests;
use crate::Result;
use crate::generate::backend::Backend;
use crate::generate::output::{Items, coverage};
use crate::generate::store::{self, Saved};
use crate::merge::ExistingClass;
use crate::paths::stem;
use crate::plan::{Job, Task};
use crate::render::{Draft, Framework, Style};
use crate::report::{ClassReport, Note, Regression, SearchInputs};
use crate::search::Budget;
use crate::subject::Subject;
use crate::subject::code::{Code, Goal};

/// A task, with its class's earlier tests after they have been rerun.
pub(in crate::generate) struct Reuse<'a> {
    pub job: &'a Job,
    pub task: &'a Task,
    pub subject: &'a Subject,
    pub earlier: &'a EarlierTests,
}

impl Reuse<'_> {
    /// Whether this code has been searched before as it would be now. `request` is the digest of
    /// this run's settings.
    pub fn is_done(
        &self,
        code: &Code,
        budget: Budget,
        saved: Option<&Saved>,
        request: u64,
    ) -> bool {
        if self.job.output.redo || self.switches_framework() || self.task.replayed.is_some() {
            return false;
        }
        // What a reviewer has taken out of a suite stays out, for as long as its code is the same.
        if self.earlier.host.as_ref().is_some_and(|it| it.is_reviewed)
            && self.earlier.fingerprint() == Some(code.fingerprint())
            && self
                .task
                .choice
                .scope
                .as_ref()
                .is_none_or(|it| it.is_change)
        {
            return true;
        }
        match saved {
            Some(saved) if saved.request == request => saved.fingerprint == code.fingerprint(),
            // The user has asked for another seed, a longer search or the like.
            Some(saved) if !saved.is_aimed => false,
            _ => {
                // A header does not say how long its search was, so a budget is spent on what is missing.
                let is_covered =
                    |goal: &Goal| goal.is_covered(|it| self.earlier.probes.contains(&it));
                let may_gain =
                    !matches!(budget, Budget::Automatic) && !code.goals.iter().all(is_covered);
                self.earlier.fingerprint() == Some(code.fingerprint())
                    && self.task.choice.scope.is_none()
                    && !may_gain
            }
        }
    }

    /// The report of a class that is not searched. Findings and mutants are known by their lines,
    /// so the saved ones are kept only if no line has moved.
    pub fn unchanged_report(
        &self,
        backend: &dyn Backend,
        code: &Code,
        saved: Option<Saved>,
    ) -> Result<ClassReport> {
        let (choice, earlier) = (&self.task.choice, self.earlier);
        if let Some(saved) = saved.filter(|it| it.digest == choice.digest && !it.is_aimed) {
            return Ok(store::unchanged(saved.report));
        }
        let mut items = Items::new(code);
        items.add_kept(earlier, false);
        let mut report = ClassReport {
            note: Some(Note::Unchanged),
            file: earlier.host.as_ref().map(|it| it.path.clone()),
            tests: earlier.kept(),
            kept_tests: earlier.kept(),
            suite: items.finish(),
            calls: backend.calls(self.subject, code)?,
            inputs: Some(SearchInputs {
                kept: earlier.generated_host().map(|it| it.class.text.clone()),
                covered: earlier.probes.clone(),
                ..SearchInputs::default()
            }),
            ..ClassReport::of(choice)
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

    /// What is left to search for, and the style of the class that the new tests will join.
    pub fn inputs(
        &self,
        backend: &dyn Backend,
        code: Option<&Code>,
        regressions: &[Regression],
    ) -> Result<(SearchInputs, Style)> {
        let (earlier, style) = (self.earlier, &self.job.module.style);
        if let Some(replayed) = &self.task.replayed
            && earlier.handwritten_host().is_none()
        {
            let name = stem(&Draft::path(self.subject));
            let kept = replayed.kept.as_ref();
            let host = kept.and_then(|text| ExistingClass::new(self.subject, &name, text));
            return Ok((replayed.clone(), style_joining(host.as_ref(), style)));
        }
        let is_empty = earlier
            .generated_host()
            .is_some_and(|host| host.class.tests().is_empty());
        let is_replaced = self.switches_framework() || is_empty;
        let mut inputs = SearchInputs {
            scope: self
                .task
                .choice
                .scope
                .clone()
                .filter(|_| !self.switches_framework()),
            model_files: earlier.model_files,
            ..SearchInputs::default()
        };
        if !is_replaced {
            inputs.kept = earlier.generated_host().map(|it| it.class.text.clone());
            inputs.covered = earlier.probes.clone();
        }
        if let Some(files) = &self.job.recorded {
            inputs
                .covered
                .extend(backend.recorded_probes(self.subject, files)?);
        } else if let Some(scope) = inputs.scope.as_ref().filter(|it| it.is_change) {
            let written_for = earlier.fingerprint();
            if written_for.is_none() || written_for != code.map(Code::fingerprint) {
                inputs.renewed = scope.clone();
            }
        }
        for method in code.iter().flat_map(|it| &it.methods) {
            if regressions
                .iter()
                .any(|it| is_named_after(&it.test, &method.name))
            {
                inputs.renewed.methods.insert(method.key());
            }
        }
        let host = earlier.host.as_ref().filter(|_| !is_replaced);
        Ok((inputs, style_joining(host.map(|it| &it.class), style)))
    }

    /// Whether the user has agreed to replace our suite by one for another framework.
    fn switches_framework(&self) -> bool {
        let (host, wanted) = (
            self.earlier.generated_host(),
            self.job.module.style.framework,
        );
        self.job.output.switches_framework
            && host.is_some_and(|it| it.class.framework() != Some(wanted))
    }
}

/// New tests take the framework that the class they join is written for.
fn style_joining(host: Option<&ExistingClass>, usual: &Style) -> Style {
    let mut style = usual.clone();
    if let Some(host) = host
        && let Some(framework) = host.framework().filter(|&it| it != usual.framework)
    {
        style.framework = framework;
        style.has_params &= usual.framework != Framework::TestNg;
        style.is_before_4_13 = framework == Framework::Junit4 && !host.uses_junits_assert_throws();
    }
    style
}

/// A generated test's name starts with the method that it is about.
fn is_named_after(test: &str, method: &str) -> bool {
    if test.starts_with("test_") {
        return format!("{test}_")
            .contains(&format!("_{}_", method.trim_matches('_').to_lowercase()));
    }
    let method = if method == "<init>" {
        "constructor"
    } else {
        method
    };
    test.split('_').next() == method.split('_').next()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failing_test_is_traced_to_the_method_that_its_name_starts_with() {
        assert!(is_named_after("withdraw_zero_throws", "withdraw"));
        assert!(is_named_after("constructor_null_throws", "<init>"));
        assert!(!is_named_after("withdrawAll_empty_returnsZero", "withdraw"));
    }
}
