//! Finds the file that a class was compiled from.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::java::names::simple_name;
use crate::project::build::Module;
use crate::project::bytecode::Bytecode;
use crate::project::text::{files_in, read_source};
use crate::source::Language;
use crate::source::tokens::words;
use crate::subject::class::package_of;
use crate::{Result, paths};

/// A project's hand-written and generated sources, by file name.
#[derive(Default)]
pub(crate) struct Sources {
    files: BTreeMap<String, Vec<PathBuf>>,
    modules: Vec<Module>,
    /// In Python, the name of a module says which file it is.
    by_name: BTreeMap<String, PathBuf>,
}

impl Sources {
    pub fn new(modules: &[Module]) -> Result<Self> {
        Ok(Self {
            modules: modules.to_vec(),
            ..Self::in_folders(modules.iter().flat_map(|it| &it.sources))?
        })
    }

    pub fn in_folders<'a>(roots: impl Iterator<Item = &'a PathBuf>) -> Result<Self> {
        let mut files: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for root in roots.filter_map(|it| paths::real(it).ok()) {
            for path in files_in(&root)?
                .into_iter()
                .filter(|it| Language::of(it).is_some())
            {
                files.entry(paths::file_name(&path)).or_default().push(path);
            }
        }
        Ok(Self {
            files,
            ..Self::default()
        })
    }

    pub fn of_modules(modules: &BTreeMap<String, PathBuf>) -> Self {
        let mut sources = Self {
            by_name: modules.clone(),
            ..Self::default()
        };
        for path in modules.values() {
            sources
                .files
                .entry(paths::file_name(path))
                .or_default()
                .push(path.clone());
        }
        sources
    }

    /// A Kotlin file need not lie in its package's folder.
    pub fn of(&self, class: &str, bytecode: &Bytecode) -> Option<&Path> {
        if let Some(path) = self.by_name.get(bytecode.top_level(class)) {
            return Some(path);
        }
        let usual = || format!("{}.java", simple_name(bytecode.top_level(class)));
        let name = bytecode
            .0
            .get(class)?
            .source_name
            .clone()
            .unwrap_or_else(usual);
        let candidates = self.files.get(&name)?;
        let package: Vec<_> = package_of(class)
            .split('.')
            .filter(|it| !it.is_empty())
            .collect();
        let in_place = package.iter().collect::<PathBuf>().join(&name);
        let declares = |path: &&PathBuf| {
            self.read(path).is_ok_and(|text| {
                words(&text)
                    .skip_while(|&it| it != "package")
                    .skip(1)
                    .take(package.len())
                    .eq(package.iter().copied())
            })
        };
        let found = candidates
            .iter()
            .filter(|it| it.ends_with(&in_place))
            .min_by_key(|it| it.components().count());
        found
            .or_else(|| candidates.iter().find(declares))
            .map(PathBuf::as_path)
    }

    /// Whether a file is one of the main sources.
    pub fn has(&self, path: &Path) -> bool {
        let name = paths::file_name(path);
        self.files
            .get(&*name)
            .is_some_and(|paths| paths.iter().any(|own| own == path))
    }

    /// Reads a source in the encoding of its module.
    pub(super) fn read(&self, path: &Path) -> Result<String> {
        let has_it = |module: &&Module| module.sources.iter().any(|root| path.starts_with(root));
        let module = self.modules.iter().find(has_it);
        read_source(
            path,
            module
                .map(|module| module.java.encoding)
                .unwrap_or_default(),
        )
    }

    pub(super) fn is_generated(&self, path: &Path) -> bool {
        self.modules.iter().any(|it| it.is_generated(path))
    }
}
