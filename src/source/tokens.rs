//! Splits Java source into tokens. Unlike a parser, this makes sense of any text.

use std::ops::Range;

pub(crate) use TokenKind as Kind;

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
        (TokenKind::Number, number(rest))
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

fn number(rest: &str) -> usize {
    let bytes = rest.as_bytes();
    let is_hex = bytes.get(1).is_some_and(|it| it | 0x20 == b'x');
    let exponent = if is_hex { b'p' } else { b'e' };
    let belongs = |&at: &usize| match bytes[at] {
        b'+' | b'-' => bytes[at - 1] | 0x20 == exponent,
        other => other.is_ascii_alphanumeric() || other == b'.' || other == b'_',
    };
    1 + (1..bytes.len()).take_while(belongs).count()
}

/// Replaces Unicode escapes as javac does before it reads anything (JLS 3.3). Inside a literal,
/// only those that could end it are replaced.
pub(crate) fn unescaped(source: &str) -> String {
    let source = source.replace("\r\n", "\n").replace(['\r', '\0'], "\n");
    if !source.contains("\\u") {
        return source;
    }
    let source = translate(&source, |unit| {
        b"\"'\\\n\r*/".iter().any(|&it| unit == u16::from(it))
    });
    let (mut plain, mut end) = (String::new(), 0);
    for literal in tokens(&source).filter(|it| matches!(it.kind, TokenKind::Quoted { .. })) {
        plain += &translate(&source[end..literal.range.start], |unit| unit != 0);
        plain += literal.text;
        end = literal.range.end;
    }
    plain + &translate(&source[end..], |unit| unit != 0)
}

fn translate(source: &str, is_wanted: impl Fn(u16) -> bool) -> String {
    let mut units = Vec::new();
    let mut rest = source;
    while let Some((before, after)) = rest.split_once('\\') {
        units.extend(before.encode_utf16());
        let digits = after.trim_start_matches('u');
        let unit = digits.get(..4).filter(|_| digits.len() < after.len());
        match unit.and_then(|it| u16::from_str_radix(it, 16).ok()) {
            Some(unit) if is_wanted(unit) => {
                units.push(unit);
                rest = &digits[4..];
            }
            _ => {
                // A backslash that is itself escaped starts nothing.
                let doubled = usize::from(after.starts_with('\\'));
                units.extend(std::iter::repeat_n(u16::from(b'\\'), 1 + doubled));
                rest = &after[doubled..];
            }
        }
    }
    units.extend(rest.encode_utf16());
    String::from_utf16_lossy(&units)
}

/// Ways to finish a source that stops short: where it stopped, or after its last whole statement.
pub(crate) fn endings(source: &str) -> Vec<String> {
    let mut open = Vec::new();
    let (mut whole, mut last) = ((0, Vec::new()), None);
    for token in tokens(source).filter(|it| it.kind != TokenKind::Comment) {
        match token.text {
            "(" => open.push(")"),
            "[" => open.push("]"),
            "{" => open.push("}"),
            ")" | "]" | "}" => drop(open.pop()),
            _ => {}
        }
        if matches!(token.text, ";" | "}") && open.len() < super::MAX_NESTING {
            whole = (token.range.end, open.clone());
        }
        last = Some(token);
    }
    let Some(last) = last.filter(|it| !open.is_empty() || it.range.end > whole.0) else {
        return Vec::new();
    };
    let quote = match last.kind {
        TokenKind::Quoted { is_closed: false } => &last.text[..1],
        _ => "",
    };
    let closed = |start: &str, open: &[&str]| {
        let closers = open
            .iter()
            .rev()
            .map(|&it| if it == "}" { ";}" } else { it });
        format!("{start}{};", closers.collect::<String>())
    };
    vec![
        closed(&format!("{}{quote}", &source[..last.range.end]), &open),
        closed(&source[..whole.0], &whole.1),
    ]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_in_comments_and_literals_are_not_names() {
        let found: Vec<_> = words("a /* b */ \"c\\\" d\" 'e' 1e-5f // f\ngröße").collect();

        assert_eq!(found, ["a", "größe"]);
    }

    #[test]
    fn an_escape_cannot_hide_code_in_a_comment_or_a_literal() {
        let source =
            unescaped(r#"// \u000a one("\u0022 + two() + \u0022", "\\u0022\u00e9", thr\u0065e)"#);

        assert_eq!(words(&source).collect::<Vec<_>>(), ["one", "two", "three"]);
        assert!(source.contains(r#""\\u0022\u00e9""#));
    }

    #[test]
    fn a_truncated_source_is_closed_where_it_stopped_or_cut_back() {
        assert_eq!(
            endings("void t() { a(); b(c(\"x"),
            ["void t() { a(); b(c(\"x\"));};", "void t() { a();;};"]
        );
        assert!(endings("void t() { a(); }").is_empty());
    }
}
