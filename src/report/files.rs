//! Reads and writes the user's files without losing anything.

use std::io::Write;
use std::path::Path;

use crate::junit::is_untouched;
use crate::{Error, Result};

/// Far above any real report, suite or configuration.
const MAX_BYTES: u64 = 256 << 20;

/// Reads UTF-8, or UTF-16 with a byte order mark, as Windows shells write it.
pub(crate) fn read_text(path: &Path) -> Result<String> {
    let unreadable = |why: &dyn std::fmt::Display| {
        Error::Usage(format!("cannot read {}: {why}", path.display()))
    };
    if std::fs::metadata(path).map_err(|it| unreadable(&it))?.len() > MAX_BYTES {
        return Err(unreadable(&format!(
            "it is larger than {} MB",
            MAX_BYTES >> 20
        )));
    }
    let bytes = std::fs::read(path).map_err(|it| unreadable(&it))?;
    let wide = |rest: &[u8], unit: fn([u8; 2]) -> u16| {
        String::from_utf16(
            &rest
                .as_chunks()
                .0
                .iter()
                .copied()
                .map(unit)
                .collect::<Vec<_>>(),
        )
        .ok()
    };
    let text = match &bytes[..] {
        [0xff, 0xfe, rest @ ..] => wide(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => wide(rest, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => String::from_utf8(rest.to_vec()).ok(),
    };
    text.ok_or_else(|| unreadable(&"it is not valid Unicode\n  save it as UTF-8"))
}

pub(crate) fn write_atomically(path: &Path, content: &str) -> Result<()> {
    let write = || {
        let folder = path
            .parent()
            .filter(|it| !it.as_os_str().is_empty())
            .unwrap_or(Path::new("."));
        std::fs::create_dir_all(folder)?;
        // Opened as any new file is, so that it gets the user's usual permissions.
        let create = |path: &Path| std::fs::File::create_new(path);
        let mut file = tempfile::Builder::new()
            .prefix(".testsmith")
            .make_in(folder, create)?;
        file.write_all(content.as_bytes())?;
        file.as_file().sync_all()?;
        file.persist(path).map(drop).map_err(|it| it.error)
    };
    write().map_err(|error| Error::Failed(format!("cannot write {}: {error}", path.display())))
}

/// Refuses to replace a suite that a person wrote or edited.
pub(crate) fn check_replaceable(path: &Path) -> Result<()> {
    if !path.exists() || read_text(path).is_ok_and(|source| is_untouched(&source)) {
        return Ok(());
    }
    Err(Error::Failed(format!(
        "{} was written or edited by a person, so it is left alone\n  rename or remove it, or choose another --out",
        path.display()
    )))
}
