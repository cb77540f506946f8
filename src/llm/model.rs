//! A model answers from an endpoint, within the limits of the run, or from the transcript of an
//! earlier run.

use std::collections::{BTreeMap, VecDeque};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::client::Client;
use super::excerpt::tokens_in;
use super::response::Response;
use super::{Prompts, Settings};
use crate::Result;

const FIRST_WAIT: Duration = Duration::from_millis(500);
/// A reasoning model gets this many times a reply's limit.
const ROOM_TO_THINK: usize = 4;
const POLL: Duration = Duration::from_millis(50);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Message {
    pub role: String,
    pub content: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Purpose {
    Seed,
    Stall,
    Repair,
    Mutants,
    Survivors,
    Change,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Answer {
    Reply(String),
    /// The prompt was too long for the model.
    Overflow,
    Failed(String),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Exchange {
    pub purpose: Purpose,
    /// The search's count of evaluations when the answer entered it.
    pub at: u64,
    pub messages: Vec<Message>,
    pub answer: Answer,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Usage {
    /// Retries included.
    pub requests: u64,
    pub prompt_tokens: u64,
    pub reply_tokens: u64,
}

/// All that is settled before a run.
pub(crate) struct Setup {
    pub settings: Settings,
    pub prompts: Prompts,
    client: Option<Client>,
    /// In a replay, each class's transcript.
    recorded: BTreeMap<String, Vec<Exchange>>,
}

pub(crate) struct Model<'a> {
    pub setup: &'a Setup,
    client: Option<Client>,
    recorded: VecDeque<Exchange>,
    /// What has been said about the current class.
    transcript: Vec<Exchange>,
    usage: Usage,
    /// The usage of the classes before the current one.
    pub earlier: Usage,
    interrupted: &'a AtomicBool,
}

impl Message {
    pub fn new(role: &str, content: String) -> Self {
        Self {
            role: role.into(),
            content,
        }
    }
}

impl Usage {
    pub fn plus(self, other: Self) -> Self {
        Self {
            requests: self.requests + other.requests,
            prompt_tokens: self.prompt_tokens.saturating_add(other.prompt_tokens),
            reply_tokens: self.reply_tokens.saturating_add(other.reply_tokens),
        }
    }
}

impl Setup {
    pub fn live(settings: Settings) -> Result<Self> {
        Ok(Self {
            client: Some(Client::new(&settings)?),
            prompts: Prompts::load(settings.prompts.as_deref())?,
            recorded: BTreeMap::new(),
            settings,
        })
    }

    /// It has no client, and so cannot reach the network. Prompts decide nothing in a replay.
    pub fn replayed(settings: Settings, recorded: BTreeMap<String, Vec<Exchange>>) -> Result<Self> {
        Ok(Self {
            client: None,
            prompts: Prompts::load(None)?,
            recorded,
            settings,
        })
    }
}

impl<'a> Model<'a> {
    pub fn new(setup: &'a Setup, interrupted: &'a AtomicBool) -> Self {
        Self {
            client: setup.client.clone(),
            recorded: VecDeque::new(),
            transcript: Vec::new(),
            usage: Usage::default(),
            earlier: Usage::default(),
            interrupted,
            setup,
        }
    }

    pub fn begin(&mut self, class: &str) {
        self.recorded = self
            .setup
            .recorded
            .get(class)
            .cloned()
            .unwrap_or_default()
            .into();
    }

    /// What was said about a class, and what it cost.
    pub fn end(&mut self) -> (Vec<Exchange>, Usage) {
        self.earlier = self.earlier.plus(self.usage);
        (
            std::mem::take(&mut self.transcript),
            std::mem::take(&mut self.usage),
        )
    }

    /// Whether the next question would be answered, if it had this purpose.
    pub fn is_ready_for(&self, purpose: Purpose) -> bool {
        !self.interrupted.load(Ordering::Relaxed)
            && (self.client.is_some()
                || self
                    .recorded
                    .front()
                    .is_some_and(|it| it.purpose == purpose))
    }

    /// None if the model cannot be asked, as after its first failure or the end of a transcript.
    pub fn ask(
        &mut self,
        purpose: Purpose,
        at: u64,
        mut messages: Vec<Message>,
        reply_tokens: usize,
    ) -> Option<Answer> {
        if !self.is_ready_for(purpose) {
            return None;
        }
        let exchange = match self.client.take() {
            Some(mut client) => {
                messages
                    .iter_mut()
                    .for_each(|it| it.content = client.redact(&it.content));
                let answer = self.send_with_retries(&mut client, &messages, reply_tokens);
                match &answer {
                    Answer::Failed(_) if purpose == Purpose::Change => {}
                    Answer::Failed(why) => eprintln!("warning: going on without the model: {why}"),
                    _ => self.client = Some(client),
                }
                Exchange {
                    purpose,
                    at,
                    messages,
                    answer,
                }
            }
            None => self.recorded.pop_front()?,
        };
        if exchange.at != at {
            eprintln!("warning: the replay has left the recorded run, so the tests may differ");
        }
        self.transcript.push(exchange.clone());
        Some(exchange.answer)
    }

    fn send_with_retries(
        &mut self,
        client: &mut Client,
        messages: &[Message],
        reply_tokens: usize,
    ) -> Answer {
        let settings = &self.setup.settings;
        let estimate = messages
            .iter()
            .map(|it| tokens_in(&it.content) as u64)
            .sum::<u64>();
        let words = messages
            .iter()
            .flat_map(|it| it.content.split_whitespace())
            .count() as u64;
        let (mut tries, mut has_timed_out) = (0, false);
        loop {
            let reply_tokens = reply_tokens
                * if client.is_reasoning {
                    ROOM_TO_THINK
                } else {
                    1
                };
            let used = self.earlier.plus(self.usage);
            let spent = used
                .prompt_tokens
                .saturating_add(used.reply_tokens)
                .saturating_add(estimate);
            let room = settings
                .max_tokens
                .saturating_sub(spent)
                .min(reply_tokens as u64) as usize;
            if used.requests >= settings.max_requests {
                return Answer::Failed(format!(
                    "llm.max_requests ({}) is used up",
                    settings.max_requests
                ));
            } else if room < reply_tokens.div_ceil(4) {
                return Answer::Failed(format!(
                    "llm.max_tokens ({}) is used up",
                    settings.max_tokens
                ));
            }
            self.usage.requests += 1;
            let (own, sent) = (client.clone(), messages.to_vec());
            let (why, asked) = match self.until_interrupted(move || own.send(&sent, room)) {
                Some(Response::Reply(reply)) => {
                    let (prompt_tokens, reply_tokens) = reply
                        .tokens
                        .unwrap_or((estimate, tokens_in(&reply.text) as u64));
                    self.usage = self.usage.plus(Usage {
                        requests: 0,
                        prompt_tokens,
                        reply_tokens,
                    });
                    if reply.overflowed_silently(words) {
                        eprintln!(
                            "warning: the model's context seems too small, so prompts are shortened\n  for Ollama, raise OLLAMA_CONTEXT_LENGTH"
                        );
                        return Answer::Overflow;
                    } else if !reply.is_only_thought() {
                        return Answer::Reply(client.redact(&reply.text));
                    } else if std::mem::replace(&mut client.is_reasoning, true) {
                        return Answer::Failed(format!(
                            "it spent all {room} tokens of a reply on thinking\n  raise llm.reply_tokens, or choose a model that thinks less"
                        ));
                    }
                    continue;
                }
                Some(Response::Overflow) => return Answer::Overflow,
                Some(Response::UnsupportedParameter(_)) if !client.is_strict => {
                    client.is_strict = true;
                    continue;
                }
                Some(Response::Busy(why, asked)) if tries < settings.retries => (why, asked),
                // Each try may be paid for, and takes minutes.
                Some(Response::TimedOut(why)) if tries < settings.retries && !has_timed_out => {
                    has_timed_out = true;
                    (why, None)
                }
                Some(
                    Response::Busy(why, _)
                    | Response::TimedOut(why)
                    | Response::UnsupportedParameter(why)
                    | Response::Failed(why),
                ) => return Answer::Failed(why),
                None => return Answer::Failed("interrupted".into()),
            };
            let longest = Duration::from_secs_f64(settings.max_wait_seconds);
            let wait = asked.unwrap_or((FIRST_WAIT * (1 << tries)).min(longest));
            if wait > longest {
                return Answer::Failed(format!(
                    "{why}; it asks for a wait of {} s, which is over llm.max_wait_seconds",
                    wait.as_secs()
                ));
            }
            if self
                .until_interrupted(move || std::thread::sleep(wait))
                .is_none()
            {
                return Answer::Failed("interrupted".into());
            }
            tries += 1;
        }
    }

    /// Waits for something slow, though not past Ctrl-C.
    fn until_interrupted<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Option<T> {
        let (sender, receiver) = crossbeam_channel::bounded(1);
        std::thread::spawn(move || drop(sender.send(work())));
        loop {
            match receiver.recv_timeout(POLL) {
                Err(error) if error.is_timeout() && !self.interrupted.load(Ordering::Relaxed) => {}
                result => return result.ok(),
            }
        }
    }
}
