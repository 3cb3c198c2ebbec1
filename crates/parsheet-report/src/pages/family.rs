//! The settings of an instant game, as one table and as heat maps.

use super::mode::{RTP, headline_cells};
use crate::document::{Block, Cell, Chart, Marks, Scale, Series, Table, led_by};
use crate::number::{Style, plain};
use indexmap::{IndexMap, IndexSet};
use parsheet_analysis::{Analysis, Family, FamilySetting, OutcomeRow, ReferenceTables};
use parsheet_stats::ModeFigures;

/// With more settings than this, their table is folded, and a shorter one stands in for it.
const MOST_LISTED: usize = 60;

/// Turns a key such as `cash_out_after` into the title of a column.
fn title(key: &str) -> String {
    key[..1].to_uppercase() + &key[1..].replace('_', " ")
}

/// Returns the settings that pay back the most and the least.
pub(super) fn extremes(family: &Family) -> Block {
    let row = |name: &str, setting: &FamilySetting| {
        let others = if setting.modes > 1 { format!(", and {} more", setting.modes - 1) } else { String::new() };
        vec![name.into(), format!("{}{others}", setting.mode).into(), Cell::of(&setting.rtp, RTP)]
    };
    let rows = [row("Highest RTP", &family.best), row("Lowest RTP", &family.worst)];
    Table::new("The best and the worst setting", &["For the player", "Mode", "RTP"], rows)
        .note("Both are after all rounding, and after the cap.")
        .block()
}

/// Lists a draw's pays. Where outcomes are only numbers, each pay is given once.
fn pays(rows: &[OutcomeRow]) -> String {
    let is_numbered = rows.iter().all(|row| row.outcome.as_ref().is_some_and(|name| name.contains("number")));
    let mut pays: Vec<f64> = rows.iter().map(|row| row.pay).collect();
    if is_numbered {
        pays.sort_by(f64::total_cmp);
        pays.dedup();
    }
    pays.into_iter().map(plain).collect::<Vec<_>>().join(" · ")
}

/// Returns a row for every mode.
fn every_setting(analysis: &Analysis) -> Table {
    let outcomes = match &analysis.reference {
        Some(ReferenceTables::Plinko(modes) | ReferenceTables::Outcomes(modes)) => Some(modes),
        _ => None,
    };
    let row = |(name, figures): (&String, &ModeFigures)| {
        let pays = outcomes.and_then(|modes| modes.get(name)).map_or(Cell::Empty, |rows| pays(rows).into());
        led_by(name, headline_cells(figures).into_iter().skip(1).chain([pays]))
    };
    let columns = ["Mode", "RTP", "Hit frequency", "Standard deviation", "Max win", "Max win odds", "Pays"];
    Table { wide: true, ..Table::new("Every setting", &columns, analysis.modes.iter().map(row)) }
}

/// Groups the settings by all their values but the last. Each group has its modes' figures by that last value.
fn by_row<'a>(
    family: &'a Family,
    analysis: &'a Analysis,
) -> IndexMap<&'a [String], IndexMap<&'a str, &'a ModeFigures>> {
    let mut rows = IndexMap::<_, IndexMap<_, _>>::new();
    for (mode, values) in &family.settings {
        if let Some((last, first)) = values.split_last() {
            rows.entry(first).or_default().insert(last.as_str(), &analysis.modes[mode]);
        }
    }
    rows
}

/// Returns the range of the RTP and the largest win of each group of settings.
fn ranges(family: &Family, analysis: &Analysis) -> Table {
    let row = |(values, settings): (&[String], IndexMap<&str, &ModeFigures>)| {
        let rtps = || settings.values().filter_map(|figures| figures.rtp.as_ref());
        let ends = [
            rtps().min_by(|one, other| one.value.total_cmp(&other.value)),
            rtps().max_by(|one, other| one.value.total_cmp(&other.value)),
        ];
        let wins = settings.values().filter_map(|figures| figures.max_win.as_ref());
        let top = Cell::of(wins.max_by(|one, other| one.value.total_cmp(&other.value)), Style::Plain);
        let figures = [Cell::count(settings.len())].into_iter().chain(ends.map(|rtp| Cell::of(rtp, RTP))).chain([top]);
        values.iter().map(Cell::from).chain(figures).collect()
    };
    let keys = family.keys[..family.keys.len() - 1].iter().map(|key| title(key));
    let columns: Vec<String> =
        keys.chain(["Settings", "Lowest RTP", "Highest RTP", "Max win"].map(String::from)).collect();
    Table::new("Groups of settings", &columns, by_row(family, analysis).into_iter().map(row))
        .note("`--full` lists every setting.")
}

/// Returns the table of the family. Unless it is wanted `in_full`, a long one is folded under a summary.
pub(super) fn tables(family: &Family, analysis: &Analysis, in_full: bool) -> Vec<Block> {
    if in_full || analysis.modes.len() <= MOST_LISTED {
        return vec![every_setting(analysis).block()];
    }
    vec![ranges(family, analysis).block(), every_setting(analysis).folded().block()]
}

/// Returns a heat map each of the RTP, the largest win and the deviation. Settings that differ in one key only are
/// charted instead.
pub(super) fn heat_maps(family: &Family, analysis: &Analysis) -> Vec<Block> {
    let (rows, (last, first)) = (by_row(family, analysis), family.keys.split_last().unwrap_or((&"", &[])));
    let columns: IndexSet<&str> = rows.values().flat_map(|settings| settings.keys().copied()).collect();
    if first.is_empty() {
        let chart = |name: &str, y: Scale, pick: fn(&ModeFigures) -> Option<f64>| {
            let values =
                rows.values().flat_map(|settings| settings.values()).map(|figures| pick(figures).unwrap_or(f64::NAN));
            let x = Scale::Names("Setting", columns.iter().map(|&value| value.into()).collect());
            Chart::block(
                format!("{name} by {}", last.replace('_', " ")),
                Marks::Trend,
                x,
                y,
                [Series::of_values("", values)],
            )
        };
        return vec![
            chart("RTP", Scale::Percent("RTP"), |figures| Some(figures.rtp.as_ref()?.value)),
            chart("Standard deviation", Scale::Linear("Standard deviation"), |figures| {
                Some(figures.std_dev.as_ref()?.value)
            }),
        ];
    }
    let map = |name: &str, cell: fn(&ModeFigures) -> Cell| {
        let row = |(values, settings): (&&[String], &IndexMap<&str, &ModeFigures>)| {
            led_by(
                values.join(", "),
                columns.iter().map(|value| settings.get(value).map_or(Cell::Empty, |figures| cell(figures))),
            )
        };
        let corner = first.iter().map(|key| title(key)).collect::<Vec<_>>().join(", ");
        let title = format!("{name}, by {}", last.replace('_', " "));
        let table = Table::new(title, &led_by(&*corner, columns.iter().copied()), rows.iter().map(row));
        Table { wide: true, is_heat_map: true, ..table }.block()
    };
    vec![
        map("RTP in percent", |figures| Cell::of(&figures.rtp.as_ref().map(|rtp| rtp.scaled(100.0)), Style::Fixed(2))),
        map("Max win in bets", |figures| Cell::of(&figures.max_win, Style::Plain)),
        map("Standard deviation", |figures| Cell::of(&figures.std_dev, Style::Fixed(2))),
    ]
}
