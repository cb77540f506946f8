//! Changes a test class as a person has decided: tests dropped, rewritten or moved to another class.

use std::ops::Range;

use super::insert::{MERGED_COMMENT, Merge, reindented};
use super::layout::{Import, Layout, Member};
use super::python;
use super::snippet::dedented;
use super::{ExistingClass, Snippet};
use crate::render::Framework;
use crate::source::Language;
use crate::source::tokens::tokens;

/// One test of a class.
pub(crate) struct TestSource {
    pub name: String,
    /// The test without its indentation, and without the comment that merging leaves.
    pub code: String,
    pub is_merged: bool,
}

/// What to do with one test.
pub(crate) enum Revision<'a> {
    Keep,
    Drop,
    Replace(&'a Snippet),
}

impl ExistingClass {
    pub fn cases(&self) -> Vec<TestSource> {
        let source_of = |test: Member| {
            let text = &self.text[test.range];
            let own: Vec<_> = text
                .lines()
                .filter(|it| it.trim().trim_start_matches(['/', '#', ' ']) != MERGED_COMMENT)
                .collect();
            TestSource {
                name: test.name,
                code: dedented(&own.join("\n")),
                is_merged: text.contains(MERGED_COMMENT),
            }
        };
        self.test_members().into_iter().map(source_of).collect()
    }

    /// Applies a decision to each test, by name. Helpers and imports that only the old code used are removed.
    pub fn revised<'a>(&self, decide: impl Fn(&str) -> Revision<'a>) -> Self {
        let Some(layout) = self.layout() else {
            return self.clone();
        };
        let mut revised = self.with_text(&self.text);
        let mut snippets = Vec::new();
        for test in layout.tests().rev() {
            let new = match decide(&test.name) {
                Revision::Keep => continue,
                Revision::Drop => String::new(),
                Revision::Replace(snippet) => {
                    snippets.push(snippet);
                    self.replacement(
                        test,
                        snippet,
                        if self.is_python() {
                            ""
                        } else {
                            layout.indentation(&self.text)
                        },
                    )
                }
            };
            revised.text.replace_range(test.range.clone(), &new);
        }
        for snippet in snippets {
            revised.add_imports_for(snippet);
        }
        revised.remove_newly_unused(self);
        revised
    }

    pub(super) fn remove_newly_unused(&mut self, earlier: &Self) {
        if self.is_python() {
            self.text = python::without_newly_unused(&self.text, &earlier.text);
            return;
        }
        while let Some(range) = self.newly_unused(earlier) {
            self.text.replace_range(range, "");
        }
    }

    /// The same class under another name.
    pub fn renamed(&self, name: &str) -> Option<Self> {
        let (old, mut text) = (self.simple_name(), self.text.clone());
        let mentions: Vec<_> = tokens(&self.text).filter(|it| it.text == old).collect();
        for mention in mentions.into_iter().rev() {
            text.replace_range(mention.range, name);
        }
        Self::new(self.subject(), name, &text)
    }

    /// Inserts those of another class's tests that this one lacks, and gives their names.
    pub fn joined_by(&self, donor: &Self) -> Option<(Self, Vec<String>)> {
        let (own, other) = (self.layout()?, donor.layout()?);
        let known: Vec<_> = other
            .tests()
            .filter(|test| own.tests().any(|it| it.checksum == test.checksum))
            .map(|test| test.name.as_str())
            .collect();
        let new = donor.revised(|name| match known.contains(&name) {
            true => Revision::Drop,
            false => Revision::Keep,
        });
        if new.tests().is_empty() {
            return Some((self.clone(), Vec::new()));
        }
        let indentation = other.indentation(&donor.text);
        let text: String = new
            .text
            .lines()
            .map(|line| reindented(line, indentation, "    ") + "\n")
            .collect();
        let merged =
            Merge::new(self, &donor.simple_name(), new.with_text(&text).render())?.render(true);
        Some((self.with_text(&merged.text), merged.names))
    }

    pub(super) fn is_python(&self) -> bool {
        self.subject().language == Language::Python
    }

    fn line_ending(&self) -> &'static str {
        if self.text.contains("\r\n") {
            "\r\n"
        } else {
            "\n"
        }
    }

    /// A snippet as it stands in place of a test, after the same blank lines.
    fn replacement(&self, test: &Member, snippet: &Snippet, indentation: &str) -> String {
        let old = self.text[test.range.clone()].lines();
        let ending = self.line_ending();
        let mut new = ending.repeat(old.take_while(|line| line.trim().is_empty()).count());
        for line in snippet.code.lines() {
            let indentation = if line.is_empty() { "" } else { indentation };
            new += &format!("{indentation}{line}{ending}");
        }
        new
    }

    fn add_imports_for(&mut self, snippet: &Snippet) {
        if self.is_python() {
            let uses_pytest = snippet
                .code
                .contains("pytest.")
                .then(|| "import pytest".to_owned());
            let wanted =
                Vec::from_iter(snippet.imports.iter().cloned().chain(uses_pytest)).join("\n");
            let lines = python::missing_imports(&self.text, &wanted)
                .into_iter()
                .map(|it| it + self.line_ending());
            let (at, lines) = (
                python::import_block(&self.text).end,
                String::from_iter(lines),
            );
            return self.text.insert_str(at, &lines);
        }
        let Some(layout) = self.layout() else { return };
        let (language, framework) = (
            self.subject().language,
            self.framework().unwrap_or(Framework::Junit5),
        );
        for line in snippet.needed_imports(framework, language, |name| layout.declares(name)) {
            let alone = Layout::of(&format!("{line}\nclass T {{}}"), "T", language);
            let (Some(new), Some(host)) =
                (alone.and_then(|mut it| it.imports.pop()), self.layout())
            else {
                continue;
            };
            let supplies =
                |old: &Import| old.covers(&new) || (old.name() == new.name() && new.name() != "*");
            if !host.imports.iter().any(supplies) {
                let line = line + self.line_ending();
                self.text.insert_str(host.place_for(&new), &line);
            }
        }
    }

    /// A helper or an import that an earlier version used, and this one does not.
    fn newly_unused(&self, earlier: &Self) -> Option<Range<usize>> {
        let layout = self.layout()?;
        // A test names its data provider in a string.
        let mentions = |text: &str, name: &str| {
            tokens(text)
                .filter(|it| it.text.trim_matches('"') == name)
                .count()
        };
        // An annotated member, such as a mock, is used by a framework even if no test names it.
        let is_helper = |member: &&Member| {
            let head = tokens(&self.text[member.range.start..member.name_at]);
            let annotations = Vec::from_iter(head.map(|it| it.text));
            annotations.windows(2).all(|it| {
                it[0] != "@" || ["SuppressWarnings", "TempDir", "DataProvider"].contains(&it[1])
            })
        };
        let helpers = layout.members.iter().filter(is_helper);
        let helpers = helpers.map(|it| (it.name.as_str(), it.range.clone()));
        let imports = layout
            .imports
            .iter()
            .map(|it| (it.name(), it.range.clone()));
        helpers.chain(imports).find_map(|(name, range)| {
            let own = mentions(&self.text[range.clone()], name);
            (mentions(&self.text, name) == own && mentions(&earlier.text, name) > own)
                .then_some(range)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::project::Index;
    use crate::source::Language;
    use crate::subject::Subject;

    const SUITE: &str = "package a;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class T {

  @Test
  void one() {
    assertEquals(1, f());
  }

  @Test
  void two() {
    assertNull(help());
  }

  private static List<T> help() {
    return null;
  }
}
";

    fn class(name: &str, text: &str) -> ExistingClass {
        ExistingClass::new(&Subject::new("a.A", &Index::default()), name, text).unwrap()
    }

    fn with_two(revision: impl Fn() -> Revision<'static>, text: &str) -> String {
        let decide = |name: &str| {
            if name == "two" {
                revision()
            } else {
                Revision::Keep
            }
        };
        class("T", text).revised(decide).text
    }

    #[test]
    fn a_dropped_test_takes_along_only_what_it_alone_used() {
        let left = with_two(|| Revision::Drop, SUITE);

        for gone in ["two", "help", "assertNull", "List"] {
            assert!(!left.contains(gone), "{left}");
        }
        assert!(left.contains("import java.util.Map;") && left.ends_with("f());\n  }\n}\n"));
    }

    #[test]
    fn a_rewritten_test_gets_its_imports_and_the_files_layout() {
        let text =
            "import java.util.Set;\n@Test\nvoid три() {\n  assertTrue(Set.of().isEmpty());\n}";
        let snippet = Box::leak(Box::new(Snippet::parse(text, Language::Java).unwrap()));

        let revised = with_two(|| Revision::Replace(snippet), &SUITE.replace('\n', "\r\n"));

        for part in [
            "assertEquals;\nimport static org.junit.jupiter.api.Assertions.assertTrue;\n\n",
            "import java.util.Map;\nimport java.util.Set;\n",
            "  }\n\n  @Test\n  void три() {\n    assertTrue(Set.of().isEmpty());\n  }\n}\n",
        ] {
            assert!(revised.contains(&part.replace('\n', "\r\n")), "{revised}");
        }
    }

    #[test]
    fn a_nested_helper_gets_only_the_methods_that_it_lacks() {
        let source = |test: &str, methods: &str| {
            format!(
                "class T {{\n    @Test void {test}\n    class Handler {{\n        class Call {{\n{methods}        }}\n    }}\n}}\n"
            )
        };
        let (known, new) = (
            "            void known() {}\n",
            "\n            void verify() {}\n",
        );
        let own = class("T", &source("one() {}", known));
        let donor = class(
            "T",
            &source("two() { verify(); }", &format!("{known}{new}")),
        );

        let joined = own.joined_by(&donor).unwrap().0.text;

        assert!(
            joined.contains(&format!("class Call {{\n{known}{new}        }}")),
            "{joined}"
        );
    }

    #[test]
    fn a_class_is_joined_by_the_tests_that_it_lacks_and_keeps_every_line() {
        let own = "package a;\n\nclass H {\n\t@Test void same() { assertEquals(1, f()); }\n\t@Test void two() {}\n}\n";

        let (joined, names) = class("H", own).joined_by(&class("T", SUITE)).unwrap();

        assert_eq!(names, ["two_2"]);
        assert!(
            joined
                .text
                .contains("\tvoid two_2() {\n\t\tassertNull(help());")
        );
        assert!(joined.text.contains("\tprivate static List<"));
        let mut lines = joined.text.lines();
        assert!(own.lines().all(|line| lines.any(|it| it == line)));
        assert_eq!(
            joined.joined_by(&class("T", SUITE)).unwrap().0.text,
            joined.text
        );
    }
}
