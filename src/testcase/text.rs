//! Makes and mutates strings and byte arrays as a fuzzer would, from the subject's own tokens.

use super::build::SEEDED_CHANCE;
use super::{Breeder, Literal, Statement, units};
use crate::catalog::{LiteralKind, MAX_TEXT};

const WORDS: [&str; 16] = [
    "a", "a", "b", "b", "c", "x", "ab", "abc", "foo", "A", "Hello", "1", "0", "42", "", " ",
];

/// Small specimens of formats that much code reads.
const SPECIMENS: [&str; 44] = [
    "-1",
    "1.5",
    "1e3",
    "0x1F",
    "007",
    "12345678901234567890",
    "1/2",
    "true",
    "false",
    "null",
    "a b",
    " a ",
    "a,b",
    "a=b",
    "a:b",
    "a.b",
    "a/b",
    "a_b",
    "a\nb",
    "a\r\n",
    "\t",
    "-a",
    "--ab",
    "${a}",
    "{0}",
    "%s",
    "*",
    ".*",
    "[1,2]",
    "{\"a\":1}",
    "\"a\"",
    "<a>b</a>",
    "<p class=\"a\">b<br></p>",
    "2020-01-15",
    "12:30:45",
    "a@example.com",
    "http://example.com/a?b=c",
    "text/plain",
    "UTF-8",
    "java.lang.String",
    "\u{e9}",
    "\u{1f600}",
    // These two have one hash code.
    "Aa",
    "BB",
];

const BRACKETS: [&[u8; 2]; 6] = [b"()", b"[]", b"{}", b"<>", b"\"\"", b"''"];

impl Breeder<'_> {
    pub(super) fn character(&mut self) -> u16 {
        let constants = self.constants();
        match self.random.below(20) {
            0..=8 if !constants.characters.is_empty() => {
                constants.characters[self.random.below(constants.characters.len())]
            }
            9..=11 => self.random.between(0x20, 0x7e) as u16,
            12 => self.random.one_of([
                0, 9, 10, 13, 0x20, 0x7f, 0x80, 0xe9, 0xff, 0x100, 0x20ac, 0xd83d, 0xde00, 0xfeff,
                0xffff,
            ]),
            13..=15 => self.random.between(0x30, 0x39) as u16,
            16 => self.random.between(0x41, 0x5a) as u16,
            _ => self.random.between(0x61, 0x66) as u16,
        }
    }

    pub(super) fn text(&mut self, kind: LiteralKind) -> Vec<u16> {
        self.draw_document()
            .unwrap_or_else(|| self.unstructured_text(kind))
    }

    pub(super) fn unstructured_text(&mut self, kind: LiteralKind) -> Vec<u16> {
        let samples = &self.guide.samples;
        let seeded = &self.guide.seeded.texts;
        let mut text = match self.random.below(20) {
            _ if !seeded.is_empty() && self.random.chance(SEEDED_CHANCE) => {
                seeded[self.random.below(seeded.len())].to_vec()
            }
            0..=6
                if self
                    .random
                    .chance(if kind == LiteralKind::Bytes { 1.0 } else { 0.6 })
                    && !samples.is_empty() =>
            {
                samples[self.random.below(samples.len())].to_vec()
            }
            7 if kind == LiteralKind::Bytes => (0..self.random.below(20))
                .map(|_| self.random.below(256) as u16)
                .collect(),
            8 if kind == LiteralKind::Bytes => vec![0; self.length()],
            0..=6 => units(self.random.one_of(WORDS)),
            7..=10 => self.token(),
            11..=13 => match self.sibling() {
                Some(mut sibling) => {
                    self.edit(&mut sibling, kind);
                    sibling
                }
                None => self.token(),
            },
            14 => units(self.random.one_of(SPECIMENS)),
            _ => (0..2 + self.random.streak(0.6, 8))
                .flat_map(|_| self.token())
                .collect(),
        };
        fit(&mut text, kind);
        text
    }

    /// Another text of the same test, which the subject may be going to look for in this one.
    fn sibling(&mut self) -> Option<Vec<u16>> {
        let texts = self
            .test
            .statements
            .iter()
            .filter_map(|statement| match statement {
                Statement::Literal(_, Literal::Text(text)) if text.len() < 64 => Some(text),
                _ => None,
            });
        self.random.choose(texts).map(|text| text.to_vec())
    }

    fn token(&mut self) -> Vec<u16> {
        let constants = self.constants();
        let known = match self.random.below(20) {
            0..=7 => self.random.pick(&constants.texts).map(|text| text.to_vec()),
            8 | 9 => self.sibling(),
            10 => Some(units(self.random.one_of(SPECIMENS))),
            11 | 12 => Some(units(self.random.one_of(WORDS))),
            13 => self
                .random
                .pick(&constants.integers)
                .map(|value| units(&value.to_string())),
            _ => None,
        };
        known.unwrap_or_else(|| vec![self.character()])
    }

    /// A length or an offset that the code may care about.
    fn length(&mut self) -> usize {
        let constants = self.constants();
        let known = self
            .random
            .pick(&constants.integers)
            .and_then(|&value| usize::try_from(value).ok());
        let length = known
            .filter(|&length| length < MAX_TEXT / 2)
            .unwrap_or_else(|| 1 << self.random.below(8));
        length.saturating_add_signed(self.random.one_of([0, 0, 1, -1]))
    }

    pub(super) fn mutate_text(&mut self, kind: LiteralKind, old: &[u16]) -> Vec<u16> {
        self.mutate_document(old)
            .or_else(|| self.draw_document())
            .unwrap_or_else(|| self.mutate_unstructured(kind, old))
    }

    pub(super) fn mutate_unstructured(&mut self, kind: LiteralKind, old: &[u16]) -> Vec<u16> {
        if self.random.chance(if old.len() < 4 { 0.25 } else { 0.06 }) {
            return self.unstructured_text(kind);
        }
        let mut text = old.to_vec();
        for _ in 0..=self.random.streak(0.35, 5) {
            self.edit(&mut text, kind);
        }
        fit(&mut text, kind);
        text
    }

    /// A position in a text. Padding is skipped if a few draws find something else.
    pub(super) fn position_in(&mut self, text: &[u16]) -> usize {
        let draws = if self.random.chance(0.6) { 12 } else { 1 };
        let mut at = 0;
        for _ in 0..draws {
            at = self.random.below(text.len() + 1);
            if text.get(at) != Some(&0) || (at > 0 && text[at - 1] != 0) {
                break;
            }
        }
        at
    }

    fn edit(&mut self, text: &mut Vec<u16>, kind: LiteralKind) {
        let at = match self.random.below(8) {
            0 => 0,
            1 | 2 => text.len(),
            _ => self.position_in(text),
        };
        let end = (at + 1 + self.random.streak(0.5, 16)).min(text.len());
        // Binary formats have fields at fixed offsets, which an insertion would shift.
        let in_place = kind == LiteralKind::Bytes && text.len() > 32 && self.random.chance(0.8);
        match self.random.below(22) {
            20 | 21 => self.vary(text),
            0..=9 if in_place => {
                let token = self.token();
                overwrite(text, at, &token);
            }
            10..=13 if in_place => {
                let (at, token) = (self.length(), self.token());
                overwrite(text, at, &token);
            }
            14 | 15 if in_place => {
                overwrite(text, at, &[self.random.one_of([0, 1, 0x7f, 0x80, 0xff])])
            }
            16 if in_place => text.truncate(if self.random.chance(0.5) {
                at
            } else {
                self.length()
            }),
            17 if in_place => self.splice_sample(text),
            0..=6 => drop(text.splice(at..at, self.token())),
            7..=9 => drop(text.splice(at..end, self.token())),
            10 | 11 => drop(text.drain(at..end)),
            12 if at < text.len() => text[at] = self.character(),
            13 if at < text.len() => {
                text[at] = self.random.one_of([
                    text[at].wrapping_add(1),
                    text[at].wrapping_sub(1),
                    text[at] ^ 0x20,
                ])
            }
            14 => {
                let part = text[self.random.below(at + 1)..at].to_vec();
                drop(text.splice(at..at, part));
            }
            15 => text.truncate(at),
            16 => {
                let pair = self.random.one_of(BRACKETS);
                let (start, end) = if self.random.chance(0.5) {
                    (0, text.len())
                } else {
                    (at, end)
                };
                text.insert(end, pair[1].into());
                text.insert(start, pair[0].into());
            }
            17 if self.random.chance(0.4) => {
                let part = if at < end {
                    text[at..end].to_vec()
                } else {
                    self.token()
                };
                let length = if self.random.chance(0.5) {
                    self.length()
                } else {
                    self.random.below(24)
                };
                drop(text.splice(at..at, part.into_iter().cycle().take(length)));
            }
            18 if !self.guide.samples.is_empty() => self.splice_sample(text),
            _ => text.insert(at, self.character()),
        }
    }

    /// Replaces a few characters by others of their kind, which keeps a text well formed.
    pub(super) fn vary(&mut self, text: &mut [u16]) {
        for _ in 0..=self.random.streak(0.6, 4) {
            let at = self.random.below(text.len());
            let kinds = [(b'0', b'9'), (b'a', b'z'), (b'A', b'Z')]
                .map(|(low, high)| u16::from(low)..=u16::from(high));
            if let Some(kind) = text
                .get(at)
                .and_then(|unit| kinds.into_iter().find(|kind| kind.contains(unit)))
            {
                text[at] = self
                    .random
                    .between((*kind.start()).into(), (*kind.end()).into())
                    as u16;
            }
        }
    }

    /// Joins the start of a text to the end of a sample, at a multiple of a power of two.
    fn splice_sample(&mut self, text: &mut Vec<u16>) {
        let Some(sample) = self.random.pick(&self.guide.samples) else {
            return;
        };
        let block = 1 << self.random.below(text.len().max(32).ilog2() as usize);
        let block = if text.len() > 256 { block.max(128) } else { 1 };
        text.truncate(self.random.below(text.len() + 1) / block * block);
        let start = if self.random.chance(0.5) {
            0
        } else {
            self.random.below(sample.len()) / block * block
        };
        text.extend(&sample[start..]);
    }
}

fn overwrite(text: &mut [u16], at: usize, part: &[u16]) {
    text.iter_mut()
        .skip(at)
        .zip(part)
        .for_each(|(old, new)| *old = *new);
}

pub(super) fn fit(text: &mut Vec<u16>, kind: LiteralKind) {
    text.truncate(MAX_TEXT);
    if kind == LiteralKind::Bytes {
        text.iter_mut().for_each(|unit| *unit &= 0xff);
    }
}
