//! Converts between paths and `file:` URIs.

use std::path::{Path, PathBuf};

use gen_lsp_types::Uri;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::paths;

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b':')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_');

/// None for anything but a file on this machine.
pub(super) fn to_path(uri: &Uri) -> Option<PathBuf> {
    paths::of_file_url(uri.as_ref()).filter(|it| it.is_absolute())
}

pub(super) fn from_path(path: &Path) -> Uri {
    // The server of a share is the host.
    let root = if paths::is_unc(path) { "" } else { "/" };
    let path = path
        .to_string_lossy()
        .replace(std::path::MAIN_SEPARATOR, "/");
    format!(
        "file://{root}{}",
        utf8_percent_encode(path.trim_start_matches('/'), ESCAPED)
    )
    .into()
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_path_survives_spaces_accents_and_brackets() {
        let path = Path::new("/my é (1)/#%/A.java");

        assert_eq!(
            from_path(path).as_ref(),
            "file:///my%20%C3%A9%20%281%29/%23%25/A.java"
        );
        assert_eq!(to_path(&from_path(path)).unwrap(), path);
        assert_eq!(to_path(&"file:/a".into()).unwrap(), Path::new("/a"));
        assert_eq!(
            [
                to_path(&"untitled:A".into()),
                to_path(&"file://server/a".into())
            ],
            [None, None]
        );
    }
}
