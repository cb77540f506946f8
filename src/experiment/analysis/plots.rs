//! The plots, as SVG.

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::statistics::{mean, median};
use super::summaries::FEATURES;
use super::{BRANCHES, Metric, Study, Treatment};
use crate::experiment::results::Origin;

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type PlotResult<T = ()> = Result<T, DrawingAreaErrorKind<std::io::Error>>;

const WIDTH: u32 = 820;
const FONT: &str = "sans-serif";
const GRID: RGBColor = RGBColor(228, 228, 228);
/// Okabe and Ito's colours, which the colour-blind can tell apart.
const COLOURS: [RGBColor; 8] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(60, 60, 60),
    RGBColor(160, 150, 30),
];
const STEPS: u32 = 200;

/// Draws all plots, and returns each with its name.
pub(super) fn draw(study: &Study) -> PlotResult<Vec<(&'static str, String)>> {
    let mut plots = Vec::new();
    for metric in study.metrics() {
        let treatments: Vec<_> = study.having(metric).collect();
        let height = 50 + study.subjects.len() as u32 * (12 + 6 * treatments.len() as u32).max(22);
        let title = format!(
            "{}, %: the median and the range of each class's runs",
            metric.title
        );
        plots.push((
            metric.name,
            figure(study, &treatments, &title, height, |area| {
                by_class(study, &treatments, metric, area)
            })?,
        ));
    }
    let timed: Vec<_> = study
        .treatments
        .iter()
        .filter(|treatment| treatment.rows.iter().any(|it| !it.timeline.is_empty()))
        .collect();
    if !timed.is_empty() {
        plots.push((
            "over-time",
            figure(
                study,
                &timed,
                "Mean branch coverage during the search, %, by each tool's own count",
                340,
                |area| over_time(study, &timed, area),
            )?,
        ));
    }
    let treatments: Vec<_> = study.having(BRANCHES).collect();
    if !treatments.is_empty() {
        plots.push((
            "features",
            figure(
                study,
                &treatments,
                "Median branch coverage, %, against the features of a class",
                280,
                |area| features(study, &treatments, area),
            )?,
        ));
    }
    Ok(plots)
}

/// The style of a treatment's marks. They are hollow for imported results.
fn mark_style(study: &Study, treatment: &Treatment) -> ShapeStyle {
    let colour = COLOURS[study
        .treatments
        .iter()
        .position(|it| it.label == treatment.label)
        .unwrap_or(0)
        % COLOURS.len()];
    ShapeStyle {
        color: colour.into(),
        filled: treatment.rows[0].origin == Origin::SideBySide,
        stroke_width: 1,
    }
}

fn plain(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// A title and a legend, above what `body` draws.
fn figure(
    study: &Study,
    treatments: &[&Treatment],
    title: &str,
    height: u32,
    body: impl FnOnce(&Area) -> PlotResult,
) -> PlotResult<String> {
    let (mut x, mut y, mut legend) = (20, 50, Vec::new());
    for treatment in treatments {
        let label = if treatment.rows[0].origin == Origin::SideBySide
            && study
                .treatments
                .iter()
                .any(|it| it.origin() != treatment.origin())
        {
            format!("{} (run here)", treatment.label)
        } else {
            treatment.label.clone()
        };
        let width = 34 + 7 * label.chars().count() as i32;
        if x > 20 && x + width > WIDTH as i32 {
            (x, y) = (20, y + 20);
        }
        legend.push((x, y, plain(&label), mark_style(study, treatment)));
        x += width;
    }
    let mut svg = String::new();
    {
        let root =
            SVGBackend::with_string(&mut svg, (WIDTH, height + y as u32 + 14)).into_drawing_area();
        root.fill(&WHITE)?;
        let left = |size| TextStyle::from((FONT, size)).pos(Pos::new(HPos::Left, VPos::Center));
        root.draw(&Text::new(title, (16, 22), left(19)))?;
        for (x, y, label, mark_style) in legend {
            root.draw(&Circle::new((x, y), 4, mark_style))?;
            root.draw(&Text::new(label, (x + 10, y), left(15)))?;
        }
        body(&root.split_vertically(y + 14).1)?;
        root.present()?;
    }
    Ok(svg)
}

fn by_class(study: &Study, treatments: &[&Treatment], metric: Metric, area: &Area) -> PlotResult {
    let (count, names) = (
        study.subjects.len() as f64,
        study.subjects.iter().map(|it| plain(study.short(it.0))),
    );
    let margin = (16
        + 7 * names
            .clone()
            .map(|it| it.chars().count() as u32)
            .max()
            .unwrap_or(0))
    .min(WIDTH / 2);
    let mut chart = ChartBuilder::on(area)
        .margin(10)
        .margin_left(margin)
        .x_label_area_size(26)
        .build_cartesian_2d(-2.0..102.0, -count..0.0)?;
    chart
        .configure_mesh()
        .disable_y_mesh()
        .disable_y_axis()
        .max_light_lines(0)
        .bold_line_style(GRID)
        .x_label_formatter(&|it| format!("{it:.0}"))
        .label_style((FONT, 15))
        .draw()?;
    let right = TextStyle::from((FONT, 15)).pos(Pos::new(HPos::Right, VPos::Center));
    for (row, (subject, name)) in study.subjects.iter().zip(names).enumerate() {
        let top = -(row as f64);
        chart.draw_series([PathElement::new([(-2.0, top), (102.0, top)], GRID)])?;
        let ((x, y), base) = (
            chart.backend_coord(&(-2.0, top - 0.5)),
            area.get_base_pixel(),
        );
        area.draw(&Text::new(
            name,
            (x - base.0 - 6, y - base.1),
            right.clone(),
        ))?;
        for (place, treatment) in treatments.iter().enumerate() {
            let (values, y) = (
                treatment.values(metric, subject.0),
                top - (place as f64 + 1.5) / (treatments.len() as f64 + 2.0),
            );
            chart.draw_series([PathElement::new(
                values.iter().map(|&it| (it, y)).collect::<Vec<_>>(),
                mark_style(study, treatment).stroke_width(2),
            )])?;
            chart.draw_series(
                median(&values).map(|it| Circle::new((it, y), 4, mark_style(study, treatment))),
            )?;
        }
    }
    Ok(())
}

fn over_time(study: &Study, treatments: &[&Treatment], area: &Area) -> PlotResult {
    let end_of = |treatment: &Treatment| {
        let budget = treatment.rows[0]
            .budget
            .strip_suffix('s')
            .and_then(|it| it.parse().ok());
        budget.unwrap_or_else(|| {
            treatment
                .rows
                .iter()
                .filter_map(|it| Some(it.timeline.last()?.0))
                .fold(0.1, f64::max)
        })
    };
    let end = treatments.iter().map(|it| end_of(it)).fold(0.0, f64::max);
    let mut chart = ChartBuilder::on(area)
        .margin(14)
        .x_label_area_size(42)
        .y_label_area_size(36)
        .build_cartesian_2d(0.0..end, 0.0..100.5)?;
    chart
        .configure_mesh()
        .max_light_lines(0)
        .bold_line_style(GRID)
        .x_desc("Seconds")
        .y_label_formatter(&|it| format!("{it:.0}"))
        .label_style((FONT, 15))
        .draw()?;
    for treatment in treatments {
        let reached = |time: f64| {
            let runs = treatment.rows.iter().filter(|it| !it.timeline.is_empty());
            let values: Vec<_> = runs
                .map(|row| {
                    row.timeline
                        .iter()
                        .rfind(|it| it.0 <= time)
                        .map_or(0.0, |it| it.1)
                })
                .collect();
            (time, mean(&values).unwrap_or(0.0))
        };
        let points =
            (0..=STEPS).map(|it| reached(end_of(treatment) * f64::from(it) / f64::from(STEPS)));
        chart.draw_series(LineSeries::new(
            points,
            mark_style(study, treatment).stroke_width(2),
        ))?;
    }
    Ok(())
}

fn features(study: &Study, treatments: &[&Treatment], area: &Area) -> PlotResult {
    for (panel, (name, of)) in area.split_evenly((1, FEATURES.len())).iter().zip(FEATURES) {
        let most = study
            .subjects
            .iter()
            .map(|it| of(&it.1))
            .max()
            .unwrap_or(0)
            .max(5) as f64;
        let mut chart = ChartBuilder::on(panel)
            .margin(12)
            .x_label_area_size(42)
            .y_label_area_size(32)
            .build_cartesian_2d(-0.03 * most..1.05 * most, -3.0..103.0)?;
        let whole = |it: &f64| format!("{it:.0}");
        chart
            .configure_mesh()
            .max_light_lines(0)
            .bold_line_style(GRID)
            .x_labels(5)
            .x_desc(name)
            .x_label_formatter(&whole)
            .y_label_formatter(&whole)
            .label_style((FONT, 15))
            .draw()?;
        for treatment in treatments {
            chart.draw_series(
                study
                    .by_subject(treatment, BRANCHES, median)
                    .iter()
                    .map(|it| {
                        Circle::new((of(&it.0) as f64, it.1), 3, mark_style(study, treatment))
                    }),
            )?;
        }
    }
    Ok(())
}
