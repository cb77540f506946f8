//! Says what one of our tests is for. Its name was made from what it did when it ran, and is all
//! that a test of an earlier run still has, so this reads the name back.

use super::variables::{camel_case, words};
use crate::check::final_check::Ran;
use crate::source::tokens;
use crate::subject::code::Code;

/// The words with which a name starts a condition at the edge of an argument's range, and their sense.
const BOUNDARIES: [(&str, &str); 10] = [
    ("null", "null"),
    ("zero", "zero"),
    ("negative", "a negative number"),
    ("large", "a large number"),
    ("nan", "NaN"),
    ("infinite", "an infinity"),
    ("empty", "an empty value"),
    ("blank", "a blank text"),
    ("no", "an empty array"),
    ("same", "the object itself"),
];

pub(crate) struct Purpose {
    pub is_edge: bool,
    pub shows_bug: bool,
    pub sentence: String,
}

/// What is notable about a call.
struct Condition {
    phrase: String,
    is_edge: bool,
}

impl Purpose {
    pub fn of(test: &Ran, code: &Code) -> Self {
        let numbered = test
            .name
            .rsplit_once('_')
            .filter(|it| it.1.parse::<u32>().is_ok());
        let name = numbered.map_or(&*test.name, |it| it.0);
        let (rest, outcome) = name.rsplit_once('_').unwrap_or((name, "succeeds"));
        let (method, condition) = match code.methods.iter().any(|it| it.name == rest) {
            true => (rest, ""),
            false => rest.rsplit_once('_').unwrap_or((rest, "")),
        };
        let condition = words(condition);
        let conditions = condition.split(|it| it == "and");
        let conditions: Vec<_> = conditions
            .filter_map(|it| Condition::of(it, &test.source))
            .collect();
        let (verb, object) = outcome.split_at(
            outcome
                .find(|it: char| !it.is_lowercase())
                .unwrap_or(outcome.len()),
        );
        let called = if method == "constructor" {
            "the constructor"
        } else {
            method
        };
        let when: Vec<_> = conditions
            .iter()
            .map(|it| format!(" {}", it.phrase))
            .collect();
        Self {
            is_edge: matches!(verb, "throws" | "crashes" | "does")
                || conditions.iter().any(|it| it.is_edge),
            shows_bug: verb == "crashes",
            sentence: format!(
                "Calls {called}{}, and {}.",
                when.join(" and"),
                expectation(verb, object, &test.source)
            ),
        }
    }
}

fn expectation(verb: &str, object: &str, source: &str) -> String {
    let mut from = tokens::words(source).skip_while(|&it| it != "assertThrows");
    let thrown = from.find(|it| it.starts_with(char::is_uppercase));
    let thrown = thrown.unwrap_or("an exception");
    let returns = |what: &str| format!("checks that it returns {what}");
    match (verb, object) {
        ("throws", _) => format!("expects {thrown}"),
        ("crashes", _) => format!("records that it crashes with {thrown}, which is likely a bug"),
        ("does", _) => "expects no crash, so it cannot pass until a likely bug is fixed".into(),
        ("returns", "Null" | "True" | "False" | "Zero") => returns(&object.to_lowercase()),
        ("returns", _) if object == "NaN" || object.parse::<u32>().is_ok() => returns(object),
        ("returns", "Empty") => returns("an empty value"),
        ("returns", _) => "checks what it returns".into(),
        ("sets" | "keeps" | "calls" | "changes", _) => {
            format!("checks that it {verb} the {}", camel_case(&words(object)))
        }
        _ => "checks that it succeeds".into(),
    }
}

impl Condition {
    /// None for words that only spell out a literal, which the test's source shows better.
    fn of(own: &[String], source: &str) -> Option<Self> {
        let (first, rest) = own.split_first()?;
        let condition = |phrase, is_edge| Some(Self { phrase, is_edge });
        // The longest name in the source that some words start with.
        let named = |start: &[String]| {
            let fits = tokens::words(source).filter(|it| start.starts_with(&words(it)));
            fits.max_by_key(|it| words(it).len())
                .filter(|it| !words(it).is_empty())
        };
        if first == "after" || first == "on" {
            return condition(format!("{first} {}", named(rest)?), false);
        }
        if first.trim_end_matches(char::is_numeric) == "with" {
            return condition("with an empty text".into(), true)
                .filter(|_| rest == ["empty", "text"]);
        }
        let own = own
            .split(|it| it.trim_end_matches(char::is_numeric) == "with")
            .next()?;
        let (text, (last, start)) = (camel_case(own), own.split_last()?);
        let stem = text.trim_end_matches(char::is_numeric);
        let is_constant = |it: &&str| !it.contains(char::is_lowercase) && words(it) == own;
        if let Some(constant) = tokens::words(source).find(is_constant) {
            return condition(format!("with {constant}"), first == "min" || first == "max");
        }
        if stem.len() < text.len() {
            return condition(format!("with {} for {stem}", &text[stem.len()..]), false);
        }
        if !start.is_empty() && (last == "true" || last == "false") {
            return condition(format!("with {last} for {}", camel_case(start)), false);
        }
        let boundary = BOUNDARIES
            .iter()
            .find(|it| it.0 == first && own.len() > 1)?;
        condition(
            format!("with {} for {}", boundary.1, camel_case(&own[1..])),
            true,
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_reads_as_a_sentence_and_a_boundary_or_an_exception_makes_an_edge_case() {
        let source = "it.clear(); it.startsWith(Long.MAX_VALUE); assertThrows(java.io.IOException.class, () -> {});";
        for (name, is_edge, sentence) in [
            (
                "add_maxSize5_setsTotal_2",
                false,
                "add with 5 for maxSize, and checks that it sets the total",
            ),
            (
                "add_afterClearAndNullLastItem_returnsFalse",
                true,
                "add after clear and with null for lastItem, and checks that it returns false",
            ),
            (
                "add_afterStartsWithWithDot_returns25",
                false,
                "add after startsWith, and checks that it returns 25",
            ),
            (
                "add_maxValue_returnsNaN",
                true,
                "add with MAX_VALUE, and checks that it returns NaN",
            ),
            (
                "add_noCacheTrue_succeeds",
                false,
                "add with true for noCache, and checks that it succeeds",
            ),
            (
                "add_with1_returnsText",
                false,
                "add, and checks what it returns",
            ),
            (
                "constructor_throwsIo",
                true,
                "the constructor, and expects IOException",
            ),
        ] {
            let test = Ran {
                name: name.into(),
                source: source.into(),
                probes: None,
            };

            let purpose = Purpose::of(&test, &Code::default());

            assert_eq!(
                (purpose.is_edge, purpose.sentence),
                (is_edge, format!("Calls {sentence}."))
            );
        }
    }
}
