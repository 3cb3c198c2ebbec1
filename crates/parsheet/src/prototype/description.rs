//! What the page must know to draw a game: its symbols, its stages and its modes.

use super::jumps::jumps;
use base64::prelude::{BASE64_STANDARD, Engine};
use parsheet_analysis::Engines;
use parsheet_handover::{RoundRequest, Step, play_rounds};
use parsheet_load::{Model, ordinary_symbols, read_file};
use parsheet_model::{Diagnostic, DrawOdds, Fault, Hazard, Instant, InstantKind, Ratio, Rule, Slot, Symbol};

use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::path::Path;

const LONGEST_RULE: usize = 120;

fn symbols(model: &Model, slot: &Slot, path: &Path) -> Result<Vec<Value>, Fault> {
    let ordinary = ordinary_symbols(slot);
    let describe = |(name, id): (&String, Symbol)| {
        let picture = model.pictures.iter().find(|picture| picture.symbol == *name).map(|picture| {
            let unreadable =
                |cause| Diagnostic::error(picture.span, format!("cannot read `{}`: {cause}", picture.path));
            let bytes = read_file(&path.with_file_name("").join(&picture.path)).map_err(unreadable)?;
            Ok::<_, Fault>(format!("data:{};base64,{}", picture.media_type, BASE64_STANDARD.encode(bytes)))
        });
        let pays = slot.win_rules.iter().any(|rule| rule.pays_of(id).is_some() || rule.in_combo(id));
        let role = match () {
            _ if slot.win_rules.iter().any(|rule| rule.wild(id).is_some()) => "wild",
            _ if slot.tables_of(id).next().is_some() => "coin",
            _ if ordinary.contains(&id) => "ordinary",
            _ if pays || slot.is_read(id) || slot.is_modified(id) => "special",
            _ => "blank",
        };
        Ok(json!({"name": name, "title": model.names.symbol(name), "role": role, "picture": picture.transpose()?}))
    };
    slot.symbols.iter().zip(0..).map(describe).collect()
}

/// Returns the first line of each rule as it is written, by its number. A very long one is left out.
fn rules(model: &Model, slot: &Slot) -> BTreeMap<usize, String> {
    let lines = Vec::from_iter(model.spec.sources.text(0).lines());
    let written = |rule: &Rule| {
        let line = model.spec.sources.place(rule.span).1;
        let text = lines.get(line - 1)?.split(" #").next()?.trim().strip_prefix("- ")?;
        let text = text.strip_prefix('{').and_then(|text| text.strip_suffix('}')).unwrap_or(text);
        (text.len() <= LONGEST_RULE).then(|| (line, text.to_owned()))
    };
    slot.stages.iter().flat_map(|stage| stage.rules()).filter_map(written).collect()
}

/// Returns the layout and the pays of one mode of an instant game.
fn setting(game: &Instant, mode: usize) -> Value {
    let paid = |pay: &Ratio| game.paid(&pay.to_big()).to_f64().value();
    match &game.kind {
        InstantKind::Draws(draws) => {
            let pays = Vec::from_iter(draws[mode].pays.iter().map(paid));
            match &draws[mode].odds {
                DrawOdds::Plinko { rows, .. } => json!({"pays": pays, "rows": rows}),
                DrawOdds::Keno { balls, picks, .. } => json!({"pays": pays, "tiles": balls, "picks": picks}),
                DrawOdds::Dice { sides, wins_on } => {
                    json!({"pays": pays, "tiles": sides, "wins_on": [wins_on.start, wins_on.end]})
                }
                DrawOdds::Counted(counts) => json!({"pays": pays, "counts": counts}),
            }
        }
        InstantKind::Ladders(ladders) => {
            let (ladder, steps) = (&ladders[mode], ladders[mode].steps(game.max_win));
            let pays = Vec::from_iter(ladder.pays[..steps].iter().map(|pay| game.paid(pay).to_f64().value()));
            match ladder.hazard {
                Hazard::Mines { tiles, .. } | Hazard::Tower { tiles, .. } => {
                    json!({"pays": pays, "tiles": tiles, "picks": steps})
                }
                Hazard::Road(_) => json!({"pays": pays}),
            }
        }
        InstantKind::HiLo(game, _) => json!({"pays": [], "tiles": game.ranks}),
        InstantKind::Crash(_, targets) => json!({"pays": [targets[mode].to_f64()]}),
        InstantKind::Outcomes(_) => json!({"pays": []}),
    }
}

/// Describes a game with these of its modes. `path` is the model's file, beside which its pictures lie.
pub fn describe(engines: &Engines, modes: &[usize], path: &Path) -> Result<Value, Fault> {
    let model = engines.model;
    let of_mode = |&mode: &usize| {
        json!({
            "name": engines.name(mode),
            "title": model.names.mode(engines.name(mode)),
            "cost": engines.cost(mode).to_f64(),
            "setting": model.instant().map(|game| setting(game, mode)),
            "jumps": jumps(engines, mode),
        })
    };
    // A round that is never shown gives the board that stands there before the first spin.
    let request = RoundRequest { count: 1, ..RoundRequest::default() };
    let first = model.slot().and_then(|_| play_rounds(engines, engines.base_mode(), &request).ok()?.rounds.pop());
    let board = first.and_then(|round| round.steps.into_iter().find(|step| matches!(step, Step::Board { .. })));
    let stages = model
        .slot()
        .into_iter()
        .flat_map(|slot| &slot.stages)
        .map(|stage| (&stage.name, model.names.stage(&stage.name)));
    Ok(json!({
        "name": model.name,
        "kind": model.instant().map_or("slot".into(), |game| format!("{:?}", game.name).to_lowercase()),
        "symbols": model.slot().map(|slot| symbols(model, slot, path)).transpose()?.unwrap_or_default(),
        "stages": Vec::from_iter(stages),
        "modes": Vec::from_iter(modes.iter().map(of_mode)),
        "base": engines.name(if modes.contains(&engines.base_mode()) { engines.base_mode() } else { modes[0] }),
        "board": board,
        "rules": model.slot().map(|slot| rules(model, slot)).unwrap_or_default(),
    }))
}
