//! A request for one handler, and what a test's inputs make of it.
//!
//! With no input filled, it is the request that a well-behaved client would send. Each input
//! changes or leaves out one field, so a minimised test differs from that only where it matters.

use serde::Serialize;
use serde_json::Value;

use crate::subject::web::{ELEMENT, Place};

/// The agent's `Request` takes it as JSON, and derives the same values from the same inputs.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Request {
    /// The name and the descriptor of the method.
    pub handler: String,
    pub verb: String,
    pub path: String,
    pub content_type: Option<String>,
    /// The body when every field is left out. None if the body is not JSON.
    pub empty_json: Option<&'static str>,
    pub has_dates: bool,
    pub fields: Vec<RequestField>,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct RequestField {
    pub place: Place,
    /// As a form names it, such as `address.city`.
    pub name: String,
    pub path: Vec<String>,
    /// JSON has it in quotes.
    pub is_text: bool,
    /// It is a date, and its values are numbers of years from the day on which the test runs.
    pub is_relative: bool,
    /// What is sent unless a test says otherwise.
    pub usual: Option<String>,
    /// The position of the input that gives it another value.
    pub input: Option<usize>,
    /// If there are any, that input is a number that picks one of these.
    pub choices: Vec<Choice>,
    /// The position of the input that picks one of the faults instead.
    pub fault: Option<usize>,
    /// The ways for a client to get it wrong.
    pub faults: Vec<Choice>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Choice {
    /// What it is called in the name of a test.
    #[serde(skip)]
    pub label: String,
    /// None leaves the field out.
    pub text: Option<String>,
}

impl Choice {
    pub(super) fn new(label: &str, text: impl ToString) -> Self {
        Self {
            label: label.into(),
            text: Some(text.to_string()),
        }
    }

    /// The one that a number picks. None if there are none.
    pub fn among(choices: &[Self], number: i64) -> Option<&Self> {
        choices.get(number.checked_rem_euclid(choices.len() as i64)? as usize)
    }
}

impl Request {
    /// The JSON body with the fields that have values: the text before each with the field's
    /// position, and the text after the last.
    pub fn json(&self, values: &[Option<String>]) -> Option<(Vec<(String, usize)>, String)> {
        let empty = self.empty_json?;
        let closing = |open: &[String]| -> String {
            let brackets = open.iter().rev();
            brackets
                .map(|it| if it == ELEMENT { ']' } else { '}' })
                .collect()
        };
        let mut pieces = Vec::new();
        let mut open: &[String] = &[];
        let fields = self.fields.iter().enumerate();
        for (at, field) in
            fields.filter(|(at, it)| it.place == Place::Json && values[*at].is_some())
        {
            // An array that has a value of its own is empty.
            if !pieces.is_empty() && field.path.starts_with(open) {
                continue;
            }
            let shared = open.iter().zip(&field.path).take_while(|it| it.0 == it.1);
            let shared = shared.count();
            let mut before = match open.get(shared + 1..) {
                Some(ended) => closing(ended) + ", ",
                None => String::new(),
            };
            for (depth, name) in field.path.iter().enumerate().skip(shared) {
                let is_open = depth == shared && !pieces.is_empty();
                before += &match name.as_str() {
                    ELEMENT => "[".into(),
                    _ if is_open => format!("{}: ", Value::from(name.as_str())),
                    _ => format!("{{{}: ", Value::from(name.as_str())),
                };
            }
            pieces.push((before, at));
            open = &field.path;
        }
        let end = if pieces.is_empty() {
            empty.into()
        } else {
            closing(open)
        };
        Some((pieces, end))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn body(fields: &[(&str, Option<&str>)]) -> String {
        let field = |(name, _): &(&str, _)| RequestField {
            place: Place::Json,
            name: String::new(),
            path: name.split('.').map(String::from).collect(),
            is_text: false,
            is_relative: false,
            usual: None,
            input: None,
            choices: Vec::new(),
            fault: None,
            faults: Vec::new(),
        };
        let request = Request {
            handler: String::new(),
            verb: "POST".into(),
            path: "/".into(),
            content_type: None,
            empty_json: Some("{}"),
            has_dates: false,
            fields: fields.iter().map(field).collect(),
        };
        let values = Vec::from_iter(fields.iter().map(|it| it.1.map(String::from)));
        let (pieces, end) = request.json(&values).unwrap();
        let filled = pieces
            .into_iter()
            .map(|(before, at)| before + fields[at].1.unwrap());
        filled.chain([end]).collect()
    }

    #[test]
    fn fields_nest_in_objects_and_arrays() {
        let json = body(&[
            ("title", Some("7")),
            ("authors.[].id", Some("1")),
            ("authors.[].born", None),
            ("authors.[].name", Some("8")),
            ("tags.[]", Some("9")),
            ("shelf.id", Some("2")),
        ]);

        assert_eq!(
            json,
            r#"{"title": 7, "authors": [{"id": 1, "name": 8}], "tags": [9], "shelf": {"id": 2}}"#
        );
    }

    #[test]
    fn an_emptied_array_loses_its_element() {
        let json = body(&[
            ("tags", Some("[]")),
            ("tags.[].id", Some("1")),
            ("id", Some("2")),
        ]);

        assert_eq!(json, r#"{"tags": [], "id": 2}"#);
    }

    #[test]
    fn a_body_with_every_field_left_out_is_still_json() {
        assert_eq!(body(&[("title", None)]), "{}");
    }
}
