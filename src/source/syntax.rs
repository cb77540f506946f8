//! A parsed file, and the few ways in which the reader looks at its nodes.

use tree_sitter::{Parser, Tree};

use super::tokens::{endings, unescaped};

pub(crate) use SourceFile as Unit;

pub(crate) struct SourceFile {
    pub text: String,
    tree: Tree,
}

/// A node together with its text.
#[derive(Clone, Copy)]
pub(crate) struct Node<'s> {
    inner: tree_sitter::Node<'s>,
    unit: &'s SourceFile,
}

impl SourceFile {
    /// Parses any text. One that stops short is finished first, if that makes it sound.
    pub fn parse(source: &str) -> Option<Self> {
        let mut parser = Parser::new();
        parser
            .set_language(&tree_sitter_java::LANGUAGE.into())
            .ok()?;
        let mut parse = |text: String| {
            let tree = parser.parse(&text, None)?;
            Some(Self { text, tree })
        };
        let plain = parse(unescaped(source))?;
        if !plain.root().has_error() {
            return Some(plain);
        }
        let mut mended: Vec<_> = endings(&plain.text).into_iter().filter_map(parse).collect();
        let sound = mended.iter().position(|it| !it.root().has_error());
        Some(
            sound
                .map(|at| mended.swap_remove(at))
                .or(mended.pop())
                .unwrap_or(plain),
        )
    }

    pub fn root(&self) -> Node<'_> {
        Node {
            inner: self.tree.root_node(),
            unit: self,
        }
    }
}

impl<'s> Node<'s> {
    fn with(self, inner: tree_sitter::Node<'s>) -> Self {
        Self { inner, ..self }
    }

    /// Tells it from the other nodes of all units.
    pub fn id(self) -> usize {
        self.inner.id()
    }

    pub fn kind(self) -> &'s str {
        self.inner.kind()
    }

    pub fn text(self) -> &'s str {
        self.unit
            .text
            .get(self.inner.byte_range())
            .unwrap_or_default()
    }

    /// The first and the last, counted from 1.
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

    /// Without punctuation and comments.
    pub fn children(self) -> Vec<Self> {
        let mut cursor = self.inner.walk();
        let all = self
            .inner
            .named_children(&mut cursor)
            .map(|it| self.with(it));
        all.filter(|it| !it.kind().ends_with("comment")).collect()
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

    /// The comment just before it.
    pub fn comment(self) -> Option<Self> {
        let before = self.inner.prev_sibling().map(|it| self.with(it));
        before.filter(|it| it.kind().ends_with("comment"))
    }

    pub fn has_modifier(self, word: &str) -> bool {
        let modifiers = self.child("modifiers");
        modifiers.is_some_and(|it| super::tokens::words(it.text()).any(|it| it == word))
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
            .find_map(|it| match it.field("key") {
                Some(own) => it.field("value").filter(|_| own.text() == key),
                None => Some(it).filter(|_| key == "value"),
            })
    }

    /// Its text, as if it had started in the first column.
    pub fn unindented(self) -> String {
        let margin = self.inner.start_position().column;
        let trim = |line: &'s str| {
            &line[margin.min(line.len() - line.trim_start_matches([' ', '\t']).len())..]
        };
        self.text().lines().map(trim).collect::<Vec<_>>().join("\n")
    }

    /// The start of its text, on one line.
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

pub(crate) fn last_part(dotted: &str) -> &str {
    dotted.rsplit(['.', '$']).next().unwrap_or(dotted).trim()
}
