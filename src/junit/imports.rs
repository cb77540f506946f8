//! Decides which classes a file imports, and which it must call by their full names.

use std::collections::BTreeMap;

use crate::catalog::spelling::{CLOSE, OPEN};
use crate::subject::class::package_of;

pub(super) struct Imports {
    package: String,
    /// The class that each simple name stands for.
    owners: BTreeMap<String, String>,
}

impl Imports {
    /// `neighbours` are the simple names of the package's own classes, which hide `java.lang`'s.
    pub fn new(text: &str, package: &str, own_name: &str, neighbours: &[String]) -> Self {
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
            if package_of(class) != "java.lang" || !neighbours.iter().any(|it| it == simple) {
                owners
                    .entry(simple.to_owned())
                    .or_insert_with(|| class.to_owned());
            }
        }
        Self {
            package: package.to_owned(),
            owners,
        }
    }

    pub fn declarations(&self) -> Vec<String> {
        let is_implicit = |class: &&String| {
            class.is_empty() || [&self.package, "java.lang"].contains(&package_of(class))
        };
        let mut lines: Vec<_> = self
            .owners
            .values()
            .filter(|class| !is_implicit(class))
            .collect();
        lines.sort();
        lines
            .into_iter()
            .map(|class| format!("import {class};"))
            .collect()
    }

    pub fn resolve(&self, text: &str) -> String {
        let mut parts = text.split(OPEN);
        let mut resolved = parts.next().unwrap_or_default().to_owned();
        for (class, rest) in parts.filter_map(|part| part.split_once(CLOSE)) {
            let is_owner = self
                .owners
                .get(simple_name(class))
                .is_some_and(|owner| owner == class);
            resolved = resolved + if is_owner { simple_name(class) } else { class } + rest;
        }
        resolved
    }
}

/// The names that follow a mark.
pub(super) fn marked(text: &str, mark: char) -> impl Iterator<Item = &str> {
    text.split(mark)
        .skip(1)
        .filter_map(|part| part.split(CLOSE).next())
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
        let imports = Imports::new(&text, "lab", "LabTest", &neighbours);
        (imports.declarations(), imports.resolve(&text))
    }

    #[test]
    fn of_two_classes_with_one_name_the_second_is_qualified() {
        let (imports, text) = written(&["java.util.Date", "java.sql.Date"], &[]);

        assert_eq!(imports, ["import java.util.Date;"]);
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
