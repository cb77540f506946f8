//! Keeps the user's private values out of what a build produces: its log, and its resources.

use std::path::Path;

use quick_xml::events::Event;

use crate::project::text::read_lenient;

const HIDDEN: &str = "***";

/// A shorter value would match ordinary words and numbers in a compiler's message.
const MIN_LENGTH: usize = 8;
const MIN_LENGTH_OF_CREDENTIAL: usize = 3;

const CREDENTIAL_WORDS: [&str; 9] = [
    "pass",
    "pwd",
    "secret",
    "token",
    "key",
    "credential",
    "auth",
    "private",
    "cookie",
];

/// Whether a property or variable is named like a password or a key.
pub(crate) fn names_credential(name: &str) -> bool {
    let name = name.to_lowercase();
    CREDENTIAL_WORDS.iter().any(|word| name.contains(word))
}

/// The values that a build can see and that are not in its own files.
pub(crate) struct PrivateValues(Vec<String>);

impl PrivateValues {
    pub fn of_environment() -> Self {
        let text = |word: std::ffi::OsString| word.to_string_lossy().into_owned();
        let mut values = Self(Vec::new());
        for (name, value) in std::env::vars_os() {
            values.add(&text(name), &text(value));
        }
        values
    }

    /// Collects the values in the environment, the user's settings for Maven and Gradle, and the
    /// build's arguments.
    pub(super) fn of_build(arguments: &[String]) -> Self {
        let mut values = Self::of_environment();
        arguments
            .iter()
            .for_each(|argument| values.add_assignment(argument));
        let home = dirs::home_dir().unwrap_or_default();
        let gradle = std::env::var_os("GRADLE_USER_HOME").map_or(home.join(".gradle"), Into::into);
        let properties = read_lenient(&gradle.join("gradle.properties")).unwrap_or_default();
        properties
            .lines()
            .for_each(|line| values.add_assignment(line));
        values.add_settings(&home.join(".m2").join("settings.xml"));
        values
    }

    pub fn occur_in(&self, text: &str) -> bool {
        self.0.iter().any(|value| text.contains(value))
    }

    pub(super) fn hide_in(&self, text: &str) -> String {
        self.hide_unless_in(text, "")
    }

    /// Hides the private values in `text`, except those that also appear in the project's own
    /// `source`.
    pub(super) fn hide_unless_in(&self, text: &str, source: &str) -> String {
        let mut values: Vec<_> = self
            .0
            .iter()
            .filter(|value| text.contains(*value) && !source.contains(*value))
            .collect();
        // A long value may contain a short one, and would not be found once that is hidden.
        values.sort_by_key(|value| std::cmp::Reverse(value.len()));
        values.iter().fold(text.into(), |text: String, value| {
            text.replace(*value, HIDDEN)
        })
    }

    fn add_assignment(&mut self, assignment: &str) {
        if let Some((name, value)) = assignment.split_once('=') {
            self.add(name, value);
        }
    }

    fn add_settings(&mut self, file: &Path) {
        let text = read_lenient(file).unwrap_or_default();
        let mut reader = quick_xml::Reader::from_str(&text);
        let mut opened = (String::new(), 0);
        loop {
            let before = reader.buffer_position() as usize;
            match reader.read_event() {
                Ok(Event::Start(element)) => {
                    let name = &text[before..reader.buffer_position() as usize];
                    opened = (name.into(), before + element.len() + "<>".len());
                }
                Ok(Event::End(_)) if !opened.0.is_empty() => {
                    let raw = text.get(opened.1..before).unwrap_or_default();
                    let value = quick_xml::escape::unescape(raw).unwrap_or(raw.into());
                    self.add(&std::mem::take(&mut opened.0), &value);
                }
                Ok(Event::Eof) | Err(_) => return,
                Ok(_) => {}
            }
        }
    }

    /// Paths are no secret, and a message is useless without them.
    fn add(&mut self, name: &str, value: &str) {
        let value = value.trim();
        let shortest = match names_credential(name) {
            true => MIN_LENGTH_OF_CREDENTIAL,
            false => MIN_LENGTH,
        };
        let is_path = Path::new(value).is_absolute() && Path::new(value).exists();
        if value.len() >= shortest && !is_path && !["true", "false"].contains(&value) {
            self.0.push(value.into());
            // A key in PEM format may be printed line by line, with a prefix before each.
            let lines = value
                .lines()
                .filter(|line| line.len() >= MIN_LENGTH && *line != value);
            self.0.extend(lines.map(String::from));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn private_values_are_hidden_but_short_ordinary_ones_stay() {
        let folder = tempfile::tempdir().unwrap();
        let settings = folder.path().join("settings.xml");
        std::fs::write(
            &settings,
            "<settings><server><password>a&amp;b9</password></server></settings>",
        )
        .unwrap();
        let mut values = PrivateValues(Vec::new());
        values.add_settings(&settings);
        for argument in ["-Ddb.password=abc1", "-Durl=jdbc:h2:north", "-Dforks=12"] {
            values.add_assignment(argument);
        }

        assert_eq!(
            values.hide_in("A.java:12: abc1 at jdbc:h2:north with a&b9"),
            "A.java:12: *** at *** with ***"
        );
    }
}
