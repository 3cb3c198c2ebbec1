//! One kind of axis for every scale, with round ticks and their labels.

use crate::document::{Scale, printable};
use crate::number::plain;
use plotters::coord::ranged1d::{KeyPointHint, NoDefaultFormatting, Ranged, ValueFormatter};
use std::ops::Range;

/// An axis of a chart. Its range and ticks are places, which are the values or, on a log axis, their logarithms.
#[derive(Clone)]
pub(super) struct Axis {
    pub title: &'static str,
    is_log: bool,
    range: Range<f64>,
    pub ticks: Vec<(f64, String)>,
}

/// Formats a tick's number briefly, as in 20k and 1.5M.
fn short(value: f64) -> String {
    let units = [(1e12, "T"), (1e9, "B"), (1e6, "M"), (1e4, "k")];
    match units.iter().find(|(from, _)| (*from..1e15).contains(&value.abs())) {
        Some(&(from, unit)) => format!("{}{unit}", plain(value / if unit == "k" { 1e3 } else { from })),
        None if value.abs() >= 1e15 => format!("{value:.0e}"),
        None => plain(value),
    }
}

impl Axis {
    /// Makes an axis that is wide enough for `values`, and also for 0 if `includes_zero` is true. There is room
    /// along it for `room` letters.
    pub fn new(scale: &Scale, values: impl Iterator<Item = f64>, includes_zero: bool, room: usize) -> Axis {
        let is_log = matches!(scale, Scale::Log(_) | Scale::Odds(_));
        let places = values
            .map(|value| if is_log { value.log10() } else { value })
            .chain(includes_zero.then_some(0.0))
            .filter(|place| place.is_finite());
        let (least, most) =
            places.fold((f64::MAX, f64::MIN), |(least, most), place| (least.min(place), most.max(place)));
        let (least, most) = if least < most { (least, most) } else { (least.min(0.0), most.max(1.0)) };
        let (title, label): (_, &dyn Fn(f64) -> String) = match scale {
            Scale::Linear(title) => (title, &short),
            Scale::Percent(title) => (title, &|share| format!("{}%", plain(100.0 * share))),
            Scale::Log(title) => (title, &|power| short(10f64.powf(power))),
            Scale::Odds(title) => (title, &|power| format!("1 in {}", short(10f64.powf(-power).round()))),
            Scale::Names(title, names) => {
                let names: Vec<String> = names.iter().map(|name| printable(name).chars().take(16).collect()).collect();
                let letters = names.iter().map(|name| name.chars().count() + 1).max().unwrap_or(1);
                let ticks =
                    (0..).map(f64::from).zip(names.clone()).step_by((names.len() * letters).div_ceil(room).max(1));
                return Axis { title, is_log, range: -0.6..names.len() as f64 - 0.4, ticks: ticks.collect() };
            }
        };
        let rough = (most - least) / (room / 9).max(4) as f64;
        let power = 10f64.powf(rough.log10().floor());
        let step =
            [1.0, 2.0, 5.0, 10.0].map(|digit| digit * power).into_iter().find(|&step| step >= rough).unwrap_or(rough);
        let step = if is_log { rough.ceil() } else { step };
        let (first, last) = ((least / step + 1e-9).floor() as i64, (most / step - 1e-9).ceil() as i64);
        let ticks = (first..=last).map(|tick| tick as f64 * step).map(|place| (place, label(place)));
        Axis { title, is_log, range: first as f64 * step..last as f64 * step, ticks: ticks.collect() }
    }

    /// Returns where a value lies on the axis.
    pub fn place(&self, value: f64) -> f64 {
        if self.is_log { value.log10().max(self.range.start) } else { value }
    }
}

impl Ranged for Axis {
    type FormatOption = NoDefaultFormatting;
    type ValueType = f64;

    fn map(&self, place: &f64, (from, to): (i32, i32)) -> i32 {
        from + (f64::from(to - from) * (place - self.range.start) / (self.range.end - self.range.start)).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        self.ticks.iter().map(|&(place, _)| place).filter(|_| !hint.weight().allow_light_points()).collect()
    }

    fn range(&self) -> Range<f64> {
        self.range.clone()
    }
}

impl ValueFormatter<f64> for Axis {
    fn format_ext(&self, place: &f64) -> String {
        self.ticks.iter().find(|(tick, _)| tick == place).map(|(_, label)| label.clone()).unwrap_or_default()
    }
}
