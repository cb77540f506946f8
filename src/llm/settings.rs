//! The `[llm]` table of the configuration.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Settings {
    /// It may hold a password, so it is not stored either.
    #[serde(skip_serializing)]
    pub base_url: Secret,
    pub model: String,
    #[serde(skip_serializing)]
    pub api_key: Secret,
    pub style: Style,
    pub temperature: f64,
    /// A folder of templates that replace the built-in ones.
    pub prompts: Option<PathBuf>,
    pub timeout_seconds: f64,
    pub retries: u32,
    /// The longest `Retry-After` that is waited for.
    pub max_wait_seconds: f64,
    /// The limits for the whole run.
    pub max_requests: u64,
    pub max_tokens: u64,
    /// The limits for one request.
    pub context_tokens: usize,
    pub reply_tokens: usize,
    /// The limits for one class.
    pub seed_requests: usize,
    pub repair_rounds: usize,
    pub stall_rounds: usize,
    /// Evaluations without a new goal that count as a stall.
    pub stall_after: u64,
    pub adversarial: Adversarial,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Style {
    /// The model writes test classes.
    Tests,
    /// The model finishes a call that was started for it, which is all that a small one can do.
    Complete,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Adversarial {
    pub rounds: usize,
    /// The rounds end once both of these percentages are reached.
    pub coverage: f64,
    pub mutation_score: f64,
    /// How many mutants are asked for in each round.
    pub mutants: usize,
    /// The budget of the search's attack on each mutant.
    pub evaluations: u64,
}

/// Text that no message shows.
#[derive(Clone, Default, PartialEq, Deserialize)]
#[serde(try_from = "toml::Value")]
pub(crate) struct Secret(pub(super) String);

impl TryFrom<toml::Value> for Secret {
    type Error = &'static str;

    fn try_from(value: toml::Value) -> Result<Self, Self::Error> {
        value
            .as_str()
            .map(|it| Self(it.trim().into()))
            .ok_or("expected text in quotes")
    }
}

impl std::fmt::Debug for Secret {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str("[hidden]")
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            base_url: Secret::default(),
            model: String::new(),
            api_key: Secret::default(),
            style: Style::Tests,
            temperature: 0.4,
            prompts: None,
            timeout_seconds: 180.0,
            retries: 3,
            max_wait_seconds: 60.0,
            max_requests: 100,
            max_tokens: 500_000,
            context_tokens: 6000,
            reply_tokens: 2500,
            seed_requests: 6,
            repair_rounds: 2,
            stall_rounds: 2,
            stall_after: 10_000,
            adversarial: Adversarial::default(),
        }
    }
}

impl Default for Adversarial {
    fn default() -> Self {
        Self {
            rounds: 4,
            coverage: 95.0,
            mutation_score: 70.0,
            mutants: 8,
            evaluations: 12_000,
        }
    }
}

impl Settings {
    /// The environment wins over the configuration.
    pub fn with_environment(mut self) -> Self {
        let fields = [
            ("LLM_BASE_URL", &mut self.base_url.0),
            ("LLM_MODEL", &mut self.model),
            ("LLM_API_KEY", &mut self.api_key.0),
        ];
        for (name, field) in fields {
            if let Some(value) = std::env::var(name).ok().filter(|it| !it.trim().is_empty()) {
                *field = value.trim().into();
            }
        }
        self
    }

    /// Names the first setting that is out of range.
    pub fn validate(&self) -> Result<(), String> {
        crate::error::check_ranges!("llm.", self, {
            temperature: 0.0..=2.0,
            timeout_seconds: 0.1..=86_400.0,
            retries: 0..=20,
            max_wait_seconds: 0.0..=86_400.0,
            context_tokens: 100..=10_000_000,
            reply_tokens: 8..=1_000_000,
            seed_requests: 0..=1000,
            repair_rounds: 0..=100,
            stall_after: 100..=1_000_000_000_000,
            adversarial.rounds: 0..=100,
            adversarial.coverage: 0.0..=100.0,
            adversarial.mutation_score: 0.0..=100.0,
            adversarial.mutants: 1..=100,
            adversarial.evaluations: 0..=1_000_000_000,
        });
        Ok(())
    }
}
