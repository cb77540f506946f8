//! Turns `--classpath` into the jars and folders that the JVM would search, in its order.

use std::path::{self, Path, PathBuf};
use std::{fs, str};

use rustc_hash::FxHashSet;

use super::jar::Jar;
use crate::error::{Error, Result};

const SEPARATOR: char = if cfg!(windows) { ';' } else { ':' };

#[derive(Clone, Debug, Default)]
pub(crate) struct ClassPath {
    entries: Vec<PathBuf>,
    seen: FxHashSet<PathBuf>,
    warnings: Vec<String>,
}

impl ClassPath {
    /// Reads `spec` as `java -cp` does, or the file that it names after an `@`.
    pub(crate) fn parse(spec: &str) -> Result<Self> {
        let text = match spec.strip_prefix('@') {
            Some(file) => read_text(Path::new(unquote(file)))?,
            None => spec.to_owned(),
        };
        let parts = text
            .split(['\n', '\r', SEPARATOR])
            .map(unquote)
            .filter(|part| !part.is_empty());
        let mut class_path = Self::default();
        for part in parts.map(Path::new) {
            match part.parent() {
                Some(folder) if part.ends_with("*") => class_path.add_jars_in(folder),
                _ => class_path.add_named(part),
            }
        }
        if class_path.entries.is_empty() {
            let cause = class_path
                .warnings
                .first()
                .map_or("the class path is empty", String::as_str);
            return Err(Error::Usage(format!(
                "{cause}\n  give --classpath the compiled classes: jars or folders, separated by '{SEPARATOR}'"
            )));
        }
        Ok(class_path)
    }

    /// The class path of these entries, and of what their manifests add.
    pub(crate) fn from_entries(entries: Vec<PathBuf>) -> Self {
        let mut class_path = Self::default();
        for entry in entries {
            class_path.add_named(&entry);
        }
        class_path
    }

    /// Absolute paths that exist, each once.
    pub(crate) fn entries(&self) -> &[PathBuf] {
        &self.entries
    }

    /// One line for each entry that was left out.
    pub(crate) fn warnings(&self) -> &[String] {
        &self.warnings
    }

    fn add_jars_in(&mut self, folder: &Path) {
        let mut jars: Vec<PathBuf> = crate::paths::entries(&Path::new(".").join(folder))
            .filter(|path| has_extension(path, "jar"))
            .collect();
        if jars.is_empty() {
            self.warn(&folder.join("*"), "matches no jar");
        }
        jars.sort();
        for jar in jars {
            self.add_named(&jar);
        }
    }

    fn add_named(&mut self, entry: &Path) {
        if entry.exists() {
            self.add(entry);
        } else {
            self.warn(entry, "does not exist");
        }
    }

    fn add(&mut self, entry: &Path) {
        let (Ok(absolute), Ok(real)) = (path::absolute(entry), crate::paths::real(entry)) else {
            return;
        };
        if !self.seen.insert(real.clone()) {
            return;
        }
        if real.is_dir() {
            return self.entries.push(real);
        }
        let jar = real.is_file().then(|| Jar::open(&real).ok()).flatten();
        let Some(jar) = jar else {
            // A broken jar is kept, so that the index reports it. Maven also lists POMs, which Java
            // ignores.
            if real.is_file()
                && (has_extension(&absolute, "jar") || has_extension(&absolute, "zip"))
            {
                return self.entries.push(real);
            }
            return self.warn(entry, "is neither a jar nor a folder");
        };
        self.entries.push(real.clone());
        let manifest = jar.manifest();
        for url in manifest
            .get("Class-Path")
            .unwrap_or_default()
            .split_whitespace()
        {
            // Manifests often name optional jars, so a missing one is not worth a warning.
            self.add(&real.with_file_name("").join(path_of_url(url)));
        }
    }

    fn warn(&mut self, entry: &Path, problem: &str) {
        let entry = entry.display();
        self.warnings
            .push(format!("the class path entry {entry} {problem}"));
    }
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension()
        .is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

/// Quotes may surround one entry or the whole list, so they need not pair up.
fn unquote(text: &str) -> &str {
    text.trim().trim_matches(['"', '\''])
}

/// Reads UTF-8, or the UTF-16 that Windows PowerShell writes.
fn read_text(file: &Path) -> Result<String> {
    let unreadable = |cause: String| {
        Error::Usage(format!(
            "cannot read the class path file {}: {cause}\n  \
             after @, name a text file that lists the entries",
            file.display()
        ))
    };
    let bytes = fs::read(file).map_err(|error| unreadable(error.to_string()))?;
    super::text::Encoding::default()
        .decode_strictly(&bytes)
        .ok_or_else(|| unreadable("it is neither UTF-8 nor UTF-16".to_owned()))
}

fn path_of_url(url: &str) -> PathBuf {
    let relative = || {
        percent_encoding::percent_decode_str(url)
            .decode_utf8_lossy()
            .into_owned()
            .into()
    };
    crate::paths::of_file_url(url).unwrap_or_else(relative)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::project::samples::{folder, jar, write};

    fn parse(parts: &[PathBuf]) -> Result<ClassPath> {
        ClassPath::parse(std::env::join_paths(parts).unwrap().to_str().unwrap())
    }

    #[test]
    fn a_wildcard_gives_the_jars_of_a_folder_in_order() {
        let (_keep, lib) = folder();
        jar(&lib.join("b.jar"), "", &[]);
        jar(&lib.join("a.JAR"), "", &[]);
        write(&lib.join("notes.txt"), "");
        let class_path = parse(&[lib.join("*")]).unwrap();
        assert_eq!(class_path.entries(), [lib.join("a.JAR"), lib.join("b.jar")]);
    }

    #[test]
    fn manifests_are_followed_in_place_and_through_cycles() {
        let (_keep, lib) = folder();
        let [first, named, last] = ["a.jar", "my lib/b.jar", "c.jar"].map(|name| lib.join(name));
        jar(&first, "Class-Path: my%20lib/b.jar optional.jar\n", &[]);
        jar(&named, "Class-Path: ../a.jar\n", &[]);
        jar(&last, "", &[]);
        let class_path = ClassPath::from_entries(vec![first.clone(), last.clone()]);
        assert_eq!(class_path.entries(), [first, named, last]);
        assert!(class_path.warnings().is_empty());
    }

    #[test]
    fn a_list_file_is_read_in_every_common_encoding() {
        let (_keep, root) = folder();
        let entries = ["café au lait", "b", "c"].map(|name| root.join(name));
        for entry in &entries {
            fs::create_dir(entry).unwrap();
        }
        let [a, b, c] = entries.each_ref().map(|entry| entry.display());
        let text = format!("\u{FEFF}\"{a}\"\r\n\r\n{b}{SEPARATOR}{c}\r\n");
        for bytes in [
            text.as_bytes().to_vec(),
            text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        ] {
            write(&root.join("list"), bytes);
            let class_path = ClassPath::parse(&format!("@{}", root.join("list").display()));
            assert_eq!(class_path.unwrap().entries(), entries);
        }
    }

    #[test]
    fn a_missing_entry_is_an_error_only_when_nothing_else_exists() {
        let (_keep, root) = folder();
        let error = parse(&[root.join("gone")]).unwrap_err();
        assert!(matches!(error, Error::Usage(message) if message.contains("gone does not exist")));

        let class_path = parse(&[root.join("gone"), root.clone()]).unwrap();
        assert_eq!(class_path.entries(), [root]);
        assert_eq!(class_path.warnings().len(), 1);
    }

    #[test]
    fn a_pom_is_left_out_with_a_warning() {
        let (_keep, root) = folder();
        write(&root.join("a.pom"), "<project/>");
        let class_path = parse(&[root.join("a.pom"), root.clone()]).unwrap();
        assert_eq!(class_path.entries(), [root]);
        assert!(class_path.warnings()[0].contains("neither a jar nor a folder"));
    }
}
