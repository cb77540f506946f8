//! The call graph of a run's classes, with the missed branches and the findings of each node.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::{View, is_bug};
use crate::java::names::simple_name;
use crate::java::signature;
use crate::report::Count;
use crate::report::coverage::MethodCoverage;
use crate::report::summary::counted;

/// A node's heat is its level on the colour scale. These are the fewest missed branches for levels
/// 1 to 4.
const HEAT_STEPS: [usize; 4] = [1, 3, 10, 30];

/// The background colour and the key's label for each level of heat.
pub(crate) const HEAT: [(u32, &str); 5] = [
    (0xd9f2de, "none"),
    (0xfff1c2, "1–2"),
    (0xffd59e, "3–9"),
    (0xffab8a, "10–29"),
    (0xf87f7a, "30 or more"),
];

/// What a red border means.
pub(crate) const BUG_KEY: &str = "medium or high finding";

#[derive(Clone, Serialize)]
pub(crate) struct Node {
    pub label: String,
    /// A few words on its coverage and findings.
    pub detail: String,
    pub heat: usize,
    /// It has a finding of medium or high severity.
    pub has_bug: bool,
    /// Its class's position in the report.
    pub class: usize,
    /// The line of the method, or 0 if the node is a whole class.
    pub line: u32,
    /// The node belongs to another class, and is shown only because this class calls it.
    pub is_foreign: bool,
    #[serde(skip)]
    missed: usize,
}

#[derive(Default)]
pub(crate) struct Graph {
    pub nodes: Vec<Node>,
    /// Each edge is a caller and a callee.
    pub edges: BTreeSet<(usize, usize)>,
}

impl Node {
    pub(super) fn new(
        label: String,
        (class, line): (usize, u32),
        branches: Count,
        lines: Count,
        (findings, bugs): (usize, usize),
    ) -> Self {
        let missed = branches.total.saturating_sub(branches.covered);
        let is_idle = lines.covered == 0 && lines.total > 0;
        let mut detail = match branches.total {
            0 if is_idle => "never run".into(),
            0 => "no branches".into(),
            total => format!("{}/{total} branches", branches.covered),
        };
        if findings > 0 {
            detail += &format!(", {}", counted(findings, "finding"));
        }
        Self {
            heat: heat(missed).max(is_idle.into()),
            is_foreign: false,
            label,
            detail,
            has_bug: bugs > 0,
            class,
            line,
            missed,
        }
    }
}

pub(crate) fn heat(missed: usize) -> usize {
    HEAT_STEPS.partition_point(|&it| it <= missed)
}

impl Graph {
    /// The graph of all measured methods, ordered by class.
    pub fn of_methods(view: &View) -> Self {
        // Several searches may have met the same bug.
        let mut findings: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
        for (_, it) in view.findings() {
            findings
                .entry((&it.class, &it.method))
                .or_default()
                .insert((it.line, &it.summary, is_bug(it)));
        }
        let mut graph = Self::default();
        let (mut keys, mut by_key) = (Vec::new(), FxHashMap::<_, Vec<_>>::default());
        for (at, subject) in view.classes.iter().enumerate() {
            for class in &subject.coverage {
                for method in &class.methods {
                    // Among overloads, a line belongs to the last one that starts at or before it.
                    let is_here = |line: u32| {
                        let overloads = class.methods.iter().filter(|it| it.name == method.name);
                        let owner =
                            overloads.min_by_key(|it| (it.line > line, it.line.abs_diff(line)));
                        owner.is_some_and(|it| std::ptr::eq(it, method))
                    };
                    let own = findings
                        .get(&(&class.class, &method.name))
                        .into_iter()
                        .flatten()
                        .filter(|it| is_here(it.0));
                    let nested = class.class.get(subject.name.len() + 1..);
                    let key = format!("{}.{}{}", class.class, method.name, method.descriptor);
                    by_key.entry(key.clone()).or_default().push(keys.len());
                    keys.push(key);
                    graph.nodes.push(Node::new(
                        label(&class.class, nested, method),
                        (at, method.line),
                        method.branches,
                        method.instructions,
                        (own.clone().count(), own.filter(|it| it.2).count()),
                    ));
                }
            }
        }
        for (caller, key) in keys.iter().enumerate() {
            let subject = &view.classes[graph.nodes[caller].class];
            let callees = |key: &String| subject.report.calls.get(key).into_iter().flatten();
            let (mut open, mut seen): (Vec<_>, _) = (callees(key).collect(), BTreeSet::new());
            while let Some(key) = open.pop() {
                let is_elsewhere =
                    |&&it: &&usize| view.classes[graph.nodes[it].class].module != subject.module;
                match by_key
                    .get(key)
                    .and_then(|it| it.iter().min_by_key(is_elsewhere))
                {
                    Some(&callee) => drop(graph.edges.insert((caller, callee))),
                    // Bridges and accessors that the compiler made are not measured, so their calls
                    // are followed.
                    None if seen.insert(key) => open.extend(callees(key)),
                    None => {}
                }
            }
        }
        graph
    }

    /// Merges a graph of methods into a graph of their classes.
    pub fn by_class(&self, view: &View) -> Self {
        let nodes = view.classes.iter().enumerate().map(|(at, class)| {
            let figures = class.figures;
            Node::new(
                simple_name(class.name).into(),
                (at, 0),
                figures.branches,
                figures.lines,
                (figures.findings, figures.bugs),
            )
        });
        let edges = self
            .edges
            .iter()
            .map(|&(from, to)| (self.nodes[from].class, self.nodes[to].class));
        Self {
            nodes: nodes.collect(),
            edges: edges.filter(|it| it.0 != it.1).collect(),
        }
    }

    /// Splits a graph of methods into one for each class, which includes the methods that it calls.
    pub fn split(&self, view: &View) -> Vec<Self> {
        let mut members = vec![Vec::new(); view.classes.len()];
        self.nodes
            .iter()
            .enumerate()
            .for_each(|(at, it)| members[it.class].push(at));
        let part = |(class, own): (usize, Vec<usize>)| {
            let called = own.iter().flat_map(|&it| self.callees(it));
            let foreign: BTreeSet<_> = called.filter(|&it| self.nodes[it].class != class).collect();
            let mut part = self.only(&own.iter().copied().chain(foreign).collect::<Vec<_>>());
            part.edges.retain(|it| it.0 < own.len());
            for node in &mut part.nodes[own.len()..] {
                node.is_foreign = true;
                if !node.label.starts_with("new ") {
                    node.label = format!(
                        "{}.{}",
                        simple_name(view.classes[node.class].name),
                        node.label
                    );
                }
            }
            part
        };
        members.into_iter().enumerate().map(part).collect()
    }

    /// Keeps at most `count` nodes. Those with likely bugs come first, then those with most missed
    /// branches.
    pub fn most_important(&self, count: usize) -> Self {
        let mut degrees = vec![0; self.nodes.len()];
        self.edges
            .iter()
            .flat_map(|it| [it.0, it.1])
            .for_each(|it| degrees[it] += 1);
        let mut kept: Vec<_> = (0..self.nodes.len()).collect();
        kept.sort_by_key(|&at| {
            let it = &self.nodes[at];
            (
                it.is_foreign,
                Reverse((it.has_bug, it.missed, it.heat, degrees[at])),
            )
        });
        kept.truncate(count);
        kept.sort_unstable();
        self.only(&kept)
    }

    pub fn callees(&self, caller: usize) -> impl Iterator<Item = usize> {
        self.edges
            .range((caller, 0)..(caller + 1, 0))
            .map(|it| it.1)
    }

    fn only(&self, kept: &[usize]) -> Self {
        let numbers: &BTreeMap<_, _> = &kept.iter().copied().zip(0..).collect();
        let edges = kept.iter().enumerate().flat_map(|(from, &node)| {
            self.callees(node)
                .filter_map(move |to| Some((from, *numbers.get(&to)?)))
        });
        Self {
            nodes: kept.iter().map(|&it| self.nodes[it].clone()).collect(),
            edges: edges.collect(),
        }
    }
}

/// Such as `post(long, Entry[])`.
fn label(class: &str, nested: Option<&str>, method: &MethodCoverage) -> String {
    let owner = nested.map(|it| format!("{it}.")).unwrap_or_default();
    let name = match &*method.name {
        "<clinit>" => return format!("{owner}static {{}}"),
        "<init>" => format!("new {}", simple_name(class)),
        name => format!("{owner}{name}"),
    };
    format!(
        "{name}({})",
        signature::brief_parameters(&method.descriptor)
    )
}
