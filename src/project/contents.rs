//! What a jar or a folder on the class path holds, and what its classes mention.

use std::collections::BTreeMap;
use std::path::Path;

use noak::reader::Class;
use noak::reader::cpool::{Item, Utf8};
use rustc_hash::FxHashSet;
use xxhash_rust::xxh3::xxh3_64;

use super::jar::Jar;
use super::text::files_in;
use crate::{Error, Result};

#[derive(Default)]
pub(crate) struct Contents {
    /// A hash of each file, by its path with forward slashes.
    pub files: BTreeMap<String, u64>,
    /// The classes that its classes refer to.
    pub referred: FxHashSet<String>,
    /// The string constants of its classes that passed the caller's test.
    pub texts: FxHashSet<String>,
}

impl Contents {
    pub fn read(entry: &Path, is_text_wanted: impl Fn(&str) -> bool) -> Result<Self> {
        let mut contents = Self::default();
        if entry.is_dir() {
            for path in files_in(entry)? {
                let bytes = std::fs::read(&path).map_err(|error| {
                    Error::Usage(format!("cannot read {}: {error}", path.display()))
                })?;
                let name = path.strip_prefix(entry).unwrap_or(&path).to_string_lossy();
                contents.add(name.replace('\\', "/"), &bytes, &is_text_wanted);
            }
        } else {
            let jar = Jar::open(entry)?;
            for member in jar.files.iter().filter(|file| !file.path.ends_with('/')) {
                let bytes = jar.read(member).unwrap_or_default();
                contents.add(member.path.clone(), &bytes, &is_text_wanted);
            }
        }
        Ok(contents)
    }

    /// The binary names of its classes.
    pub fn classes(&self) -> impl Iterator<Item = String> {
        let paths = self.files.keys();
        paths.filter_map(|path| Some(path.strip_suffix(".class")?.replace('/', ".")))
    }

    /// The interfaces that it offers implementations of to `ServiceLoader`.
    pub fn services(&self) -> impl Iterator<Item = &str> {
        let paths = self.files.keys();
        paths.filter_map(|path| path.strip_prefix("META-INF/services/"))
    }

    fn add(&mut self, path: String, bytes: &[u8], is_text_wanted: &impl Fn(&str) -> bool) {
        if path.ends_with(".class")
            && let Ok(class) = Class::new(bytes)
        {
            let text = |index| class.pool().get::<Utf8>(index).ok()?.content.to_str();
            for item in class.pool().iter() {
                match item {
                    Item::Class(other) => {
                        let name = text(other.name).map(|name| name.replace('/', "."));
                        self.referred.extend(name);
                    }
                    Item::String(constant) => {
                        let wanted = text(constant.string).filter(|text| is_text_wanted(text));
                        self.texts.extend(wanted.map(String::from));
                    }
                    _ => {}
                }
            }
        }
        self.files.insert(path, xxh3_64(bytes));
    }
}
