//! Everything that a request can name, under each way of saying it.

use std::collections::{BTreeMap, BTreeSet};

use super::words::fold;
use crate::plan::Inventory;
use crate::project::select;
use crate::subject::class::package_of;

/// Shorter words resemble too many names for a guess to be useful.
const MIN_LENGTH_TO_GUESS: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum NameKind {
    Class,
    Package,
    Module,
    Glob,
    Method,
}

#[derive(Clone, Debug)]
pub(super) struct Name {
    pub kind: NameKind,
    /// The full name. For a method it is `a.B#name`.
    pub name: String,
    /// The indices of its classes in the inventory.
    pub classes: BTreeSet<usize>,
}

pub(super) struct Names<'a> {
    inventory: &'a Inventory,
    all: Vec<Name>,
    /// Indices of names, by each suffix of the full name after `fold`.
    by_key: BTreeMap<String, Vec<usize>>,
}

impl Name {
    pub fn label(&self) -> String {
        format!(
            "{} {}",
            format!("{:?}", self.kind).to_lowercase(),
            self.name
        )
    }

    pub fn is_method(&self) -> bool {
        self.kind == NameKind::Method
    }

    pub fn is_group(&self) -> bool {
        !matches!(self.kind, NameKind::Class | NameKind::Method)
    }

    /// The suffixes of the name, from the shortest to the whole name.
    fn keys(&self) -> impl Iterator<Item = String> {
        let starts = self.name.rmatch_indices(['.', '#', ':']).map(|it| it.0);
        starts.chain([0]).map(|it| fold(&self.name[it..]))
    }
}

impl<'a> Names<'a> {
    pub fn new(inventory: &'a Inventory) -> Self {
        let mut named: BTreeMap<(NameKind, String), BTreeSet<usize>> = BTreeMap::new();
        for (at, it) in inventory.classes.iter().enumerate() {
            let packages =
                std::iter::successors(Some(package_of(&it.class)), |it| Some(package_of(it)));
            let packages = packages.take_while(|it| !it.is_empty());
            let methods = it
                .methods
                .iter()
                .map(|name| (NameKind::Method, format!("{}#{name}", it.class)));
            let own = [
                (NameKind::Class, it.class.clone()),
                (NameKind::Module, it.module.clone()),
            ];
            for key in packages
                .map(|it| (NameKind::Package, it.into()))
                .chain(own)
                .chain(methods)
            {
                named.entry(key).or_default().insert(at);
            }
        }
        let all: Vec<_> = named
            .into_iter()
            .map(|((kind, name), classes)| Name {
                kind,
                name,
                classes,
            })
            .collect();
        let mut by_key: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (at, name) in all.iter().enumerate() {
            // The functions of a Kotlin file are in a class that ends in Kt.
            let file = name.keys().next().filter(|_| name.name.ends_with("Kt"));
            let file = file.map(|it| it[..it.len() - 2].to_owned());
            for key in name.keys().chain(file).filter(|it| !it.is_empty()) {
                by_key.entry(key).or_default().push(at);
            }
        }
        Self {
            inventory,
            all,
            by_key,
        }
    }

    pub fn called(&self, folded: &str) -> Vec<Name> {
        let found = self.by_key.get(folded).into_iter().flatten();
        found.map(|&at| self.all[at].clone()).collect()
    }

    pub fn matching(&self, glob: &str) -> Option<Name> {
        let all = self.inventory.classes.iter().enumerate();
        // Globs work as in `--class`, except that one without a dot matches simple names.
        let full = if glob.contains('.') {
            glob.into()
        } else {
            format!("**.{glob}")
        };
        let found = all.filter(|it| select::matches(full.as_bytes(), it.1.class.as_bytes()));
        let name = Name {
            kind: NameKind::Glob,
            name: glob.into(),
            classes: found.map(|it| it.0).collect(),
        };
        (!name.classes.is_empty()).then_some(name)
    }

    /// The names that a word may be a misspelling or a part of, the likeliest first.
    pub fn resembling(&self, folded: &str) -> Vec<Name> {
        let length = folded.chars().count();
        let score = |name: &Name| {
            let key = name.keys().next()?;
            let distance = strsim::osa_distance(&key, folded);
            let is_part = key.contains(folded) && !name.is_method();
            (distance <= length.div_ceil(5) || is_part).then_some(distance)
        };
        let all = self.all.iter().filter(|_| length >= MIN_LENGTH_TO_GUESS);
        let mut found: Vec<_> = all.filter_map(|it| Some((score(it)?, it))).collect();
        found.sort_by_key(|it| it.0);
        found.into_iter().map(|it| it.1.clone()).collect()
    }
}
