//! The values that a request's fields usually have: within their constraints, and each different.

use regex::Regex;
use regex_syntax::hir::{Class, Hir, HirKind};

use super::Choice;
use crate::catalog::examples::{EMAIL, URL, examples};
use crate::subject::web::{Field, Place};

/// A limit on a text's length that is greater than this is ignored.
const MAX_LENGTH: usize = 4000;
const ISO_DATE: &str = "yyyy-MM-dd";
const FORMATS: [&str; 2] = ["DateTimeFormat", "JsonFormat"];

/// Which days a test may send, with their words in its name. They stay in the past or in the
/// future for as long as the test is kept.
const DAYS: [(&str, i32); 3] = [("past", 2020), ("future", 2099), ("distant", 1900)];

/// The same for a date that is relative, in years from today.
const YEARS: [(&str, &str); 3] = [("past", "-1"), ("future", "1"), ("distant", "-100")];

/// The annotations whose demands on a date are known.
const PLAIN_DATE: &str = "NotNull Nullable Valid Past PastOrPresent Future FutureOrPresent \
    Column Schema JsonProperty Parameter RequestParam";

/// What a field can hold.
pub(super) struct Sample {
    pub usual: String,
    /// For a type whose values are not literals.
    pub choices: Vec<Choice>,
}

/// `ordinal` counts the request's fields from 1, and keeps the values of one type apart.
pub(super) fn sample(field: &Field, ordinal: i64) -> Sample {
    let choices = choices(field, ordinal);
    let is_future = field.has_any(&["Future", "FutureOrPresent"]);
    let usual = match choices
        .get(usize::from(is_future))
        .and_then(|it| it.text.clone())
    {
        Some(text) => text,
        None if field.descriptor.ends_with("/String;") => text(field),
        None if is_boolean(field) => (!field.has_any(&["AssertFalse"])).to_string(),
        None => number(field, ordinal).to_string(),
    };
    Sample { usual, choices }
}

pub(super) fn is_boolean(field: &Field) -> bool {
    matches!(&*field.descriptor, "Z" | "Ljava/lang/Boolean;")
}

/// Whether a date has a constraint of the project's own. It may bound the date's age on both sides,
/// and then no fixed day would stay valid.
pub(super) fn is_relative(field: &Field) -> bool {
    let is_known = |name: &String| PLAIN_DATE.split_whitespace().any(|it| it == name);
    field.descriptor == "Ljava/time/LocalDate;"
        && matches!(field.place, Place::Json | Place::Form | Place::Parameter)
        && format_of(field).is_none_or(|it| it == ISO_DATE)
        && (field.annotations.keys()).any(|it| !is_known(it) && !FORMATS.contains(&it.as_str()))
}

fn format_of(field: &Field) -> Option<&str> {
    FORMATS.iter().find_map(|it| field.attribute(it, "pattern"))
}

fn choices(field: &Field, ordinal: i64) -> Vec<Choice> {
    if is_relative(field) {
        return YEARS.map(|it| Choice::new(it.0, it.1)).into();
    }
    let class = field.descriptor.trim_end_matches(';');
    let default_format = match class.strip_prefix("Ljava/") {
        Some("util/UUID") => {
            let uuid = |last: i64| format!("123e4567-e89b-42d3-a456-{last:012}");
            return vec![
                Choice::new("usual", uuid(ordinal)),
                Choice::new("other", uuid(100 + ordinal)),
            ];
        }
        Some("time/LocalDate") => ISO_DATE,
        Some("time/LocalTime") => "HH:mm:ss",
        Some("time/LocalDateTime") => "yyyy-MM-dd'T'HH:mm:ss",
        Some(name) if name.starts_with("time/") => "yyyy-MM-dd'T'HH:mm:ssX",
        _ => return Vec::from_iter(field.constants.iter().map(|it| Choice::new(it, it))),
    };
    let format = format_of(field).unwrap_or(default_format);
    let moment = |&(label, year): &(&str, i32)| {
        let parts = [
            ("yyyy", year.to_string()),
            ("uuuu", year.to_string()),
            ("MM", "03".into()),
            ("dd", format!("{:02}", 1 + (12 + ordinal) % 28)),
            ("HH", "10".into()),
            ("mm", "30".into()),
            ("ss", "00".into()),
            ("SSS", "000".into()),
            ("XXX", "Z".into()),
            ("X", "Z".into()),
            ("'", String::new()),
        ];
        let text = parts
            .iter()
            .fold(format.to_owned(), |text, (letters, value)| {
                text.replace(letters, value)
            });
        Choice::new(label, text)
    };
    DAYS.iter().map(moment).collect()
}

/// The least and the greatest whole number that the field's constraints name.
fn bounds(field: &Field) -> [Option<i64>; 2] {
    let named = |names: [(&str, &str); 3]| {
        let mut texts = names.iter().filter_map(|it| field.attribute(it.0, it.1));
        texts.next()?.parse::<f64>().ok()
    };
    let implied = |names: [&str; 2], strict: i64| match names.map(|it| field.has_any(&[it])) {
        [true, _] => Some(strict),
        [_, or_zero] => or_zero.then_some(0),
    };
    let least = named([("Min", "value"), ("DecimalMin", "value"), ("Range", "min")]);
    let most = named([("Max", "value"), ("DecimalMax", "value"), ("Range", "max")]);
    [
        (least.map(|it| it.ceil() as i64)).or(implied(["Positive", "PositiveOrZero"], 1)),
        (most.map(|it| it.floor() as i64)).or(implied(["Negative", "NegativeOrZero"], -1)),
    ]
}

fn number(field: &Field, ordinal: i64) -> i64 {
    let [least, most] = bounds(field);
    let least = least.filter(|&it| it > ordinal);
    let usual = least.map_or(ordinal, |it| it.saturating_add(ordinal));
    most.map_or(usual, |most| usual.min(most))
}

/// The least and the greatest length of a text.
fn lengths(field: &Field) -> [Option<usize>; 2] {
    ["min", "max"].map(|name| {
        let mut annotations = ["Size", "Length"].into_iter();
        let length = annotations.find_map(|it| field.attribute(it, name)?.parse().ok());
        length.filter(|&it| it <= MAX_LENGTH)
    })
}

/// None for syntax that only Java has.
fn pattern(field: &Field) -> Option<Regex> {
    let pattern = field.attribute("Pattern", "regexp");
    let pattern = pattern.or(field.pattern.as_deref())?;
    Regex::new(&format!("^(?:{pattern})$")).ok()
}

/// The first of some likely texts that has a permitted length, and matches the field's pattern.
fn text(field: &Field) -> String {
    let [least, most] = lengths(field);
    let lengths = least.unwrap_or(1).max(1)..=most.unwrap_or(MAX_LENGTH);
    let pattern = pattern(field);

    let name = field
        .name()
        .replace(|it: char| !it.is_ascii_alphanumeric(), "");
    // A test's own objects hold their properties' names, and what is submitted should differ.
    let title = String::from_iter(field.names().flat_map(|noun| {
        let mut letters = noun.chars().filter(char::is_ascii_alphanumeric);
        letters
            .next()
            .map(|it| it.to_ascii_uppercase())
            .into_iter()
            .chain(letters)
    }));
    let likely = [
        field.has_any(&["Email"]).then_some(EMAIL),
        field.has_any(&["URL"]).then_some(URL),
        field.attribute("Schema", "example"),
        examples(&name).first().copied(),
        Some(&*title).filter(|_| matches!(field.place, Place::Form | Place::Json)),
        Some(&name),
    ];
    let alternatives = field.attribute("Pattern", "regexp").into_iter();
    let alternatives = alternatives.flat_map(|it| it.split(['^', '$', '(', ')', '|']));
    let written = likely.into_iter().flatten().chain(alternatives);
    let made = (*lengths.start()..lengths.start() + 24).flat_map(|length| {
        ["abcdefgh", "1234567890", "ABCDEFGH", "Abc1!"]
            .map(|letters| letters.chars().cycle().take(length).collect::<String>())
    });
    let shaped = pattern.iter().filter_map(|it| shortest_match(it.as_str()));
    let is_allowed = |letter: char| match field.place {
        Place::Path => letter.is_ascii_alphanumeric() || letter == '-',
        _ => matches!(letter, ' '..='~'),
    };
    let fits = |text: &String| {
        lengths.contains(&text.len())
            && text.chars().all(is_allowed)
            && pattern.as_ref().is_none_or(|it| it.is_match(text))
    };
    let found = written
        .map(String::from)
        .chain(made)
        .chain(shaped)
        .find(fits);
    found.unwrap_or(name)
}

/// A match with as few repetitions as the pattern allows, and a letter or digit where one will do.
fn shortest_match(pattern: &str) -> Option<String> {
    fn of(hir: &Hir) -> String {
        match hir.kind() {
            HirKind::Literal(literal) => String::from_utf8_lossy(&literal.0).into(),
            HirKind::Class(Class::Unicode(class)) => {
                let has = |letter: &char| {
                    class
                        .iter()
                        .any(|it| (it.start()..=it.end()).contains(letter))
                };
                String::from_iter("aA1".chars().chain(' '..='~').find(has))
            }
            HirKind::Repetition(it) => of(&it.sub).repeat(MAX_LENGTH.min(it.min as usize)),
            HirKind::Capture(capture) => of(&capture.sub),
            HirKind::Concat(parts) => parts.iter().map(of).collect(),
            HirKind::Alternation(choices) => of(&choices[0]),
            _ => String::new(),
        }
    }
    Some(of(&regex_syntax::parse(pattern).ok()?))
}

/// Values that each break one of the field's constraints by as little as they can.
pub(super) fn violations(field: &Field, usual: &str) -> Vec<Choice> {
    if field.is_array() {
        return vec![Choice::new("empty", "[]")];
    }
    if !field.descriptor.ends_with("/String;") {
        let [least, most] = bounds(field);
        let small = least.map(|it| Choice::new("tooSmall", it.saturating_sub(1)));
        let large = most.map(|it| Choice::new("tooLarge", it.saturating_add(1)));
        return small.into_iter().chain(large).collect();
    }
    if field.place == Place::Path {
        return Vec::new();
    }
    let [least, most] = lengths(field);
    let filler = usual.chars().next_back().unwrap_or('a').to_string();
    let is_shaped = field.has_any(&["Pattern", "Email", "URL"]);
    let malformed = ["?", "1", "a"].map(|it| it.repeat(least.unwrap_or(1).max(1)));
    let pattern = pattern(field);
    let malformed = malformed
        .iter()
        .find(|it| pattern.as_ref().is_none_or(|own| !own.is_match(it)));
    let violations = [
        field
            .has_any(&["NotBlank"])
            .then(|| Choice::new("blank", " ")),
        field
            .has_any(&["NotEmpty"])
            .then(|| Choice::new("empty", "")),
        least.and_then(|it| Some(Choice::new("tooShort", filler.repeat(it.checked_sub(1)?)))),
        most.map(|it| Choice::new("tooLong", filler.repeat(it + 1))),
        malformed
            .filter(|_| is_shaped)
            .map(|it| Choice::new("malformed", it)),
    ];
    violations.into_iter().flatten().collect()
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn field(name: &str, descriptor: &str, annotations: Value) -> Field {
        serde_json::from_value(json!({
            "place": "json",
            "path": [name],
            "descriptor": descriptor,
            "constants": [],
            "is_required": true,
            "annotations": annotations,
        }))
        .unwrap()
    }

    fn text_matching(pattern: &str) -> String {
        let annotations = json!({ "Pattern": { "regexp": [pattern] } });
        sample(&field("code", "Ljava/lang/String;", annotations), 1).usual
    }

    #[test]
    fn a_text_matches_its_pattern() {
        assert_eq!(text_matching("[a-z]+"), "code");
        assert_eq!(text_matching(r"\d{4}"), "1234");
        assert_eq!(text_matching("^(OPEN|SHUT)$"), "OPEN");
        assert_eq!(text_matching(r"[A-Z]{2}-\d{3}"), "AA-111");
    }

    #[test]
    fn a_number_lies_within_its_bounds_and_its_violations_just_outside() {
        let annotations = json!({ "Min": { "value": ["18"] }, "Max": { "value": ["19"] } });
        let age = field("age", "I", annotations);

        assert_eq!(sample(&age, 3).usual, "19");
        assert_eq!(
            violations(&age, "19"),
            [Choice::new("tooSmall", 17), Choice::new("tooLarge", 20)]
        );
    }

    #[test]
    fn a_date_has_its_own_format_and_is_relative_only_under_an_unknown_constraint() {
        let date = |annotations| field("born", "Ljava/time/LocalDate;", annotations);
        let formatted = json!({ "Future": {}, "JsonFormat": { "pattern": ["dd.MM.yyyy"] } });

        assert_eq!(sample(&date(formatted), 1).usual, "14.03.2099");
        assert!(!is_relative(&date(json!({ "Past": {} }))));
        assert!(is_relative(&date(json!({ "Adult": {} }))));
    }
}
