//! Makes and mutates documents, from the keys and types that the subject reads.

use std::sync::Arc;

use serde_json::{Map, Value};

use super::document::{is_tag, scalar_text};
use super::{Breeder, Document, Literal, Operands, Place, Step, units};
use crate::catalog::{LiteralKind, MAX_TEXT};
use crate::java::types::Primitive;
use crate::subject::shape::{Format, Scalar, Shape};

/// How often a new text is a document, where the code that it is for reads one.
const DOCUMENT_CHANCE: f32 = 0.6;
/// The most values in a new document.
const MAX_VALUES: usize = 48;
const MAX_ELEMENTS: usize = 24;
const MAX_SCALAR: usize = 80;

/// The state of making one value.
struct Draft {
    format: Format,
    /// The chance of each key.
    density: f32,
    room: usize,
}

impl Draft {
    fn new(format: Format, density: f32) -> Self {
        Self {
            format,
            density,
            room: MAX_VALUES,
        }
    }
}

impl<'a> Breeder<'a> {
    /// Now and then a document, if the subject reads any.
    pub(super) fn draw_document(&mut self) -> Option<Vec<u16>> {
        let chance = match self.context.shapes.is_empty() {
            _ if self.catalog.formats.is_empty() => return None,
            true => DOCUMENT_CHANCE / 4.0,
            false => DOCUMENT_CHANCE,
        };
        self.random.chance(chance).then(|| self.document(None))?
    }

    /// None if the subject reads no document, or none in the format that is asked for.
    pub(super) fn document(&mut self, format: Option<Format>) -> Option<Vec<u16>> {
        let shapes = self.shapes(format);
        let shape = *self.random.pick(&shapes)?;
        let mut draft = Draft::new(shape.format?, self.random.one_of([0.15, 0.6, 1.0, 1.0]));
        let root = self.value(&[shape], &Place::default(), &mut draft);
        let format = draft.format;
        Some(Document { format, root }.text())
    }

    /// Those of the code that values are being made for or, if that has none, all.
    fn shapes(&self, format: Option<Format>) -> Vec<&'a Shape> {
        let sources = [self.context, &self.hints.own, &self.hints.callees].map(|constants| {
            let shapes = constants.shapes.iter().map(|it| &**it);
            Vec::from_iter(shapes.filter(|it| format.is_none() || it.format == format))
        });
        let mut sources = sources.into_iter();
        sources.find(|it| !it.is_empty()).unwrap_or_default()
    }

    /// `shapes` all apply to the place.
    fn value(&mut self, shapes: &[&Shape], place: &Place, draft: &mut Draft) -> Value {
        draft.room = draft.room.saturating_sub(1);
        let mut shapes = shapes.to_vec();
        // A new value may be of another alternative than the one that it replaces.
        let variants = Vec::from_iter(shapes.iter().flat_map(|it| &it.variants));
        shapes.retain(|shape| !variants.iter().any(|it| std::ptr::eq(*it, *shape)));
        shapes.extend(self.random.pick(&variants));
        let has_keys = shapes.iter().any(|it| !it.keys.is_empty());
        let has_elements = shapes.iter().any(|it| it.element.is_some());
        let has_scalars = shapes.iter().any(|it| !it.scalars.is_empty());
        let (is_list, is_object) = match (draft.format, place.0.last()) {
            (Format::Xml, Some(Step::Key(key))) => (is_tag(key), false),
            (Format::Xml, _) | (Format::Properties, None) => (false, true),
            (Format::Properties, _) => (false, false),
            (Format::Json, last) => {
                let is_plain = has_scalars && last.is_some() && self.random.chance(0.6);
                let is_list = has_elements && (!has_keys || self.random.chance(0.2));
                (
                    !is_plain && is_list,
                    !is_plain && (has_keys || last.is_none()),
                )
            }
        };
        if is_list {
            let is_root = draft.format == Format::Xml && place.0.len() == 1;
            let length = self.random.one_of([0, 1, 1, 1, 1, 2, 2, 3]);
            let length = if is_root { 1 } else { length.min(draft.room) };
            let element = |at| {
                let step = Step::Index(at);
                self.value(&inside(&shapes, &step), &place.then(step), draft)
            };
            Value::Array((0..length).map(element).collect())
        } else if is_object {
            self.object(&shapes, place, draft)
        } else {
            self.scalar(&shapes, place)
        }
    }

    fn object(&mut self, shapes: &[&Shape], place: &Place, draft: &mut Draft) -> Value {
        let mut keys = self.keys(shapes, place, draft.format);
        let is_xml_root = draft.format == Format::Xml && place.0.is_empty();
        if is_xml_root {
            keys = Vec::from_iter(self.random.pick(&keys).cloned());
        }
        let mut members = Map::new();
        for key in keys {
            if is_xml_root || (draft.room > 0 && self.random.chance(draft.density)) {
                let step = Step::Key(key.clone());
                let value = self.value(&inside(shapes, &step), &place.then(step), draft);
                members.insert(key, value);
            }
        }
        members.into()
    }

    /// The keys that the code reads. Where those are not known, they are drawn from its constants.
    fn keys(&mut self, shapes: &[&Shape], place: &Place, format: Format) -> Vec<String> {
        let known = Vec::from_iter(shapes.iter().flat_map(|it| &it.keys));
        let is_xml = format == Format::Xml;
        if known.is_empty() {
            // Code that reads events and not a tree compares the names that it meets.
            let mut keys = vec![self.name(), self.name()];
            let others = ["#text".into(), format!("@{}", self.name())];
            keys.truncate(if place.0.len() < 5 { 2 } else { 0 });
            keys.extend(others.into_iter().filter(|_| is_xml && !place.0.is_empty()));
            let is_read = place.0.is_empty() || shapes.is_empty();
            return if is_read { keys } else { Vec::new() };
        }
        let mut keys = Vec::new();
        for (key, shape) in known {
            let Some(prefix) = key.strip_suffix(Shape::ANY) else {
                keys.push(key.clone());
                continue;
            };
            let names = shape.element.iter().flat_map(|it| &it.names);
            let names = Vec::from_iter(names.chain(&shape.names));
            for _ in 0..=self.random.streak(0.5, 4) {
                let name = match self.random.pick(&names) {
                    Some(&name) if self.random.chance(0.9) => name.clone(),
                    _ if is_xml && place.0.is_empty() => "root".into(),
                    _ => self.name(),
                };
                keys.push(format!("{prefix}{name}"));
            }
        }
        keys
    }

    /// A constant that could be a key in any format.
    fn name(&mut self) -> String {
        let texts = self.constants().texts.iter();
        let is_name = |text: &String| {
            text.starts_with(|it: char| it.is_ascii_alphabetic())
                && text
                    .chars()
                    .all(|it| it.is_ascii_alphanumeric() || "_-.".contains(it))
        };
        let names = texts.map(|it| String::from_utf16_lossy(it)).filter(is_name);
        self.random.choose(names).unwrap_or_else(|| "name".into())
    }

    fn scalar(&mut self, shapes: &[&Shape], place: &Place) -> Value {
        let samples = Vec::from_iter(shapes.iter().flat_map(|it| &it.samples));
        if let Some(sample) = self
            .random
            .pick(&samples)
            .filter(|_| self.random.chance(0.85))
        {
            return sample.as_str().into();
        }
        let scalars = Vec::from_iter(shapes.iter().flat_map(|it| &it.scalars));
        let any = [Scalar::Text, Scalar::Text, Scalar::Integer, Scalar::Boolean];
        let scalar = self.random.pick(&scalars).copied().copied();
        match scalar.unwrap_or_else(|| self.random.one_of(any)) {
            Scalar::Boolean => self.random.chance(0.5).into(),
            Scalar::Integer => value_of(self.number(Primitive::Int)),
            Scalar::Decimal => value_of(self.number(Primitive::Double)),
            Scalar::Text if self.random.chance(0.6) => place.plain_text().into(),
            Scalar::Text => printable(&self.unstructured_text(LiteralKind::Text)),
        }
    }

    /// None if the text is no document, and now and then if it is, so that malformed ones are tried.
    pub(super) fn mutate_document(&mut self, text: &[u16]) -> Option<Vec<u16>> {
        let mut document = Document::of(text, self.catalog).filter(|_| self.random.chance(0.95))?;
        let shapes = self.shapes(Some(document.format));
        let drawn = (0..4).filter_map(|_| self.random.pick(&shapes).copied());
        let shape = drawn.max_by_key(|shape| likeness(shape, &document.root))?;
        for _ in 0..=self.random.streak(0.3, 4) {
            document = self.edited(&document, shape);
        }
        Some(document.text()).filter(|it| it.len() <= MAX_TEXT)
    }

    fn edited(&mut self, document: &Document, root: &Shape) -> Document {
        let values = document.values();
        let (place, old) = &values[self.random.below(values.len())];
        let shapes = document.shapes_below(root, place);
        let mut draft = Draft::new(document.format, self.random.one_of([0.5, 1.0]));
        let is_inner = place.0.len() > 2 * usize::from(document.format == Format::Xml);
        let step = match (self.random.below(20), old) {
            (0..=2, _) if is_inner => return document.with(place, None),
            (3, _) if is_inner && document.format == Format::Json => {
                let others = [
                    Value::Null,
                    Value::Null,
                    1.into(),
                    "a".into(),
                    Map::new().into(),
                    Value::Array(vec![]),
                ];
                return document.with(place, self.random.pick(&others).cloned());
            }
            (6.., Value::Object(members)) => {
                let keys = self.keys(&shapes, place, document.format);
                let missing = keys.iter().filter(|key| !members.contains_key(*key));
                self.random.choose(missing).cloned().map(Step::Key)
            }
            (6.., Value::Array(elements)) if elements.len() < MAX_ELEMENTS => {
                let next = Step::Index(elements.len());
                if let Some(copy) = self
                    .random
                    .pick(elements)
                    .filter(|_| self.random.chance(0.4))
                {
                    return document.with(&place.then(next), Some(copy.clone()));
                }
                Some(next)
            }
            (11.., Value::Number(_) | Value::String(_)) => {
                return document.with(place, Some(self.mutate_scalar(old)));
            }
            _ => None,
        };
        let (shapes, place) = match step {
            Some(step) => (inside(&shapes, &step), place.then(step)),
            None => (shapes, place.clone()),
        };
        document.with(&place, Some(self.value(&shapes, &place, &mut draft)))
    }

    fn mutate_scalar(&mut self, old: &Value) -> Value {
        match number_in(old).filter(|_| old.is_number() || self.random.chance(0.9)) {
            Some(number @ Literal::Float(_)) => {
                with_number(old, self.mutate_number(Primitive::Double, &number))
            }
            Some(number) => with_number(old, self.mutate_number(Primitive::Int, &number)),
            None => {
                printable(&self.mutate_unstructured(LiteralKind::Text, &units(&scalar_text(old))))
            }
        }
    }

    /// Puts what a comparison wanted in place of the value, the key or the length that it found.
    /// Tells whether any of these statements is a document that has one.
    pub(super) fn copy_into_document(&mut self, slice: &[usize], operands: &Operands) -> bool {
        let document = |&at: &usize| Some((at, self.test.statements[at].document(self.catalog)?));
        let documents: Vec<_> = slice.iter().filter_map(document).collect();
        if documents.is_empty() {
            return false;
        }
        let (at, document) = &documents[self.random.below(documents.len())];
        let nudge = self.random.one_of([0, 0, 0, 1, 1, -1]);
        let mut edits = Vec::new();
        for (place, value) in document.values() {
            edits.extend(copies(document, &place, value, operands, nudge));
        }
        // A value that equals the operand is the likeliest to be it.
        let is_strict = edits.iter().any(|it| it.0) && self.random.chance(0.8);
        let chosen = self
            .random
            .choose(edits.iter().filter(|it| it.0 || !is_strict));
        let Some(text) = chosen
            .map(|it| it.1.text())
            .filter(|it| it.len() <= MAX_TEXT)
        else {
            return false;
        };
        self.test = self.test.with_literal(*at, Literal::Text(text.into()));
        true
    }
}

impl Document {
    /// What the code reads at a place, by the one of `roots` that the document is most like.
    pub fn shapes_at<'a>(&self, place: &Place, roots: &'a [Arc<Shape>]) -> Vec<&'a Shape> {
        let fitting = roots
            .iter()
            .rev()
            .filter(|it| it.format == Some(self.format));
        let root = fitting.max_by_key(|root| likeness(root, &self.root));
        root.map_or_else(Vec::new, |root| self.shapes_below(root, place))
    }

    fn shapes_below<'a>(&self, root: &'a Shape, place: &Place) -> Vec<&'a Shape> {
        let (mut shapes, mut value) = (with_variant(vec![root], &self.root), &self.root);
        for step in &place.0 {
            value = match step {
                Step::Key(key) => &value[key],
                Step::Index(at) => &value[at],
            };
            shapes = with_variant(inside(&shapes, step), value);
        }
        shapes
    }
}

/// The edits at one place that may satisfy a comparison, each with whether the operand was there.
fn copies(
    document: &Document,
    place: &Place,
    value: &Value,
    operands: &Operands,
    nudge: i64,
) -> Vec<(bool, Document)> {
    let with = |new: Value| document.with(place, Some(new));
    let sides = |left: f64, right: f64| {
        let copy = |(found, wanted): (f64, f64)| {
            let wanted = wanted + nudge as f64;
            if let Value::Array(elements) = value {
                let is_length = elements.len() as f64 == found && wanted <= MAX_ELEMENTS as f64;
                let repeated = elements.iter().cycle().take(wanted as usize).cloned();
                return is_length.then(|| (true, with(repeated.collect())));
            }
            if let Some(text) = value.as_str().filter(|it| it.len() as f64 == found) {
                let filled = text.chars().chain(std::iter::repeat('a'));
                let resized = filled.take(MAX_SCALAR.min(wanted as usize));
                return Some((true, with(String::from_iter(resized).into())));
            }
            let (old, is_whole) = match number_in(value)? {
                Literal::Float(old) => (old, false),
                Literal::Integer(old) => (old as f64, wanted.fract() == 0.0),
                _ => return None,
            };
            let new = match old + wanted - found {
                new if is_whole => Literal::Integer(new as i64),
                new => Literal::Float(new),
            };
            Some((old == found, with(with_number(value, new))))
        };
        [(left, right), (right, left)]
            .into_iter()
            .filter_map(copy)
            .collect()
    };
    match operands {
        &Operands::Integers(left, right) => sides(left as f64, right as f64),
        &Operands::Floats(left, right) => sides(left, right),
        Operands::Texts(left, right) => {
            let copy = |(found, wanted): (&[u16], &[u16])| {
                let (found, wanted) = (
                    String::from_utf16_lossy(found),
                    scalar_text(&printable(wanted)),
                );
                if let Some((Step::Key(key), way)) = place.0.split_last()
                    && *key == found
                {
                    let renamed = Place(way.to_vec()).then(Step::Key(wanted));
                    return Some((
                        true,
                        document
                            .with(place, None)
                            .with(&renamed, Some(value.clone())),
                    ));
                }
                let old = value.as_str()?;
                let is_part = !found.is_empty() && old.contains(&found);
                let new = if is_part {
                    old.replacen(&found, &wanted, 1)
                } else {
                    wanted
                };
                Some((
                    is_part || old.eq_ignore_ascii_case(&found),
                    with(new.into()),
                ))
            };
            [(&left[..], &right[..]), (right, left)]
                .into_iter()
                .filter_map(copy)
                .collect()
        }
        Operands::None | Operands::Pattern(..) => Vec::new(),
    }
}

/// The shapes of what one step leads to.
fn inside<'a>(shapes: &[&'a Shape], step: &Step) -> Vec<&'a Shape> {
    let next = |shape: &&'a Shape| match step {
        Step::Index(_) => [shape.element.as_deref(), None],
        Step::Key(key) => {
            let any = shape.keys.get(Shape::ANY).filter(|_| is_tag(key));
            [shape.keys.get(key), any]
        }
    };
    shapes.iter().flat_map(next).flatten().collect()
}

/// Adds the alternative that a value is most like.
fn with_variant<'a>(mut shapes: Vec<&'a Shape>, value: &Value) -> Vec<&'a Shape> {
    let variants = shapes.iter().flat_map(|it| &it.variants);
    let nearest = variants.max_by_key(|variant| likeness(variant, value));
    shapes.extend(nearest);
    shapes
}

/// How many of a value's keys and texts a shape has.
fn likeness(shape: &Shape, value: &Value) -> usize {
    let own = match value {
        Value::Object(members) => {
            let of_member = |(key, member): (&String, _)| match shape.keys.get(key) {
                Some(inner) => 1 + likeness(inner, member),
                None => shape
                    .keys
                    .get(Shape::ANY)
                    .map_or(0, |any| likeness(any, member)),
            };
            members.iter().map(of_member).sum()
        }
        Value::Array(elements) => match (&shape.element, elements.first()) {
            (Some(inner), Some(first)) => likeness(inner, first),
            _ => 0,
        },
        Value::String(text) => usize::from(shape.samples.contains(text)),
        _ => 0,
    };
    let variants = shape.variants.iter().map(|it| likeness(it, value));
    own + variants.max().unwrap_or(0)
}

/// The number that a value is, or that it spells.
pub(crate) fn number_in(value: &Value) -> Option<Literal> {
    let text = scalar_text(value);
    let float = || text.parse().ok().filter(|it: &f64| it.is_finite());
    (text.parse().ok().map(Literal::Integer)).or_else(|| float().map(Literal::Float))
}

/// Another number, which is spelled in a text if the old one was.
pub(crate) fn with_number(old: &Value, number: Literal) -> Value {
    match value_of(number) {
        new if old.is_string() => scalar_text(&new).into(),
        new => new,
    }
}

/// JSON has no infinities.
fn value_of(number: Literal) -> Value {
    match number {
        Literal::Integer(value) => value.into(),
        Literal::Float(value) if value.is_finite() => value.into(),
        _ => 0.5.into(),
    }
}

/// Keeps to characters that mean the same in every format and encoding.
fn printable(text: &[u16]) -> Value {
    let characters = text.iter().filter_map(|&unit| u8::try_from(unit).ok());
    let kept = characters.filter(|it| matches!(it, b' '..=b'~') && *it != b'\\');
    String::from_iter(kept.take(MAX_SCALAR).map(char::from)).into()
}
