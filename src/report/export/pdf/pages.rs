//! Draws text and shapes, and breaks lines and pages. Coordinates are points from the top left.

use std::collections::BTreeMap;

use pdf_writer::{Content, Name, Str, TextStr};

use super::file::{self, Bookmark, PAGE, UsedGlyphs, font_name};
use super::fonts::{Cluster, Fonts, Typeface};
use crate::Result;

pub(super) const LEFT: f32 = 46.0;
pub(super) const WIDTH: f32 = PAGE.0 - 2.0 * LEFT;
pub(super) const TOP: f32 = 50.0;
pub(super) const BOTTOM: f32 = PAGE.1 - 56.0;
const LEADING: f32 = 1.4;

/// How text is drawn. The colour is `0xRRGGBB`.
#[derive(Clone, Copy)]
pub(super) struct TextStyle {
    pub typeface: Typeface,
    pub size: f32,
    pub colour: u32,
}

impl TextStyle {
    pub fn line_height(self) -> f32 {
        LEADING * self.size
    }
}

pub(super) struct Pages {
    /// The distance from the top of the page at which the next content starts.
    pub y: f32,
    pub fonts: Fonts,
    content: Content,
    done: Vec<Vec<u8>>,
    usages: BTreeMap<usize, UsedGlyphs>,
    bookmarks: Vec<Bookmark>,
    footer: TextStyle,
}

impl Pages {
    pub fn new(footer: TextStyle) -> Self {
        Self {
            y: TOP,
            fonts: Fonts::new(),
            content: Content::new(),
            done: Vec::new(),
            usages: BTreeMap::new(),
            bookmarks: Vec::new(),
            footer,
        }
    }

    /// Starts a new page unless this height still fits on the current one.
    pub fn ensure_room(&mut self, height: f32) {
        if self.y + height > BOTTOM && self.y > TOP {
            self.next_page();
        }
    }

    pub fn bookmark(&mut self, title: &str) {
        self.bookmarks.push(Bookmark {
            title: title.into(),
            page: self.done.len(),
            y: self.y,
        });
    }

    pub fn finish(mut self, title: &str) -> Result<Vec<u8>> {
        self.next_page();
        file::assemble(
            title,
            &self.done,
            &self.bookmarks,
            (&self.fonts.all, &self.usages),
        )
    }

    fn next_page(&mut self) {
        let number = (self.done.len() + 1).to_string();
        self.text_right_aligned((LEFT + WIDTH, BOTTOM + 18.0), &number, self.footer);
        self.done.push(
            std::mem::replace(&mut self.content, Content::new())
                .finish()
                .into_vec(),
        );
        self.y = TOP;
    }

    pub fn width(&mut self, text: &str, style: TextStyle) -> f32 {
        let text = self.fonts.legible(text, style.typeface);
        style.size * self.fonts.width(&text, style.typeface)
    }

    /// Breaks at spaces, and inside a word that is longer than a line.
    pub fn wrap(&mut self, text: &str, style: TextStyle, width: f32) -> Vec<String> {
        let (mut lines, room) = (Vec::new(), width / style.size);
        for given in text.lines() {
            let (mut line, mut used) = (String::new(), 0.0);
            for word in self
                .fonts
                .legible(given, style.typeface)
                .split_inclusive(' ')
            {
                let whole = self.fonts.width(word, style.typeface);
                let is_long = whole > room;
                for piece in word.split_inclusive(|_| is_long) {
                    let length = if is_long {
                        self.fonts.width(piece, style.typeface)
                    } else {
                        whole
                    };
                    if used + length > room && !line.is_empty() {
                        lines.push(std::mem::take(&mut line));
                        used = 0.0;
                    }
                    line += piece;
                    used += length;
                }
            }
            lines.push(line);
        }
        lines
    }

    pub fn paragraph(&mut self, indent: f32, text: &str, style: TextStyle) {
        for line in self.wrap(text, style, WIDTH - indent) {
            self.ensure_room(style.line_height());
            self.text((LEFT + indent, self.y), &line, style);
            self.y += style.line_height();
        }
    }

    /// Draws one line that ends at `x`.
    pub fn text_right_aligned(&mut self, (x, y): (f32, f32), text: &str, style: TextStyle) {
        let width = self.width(text, style);
        self.text((x - width, y), text, style);
    }

    /// Draws one line, given its top left corner.
    pub fn text(&mut self, (x, y): (f32, f32), text: &str, style: TextStyle) {
        let text = self.fonts.legible(text, style.typeface);
        let mut origin = (x, PAGE.1 - y - 1.05 * style.size);
        let [red, green, blue] = channels(style.colour);
        self.content.begin_text().set_fill_rgb(red, green, blue);
        match self.fonts.simple(&text, style.typeface) {
            Some(glyphs) => {
                let usage = self.usages.entry(style.typeface as usize).or_default();
                let codes = glyphs.iter().zip(text.chars()).flat_map(|(glyph, letter)| {
                    let code = usage.codes.remap(glyph.id);
                    usage.texts.entry(code).or_insert_with(|| letter.into());
                    code.to_be_bytes()
                });
                let codes: Vec<_> = codes.collect();
                self.show(style.typeface as usize, style.size, origin, &codes);
            }
            None => {
                for cluster in self.fonts.shape(&text, style.typeface) {
                    self.cluster(&cluster, style.size, &mut origin);
                }
            }
        }
        self.content.end_text();
    }

    fn cluster(
        &mut self,
        Cluster { font, text, glyphs }: &Cluster,
        size: f32,
        origin: &mut (f32, f32),
    ) {
        let usage = self.usages.entry(*font).or_default();
        let codes: Vec<_> = glyphs.iter().map(|it| usage.codes.remap(it.id)).collect();
        // A font maps each glyph to one text for copying. Any other text needs an `ActualText`
        // span.
        let is_known = matches!(codes[..], [only] if usage.texts.entry(only).or_insert_with(|| text.clone()) == text);
        if !is_known {
            let mut span = self
                .content
                .begin_marked_content_with_properties(Name(b"Span"));
            span.properties().actual_text(TextStr(text));
        }
        for (glyph, code) in glyphs.iter().zip(codes) {
            let place = (
                origin.0 + size * glyph.offset.0,
                origin.1 + size * glyph.offset.1,
            );
            self.show(*font, size, place, &code.to_be_bytes());
            origin.0 += size * glyph.advance;
        }
        if !is_known {
            self.content.end_marked_content();
        }
    }

    fn show(&mut self, font: usize, size: f32, (x, y): (f32, f32), codes: &[u8]) {
        self.content
            .set_font(Name(font_name(font).as_bytes()), size)
            .set_text_matrix([1.0, 0.0, 0.0, 1.0, x, y])
            .show(Str(codes));
    }

    pub fn fill(&mut self, (x, y): (f32, f32), (width, height): (f32, f32), colour: u32) {
        let [red, green, blue] = channels(colour);
        self.content
            .set_fill_rgb(red, green, blue)
            .rect(x, PAGE.1 - y - height, width, height)
            .fill_nonzero();
    }

    /// Draws an arrow as a curve that is horizontal at each of the points.
    pub fn arrow(&mut self, points: &[(f32, f32)], head: f32, colour: u32) {
        let points: Vec<_> = points.iter().map(|&(x, y)| (x, PAGE.1 - y)).collect();
        let [.., (before, _), (x, y)] = points[..] else {
            return;
        };
        let [red, green, blue] = channels(colour);
        self.content
            .set_stroke_rgb(red, green, blue)
            .set_line_width(0.5)
            .move_to(points[0].0, points[0].1);
        for (from, to) in points.iter().zip(&points[1..]) {
            let middle = (from.0 + to.0) / 2.0;
            self.content
                .cubic_to(middle, from.1, middle, to.1, to.0, to.1);
        }
        let back = x + head.copysign(before - x);
        self.content
            .move_to(back, y - head / 2.0)
            .line_to(x, y)
            .line_to(back, y + head / 2.0)
            .stroke();
    }
}

fn channels(colour: u32) -> [f32; 3] {
    let [_, rest @ ..] = colour.to_be_bytes();
    rest.map(|it| (f32::from(it) / 0.255).round() / 1000.0)
}
