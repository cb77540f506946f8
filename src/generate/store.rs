//! Saves each finished class, so that a run resumes and unchanged classes are not redone.

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::Result;
use crate::java::names::simple_name;
use crate::merge::header::{checksum, code_of};
use crate::plan::{Job, Task};
use crate::project::text::{files_in, read_lenient, read_text};
use crate::report::{ClassReport, Note, files};

/// An entry of another format is passed over. That loses nothing: the suites and reports stay.
/// It changes with the rules that a test must meet, so that earlier suites are checked by the new ones.
const FORMAT: u32 = 2;

pub(super) struct Store {
    folder: PathBuf,
    /// A digest of the settings that decide a suite.
    settings: u64,
    /// A digest of all that may change what a subject does.
    pub world: u64,
    /// Whether every class is redone, whatever was saved of it.
    ignores_saved: bool,
}

/// Files, each with a checksum that reformatting leaves alone. None for one that does not exist.
pub(super) type Checksums = Vec<(PathBuf, Option<u32>)>;

#[derive(Serialize, Deserialize)]
pub(super) struct Saved<Report = ClassReport> {
    /// A digest of the settings, the budget and the part of the class that was asked for.
    pub request: u64,
    pub world: u64,
    /// A digest of the subject's class files, which changes if a line moves.
    pub digest: u64,
    /// A digest of its instructions alone.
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

/// A digest of the content of some files and folders.
pub(super) fn digest_of_files(paths: &[PathBuf]) -> u64 {
    let of_file = |path: &PathBuf| {
        (
            path.file_name().map(|it| it.to_string_lossy().into_owned()),
            std::fs::read(path).ok().map(|it| xxh3_64(&it)),
        )
    };
    let all: Vec<Vec<_>> = paths
        .par_iter()
        .map(|path| {
            files_in(path)
                .unwrap_or_default()
                .iter()
                .map(of_file)
                .collect()
        })
        .collect();
    digest(&all)
}

pub(super) fn checksum_of_text(text: &str) -> u32 {
    checksum(code_of(text))
}

pub(super) fn checksum_of(path: &Path) -> Option<u32> {
    read_lenient(path).ok().map(|it| checksum_of_text(&it))
}

impl Store {
    pub fn open(root: &Path, job: &Job, world: u64) -> Self {
        let Job {
            module,
            seeds,
            output,
            ..
        } = job;
        let model = job.llm.as_ref().map(|it| &it.settings);
        let places = (
            &module.out,
            &module.kotlin_out,
            &seeds.test_paths,
            digest_of_files(&seeds.value_paths),
        );
        let settings = (
            env!("CARGO_PKG_VERSION"),
            job.seed,
            &job.search,
            job.bug_tests,
            (&module.style, &module.suite_name),
            output,
            job.recorded.is_some(),
            job.explain,
            model,
            places,
        );

        Self {
            folder: root.join(file_name(&module.name)),
            settings: match module.application.is_default() {
                true => digest(&settings),
                false => digest(&(settings, &module.application)),
            },
            world,
            ignores_saved: output.redo
                || output.switches_framework
                || job.new_build.is_some()
                || job.tasks.iter().any(|it| it.replayed.is_some()),
        }
    }

    /// A digest of all that the user has asked of a class.
    pub fn request(&self, task: &Task) -> u64 {
        digest(&(
            self.settings,
            format!("{:?}", task.budget),
            &task.choice.scope,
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
    pub fn finished(&self, task: &Task) -> Option<ClassReport> {
        let saved = self.saved(&task.choice.class).filter(|saved| {
            !self.ignores_saved && saved.request == self.request(task) && saved.world == self.world
        })?;
        Some(unchanged(saved.report))
    }

    pub fn read<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        let entry: Entry<T> = serde_json::from_str(&read_text(&self.path(name)).ok()?).ok()?;
        (entry.format == FORMAT).then_some(entry.content)
    }

    pub fn write(&self, name: &str, content: &impl Serialize) -> Result<()> {
        files::create_ignored_folder(&self.folder.with_file_name(""))?;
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
    let plain: String = simple_name(name)
        .chars()
        .filter(char::is_ascii_alphanumeric)
        .take(60)
        .collect();
    format!("{plain}-{:016x}", xxh3_64(name.as_bytes()))
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    fn store_in(root: &Path) -> Store {
        Store {
            folder: root.join("module"),
            settings: 1,
            world: 2,
            ignores_saved: false,
        }
    }

    #[test]
    fn a_saved_class_survives_reformatting_of_its_suite_but_not_an_edit() {
        let root = tempfile::tempdir().unwrap();
        let (store, suite) = (store_in(root.path()), root.path().join("BTest.java"));
        fs::write(&suite, "class BTest { int a; }").unwrap();
        let saved = Saved {
            request: 1,
            world: 2,
            digest: 3,
            fingerprint: 4,
            is_aimed: false,
            files: vec![(suite.clone(), checksum_of(&suite))],
            report: ClassReport::default(),
        };
        store.write("a.B", &saved).unwrap();

        fs::write(&suite, "class BTest {\n    int a;\n}\n").unwrap();
        assert!(store.saved("a.B").is_some());
        fs::write(&suite, "class BTest { int b; }").unwrap();
        assert!(store.saved("a.B").is_none());
    }

    #[test]
    fn an_entry_that_is_damaged_or_of_another_format_is_passed_over() {
        let root = tempfile::tempdir().unwrap();
        let store = store_in(root.path());
        store.write("entry", &5).unwrap();
        assert_eq!(store.read("entry"), Some(5));

        for text in [r#"{"format":1,"content":5}"#, r#"{"format":2,"con"#] {
            fs::write(store.path("entry"), text).unwrap();
            assert_eq!(store.read::<u32>("entry"), None);
        }
    }

    #[test]
    fn classes_that_differ_only_in_letter_case_get_different_files() {
        assert_ne!(
            file_name("a.Url").to_lowercase(),
            file_name("a.URL").to_lowercase()
        );
    }
}
