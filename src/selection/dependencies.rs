//! Finds what differs between two builds outside their own classes: resources and libraries.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::Compiled;
use crate::Result;
use crate::project::bytecode::Call;
use crate::project::contents::Contents;

/// The methods of `Class`, `ClassLoader`, `ResourceBundle` and their like that read a resource.
const LOADING_METHODS: [&str; 7] = [
    "getResource",
    "getResources",
    "getResourceAsStream",
    "getSystemResource",
    "getSystemResources",
    "getSystemResourceAsStream",
    "getBundle",
];

#[derive(Default)]
pub(super) struct ChangedDependencies {
    /// The paths of the project's own resources that were changed, added or removed.
    pub resources: BTreeSet<String>,
    /// The classes of the libraries that changed, or that depend on something that did.
    pub classes: FxHashSet<String>,
    /// The resources that some library names.
    pub read_by_libraries: BTreeSet<String>,
}

impl ChangedDependencies {
    pub fn between(old: &Compiled, new: &Compiled) -> Result<Self> {
        let mut changed = Self::default();
        let [before, after] = [resources(old)?, resources(new)?];
        let differs = |path: &&String| before.get(*path) != after.get(*path);
        changed.resources = before
            .keys()
            .chain(after.keys())
            .filter(differs)
            .cloned()
            .collect();
        if changed.resources.is_empty() && old.libraries == new.libraries {
            return Ok(changed);
        }

        let paths: BTreeSet<_> = old
            .libraries
            .iter()
            .flatten()
            .chain(new.libraries.iter().flatten())
            .collect();
        let is_named_by = |text: &str, resource: &str| file_name(text) == file_name(resource);
        let read = |path: &Path| {
            Contents::read(path, |text| {
                changed
                    .resources
                    .iter()
                    .any(|resource| is_named_by(text, resource))
            })
        };
        let libraries: BTreeMap<_, _> = paths
            .into_par_iter()
            .map(|path| Ok((path, read(path)?)))
            .collect::<Result<_>>()?;
        let mut affected: BTreeSet<_> = replaced(old, new, &libraries);
        for (path, library) in libraries
            .iter()
            .filter(|(_, library)| !library.texts.is_empty())
        {
            affected.insert(*path);
            let is_named =
                |resource: &&String| library.texts.iter().any(|text| is_named_by(text, resource));
            changed
                .read_by_libraries
                .extend(changed.resources.iter().filter(is_named).cloned());
        }

        // A library may behave differently if it uses one that does, or loads it as a service.
        let mut open: Vec<_> = affected.iter().copied().collect();
        while let Some(path) = open.pop() {
            let classes: Vec<_> = libraries[path].classes().collect();
            let services: Vec<_> = libraries[path]
                .services()
                .map(|name| name.replace('.', "/") + ".class")
                .collect();
            for (other, library) in &libraries {
                let depends = || {
                    classes.iter().any(|class| library.referred.contains(class))
                        || services.iter().any(|file| library.files.contains_key(file))
                };
                if !affected.contains(other) && depends() {
                    affected.insert(other);
                    open.push(other);
                }
            }
            changed.classes.extend(classes);
            let interfaces = libraries[path]
                .services()
                .filter(|name| new.bytecode.0.contains_key(*name));
            changed.classes.extend(interfaces.map(String::from));
        }
        Ok(changed)
    }

    /// The changed resources that a string constant may be the name of, or a part of it.
    pub fn named_by(&self, text: &str) -> impl Iterator<Item = &String> {
        self.resources.iter().filter(move |resource| {
            // This character stands for a value in the text of a concatenation.
            text.split('\u{1}').any(|piece| {
                let piece = piece
                    .trim_start_matches("classpath:")
                    .trim_start_matches('/');
                let name = file_name(resource);
                file_name(piece) == name
                    || name.split(['.', '_']).next()
                        == Some(piece).filter(|piece| !piece.is_empty())
                    || (piece.contains('/') && resource.starts_with(piece))
            })
        })
    }

    /// Whether a call may read a changed resource. Names of resources are often computed, so any
    /// call that loads one counts.
    pub fn may_be_loaded_by(&self, call: &Call) -> bool {
        let name = call.signature.split('(').next().unwrap_or_default();
        !self.resources.is_empty()
            && (LOADING_METHODS.contains(&name) || call.owner == "java.util.ServiceLoader")
    }
}

fn file_name(path: &str) -> &str {
    path.rsplit(['/', ':']).next().unwrap_or(path)
}

/// For each path of a resource, the hashes of the files that the modules have there.
fn resources(build: &Compiled) -> Result<BTreeMap<String, BTreeSet<u64>>> {
    let mut all: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    for entry in &build.outputs {
        let files = Contents::read(entry, |_| false)?.files.into_iter();
        for (path, hash) in
            files.filter(|(path, _)| !path.ends_with(".class") && !is_metadata(path))
        {
            all.entry(path).or_default().insert(hash);
        }
    }
    Ok(all)
}

/// Build tools write these files about the build itself.
fn is_metadata(path: &str) -> bool {
    path == "META-INF/MANIFEST.MF"
        || path.starts_with("META-INF/maven/")
        || path.ends_with(".kotlin_module")
}

/// The libraries that a module has in one build, and that have no identical copy in the other.
fn replaced<'a>(
    old: &'a Compiled,
    new: &'a Compiled,
    libraries: &BTreeMap<&PathBuf, Contents>,
) -> BTreeSet<&'a PathBuf> {
    let mut replaced = BTreeSet::new();
    for (before, after) in old.libraries.iter().zip(&new.libraries) {
        for (own, others) in [(before, after), (after, before)] {
            let has_equal = |path: &PathBuf| {
                others.contains(path)
                    || others
                        .iter()
                        .any(|other| libraries[other].files == libraries[path].files)
            };
            replaced.extend(own.iter().filter(|path| !has_equal(path)));
        }
    }
    replaced
}
