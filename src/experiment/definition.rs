//! An experiment's TOML file.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::error::check_ranges;
use crate::project::text::read_text;
use crate::settings::{Time, parse_toml};
use crate::{Error, Result, paths};

const MAX_SEEDS: u64 = 1000;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Definition {
    #[serde(default)]
    seeds: Seeds,
    #[serde(default)]
    budgets: Vec<Time>,
    #[serde(default)]
    evaluations: Vec<u64>,
    #[serde(default = "one")]
    pub cores: usize,
    #[serde(default = "usual_memory")]
    pub memory_mb: u64,
    timeout: Option<Time>,
    pub java_home: Option<String>,
    /// The interpreter, if the subjects are Python modules.
    pub python: Option<String>,
    #[serde(default)]
    pub measure: Measure,
    pub subjects: Vec<Subjects>,
    pub tools: Vec<Tool>,
    /// The folder that the paths in the file are relative to.
    #[serde(skip)]
    pub folder: PathBuf,
    #[serde(skip)]
    pub text: String,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "seeds must be a count, or a list of numbers")]
enum Seeds {
    Count(u64),
    Listed(Vec<u64>),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Measure {
    pub mutation: bool,
    /// How many times each suite is run, to find its flaky tests.
    pub runs: usize,
    pub timeout_seconds: u64,
}

/// One entry of `[[subjects]]`.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Subjects {
    pub name: Option<String>,
    pub artifact: Option<String>,
    pub classpath: Option<String>,
    pub buggy_artifact: Option<String>,
    pub buggy_classpath: Option<String>,
    pub sources: Option<String>,
    /// Further artifacts for the class path of the tests, such as Mockito.
    pub libraries: Vec<String>,
    #[serde(alias = "modules")]
    pub classes: Vec<String>,
    pub scope: Scope,
    pub table: Option<String>,
    pub sample: Option<Sample>,
    /// Takes only this many classes from the start of the table or sample.
    pub first: Option<usize>,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Sample {
    pub artifacts: Vec<String>,
    pub count: usize,
    pub seed: u64,
    #[serde(default)]
    pub min_branches: usize,
    /// Takes only classes whose dependencies are injected by a container.
    #[serde(default)]
    pub injected: bool,
}

/// What counts toward a class's figures.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Scope {
    #[default]
    Nested,
    Class,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Tool {
    pub name: String,
    #[serde(default)]
    pub kind: ToolKind,
    pub path: Option<String>,
    pub java_home: Option<String>,
    pub version: Option<String>,
    /// Takes the place of the experiment's budgets. It is no setting of a run, so it is not recorded.
    #[serde(default, skip_serializing)]
    budgets: Vec<Time>,
    #[serde(default)]
    pub args: Vec<String>,
    /// Files to copy into the tool's working folder.
    #[serde(default)]
    pub files: Vec<String>,
    /// Further class path entries that the tool's suites need.
    #[serde(default)]
    pub runtime: Vec<String>,
    #[serde(default)]
    pub network: bool,
    /// Who published imported results, or when and where they were measured.
    pub source: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum ToolKind {
    #[default]
    Testsmith,
    Evosuite,
    Kex,
    Randoop,
    Juge,
    Pynguin,
    Published,
    Earlier,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Budget {
    Seconds(u64),
    Evaluations(u64),
}

fn one() -> usize {
    1
}

fn usual_memory() -> u64 {
    4096
}

impl Default for Seeds {
    fn default() -> Self {
        Self::Count(1)
    }
}

impl Default for Measure {
    fn default() -> Self {
        Self {
            mutation: true,
            runs: 3,
            timeout_seconds: 900,
        }
    }
}

impl ToolKind {
    pub fn is_imported(self) -> bool {
        matches!(self, Self::Published | Self::Earlier)
    }
}

impl std::fmt::Display for Budget {
    fn fmt(&self, to: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Seconds(seconds) => write!(to, "{seconds}s"),
            Self::Evaluations(count) => write!(to, "{count}-evaluations"),
        }
    }
}

impl Definition {
    pub fn load(path: &Path) -> Result<Self> {
        let text = read_text(path)?;
        let checked = parse_toml(&text).and_then(|it: Self| it.validate().map(|()| it));
        let definition =
            checked.map_err(|why| Error::Usage(format!("{}: {why}", path.display())))?;
        let file = paths::canonical(path);
        Ok(Self {
            folder: file.parent().unwrap_or(&file).into(),
            text,
            ..definition
        })
    }

    fn validate(&self) -> std::result::Result<(), String> {
        let seeds = match &self.seeds {
            Seeds::Count(count) => *count,
            Seeds::Listed(all) => all.len() as u64,
        };
        if !(1..=MAX_SEEDS).contains(&seeds) {
            return Err(format!("seeds must be between 1 and {MAX_SEEDS}"));
        }
        check_ranges!("", self, {
            cores: 1..=256,
            memory_mb: 256..=4_194_304,
            measure.runs: 1..=100,
            measure.timeout_seconds: 1..=10_000_000,
        });
        let lacks_budget = |tool| self.budgets_of(tool).is_empty();
        let mut running = self.tools.iter().filter(|it| !it.kind.is_imported());
        if running.any(lacks_budget) || self.tools.is_empty() || self.subjects.is_empty() {
            return Err("it needs a tool, a subject, and budgets or evaluations".into());
        }
        if (self.budgets.iter())
            .chain(self.tools.iter().flat_map(|tool| &tool.budgets))
            .any(|it| it.0.subsec_nanos() > 0 || it.0.as_secs() > 10_000_000)
        {
            return Err(
                "a budget is whole seconds, as other tools take no less, and at most 10,000,000"
                    .into(),
            );
        }
        let mut names = BTreeSet::new();
        for tool in &self.tools {
            let is_plain = tool.name.starts_with(char::is_alphanumeric)
                && tool
                    .name
                    .chars()
                    .all(|it| it.is_alphanumeric() || "._-+".contains(it));
            let why = match tool.kind {
                _ if !is_plain => {
                    "needs a name of letters, digits and . _ - +, as it names a folder"
                }
                _ if !names.insert(tool.name.to_lowercase()) => "is there twice",
                _ if self.python.is_some() && tool.java_home.is_some() => {
                    "has a java_home, and the subjects are Python's"
                }
                ToolKind::Testsmith => continue,
                ToolKind::Pynguin if self.python.is_none() => {
                    "tests Python modules\n  name their interpreter with the key python"
                }
                kind if self.python.is_some()
                    && kind != ToolKind::Pynguin
                    && !kind.is_imported() =>
                {
                    "cannot test Python modules"
                }
                _ if tool.path.is_none() => "needs a path",
                kind if kind.is_imported() && tool.source.is_none() => {
                    "needs a source that says where its results are from"
                }
                kind if !kind.is_imported()
                    && tool.budgets.is_empty()
                    && !self.evaluations.is_empty() =>
                {
                    "cannot count evaluations\n  give budgets instead"
                }
                _ => continue,
            };
            return Err(format!("the tool `{}` {why}", tool.name));
        }
        Ok(())
    }

    pub fn seeds(&self) -> BTreeSet<u64> {
        match &self.seeds {
            Seeds::Count(count) => (1..=*count).collect(),
            Seeds::Listed(all) => all.iter().copied().collect(),
        }
    }

    /// The budgets of all tools together.
    pub fn budgets(&self) -> BTreeSet<Budget> {
        self.tools
            .iter()
            .flat_map(|tool| self.budgets_of(tool))
            .collect()
    }

    pub fn budgets_of(&self, tool: &Tool) -> BTreeSet<Budget> {
        let (times, counts) = match tool.budgets.is_empty() {
            true => (&self.budgets, &self.evaluations[..]),
            false => (&tool.budgets, &[][..]),
        };
        let timed = times.iter().map(|it| Budget::Seconds(it.0.as_secs()));
        timed
            .chain(counts.iter().copied().map(Budget::Evaluations))
            .collect()
    }

    /// The time after which a tool is stopped. It exceeds the budget, since most tools do much work
    /// after the search.
    pub fn timeout(&self, budget: Budget) -> Duration {
        self.timeout
            .as_ref()
            .map(|it| it.0)
            .unwrap_or(Duration::from_secs(match budget {
                Budget::Seconds(seconds) => 4 * seconds + 600,
                Budget::Evaluations(_) => 3600,
            }))
    }

    /// Resolves a path from the definition, and expands each `${NAME}` from the environment.
    pub fn path(&self, text: &str) -> Result<PathBuf> {
        Ok(self.folder.join(expanded(text)?))
    }

    pub fn existing(&self, text: &str) -> Result<PathBuf> {
        let path = self.path(text)?;
        paths::real(&path).map_err(Error::cannot_use("open", &path))
    }
}

pub(super) fn expanded(text: &str) -> Result<String> {
    let mut parts = text.trim().split("${");
    let mut whole = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let (name, rest) = part.split_once('}').unwrap_or((part, ""));
        whole += &std::env::var(name).map_err(|_| {
            Error::Usage(format!(
                "the experiment needs the variable {name}\n  set it, or write a path in its place"
            ))
        })?;
        whole += rest;
    }
    Ok(whole)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tool_that_could_not_be_run_fairly_is_refused() {
        let fault = |top: &str, tool: &str| {
            let text = format!("{top}\n[[subjects]]\n[[tools]]\n{tool}");
            parse_toml::<Definition>(&text)
                .and_then(|it| it.validate())
                .unwrap_err()
        };

        assert!(
            fault(
                "evaluations = [9]",
                "name = 'e'\nkind = 'evosuite'\npath = 'e.jar'"
            )
            .contains("cannot count evaluations")
        );
        assert!(fault("budgets = [9]", "name = '../up'").contains("names a folder"));
        assert!(
            fault(
                "budgets = [9]",
                "name = 'old'\nkind = 'published'\npath = 'a.csv'"
            )
            .contains("needs a source")
        );
        assert_eq!(
            fault("budgets = [9]\nseeds = 0", "name = 'a'"),
            "seeds must be between 1 and 1000"
        );
    }

    #[test]
    fn a_tools_own_budgets_replace_the_experiments() {
        let text = "budgets = [120]\n[[subjects]]\n[[tools]]\nname = 'a'\nbudgets = [10]\n[[tools]]\nname = 'b'";
        let definition: Definition = parse_toml(text).unwrap();
        let budgets = |tool| Vec::from_iter(definition.budgets_of(&definition.tools[tool]));

        assert_eq!(budgets(0), [Budget::Seconds(10)]);
        assert_eq!(budgets(1), [Budget::Seconds(120)]);
    }

    #[test]
    fn every_ready_experiment_loads() {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("experiments");
        let paths = folder.read_dir().unwrap().map(|it| it.unwrap().path());
        let loaded: Vec<_> = paths
            .filter(|it| it.extension() == Some("toml".as_ref()))
            .map(|it| Definition::load(&it).unwrap())
            .collect();

        assert!(loaded.len() >= 5);
    }
}
