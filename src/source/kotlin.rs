//! Finds the functions in Kotlin source, from its tokens.

use super::tokens::{Token, TokenKind, tokens};

/// The name of the function that has code between two offsets, and where its heading ends.
pub(crate) fn function_around(source: &str, start: usize, end: usize) -> Option<(&str, usize)> {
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
