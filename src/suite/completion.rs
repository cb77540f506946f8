//! Gives a minimised test's documents back the values that show in what it can assert.
//!
//! Coverage rarely needs a value that the subject only copies. Without it, a test would pass just
//! as well if the subject read the wrong key.

use serde_json::Value as Json;

use crate::Result;
use crate::goals::Individual;
use crate::runner::{Execution, Mode, Observation, Runner, Trace, Value};
use crate::search::Problem;
use crate::subject::shape::{Format, Scalar, Shape};
use crate::testcase::{Document, FileWay, Literal, Place, Step, Test, is_tag};

/// The most values that one test is offered.
const MAX_OFFERS: usize = 16;
/// How many levels of keys and elements a new value may have.
const MAX_DEPTH: usize = 3;

/// Adds one value at a time, and keeps it if the test takes the same path to another result.
pub(super) fn complete(
    mut individual: Individual,
    problem: &Problem,
    runner: &dyn Runner,
    steps: u32,
) -> Result<Individual> {
    let offers = offers(&individual.test, problem);
    if offers.is_empty() || individual.trace.threw() {
        return Ok(individual);
    }
    let observe = |test: Test| -> Result<Trace> {
        let traces = runner.run(Mode::observing(steps), &[Execution::from(test)])?;
        Ok(traces.into_iter().next().unwrap_or_default())
    };
    let mut old = observe(Test::clone(&individual.test))?;
    for (position, place, value) in offers {
        let Some(document) = individual.test.statements[position].document(&problem.catalog) else {
            continue;
        };
        let text = document.with(&place, Some(value)).text();
        let test = individual
            .test
            .with_literal(position, Literal::Text(text.into()));
        let new = observe(test.clone())?;
        let is_same_path =
            new.outcome == old.outcome && new.marks == old.marks && new.probes().eq(old.probes());
        let seen = old.observation.as_deref().zip(new.observation.as_deref());
        let writes = new.files.iter().any(|it| it.way == FileWay::Changed);
        if is_same_path && (writes || seen.is_some_and(|(old, new)| may_show(old, new))) {
            individual = Individual::new(test.into(), new.clone(), &problem.catalog);
            old = new;
        }
    }
    Ok(individual)
}

/// Whether the last call's result or what it gave to stand-ins has changed, or is an object, whose
/// getters are read only later.
fn may_show(old: &Observation, new: &Observation) -> bool {
    let outputs = |seen: &Observation| -> Vec<Value> {
        let journals = (0..seen.completed()).flat_map(|at| seen.journal(at));
        let arguments = journals.flat_map(|received| received.calls.iter().flatten());
        arguments
            .chain(seen.results.last().map(|it| &it.1))
            .cloned()
            .collect()
    };
    let is_opaque = |value: &Value| match value {
        Value::List(_, elements) => elements.iter().any(|it| matches!(it, Value::Object(_))),
        other => matches!(other, Value::Object(_)),
    };
    outputs(old) != outputs(new) || outputs(new).iter().any(is_opaque)
}

/// For each key that the last call reads and a document lacks: the literal, the place and a value.
fn offers(test: &Test, problem: &Problem) -> Vec<(usize, Place, Json)> {
    let Problem { catalog, hints, .. } = problem;
    let near = test
        .operations()
        .last()
        .map(|id| &hints.near[catalog[id].member].shapes);
    let (mut offers, mut number) = (Vec::new(), 10);
    for (position, statement) in test.statements.iter().enumerate() {
        let Some((document, roots)) = statement.document(catalog).zip(near) else {
            continue;
        };
        let is_xml_root = |place: &Place| document.format == Format::Xml && place.0.is_empty();
        for (place, value) in document
            .values()
            .iter()
            .filter(|it| it.1.is_object() && !is_xml_root(&it.0))
        {
            let shapes = document.shapes_at(place, roots).into_iter();
            for (key, shape) in shapes
                .flat_map(|it| &it.keys)
                .filter(|it| value.get(it.0).is_none())
            {
                let place = place.then(Step::Key(key.clone()));
                let plain = plain_value(shape, &place, &document, &mut number, MAX_DEPTH);
                offers.extend(plain.map(|value| (position, place, value)));
            }
        }
    }
    offers.truncate(MAX_OFFERS);
    offers
}

/// Each number is the one after the last, so that a swap shows.
fn plain_value(
    shape: &Shape,
    place: &Place,
    document: &Document,
    number: &mut i64,
    depth: usize,
) -> Option<Json> {
    let key = match place.0.last() {
        Some(Step::Key(key)) if key.ends_with(Shape::ANY) => return None,
        Some(Step::Key(key)) => Some(key),
        _ => None,
    };
    let mut inner = |step: Step, shape| {
        plain_value(
            shape,
            &place.then(step),
            document,
            number,
            depth.checked_sub(1)?,
        )
    };
    if let Some(element) = &shape.element {
        return Some(vec![inner(Step::Index(0), element)?].into());
    } else if !shape.keys.is_empty() {
        let members = shape
            .keys
            .iter()
            .filter_map(|(key, shape)| Some((key.clone(), inner(Step::Key(key.clone()), shape)?)));
        return Some(Json::Object(members.collect()));
    } else if document.format == Format::Xml && key.is_some_and(|it| is_tag(it)) {
        return None;
    }
    *number += 1;
    Some(match (shape.samples.first(), shape.scalars.first()?) {
        (Some(sample), _) => sample.as_str().into(),
        (_, Scalar::Text) => place.plain_text().into(),
        (_, Scalar::Boolean) => true.into(),
        (_, Scalar::Integer) => (*number).into(),
        (_, Scalar::Decimal) => (*number as f64 + 0.5).into(),
    })
}
