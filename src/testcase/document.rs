//! A text in JSON, XML or the format of properties, read as a tree so that it can be edited as one.

use quick_xml::escape::{escape, unescape};
use quick_xml::events::{BytesStart, Event};
use serde_json::{Map, Value};

use super::{Literal, Statement, units};
use crate::catalog::Catalog;
use crate::subject::shape::Format;

/// The key of an element's text.
const TEXT: &str = "#text";

/// An element of XML is an object, with the keys that `Shape` describes. The root has one key.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Document {
    pub format: Format,
    pub root: Value,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Step {
    Key(String),
    Index(usize),
}

/// The way from a document's root to one of its values.
#[derive(Clone, Debug, Default)]
pub(crate) struct Place(pub Vec<Step>);

impl Place {
    /// The nearest key, which says what the value is.
    pub fn name(&self) -> &str {
        let mut keys = self.0.iter().rev().filter_map(|step| match step {
            Step::Key(key) if key != TEXT => Some(key.trim_start_matches('@')),
            _ => None,
        });
        keys.next().unwrap_or("value")
    }

    /// The text that a reader of the test would expect here.
    pub fn plain_text(&self) -> &str {
        match self.name() {
            name if name.to_lowercase().ends_with("email") => "ada@example.com",
            name => name,
        }
    }

    pub fn then(&self, step: Step) -> Self {
        Self([&self.0[..], &[step]].concat())
    }
}

impl Statement {
    /// The document that a literal spells, if it is in a format that the subject reads.
    pub fn document(&self, catalog: &Catalog) -> Option<Document> {
        match self.literal()? {
            Literal::Text(text) => Document::of(text, catalog),
            _ => None,
        }
    }
}

impl Document {
    /// None unless the text is a document in a format that the subject reads.
    pub fn of(text: &[u16], catalog: &Catalog) -> Option<Self> {
        let mut formats = catalog.formats.iter();
        formats.find_map(|&format| Self::parse(text, format))
    }

    fn parse(text: &[u16], format: Format) -> Option<Self> {
        let (first, last) = (*text.first()? as u8, *text.last()? as u8);
        let text = || String::from_utf16(text).ok().filter(|it| it.is_ascii());
        let root = match (format, first, last) {
            (Format::Json, b'{' | b'[', _) => serde_json::from_str(&text()?).ok()?,
            (Format::Xml, b'<', _) => parse_xml(&text()?)?,
            (Format::Properties, _, b'\n') => {
                let text = text()?;
                let pairs = text.lines().map(|line| line.split_once('='));
                let entries = pairs.map(|pair| pair.map(|(key, value)| (key.into(), value.into())));
                Value::Object(entries.collect::<Option<_>>()?)
            }
            _ => return None,
        };
        Some(Self { format, root })
    }

    pub fn text(&self) -> Vec<u16> {
        let entries = self.root.as_object().into_iter().flatten();
        let mut text = String::new();
        match self.format {
            Format::Json => text = self.root.to_string(),
            Format::Xml => {
                let mut elements =
                    entries.flat_map(|(tag, list)| Some((tag, listed(list).first()?)));
                match elements.next() {
                    Some((tag, element)) => write_element(tag, element, &mut text),
                    None => text += "<root/>",
                }
            }
            Format::Properties => {
                text.extend(entries.map(|(key, value)| format!("{key}={}\n", scalar_text(value))))
            }
        }
        units(&text)
    }

    /// Every value, each before those inside it.
    pub fn values(&self) -> Vec<(Place, &Value)> {
        let mut found = vec![(Place::default(), &self.root)];
        let mut next = 0;
        while let Some((place, value)) = found.get(next).cloned() {
            let members = value.as_object().into_iter().flatten();
            let elements = value.as_array().into_iter().flatten().enumerate();
            found.extend(members.map(|(key, it)| (place.then(Step::Key(key.clone())), it)));
            found.extend(elements.map(|(at, it)| (place.then(Step::Index(at)), it)));
            next += 1;
        }
        found
    }

    /// The document with another value in a place or, for None, without that place.
    pub fn with(&self, place: &Place, value: Option<Value>) -> Self {
        let mut changed = self.clone();
        let Some((last, way)) = place.0.split_last() else {
            changed.root = value.unwrap_or_default();
            return changed;
        };
        let parent = way
            .iter()
            .try_fold(&mut changed.root, |it, step| match step {
                Step::Key(key) => it.get_mut(key),
                Step::Index(at) => it.get_mut(at),
            });
        match (parent, last, value) {
            (Some(Value::Object(members)), Step::Key(key), Some(value)) => {
                members.insert(key.clone(), value);
            }
            (Some(Value::Object(members)), Step::Key(key), None) => drop(members.remove(key)),
            (Some(Value::Array(elements)), &Step::Index(at), value) => {
                elements.splice(at..elements.len().min(at + 1), value);
            }
            _ => {}
        }
        changed
    }
}

/// A value as it stands in a format that has only texts.
pub(crate) fn scalar_text(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Bool(_) | Value::Number(_) => value.to_string(),
        _ => String::new(),
    }
}

/// Whether a key of XML leads to elements, and not to an attribute or to text.
pub(crate) fn is_tag(key: &str) -> bool {
    !key.starts_with(['@', '#'])
}

fn listed(value: &Value) -> &[Value] {
    value
        .as_array()
        .map_or(std::slice::from_ref(value), |it| it)
}

fn write_element(tag: &str, element: &Value, out: &mut String) {
    let members = || element.as_object().into_iter().flatten();
    *out += &format!("<{tag}");
    for (name, value) in members().filter_map(|(key, it)| Some((key.strip_prefix('@')?, it))) {
        // Single quotes need no escapes in the test's source.
        *out += &format!(" {name}='{}'", escape(scalar_text(value)));
    }
    let mut content = escape(scalar_text(element.get(TEXT).unwrap_or(element))).into_owned();
    for (tag, list) in members().filter(|(key, _)| is_tag(key)) {
        for child in listed(list) {
            write_element(tag, child, &mut content);
        }
    }
    *out += &match content.is_empty() {
        true => "/>".into(),
        false => format!(">{content}</{tag}>"),
    };
}

fn parse_xml(text: &str) -> Option<Value> {
    let mut reader = quick_xml::Reader::from_str(text);
    reader.config_mut().expand_empty_elements = true;
    let mut open = vec![(String::new(), Map::new())];
    loop {
        let start = reader.buffer_position() as usize;
        match reader.read_event().ok()? {
            Event::Start(element) => open.push(start_of(&element)?),
            Event::End(_) => {
                let (tag, members) = open.pop()?;
                let siblings = open
                    .last_mut()?
                    .1
                    .entry(tag)
                    .or_insert(Value::Array(vec![]));
                siblings.as_array_mut()?.push(members.into());
            }
            Event::Text(_) | Event::GeneralRef(_) if open.len() > 1 => {
                let more = unescape(text.get(start..reader.buffer_position() as usize)?).ok()?;
                let known = open.last_mut()?.1.entry(TEXT).or_insert("".into());
                *known = (scalar_text(known) + &more).into();
            }
            Event::Eof if open.len() == 1 => return Some(open.pop()?.1.into()),
            _ => return None,
        }
    }
}

/// The tag and the attributes.
fn start_of(element: &BytesStart) -> Option<(String, Map<String, Value>)> {
    let mut members = Map::new();
    for attribute in element.attributes() {
        let attribute = attribute.ok()?;
        let value = unescape(&attribute.value).ok()?.into_owned();
        members.insert(format!("@{}", attribute.key.as_ref()), value.into());
    }
    Some((element.name().as_ref().to_owned(), members))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn parsed(text: &str, format: Format) -> Option<Document> {
        Document::parse(&units(text), format)
    }

    #[test]
    fn a_document_is_written_as_it_was_read() {
        for (text, format) in [
            (r#"{"a":[1,{"b":null}],"c":"\""}"#, Format::Json),
            ("<a id='&lt;1'><b>x &amp; y</b><b/></a>", Format::Xml),
            ("a=1\nb=x=y\n", Format::Properties),
        ] {
            assert_eq!(parsed(text, format).unwrap().text(), units(text));
        }
    }

    #[test]
    fn a_malformed_text_is_no_document() {
        for text in ["", "a", "{", "<a>", "<a></b>", "</a>", "<a/>b", "a\n"] {
            for format in [Format::Json, Format::Xml, Format::Properties] {
                assert_eq!(parsed(text, format), None, "{text}");
            }
        }
    }

    #[test]
    fn a_value_can_be_replaced_added_and_removed() {
        let document = parsed(r#"{"items":[1,2]}"#, Format::Json).unwrap();
        let item = |at| Place(vec![Step::Key("items".into()), Step::Index(at)]);

        let edited = |at, value| document.with(&item(at), value).root;

        assert_eq!(edited(0, Some(json!(5))), json!({"items": [5, 2]}));
        assert_eq!(edited(2, Some(json!(5))), json!({"items": [1, 2, 5]}));
        assert_eq!(edited(0, None), json!({"items": [2]}));
    }
}
