//! Turns text into glyphs. The binary carries DejaVu, and the system's fonts serve other scripts.

use std::borrow::Cow;
use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use rustybuzz::ttf_parser::{self, Permissions};
use rustybuzz::{Direction, UnicodeBuffer};
use subsetter::GlyphRemapper;
use unicode_bidi::{Level, ParagraphBidiInfo};

/// A style's discriminant is the index of its font in `Fonts::all`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Typeface {
    Plain,
    Bold,
    Code,
}

pub(super) struct Font {
    pub data: Cow<'static, [u8]>,
    pub index: u32,
}

/// Glyphs that stand for some text together, such as a letter and its accents.
pub(super) struct Cluster {
    pub font: usize,
    pub text: String,
    pub glyphs: Vec<Glyph>,
}

/// Lengths are fractions of the font's size.
#[derive(Clone, Copy)]
pub(super) struct Glyph {
    pub id: u16,
    pub advance: f32,
    pub offset: (f32, f32),
}

pub(super) struct Fonts {
    pub all: Vec<Font>,
    /// The letters that no font has.
    pub missing_letters: BTreeSet<char>,
    letters: FxHashMap<(Typeface, char), Option<(usize, Glyph)>>,
    /// The system's fonts, which are loaded only when DejaVu lacks a letter.
    system: Option<fontdb::Database>,
}

impl Fonts {
    pub fn new() -> Self {
        let own = [
            dejavu::sans_condensed::regular(),
            dejavu::sans_condensed::bold(),
            dejavu::sans_mono::regular(),
        ];
        Self {
            all: own
                .map(|data| Font {
                    data: data.into(),
                    index: 0,
                })
                .into(),
            missing_letters: BTreeSet::new(),
            letters: FxHashMap::default(),
            system: None,
        }
    }

    /// The same text, with Java's escapes for what cannot be seen or drawn.
    pub fn legible(&mut self, text: &str, typeface: Typeface) -> String {
        let mut legible = String::new();
        for letter in text.chars() {
            let is_hidden = letter.is_control()
                || matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
            match letter {
                '\t' => legible += "    ",
                _ if !is_hidden && self.letter(letter, typeface).is_some() => legible.push(letter),
                _ => {
                    self.missing_letters.extend((!is_hidden).then_some(letter));
                    legible.extend(
                        letter
                            .encode_utf16(&mut [0; 2])
                            .iter()
                            .map(|it| format!("\\u{it:04x}")),
                    );
                }
            }
        }
        legible
    }

    /// The glyphs of a text that needs no shaping, all from the style's own font.
    pub fn simple(&mut self, text: &str, typeface: Typeface) -> Option<Vec<Glyph>> {
        let glyph = |letter: char| {
            let is_simple = matches!(letter, ..'\u{300}' | '\u{2010}'..='\u{2027}');
            let (font, glyph) = self.letter(letter, typeface).filter(|_| is_simple)?;
            (font == typeface as usize).then_some(glyph)
        };
        text.chars().map(glyph).collect()
    }

    pub fn width(&mut self, text: &str, typeface: Typeface) -> f32 {
        let glyphs = self.simple(text, typeface);
        let glyphs = glyphs.unwrap_or_else(|| {
            self.shape(text, typeface)
                .into_iter()
                .flat_map(|it| it.glyphs)
                .collect()
        });
        glyphs.iter().map(|it| it.advance).sum()
    }

    /// Shapes one line, and returns its clusters from left to right.
    pub fn shape(&mut self, text: &str, typeface: Typeface) -> Vec<Cluster> {
        let (levels, runs) =
            ParagraphBidiInfo::new(text, Some(Level::ltr())).visual_runs(0..text.len());
        let mut clusters = Vec::new();
        for run in runs {
            let is_backwards = levels[run.start].is_rtl();
            // The shaper takes the script of the first letter for all, so each word is shaped
            // alone.
            let mut pieces: Vec<(usize, String)> = Vec::new();
            for letter in text[run].chars() {
                let font = self
                    .letter(letter, typeface)
                    .map_or(typeface as usize, |it| it.0);
                match pieces.last_mut() {
                    Some((last, piece))
                        if *last == font
                            && !piece.ends_with(|letter: char| {
                                letter.is_ascii() && !letter.is_ascii_alphabetic()
                            }) =>
                    {
                        piece.push(letter)
                    }
                    _ => pieces.push((font, letter.into())),
                }
            }
            if is_backwards {
                pieces.reverse();
            }
            for (font, piece) in pieces {
                clusters.extend(
                    self.shape_piece(font, &piece, is_backwards)
                        .unwrap_or_default(),
                );
            }
        }
        clusters
    }

    fn shape_piece(&self, font: usize, text: &str, is_backwards: bool) -> Option<Vec<Cluster>> {
        let face = rustybuzz::Face::from_slice(&self.all[font].data, self.all[font].index)?;
        let mut buffer = UnicodeBuffer::new();
        buffer.push_str(text);
        buffer.set_direction(if is_backwards {
            Direction::RightToLeft
        } else {
            Direction::LeftToRight
        });
        let shaped = rustybuzz::shape(&face, &[], buffer);
        let share = |units: i32| units as f32 / face.units_per_em() as f32;
        let glyphs: Vec<_> = shaped
            .glyph_infos()
            .iter()
            .zip(shaped.glyph_positions())
            .collect();
        let starts: BTreeSet<_> = glyphs.iter().map(|it| it.0.cluster as usize).collect();
        let clusters = glyphs
            .chunk_by(|left, right| left.0.cluster == right.0.cluster)
            .map(|own| {
                let start = own[0].0.cluster as usize;
                let end = starts
                    .range(start + 1..)
                    .next()
                    .copied()
                    .unwrap_or(text.len());
                let glyphs = own.iter().map(|(info, place)| Glyph {
                    id: info.glyph_id as u16,
                    advance: share(place.x_advance),
                    offset: (share(place.x_offset), share(place.y_offset)),
                });
                Cluster {
                    font,
                    text: text[start..end].into(),
                    glyphs: glyphs.collect(),
                }
            });
        Some(clusters.collect())
    }

    /// The font for a letter: the style's own, one that is in use, or one of the system's.
    fn letter(&mut self, letter: char, typeface: Typeface) -> Option<(usize, Glyph)> {
        if let Some(known) = self.letters.get(&(typeface, letter)) {
            return *known;
        }
        let glyph_in =
            |all: &[Font], at: usize| Some((at, glyph_of(&all[at].data, all[at].index, letter)?));
        let mut order = [typeface as usize].into_iter().chain(0..self.all.len());
        let found = order.find_map(|at| glyph_in(&self.all, at)).or_else(|| {
            let font = self.search_system(letter)?;
            self.all.push(font);
            glyph_in(&self.all, self.all.len() - 1)
        });
        self.letters.insert((typeface, letter), found);
        found
    }

    fn search_system(&mut self, letter: char) -> Option<Font> {
        let system = self.system.get_or_insert_with(|| {
            let mut system = fontdb::Database::new();
            system.load_system_fonts();
            system
        });
        let mut faces: Vec<_> = system.faces().collect();
        faces.sort_by_key(|face| {
            let name = &face.post_script_name;
            (
                face.style != fontdb::Style::Normal,
                face.weight.0.abs_diff(400),
                !name.contains("Sans"),
                name,
            )
        });
        let take = |data: &[u8], index| {
            let glyph = glyph_of(data, index, letter)?;
            let face = ttf_parser::Face::parse(data, index).ok()?;
            // Colour emoji fonts have no outlines, and the licences of some fonts forbid embedding.
            let is_fit = (face.tables().glyf.is_some() || face.tables().cff.is_some())
                && face.permissions() != Some(Permissions::Restricted)
                && subsetter::subset(data, index, &GlyphRemapper::new_from_glyphs(&[glyph.id]))
                    .is_ok();
            is_fit.then(|| Font {
                data: data.to_vec().into(),
                index,
            })
        };
        faces
            .iter()
            .find_map(|it| system.with_face_data(it.id, take)?)
    }
}

fn glyph_of(data: &[u8], index: u32, letter: char) -> Option<Glyph> {
    let face = ttf_parser::Face::parse(data, index).ok()?;
    let id = face.glyph_index(letter).filter(|it| it.0 > 0)?;
    Some(Glyph {
        id: id.0,
        advance: f32::from(face.glyph_hor_advance(id)?) / f32::from(face.units_per_em()),
        offset: (0.0, 0.0),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_letter_that_no_font_has_is_spelt_as_java_would() {
        let mut fonts = Fonts {
            system: Some(fontdb::Database::new()),
            ..Fonts::new()
        };

        assert_eq!(
            fonts.legible("é ж 中\u{202e}\0", Typeface::Code),
            r"é ж \u4e2d\u202e\u0000"
        );
        assert_eq!(fonts.missing_letters, ['中'].into());
    }

    #[test]
    fn arabic_is_joined_and_runs_from_the_right() {
        let mut fonts = Fonts::new();

        let clusters = fonts.shape("a بيت", Typeface::Plain);

        assert_eq!(
            clusters.iter().map(|it| &*it.text).collect::<Vec<_>>(),
            ["a", " ", "ت", "ي", "ب"]
        );
        assert_ne!(
            clusters[4].glyphs[0].id,
            fonts.shape("ب", Typeface::Plain)[0].glyphs[0].id
        );
    }
}
