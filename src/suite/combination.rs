//! Combines tests that differ only in which properties they set. Code that copies or checks an object
//! property by property would otherwise get a test for each, where a person writes one.

use std::sync::Arc;

use super::order::Order;
use super::{Scenario, TestPrefix};
use crate::Result;
use crate::catalog::{Catalog, InputPurpose, LiteralKind, OperationKind};
use crate::goals::{Individual, Target};
use crate::java::types::Primitive;
use crate::runner::Marks;
use crate::search::Problem;
use crate::testcase::{Input, Literal, MAX_LENGTH, Statement, Test};

/// Fewer tests than this are more likely to be separate cases.
const MIN_PARTS: usize = 3;
/// It leaves room for the calls that assertions add.
const MAX_COMBINED: usize = MAX_LENGTH * 3 / 4;

/// A test that is kept for some targets.
type Aimed = (Individual, Vec<Target>);

/// Tests that each meet what is special to several of these, and for each a test that sets nothing.
/// `run` gives the individual if a test, which is made from the given one, meets the targets.
pub(super) fn for_targets(
    tests: &[Aimed],
    problem: &Problem,
    run: impl Fn(Test, &Aimed) -> Result<Option<Individual>>,
) -> Result<Vec<Aimed>> {
    let Problem { catalog, code, .. } = problem;
    let meets =
        |test: &Individual, target: &Target| target.is_met(code, catalog, &test.test, &test.trace);
    let tests = Vec::from_iter(tests.iter().filter(|it| !it.0.trace.threw()));
    let mut combined = Vec::new();
    for group in alike(
        tests.iter().map(|it| (&*it.0.test, it.0.trace.marks)),
        catalog,
    ) {
        let (mut parts, mut common) = (Vec::new(), Vec::new());
        for (part, targets) in group.iter().map(|&at| tests[at]) {
            let is_common = |target: &&Target| {
                let meeting = group.iter().filter(|&&at| meets(&tests[at].0, target));
                2 * meeting.count() > group.len()
            };
            let (shared, special): (Vec<Target>, _) = targets.iter().partition(is_common);
            common.extend(shared);
            parts.push((part.clone(), special));
        }
        while parts.len() >= MIN_PARTS {
            let (count, mut whole) = (parts.len(), parts.remove(0));
            let first = (whole.0.clone(), Vec::new());
            for (part, targets) in std::mem::take(&mut parts) {
                let wanted = (whole.0.clone(), [&whole.1[..], &targets].concat());
                let test = union(&whole.0.test, &part.test, catalog);
                match test.map(|it| run(it, &wanted)).transpose()?.flatten() {
                    Some(individual) => whole = (individual, wanted.1),
                    None => parts.push((part, targets)),
                }
            }
            if count - parts.len() >= MIN_PARTS {
                combined.push(whole);
                let bare = run(without_properties(&first.0.test, catalog), &first)?;
                combined.extend(bare.filter(|it| !it.trace.threw()).map(|bare| {
                    let met = common
                        .iter()
                        .filter(|it| meets(&bare, it))
                        .copied()
                        .collect();
                    (bare, met)
                }));
            }
        }
    }
    Ok(combined)
}

fn without_properties(original: &Test, catalog: &Catalog) -> Test {
    let (mut test, setters) = (original.clone(), Outline::of(original, catalog).setters);
    for statement in &mut test.statements {
        for (slot, _) in properties(statement, catalog) {
            statement.set_input(slot, Input::Default);
        }
    }
    test.remove(|at| setters.contains(&at));
    test.prune(catalog);
    test
}

/// For each group of alike scenarios, a test that sets what all of them do.
pub(crate) fn combined(scenarios: &[Scenario], catalog: &Catalog) -> Vec<TestPrefix> {
    let parts = Vec::from_iter(scenarios.iter().filter(|it| it.thrown.is_none()));
    let bodies = Vec::from_iter(parts.iter().map(|it| it.test.prefix(it.focus + 1)));
    let whole = |group: Vec<usize>| {
        let (mut whole, mut parts) = (bodies[group[0]].clone(), 1);
        for &at in &group[1..] {
            if let Some(test) = union(&whole, &bodies[at], catalog) {
                (whole, parts) = (test, parts + 1);
            }
        }
        (parts >= MIN_PARTS).then(|| TestPrefix::of(&Arc::new(whole)))
    };
    let groups = alike(bodies.iter().zip(parts.iter().map(|it| it.marks)), catalog);
    groups.into_iter().filter_map(whole).collect()
}

/// The positions of the tests, grouped by their outlines, by which objects they fill, and by what
/// makes them unsteady.
fn alike<'a>(tests: impl Iterator<Item = (&'a Test, Marks)>, catalog: &Catalog) -> Vec<Vec<usize>> {
    let mut groups: Vec<(_, Vec<usize>)> = Vec::new();
    for (at, (test, marks)) in tests.enumerate() {
        let outline = Outline::of(test, catalog);
        let is_filled = |&at: &usize| {
            let mut setters = outline.setters.iter().map(|&it| &test.statements[it]);
            setters.any(|it| it.inputs()[0] == Input::of(at))
                || !properties(&test.statements[at], catalog).is_empty()
        };
        let filled = Vec::from_iter(outline.positions.iter().map(is_filled));
        let own = (outline.statements, filled, marks & Marks::UNSTEADY);
        match groups.iter_mut().find(|it| it.0 == own) {
            Some((_, group)) => group.push(at),
            None => groups.push((own, vec![at])),
        }
    }
    groups.into_iter().map(|it| it.1).collect()
}

/// A test without its setters, its last getters, its properties and the values of its numbers and texts.
#[derive(Default)]
struct Outline {
    statements: Vec<Statement>,
    /// For each of those, its position in the test.
    positions: Vec<usize>,
    /// The positions of the statements whose values nothing takes: setters, the getters that end the
    /// test, and the rest.
    setters: Vec<usize>,
    getters: Vec<usize>,
    steps: Vec<usize>,
}

impl Outline {
    fn of(test: &Test, catalog: &Catalog) -> Self {
        let uses = test.use_counts();
        let (setters, mut steps): (Vec<_>, Vec<_>) = (0..test.len())
            .filter(|&at| uses[at] == 0)
            .partition(|&at| at + 1 < test.len() && is_setter(&test.statements[at], catalog));
        let is_getter = |at: &usize| {
            let call = test.operation_at(*at).map(|id| &catalog[id]);
            call.is_some_and(|it| {
                it.has_receiver && it.inputs.len() == 1 && it.name.starts_with("get")
            })
        };
        let last = steps.iter().rposition(|it| !is_getter(it));
        let getters = steps.split_off(last.map_or(steps.len(), |it| it + 1));
        let mut outline = Self::default();
        for &step in &steps {
            outline.add(step, test, catalog);
        }
        Self {
            setters,
            getters,
            steps,
            ..outline
        }
    }

    /// Adds a statement after its inputs, and gives its place.
    fn add(&mut self, position: usize, test: &Test, catalog: &Catalog) -> usize {
        let mut statement = test.statements[position].clone();
        if let Statement::Literal(ty, literal) = &mut statement {
            let is_flag = catalog[*ty].literal == Some(LiteralKind::Primitive(Primitive::Boolean));
            if !is_flag && *literal != Literal::Null {
                *literal = Literal::Integer(0);
            }
        } else if let Some(known) = self.positions.iter().position(|&it| it == position) {
            return known;
        }
        for (slot, _) in properties(&test.statements[position], catalog) {
            statement.set_input(slot, Input::Default);
        }
        statement.renumber(|used| self.add(used, test, catalog));
        self.statements.push(statement);
        self.positions.push(position);
        self.positions.len() - 1
    }
}

/// Whether a statement calls a setter or assigns a field.
pub(crate) fn is_setter(statement: &Statement, catalog: &Catalog) -> bool {
    statement.operation().is_some_and(|id| {
        let call = &catalog[id];
        let assigns = call.name.starts_with("set") || matches!(call.kind, OperationKind::Write);
        assigns && call.has_receiver && call.inputs.len() == 2
    })
}

/// The slot and the value of each property that a data object is given.
fn properties(statement: &Statement, catalog: &Catalog) -> Vec<(usize, Input)> {
    let filled = statement.filled(catalog);
    let properties = filled.filter(|it| it.1 == InputPurpose::Property);
    properties.map(|(slot, _, value)| (slot, value)).collect()
}

/// The first test, with the properties that only the second sets. Both have the same outline. None
/// if that adds nothing, or cannot be written.
fn union(first: &Test, second: &Test, catalog: &Catalog) -> Option<Test> {
    let [own, other] = [first, second].map(|it| Outline::of(it, catalog));
    let pairs = own.positions.iter().zip(&other.positions);
    let objects = Vec::from_iter(pairs.filter(|it| first.operation_at(*it.0).is_some()));
    let moved = |at: usize| {
        let shared = objects.iter().find(|it| *it.1 == at);
        shared.map_or(first.len() + at, |it| *it.0)
    };
    let mut both = [&first.statements[..], &second.statements].concat();
    for statement in &mut both[first.len()..] {
        statement.renumber(moved);
    }
    for &(&object, &twin) in &objects {
        for (slot, value) in properties(&both[first.len() + twin], catalog) {
            if both[object].inputs()[slot] == Input::Default {
                both[object].set_input(slot, value);
            }
        }
    }
    let mut setters = own.setters;
    for added in other.setters.iter().map(|at| first.len() + at) {
        let property = |at: usize| (both[at].operation(), both[at].inputs()[0]);
        if setters
            .iter()
            .all(|&known| property(known) != property(added))
        {
            setters.push(added);
        }
    }
    let mut steps = [own.steps, own.getters].concat();
    for added in other.getters.iter().map(|at| first.len() + at) {
        if steps.iter().all(|&known| both[known] != both[added]) {
            steps.push(added);
        }
    }
    let test = Order::of(&both, &steps, &setters)?.test();
    (first.len() < test.len() && test.len() <= MAX_COMBINED).then_some(test)
}
