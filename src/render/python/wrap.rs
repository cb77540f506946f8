//! Breaks long lines so that `ruff format` leaves them alone. A comma after the last item of a
//! bracket keeps it open at any width.

use std::ops::Range;

const INDENT: &str = "    ";

/// Each character outside strings, with its offset and the number of brackets around it.
fn signs(code: &str) -> Vec<(usize, char, usize)> {
    let (mut found, mut depth, mut letters) = (Vec::new(), 0, code.char_indices());
    while let Some((at, letter)) = letters.next() {
        match letter {
            '"' | '\'' => {
                while let Some((_, inner)) = letters.next().filter(|it| it.1 != letter) {
                    if inner == '\\' {
                        letters.next();
                    }
                }
                continue;
            }
            ')' | ']' | '}' => depth -= 1,
            _ => {}
        }
        found.push((at, letter, depth));
        depth += usize::from("([{".contains(letter));
    }
    found
}

/// Whether an expression has an operator outside its brackets, and so may need parentheses.
pub(super) fn has_operator(code: &str) -> bool {
    signs(code)
        .iter()
        .any(|&(_, letter, depth)| depth == 0 && letter == ' ')
}

/// The items between some brackets, as the commas there separate them.
pub(super) fn items(inside: &str) -> Vec<&str> {
    let (mut items, mut start, mut is_in_lambda) = (Vec::new(), 0, false);
    for (at, letter, _) in signs(inside).into_iter().filter(|it| it.2 == 0) {
        is_in_lambda = (is_in_lambda && letter != ':') || inside[at..].starts_with("lambda ");
        if letter == ',' && !is_in_lambda {
            items.push(inside[start..at].trim());
            start = at + 1;
        }
    }
    items.extend(Some(inside[start..].trim()).filter(|it| !it.is_empty()));
    items
}

/// The inside of the brackets that some code ends with, unless they are a subscript or a grouping.
fn last_brackets(code: &str) -> Option<Range<usize>> {
    let code = code
        .trim_end_matches(" as raised:")
        .trim_end_matches([',', ':']);
    let outer: Vec<_> = signs(code).into_iter().filter(|it| it.2 == 0).collect();
    let [.., (open, kind, _), (close, ')' | ']' | '}', _)] = outer[..] else {
        return None;
    };
    let follows_value =
        code[..open].ends_with(|it: char| it.is_alphanumeric() || "_)]".contains(it));
    let is_grouping = kind == '('
        && !follows_value
        && items(&code[open + 1..close]).len() == 1
        && !code.ends_with(",)");
    let is_unfit = close + 1 < code.len()
        || close == open + 1
        || is_grouping
        || (kind == '[' && follows_value);
    (!is_unfit).then_some(open + 1..close)
}

/// One statement, or one item with its comma, as lines.
pub(super) fn wrapped(code: &str, indent: &str, width: usize) -> Vec<String> {
    let fits = |code: &str| indent.len() + code.chars().count() <= width;
    if fits(code) {
        return vec![format!("{indent}{code}")];
    }
    let deeper = format!("{indent}{INDENT}");
    if let Some((start, literal)) = code
        .split_once(" = ")
        .filter(|it| is_string(it.1) && !it.0.contains(['(', '[']))
    {
        let pieces = pieces(literal, width.saturating_sub(deeper.len()));
        // Parentheses stay only where they make a text fit.
        if matches!(&pieces[..], [only] if deeper.len() + only.len() > width) {
            return vec![format!("{indent}{code}")];
        }
        let pieces = pieces.into_iter().map(|it| format!("{deeper}{it}"));
        return [format!("{indent}{start} = (")]
            .into_iter()
            .chain(pieces)
            .chain([format!("{indent})")])
            .collect();
    }
    let Some(inside) = last_brackets(code) else {
        return vec![format!("{indent}{code}")];
    };
    let (start, end) = (&code[..inside.start], &code[inside.end..]);
    let lines = match items(&code[inside])[..] {
        [only]
            if is_string(only)
                && start.ends_with('(')
                && start.len() > 1
                && !start.ends_with(" (") =>
        {
            let mut pieces = pieces(only, width.saturating_sub(deeper.len() + 1));
            pieces.last_mut().into_iter().for_each(|it| it.push(','));
            Vec::from_iter(pieces.into_iter().map(|it| format!("{deeper}{it}")))
        }
        ref all => all
            .iter()
            .flat_map(|item| wrapped(&format!("{item},"), &deeper, width))
            .collect(),
    };
    [format!("{indent}{start}")]
        .into_iter()
        .chain(lines)
        .chain([format!("{indent}{end}")])
        .collect()
}

/// Whether `wrapped` gives lines that ruff would not lay out otherwise.
pub(super) fn can_wrap(code: &str, indent: usize, width: usize) -> bool {
    let head = last_brackets(code).map_or(code, |inside| &code[..inside.start]);
    indent + head.chars().count() <= width
}

fn is_string(code: &str) -> bool {
    code.starts_with(['"', '\'']) && signs(code).is_empty()
}

/// A string's literal as several, which end after a line or a word where they can.
fn pieces(literal: &str, width: usize) -> Vec<String> {
    let (quote, mut rest) = (&literal[..1], &literal[1..literal.len() - 1]);
    let mut pieces = Vec::new();
    // A piece without the quotes that decided the whole would be spelt with the other kind.
    let room = if rest.contains('"') {
        usize::MAX
    } else {
        width.saturating_sub(2).max(20)
    };
    while rest.len() > room {
        let mut ends = Vec::new();
        while let Some(next) = ends
            .last()
            .or(Some(&0))
            .map(|&at| at + letter_length(&rest[at..]))
            .filter(|&it| it <= room)
        {
            ends.push(next);
        }
        let after = |mark: &str| {
            ends.iter()
                .rev()
                .find(|&&end| rest[..end].ends_with(mark) && end > room / 3)
        };
        let end = *after("\\n")
            .or(after(" "))
            .or(ends.last())
            .unwrap_or(&rest.len());
        pieces.push(format!("{quote}{}{quote}", &rest[..end]));
        rest = &rest[end..];
    }
    pieces.push(format!("{quote}{rest}{quote}"));
    pieces
}

fn letter_length(literal: &str) -> usize {
    match literal.as_bytes() {
        [b'\\', b'x', ..] => 4,
        [b'\\', b'u', ..] => 6,
        [b'\\', b'U', ..] => 10,
        [b'\\', ..] => 2,
        _ => 1,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_brackets_open_and_those_in_strings_do_not_count() {
        let lines = wrapped(
            r#"x = f(1).g("a, (b", lambda a, b: [10, 20, 30, 40, 50])"#,
            "",
            30,
        );
        let expected = "x = f(1).g(\n    \"a, (b\",\n    lambda a, b: [\n        10,\n        20,\n        30,\n        40,\n        50,\n    ],\n)";
        assert_eq!(lines.join("\n"), expected);
    }

    #[test]
    fn a_long_text_is_never_cut_inside_an_escape() {
        let lines = wrapped(&format!("x = \"{}\"", "\\u20ac".repeat(7)), "", 26);
        assert_eq!(
            lines[1..3],
            [
                format!("    \"{}\"", "\\u20ac".repeat(3)),
                format!("    \"{}\"", "\\u20ac".repeat(3))
            ]
        );
    }
}
