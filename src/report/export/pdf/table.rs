//! Draws the tiles with the run's totals, and the table with a row for each class.

use super::pages::{LEFT, Pages, TOP, TextStyle, WIDTH};
use super::theme::{BODY, GREY, MUTED, RED, RULE, SHADE, STRONG, percent};
use crate::java::names::simple_name;
use crate::report::Count;
use crate::report::view::{ClassView, Figures};
use crate::subject::class::package_of;

const NAME_WIDTH: f32 = 190.0;
const BAR_WIDTH: f32 = 66.0;
const SMALL: TextStyle = TextStyle { size: 7.0, ..MUTED };

/// The title and the right edge of each column.
const COLUMNS: [(&str, f32); 5] = [
    ("Tests", LEFT + 220.0),
    ("Branches", LEFT + 298.0),
    ("Lines", LEFT + 376.0),
    ("Mutants", LEFT + 454.0),
    ("Findings", LEFT + WIDTH),
];

pub(super) fn tiles(pages: &mut Pages, totals: Figures) {
    let share = |label, it: Count| (label, percent(it), Some(it), fraction(it));
    let tiles = [
        share("Branches", totals.branches),
        share("Lines", totals.lines),
        share("Mutants killed", totals.mutants),
        ("Tests", totals.tests.to_string(), None, String::new()),
        (
            "Findings",
            totals.findings.to_string(),
            None,
            format!("{} medium or high", totals.bugs),
        ),
    ];
    let (step, y) = ((WIDTH + 6.0) / tiles.len() as f32, pages.y + 10.0);
    for (at, (label, figure, count, note)) in tiles.into_iter().enumerate() {
        let x = LEFT + step * at as f32;
        pages.fill((x, y), (step - 6.0, 62.0), SHADE);
        pages.text((x + 8.0, y + 5.0), label, MUTED);
        pages.text(
            (x + 8.0, y + 16.0),
            &figure,
            TextStyle {
                size: 16.0,
                ..STRONG
            },
        );
        count.inspect(|&it| pages.bar((x + 8.0, y + 40.0), (step - 22.0, 3.0), it));
        pages.text((x + 8.0, y + 46.0), &note, MUTED);
    }
    pages.y = y + 70.0;
}

/// Draws the table of classes, and repeats its header on each page.
pub(super) fn classes(pages: &mut Pages, classes: &[ClassView]) {
    let style = TextStyle { size: 8.0, ..BODY };
    for (at, class) in classes.iter().enumerate() {
        let place = [class.module, package_of(class.name)]
            .into_iter()
            .filter(|it| !it.is_empty());
        let place = place.collect::<Vec<_>>().join(" · ");
        let colour = if class.has_failed { RED } else { style.colour };
        let mut lines = Vec::new();
        for (text, style) in [
            (simple_name(class.name), TextStyle { colour, ..style }),
            (&place, SMALL),
        ] {
            let own = pages.wrap(text, style, NAME_WIDTH).into_iter().take(4);
            lines.extend(own.map(|it| (it, style)));
        }
        let height =
            style.line_height() * lines.len() as f32 + if lines.len() > 1 { 4.0 } else { 8.0 };
        pages.ensure_room(height);
        if at == 0 || pages.y <= TOP {
            head(pages);
        }
        let (
            y,
            Figures {
                tests,
                branches,
                lines: run,
                mutants,
                findings,
                bugs,
            },
        ) = (pages.y + 3.0, class.figures);
        pages.fill((LEFT, pages.y), (WIDTH, 0.4), RULE);
        for (row, (line, own)) in lines.iter().enumerate() {
            pages.text((LEFT, y + style.line_height() * row as f32), line, *own);
        }
        pages.text_right_aligned((COLUMNS[0].1, y), &tests.to_string(), style);
        for (count, (_, right)) in [branches, run, mutants].into_iter().zip(&COLUMNS[1..]) {
            pages.text((right - BAR_WIDTH, y + 1.0), &fraction(count), SMALL);
            pages.text_right_aligned((*right, y), &percent(count), style);
            pages.bar((right - BAR_WIDTH, y + 11.0), (BAR_WIDTH, 2.0), count);
        }
        let colour = if bugs > 0 { RED } else { style.colour };
        pages.text_right_aligned(
            (COLUMNS[4].1, y),
            &findings.to_string(),
            TextStyle { colour, ..style },
        );
        pages.y += height;
    }
}

fn head(pages: &mut Pages) {
    let style = TextStyle {
        size: 8.0,
        colour: GREY,
        ..STRONG
    };
    pages.text((LEFT, pages.y), "Class", style);
    for (title, right) in COLUMNS {
        pages.text_right_aligned((right, pages.y), title, style);
    }
    pages.y += style.line_height() + 3.0;
}

fn fraction(Count { covered, total }: Count) -> String {
    if total > 0 {
        format!("{covered}/{total}")
    } else {
        String::new()
    }
}
