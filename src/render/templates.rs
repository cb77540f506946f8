//! Turns source that was written by hand into nodes of the tree: presets, and a suite's helpers.

use std::sync::LazyLock;

use regex::Regex;

use super::tree::{Expr, Fragment, Member, Name, Symbol};
use crate::java::source::ClassName;
use crate::java::template::{Piece, Template};
use crate::source::tokens::tokens;

/// The qualified name of a class or a function of the JDK, of Kotlin or of JUnit, in braces.
static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\{(?:javax?|com|kotlin|org)(?:\.\w+)+\}").expect("a valid pattern")
});

/// `fill` gives the fragment for each piece that stands for an argument, a type or the temporary
/// folder. It is also given the pieces that follow.
pub(super) fn expression(pieces: &[Piece], fill: impl Fn(&Piece, &[Piece]) -> Fragment) -> Expr {
    let fragment = |(at, piece): (usize, &Piece)| match piece {
        Piece::Text(source) => Fragment::Source(source.clone()),
        Piece::Class(class) => Fragment::Operand(Expr::Type(class.into())),
        _ => fill(piece, &pieces[at + 1..]),
    };
    Expr::Template(pieces.iter().enumerate().map(fragment).collect())
}

/// A template that takes no arguments. One that is a literal equals the same literal from elsewhere.
pub(super) fn constant(template: &Template) -> Expr {
    match &template.pieces[..] {
        [Piece::Text(token)] if tokens(token).count() == 1 => Expr::literal(token),
        pieces => expression(pieces, |_, _| Fragment::Values(Vec::new())),
    }
}

/// A member in whose source `{java.util.List}` stands for a class or a top-level function to import.
pub(super) fn member(source: &str) -> Member {
    let mut fragments = Vec::new();
    let mut start = 0;
    for placeholder in PLACEHOLDER.find_iter(source) {
        let name = ClassName::top_level(placeholder.as_str().trim_matches(['{', '}']));
        let symbol = match name.simple_name().starts_with(char::is_uppercase) {
            true => Symbol::Class(name),
            false => Symbol::TopLevel(name.package().into(), name.simple_name().into()),
        };
        fragments.push(Fragment::Source(source[start..placeholder.start()].into()));
        fragments.push(Fragment::Operand(Expr::Field(None, Name::Symbol(symbol))));
        start = placeholder.end();
    }
    fragments.push(Fragment::Source(source[start..].trim_end().into()));
    Member::Template(fragments)
}
