//! Splits Java, Kotlin or a fragment of either into tokens.
//!
//! The checksum in a suite's header is computed over these tokens, so a change in where a comment
//! or a literal ends makes released suites look edited.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TokenKind {
    Comment,
    /// A string, a text block or a character. It may lack its closing quote.
    Quoted {
        is_closed: bool,
    },
    Number,
    Word,
    Symbol,
}

#[derive(Clone, Debug)]
pub(crate) struct Token<'s> {
    pub kind: TokenKind,
    pub text: &'s str,
    pub range: Range<usize>,
}

pub(crate) fn tokens(source: &str) -> impl Iterator<Item = Token<'_>> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let rest = source[end..].trim_start();
        let start = source.len() - rest.len();
        let (kind, length) = next(rest)?;
        end = start + length;
        Some(Token {
            kind,
            text: &rest[..length],
            range: start..end,
        })
    })
}

/// The names and keywords of a source.
pub(crate) fn words(source: &str) -> impl Iterator<Item = &str> {
    let words = tokens(source).filter(|it| it.kind == TokenKind::Word);
    words.map(|it| it.text)
}

/// The kind and the length of the token that a text starts with.
fn next(rest: &str) -> Option<(TokenKind, usize)> {
    let first = rest.chars().next()?;
    let is_part = |it: char| it.is_alphanumeric() || it == '_' || it == '$';
    let is_fraction = first == '.' && rest[1..].starts_with(|it: char| it.is_ascii_digit());
    Some(if rest.starts_with("//") {
        (
            TokenKind::Comment,
            rest.find(['\n', '\r']).unwrap_or(rest.len()),
        )
    } else if let Some(inner) = rest.strip_prefix("/*") {
        (
            TokenKind::Comment,
            inner.find("*/").map_or(rest.len(), |at| at + 4),
        )
    } else if rest.starts_with("\"\"\"") {
        quoted(rest, "\"\"\"")
    } else if first == '"' || first == '\'' {
        quoted(rest, &rest[..1])
    } else if first.is_ascii_digit() || is_fraction {
        (TokenKind::Number, number_length(rest))
    } else if is_part(first) {
        (
            TokenKind::Word,
            rest.find(|it| !is_part(it)).unwrap_or(rest.len()),
        )
    } else {
        (TokenKind::Symbol, first.len_utf8())
    })
}

fn quoted(rest: &str, quote: &str) -> (TokenKind, usize) {
    let mut letters = rest.char_indices().skip(quote.len());
    while let Some((at, letter)) = letters.next() {
        if rest[at..].starts_with(quote) {
            return (TokenKind::Quoted { is_closed: true }, at + quote.len());
        } else if letter == '\n' && quote.len() == 1 {
            return (TokenKind::Quoted { is_closed: false }, at);
        } else if letter == '\\' {
            letters.next();
        }
    }
    (TokenKind::Quoted { is_closed: false }, rest.len())
}

fn number_length(rest: &str) -> usize {
    let bytes = rest.as_bytes();
    let is_hex = bytes.get(1).is_some_and(|it| it | 0x20 == b'x');
    let exponent = if is_hex { b'p' } else { b'e' };
    let belongs = |&at: &usize| match bytes[at] {
        b'+' | b'-' => bytes[at - 1] | 0x20 == exponent,
        other => other.is_ascii_alphanumeric() || other == b'.' || other == b'_',
    };
    1 + (1..bytes.len()).take_while(belongs).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_in_comments_and_literals_are_not_names() {
        let found: Vec<_> = words("a /* b */ \"c\\\" d\" 'e' 1e-5f // f\ngröße").collect();

        assert_eq!(found, ["a", "größe"]);
    }
}
