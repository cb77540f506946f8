//! Fits a subject's source into a budget of tokens, method by method.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use crate::seeding::java::outline::Outline;
use crate::source::syntax::SourceFile;
use crate::source::tokens::words;
use crate::source::{Language, python};

/// Tokenisers differ, and take about three characters of Java for a token.
pub(crate) fn tokens_in(text: &str) -> usize {
    text.len().div_ceil(3)
}

/// As many whole items as fit, one to a line.
pub(crate) fn fitting<T: AsRef<str>>(
    items: impl IntoIterator<Item = T>,
    mut tokens: usize,
) -> String {
    let fits = |item: &T| {
        tokens
            .checked_sub(tokens_in(item.as_ref()) + 1)
            .map(|left| tokens = left)
            .is_some()
    };
    let kept: Vec<_> = items
        .into_iter()
        .filter(fits)
        .map(|it| it.as_ref().to_owned())
        .collect();
    kept.join("\n")
}

pub(crate) struct Source {
    pub lines: Vec<String>,
    /// Where the first class starts, with its Javadoc. A licence and imports come before it.
    start: usize,
    /// The first lines of classes, and the lines of fields.
    skeleton: Vec<usize>,
    methods: Vec<Method>,
    language: Language,
}

struct Method {
    name: String,
    /// Its lines, counted from 1, with those of its Javadoc.
    lines: RangeInclusive<usize>,
    mentions: BTreeSet<String>,
}

impl Source {
    pub fn new(text: &str) -> Option<Self> {
        let unit = SourceFile::parse(text)?;
        let outline = Outline::new([&unit]);
        let (mut skeleton, mut methods) = (Vec::new(), Vec::new());
        for class in outline.classes.iter().filter(|it| !it.name.is_empty()) {
            skeleton.extend(class.node.field("name").map(|it| *it.lines().start()));
            skeleton.extend(class.fields.values().flat_map(|it| it.0.lines().take(3)));
            let bodies = class
                .members
                .iter()
                .filter(|it| matches!(it.kind(), "method_declaration" | "constructor_declaration"));
            methods.extend(bodies.map(|node| {
                Method {
                    name: if node.kind() == "method_declaration" {
                        node.name()
                    } else {
                        "<init>"
                    }
                    .into(),
                    lines: *node.comment().unwrap_or(*node).lines().start()..=*node.lines().end(),
                    mentions: words(node.text()).map(String::from).collect(),
                }
            }));
        }
        skeleton.sort_unstable();
        let first = outline.classes.get(1)?.node;
        Some(Self {
            lines: text
                .replace("\r\n", "\n")
                .split(['\n', '\r'])
                .map(String::from)
                .collect(),
            start: *first.comment().unwrap_or(first).lines().start(),
            skeleton,
            methods,
            language: Language::Java,
        })
    }

    pub fn in_python(text: &str) -> Self {
        let lines: Vec<_> = text.lines().map(String::from).collect();
        let method = |it: python::Function| Method {
            name: it.name.into(),
            lines: it.lines,
            mentions: words(&text[it.body]).map(String::from).collect(),
        };
        let is_outline =
            |line: &String| line.starts_with(char::is_alphabetic) && !line.starts_with("def ");
        Self {
            start: 1,
            skeleton: (1..)
                .zip(&lines)
                .filter(|it| is_outline(it.1))
                .map(|it| it.0)
                .collect(),
            methods: python::Module::parse(text)
                .functions()
                .into_iter()
                .map(method)
                .collect(),
            language: Language::Python,
            lines,
        }
    }

    pub fn line(&self, number: usize) -> Option<&str> {
        self.lines.get(number.checked_sub(1)?).map(|it| it.trim())
    }

    fn cost(&self, lines: impl IntoIterator<Item = usize>) -> usize {
        lines
            .into_iter()
            .filter_map(|it| self.line(it))
            .map(|it| tokens_in(it) + 3)
            .sum()
    }

    /// The tokens that the methods of this name take.
    pub fn cost_of(&self, name: &str) -> usize {
        self.cost(
            self.methods
                .iter()
                .filter(|it| it.name == name)
                .flat_map(|it| it.lines.clone()),
        )
    }

    pub fn fits_whole(&self, tokens: usize) -> bool {
        self.cost(self.start..=self.lines.len()) <= tokens
    }

    /// All of it if that fits. Else the named methods, then fields, then what the methods call.
    pub fn excerpt(&self, names: &[String], mut tokens: usize, is_numbered: bool) -> String {
        let mut shown = BTreeSet::new();
        let mut show = |lines: Vec<usize>, may_cut: bool| {
            let is_wanted = may_cut || self.cost(lines.iter().copied()) <= tokens;
            for line in lines.into_iter().filter(|_| is_wanted) {
                match tokens.checked_sub(self.cost([line])) {
                    Some(left) if shown.insert(line) => tokens = left,
                    Some(_) => {}
                    None => break,
                }
            }
        };
        show((self.start..=self.lines.len()).collect(), false);
        show(self.skeleton.iter().take(1).copied().collect(), true);
        let named = |name: &String| {
            self.methods
                .iter()
                .filter(|it| it.name == *name)
                .collect::<Vec<_>>()
        };
        let chosen: Vec<_> = names.iter().flat_map(named).collect();
        chosen
            .iter()
            .enumerate()
            .for_each(|(at, it)| show(it.lines.clone().collect(), at == 0));
        show(self.skeleton.clone(), false);
        let called = self.methods.iter().filter(|method| {
            method.name == "<init>" || chosen.iter().any(|own| own.mentions.contains(&method.name))
        });
        called.for_each(|it| show(it.lines.clone().collect(), false));

        let mut text = Vec::new();
        for (&number, line) in shown
            .iter()
            .filter_map(|it| Some((it, self.lines.get(it - 1)?)))
        {
            text.extend(
                (!text.is_empty() && !shown.contains(&(number - 1)))
                    .then(|| format!("{} ...", self.language.line_comment())),
            );
            text.push(if is_numbered && self.language == Language::Python {
                format!("{number}: {}", line.trim_end())
            } else if is_numbered {
                format!("{number}: {}", line.trim())
            } else {
                line.trim_end().to_owned()
            });
        }
        text.join("\n").trim_end().to_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_large_class_shows_the_method_with_its_javadoc_and_its_helper() {
        let bulk = "    count++;\n".repeat(200);
        let source = Source::new(&format!(
            "/* Licence */\npackage a;\nclass A {{\n  int count;\n  void big() {{\n{bulk}  }}\n  /** Doc. */\n  int f() {{ return g(); }}\n  int g() {{ return 1; }}\n}}"
        ))
        .unwrap();

        assert_eq!(
            source.excerpt(&["f".into()], 100, true),
            "3: class A {\n4: int count;\n// ...\n207: /** Doc. */\n208: int f() { return g(); }\n209: int g() { return 1; }"
        );
        assert!(tokens_in(&source.excerpt(&["big".into()], 100, false)) <= 100);
        assert!(
            source
                .excerpt(&[], 10_000, false)
                .starts_with("class A {\n  int count;\n  void big")
        );
    }
}
