//! The values that a request's fields usually have: within their constraints, and each different.

use regex::Regex;

use crate::subject::web::{Field, Place};

/// Texts for fields whose names end so.
const TEXTS: [(&str, &str); 12] = [
    ("firstname", "Ada"),
    ("lastname", "Lovelace"),
    ("username", "ada"),
    ("email", EMAIL),
    ("phone", "6085551023"),
    ("address", "12 Mill Lane"),
    ("street", "Mill Lane"),
    ("city", "London"),
    ("country", "GB"),
    ("currency", "EUR"),
    ("url", URL),
    ("title", "Dune"),
];
const ISO_DATE: &str = "yyyy-MM-dd";
const FORMATS: [&str; 2] = ["DateTimeFormat", "JsonFormat"];
const EMAIL: &str = "ada@example.com";
const URL: &str = "https://example.com";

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
    /// With their labels, for a type whose values are not literals.
    pub choices: Vec<(String, String)>,
}

/// `ordinal` counts the request's fields from 1, and keeps the values of one type apart.
pub(super) fn sample(field: &Field, ordinal: i64) -> Sample {
    let choices = choices(field, ordinal);
    let is_future = field.has_any(&["Future", "FutureOrPresent"]);
    let usual = match choices.get(usize::from(is_future)) {
        Some(choice) => choice.1.clone(),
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

fn choices(field: &Field, ordinal: i64) -> Vec<(String, String)> {
    if is_relative(field) {
        return YEARS.map(|it| (it.0.into(), it.1.into())).into();
    }
    let class = field.descriptor.trim_end_matches(';');
    let default_format = match class.strip_prefix("Ljava/") {
        Some("util/UUID") => {
            let uuid = |last: i64| format!("123e4567-e89b-42d3-a456-{last:012}");
            return vec![
                ("usual".into(), uuid(ordinal)),
                ("other".into(), uuid(100 + ordinal)),
            ];
        }
        Some("time/LocalDate") => ISO_DATE,
        Some("time/LocalTime") => "HH:mm:ss",
        Some("time/LocalDateTime") => "yyyy-MM-dd'T'HH:mm:ss",
        Some(name) if name.starts_with("time/") => "yyyy-MM-dd'T'HH:mm:ssX",
        _ => return Vec::from_iter(field.constants.iter().map(|it| (it.clone(), it.clone()))),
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
        (label.to_owned(), text)
    };
    DAYS.iter().map(moment).collect()
}

fn number(field: &Field, ordinal: i64) -> i64 {
    let bound = |names: [(&str, &str); 3]| {
        let mut texts = names.iter().filter_map(|it| field.attribute(it.0, it.1));
        texts.next()?.parse::<f64>().ok()
    };
    let least = bound([("Min", "value"), ("DecimalMin", "value"), ("Range", "min")]);
    let most = bound([("Max", "value"), ("DecimalMax", "value"), ("Range", "max")]);
    let usual = match least {
        _ if field.has_any(&["Negative", "NegativeOrZero"]) => -ordinal,
        Some(least) if least >= ordinal as f64 => (least as i64).saturating_add(ordinal),
        _ => ordinal,
    };
    most.map_or(usual, |most| usual.min(most.floor() as i64))
}

/// The first of some likely texts that has a permitted length, and matches the field's pattern.
fn text(field: &Field) -> String {
    let length = |name: &str| {
        let mut texts = ["Size", "Length"].into_iter();
        texts.find_map(|it| field.attribute(it, name)?.parse::<usize>().ok())
    };
    let lengths = length("min").unwrap_or(1).min(200)..=length("max").unwrap_or(200);
    let pattern = field.attribute("Pattern", "regexp");
    let pattern = pattern.or(field.pattern.as_deref());
    let pattern = pattern.and_then(|it| Regex::new(&format!("^(?:{it})$")).ok());

    let name = field
        .name()
        .replace(|it: char| !it.is_ascii_alphanumeric(), "");
    let known = TEXTS.iter().find(|it| name.to_lowercase().ends_with(it.0));
    let likely = [
        field.has_any(&["Email"]).then_some(EMAIL),
        field.has_any(&["URL"]).then_some(URL),
        field.attribute("Schema", "example"),
        known.map(|it| it.1),
        Some(&name),
    ];
    let likely = likely.into_iter().flatten().map(String::from);
    let words = field.attribute("Pattern", "regexp").into_iter();
    let words = words.flat_map(|it| it.split(['^', '$', '(', ')', '|']).map(String::from));
    let repeated = (*lengths.start()..lengths.start() + 24).flat_map(|count| {
        ["abcdefgh", "1234567890", "ABCDEFGH", "Abc1!"]
            .map(|letters| letters.chars().cycle().take(count).collect::<String>())
    });
    let fits = |text: &String| {
        lengths.contains(&text.len())
            && text.chars().all(|it| matches!(it, ' '..='~'))
            && (field.place != Place::Path
                || text
                    .chars()
                    .all(|it| it.is_ascii_alphanumeric() || it == '-'))
            && pattern.as_ref().is_none_or(|it| it.is_match(text))
    };
    let found = likely.chain(words).chain(repeated).find(fits);
    found.unwrap_or(name)
}
