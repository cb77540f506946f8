//! Reads the phrases of a request that set options, such as "for a minute" or "with JUnit 4".

use std::time::Duration;

use super::words::Word;
use crate::plan::Overrides;
use crate::render::Framework;
use crate::search::Algorithm;
use crate::settings::duration;

const LONGEST: f64 = 86_400.0;
const UNITS: &str = "zero one two three four five six seven eight nine ten eleven twelve thirteen \
    fourteen fifteen sixteen seventeen eighteen nineteen";
const TENS: &str = "twenty thirty forty fifty sixty seventy eighty ninety";
const EACH: &str = "per class|for each class|on each class|each class|a class|each|apiece";

/// Alternative phrases, separated by `|`, and the setting that they change.
type Phrases = (&'static str, fn(&mut Overrides));

const SWITCHES: [Phrases; 12] = [
    ("testng|test ng|test n g", |it| {
        it.framework = Some(Framework::TestNg)
    }),
    (
        "junit 4|junit four|junit4|j unit 4|j unit four",
        |overrides| overrides.framework = Some(Framework::Junit4),
    ),
    (
        "junit 5|junit five|junit5|j unit 5|j unit five",
        |overrides| overrides.framework = Some(Framework::Junit5),
    ),
    (
        "random search|random testing|random algorithm|randomly",
        |it| it.algorithm = Some(Algorithm::Random),
    ),
    (
        "genetic algorithm|genetic search|whole suite",
        |overrides| overrides.algorithm = Some(Algorithm::Ga),
    ),
    ("simulated annealing|annealing", |overrides| {
        overrides.algorithm = Some(Algorithm::Sa)
    }),
    ("dynamosa", |it| it.algorithm = Some(Algorithm::Dynamosa)),
    (
        "without mutants|no mutants|without mutation testing|without mutation|for coverage alone",
        |it| it.no_mutants = true,
    ),
    (
        "what is missing|only missing|missing coverage|coverage gaps|the gaps|uncovered|untested",
        |it| it.only_missing = true,
    ),
    (
        "with the model|with a model|using the model|using a model|with the llm|with an llm",
        |it| it.llm = true,
    ),
    ("without the model|without a model", |it| it.llm = false),
    (
        "replacing failing tests|replace failing tests|replace the failing tests",
        |it| it.accept = true,
    ),
];

/// Removes the phrases about settings from `words`, and returns those settings.
pub(super) fn take(words: &mut Vec<Word>) -> Result<Overrides, String> {
    let (mut overrides, mut at) = (Overrides::default(), 0);
    while at < words.len() {
        match read(&words[at..], &mut overrides)? {
            0 => at += 1,
            length => drop(words.drain(at..at + length)),
        }
    }
    Ok(overrides)
}

/// Applies the setting that the words start with, and returns how many words it took.
fn read(words: &[Word], overrides: &mut Overrides) -> Result<usize, String> {
    for (phrases, effect) in SWITCHES {
        if let Some(length) = starts(words, phrases) {
            effect(overrides);
            return Ok(length);
        }
    }
    if let (Some(_), Some(reference)) = (starts(words, "since"), words.get(1)) {
        overrides.changed_since = Some(reference.text.clone());
        return Ok(2);
    }
    if let Some(length) = starts(words, "my changes|the changes|changed") {
        overrides.changed_since.get_or_insert("HEAD".into());
        return Ok(length);
    }
    if let Some((seed, length)) = starts(words, "seed").and_then(|_| number(&words[1..])) {
        overrides.seed = Some(words[1].text.parse().unwrap_or(seed as u64));
        return Ok(1 + length);
    }
    if let Some((count, length)) = number(words)
        && starts(&words[length..], "evaluations|candidates").is_some()
    {
        overrides.evaluations = Some(count as u64);
        return Ok(length + 1);
    }
    let Some((seconds, length)) = time(words) else {
        return Ok(0);
    };
    if !(0.1..=LONGEST).contains(&seconds) {
        return Err("A time must be between a tenth of a second and a day.".into());
    }
    let each = starts(&words[length..], EACH);
    let budget = if each.is_some() {
        &mut overrides.budget
    } else {
        &mut overrides.total_budget
    };
    *budget = Some(Duration::from_secs_f64(seconds));
    Ok(length + each.unwrap_or(0))
}

/// The length of the first of some phrases that the words start with.
fn starts(words: &[Word], phrases: &str) -> Option<usize> {
    phrases.split('|').find_map(|phrase| {
        let length = phrase.split(' ').count();
        let own = words.get(..length)?.iter().map(|it| it.folded.as_str());
        own.eq(phrase.split(' ')).then_some(length)
    })
}

pub(super) fn numeral(text: &str) -> Option<f64> {
    let place = |list: &str| {
        list.split_whitespace()
            .position(|it| it.eq_ignore_ascii_case(text))
    };
    let spelt = place(UNITS).or(place(TENS).map(|it| 20 + 10 * it));
    let is_digits = text
        .bytes()
        .all(|it| it.is_ascii_digit() || b".,".contains(&it));
    match spelt {
        Some(value) => Some(value as f64),
        None if !is_digits => None,
        // A comma before three digits sets thousands apart, and any other is a decimal point.
        None if text.split(',').skip(1).all(|it| it.len() == 3) => {
            text.replace(',', "").parse().ok()
        }
        None => text.replace(',', ".").parse().ok(),
    }
}

/// A number and how many words it takes.
fn number(words: &[Word]) -> Option<(f64, usize)> {
    let at = |position: usize| numeral(&words.get(position)?.text);
    let (mut value, mut length) = match (
        starts(words, "half a|half an"),
        starts(words, "a couple of"),
    ) {
        (Some(length), _) => (0.5, length),
        (_, Some(length)) => (2.0, length),
        _ if starts(words, "a|an").is_some() => (1.0, 1),
        _ => (at(0)?, 1),
    };
    if let Some(unit) = at(length).filter(|&it| it < 10.0 && words[0].is_in(TENS)) {
        (value, length) = (value + unit, length + 1);
    }
    for (word, factor) in [("hundred", 1e2), ("thousand", 1e3), ("million", 1e6)] {
        if starts(&words[length..], word).is_some() {
            (value, length) = (value * factor, length + 1);
        }
    }
    let half = starts(&words[length..], "and a half");
    Some(half.map_or((value, length), |it| (value + 0.5, length + it)))
}

/// Seconds, and how many words they take.
fn time(words: &[Word]) -> Option<(f64, usize)> {
    let first = &words.first()?.text;
    if first.starts_with(|it: char| it.is_ascii_digit()) && first.ends_with(char::is_alphabetic) {
        return Some((duration(first).ok()?.as_secs_f64(), 1));
    }
    let (count, length) = number(words)?;
    let units = [
        ("s sec secs second seconds", 1.0),
        ("m min mins minute minutes", 60.0),
        ("h hr hrs hour hours", 3600.0),
        ("day days", LONGEST),
    ];
    let word = words.get(length)?;
    let unit = units.into_iter().find(|it| word.is_in(it.0))?.1;
    let rest = &words[length + 1..];
    let and = starts(rest, "and").unwrap_or(0);
    let half = starts(rest, "and a half").map(|it| (unit / 2.0, it));
    let smaller = || {
        time(&rest[and..]).filter(|it| it.0 < unit && starts(&rest[and + it.1..], EACH).is_none())
    };
    let (more, further) = half
        .or_else(|| smaller().map(|it| (it.0, and + it.1)))
        .unwrap_or_default();
    Some((count * unit + more, length + 1 + further))
}

/// Describes the settings in words, so that a person can check them.
pub(super) fn describe(overrides: &Overrides) -> Vec<String> {
    let time = humantime::format_duration;
    let each = if overrides.classes.len() == 1 {
        ""
    } else {
        " for each class"
    };
    let when = |is_set: bool, text: &str| is_set.then(|| text.to_owned());
    let algorithm = |algorithm| match algorithm {
        Algorithm::Dynamosa => "DynaMOSA",
        Algorithm::Ga => "genetic algorithm",
        Algorithm::Sa => "simulated annealing",
        Algorithm::Random => "random search",
        Algorithm::Llm => "the model alone",
    };
    let parts = [
        overrides
            .total_budget
            .map(|it| format!("up to {} in all", time(it))),
        overrides
            .budget
            .map(|it| format!("up to {} of search{each}", time(it))),
        overrides
            .evaluations
            .map(|it| format!("{it} evaluations{each}")),
        overrides.seed.map(|it| format!("seed {it}")),
        overrides.algorithm.map(|it| algorithm(it).into()),
        overrides.framework.map(|it| it.to_string()),
        overrides
            .changed_since
            .as_ref()
            .map(|it| format!("only what changed since {it}")),
        when(overrides.only_missing, "only what the project's tests miss"),
        when(overrides.no_mutants, "no mutants"),
        when(overrides.llm, "with the model"),
        when(overrides.accept, "replacing earlier tests that fail"),
    ];
    parts.into_iter().flatten().collect()
}
