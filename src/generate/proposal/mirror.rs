//! Temporary copies of the roots of test sources, which a run changes in place of the real ones.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::Change;
use crate::project::text::{Encoding, files_in, read_source};
use crate::report::ClassReport;
use crate::source::Language;
use crate::subject::class::package_of;
use crate::{Error, Result, paths};

pub(super) struct Mirror {
    folder: TempDir,
    /// The real roots, with the encoding of their sources. Each has the folder of its number.
    roots: Vec<(PathBuf, Encoding)>,
    /// What was copied, by its real path.
    originals: BTreeMap<PathBuf, String>,
}

fn failed(error: std::io::Error) -> Error {
    Error::Failed(format!(
        "cannot make a temporary copy of the tests: {error}"
    ))
}

impl Mirror {
    pub fn new() -> Result<Self> {
        let folder = tempfile::Builder::new()
            .prefix("testsmith-proposal")
            .tempdir();
        Ok(Self {
            folder: folder.map_err(failed)?,
            roots: Vec::new(),

            originals: BTreeMap::new(),
        })
    }

    pub fn store(&self) -> PathBuf {
        self.folder.path().join("saved")
    }

    /// Gives the copy of a root, with the sources that it has in some classes' packages.
    pub fn copy<'a>(
        &mut self,
        root: &Path,
        encoding: Encoding,
        classes: impl Iterator<Item = &'a str>,
    ) -> Result<PathBuf> {
        let number = self.roots.iter().take_while(|it| it.0 != root).count();
        if number == self.roots.len() {
            self.roots.push((root.into(), encoding));
        }
        let copy = self.copy_of(number);
        let packages: BTreeSet<PathBuf> = classes
            .map(|it| package_of(it).split('.').collect())
            .flat_map(|it: PathBuf| [it.join("generated"), it])
            .collect();
        for package in packages {
            let is_source = |path: &PathBuf| Language::of(path).is_some() && path.is_file();
            for source in paths::entries(&root.join(&package)).filter(is_source) {
                let copied = copy
                    .join(&package)
                    .join(source.file_name().unwrap_or_default());
                paths::write(&copied, std::fs::read(&source).map_err(failed)?)?;
                // A source that is too large to read is one that the run cannot change either.
                if let Ok(text) = read_source(&copied, encoding) {
                    self.originals.insert(source, text);
                }
            }
        }
        Ok(copy)
    }

    /// Makes a report speak of the real files.
    pub fn restore(&self, report: &mut ClassReport) {
        let models = report.llm.iter_mut().flat_map(|it| &mut it.files);
        let earlier = report.regressions.iter_mut().map(|it| &mut it.file);
        let tests = report.suite.tests.iter_mut().map(|it| &mut it.file);
        for path in report
            .file
            .iter_mut()
            .chain(models)
            .chain(earlier)
            .chain(tests)
        {
            *path = self.real(path);
        }
        for error in report.error.iter_mut() {
            for (number, (root, _)) in self.roots.iter().enumerate() {
                *error = error.replace(
                    &*self.copy_of(number).to_string_lossy(),
                    &root.to_string_lossy(),
                );
            }
        }
    }

    /// The files that differ from their originals, by their real paths.
    pub fn changes(self) -> Result<BTreeMap<PathBuf, Change>> {
        let mut now = BTreeMap::new();
        let folders = (0..self.roots.len()).map(|it| self.copy_of(it));
        for folder in folders.filter(|it| it.exists()) {
            let readable = |copy: PathBuf| {
                let real = self.real(&copy);
                read_source(&copy, self.encoding_of(&real))
                    .ok()
                    .map(|text| (real, text))
            };
            now.extend(files_in(&folder)?.into_iter().filter_map(readable));
        }
        let change = |path: &PathBuf| {
            let (before, after) = (self.originals.get(path).cloned(), now.get(path).cloned());
            let encoding = self.encoding_of(path);
            (before != after).then(|| {
                (
                    path.clone(),
                    Change {
                        before,
                        after,
                        encoding,
                    },
                )
            })
        };
        Ok(self
            .originals
            .keys()
            .chain(now.keys())
            .filter_map(change)
            .collect())
    }

    fn encoding_of(&self, real: &Path) -> Encoding {
        let found = self.roots.iter().find(|(root, _)| real.starts_with(root));
        found.map(|(_, encoding)| *encoding).unwrap_or_default()
    }

    fn copy_of(&self, number: usize) -> PathBuf {
        self.folder.path().join(format!("{number}-tests"))
    }

    fn real(&self, path: &Path) -> PathBuf {
        let mut roots = self.roots.iter().enumerate();
        roots
            .find_map(|(number, (root, _))| {
                Some(root.join(path.strip_prefix(self.copy_of(number)).ok()?))
            })
            .unwrap_or_else(|| path.into())
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn changes_to_the_copies_are_told_by_the_real_paths_and_leave_those_alone() {
        let root = tempfile::tempdir().unwrap();
        let real = |name: &str| root.path().join("a").join(name);
        fs::create_dir(real("")).unwrap();
        for name in ["Same.java", "Changed.java", "Gone.kt"] {
            fs::write(real(name), "old").unwrap();
        }
        let mut mirror = Mirror::new().unwrap();
        let copy = mirror
            .copy(root.path(), Encoding::default(), ["a.B"].into_iter())
            .unwrap();

        fs::write(copy.join("a/Changed.java"), "new").unwrap();
        fs::write(copy.join("a/New.java"), "new").unwrap();
        fs::remove_file(copy.join("a/Gone.kt")).unwrap();

        let change = |name, before: Option<&str>, after: Option<&str>| {
            let (before, after) = (before.map(String::from), after.map(String::from));
            (
                real(name),
                Change {
                    before,
                    after,
                    encoding: Encoding::default(),
                },
            )
        };
        let expected = [
            change("Changed.java", Some("old"), Some("new")),
            change("Gone.kt", Some("old"), None),
            change("New.java", None, Some("new")),
        ];
        assert_eq!(mirror.changes().unwrap(), expected.into());
        assert_eq!(fs::read_to_string(real("Changed.java")).unwrap(), "old");
        assert!(real("Gone.kt").exists() && !real("New.java").exists());
    }
}
