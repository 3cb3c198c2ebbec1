//! The change in each figure from one design to another, with an error of its own.
//!
//! Two simulated figures each have an error that may be far larger than their difference. Played on the same rounds, the
//! designs differ only where the change shows, and the spread of that difference over independent parts gives its error.

use indexmap::IndexMap;
use parsheet_analysis::{Analysis, Engines, Paired, Settings, error_of_parts, paired};
use parsheet_load::Model;
use parsheet_model::Fault;
use parsheet_stats::{Figure, ModeFigures};
use serde_json::Value;

/// The work of each design's paired rounds, in base spins of a kernel.
const PAIRED_SPINS: f64 = 2e7;
const PARTS: u64 = 32;
/// A change that shows in fewer parts than this is rare, so its error allows for one more large round.
const FEWEST_PARTS: usize = 16;

/// Figures by their keys. A row of a table is given by its name.
pub(crate) type ByKeys = IndexMap<Vec<String>, Figure>;

/// Reads a figure back from its JSON. Returns `None` for any other value.
fn as_figure(json: &Value) -> Option<Figure> {
    let (value, error) =
        (json["value"].as_f64().unwrap_or(f64::INFINITY), |key: &str| json[key].as_f64().unwrap_or(0.0));
    Some(match json.get("method")?.as_str()? {
        "simulated" => Figure::simulated(value, error("std_error")),
        _ => Figure::within(value, error("error_bound")),
    })
}

/// Collects every figure under `json` by its keys. `keys` holds the path to `json` itself.
fn gather(json: &Value, keys: &mut Vec<String>, found: &mut ByKeys) {
    let row_name = |(place, row): (usize, &Value)| {
        let parts = ["symbol", "count", "from", "to", "level", "state"].iter().filter_map(|key| row.get(key));
        let number = |part: &Value| part.as_f64().map_or(part.to_string(), |number| number.to_string());
        let parts: Vec<String> = parts.map(|part| part.as_str().map_or_else(|| number(part), String::from)).collect();
        match &parts[..] {
            [] => place.to_string(),
            [from, to] if row.get("from").is_some() => {
                if to == "null" {
                    format!("{from} or more")
                } else {
                    format!("{from} to {to}")
                }
            }
            _ => parts.join(" "),
        }
    };
    let parts: Vec<(String, &Value)> = match (json, as_figure(json)) {
        (_, Some(figure)) => return drop(found.insert(keys.clone(), figure)),
        (Value::Object(parts), _) => parts.iter().map(|(key, part)| (key.clone(), part)).collect(),
        (Value::Array(rows), _) => rows.iter().enumerate().map(row_name).zip(rows).collect(),
        _ => Vec::new(),
    };
    for (key, part) in parts {
        keys.push(key);
        gather(part, keys, found);
        keys.pop();
    }
}

/// Returns the figures of these modes by their keys, which start with the mode's name.
pub(crate) fn by_keys<'f>(modes: impl IntoIterator<Item = (&'f String, &'f ModeFigures)>) -> ByKeys {
    let mut found = ByKeys::new();
    for (name, figures) in modes {
        gather(&serde_json::to_value(figures).unwrap_or_default(), &mut vec![name.clone()], &mut found);
    }
    found
}

/// A design's paired rounds, in each mode whose RTP or deviation is simulated.
pub(crate) struct PairedModes(IndexMap<String, Paired>);

impl PairedModes {
    pub fn play(
        model: &Model,
        settings: &Settings,
        analysis: &Analysis,
        rounds: Option<u64>,
    ) -> Result<PairedModes, Fault> {
        let (engines, mut all) = (Engines::new(model, settings), IndexMap::new());
        for (name, figures) in &analysis.modes {
            let is_simulated = [&figures.rtp, &figures.std_dev].into_iter().flatten().any(Figure::is_simulated);
            let mode = engines.select(Some(name))?[0];
            // With state, a part that starts from a reset doesn't show the long run.
            if is_simulated && model.slot_of(mode).is_some() && !engines.carries_state(mode) {
                let rounds = rounds.unwrap_or_else(|| engines.rounds_for(mode, PAIRED_SPINS));
                all.insert(name.clone(), paired(&engines, mode, rounds, PARTS, false)?);
            }
        }
        Ok(PairedModes(all))
    }

    /// Returns the change from this design to another, of every figure that all parts of both have.
    pub fn changes_to(&self, other: &PairedModes) -> ByKeys {
        let mut changes = ByKeys::new();
        for (name, ours, theirs) in self.0.iter().filter_map(|(name, ours)| Some((name, ours, other.0.get(name)?))) {
            let both = |ours, theirs| [ours, theirs].map(|figures| by_keys([(name, figures)]));
            let parts: Vec<[ByKeys; 2]> =
                ours.parts.iter().zip(&theirs.parts).map(|(ours, theirs)| both(ours, theirs)).collect();
            let (whole, largest) =
                (both(&ours.whole, &theirs.whole), theirs.whole.max_win.as_ref().map_or(1.0, |most| most.value));
            let rounds = ours.whole.rounds.filter(|&rounds| Some(rounds) == theirs.whole.rounds);
            for keys in whole[0].keys().filter(|keys| rounds.is_some() && !keys[1].starts_with("max_win")) {
                let change = |[before, after]: &[ByKeys; 2]| Some(after.get(keys)?.value - before.get(keys)?.value);
                let Some((value, of_parts)) =
                    change(&whole).zip(parts.iter().map(change).collect::<Option<Vec<f64>>>())
                else {
                    continue;
                };
                let is_rare = of_parts.iter().filter(|change| change.abs() > 1e-12).count() < FEWEST_PARTS;
                let is_chance = ["probability", "hit", "visits"].iter().any(|word| keys[keys.len() - 1].contains(word));
                let one_round = if is_chance { 1.0 } else { largest / theirs.whole.cost.unwrap_or(1.0) }
                    / rounds.unwrap_or(1) as f64;
                let error = error_of_parts(&of_parts).hypot(if is_rare { one_round } else { 0.0 });
                changes.insert(keys.clone(), Figure::simulated(value, error));
            }
        }
        changes
    }
}

/// Returns the change between two figures, which is the paired one if that is the sharper.
pub(crate) fn change_between(before: &Figure, after: &Figure, paired: Option<&Figure>) -> Figure {
    let plain = match before.is_simulated() && after.is_simulated() {
        true => Figure::simulated(after.value - before.value, before.error().hypot(after.error())),
        false => after.minus(before),
    };
    paired.filter(|paired| plain.is_simulated() && paired.error() < plain.error()).cloned().unwrap_or(plain)
}
