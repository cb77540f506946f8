//! Finds the method around a line of a source, which need not compile.

use crate::source::Language;
use crate::source::tokens::{Token, TokenKind, tokens};

#[derive(Debug, PartialEq, Eq)]
pub(super) struct Scope {
    pub method: String,
    /// The line is one of code in the method's body.
    pub is_statement: bool,
}

/// Rows are counted from 0. A method of a local class is part of the one that declares that class.
pub(super) fn at(source: &str, row: usize, language: Language) -> Option<Scope> {
    let start: usize = source.split_inclusive('\n').take(row).map(str::len).sum();
    let line = source[start..].lines().next().unwrap_or_default();
    let has_code =
        tokens(line).any(|it| !matches!(it.kind, TokenKind::Comment | TokenKind::Symbol));
    let (method, name_at) = match language {
        Language::Java => in_java(source, row),
        Language::Kotlin => in_kotlin(source, start, start + line.len()),
    }?;
    Some(Scope {
        method: method.into(),
        is_statement: has_code && name_at < start,
    })
}

/// The method's name, and where its heading ends.
fn in_java(source: &str, row: usize) -> Option<(&str, usize)> {
    let mut parser = tree_sitter::Parser::new();
    parser
        .set_language(&tree_sitter_java::LANGUAGE.into())
        .ok()?;
    let tree = parser.parse(source, None)?;
    let mut open = vec![tree.root_node()];
    while let Some(node) = open.pop() {
        if node.kind() == "method_declaration" || node.kind().ends_with("constructor_declaration") {
            let (name, body) = (
                node.child_by_field_name("name")?,
                node.child_by_field_name("body")?,
            );
            return Some((source.get(name.byte_range())?, body.start_byte()));
        }
        let mut cursor = node.walk();
        let children = node.children(&mut cursor);
        open.extend(
            children.filter(|it| (it.start_position().row..=it.end_position().row).contains(&row)),
        );
    }
    None
}

fn in_kotlin(source: &str, start: usize, end: usize) -> Option<(&str, usize)> {
    let all: Vec<_> = tokens(source)
        .filter(|it| it.kind != TokenKind::Comment)
        .collect();
    let starts = (0..all.len()).filter(|&at| all[at].text == "fun" && all[at].range.start <= end);
    let mut functions = starts.filter_map(|at| function(source, &all[at..]));
    functions.find(|it| it.2 > start).map(|it| (it.0, it.1))
}

/// The name of the function that some tokens start with, the end of its heading, and its own end.
fn function<'s>(source: &str, own: &[Token<'s>]) -> Option<(&'s str, usize, usize)> {
    let open = own.iter().position(|it| matches!(it.text, "(" | "{"))?;
    let name = own
        .get(open.checked_sub(1)?)
        .filter(|it| open > 1 && it.kind == TokenKind::Word && own[open].text == "(")?;
    let (mut depth, mut body) = (0_usize, None);
    for pair in own[open - 1..].windows(2) {
        let (last, token) = (&pair[0], &pair[1]);
        let is_new_line = source[last.range.end..token.range.start].contains('\n');
        // An expression goes on where an operator ends a line or starts the next.
        let is_whole = last.kind != TokenKind::Symbol
            || matches!(last.text, ")" | "}" | "]" | ">" | "?" | "!");
        let starts_anew =
            (token.kind == TokenKind::Word && token.text != "else") || token.text == "@";
        if depth == 0 && (token.text == "}" || (is_new_line && is_whole && starts_anew)) {
            return Some((name.text, body?, last.range.end));
        }
        if depth == 0 && matches!(token.text, "{" | "=") {
            body.get_or_insert(token.range.start);
        }
        depth += usize::from(matches!(token.text, "(" | "{"));
        depth = depth.saturating_sub(matches!(token.text, ")" | "}").into());
    }
    Some((name.text, body?, own.last()?.range.end))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each line ends in a comment with its method, and a `!` if it is a statement.
    fn check(source: &str, language: Language) {
        for (row, line) in source.lines().enumerate() {
            let found = at(source, row, language);
            let found = found.map(|it| it.method + if it.is_statement { "!" } else { "" });

            assert_eq!(
                found.as_deref(),
                line.split_once("// ").map(|it| it.1),
                "{line}"
            );
        }
        assert_eq!(at(source, 99, language), None);
    }

    #[test]
    fn a_java_line_belongs_to_the_outermost_method_around_it() {
        let source = "class A {
            String s = \"é f() {\";
            A() { // A
                new B() { void local() { // A!
                    g(); } }; // A!
            } // A
            class C {
                @Deprecated // über
                int über(int a, // über
                         int b) { // über
                    return a; // über!
                } // über
                abstract void none();
            }
        }";
        check(source, Language::Java);
    }

    #[test]
    fn a_kotlin_function_ends_with_its_block_or_its_expression() {
        let source = "fun <T> List<T>.second(): T = // second
                drop(1) // second!
                    .first() // second!

            class A {
                fun f(a: Int) { // f
                    fun local() = 1 // f!
                } // f
                val b = 2
                fun g() = 3 // g
            }";
        check(source, Language::Kotlin);
    }
}
