//! Puts code from inside the binary where it can be loaded.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::{Error, Result};

/// Has `unpack` fill a folder below the user's cache or, failing that, below the temporary folder.
pub(crate) fn in_cache(
    what: &str,
    unpack: impl Fn(&Path) -> io::Result<PathBuf>,
) -> Result<PathBuf> {
    let cache = dirs::cache_dir().map(|cache| cache.join("testsmith"));
    let temporary = std::env::temp_dir().join(format!("testsmith-jars-{}", user()));
    in_first(what, cache.into_iter().chain([temporary]), unpack)
}

pub(crate) fn in_first(
    what: &str,
    roots: impl IntoIterator<Item = PathBuf>,
    unpack: impl Fn(&Path) -> io::Result<PathBuf>,
) -> Result<PathBuf> {
    let mut failures = Vec::new();
    for root in roots {
        match unpack(&root) {
            Ok(folder) => return Ok(folder),
            Err(error) => failures.push(format!("{} ({error})", root.display())),
        }
    }
    Err(Error::Usage(format!(
        "cannot unpack {what} in {}\n  set TMPDIR to a folder that you can write to",
        failures.join(" or ")
    )))
}

/// Another run may be reading or writing the same file, so it appears whole or not at all.
pub(crate) fn write_unless_whole(
    path: &Path,
    is_whole: impl Fn() -> bool,
    write: impl FnOnce(&mut File) -> io::Result<()>,
) -> io::Result<()> {
    if is_whole() {
        return Ok(());
    }
    let mut partial = NamedTempFile::new_in(path.parent().unwrap_or(path))?;
    write(partial.as_file_mut())?;
    match partial.persist(path) {
        Err(failure) if !is_whole() => Err(failure.error),
        _ => Ok(()),
    }
}

/// Code is run from this folder, so nobody else may have made it.
#[cfg(unix)]
pub(crate) fn create_own_folder(folder: &Path) -> io::Result<()> {
    use std::os::unix::fs::{DirBuilderExt, MetadataExt};
    fs::DirBuilder::new()
        .recursive(true)
        .mode(0o700)
        .create(folder)?;
    if fs::symlink_metadata(folder)?.uid() != user() {
        return Err(io::Error::other("it belongs to another user"));
    }
    Ok(())
}

#[cfg(unix)]
pub(crate) fn user() -> u32 {
    // SAFETY: geteuid takes nothing and cannot fail.
    unsafe { libc::geteuid() }
}

#[cfg(windows)]
pub(crate) fn create_own_folder(folder: &Path) -> io::Result<()> {
    fs::create_dir_all(folder)
}

/// Each user already has a temporary folder of their own.
#[cfg(windows)]
pub(crate) fn user() -> u32 {
    0
}
