//! Writes files atomically, and keeps the permissions, links and encoding of those that it
//! replaces.

use std::fs::Metadata;
use std::io::Write;
use std::path::Path;

use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::xxh3_64;

use crate::merge::header::is_untouched;
use crate::project::text::{Encoding, read_source, read_text};
use crate::{Error, Result, paths};

pub(crate) fn write_atomically(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    write_via_temporary_file(path, content.as_ref(), None)
}

/// `like` is the file whose permissions and owner the new one is to have.
fn write_via_temporary_file(path: &Path, content: &[u8], like: Option<&Metadata>) -> Result<()> {
    let write = || {
        let folder = path
            .parent()
            .filter(|it| !it.as_os_str().is_empty())
            .unwrap_or(Path::new("."));
        std::fs::create_dir_all(folder)?;
        // Removes any temporary file that a run left behind when it was killed while writing.
        let prefix = format!(
            ".testsmith-{:016x}",
            xxh3_64(path.file_name().unwrap_or_default().as_encoded_bytes())
        );
        let leftovers = folder
            .read_dir()?
            .flatten()
            .filter(|it| it.file_name().to_string_lossy().starts_with(&prefix));
        leftovers.for_each(|it| drop(std::fs::remove_file(it.path())));
        // Opened as any new file is, so that it gets the user's usual permissions.
        let create = |path: &Path| std::fs::File::create_new(path);
        let mut file = tempfile::Builder::new()
            .prefix(&prefix)
            .make_in(folder, create)?;
        if let Some(old) = like {
            #[cfg(unix)]
            {
                use std::os::unix::fs::{MetadataExt, fchown};
                // Only root may give a file away, and for anybody else it is already theirs.
                drop(fchown(file.as_file(), Some(old.uid()), Some(old.gid())));
            }
            file.as_file().set_permissions(old.permissions())?;
        }
        file.write_all(content)?;
        file.as_file().sync_all()?;
        file.persist(path).map(drop).map_err(|it| it.error)
    };
    write().map_err(Error::cannot("write", path))
}

/// Writes a source in the build's encoding, or in that of the byte order mark that the file has.
pub(crate) fn write_source(path: &Path, text: &str, encoding: Encoding) -> Result<()> {
    let old = std::fs::read(path).unwrap_or_default();
    replace_source(path, &encoding.for_file(path).encode(text, &old))
}

/// Changes only a file's content. It keeps its permissions, and every link to it stays a link.
pub(crate) fn replace_source(path: &Path, bytes: &[u8]) -> Result<()> {
    let real = paths::canonical(path);
    let old = real.metadata().ok();
    // Renaming a temporary file over this one would break its hard links.
    #[cfg(unix)]
    if old
        .as_ref()
        .is_some_and(|old| std::os::unix::fs::MetadataExt::nlink(old) > 1)
    {
        return std::fs::write(&real, bytes).map_err(Error::cannot("write", path));
    }
    write_via_temporary_file(&real, bytes, old.as_ref())
}

/// Refuses to replace a suite that a person wrote or edited.
pub(crate) fn check_replaceable(path: &Path, encoding: Encoding) -> Result<()> {
    if !path.exists() || read_source(path, encoding).is_ok_and(|source| is_untouched(&source)) {
        return Ok(());
    }
    Err(left_alone(path))
}

pub(crate) fn left_alone(path: &Path) -> Error {
    Error::Failed(format!(
        "{} was written or edited by a person, so it is left alone\n  rename or remove it, or choose another --out",
        path.display()
    ))
}

pub(crate) fn write_json(
    path: &Path,
    value: &impl serde::Serialize,
    is_pretty: bool,
) -> Result<()> {
    let json = if is_pretty {
        serde_json::to_string_pretty(value).map(|it| with_numbers_in_rows(&it))
    } else {
        serde_json::to_string(value)
    };
    write_atomically(path, json.map_err(Error::cannot("write", path))? + "\n")
}

/// Puts each list of numbers on one line. They are most of a report, and `serde_json` gives each
/// number a line.
fn with_numbers_in_rows(pretty: &str) -> String {
    let mut text = String::with_capacity(pretty.len());
    let mut is_in_row = false;
    for line in pretty.lines() {
        let is_number = line
            .trim_start()
            .starts_with(|it: char| it.is_ascii_digit());
        if is_number || is_in_row {
            text += if text.ends_with(',') { " " } else { "" };
            text += line.trim_start();
        } else {
            text += if text.is_empty() { "" } else { "\n" };
            text += line;
        }
        is_in_row = is_number;
    }
    text
}

/// Makes a folder of ours, which git is to pass over.
pub(crate) fn create_ignored_folder(folder: &Path) -> Result<()> {
    let rules = folder.join(".gitignore");
    match rules.exists() {
        true => Ok(()),
        false => write_atomically(&rules, "*\n"),
    }
}

/// Reads JSON whose `format` may be up to `newest`. `what` is its name in messages.
pub(crate) fn read_json<T: DeserializeOwned>(path: &Path, what: &str, newest: u32) -> Result<T> {
    let unusable =
        |why: String| Error::Usage(format!("{} is not a usable {what}: {why}", path.display()));
    let json: serde_json::Value =
        serde_json::from_str(&read_text(path)?).map_err(|it| unusable(it.to_string()))?;
    if let Some(format) = json["format"].as_u64().filter(|&it| it > newest.into()) {
        return Err(unusable(format!(
            "its format is {format}, and this version reads up to {newest}\n  upgrade testsmith"
        )));
    }
    serde_json::from_value(json).map_err(|it| unusable(it.to_string()))
}

/// Writes a source, or removes its file if there is none.
pub(crate) fn write_or_remove(path: &Path, text: Option<&str>, encoding: Encoding) -> Result<()> {
    match text {
        Some(text) => write_source(path, text, encoding),
        None if !path.exists() => Ok(()),
        None => std::fs::remove_file(path).map_err(Error::cannot("remove", path)),
    }
}

/// None if there is no such file.
pub(crate) fn current_source(path: &Path, encoding: Encoding) -> Result<Option<String>> {
    path.exists()
        .then(|| read_source(path, encoding))
        .transpose()
}

/// Refuses to go on if a file no longer holds what was read. None stands for no file.
pub(crate) fn check_unchanged(
    path: &Path,
    expected: &Option<String>,
    encoding: Encoding,
) -> Result<()> {
    match current_source(path, encoding)? == *expected {
        true => Ok(()),
        false => Err(Error::Usage(format!(
            "{} has changed since it was read, so it is left alone\n  ask for its tests again",
            path.display()
        ))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[cfg(unix)]
    #[test]
    fn a_rewritten_source_keeps_its_mode_its_links_and_its_encoding() {
        use std::fs;
        use std::os::unix::fs::{PermissionsExt, symlink};
        let folder = tempfile::tempdir().unwrap();
        let [real, link, twin] =
            ["Real.java", "Link.java", "Twin.java"].map(|name| folder.path().join(name));
        let cyrillic = "windows-1251".parse().unwrap();
        fs::write(&real, b"// \xe4\n").unwrap();
        fs::set_permissions(&real, fs::Permissions::from_mode(0o750)).unwrap();
        symlink(&real, &link).unwrap();

        write_source(&link, "// д\n// а\n", cyrillic).unwrap();

        assert!(link.is_symlink());
        assert_eq!(fs::read(&real).unwrap(), b"// \xe4\n// \xe0\n");
        assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o750);

        fs::hard_link(&real, &twin).unwrap();
        write_source(&real, "new", cyrillic).unwrap();

        assert_eq!(fs::read(&twin).unwrap(), b"new");
    }

    #[test]
    fn a_list_of_numbers_takes_one_line() {
        let value = serde_json::json!({"a": [[1, 20], []], "b": ["3,\n4"]});

        assert_eq!(
            with_numbers_in_rows(&format!("{value:#}")),
            "{\n  \"a\": [\n    [1, 20],\n    []\n  ],\n  \"b\": [\n    \"3,\\n4\"\n  ]\n}"
        );
    }
}
