//! The game beside its variants, and beside other models.

use super::mode::{at_least, headline_cells};
use crate::document::{Block, Cell, Chart, Marks, Scale, Series, Table, led_by};
use parsheet_analysis::{Analysis, ParSheet};
use parsheet_stats::ModeFigures;

pub(super) fn blocks(sheet: &ParSheet) -> Vec<Block> {
    let name = |analysis: &Analysis| match &analysis.identity.variant {
        Some(variant) if analysis.identity.model_hash == sheet.analysis.identity.model_hash => variant.clone(),
        _ => analysis.identity.name.clone(),
    };
    let own = (name(&sheet.analysis), &sheet.analysis, Cell::from("this sheet"));
    let others = sheet.others.iter().map(|other| {
        let failed = if other.passed == Some(false) { "FAILED: " } else { "" };
        (
            name(&other.analysis),
            &other.analysis,
            other.folder.as_ref().map_or(Cell::Empty, |folder| format!("{failed}{folder}").into()),
        )
    });
    let games: Vec<_> = [own].into_iter().chain(others).filter(|_| !sheet.others.is_empty()).collect();
    let rows = games.iter().flat_map(|(name, analysis, place)| {
        analysis.modes.iter().map(move |(mode, figures)| {
            [name.into(), mode.into()].into_iter().chain(headline_cells(figures)).chain([place.clone()]).collect()
        })
    });
    let columns = ["Game", "Mode", "Cost", "RTP", "Hit rate", "Deviation", "Largest win", "Its odds", "Its sheet"];
    let named: Vec<_> = games.iter().map(|(name, analysis, _)| (name.clone(), *analysis)).collect();
    led_by(Table::new("Side by side", &columns, rows).block(), charts(&named))
}

pub(super) fn charts(games: &[(String, &Analysis)]) -> Vec<Block> {
    let bases: Vec<(&String, &ModeFigures)> = games
        .iter()
        .filter_map(|(name, analysis)| Some((name, analysis.modes.get("base").or(analysis.modes.values().next())?)))
        .collect();
    let longest = bases.iter().map(|(_, figures)| &figures.bands).max_by_key(|bands| bands.len());
    let bands = Scale::Names(
        "Win band, from so many bets",
        longest.into_iter().flatten().map(super::mode::band_start).collect(),
    );
    let rtps = bases.iter().map(|(name, figures)| {
        Series::of_values(*name, figures.bands.iter().map(|band| band.rtp.as_ref().map_or(f64::NAN, |rtp| rtp.value)))
    });
    vec![
        Chart::block("Base games: RTP by win band", Marks::Bars, bands, Scale::Percent("RTP"), rtps),
        at_least("Base games: odds of winning at least so much", bases.iter().copied()),
    ]
}
