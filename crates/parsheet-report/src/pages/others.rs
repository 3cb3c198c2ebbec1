//! The game beside its variants, and beside other models.

use super::mode::{HEADLINES, RTP, at_least, base_of, headline_cells, trigger_odds};
use super::modes::by_mode;
use crate::document::{Block, Cell, Chart, Marks, Scale, Series, Table, led_by};
use parsheet_analysis::{Analysis, ParSheet};
use parsheet_stats::ModeFigures;

/// More versions than this are too many for one table.
const MOST_VERSIONS: usize = 6;

/// Lists the sheet's game and those that it is compared with. Each has a name, and what there is to say of its own sheet.
fn games(sheet: &ParSheet) -> Vec<(String, &Analysis, Cell)> {
    let name = |analysis: &Analysis| match &analysis.identity.variant {
        Some(variant) if analysis.identity.model_hash == sheet.analysis.identity.model_hash => variant.clone(),
        _ => analysis.identity.name.clone(),
    };
    let others = sheet.others.iter().map(|other| {
        let failed = if other.passed == Some(false) { "FAILED: " } else { "" };
        (
            name(&other.analysis),
            &other.analysis,
            other.folder.as_ref().map_or(Cell::Empty, |folder| format!("{failed}{folder}").into()),
        )
    });
    let own = (name(&sheet.analysis), &sheet.analysis, Cell::from("this sheet"));
    [own].into_iter().chain(others).filter(|_| !sheet.others.is_empty()).collect()
}

/// Returns the base game of each version.
pub(super) fn versions(sheet: &ParSheet) -> Table {
    let row = |(name, analysis, place): (String, &Analysis, Cell)| {
        Some(led_by(name, headline_cells(base_of(analysis)?.1).into_iter().skip(1).chain([place])))
    };
    let columns = led_by("Version", HEADLINES.into_iter().skip(1).chain(["Sheet"]));
    Table { wide: true, ..Table::new("Versions side by side", &columns, games(sheet).into_iter().filter_map(row)) }
}

/// Returns what differs between the versions, in every mode that they have figures of.
pub(super) fn blocks(sheet: &ParSheet) -> Vec<Block> {
    let games = games(sheet);
    let figures = |analysis: &Analysis| {
        let of_mode = |(mode, figures): (&String, &ModeFigures)| {
            let headlines = HEADLINES.map(String::from).into_iter().zip(headline_cells(figures));
            let of_stages = figures.stages.iter().flat_map(|(name, stage)| {
                let cells =
                    [("RTP", Cell::of(&stage.rtp, RTP)), ("Trigger odds", trigger_odds(&stage.trigger_probability))];
                cells.map(|(what, cell)| (format!("{what} of {name}"), cell))
            });
            Vec::from_iter(headlines.chain(of_stages).map(|(name, cell)| (format!("{mode}: {name}"), cell)))
        };
        analysis.modes.iter().flat_map(of_mode).collect()
    };
    let table = |games: &[(String, &Analysis, Cell)]| {
        let mut table = by_mode(
            "What differs",
            "Figure",
            games.iter().map(|(name, analysis, _)| (name.as_str(), figures(analysis))).collect(),
        );
        let texts = |row: &Vec<Cell>| Vec::from_iter(row[1..].iter().map(Cell::text).filter(|text| !text.is_empty()));
        table.rows.retain(|row| games.len() == 1 || texts(row).array_windows().any(|[one, other]| one != other));
        Table {
            folded: sheet.analysis.family.is_some(),
            ..table.note("A figure that is the same in all of these is left out.")
        }
        .block()
    };
    let named: Vec<_> = games.iter().map(|(name, analysis, _)| (name.clone(), *analysis)).collect();
    games.chunks(MOST_VERSIONS).map(table).chain(charts(&named)).collect()
}

pub(super) fn charts(games: &[(String, &Analysis)]) -> Vec<Block> {
    let bases: Vec<(&String, &ModeFigures)> =
        games.iter().filter_map(|(name, analysis)| Some((name, base_of(analysis)?.1))).collect();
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
