//! Prepares Java for tree-sitter, which knows neither Unicode escapes nor how to finish a text that
//! stops short, as a model's reply may.

use super::tokens::{TokenKind, tokens};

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

/// Hides Unicode escapes from the parser without moving any offset. An escaped name becomes one word.
pub(super) fn with_escapes_masked(source: &str) -> String {
    source.replace(r"\\", "__").replace(r"\u", "_u")
}

/// Two ways to finish a source that stops short: close its brackets where it stopped, or after its
/// last whole statement.
pub(super) fn completions(source: &str) -> Vec<String> {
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
    use crate::source::tokens::words;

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
            completions("void t() { a(); b(c(\"x"),
            ["void t() { a(); b(c(\"x\"));};", "void t() { a();;};"]
        );
        assert!(completions("void t() { a(); }").is_empty());
    }
}
