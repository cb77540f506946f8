//! Asks a language model for tests and mutants. Nothing else in the program uses the network.

mod client;
mod context;
mod excerpt;
mod model;
mod prompts;
mod redaction;
pub(crate) mod reply;
mod response;
mod settings;
pub(crate) mod verbatim;

pub(crate) use context::{CallStart, Context};
pub(crate) use model::{Answer, Exchange, Message, Model, Purpose, Setup, Usage};
pub(crate) use prompts::{Prompts, Variables, framework_variables};
pub(crate) use settings::{Settings, Style};
