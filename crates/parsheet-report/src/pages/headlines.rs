//! The figures and targets that the workbench keeps in view, as text.

use super::mode::RTP;
use super::names::{Renamed, in_trade_words};
use super::{diff, limits};
use crate::document::Cell;
use crate::number::{Style, method_name};
use parsheet_analysis::{Analysis, LimitOutcome, Limits};
use parsheet_design::{Diff, FigureChange};
use parsheet_model::DisplayNames;
use parsheet_stats::Figure;
use serde::Serialize;

/// One figure of a mode, with its change from a baseline.
#[derive(Clone, Debug, Serialize)]
pub struct Headline {
    pub name: String,
    pub value: String,
    pub error: Option<String>,
    pub method: &'static str,
    pub change: Option<String>,
}

/// One target or limit, as it stands.
#[derive(Clone, Debug, Serialize)]
pub struct TargetRow {
    pub name: String,
    pub value: String,
    pub range: String,
    pub outcome: LimitOutcome,
}

/// Returns the headline figures of a mode, and the odds and the average win of each of its features.
pub fn of_mode(analysis: &Analysis, mode: &str, diff: Option<&Diff>) -> Vec<Headline> {
    let (Some(figures), names) = (analysis.modes.get(mode), &analysis.identity.names) else { return Vec::new() };
    let mut rows: Vec<(String, Vec<&str>, &Option<Figure>, Style)> = vec![
        ("RTP".into(), vec![mode, "rtp"], &figures.rtp, RTP),
        ("Hit frequency".into(), vec![mode, "hit_rate"], &figures.hit_rate, Style::Percent(3)),
        ("Standard deviation".into(), vec![mode, "std_dev"], &figures.std_dev, Style::Fixed(3)),
        ("Max win".into(), vec![mode, "max_win"], &figures.max_win, Style::Plain),
    ];
    for (name, stage) in figures.stages.iter().filter(|(_, stage)| stage.is_triggered()) {
        let (keys, shown) = (|key| vec![mode, "stages", name, key], names.stage(name));
        rows.push((format!("{shown}: trigger"), keys("trigger_probability"), &stage.trigger_probability, Style::OneIn));
        rows.push((format!("{shown}: average win"), keys("mean_win"), &stage.mean_win, Style::Fixed(2)));
    }
    let changes = || diff.into_iter().flat_map(|diff| diff.figures.iter().chain(&diff.headlines));
    let headline = |(name, keys, figure, style): (String, Vec<&str>, &Option<Figure>, Style)| {
        let is_shown = |change: &&FigureChange| {
            change.change.as_ref().is_some_and(|gap| gap.is_simulated() && gap.error() > 0.0 || gap.value.abs() > 1e-12)
        };
        let row = changes()
            .find(|change| change.keys == keys)
            .filter(is_shown)
            .map(|change| diff::row(String::new(), change, style));
        let after = row.as_ref().map_or(Cell::of(figure, style), |row| row[2].clone());
        let change = row.map(|row| match row[3].text() {
            _ if style == Style::OneIn => format!("was {}", row[1].parts().0),
            gap if gap.starts_with(|first: char| first.is_ascii_digit()) => format!("+{gap}"),
            gap => gap,
        });
        let (value, error) = after.parts();
        Some(Headline { name, value, error, method: method_name(after.method()?), change })
    };
    rows.into_iter().filter_map(headline).collect()
}

/// Lists the tests of the targets and limits.
pub fn of_targets(all: &[Limits], names: &DisplayNames) -> Vec<TargetRow> {
    let row = |test: &parsheet_analysis::LimitTest| TargetRow {
        name: test.mode.iter().fold(in_trade_words(&test.figure), |figure, mode| format!("{mode}: {figure}")),
        value: Cell::of(&test.value, limits::style(test)).text(),
        range: limits::range(test),
        outcome: test.outcome,
    };
    all.to_vec().shown(names).iter().flat_map(|limits| &limits.tests).map(row).collect()
}

/// Shows a change in an RTP, in points and with any error.
pub fn in_points(change: &Figure) -> String {
    let (points, error) = Cell::of(&change.scaled(100.0), Style::Fixed(3)).parts();
    let sign = if points.starts_with(|first: char| first.is_ascii_digit()) { "+" } else { "" };
    error.iter().fold(format!("{sign}{points}"), |points, error| format!("{points} {error}"))
}
