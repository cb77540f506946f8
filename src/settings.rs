//! Reads TOML and durations, with errors that a person can act on.

use std::time::Duration;

use serde::Deserialize;
use serde::de::DeserializeOwned;

#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "toml::Value")]
pub(crate) struct Time(pub Duration);

impl TryFrom<toml::Value> for Time {
    type Error = String;

    fn try_from(value: toml::Value) -> Result<Self, String> {
        duration(
            &value
                .as_str()
                .map_or_else(|| value.to_string(), String::from),
        )
        .map(Self)
    }
}

/// A bare number is seconds.
pub(crate) fn duration(text: &str) -> Result<Duration, String> {
    let text = text.trim().to_lowercase();
    let parsed = match text.parse::<f64>() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => humantime::parse_duration(&text).ok(),
    };
    parsed
        .filter(|it| !it.is_zero())
        .ok_or_else(|| "expected a time above zero, such as 10s, 1.5m or 500ms".into())
}

pub(crate) fn parse_toml<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    toml::from_str(text).map_err(|error| {
        let before = text.bytes().take(error.span().map_or(0, |it| it.start));
        format!(
            "line {}: {}",
            1 + before.filter(|&it| it == b'\n').count(),
            helpful(error.message())
        )
    })
}

/// Turns "unknown field `a`, expected one of `b`, `c`" into a suggestion.
fn helpful(message: &str) -> String {
    let mut quoted = message.split('`').skip(1).step_by(2);
    let Some(key) = quoted
        .next()
        .filter(|_| message.starts_with("unknown field"))
    else {
        return message.to_owned();
    };
    let known: Vec<_> = quoted.collect();
    let nearest = known
        .iter()
        .map(|it| (strsim::damerau_levenshtein(&key.to_lowercase(), it), it))
        .min();
    match nearest.filter(|(distance, _)| *distance <= 2) {
        Some((_, near)) => format!("unknown key `{key}`\n  did you mean `{near}`?"),
        None => format!(
            "unknown key `{key}`\n  the keys here are {}",
            known.join(", ")
        ),
    }
}
