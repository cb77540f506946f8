//! Java source as parsed by tree-sitter, and ways to look at its nodes.

use std::ops::Range;

use tree_sitter::{Parser, Tree};

use super::preprocess::{completions, unescaped, with_escapes_masked};

pub(crate) struct SourceFile {
    pub text: String,
    tree: Tree,
}

/// A node together with its text.
#[derive(Clone, Copy)]
pub(crate) struct Node<'s> {
    inner: tree_sitter::Node<'s>,
    file: &'s SourceFile,
}

impl SourceFile {
    /// Parses any text as javac would see it. A text that stops short is completed first.
    pub fn parse(source: &str) -> Option<Self> {
        let plain = Self::new(unescaped(source))?;
        if !plain.root().has_error() {
            return Some(plain);
        }
        let mut last = None;
        for completed in completions(&plain.text).into_iter().filter_map(Self::new) {
            if !completed.root().has_error() {
                return Some(completed);
            }
            last = Some(completed);
        }
        last.or(Some(plain))
    }

    /// Parses a text that is to be edited, so that each node's range is also its range in `source`.
    pub fn parse_in_place(source: &str) -> Option<Self> {
        Self::new(with_escapes_masked(source))
    }

    fn new(text: String) -> Option<Self> {
        let mut parser = Parser::new();
        parser
            .set_language(&tree_sitter_java::LANGUAGE.into())
            .ok()?;
        let tree = parser.parse(&text, None)?;
        Some(Self { text, tree })
    }

    pub fn root(&self) -> Node<'_> {
        Node {
            inner: self.tree.root_node(),
            file: self,
        }
    }
}

impl<'s> Node<'s> {
    fn with(self, inner: tree_sitter::Node<'s>) -> Self {
        Self { inner, ..self }
    }

    /// A number that no other node of any file has.
    pub fn id(self) -> usize {
        self.inner.id()
    }

    pub fn kind(self) -> &'s str {
        self.inner.kind()
    }

    pub fn text(self) -> &'s str {
        self.file
            .text
            .get(self.inner.byte_range())
            .unwrap_or_default()
    }

    pub fn range(self) -> Range<usize> {
        self.inner.byte_range()
    }

    /// The node's first and last line, counted from 1.
    pub fn lines(self) -> std::ops::RangeInclusive<usize> {
        self.inner.start_position().row + 1..=self.inner.end_position().row + 1
    }

    pub fn has_error(self) -> bool {
        self.inner.has_error()
    }

    pub fn field(self, name: &str) -> Option<Self> {
        self.inner.child_by_field_name(name).map(|it| self.with(it))
    }

    pub fn fields(self, name: &str) -> Vec<Self> {
        let mut cursor = self.inner.walk();
        let found = self.inner.children_by_field_name(name, &mut cursor);
        found.map(|it| self.with(it)).collect()
    }

    pub fn name(self) -> &'s str {
        self.field("name").map_or("", Self::text)
    }

    /// The node's children, without keywords, punctuation and comments.
    pub fn children(self) -> Vec<Self> {
        let mut cursor = self.inner.walk();
        let all = self
            .inner
            .named_children(&mut cursor)
            .map(|it| self.with(it));
        all.filter(|it| !it.kind().ends_with("comment")).collect()
    }

    pub fn parent(self) -> Option<Self> {
        self.inner.parent().map(|it| self.with(it))
    }

    pub fn first(self) -> Option<Self> {
        self.children().first().copied()
    }

    pub fn child(self, kind: &str) -> Option<Self> {
        self.children().into_iter().find(|it| it.kind() == kind)
    }

    /// The children of a field, such as the arguments of a call.
    pub fn list(self, field: &str) -> Vec<Self> {
        self.field(field).map(Self::children).unwrap_or_default()
    }

    /// This node and all below it, in the order of the source.
    pub fn descendants(self) -> impl Iterator<Item = Self> {
        let mut stack = vec![self];
        std::iter::from_fn(move || {
            let node = stack.pop()?;
            stack.extend(node.children().into_iter().rev());
            Some(node)
        })
    }

    /// Whether a variable, a type or `this` of that name occurs in the node.
    pub fn mentions(self, name: &str) -> bool {
        self.descendants()
            .any(|node| node.is_name() && node.text() == name)
    }

    fn is_name(self) -> bool {
        matches!(self.kind(), "identifier" | "type_identifier" | "this")
    }

    /// The parts of the qualified name in a node, joined by dots.
    pub fn dotted_name(self) -> String {
        let parts = self.descendants().filter(|node| node.is_name());
        parts.map(Self::text).collect::<Vec<_>>().join(".")
    }

    /// The comment just before the node.
    pub fn comment(self) -> Option<Self> {
        let before = self.inner.prev_sibling().map(|it| self.with(it));
        before.filter(|it| it.kind().ends_with("comment"))
    }

    pub fn has_modifier(self, word: &str) -> bool {
        self.child("modifiers").is_some_and(|it| it.has_token(word))
    }

    /// Whether a keyword or a piece of punctuation is one of the node's own children.
    pub fn has_token(self, token: &str) -> bool {
        let mut cursor = self.inner.walk();
        let mut children = self.inner.children(&mut cursor);
        children.any(|child| child.kind() == token && !child.is_missing())
    }

    pub fn annotations(self) -> Vec<Self> {
        self.child("modifiers")
            .map(Self::children)
            .unwrap_or_default()
    }

    /// The first annotation with one of these simple names.
    pub fn annotation(self, names: &[&str]) -> Option<Self> {
        let mut all = self.annotations().into_iter();
        all.find(|it| names.contains(&last_part(it.name())))
    }

    /// The value that an annotation gives to one of its elements.
    pub fn element(self, key: &str) -> Option<Self> {
        self.list("arguments")
            .into_iter()
            .find_map(|argument| match argument.field("key") {
                Some(own) => argument.field("value").filter(|_| own.text() == key),
                None => Some(argument).filter(|_| key == "value"),
            })
    }

    /// The node's text, as if it had started in the first column.
    pub fn unindented(self) -> String {
        let margin = self.inner.start_position().column;
        let trim = |line: &'s str| {
            &line[margin.min(line.len() - line.trim_start_matches([' ', '\t']).len())..]
        };
        self.text().lines().map(trim).collect::<Vec<_>>().join("\n")
    }

    /// The start of the node's text, on one line.
    pub fn excerpt(self) -> String {
        let words = self.text().split_whitespace().take(40);
        words
            .collect::<Vec<_>>()
            .join(" ")
            .chars()
            .take(160)
            .collect()
    }
}

/// The simple name in a qualified or binary name.
pub(crate) fn last_part(dotted: &str) -> &str {
    dotted.rsplit(['.', '$']).next().unwrap_or(dotted).trim()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_and_literals_mention_nothing() {
        let file = SourceFile::parse(r#"class A { B b = f("c"); /* d */ }"#).unwrap();

        let mentioned = ["B", "f", "c", "d"].map(|name| file.root().mentions(name));

        assert_eq!(mentioned, [true, true, false, false]);
    }

    #[test]
    fn a_word_in_an_annotation_is_no_modifier() {
        let file = SourceFile::parse(r#"@A(name = "static") final class B {}"#).unwrap();
        let class = file.root().first().unwrap();

        assert!(class.has_modifier("final") && !class.has_modifier("name"));
    }

    #[test]
    fn parsing_in_place_keeps_the_offsets_of_escaped_names() {
        let source = "\u{feff}class Caf\\u00e9 {\r\n char c = '\\\\'; String s = \"\\\\u\"; }";

        let file = SourceFile::parse_in_place(source).unwrap();

        let name = file.root().first().unwrap().field("name").unwrap();
        assert!(!file.root().has_error());
        assert_eq!(&source[name.range()], "Caf\\u00e9");
    }
}
