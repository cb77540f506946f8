//! The stages, on a backend that has no JVM.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::atomic::AtomicBool;

use super::stages::Stages;
use crate::check::Checker;
use crate::generate::Progress;
use crate::generate::backend::{Backend, CompiledSubject};
use crate::generate::model::CompiledMutant;
use crate::generate::state::{ClassState, RunContext};
use crate::merge::ModelSuite;
use crate::plan::NewBuild;
use crate::render::{Draft, Style};
use crate::report::{ClassCoverage, ClassReport, SearchInputs, SeedOrigin};
use crate::runner::Runner;
use crate::search::fixture::{self, MUTANT};
use crate::search::{Budget, Problem, Search, Settings};
use crate::subject::Subject;
use crate::subject::code::Code;
use crate::suite::Scenario;
use crate::{Result, llm};

struct Fake;

/// Implements methods that a search with no model and no second build must not call.
macro_rules! never_called {
    ($(fn $name:ident($($parameters:tt)*) -> $result:ty;)*) => {
        $(fn $name($($parameters)*) -> $result { unreachable!() })*
    };
}

impl Backend for Fake {
    fn load(&mut self, _: &Subject) -> Result<Problem> {
        Ok(fixture::problem())
    }

    fn load_mutants(&mut self, _: &Subject) -> Result<Code> {
        Ok(std::sync::Arc::into_inner(fixture::mutants()).unwrap())
    }

    fn runner(&self) -> Result<&dyn Runner> {
        Ok(fixture::RUNNER)
    }

    fn load_second_runner(&mut self, _: &Subject, _: &Problem) -> Result<()> {
        Ok(())
    }

    fn second_runner(&self) -> Result<&dyn Runner> {
        self.runner()
    }

    fn draft(
        &self,
        subject: Subject,
        problem: Problem,
        scenarios: Vec<Scenario>,
        style: &Style,
    ) -> Result<Draft> {
        Ok(Draft::new(
            subject,
            problem,
            scenarios,
            style.clone(),
            Vec::new(),
        ))
    }

    never_called! {
        fn load_for_check(&mut self, _: &Subject) -> Result<Code>;
        fn checker(&self) -> Result<&dyn Checker>;
        fn coverage(&self, _: &Subject, _: &BTreeSet<usize>) -> Result<Vec<ClassCoverage>>;
        fn recorded_probes(&self, _: &Subject, _: &[PathBuf]) -> Result<BTreeSet<usize>>;
        fn world_digest(&self) -> u64;
        fn load_other_build(&mut self, _: &Subject, _: &[PathBuf]) -> Result<Code>;
        fn load_new_build(&mut self, _: &Subject, _: &NewBuild) -> Result<Code>;
        fn rebase(&self, _: &Problem, _: Code, _: &Subject) -> Result<Problem>;
        fn new_build_checker(&self, _: &NewBuild) -> Result<Box<dyn Checker>>;
        fn introduce_to_model(&mut self, _: &ClassState, _: &Style) -> llm::Context;
        fn read_reply(&mut self, _: RunContext, _: &mut ClassState, _: SeedOrigin, _: &str, _: &str)
            -> Result<Vec<String>>;
        fn model_suites(&mut self, _: &mut ClassState, _: &[CompiledMutant], _: BTreeSet<usize>)
            -> Result<Vec<ModelSuite>>;
        fn compile_subject(&self, _: &Subject, _: &str)
            -> Result<std::result::Result<CompiledSubject, String>>;
    }
}

impl Progress for Fake {
    fn phase(&self, _: &str, _: &str) {}
    fn searching(&self, _: &Search, _: Budget) {}
    fn finished(&self, _: &ClassReport) {}
}

#[test]
fn the_stages_take_a_subject_to_a_draft_that_covers_it_and_kills_its_mutant() {
    let stages = Stages {
        context: RunContext {
            settings: &Settings::default(),
            seed: 1,
            bug_tests: Default::default(),
            interrupted: &AtomicBool::new(false),
            progress: &Fake,
            seed_values: &Default::default(),
        },
        budget: Budget::Evaluations(20_000),
        inputs: &SearchInputs::default(),
        style: &Style::default(),
        is_named: true,
    };
    let subject = Subject::new("shop.Gate", &Default::default());

    let drafted = stages.run(&mut Fake, None, subject, &mut ClassReport::default());

    let draft = drafted.unwrap().draft;
    let kills: Vec<_> = draft.scenarios().flat_map(|it| &it.kills).collect();
    assert!(matches!(kills[..], [(MUTANT, _)]));
    let source = draft.source().text;
    assert!(
        source.contains("assertEquals(1, Gate.open(471100));"),
        "{source}"
    );
    assert!(source.contains("assertEquals(0, Gate.open("), "{source}");
}
