//! What the subject's code does with other classes, once its dependencies are mocks.

use std::collections::{BTreeMap, VecDeque};

use fixedbitset::FixedBitSet;

use crate::java::types::{OBJECT, Type};
use crate::subject::Subject;
use crate::subject::calls::CallGraph;
use crate::subject::classes::Classes;
use crate::subject::code::{Code, MethodId};
use crate::subject::wiring::{ExpectationKind, Key};

/// Code that is further from the subject than this many calls is ignored.
const MAX_DEPTH: u8 = 7;
/// What code beyond this many calls reads is mostly left empty, until a test fails without it.
const NEAR: u8 = 3;

#[derive(Clone, Default)]
pub(in crate::catalog) struct Usage {
    /// The methods that may run.
    pub live: Vec<MethodId>,
    /// Those of them that are not near.
    pub remote: FixedBitSet,
    /// By the callee's name: its owner and descriptor, and the caller.
    calls: BTreeMap<String, Vec<(String, String, MethodId)>>,
    /// By method of the subject or of a superclass: those that it may run, itself too.
    reach: BTreeMap<MethodId, Vec<MethodId>>,
}

impl Usage {
    /// `mocked` are the classes whose code never runs.
    pub fn new(subject: &Subject, code: &Code, classes: &Classes, mocked: &[String]) -> Self {
        let graph = CallGraph::new(code, classes);
        let is_own = |id: MethodId| {
            code.methods[id].in_subject
                || classes.is_subclass(&subject.name, &code.methods[id].class)
        };
        let mut depths = vec![None; code.methods.len()];
        let mut queue: VecDeque<_> = (0..code.methods.len()).filter(|&it| is_own(it)).collect();
        queue.iter().for_each(|&it| depths[it] = Some(0));
        let mut usage = Self::default();
        while let Some(caller) = queue.pop_front() {
            usage.live.push(caller);
            if is_own(caller) {
                let reach = graph.reach(&[caller]).into_iter().map(|it| it.0);
                usage.reach.insert(caller, reach.collect());
            }
            let depth = depths[caller].unwrap_or(0);
            usage.remote.extend((depth > NEAR).then_some(caller));
            for (owner, name, descriptor) in code.methods[caller]
                .calls
                .iter()
                .filter(|it| it.0 != OBJECT)
            {
                let entry = usage.calls.entry(name.clone()).or_default();
                entry.push((owner.clone(), descriptor.clone(), caller));
                if depth < MAX_DEPTH && !mocked.contains(owner) {
                    for callee in graph.resolve(classes, owner, name, descriptor) {
                        if depths[callee].is_none() {
                            depths[callee] = Some(depth + 1);
                            queue.push_back(callee);
                        }
                    }
                }
            }
        }
        usage
    }

    /// The methods that make a call of this name, which a value of this ancestry could receive.
    pub fn callers(
        &self,
        ancestry: &[Type],
        name: &str,
        fits: impl Fn(&str) -> bool,
    ) -> Vec<MethodId> {
        let calls = self.calls.get(name).into_iter().flatten();
        let mut callers: Vec<_> = calls
            .filter(|(owner, descriptor, _)| {
                fits(descriptor) && ancestry.iter().any(|it| it.is(owner))
            })
            .map(|it| it.2)
            .collect();
        callers.dedup();
        callers
    }

    /// The keys that calls of this name pass, on a value of this ancestry, each with its callers.
    /// None stands for the calls that pass no constant.
    pub fn keys(
        &self,
        code: &Code,
        ancestry: &[Type],
        name: &str,
    ) -> BTreeMap<Option<Key>, Vec<MethodId>> {
        let mut found: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for caller in self.callers(ancestry, name, |_| true) {
            let calls = code.methods[caller].expectations.iter().filter(|call| {
                call.kind == ExpectationKind::Called
                    && call.callee == name
                    && ancestry
                        .iter()
                        .any(|it| it.erased().descriptor() == call.descriptor)
            });
            let keys: Vec<_> = calls.map(|it| it.key.clone()).collect();
            for key in if keys.is_empty() { vec![None] } else { keys } {
                found.entry(key).or_default().push(caller);
            }
        }
        found
    }

    /// The subject's methods that may run any of these.
    pub fn leading_to(&self, others: &[MethodId]) -> Vec<MethodId> {
        let live = self.live.iter().copied();
        live.filter(|&it| self.leads_to(it, others)).collect()
    }

    /// Whether one of the subject's methods may run any of these.
    pub fn leads_to(&self, method: MethodId, others: &[MethodId]) -> bool {
        self.reach
            .get(&method)
            .is_some_and(|reach| others.iter().any(|it| reach.contains(it)))
    }
}
