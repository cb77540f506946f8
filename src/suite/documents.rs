//! The ways to make a document simpler while it stays well formed.

use serde_json::Value;

use super::literals::plainer_numbers;
use crate::catalog::Catalog;
use crate::java::types::Primitive;
use crate::subject::shape::{Format, Scalar, Shape};
use crate::testcase::{Document, Literal, Place, number_in, scalar_text, with_number};

/// Removals come first, of the outermost values first.
pub(super) fn simpler(document: &Document, catalog: &Catalog) -> Vec<Vec<u16>> {
    let values = document.values();
    let removals = values
        .iter()
        .skip(1)
        .map(|(place, _)| document.with(place, None));
    let replacements = values.iter().flat_map(|(place, value)| {
        let shapes = document.shapes_at(place, &catalog.shapes);
        let is_typed = |it: &&&Shape| document.format == Format::Json && it.scalars.len() == 1;
        let typed = shapes
            .iter()
            .find(is_typed)
            .and_then(|shape| of_type(shape, place, value));
        let plainer = typed.unwrap_or_else(|| plainer(place, value)).into_iter();
        plainer.map(|new| document.with(place, Some(new)))
    });
    // XML cannot lose its last element, so some removals change nothing or add a tag.
    let own = document.text();
    let shorter = removals
        .map(|it| it.text())
        .filter(|it| it.len() < own.len());
    shorter
        .chain(replacements.map(|it| it.text()).filter(|it| *it != own))
        .collect()
}

/// Values of the type that the subject reads, in place of one that it only puts up with. None if
/// the value has that type.
fn of_type(shape: &Shape, place: &Place, value: &Value) -> Option<Vec<Value>> {
    Some(match (shape.scalars[0], value) {
        (Scalar::Boolean, Value::Bool(_))
        | (Scalar::Text, Value::String(_))
        | (Scalar::Integer | Scalar::Decimal, Value::Number(_)) => return None,
        (Scalar::Boolean, _) => vec![true.into(), false.into()],
        (Scalar::Text, _) => {
            let samples = shape.samples.iter().take(3).cloned();
            samples
                .chain([place.plain_text().into(), scalar_text(value)])
                .map(Value::from)
                .collect()
        }
        _ => vec![1.into(), 0.into()],
    })
}

fn plainer(place: &Place, value: &Value) -> Vec<Value> {
    let plain = place.plain_text();
    match (number_in(value), value.as_str()) {
        (_, Some(text)) if text == plain => Vec::new(),
        (Some(number), _) => {
            let primitive = match number {
                Literal::Float(_) => Primitive::Double,
                _ => Primitive::Long,
            };
            let is_far =
                |near: &f64| matches!(number, Literal::Float(own) if own.abs() > *near * 10.0);
            let nearer = [10.0, 1e3, 1e6]
                .into_iter()
                .filter(is_far)
                .map(Literal::Float);
            let numbers = plainer_numbers(primitive, &number)
                .into_iter()
                .chain(nearer);
            let named = value.is_string().then(|| plain.into());
            named
                .into_iter()
                .chain(numbers.map(|it| with_number(value, it)))
                .collect()
        }
        (None, Some(text)) if text.is_ascii() => {
            let (front, back) = text.split_at(text.len() / 2);
            let without = |at: usize| [&text[..at], &text[at + 1..]].concat();
            let parts = [front.into(), back.into()]
                .into_iter()
                .chain((0..text.len()).map(without));
            let parts = parts.filter(|part: &String| !part.is_empty() && part.len() < text.len());
            [plain.into()]
                .into_iter()
                .chain(parts)
                .map(Value::from)
                .collect()
        }
        _ => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_document_shrinks_to_what_is_needed_with_plain_values() {
        let root = json!({"id": "x%1", "items": [{"cents": 70_123, "sku": "q"}, 2], "note": true});
        let mut text = root.to_string();
        let serves = |root: &Value| {
            root["id"].is_string() && root["items"][0]["cents"].as_i64() > Some(50_000)
        };

        loop {
            let (format, root) = (Format::Json, serde_json::from_str(&text).unwrap());
            let candidates = simpler(&Document { format, root }, &Catalog::default()).into_iter();
            let mut candidates = candidates.map(|it| String::from_utf16_lossy(&it));
            match candidates.find(|it| serves(&serde_json::from_str(it).unwrap())) {
                Some(next) => text = next,
                None => break,
            }
        }

        assert_eq!(text, r#"{"id":"id","items":[{"cents":70000}]}"#);
    }
}
