//! Charts as SVG. Their text is left to the viewer's fonts, so none need be installed.

use super::axis::Axis;
use crate::document::{Chart, Marks, printable};
use plotters::prelude::*;

const SIZE: (u32, u32) = (600, 360);
/// Okabe and Ito's palette, which colour-blind readers can tell apart.
const COLOURS: [RGBColor; 7] = [
    RGBColor(0, 114, 178),
    RGBColor(230, 159, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(213, 94, 0),
    RGBColor(86, 180, 233),
    RGBColor(60, 60, 60),
];
const INK: RGBColor = RGBColor(28, 36, 48);
const GRID: RGBColor = RGBColor(228, 232, 237);
/// The width of a letter of a label, about.
const LETTER: i32 = 7;

fn font(size: i32) -> TextStyle<'static> {
    ("sans-serif", size).into_font().color(&INK)
}

fn clipped(text: &str, letters: usize) -> String {
    let text = printable(text);
    if text.chars().count() <= letters { text } else { text.chars().take(letters - 1).chain(['…']).collect() }
}

pub(crate) fn svg(chart: &Chart) -> Result<String, String> {
    let mut svg = String::new();
    draw(chart, &SVGBackend::with_string(&mut svg, SIZE).into_drawing_area()).map_err(|error| error.to_string())?;
    Ok(svg)
}

type Area<'a> = DrawingArea<SVGBackend<'a>, plotters::coord::Shift>;
type Drawn<T> = Result<T, DrawingAreaErrorKind<std::io::Error>>;

/// The title, and under it the legend. Gives the height that they take.
fn draw_head(chart: &Chart, area: &Area) -> Drawn<i32> {
    area.draw_text(&clipped(&chart.title, 66), &("sans-serif", 19, FontStyle::Bold).into_font().color(&INK), (2, 4))?;
    let entries: Vec<(String, RGBAColor)> = match chart.marks {
        Marks::Fan => [("median", 1.0), ("half of all sessions", 0.45), ("nine in ten", 0.2)]
            .map(|(name, depth)| (name.into(), COLOURS[0].mix(depth)))
            .into(),
        _ if chart.series.len() < 2 => return Ok(32),
        _ => chart
            .series
            .iter()
            .zip(COLOURS)
            .map(|(series, colour)| (clipped(&series.name, 30), colour.into()))
            .collect(),
    };
    let (mut x, mut y) = (2, 30);
    for (name, colour) in entries {
        let width = 32 + LETTER * name.chars().count() as i32;
        (x, y) = if x + width > SIZE.0 as i32 { (2, y + 18) } else { (x, y) };
        area.draw(&Rectangle::new([(x, y), (x + 11, y + 11)], colour.filled()))?;
        area.draw_text(&name, &font(16), (x + 16, y))?;
        x += width;
    }
    Ok(y + 26)
}

fn draw(chart: &Chart, area: &Area) -> Drawn<()> {
    area.fill(&WHITE)?;
    let series = &chart.series[..chart.series.len().min(COLOURS.len())];
    let points = || series.iter().flat_map(|series| &series.points);
    let x = Axis::new(&chart.x, points().map(|point| point.0), false);
    let y = Axis::new(&chart.y, points().map(|point| point.1), !matches!(chart.y, crate::document::Scale::Log(_)));
    let label_width = LETTER * y.ticks.iter().map(|(_, label)| label.chars().count() as i32).max().unwrap_or(0);
    let mut plot = ChartBuilder::on(area)
        .margin_top(draw_head(chart, area)?)
        .margin_right(24)
        .x_label_area_size(44)
        .y_label_area_size(label_width + 36)
        .build_cartesian_2d(x.clone(), y.clone())?;
    let mut mesh = plot.configure_mesh();
    mesh.x_desc(x.title)
        .y_desc(y.title)
        .label_style(font(15))
        .axis_desc_style(font(16))
        .bold_line_style(GRID)
        .axis_style(INK.mix(0.5));
    if chart.marks == Marks::Bars {
        mesh.disable_x_mesh();
    }
    mesh.draw()?;

    let placed = |index: usize| series[index].points.iter().map(|&(across, up)| (x.place(across), y.place(up)));
    for (index, colour) in COLOURS.into_iter().enumerate().take(series.len()) {
        match chart.marks {
            Marks::Bars => {
                let width = 0.8 / series.len() as f64;
                let left = index as f64 * width - 0.4;
                let bar = |(across, up): (f64, f64)| {
                    Rectangle::new([(across + left, y.place(0.0)), (across + left + width, up)], colour.filled())
                };
                plot.draw_series(placed(index).map(bar))?;
            }
            Marks::Lines => {
                plot.draw_series(LineSeries::new(placed(index), colour.stroke_width(2)))?;
                plot.draw_series(
                    placed(index)
                        .filter(|_| series[index].points.len() < 20)
                        .map(|at| Circle::new(at, 3, colour.filled())),
                )?;
            }
            Marks::Fan if index < 2 => {
                let outline: Vec<_> = placed(index).chain(placed(4 - index).rev()).collect();
                plot.draw_series([Polygon::new(outline, COLOURS[0].mix([0.2, 0.3][index]))])?;
            }
            Marks::Fan if index == 2 => {
                _ = plot.draw_series(LineSeries::new(placed(index), COLOURS[0].stroke_width(2)))?
            }
            Marks::Fan => {}
        }
    }
    area.present()
}
