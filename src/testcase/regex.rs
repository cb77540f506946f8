//! Makes a string that a regular expression matches.

use regex_syntax::ParserBuilder;
use regex_syntax::hir::{Class, Hir, HirKind};

use super::Random;

const MAX_LENGTH: usize = 256;

/// None for syntax that only Java has, such as a back reference.
pub(crate) fn sample(pattern: &str, random: &mut Random) -> Option<String> {
    let hir = ParserBuilder::new()
        .build()
        .parse(&translate(pattern))
        .ok()?;
    let mut text = String::new();
    append(&hir, random, &mut text);
    Some(text)
}

/// Rewrites Java's quoting and POSIX classes, and drops look-around, which adds no characters.
fn translate(pattern: &str) -> String {
    let mut text = String::new();
    let mut rest = pattern;
    while let Some((before, quoted)) = rest.split_once("\\Q") {
        let (literal, after) = quoted.split_once("\\E").unwrap_or((quoted, ""));
        text = text + before + &regex_syntax::escape(literal);
        rest = after;
    }
    text += rest;
    for class in [
        "Alpha", "Alnum", "Digit", "XDigit", "Lower", "Upper", "Punct", "Space", "Blank", "Print",
        "Graph", "Cntrl", "ASCII",
    ] {
        text = text.replace(
            &format!("\\p{{{class}}}"),
            &format!("[[:{}:]]", class.to_lowercase()),
        );
    }
    for look in ["(?=", "(?!", "(?<=", "(?<!"] {
        while let Some(start) = text.find(look) {
            let mut depth = 0;
            let closes = |&(_, c): &(usize, char)| {
                depth += i32::from(c == '(') - i32::from(c == ')');
                depth == 0
            };
            let end = text[start..]
                .char_indices()
                .find(closes)
                .map_or(text.len(), |(at, _)| start + at + 1);
            text.replace_range(start..end, "");
        }
    }
    text.replace("(?>", "(?:")
}

fn append(hir: &Hir, random: &mut Random, text: &mut String) {
    match hir.kind() {
        _ if text.len() > MAX_LENGTH => {}
        HirKind::Literal(literal) => text.push_str(&String::from_utf8_lossy(&literal.0)),
        HirKind::Class(Class::Unicode(class)) => {
            // Java's \d, \w and \s are ASCII, and so is a readable test.
            let printable = (' '..='~').filter(|c| {
                class
                    .ranges()
                    .iter()
                    .any(|it| (it.start()..=it.end()).contains(c))
            });
            text.extend(
                random
                    .choose(printable)
                    .or(class.ranges().first().map(|range| range.start())),
            );
        }
        HirKind::Repetition(repetition) => {
            let spare = repetition
                .max
                .map_or(3, |max| (max - repetition.min).min(3));
            let count = repetition.min as usize + random.below(spare as usize + 1);
            (0..count.min(MAX_LENGTH)).for_each(|_| append(&repetition.sub, random, text));
        }
        HirKind::Capture(capture) => append(&capture.sub, random, text),
        HirKind::Concat(parts) => parts.iter().for_each(|part| append(part, random, text)),
        HirKind::Alternation(choices) => {
            append(&choices[random.below(choices.len())], random, text)
        }
        HirKind::Empty | HirKind::Look(_) | HirKind::Class(Class::Bytes(_)) => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn samples_follow_classes_counts_and_choices() {
        for stream in 0..50 {
            let text = sample(
                r"^(?!x)\p{Upper}{2}\Q.*\E\d{3,4}(?:ab|c)$",
                &mut Random::new(1, stream),
            )
            .unwrap();

            let digits = text[4..]
                .strip_suffix("ab")
                .or(text[4..].strip_suffix('c'))
                .unwrap();
            assert!(
                text[..2].bytes().all(|it| it.is_ascii_uppercase()),
                "{text}"
            );
            assert_eq!(&text[2..4], ".*");
            assert!(
                (3..=4).contains(&digits.len()) && digits.bytes().all(|it| it.is_ascii_digit()),
                "{text}"
            );
        }
    }

    #[test]
    fn a_back_reference_gives_no_sample() {
        assert_eq!(sample(r"(a)\1", &mut Random::new(1, 0)), None);
    }
}
