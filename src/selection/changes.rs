//! Finds what changed between two builds of a project, from their classes, resources and libraries.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};

use super::dependencies::ChangedDependencies;
use super::impact::{AffectedCode, Uses};
use super::{Scope, Sources};
use crate::Result;
use crate::project::bytecode::{Bytecode, ClassFile, Method, Reference};

/// After this long, the diff of one method settles for an approximate result.
const DIFF_TIMEOUT: Duration = Duration::from_secs(5);

/// What one build of a project has produced, and what its code runs with.
pub(crate) struct Compiled<'a> {
    pub bytecode: &'a Bytecode,
    /// The folders and jars that the build made, which hold its resources.
    pub outputs: BTreeSet<PathBuf>,
    /// The other entries of each module's class path. Both builds list the modules in one order.
    pub libraries: Vec<BTreeSet<PathBuf>>,
}

#[derive(Default)]
pub(crate) struct Changes {
    /// The subjects that changed, or that use a changed resource or library themselves.
    pub(super) changed: BTreeMap<String, Scope>,
    /// The other subjects that may be affected, the nearest first.
    pub(super) callers: Vec<(String, Scope)>,
    /// Changed sources that compile to the same code as before.
    pub(super) harmless: Vec<PathBuf>,
    /// Reflection and configuration hide what a change reaches, so any test may be broken by it.
    pub(super) may_break_tests: bool,
    /// Changed resources that no class is known to read, so that nothing can be aimed at them.
    pub(super) unread: Vec<String>,
    pub warnings: Vec<String>,
}

/// The changed code of the newer build, as it is collected.
struct ChangedCode<'a> {
    bytecode: &'a Bytecode,
    uses: Uses<'a>,
    spots: Vec<AffectedCode<'a>>,
    /// Classes whose change lies in no code that is left, such as a removed method.
    classes: BTreeSet<&'a str>,
    /// Calls to methods that were removed, which now resolve to inherited methods.
    redirected: Vec<AffectedCode<'a>>,
}

impl Changes {
    /// `files` are those that version control says have changed.
    pub fn between(
        old: &Compiled,
        new: &Compiled,
        files: &BTreeSet<PathBuf>,
        sources: &Sources,
    ) -> Result<Self> {
        let mut found = ChangedCode::new(new.bytecode);
        for (name, class) in &new.bytecode.0 {
            match old.bytecode.0.get(name) {
                Some(before) => found.compare(name, before, class),
                None => found.add_class(name),
            }
        }
        let edited = found.subjects();
        // Some builds write the time or their own folder into a resource, which is no change.
        let is_only_sources = files.iter().all(|file| sources.has(file));
        let mut unread = BTreeSet::new();
        if !is_only_sources {
            unread = found.add_users_of(&ChangedDependencies::between(old, new)?);
        }

        let source_of = |class: &str| sources.of(class, new.bytecode);
        let mut harmless: BTreeSet<_> = new.bytecode.subjects().filter_map(source_of).collect();
        let removed: Vec<_> = old
            .bytecode
            .0
            .keys()
            .filter(|class| !new.bytecode.0.contains_key(*class))
            .collect();
        let reduced = removed.iter().map(|class| old.bytecode.top_level(class));
        for source in edited.into_iter().chain(reduced).filter_map(source_of) {
            harmless.remove(source);
        }
        let mut changes = found.finish();
        changes.may_break_tests =
            !is_only_sources || !removed.is_empty() || !changes.changed.is_empty();
        changes.harmless = files
            .iter()
            .filter(|file| harmless.contains(file.as_path()))
            .cloned()
            .collect();
        changes.unread = unread.into_iter().collect();
        Ok(changes)
    }

    /// Treats all the code of each changed source file as changed. This is for when the earlier
    /// revision cannot be built.
    pub fn in_files(bytecode: &Bytecode, files: &BTreeSet<PathBuf>, sources: &Sources) -> Self {
        let mut found = ChangedCode::new(bytecode);
        let is_changed = |class: &&String| {
            sources
                .of(class, bytecode)
                .is_some_and(|file| files.contains(file))
        };
        bytecode
            .0
            .keys()
            .filter(is_changed)
            .for_each(|class| found.add_class(class));
        Self {
            may_break_tests: !files.is_empty(),
            ..found.finish()
        }
    }
}

impl<'a> ChangedCode<'a> {
    fn new(bytecode: &'a Bytecode) -> Self {
        Self {
            bytecode,
            uses: Uses::of(bytecode),
            spots: Vec::new(),
            classes: BTreeSet::new(),
            redirected: Vec::new(),
        }
    }

    fn add_class(&mut self, class: &'a str) {
        self.classes.insert(class);
        for method in self
            .bytecode
            .0
            .get(class)
            .iter()
            .flat_map(|own| &own.methods)
        {
            self.spots.push(AffectedCode {
                class,
                method,
                line: None,
            });
        }
    }

    fn compare(&mut self, class: &'a str, old: &ClassFile, new: &'a ClassFile) {
        if old.digest == new.digest {
            return;
        }
        let mut earlier: BTreeMap<_, _> = old
            .methods
            .iter()
            .map(|method| (&method.signature, method))
            .collect();
        for method in &new.methods {
            let lines = match earlier.remove(&method.signature) {
                Some(before) if before.behaviour == method.behaviour => continue,
                Some(before) => changed_lines(before, method),
                None if method.instructions.is_empty() => continue,
                None => BTreeSet::new(),
            };
            let whole = lines.is_empty().then_some(None);
            let lines = lines.into_iter().map(Some).chain(whole);
            self.spots.extend(lines.map(|line| AffectedCode {
                class,
                method,
                line,
            }));
        }
        for removed in earlier
            .into_values()
            .filter(|method| !method.instructions.is_empty())
        {
            self.classes.insert(class);
            self.redirected.extend(self.uses.callers(class, removed));
        }
        for field in &new.fields {
            let before = old.fields.iter().find(|before| before.name == field.name);
            if before.is_some_and(|before| {
                (before.declaration, before.constant) != (field.declaration, field.constant)
            }) {
                self.classes.insert(class);
                self.spots.extend(self.uses.readers(class, &field.name));
            }
        }
        if (old.declaration, &old.supertypes) != (new.declaration, &new.supertypes) {
            self.add_class(class);
        }
    }

    /// Adds the code that uses a changed library or resource. Returns the changed resources that no
    /// code is known to read.
    fn add_users_of(&mut self, changed: &ChangedDependencies) -> BTreeSet<String> {
        let mut unread = &changed.resources - &changed.read_by_libraries;
        for (class, class_file) in &self.bytecode.0 {
            let ancestry = self.bytecode.ancestry(class);
            if ancestry
                .iter()
                .any(|ancestor| changed.classes.contains(*ancestor))
            {
                self.add_class(class);
            }
            for method in &class_file.methods {
                let mut add = |line| {
                    self.spots.push(AffectedCode {
                        class,
                        method,
                        line: Some(line),
                    })
                };
                for call in &method.calls {
                    if changed.classes.contains(&call.owner) || changed.may_be_loaded_by(call) {
                        add(call.line);
                    }
                }
                for (line, reference) in &method.references {
                    let is_changed = match reference {
                        Reference::Read { owner, .. }
                        | Reference::Write { owner, .. }
                        | Reference::Class(owner) => changed.classes.contains(owner),
                        Reference::Text(text) => {
                            let named: Vec<_> = changed.named_by(text).collect();
                            unread.retain(|resource| !named.contains(&resource));
                            !named.is_empty()
                        }
                    };
                    if is_changed {
                        add(*line);
                    }
                }
            }
        }
        unread
    }

    fn subjects(&self) -> BTreeSet<&'a str> {
        let classes = self
            .spots
            .iter()
            .map(|spot| spot.class)
            .chain(self.classes.iter().copied());
        classes
            .map(|class| self.bytecode.top_level(class))
            .collect()
    }

    fn finish(self) -> Changes {
        let scope = Scope {
            is_change: true,
            ..Scope::default()
        };
        let subjects = self.subjects().into_iter();
        let mut changed: BTreeMap<_, _> = subjects
            .map(|class| (class.to_owned(), scope.clone()))
            .collect();
        // A change to a field's value affects the code that reads the field.
        let readers = self
            .spots
            .iter()
            .flat_map(|spot| self.uses.readers_after(*spot));
        for spot in readers.chain(self.spots.iter().copied()) {
            if let Some(scope) = changed.get_mut(self.bytecode.top_level(spot.class)) {
                spot.add_to(scope);
            }
        }
        let mut callers = self.uses.affected_by(&self.spots, &self.redirected);
        callers.retain(|(class, _)| !changed.contains_key(class));
        Changes {
            changed,
            callers,
            ..Changes::default()
        }
    }
}

/// The newer method's lines whose instructions differ. There are none if only a jump's target, a
/// handler or the declaration does.
fn changed_lines(old: &Method, new: &Method) -> BTreeSet<u32> {
    let hashes = |method: &Method| -> Vec<_> {
        method
            .instructions
            .iter()
            .map(|instruction| instruction.hash)
            .collect()
    };
    let deadline = Some(Instant::now() + DIFF_TIMEOUT);
    let edits =
        capture_diff_slices_deadline(Algorithm::Myers, &hashes(old), &hashes(new), deadline);
    let ranges = edits
        .iter()
        .filter(|edit| edit.tag() != DiffTag::Equal)
        .map(|edit| edit.new_range());
    // A removal is attributed to the code that is now in its place.
    let positions = ranges.flat_map(|range| range.start..range.end.max(range.start + 1));
    positions
        .filter_map(|at| Some(new.instructions.get(at)?.line))
        .collect()
}

#[cfg(test)]
mod tests;
