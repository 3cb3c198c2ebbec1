//! The figures of single spins: coinciding wins and near misses.

use crate::document::{Block, Cell, Table};
use crate::number::Style;
use parsheet_analysis::{NearMiss, SpinFigures, SpinTotal};

pub(super) fn blocks(spin: &SpinFigures) -> [Block; 3] {
    let miss = |miss: &NearMiss| {
        let shown = format!("{} {} of the {} for {}", miss.needed - 1, miss.symbol, miss.needed, miss.stage);
        vec![shown.into(), Cell::of(&miss.probability, Style::OneIn)]
    };
    let at_once = spin.wins_at_once.iter().map(|row| {
        vec![
            Cell::count(row.count),
            Cell::of(&row.probability, Style::Percent(3)),
            Cell::of(&row.probability, Style::OneIn),
        ]
    });
    let total = |name: Cell, row: &SpinTotal| {
        vec![
            name,
            Cell::of(&row.probability, Style::OneIn),
            Cell::of(&row.probability.scaled(row.win), Style::Percent(4)),
        ]
    };
    let totals = spin.totals.iter().map(|row| total(Cell::Number(row.win, Style::Plain), row));
    let totals = totals.chain(spin.other_totals.iter().map(|others| total("all rarer totals".into(), others)));
    let at_once = Table::new("Coinciding wins, by their number", &["Wins at once", "Chance", "Odds per spin"], at_once)
        .note("A win is a line, a group, or all the ways of one symbol. Wins after a refill aren't counted.");
    [
        Table::new(
            "One symbol short of a trigger",
            &["The board shows", "Odds per spin"],
            spin.near_misses.iter().map(miss),
        ),
        if at_once.rows.len() > 12 { at_once.folded() } else { at_once },
        Table::new(
            "Coinciding wins, by their total",
            &["Total, in bets", "Odds per spin", "Return, of one bet"],
            totals,
        )
        .note("The total is of all the win rules in one spin, before the stage's multiplier.")
        .folded(),
    ]
    .map(Table::block)
}
