//! The price of a bought mode.

use super::mode::{AVERAGES, RTP, band_name, band_start, trigger_odds};
use crate::document::{Block, Cell, Chart, Marks, Scale, Series, Table, Tone, led_by};
use crate::number::{Style, method_name, plain};
use indexmap::IndexMap;
use parsheet_analysis::{BoughtAndNatural, ComparedFeature, PriceOption, Pricing, Reweighting};
use parsheet_stats::Band;

/// Returns a row for each mode that is priced, the features of each beside the base game's, and the rest closed.
pub(super) fn of_sheet(prices: &IndexMap<String, Pricing>) -> Vec<Block> {
    let row = |pricing: &Pricing| {
        let (current, four) = (&pricing.current, Style::Fixed(4));
        let cells = [
            Cell::of(&pricing.expected_win, four),
            Cell::of(&current.rtp, RTP),
            Cell::of(&current.gap, Style::Points),
            Cell::of(&pricing.price, four),
        ];
        [(&pricing.mode).into(), Cell::Number(current.price, Style::Plain)].into_iter().chain(cells).collect()
    };
    let columns = ["Mode", "Cost", "Average win", "RTP", "Gap to the base game", "Cost at the base game's RTP"];
    let table = Table::new("Prices", &columns, prices.values().map(row))
        .note("The average win is of a whole round after the cap, in bets.");
    let mut all = vec![Table { wide: true, ..table }.block()];
    all.extend(prices.values().map(|pricing| features(pricing).block()));
    for pricing in prices.values() {
        let (tables, others): (Vec<Block>, _) =
            details(pricing).into_iter().partition(|block| matches!(block, Block::Table(_)));
        all.extend(others.into_iter().chain(Block::folded(tables, &pricing.mode)));
    }
    // The charts and the notices stand together, above the closed tables.
    all.sort_by_key(|block| matches!(block, Block::Table(table) if table.folded));
    all
}

fn features(pricing: &Pricing) -> Table {
    let (mode, base) = (&pricing.mode, &pricing.base_mode);
    let row = |feature: &ComparedFeature| {
        let odds = [&feature.trigger_probability, &feature.base_trigger_probability].map(|chance| match chance {
            None => Cell::Number(0.0, Style::OneIn),
            chance => trigger_odds(chance),
        });
        let wins = [&feature.mean_win, &feature.base_mean_win].map(|win| Cell::of(win, Style::Fixed(2)));
        led_by(&feature.stage, odds.into_iter().chain(wins))
    };
    let columns = [
        "Feature".into(),
        format!("Trigger odds in {mode}"),
        format!("In {base}"),
        format!("Average win in {mode}"),
        format!("In {base}"),
    ];
    Table::new(format!("The features of {mode} beside those of {base}"), &columns, pricing.features.iter().map(row))
        .note(AVERAGES)
}

pub(super) fn blocks(pricing: &Pricing) -> Vec<Block> {
    let target = Cell::Number(pricing.target_rtp, Style::Percent(2)).text();
    let facts = [
        ("Average win, in bets".into(), Cell::of(&pricing.expected_win, Style::Fixed(4))),
        (format!("Price at {target}"), Cell::of(&pricing.price, Style::Fixed(4))),
        (format!("RTP at its cost of {}", plain(pricing.current.price)), Cell::of(&pricing.current.rtp, RTP)),
        (format!("RTP of mode {}", pricing.base_mode), Cell::of(&pricing.base_rtp, RTP)),
    ];
    let facts = Table::of_figures("Price", facts).note("The average win is of a whole round, after the cap.");
    [facts.block(), features(pricing).block()].into_iter().chain(details(pricing)).collect()
}

fn details(pricing: &Pricing) -> Vec<Block> {
    let row = |option: &PriceOption| {
        let remark = if option.diverges { "unusual".into() } else { Cell::Empty };
        vec![
            Cell::Number(option.price, Style::Plain),
            Cell::of(&option.rtp, RTP),
            Cell::of(&option.gap, Style::Points),
            remark,
        ]
    };
    let options =
        Table::new("Round prices", &["Price", "RTP", "Gap to the base game", ""], pricing.options.iter().map(row));
    let mut blocks =
        vec![options.note("A bought mode usually returns up to 2 points more than the base game.").block()];
    blocks.extend(pricing.notes.iter().cloned().map(Block::Text));
    // An ante plays the natural feature more often, and two equal columns would say nothing.
    let differs = |one: &&BoughtAndNatural| (one.bought_mean_win.value / one.natural_mean_win.value - 1.0).abs() > 1e-9;
    blocks.extend(pricing.comparison.iter().filter(differs).flat_map(|comparison| compare(&pricing.mode, comparison)));
    if pricing.current.diverges && pricing.reweighting.is_none() {
        let (cost, gap) = (plain(pricing.current.price), Cell::of(&pricing.current.gap, Style::Points).text());
        let remedies = format!(
            "Change the price, or keep it and let `parsheet price --price {}` solve the entry weights.",
            pricing.current.price
        );
        blocks.push(Block::Notice(
            Tone::Warning,
            format!("At {cost} bets, the RTP of {} is {gap} from the base game's. {remedies}", pricing.mode),
        ));
    }
    blocks.extend(pricing.reweighting.iter().flat_map(reweighted));
    blocks
}

/// Compares a visit of the bought stage with one that was triggered naturally.
fn compare(mode: &str, comparison: &BoughtAndNatural) -> [Block; 2] {
    let BoughtAndNatural { stage, bought_bands: bought, natural_bands: natural, .. } = comparison;
    let longer = if bought.len() > natural.len() { bought } else { natural };
    let chance = |bands: &[Band], at: usize| Cell::of(bands.get(at).map(|band| &band.probability), Style::Percent(3));
    let is_possible = |at: usize| {
        [bought, natural].iter().any(|bands| bands.get(at).is_some_and(|band| band.probability.value > 0.0))
    };
    let rows = longer
        .iter()
        .enumerate()
        .filter(|(at, _)| is_possible(*at))
        .map(|(at, band)| vec![band_name(band).into(), chance(bought, at), chance(natural, at)]);
    let means = vec![
        "Average win".into(),
        Cell::of(&comparison.bought_mean_win, Style::Fixed(3)),
        Cell::of(&comparison.natural_mean_win, Style::Fixed(3)),
    ];
    let table = Table::new(
        format!("The win of {stage}, before the cap"),
        &["Win, in bets", "Bought", "Natural"],
        rows.chain([means]),
    );
    let series = [("bought", bought), ("natural", natural)]
        .map(|(name, bands)| Series::of_values(name, bands.iter().map(|band| band.probability.value)));
    let x = Scale::Names("Win of the feature, from so many bets", longer.iter().map(band_start).collect());
    [
        table.block(),
        Chart::block(format!("Bought beside natural: {mode}"), Marks::Bars, x, Scale::Percent("Chance"), series),
    ]
}

fn reweighted(reweighting: &Reweighting) -> Vec<Block> {
    let heading = Block::Heading(format!("Keeping a price of {}", plain(reweighting.price)));
    let Some((yaml, rtp)) = reweighting.yaml.as_ref().zip(reweighting.verified_rtp.as_ref()) else {
        return vec![heading, Block::Notice(Tone::Bad, reweighting.note.clone())];
    };
    let verified = format!(
        "With this in the model, the mode returns {} ({}).",
        Cell::of(rtp, RTP).text(),
        method_name(rtp.method)
    );
    let tone = if reweighting.meets_target { Tone::Good } else { Tone::Bad };
    vec![heading, Block::Text(reweighting.note.clone()), Block::Code(yaml.clone()), Block::Notice(tone, verified)]
}
