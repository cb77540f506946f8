//! What a test is for: the method that it calls, under which conditions, and with what outcome.
//!
//! A test's name and its rationale in the report are both made from its [`Purpose`].

mod choice;
mod conditions;
mod decisions;
mod literals;
mod outcome;
mod results;
mod set_up;
mod terms;
mod web;

pub(super) use choice::purposes;
pub(super) use conditions::method;

use super::words::{camel_case, capitalised, lower_camel, upper_camel, words};

/// Stands for the method's name in a test of a constructor.
pub(super) const CONSTRUCTOR: &str = "constructor";

/// What the report says of a test.
pub(crate) struct Rationale {
    pub sentence: String,
    pub is_edge_case: bool,
    pub shows_bug: bool,
}

pub(super) struct Purpose {
    method: String,
    conditions: Vec<Condition>,
    outcome: Outcome,
    /// Tells the test from an earlier one that would have the same name.
    number: Option<usize>,
}

/// Something notable about a call. A `String` is a parameter's name unless its variant says otherwise.
#[derive(Clone, Debug, PartialEq)]
enum Condition {
    /// What held at one of the subject's decisions, as words with spaces between them.
    Decided {
        text: String,
        is_edge_case: bool,
    },
    Boundary(Boundary, String),
    Flag(String, bool),
    Number(String, i64),
    /// An argument is the constant of this name.
    Constant(String),
    /// The method of this name was called earlier.
    After(String),
    /// The method under test has been called so many times before.
    Repeated(usize),
    /// The receiver came from the factory or the constant of this name.
    On(String),
    /// A mock has nothing of this name to give.
    Missing(String),
    /// One of the test's literals is the empty string.
    EmptyText,
    /// The test's literals in words. The rationale leaves them out, since the source shows them better.
    Literals(String),
    /// Other words that are only for the name.
    Words(String),
}

/// A value at the edge of a parameter's range.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Boundary {
    Null,
    Zero,
    Negative,
    Large,
    Nan,
    Infinite,
    Empty,
    Blank,
    EmptyArray,
    Receiver,
}

#[derive(Clone, Debug)]
enum Outcome {
    /// The simple name of the exception.
    Throws(String),
    /// It throws this exception, which is likely a bug.
    Crashes(String),
    /// The test is disabled until a crash is fixed.
    DoesNotCrash,
    /// A value that one word states in full, such as `null` or `25`.
    ReturnsValue(String),
    ReturnsEmpty,
    /// Any other result, with words that hint at it.
    Returns(String),
    /// A verb and its object, as in `sets` and `total`.
    Effect(&'static str, String),
    /// A verb and a state, as in `becomes` and `frozen`.
    State(&'static str, String),
    /// The mocked method of this name is not called.
    Skips(String),
    Redirects,
    DoesNotThrow,
}

impl Purpose {
    /// The test's name, as `method_condition_outcome`.
    pub fn name(&self) -> String {
        let mut parts = Vec::from(self.parts());
        parts.retain(|it| !it.is_empty());
        parts.extend(self.number.map(|it| it.to_string()));
        parts.join("_")
    }

    /// The method, the conditions and the outcome, each in camel case. There may be no condition.
    pub fn parts(&self) -> [String; 3] {
        let mut conditions = String::new();
        for condition in &self.conditions {
            let words = condition.words();
            conditions += &match condition {
                _ if conditions.is_empty() => words,
                Condition::Literals(_) | Condition::EmptyText => capitalised(&words),
                _ if words.starts_with("with") => capitalised(&words),
                _ => format!("And{}", capitalised(&words)),
            };
        }
        [self.method.clone(), conditions, self.outcome.words()]
    }

    pub fn rationale(&self) -> Rationale {
        let called = match self.method.as_str() {
            CONSTRUCTOR => "the constructor",
            method => method,
        };
        let phrases = self.conditions.iter().filter_map(Condition::phrase);
        let phrases: Vec<_> = phrases.map(|it| format!(" {it}")).collect();
        let is_failure = matches!(
            self.outcome,
            Outcome::Throws(_) | Outcome::Crashes(_) | Outcome::DoesNotCrash
        );
        Rationale {
            sentence: format!(
                "Calls {called}{}, and {}.",
                phrases.join(" and"),
                self.outcome.phrase()
            ),
            is_edge_case: is_failure || self.conditions.iter().any(Condition::is_edge_case),
            shows_bug: matches!(self.outcome, Outcome::Crashes(_)),
        }
    }
}

impl Condition {
    fn words(&self) -> String {
        let mut words = match self {
            Self::Boundary(boundary, name) => {
                format!("{}{}", boundary.terms().0, capitalised(name))
            }
            Self::Decided { text, .. } => joined_words(text),
            Self::Repeated(count) => format!("{}Call", ordinal(*count)),
            Self::Flag(name, value) => format!("{name}{}", capitalised(&value.to_string())),
            Self::Number(name, value) => format!("{name}{value}"),
            Self::Constant(name) => lower_camel(name),
            Self::After(method) => format!("after{}", capitalised(method)),
            Self::On(maker) => format!("on{}", upper_camel(maker)),
            Self::Missing(name) => format!("no{}", capitalised(name)),
            Self::EmptyText => "withEmptyText".into(),
            Self::Literals(words) => format!("with{words}"),
            Self::Words(words) => words.clone(),
        };
        words = camel_case(&Vec::from_iter(
            words
                .split('_')
                .filter(|it| !it.is_empty())
                .map(String::from),
        ));
        words.retain(char::is_alphanumeric);
        words
    }

    fn phrase(&self) -> Option<String> {
        Some(match self {
            Self::Boundary(boundary, name) => format!("with {} for {name}", boundary.terms().1),
            Self::Decided { text, .. } => format!("in the case \"{text}\""),
            Self::Repeated(count) => format!("a {} time", ordinal(*count)),
            Self::Flag(name, value) => format!("with {value} for {name}"),
            Self::Number(name, value) => format!("with {value} for {name}"),
            Self::Constant(name) => format!("with {name}"),
            Self::After(method) => format!("after {method}"),
            Self::On(maker) => format!("on {maker}"),
            Self::Missing(name) => format!("with no {}", lower_camel(name)),
            Self::EmptyText => "with an empty text".into(),
            Self::Literals(_) | Self::Words(_) => return None,
        })
    }

    fn is_edge_case(&self) -> bool {
        match self {
            Self::Boundary(..) | Self::Missing(_) | Self::EmptyText => true,
            Self::Decided { is_edge_case, .. } => *is_edge_case,
            Self::Constant(name) => words(name)
                .first()
                .is_some_and(|it| it == "min" || it == "max"),
            _ => false,
        }
    }
}

impl Boundary {
    /// Its word in a name, and its phrase in a rationale.
    fn terms(self) -> (&'static str, &'static str) {
        match self {
            Self::Null => ("null", "null"),
            Self::Zero => ("zero", "zero"),
            Self::Negative => ("negative", "a negative number"),
            Self::Large => ("large", "a large number"),
            Self::Nan => ("nan", "NaN"),
            Self::Infinite => ("infinite", "an infinity"),
            Self::Empty => ("empty", "an empty value"),
            Self::Blank => ("blank", "a blank text"),
            Self::EmptyArray => ("no", "an empty array"),
            Self::Receiver => ("same", "the object itself"),
        }
    }
}

impl Outcome {
    fn words(&self) -> String {
        let short = |exception: &str| {
            let mut words = words(exception);
            if words.len() > 1 {
                words.pop_if(|word| word == "exception");
            }
            words.iter().map(|it| capitalised(it)).collect::<String>()
        };
        match self {
            Self::Throws(exception) => format!("throws{}", short(exception)),
            Self::Crashes(exception) => format!("crashesWith{}", short(exception)),
            Self::DoesNotCrash => "doesNotCrash".into(),
            Self::ReturnsValue(what) | Self::Returns(what) => {
                joined_words(&format!("returns {what}"))
            }
            Self::ReturnsEmpty => "returnsEmpty".into(),
            Self::Effect(verb, rest) | Self::State(verb, rest) => {
                joined_words(&format!("{verb} {rest}"))
            }
            Self::Skips(method) => format!("skips{}", capitalised(method)),
            Self::Redirects => "redirects".into(),
            Self::DoesNotThrow => "doesNotThrow".into(),
        }
    }

    fn phrase(&self) -> String {
        match self {
            Self::Throws(exception) => format!("expects {exception}"),
            Self::Crashes(exception) => {
                format!("records that it crashes with {exception}, which is likely a bug")
            }
            Self::DoesNotCrash => {
                "expects no crash, so it cannot pass until a likely bug is fixed".into()
            }
            Self::ReturnsValue(value) => format!("checks that it returns {value}"),
            Self::ReturnsEmpty => "checks that it returns an empty value".into(),
            Self::Returns(_) => "checks what it returns".into(),
            Self::Effect(verb, object) => format!("checks that it {verb} the {object}"),
            Self::State(verb, state) => format!("checks that it {verb} {state}"),
            Self::Skips(method) => format!("checks that it does not call {method}"),
            Self::Redirects => "checks where it redirects to".into(),
            Self::DoesNotThrow => "checks that it throws nothing".into(),
        }
    }
}

/// Words with spaces between them as part of a name.
fn joined_words(text: &str) -> String {
    let mut name = camel_case(&Vec::from_iter(text.split(' ').map(String::from)));
    name.retain(|it| it.is_alphanumeric() || it == '_');
    name
}

/// Of a call that follows so many others.
fn ordinal(earlier: usize) -> &'static str {
    ["second", "third", "fourth"]
        .get(earlier - 1)
        .unwrap_or(&"further")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn purpose(method: &str, conditions: Vec<Condition>, outcome: Outcome) -> Purpose {
        Purpose {
            method: method.into(),
            conditions,
            outcome,
            number: None,
        }
    }

    #[test]
    fn the_name_and_the_rationale_state_the_same_conditions() {
        let conditions = vec![
            Condition::After("clear".into()),
            Condition::Boundary(Boundary::Null, "lastItem".into()),
        ];
        let purpose = purpose("add", conditions, Outcome::ReturnsValue("false".into()));

        assert_eq!(purpose.name(), "add_afterClearAndNullLastItem_returnsFalse");
        assert_eq!(
            purpose.rationale().sentence,
            "Calls add after clear and with null for lastItem, and checks that it returns false."
        );
        assert!(purpose.rationale().is_edge_case);
    }

    #[test]
    fn literals_and_numbers_are_only_in_the_name() {
        let conditions = vec![
            Condition::Number("size".into(), 5),
            Condition::Literals("Dot".into()),
        ];
        let mut purpose = purpose("add", conditions, Outcome::Effect("sets", "total".into()));
        purpose.number = Some(2);

        assert_eq!(purpose.name(), "add_size5WithDot_setsTotal_2");
        assert_eq!(
            purpose.rationale().sentence,
            "Calls add with 5 for size, and checks that it sets the total."
        );
        assert!(!purpose.rationale().is_edge_case);
    }

    #[test]
    fn an_exception_is_shortened_in_the_name_and_whole_in_the_rationale() {
        let purpose = purpose(CONSTRUCTOR, vec![], Outcome::Throws("IOException".into()));

        assert_eq!(purpose.name(), "constructor_throwsIo");
        assert_eq!(
            purpose.rationale().sentence,
            "Calls the constructor, and expects IOException."
        );
    }
}
