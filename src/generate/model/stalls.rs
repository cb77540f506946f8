//! Asks a model about the branches that a stalled search has missed.

use std::collections::BTreeSet;

use super::conversation::Conversation;
use super::push_new;
use super::requests::TestRequests;
use crate::generate::backend::Backend;
use crate::generate::state::ClassState;
use crate::goals::explain;
use crate::llm::{Context, Purpose};
use crate::search::Checkpoint;
use crate::subject::code::GoalKind;
use crate::suite::Scenario;
use crate::{Result, render};

/// The most branches in one question, and the most tests that it shows as having come near.
const MAX_BRANCHES: usize = 12;
const MAX_NEAREST_TESTS: usize = 3;

/// The questions so far about one class.
#[derive(Default)]
pub(super) struct Stalls {
    rounds: usize,
    asked_goals: BTreeSet<usize>,
}

impl Stalls {
    /// How many evaluations without a new goal should pause the search, if any should.
    pub fn patience(&self, conversation: &Conversation) -> Option<u64> {
        let settings = conversation.settings();
        let is_due = self.rounds < settings.stall_rounds && conversation.can_ask(Purpose::Stall);
        is_due.then_some(settings.stall_after)
    }

    pub fn ask(
        &mut self,
        requests: &mut TestRequests,
        backend: &mut dyn Backend,
        class: &mut ClassState,
        checkpoint: &Checkpoint,
    ) -> Result<()> {
        let (archive, problem) = (&checkpoint.archive, &class.problem);
        let code = &problem.code;
        let nearest = |goal: usize| {
            let mut edges = code.goals[goal].edges.iter();
            edges.find_map(|&it| archive.frontier.approaches[it].best.as_ref())
        };
        let missed = archive
            .open_goals()
            .filter(|&it| code.goals[it].kind == GoalKind::Branch);
        let goals = self.next_goals(missed.collect(), |it| nearest(it).is_some());
        let (mut methods, mut uncovered, mut nearest_tests) = (Vec::new(), Vec::new(), Vec::new());
        for id in goals {
            let goal = &code.goals[id];
            let method = &code.methods[goal.method].name;
            let source = requests.facts.source.as_ref();
            let line = source
                .and_then(|it| it.line(goal.line as usize))
                .unwrap_or_default();
            let (_, reason) = explain(id, archive, &problem.hints, &checkpoint.guide);
            push_new(&mut methods, method.clone());
            push_new(
                &mut uncovered,
                format!("- {method}, line {}: {line} ({reason})", goal.line),
            );
            if let Some(test) = nearest(id).map(|it| &it.individual.test)
                && test.len() > 0
                && nearest_tests.len() < MAX_NEAREST_TESTS
            {
                let (scenario, framework) =
                    (Scenario::new(test.prefix(test.len())), requests.framework);
                push_new(
                    &mut nearest_tests,
                    render::statements(&scenario, &class.subject, problem, framework),
                );
            }
        }
        requests.conversation.evaluations = checkpoint.counts.evaluations;
        requests.ask_for_tests(backend, class, Purpose::Stall, &|facts, tokens| {
            let mut variables = facts.about(&methods, tokens, true);
            variables.extend([
                ("uncovered", Context::question(&uncovered, tokens)),
                ("closest_tests", Context::question(&nearest_tests, tokens)),
            ]);
            variables
        })
    }

    /// Starts a round. Goals that are new to the model come first, then those that a test came near.
    fn next_goals(
        &mut self,
        mut missed: Vec<usize>,
        is_approached: impl Fn(usize) -> bool,
    ) -> Vec<usize> {
        missed.sort_by_key(|&it| (self.asked_goals.contains(&it), !is_approached(it)));
        missed.truncate(MAX_BRANCHES);
        self.asked_goals.extend(&missed);
        self.rounds += 1;
        missed
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_round_asks_first_about_new_goals_and_among_those_about_approached_ones() {
        let mut stalls = Stalls::default();
        let mut round = || stalls.next_goals((0..14).collect(), |goal| goal == 13);

        let (first, second) = (round(), round());

        assert_eq!(first, [13, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10]);
        assert_eq!(second[..4], [11, 12, 13, 0]);
    }
}
