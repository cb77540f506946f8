//! Paths as text, the forms in which they can be compared, and what lies at them.

use std::path::{Component, Path, PathBuf, Prefix};

use percent_encoding::percent_decode_str;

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

/// With links resolved, and in a form that the JVM and the build tools take.
pub(crate) fn real(path: impl AsRef<Path>) -> std::io::Result<PathBuf> {
    let real = std::fs::canonicalize(path)?;
    Ok(real
        .to_str()
        .and_then(without_verbatim_prefix)
        .map_or(real, PathBuf::from))
}

/// Windows resolves a path to `\\?\C:\a` or `\\?\UNC\server\share`, which Java cannot parse. Both
/// Java and Rust add that prefix themselves where a long path needs it.
fn without_verbatim_prefix(path: &str) -> Option<String> {
    let rest = path.strip_prefix(r"\\?\")?;
    match rest.strip_prefix(r"UNC\") {
        Some(share) => Some(format!(r"\\{share}")),
        None => (rest.get(1..2) == Some(":")).then(|| rest.into()),
    }
}

/// The same if the path exists, and else the path as it is.
pub(crate) fn canonical(path: &Path) -> PathBuf {
    real(path).unwrap_or_else(|_| path.into())
}

/// Whether a path is on a share of Windows', as `\\server\share\a` is.
pub(crate) fn is_unc(path: &Path) -> bool {
    matches!(path.components().next(), Some(Component::Prefix(it)) if matches!(it.kind(), Prefix::UNC(..)))
}

/// The path of a `file:` URL. None for any other, and outside Windows for one on another host.
pub(crate) fn of_file_url(url: &str) -> Option<PathBuf> {
    file_url_path(url, cfg!(windows)).map(PathBuf::from)
}

fn file_url_path(url: &str, is_windows: bool) -> Option<String> {
    let rest = percent_decode_str(url.strip_prefix("file:")?)
        .decode_utf8()
        .ok()?;
    let (host, path) = match rest.strip_prefix("//") {
        Some(rest) => rest.split_at(rest.find('/')?),
        None => ("", &*rest),
    };
    let has_drive = path.starts_with('/') && path.get(2..3) == Some(":");
    match host {
        "" | "localhost" if is_windows && has_drive => Some(path[1..].into()),
        "" | "localhost" => Some(path.into()),
        _ => is_windows.then(|| format!("//{host}{path}")),
    }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_drive_and_a_share_lose_the_prefix_that_java_cannot_parse() {
        let plain = |path| without_verbatim_prefix(path);

        assert_eq!(plain(r"\\?\C:\a").unwrap(), r"C:\a");
        assert_eq!(
            plain(r"\\?\UNC\server\share\a").unwrap(),
            r"\\server\share\a"
        );
        assert_eq!([plain(r"\\?\Volume{1}\a"), plain("/a")], [None, None]);
    }

    #[test]
    fn a_file_url_may_name_a_drive_or_a_share_on_windows() {
        for (url, on_windows, elsewhere) in [
            ("file:///c%3A/a%20b", "c:/a b", Some("/c:/a b")),
            ("file:/C:/a", "C:/a", Some("/C:/a")),
            ("file://server/share/a", "//server/share/a", None),
            (
                "file:////server/share/a",
                "//server/share/a",
                Some("//server/share/a"),
            ),
        ] {
            assert_eq!(file_url_path(url, true).unwrap(), on_windows);
            assert_eq!(file_url_path(url, false).as_deref(), elsewhere);
        }
    }
}
