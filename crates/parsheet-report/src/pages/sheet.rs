//! The PAR sheet, section by section.

use super::{
    family, finding, game, limits, mode, others, player, price, reconciliation, reference, session, stage, titled,
    volatility, words,
};
use crate::document::{Block, Document, Table, Tone};
use crate::number::plain;
use parsheet_analysis::{Analysis, ParSheet};
use parsheet_load::Model;

/// Returns the whole PAR sheet, with the workbook's formulas.
pub fn par_sheet(sheet: &ParSheet, model: &Model) -> Document {
    Document { formulas: crate::audit::sheets(sheet, model), ..par_page(sheet, model) }
}

/// Returns the PAR sheet without the workbook's formulas.
pub fn par_page(sheet: &ParSheet, model: &Model) -> Document {
    let mut document = page(&sheet.analysis, Some(sheet), model);
    let rounds = plain(sheet.simulation.values().filter_map(|figures| figures.rounds).sum::<u64>() as f64);
    document.subtitle = document.subtitle.replacen(" · model", &format!(" · {rounds} rounds simulated · model"), 1);
    document
}

/// Returns as much of a PAR sheet as needs no long simulation.
pub fn preview(analysis: &Analysis, model: &Model) -> Document {
    page(analysis, None, model)
}

/// Returns the page that `watch` shows before it has any figures.
pub fn waiting(name: &str) -> Document {
    Document { kind: "PAR sheet", title: name.into(), subtitle: "No figures yet.".into(), ..Document::default() }
}

fn page(analysis: &Analysis, sheet: Option<&ParSheet>, model: &Model) -> Document {
    let mut document = titled(&analysis.identity);
    let first = analysis.modes.get_key_value("base").or(analysis.modes.first()).filter(|_| analysis.family.is_none());
    // The parameters and the strategy belong to the summary.
    let mut opening = vec![Block::Text(game::outline(model))];
    opening.extend(document.sections.drain(..).flat_map(|section| section.blocks));
    opening.extend(first.map(|(name, figures)| mode::cards(name, figures, analysis.modes.len() > 1)));
    let unchecked = || {
        Block::Notice(
            Tone::Warning,
            "The simulation is under way. It will check these figures, and sharpen any that are simulated.".into(),
        )
    };
    opening.push(sheet.map_or_else(unchecked, reconciliation::verdict));
    opening.extend(
        sheet
            .iter()
            .flat_map(|sheet| limits::verdict(&sheet.limits).into_iter().chain(sheet.findings.iter().map(finding))),
    );
    match &analysis.family {
        Some(settings) => {
            opening.push(family::extremes(settings));
            opening.extend(
                family::heat_maps(settings, analysis).into_iter().chain(family::tables(settings, analysis, false)),
            );
        }
        None => opening.push(mode::side_by_side(analysis).block()),
    }
    opening.extend(model.slot().into_iter().flat_map(|_| {
        [mode::rtp_split(analysis), mode::at_least("Odds of winning at least so much", analysis.modes.iter())]
    }));
    document.add("Summary", opening);
    document.add("Side by side", sheet.into_iter().flat_map(others::blocks));
    let slot = model.slot().filter(|slot| !slot.is_custom());
    document.add("Rules", slot.into_iter().flat_map(|slot| words::blocks(slot, &model.mode_slots)));
    document.add("Tables", reference::blocks(analysis, analysis.family.is_some()));

    for (name, figures) in analysis.modes.iter().filter(|_| model.slot().is_some()) {
        let simulated = sheet.and_then(|sheet| sheet.simulation.get(name));
        let mut blocks = vec![mode::headlines(figures, simulated).block(), mode::stages(figures).block()];
        blocks.extend(mode::notes(figures));
        blocks.extend(player::blocks(figures).into_iter().chain(player::states(name, &figures.state)));
        blocks.extend([mode::bands(figures), mode::labels(figures)].map(Table::block));
        let cycle =
            |stage: &str| game::cycle(model.slot_of(model.modes().iter().position(|mode| mode.0 == name)?)?, stage);
        blocks.extend(
            figures.stages.iter().flat_map(|(stage, of_stage)| stage::blocks(name, stage, of_stage, cycle(stage))),
        );
        document.add(format!("Mode {name}"), blocks);
    }
    if let Some(sheet) = sheet {
        document.add("Volatility", volatility::blocks(sheet));
        document.add("Limits", limits::blocks(&sheet.limits));
        let headed =
            |name: &String, blocks: Vec<Block>| [Block::Heading(format!("Mode {name}"))].into_iter().chain(blocks);
        document.add("Prices", sheet.prices.iter().flat_map(|(name, pricing)| headed(name, price::blocks(pricing))));
        document
            .add("Sessions", sheet.sessions.iter().flat_map(|(name, of_mode)| headed(name, session::blocks(of_mode))));
        document.add("Reconciliation", reconciliation::blocks(sheet));
    }
    document.add("Pays", slot.into_iter().flat_map(game::pays).flatten());
    document.add("Reels", slot.into_iter().flat_map(game::reels));
    document
}
