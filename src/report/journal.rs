//! Records what a run has changed among the tests, so that it can be undone.
//!
//! The journal is on disk, because several shards write to it and the next run takes it over from
//! one that was killed.

use std::path::{Path, PathBuf};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::files;
use crate::project::text::{files_in, read_text};
use crate::{Error, Result};

#[derive(Clone)]
pub(crate) struct Journal {
    pub folder: PathBuf,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Entry {
    pub path: PathBuf,
    /// The file's bytes in Base64, or None if there was no file.
    before: Option<String>,
    /// The hash of what we left there, or None if we removed it.
    after: Option<u64>,
}

fn hash_of(path: &Path) -> Option<u64> {
    std::fs::read(path).ok().map(|bytes| xxh3_64(&bytes))
}

impl Journal {
    /// Carries out a change to some files, and notes how they were before it.
    pub fn record<T>(&self, paths: &[PathBuf], change: impl FnOnce() -> Result<T>) -> Result<T> {
        let first_seen = |path: &PathBuf| Entry {
            path: path.clone(),
            before: std::fs::read(path)
                .ok()
                .map(|bytes| BASE64_STANDARD.encode(bytes)),
            after: None,
        };
        let entries: Vec<_> = paths
            .iter()
            .map(|path| Entry::read(&self.file_for(path)).unwrap_or_else(|| first_seen(path)))
            .collect();
        let outcome = change();
        if !entries.is_empty() {
            files::create_ignored_folder(&self.folder)?;
        }
        for mut entry in entries {
            entry.after = hash_of(&entry.path);
            files::write_json(&self.file_for(&entry.path), &entry, false)?;
        }
        outcome
    }

    /// The files that we changed, and that nobody has changed since.
    pub fn entries(&self) -> Vec<Entry> {
        let files = files_in(&self.folder).unwrap_or_default();
        let mut entries: Vec<_> = files.iter().filter_map(|file| Entry::read(file)).collect();
        entries.retain(|entry| entry.old_bytes().map(|bytes| xxh3_64(&bytes)) != entry.after);
        entries.sort_by(|left, right| left.path.cmp(&right.path));
        entries
    }

    /// Makes the changes final.
    pub fn clear(&self) {
        for file in files_in(&self.folder).unwrap_or_default() {
            drop(std::fs::remove_file(file));
        }
        drop(std::fs::remove_dir(&self.folder));
    }

    fn file_for(&self, path: &Path) -> PathBuf {
        let hash = xxh3_64(path.as_os_str().as_encoded_bytes());
        self.folder.join(format!("{hash:016x}.json"))
    }
}

impl Entry {
    /// None if the file is no longer as we left it.
    fn read(file: &Path) -> Option<Self> {
        let entry: Self = serde_json::from_str(&read_text(file).ok()?).ok()?;
        (hash_of(&entry.path) == entry.after).then_some(entry)
    }

    pub fn old_bytes(&self) -> Option<Vec<u8>> {
        BASE64_STANDARD.decode(self.before.as_ref()?).ok()
    }

    /// Restores the file, and returns an entry that would redo the change. A file that a person has
    /// changed in the meantime is left alone.
    pub fn undo(&self) -> Result<Option<Self>> {
        let current = std::fs::read(&self.path).ok();
        if current.as_deref().map(xxh3_64) != self.after {
            return Ok(None);
        }
        match self.old_bytes() {
            Some(bytes) => files::replace_source(&self.path, &bytes)?,
            None => {
                std::fs::remove_file(&self.path).map_err(Error::cannot("remove", &self.path))?;
                // Also removes the folders that were made for the file, if they are now empty.
                let mut folders = self.path.ancestors().skip(1);
                folders.all(|folder| std::fs::remove_dir(folder).is_ok());
            }
        }
        Ok(Some(Self {
            path: self.path.clone(),
            before: current.map(|bytes| BASE64_STANDARD.encode(bytes)),
            after: hash_of(&self.path),
        }))
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn undoing_restores_the_first_state_but_spares_a_persons_edit() {
        let folder = tempfile::tempdir().unwrap();
        let journal = Journal {
            folder: folder.path().join("journal"),
        };
        let paths = ["old", "deep/new", "edited"].map(|name| folder.path().join(name));
        fs::write(&paths[0], "first").unwrap();
        for text in ["second", "third"] {
            let write = || {
                paths
                    .iter()
                    .try_for_each(|path| files::write_atomically(path, text))
            };
            journal.record(&paths, write).unwrap();
        }
        let entries = journal.entries();
        fs::write(&paths[2], "mine").unwrap();

        let redo: Vec<_> = entries
            .iter()
            .filter_map(|entry| entry.undo().unwrap())
            .collect();

        assert_eq!(fs::read_to_string(&paths[0]).unwrap(), "first");
        assert!(!folder.path().join("deep").exists());
        assert_eq!(fs::read_to_string(&paths[2]).unwrap(), "mine");
        redo[0].undo().unwrap();
        assert_eq!(fs::read_to_string(&paths[1]).unwrap(), "third");
    }
}
