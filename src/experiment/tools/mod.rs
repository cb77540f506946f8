//! Starts each kind of generator, and collects what it wrote.

mod evosuite;
mod juge;
mod kex;
mod pynguin;
mod randoop;
mod testsmith;

use std::path::{Path, PathBuf};

pub(super) use evosuite::without_runner;

use super::definition::{Budget, Tool, ToolKind};
use super::record::Claims;
use super::subjects::Subject;
use super::supervise::{Task, Usage};
use super::workspace::{self, Workspace};
use crate::source::Language;
use crate::{Error, Result};

/// One run of a tool.
pub(super) struct Invocation<'a> {
    pub tool: &'a Tool,
    /// The tool's program, jar or home folder.
    pub path: &'a Path,
    pub subject: &'a Subject,
    pub budget: Budget,
    pub seed: u64,
    pub workspace: &'a Workspace,
    /// The run's own folder.
    pub folder: &'a Path,
}

pub(super) struct Outcome {
    pub command: Vec<String>,
    pub usage: Usage,
    pub version: Option<String>,
    pub claims: Claims,
}

impl Invocation<'_> {
    /// Runs the tool, and leaves its suite in the folder `tests`.
    pub fn generate(&self) -> Result<Outcome> {
        match self.tool.kind {
            ToolKind::Testsmith => testsmith::generate(self),
            ToolKind::Evosuite => evosuite::generate(self),
            ToolKind::Randoop => randoop::generate(self),
            ToolKind::Kex => kex::generate(self),
            ToolKind::Pynguin => pynguin::generate(self),
            ToolKind::Juge => juge::generate(self),
            ToolKind::Published | ToolKind::Earlier => {
                Err(Error::Failed("imported results cannot be run".into()))
            }
        }
    }

    fn seconds(&self) -> u64 {
        let (Budget::Seconds(amount) | Budget::Evaluations(amount)) = self.budget;
        amount
    }

    fn log(&self) -> PathBuf {
        self.folder.join("tool.log")
    }

    fn logged(&self) -> String {
        crate::project::text::read_lenient(&self.log()).unwrap_or_default()
    }

    fn task(&self, words: Vec<String>) -> Task {
        Task {
            has_network: self.tool.network,
            ..self
                .workspace
                .task([words, self.tool.args.clone()].concat())
        }
    }

    fn run(&self, task: Task) -> Result<Outcome> {
        Ok(Outcome {
            usage: task.run(&self.log())?,
            command: task.words,
            version: None,
            claims: Claims::default(),
        })
    }

    /// Keeps the sources that the tool wrote below a folder of its scratch space.
    fn collect(&self, folder: &str) -> Result<()> {
        let written = self.workspace.folder.join(folder);
        match written.is_dir() {
            true => workspace::copy(&written, &self.folder.join("tests"), |it| {
                Language::of(it) == Some(self.workspace.platform.language())
            }),
            false => Ok(()),
        }
    }
}

/// The version that follows a label, as in "EvoSuite 1.2.0".
fn version_after(label: &str, log: &str) -> Option<String> {
    let words = log
        .split(label)
        .skip(1)
        .filter_map(|it| it.split([' ', ',', '\r', '\n', '"']).next());
    words
        .into_iter()
        .find(|it| it.starts_with(|it: char| it.is_ascii_digit()))
        .map(|it| it.trim_end_matches('.').into())
}
