//! Which test classes a build runs, by their names and tags, and a name for suites that it will run.

use std::collections::BTreeSet;

use regex::Regex;
use serde::{Deserialize, Serialize};

use super::{Tool, tags};

const SUREFIRE_DEFAULTS: [&str; 4] = ["Test*", "*Test", "*Tests", "*TestCase"];

/// The word that marks a suite as ours, and one for builds that exclude that word.
const MARKS: [&str; 2] = ["Generated", "Testsmith"];

/// The prefix and suffix that turn the name of a class into the name of its suite.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct SuiteName {
    pub prefix: String,
    pub suffix: String,
}

impl Default for SuiteName {
    fn default() -> Self {
        Self::ending_in("GeneratedTest")
    }
}

impl SuiteName {
    pub fn ending_in(suffix: &str) -> Self {
        Self {
            prefix: String::new(),
            suffix: suffix.into(),
        }
    }

    /// The simple name of a suite, from that of its class.
    pub fn around(&self, stem: &str) -> String {
        format!("{}{stem}{}", self.prefix, self.suffix)
    }

    /// The simple name of the class that a suite is called after.
    pub fn stem_of<'a>(&self, suite: &'a str) -> Option<&'a str> {
        suite.strip_prefix(&self.prefix)?.strip_suffix(&self.suffix)
    }

    /// The end of the suffix that the build's filter looks for, such as `Spec`.
    pub fn ending(&self) -> &str {
        MARKS
            .iter()
            .find_map(|mark| self.suffix.strip_prefix(mark))
            .unwrap_or("Test")
    }

    fn of(&self, class: &str) -> String {
        let (package, name) = class.split_at(class.rfind('.').map_or(0, |dot| dot + 1));
        package.to_owned() + &self.around(&name.replace('$', "_"))
    }
}

/// The filter of one run of the tests, as the build describes it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Filter {
    /// Patterns for the paths of class files.
    includes: Vec<String>,
    excludes: Vec<String>,
    /// Gradle's patterns for the names of classes and methods.
    included_names: Vec<String>,
    excluded_names: Vec<String>,
    /// JUnit's tag expressions.
    included_tags: Vec<String>,
    excluded_tags: Vec<String>,
    suite_files: Vec<String>,
}

/// Tells whether any of a module's runs of the tests takes a class.
pub(crate) struct TestFilter {
    runs: Vec<Run>,
    /// The words in the patterns, from which a name that fits can be made.
    words: BTreeSet<String>,
}

struct Run {
    paths: Patterns,
    names: Patterns,
    filter: Filter,
}

#[derive(Default)]
struct Patterns {
    includes: Vec<Regex>,
    excludes: Vec<Regex>,
}

impl Patterns {
    /// A pattern that cannot be parsed is assumed not to exclude the suite.
    fn new(includes: impl Iterator<Item = String>, excludes: impl Iterator<Item = String>) -> Self {
        let compile = |pattern: String| Regex::new(&format!("^(?:{pattern})$")).ok();
        Self {
            includes: includes
                .map(compile)
                .collect::<Option<_>>()
                .unwrap_or_default(),
            excludes: excludes.filter_map(compile).collect(),
        }
    }

    fn accept(&self, text: &str) -> bool {
        let matches = |patterns: &[Regex]| patterns.iter().any(|pattern| pattern.is_match(text));
        (self.includes.is_empty() || matches(&self.includes)) && !matches(&self.excludes)
    }
}

impl Run {
    fn of_surefire(filter: &Filter) -> Self {
        let (negated, mut includes): (Vec<_>, Vec<_>) =
            surefire_items(&filter.includes).partition(|item| item.starts_with('!'));
        if filter.includes.is_empty() {
            includes = SUREFIRE_DEFAULTS.into();
        }
        let excludes = surefire_items(&filter.excludes)
            .chain(negated.iter().map(|item| &item[1..]))
            // A pattern with a method excludes only that method.
            .filter(|item| !item.contains('#'));
        Self {
            paths: Patterns::new(
                includes.into_iter().map(surefire_regex),
                excludes.map(surefire_regex),
            ),
            names: Patterns::default(),
            filter: filter.clone(),
        }
    }

    fn of_gradle(filter: &Filter) -> Self {
        let patterns = |includes: &[String], excludes: &[String], to_regex: fn(&str) -> String| {
            let translate = |pattern: &String| to_regex(pattern);
            Patterns::new(
                includes.iter().map(translate),
                excludes.iter().map(translate),
            )
        };
        Self {
            paths: patterns(&filter.includes, &filter.excludes, ant_regex),
            names: patterns(
                &filter.included_names,
                &filter.excluded_names,
                gradle_name_regex,
            ),
            filter: filter.clone(),
        }
    }

    fn takes_tag(&self, tag: Option<&str>) -> bool {
        let any = |expressions: &[String]| {
            expressions
                .iter()
                .any(|expression| tags::matches(expression, tag))
        };
        let Filter {
            included_tags,
            excluded_tags,
            ..
        } = &self.filter;
        (included_tags.is_empty() || any(included_tags)) && !any(excluded_tags)
    }

    fn takes_class(&self, class: &str) -> bool {
        self.paths.accept(&(class.replace('.', "/") + ".class")) && self.names.accept(class)
    }
}

impl TestFilter {
    pub(super) fn new(tool: Tool, filters: &[Filter]) -> Self {
        let usual = [Filter::default()];
        let filters = if filters.is_empty() { &usual } else { filters };
        let patterns = filters
            .iter()
            .flat_map(|filter| filter.includes.iter().chain(&filter.included_names));
        let words = patterns
            .flat_map(|pattern| {
                pattern.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_')
            })
            .filter(|word| word.contains(|letter: char| letter.is_ascii_uppercase()));
        Self {
            runs: filters
                .iter()
                .map(match tool {
                    Tool::Maven => Run::of_surefire,
                    _ => Run::of_gradle,
                })
                .collect(),
            words: words.map(String::from).collect(),
        }
    }

    /// TestNG's XML files that the build takes its tests from.
    pub fn suite_files(&self) -> impl Iterator<Item = &String> {
        self.runs.iter().flat_map(|it| &it.filter.suite_files)
    }

    /// Whether the build runs the suite of a class, if it has this name and this tag.
    pub fn runs(&self, class: &str, name: &SuiteName, tag: Option<&str>) -> bool {
        let suite = name.of(class);
        self.runs
            .iter()
            .any(|run| run.takes_tag(tag) && run.takes_class(&suite))
    }

    /// A tag without which the build would not run a test.
    pub fn needed_tag(&self) -> Option<String> {
        let is_taken = |tag| self.runs.iter().any(|run| run.takes_tag(tag));
        let expressions = self.runs.iter().flat_map(|run| &run.filter.included_tags);
        let mut named = expressions.flat_map(|expression| tags::named_in(expression));
        let found = named.find(|tag| is_taken(Some(*tag)));
        found.filter(|_| !is_taken(None)).map(String::from)
    }

    /// The most usual name under which the build runs the suites of the most classes.
    pub fn best_name(&self, classes: &[String], tag: Option<&str>) -> SuiteName {
        let words = || self.words.iter().map(String::as_str);
        let mut best = (0, SuiteName::default());
        for prefix in [""].into_iter().chain(words()) {
            for mark in MARKS {
                for ending in ["Test"].into_iter().chain(words()).chain(["Tests"]) {
                    let name = SuiteName {
                        prefix: prefix.into(),
                        suffix: format!("{mark}{ending}"),
                    };
                    let count = classes
                        .iter()
                        .filter(|class| self.runs(class, &name, tag))
                        .count();
                    if count == classes.len() {
                        return name;
                    } else if count > best.0 {
                        best = (count, name);
                    }
                }
            }
        }
        best.1
    }
}

/// One element of Surefire's lists may hold several patterns.
fn surefire_items(elements: &[String]) -> impl Iterator<Item = &str> {
    let items = elements.iter().flat_map(|element| element.split(','));
    items.map(str::trim).filter(|item| !item.is_empty())
}

/// Follows Surefire's `ResolvedTest`, which takes paths, class names and regular expressions.
fn surefire_regex(item: &str) -> String {
    let regex = item
        .strip_prefix("%regex[")
        .and_then(|rest| rest.strip_suffix(']'));
    let class = regex.unwrap_or(item).split('#').next().unwrap_or_default();
    if class.is_empty() {
        return ".*".into();
    } else if regex.is_some() {
        return class.into();
    }
    let stem = [".java", ".class"]
        .iter()
        .find_map(|extension| class.strip_suffix(extension));
    let path = match (stem, class.strip_suffix(".*")) {
        (Some(stem), _) => stem.replace('.', "/") + ".class",
        _ if class.contains('/') => class.into(),
        (None, Some(stem)) => stem.replace('.', "/") + ".*",
        (None, None) => class.replace('.', "/"),
    };
    ant_regex(&format!("**/{path}")) + r"(?:\.class)?"
}

/// In Ant's patterns `**` stands for any folders, and `*` and `?` stay within one name.
fn ant_regex(pattern: &str) -> String {
    let mut pattern = pattern.replace('\\', "/");
    if pattern.ends_with('/') {
        pattern += "**";
    }
    let segments = pattern.trim_start_matches('/').split_inclusive('/');
    let translate = |segment: &str| match segment {
        "**/" => "(?:.*/)?".into(),
        "**" => ".*".into(),
        _ => regex::escape(segment)
            .replace(r"\*", "[^/]*")
            .replace(r"\?", "[^/]"),
    };
    segments.map(translate).collect()
}

/// A pattern that starts with a capital letter is for the simple name. One that ends in `.*` also
/// takes every method of the class before it.
fn gradle_name_regex(pattern: &str) -> String {
    let package = if pattern.starts_with(char::is_uppercase) {
        r"(?:.*\.)?"
    } else {
        ""
    };
    let (class, members) = match pattern.strip_suffix(".*") {
        Some(class) => (class, r"(?:\..*)?"),
        None => (pattern, ""),
    };
    format!(
        "{package}{}{members}",
        regex::escape(class).replace(r"\*", ".*")
    )
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn filter(tool: Tool, described: Value) -> TestFilter {
        TestFilter::new(tool, &[Filter::deserialize(described).unwrap()])
    }

    fn suite(tool: Tool, described: Value) -> String {
        let name = filter(tool, described).best_name(&["shop.Till".into()], None);
        name.of("Till")
    }

    #[test]
    fn a_suite_gets_a_name_that_surefire_runs() {
        for (described, expected) in [
            (json!({}), "TillGeneratedTest"),
            (json!({"includes": ["**/*Spec.java"]}), "TillGeneratedSpec"),
            (json!({"includes": ["*IT, *Test"]}), "TillGeneratedTest"),
            (json!({"includes": ["shop.*Tests"]}), "TillGeneratedTests"),
            (
                json!({"includes": ["**/Test*.java"]}),
                "TestTillGeneratedTest",
            ),
            (
                json!({"includes": ["%regex[.*(Check|Fact)\\.class]"]}),
                "TillGeneratedCheck",
            ),
            (json!({"excludes": ["**/*Generated*"]}), "TillTestsmithTest"),
            (json!({"includes": ["!*Test"]}), "TillGeneratedTests"),
        ] {
            assert_eq!(suite(Tool::Maven, described), expected);
        }
    }

    #[test]
    fn a_suite_gets_a_name_that_passes_both_of_gradles_filters() {
        for (described, expected) in [
            (json!({"includes": ["**/*Spec.class"]}), "TillGeneratedSpec"),
            (json!({"included_names": ["*Spec.*"]}), "TillGeneratedSpec"),
            (json!({"included_names": ["shop.*"]}), "TillGeneratedTest"),
            (
                json!({"includes": ["**/*Spec*"], "included_names": ["Unit*"]}),
                "UnitTillGeneratedSpec",
            ),
        ] {
            assert_eq!(suite(Tool::Gradle, described), expected);
        }
    }

    #[test]
    fn no_name_helps_in_an_excluded_package() {
        let filter = filter(Tool::Maven, json!({"excludes": ["**/web/**"]}));
        let name = filter.best_name(&["shop.Till".into(), "shop.web.Page".into()], None);

        assert_eq!(name, SuiteName::default());
        assert!(!filter.runs("shop.web.Page", &name, None));
    }

    #[test]
    fn a_tag_is_needed_only_where_untagged_tests_are_not_run() {
        let needed = |expression: &str| {
            filter(Tool::Maven, json!({"included_tags": [expression]})).needed_tag()
        };

        assert_eq!(needed("!slow & (unit | fast)").as_deref(), Some("unit"));
        assert_eq!(needed("!slow"), None);
        assert_eq!(needed("unit | none()"), None);
    }
}
