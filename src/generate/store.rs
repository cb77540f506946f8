//! Saves each finished class, so that a run resumes and unchanged classes are not redone.

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::{Job, Task};
use crate::Result;
use crate::merge::stamp::{checksum, unstamped};
use crate::project::text::{files_in, read_lenient, read_text};
use crate::report::{ClassReport, Note, files};

/// An entry of another format is passed over. That loses nothing: the suites and reports stay.
/// It changes with the rules that a test must meet, so that earlier suites are checked by the new ones.
const FORMAT: u32 = 2;

pub(super) struct Store {
    folder: PathBuf,
    /// Of the settings that decide a suite.
    settings: u64,
    /// Of the whole class path, since any class may change what a subject does.
    pub world: u64,
    /// Nothing is taken on trust.
    is_blind: bool,
}

/// Files, each with a checksum that reformatting leaves alone. None for one that does not exist.
pub(super) type Checksums = Vec<(PathBuf, Option<u32>)>;

#[derive(Serialize, Deserialize)]
pub(super) struct Saved<Report = ClassReport> {
    pub request: u64,
    pub world: u64,
    /// Of the subject's class files, and of its instructions alone.
    pub digest: u64,
    pub fingerprint: u32,
    pub is_aimed: bool,
    pub files: Checksums,
    pub report: Report,
}

#[derive(Serialize, Deserialize)]
struct Entry<T> {
    format: u32,
    content: T,
}

pub(super) fn digest(value: &impl Serialize) -> u64 {
    xxh3_64(&serde_json::to_vec(value).unwrap_or_default())
}

/// Of the content of some files and folders.
pub(super) fn digest_of_files(paths: &[PathBuf]) -> u64 {
    let of_file = |path: &PathBuf| {
        (
            path.file_name().map(|it| it.to_string_lossy().into_owned()),
            std::fs::read(path).ok().map(|it| xxh3_64(&it)),
        )
    };
    let all: Vec<Vec<_>> = paths
        .par_iter()
        .map(|it| {
            files_in(it)
                .unwrap_or_default()
                .iter()
                .map(of_file)
                .collect()
        })
        .collect();
    digest(&all)
}

pub(super) fn checksum_of_text(text: &str) -> u32 {
    checksum(unstamped(text))
}

pub(super) fn checksum_of(path: &Path) -> Option<u32> {
    read_lenient(path).ok().map(|it| checksum_of_text(&it))
}

impl Store {
    pub fn open(root: &Path, job: &Job) -> Self {
        let Job {
            site,
            seeds,
            output,
            ..
        } = job;
        let model = job.llm.as_ref().map(|it| &it.settings);
        let places = (
            &site.out,
            &site.kotlin_out,
            &seeds.test_paths,
            digest_of_files(&seeds.value_paths),
        );
        let settings = (
            env!("CARGO_PKG_VERSION"),
            job.seed,
            &job.search,
            job.bug_tests,
            (&site.style, &site.suite_name),
            output,
            job.recorded.is_some(),
            job.explain,
            model,
            places,
        );
        // Test classes are left out, as each build adds our suites to them. Test resources count.
        let inputs = |entry: &PathBuf| match entry.is_dir() && site.test_only.contains(entry) {
            true => {
                let mut files = files_in(entry).unwrap_or_default();
                files.retain(|file| {
                    file.extension()
                        .is_none_or(|kind| kind != "class" && kind != "kotlin_module")
                });
                files
            }
            false => vec![entry.clone()],
        };
        let libraries: Vec<_> = site.class_path.iter().flat_map(inputs).collect();
        Self {
            folder: root.join(file_name(&site.name)),
            settings: match site.application.is_default() {
                true => digest(&settings),
                false => digest(&(settings, &site.application)),
            },
            world: digest(&(
                digest_of_files(&libraries),
                &site.jvm_args,
                &site.environment,
                &site.withheld,
                &site.java,
                job.jdk.version,
            )),
            is_blind: output.redo
                || output.switches_junit
                || job.new_build.is_some()
                || job.tasks.iter().any(|it| it.replayed.is_some()),
        }
    }

    pub fn request(&self, order: &Task) -> u64 {
        digest(&(
            self.settings,
            format!("{:?}", order.budget),
            &order.choice.aim,
        ))
    }

    /// What was saved of a class, if its files are still as they were left.
    pub fn saved(&self, class: &str) -> Option<Saved> {
        let saved: Saved = self.read(class)?;
        saved
            .files
            .iter()
            .all(|(path, sum)| checksum_of(path) == *sum)
            .then_some(saved)
    }

    /// The report of a class for which there is nothing to do.
    pub fn finished(&self, order: &Task) -> Option<ClassReport> {
        let saved = self.saved(&order.choice.class).filter(|it| {
            !self.is_blind && it.request == self.request(order) && it.world == self.world
        })?;
        Some(unchanged(saved.report))
    }

    pub fn read<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        let entry: Entry<T> = serde_json::from_str(&read_text(&self.path(name)).ok()?).ok()?;
        (entry.format == FORMAT).then_some(entry.content)
    }

    pub fn write(&self, name: &str, content: &impl Serialize) -> Result<()> {
        let ignore = self.folder.with_file_name(".gitignore");
        if !ignore.exists() {
            files::write_atomically(&ignore, "*\n")?;
        }
        files::write_json(
            &self.path(name),
            &Entry {
                format: FORMAT,
                content,
            },
            false,
        )
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.join(file_name(name) + ".json")
    }
}

pub(super) fn unchanged(report: ClassReport) -> ClassReport {
    ClassReport {
        note: report.note.or(Some(Note::Unchanged)),
        regressions: Vec::new(),
        ..report
    }
}

/// Distinct for distinct names, also where letter case is not.
fn file_name(name: &str) -> String {
    let plain: String = name
        .rsplit('.')
        .next()
        .unwrap_or_default()
        .chars()
        .filter(char::is_ascii_alphanumeric)
        .take(60)
        .collect();
    format!("{plain}-{:016x}", xxh3_64(name.as_bytes()))
}
