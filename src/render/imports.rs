//! Decides which classes a file imports, and which it must call by their full names.

use std::collections::{BTreeMap, BTreeSet};

use super::kotlin;
use crate::catalog::spelling::{CLOSE, OPEN};
use crate::source::Language;
use crate::subject::class::package_of;

/// Opens the name of one of Kotlin's top-level functions or properties. Those of one name overload
/// each other, and an extension cannot be called by its full name, so each is imported.
pub(crate) const TOP_LEVEL: char = '\u{7}';

pub(crate) struct Imports {
    pub language: Language,
    package: String,
    /// The class that each simple name stands for.
    owners: BTreeMap<String, String>,
    top_level: BTreeSet<String>,
}

impl Imports {
    /// `neighbours` are the simple names of the package's own classes, which hide `java.lang`'s.
    pub fn new(
        text: &str,
        language: Language,
        package: &str,
        own_name: &str,
        neighbours: &[String],
    ) -> Self {
        let mut classes: Vec<&str> = marked(text, OPEN).collect();
        // A class of the unnamed package has no other name. After that, the first use wins.
        classes.sort_by_key(|class| {
            (
                package_of(class) != package,
                !class.starts_with("org.junit."),
            )
        });
        let mut owners = BTreeMap::from([(own_name.to_owned(), String::new())]);
        for class in classes {
            let simple = simple_name(class);
            if !is_built_in(class, language) || !neighbours.iter().any(|it| it == simple) {
                owners
                    .entry(simple.to_owned())
                    .or_insert_with(|| class.to_owned());
            }
        }
        Self {
            language,
            top_level: marked(text, TOP_LEVEL).map(String::from).collect(),
            package: package.to_owned(),
            owners,
        }
    }

    /// The classes that need an import, in order.
    pub fn declared(&self) -> Vec<&str> {
        let is_implicit = |class: &str| {
            class.is_empty()
                || package_of(class) == self.package
                || is_built_in(class, self.language)
        };
        let mut classes: Vec<_> = self
            .owners
            .values()
            .chain(&self.top_level)
            .map(String::as_str)
            .filter(|it| !is_implicit(it))
            .collect();
        classes.sort_unstable();
        classes
    }

    pub fn resolve(&self, text: &str) -> String {
        let mut parts = text.split([OPEN, TOP_LEVEL]);
        let mut resolved = parts.next().unwrap_or_default().to_owned();
        for (class, rest) in parts.filter_map(|part| part.split_once(CLOSE)) {
            let is_owner = self.top_level.contains(class)
                || self
                    .owners
                    .get(simple_name(class))
                    .is_some_and(|owner| owner == class);
            let name = if is_owner { simple_name(class) } else { class };
            match self.language {
                Language::Java => resolved += name,
                Language::Kotlin => resolved += &kotlin::path(name),
            }
            resolved += rest;
        }
        resolved
    }
}

/// The names that follow a mark.
pub(crate) fn marked(text: &str, mark: char) -> impl Iterator<Item = &str> {
    text.split(mark)
        .skip(1)
        .filter_map(|part| part.split(CLOSE).next())
}

fn is_built_in(class: &str, language: Language) -> bool {
    package_of(class) == "java.lang"
        || (language == Language::Kotlin && kotlin::is_imported_by_default(class))
}

fn simple_name(class: &str) -> &str {
    class.rsplit('.').next().unwrap_or(class)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::catalog::spelling::mark;

    fn written(classes: &[&str], neighbours: &[&str]) -> (Vec<String>, String) {
        let text = classes
            .iter()
            .map(|class| mark(class))
            .collect::<Vec<_>>()
            .join(" ");
        let neighbours: Vec<_> = neighbours.iter().map(|it| it.to_string()).collect();
        let imports = Imports::new(&text, Language::Java, "lab", "LabTest", &neighbours);
        (
            imports.declared().into_iter().map(String::from).collect(),
            imports.resolve(&text),
        )
    }

    #[test]
    fn of_two_classes_with_one_name_the_second_is_qualified() {
        let (imports, text) = written(&["java.util.Date", "java.sql.Date"], &[]);

        assert_eq!(imports, ["java.util.Date"]);
        assert_eq!(text, "Date java.sql.Date");
    }

    #[test]
    fn the_packages_own_classes_win_over_junit_and_java_lang() {
        let (imports, text) = written(
            &["org.junit.Test", "lab.Test", "java.lang.String"],
            &["Test", "String"],
        );

        assert!(imports.is_empty());
        assert_eq!(text, "org.junit.Test Test java.lang.String");
    }
}
