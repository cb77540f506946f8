//! Puts a test's literals into words, for names that its last call alone does not tell apart.

use super::Condition;
use crate::catalog::LiteralKind;
use crate::java::types::Primitive;
use crate::render::words::{capitalised, words};
use crate::search::Problem;
use crate::suite::{Scenario, name_of_plain_text};
use crate::testcase::{Literal, Statement};

const MAX_LITERALS: usize = 4;
const MAX_WORD: usize = 10;
const MAX_CONDITION: usize = 44;
const EMPTY_TEXT: &str = "emptyText";

const SIGNS: [(char, &str); 36] = [
    ('\0', "nul"),
    ('\t', "tab"),
    ('\n', "newline"),
    ('\r', "return"),
    (' ', "space"),
    ('!', "bang"),
    ('"', "quote"),
    ('#', "hash"),
    ('$', "dollar"),
    ('%', "percent"),
    ('&', "ampersand"),
    ('\'', "apostrophe"),
    ('(', "paren"),
    (')', "closeParen"),
    ('*', "star"),
    ('+', "plus"),
    (',', "comma"),
    ('-', "minus"),
    ('.', "dot"),
    ('/', "slash"),
    (':', "colon"),
    (';', "semicolon"),
    ('<', "less"),
    ('=', "equals"),
    ('>', "greater"),
    ('?', "question"),
    ('@', "at"),
    ('[', "bracket"),
    ('\\', "backslash"),
    (']', "closeBracket"),
    ('^', "caret"),
    ('_', "underscore"),
    ('{', "brace"),
    ('|', "bar"),
    ('}', "closeBrace"),
    ('~', "tilde"),
];

/// Conditions such as `withSlashStar` and `withMinus7`, the most distinctive first.
pub(super) fn conditions(scenario: &Scenario, problem: &Problem) -> Vec<Condition> {
    let in_words = |statement: &Statement| match (
        problem.catalog[statement.ty(&problem.catalog)].literal?,
        statement.literal()?,
    ) {
        (LiteralKind::Primitive(Primitive::Boolean), _) | (_, Literal::Null) => None,
        (LiteralKind::Primitive(Primitive::Char), Literal::Integer(unit)) => {
            Some((1, tokens(&[*unit as u16])))
        }
        (LiteralKind::Bytes, Literal::Text(bytes)) if bytes.len() > 16 => {
            Some((2, vec![format!("{}Bytes", bytes.len())]))
        }
        (_, Literal::Text(text)) => Some((usize::from(text.len() < 2), tokens(text))),
        (_, Literal::Integer(value)) => Some((2, vec![number(&value.to_string())])),
        (_, Literal::Float(value)) => Some((2, vec![number(&format!("{value:?}"))])),
    };
    let (test, catalog) = (&scenario.test, &problem.catalog);
    // Documents and the names of files have conditions of their own, and a plain text needs none.
    let body = (0..scenario.focus)
        .rev()
        .filter(|&at| test.slot_in_file(at, catalog) != Some(0))
        .filter(|&at| name_of_plain_text(test, catalog, at).is_none());
    let mut literals: Vec<_> = body
        .map(|at| &test.statements[at])
        .filter(|it| it.document(catalog).is_none())
        .filter_map(in_words)
        .collect();
    literals.sort_by_key(|it| it.0);
    let literals: Vec<_> = literals
        .into_iter()
        .map(|it| it.1)
        .take(MAX_LITERALS)
        .collect();
    let join = |tokens: &[String]| tokens.iter().map(|it| capitalised(it)).collect::<String>();
    let starts = [3, 5, 8].into_iter().flat_map(|count| {
        literals
            .iter()
            .map(move |it| join(&it[..count.min(it.len())]))
    });
    let ends = literals
        .iter()
        .filter(|it| it.len() > 3)
        .map(|it| format!("Final{}", join(&it[it.len() - 3..])));
    let pairs = literals
        .iter()
        .skip(1)
        .map(|it| format!("{}And{}", join(&literals[0]), join(it)));
    let all = starts
        .chain(ends)
        .chain(pairs)
        .filter(|it| it.len() <= MAX_CONDITION);
    let condition = |words: String| match words == capitalised(EMPTY_TEXT) {
        true => Condition::EmptyText,
        false => Condition::Literals(words),
    };
    all.map(condition).collect()
}

pub(super) fn number(digits: &str) -> String {
    let digits = match digits.contains('.') && !digits.contains('e') {
        true => digits.trim_end_matches('0').trim_end_matches('.'),
        false => digits,
    };
    digits.replace('-', "Minus").replace('.', "Point")
}

/// Words and the names of signs. A sign that repeats is named once.
pub(super) fn tokens(text: &[u16]) -> Vec<String> {
    let letters: Vec<char> = String::from_utf16_lossy(text).chars().collect();
    let runs = letters.chunk_by(|left, right| {
        left == right || (left.is_ascii_alphanumeric() && right.is_ascii_alphanumeric())
    });
    let name = |run: &[char]| {
        if run[0].is_ascii_alphanumeric() {
            return words(&run.iter().take(MAX_WORD).collect::<String>()).concat();
        }
        let sign = SIGNS.iter().find(|it| it.0 == run[0]).map(|it| it.1);
        let sign = sign.unwrap_or(if run[0].is_ascii() {
            "control"
        } else {
            "unicode"
        });
        if run.len() > 1 {
            format!(
                "{}{}",
                if run.len() == 2 { "double" } else { "many" },
                capitalised(sign)
            )
        } else {
            sign.into()
        }
    };
    let tokens: Vec<_> = runs.map(name).collect();
    if tokens.is_empty() {
        vec![EMPTY_TEXT.into()]
    } else {
        tokens
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testcase::units;

    #[test]
    fn any_text_becomes_words_that_an_identifier_can_hold() {
        assert_eq!(
            tokens(&units("//a1é\u{1}")),
            ["doubleSlash", "a1", "unicode", "control"]
        );
        assert_eq!(number("-2.5e-7"), "Minus2Point5eMinus7");
    }
}
