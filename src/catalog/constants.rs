//! The numbers and texts that literals are drawn from.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::subject::code;
use crate::subject::shape::Shape;

/// Long enough for a few blocks of an archive, or to pass the size of a reader's buffer.
pub(crate) const MAX_TEXT: usize = 4200;

#[derive(Clone, Default)]
pub(crate) struct Constants {
    pub integers: Vec<i64>,
    pub floats: Vec<f64>,
    pub texts: Vec<Arc<[u16]>>,
    /// The integers that may be characters.
    pub characters: Vec<u16>,
    /// The documents that the code reads.
    pub shapes: Vec<Arc<Shape>>,
}

impl Constants {
    pub const NONE: Self = Self {
        integers: Vec::new(),
        floats: Vec::new(),
        texts: Vec::new(),
        characters: Vec::new(),
        shapes: Vec::new(),
    };

    /// The most of each kind that seeds may bring.
    pub const MAX_SEEDED: usize = 2000;

    pub fn add_text(&mut self, text: &[u16]) {
        if let [character] = text {
            add_seeded(&mut self.characters, *character);
        }
        add_seeded(&mut self.texts, text[..text.len().min(MAX_TEXT)].into());
    }

    pub fn add_integer(&mut self, value: i64) {
        add_seeded(&mut self.integers, value);
    }

    pub fn add_float(&mut self, value: f64) {
        add_seeded(&mut self.floats, value);
    }

    /// Limits on money are written as texts, and tests make their amounts from integers.
    pub(super) fn add_amounts(&mut self) {
        let amounts = self
            .texts
            .iter()
            .filter_map(|it| String::from_utf16_lossy(it).parse::<i64>().ok());
        self.integers.extend(amounts);
    }

    pub fn is_empty(&self) -> bool {
        self.integers.is_empty()
            && self.floats.is_empty()
            && self.texts.is_empty()
            && self.shapes.is_empty()
    }

    pub(super) fn of<'a>(methods: impl Iterator<Item = &'a code::Method>) -> Self {
        let mut constants = Self::default();
        let mut texts = FxHashSet::default();
        for method in methods {
            constants.integers.extend(&method.integers);
            constants.shapes.extend(method.shapes.iter().cloned());
            constants.floats.extend(
                method
                    .float_bits
                    .iter()
                    .map(|&bits| f64::from_bits(bits as u64)),
            );
            let fresh = method
                .texts
                .iter()
                .filter(|text| !is_prose(text) && texts.insert(*text));
            constants
                .texts
                .extend(fresh.map(|text| Arc::from(text.as_slice())));
        }
        constants.integers.sort_unstable();
        constants.integers.dedup();
        let is_character = |value: &&i64| matches!(**value, 9 | 10 | 13 | 32..=255);
        constants.characters = constants
            .integers
            .iter()
            .filter(is_character)
            .map(|&it| it as u16)
            .collect();
        constants
    }
}

fn add_seeded<T: PartialEq>(known: &mut Vec<T>, value: T) {
    if known.len() < Constants::MAX_SEEDED && !known.contains(&value) {
        known.push(value);
    }
}

/// A message for people. Where code does compare with such a text, the comparison reveals it.
fn is_prose(text: &[u16]) -> bool {
    text.len() > 14 && text.iter().filter(|&&unit| unit == u16::from(b' ')).count() >= 2
}
