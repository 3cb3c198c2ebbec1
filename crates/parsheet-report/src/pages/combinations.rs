//! The combination table of a win rule. Every row can be worked out again from its own cells.

use super::mode::RTP;
use crate::document::{Block, Cell, Chart, Marks, Scale, Series, Table};
use crate::number::{Style, plain};
use parsheet_stats::{CombinationFigures, Figure, WinFigures};

/// What a combination table needs to know besides its figures.
#[derive(Clone, Copy)]
pub(super) struct Terms {
    /// What a pay of 1 is worth, in bets.
    pub unit: f64,
    pub cost: f64,
    /// The cycle, if the stage spins one set of strips.
    pub cycle: Option<f64>,
}

/// Returns the parts of a row, each with its multiplier, its hits and its RTP. A row that isn't split by its multipliers
/// gets their average, which is then a figure too.
fn parts(row: &CombinationFigures, per_round: Option<f64>) -> Vec<(Cell, &Figure, &Figure)> {
    if !row.by_multiplier.is_empty() {
        return row
            .by_multiplier
            .iter()
            .map(|part| (Cell::Number(part.multiplier, Style::Plain), &part.hits, &part.rtp))
            .collect();
    }
    let average = per_round
        .map(|per_round| row.rtp.value / (row.hits.value * row.pay * per_round))
        .filter(|average| average.is_finite());
    let multiplier = match average {
        Some(average) if (average - 1.0).abs() < 1e-6 => Cell::Number(1.0, Style::Plain),
        average => average.map_or(Cell::Empty, |average| format!("{average:.4} on average").into()),
    };
    vec![(multiplier, &row.hits, &row.rtp)]
}

pub(super) fn table(rule: &str, wins: &WinFigures, terms: Option<Terms>) -> Table {
    let spins = wins.spins.as_ref().map(|spins| spins.value);
    let per_round = terms.zip(spins).map(|(terms, spins)| terms.unit * spins / terms.cost);
    let rows = Vec::from_iter(
        wins.combinations.iter().flat_map(|row| parts(row, per_round).into_iter().map(move |part| (row, part))),
    );
    // A spin that is conditioned, modified or simulated has no whole number of hits in the cycle.
    let is_whole = |hits: f64| (hits - hits.round()).abs() < 1e-4 && hits < 1e11;
    let cycle = terms.and_then(|terms| terms.cycle);
    let cycle =
        cycle.filter(|cycle| rows.iter().all(|(_, (_, hits, _))| hits.error() == 0.0 && is_whole(hits.value * cycle)));
    let is_multiplied =
        rows.iter().any(|(_, (multiplier, ..))| !matches!(multiplier, Cell::Empty | Cell::Number(1.0, _)));
    let cells = rows.into_iter().map(|(row, (multiplier, hits, rtp))| {
        vec![
            (&row.symbol).into(),
            Cell::count(row.count),
            Cell::Number(row.pay, Style::Plain),
            if is_multiplied { multiplier } else { Cell::Empty },
            cycle.map_or(Cell::Empty, |cycle| Cell::count((hits.value * cycle).round() as u64)),
            Cell::of(hits, Style::OneIn),
            Cell::of(rtp, RTP),
        ]
    });
    let total = ["All".into()].into_iter().chain(vec![Cell::Empty; 5]).chain([Cell::of(&wins.rtp, RTP)]).collect();
    let columns = ["Symbol", "Count", "Pay", "Multiplier", "Hits in the cycle", "Odds per spin", "RTP"];
    let mut note = "Each paid line, way or group is a hit. The RTP is before any cap.".to_owned();
    if let Some((terms, spins)) = terms.zip(spins).filter(|(terms, _)| terms.unit > 0.0) {
        let over = |amount: f64, what: &str| {
            if amount == 1.0 { String::new() } else { format!(" ÷ {} {what}", plain(amount)) }
        };
        let spins =
            if (spins - 1.0).abs() < 1e-9 { String::new() } else { format!(" × {} spins a round", plain(spins)) };
        let (multiplier, bet, cost) = (
            if is_multiplied { " × multiplier" } else { "" },
            over(1.0 / terms.unit, "credits in a bet"),
            over(terms.cost, "bets of cost"),
        );
        note += &format!(" It is hits per spin × pay{multiplier}{bet}{spins}{cost}.");
    }
    note.extend(cycle.map(|cycle| format!(" The cycle is {}.", plain(cycle))));
    note.extend(
        wins.line_hit_rate
            .iter()
            .map(|rate| format!(" The hit frequency of one line is {}.", Cell::of(rate, Style::Percent(4)).text())),
    );
    Table::new(format!("Combinations of {rule}"), &columns, cells.chain([total])).note(note)
}

pub(super) fn chart(title: String, wins: &WinFigures) -> Option<Block> {
    let symbols: Vec<_> = wins.combinations.chunk_by(|one, other| one.symbol == other.symbol).collect();
    let series = Series::of_values("", symbols.iter().map(|rows| rows.iter().map(|row| row.rtp.value).sum()));
    let names: Vec<String> = symbols.iter().map(|rows| rows[0].symbol.clone()).collect();
    // Combos have names too long for an axis.
    let fits = names.iter().all(|name| name.len() <= 12);
    fits.then(|| Chart::block(title, Marks::Bars, Scale::Names("Symbol", names), Scale::Percent("RTP"), [series]))
}
