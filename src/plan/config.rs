//! The keys of `testsmith.toml`, and how the options of a run override them.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::Options;
use crate::findings::{BugTests, Severity};
use crate::project::build::Tool;
use crate::project::text::read_text;
use crate::render::{Assertions, Framework};
use crate::search::Settings;
use crate::settings::{Time, parse_toml};
use crate::subject::rules::Rules;
use crate::{Error, Result, llm};

const DEFAULT: &str = "testsmith.toml";

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Config {
    pub seed: Option<u64>,
    pub budget: Option<Time>,
    pub evaluations: Option<u64>,
    pub jobs: Option<usize>,
    #[serde(rename = "junit")]
    pub framework: Option<Framework>,
    pub testng: bool,
    pub assertions: Option<Assertions>,
    pub bug_tests: Option<BugTests>,
    pub fail_on: Option<Severity>,
    pub java_home: Option<PathBuf>,
    pub encoding: Option<String>,
    pub jvm_args: Vec<String>,
    pub out: Option<PathBuf>,
    pub report: Option<PathBuf>,
    pub seed_tests: Vec<PathBuf>,
    pub seed_values: Vec<PathBuf>,
    pub source_path: Vec<PathBuf>,
    pub classes: Vec<String>,
    pub exclude: Vec<String>,
    pub no_skip: bool,
    pub max_callers: Option<usize>,
    pub only_missing: bool,
    pub total_budget: Option<Time>,
    pub merge: bool,
    pub suffix: Option<String>,
    pub header: Option<String>,
    pub tag: Option<String>,
    pub formatter: Option<String>,
    pub build_tool: Option<Tool>,
    pub build_args: Vec<String>,
    pub offline: bool,
    pub kotlin_home: Option<PathBuf>,
    pub search: Settings,
    pub llm: llm::Settings,
    pub application: Rules,
}

impl Config {
    /// The file that was named, else the first that one of the folders has.
    pub fn load(explicit: Option<&Path>, folders: &[&Path]) -> Result<Self> {
        let usual = || {
            folders
                .iter()
                .map(|it| it.join(DEFAULT))
                .find(|it| it.exists())
        };
        let Some(path) = &explicit.map(Path::to_path_buf).or_else(usual) else {
            return Ok(Self::default());
        };
        let mut config = Self::parse(&read_text(path)?)
            .map_err(|why| Error::Usage(format!("{}: {why}", path.display())))?;
        // A path in the file means the same from whichever folder the command is run.
        let folder = path.parent().unwrap_or(Path::new(""));
        for name in config.classes.iter_mut().chain(&mut config.exclude) {
            if let Some(list) = name.trim().strip_prefix('@') {
                *name = format!("@{}", folder.join(list).display());
            }
        }
        let single = [
            &mut config.java_home,
            &mut config.kotlin_home,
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
            *setting = folder.join(&setting);
        }
        Ok(config)
    }

    /// Lets the flags win. Exclusions and arguments add up.
    pub fn take_flags(&mut self, flags: &Options) {
        fn set<T: Clone>(setting: &mut Option<T>, flag: &Option<T>) {
            *setting = flag.clone().or(setting.take());
        }
        fn replace<T: Clone>(setting: &mut Vec<T>, flags: &[T]) {
            if !flags.is_empty() {
                *setting = flags.to_vec();
            }
        }
        if flags.budget.is_some() || flags.evaluations.is_some() {
            (self.budget, self.evaluations) = (flags.budget.map(Time), flags.evaluations);
        }
        self.total_budget = flags.total_budget.map(Time).or(self.total_budget.take());
        set(&mut self.seed, &flags.seed);
        set(&mut self.jobs, &flags.jobs);
        let testng = |is_asked: bool| is_asked.then_some(Framework::TestNg);
        set(&mut self.framework, &testng(self.testng));
        set(
            &mut self.framework,
            &testng(flags.testng).or(flags.framework),
        );
        set(&mut self.bug_tests, &flags.bug_tests);
        set(&mut self.fail_on, &flags.fail_on);
        set(&mut self.java_home, &flags.java_home);
        set(&mut self.encoding, &flags.encoding);
        set(&mut self.kotlin_home, &flags.kotlin_home);
        set(&mut self.out, &flags.out);
        set(&mut self.report, &flags.report);
        set(&mut self.max_callers, &flags.max_callers);
        set(&mut self.suffix, &flags.suffix);
        set(&mut self.header, &flags.header);
        set(&mut self.tag, &flags.tag);
        set(&mut self.formatter, &flags.formatter);
        set(&mut self.build_tool, &flags.build_tool);
        replace(&mut self.seed_tests, &flags.seed_tests);
        replace(&mut self.seed_values, &flags.seed_values);
        replace(&mut self.source_path, &flags.source_path);
        replace(&mut self.classes, &flags.classes);
        self.exclude.extend_from_slice(&flags.excludes);
        self.jvm_args.extend_from_slice(&flags.jvm_args);
        self.build_args.extend_from_slice(&flags.build_args);
        self.no_skip |= flags.no_skip;
        self.only_missing |= flags.only_missing || !flags.jacoco_exec.is_empty();
        self.merge |= flags.merge;
        self.offline |= flags.offline;
        self.search.algorithm = flags.algorithm.unwrap_or(self.search.algorithm);
        self.search.mutants &= !flags.no_mutants;
        self.application.enabled &= !flags.no_injection;
    }

    fn parse(text: &str) -> std::result::Result<Self, String> {
        let config: Self = parse_toml(text)?;
        config
            .search
            .validate()
            .and(config.llm.validate())
            .and(config.application.validate())
            .map(|()| config)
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
            .for_each(|path| drop(Config::load(Some(path), &[]).unwrap()));
        let defaults = Config::load(Some(&folder.join("defaults.toml")), &[]).unwrap();
        assert_eq!((defaults.search, defaults.llm), Default::default());
    }
}
