//! Chooses the subjects of a run, and the code to aim at in each.

mod changes;
mod dependencies;
mod impact;
mod scope;
mod shard;
mod skip;
mod sources;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

pub(crate) use changes::{Changes, Compiled};
pub(crate) use scope::{Scope, SourceLocation};
pub(crate) use shard::Shard;
pub(crate) use skip::Skip;
pub(crate) use sources::Sources;

use crate::Result;
use crate::project::bytecode::Bytecode;
use crate::project::select::matches;

/// The fixed cost of searching any class, counted in branches.
const BASE_WEIGHT: usize = 20;

/// What the user has asked for, beyond naming classes.
#[derive(Default)]
pub(crate) struct Criteria {
    pub methods: Vec<String>,
    pub places: Vec<SourceLocation>,
    /// Classes that are selected whole, even if `places` names only lines of others.
    pub beside_places: BTreeSet<String>,
    pub excludes: Vec<String>,
    /// If present, only the classes that these changes affect are searched.
    pub changes: Option<Changes>,
    pub max_callers: usize,
    pub skips_generated: bool,
    pub skips_trivial: bool,
    /// The classes that already have tests of ours, which are rerun even if nothing is added.
    pub tested: BTreeSet<String>,
    pub shard: Option<Shard>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct ChosenClass {
    pub class: String,
    /// The code to search, or None for the whole class.
    pub scope: Option<Scope>,
    /// The user named this very class, so it is a failure if nothing is written for it.
    pub is_named: bool,
    /// An estimate of the work that the class takes, counted in branches.
    pub weight: usize,
    /// A hash of its class files.
    pub digest: u64,
    pub source: Option<PathBuf>,
}

#[derive(Default)]
pub(crate) struct Selection {
    pub chosen: Vec<ChosenClass>,
    pub skipped: Vec<(ChosenClass, Skip)>,
    /// Changed files in which nothing but comments or layout changed.
    pub harmless: Vec<PathBuf>,
    pub warnings: Vec<String>,
    /// Changed resources that no class is known to read.
    pub unread: Vec<String>,
}

/// `candidates` are classes, each with whether it was named.
pub(crate) fn select(
    mut candidates: BTreeMap<String, bool>,
    criteria: &Criteria,
    bytecode: &Bytecode,
    sources: &Sources,
) -> Result<Selection> {
    // A mapper's code is in the class that MapStruct generated, so choosing the one chooses both.
    for class in bytecode.subjects() {
        if let Some(&is_named) = bytecode.mapper_of(class).and_then(|it| candidates.get(it)) {
            *candidates.entry(class.into()).or_default() |= is_named;
        }
    }
    candidates.retain(|class, _| {
        let is_mapper = bytecode.0.get(class).is_some_and(|it| it.is_mapper);
        !is_mapper
            || bytecode
                .methods(class)
                .any(|it| it.1.has_logic && it.1.name() != "<clinit>")
    });
    let mut choices: Vec<_> = candidates
        .into_iter()
        .map(|(class, is_named)| ChosenClass {
            is_named,
            ..ChosenClass::new(&class, bytecode, sources)
        })
        .collect();
    let mut selection = Selection::default();
    if !criteria.methods.is_empty() || !criteria.places.is_empty() {
        choices = scope::narrow(choices, criteria, bytecode)?;
    }
    choices.retain(|choice| {
        !criteria
            .excludes
            .iter()
            .any(|pattern| names(pattern, &choice.class))
    });
    for choice in choices {
        let skip = skip::reason(&choice, bytecode, sources).filter(|skip| {
            let may_skip = match skip {
                Skip::Generated => criteria.skips_generated,
                _ => criteria.skips_trivial,
            };
            // A class that has become trivial is not skipped while it has tests to rerun.
            may_skip && !choice.is_named && !criteria.tested.contains(&choice.class)
        });
        match skip {
            Some(skip) => selection.skipped.push((choice, skip)),
            None => selection.chosen.push(choice),
        }
    }
    if let Some(changes) = &criteria.changes {
        selection.keep_affected(changes, criteria, bytecode);
    }
    if let Some(shard) = criteria.shard {
        shard.keep(&mut selection);
    }
    Ok(selection)
}

impl Selection {
    /// Aims at the changed code and its nearest callers. Other classes are left out, or only have
    /// their earlier tests rerun.
    fn keep_affected(&mut self, changes: &Changes, criteria: &Criteria, bytecode: &Bytecode) {
        self.harmless.clone_from(&changes.harmless);
        self.warnings.clone_from(&changes.warnings);
        self.unread.clone_from(&changes.unread);
        self.skipped
            .retain(|(choice, _)| changes.changed.contains_key(&choice.class));
        let chosen: BTreeSet<_> = self
            .chosen
            .iter()
            .map(|choice| choice.class.clone())
            .collect();
        let mut callers = changes
            .callers
            .iter()
            .filter(|(class, _)| chosen.contains(class));
        let near: BTreeMap<_, _> = callers
            .by_ref()
            .take(criteria.max_callers)
            .cloned()
            .collect();
        let distant: BTreeSet<_> = callers.map(|(class, _)| class).collect();
        for choice in std::mem::take(&mut self.chosen) {
            let class = &choice.class;
            let scope = changes.changed.get(class).or(near.get(class)).cloned();
            let is_rerun = changes.may_break_tests && criteria.tested.contains(class);
            if distant.contains(class) {
                self.skipped.push((choice.clone(), Skip::Caller));
            }
            if !bytecode.0.contains_key(class) {
                // Any part of a class that could not be read may have changed.
                self.chosen.push(choice);
            } else if scope.is_some() || is_rerun {
                self.chosen.push(ChosenClass {
                    is_named: choice.is_named && scope.is_some(),
                    weight: if scope.is_some() {
                        choice.weight
                    } else {
                        BASE_WEIGHT
                    },
                    scope: Some(scope.unwrap_or_default()),
                    ..choice
                });
            }
        }
    }
}

impl ChosenClass {
    pub fn new(class: &str, bytecode: &Bytecode, sources: &Sources) -> Self {
        Self {
            class: class.into(),
            scope: None,
            is_named: false,
            weight: BASE_WEIGHT
                + bytecode
                    .methods(class)
                    .map(|it| 1 + it.1.branches)
                    .sum::<usize>(),
            digest: bytecode
                .family(class)
                .fold(0, |hash: u64, it| hash.rotate_left(7) ^ it.1.digest),
            source: sources.of(class, bytecode).map(Path::to_path_buf),
        }
    }
}

/// A pattern is a class, a package or a glob. One without a dot also matches simple names.
pub(crate) fn names(pattern: &str, class: &str) -> bool {
    let pattern = pattern
        .trim()
        .trim_end_matches(".java")
        .replace(['/', '\\'], ".");
    let globs = [format!("{pattern}.**"), format!("**.{pattern}")]
        .into_iter()
        .take(if pattern.contains('.') { 1 } else { 2 });
    globs
        .chain([pattern.clone()])
        .any(|it| matches(it.as_bytes(), class.as_bytes()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_exclusion_is_a_class_a_package_a_glob_or_a_simple_name() {
        let class = "com.acme.web.UserDto";

        for pattern in [
            "com.acme.web.UserDto",
            "com.acme",
            "com.*.web.*",
            "*Dto",
            " com/acme/web ",
        ] {
            assert!(names(pattern, class), "{pattern}");
        }
        for pattern in ["com.ac", "com.acme.*Dto", "Dto", "com.acme.web.User"] {
            assert!(!names(pattern, class), "{pattern}");
        }
    }
}
