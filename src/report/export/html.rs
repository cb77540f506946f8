//! One page that needs no other file. It holds the report as JSON, which `web/report` shows.
//!
//! Each class has a block of its own that is parsed only when it is opened, so a large run loads quickly.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use rayon::prelude::*;
use serde::Serialize;
use sha2::{Digest, Sha256};

use super::slashed;
use crate::java::names::is_within;
use crate::report::coverage::Line;
use crate::report::strength::Survivor;
use crate::report::view::graph::{BUG_KEY, Graph, HEAT, Node};
use crate::report::view::layout::Drawing;
use crate::report::view::sources::Sources;
use crate::report::view::tests_of::{TestView, tests_of};
use crate::report::view::timeline::Timeline;
use crate::report::view::{ClassView, Figures, View};
use crate::report::{Count, FindingReport, MissedLines, Uncovered};

pub(super) const MARK: &str = r#"<meta name="generator" content="testsmith">"#;

const STYLES: [&str; 2] = [
    include_str!("../../../web/base.css"),
    include_str!("../../../web/report/report.css"),
];

/// The page's scripts. They are concatenated, so each must follow those that it imports, and no two
/// may declare the same name.
const MODULES: [&str; 12] = [
    include_str!("../../../web/dom.js"),
    include_str!("../../../web/widgets.js"),
    include_str!("../../../web/report/data.js"),
    include_str!("../../../web/report/lists.js"),
    include_str!("../../../web/report/table.js"),
    include_str!("../../../web/report/findings.js"),
    include_str!("../../../web/report/tests.js"),
    include_str!("../../../web/report/source.js"),
    include_str!("../../../web/report/chart.js"),
    include_str!("../../../web/report/graph.js"),
    include_str!("../../../web/report/pages.js"),
    include_str!("../../../web/report/main.js"),
];

const MAX_CLASS_NODES: usize = 60;
const MAX_METHOD_NODES: usize = 120;
const GRAPH_WIDTH: f32 = 1100.0;

/// The types in `web/report/data.js` describe this and the other blocks.
#[derive(Serialize)]
struct Run<'a> {
    title: String,
    subtitle: String,
    remarks: Vec<String>,
    totals: Figures,
    classes: &'a [ClassView<'a>],
    timeline: Timeline,
    heat_labels: [&'static str; HEAT.len()],
    bug_label: &'static str,
}

#[derive(Serialize)]
struct ClassGraph<'a> {
    all: &'a [Node],
    drawing: Drawing,
}

#[derive(Serialize)]
struct Finding<'a> {
    subject: usize,
    /// Whether the finding's line is in the subject's own source.
    is_inside: bool,
    #[serde(flatten)]
    finding: &'a FindingReport,
}

#[derive(Serialize)]
struct Detail<'a> {
    file: Option<String>,
    source: Option<String>,
    is_stale: bool,
    own_branches: Count,
    lines: Vec<Line>,
    tests: Vec<TestView<'a>>,
    dropped: &'a [String],
    uncovered: &'a [Uncovered],
    missed_lines: &'a [MissedLines],
    survivors: &'a [Survivor],
    timeline: Timeline,
    drawing: Drawing,
}

pub(super) fn render(view: &View, sources: &Sources) -> String {
    let methods = Graph::of_methods(view);
    let classes = methods.by_class(view);
    let run = Run {
        title: view.title(),
        subtitle: view.subtitle(),
        remarks: view.remarks(),
        totals: view.totals(),
        classes: &view.classes,
        timeline: Timeline::of(&view.report.classes),
        heat_labels: HEAT.map(|it| it.1),
        bug_label: BUG_KEY,
    };
    let graph = ClassGraph {
        all: &classes.nodes,
        drawing: Drawing::of(&classes, MAX_CLASS_NODES, GRAPH_WIDTH),
    };
    let findings = view
        .findings()
        .into_iter()
        .map(|(subject, finding)| Finding {
            is_inside: is_within(&finding.class, view.classes[subject].name),
            subject,
            finding,
        });
    let mut data = block("run", &run)
        + &block("graph", &graph)
        + &block("findings", &findings.collect::<Vec<_>>());
    let details = view.classes.par_iter().zip(methods.split(view)).enumerate();
    data.par_extend(details.map(|(at, (class, graph))| {
        block(
            &format!("class-{at}"),
            &detail(view, class, &graph, sources),
        )
    }));

    // Browsers drop carriage returns before they check a hash of the content security policy.
    let (style, script) = (STYLES.concat().replace('\r', ""), script());
    let hash = |text: &str| BASE64_STANDARD.encode(Sha256::digest(text));
    format!(
        r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
{MARK}
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'sha256-{}'; script-src 'sha256-{}'">
<title>testsmith</title>
<style>{style}</style>
<main><noscript>This report needs JavaScript. Its PDF does not.</noscript></main>
{data}<script type="module">{script}</script>
</html>
"#,
        hash(&style),
        hash(&script)
    )
}

fn detail<'a>(view: &View, class: &ClassView<'a>, graph: &Graph, sources: &Sources) -> Detail<'a> {
    let (report, source) = (class.report, sources.of(class.report));
    Detail {
        file: report
            .file
            .as_deref()
            .map(|it| slashed(&view.report.relative(it))),
        is_stale: source.as_ref().is_some_and(|it| it.is_stale),
        source: source.map(|it| it.text),
        own_branches: report.branches,
        lines: class
            .file()
            .map_or_else(|| own_lines(class), |it| it.lines)
            .into_values()
            .collect(),
        tests: tests_of(report),
        dropped: &report.drop_reasons,
        uncovered: &report.uncovered,
        missed_lines: &report.missed_lines,
        survivors: report.mutation.as_ref().map_or(&[], |it| &it.survivors),
        timeline: Timeline::of(std::slice::from_ref(report)),
        drawing: Drawing::of(graph, MAX_METHOD_NODES, GRAPH_WIDTH),
    }
}

/// Line coverage from the class's own tests, for a run that did not measure all suites together.
fn own_lines(class: &ClassView) -> BTreeMap<usize, Line> {
    let (suite, mut lines) = (&class.report.suite, BTreeMap::new());
    let missed = class
        .report
        .missed_lines
        .iter()
        .flat_map(|it| &it.lines)
        .map(|it| (*it, 0));
    let run = suite
        .tests
        .iter()
        .flat_map(|it| &it.lines)
        .map(|it| (*it, 1));
    for (number, covered) in missed.chain(run) {
        lines.insert(
            number as usize,
            Line::from([number as usize, covered, 1, 0, 0]),
        );
    }
    for (branch, number) in suite.branch_lines.iter().enumerate() {
        if let Some(line) = lines.get_mut(&(*number as usize)) {
            line.branches.total += 1;
            line.branches.covered += usize::from(
                suite
                    .tests
                    .iter()
                    .any(|it| it.branches.binary_search(&branch).is_ok()),
            );
        }
    }
    lines
}

/// Embeds JSON in the page. Every `<` is escaped, so that no text can close the element or open a
/// comment.
fn block(id: &str, value: &impl Serialize) -> String {
    let json = serde_json::to_string(value)
        .unwrap_or_default()
        .replace('<', "\\u003c");
    format!("<script type=\"application/json\" id=\"{id}\">{json}</script>\n")
}

fn script() -> String {
    let mut is_import = false;
    let lines = MODULES.iter().flat_map(|it| it.lines()).filter(|line| {
        let is_dropped = is_import || line.starts_with("import ");
        is_import = is_dropped && !line.ends_with(';');
        !is_dropped
    });
    lines.flat_map(|it| [it, "\n"]).collect()
}
