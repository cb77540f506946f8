//! Paths as text, the forms in which they can be compared, and what lies at them.

use std::path::{Path, PathBuf};

use crate::{Error, Result};

pub(crate) fn text(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}

/// Empty for a path such as `/`.
pub(crate) fn file_name(path: &Path) -> String {
    text(path.file_name().unwrap_or_default().as_ref())
}

/// The file's name without its extension.
pub(crate) fn stem(path: &Path) -> String {
    text(path.file_stem().unwrap_or_default().as_ref())
}

/// A list of paths, as this system writes one in a variable or an option.
pub(crate) fn joined<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> String {
    let texts: Vec<_> = paths.into_iter().map(|it| text(it)).collect();
    texts.join(if cfg!(windows) { ";" } else { ":" })
}

pub(crate) fn absolute(path: &Path) -> PathBuf {
    std::path::absolute(path).unwrap_or_else(|_| path.into())
}

/// With links resolved, if the path exists.
pub(crate) fn canonical(path: &Path) -> PathBuf {
    dunce::canonicalize(path).unwrap_or_else(|_| path.into())
}

/// What lies directly in a folder, in no order. Nothing if the folder cannot be read.
pub(crate) fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    entries.map(|entry| entry.path())
}

/// Writes a file that only we read, and makes the folders above it.
pub(crate) fn write(path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    std::fs::create_dir_all(path.parent().unwrap_or(path))
        .and_then(|()| std::fs::write(path, bytes))
        .map_err(Error::cannot("write", path))
}

pub(crate) fn this_program() -> Result<PathBuf> {
    std::env::current_exe().map_err(|it| Error::Failed(format!("cannot find this program: {it}")))
}
