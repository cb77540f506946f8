//! Splits a request into words.

#[derive(Debug)]
pub(super) struct Word {
    /// As it was typed, without the punctuation around it. A comma is a word too.
    pub text: String,
    pub folded: String,
}

impl Word {
    /// Whether the word is in `list`, whose words are separated by spaces.
    pub fn is_in(&self, list: &str) -> bool {
        list.split_whitespace()
            .any(|it| it == self.folded || it == self.text)
    }
}

/// Only letters and digits, in lower case, as speech has neither case nor punctuation.
pub(super) fn fold(text: &str) -> String {
    let letters = text.chars().filter(|it| it.is_alphanumeric());
    letters.flat_map(char::to_lowercase).collect()
}

pub(super) fn split(request: &str) -> Vec<Word> {
    let mut words = Vec::new();
    let mut push = |text: &str| {
        words.push(Word {
            text: text.into(),
            folded: fold(text),
        })
    };
    let spaced = request
        .replace(", ", " , ")
        .replace(';', " , ")
        .replace('&', " and ");
    for chunk in spaced.split_whitespace() {
        let text = bare(chunk);
        let is_number = |it: &str| super::settings::numeral(it).is_some();
        match text.split_once('-') {
            Some((left, right)) if is_number(left) => [left, right].into_iter().for_each(&mut push),
            _ if is_number(text) => push(text),
            _ => {
                for (at, part) in text.split(',').enumerate() {
                    let comma = (at > 0).then_some(",");
                    let part = Some(bare(part)).filter(|it| !it.is_empty());
                    comma.into_iter().chain(part).for_each(&mut push);
                }
            }
        }
    }
    words
}

/// Without punctuation, a possessive or a file's extension.
fn bare(word: &str) -> &str {
    let word = word.trim_matches(|it| ".?!:()\"'`“”‘’\u{feff}".contains(it));
    let endings = ["'s", "’s", ".java", ".kt"].into_iter();
    endings.fold(word, |word, it| word.strip_suffix(it).unwrap_or(word))
}
