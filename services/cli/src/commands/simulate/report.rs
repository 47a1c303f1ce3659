//! A simulation's table and plot.

use super::trial::{Outcome, Plan};
use anyhow::{Context, Result};
use plotters::prelude::*;
use std::path::Path;

/// Told apart with any kind of colour vision.
const COLOURS: [RGBColor; 7] = [
    RGBColor(0, 114, 178),
    RGBColor(120, 120, 120),
    RGBColor(230, 159, 0),
    RGBColor(0, 158, 115),
    RGBColor(213, 94, 0),
    RGBColor(204, 121, 167),
    RGBColor(86, 180, 233),
];

#[derive(serde::Serialize)]
pub struct Row {
    pub task: String,
    pub scheme: String,
    pub pruning: String,
    #[serde(flatten)]
    pub outcome: Outcome,
}

pub fn table(rows: &[Row], plan: &Plan) -> Result<()> {
    let mut header = ["TASK", "SCHEME", "PRUNING"].map(String::from).to_vec();
    header.extend(plan.targets.iter().map(|target| format!("TO F1 {target}")));
    header.extend(
        plan.at
            .iter()
            .flat_map(|at| [format!("F1 AT {at}"), format!("RECALL AT {at}")]),
    );
    header.extend(plan.audit.into_iter().flat_map(|_| {
        [
            "PRECISION HELD (WIDTH)".into(),
            "RECALL HELD (WIDTH)".into(),
        ]
    }));
    let cells = |Row {
                     task,
                     scheme,
                     pruning,
                     outcome,
                 }: &Row| {
        let mut cells = [task, scheme, pruning].map(String::clone).to_vec();
        cells.extend(outcome.reached.iter().map(|reached| {
            format!(
                "{}{:.0}",
                if reached.gave_up > 0 { ">" } else { "" },
                reached.labels
            )
        }));
        let points = plan
            .at
            .iter()
            .filter_map(|&at| outcome.curve.iter().find(|point| point.labels == at));
        cells.extend(
            points
                .flat_map(|point| [point.f1, point.recall])
                .map(|value| format!("{value:.3}")),
        );
        cells.extend(outcome.audit.iter().flat_map(|audit| {
            [0, 1].map(|i| format!("{:.2} ({:.2})", audit.coverage[i], audit.width[i]))
        }));
        cells
    };
    crate::output::table([header].into_iter().chain(rows.iter().map(cells)).collect())
}

/// A panel for each task. A scheme keeps its colour, and is dashed with pruning.
pub fn plot(rows: &[Row], path: &Path) -> Result<()> {
    let tasks: Vec<_> = rows.chunk_by(|a, b| a.task == b.task).collect();
    let across = tasks.len().min(3);
    let down = tasks.len().div_ceil(3);
    let page = SVGBackend::new(path, (560 * across as u32, 400 * down as u32)).into_drawing_area();
    page.fill(&WHITE)?;
    for (panel, rows) in page.split_evenly((down, across)).iter().zip(tasks) {
        let end = rows
            .iter()
            .flat_map(|row| &row.outcome.curve)
            .map(|point| point.labels)
            .fold(10, usize::max) as f64;
        let mut frame = ChartBuilder::on(panel);
        frame
            .caption(&rows[0].task, ("sans-serif", 20))
            .margin(14)
            .x_label_area_size(36)
            .y_label_area_size(44);
        let mut chart = frame.build_cartesian_2d((2.0..end).log_scale(), 0.0..1.0)?;
        chart
            .configure_mesh()
            .x_desc("Labels")
            .y_desc("Mean F1")
            .x_label_formatter(&|x| format!("{x:.0}"))
            .max_light_lines(0)
            .draw()?;
        for (scheme, colour) in rows
            .chunk_by(|a, b| a.scheme == b.scheme)
            .zip(COLOURS.into_iter().cycle())
        {
            for (row, number) in scheme.iter().zip(0..) {
                let points = row
                    .outcome
                    .curve
                    .iter()
                    .map(|point| (point.labels as f64, point.f1));
                let style = colour.stroke_width(2);
                if number == 0 {
                    let series = chart.draw_series(LineSeries::new(points, style))?;
                    series
                        .label(&row.scheme)
                        .legend(move |(x, y)| PathElement::new([(x, y), (x + 16, y)], style));
                } else {
                    chart.draw_series(DashedLineSeries::new(
                        points,
                        6 / number.min(3),
                        4,
                        colour.stroke_width(1),
                    ))?;
                }
            }
        }
        chart
            .configure_series_labels()
            .position(SeriesLabelPosition::UpperLeft)
            .background_style(WHITE.mix(0.8))
            .draw()?;
    }
    page.present()
        .with_context(|| format!("cannot write {}", path.display()))?;
    eprintln!(
        "The plot is in {}; any dashed lines are with pruning.",
        path.display()
    );
    Ok(())
}
