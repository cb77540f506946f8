//! What the user has asked for: the flags, the configuration, and the project that they point at.

use std::path::{Path, PathBuf};

use super::config::Config;
use super::{Merge, Options, Output};
use crate::merge::header::DEFAULT_HEADER;
use crate::project::build::{Project, Tool};
use crate::project::text::{Encoding, read_lenient};
use crate::report::{Report, files};
use crate::selection::{Criteria, SourceLocation};
use crate::source::Language;
use crate::{Error, Result};

const OWN_FOLDER: &str = "testsmith-out";
const MAX_JOBS: usize = 256;
const USUAL_CALLERS: usize = 4;

pub(crate) struct Request<'a> {
    pub flags: &'a Options,
    /// With the flags applied.
    pub config: Config,
    /// None for a class path, and in a replay.
    pub project: Option<Project>,
    /// The folder that was named, or else the current one.
    pub folder: PathBuf,
    /// Names and globs.
    pub patterns: Vec<String>,
    pub places: Vec<SourceLocation>,
    pub excludes: Vec<String>,
}

impl<'a> Request<'a> {
    pub fn read(flags: &'a Options, earlier: Option<&Report>) -> Result<Self> {
        let place = flags
            .project
            .as_deref()
            .filter(|it| !it.is_dir())
            .and_then(|it| SourceLocation::parse(it.to_str()?));
        let folder = folder(flags, place.as_ref())?;
        let is_project = flags.classpath.is_none() && earlier.is_none();
        // With an interpreter and a module's name, no project is needed.
        let is_python = flags.python.is_some()
            || place
                .as_ref()
                .is_some_and(|it| Language::of(&it.file) == Some(Language::Python));
        let locate = |tool| match is_python {
            true => Ok(Project::around(&folder, Some(Tool::Python)).filter(|_| is_project)),
            false => is_project
                .then(|| project_around(&folder, tool))
                .transpose(),
        };
        let root = locate(flags.build_tool)?.map(|it| it.root);
        let inside = folder
            .ancestors()
            .take_while(|it| root.as_ref().is_some_and(|root| it.starts_with(root)));
        let folders: Vec<_> = inside.chain([Path::new("")]).collect();
        let mut config = Config::load(flags.config.as_deref(), &folders)?;
        if let Some(earlier) = earlier {
            super::subjects::replay::adopt(earlier, &mut config);
        }
        if place.is_some() {
            config.classes.clear();
        }
        config.take_flags(flags);
        let (mut patterns, mut places) = (Vec::new(), Vec::from_iter(place));
        for name in listed(&config.classes)? {
            // On a class path, `com/acme/Ledger.java` is one way to spell a class.
            match SourceLocation::parse(&name).filter(|it| is_project || it.line.is_some()) {
                Some(place) => places.push(place),
                None => patterns.push(name),
            }
        }
        if patterns.is_empty() && places.is_empty() && !config.classes.is_empty() {
            return Err(Error::Usage(format!(
                "{} lists no class",
                config.classes.join(", ")
            )));
        }
        let request = Self {
            project: locate(config.build_tool)?,
            excludes: listed(&config.exclude)?,
            flags,
            config,
            folder,
            patterns,
            places,
        };
        request.validate().map(|()| request)
    }

    pub fn is_python(&self) -> bool {
        let has_python_place = self
            .places
            .iter()
            .any(|it| Language::of(&it.file) == Some(Language::Python));
        self.flags.python.is_some()
            || has_python_place
            || self
                .project
                .as_ref()
                .is_some_and(|it| it.tool == Tool::Python)
    }

    fn validate(&self) -> Result<()> {
        let config = &self.config;
        let is_name = |name: &String| {
            !name.is_empty()
                && name
                    .chars()
                    .all(|it| it.is_ascii_alphanumeric() || it == '_')
        };
        let is_tag = |tag: &String| {
            !tag.is_empty()
                && !tag.contains(|letter: char| {
                    letter.is_whitespace() || letter.is_control() || ",()&|!".contains(letter)
                })
        };
        let file = config
            .out
            .iter()
            .flat_map(|it| it.ancestors())
            .find(|it| it.is_file());
        Err(Error::Usage(if !(1..=MAX_JOBS).contains(&self.jobs()) {
            format!("jobs must be between 1 and {MAX_JOBS}")
        } else if !config.suffix.iter().all(is_name) {
            "the suffix must be ASCII letters, digits or underscores, such as GeneratedTest".into()
        } else if !config.tag.iter().all(is_tag) {
            "JUnit allows no space and none of , ( ) & | ! in a tag".into()
        } else if let Some(file) = file {
            format!("{} is a file\n  give --out a folder", file.display())
        } else {
            return self.output().map(drop);
        }))
    }

    pub fn jobs(&self) -> usize {
        self.config.jobs.unwrap_or_else(|| {
            std::thread::available_parallelism().map_or(1, |it| it.get().min(MAX_JOBS))
        })
    }

    /// Where our own files go by default.
    pub fn own_folder(&self) -> PathBuf {
        self.project
            .as_ref()
            .map_or_else(|| OWN_FOLDER.into(), |it| it.root.join(OWN_FOLDER))
    }

    pub fn report_path(&self) -> PathBuf {
        match self.flags.task {
            Some(shard) => shard_report(&self.slurm_folder(), shard),
            None => self.whole_report(),
        }
    }

    fn whole_report(&self) -> PathBuf {
        let name = match self.flags.shard {
            // A replay leaves the report that it follows as it is, unless told otherwise.
            _ if self.flags.replay.is_some() => "replay.json".into(),
            Some(shard) if self.flags.task.is_none() => {
                format!("report-{}-of-{}.json", shard.index, shard.count)
            }
            _ => "report.json".into(),
        };
        self.config
            .report
            .clone()
            .unwrap_or_else(|| self.own_folder().join(name))
    }

    /// For the scripts, logs and reports of a run's tasks.
    pub fn slurm_folder(&self) -> PathBuf {
        self.whole_report().with_extension("slurm")
    }

    /// Where the changes to tests are noted until the build has accepted them. Shards share it.
    pub fn journal_folder(&self) -> PathBuf {
        self.whole_report().with_extension("journal")
    }

    /// Where finished classes are saved.
    pub fn store(&self) -> PathBuf {
        self.report_path().with_extension("saved")
    }

    /// Makes a project's folder for our files, which git is to pass over.
    pub fn create_own_folder(&self) -> Result<()> {
        let folder = self.own_folder();
        let is_used = self.config.report.is_none() && self.project.is_some();
        match is_used && !folder.exists() {
            true => files::create_ignored_folder(&folder),
            false => Ok(()),
        }
    }

    /// `named` are the classes that the patterns gave.
    pub fn criteria(&self, named: Vec<String>) -> Criteria {
        let skips = !self.config.no_skip && self.places.is_empty();
        Criteria {
            methods: self.flags.methods.clone(),
            places: self.places.clone(),
            beside_places: named.into_iter().collect(),
            excludes: self.excludes.clone(),
            max_callers: self.config.max_callers.unwrap_or(USUAL_CALLERS),
            skips_generated: skips,
            skips_trivial: skips,
            shard: self.flags.shard,
            ..Criteria::default()
        }
    }

    pub fn merges(&self) -> bool {
        self.config.merge || self.flags.merge_into.is_some()
    }

    /// A person's test class may use the project's other test code, and so may the team's rules.
    pub fn needs_test_classes(&self) -> bool {
        self.merges() || self.config.application.may_name_test_code()
    }

    /// The encoding that the user has named in place of the build's.
    pub fn encoding(&self) -> Result<Option<Encoding>> {
        let named = self.config.encoding.as_deref();
        named.map(str::parse).transpose().map_err(Error::Usage)
    }

    pub fn output(&self) -> Result<Output> {
        let command = self.config.formatter.as_deref().unwrap_or_default();
        let formatter = shlex::split(&if cfg!(windows) {
            command.replace('\\', "\\\\")
        } else {
            command.into()
        });
        let merge = match &self.flags.merge_into {
            Some(file) => Merge::Into(
                crate::paths::real(file).map_err(Error::cannot_use("merge into", file))?,
            ),
            None if self.config.merge => Merge::Usual,
            None => Merge::Never,
        };
        Ok(Output {
            encoding: self.encoding()?.unwrap_or_default(),
            journal: None,
            header: self
                .config
                .header
                .as_deref()
                .unwrap_or(DEFAULT_HEADER)
                .into(),
            formatter: formatter.ok_or_else(|| {
                Error::Usage("the formatter's command has a quote that is never closed".into())
            })?,
            accept: self.flags.accept,
            switches_framework: self.flags.accept && self.config.framework.is_some(),
            redo: self.flags.redo,
            joins_handwritten: false,
            merge,
        })
    }
}

pub(crate) fn shard_report(slurm_folder: &Path, shard: usize) -> PathBuf {
    slurm_folder.join(format!("shard-{shard}.json"))
}

fn folder(flags: &Options, place: Option<&SourceLocation>) -> Result<PathBuf> {
    let given = match (place, &flags.project) {
        (Some(place), _) => Some(place.file.as_path()).filter(|it| it.is_file()),
        (None, Some(_)) if flags.classpath.is_some() => {
            return Err(Error::Usage("give either a project or --classpath".into()));
        }
        (None, given) => given.as_deref(),
    };
    let given = given.unwrap_or(Path::new("."));
    let mut folder = crate::paths::real(given).map_err(Error::cannot_use("open", given))?;
    if folder.is_file() {
        folder.pop();
    }
    Ok(folder)
}

fn project_around(folder: &Path, tool: Option<Tool>) -> Result<Project> {
    Project::around(folder, tool).ok_or_else(|| Error::Usage(format!(
        "{} is in no {} project\n  name one, or give a class path: testsmith generate --classpath target/classes --class com.acme.Ledger",
        folder.display(), tool.map_or("Maven, Gradle or Python", Tool::name))))
}

/// Names, with those of each `@file` in its place.
fn listed(names: &[String]) -> Result<Vec<String>> {
    let mut all = Vec::new();
    for name in names {
        match name.trim().strip_prefix('@') {
            Some(file) => all.extend(names_in(&read_lenient(Path::new(file))?)),
            None => all.push(name.trim().to_owned()),
        }
    }
    Ok(all)
}

fn names_in(list: &str) -> impl Iterator<Item = String> {
    let is_padding = |it: char| it.is_whitespace() || "\"'\u{feff}\u{200b}\u{1a}".contains(it);
    let lines = list
        .split(['\n', '\r'])
        .filter_map(|it| it.split('#').next());
    lines
        .flat_map(|it| it.split(','))
        .map(move |it| it.trim_matches(is_padding).to_owned())
        .filter(|it| !it.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_class_list_may_have_comments_commas_and_any_line_ends() {
        let names: Vec<_> =
            names_in("# core\r\n a.B , \"a.C\" # slow\r\rsrc/my app/D.java:4\n").collect();

        assert_eq!(names, ["a.B", "a.C", "src/my app/D.java:4"]);
    }
}
