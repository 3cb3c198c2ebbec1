//! Drawing a chart. An SVG chart leaves its text to the viewer's fonts, so no font need be installed.

use super::axis::Axis;
use super::readouts::{self, Readout};
use crate::document::{Chart, Marks, Scale, printable};
use plotters::prelude::*;
use plotters::style::register_font;
use std::sync::Once;

pub(super) const SIZE: (u32, u32) = (600, 360);
/// The size at which a page shows a chart in a narrow place, so that its text stays as large.
pub(super) const NARROW: (u32, u32) = (335, 330);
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
const AXIS: RGBColor = RGBColor(141, 145, 151);
const GRID: RGBColor = RGBColor(228, 232, 237);
/// The approximate width of one letter of a label, in pixels.
const LETTER: i32 = 7;

/// Cuts a text to at most this many letters, ending it with an ellipsis if it was longer.
fn clipped(text: &str, letters: usize) -> String {
    let text = printable(text);
    if text.chars().count() <= letters { text } else { text.chars().take(letters - 1).chain(['…']).collect() }
}

pub(crate) fn svg(chart: &Chart) -> Result<String, String> {
    with_readouts(chart, SIZE).map(|(svg, _)| svg)
}

/// Returns a chart of this size as SVG, with what it says of the values under the pointer.
pub(super) fn with_readouts(chart: &Chart, size: (u32, u32)) -> Result<(String, Vec<Readout>), String> {
    let mut svg = String::new();
    let drawn = Painter::new(size.0, 1, 1.0).draw(chart, &SVGBackend::with_string(&mut svg, size).into_drawing_area());
    let readouts = drawn.map_err(|error| error.to_string())?;
    Ok((svg, readouts))
}

type Area<B> = DrawingArea<B, plotters::coord::Shift>;
type Drawn<T, B> = Result<T, DrawingAreaErrorKind<<B as DrawingBackend>::ErrorType>>;

/// Draws a chart at some multiple of its size.
pub(super) struct Painter {
    /// The chart's width before it is scaled.
    width: u32,
    scale: i32,
    font_scale: f64,
}

impl Painter {
    pub fn new(width: u32, scale: i32, font_scale: f64) -> Painter {
        static FONTS: Once = Once::new();
        FONTS.call_once(|| {
            for (style, bytes) in
                [(FontStyle::Normal, dejavu::sans::regular()), (FontStyle::Bold, dejavu::sans::bold())]
            {
                assert!(register_font("sans-serif", style, bytes).is_ok(), "the fonts that are built in are valid");
            }
        });
        Painter { width, scale, font_scale }
    }

    fn font(&self, size: i32, style: FontStyle) -> TextStyle<'static> {
        ("sans-serif", f64::from(size * self.scale) * self.font_scale, style).into_font().color(&INK)
    }

    fn at(&self, x: i32, y: i32) -> (i32, i32) {
        (x * self.scale, y * self.scale)
    }

    /// Draws the title with the legend under it, and returns the height that they take.
    fn head<B: DrawingBackend>(&self, chart: &Chart, area: &Area<B>) -> Drawn<i32, B> {
        let lines = super::text::wrapped(&clipped(&chart.title, 90), self.width as usize / 9);
        let top = 20 * lines.lines().count() as i32 + 10;
        for (line, at) in lines.lines().zip(0..) {
            area.draw_text(
                &clipped(line, self.width as usize / 9),
                &self.font(17, FontStyle::Bold),
                self.at(2, 4 + 20 * at),
            )?;
        }
        let shaded = |name: &str, colour: usize, depth: f64| (name.to_owned(), COLOURS[colour].mix(depth));
        let entries: Vec<(String, RGBAColor)> = match chart.marks {
            Marks::Fan => {
                vec![shaded("median", 0, 1.0), shaded("half of all sessions", 0, 0.45), shaded("nine in ten", 0, 0.2)]
            }
            Marks::Funnel => {
                let entries = [
                    shaded("95% by the normal formula", 0, 0.2),
                    shaded("true 95% limits", 4, 1.0),
                    shaded("a simulated run", 6, 1.0),
                ];
                let drawn = entries.into_iter().zip(&chart.series[1..]).filter(|(_, series)| !series.points.is_empty());
                drawn.map(|(entry, _)| entry).collect()
            }
            _ if chart.series.len() < 2 => return Ok(top + 2),
            _ => {
                let hidden = chart.series.len().saturating_sub(COLOURS.len());
                let more = (hidden > 0).then(|| shaded(&format!("({hidden} more not shown)"), 0, 0.0));
                let shown = chart.series.iter().zip(COLOURS);
                shown.map(|(series, colour)| (clipped(&series.name, 30), colour.into())).chain(more).collect()
            }
        };
        let (mut x, mut y) = (2, top);
        for (name, colour) in entries {
            let width = 32 + LETTER * name.chars().count() as i32;
            (x, y) = if x + width > self.width as i32 { (2, y + 18) } else { (x, y) };
            area.draw(&Rectangle::new([self.at(x, y), self.at(x + 11, y + 11)], colour.filled()))?;
            area.draw_text(&name, &self.font(16, FontStyle::Normal), self.at(x + 16, y))?;
            x += width;
        }
        Ok(y + 26)
    }

    pub fn draw<B: DrawingBackend>(&self, chart: &Chart, area: &Area<B>) -> Drawn<Vec<Readout>, B> {
        area.fill(&WHITE)?;
        let (series, scale) = (&chart.series[..chart.series.len().min(COLOURS.len())], self.scale);
        let points = || series.iter().flat_map(|series| &series.points);
        let x = Axis::new(&chart.x, points().map(|point| point.0), false, (self.width as usize - 100) * 2 / 15);
        let includes_zero = !matches!(chart.y, Scale::Log(_)) && !matches!(chart.marks, Marks::Funnel | Marks::Trend);
        let y = Axis::new(&chart.y, points().map(|point| point.1), includes_zero, 63);
        let label_width = LETTER * y.ticks.iter().map(|(_, label)| label.chars().count() as i32).max().unwrap_or(0);
        let mut plot = ChartBuilder::on(area)
            .margin_top(scale * self.head(chart, area)?)
            .margin_right(scale * 24)
            .margin_left(scale * 3)
            .margin_bottom(scale * 3)
            .x_label_area_size(scale * 42)
            .y_label_area_size(scale * (label_width + 36))
            .build_cartesian_2d(x.clone(), y.clone())?;
        let mut mesh = plot.configure_mesh();
        mesh.x_desc(x.title)
            .y_desc(y.title)
            .label_style(self.font(15, FontStyle::Normal))
            .axis_desc_style(self.font(16, FontStyle::Normal))
            .set_all_tick_mark_size(scale * 5)
            .bold_line_style(GRID.stroke_width(scale as u32))
            .axis_style(AXIS.stroke_width(scale as u32));
        if chart.marks == Marks::Bars {
            mesh.disable_x_mesh();
        }
        mesh.draw()?;

        let placed = |index: usize| series[index].points.iter().map(|&(across, up)| (x.place(across), y.place(up)));
        let line =
            |index: usize, colour: RGBColor| LineSeries::new(placed(index), colour.stroke_width(2 * scale as u32));
        let dots =
            |index: usize, colour: RGBColor| placed(index).map(move |at| Circle::new(at, 3 * scale, colour.filled()));
        let band = |low: usize, high: usize, depth: f64| {
            [Polygon::new(Vec::from_iter(placed(low).chain(placed(high).rev())), COLOURS[0].mix(depth))]
        };
        for (index, colour) in COLOURS.into_iter().enumerate().take(series.len()) {
            match (chart.marks, index) {
                (Marks::Bars, _) => {
                    let width = 0.8 / series.len() as f64;
                    let left = index as f64 * width - 0.4;
                    let bar = |(across, up): (f64, f64)| {
                        Rectangle::new([(across + left, y.place(0.0)), (across + left + width, up)], colour.filled())
                    };
                    plot.draw_series(placed(index).map(bar))?
                }
                (Marks::Lines | Marks::Trend, _) => {
                    plot.draw_series(line(index, colour))?;
                    plot.draw_series(dots(index, colour).filter(|_| series[index].points.len() < 20))?
                }
                (Marks::Fan, 0 | 1) => plot.draw_series(band(index, 4 - index, [0.2, 0.3][index]))?,
                (Marks::Fan, 2) => plot.draw_series(line(index, COLOURS[0]))?,
                (Marks::Funnel, 0) => plot.draw_series(band(0, 1, 0.2))?,
                (Marks::Funnel, 2) => plot.draw_series(dots(index, COLOURS[4]))?,
                (Marks::Funnel, 3) => plot.draw_series(line(index, COLOURS[6]))?,
                (Marks::Fan | Marks::Funnel, _) => continue,
            };
        }
        area.present()?;
        Ok(readouts::of(chart, self.width, |across| plot.backend_coord(&(x.place(across), 0.0)).0 / scale))
    }
}
