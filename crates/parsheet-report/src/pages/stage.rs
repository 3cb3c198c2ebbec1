//! The mechanics of one stage, before the cap.

use super::combinations::{self, Terms};
use super::mode::{AVERAGES, RTP, base_of, is_feature, trigger_odds};
use crate::document::{Block, Cell, Chart, Marks, Scale, Series, Table};
use crate::number::{Style, plain};
use indexmap::IndexSet;
use parsheet_analysis::{Analysis, ParSheet};
use parsheet_load::Model;
use parsheet_stats::{CascadeFigures, CountChance, Figure, HoldFigures, StageFigures};

/// A table of chains with more rows than this is folded.
const MOST_OPEN_ROWS: usize = 32;
/// A chart runs from the first to the last count that is likelier than this.
const VISIBLE: f64 = 1e-4;

/// The columns and the rows that depend on how often a mode comes to a stage, and not on what happens there.
const OF_MODE: [&str; 4] = ["RTP", "Trigger odds", "RTP paid after so many", "Full board, per round"];

/// Returns the tables and charts of a stage in one mode. `terms` gives those of a win rule by its name, if they are known.
pub(super) fn blocks(
    mode: &str,
    name: &str,
    stage: &StageFigures,
    terms: &dyn Fn(&str) -> Option<Terms>,
) -> Vec<Block> {
    let title =
        |what: &str| if name == mode { format!("{what}: {name}") } else { format!("{what}: {name}, in {mode}") };
    let mut blocks = Vec::from_iter(is_feature(stage).then(|| feature(stage).block()));
    blocks.extend(hold_and_win(&stage.hold_and_win, stage, &title));
    blocks.extend(cascade(&stage.cascade, &title));
    for (rule, wins) in &stage.wins {
        blocks.push(combinations::table(rule, wins, terms(rule)).block());
        blocks.extend(combinations::chart(title(&format!("RTP of {rule}")), wins));
    }
    blocks
}

/// Returns all that a table says of the stage itself.
fn content(table: &Table) -> String {
    let is_own = |name: &str| !OF_MODE.contains(&name);
    let rows = table.rows.iter().filter(|row| is_own(&row[0].text()));
    let cells = rows.flat_map(|row| {
        row.iter().zip(&table.columns).filter(|(_, column)| is_own(column)).map(|(cell, _)| cell.text())
    });
    Vec::from_iter([table.title.clone()].into_iter().chain(cells)).join("\t")
}

/// Returns each stage's detail, as the first mode that plays it has it. Of another mode, only the tables that differ are
/// given, and those are closed.
pub(super) fn once_each(analysis: &Analysis, sheet: Option<&ParSheet>, model: &Model) -> Vec<Block> {
    let mut modes = Vec::from_iter(&analysis.modes);
    modes.sort_by_key(|(name, _)| base_of(analysis).is_none_or(|base| base.0 != *name));
    let stages: IndexSet<&String> = modes.iter().flat_map(|(_, figures)| figures.stages.keys()).collect();
    let of_stage = |name: &String| {
        let (mut shown, mut all, mut alike) = (IndexSet::new(), Vec::new(), Vec::new());
        let playing = Vec::from_iter(
            modes.iter().filter_map(|(mode, figures)| Some((*mode, figures.cost?, figures.stages.get(name)?))),
        );
        for (at, &(mode, cost, stage)) in playing.iter().enumerate() {
            let terms = |rule: &str| {
                let slot = model.slot_of(model.modes().iter().position(|known| known.0 == mode)?)?;
                let unit = slot.win_rules.iter().find(|known| known.name == rule)?.unit.to_f64();
                Some(Terms { unit, cost, cycle: super::game::cycle(slot, name) })
            };
            let is_new =
                |block: &Block| if let Block::Table(table) = block { shown.insert(content(table)) } else { at == 0 };
            let own =
                Vec::from_iter(blocks(mode, name, stage, &terms).into_iter().filter(Block::has_content).filter(is_new));
            if at == 0 {
                let spin = sheet.and_then(|sheet| sheet.spins.get(name)).into_iter().flat_map(super::spins::blocks);
                all.extend(own.into_iter().chain(spin.filter(Block::has_content)));
            } else if own.is_empty() {
                alike.push(mode.as_str());
            } else {
                all.extend(Block::folded(own, &format!("In {mode}")));
            }
        }
        let alike = if alike.is_empty() {
            String::new()
        } else {
            format!(" Apart from odds per round and RTPs, they are the same in {}.", alike.join(", "))
        };
        let whose = playing
            .first()
            .filter(|_| modes.len() > 1)
            .map(|(mode, ..)| Block::Text(format!("These are the figures in {mode}.{alike}")));
        if all.is_empty() { all } else { [Block::Heading(name.clone())].into_iter().chain(whose).chain(all).collect() }
    };
    stages.into_iter().flat_map(of_stage).collect()
}

fn feature(stage: &StageFigures) -> Table {
    let (hold, visits) = (&stage.hold_and_win, stage.visits.as_ref());
    let full_board = hold.full_board.as_ref().zip(visits).map(|(chance, visits)| chance.times(visits));
    let facts = [
        ("Trigger odds".into(), trigger_odds(&stage.trigger_probability)),
        (
            "Average spins".into(),
            Cell::of(stage.mean_spins.as_ref().filter(|spins| spins.value > 0.0), Style::Fixed(3)),
        ),
        ("Full board, per trigger".into(), Cell::of(&hold.full_board, Style::OneIn)),
        ("Full board, per round".into(), Cell::of(&full_board, Style::OneIn)),
        ("Average win".into(), Cell::of(&stage.mean_win, Style::Fixed(3))),
    ];
    let percentiles = stage.percentiles.iter().map(|row| {
        (format!("{}% of triggers win at most", plain(100.0 * row.level)), Cell::of(&row.win, Style::Plain))
    });
    Table::of_values("The feature", facts.into_iter().chain(percentiles)).note(AVERAGES)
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
            &["Cells", "Trigger odds", "At the trigger", "At the end"],
            (least.count..=most.count).map(row),
        )
        .block(),
        count_chart(
            title("Cells held"),
            "Cells held",
            &[("at the trigger", &hold.starting_counts), ("at the end", &hold.final_counts)],
        ),
        Table::new("Win of the feature", &["Win, in bets", "Chance", "Odds"], wins).block(),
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
    let chains =
        Table::new("Chains", &["Refills", "Odds per spin", "RTP paid after so many"], (0..=longest.count).map(row));
    let limits = [
        ("The ladder's top is reached", Cell::of(&cascade.ladder_top_reached, Style::OneIn)),
        ("The last refill is reached", Cell::of(&cascade.max_drops_reached, Style::OneIn)),
        ("That ends a chain which still wins", Cell::of(&cascade.cut_short, Style::OneIn)),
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
