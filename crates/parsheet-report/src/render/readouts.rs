//! What a chart on a page says of the values under the pointer.

use crate::document::{Chart, Marks, Scale, printable};
use crate::number::{grouped, significant};

/// The values at one place along a chart's horizontal axis.
#[derive(serde::Serialize)]
pub(super) struct Readout {
    /// The left edge and the width of the strip that shows it, in percent of the chart's width.
    left: String,
    width: String,
    /// Whether the strip is in the left half, so that the text goes to the right.
    is_left: bool,
    text: String,
}

/// Places that are closer than so many pixels share a readout.
const LEAST_APART: i32 = 6;

fn value(scale: &Scale, value: f64) -> String {
    match scale {
        Scale::Names(_, names) => names.get(value as usize).cloned().unwrap_or_default(),
        Scale::Percent(_) => format!("{}%", significant(100.0 * value)),
        Scale::Odds(_) if value <= 1e-3 => format!("1 in {}", grouped(1.0 / value, 0)),
        Scale::Odds(_) => format!("1 in {}", significant(1.0 / value)),
        Scale::Linear(_) | Scale::Log(_) => significant(value),
    }
}

fn series_name(chart: &Chart, index: usize) -> &str {
    match chart.marks {
        Marks::Fan => {
            ["5th percentile", "25th percentile", "median", "75th percentile", "95th percentile"][index.min(4)]
        }
        Marks::Funnel => ["normal, from", "normal, to", "true limit", "simulated run"][index.min(3)],
        _ if chart.series[index].name.is_empty() => chart.y.title(),
        _ => &chart.series[index].name,
    }
}

/// Returns a readout for each place at which the chart has values. `pixel` gives the place of a value along the
/// horizontal axis, in a chart of this width.
pub(super) fn of(chart: &Chart, width: u32, pixel: impl Fn(f64) -> i32) -> Vec<Readout> {
    let points = chart
        .series
        .iter()
        .enumerate()
        .flat_map(|(index, series)| series.points.iter().map(move |&(x, y)| (x, index, y)));
    let mut points = Vec::from_iter(points.map(|(x, index, y)| (pixel(x), index, x, y)));
    points.sort_by_key(|&(pixel, index, ..)| (pixel, index));
    let mut places = Vec::from_iter(points.chunk_by(|one, other| one.0 == other.0));
    places.dedup_by(|later, earlier| later[0].0 - earlier[0].0 < LEAST_APART);
    let percent = |pixels: f64| format!("{:.1}", 100.0 * pixels / f64::from(width));
    let readout = |(at, place): (usize, &&[(i32, usize, f64, f64)])| {
        let own = f64::from(place[0].0);
        let [before, after] = [at.wrapping_sub(1), at + 1]
            .map(|other| places.get(other).map(|other| (f64::from(other[0].0) - own).abs() / 2.0));
        let [before, after] = [before.or(after), after.or(before)].map(|half| half.unwrap_or(20.0));
        let [left, right] = [(own - before).max(0.0), (own + after).min(width.into())];
        let lines = place.iter().filter(|point| point.2 == place[0].2 || matches!(chart.marks, Marks::Funnel));
        let lines = lines.map(|&(_, index, _, y)| format!("\n{}: {}", series_name(chart, index), value(&chart.y, y)));
        let text = format!("{}: {}{}", chart.x.title(), value(&chart.x, place[0].2), lines.collect::<String>());
        Readout {
            left: percent(left),
            width: percent(right - left),
            is_left: own < f64::from(width) / 2.0,
            text: printable(&text),
        }
    };
    places.iter().enumerate().map(readout).collect()
}
