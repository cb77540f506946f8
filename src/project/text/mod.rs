//! Finds and reads the user's text files, within limits on their size and number.

mod encoding;

use std::path::{Path, PathBuf};

pub(crate) use encoding::Encoding;

use super::jar::Jar;
use crate::source::Language;
use crate::{Error, Result};

/// This is far above the size of any real report, suite or configuration.
const MAX_BYTES: u64 = 256 << 20;
const MAX_SOURCE_BYTES: u64 = 4 << 20;
const MAX_FILES: usize = 200_000;

fn unreadable(path: &Path, why: &dyn std::fmt::Display) -> Error {
    Error::Usage(format!("cannot read {}: {why}", path.display()))
}

fn read(path: &Path, limit: u64) -> Result<Vec<u8>> {
    if std::fs::metadata(path)
        .map_err(|it| unreadable(path, &it))?
        .len()
        > limit
    {
        return Err(unreadable(
            path,
            &format!("it is larger than {} MB", limit >> 20),
        ));
    }
    std::fs::read(path).map_err(|it| unreadable(path, &it))
}

/// Reads UTF-8, or the encoding that a byte order mark names.
pub(crate) fn read_text(path: &Path) -> Result<String> {
    Encoding::default()
        .decode_strictly(&read(path, MAX_BYTES)?)
        .ok_or_else(|| unreadable(path, &"it is not valid Unicode\n  save it as UTF-8"))
}

/// Like `read_text`, but replaces malformed bytes. This is for logs and listings.
pub(crate) fn read_lenient(path: &Path) -> Result<String> {
    Ok(Encoding::default().decode(&read(path, MAX_BYTES)?))
}

/// Malformed bytes are replaced, as older compilers let them pass in comments.
pub(crate) fn read_source(path: &Path, encoding: Encoding) -> Result<String> {
    Ok(encoding
        .for_file(path)
        .decode(&read(path, MAX_SOURCE_BYTES)?))
}

/// Like `read_source`, but fails on malformed bytes. This is for sources whose literals must be
/// exact.
pub(crate) fn read_source_strictly(path: &Path, encoding: Encoding) -> Result<String> {
    let encoding = encoding.for_file(path);
    encoding
        .decode_strictly(&read(path, MAX_SOURCE_BYTES)?)
        .ok_or_else(|| {
            let name = String::from(encoding);
            unreadable(
                path,
                &format!("it is not valid {name}\n  name its encoding with --encoding"),
            )
        })
}

pub(crate) fn is_source(path: &Path) -> bool {
    Language::of(path) == Some(Language::Java)
}

/// The files at or below a path, in order. Links to folders are not followed.
pub(crate) fn files_in(root: &Path) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for (number, entry) in walkdir::WalkDir::new(root)
        .sort_by_file_name()
        .into_iter()
        .enumerate()
    {
        let entry = entry.map_err(|error| {
            unreadable(
                error.path().unwrap_or(root),
                &error
                    .io_error()
                    .map_or("it is a loop of links".into(), ToString::to_string),
            )
        })?;
        if number == MAX_FILES {
            return Err(unreadable(
                root,
                &format!("it holds over {MAX_FILES} files\n  name the folder of the tests"),
            ));
        }
        if entry.path().is_file() {
            found.push(entry.into_path());
        }
    }
    Ok(found)
}

/// Where a class path's sources usually are: beside each jar, and where Maven and Gradle keep them.
pub(crate) fn usual_sources(class_path: &[PathBuf], kind: &str) -> Vec<PathBuf> {
    let beside = |entry: &PathBuf| match entry.is_dir() {
        true => {
            let build = entry
                .ancestors()
                .skip(1)
                .take(3)
                .find(|it| it.ends_with("target") || it.ends_with("build"));
            Some(build?.parent()?.join("src").join(kind).join("java"))
        }
        false => Some(entry.with_file_name(format!(
            "{}-sources.jar",
            entry.file_stem()?.to_string_lossy()
        )))
        .filter(|_| kind == "main"),
    };
    class_path
        .iter()
        .filter_map(beside)
        .filter(|it| it.exists())
        .collect()
}

/// The source of a top-level class, from the first folder or jar that has it.
pub(crate) fn find_source(roots: &[PathBuf], class: &str, encoding: Encoding) -> Option<String> {
    let relative = format!("{}.java", class.replace('.', "/"));
    roots.iter().find_map(|root| match root.is_dir() {
        true => read_source(&root.join(&relative), encoding).ok(),
        false => {
            let jar = Jar::open(root).ok()?;
            let bytes = jar.read(jar.files.iter().find(|it| it.path == relative)?)?;
            (bytes.len() as u64 <= MAX_SOURCE_BYTES).then(|| encoding.decode(&bytes))
        }
    })
}
