//! The figures of whole rounds, with the modes side by side.

use super::mode::{RTP, band_name, notes, round_figures};
use super::player;
use crate::document::{Block, Cell, Table, led_by};
use crate::number::Style;
use indexmap::{IndexMap, IndexSet};
use parsheet_analysis::Analysis;
use parsheet_stats::{Figure, ModeFigures};

/// More modes than this are too many to set side by side.
pub(super) const MOST_COLUMNS: usize = 4;

/// Returns a table with a column for each of these modes, and a row for each name that any of them has a cell for.
pub(super) fn by_mode(title: &str, heading: &str, columns: Vec<(&str, Vec<(String, Cell)>)>) -> Table {
    let filled = columns.iter().flat_map(|(_, cells)| cells).filter(|(_, cell)| !matches!(cell, Cell::Empty));
    let filled: IndexSet<&String> = filled.map(|(name, _)| name).collect();
    let names: IndexSet<&String> = columns
        .iter()
        .flat_map(|(_, cells)| cells)
        .map(|(name, _)| name)
        .filter(|name| filled.contains(name))
        .collect();
    let cell = |cells: &[(String, Cell)], name: &String| {
        cells.iter().find(|cell| cell.0 == *name).map_or(Cell::Empty, |cell| cell.1.clone())
    };
    let rows = names.iter().map(|name| led_by(*name, columns.iter().map(|(_, cells)| cell(cells, name))));
    let table = Table::new(title, &led_by(heading, columns.iter().map(|(mode, _)| *mode)), rows);
    Table { wide: columns.len() > 2, ..table }
}

/// Returns what the win rules pay for each symbol in all stages.
fn by_symbol(figures: &ModeFigures) -> Vec<(String, Cell)> {
    let mut symbols: IndexMap<&str, Vec<&Figure>> = IndexMap::new();
    for row in figures.stages.values().flat_map(|stage| stage.wins.values()).flat_map(|wins| &wins.combinations) {
        symbols.entry(&row.symbol).or_default().push(&row.rtp);
    }
    let all = (!symbols.is_empty())
        .then(|| ("All symbols".to_owned(), Cell::of(&Figure::sum(symbols.values().flatten().copied()), RTP)));
    symbols
        .iter()
        .map(|(&symbol, parts)| (symbol.into(), Cell::of(&Figure::sum(parts.iter().copied()), RTP)))
        .chain(all)
        .collect()
}

pub(super) fn blocks(analysis: &Analysis) -> Vec<Block> {
    let (all, mut blocks) = (Vec::from_iter(&analysis.modes), Vec::new());
    for modes in all.chunks(MOST_COLUMNS) {
        let table = |title: &str, heading: &str, cells: &dyn Fn(&ModeFigures) -> Vec<(String, Cell)>| {
            by_mode(title, heading, modes.iter().map(|(name, figures)| (name.as_str(), cells(figures))).collect())
        };
        let of_stages = |figures: &ModeFigures| {
            let rounding =
                figures.rtp_added_by_rounding.iter().map(|added| ("(rounding)".into(), Cell::of(added, RTP)));
            figures
                .stages
                .iter()
                .map(|(name, stage)| (name.clone(), Cell::of(&stage.rtp, RTP)))
                .chain(rounding)
                .collect()
        };
        let triggers = |figures: &ModeFigures| {
            let is_feature = |name: &String| {
                all.iter().any(|(_, other)| other.stages.get(name).is_some_and(|stage| stage.is_triggered()))
            };
            let stages = figures.stages.iter().filter(|(name, _)| is_feature(name));
            let labels = figures
                .labels
                .iter()
                .map(|(name, label)| (format!("{name} (pay)"), Cell::of(&label.hits, Style::OneIn)));
            stages
                .map(|(name, stage)| (name.clone(), super::mode::trigger_odds(&stage.trigger_probability)))
                .chain(labels)
                .collect()
        };
        let of_labels = |figures: &ModeFigures| {
            figures.labels.iter().map(|(name, label)| (name.clone(), Cell::of(&label.rtp, RTP))).collect()
        };
        let band_odds = |figures: &ModeFigures| {
            figures.bands.iter().map(|band| (band_name(band), Cell::of(&band.probability, Style::OneIn))).collect()
        };
        let band_rtps = |figures: &ModeFigures| {
            figures.bands.iter().skip(1).map(|band| (band_name(band), Cell::of(&band.rtp, RTP))).collect()
        };
        let fractions = modes.iter().filter_map(|(name, figures)| {
            Some(format!(
                "The RTP of {name} is {}. ",
                figures.rtp.as_ref()?.fraction.as_ref().filter(|fraction| fraction.len() < 70)?
            ))
        });
        let tables = [
            table("A round", "Figure", &round_figures).note(fractions.collect::<String>().trim()),
            table("RTP by stage", "Stage", &of_stages).note("Each stage has what it pays itself, after the cap."),
            table("Odds per round", "Feature", &triggers),
            table("RTP of labelled pays", "Label", &of_labels).note("These are part of their stages' RTP."),
            table("RTP by symbol", "Symbol", &by_symbol)
                .note("This is what the win rules pay in all stages, with multipliers and before the cap."),
            table("Odds of each win band", "Win, in bets", &band_odds)
                .note("A band has its lower end, and not its upper one."),
            table("RTP of each win band", "Win, in bets", &band_rtps).folded(),
        ];
        blocks.extend(tables.map(Table::block));
    }
    let mut said = IndexSet::new();
    for (name, figures) in &analysis.modes {
        let is_new = |note: &Block| if let Block::Notice(_, text) = note { said.insert(text.clone()) } else { true };
        let own =
            notes(figures).filter(is_new).chain(player::blocks(figures)).chain(player::states(name, &figures.state));
        let own = Vec::from_iter(own.filter(Block::has_content));
        blocks.extend((!own.is_empty() && all.len() > 1).then(|| Block::Heading(name.clone())).into_iter().chain(own));
    }
    blocks
}
