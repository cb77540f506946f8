//! Which measured methods a call may run, directly and through others.

use rustc_hash::FxHashMap;

use super::class::is_local;
use super::classes::Classes;
use super::code::{Code, Method, MethodId};
use crate::java::types::OBJECT;

pub(crate) struct CallGraph<'a> {
    code: &'a Code,
    by_name: FxHashMap<&'a str, Vec<MethodId>>,
    callees: Vec<Vec<MethodId>>,
}

impl<'a> CallGraph<'a> {
    pub fn new(code: &'a Code, classes: &Classes) -> Self {
        let mut by_name: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (id, method) in code.methods.iter().enumerate() {
            by_name.entry(method.name.as_str()).or_default().push(id);
        }
        let mut graph = Self {
            code,
            by_name,
            callees: Vec::new(),
        };
        let callees = code.methods.iter().map(|method| {
            // Through `Object`, every `equals` and `toString` would seem to be reached from anywhere.
            let calls = method.calls.iter().filter(|(owner, ..)| owner != OBJECT);
            calls
                .flat_map(|(owner, name, descriptor)| {
                    graph.resolve(classes, owner, name, descriptor)
                })
                .chain(graph.handed_on(method))
                .collect()
        });
        graph.callees = callees.collect();
        graph
    }

    /// In application code a mock may call an anonymous class back, as it does a lambda.
    fn handed_on(&self, maker: &Method) -> Vec<MethodId> {
        let made = maker.calls.iter().filter(|(owner, name, _)| {
            self.code.is_application() && name == "<init>" && is_local(owner)
        });
        made.flat_map(|(owner, ..)| {
            let methods = self.code.methods.iter().enumerate();
            methods
                .filter(move |it| it.1.class == *owner)
                .map(|it| it.0)
        })
        .collect()
    }

    /// The methods that one call may dispatch to.
    pub fn resolve(
        &self,
        classes: &Classes,
        owner: &str,
        name: &str,
        descriptor: &str,
    ) -> Vec<MethodId> {
        let candidates = self.by_name.get(name).into_iter().flatten().copied();
        let is_generated_for_owner = |class: &str| {
            let owner = classes.get(owner);
            owner.is_some_and(|it| it.implementation.as_deref() == Some(class))
        };
        let runs = |&id: &MethodId| {
            let method = &self.code.methods[id];
            method.descriptor == descriptor
                && (method.class == owner
                    || name != "<init>"
                        && !owner.starts_with('[')
                        && ((method.in_subject && classes.is_subclass(&method.class, owner))
                            || classes.is_subclass(owner, &method.class)
                            || is_generated_for_owner(&method.class)))
        };
        candidates.filter(runs).collect()
    }

    pub fn callees(&self, method: MethodId) -> &[MethodId] {
        &self.callees[method]
    }

    /// Everything reached from these methods, nearest first, with the number of calls between.
    pub fn reach(&self, starts: &[MethodId]) -> Vec<(MethodId, u8)> {
        let mut seen = vec![false; self.callees.len()];
        let mut found = Vec::new();
        let mut visit = |found: &mut Vec<_>, method: MethodId, depth: u8| {
            if !std::mem::replace(&mut seen[method], true) {
                found.push((method, depth));
            }
        };
        starts.iter().for_each(|&start| visit(&mut found, start, 0));
        let mut next = 0;
        while let Some(&(method, depth)) = found.get(next) {
            next += 1;
            for &callee in &self.callees[method] {
                visit(&mut found, callee, u8::saturating_add(depth, 1));
            }
        }
        found
    }
}
