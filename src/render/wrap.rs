//! Breaks a long line of source where a formatter would.

use crate::source::Language;

const WIDTH: usize = 100;
const CONTINUATION: usize = 8;

pub(super) fn wrap(line: &str, language: Language) -> Vec<String> {
    let indent = " ".repeat(line.len() - line.trim_start().len() + CONTINUATION);
    let mut lines = Vec::new();
    let mut rest = line.to_owned();
    while rest.len() > WIDTH {
        let breaks: Vec<_> = breaks(&rest, language)
            .into_iter()
            .filter(|&(at, _)| at > indent.len() + 4)
            .collect();
        // The outermost break that fits, and of those the last. Failing that, the first of all.
        let fitting = breaks
            .iter()
            .rev()
            .filter(|(at, _)| (WIDTH / 4..=WIDTH).contains(at))
            .min_by_key(|(_, depth)| *depth);
        let Some(&(at, _)) = fitting.or(breaks.iter().find(|(at, _)| *at > WIDTH)) else {
            break;
        };
        lines.push(rest[..at].trim_end().to_owned());
        rest = format!("{indent}{}", rest[at..].trim_start());
    }
    lines.push(rest);
    lines
}

/// The positions before which the line may be broken, each with its depth in brackets.
fn breaks(line: &str, language: Language) -> Vec<(usize, i32)> {
    let bytes = line.as_bytes();
    let (mut found, mut depth, mut quote, mut at) = (Vec::new(), 0, None, 0);
    while let Some(&byte) = bytes.get(at) {
        match (quote, byte) {
            (Some(_), b'\\') => at += 1,
            (Some(open), _) => quote = (byte != open).then_some(open),
            (None, b'"' | b'\'' | b'`') => quote = Some(byte),
            // A line breaks before one of Kotlin's lambdas rather than among its parameters.
            (None, b'{') if language == Language::Kotlin => depth += 2,
            (None, b'}') if language == Language::Kotlin => depth -= 2,
            (None, b'(' | b'{' | b'<') => depth += 1,
            (None, b'>') if bytes[at - 1] == b'-' => {}
            (None, b')' | b'}' | b'>') => depth -= 1,
            (None, b',') => found.push((at + 1, depth)),
            // In Kotlin, a line that starts with a sign is a statement of its own.
            (None, b'+') if bytes[at - 1] == b' ' => {
                found.push((at + usize::from(language == Language::Kotlin), depth))
            }
            (None, b'=') => found.push((at + 1, depth + 1)),
            (None, b'.') if bytes[at - 1] == b')' => found.push((at, depth)),
            _ => {}
        }
        at += 1;
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_breaks_between_outer_arguments_and_never_in_a_string() {
        let text = "a, \\\"b\\\" + c, ".repeat(5);
        let line = format!("    assertEquals(\"{text}\", subject.format(first, second));");

        assert_eq!(
            wrap(&line, Language::Java),
            [
                format!("    assertEquals(\"{text}\","),
                "            subject.format(first, second));".into()
            ]
        );
    }

    #[test]
    fn a_line_of_kotlin_breaks_after_its_operator() {
        let text = format!("\"{}\"", "a".repeat(70));

        assert_eq!(
            wrap(&format!("{text} + {text}"), Language::Kotlin),
            [format!("{text} +"), format!("        {text}")]
        );
    }

    #[test]
    fn a_line_with_no_place_to_break_stays_whole() {
        let line = format!("call(\"{}\");", "a".repeat(200));

        assert_eq!(wrap(&line, Language::Java), [line]);
    }
}
