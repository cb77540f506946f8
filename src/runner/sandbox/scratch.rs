//! A worker's folder, and the lock that ties both folder and worker to the controller's life.
//!
//! The controller locks the marker file. However it dies, the system releases the lock: the worker,
//! which waits for it, exits, and the next run sweeps the folder.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::Once;
use std::{env, io};

use super::marker;

const PREFIX: &str = "testsmith-worker-";

/// The places in a worker's folder. The worker may write only under `scratch`.
#[derive(Clone)]
pub(in crate::runner) struct WorkerFolder(pub PathBuf);

impl WorkerFolder {
    pub(in crate::runner) fn setup(&self) -> PathBuf {
        self.0.join("setup.json")
    }

    pub(in crate::runner) fn scratch(&self) -> PathBuf {
        self.0.join("scratch")
    }

    pub(in crate::runner) fn cwd(&self) -> PathBuf {
        self.scratch().join("cwd")
    }

    pub(in crate::runner) fn tmp(&self) -> PathBuf {
        self.scratch().join("tmp")
    }

    pub(in crate::runner) fn open_marker(&self) -> io::Result<File> {
        File::options().read(true).write(true).open(self.marker())
    }

    pub(in crate::runner) fn marker(&self) -> PathBuf {
        self.0.join("marker")
    }
}

/// The controller's hold on a worker's folder. Dropping it removes the folder.
pub(crate) struct Scratch {
    /// Before `folder`, so that it closes first: Windows does not remove an open file.
    _lock: File,
    folder: Folder,
}

struct Folder(WorkerFolder);

impl Scratch {
    pub(crate) fn create() -> io::Result<Self> {
        static SWEEP: Once = Once::new();
        let root = crate::paths::real(env::temp_dir())?;
        SWEEP.call_once(|| sweep(&root));
        Self::create_in(&root)
    }

    /// A place for files that must not outlive the controller either.
    pub(crate) fn path(&self) -> PathBuf {
        self.layout().tmp()
    }

    pub(in crate::runner) fn layout(&self) -> &WorkerFolder {
        &self.folder.0
    }

    /// Releases the lock, as the controller's death would.
    #[cfg(test)]
    pub(in crate::runner) fn abandon(&self) {
        self._lock.unlock().unwrap();
    }

    fn create_in(root: &Path) -> io::Result<Self> {
        // Names have one length, so that a subject's work on a path is the same in every worker.
        let mut builder = tempfile::Builder::new();
        builder.prefix(PREFIX).rand_bytes(10);
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = Folder(WorkerFolder(builder.tempdir_in(root)?.keep()));
        let marker = File::create_new(folder.0.marker())?;
        marker.lock()?;
        // Sized only once it is locked: a sweep leaves an empty marker alone.
        marker.set_len(marker::SIZE as u64)?;
        fs::create_dir_all(folder.0.cwd())?;
        fs::create_dir_all(folder.0.tmp())?;
        Ok(Self {
            _lock: marker,
            folder,
        })
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        remove(&self.0);
    }
}

/// Removes the folders of controllers that died.
fn sweep(root: &Path) {
    for entry in fs::read_dir(root).into_iter().flatten().flatten() {
        let is_ours = entry.file_name().to_string_lossy().starts_with(PREFIX)
            && entry.file_type().is_ok_and(|kind| kind.is_dir());
        let layout = WorkerFolder(entry.path());
        if is_ours && is_abandoned(&layout) {
            remove(&layout);
        }
    }
}

fn is_abandoned(layout: &WorkerFolder) -> bool {
    layout.open_marker().is_ok_and(|marker| {
        marker.metadata().is_ok_and(|file| file.len() > 0) && marker.try_lock_shared().is_ok()
    })
}

/// Takes the marker last, so that a removal that is cut short is finished by a later sweep.
fn remove(layout: &WorkerFolder) {
    let scratch = layout.scratch();
    if fs::remove_dir_all(&scratch).is_err() {
        #[cfg(unix)]
        restore_access(&scratch);
        let _ = fs::remove_dir_all(&scratch);
    }
    if !scratch.exists() {
        let _ = fs::remove_dir_all(&layout.0);
    }
}

/// A subject may have made its own folders read-only.
#[cfg(unix)]
fn restore_access(folder: &Path) {
    use std::os::unix::fs::PermissionsExt;
    if fs::symlink_metadata(folder).is_ok_and(|file| file.is_dir()) {
        let _ = fs::set_permissions(folder, fs::Permissions::from_mode(0o700));
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            restore_access(&entry.path());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sweep_takes_only_the_folders_of_dead_controllers() {
        let root = tempfile::tempdir().unwrap();
        let live = Scratch::create_in(root.path()).unwrap();
        let [dead, other] = [&format!("{PREFIX}dead"), "other"].map(|name| {
            let layout = WorkerFolder(root.path().join(name));
            fs::create_dir_all(layout.tmp()).unwrap();
            fs::write(layout.marker(), [0; marker::SIZE]).unwrap();
            layout
        });
        sweep(root.path());
        assert!(live.layout().tmp().exists() && other.tmp().exists());
        assert!(!dead.0.exists());
    }

    #[test]
    fn folders_have_names_of_one_length_and_go_when_dropped() {
        let root = tempfile::tempdir().unwrap();
        let pair = [(); 2].map(|()| Scratch::create_in(root.path()).unwrap());
        let [first, second] = pair
            .each_ref()
            .map(|scratch| scratch.layout().0.as_os_str().len());
        assert_eq!(first, second);
        fs::write(pair[0].layout().tmp().join("left"), "behind").unwrap();
        drop(pair);
        assert_eq!(fs::read_dir(root.path()).unwrap().count(), 0);
    }
}
