//! The price of a bought mode.

use super::mode::{RTP, band_name, band_start};
use crate::document::{Block, Cell, Chart, Marks, Scale, Series, Table, Tone};
use crate::number::{Style, method_name, plain};
use parsheet_analysis::{BoughtAndNatural, PriceOption, Pricing, Reweighting};
use parsheet_stats::Band;

pub(super) fn blocks(pricing: &Pricing) -> Vec<Block> {
    let target = Cell::Number(pricing.target_rtp, Style::Percent(2)).text();
    let facts = [
        ("Expected win, in bets".into(), Cell::of(&pricing.expected_win, Style::Fixed(4))),
        (format!("Price at {target}"), Cell::of(&pricing.price, Style::Fixed(4))),
        (format!("RTP at its cost of {}", plain(pricing.current.price)), Cell::of(&pricing.current.rtp, RTP)),
        (format!("RTP of mode {}", pricing.base_mode), Cell::of(&pricing.base_rtp, RTP)),
    ];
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
    let mut blocks = vec![
        Table::of_figures("Price", facts).block(),
        options.note("A bought mode usually returns up to 2 points more than the base game.").block(),
    ];
    blocks.extend(pricing.notes.iter().cloned().map(Block::Text));
    blocks.extend(pricing.comparison.iter().flat_map(|comparison| compare(&pricing.mode, comparison)));
    if pricing.current.diverges && pricing.reweighting.is_none() {
        let (cost, gap) = (plain(pricing.current.price), Cell::of(&pricing.current.gap, Style::Points).text());
        let remedies = format!(
            "Change the price, or keep it and let `parsheet price --price {}` solve the entry weights.",
            pricing.current.price
        );
        blocks.push(Block::Notice(
            Tone::Warning,
            format!("At {cost} bets, this mode's RTP is {gap} from the base game's. {remedies}"),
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
        "Mean win".into(),
        Cell::of(&comparison.bought_mean_win, Style::Fixed(3)),
        Cell::of(&comparison.natural_mean_win, Style::Fixed(3)),
    ];
    let table = Table::new(
        format!("A visit of {stage}, before the cap"),
        &["Win, in bets", "Bought", "Natural"],
        rows.chain([means]),
    );
    let series = [("bought", bought), ("natural", natural)]
        .map(|(name, bands)| Series::of_values(name, bands.iter().map(|band| band.probability.value)));
    let x = Scale::Names("Win of a visit, from so many bets", longer.iter().map(band_start).collect());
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
