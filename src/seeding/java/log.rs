//! The statements that reading one test method has run, and the tests that can be cut from them.

use std::collections::BTreeSet;

use crate::catalog::{Catalog, OperationKind};
use crate::java::types::Type;
use crate::runner::{Marks, Trace, Value};
use crate::testcase::{Literal, MAX_LENGTH, Statement, Test};

/// The group of the statements that changed a static setting or a file, and so may affect any other.
const SHARED: usize = usize::MAX;
const MAX_PARTS: usize = 64;
const QUERIES: [&str; 9] = [
    "get",
    "is",
    "has",
    "contains",
    "size",
    "length",
    "equals",
    "toString",
    "compareTo",
];

pub(super) struct Entry {
    /// Its inputs are positions in the log.
    pub statement: Statement,
    /// Its value when it was last seen.
    pub state: Option<Value>,
    /// Statements that share a mutable object share a group. None for a constant, or a call that failed.
    group: Option<usize>,
    /// How many probes it was the first to hit.
    gain: usize,
    threw: bool,
    is_target: bool,
}

#[derive(Default)]
pub(super) struct Log {
    pub entries: Vec<Entry>,
    probes: BTreeSet<usize>,
}

/// A test that is made of some of the log's entries.
pub(super) struct Cut {
    pub test: Test,
    /// Each of those entries, with its position in the test.
    places: Vec<(usize, usize)>,
}

impl Log {
    pub fn push(&mut self, statement: Statement, catalog: &Catalog) -> usize {
        let is_mutable = match &statement {
            Statement::Literal(ty, _) => !statement.is_null() && catalog[*ty].java.is_array(),
            Statement::Call(..) => false,
        };
        self.entries.push(Entry {
            group: is_mutable.then_some(self.entries.len()),
            state: None,
            gain: 0,
            threw: false,
            is_target: false,
            statement,
        });
        self.entries.len() - 1
    }

    /// The type of an entry's statement, which may differ from the type that the source declares.
    pub fn type_at(&self, entry: usize, catalog: &Catalog) -> Type {
        catalog[self.entries[entry].statement.ty(catalog)]
            .java
            .clone()
    }

    /// How many probes the statements so far have hit.
    pub fn gain(&self) -> usize {
        self.probes.len()
    }

    /// The test that ends in an entry, with all that may affect it. None if it would be too long.
    pub fn cut(&self, last: usize, catalog: &Catalog) -> Option<Cut> {
        self.assemble(&self.slice(last, catalog))
    }

    fn slice(&self, last: usize, catalog: &Catalog) -> BTreeSet<usize> {
        let is_query = |entry: &Entry| {
            let name = entry
                .statement
                .operation()
                .map_or("", |id| &catalog[id].name);
            let gave_constant = matches!(
                entry.state,
                Some(Value::Null | Value::Primitive(..) | Value::Text(_))
            );
            gave_constant && QUERIES.iter().any(|prefix| name.starts_with(prefix))
        };
        let whole = self.closure(last, |_| true);
        match whole.len() <= MAX_LENGTH / 2 {
            true => whole,
            false => self.closure(last, |it| !is_query(it)),
        }
    }

    fn closure(&self, last: usize, matters: impl Fn(&Entry) -> bool) -> BTreeSet<usize> {
        let inputs = self.entries[last].statement.uses();
        let groups: Vec<_> = inputs
            .filter_map(|it| self.entries[it].group)
            .chain([SHARED])
            .collect();
        let mut needed = BTreeSet::from([last]);
        for (at, entry) in self.entries[..=last].iter().enumerate().rev() {
            if needed.contains(&at)
                || (entry.group.is_some_and(|it| groups.contains(&it)) && matters(entry))
            {
                needed.insert(at);
                needed.extend(entry.statement.uses());
            }
        }
        needed
    }

    /// Equal literals become one, so that a mutation changes a key wherever it is used.
    fn assemble(&self, entries: &BTreeSet<usize>) -> Option<Cut> {
        let mut statements: Vec<Statement> = Vec::new();
        let mut places: Vec<(usize, usize)> = Vec::new();
        for &at in entries {
            let mut statement = self.entries[at].statement.clone();
            statement.renumber(|old| places[places.partition_point(|it| it.0 < old)].1);
            let is_shared = self.entries[at].group.is_none()
                && (matches!(statement.literal(), Some(Literal::Text(_)))
                    || (entries.len() > MAX_LENGTH / 4 && statement.literal().is_some()));
            let same = statements
                .iter()
                .position(|it| is_shared && *it == statement);
            places.push((at, same.unwrap_or(statements.len())));
            statements.extend(same.is_none().then_some(statement));
            if statements.len() > MAX_LENGTH {
                return None;
            }
        }
        Some(Cut {
            test: Test { statements },
            places,
        })
    }

    /// Takes in the trace of the cut that ends in an entry: coverage, values, and which objects are shared.
    pub fn record(
        &mut self,
        last: usize,
        cut: &Cut,
        trace: &Trace,
        is_target: bool,
        catalog: &Catalog,
    ) {
        let before = self.probes.len();
        self.probes.extend(trace.probes());
        let entry = &mut self.entries[last];
        (entry.gain, entry.threw, entry.is_target) =
            (self.probes.len() - before, trace.threw(), is_target);
        if entry.threw {
            return;
        }
        let Some(operation) = entry.statement.operation().map(|id| &catalog[id]) else {
            return;
        };
        let seen = trace.observation.as_deref();
        for &(at, place) in &cut.places {
            self.entries[at].state = seen.and_then(|it| it.finals.get(place)).cloned();
        }
        let marks = seen
            .and_then(|it| it.results.last())
            .map_or(Marks::default(), |it| it.0);
        // A call that puts a setting back leaves nothing changed, and matters as much.
        let is_setting = trace.marks.has_any(Marks::LEFT_CHANGED)
            || self.entries.iter().any(|it| it.group == Some(SHARED));
        let is_shared =
            marks.has_any(Marks::FILES) || (marks.has_any(Marks::WROTE_STATIC) && is_setting);
        let is_constant = matches!(operation.kind, OperationKind::ClassLiteral)
            || (operation.inputs.is_empty()
                && matches!(self.entries[last].state, Some(Value::Enum(..))));
        let inputs = self.entries[last].statement.uses();
        let mut groups: Vec<_> = inputs.filter_map(|it| self.entries[it].group).collect();
        groups.extend(is_shared.then_some(SHARED));
        let merged = groups
            .iter()
            .copied()
            .max()
            .or((!is_constant).then_some(last));
        for entry in &mut self.entries {
            if entry.group.is_some_and(|it| groups.contains(&it)) {
                entry.group = merged;
            }
        }
        self.entries[last].group = merged;
    }

    /// Keeps the last entry out of every test.
    pub fn forget_last(&mut self) {
        if let Some(last) = self.entries.last_mut() {
            (last.group, last.gain, last.is_target) = (None, 0, false);
        }
    }

    /// Adds the statements of a test from elsewhere, and gives their positions.
    pub fn append(&mut self, test: &Test, catalog: &Catalog) -> std::ops::Range<usize> {
        let start = self.entries.len();
        for mut statement in test.statements.iter().cloned() {
            statement.renumber(|old| start + old);
            self.push(statement, catalog);
        }
        start..self.entries.len()
    }

    /// Cuts the log into tests: the whole method in as few as it takes, then a short test for each call of the subject.
    pub fn tests(&self, catalog: &Catalog) -> Vec<Test> {
        let all = || self.entries.iter().enumerate();
        let mut packs: Vec<BTreeSet<usize>> = Vec::new();
        for (at, _) in all().filter(|(_, it)| it.gain > 0 && !it.threw) {
            let slice = self.slice(at, catalog);
            let joined = |pack: &BTreeSet<usize>| {
                Some(pack | &slice).filter(|it| self.assemble(it).is_some())
            };
            match packs
                .iter()
                .enumerate()
                .find_map(|(number, it)| Some((number, joined(it)?)))
            {
                Some((number, pack)) => packs[number] = pack,
                None => packs.push(slice),
            }
        }
        let mut tests: Vec<_> = packs
            .iter()
            .filter_map(|it| Some(self.assemble(it)?.test))
            .collect();
        // A test can end in only one exception, so the one that adds most comes after the others.
        let failing = all()
            .filter(|(_, it)| it.gain > 0 && it.threw)
            .max_by_key(|(_, it)| it.gain);
        let ended = failing
            .zip(packs.first())
            .and_then(|((at, _), pack)| self.ending_in(pack, at, catalog));
        tests.splice(0..0, ended);
        let mut parts: Vec<_> = all()
            .filter(|(_, it)| it.gain > 0 || it.is_target)
            .collect();
        parts.sort_by_key(|(_, it)| it.gain == 0);
        for cut in parts
            .iter()
            .take(MAX_PARTS)
            .filter_map(|(at, _)| self.cut(*at, catalog))
        {
            if !tests.contains(&cut.test) {
                tests.push(cut.test);
            }
        }
        tests
    }

    /// The failing call gets objects of its own, which are as they were when it failed.
    fn ending_in(&self, pack: &BTreeSet<usize>, failing: usize, catalog: &Catalog) -> Option<Test> {
        let slice = self.slice(failing, catalog);
        if pack.last() < Some(&failing) {
            return Some(self.assemble(&(pack | &slice))?.test);
        }
        let mut test = self.assemble(pack)?.test;
        let start = test.len();
        for mut statement in self.assemble(&slice)?.test.statements {
            statement.renumber(|old| start + old);
            test.statements.push(statement);
        }
        (test.len() <= MAX_LENGTH).then_some(test)
    }
}
