//! Follows calls and fields from changed code out to the rest of the code that it may affect.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::Scope;
use super::scope::key;
use crate::project::bytecode::{Bytecode, Call, Method, Reference};
use crate::subject::class::is_local;

/// These methods are called through `Object` from everywhere, so their callers are not followed.
const UNIVERSAL: [&str; 3] = ["toString", "hashCode", "equals"];

/// Code that may behave differently than before.
#[derive(Clone, Copy)]
pub(super) struct AffectedCode<'a> {
    pub class: &'a str,
    pub method: &'a Method,
    /// The affected line, or None for the whole method.
    pub line: Option<u32>,
}

/// Where each method is called and each field is read.
pub(super) struct Uses<'a> {
    bytecode: &'a Bytecode,
    /// The calls, by the signature of the called method.
    calls: BTreeMap<&'a str, Vec<(&'a Call, AffectedCode<'a>)>>,
    /// By the field's name, each with the class that the field was looked up in.
    reads: BTreeMap<&'a str, Vec<(&'a str, AffectedCode<'a>)>>,
}

impl AffectedCode<'_> {
    pub fn add_to(self, scope: &mut Scope) {
        // A class that was compiled without line numbers has all its code on line 0.
        match self.line.filter(|&line| line > 0) {
            Some(line) => scope.lines.insert(line),
            None => scope.methods.insert(key(self.class, self.method)),
        };
    }

    fn is_on(self, line: u32) -> bool {
        self.line.is_none_or(|own| own == line)
    }
}

impl<'a> Uses<'a> {
    pub fn of(bytecode: &'a Bytecode) -> Self {
        let mut uses = Self {
            bytecode,
            calls: BTreeMap::new(),
            reads: BTreeMap::new(),
        };
        for (class, class_file) in &bytecode.0 {
            for method in &class_file.methods {
                let spot = |line| AffectedCode {
                    class,
                    method,
                    line: Some(line),
                };
                for call in &method.calls {
                    uses.calls
                        .entry(&call.signature)
                        .or_default()
                        .push((call, spot(call.line)));
                }
                for (line, reference) in &method.references {
                    if let Reference::Read { owner, field } = reference {
                        uses.reads
                            .entry(field)
                            .or_default()
                            .push((owner, spot(*line)));
                    }
                }
            }
        }
        uses
    }

    pub fn readers(&self, class: &str, field: &str) -> Vec<AffectedCode<'a>> {
        let reads = self.reads.get(field).into_iter().flatten();
        let own = reads.filter(|(owner, _)| self.bytecode.is_subtype(owner, class));
        own.map(|(_, spot)| *spot).collect()
    }

    pub fn callers(&self, class: &str, callee: &Method) -> Vec<AffectedCode<'a>> {
        let dispatches = !callee.is_private
            && !callee.signature.starts_with('<')
            && !UNIVERSAL.contains(&callee.name());
        let may_run = |owner: &str| {
            owner == class
                || (dispatches
                    && self.bytecode.0.contains_key(owner)
                    && (self.bytecode.is_subtype(class, owner)
                        || self.bytecode.is_subtype(owner, class)))
        };
        let calls = self
            .calls
            .get(callee.signature.as_str())
            .into_iter()
            .flatten();
        calls
            .filter(|(call, _)| may_run(&call.owner))
            .map(|(_, spot)| *spot)
            .collect()
    }

    /// The readers of the fields that a part of a constructor or a static initialiser sets up.
    pub fn readers_after(&self, spot: AffectedCode<'a>) -> Vec<AffectedCode<'a>> {
        let Some(class) = self
            .bytecode
            .0
            .get(spot.class)
            .filter(|_| spot.method.signature.starts_with('<'))
        else {
            return Vec::new();
        };
        let written = |is_wanted: &dyn Fn(u32) -> bool| -> BTreeSet<(&str, &str)> {
            let references = spot
                .method
                .references
                .iter()
                .filter(|(line, _)| is_wanted(*line));
            let writes = references.filter_map(|(_, reference)| match reference {
                Reference::Write { owner, field } => Some((owner.as_str(), field.as_str())),
                _ => None,
            });
            writes.collect()
        };
        let mut fields = written(&|line| spot.is_on(line));
        // A line that sets no field, such as `table.put(...)`, may feed any of them.
        if fields.is_empty() {
            fields = written(&|_| true);
        }
        // An enum's constants, and other shared instances, keep their arguments in their own fields.
        let makes_instances = spot.method.calls.iter().any(|call| {
            spot.is_on(call.line)
                && call.signature.starts_with("<init>")
                && self.bytecode.is_subtype(&call.owner, spot.class)
        });
        if makes_instances {
            let own = class.fields.iter().filter(|field| !field.is_static);
            fields.extend(own.map(|field| (spot.class, field.name.as_str())));
        }
        fields
            .into_iter()
            .flat_map(|(owner, field)| self.readers(owner, field))
            .collect()
    }

    /// The subjects that changed code may affect, each with the affected lines as its scope. The
    /// nearest and smallest come first. `users` are the callers of methods that no longer exist.
    pub fn affected_by(
        &self,
        changed: &[AffectedCode<'a>],
        users: &[AffectedCode<'a>],
    ) -> Vec<(String, Scope)> {
        let bytecode = self.bytecode;
        let starts = changed.iter().map(|spot| (*spot, 0));
        let mut open: VecDeque<_> = starts.chain(users.iter().map(|spot| (*spot, 1))).collect();
        let (mut seen_spots, mut seen_methods) = (BTreeSet::new(), BTreeSet::new());
        let mut found: BTreeMap<&str, (usize, Scope)> = BTreeMap::new();
        while let Some((spot, distance)) = open.pop_front() {
            if !seen_spots.insert((spot.class, &spot.method.signature, spot.line)) {
                continue;
            }
            let subject = bytecode.top_level(spot.class);
            spot.add_to(
                &mut found
                    .entry(subject)
                    .or_insert((distance, Scope::default()))
                    .1,
            );
            let mut next = self.readers_after(spot);
            if seen_methods.insert((spot.class, &spot.method.signature)) {
                next.extend(self.callers(spot.class, spot.method));
                // A library often calls a local class, on behalf of the code that made it.
                let local = bytecode.0.get(spot.class).filter(|_| is_local(spot.class));
                let methods = local.into_iter().flat_map(|class| &class.methods);
                let constructors = methods.filter(|method| method.name() == "<init>");
                next.extend(
                    constructors.flat_map(|constructor| self.callers(spot.class, constructor)),
                );
            }
            for user in next {
                match bytecode.top_level(user.class) == subject {
                    true => open.push_front((user, distance)),
                    false => open.push_back((user, distance + 1)),
                }
            }
        }
        let mut found: Vec<_> = found.into_iter().collect();
        found.sort_by_cached_key(|(class, (distance, _))| {
            (*distance, bytecode.methods(class).count())
        });
        found
            .into_iter()
            .map(|(class, (_, scope))| (class.to_owned(), scope))
            .collect()
    }
}
