//! Scales a call graph to fit a page, and draws it with its key.

use super::pages::{BOTTOM, LEFT, Pages, TOP, TextStyle, WIDTH};
use super::theme::{BODY, CODE, GREY, MUTED, RED, RULE};
use crate::report::view::graph::{BUG_KEY, Graph, HEAT};
use crate::report::view::layout::{Drawing, NODE_HEIGHT, PADDING};

const MAX_NODES: usize = 80;
/// A `Drawing` assumes labels of 12 points, which is too large on paper.
const USUAL_SCALE: f32 = 0.6;
const LEAST_SCALE: f32 = 0.42;
/// This leaves room for the heading and the key.
const MAX_HEIGHT: f32 = BOTTOM - TOP - 90.0;

pub(super) struct Figure {
    drawing: Drawing,
    scale: f32,
}

impl Figure {
    /// Leaves out the nodes that least need attention, until the rest are large enough to read.
    pub fn of(graph: &Graph) -> Self {
        let mut count = graph.nodes.len().min(MAX_NODES);
        loop {
            let drawing = Drawing::of(graph, count, WIDTH / USUAL_SCALE);
            let scale = USUAL_SCALE
                .min(WIDTH / drawing.width)
                .min(MAX_HEIGHT / drawing.height);
            if scale >= LEAST_SCALE || count <= 1 {
                return Self { drawing, scale };
            }
            count -= count.div_ceil(10);
        }
    }

    pub fn height(&self) -> f32 {
        self.scale * self.drawing.height + 34.0
    }

    /// `noun` says what its nodes are, in the plural.
    pub fn draw(&self, pages: &mut Pages, noun: &str) {
        let Self { drawing, scale } = self;
        pages.ensure_room(self.height());
        key(pages);
        if drawing.omitted > 0 {
            let (shown, all) = (drawing.nodes.len(), drawing.nodes.len() + drawing.omitted);
            let note = format!(
                "The {shown} {noun} that most need attention, of {all}. The DOT export has all."
            );
            pages.paragraph(0.0, &note, MUTED);
        }
        let top = pages.y + 6.0;
        let place = |(x, y): (f32, f32)| (LEFT + scale * x, top + scale * y);
        for edge in &drawing.edges {
            let points: Vec<_> = edge.points.iter().copied().map(place).collect();
            pages.arrow(&points, 6.0 * scale, GREY);
        }
        for placed in &drawing.nodes {
            let size = (scale * placed.width, scale * NODE_HEIGHT);
            swatch(
                pages,
                place((placed.x, placed.y)),
                size,
                HEAT[placed.node.heat].0,
                placed.node.has_bug,
            );
            pages.text(
                place((placed.x + PADDING, placed.y + 3.5)),
                &placed.text,
                TextStyle {
                    size: 12.0 * scale,
                    ..CODE
                },
            );
            pages.text(
                place((placed.x + PADDING, placed.y + 20.0)),
                &placed.node.detail,
                TextStyle {
                    size: 10.5 * scale,
                    ..BODY
                },
            );
        }
        pages.y = top + scale * drawing.height + 4.0;
    }
}

fn key(pages: &mut Pages) {
    let (title, y) = ("Missed branches:", pages.y);
    pages.text((LEFT, y), title, MUTED);
    let mut x = LEFT + pages.width(title, MUTED) + 8.0;
    let levels = HEAT.iter().map(|&(colour, label)| (colour, label, false));
    for (colour, label, has_bug) in levels.chain([(0xffffff, BUG_KEY, true)]) {
        swatch(pages, (x, y + 1.5), (8.0, 8.0), colour, has_bug);
        pages.text((x + 11.0, y), label, MUTED);
        x += pages.width(label, MUTED) + 21.0;
    }
    pages.y += MUTED.line_height() + 2.0;
}

fn swatch(
    pages: &mut Pages,
    (x, y): (f32, f32),
    (width, height): (f32, f32),
    colour: u32,
    has_bug: bool,
) {
    let (border, edge) = if has_bug { (1.3, RED) } else { (0.4, RULE) };
    pages.fill((x, y), (width, height), edge);
    pages.fill(
        (x + border, y + border),
        (width - 2.0 * border, height - 2.0 * border),
        colour,
    );
}
