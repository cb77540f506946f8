//! What a team tells us about its code, in the `[application]` table of `testsmith.toml`.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::classes::is_identifier;

const MAX_ENTRIES: usize = 500;

/// A class is named as the JVM has it, and a method as `com.acme.Fixtures#customer`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Rules {
    /// Inject the classes that a container would.
    pub enabled: bool,
    /// Use Mockito, where the project has it.
    pub mockito: bool,
    /// Globs for classes to inject although no annotation says so.
    pub classes: Vec<String>,
    pub factories: Vec<String>,
    pub before_each: Vec<String>,
    pub after_each: Vec<String>,
    pub mock_static: Vec<String>,
    pub never_call: Vec<String>,
    /// A `@Bean` or `@Produces` method makes the subject. This is found out, and never configured.
    #[serde(skip_deserializing, skip_serializing_if = "std::ops::Not::not")]
    pub is_produced: bool,
    /// By `class#method`: the exceptions that its Javadoc names. These too are found out.
    #[serde(skip_deserializing, skip_serializing_if = "BTreeMap::is_empty")]
    pub documented: BTreeMap<String, BTreeSet<String>>,
}

impl Default for Rules {
    fn default() -> Self {
        Self {
            enabled: true,
            mockito: true,
            classes: Vec::new(),
            factories: Vec::new(),
            before_each: Vec::new(),
            after_each: Vec::new(),
            mock_static: Vec::new(),
            never_call: Vec::new(),
            is_produced: false,
            documented: BTreeMap::new(),
        }
    }
}

/// The class of an entry, and its method if it names one.
pub(crate) fn split(entry: &str) -> (&str, Option<&str>) {
    entry
        .split_once('#')
        .map_or((entry, None), |(class, method)| (class, Some(method)))
}

impl Rules {
    /// The keys whose entries name classes and methods.
    pub fn lists(&self) -> [(&'static str, &[String]); 5] {
        [
            ("factories", &self.factories),
            ("before_each", &self.before_each),
            ("after_each", &self.after_each),
            ("mock_static", &self.mock_static),
            ("never_call", &self.never_call),
        ]
    }

    pub fn is_default(&self) -> bool {
        *self == Self::default()
    }

    /// Of the entries that name classes and methods.
    pub fn retain(&mut self, keep: impl Fn(&str) -> bool) {
        let Self {
            factories,
            before_each,
            after_each,
            mock_static,
            never_call,
            ..
        } = self;
        for list in [factories, before_each, after_each, mock_static, never_call] {
            list.retain(|it| keep(it));
        }
    }

    /// Whether the project's test classes must be compiled, since an entry may be one of them.
    pub fn may_name_test_code(&self) -> bool {
        !self.factories.is_empty() || self.has_routine()
    }

    pub fn has_routine(&self) -> bool {
        !(self.before_each.is_empty() && self.after_each.is_empty())
    }

    pub fn forbids(&self, class: &str, method: &str) -> bool {
        self.never_call
            .iter()
            .map(|it| split(it))
            .any(|(own, name)| {
                own == class && name.map_or(method != "<init>", |name| name == method)
            })
    }

    pub fn validate(&self) -> Result<(), String> {
        for (key, entries) in self.lists() {
            if entries.len() > MAX_ENTRIES {
                return Err(format!(
                    "application.{key} may have at most {MAX_ENTRIES} entries"
                ));
            }
            for entry in entries {
                let (class, method) = split(entry);
                let is_name = class.split('.').chain(method).all(is_identifier);
                if !is_name || (key.ends_with("_each") && method.is_none()) {
                    let class = if key.ends_with("_each") {
                        ""
                    } else {
                        "com.acme.Support or "
                    };
                    return Err(format!(
                        "application.{key} has {entry:?}\n  write {class}com.acme.Support#method"
                    ));
                }
                if key == "mock_static" && class.starts_with("java.") {
                    return Err(format!(
                        "application.mock_static has {entry}, and the JDK cannot be mocked\n  \
                         its clock and its randomness are varied for you"
                    ));
                }
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::settings::parse_toml;

    fn rules(text: &str) -> Result<Rules, String> {
        parse_toml(text).and_then(|it: Rules| it.validate().map(|()| it))
    }

    #[test]
    fn an_entry_that_is_no_name_is_refused_with_its_key() {
        for (text, part) in [
            (
                "factories = ['a.B#c(); System.exit(1)']",
                "application.factories",
            ),
            ("before_each = ['a.B']", "com.acme.Support#method"),
            ("never_call = ['a..B']", "application.never_call"),
            (
                "mock_static = ['java.util.UUID']",
                "the JDK cannot be mocked",
            ),
        ] {
            assert!(rules(text).unwrap_err().contains(part), "{text}");
        }
    }

    #[test]
    fn a_forbidden_class_can_still_be_constructed() {
        let rules = rules("never_call = ['a.Mailer', 'a.B$C#wipe']").unwrap();

        assert!(rules.forbids("a.Mailer", "send") && rules.forbids("a.B$C", "wipe"));
        assert!(!rules.forbids("a.Mailer", "<init>") && !rules.forbids("a.B$C", "read"));
    }
}
