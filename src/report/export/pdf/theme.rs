//! The PDF's colours, text styles, headings, badges and code blocks. They match `web/base.css`.

use super::fonts::Typeface;
use super::pages::{LEFT, Pages, TextStyle, WIDTH};
use crate::report::Count;
use crate::report::view::tests_of::Tone;

pub(super) const INK: u32 = 0x1c2128;
pub(super) const GREY: u32 = 0x59636e;
pub(super) const RULE: u32 = 0xd8dde3;
pub(super) const SHADE: u32 = 0xf3f5f7;
pub(super) const GREEN: u32 = 0x1a7f37;
pub(super) const AMBER: u32 = 0x8a5a00;
pub(super) const RED: u32 = 0xc4232e;

pub(super) const BODY: TextStyle = TextStyle {
    typeface: Typeface::Plain,
    size: 9.0,
    colour: INK,
};
pub(super) const STRONG: TextStyle = TextStyle {
    typeface: Typeface::Bold,
    ..BODY
};
pub(super) const MUTED: TextStyle = TextStyle {
    size: 8.0,
    colour: GREY,
    ..BODY
};
pub(super) const CODE: TextStyle = TextStyle {
    typeface: Typeface::Code,
    size: 7.3,
    colour: INK,
};

/// The indentation of the text under a badge and its title.
pub(super) const INDENT: f32 = 10.0;
const MAX_CODE_LINES: usize = 60;

impl Pages {
    /// Draws a heading, on a new page unless `following` points of content fit below it.
    pub fn heading(&mut self, title: &str, following: f32) {
        let style = TextStyle {
            size: 13.0,
            ..STRONG
        };
        self.y += 18.0;
        self.ensure_room(style.line_height() + 8.0 + following);
        self.bookmark(title);
        self.paragraph(0.0, title, style);
        self.fill((LEFT, self.y + 1.0), (WIDTH, 0.7), INK);
        self.y += 8.0;
    }

    /// Draws a coloured badge and a title, on a new page unless `following` points fit below them.
    pub fn entry(&mut self, (word, tone): (&str, Option<Tone>), title: &str, following: f32) {
        let (colour, back) = match tone {
            Some(Tone::Good) => (GREEN, 0xe2f6e6),
            Some(Tone::Warn) => (AMBER, 0xfff1c2),
            Some(Tone::Bad) => (RED, 0xffe3e1),
            None => (GREY, SHADE),
        };
        let style = TextStyle {
            size: 7.5,
            colour,
            ..STRONG
        };
        self.y += 7.0;
        self.ensure_room(STRONG.line_height() + following);
        let width = self.width(word, style) + 8.0;
        self.fill((LEFT, self.y + 0.5), (width, 11.5), back);
        self.text((LEFT + 4.0, self.y + 1.2), word, style);
        self.paragraph(width + 6.0, title, STRONG);
        self.y += 1.5;
    }

    pub fn code(&mut self, source: &str) {
        let mut lines = self.wrap(source, CODE, WIDTH - INDENT - 10.0);
        if lines.len() > MAX_CODE_LINES {
            let more = format!("… {} more lines", lines.len() - MAX_CODE_LINES);
            lines.splice(MAX_CODE_LINES.., [more]);
        }
        if lines.is_empty() {
            return;
        }
        let height = CODE.line_height() * lines.len() as f32 + 6.0;
        self.y += 3.0;
        self.ensure_room(height);
        self.fill((LEFT + INDENT, self.y), (WIDTH - INDENT, height), SHADE);
        for (row, line) in lines.iter().enumerate() {
            self.text(
                (
                    LEFT + INDENT + 5.0,
                    self.y + 3.0 + CODE.line_height() * row as f32,
                ),
                line,
                CODE,
            );
        }
        self.y += height;
    }

    pub fn bar(&mut self, corner: (f32, f32), (width, height): (f32, f32), count: Count) {
        self.fill(
            corner,
            (width, height),
            if count.total > 0 { RED } else { RULE },
        );
        let share = count.covered as f32 / count.total.max(1) as f32;
        if share > 0.0 {
            self.fill(corner, (width * share.min(1.0), height), GREEN);
        }
    }
}

/// Estimates the height of an entry with this source, counting at most 20 lines of it.
pub(super) fn height_of(source: &str) -> f32 {
    40.0 + CODE.line_height() * source.lines().count().min(20) as f32
}

/// Rounded down, so that 100% means all.
pub(super) fn percent(count: Count) -> String {
    count
        .covered
        .saturating_mul(100)
        .checked_div(count.total)
        .map_or("–".into(), |it| format!("{it}%"))
}
