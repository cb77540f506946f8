//! Keeps two runs from building one project, or writing to one folder of tests, at the same time.
//!
//! The operating system releases a lock when its process ends, so a killed run leaves none behind.

use std::collections::BTreeSet;
use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use xxhash_rust::xxh3::xxh3_64;

use crate::{Error, Result};

const POLL: Duration = Duration::from_millis(100);

/// The folders that this run has to itself, until the value is dropped.
#[derive(Default)]
pub(crate) struct Locks {
    held: Vec<(PathBuf, File)>,
}

/// What to do about a folder that another run is using.
#[derive(Clone, Copy)]
pub(crate) enum WhenBusy<'a> {
    Refuse,
    /// Wait for the other run to end, or for this flag to be set.
    Wait(&'a AtomicBool),
}

impl Locks {
    pub fn on<'a>(folders: impl IntoIterator<Item = &'a Path>, busy: WhenBusy) -> Result<Self> {
        let mut locks = Self::default();
        locks.add(folders, busy).map(|()| locks)
    }

    /// Takes the folders in a fixed order, so that two runs never wait for each other.
    pub fn add<'a>(
        &mut self,
        folders: impl IntoIterator<Item = &'a Path>,
        busy: WhenBusy,
    ) -> Result<()> {
        let folders: BTreeSet<_> = folders.into_iter().map(real_path).collect();
        for folder in folders {
            if self.held.iter().all(|(held, _)| *held != folder) {
                let file = lock_file(&folder)?;
                acquire(&file, &folder, busy)?;
                self.held.push((folder, file));
            }
        }
        Ok(())
    }
}

fn acquire(file: &File, folder: &Path, busy: WhenBusy) -> Result<()> {
    let mut has_told = false;
    // A file system without locks gives another error. Each write still checks that its file is
    // as the run found it.
    while let Err(TryLockError::WouldBlock) = file.try_lock() {
        if !matches!(busy, WhenBusy::Wait(is_stopped) if !is_stopped.load(Ordering::Relaxed)) {
            return Err(Error::Usage(format!(
                "another run of testsmith is working in {}\n  try again when it has ended",
                folder.display()
            )));
        }
        if !std::mem::replace(&mut has_told, true) {
            eprintln!(
                "waiting for another run of testsmith in {}",
                folder.display()
            );
        }
        std::thread::sleep(POLL);
    }
    Ok(())
}

/// The lock file is outside the folder, where neither the build nor version control sees it.
fn lock_file(folder: &Path) -> Result<File> {
    let name = format!(
        "testsmith-{:016x}.lock",
        xxh3_64(folder.as_os_str().as_encoded_bytes())
    );
    let open_in = |place: PathBuf| {
        std::fs::create_dir_all(&place)?;
        let path = place.join(&name);
        File::create_new(&path).or_else(|_| File::options().write(true).open(&path))
    };
    let cached = dirs::cache_dir().and_then(|cache| open_in(cache.join("testsmith/locks")).ok());
    cached
        .map_or_else(|| open_in(std::env::temp_dir()), Ok)
        .map_err(Error::cannot("lock", folder))
}

/// The canonical path of a folder, which need not exist yet.
fn real_path(folder: &Path) -> PathBuf {
    let folder = crate::paths::absolute(folder);
    let real = folder.ancestors().find_map(|ancestor| {
        let rest = folder.strip_prefix(ancestor).ok()?.components();
        let real = crate::paths::real(ancestor).ok()?;
        Some(real.components().chain(rest).collect())
    });
    real.unwrap_or(folder)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::project::samples::folder;

    #[test]
    fn a_folder_is_refused_under_any_spelling_until_its_holder_ends() {
        let (_keep, root) = folder();
        let tests = root.join("tests");
        let take = |folder: &Path| Locks::on([folder], WhenBusy::Refuse);
        let first = take(&tests).unwrap();
        std::fs::create_dir(&tests).unwrap();

        let error = take(&tests.join("../tests")).err().unwrap();

        assert!(error.to_string().starts_with("another run of testsmith"));
        assert!(take(&root.join("other")).is_ok());
        let is_stopped = AtomicBool::new(false);
        std::thread::scope(|scope| {
            let waiter = scope.spawn(|| Locks::on([&*tests], WhenBusy::Wait(&is_stopped)).is_ok());
            std::thread::sleep(2 * POLL);
            assert!(!waiter.is_finished());
            drop(first);
            assert!(waiter.join().unwrap());
        });
    }
}
