//! All that the law of a spin depends on.

use super::board_rules::{OnLandScope, touches_values};
use super::counts::CountsWanted;
use crate::effort::{Attempt, Obstacle, OutOfReach, Reach};
use crate::liveness::{BoardInputs, Liveness};
use parsheet_model::{Modifier, Ratio, Slot, SpinStage, Stage, StageId, Symbol, Value};
use std::borrow::Cow;

/// The parts of a request that the law depends on. Requests with equal keys share a law.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct LawKey {
    pub id: StageId,
    pub spec: CountsWanted,
    pub setting: OnLandScope,
    /// The stage's multiplier if some rule skips it, and else 1.
    pub skipped: Ratio,
}

impl LawKey {
    pub fn new(slot: &Slot, request: &LawRequest, liveness: &Liveness) -> Attempt<LawKey> {
        let (own, (read, reads_spin)) = (&slot.stages[request.id], &liveness.stage(request.id).on_land);
        let stage = own.as_spin().expect("only spin stages spin");
        let held: Vec<Symbol> = own.symbol_vars.iter().map(|&var| request.vars[var].amount.floor() as Symbol).collect();
        let vars = request
            .vars
            .iter()
            .enumerate()
            .map(|(var, value)| if read.contains(&var) { value.amount.into() } else { Value::default() });
        let is_skipped = stage.wins.iter().any(|&rule| !slot.win_rules[rule].multiplied);
        let tied =
            tied_values(slot, stage, request.inputs).ok_or(Obstacle::NeedsCells { stage: None, callee: None })?;
        Ok(LawKey {
            id: slot.stages.iter().position(|other| same_spin(own, other)).unwrap_or(request.id),
            spec: CountsWanted::new(liveness, request.inputs, &held, tied),
            setting: OnLandScope {
                vars: if stage.on_land.is_empty() { Vec::new() } else { vars.collect() },
                spin: if *reads_spin { request.spin } else { 0 },
            },
            skipped: if is_skipped { request.multiplier } else { Ratio::ONE },
        })
    }

    /// Returns the slot on the stage's grid. A pay that the multiplier skips is divided by it, so that all pays can be
    /// multiplied alike.
    pub fn slot<'s>(&self, slot: &'s Slot) -> Reach<Cow<'s, Slot>> {
        let mut slot = slot.on_grid_of(self.id);
        if slot.win_rules.iter().any(|rule| !rule.multiplied) {
            for rule in slot.to_mut().win_rules.iter_mut().filter(|rule| !rule.multiplied) {
                let unit =
                    rule.unit.div(self.skipped).ok_or_else(|| OutOfReach("a pay skips a multiplier of 0".into()))?;
                (rule.unit, rule.multiplied) = (unit, true);
            }
        }
        Ok(slot)
    }
}

/// A spin whose law is wanted.
#[derive(Clone, Copy)]
pub(crate) struct LawRequest<'a> {
    pub id: StageId,
    pub inputs: &'a BoardInputs,
    pub vars: &'a [Value],
    pub spin: u32,
    pub multiplier: Ratio,
}

/// Returns the symbols whose values are tied to the rest of the spin, by multiplying wins or being copied or kept.
///
/// Those values are enumerated. All others are independent of the spin, and come in later by convolution. Enumerated
/// values lose their labels, so the result is `None` if such a label may be read.
pub(super) fn tied_values(slot: &Slot, stage: &SpinStage, inputs: &BoardInputs) -> Option<Vec<Symbol>> {
    let mut tied: Vec<Symbol> = stage.wins.iter().flat_map(|&rule| slot.win_rules[rule].value_wilds()).collect();
    tied.extend(stage.modifiers.iter().filter_map(|modifier| match *modifier {
        Modifier::Expand(symbol) | Modifier::Stick(symbol) => inputs.totals.contains(&symbol).then_some(symbol),
        Modifier::Reveal { .. } => None,
    }));
    tied.retain(|&symbol| slot.values[usize::from(symbol)].is_some());
    if touches_values(stage) {
        tied = (0..slot.symbols.len() as Symbol).collect();
    }
    let labelled = |symbol: &&Symbol| {
        slot.tables_of(**symbol).any(|table| slot.tables[table].entries.iter().any(|v| v.label.is_some()))
    };
    // A rule can move a label from one symbol to another.
    let is_read =
        |symbol: &&Symbol| inputs.totals.contains(symbol) || touches_values(stage) && !inputs.totals.is_empty();
    tied.iter().filter(is_read).all(|symbol| !labelled(&symbol)).then_some(tied)
}

/// Says whether two stages spin alike, so that they can share their laws.
fn same_spin(one: &Stage, other: &Stage) -> bool {
    let (Some(ours), Some(theirs)) = (one.as_spin(), other.as_spin()) else { return false };
    let max_drops = |stage: &SpinStage| stage.cascade.as_ref().map(|cascade| cascade.max_drops);
    let are_plain = [ours, theirs].iter().all(|stage| stage.board_rules().next().is_none());
    are_plain
        && (&one.grid, one.needs, &ours.pay_first) == (&other.grid, other.needs, &theirs.pay_first)
        && (&ours.reels, &ours.wins, &ours.modifiers, ours.removing(), max_drops(ours))
            == (&theirs.reels, &theirs.wins, &theirs.modifiers, theirs.removing(), max_drops(theirs))
}
