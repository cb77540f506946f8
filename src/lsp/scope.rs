//! Finds the method around a line of a source, which need not compile.

use crate::source::syntax::SourceFile;
use crate::source::tokens::{TokenKind, tokens};
use crate::source::{Language, kotlin, python};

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
        Language::Python => {
            let mut functions = python::Module::parse(source).functions().into_iter();
            let found = functions.find(|it| it.lines.contains(&(row + 1)));
            let is_code = !line.trim_start().starts_with('#');
            found.map(|it| {
                (
                    it.name,
                    if is_code {
                        source[..it.body.start].trim_end().len()
                    } else {
                        start
                    },
                )
            })
        }
        Language::Kotlin => kotlin::function_around(source, start, start + line.len()),
    }?;
    Some(Scope {
        method: method.into(),
        is_statement: has_code && name_at < start,
    })
}

/// The method's name, and where its heading ends.
fn in_java(source: &str, row: usize) -> Option<(&str, usize)> {
    let file = SourceFile::parse_in_place(source)?;
    let method = file.root().descendants().find(|node| {
        (node.kind() == "method_declaration" || node.kind().ends_with("constructor_declaration"))
            && node.lines().contains(&(row + 1))
    })?;
    let name = source.get(method.field("name")?.range())?;
    Some((name, method.field("body")?.range().start))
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
