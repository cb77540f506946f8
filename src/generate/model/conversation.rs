//! Sends the questions about one class to a model, and shortens those that are too long for it.

use crate::Result;
use crate::llm::{Answer, Message, Model, Prompts, Purpose, Settings, Style};

/// How often a prompt is halved before the question is given up.
const MAX_HALVINGS: usize = 4;
/// The longest reply of a model that only completes a call.
const COMPLETION_TOKENS: usize = 48;

pub(super) struct Conversation<'a, 'm> {
    model: &'a mut Model<'m>,
    /// The tokens that a prompt may take.
    tokens: usize,
    /// The search's count of evaluations. A replay checks that each answer enters at the same count.
    pub evaluations: u64,
}

impl<'a, 'm> Conversation<'a, 'm> {
    pub fn new(model: &'a mut Model<'m>) -> Self {
        Self {
            tokens: model.setup.settings.context_tokens,
            evaluations: 0,
            model,
        }
    }

    pub fn settings(&self) -> &'m Settings {
        &self.model.setup.settings
    }

    /// Whether the model writes whole tests, and would answer a question with this purpose.
    pub fn can_ask(&self, purpose: Purpose) -> bool {
        self.settings().style == Style::Tests && self.model.is_ready_for(purpose)
    }

    /// Gives the reply, if there is one. `prompt` makes the messages for a limit in tokens.
    pub fn ask(
        &mut self,
        purpose: Purpose,
        prompt: impl Fn(&Prompts, usize) -> Result<Vec<Message>>,
    ) -> Result<Option<String>> {
        for _ in 0..=MAX_HALVINGS {
            let messages = prompt(&self.model.setup.prompts, self.tokens)?;
            let reply_tokens = self.reply_tokens();
            match self
                .model
                .ask(purpose, self.evaluations, messages, reply_tokens)
            {
                Some(Answer::Reply(text)) => return Ok(Some(text)),
                Some(Answer::Overflow) => self.tokens /= 2,
                Some(Answer::Failed(_)) | None => return Ok(None),
            }
        }
        eprintln!(
            "warning: even a short prompt is too long for the model\n  lower llm.context_tokens and llm.reply_tokens"
        );
        self.tokens = self.settings().context_tokens;
        Ok(None)
    }

    /// The limit for a reply shrinks in step with that for a prompt.
    fn reply_tokens(&self) -> usize {
        let settings = self.settings();
        let scaled =
            settings.reply_tokens as u64 * self.tokens as u64 / settings.context_tokens as u64;
        let tokens = scaled.max(8) as usize;
        match settings.style {
            Style::Complete => tokens.min(COMPLETION_TOKENS),
            Style::Tests => tokens,
        }
    }
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;
    use std::sync::atomic::AtomicBool;

    use super::*;
    use crate::llm::{Exchange, Setup};

    /// Asks twice, and gives the replies with the limit of each prompt that was made.
    fn ask_twice(answers: Vec<Answer>) -> ([Option<String>; 2], Vec<usize>) {
        let exchange = |answer| Exchange {
            purpose: Purpose::Seed,
            at: 0,
            messages: Vec::new(),
            answer,
        };
        let recorded = [("a.B".into(), answers.into_iter().map(exchange).collect())];
        let settings = Settings {
            context_tokens: 1600,
            ..Settings::default()
        };
        let setup = Setup::replayed(settings, recorded.into()).unwrap();
        let interrupted = AtomicBool::new(false);
        let mut model = Model::new(&setup, &interrupted);
        model.begin("a.B");
        let (mut conversation, limits) = (Conversation::new(&mut model), RefCell::new(Vec::new()));
        let prompt = |_: &Prompts, tokens| {
            limits.borrow_mut().push(tokens);
            Ok(Vec::new())
        };
        let replies = [(); 2].map(|()| conversation.ask(Purpose::Seed, prompt).unwrap());
        (replies, limits.take())
    }

    #[test]
    fn a_prompt_that_overflows_is_halved_and_later_ones_stay_that_short() {
        let reply = |text: &str| Answer::Reply(text.into());

        let (replies, limits) = ask_twice(vec![Answer::Overflow, reply("one"), reply("two")]);

        assert_eq!(replies, [Some("one".into()), Some("two".into())]);
        assert_eq!(limits, [1600, 800, 800]);
    }

    #[test]
    fn a_question_that_never_fits_is_given_up_and_the_next_starts_at_full_length() {
        let (replies, limits) = ask_twice(vec![Answer::Overflow; 5]);

        assert_eq!(replies, [None, None]);
        assert_eq!(limits, [1600, 800, 400, 200, 100, 1600]);
    }
}
