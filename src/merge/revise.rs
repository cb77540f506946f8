//! Changes a test class as a person has decided: tests dropped, rewritten or moved to another class.

use std::ops::Range;

use super::insert::{Graft, MERGED_COMMENT, indent_of, place_of};
use super::layout::{Layout, Member};
use super::snippet::dedented;
use super::{ExistingClass, Snippet};
use crate::render::Junit;
use crate::source::tokens::{tokens, words};

/// One test of a class.
pub(crate) struct Case {
    pub name: String,
    /// From the first column, without the comment that merging leaves.
    pub code: String,
    pub is_merged: bool,
}

pub(crate) enum Revision<'a> {
    Keep,
    Drop,
    Replace(&'a Snippet),
}

impl ExistingClass {
    pub fn cases(&self) -> Vec<Case> {
        let case = |member: &Member| {
            let text = &self.text[member.range.clone()];
            let own: Vec<_> = text
                .lines()
                .filter(|it| it.trim() != MERGED_COMMENT)
                .collect();
            Case {
                name: member.name.clone(),
                code: dedented(&own.join("\n")),
                is_merged: text.contains(MERGED_COMMENT),
            }
        };
        let layout = self.layout();
        layout.iter().flat_map(Layout::tests).map(case).collect()
    }

    /// The helpers and imports that only the old code used go with it.
    pub fn revised<'a>(&self, decide: impl Fn(&str) -> Revision<'a>) -> Self {
        let Some(layout) = self.layout() else {
            return self.clone();
        };
        let (indent, mut revised) = (indent_of(&self.text, &layout), self.with_text(&self.text));
        let mut snippets = Vec::new();
        for test in layout.members.iter().rev().filter(|it| it.is_test) {
            let old = &self.text[test.range.clone()];
            let new = match decide(&test.name) {
                Revision::Keep => continue,
                Revision::Drop => String::new(),
                Revision::Replace(snippet) => {
                    snippets.push(snippet);
                    let line = |it: &str| match it.is_empty() {
                        true => self.line(""),
                        false => self.line(&format!("{indent}{it}")),
                    };
                    let gap = old.lines().take_while(|it| it.trim().is_empty());
                    gap.map(|_| "")
                        .chain(snippet.code.lines())
                        .map(line)
                        .collect()
                }
            };
            revised.text.replace_range(test.range.clone(), &new);
        }
        snippets.into_iter().for_each(|it| revised.import_for(it));
        while let Some(range) = revised.left_unused(self) {
            revised.text.replace_range(range, "");
        }
        revised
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
    pub fn joined_by(&self, guest: &Self) -> Option<(Self, Vec<String>)> {
        let (own, other) = (self.layout()?, guest.layout()?);
        let known: Vec<_> = other
            .tests()
            .filter(|test| own.tests().any(|it| it.checksum == test.checksum))
            .map(|it| it.name.as_str())
            .collect();
        let fresh = guest.revised(|name| match known.contains(&name) {
            true => Revision::Drop,
            false => Revision::Keep,
        });
        if fresh.tests().is_empty() {
            return Some((self.clone(), Vec::new()));
        }
        // Grafting expects our own indentation and line ends.
        let indent = indent_of(&guest.text, &other);
        let usual = fresh.text.lines().map(|line| {
            let code = line.trim_start_matches(&indent);
            "    ".repeat((line.len() - code.len()) / indent.len()) + code + "\n"
        });
        let graft = Graft {
            host: self,
            guest_name: guest.simple_name(),
            is_marked: true,
        };
        let merged = graft.merge(&fresh.with_text(&usual.collect::<String>()).render())?;
        Some((self.with_text(&merged.text), merged.names))
    }

    fn line(&self, text: &str) -> String {
        let ending = if self.text.contains("\r\n") {
            "\r\n"
        } else {
            "\n"
        };
        format!("{text}{ending}")
    }

    fn import_for(&mut self, snippet: &Snippet) {
        let Some(layout) = self.layout() else { return };
        let language = self.subject().language;
        let is_defined = |name: &str| layout.members.iter().any(|it| it.name == name);
        for line in snippet.needs(self.junit().unwrap_or(Junit::Five), language, is_defined) {
            let alone = Layout::of(&format!("{line}\nclass T {{}}"), "T", language);
            let (Some(import), Some(host)) =
                (alone.and_then(|mut it| it.imports.pop()), self.layout())
            else {
                continue;
            };
            let (owner, name) = import.parts();
            let is_there = host.imports.iter().map(|it| it.parts());
            let mut is_there =
                is_there.map(|it| it == (owner, "*") || (it.1 == name && name != "*"));
            if !is_there.any(|it| it) {
                let line = self.line(&line);
                self.text.insert_str(place_of(&import, &host), &line);
            }
        }
    }

    /// A helper or an import that an earlier version used, and this one does not.
    fn left_unused(&self, earlier: &Self) -> Option<Range<usize>> {
        let layout = self.layout()?;
        let mentions = |text: &str, name: &str| words(text).filter(|it| *it == name).count();
        let helpers = layout.members.iter().filter(|it| !it.is_test);
        let helpers = helpers.map(|it| (it.name.as_str(), &it.range));
        let imports = layout.imports.iter().map(|it| (it.parts().1, &it.range));
        let is_unused = |(name, range): &(&str, &Range<usize>)| {
            let own = mentions(&self.text[(*range).clone()], name);
            mentions(&self.text, name) == own && mentions(&earlier.text, name) > own
        };
        helpers
            .chain(imports)
            .find(is_unused)
            .map(|it| it.1.clone())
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
