//! The tables of instant games.

use super::mode::RTP;
use crate::document::{Block, Cell, Chart, Marks, Scale, Series, Table};
use crate::number::{Style, plain};
use parsheet_analysis::{Analysis, CrashTables, HiLoTables, OutcomeRow, ReferenceTables, StakeResult};

const EDGE: Style = Style::Percent(2);

/// With `is_folded`, each mode's outcomes get a folded table and no chart.
pub(super) fn blocks(analysis: &Analysis, is_folded: bool) -> Vec<Block> {
    match &analysis.reference {
        Some(ReferenceTables::Plinko(modes) | ReferenceTables::Outcomes(modes)) => {
            let shown = modes.iter().filter(|(name, _)| analysis.modes.contains_key(*name));
            shown.flat_map(|(name, rows)| outcomes(name, rows, is_folded)).collect()
        }
        Some(ReferenceTables::HiLo(tables)) => hilo(tables),
        Some(ReferenceTables::Crash(tables)) => crash(tables),
        None => Vec::new(),
    }
}

fn with_stakes(columns: &[&str], stakes: &[StakeResult]) -> Vec<String> {
    let of_stakes = stakes.iter().flat_map(|at| ["Gross", "Net"].map(|kind| format!("{kind} at {}", plain(at.stake))));
    columns.iter().map(|&name| name.into()).chain(of_stakes).collect()
}

fn stake_cells(stakes: &[StakeResult]) -> impl Iterator<Item = Cell> {
    stakes.iter().flat_map(|at| [at.gross, at.net]).map(|amount| Cell::Number(amount, Style::Plain))
}

fn outcomes(mode: &str, outcomes: &[OutcomeRow], is_folded: bool) -> Vec<Block> {
    let rows = outcomes.iter().zip(1u32..).map(|(row, bucket)| {
        let cells = [
            row.outcome.as_ref().map_or(Cell::count(bucket), Cell::from),
            Cell::Number(row.pay, Style::Plain),
            Cell::of(&row.probability, RTP),
            Cell::of(&row.probability, Style::OneIn),
            Cell::of(&row.rtp, RTP),
        ];
        cells.into_iter().chain(stake_cells(&row.stakes)).collect()
    });
    let (title, one, all) = match outcomes[0].outcome {
        None => ("Buckets, from the left", "Bucket", "Buckets"),
        Some(_) => ("Outcomes", "Outcome", "Outcomes"),
    };
    let table = Table::new(title, &with_stakes(&[one, "Pay", "Chance", "Odds", "RTP"], &outcomes[0].stakes), rows);
    if is_folded {
        return vec![Table { title: format!("{all} of {mode}"), ..table }.folded().block()];
    }
    let series = [
        Series::of_values("chance", outcomes.iter().map(|row| row.probability.value)),
        Series::of_values("RTP", outcomes.iter().map(|row| row.rtp.value)),
    ];
    let x = Scale::Names("Pay", outcomes.iter().map(|row| plain(row.pay)).collect());
    let chart = Chart::block(format!("{all}: {mode}"), Marks::Bars, x, Scale::Percent("Chance, and RTP"), series);
    vec![Block::Heading(format!("Mode {mode}")), table.block(), chart]
}

fn crash(tables: &CrashTables) -> Vec<Block> {
    let rows = tables.targets.iter().map(|row| {
        let figures = [
            Cell::of(&row.hit_rate, Style::Percent(3)),
            Cell::of(&row.rtp, Style::Percent(3)),
            Cell::of(&row.std_dev, Style::Fixed(4)),
            Cell::of(&row.break_even_multiplier, Style::Fixed(4)),
        ];
        [Cell::Number(row.target, Style::Plain)].into_iter().chain(figures).chain(stake_cells(&row.stakes)).collect()
    });
    let columns = with_stakes(
        &["Target", "Hit frequency", "Expected return", "Standard deviation", "Break-even multiplier"],
        tables.targets.first().map_or(&[], |row| &row.stakes),
    );
    let bust = tables.bust_probability.as_ref().map_or(String::new(), |bust| {
        format!(" {} of rounds are over before 1.01×.", Cell::of(bust, Style::Percent(3)).text())
    });
    let note = format!(
        "The break-even multiplier is 1 over the return: what every pay would need to be multiplied by for a fair game.{bust}"
    );
    let along = |name: &str, of: fn(&parsheet_analysis::TargetRow) -> f64| {
        Series::new(name, tables.targets.iter().map(|row| (row.target, of(row))))
    };
    let spread = [along("expected return", |row| row.rtp.value), along("standard deviation", |row| row.std_dev.value)];
    vec![
        Table::new("Ladder of targets", &columns, rows).note(note).block(),
        Chart::block(
            "Mean and standard deviation by target",
            Marks::Lines,
            Scale::Log("Target"),
            Scale::Linear("Stakes"),
            spread,
        ),
        Chart::block(
            "Odds of reaching a target",
            Marks::Lines,
            Scale::Log("Target"),
            Scale::Odds("Odds"),
            [along("", |row| row.hit_rate.value)],
        ),
    ]
}

fn hilo(tables: &HiLoTables) -> Vec<Block> {
    let odds = |odds: f64| {
        Cell::Number(odds, Style::Fixed(if ((100.0 * odds).round() - 100.0 * odds).abs() < 1e-3 { 2 } else { 4 }))
    };
    let buttons = tables.buttons.iter().map(|row| {
        vec![
            Cell::count(row.winning_ranks),
            Cell::of(&row.probability, EDGE),
            Cell::Number(row.fair_odds, Style::Fixed(4)),
            odds(row.stored_odds),
            Cell::of(&row.lost_to_rounding, RTP),
            odds(row.payout),
            Cell::of(&row.edge, EDGE),
        ]
    });
    let cards = tables.cards.iter().map(|row| {
        let button = |side: usize| {
            [format!("{} ({})", row.names[side], row.winning_ranks[side]).into(), Cell::of(&row.edges[side], EDGE)]
        };
        [Cell::count(row.rank)].into_iter().chain(button(0)).chain(button(1)).chain([row.cheaper.into()]).collect()
    });
    let strategies = tables.strategy_edges.iter().map(|(name, edge)| vec![name.into(), Cell::of(edge, RTP)]);
    let ladder = tables.ladder.iter().map(|row| {
        vec![
            Cell::count(row.winning_ranks),
            Cell::count(row.calls),
            Cell::of(&row.probability, EDGE),
            Cell::of(&row.probability, Style::OneIn),
            Cell::Number(row.fair_multiplier, Style::Fixed(2)),
            odds(row.payout),
            Cell::of(&row.edge, EDGE),
        ]
    });
    let by_button = Series::of_values("", tables.buttons.iter().map(|row| row.edge.value));
    let ranks = Scale::Names("Winning ranks", tables.buttons.iter().map(|row| row.winning_ranks.to_string()).collect());
    let runs = tables.ladder.chunk_by(|one, other| one.winning_ranks == other.winning_ranks);
    let runs = runs.map(|rows| {
        Series::new(
            format!("{} winning", rows[0].winning_ranks),
            rows.iter().map(|row| (row.calls.into(), row.edge.value)),
        )
    });
    vec![
        Chart::block("Edge of one call", Marks::Bars, ranks, Scale::Percent("House edge"), [by_button]),
        Chart::block(
            "Edge of a run of calls, by button",
            Marks::Lines,
            Scale::Linear("Calls"),
            Scale::Percent("House edge"),
            runs,
        ),
        Table::new(
            "Buttons",
            &["Winning ranks", "Chance", "Fair odds", "Stored odds", "Lost in storing", "Payout", "Edge"],
            buttons,
        )
        .block(),
        Table::new(
            "Cards",
            &["Rank", "Upper button (winning ranks)", "Edge", "Lower button (winning ranks)", "Edge", "Cheaper"],
            cards,
        )
        .block(),
        Table::new("Strategies, over one call", &["Strategy", "Mean edge"], strategies).block(),
        Table::new(
            "Runs of calls",
            &["Winning ranks", "Calls", "Chance", "Odds", "Fair multiplier", "Paid multiplier", "Edge"],
            ladder,
        )
        .note("The return is taken once, and the rounding of the odds at every call.")
        .block(),
    ]
}
