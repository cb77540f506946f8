//! The stages that ask a language model, in the order in which a class meets them: for seeds, about
//! branches at which the search stalls, and for mutants. At the end, some of the model's tests are
//! kept as it wrote them.

mod adversary;
mod conversation;
mod mutants;
mod requests;

mod stalls;

use std::collections::BTreeSet;

use self::adversary::Adversary;
pub(super) use self::mutants::CompiledMutant;
use self::requests::TestRequests;
use self::stalls::Stalls;
use super::backend::Backend;
use super::state::{ClassState, RunContext};
use crate::Result;
use crate::llm::Model;
use crate::merge::ModelSuite;
use crate::render::Style;
use crate::search::Checkpoint;
use crate::suite::Scenario;

/// What the model's stages remember of one class.
pub(super) struct ModelStages<'a, 'm> {
    context: RunContext<'a>,
    requests: TestRequests<'a, 'm>,
    stalls: Stalls,
    mutants: Vec<CompiledMutant>,
}

impl<'a, 'm> ModelStages<'a, 'm> {
    pub fn new(
        context: RunContext<'a>,
        model: &'a mut Model<'m>,
        backend: &mut dyn Backend,
        class: &ClassState,
        style: &Style,
    ) -> Self {
        Self {
            context,
            requests: TestRequests::new(
                context,
                model,
                backend.introduce_to_model(class, style),
                style.framework,
            ),
            stalls: Stalls::default(),
            mutants: Vec::new(),
        }
    }

    pub fn ask_for_seeds(
        &mut self,
        backend: &mut dyn Backend,
        class: &mut ClassState,
    ) -> Result<()> {
        self.context
            .progress
            .phase(&class.subject.name, "asking the model");
        self.requests.ask_for_seeds(backend, class)
    }

    /// How many evaluations without a new goal should pause the search, if any should.
    pub fn patience(&self) -> Option<u64> {
        self.stalls.patience(&self.requests.conversation)
    }

    pub fn ask_about_stall(
        &mut self,
        backend: &mut dyn Backend,
        class: &mut ClassState,
        checkpoint: &Checkpoint,
    ) -> Result<()> {
        self.context.progress.phase(
            &class.subject.name,
            "asking the model about missed branches",
        );
        self.stalls
            .ask(&mut self.requests, backend, class, checkpoint)
    }

    /// Runs the adversarial rounds. The tests that the model writes in them join the archive.
    pub fn attack_own_mutants(
        &mut self,
        backend: &mut dyn Backend,
        class: &mut ClassState,
        checkpoint: &mut Checkpoint,
    ) -> Result<()> {
        let adversary = Adversary {
            context: self.context,
            requests: &mut self.requests,
            mutants: &mut self.mutants,
        };
        adversary.run(backend, class, checkpoint)
    }

    /// Adds a scenario for each of the model's mutants that the others let through, if one is known.
    pub fn add_killers(
        &self,
        backend: &mut dyn Backend,
        class: &mut ClassState,
        scenarios: &mut Vec<Scenario>,
    ) -> Result<()> {
        for mutant in &self.mutants {
            mutant.add_killer(backend, class, scenarios, self.context.settings)?;
        }
        Ok(())
    }

    /// The model's tests that are worth keeping as source. `covered` are the goals of the search's tests.
    pub fn into_suites(
        self,
        backend: &mut dyn Backend,
        class: &mut ClassState,
        covered: BTreeSet<usize>,
    ) -> Result<Vec<ModelSuite>> {
        backend.model_suites(class, &self.mutants, covered)
    }
}

/// Keeps a list for a prompt in order and free of repeats.
fn push_new<T: PartialEq>(list: &mut Vec<T>, item: T) {
    if !list.contains(&item) {
        list.push(item);
    }
}
