//! Spells the tests of application code: the subject's injection, data objects and Mockito.

mod bean;
mod fixture;
mod mockito;
mod names;
mod reflection;
mod stubbing;

use std::collections::BTreeMap;

pub(super) use fixture::Fixture;
pub(super) use mockito::declared_by_mocks;
pub(super) use names::{conditions, outcome};
pub(super) use reflection::{REFLECTS, helpers};

use super::body::Body;
use super::literals::string;
use super::variables::{Variables, noun};
use crate::catalog::Catalog;
use crate::catalog::application::{Data, Shape};
use crate::catalog::spelling::{CLOSE, mark};
use crate::runner::Value;
use crate::search::Problem;
use crate::suite::Scenario;
use crate::testcase::{Input, units};

/// Opens the name of a static method that is no assertion of JUnit's, so that a file can import it.
pub(super) const STATIC: char = '\u{e}';
/// A builder with more properties than this gets a line for each.
const MAX_ON_ONE_LINE: usize = 1;
/// A shorter text may be part of a message by chance.
const MIN_PHRASE: usize = 5;

pub(super) fn static_name(name: &str) -> String {
    format!("{STATIC}{name}{CLOSE}")
}

pub(super) fn owner_of(name: &str) -> &'static str {
    match name {
        "within" => "org.assertj.core.api.Assertions",
        "eq" | "isNull" | "nullable" | "startsWith" | "endsWith" => "org.mockito.ArgumentMatchers",
        _ if name.starts_with("any") => "org.mockito.ArgumentMatchers",
        _ if name.starts_with("assertThat") => "org.assertj.core.api.Assertions",
        _ => "org.mockito.Mockito",
    }
}

/// What the subject and its mocks are called, in every test of a suite.
#[derive(Default)]
pub(super) struct Cast {
    subject: String,
    mocks: Vec<String>,
}

impl Cast {
    pub fn new(catalog: &Catalog, variables: &mut Variables) -> Self {
        let Some(bean) = catalog.bean().map(|it| &catalog[it]) else {
            return Self::default();
        };
        for taken in ["invocation", "mockito", "thrown"] {
            variables.claim(&[taken.into()]);
        }
        let mocks = bean.part().into_iter().flat_map(|it| &it.mocks);
        Self {
            mocks: mocks
                .map(|it| variables.claim(&[it.name.clone(), noun(&catalog[it.ty])]))
                .collect(),
            subject: variables.claim(&[noun(&catalog[bean.result]), "subject".into()]),
        }
    }
}

/// What a test of application code has written so far.
#[derive(Default)]
pub(super) struct Staging {
    pub cast: Cast,
    /// By mocked method and argument.
    captors: BTreeMap<(usize, usize), String>,
    /// The line from which static methods are mocked.
    static_block: Option<usize>,
}

impl Staging {
    pub fn new(catalog: &Catalog, variables: &mut Variables) -> Self {
        Self {
            cast: Cast::new(catalog, variables),
            ..Self::default()
        }
    }
}

impl Body<'_> {
    /// Writes a statement that takes lines of its own, and gives the name of its value.
    pub(super) fn add_lines(&mut self, position: usize) -> Option<String> {
        match self.operation(position)?.shape()? {
            Shape::Bean(bean) => Some(self.add_bean(position, bean)),
            Shape::Mock => Some(self.add_mock(position)),
            Shape::Data(data) => self.add_data(position, data),
            Shape::Getters(getters) => {
                if let Some((method, ..)) = getters.captured {
                    self.add_captors(self.statements[position].uses().next()?, method);
                }
                None
            }
        }
    }

    /// What a part that takes no lines of its own comes to.
    pub(super) fn part(&self, shape: &Shape, inputs: &[Input]) -> String {
        match shape {
            Shape::Data(data) => self.data(data, inputs),
            Shape::Getters(getters) => {
                let start = match getters.captured {
                    Some((method, argument, _)) => self
                        .staging
                        .captors
                        .get(&(method, argument))
                        .map(|it| format!("{it}.getValue()")),
                    None => inputs[0].position().map(|at| self.expressions[at].clone()),
                };
                start.unwrap_or_default() + &getters.chain
            }
            Shape::Bean(_) | Shape::Mock => String::new(),
        }
    }

    /// The number and the value of each property that is given one.
    fn properties(&self, data: &Data, inputs: &[Input]) -> Vec<(usize, String)> {
        let given = inputs[self.catalog[data.start].inputs.len()..]
            .iter()
            .enumerate();
        given
            .filter_map(|(at, it)| Some((at, self.expressions[it.position()?].clone())))
            .collect()
    }

    /// The object before its setters are called.
    fn data(&self, data: &Data, inputs: &[Input]) -> String {
        let start = &self.catalog[data.start];
        let mut calls = vec![self.call(start, &inputs[..start.inputs.len()])];
        if let Some(built) = data.built {
            let properties = self
                .properties(data, inputs)
                .into_iter()
                .filter(|it| it.0 < built);
            calls.extend(properties.map(|(at, value)| {
                format!(
                    ".{}({value})",
                    data.setters[at].as_deref().unwrap_or_default()
                )
            }));
            calls.push(".build()".into());
        }
        calls.join(if calls.len() > 2 + MAX_ON_ONE_LINE {
            "\n        "
        } else {
            ""
        })
    }

    fn add_data(&mut self, position: usize, data: &Data) -> Option<String> {
        let (operation, inputs) = (
            self.operation(position)?,
            self.statements[position].inputs(),
        );
        let mut assigned = self.properties(data, inputs);
        assigned.retain(|it| it.0 >= data.built.unwrap_or(0));
        if assigned.is_empty() || position == self.scenario.focus {
            return None;
        }
        let name = self.declare(position, self.data(data, inputs));
        for (at, value) in assigned {
            self.push(match &data.setters[at] {
                Some(setter) => format!("{name}.{setter}({value});"),
                None => format!("{name}.{} = {value};", operation.part()?.openings[at].name),
            });
        }
        Some(name)
    }

    /// Ends the block in which static methods are mocked.
    pub(super) fn end_static_block(&mut self) {
        if let Some(start) = self.staging.static_block {
            self.indent_from(start);
            self.push("}".into());
        }
    }
}

/// The longest text in the subject's code that is part of the exception's message. Any other
/// message is a library's, or the JDK's, and may change with its version.
pub(super) fn phrase(scenario: &Scenario, problem: &Problem) -> Option<String> {
    let message = scenario
        .details
        .message
        .as_ref()
        .filter(|it| it.len() <= Value::MAX_LITERAL_TEXT)?;
    let message = String::from_utf16_lossy(message);
    let own = problem.code.methods.iter().filter(|it| it.in_subject);
    let texts = own
        .flat_map(|it| &it.texts)
        .map(|it| String::from_utf16_lossy(it));
    let parts = texts
        .flat_map(|text| between_specifiers(&text))
        .filter(|it| it.trim().len() >= MIN_PHRASE && message.contains(it));
    parts
        .max_by_key(String::len)
        .filter(|_| !message.contains("java."))
}

/// The parts of a text that `String.format` would leave as they are.
fn between_specifiers(text: &str) -> Vec<String> {
    let mut parts = text.split('%');
    let first = parts.next().unwrap_or_default();
    let rest = parts.filter_map(|part| {
        Some(
            part.split_once(|letter: char| letter.is_ascii_alphabetic())?
                .1,
        )
    });
    [text, first]
        .into_iter()
        .chain(rest)
        .map(String::from)
        .collect()
}

/// An expression that equals the date, the amount or the like that has this text.
pub(super) fn parsed(class: &str, text: &str) -> String {
    let (name, quoted) = (mark(class), string(&units(text)));
    let numbers: Option<Vec<u32>> = text
        .split(['-', 'T', ':'])
        .map(|it| it.parse().ok())
        .collect();
    match (class, numbers) {
        (
            "java.time.LocalDate" | "java.time.LocalDateTime" | "java.time.LocalTime",
            Some(numbers),
        ) => {
            let numbers: Vec<_> = numbers.iter().map(u32::to_string).collect();
            format!("{name}.of({})", numbers.join(", "))
        }
        ("java.math.BigDecimal" | "java.math.BigInteger", _) => match text {
            "0" => format!("{name}.ZERO"),
            "1" => format!("{name}.ONE"),
            "10" => format!("{name}.TEN"),
            _ => format!("new {name}({quoted})"),
        },
        ("java.util.UUID", _) => format!("{name}.fromString({quoted})"),
        ("java.net.URI", _) => format!("{name}.create({quoted})"),
        _ => format!("{name}.parse({quoted})"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_date_is_written_by_its_fields_where_it_has_only_plain_ones() {
        let plain = |class: &str, text| parsed(class, text).replace(&mark(class), "T");

        assert_eq!(
            plain("java.time.LocalDate", "2024-06-09"),
            "T.of(2024, 6, 9)"
        );
        assert_eq!(
            plain("java.time.LocalDate", "-0001-06-09"),
            "T.parse(\"-0001-06-09\")"
        );
        assert_eq!(
            plain("java.time.LocalDateTime", "2024-06-09T08:00"),
            "T.of(2024, 6, 9, 8, 0)"
        );
        assert_eq!(
            plain("java.time.LocalTime", "08:00:01.500"),
            "T.parse(\"08:00:01.500\")"
        );
        assert_eq!(plain("java.math.BigDecimal", "1.50"), "new T(\"1.50\")");
    }
}
