//! The mechanics of one stage, before the cap.

use super::mode::RTP;
use crate::document::{Block, Cell, Chart, Marks, Scale, Series, Table};
use crate::number::{Style, plain};
use parsheet_stats::{CascadeFigures, CountChance, Figure, HoldFigures, StageFigures};

/// A table of chains with more rows than this is folded.
const MOST_OPEN_ROWS: usize = 32;
/// A chart runs from the first to the last count that is likelier than this.
const VISIBLE: f64 = 1e-4;

/// Returns the tables and charts of a stage. With a `cycle`, its combinations also show their hits in the cycle.
pub(super) fn blocks(mode: &str, name: &str, stage: &StageFigures, cycle: Option<f64>) -> Vec<Block> {
    let mut blocks = Vec::new();
    let title = |what: &str| format!("{what}: stage {name}, mode {mode}");
    let is_feature = stage.trigger_probability.as_ref().is_some_and(|chance| chance.value < 1.0 - 1e-12)
        || stage.mean_spins.as_ref().is_some_and(|spins| spins.value > 1.0 + 1e-9);
    blocks.extend(is_feature.then(|| visit(stage).block()));
    blocks.extend(hold_and_win(&stage.hold_and_win, stage, &title));
    blocks.extend(cascade(&stage.cascade, &title));
    for (rule, wins) in &stage.wins {
        // A spin that is conditioned, modified or simulated has no whole number of hits in the cycle.
        let is_whole = |hits: f64| (hits - hits.round()).abs() < 1e-4 && hits < 1e11;
        let cycle = cycle.filter(|cycle| {
            wins.combinations.iter().all(|row| row.hits.error() == 0.0 && is_whole(row.hits.value * cycle))
        });
        let rows = wins.combinations.iter().map(|row| {
            vec![
                (&row.symbol).into(),
                Cell::count(row.count),
                Cell::Number(row.pay, Style::Plain),
                cycle.map_or(Cell::Empty, |cycle| Cell::count((row.hits.value * cycle).round() as u64)),
                Cell::of(&row.hits, Style::OneIn),
                Cell::of(&row.rtp, RTP),
            ]
        });
        let total = vec!["All".into(), Cell::Empty, Cell::Empty, Cell::Empty, Cell::Empty, Cell::of(&wins.rtp, RTP)];
        let table = Table::new(
            format!("Combinations of {rule}"),
            &["Symbol", "Count", "Pay", "Hits in the cycle", "Odds per spin", "RTP"],
            rows.chain([total]),
        );
        let mut note = "Each paid line, way or group is a hit. The RTP is before any cap.".to_owned();
        note.extend(cycle.map(|cycle| format!(" The cycle is {}.", plain(cycle))));
        note.extend(
            wins.line_hit_rate
                .iter()
                .map(|rate| format!(" The hit rate per line is {}.", Cell::of(rate, Style::Percent(4)).text())),
        );
        blocks.push(table.note(note).block());
        let symbols: Vec<_> = wins.combinations.chunk_by(|one, other| one.symbol == other.symbol).collect();
        let series = Series::of_values("", symbols.iter().map(|rows| rows.iter().map(|row| row.rtp.value).sum()));
        let names: Vec<String> = symbols.iter().map(|rows| rows[0].symbol.clone()).collect();
        // Combos have names too long for an axis.
        let chart = names.iter().all(|name| name.len() <= 10).then(|| {
            Chart::block(
                title(&format!("RTP of {rule}")),
                Marks::Bars,
                Scale::Names("Symbol", names),
                Scale::Percent("RTP"),
                [series],
            )
        });
        blocks.extend(chart);
    }
    let heading = (!blocks.is_empty()).then(|| Block::Heading(format!("Stage {name}")));
    heading.into_iter().chain(blocks).collect()
}

fn visit(stage: &StageFigures) -> Table {
    let (hold, visits) = (&stage.hold_and_win, stage.visits.as_ref());
    let facts = [
        ("Trigger odds".into(), Cell::of(&stage.trigger_probability, Style::OneIn)),
        (
            "Mean length, in spins".into(),
            Cell::of(stage.mean_spins.as_ref().filter(|spins| spins.value > 0.0), Style::Fixed(3)),
        ),
        ("Full board, per visit".into(), Cell::of(&hold.full_board, Style::OneIn)),
        (
            "Full board, per round".into(),
            Cell::of(&hold.full_board.as_ref().zip(visits).map(|(chance, visits)| chance.times(visits)), Style::OneIn),
        ),
        ("Mean win, in bets".into(), Cell::of(&stage.mean_win, Style::Fixed(3))),
    ];
    let percentiles = stage
        .percentiles
        .iter()
        .map(|row| (format!("{}% of visits win at most", plain(100.0 * row.level)), Cell::of(&row.win, Style::Plain)));
    Table::of_figures("A visit", facts.into_iter().chain(percentiles))
}

fn chance_of(counts: &[CountChance], count: u32) -> Option<&Figure> {
    counts.iter().find(|row| row.count == count).map(|row| &row.probability)
}

fn count_chart(title: String, axis: &'static str, series: &[(&str, &[CountChance])]) -> Block {
    let visible = || {
        series.iter().flat_map(|(_, counts)| *counts).filter(|row| row.probability.value > VISIBLE).map(|row| row.count)
    };
    let range = visible().min().unwrap_or(0)..=visible().max().unwrap_or(0);
    let values = |counts| range.clone().map(move |count| chance_of(counts, count).map_or(0.0, |chance| chance.value));
    let x = Scale::Names(axis, range.clone().map(|count| count.to_string()).collect());
    Chart::block(
        title,
        Marks::Bars,
        x,
        Scale::Percent("Chance"),
        series.iter().map(|&(name, counts)| Series::of_values(name, values(counts))),
    )
}

fn hold_and_win(hold: &HoldFigures, stage: &StageFigures, title: &dyn Fn(&str) -> String) -> Vec<Block> {
    let Some((least, most)) = hold.starting_counts.first().zip(hold.final_counts.last()) else { return Vec::new() };
    let visits = stage.visits.as_ref();
    let per_round = |chance: Option<&Figure>| {
        let (chance, visits) = chance.zip(visits)?;
        Some(chance.times(visits))
    };
    let row = |count: u32| {
        let (starts, ends) = (chance_of(&hold.starting_counts, count), chance_of(&hold.final_counts, count));
        vec![
            Cell::count(count),
            Cell::of(&per_round(starts), Style::OneIn),
            Cell::of(starts, Style::Percent(3)),
            Cell::of(ends, Style::Percent(3)),
        ]
    };
    let respins =
        hold.respins.iter().map(|row| vec![Cell::count(row.count), Cell::of(&row.probability, Style::Percent(4))]);
    let wins = stage.bands.iter().filter(|band| band.probability.value > 0.0);
    let wins = wins.map(|band| {
        vec![
            super::mode::band_name(band).into(),
            Cell::of(&band.probability, Style::Percent(4)),
            Cell::of(&band.probability, Style::OneIn),
        ]
    });
    vec![
        Table::new(
            "Cells held",
            &["Cells", "Trigger odds", "Visits that start so", "Visits that end so"],
            (least.count..=most.count).map(row),
        )
        .block(),
        count_chart(
            title("Cells held"),
            "Cells held",
            &[("at the start", &hold.starting_counts), ("at the end", &hold.final_counts)],
        ),
        Table::new("Win of a visit", &["Win, in bets", "Chance", "Odds"], wins).block(),
        Table::new("Respins played", &["Respins", "Chance"], respins).folded().block(),
    ]
}

fn cascade(cascade: &CascadeFigures, title: &dyn Fn(&str) -> String) -> Vec<Block> {
    let Some(longest) = cascade.chain_lengths.last() else { return Vec::new() };
    let row = |drops: u32| {
        vec![
            Cell::count(drops),
            Cell::of(chance_of(&cascade.chain_lengths, drops), Style::OneIn),
            Cell::of(cascade.drop_rtps.get(drops as usize), RTP),
        ]
    };
    let chains = Table::new(
        "Chains",
        &["Refills", "Odds of just so many", "RTP paid after so many"],
        (0..=longest.count).map(row),
    );
    let limits = [
        ("The ladder's top is reached", Cell::of(&cascade.ladder_top_reached, Style::OneIn)),
        ("max_drops is reached", Cell::of(&cascade.max_drops_reached, Style::OneIn)),
        ("It ends a chain that still wins", Cell::of(&cascade.cut_short, Style::OneIn)),
        ("The chain would loop for ever", Cell::of(&cascade.endless, Style::OneIn)),
    ];
    let stops: Vec<String> = cascade.endless_stops.iter().map(|stops| format!("{stops:?}")).collect();
    let note = if stops.is_empty() { String::new() } else { format!("Stops that loop: {}.", stops.join(", ")) };
    vec![
        if chains.rows.len() > MOST_OPEN_ROWS { chains.folded() } else { chains }.block(),
        count_chart(title("Chain lengths"), "Refills in a spin", &[("chance", &cascade.chain_lengths)]),
        Table::of_figures("Limits, per spin", limits).note(note).block(),
    ]
}
