//! The laws of `equals`, `hashCode`, `compareTo` and `toString`, tried on the search's objects.

use super::classify::{max_severity, passes_null};
use super::{Category, Cause, Failure, Finding, SHRINKING, Severity, group};
use crate::Result;
use crate::catalog::{Catalog, OperationId, OperationKind};
use crate::goals::Individual;
use crate::java::source::ClassName;
use crate::java::types::Primitive;
use crate::runner::{Execution, Frame, Mode, Outcome, Runner, Trace, Value};
use crate::search::{Problem, allowance};
use crate::subject::Subject;
use crate::suite::{Assertion, Candidate, Need, effort_of, shrink};
use crate::testcase::{Breeder, Guide, Input, Literal, Random, Statement, Test};

const MAX_OBJECTS: usize = 120;
const PAIRS: usize = 900;
const MAX_SAMPLE_LENGTH: usize = 40;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Law {
    Reflexive,
    UnequalToNull,
    ComparesEqualToItself,
    HasText,
    Symmetric,
    SameHash,
    OppositeSigns,
}

const OF_ONE: [Law; 4] = [
    Law::Reflexive,
    Law::UnequalToNull,
    Law::ComparesEqualToItself,
    Law::HasText,
];
const OF_TWO: [Law; 3] = [Law::Symmetric, Law::SameHash, Law::OppositeSigns];

impl Law {
    fn breach(self) -> &'static str {
        match self {
            Self::Reflexive => "an object that does not equal itself",
            Self::UnequalToNull => "an object that equals null",
            Self::ComparesEqualToItself => "an object that is ordered apart from itself",
            Self::HasText => "null as an object's text",
            Self::Symmetric => "equality that holds one way only",
            Self::SameHash => "equal objects with different hash codes",
            Self::OppositeSigns => "an order that does not reverse",
        }
    }

    /// The calls that try it on two values of a test. None if their types lack the methods.
    fn calls(self, test: &Test, a: usize, b: usize, catalog: &Catalog) -> Option<Vec<Statement>> {
        let ty = |at: usize| test.statements[at].ty(catalog);
        let contract = |at: usize| catalog[ty(at)].contract;
        let call = |id: Option<OperationId>, inputs: &[usize]| {
            let id = id?;
            let fits = inputs
                .iter()
                .zip(&catalog[id].inputs)
                .all(|(&at, &wanted)| catalog.accepts(wanted, ty(at)));
            fits.then(|| Statement::Call(id, inputs.iter().copied().map(Input::of).collect()))
        };
        let equals = |a, b| call(contract(a).equals, &[a, b]);
        let compare = |a, b| call(contract(a).compare_to, &[a, b]);
        let hash = |a| call(contract(a).hash_code, &[a]);
        Some(match self {
            Self::Reflexive => vec![equals(a, a)?],
            Self::UnequalToNull => vec![equals(a, b).filter(|_| test.statements[b].is_null())?],
            Self::ComparesEqualToItself => vec![compare(a, a)?],
            Self::HasText => vec![call(contract(a).to_string, &[a])?],
            Self::Symmetric => vec![equals(a, b)?, equals(b, a)?],
            Self::SameHash => vec![equals(a, b)?, hash(a)?, hash(b)?],
            Self::OppositeSigns => vec![compare(a, b)?, compare(b, a)?],
        })
    }

    fn severity(self, test: &Test, trace: &Trace, catalog: &Catalog) -> Severity {
        let set_up = test.prefix(test.len() - self.length());
        let own = match self {
            // The text is a property, and the test has not set it.
            Self::HasText => Severity::Low,
            _ if passes_null(&set_up, trace, catalog) => Severity::Medium,
            _ => Severity::High,
        };
        own.min(max_severity(test, catalog))
    }

    fn length(self) -> usize {
        match self {
            Self::Symmetric | Self::OppositeSigns => 2,
            Self::SameHash => 3,
            _ => 1,
        }
    }

    /// If the test ends with this law's calls and they break it, what they should have given.
    fn expected(self, test: &Test, trace: &Trace, catalog: &Catalog) -> Option<Vec<Assertion>> {
        let start = test
            .len()
            .checked_sub(self.length())
            .filter(|_| trace.outcome == Outcome::Passed)?;
        let first = &test.statements[start];
        let calls = self.calls(test, first.uses().next()?, first.uses().last()?, catalog)?;
        let results = &trace
            .observation
            .as_ref()
            .filter(|_| calls == test.statements[start..])?
            .results[start..];
        let number = |at: usize| match results[at].1 {
            Value::Primitive(_, Literal::Integer(value)) => value,
            _ => 0,
        };
        let boolean = |value: i64| Value::Primitive(Primitive::Boolean, Literal::Integer(value));
        let int = |value: i64| {
            Value::Primitive(Primitive::Int, Literal::Integer(Primitive::Int.wrap(value)))
        };
        let values = match self {
            Self::Reflexive if number(0) == 0 => vec![(0, boolean(1))],
            Self::UnequalToNull if number(0) == 1 => vec![(0, boolean(0))],
            Self::ComparesEqualToItself if number(0) != 0 => vec![(0, int(0))],
            Self::HasText if results[0].1 == Value::Null => {
                let text = catalog[first.ty(catalog)].java.class_name()?;
                vec![(0, Value::Object(ClassName::top_level(text)))]
            }
            Self::Symmetric if number(0) != number(1) => vec![(1, Value::Same(start))],
            Self::SameHash if number(0) == 1 && number(1) != number(2) => {
                vec![(0, boolean(1)), (2, Value::Same(start + 1))]
            }
            Self::OppositeSigns if number(0).signum() != -number(1).signum() => {
                vec![(0, int(number(0))), (1, int(-number(0)))]
            }
            _ => return None,
        };
        let check = |(at, value)| Assertion::result(start + at, value, Need::Always);
        Some(values.into_iter().map(check).collect())
    }
}

/// Tries the laws on the objects that some tests make. The runner must have real identity hashes.
/// Also gives the tests in which one of the methods threw.
pub(crate) fn broken_contracts(
    sources: &[Individual],
    subject: &Subject,
    problem: &Problem,
    guide: &Guide,
    runner: &dyn Runner,
    steps: u32,
) -> Result<(Vec<Finding>, Vec<Individual>)> {
    let catalog = &*problem.catalog;
    let (executions, laws): (Vec<_>, Vec<_>) =
        trials(sources, subject, problem, guide).into_iter().unzip();
    let traces = runner.run(Mode::observing(steps), &executions)?;
    let (mut broken, mut threw) = (Vec::new(), Vec::new());
    for ((execution, law), trace) in executions.into_iter().zip(laws).zip(traces) {
        let test = execution.test;
        if trace.threw() && trace.completed + law.length() >= test.len() {
            threw.push(Individual::new(test, trace, catalog));
        } else if law.expected(&test, &trace, catalog).is_some() {
            let cause = Cause {
                kind: Category::Contract,
                place: place(law, &test, problem),
                law: law.breach(),
            };
            let failure = Failure {
                broken_law: Some(law),
                ..Failure::new(cause, law.severity(&test, &trace, catalog))
            };
            broken.push((Individual::new(test, trace, catalog), failure));
        }
    }
    let judge = |candidates: &[Candidate<Failure>]| {
        let executions: Vec<_> = candidates.iter().map(Candidate::execution).collect();
        let traces = runner.run(Mode::observing(steps), &executions)?;
        let effort = effort_of(&traces);
        let kept = candidates.iter().zip(traces).map(|(candidate, trace)| {
            let law = candidate.purpose.broken_law?;
            law.expected(&candidate.test, &trace, catalog)?;
            (law.severity(&candidate.test, &trace, catalog) >= candidate.purpose.severity)
                .then(|| Individual::new(candidate.test.clone(), trace, catalog))
        });
        Ok((kept.collect(), effort))
    };
    let finding = |(individual, failure): (Individual, Failure)| {
        let Individual { test, trace, .. } = &individual;
        let law = failure.broken_law?;
        let mut finding = Finding::new(&individual, failure);
        finding.severity = law.severity(test, trace, catalog);
        // Equal objects must hash alike however little they hold.
        if law != Law::SameHash && has_blank_object(test, law, catalog) {
            finding.severity = finding.severity.min(Severity::Medium);
        }
        finding.reproducer.checks = law.expected(test, trace, catalog)?;
        Some(finding)
    };
    let shrunk = shrink(group(broken), catalog, SHRINKING, judge)?;
    Ok((shrunk.into_iter().filter_map(finding).collect(), threw))
}

/// Whether the law was tried on an object that has setters, and was made without any value.
fn has_blank_object(test: &Test, law: Law, catalog: &Catalog) -> bool {
    let start = test.len() - law.length();
    let uses = test.prefix(start).use_counts();
    test.statements[start].uses().any(|at| {
        let object = &test.statements[at];
        let mut methods = catalog[object.ty(catalog)].methods.iter();
        let is_made = |id: OperationId| {
            matches!(
                catalog[id].kind,
                OperationKind::Constructor | OperationKind::DataObject(_)
            )
        };
        object.operation().is_some_and(is_made)
            && object.uses().next().is_none()
            && uses[at] == 0
            && methods.any(|&id| catalog[id].name.starts_with("set"))
    })
}

fn place(law: Law, test: &Test, problem: &Problem) -> Frame {
    let Problem {
        catalog,
        code,
        hints,
    } = problem;
    let call = test.statements[test.len() - law.length()]
        .operation()
        .map(|id| &catalog[id]);
    let callee = call.and_then(|it| hints.callee(it, code));
    let lines = code
        .goals
        .iter()
        .filter(|goal| Some(goal.method) == callee.map(|it| it.0));
    let member = call.map(|it| &catalog.members[it.member]);
    Frame {
        class: callee
            .map(|it| &it.1.class)
            .or(member.map(|it| &it.owner))
            .cloned()
            .unwrap_or_default(),
        method: member.map(|it| it.name.clone()).unwrap_or_default(),
        line: lines.map(|it| it.line).min().unwrap_or(0),
        ..Frame::default()
    }
}

/// Tests of each object alone, and of pairs: an object with a copy, a near copy or another object.
fn trials(
    sources: &[Individual],
    subject: &Subject,
    problem: &Problem,
    guide: &Guide,
) -> Vec<(Execution, Law)> {
    let catalog = &*problem.catalog;
    let objects_of = |test: &Test| -> Vec<usize> {
        let is_own = |&at: &usize| {
            let ty = &catalog[test.statements[at].ty(catalog)];
            test.statements[at]
                .operation()
                .is_some_and(|id| !catalog[id].is_stub())
                && ty.java.class_name().is_some_and(|it| subject.contains(it))
        };
        (0..test.len()).filter(is_own).collect()
    };
    let mut samples: Vec<_> = sources
        .iter()
        .map(|it| (it.prefix(), allowance(2 * it.trace.steps)))
        .collect();
    samples.retain(|(test, _)| test.len() <= MAX_SAMPLE_LENGTH && !objects_of(test).is_empty());
    let mut trials = Vec::new();
    let mut add = |laws: &[Law], test: &Test, a: usize, b: usize, steps: u32| {
        for &law in laws {
            let Some(calls) = law.calls(test, a, b, catalog) else {
                continue;
            };
            let mut test = test.clone();
            test.statements.extend(calls);
            test.prune(catalog);
            trials.push((Execution::limited(test, steps), law));
        }
    };
    for (sample, steps) in samples
        .iter()
        .step_by(samples.len().div_ceil(MAX_OBJECTS).max(1))
    {
        for object in objects_of(sample).into_iter().rev().take(2) {
            let mut test = sample.clone();
            test.statements.push(Statement::Literal(
                sample.statements[object].ty(catalog),
                Literal::Null,
            ));
            add(&OF_ONE, &test, object, sample.len(), *steps);
        }
    }
    let mut random = Random::new(0, 0);
    for number in 0..PAIRS {
        let Some(((first, steps), (other, _))) = random.pick(&samples).zip(random.pick(&samples))
        else {
            break;
        };
        let breeder = || {
            Breeder::new(
                catalog,
                &problem.hints,
                guide,
                Random::new(0, 1 + number as u64),
            )
        };
        let second = match number % 6 {
            0 => first.clone(),
            1 => Test::default(),
            2 => other.clone(),
            _ => breeder().retouching(first),
        };
        let (own, others) = (objects_of(first), objects_of(&second));
        let place = random.below(own.len());
        let twin = others
            .get(place)
            .or(others.last())
            .map(|it| first.len() + it);
        let mut test = first.clone();
        test.statements.extend(second.statements);
        test.statements[first.len()..]
            .iter_mut()
            .for_each(|it| it.renumber(|used| used + first.len()));
        add(
            &OF_TWO,
            &test,
            own[place],
            twin.unwrap_or_else(|| own[random.below(own.len())]),
            *steps,
        );
    }
    trials
}
