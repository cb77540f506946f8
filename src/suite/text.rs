//! Finds what can be asserted of a text that differs from one world to another.

use crate::runner::Value;

/// The longest start or end of a text that is worth writing out.
const MAX_END: usize = 60;
const MIN_LETTERS: usize = 2;
/// A `double` holds this many digits exactly.
const MAX_DIGITS: usize = 15;

const NEWLINE: u16 = b'\n' as u16;
const RETURN: u16 = b'\r' as u16;

/// What a text was in other worlds, where that differed.
#[derive(Clone, Debug, Default)]
pub(crate) struct Variation {
    variants: Vec<Vec<u16>>,
    /// What is asserted of the text in place of its value. None if it never varied, or if nothing can be.
    pub pattern: Option<TextPattern>,
}

impl Variation {
    /// Takes in what a text was in one more world. Tells whether something can still be asserted of it.
    pub(super) fn admit(&mut self, text: &[u16], variant: &[u16], may_use_ends: bool) -> bool {
        if variant != text && !self.variants.iter().any(|known| known == variant) {
            self.variants.push(variant.to_vec());
            self.pattern = TextPattern::whole(text, &self.variants)
                .filter(|_| text.len() <= Value::MAX_LITERAL_TEXT)
                .or_else(|| TextPattern::ends(text, &self.variants).filter(|_| may_use_ends));
        }
        self.variants.is_empty() || self.pattern.is_some()
    }
}

/// What holds of a text in every world.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum TextPattern {
    /// The whole text, written in terms of the machine that the test runs on.
    Whole(Vec<Piece>),
    /// The middle varies. One of the ends may be empty.
    Ends { start: Vec<u16>, end: Vec<u16> },
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Piece {
    Text(Vec<u16>),
    LineSeparator,
    /// A number in the default locale: a specifier for `String.format`, and the number's literal.
    Number {
        specifier: String,
        literal: String,
    },
}

impl TextPattern {
    /// The pattern of a text that has the same shape in every world, if only its line separators and
    /// the digits and punctuation of its numbers differ.
    fn whole(text: &[u16], variants: &[Vec<u16>]) -> Option<Self> {
        let mut varies = vec![false; text.len()];
        for variant in variants {
            align(text, variant, &mut varies)?;
        }
        let mut pieces = Vec::new();
        let mut at = 0;
        while at < text.len() {
            let end = end_of_number(text, &varies, at).max(at + 1);
            let piece = match text[at] {
                _ if !varies[at..end].contains(&true) => Piece::Text(text[at..end].to_vec()),
                NEWLINE => Piece::LineSeparator,
                _ => number(&String::from_utf16_lossy(&text[at..end]))?,
            };
            match (pieces.last_mut(), piece) {
                (Some(Piece::Text(last)), Piece::Text(more)) => last.extend(more),
                (_, piece) => pieces.push(piece),
            }
            at = end;
        }
        Some(Self::Whole(pieces))
    }

    /// The words that a text starts and ends with in every world, if there are any.
    fn ends(text: &[u16], variants: &[Vec<u16>]) -> Option<Self> {
        let reversed = |units: &[u16]| units.iter().rev().copied().collect::<Vec<_>>();
        let start = common_start(text, variants);
        let rests: Vec<_> = variants
            .iter()
            .map(|variant| reversed(&variant[start.len()..]))
            .collect();
        let end = reversed(&common_start(&reversed(&text[start.len()..]), &rests));
        (!start.is_empty() || !end.is_empty()).then_some(Self::Ends { start, end })
    }

    /// Whether the assertion is sure to fail on another text than the one it was made for.
    pub fn rejects(&self, other: &[u16]) -> bool {
        match self {
            Self::Whole(_) => true,
            Self::Ends { start, end } => !other.starts_with(start) || !other.ends_with(end),
        }
    }
}

/// The format and the arguments for `String.format`. None if the pieces hold no number.
pub(crate) fn format_of(pieces: &[Piece]) -> Option<(Vec<u16>, Vec<&str>)> {
    let (mut format, mut arguments) = (Vec::new(), Vec::new());
    for piece in pieces {
        match piece {
            Piece::Text(text) => {
                for &unit in text {
                    format.extend([unit].repeat(1 + usize::from(unit == u16::from(b'%'))));
                }
            }
            Piece::LineSeparator => format.extend("%n".encode_utf16()),
            Piece::Number { specifier, literal } => {
                format.extend(specifier.encode_utf16());
                arguments.push(literal.as_str());
            }
        }
    }
    (!arguments.is_empty()).then_some((format, arguments))
}

/// Notes where a variant differs from the text. None if that is by more than line separators and
/// the format of numbers.
fn align(text: &[u16], variant: &[u16], varies: &mut [bool]) -> Option<()> {
    let mut rest = variant.iter().copied().peekable();
    for (at, &unit) in text.iter().enumerate() {
        varies[at] |= unit == NEWLINE && rest.next_if_eq(&RETURN).is_some();
        let other = rest.next()?;
        if other != unit {
            // In every script that a locale uses, a digit's value is in its last four bits.
            let is_same_digit =
                is_digit(unit) && is(other, char::is_numeric) && unit % 16 == other % 16;
            let is_other_mark = is_mark_in_number(text, at) && !is(other, char::is_alphanumeric);
            (is_same_digit || is_other_mark).then_some(())?;
            varies[at] = true;
        }
    }
    rest.next().is_none().then_some(())
}

/// A comma or a point belongs to a number only if some locale wrote it otherwise.
fn end_of_number(text: &[u16], varies: &[bool], start: usize) -> usize {
    let belongs = |&at: &usize| is_digit(text[at]) || (varies[at] && is_mark_in_number(text, at));
    (start..text.len()).take_while(belongs).count() + start
}

fn number(text: &str) -> Option<Piece> {
    let (whole, fraction) = match text.split_once('.') {
        Some((whole, fraction)) => (whole, Some(fraction)),
        None => (text, None),
    };
    let is_grouped = whole.contains(',');
    let is_padded = whole.len() > 1 && whole.starts_with('0');
    let is_regular = text.len() <= MAX_DIGITS
        && !(is_grouped && is_padded)
        && whole.split(',').skip(1).all(|group| group.len() == 3)
        && fraction.is_none_or(|digits| digits.bytes().all(|digit| digit.is_ascii_digit()));
    let value: u64 = whole.replace(',', "").parse().ok().filter(|_| is_regular)?;
    let flags = match (is_grouped, is_padded) {
        (true, _) => ",".into(),
        (_, true) => format!("0{}", text.len()),
        _ => String::new(),
    };
    let (specifier, literal) = match fraction {
        Some(digits) => (
            format!("%{flags}.{}f", digits.len()),
            format!("{value}.{digits}"),
        ),
        None if value > i32::MAX as u64 => (format!("%{flags}d"), format!("{value}L")),
        None => (format!("%{flags}d"), value.to_string()),
    };
    Some(Piece::Number { specifier, literal })
}

/// It stops short of a word or a number that goes on differently, as those may agree by chance.
fn common_start(text: &[u16], variants: &[Vec<u16>]) -> Vec<u16> {
    let shared = |variant: &Vec<u16>| text.iter().zip(variant).take_while(|(a, b)| a == b).count();
    let mut length = variants
        .iter()
        .map(shared)
        .fold(text.len().min(MAX_END), usize::min);
    let splits_word = |at: usize| {
        let both = |test| is(text[at - 1], test) && is(text[at], test);
        both(char::is_alphabetic) || both(char::is_numeric)
    };
    while length > 0 && length < text.len() && splits_word(length) {
        length -= 1;
    }
    let letters = text[..length]
        .iter()
        .filter(|&&unit| is(unit, char::is_alphabetic));
    let is_telling = letters.count() >= MIN_LETTERS;
    text[..if is_telling { length } else { 0 }].to_vec()
}

fn is_mark_in_number(text: &[u16], at: usize) -> bool {
    matches!(u8::try_from(text[at]), Ok(b',' | b'.'))
        && at > 0
        && is_digit(text[at - 1])
        && text.get(at + 1).copied().is_some_and(is_digit)
}

fn is_digit(unit: u16) -> bool {
    is(unit, |letter| letter.is_ascii_digit())
}

fn is(unit: u16, test: fn(char) -> bool) -> bool {
    char::from_u32(unit.into()).is_some_and(test)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn units(text: &str) -> Vec<u16> {
        text.encode_utf16().collect()
    }

    fn all(texts: &[&str]) -> Vec<Vec<u16>> {
        texts.iter().map(|text| units(text)).collect()
    }

    fn formatted(text: &str, variants: &[&str]) -> Option<String> {
        let TextPattern::Whole(pieces) = TextPattern::whole(&units(text), &all(variants))? else {
            return None;
        };
        let (format, arguments) = format_of(&pieces)?;
        Some(format!(
            "{} <- {}",
            String::from_utf16_lossy(&format),
            arguments.join(" ")
        ))
    }

    fn ends(text: &str, variants: &[&str]) -> Option<[String; 2]> {
        match TextPattern::ends(&units(text), &all(variants))? {
            TextPattern::Ends { start, end } => {
                Some([start, end].map(|part| String::from_utf16_lossy(&part)))
            }
            TextPattern::Whole(_) => None,
        }
    }

    #[test]
    fn only_the_line_ends_that_follow_the_machine_become_separators() {
        assert_eq!(
            TextPattern::whole(&units("a\nb\n"), &all(&["a\nb\r\n"])),
            Some(TextPattern::Whole(vec![
                Piece::Text(units("a\nb")),
                Piece::LineSeparator
            ]))
        );
    }

    #[test]
    fn numbers_that_follow_the_locale_become_a_format() {
        assert_eq!(formatted("2 EUR", &["٢ EUR"]).unwrap(), "%d EUR <- 2");
        assert_eq!(
            formatted("No. 7: 1,234.50 (5%)\n", &["No. 7: 1.234,50 (5%)\r\n"]).unwrap(),
            "No. 7: %,.2f (5%%)%n <- 1234.50"
        );
        assert_eq!(formatted("09:05", &["٠٩:٠٥"]).unwrap(), "%02d:%02d <- 9 5");
        assert_eq!(formatted("1,234", &["١,٢٣٤"]).unwrap(), "%d,%d <- 1 234");
        assert_eq!(
            formatted("3000000000", &["٣٠٠٠٠٠٠٠٠٠"]).unwrap(),
            "%d <- 3000000000L"
        );
    }

    #[test]
    fn a_number_with_another_value_has_no_format() {
        assert_eq!(formatted("in 2025", &["in 2090"]), None);
        assert_eq!(formatted("1.5", &["1,5", "1.5 "]), None);
    }

    #[test]
    fn the_ends_leave_out_words_and_numbers_that_agree_in_part() {
        assert_eq!(
            ends("Sent in 2025 by post", &["Sent in 2090 by post"]).unwrap(),
            ["Sent in ", " by post"]
        );
        assert_eq!(
            ends("/home/a/.shop", &["C:\\b/.shop"]).unwrap(),
            ["", "/.shop"]
        );
        assert_eq!(ends("[a, b]", &["[b, a]"]), None);
    }

    #[test]
    fn the_ends_never_overlap_in_a_shorter_variant() {
        assert_eq!(ends("ab ab ab", &["ab ab"]).unwrap(), ["ab ab", ""]);
    }
}
