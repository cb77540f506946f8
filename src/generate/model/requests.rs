//! Asks a model for tests, reads its replies as seeds, and has it repair what does not compile.

use super::conversation::Conversation;

use crate::Result;
use crate::generate::backend::Backend;

use crate::generate::state::{ClassState, RunContext};
use crate::llm::{Context, Message, Model, Prompts, Purpose, Style, Variables, reply};

use crate::render::Framework;
use crate::report::SeedOrigin;

pub(super) struct TestRequests<'a, 'm> {
    context: RunContext<'a>,
    pub conversation: Conversation<'a, 'm>,
    /// What the model can be told about the subject.
    pub facts: Context,
    pub framework: Framework,
}

impl<'a, 'm> TestRequests<'a, 'm> {
    pub fn new(
        context: RunContext<'a>,
        model: &'a mut Model<'m>,
        facts: Context,
        framework: Framework,
    ) -> Self {
        Self {
            context,
            conversation: Conversation::new(model),
            facts,
            framework,
        }
    }

    pub fn ask_for_seeds(
        &mut self,
        backend: &mut dyn Backend,
        class: &mut ClassState,
    ) -> Result<()> {
        let settings = self.conversation.settings();
        if settings.style == Style::Complete {
            for statement in self.complete_calls(settings.seed_requests)? {
                backend.read_reply(self.context, class, SeedOrigin::Model, "", &statement)?;
            }
            return Ok(());
        }
        let groups = self
            .facts
            .method_groups(settings.context_tokens, &class.problem);
        for methods in groups.iter().take(settings.seed_requests) {
            let variables = |facts: &Context, tokens| facts.about(methods, tokens, false);
            self.ask_for_tests(backend, class, Purpose::Seed, &variables)?;
        }
        Ok(())
    }

    /// Has a small model finish calls that we have started, and gives them as statements.
    fn complete_calls(&mut self, count: usize) -> Result<Vec<String>> {
        let mut statements = Vec::new();
        for start in self.facts.call_starts().iter().cycle().take(count) {
            let answer = self.conversation.ask(Purpose::Seed, |prompts, tokens| {
                let mut variables =
                    self.facts
                        .about(std::slice::from_ref(&start.method), tokens, false);
                variables.insert("call", start.call.clone());
                Ok(vec![
                    Message::new("user", prompts.render("complete", &variables)?),
                    Message::new("assistant", start.call.clone()),
                ])
            })?;
            statements.extend(answer.map(|it| reply::completed(start, &it)));
        }
        Ok(statements)
    }

    /// Asks, then feeds the compiler's errors back until there are none or the rounds are over.
    /// `variables` fills the purpose's template within a limit in tokens.
    pub fn ask_for_tests(
        &mut self,
        backend: &mut dyn Backend,
        class: &mut ClassState,
        purpose: Purpose,
        variables: &dyn Fn(&Context, usize) -> Variables,
    ) -> Result<()> {
        let (template, mut origin) = match purpose {
            Purpose::Stall => ("stall", SeedOrigin::Stall),
            Purpose::Survivors => ("survivors", SeedOrigin::Survivors),
            _ => ("seed", SeedOrigin::Model),
        };
        let question =
            |prompts: &Prompts, tokens| prompts.dialogue(template, &variables(&self.facts, tokens));
        let mut answer = self.conversation.ask(purpose, question)?;
        for round in 0.. {
            let Some(text) = answer else { break };
            let code = reply::code(&text);

            let errors = backend.read_reply(self.context, class, origin, &text, &code)?;
            if errors.is_empty() || round >= self.conversation.settings().repair_rounds {
                break;
            }
            origin = SeedOrigin::Repair;
            answer = self.conversation.ask(Purpose::Repair, |prompts, tokens| {
                let mut variables = variables(&self.facts, tokens);
                variables.insert("errors", Context::question(&errors, 2 * tokens));
                let mut messages = prompts.dialogue(template, &variables)?;
                messages.push(Message::new("assistant", code.clone()));
                messages.push(Message::new("user", prompts.render("repair", &variables)?));
                Ok(messages)
            })?;
        }
        Ok(())
    }
}
