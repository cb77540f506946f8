//! `testsmith.toml`.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::findings::{BugTests, Severity};
use crate::junit::Junit;
use crate::project::text::read_text;
use crate::search::Settings;
use crate::{Error, Result, llm};

const DEFAULT: &str = "testsmith.toml";

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Config {
    pub seed: Option<u64>,
    pub budget: Option<Time>,
    pub evaluations: Option<u64>,
    pub jobs: Option<usize>,
    pub junit: Option<Junit>,
    pub bug_tests: Option<BugTests>,
    pub fail_on: Option<Severity>,
    pub java_home: Option<PathBuf>,
    pub jvm_args: Vec<String>,
    pub out: Option<PathBuf>,
    pub report: Option<PathBuf>,
    pub seed_tests: Vec<PathBuf>,
    pub seed_values: Vec<PathBuf>,
    pub source_path: Vec<PathBuf>,
    pub search: Settings,
    pub llm: llm::Settings,
}

#[derive(Debug, Deserialize)]
#[serde(try_from = "toml::Value")]
pub(super) struct Time(pub std::time::Duration);

impl TryFrom<toml::Value> for Time {
    type Error = String;

    fn try_from(value: toml::Value) -> std::result::Result<Self, String> {
        super::args::duration(
            &value
                .as_str()
                .map_or_else(|| value.to_string(), String::from),
        )
        .map(Self)
    }
}

impl Config {
    pub fn load(explicit: Option<&Path>) -> Result<Self> {
        let Some(path) = explicit.or(Some(Path::new(DEFAULT)).filter(|it| it.exists())) else {
            return Ok(Self::default());
        };
        let mut config = Self::parse(&read_text(path)?)
            .map_err(|why| Error::Usage(format!("{}: {why}", path.display())))?;
        // A path in the file means the same from whichever folder the command is run.
        let single = [
            &mut config.java_home,
            &mut config.out,
            &mut config.report,
            &mut config.llm.prompts,
        ];
        let lists = [
            &mut config.seed_tests,
            &mut config.seed_values,
            &mut config.source_path,
        ];
        for setting in single
            .into_iter()
            .flatten()
            .chain(lists.into_iter().flatten())
        {
            *setting = path.parent().unwrap_or(Path::new("")).join(&setting);
        }
        Ok(config)
    }

    fn parse(text: &str) -> std::result::Result<Self, String> {
        let config: Self = toml::from_str(text).map_err(|error| {
            let line = 1 + text
                .bytes()
                .take(error.span().map_or(0, |it| it.start))
                .filter(|&it| it == b'\n')
                .count();
            format!("line {line}: {}", helpful(error.message()))
        })?;
        config
            .search
            .validate()
            .and(config.llm.validate())
            .map(|()| config)
    }
}

/// Turns "unknown field `a`, expected one of `b`, `c`" into a suggestion.
fn helpful(message: &str) -> String {
    let mut quoted = message.split('`').skip(1).step_by(2);
    let Some(key) = quoted
        .next()
        .filter(|_| message.starts_with("unknown field"))
    else {
        return message.to_owned();
    };
    let known: Vec<_> = quoted.collect();
    let nearest = known
        .iter()
        .map(|it| (strsim::damerau_levenshtein(&key.to_lowercase(), it), it))
        .min();
    match nearest.filter(|(distance, _)| *distance <= 2) {
        Some((_, near)) => format!("unknown key `{key}`\n  did you mean `{near}`?"),
        None => format!(
            "unknown key `{key}`\n  the keys here are {}",
            known.join(", ")
        ),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mistyped_key_is_named_with_its_line_and_a_suggestion() {
        let error = Config::parse("seed = 2\r\n[search.ga]\r\npopulaton = 9\r\n").unwrap_err();

        assert_eq!(
            error,
            "line 3: unknown key `populaton`\n  did you mean `population`?"
        );
    }

    #[test]
    fn a_value_out_of_range_is_refused() {
        assert_eq!(
            Config::parse("search.sa.cooling = 1.5").unwrap_err(),
            "search.sa.cooling must be between 0 and 1"
        );
        assert!(Config::parse("junit = 3").unwrap_err().contains("5 or 4"));
    }

    #[test]
    fn a_budget_is_seconds_or_has_a_unit() {
        for text in ["budget = 90", "budget = '90s'", "budget = '1.5 M'"] {
            assert_eq!(Config::parse(text).unwrap().budget.unwrap().0.as_secs(), 90);
        }
    }

    #[test]
    fn every_ready_configuration_loads() {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("configs");
        let paths: Vec<_> = folder
            .read_dir()
            .unwrap()
            .map(|it| it.unwrap().path())
            .collect();

        assert!(paths.len() >= 3);
        paths
            .iter()
            .for_each(|path| drop(Config::load(Some(path)).unwrap()));
        let defaults = Config::load(Some(&folder.join("defaults.toml"))).unwrap();
        assert_eq!((defaults.search, defaults.llm), Default::default());
    }
}
