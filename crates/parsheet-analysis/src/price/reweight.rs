//! Keeping a price, and moving the mode's entry weights until it meets its target.

use crate::analyze::FALLBACK_SPINS;
use crate::engines::usage;
use crate::gaps::{Effort, fill_by_sampling};
use crate::{Engines, Settings, Stream};
use parsheet_exact::Wanted;
use parsheet_load::{Model, compile};
use parsheet_model::{Comparison, Entry, Expr, Fault, Ratio, Slot};
use parsheet_stats::{Figure, shares_with_mean};
use serde::Serialize;

/// The weights that are written add up to about this much.
const TOTAL_WEIGHT: f64 = 1e6;
/// The most steps from a mode's only entry at which richer or poorer neighbours are tried.
const MOST_STEPS: i64 = 200;
const MOST_CORRECTIONS: u32 = 20;

/// The entry weights, or the value of a parameter, that make a mode meet its target RTP at a fixed price.
#[derive(Clone, Debug, Serialize)]
pub struct Reweighting {
    pub price: f64,
    /// The mode as YAML, to paste into the model. It is absent if no weights reach the target.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub yaml: Option<String>,
    /// The RTP of the model with that YAML in it, compiled and analyzed afresh.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verified_rtp: Option<Figure>,
    pub meets_target: bool,
    /// How the weights were found, or why there are none.
    pub note: String,
}

/// An entry's keys as YAML, with its weight and its mean win in bets.
#[derive(Clone)]
struct WeightedEntry {
    keys: String,
    weight: f64,
    mean: f64,
}

/// Finds entry weights whose mean win is `target × price`. A mode with only one entry has no weights to move, so
/// two neighbouring entries on either side of that win are mixed.
pub(super) fn reweight(
    engines: &Engines,
    mode: usize,
    target: f64,
    price: Ratio,
    rounds: Option<u64>,
) -> Result<Reweighting, Fault> {
    let slot = engines.model.slot().expect("only slots are priced");
    let slot = engines.model.slot_of(mode).unwrap_or(slot);
    let (entries, wanted) = (&slot.modes[mode].entries, target * price.to_f64());
    let yaml = |weighted: &[(u64, &str)]| {
        let lines = weighted.iter().map(|(weight, keys)| format!("      - {{weight: {weight}, {keys}}}\n"));
        let replaced = ["entries", "play", "spins", "with", "given"];
        engines.model.mode_as_yaml(mode, price, &replaced, None) + "    entries:\n" + &lines.collect::<String>()
    };
    let choice = |keys: String, weight: u64| {
        let mean = rtp_with(engines, mode, &yaml(&[(1, &keys)]), rounds)?.value * price.to_f64();
        Ok::<_, Fault>(WeightedEntry { keys, weight: weight as f64, mean })
    };
    let mut choices: Vec<WeightedEntry> =
        entries.possible().map(|(entry, weight)| choice(keys(slot, entry), weight)).collect::<Result<_, _>>()?;
    let mut tried: Vec<f64> = choices.iter().map(|choice| choice.mean).collect();
    let mut note = "Of all weights that meet the target, these differ least from the old ones, by relative entropy.";
    // An ante is one spin of the base game, and stays so.
    let is_ante = |entry: &&Entry| {
        let base = slot.modes[engines.base_mode()].entries.only();
        entry.given.is_none() && entry.spins.is_none() && base.is_some_and(|base| base.stage == entry.stage)
    };
    if let Some(entry) = entries.only().filter(|entry| !is_ante(entry)) {
        note = "The mode had one entry, so the two neighbouring ones that lie either side of the target are mixed.";
        let direction = if wanted > choices[0].mean { 1 } else { -1 };
        for neighbour in (1..=MOST_STEPS).map_while(|step| neighbour(slot, entry, direction * step)) {
            // A condition that no spin satisfies ends the search.
            let Ok(next) = choice(keys(slot, &neighbour), 1) else { break };
            tried.push(next.mean);
            let is_past = (next.mean - wanted) * direction as f64 >= 0.0;
            choices = vec![WeightedEntry { weight: 1.0, ..choices[choices.len() - 1].clone() }, next];
            if is_past {
                break;
            }
        }
    }
    let weighted_means = Vec::from_iter(choices.iter().map(|choice| (choice.weight, choice.mean)));
    let tilt = |mean: f64| shares_with_mean(&weighted_means, mean);
    let Some(weights) = tilt(wanted) else {
        let nearest = tried.into_iter().min_by(|a, b| (a - wanted).abs().total_cmp(&(b - wanted).abs()));
        let note = format!(
            "No weights can give {wanted:.2} bets: the nearest entry is worth {:.2}. Add a {} one to the mode's `entries`, name a `--parameter` to move, or change the price.",
            nearest.unwrap_or(0.0),
            if nearest < Some(wanted) { "richer" } else { "poorer" }
        );
        return Ok(Reweighting { price: price.to_f64(), yaml: None, verified_rtp: None, meets_target: false, note });
    };
    let tried = |shares: &[f64]| {
        let weighted =
            shares.iter().zip(&choices).map(|(share, choice)| ((share * TOTAL_WEIGHT).round() as u64, &*choice.keys));
        let yaml = yaml(&weighted.collect::<Vec<_>>());
        rtp_with(engines, mode, &yaml, rounds).map(|rtp| (yaml, rtp))
    };
    let rounding =
        choices.iter().map(|choice| (choice.mean - wanted).abs()).sum::<f64>() / TOTAL_WEIGHT / price.to_f64();
    let meets = |rtp: &Figure| (rtp.value - target).abs() <= rounding + 1e-9 + 6.0 * rtp.error();
    let ((mut yaml, mut rtp), mut aim) = (tried(&weights)?, wanted);
    // With state between rounds the RTP isn't linear in the weights, so the aim is moved by what is still missed.
    for _ in 0..MOST_CORRECTIONS {
        aim += (target - rtp.value) * price.to_f64();
        let Some(shares) = tilt(aim).filter(|_| !meets(&rtp)) else { break };
        (yaml, rtp) = tried(&shares)?;
    }
    let meets_target = meets(&rtp);
    Ok(Reweighting {
        price: price.to_f64(),
        yaml: Some(yaml),
        verified_rtp: Some(rtp),
        meets_target,
        note: note.into(),
    })
}

/// Returns the mode's RTP after `yaml` is patched into the model. It is derived if possible, and else simulated.
pub(super) fn rtp_with(engines: &Engines, mode: usize, yaml: &str, rounds: Option<u64>) -> Result<Figure, Fault> {
    let model: Result<Model, _> = engines.model.spec.with_modes(yaml).and_then(|spec| compile(&spec));
    let model = model.map_err(|mistakes| usage("the changed mode doesn't compile", mistakes.to_string()))?;
    // Each trial has rounds of its own, so that the one which is chosen isn't chosen for its luck.
    let settings = Settings { seed: engines.settings.seed ^ Stream::Entries(yaml).id(""), ..engines.settings.clone() };
    let mut engines = Engines::new(&model, &settings);
    // The fault's place would be in the patch, which the caller doesn't have.
    let unplaced = |fault: Fault| usage(fault.message, format!("this is in the changed mode:\n{yaml}"));
    let mut figures = engines.exact_figures(&[mode], Wanted::Moments).map_err(unplaced)?.remove(0);
    if figures.rtp.is_none() {
        fill_by_sampling(&engines, mode, &mut figures, Effort::new(&engines, mode, rounds, FALLBACK_SPINS))
            .map_err(unplaced)?;
    }
    figures.rtp.ok_or_else(super::interrupted)
}

/// Returns the entry with `step` more spins, or with the least count of its `given` raised by `step`. The only poorer
/// neighbour of `count >= n` is `count == n`.
fn neighbour(slot: &Slot, entry: &Entry, step: i64) -> Option<Entry> {
    let Some(given) = &entry.given else {
        let spins = u32::try_from(i64::from(entry.spins.unwrap_or(slot.stages[entry.stage].spins)) + step).ok();
        let spins = spins.filter(|&spins| spins > 0 && slot.stages[entry.stage].as_spin().is_some())?;
        return Some(Entry { spins: Some(spins), ..entry.clone() });
    };
    let Expr::Compare(comparison @ (Comparison::AtLeast | Comparison::Greater), sides) = &given.expr else {
        return None;
    };
    let least = sides[1].as_number()?.as_whole()? + i64::from(*comparison == Comparison::Greater);
    let counted = given.text.rsplit_once('>')?.0.trim();
    let Expr::Count(_) = sides[0] else { return None };
    let text = match step {
        -1 => format!("{counted} == {least}"),
        1.. => format!("{counted} >= {}", least + step),
        _ => return None,
    };
    // Only its text is used: the entry is written out and compiled again.
    Some(Entry { given: Some(parsheet_model::Formula { text, ..given.clone() }), ..entry.clone() })
}

fn quoted(text: &str) -> String {
    let is_plain =
        text.starts_with(char::is_alphabetic) && text.chars().all(|letter| letter.is_alphanumeric() || letter == '_');
    if is_plain { text.into() } else { format!("'{}'", text.replace('\'', "''").replace('\n', " ")) }
}

/// Writes an entry's keys, without its weight, as the inside of a YAML flow mapping.
fn keys(slot: &Slot, entry: &Entry) -> String {
    let stage = &slot.stages[entry.stage];
    let written = |var: &usize, value: &Ratio| match stage.symbol_vars.contains(var) {
        true => quoted(slot.name(value.floor() as u8)),
        false => value.to_string(),
    };
    let with: Vec<String> = entry
        .with
        .iter()
        .map(|(var, value)| format!("{}: {}", quoted(&stage.var_names[*var]), written(var, value)))
        .collect();
    let keys = [
        Some(format!("play: {}", quoted(&stage.name))),
        entry.spins.map(|spins| format!("spins: {spins}")),
        (!with.is_empty()).then(|| format!("with: {{{}}}", with.join(", "))),
        entry.given.as_ref().map(|given| format!("given: {}", quoted(&given.text))),
    ];
    keys.into_iter().flatten().collect::<Vec<_>>().join(", ")
}
