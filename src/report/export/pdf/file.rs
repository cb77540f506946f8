//! The objects of a PDF file: pages, bookmarks, and the parts of fonts that the pages use.

use std::collections::BTreeMap;
use std::io::Write;

use flate2::Compression;
use flate2::write::ZlibEncoder;
use pdf_writer::types::{CidFontType, FontFlags, SystemInfo, UnicodeCmap};
use pdf_writer::{Filter, Finish, Name, Pdf, Rect, Ref, Str, TextStr};
use rustybuzz::ttf_parser::{Face, GlyphId, name_id};
use subsetter::GlyphRemapper;

use super::fonts::Font;
use crate::{Error, Result};

/// A4, in points.
pub(super) const PAGE: (f32, f32) = (595.0, 842.0);

const IDENTITY: SystemInfo = SystemInfo {
    registry: Str(b"Adobe"),
    ordering: Str(b"Identity"),
    supplement: 0,
};

/// The glyphs of one font that were drawn, and the text that each stands for when it is copied.
#[derive(Default)]
pub(super) struct UsedGlyphs {
    pub codes: GlyphRemapper,
    pub texts: BTreeMap<u16, String>,
}

pub(super) struct Bookmark {
    pub title: String,
    pub page: usize,
    /// The distance from the top of the page.
    pub y: f32,
}

pub(super) fn font_name(number: usize) -> String {
    format!("F{number}")
}

/// Builds the file. `pages` are content streams, and the keys of `usages` are indices into `fonts`.
pub(super) fn assemble(
    title: &str,
    pages: &[Vec<u8>],
    bookmarks: &[Bookmark],
    (fonts, usages): (&[Font], &BTreeMap<usize, UsedGlyphs>),
) -> Result<Vec<u8>> {
    let (mut pdf, mut next) = (Pdf::new(), Ref::new(1));
    let [catalog, tree, outline, info] = [(); 4].map(|()| next.bump());
    pdf.catalog(catalog)
        .pages(tree)
        .outlines(outline)
        .lang(TextStr("en"));
    pdf.document_info(info)
        .title(TextStr(title))
        .producer(TextStr("testsmith"));

    let embed = |(&number, usage)| {
        Ok((
            font_name(number),
            embed(&mut pdf, &mut next, &fonts[number], usage)?,
        ))
    };
    let embedded = usages.iter().map(embed).collect::<Result<Vec<_>>>()?;
    let ids: Vec<_> = pages.iter().map(|_| next.bump()).collect();
    let mut all = pdf.pages(tree);
    all.kids(ids.iter().copied())
        .count(ids.len() as i32)
        .media_box(Rect::new(0.0, 0.0, PAGE.0, PAGE.1));
    all.resources().fonts().pairs(
        embedded
            .iter()
            .map(|(name, id)| (Name(name.as_bytes()), *id)),
    );
    all.finish();
    for (&id, content) in ids.iter().zip(pages) {
        let stream = next.bump();
        pdf.page(id).parent(tree).contents(stream);
        pdf.stream(stream, &deflated(content))
            .filter(Filter::FlateDecode);
    }

    let items: Vec<_> = bookmarks.iter().map(|_| next.bump()).collect();
    let mut root = pdf.outline(outline);
    if let (Some(&first), Some(&last)) = (items.first(), items.last()) {
        root.first(first).last(last).count(items.len() as i32);
    }
    root.finish();
    for (at, Bookmark { title, page, y }) in bookmarks.iter().enumerate() {
        let mut item = pdf.outline_item(items[at]);
        item.title(TextStr(title)).parent(outline);
        if at > 0 {
            item.prev(items[at - 1]);
        }
        if let Some(&following) = items.get(at + 1) {
            item.next(following);
        }
        item.dest().page(ids[*page]).xyz(0.0, PAGE.1 - y, None);
    }
    Ok(pdf.finish())
}

fn embed(pdf: &mut Pdf, next: &mut Ref, font: &Font, usage: &UsedGlyphs) -> Result<Ref> {
    let unfit = |why: String| Error::Failed(format!("cannot put a font into the PDF: {why}"));
    let face = Face::parse(&font.data, font.index).map_err(|it| unfit(it.to_string()))?;
    let subset = subsetter::subset(&font.data, font.index, &usage.codes)
        .map_err(|it| unfit(it.to_string()))?;
    let mut names = face
        .names()
        .into_iter()
        .filter(|it| it.name_id == name_id::POST_SCRIPT_NAME);
    // PDF marks a subset of a font with a prefix of six capitals and a plus sign.
    let name = format!(
        "TSMITH+{}",
        names
            .find_map(|it| it.to_string())
            .unwrap_or_else(|| format!("Font{}", next.get()))
    );
    let name = Name(name.as_bytes());
    let thousandths = |units: f32| 1000.0 * units / f32::from(face.units_per_em());
    let is_cff = face.tables().cff.is_some();
    let [whole, descendant, descriptor, map, file] = [(); 5].map(|()| next.bump());

    pdf.type0_font(whole)
        .base_font(name)
        .encoding_predefined(Name(b"Identity-H"))
        .descendant_font(descendant)
        .to_unicode(map);
    let mut glyphs = pdf.cid_font(descendant);
    glyphs.subtype(if is_cff {
        CidFontType::Type0
    } else {
        CidFontType::Type2
    });
    glyphs
        .base_font(name)
        .system_info(IDENTITY)
        .font_descriptor(descriptor);
    if !is_cff {
        glyphs.cid_to_gid_map_predefined(Name(b"Identity"));
    }
    let advance = |id| thousandths(face.glyph_hor_advance(GlyphId(id)).unwrap_or(0).into());
    glyphs
        .widths()
        .consecutive(0, usage.codes.remapped_gids().map(advance));
    glyphs.finish();

    let bounds = face.global_bounding_box();
    let [left, bottom, right, top, ascent, descent] = [
        bounds.x_min,
        bounds.y_min,
        bounds.x_max,
        bounds.y_max,
        face.ascender(),
        face.descender(),
    ]
    .map(|it| thousandths(it.into()));
    pdf.font_descriptor(descriptor)
        .name(name)
        .flags(FontFlags::SYMBOLIC)
        .bbox(Rect::new(left, bottom, right, top))
        .italic_angle(0.0)
        .ascent(ascent)
        .descent(descent)
        .cap_height(ascent)
        .stem_v(80.0)
        .pair(Name(if is_cff { b"FontFile3" } else { b"FontFile2" }), file);

    let mut texts = UnicodeCmap::new(Name(b"Custom"), IDENTITY);
    usage
        .texts
        .iter()
        .for_each(|(&code, text)| texts.pair_with_multiple(code, text.chars()));
    pdf.cmap(map, &deflated(&texts.finish()))
        .filter(Filter::FlateDecode);
    let data = deflated(&subset);
    let mut stream = pdf.stream(file, &data);
    stream.filter(Filter::FlateDecode);
    match is_cff {
        true => stream.pair(Name(b"Subtype"), Name(b"OpenType")),
        false => stream.pair(Name(b"Length1"), subset.len() as i32),
    };
    Ok(whole)
}

fn deflated(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::default());
    // Writing to memory cannot fail.
    encoder
        .write_all(bytes)
        .and_then(|()| encoder.finish())
        .unwrap_or_default()
}
