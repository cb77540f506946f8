//! Asks a language model for tests and mutants. Nothing else in the program uses the network.

mod client;
mod context;
mod excerpt;
mod model;
mod prompts;
pub(crate) mod quote;
mod redaction;
pub(crate) mod reply;
mod settings;

pub(crate) use context::{Context, Opening};
pub(crate) use model::{Answer, Exchange, Message, Model, Purpose, Setup, Usage};
pub(crate) use prompts::{Prompts, Variables};
pub(crate) use settings::{Settings, Style};
