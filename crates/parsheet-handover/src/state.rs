//! The state and the pots between rounds, by their names.

use crate::given::number_in;
use indexmap::IndexMap;
use parsheet_model::{Ratio, Slot, did_you_mean};
use parsheet_play::Carried;
use serde_json::Value;

/// The `state` of a model and the size of each of its pots, by name. Pots are in bets.
pub type NamedState = IndexMap<String, Value>;

/// Writes a number for JSON without loss: as a number if a double holds its decimals, and else as a fraction in text.
pub(crate) fn exact_json(number: Ratio) -> Value {
    match number.as_whole() {
        Some(whole) => whole.into(),
        None if Ratio::parse(&number.to_f64().to_string()) == Some(number) => number.to_f64().into(),
        None => format!("{}/{}", number.numerator(), number.denominator()).into(),
    }
}

fn names(slot: &Slot) -> impl Iterator<Item = String> + Clone {
    let pots = slot.jackpots.iter().map(|jackpot| format!("pot({})", slot.labels[usize::from(jackpot.label)]));
    slot.state.iter().map(|(name, _)| name.clone()).chain(pots)
}

pub(crate) fn named(slot: &Slot, carried: &Carried) -> NamedState {
    names(slot).zip(carried.state.iter().chain(&carried.pots).copied().map(exact_json)).collect()
}

/// Puts the values that are named in their places. An error is a cause with its help.
pub(crate) fn apply(slot: &Slot, named: &NamedState, carried: &mut Carried) -> Result<(), (String, String)> {
    for (name, value) in named {
        let known: Vec<String> = names(slot).collect();
        let unknown = || {
            (format!("the game keeps no `{name}` between rounds"), did_you_mean(name, known.iter().map(String::as_str)))
        };
        let place = known.iter().position(|known| known == name).ok_or_else(unknown)?;
        let exact = value.as_str().and_then(Ratio::parse).or_else(|| Ratio::parse(&number_in(value)?.to_string()));
        let exact = exact.or_else(|| Ratio::parse(&format!("{:.9}", number_in(value)?)));
        let exact = exact.ok_or_else(|| {
            (format!("{value} under `{name}` is not a number"), "write it like 3, 12.5 or \"1/3\"".into())
        })?;
        carried.state.iter_mut().chain(&mut carried.pots).nth(place).into_iter().for_each(|kept| *kept = exact);
    }
    Ok(())
}

/// Says how the first value that a log gives differs from the model's, if any does by more than a server's rounding.
pub(crate) fn difference(slot: &Slot, logged: &Carried, own: &Carried) -> Option<String> {
    let pairs = logged.state.iter().chain(&logged.pots).zip(own.state.iter().chain(&own.pots));
    let differs = |(_, (logged, own)): &(String, (&Ratio, &Ratio))| {
        (logged.to_f64() - own.to_f64()).abs() > 1e-8 * own.to_f64().abs().max(1.0)
    };
    names(slot)
        .zip(pairs)
        .find(differs)
        .map(|(name, (logged, own))| format!("`{name}` at {logged}, and the model at {own}"))
}
