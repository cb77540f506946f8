//! Converts between paths and `file:` URIs.

use std::path::{Path, PathBuf};

use gen_lsp_types::Uri;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b':')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_');

/// None for anything but a file on this machine.
pub(super) fn to_path(uri: &Uri) -> Option<PathBuf> {
    let rest = uri.as_ref().strip_prefix("file:")?;
    let path = match rest.strip_prefix("//") {
        Some(rest) => rest.strip_prefix("localhost").unwrap_or(rest),
        None => rest,
    };
    let path = percent_decode_str(path).decode_utf8().ok()?;
    let below_root = path.strip_prefix('/')?;
    Some(if cfg!(windows) { below_root } else { &path }.into())
}

pub(super) fn from_path(path: &Path) -> Uri {
    let path = path
        .to_string_lossy()
        .replace(std::path::MAIN_SEPARATOR, "/");
    format!(
        "file:///{}",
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
