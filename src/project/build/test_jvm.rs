//! The options and variables that a build gives the JVM of its tests, split into public and private.
//!
//! A value is public only if the build's own files spell it out. Any other may have come from the
//! environment, the user's settings or the command line, so it may be a secret.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::project::jvm_options;

/// Options that attach something to the JVM, or name a place where a worker may not write.
const UNSUPPORTED_OPTIONS: [&str; 9] = [
    "-javaagent",
    "-agentlib",
    "-agentpath",
    "-Xrunjdwp",
    "-Xlog",
    "-verbose",
    "-Djava.io.tmpdir=",
    "-Djava.security.manager",
    "-XX:+HeapDump",
];

/// Marks the place of a value that the build's own files do not hold.
const UNKNOWN: char = '\0';

/// What the build's tests run with and the search must never see. Only the last check uses it.
///
/// It can be neither serialised nor printed, so that it cannot reach a report, a cache or a log.
#[derive(Clone, PartialEq)]
pub(crate) struct BuildSituation {
    pub working_folder: PathBuf,
    pub private_environment: BTreeMap<String, String>,
    pub private_jvm_args: Vec<String>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct TestJvm {
    pub options: Vec<String>,
    pub environment: BTreeMap<String, String>,
}

impl fmt::Debug for TestJvm {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("TestJvm").finish_non_exhaustive()
    }
}

/// The part of a module's description that is about the JVM of its tests.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Described {
    test_jvm: Settings,
    /// The settings that follow from the build's own files alone.
    written_test_jvms: Vec<Settings>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Settings {
    arg_line: String,
    options: Vec<String>,
    environment: BTreeMap<String, String>,
}

impl Settings {
    fn options(&self) -> Vec<String> {
        let mut words = split_arg_line(&self.arg_line);
        // An unknown value at the edge of a word, as in `@{argLine}-Da=b`, makes all of it private.
        words.retain(|word| !word.contains(UNKNOWN));
        words.extend(self.options.iter().cloned());
        jvm_options::normalised(&words)
    }
}

/// Splits as Surefire does: quotes group words, and a backslash is an ordinary character.
fn split_arg_line(line: &str) -> Vec<String> {
    let mut words = vec![String::new()];
    let mut quote = None;
    for letter in line.chars() {
        match (quote, letter) {
            (None, '"' | '\'') => quote = Some(letter),
            (Some(opening), _) if opening == letter => quote = None,
            (None, _) if letter.is_whitespace() => words.push(String::new()),
            _ => words
                .last_mut()
                .into_iter()
                .for_each(|word| word.push(letter)),
        }
    }
    words.retain(|word| !word.is_empty());
    words
}

impl Described {
    /// The public settings and the private ones, without options that a worker cannot take.
    pub fn split(self) -> (TestJvm, TestJvm) {
        let written = &self.written_test_jvms;
        let written_options: Vec<_> = written.iter().flat_map(Settings::options).collect();
        let (mut public, mut private) = (TestJvm::default(), TestJvm::default());
        (public.options, private.options) = self
            .test_jvm
            .options()
            .into_iter()
            .filter(|option| {
                !UNSUPPORTED_OPTIONS
                    .iter()
                    .any(|unfit| option.starts_with(unfit))
            })
            .partition(|option| {
                written_options.contains(option) || jvm_options::is_free_of_secrets(option)
            });
        let is_written = |(name, value): &(String, String)| {
            written
                .iter()
                .any(|settings| settings.environment.get(name) == Some(value))
        };
        (public.environment, private.environment) =
            self.test_jvm.environment.into_iter().partition(is_written);
        (public, private)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_what_the_builds_files_spell_out_is_public() {
        let described = json!({
            "test_jvm": {
                "arg_line": "-javaagent:j.jar=a=b\n --add-opens a/b=c \"-Dname=a b\" -Dkey=s3cret",
                "options": ["-Djava.io.tmpdir=/t", "-Dmode=test", "-Dunset="],
                "environment": {"REGION": "north", "TOKEN": "s3cret"},
            },
            "written_test_jvms": [{
                "arg_line": "\0 '-Dname=a b' -Dkey=\0",
                "options": ["-Dmode=test", "-Dunset=\0"],
                "environment": {"REGION": "north", "TOKEN": "\0"},
            }],
        });

        let (public, private) = Described::deserialize(described).unwrap().split();

        assert_eq!(
            public.options,
            ["--add-opens=a/b=c", "-Dname=a b", "-Dmode=test"]
        );
        assert_eq!(private.options, ["-Dkey=s3cret", "-Dunset="]);
        assert_eq!(Vec::from_iter(public.environment.keys()), ["REGION"]);
        assert_eq!(Vec::from_iter(private.environment.keys()), ["TOKEN"]);
    }
}
