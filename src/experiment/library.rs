//! The jars that an experiment keeps in its own folder, and their checksums.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use parking_lot::Mutex;
use sha2::{Digest, Sha256};

use crate::project::jvm_command;
use crate::project::text::{files_in, read_lenient};
use crate::report::files::write_atomically;
use crate::{Error, Result};

const DEPENDENCY_PLUGIN: &str = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1";

pub(super) struct Library {
    pub folder: PathBuf,
    /// A cache, because the many subjects of one application share its jars.
    checksums: Mutex<BTreeMap<PathBuf, String>>,
}

pub(super) fn sha256(bytes: impl AsRef<[u8]>) -> String {
    Sha256::digest(bytes)
        .iter()
        .map(|it| format!("{it:02x}"))
        .collect()
}

fn read(path: &Path) -> Result<Vec<u8>> {
    std::fs::read(path).map_err(Error::cannot_use("read", path))
}

/// The checksum of a file or, for a folder, of the names and checksums of its files.
pub(super) fn checksum(path: &Path) -> Result<String> {
    if !path.is_dir() {
        return read(path).map(sha256);
    }
    let line = |file: &PathBuf| {
        Ok(format!(
            "{}  {}\n",
            sha256(read(file)?),
            file.strip_prefix(path).unwrap_or(file).display()
        ))
    };
    files_in(path)?
        .iter()
        .map(line)
        .collect::<Result<String>>()
        .map(sha256)
}

impl Library {
    pub fn new(folder: PathBuf) -> Self {
        Self {
            folder,
            checksums: Mutex::default(),
        }
    }

    pub fn checksum(&self, path: &Path) -> Result<String> {
        let mut known = self.checksums.lock();
        if !known.contains_key(path) {
            known.insert(path.into(), checksum(path)?);
        }
        Ok(known[path].clone())
    }

    /// Copies a jar into the experiment, and returns the copy. A folder of classes stays where it
    /// is.
    pub fn keep(&self, path: &Path) -> Result<PathBuf> {
        if path.is_dir() {
            return Ok(path.into());
        }
        let bytes = read(path)?;
        let copy = self
            .folder
            .join(&sha256(&bytes)[..16])
            .join(path.file_name().unwrap_or_default());
        if !copy.exists() {
            write_atomically(&copy, bytes)?;
        }
        Ok(copy)
    }

    /// The class path of a Maven artifact, its own jar first. Maven is asked only once.
    pub fn resolve(&self, coordinates: &str) -> Result<Vec<PathBuf>> {
        let parts: Vec<_> = coordinates.trim().split(':').collect();
        let is_plain = |part: &&str| {
            !part.is_empty()
                && part
                    .chars()
                    .all(|it| it.is_ascii_alphanumeric() || "._-+".contains(it))
        };
        if !(3..=4).contains(&parts.len()) || !parts.iter().all(is_plain) {
            return Err(Error::Usage(format!(
                "{coordinates} is not a Maven artifact\n  write group:name:version, with :classifier if it has one"
            )));
        }
        let listing = self.folder.join(parts.join("_") + ".txt");
        if !listing.exists() {
            eprintln!("fetching {coordinates}");
            let copies = fetch(&parts)?
                .iter()
                .map(|it| self.keep(it))
                .collect::<Result<Vec<_>>>()?;
            let names = copies.iter().map(|copy| {
                format!(
                    "{}\n",
                    copy.strip_prefix(&self.folder).unwrap_or(copy).display()
                )
            });
            write_atomically(&listing, names.collect::<String>())?;
        }
        Ok(read_lenient(&listing)?
            .lines()
            .map(|it| self.folder.join(it))
            .collect())
    }
}

fn fetch(parts: &[&str]) -> Result<Vec<PathBuf>> {
    let failed = |why: &dyn std::fmt::Display| {
        Error::Usage(format!("Maven could not fetch {}: {why}", parts.join(":")))
    };
    let scratch = tempfile::tempdir().map_err(|it| failed(&it))?;
    let tags = ["groupId", "artifactId", "version", "classifier"]
        .iter()
        .zip(parts);
    let dependency: String = tags
        .map(|(tag, text)| format!("<{tag}>{text}</{tag}>"))
        .collect();
    let pom = format!(
        "<project><modelVersion>4.0.0</modelVersion><groupId>testsmith</groupId><artifactId>fetch</artifactId>\
        <version>1</version><dependencies><dependency>{dependency}</dependency></dependencies></project>"
    );
    write_atomically(&scratch.path().join("pom.xml"), pom)?;
    let output = jvm_command(if cfg!(windows) { "mvn.cmd" } else { "mvn" })
        .args([
            "--batch-mode",
            "--quiet",
            &format!("{DEPENDENCY_PLUGIN}:build-classpath"),
            "-Dmdep.outputFile=listing",
        ])
        .current_dir(scratch.path())
        .output()
        .map_err(|it| failed(&format!("{it}\n  put mvn on PATH")))?;
    if !output.status.success() {
        return Err(failed(
            &String::from_utf8_lossy(&output.stdout)
                .lines()
                .next()
                .unwrap_or_default(),
        ));
    }
    let listing = read_lenient(&scratch.path().join("listing"))?;
    Ok(std::env::split_paths(listing.trim())
        .filter(|it| it.extension() == Some("jar".as_ref()))
        .collect())
}
