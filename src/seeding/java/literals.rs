//! Reads the values of Java's literals.

use super::number::Number;
use crate::catalog::Constants;
use crate::source::tokens::{TokenKind, tokens};
use crate::testcase::Literal;

/// What a string, a text block or a character literal stands for.
pub(crate) fn text(token: &str) -> Vec<u16> {
    let Some(block) = token.strip_prefix("\"\"\"") else {
        let (quote, rest) = token.split_at_checked(1).unwrap_or_default();
        return unescape(rest.strip_suffix(quote).unwrap_or(rest));
    };
    let block = block.strip_suffix("\"\"\"").unwrap_or(block);
    let lines: Vec<_> = block.split('\n').skip(1).collect();
    let indent = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let counted = lines
        .iter()
        .filter(|it| !it.trim().is_empty())
        .chain(lines.last());
    let margin = counted.map(|it| indent(it)).min().unwrap_or(0);
    let stripped = lines
        .iter()
        .map(|it| it[margin.min(indent(it))..].trim_end());
    unescape(&stripped.collect::<Vec<_>>().join("\n"))
}

fn unescape(content: &str) -> Vec<u16> {
    let mut units = Vec::new();
    let mut rest = content;
    while let Some((before, after)) = rest.split_once('\\') {
        units.extend(before.encode_utf16());
        let digits = |text: &str, radix: u32, most: usize| {
            let count = text
                .chars()
                .take(most)
                .take_while(|it| it.is_digit(radix))
                .count();
            (u16::from_str_radix(&text[..count], radix).ok(), count)
        };
        let (unit, length) = match after.chars().next() {
            Some('u') => {
                let hex = after.trim_start_matches('u');
                let (unit, count) = digits(hex, 16, 4);
                (unit, after.len() - hex.len() + count)
            }
            Some('0'..='3') => digits(after, 8, 3),
            Some('4'..='7') => digits(after, 8, 2),
            Some('\n') => (None, 1),
            Some(letter) if letter.is_ascii() => {
                let named = "btnfrs".find(letter).map(|at| b"\x08\t\n\x0c\r "[at]);
                (Some(named.unwrap_or(letter as u8).into()), 1)
            }
            _ => (None, 0),
        };
        units.extend(unit);
        rest = &after[length..];
    }
    units.extend(rest.encode_utf16());
    units
}

/// Adds the literals of a source, however broken it is.
pub(crate) fn harvest(source: &str, into: &mut Constants) {
    let mut previous = "";
    for token in tokens(source) {
        match token.kind {
            TokenKind::Quoted { .. } => into.add_text(&text(token.text)),
            TokenKind::Number => {
                let sign = if previous == "-" { "-" } else { "+" };
                match Number::parse(token.text).and_then(|it| it.unary(sign)) {
                    Some(Number(_, Literal::Integer(value))) => into.add_integer(value),
                    Some(Number(_, Literal::Float(value))) => into.add_float(value),
                    _ => {}
                }
            }
            _ => {}
        }
        previous = token.text;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testcase::units;

    #[test]
    fn escapes_and_text_blocks_give_their_characters() {
        assert_eq!(text(r#""\t\"\\\0\477\u00e9""#), units("\t\"\\\0'7é"));
        assert_eq!(
            text("\"\"\"\n    a \n      b\\\n    c\n    \"\"\""),
            units("a\n  bc\n")
        );
    }

    #[test]
    fn a_broken_source_still_gives_its_literals() {
        let mut found = Constants::default();

        harvest(
            "f(-7, 2.5 )) } \"DE89\" // \"no\"\n g(\"cut sho",
            &mut found,
        );

        assert_eq!((found.integers, found.floats), (vec![-7], vec![2.5]));
        assert_eq!(found.texts, ["DE89", "cut sho"].map(|it| units(it).into()));
    }
}
