//! The resolved game as JSON, for a server to load. `schema.yaml` describes every key.
//!
//! Each part of the compiled game is taken apart by a full pattern, so that a new field can't be left out unnoticed.

mod formulas;
mod instant;
mod rules;
mod slot;

use crate::mode_setup::has_no_rules;
use crate::state::exact_json;
use parsheet_analysis::{Engines, Identity, usage};
use parsheet_load::{Draft, unwritable};
use parsheet_model::{Fault, InstantName, Rounding};
use serde::Serialize;
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

/// The files that were written.
#[derive(Clone, Debug, Serialize)]
pub struct ResolvedExport {
    #[serde(flatten)]
    pub identity: Identity,
    pub file: PathBuf,
    pub schema: PathBuf,
}

fn rounding(rounding: Option<Rounding>) -> Value {
    json!(rounding.map(|rounding| json!({"to": if matches!(rounding, Rounding::Down(_)) { "down" } else { "nearest" }, "unit": exact_json(rounding.unit())})))
}

/// Drops the keys of an object that are `null`.
fn present(mut object: Value) -> Value {
    object.as_object_mut().into_iter().for_each(|keys| keys.retain(|_, value| !value.is_null()));
    object
}

/// Writes `game.json` and `game.schema.json` to the folder. Each of these modes has the whole game as it plays it.
pub fn export_json(engines: &Engines, modes: &[usize], folder: &Path) -> Result<ResolvedExport, Fault> {
    let (model, identity) = (engines.model, engines.identity());
    if model.instant().is_some_and(|game| game.name == InstantName::Outcomes) {
        return Err(has_no_rules("exported"));
    } else if model.slot().is_some_and(|slot| slot.is_custom()) {
        return Err(usage(
            "a custom game's rules are code, which JSON can't hold",
            "export it `--to stake`, or call that code",
        ));
    }
    let (mut slots, mut written) = (Vec::new(), Vec::new());
    for &mode in modes {
        let own = match (model.slot_of(mode), model.instant()) {
            (Some(slot), _) => {
                let game = slot::whole(slot);
                let place = slots.iter().position(|known| *known == game).unwrap_or(slots.len());
                slots.extend((place == slots.len()).then_some(game));
                json!({"slot": place, "entries": slot::entries(slot, &slot.modes[mode])})
            }
            (None, game) => json!({"instant": game.map(|game| instant::of_mode(game, mode))}),
        };
        let mut keys = json!({"name": engines.name(mode), "cost": exact_json(engines.cost(mode))});
        keys.as_object_mut().into_iter().for_each(|keys| keys.extend(own.as_object().cloned().unwrap_or_default()));
        written.push(keys);
    }
    let parameters: serde_json::Map<String, Value> =
        model.parameters.iter().map(|(name, value)| (name.clone(), exact_json(*value))).collect();
    let game = present(json!({
        "$schema": "game.schema.json",
        "format": 1,
        "name": identity.name,
        "model_hash": identity.model_hash,
        "variant": identity.variant,
        "parameters": parameters,
        "modes": written,
        "slots": slots,
    }));
    let (file, schema) = (folder.join("game.json"), folder.join("game.schema.json"));
    std::fs::create_dir_all(folder).map_err(|error| unwritable(folder, error))?;
    let texts = [(&schema, parsheet_load::schema_from_yaml(include_str!("schema.yaml"))), (&file, game)];
    Draft::publish_all(
        texts.iter().map(|(path, json)| Draft::of(path, format!("{json:#}\n").as_bytes())).collect::<Result<_, _>>()?,
    )?;
    Ok(ResolvedExport { identity, file, schema })
}
