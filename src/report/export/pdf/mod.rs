//! The report on paper: the run as a whole, its likely bugs, each class's tests, then the minor findings.

mod file;
mod fonts;
mod graph;
mod pages;
mod table;
mod theme;

use self::graph::Figure;
use self::pages::{Pages, TextStyle};
use self::theme::{BODY, CODE, INDENT, MUTED, RED, STRONG, height_of};
use super::{Exported, slashed};
use crate::Result;
use crate::findings::Severity;
use crate::report::FindingReport;
use crate::report::summary::{counted, outcome};
use crate::report::view::graph::Graph;
use crate::report::view::tests_of::{TestView, Tone, tests_of};
use crate::report::view::{ClassView, View, is_bug};

pub(super) const MARK: &str = "/Producer (testsmith)";

/// With more tests than this, the PDF says what each is for and leaves out its source.
const MAX_QUOTED_TESTS: usize = 500;
const FAILURE: TextStyle = TextStyle {
    colour: RED,
    ..CODE
};

pub(super) fn render(view: &View) -> Result<Exported> {
    let (mut pages, title, totals) = (Pages::new(MUTED), view.title(), view.totals());
    let quotes_tests = totals.tests <= MAX_QUOTED_TESTS;
    pages.paragraph(
        0.0,
        &title,
        TextStyle {
            size: 19.0,
            ..STRONG
        },
    );
    pages.paragraph(0.0, &view.subtitle(), MUTED);
    table::tiles(&mut pages, totals);
    view.remarks()
        .iter()
        .for_each(|it| pages.paragraph(0.0, it, BODY));
    if !quotes_tests {
        pages.paragraph(
            0.0,
            "The tests' source is left out for length. The HTML report has it.",
            BODY,
        );
    }

    pages.heading("Coverage", 80.0);
    table::classes(&mut pages, &view.classes);

    let methods = Graph::of_methods(view);
    if view.classes.len() > 1 && !methods.nodes.is_empty() {
        let figure = Figure::of(&methods.by_class(view));
        pages.heading("Calls between classes", figure.height());
        figure.draw(&mut pages, "classes");
    }

    let all = view.findings().into_iter().map(|it| it.1);
    let (bugs, minor): (Vec<_>, Vec<_>) = all.partition(|it| is_bug(it));
    findings(&mut pages, "Findings of medium or high severity", &bugs);

    for (it, graph) in view.classes.iter().zip(methods.split(view)) {
        class(&mut pages, view, it, &graph, quotes_tests);
    }
    findings(&mut pages, "Minor findings", &minor);
    let missing_letters = &pages.fonts.missing_letters;
    let warning = missing_letters.first().map(|first| {
        format!(
            "no font on this machine has {}, such as {first}, so the PDF has escapes for them\n  install a font for that script, such as one of Noto's, and export again",
            counted(missing_letters.len(), "character")
        )
    });
    Ok(Exported {
        bytes: pages.finish(&title)?,
        warning,
    })
}

fn findings(pages: &mut Pages, title: &str, all: &[&FindingReport]) {
    if let Some(first) = all.first() {
        pages.heading(title, height_of(&first.reproducer) + 20.0);
        all.iter().for_each(|it| finding(pages, it));
    }
}

fn finding(pages: &mut Pages, finding: &FindingReport) {
    let badge = match finding.severity {
        Severity::High => ("high", Some(Tone::Bad)),
        Severity::Medium => ("medium", Some(Tone::Warn)),
        Severity::Low => ("low", None),
        Severity::Info => ("info", None),
    };
    pages.entry(badge, &finding.summary, height_of(&finding.reproducer));
    pages.paragraph(
        INDENT,
        &format!("{}, line {}", finding.class, finding.line),
        MUTED,
    );
    let thrown: Vec<_> = finding
        .exception
        .iter()
        .chain(&finding.message)
        .map(String::as_str)
        .collect();
    pages.paragraph(INDENT, &thrown.join(": "), FAILURE);
    pages.code(&finding.reproducer);
}

fn class(pages: &mut Pages, view: &View, class: &ClassView, graph: &Graph, quotes_tests: bool) {
    let figure = (!graph.nodes.is_empty()).then(|| Figure::of(graph));
    pages.heading(
        class.name,
        36.0 + figure.as_ref().map_or(0.0, Figure::height),
    );
    let colour = if class.has_failed { RED } else { BODY.colour };
    pages.paragraph(0.0, &outcome(class.report), TextStyle { colour, ..BODY });
    if let Some(file) = &class.report.file {
        pages.paragraph(0.0, &slashed(&view.report.relative(file)), MUTED);
    }
    if let Some(figure) = figure {
        pages.y += 6.0;
        figure.draw(pages, "methods");
    }
    for it in tests_of(class.report) {
        test(pages, &it, if quotes_tests { it.source } else { "" });
    }
    for reason in &class.report.drop_reasons {
        pages.entry(("dropped", Some(Tone::Warn)), reason, 0.0);
    }
}

fn test(pages: &mut Pages, test: &TestView, source: &str) {
    pages.entry((test.result, Some(test.tone)), test.name, height_of(source));
    let mut tags = test.tags.join(", ");
    if let Some(first) = tags.get_mut(..1) {
        first.make_ascii_uppercase();
        tags.push('.');
    }
    let sentences: Vec<_> = [&tags, test.rationale, &test.merit]
        .into_iter()
        .filter(|it| !it.is_empty())
        .collect();
    pages.paragraph(INDENT, &sentences.join(" "), BODY);
    pages.paragraph(INDENT, test.failure, FAILURE);
    pages.code(source);
}
