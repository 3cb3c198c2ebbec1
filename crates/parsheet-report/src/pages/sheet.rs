//! The PAR sheet, section by section.

use super::mode::base_of;
use super::names::Renamed;
use super::{
    first_page, game, limits, modes, others, price, reconciliation, reference, session, stage, titled, volatility,
    words,
};
use crate::audit::{Formulas, formulas};
use crate::document::{Block, Cell, Document, Table};
use crate::number::{Style, plain};
use parsheet_analysis::{Analysis, ParSheet};
use parsheet_load::Model;

/// Returns the whole PAR sheet, with the workbook's formulas.
pub fn par_sheet(sheet: &ParSheet, model: &Model) -> Document {
    let (Formulas { sheets, shares }, names) = (formulas(sheet, model), &model.names);
    let row = |(mode, share): (&String, &f64)| vec![names.mode(mode).into(), Cell::Number(*share, Style::Percent(2))];
    let shares = Table::new("The RTP that the workbook's formulas derive", &["Mode", "Share, before the cap"], shares.iter().map(row))
        .note("Those formulas start from the strips, pays and weights, and share no code with the engines. The rest is the engine's, as constants.");
    let shares = Table { folded: sheet.analysis.family.is_some(), ..shares };
    Document { formulas: sheets, ..with_formula_shares(sheet, model, Some(shares)) }
}

/// Returns the PAR sheet without the workbook's formulas.
pub fn par_page(sheet: &ParSheet, model: &Model) -> Document {
    with_formula_shares(sheet, model, None)
}

fn with_formula_shares(sheet: &ParSheet, model: &Model, shares: Option<Table>) -> Document {
    let sheet = &sheet.shown(&model.names);
    let mut document = page(&sheet.analysis, Some((sheet, shares)), model);
    let rounds = plain(sheet.simulation.values().filter_map(|figures| figures.rounds).sum::<u64>() as f64);
    document.subtitle = document.subtitle.replacen(" · model", &format!(" · {rounds} rounds simulated · model"), 1);
    document
}

/// Returns as much of a PAR sheet as needs no long simulation.
pub fn preview(analysis: &Analysis, model: &Model) -> Document {
    page(&analysis.shown(&model.names), None, model)
}

/// Lays the sheet out. The figures have their display names already, and `own` is the model with its own names.
fn page(analysis: &Analysis, sheet: Option<(&ParSheet, Option<Table>)>, own: &Model) -> Document {
    let (mut document, model, (sheet, shares)) = (titled(&analysis.identity), &own.shown(&own.names), sheet.unzip());
    let terms = std::mem::take(&mut document.sections).into_iter().flat_map(|section| section.blocks);
    let (terms, notices): (Vec<Block>, Vec<Block>) = terms.partition(|block| matches!(block, Block::Text(_)));
    document.add("Summary", notices.into_iter().chain(first_page::blocks(analysis, sheet, model)));
    let slot = model.slot().filter(|slot| !slot.is_custom());
    let rules = slot.into_iter().flat_map(|slot| words::blocks(slot, &model.mode_slots));
    document.add("Rules", rules.chain([game::display_names(own).block()]).chain(terms));
    document.add("Tables", reference::blocks(analysis, analysis.family.is_some()));
    if model.slot().is_some() {
        document.add("Modes", modes::blocks(analysis));
        document.add("Stages", stage::once_each(analysis, sheet, model));
    }
    if let Some(sheet) = sheet {
        let base = base_of(analysis)
            .map(|(name, _)| name)
            .filter(|name| sheet.sessions.contains_key(*name))
            .or(sheet.sessions.keys().next());
        document.add("Volatility", volatility::blocks(sheet, base));
        document.add("Buys", price::of_sheet(&sheet.prices));
        let of_session = |(name, own): (&String, &_)| match session::blocks(own) {
            blocks if Some(name) == base => blocks,
            blocks => Block::folded(blocks, name),
        };
        let mut sessions = Vec::from_iter(&sheet.sessions);
        sessions.sort_by_key(|(name, _)| Some(*name) != base);
        document.add("Sessions", sessions.into_iter().flat_map(of_session));
        document.add("Versions", others::blocks(sheet));
        document.add("Targets", limits::blocks(&sheet.limits));
        document.add("Checks", reconciliation::blocks(sheet, shares.flatten()));
    }
    document.add("Pays", slot.into_iter().flat_map(game::pays).flatten());
    document.add("Reels", slot.into_iter().flat_map(game::reels));
    document
}
