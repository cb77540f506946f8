//! Reads a jar's directory, files and manifest.

use rayon::prelude::*;

use std::borrow::Cow;
use std::cell::RefCell;
use std::fmt::Display;
use std::fs::File;
use std::path::{Component, Path};

use flate2::{Decompress, FlushDecompress};
use memmap2::Mmap;
use rawzip::{CompressionMethod, ZipArchive, ZipArchiveEntryWayfinder, ZipSliceArchive};

use super::text::files_in;
use crate::error::{Error, Result};
use crate::paths;

/// No class file or manifest comes near this, and a damaged jar must not exhaust memory.
const LARGEST_FILE: u64 = 64 << 20;

thread_local! {
    /// One decompressor is reused, because its state is large and aligned. With a new one for each
    /// class, glibc's heap grew by 4 GB over one application's jars.
    static INFLATER: RefCell<Decompress> = RefCell::new(Decompress::new(false));
}

pub(super) struct Jar {
    archive: ZipSliceArchive<Mmap>,
    pub files: Vec<Member>,
}

/// One file in a jar.
pub(super) struct Member {
    pub path: String,
    location: ZipArchiveEntryWayfinder,
    method: CompressionMethod,
}

/// Has `read` look at each wanted file of a jar or a folder, in parallel. A file's path has forward
/// slashes. It has no bytes if it is damaged.
pub(super) fn read_files<T: Send>(
    entry: &Path,
    is_wanted: impl Fn(&str) -> bool + Sync,
    read: impl Fn(&str, Option<&[u8]>) -> T + Sync,
) -> Result<Vec<T>> {
    if !entry.is_dir() {
        let jar = Jar::open(entry)?;
        let files = jar.files.par_iter();
        let wanted = files.filter(|it| !it.path.ends_with('/') && is_wanted(&it.path));
        return Ok(wanted
            .map(|it| read(&it.path, jar.read(it).as_deref()))
            .collect());
    }
    let files = files_in(entry)?.into_par_iter().filter_map(|file| {
        let path = paths::text(file.strip_prefix(entry).ok()?).replace('\\', "/");
        is_wanted(&path).then(|| read(&path, std::fs::read(&file).ok().as_deref()))
    });
    Ok(files.collect())
}

/// Copies the wanted files of a jar or a folder. A path that would leave the target is passed over.
pub(crate) fn extract(
    entry: &Path,
    target: &Path,
    is_wanted: impl Fn(&str) -> bool + Sync,
) -> Result<()> {
    let is_inside = |name: &str| {
        let mut parts = Path::new(name).components();
        parts.all(|it| matches!(it, Component::Normal(_)))
    };
    let read = |name: &str, bytes: Option<&[u8]>| Some((target.join(name), bytes?.to_vec()));
    let files = read_files(entry, |it| is_inside(it) && is_wanted(it), read)?;
    let mut files = files.into_iter().flatten();
    files.try_for_each(|(path, bytes)| paths::write(&path, bytes))
}

impl Jar {
    pub(super) fn open(path: &Path) -> Result<Self> {
        let broken = |cause: &dyn Display| {
            Error::Usage(format!(
                "{} is not a readable jar: {cause}\n  \
                 build or download it again, or take it off the class path",
                path.display()
            ))
        };
        let file = File::open(path).map_err(|error| broken(&error))?;
        // SAFETY: the map is only read, and like the JVM we need jars to stay as they are during a run.
        let bytes = unsafe { Mmap::map(&file) }.map_err(|error| broken(&error))?;
        let archive = ZipArchive::from_slice(bytes).map_err(|error| broken(&error))?;
        let mut files = Vec::new();
        let mut entries = archive.entries();
        while let Some(entry) = entries.next_entry().map_err(|error| broken(&error))? {
            files.push(Member {
                path: String::from_utf8_lossy(entry.file_path().as_ref()).into_owned(),
                location: entry.wayfinder(),
                method: entry.compression_method(),
            });
        }
        Ok(Self { archive, files })
    }

    /// The content of `member`, unless it is damaged.
    pub(super) fn read(&self, member: &Member) -> Option<Cow<'_, [u8]>> {
        let data = self.archive.get_entry(member.location).ok()?.data();
        if member.method == CompressionMethod::STORE {
            return Some(Cow::Borrowed(data));
        }
        let size = member.location.uncompressed_size_hint().min(LARGEST_FILE);
        let mut bytes = Vec::with_capacity(size as usize);
        INFLATER.with_borrow_mut(|inflater| {
            inflater.reset(false);
            inflater
                .decompress_vec(data, &mut bytes, FlushDecompress::Finish)
                .ok()
        })?;
        (bytes.len() as u64 >= size).then_some(Cow::Owned(bytes))
    }

    pub(super) fn manifest(&self) -> Manifest {
        let bytes = self
            .files
            .iter()
            .find(|member| member.path.eq_ignore_ascii_case("META-INF/MANIFEST.MF"))
            .and_then(|member| self.read(member));
        Manifest::parse(&bytes.unwrap_or_default())
    }

    pub(super) fn is_signed(&self) -> bool {
        self.files.iter().any(|member| {
            member.path.strip_prefix("META-INF/").is_some_and(|name| {
                !name.contains('/') && name.to_ascii_uppercase().ends_with(".SF")
            })
        })
    }
}

/// The sections of `MANIFEST.MF`, the main one first.
pub(super) struct Manifest(Vec<Section>);

type Section = Vec<(String, String)>;

impl Manifest {
    fn parse(bytes: &[u8]) -> Self {
        // Lines are joined before decoding, since a fold may fall inside a character.
        let mut lines: Vec<Vec<u8>> = Vec::new();
        for line in bytes.split(|&byte| byte == b'\n') {
            let line = line.strip_suffix(b"\r").unwrap_or(line);
            match (line.strip_prefix(b" "), lines.last_mut()) {
                (Some(rest), Some(last)) => last.extend(rest),
                _ => lines.push(line.to_vec()),
            }
        }
        let attribute = |line: &Vec<u8>| {
            let line = String::from_utf8_lossy(line);
            let (name, value) = line.split_once(':')?;
            Some((name.to_owned(), value.trim().to_owned()))
        };
        let sections = lines.split(Vec::is_empty);
        Self(
            sections
                .map(|lines| lines.iter().filter_map(attribute).collect())
                .collect(),
        )
    }

    /// An attribute of the main section.
    pub(super) fn get(&self, name: &str) -> Option<&str> {
        find(self.0.first()?, name)
    }

    pub(super) fn is_multi_release(&self) -> bool {
        is_true(self.get("Multi-Release"))
    }

    /// Whether the package in `folder`, such as `a/b/`, takes no classes from elsewhere.
    pub(super) fn seals(&self, folder: &str) -> bool {
        let own = self
            .0
            .iter()
            .find(|section| find(section, "Name") == Some(folder));
        is_true(
            own.and_then(|section| find(section, "Sealed"))
                .or(self.get("Sealed")),
        )
    }
}

fn find<'a>(section: &'a Section, name: &str) -> Option<&'a str> {
    let (_, value) = section
        .iter()
        .find(|(key, _)| key.eq_ignore_ascii_case(name))?;
    Some(value)
}

fn is_true(value: Option<&str>) -> bool {
    value.is_some_and(|value| value.eq_ignore_ascii_case("true"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_folded_inside_a_character_is_joined() {
        let manifest = Manifest::parse(b"class-path: caf\xC3\r\n \xA9.jar\r\n\r\n");
        assert_eq!(manifest.get("Class-Path"), Some("café.jar"));
    }

    #[test]
    fn a_package_section_overrides_the_seal_of_the_jar() {
        let manifest = Manifest::parse(b"Sealed: true\n\nName: a/open/\nSealed: false\n");
        assert!(manifest.seals("a/"));
        assert!(!manifest.seals("a/open/"));
    }
}
